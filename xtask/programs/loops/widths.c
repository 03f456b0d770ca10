/* Numbers of several widths in one loop. */
#include "harness.h"
#include <math.h>
#include <stdlib.h>

LOOP(double_constant, float, 8) {
    for (int i = 0; i < n; i++) a[i] = b[i] * 0.3 + c[i];
    return 0;
}

LOOP(average_bytes, unsigned char, 12) {
    for (int i = 0; i < n; i++) a[i] = (b[i] + c[i] + 1) >> 1;
    return 0;
}

LOOP(blend_bytes, unsigned char, 8) {
    for (int i = 0; i < n; i++) a[i] = (b[i] * 77 + c[i] * 179) >> 8;
    return 0;
}

LOOP(saturating_add, short, 6) {
    for (int i = 0; i < n; i++) {
        int sum = b[i] + c[i];
        a[i] = sum > 32767 ? 32767 : sum < -32768 ? -32768 : sum;
    }
    return 0;
}

LOOP(quantize, float, 10) {
    for (int i = 0; i < n; i++) order[i] = (int)(b[i] * 255.0f);
    return 0;
}

LOOP(differences, unsigned char, 10) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += abs(b[i] - c[i]);
    return sum;
}

LOOP(short_products, short, 12) {
    long sum = 0;
    for (int i = 0; i < n; i++) sum += b[i] * c[i];
    return sum;
}

LOOP(lengths, float, 4) {
    for (int i = 0; i < n; i++) a[i] = sqrtf(b[i] * b[i] + c[i] * c[i]);
    return 0;
}
