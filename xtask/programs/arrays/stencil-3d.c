/* Heat spreading through a cube, by seven points. */
#include "common.h"

#define N 50

static void step(int n, double from[N][N][N], double to[N][N][N]) {
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            for (int k = 1; k < n - 1; k++)
                to[i][j][k] = 0.4 * from[i][j][k] +
                              0.1 * (from[i - 1][j][k] + from[i + 1][j][k] + from[i][j - 1][k] +
                                     from[i][j + 1][k] + from[i][j][k - 1] + from[i][j][k + 1]);
}

int main(void) {
    void *a = doubles(N * N * N), *b = doubles(N * N * N);
    for (int round = 0; round < 300; round++) {
        step(size(N), a, b);
        step(size(N), b, a);
    }
    report(a, N * N * N * sizeof(double));
}
