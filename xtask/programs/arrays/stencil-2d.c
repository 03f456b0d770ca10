/* Jacobi's iteration for Poisson's equation, by five points, on floats. */
#include "common.h"

static void sweep(int n, float from[n][n], float to[n][n], float source[n][n]) {
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            to[i][j] = 0.25f * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1] +
                                source[i][j]);
}

int main(void) {
    int n = size(300);
    void *a = floats(n * n), *b = floats(n * n), *source = floats(n * n);
    for (int round = 0; round < 600; round++) {
        sweep(n, a, b, source);
        sweep(n, b, a, source);
    }
    report(a, n * n * sizeof(float));
}
