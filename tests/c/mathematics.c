// The functions of <math.h> that become operators, and the choices that become one instruction.
#include "check.h"
#include <errno.h>
#include <math.h>
#include <string.h>

static volatile double inputs[] = {0.0, -0.0, 0.5, -0.5, 2.5, -2.5, 4503599627370495.5, -1e300, 9.0};
static volatile float single = -2.25f;

static int same(double a, double b) { return memcmp(&a, &b, sizeof a) == 0; }
static double least(double a, double b) { return a < b ? a : b; }
static double greatest(double a, double b) { return a < b ? b : a; }

int main(void) {
    static const double floors[] = {0.0, -0.0, 0.0, -1.0, 2.0, -3.0, 4503599627370495.0, -1e300, 9.0};
    static const double ceilings[] = {0.0, -0.0, 1.0, -0.0, 3.0, -2.0, 4503599627370496.0, -1e300, 9.0};
    for (int i = 0; i < 9; i++) {
        double x = inputs[i];
        CHECK(same(floor(x), floors[i]));
        CHECK(same(ceil(x), ceilings[i]));
        CHECK(same(trunc(x), signbit(x) ? ceilings[i] : floors[i]));
        CHECK(same(fabs(x), signbit(x) ? -x : x));
    }
    CHECK(floorf(single) == -3 && ceilf(single) == -2 && truncf(single) == -2);
    CHECK(fabsf(single) == 2.25f && sqrtf(-single) == 1.5f);

    errno = 0;
    CHECK(sqrt(inputs[8]) == 3 && same(sqrt(inputs[1]), -0.0) && errno == 0);
    double nan = sqrt(inputs[3]);
    CHECK(nan != nan && errno == EDOM);
    errno = 0;
    CHECK(isnan(sqrt(nan)) && isnan(floor(nan)) && isnan(ceil(nan)) && isnan(trunc(nan)));
    CHECK(floor(INFINITY * inputs[2]) == INFINITY && errno == 0);
    CHECK(isnan(sqrtf(single)) && errno == EDOM);

    CHECK(least(inputs[4], inputs[2]) == 0.5 && greatest(inputs[4], inputs[2]) == 2.5);
    CHECK(same(least(inputs[0], inputs[1]), -0.0) && same(greatest(inputs[0], inputs[1]), 0.0));
    CHECK(least(nan, inputs[2]) == 0.5 && isnan(least(inputs[2], nan)));
    CHECK(isnan(greatest(nan, inputs[2])) && greatest(inputs[2], nan) == 0.5);
    return 0;
}
