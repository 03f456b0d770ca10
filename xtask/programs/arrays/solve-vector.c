/* Forward substitution with one right-hand side. */
#include "common.h"

void solve(int n, double l[n][n], const double *b, double *x) {
    for (int i = 0; i < n; i++) {
        x[i] = b[i];
        for (int j = 0; j < i; j++) x[i] -= l[i][j] * x[j];
        x[i] /= l[i][i];
    }
}

int main(void) {
    int n = size(600);
    double *l = doubles(n * n), *b = doubles(n), *x = doubles(n);
    for (int i = 0; i < n; i++) l[i * n + i] += n;
    for (int round = 0; round < 500; round++) solve(n, (void *)l, b, x);
    report(x, n * sizeof(double));
}
