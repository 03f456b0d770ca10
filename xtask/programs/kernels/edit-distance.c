/* The Levenshtein distance of two long strings, a row at a time. */
#include <stdio.h>
#include <stdlib.h>

static int min(int a, int b) { return a < b ? a : b; }

static int distance(const char *a, int n, const char *b, int m) {
    int *above = malloc((m + 1) * sizeof *above), *row = malloc((m + 1) * sizeof *row);
    for (int j = 0; j <= m; j++) above[j] = j;
    for (int i = 1; i <= n; i++) {
        row[0] = i;
        for (int j = 1; j <= m; j++)
            row[j] = min(min(above[j], row[j - 1]) + 1, above[j - 1] + (a[i - 1] != b[j - 1]));
        int *spare = above;
        above = row;
        row = spare;
    }
    int result = above[m];
    free(above);
    free(row);
    return result;
}

int main(void) {
    enum { LENGTH = 11000 };
    static char a[LENGTH], b[LENGTH];
    unsigned seed = 7;
    for (int i = 0; i < LENGTH; i++) {
        a[i] = "ACGT"[(seed = seed * 1664525 + 1013904223) >> 30];
        b[i] = "ACGT"[(seed = seed * 1664525 + 1013904223) >> 30];
    }
    printf("%d\n", distance(a, LENGTH, b, LENGTH - 100));
}
