/* Diffusion along a rod, by three points. */
#include "common.h"

void diffuse(int steps, int n, double *a, double *b) {
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++) b[i] = 0.25 * (a[i - 1] + 2 * a[i] + a[i + 1]);
        for (int i = 1; i < n - 1; i++) a[i] = 0.25 * (b[i - 1] + 2 * b[i] + b[i + 1]);
    }
}

int main(void) {
    int n = size(4000);
    void *a = doubles(n), *b = doubles(n);
    diffuse(size(16000), n, a, b);
    report(a, n * sizeof(double));
}
