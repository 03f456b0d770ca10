/* Loops that -O2 runs on vectors, and loops that it leaves alone. `--remarks` says which, and why. */

#include <stdio.h>

static void scale_and_add(int n, float factor, const float *x, float *y) {
    for (int i = 0; i < n; i++) y[i] += factor * x[i];
}

static int largest(int n, const int *a) {
    int most = a[0];
    for (int i = 1; i < n; i++)
        if (a[i] > most) most = a[i];
    return most;
}

static float sum(int n, const float *a) {
    float total = 0;
    for (int i = 0; i < n; i++) total += a[i];
    return total;
}

static void accumulate(int n, int *a) {
    for (int i = 1; i < n; i++) a[i] += a[i - 1];
}

int main(void) {
    float x[100], y[100];
    int a[100];
    for (int i = 0; i < 100; i++) a[i] = 50 - i, x[i] = y[i] = a[i];
    scale_and_add(100, 0.5f, x, y);
    accumulate(100, a);
    printf("%g %d\n", sum(100, y), largest(100, a));
}
