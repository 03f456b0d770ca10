/* What the array kernels share. A kernel sees its sizes and arrays only as parameters. */
#include <stdio.h>
#include <stdlib.h>

/* `n`, hidden from the compiler, so that it cannot specialize a kernel for its one caller. */
static int size(int n) {
    volatile int hidden = n;
    return hidden;
}

static unsigned next_random(void) {
    static unsigned state = 2463534242u;
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return state;
}

static void *hide(void *memory) {
    void *volatile hidden = memory;
    return hidden;
}

/* `count` numbers between 0 and 1. */
static void *doubles(long count) {
    double *all = malloc(count * sizeof *all);
    for (long i = 0; i < count; i++) all[i] = next_random() % 1024 / 1024.0;
    return hide(all);
}

static void *floats(long count) {
    float *all = malloc(count * sizeof *all);
    for (long i = 0; i < count; i++) all[i] = next_random() % 1024 / 1024.0f;
    return hide(all);
}

/* `count` numbers from 1 to 1000. */
static void *ints(long count) {
    int *all = malloc(count * sizeof *all);
    for (long i = 0; i < count; i++) all[i] = next_random() % 1000 + 1;
    return hide(all);
}

/* A hash of every bit, so that compilers that round differently disagree. */
static void report(const void *memory, long bytes) {
    const unsigned char *all = memory;
    unsigned long hash = 0;
    for (long i = 0; i < bytes; i++) hash = hash * 31 + all[i];
    printf("%016lx\n", hash);
}
