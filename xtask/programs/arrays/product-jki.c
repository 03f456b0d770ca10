/* The matrix product in the order that suits Fortran, on integers. */
#include "common.h"

void multiply(int n, unsigned a[n][n], unsigned b[n][n], unsigned c[n][n]) {
    for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
            for (int i = 0; i < n; i++) c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
    int n = size(500);
    void *a = ints(n * n), *b = ints(n * n), *c = ints(n * n);
    multiply(n, a, b, c);
    report(c, n * n * sizeof(int));
}
