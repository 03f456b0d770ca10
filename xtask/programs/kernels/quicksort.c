/* Quicksort, with insertion sort for short runs. */
#include <stdio.h>

static void swap(int *a, int *b) {
    int kept = *a;
    *a = *b;
    *b = kept;
}

static void insertion_sort(int *a, int n) {
    for (int i = 1; i < n; i++) {
        int key = a[i], j = i;
        for (; j > 0 && a[j - 1] > key; j--) a[j] = a[j - 1];
        a[j] = key;
    }
}

static void quicksort(int *a, int n) {
    if (n < 16) {
        insertion_sort(a, n);
        return;
    }
    int pivot = a[n / 2], i = 0, j = n - 1;
    while (i <= j) {
        while (a[i] < pivot) i++;
        while (a[j] > pivot) j--;
        if (i <= j) swap(&a[i++], &a[j--]);
    }
    quicksort(a, j + 1);
    quicksort(a + i, n - i);
}

int main(void) {
    enum { N = 2000000 };
    static int a[N];
    unsigned seed = 5, check = 0;
    for (int i = 0; i < N; i++) a[i] = (seed = seed * 1664525 + 1013904223) >> 4;
    quicksort(a, N);
    for (int i = 0; i < N; i++) check = check * 31 + a[i];
    printf("%u\n", check);
}
