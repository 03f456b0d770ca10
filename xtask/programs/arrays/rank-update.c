/* The lower triangle of C += A Aᵀ: each element is the product of two rows. */
#include "common.h"

void update(int n, int m, double c[n][n], double a[n][m]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            for (int k = 0; k < m; k++) c[i][j] += a[i][k] * a[j][k];
}

int main(void) {
    int n = size(500), m = size(400);
    void *a = doubles(n * m), *c = doubles(n * n);
    for (int round = 0; round < 2; round++) update(n, m, c, a);
    report(c, n * n * sizeof(double));
}
