/* The matrix product as it is defined. */
#include "common.h"

void multiply(int n, double a[n][n], double b[n][n], double c[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            c[i][j] = 0;
            for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
        }
}

int main(void) {
    int n = size(500);
    void *a = doubles(n * n), *b = doubles(n * n), *c = doubles(n * n);
    multiply(n, a, b, c);
    report(c, n * n * sizeof(double));
}
