/* The shortest paths between all vertices. */
#include "common.h"

void shorten(int n, int path[n][n]) {
    for (int k = 0; k < n; k++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                path[i][j] = path[i][j] < path[i][k] + path[k][j] ? path[i][j]
                                                                  : path[i][k] + path[k][j];
}

int main(void) {
    int n = size(600);
    void *path = ints(n * n);
    shorten(n, path);
    report(path, n * n * sizeof(int));
}
