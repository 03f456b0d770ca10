/* GNU's `vector_size` types. */
#include <stdarg.h>

#include "check.h"

typedef int ints __attribute__((vector_size(16)));
typedef unsigned char bytes __attribute__((vector_size(16)));
typedef short shorts __attribute__((vector_size(8)));
typedef char tiny __attribute__((vector_size(4)));
typedef float floats __attribute__((vector_size(16)));
typedef double doubles __attribute__((vector_size(32)));

static ints table[] = {{1, 2, 3, 4}, (ints){5, 6}};
static struct { char tag; floats value; } boxed = {1, {0.5f, 1.5f}};

#define LANES(vector, a, b, c, d) ((vector)[0] == (a) && (vector)[1] == (b) && (vector)[2] == (c) && (vector)[3] == (d))

static floats mixed(tiny a, shorts b, floats c, doubles d) {
    return __builtin_convertvector(a, floats) + __builtin_convertvector(b, floats) + c + __builtin_convertvector(d, floats);
}

static ints last(int count, ...) {
    va_list list;
    va_start(list, count);
    ints found = {0};
    while (count--) found = va_arg(list, ints);
    va_end(list);
    return found;
}

int main(void) {
    ints a = table[0], b = {10, -20, 30, -40};
    CHECK(sizeof a == 16 && _Alignof(ints) == 16 && LANES(table[1], 5, 6, 0, 0) && boxed.value[1] == 1.5f);
    CHECK(LANES(a + b, 11, -18, 33, -36) && LANES(b / a, 10, -10, 10, -10) && LANES(b % 7, 3, -6, 2, -5));
    CHECK(LANES(1 << a, 2, 4, 8, 16) && LANES(b >> 1, 5, -10, 15, -20) && LANES(~a, -2, -3, -4, -5));
    CHECK(LANES(a < b, -1, 0, -1, 0) && LANES(boxed.value == 0, 0, 0, -1, -1) && LANES(-boxed.value * 2, -1, -3, 0, 0));
    a[1] = 7, a *= 2, a++;
    CHECK(LANES(a, 3, 15, 7, 9));

    bytes wrapped = (bytes)b + 250;
    CHECK(LANES(wrapped, 4, 250, 250, 250) && ((ints)(floats){1})[0] == 0x3f800000);
    CHECK((long)(shorts){1, 2, 3, 4} == 0x4000300020001 && LANES((tiny)0x01020304, 4, 3, 2, 1));
    CHECK(LANES(__builtin_shuffle(b, (ints){3, 2, 5, 0}), -40, 30, -20, 10));
    CHECK(LANES(__builtin_shuffle(a, b, a), 9, -40, -40, 15) && LANES(__builtin_shufflevector(a, b, 0, 4, 1, 5), 3, 10, 15, -20));
    CHECK(LANES(mixed((tiny){1, 2}, (shorts){10, 20}, boxed.value, (doubles){0, 0, 0, 8}), 11.5f, 23.5f, 0, 8));
    CHECK(LANES(last(2, a, b), 10, -20, 30, -40) && LANES(last(9, b, b, b, b, b, b, b, b, a), 3, 15, 7, 9));
}
