/* Iterations that depend on each other. */
#include "harness.h"

LOOP(last_value, float, 12) {
    float last = 0;
    for (int i = 0; i < n; i++) {
        a[i] = (b[i] + last) * 0.5f;
        last = b[i];
    }
    return 0;
}

LOOP(reordered, float, 8) {
    for (int i = 0; i < n; i++) {
        a[i] = b[i] * c[i];
        b[i] = c[i] + a[i + 1] * 0.25f;
    }
    return 0;
}

LOOP(stored_before, float, 8) {
    for (int i = 1; i < n; i++) {
        a[i] = b[i - 1] + c[i];
        b[i] = c[i] * c[i + 1];
    }
    return 0;
}

LOOP(beside_recurrence, float, 4) {
    for (int i = 1; i < n; i++) {
        a[i] = (c[i - 1] + c[i] * c[i + 1]) / (c[i + 2] + c[i + 3] * c[i + 4] + 1);
        b[i] = b[i - 1] * 0.5f + a[i];
    }
    return 0;
}

LOOP(prefix_sum, unsigned, 12) {
    for (int i = 1; i < n; i++) a[i] = a[i - 1] + b[i];
    return 0;
}

LOOP(filter, double, 4) {
    for (int i = 1; i < n; i++) a[i] = a[i - 1] * 0.5 + b[i];
    return 0;
}

LOOP(dot_product, double, 8) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += b[i] * c[i];
    return sum;
}

LOOP(hash, unsigned char, 8) {
    unsigned hash = 0;
    for (int i = 0; i < n; i++) hash = hash * 31 + b[i];
    return hash;
}

LOOP(unrolled_by_hand, float, 15) {
    for (int i = 0; i < n; i += 4) {
        a[i] = b[i] + c[i];
        a[i + 1] = b[i + 1] + c[i + 1];
        a[i + 2] = b[i + 2] + c[i + 2];
        a[i + 3] = b[i + 3] + c[i + 3];
    }
    return 0;
}
