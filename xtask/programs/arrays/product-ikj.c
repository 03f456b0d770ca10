/* C = alpha A B + beta C, with its loops in the best order already. */
#include "common.h"

#define ROWS 400
#define COLUMNS 440
#define DEPTH 480

void gemm(int rows, int columns, int depth, double alpha, double beta, double c[ROWS][COLUMNS],
          double a[ROWS][DEPTH], double b[DEPTH][COLUMNS]) {
    int i, j, k;
    for (i = 0; i < rows; i++) {
        for (j = 0; j < columns; j++) c[i][j] *= beta;
        for (k = 0; k < depth; k++)
            for (j = 0; j < columns; j++) c[i][j] += alpha * a[i][k] * b[k][j];
    }
}

int main(void) {
    void *a = doubles(ROWS * DEPTH), *b = doubles(DEPTH * COLUMNS), *c = doubles(ROWS * COLUMNS);
    for (int round = 0; round < 2; round++)
        gemm(size(ROWS), size(COLUMNS), size(DEPTH), 1.5, 0.5, c, a, b);
    report(c, ROWS * COLUMNS * sizeof(double));
}
