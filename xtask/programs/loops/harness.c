/* Runs the loop that its argument names, or without one lists them all. */
#include "harness.h"
#include "../arrays/common.h"
#include <string.h>

static struct loop *loops;

void enter(struct loop *loop) {
    loop->next = loops;
    loops = loop;
}

static void *numbers(const struct loop *loop, long count) {
    if (loop->is_float) return loop->size == sizeof(float) ? floats(count) : doubles(count);
    if (loop->size == sizeof(int)) return ints(count);
    unsigned char *bytes = malloc(count * loop->size);
    for (long i = 0; i < count * loop->size; i++) bytes[i] = next_random() >> 9;
    return bytes;
}

static int *permutation(int n) {
    int *order = ints(n);
    for (int i = 0; i < n; i++) {
        int other = next_random() % (i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

static void run(const struct loop *loop) {
    int n = size(LENGTH), *order = permutation(n);
    void *a = numbers(loop, 4 * n), *b = numbers(loop, 4 * n), *c = numbers(loop, 4 * n);
    double total = 0;
    for (int round = 0; round < loop->rounds; round++) total += loop->run(a, b, c, order, n);
    report(&total, sizeof total);
    report(a, 4L * n * loop->size);
    report(b, 4L * n * loop->size);
}

int main(int argc, char **argv) {
    for (const struct loop *loop = loops; loop; loop = loop->next)
        if (argc < 2) puts(loop->name);
        else if (strcmp(loop->name, argv[1]) == 0) run(loop);
}
