/* <tgmath.h>, and the library's functions on the types that no register holds. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <tgmath.h>

#include "../check.h"

HAS_TYPE(sqrt(1), double);
HAS_TYPE(sqrt(1.0f), float);
HAS_TYPE(pow(1.0f, 2), double);
HAS_TYPE(pow(1.0f, 2.0L), long double);
HAS_TYPE(sqrt(1.0f * I), float complex);
HAS_TYPE(fabs(1.0L * I), long double);
HAS_TYPE(creal(1.0f), float);
HAS_TYPE(ldexp(1.0f, 2), float);
HAS_TYPE(sqrt(1.0f128), _Float128);

int main(void) {
    volatile long double four = strtold("4", 0);
    CHECK(sqrt(four) == 2 && sqrt(-four + 0 * I) == 2 * I && fabs(3 + four * I) == 5 && lround(four) == 4);
    CHECK(sqrt((_Float128)four) == 2 && conj((float)four * I) == -4 * I && !issignaling(four));
}
