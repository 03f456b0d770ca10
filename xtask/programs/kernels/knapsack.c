/* The 0-1 knapsack problem, by dynamic programming over capacities. */
#include <stdio.h>
#include <stdlib.h>

struct item {
    int weight;
    long value;
};

static long pack(const struct item *items, int count, int capacity) {
    long *best = calloc(capacity + 1, sizeof *best);
    for (int i = 0; i < count; i++)
        for (int room = capacity; room >= items[i].weight; room--) {
            long with = best[room - items[i].weight] + items[i].value;
            if (with > best[room]) best[room] = with;
        }
    long result = best[capacity];
    free(best);
    return result;
}

int main(void) {
    enum { COUNT = 5000 };
    static struct item items[COUNT];
    unsigned seed = 3;
    for (int i = 0; i < COUNT; i++) {
        items[i].weight = 1 + (seed = seed * 1664525 + 1013904223) / 65536 % 300;
        items[i].value = (seed = seed * 1664525 + 1013904223) / 65536 % 10000;
    }
    printf("%ld\n", pack(items, COUNT, 40000));
}
