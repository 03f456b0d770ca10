#include "check.h"

static int twice(int n) { return 2 * n; }
static int square(int n) { return n * n; }
static int (*pick(int which))(int) { return which ? square : &twice; }
static int apply(int(int), int);
static int apply(int function(int), int n) { return (**function)(n); }

static void add(int n, int *restrict to, const int from[restrict static 1]) {
    while (n--) *to++ += *from++;
}

static int corner(int rows[const][3]) {
    CHECK(sizeof *rows == 12);
    return rows[1][2];
}

HAS_TYPE(1 ? (const int *)0 : (void *)0, const int *);
HAS_TYPE(1 ? (const int *)0 : (void *)1, const void *);
HAS_TYPE(1 ? (int (*)[])0 : (int (*)[2])0, int (*)[2]);
HAS_TYPE((int *)0 - (int *)0, long);
HAS_TYPE(twice, int (*)(int));

int main(void) {
    int (*table[])(int) = {twice, square};
    CHECK(table[0](5) == 10 && pick(1)(5) == 25 && apply(square, 3) == 9 && pick(0) == twice);

    int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, (*row)[3] = grid, *end = grid[1] + 3;
    CHECK(corner(grid) == 6 && (*++row)[0] == 4 && row - grid == 1 && &grid + 1 == (void *)end);
    CHECK(end[-1] == 6 && *(end - 3u) == 4 && *row - end == -3 && *row < end);
    add(3, grid[0], grid[1]);
    CHECK(grid[0][0] == 5 && grid[0][2] == 9);

    void *bytes = grid;
    CHECK(*(int *)(bytes + 4) == 7 && *(int *)((unsigned long)bytes + 8) == 9);
    CHECK(&*(int *)0 == 0 && &end[0] == end);

    volatile int port = 1, *volatile indirect = &port;
    port;
    *indirect += 2;
    CHECK(port++ == 3 && port == 4);

    int i = 0, counts[2] = {0};
    counts[i++] += 5;
    counts[i++]--;
    CHECK(i == 2 && counts[0] == 5 && counts[1] == -1);
}
