/* Complex numbers, of floats and of integers. */
#include <complex.h>
#include <math.h>

#include "check.h"

static double complex table[] = {1 + 2 * I, CMPLX(3, -4), (1 + 2 * I) * (3 - I), (4 + 2 * I) / (1 + I), 5};
static _Complex short narrow = 3 + 4i;

HAS_TYPE(1.0f * I, float complex);
HAS_TYPE(1.0 * I, double complex);
HAS_TYPE(narrow + 1.0L, long double complex);
HAS_TYPE(__imag__ narrow, short);

#define ARITHMETIC(T, name) \
    static _Complex T name##_product(_Complex T a, int pad, _Complex T b) { return a * b + pad; } \
    static void name(void) { \
        volatile T two = 2; \
        _Complex T z = 1 + two * 1i, w = 3 - two * 2i; \
        CHECK(z + w == 4 - 2i && z - w == -2 + 6i && -z == -1 - 2i && ~z == 1 - 2i && z != w); \
        CHECK(z * w == 11 + 2i && z * two == 2 + 4i && two - z == 1 - 2i && z * 2 / two == z); \
        CHECK((8 + two * 2i) / (two * 1i) == 2 - 4i && name##_product(z, 1, w) == 12 + 2i); \
        CHECK(__real__ w == 3 && __imag__ w == -4 && (T)w == 3 && __imag__ two == 0); \
        __real__ z = 0, z *= 2, z++; \
        CHECK(z == 1 + 4i && z - 1 && !(z - z) && (two ? z : 0) == z); \
    }

ARITHMETIC(float, singles)
ARITHMETIC(double, doubles)
ARITHMETIC(long double, extendeds)
ARITHMETIC(_Float128, quads)
ARITHMETIC(int, integers)

int main(void) {
    singles(), doubles(), extendeds(), quads(), integers();
    CHECK(table[0] == 1 + 2 * I && table[2] == 5 + 5 * I && table[3] == 3 - I && table[4] == 5);
    CHECK(creal(table[1]) == 3 && cimagf(table[1]) == -4 && conjl(table[1]) == narrow);

    /* An infinity survives, though the plain formulas give NaNs. */
    volatile double infinity = INFINITY, zero = 0;
    double complex far = CMPLX(infinity, infinity), one = CMPLX(1, zero);
    CHECK(isinf(creal(far * one)) && isinf(creal(one / CMPLX(zero, zero))) && one / far == 0);
    /* A real factor is not given an imaginary part, and no square overflows. */
    CHECK(cimag(CMPLX(infinity, 1) * 2) == 2 && CMPLX(1e300, 1e300) * one / CMPLX(1e300, 1e300) == 1);
}
