/* Elements that are not neighbours. */
#include "harness.h"

LOOP(every_other, float, 12) {
    for (int i = 0; i < n; i++) a[i] = b[2 * i] + c[i];
    return 0;
}

LOOP(store_every_other, double, 10) {
    for (int i = 0; i < n; i++) a[2 * i] = b[i] * c[i];
    return 0;
}

LOOP(complex_product, float, 5) {
    for (int i = 0; i < n; i++) {
        float re = b[2 * i] * c[2 * i] - b[2 * i + 1] * c[2 * i + 1];
        float im = b[2 * i] * c[2 * i + 1] + b[2 * i + 1] * c[2 * i];
        a[2 * i] = re;
        a[2 * i + 1] = im;
    }
    return 0;
}

LOOP(stereo, short, 10) {
    for (int i = 0; i < n; i++) a[2 * i] = b[i], a[2 * i + 1] = c[i];
    return 0;
}

LOOP(grey, unsigned char, 6) {
    const struct pixel { unsigned char red, green, blue, alpha; } *image = (void *)b;
    for (int i = 0; i < n; i++) a[i] = (image[i].red + 2 * image[i].green + image[i].blue) >> 2;
    return 0;
}

LOOP(triples, float, 6) {
    for (int i = 0; i < n; i++) a[i] = b[3 * i] + b[3 * i + 1] + b[3 * i + 2];
    return 0;
}

LOOP(gather, float, 10) {
    for (int i = 0; i < n; i++) a[i] = b[order[i]] * c[i];
    return 0;
}

LOOP(scatter, double, 6) {
    for (int i = 0; i < n; i++) a[order[i]] = b[i] + c[i];
    return 0;
}

LOOP(histogram, int, 10) {
    for (int i = 0; i < n; i++) a[b[i]]++;
    return 0;
}

LOOP(sparse_sum, int, 12) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += b[order[i]] * c[i];
    return sum;
}
