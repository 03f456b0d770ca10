/* `long double`, `_Float128` and the other `_FloatN` types. */
#define _GNU_SOURCE
#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "check.h"

static const long double third = 1.0L / 3;
static long double table[] = {third * 3, -2.5, 1u << 31, (__int128)1 << 100, 0x1p-16445L};
static _Float128 quad = 1.0f128 / 3;
static int folded = 2.9L > 2 ? (int)-2.9L : 0;

HAS_TYPE(1.0f32 + 1.0f, _Float32);
HAS_TYPE(1.0f32x + 1.0, double);
HAS_TYPE(1.0f64 + 1.0, _Float64);
HAS_TYPE(1.0f64x + 1.0L, long double);
HAS_TYPE(1.0q + 1.0L, _Float128);
HAS_TYPE(1 ? 1 : 1.0w, long double);

struct boxed { long double value; };
union either { long double value; long words[2]; };

static struct boxed twice(struct boxed box, int a, double b) { box.value = 2 * box.value + a + b; return box; }
static union either same(union either it) { return it; }
static long double counter;
static long double bump(void) { return counter++; }

static long double sum(int count, ...) {
    va_list list;
    va_start(list, count);
    long double total = 0;
    while (count--) total += va_arg(list, long double) + va_arg(list, int) + va_arg(list, _Float128);
    va_end(list);
    return total;
}

static int prints(const char *expected, const char *format, ...) {
    char text[80];
    va_list list;
    va_start(list, format);
    vsnprintf(text, sizeof text, format, list);
    va_end(list);
    return strcmp(text, expected) == 0;
}

#define ARITHMETIC(T, epsilon) do { \
    volatile T one = 1, three = 3, zero = 0; \
    T nan = zero / zero, infinity = one / zero; \
    CHECK(one + epsilon > one && one + epsilon / 2 == one); \
    CHECK(three - one == 2 && one - three == -2 && three / 2 == 1.5 && three * three == 9); \
    CHECK(one < three && one <= one && three >= one && !(one > one) && one != three); \
    CHECK(nan != nan && !(nan == nan) && !(nan < one) && !(nan <= one) && !(nan >= one) && nan && !zero); \
    CHECK(isnan(nan) && isinf(-infinity) && isfinite(one) && !isnormal(zero) && isunordered(one, nan)); \
    CHECK(signbit(-zero) && !signbit(zero) && fpclassify(one) == FP_NORMAL); \
    CHECK((int)(-three / 2) == -1 && (unsigned char)(three * 80) == 240 && (_Bool)(one / 3)); \
    volatile unsigned long large = -1; \
    CHECK((unsigned long)(T)large == large && (T)large + 1 == 0x1p64 && (T)(long)large == -1); \
    CHECK((long)(T)(large / 2) == 0x7fffffffffffffff); \
    volatile __int128 wide = -((__int128)5 << 100); \
    CHECK((__int128)(T)wide == wide && (T)wide == -0x5p100 && (unsigned __int128)-(T)wide == -wide); \
    CHECK((float)(one / 3) == 1.0f / 3 && (double)(one / 3) == 1.0 / 3); \
    T value = one; \
    value += 2, value *= 1.5f, value--; \
    CHECK(value++ == 3.5 && value == 4.5 && (zero ? one : value) == 4.5); \
} while (0)

int main(void) {
    ARITHMETIC(long double, LDBL_EPSILON);
    ARITHMETIC(_Float64x, LDBL_EPSILON);
    ARITHMETIC(_Float128, 0x1p-112f128);
    CHECK(table[0] == 1 && table[1] == -2.5 && table[2] == 2147483648 && table[3] == 0x1p100 && folded == -2);
    CHECK(fpclassify(table[4]) == FP_SUBNORMAL && (long double)quad == third && quad != third);
    CHECK(fabsl(table[1]) == 2.5 && copysignl(3, table[1]) == -3 && floorl(table[1]) == -3);
    CHECK(twice((struct boxed){third}, 1, 2).value == 2 * third + 1 + 2);
    CHECK(same((union either){third}).value == third);
    CHECK(sum(2, 1.5L, 1, 4.0q, 2.5L, 2, 8.0q) == 19);
    long double first = bump(), second = bump();
    CHECK(first == 0 && second == 1 && bump() - counter * 0 == 2);
    CHECK(prints("0.3333333333333333333424 -2.50e+00 1.26765e+30", "%.22Lf %.2Le %Lg", third, table[1], table[3]));
    CHECK(prints("0xa.aaaaaaaaaaaaaabp-5 -0xap-2 0x1.0p+4 inf", "%La %La %.1La %Lf", third, table[1], 15.99L, HUGE_VALL));
}
