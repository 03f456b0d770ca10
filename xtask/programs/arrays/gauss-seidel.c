/* Relaxation in place. Each point waits for the one before it. */
#include "common.h"

void relax(int steps, int n, double a[n][n]) {
    for (int t = 0; t < steps; t++)
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                a[i][j] = (a[i - 1][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j]) / 4;
}

int main(void) {
    int n = size(300);
    void *a = doubles(n * n);
    relax(size(300), n, a);
    report(a, n * n * sizeof(double));
}
