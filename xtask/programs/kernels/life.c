/* Conway's game of life on a torus of bytes. */
#include <stdio.h>
#include <string.h>

enum { WIDTH = 150, HEIGHT = 100 };
static unsigned char world[HEIGHT][WIDTH], next[HEIGHT][WIDTH];

static int neighbours(int y, int x) {
    int up = y == 0 ? HEIGHT - 1 : y - 1, down = y == HEIGHT - 1 ? 0 : y + 1;
    int left = x == 0 ? WIDTH - 1 : x - 1, right = x == WIDTH - 1 ? 0 : x + 1;
    return world[up][left] + world[up][x] + world[up][right] + world[y][left] + world[y][right] +
           world[down][left] + world[down][x] + world[down][right];
}

int main(void) {
    unsigned seed = 1;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) world[y][x] = (seed = seed * 1664525 + 1013904223) >> 31;
    long alive = 0;
    for (int generation = 0; generation < 3000; generation++) {
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++) {
                int count = neighbours(y, x);
                next[y][x] = count == 3 || (count == 2 && world[y][x]);
                alive += next[y][x];
            }
        memcpy(world, next, sizeof world);
    }
    printf("%ld\n", alive);
}
