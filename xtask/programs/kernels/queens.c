/* Counts the ways to place queens that do not attack one another, by backtracking. */
#include <stdbool.h>
#include <stdio.h>

enum { N = 12 };
static bool column[N], rising[2 * N], falling[2 * N];

static long place(int row) {
    if (row == N) return 1;
    long ways = 0;
    for (int c = 0; c < N; c++) {
        if (column[c] || rising[row + c] || falling[row - c + N]) continue;
        column[c] = rising[row + c] = falling[row - c + N] = true;
        ways += place(row + 1);
        column[c] = rising[row + c] = falling[row - c + N] = false;
    }
    return ways;
}

int main(void) {
    long ways = 0;
    for (int round = 0; round < 3; round++) ways += place(0);
    printf("%ld\n", ways);
}
