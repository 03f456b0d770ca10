/* Branches and exits. */
#include "harness.h"
#include <math.h>

LOOP(clamp, float, 6) {
    for (int i = 0; i < n; i++) a[i] = b[i] < 0.25f ? 0.25f : b[i] > 0.75f ? 0.75f : b[i];
    return 0;
}

LOOP(conditional_store, int, 5) {
    for (int i = 0; i < n; i++)
        if (b[i] > c[i]) a[i] = b[i];
    return 0;
}

LOOP(conditional_read, float, 5) {
    for (int i = 0; i < n; i++)
        if (b[i] > 0.5f) a[i] = b[i] * c[i];
    return 0;
}

LOOP(with_goto, float, 5) {
    for (int i = 0; i < n; i++) {
        if (b[i] > c[i]) goto above;
        a[i] = c[i] - b[i];
        goto next;
    above:
        a[i] = b[i] * c[i];
    next:;
    }
    return 0;
}

LOOP(with_continue, int, 6) {
    int sum = 0;
    for (int i = 0; i < n; i++) {
        if (b[i] & 1) continue;
        sum += b[i];
    }
    return sum;
}

LOOP(search_table, int, 15) {
    static int table[LENGTH];
    table[n - 9] = b[0];
    for (int i = 0; i < n; i++)
        if (table[i] == b[0]) return i;
    return -1;
}

LOOP(search_pointer, int, 15) {
    int i = 0;
    while (i < n && b[i] != 0) i++;
    return i;
}

LOOP(greatest_index, float, 12) {
    int where = 0;
    float most = b[0];
    for (int i = 1; i < n; i++)
        if (b[i] > most) most = b[i], where = i;
    return where;
}

LOOP(greatest_magnitude, double, 8) {
    double most = 0;
    for (int i = 0; i < n; i++)
        if (fabs(b[i] - c[i]) > most) most = fabs(b[i] - c[i]);
    return most;
}

LOOP(compact, int, 5) {
    int kept = 0;
    for (int i = 0; i < n; i++)
        if (b[i] > 500) a[kept++] = b[i];
    return kept;
}
