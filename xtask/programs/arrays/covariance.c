/* The covariance of each two columns of a table. */
#include "common.h"

void covariance(int n, int m, double data[n][m], double mean[m], double cov[m][m]) {
    int i, j, k;
    for (j = 0; j < m; j++) {
        mean[j] = 0;
        for (i = 0; i < n; i++) mean[j] += data[i][j];
        mean[j] /= n;
    }
    for (i = 0; i < n; i++)
        for (j = 0; j < m; j++) data[i][j] -= mean[j];
    for (i = 0; i < m; i++)
        for (j = i; j < m; j++) {
            cov[i][j] = 0;
            for (k = 0; k < n; k++) cov[i][j] += data[k][i] * data[k][j];
            cov[i][j] /= n - 1;
            cov[j][i] = cov[i][j];
        }
}

int main(void) {
    int n = size(600), m = size(500);
    void *data = doubles(n * m), *mean = doubles(m), *cov = doubles(m * m);
    covariance(n, m, data, mean, cov);
    report(cov, m * m * sizeof(double));
}
