/* Heat spreading over a plate, by a five-point stencil. */
#include <stdio.h>
#include <stdlib.h>

static void step(int n, const double *from, double *to) {
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
            int at = i * n + j;
            to[at] = 0.2 * (from[at] + from[at - 1] + from[at + 1] + from[at - n] + from[at + n]);
        }
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 200;
    double *a = calloc(n * n, sizeof *a), *b = calloc(n * n, sizeof *b);
    for (int i = 0; i < n * n; i++) a[i] = b[i] = i % 17 + 1;
    for (int time = 0; time < 2000; time++) {
        step(n, a, b);
        step(n, b, a);
    }
    printf("%.12f\n", a[n / 2 * n + n / 3]);
}
