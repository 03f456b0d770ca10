#include "check.h"
#include <string.h>

struct pair { int a, b; };
struct nest { struct pair pairs[2]; char name[4]; union { char small; long big; }; };
struct series { int length; short items[]; };

/* Static and automatic objects are initialized by different code, so each case is tried as both. */
#define BOTH(declarator, test, ...) \
    { static declarator = __VA_ARGS__; CHECK(test); } \
    { declarator = __VA_ARGS__; CHECK(test); }

static int numbers[4] = {1, 2, 3, 4};
static const int limit = 7;
static int *inside = &numbers[3] - 1, copied = limit + 1;
static long distance = &numbers[3] - numbers, offset = (long)&((struct pair *)0)->b;
static const char *tail = "words" + 2;
static void *self = &self;
static struct pair *literal = &(struct pair){5, 6}, by_value = (struct pair){7, 8};
static struct nest nested = {{(struct pair){1, 2}, ((struct pair){3})}, ("abc")};
static int *lists[] = {(int[]){1}, (int[]){2, 3}};
static struct series series = {3, {4, 5, 6}}, bare = {2, 8, 9};
static struct { char first, rest[]; } word = {'w', "ord"};
static double converted[] = {1 / 2, 1.0 / 2, (char)257, -1u};

static int calls;
static int next(void) { return ++calls; }

int main(void) {
    BOTH(int x, x == 3, {3})
    BOTH(int x[3], !x[0] && !x[2], {})
    BOTH(int x[], sizeof x == 28 && x[6] == 2 && x[1] == 3 && !x[2], {[5] = 1, 2, [1] = 3,})
    BOTH(int x[][2], sizeof x == 24 && x[1][0] == 3 && !x[1][1] && x[2][0] == 4, {1, 2, {3}, 4})
    BOTH(int x[6], x[1] == 7 && x[2] == 8 && x[3] == 9 && x[4] == 7, {[1 ... 4] = 7, [2] = 8, 9})
    BOTH(int x[2][3], x[1][2] == 5 && !x[1][0], {[0 ... 1][1 ... 2] = 5})
    BOTH(char x[3], x[2] == 'c', "abc")
    BOTH(char x[], sizeof x == 3, {"ab"})
    BOTH(char x[2][4], !x[0][3] && x[1][0] == 'x' && x[1][1] == 'd', {"a", "cd", [1][0] = 'x'})
    BOTH(char x[2], x[0] == 'b', {"ab"[1]})
    BOTH(int x[], sizeof x == 12 && x[1] == 0x20ac, L"a€")
    BOTH(struct nest x, x.pairs[1].b == 4 && x.name[1] == 'i' && x.small == 5, {1, 2, 3, 4, "hi", 5})
    BOTH(struct nest x, x.pairs[1].a == 2 && x.name[0] == 4, {.pairs[0].b = 1, 2, 3, 4})
    BOTH(struct nest x, !x.pairs[0].b, {.pairs[0] = {1, 2}, .pairs[0] = {3}})
    BOTH(struct nest x, x.pairs[0].b == 2, {.pairs[0] = {1, 2}, .pairs[0].a = 3})
    BOTH(struct nest x, x.small == 1, {.big = -1, .small = 1})
    BOTH(struct pair x, x.a == 2 && x.b == 1, {b: 1, a: 2})

    CHECK(*inside == 3 && copied == 8 && distance == 3 && offset == 4 && *tail == 'r');
    CHECK(self == &self && literal->b++ == 6 && by_value.b == 8 && lists[1][1] == 3);
    CHECK(nested.pairs[0].b == 2 && nested.pairs[1].a == 3 && !strcmp(nested.name, "abc"));
    CHECK(series.items[2] == 6 && bare.items[1] == 9 && !strcmp(word.rest, "ord"));
    CHECK(converted[0] == 0 && converted[1] == 0.5 && converted[2] == 1 && converted[3] > 4e9);

    void *own[] = {own, &own, own + 1};
    CHECK(own[0] == own[1] && own[2] == &own[1]);
    int once[4] = {[0 ... 3] = next()};
    struct nest whole = {by_value, 1, 2};
    CHECK(calls == 1 && once[3] == 1 && whole.pairs[0].b == 8 && whole.pairs[1].b == 2);

    for (int round = 0; round < 2; round++) {
        int fresh[3] = {round}, *unnamed = (int[2]){round};
        CHECK(fresh[2]++ == 0 && unnamed[1]++ == 0 && *unnamed == round);
    }
    struct pair swapped = {1, 2};
    swapped = (struct pair){swapped.b, swapped.a};
    CHECK(swapped.a == 2 && swapped.b == 1 && ++(int){1} == 2 && sizeof (char[]){1, 2} == 2);
}
