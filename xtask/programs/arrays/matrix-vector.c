/* A matrix times a vector, a row at a time. */
#include "common.h"

void apply(int n, double a[n][n], const double *x, double *y) {
    for (int i = 0; i < n; i++) {
        double sum = 0;
        for (int j = 0; j < n; j++) sum += a[i][j] * x[j];
        y[i] = 2 * sum / n;
    }
}

int main(void) {
    int n = size(600);
    void *a = doubles(n * n), *x = doubles(n), *y = doubles(n);
    for (int round = 0; round < 150; round++) {
        apply(n, a, x, y);
        apply(n, a, y, x);
    }
    report(x, n * sizeof(double));
}
