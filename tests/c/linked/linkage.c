/* Aliases, sections, constructors, and the addresses of frames. */
#include "../check.h"

int first[4] = {1};
extern int second[4] __attribute__((alias("first")));
static int doubled(int x) { return 2 * x; }
int exported(int) __attribute__((alias("doubled")));
static int private(int) __attribute__((alias("exported")));
int replaceable(int) __attribute__((weak, alias("doubled")));
#pragma weak by_pragma = doubled
int by_pragma(int);

static int missing(void) __attribute__((weakref("nowhere_defined")));
static int present(const char *) __attribute__((weakref, alias("atoi")));

static int (*resolve(void))(int) { return doubled; }
int chosen(int) __attribute__((ifunc("resolve")));

#define LISTED __attribute__((section("listed"), used)) static
LISTED int one = 1;
LISTED int zero;
LISTED int ten = 10;
extern int __start_listed[], __stop_listed[];
__attribute__((section("own_code"), noinline)) int placed(void) { return 3; }
extern char __start_own_code[];

static int order;
__attribute__((constructor)) static void last(void) { order = 10 * order + 3; }
__attribute__((constructor(300))) static void later(void) { order = 10 * order + 2; }
__attribute__((constructor(200))) static void sooner(void) { order = 10 * order + 1; }
void _exit(int);
__attribute__((destructor)) static void before_the_end(void) { order = 0; }
__attribute__((destructor(200))) static void the_end(void) { _exit(order); }

static __attribute__((noinline)) char *return_address(char **frame) {
    *frame = __builtin_frame_address(0);
    return __builtin_return_address(0);
}

int main(void) {
    volatile int index = 0;
    first[index] = 5;
    second[index] = 6;
    CHECK(first[index] == 6 && exported(1) + private(2) + replaceable(3) + by_pragma(4) + chosen(5) == 30);
    CHECK(!missing && present && present("12") == 12);

    int sum = 0;
    for (int *entry = __start_listed; entry < __stop_listed; entry++) sum += *entry + 100;
    CHECK(sum == 311 && placed() == 3 && (char *)placed == __start_own_code && order == 123);

    char *frame, *back = return_address(&frame);
    CHECK(back > (char *)main && back < (char *)main + 4096 && frame < (char *)__builtin_frame_address(0));
    return 1;
}
