#include "check.h"
#include <stddef.h>
#include <stdlib.h>

struct point { int x, y; };
struct mixed { char tag; double weight; short codes[3]; };
struct shape {
    int kind;
    union {
        struct { short width, height; };
        float radius;
    };
};
struct text { int length; char letters[]; };
struct marker { int before; long none[0]; };
struct empty {};
struct list { struct list *next; int value; };

_Static_assert(sizeof(struct mixed) == 24 && offsetof(struct mixed, codes[2]) == 20, "padding");
_Static_assert(offsetof(struct shape, height) == 6 && sizeof(struct shape) == 8, "anonymous");
_Static_assert(sizeof(struct text) == 4 && sizeof(struct marker) == 8, "no elements");
_Static_assert(sizeof(struct empty) == 0 && sizeof(struct empty[9]) == 0, "no members");

static struct point flip(struct point p) { return (struct point){p.y, p.x}; }
static struct mixed bump(struct mixed m) { return m.codes[1]++, m; }
static struct empty nothing(struct empty e, int *count) { return ++*count, e; }
static int first_of(struct point a, int b) { return a.x + b; }

int main(void) {
    struct point a = {1, 2}, b, c;
    c = b = flip(a);
    a = flip(a);
    CHECK(a.x == 2 && a.y == 1 && b.x == 2 && c.y == 1 && (a.x ? flip(a) : b).x == 1);
    CHECK(((struct point)a).y == 1 && (b = flip(b)).x == 1 && first_of(a, flip(a).x) == 3);

    struct mixed m = {'m', 0.5, {1, 2, 3}};
    CHECK(bump(bump(m)).codes[1] == 4 && m.codes[1] == 2);

    struct shape s = {.width = 0, .height = 0x3f80};
    CHECK(s.radius == 1);
    union number { int whole; double real; } u = (union number)2.5;
    CHECK(u.real == 2.5);

    struct text *t = malloc(sizeof *t + 3);
    t->letters[2] = 'z';
    CHECK(((char *)t)[6] == 'z');
    free(t);

    int count = 0;
    struct empty e = {};
    e = nothing(nothing(e, &count), &count);
    CHECK(count == 2);

    struct list ring[2] = {{ring + 1, 1}, {ring, 2}};
    CHECK(ring->next->next->next->value == 2);
    volatile struct point shared = a;
    b = shared;
    CHECK(b.x == 2);
}
