#include "check.h"

static int calls;
static int counted(int n) { return calls++, n; }

static int trace(int, int[*][*]);
static int trace(int n, int matrix[n][n]) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += matrix[i][i];
    return sum;
}

static long row_size(int n, int (*rows)[n + 1]) {
    n = 100;
    return sizeof *rows;
}

static int old_style(matrix, n) int n; int matrix[][n]; { return matrix[1][0]; }

static int descend(int n) {
    int own[n];
    own[n - 1] = n;
    if (n == 1) return own[0];
    return descend(n - 1) + own[n - 1];
}

static void lengths_are_fixed_once(int n) {
    typedef char line[counted(n)];
    n++;
    line a, b[2];
    CHECK(sizeof a == 3 && sizeof b == 6 && calls == 1);
    CHECK(sizeof(int[counted(n)][2]) == 32 && calls == 2);
    CHECK(sizeof b[counted(0)] == 3 && calls == 3);
    CHECK(sizeof b[0][counted(0)] == 1 && _Alignof(int[counted(1)]) == 4 && calls == 3);
    typeof(b) c;
    CHECK(sizeof c == 6);
}

static void casts(int n, void *memory) {
    CHECK(((int (*)[n])memory)[2][1] == 21);
    CHECK(sizeof *(int (*)[n])memory == 12);
    typeof((int (*)[n])memory) rows = memory;
    __auto_type again = (int (*)[n])memory;
    CHECK(rows[1][2] == 12 && again[2][0] == 20);
    CHECK(sizeof(({ int inner[n]; sizeof inner; })) == 8);
    CHECK(({ int inner[n]; sizeof inner; }) == 12);
}

int main(void) {
    int n = 3, matrix[n][n];
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) matrix[i][j] = 10 * i + j;
    CHECK(trace(n, matrix) == 33 && row_size(2, matrix) == 12 && old_style(matrix, n) == 10);

    int (*row)[n] = matrix;
    row += 2;
    CHECK(row - matrix == 2 && (*row--)[1] == 21 && (*row)[1] == 11);
    static int (*kept)[n];
    kept = row;
    CHECK(kept[1][2] == 22 && (unsigned long)matrix % 16 == 0 && descend(10) == 55);
    lengths_are_fixed_once(3);
    casts(n, matrix);

    /* Together these would take 10 GB. */
    int rounds = 0;
again:;
    char large[1000000 + rounds];
    large[rounds] = 1;
    if (large[rounds] && ++rounds < 10000) goto again;
}
