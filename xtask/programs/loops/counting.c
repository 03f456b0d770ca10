/* Ways to go through an array. */
#include "harness.h"

LOOP(scaled_sum, float, 12) {
    for (int i = 0; i < n; i++) a[i] = 0.5f * b[i] + c[i];
    return 0;
}

LOOP(downwards, double, 12) {
    for (int i = n - 1; i >= 0; i--) a[i] = b[i] - c[i];
    return 0;
}

LOOP(pointers, float, 12) {
    for (float *end = a + n; a < end;) *a++ = *b++ * *c++;
    return 0;
}

LOOP(count_down, int, 12) {
    do *a++ = *b++ ^ *c++;
    while (--n);
    return 0;
}

LOOP(while_left, short, 12) {
    while (n--) *a++ += *b++ >> 2;
    return 0;
}

LOOP(second_counter, float, 12) {
    int j = 0;
    for (int i = 0; i < n; i++) {
        if (b[i] > 0.5f) a[j++] = b[i] + c[i];
        else a[j++] = b[i] - c[i];
    }
    return 0;
}

LOOP(counter_as_value, double, 10) {
    for (int i = 0; i < n; i++) a[i] = b[i] * (i + 1);
    return 0;
}

LOOP(mirror, float, 12) {
    for (int i = 0; i < n; i++) a[i] = b[n - 1 - i];
    return 0;
}
