/* `musttail`, with every kind of argument. */
#include "check.h"

enum { DEPTH = 20000 };

struct small { int a; float b; };
struct big { long words[5]; char tag; };

static int odd(long n);
static int even(long n) { if (n == 0) return 1; __attribute__((musttail)) return odd(n - 1); }
static int odd(long n) { if (n == 0) return 0; [[clang::musttail]] return even(n - 1); }

/* The callee needs more room on the stack than its caller was given, and swaps what is there. */
static long narrow(long n, long sum);
static long wide(long n, long sum, long a, long b, long c, long d, long e, long f, double g, long h) {
    if (n % 3 == 1) [[gnu::musttail]] return wide(n - 1, sum, a, b, c, d, h, e, g, f);
    [[gnu::musttail]] return narrow(n - 1, sum + a + b + c + d + e - f + (long)g + 2 * h);
}
static long (*volatile way)(long, long, long, long, long, long, long, long, double, long) = wide;
static long narrow(long n, long sum) {
    if (n <= 0) return sum;
    [[gnu::musttail]] return way(n, sum, 1, 2, 3, 4, 5, 6, 7.5, 8);
}

static struct big turn(struct big x, struct big y, struct small z, int n);
static struct big start(int n) {
    struct big x = {{1, 2, 3, 4, 5}, 'x'}, y = {{6, 7, 8, 9, 10}, 'y'};
    [[gnu::musttail]] return turn(x, y, (struct small){1, 0.5f}, n);
}
static struct big turn(struct big x, struct big y, struct small z, int n) {
    x.words[4] += z.a;
    if (n == 0) return x;
    [[gnu::musttail]] return turn(y, x, z, n - 1);
}

static int calls;
static void count(int n) { calls++; if (n > 0) [[gnu::musttail]] return count(n - 1); }

int abs(int);
static int into_the_library(int n) { [[gnu::musttail]] return abs(n); }

int main(void) {
    CHECK(__has_attribute(musttail));
    CHECK(even(DEPTH) && odd(DEPTH + 1));
    CHECK(narrow(4, 0) == 96 && narrow(3 * DEPTH + 1, 0) == 1280032);
    struct big last = start(DEPTH + 1);
    CHECK(last.tag == 'y' && last.words[0] == 6 && last.words[4] == 10 + DEPTH / 2 + 1);
    count(DEPTH);
    CHECK(calls == DEPTH + 1 && into_the_library(-3) == 3);
}
