/* Heapsort of records, with the order passed as a function. */
#include <stdio.h>

typedef struct {
    double key;
    int serial;
} Record;

typedef int Before(const Record *, const Record *);

static int by_key(const Record *a, const Record *b) { return a->key < b->key; }

static void sift_down(Record *heap, long at, long size, Before *before) {
    Record moving = heap[at];
    for (long child; (child = 2 * at + 1) < size; at = child) {
        if (child + 1 < size && before(&heap[child], &heap[child + 1])) child++;
        if (!before(&moving, &heap[child])) break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static void sort(Record *records, long size, Before *before) {
    for (long at = size / 2; at-- > 0;) sift_down(records, at, size, before);
    while (size-- > 1) {
        Record top = records[0];
        records[0] = records[size];
        records[size] = top;
        sift_down(records, 0, size, before);
    }
}

int main(void) {
    enum { N = 50000 };
    static Record records[N];
    unsigned seed = 9, check = 0;
    for (int round = 0; round < 25; round++) {
        for (int i = 0; i < N; i++) records[i] = (Record){seed = seed * 1664525 + 1013904223, i};
        sort(records, N, by_key);
        for (int i = 0; i < N; i++) check = check * 31 + records[i].serial;
    }
    printf("%u\n", check);
}
