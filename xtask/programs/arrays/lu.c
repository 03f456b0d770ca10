/* LU decomposition by Gaussian elimination, without pivoting. */
#include "common.h"

void decompose(int n, double a[n][n]) {
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++) {
            a[i][k] /= a[k][k];
            for (int j = k + 1; j < n; j++) a[i][j] -= a[i][k] * a[k][j];
        }
}

int main(void) {
    int n = size(500);
    double *a = doubles(n * n);
    for (int i = 0; i < n; i++) a[i * n + i] += n;
    for (int round = 0; round < 5; round++) decompose(n, (void *)a);
    report(a, n * n * sizeof(double));
}
