/* Back substitution with many right-hand sides, in place. */
#include "common.h"

void solve(int n, int m, double u[n][n], double b[n][m]) {
    for (int i = n - 1; i >= 0; i--)
        for (int j = 0; j < m; j++) {
            for (int k = i + 1; k < n; k++) b[i][j] -= u[i][k] * b[k][j];
            b[i][j] /= u[i][i];
        }
}

int main(void) {
    int n = size(500), m = size(420);
    double *u = doubles(n * n), *b = doubles(n * m);
    for (int i = 0; i < n; i++) u[i * n + i] += n;
    for (int round = 0; round < 2; round++) solve(n, m, (void *)u, (void *)b);
    report(b, n * m * sizeof(double));
}
