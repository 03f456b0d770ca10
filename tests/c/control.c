#include "check.h"

static int classify(long n) {
    int sum = 0;
    switch (n) {
        int skipped;
    case -1: sum += 1;
    default: sum += 2;
    case 1L << 40: skipped = 4; sum += skipped; break;
    case 'a' ... 'z': return 26;
    case 1000 ... 2000000000: switch (n & 1) { case 0: break; default: sum++; } sum += 10;
    }
    return sum;
}

static int narrow(unsigned char c) {
    switch (c) case 255: return 1;
    switch ((unsigned)(signed char)c) case -2: return 2;
    return 0;
}

static int unrolled(int count) {
    int steps = 0;
    switch (count % 3)
        do {
        case 0: steps++;
        case 2: steps++;
        case 1: steps++;
        } while ((count -= 3) > 0);
    return steps;
}

static int tangled(int way) {
    int trail = 0, i = 5;
    if (way == 1) goto in_loop;
    if (way == 2) goto in_else;
    if (way == 3) goto in_switch;
    for (i = 0; i < 7; i++) {
        switch (i) {
        case 0: continue;
        case 3: goto out;
        in_switch: trail += 1000;
        }
    in_loop: trail++;
    }
    if (1) trail += 10;
    else in_else: trail += 100;
out:
    return trail;
}

static int interpret(const char *code) {
    static void *const handlers[] = {&&stop, &&add, &&twice};
    static const int offsets[] = {0, &&add - &&stop, &&twice - &&stop};
    int value = 0;
    goto *handlers[*code++];
add:
    value++;
    goto *(&&stop + offsets[*code++]);
twice:
    value *= 2;
    goto *handlers[*code++];
stop:
    return value;
}

#define LARGER(a, b) ({ typeof(a) x = (a), y = (b); x > y ? x : y; })
#define FIND(n) ({ __label__ done; int k = 0; for (;; k++) if (k * k >= n) goto done; done: k; })

static int leave_early(int n) {
    int sum = 0;
    for (int i = 0; i < 9; i++) sum += ({ if (i == 1) continue; if (i == 4) break; i; });
    return sum + ({ if (n) return -1; 100; });
}

int main(void) {
    CHECK(classify(-1) == 7 && classify(0) == 6 && classify(1L << 40) == 4 && classify('q') == 26);
    CHECK(classify(5000) == 10 && classify(5001) == 11);
    CHECK(narrow(255) == 1 && narrow(254) == 2 && narrow(0) == 0);
    CHECK(unrolled(7) == 7 && unrolled(9) == 9);
    CHECK(tangled(0) == 2 && tangled(1) == 12 && tangled(2) == 100 && tangled(3) == 1012);
    CHECK(interpret("\1\2\1\2\2") == 12);

    int n = 3;
    CHECK(LARGER(n++, 2) == 3 && n == 4 && leave_early(0) == 105 && leave_early(1) == -1);
    CHECK(FIND(10) + FIND(50) == 12);
    CHECK((n++ ?: 9) == 4 && (0 ?: n) == 5 && (n || n++) && !(!n && n++) && n == 5);
    0 ? ({ again: n++; if (n < 8) goto again; }) : (void)0;
    do if (n++ < 7) continue; while (0);
    CHECK(n == 6);
}
