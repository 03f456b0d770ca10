typedef unsigned long count_t;
enum colour { RED, GREEN = 5, BLUE = -1 };
struct point { int x, y; };
struct shape {
    const char *name;
    struct point corners[2];
    enum colour colour;
    unsigned filled : 1;
    int layer : 5;
    union { float radius; int sides; };
    struct shape *next;
};

count_t drawn = 7;
static double weights[2][2] = {{1.5, 2}, {3, 4}};
_Thread_local int last = 9;

__attribute__((noinline)) void look(const void *at) { static const void *volatile seen; seen = at; }

static int area(struct point from, struct point to) {
    int width = to.x - from.x, height = to.y - from.y;
    look(weights);
    return width * height;
}

__attribute__((noinline)) double draw(struct shape *shape, int times, double scale) {
    static int calls;
    int total = 0;
    calls++;
    for (int i = 0; i < times; i++) {
        int total = -1;
        drawn += total = area(shape->corners[0], shape->corners[1]);
    }
    return total + times * scale + calls + (shape != 0);
}

int main(int argc, char **argv) {
    struct shape box = {"box", {{1, 2}, {4, 6}}, GREEN, 1, -3, {.sides = 4}, 0};
    short row[argc + 2];
    for (int i = 0; i < argc + 2; i++)
        row[i] = 10 * i;
    box.next = &box;
    look(row);
    return draw(&box, argc + 1, 0.5) != 3 + row[0] || argc != 1;
}
