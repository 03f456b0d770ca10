/* The transpose of a matrix times a vector, a column at a time. */
#include "common.h"

#define N 600

void apply(double a[N][N], double x[N], double y[N]) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) y[i] = y[i] + a[j][i] * x[j];
}

int main(void) {
    void *a = doubles(N * N), *x = doubles(N), *y = doubles(N);
    for (int round = 0; round < 200; round++) apply(a, x, y);
    report(y, N * sizeof(double));
}
