/* The matrix product on flat arrays of floats, with each sum in a variable. */
#include "common.h"

void multiply(size_t n, const float *a, const float *b, float *c) {
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) {
            float sum = 0;
            for (size_t k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

int main(void) {
    int n = size(500);
    void *a = floats(n * n), *b = floats(n * n), *c = floats(n * n);
    multiply(n, a, b, c);
    report(c, n * n * sizeof(float));
}
