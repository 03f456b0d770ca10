/* A function for each way in which a pass might leave a variable with a wrong value. No two variables
   have one name, each is given a value where it is declared, and nothing calls the C library. */
#define APART __attribute__((noinline))
struct pair { int first, second; };
int counter = 1;
volatile int sink, seed = 3;

APART int use(int used) {
    sink = used;
    return used + 1;
}

APART int deleted_assignments(int a) {
    int dead = 1;
    use(a);
    dead = a * 7;
    use(2);
    if (a > 3)
        dead = 5;
    use(3);
    dead = 9;
    return use(4);
}

APART int converted(int b, int c) {
    int least = 100;
    int larger = 0;
    if (b < c) {
        least = b;
        larger = 1;
    } else {
        least = c;
    }
    return use(least);
}

APART int threaded(int d) {
    int flag = 0;
    int e = d + 1;
    if (d > 3) {
        flag = 1;
        e = use(d);
    }
    int doubled = e * 2;
    if (flag)
        use(doubled);
    return use(doubled + e);
}

APART long counted(const int *items, int length, int factor) {
    long sum = 0;
    for (int i = 0; i < length; i++) {
        int invariant = factor * factor;
        int previous = i - 1;
        sum += use(items[i] * invariant);
    }
    for (int j = 0; j < 3; j++) {
        int square = j * j;
        sum += use(square);
    }
    return sum;
}

APART void promoted(int rounds) {
    for (int k = 0; k < rounds; k++) {
        counter = counter * 3 + k;
    }
    use(rounds);
}

APART int overwritten(int f) {
    int cells[3] = {1, 2, 3};
    cells[0] = f;
    counter = 40;
    sink = f;
    cells[0] = f + 10;
    counter = 41;
    sink = cells[f & 1];
    cells[1] = 77;
    sink = 0;
    return f;
}

static int inner(int g) {
    int h = g * 3;
    h += use(h);
    return h;
}

static int outer(struct pair given, int *result) {
    int m = inner(given.first);
    *result = inner(m + given.second);
    return m;
}

APART int inlined(int n) {
    struct pair made = {n, n + 1};
    int kept = 0;
    int o = outer(made, &kept);
    return use(o + kept);
}

APART int vectorized(int count) {
    int table[24] = {0};
    int total = 0;
    int step = 0;
    int final = 0;
    for (step = 0; step < count; step++)
        table[step] = step + count;
    for (step = 0; step < count; step++) {
        final = table[step];
        total += final;
    }
    use(count);
    return use(total);
}

APART int interchanged(int size) {
    char grid[9][9] = {{0}};
    int row = 0, column = 0;
    for (column = 0; column < size; column++)
        for (row = 0; row < size; row++)
            grid[row][column] = row - column;
    use(size);
    return grid[size / 2][1];
}

APART int shared(int z) {
    int early[4] = {z, 2, 3, 4};
    use(early[z & 3]);
    int late[4] = {5, 6, z, 8};
    return use(late[z & 3]);
}

APART double spilled(int p, double q) {
    int r = use(p), s = use(r), t = use(s), u = use(t);
    int v = use(u), w = use(v), x = use(w), y = use(x);
    double half = q / 2;
    while (p-- > 1) {
        int swapped = r;
        r = s;
        s = swapped;
        half += use(r);
    }
    return r + s * t + u * v + w * x + y + half + q;
}

int main(void) {
    int start = seed;
    int data[3] = {4, 5, 6};
    deleted_assignments(start);
    deleted_assignments(start + 1);
    converted(start, 2);
    converted(start, 8);
    threaded(start);
    threaded(start + 4);
    counted(data, start, 2);
    promoted(start);
    overwritten(start);
    inlined(start);
    vectorized(start + 18);
    interchanged(start + 5);
    shared(start);
    spilled(start, 1.5);
    return 0;
}
