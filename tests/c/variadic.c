#include "check.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct small { char a, b, c; };
struct mixed { double real; long whole; };
struct floats { float x, y, z; };
struct large { long items[5]; };

static double total(const char *kinds, va_list list) {
    double sum = 0;
    for (; *kinds; kinds++) switch (*kinds) {
        case 'i': sum += va_arg(list, int); break;
        case 'l': sum += va_arg(list, long); break;
        case 'd': sum += va_arg(list, double); break;
        case 'p': sum += *va_arg(list, int *); break;
        case 'S': sum += va_arg(list, struct small).c; break;
        case 'F': sum += va_arg(list, struct floats).z; break;
        case 'L': sum += va_arg(list, struct large).items[4]; break;
        case 'M': { struct mixed m = va_arg(list, struct mixed); sum += m.real * m.whole; }
    }
    return sum;
}

static double sum(const char *kinds, ...) {
    va_list list, copy;
    va_start(list, kinds);
    va_copy(copy, list);
    double first = total(kinds, list);
    CHECK(total(kinds, copy) == first);
    va_end(copy);
    va_end(list);
    return first;
}

static int take(va_list *list) { return va_arg(*list, int); }

static struct large after_many(struct mixed m, double d, int a, int b, int c, int e, int f, ...) {
    va_list list;
    struct large result = {{m.whole + d + a + b + c + e + f}};
    for (int round = 1; round < 5; round += 2) {
        va_start(list, f);
        result.items[round] = take(&list);
        result.items[round + 1] = va_arg(list, double);
        va_end(list);
    }
    return result;
}

static char *format(char *buffer, const char *pattern, ...) {
    va_list list;
    va_start(list, pattern);
    vsnprintf(buffer, 32, pattern, list);
    va_end(list);
    return buffer;
}

int main(void) {
    int seven = 7;
    struct small s = {1, 2, 3};
    struct mixed m = {0.5, 8};
    struct floats f = {1, 2, 5};
    struct large l = {{[4] = 6}};
    double (*indirect)(const char *, ...) = sum;
    CHECK(sum("") == 0 && indirect("iidlp", (char)-1, (_Bool)1, 0.5f, 1L << 40, &seven) == 0x1p40 + 7.5);
    CHECK(sum("iiiiiiii", 1, 2, 3, 4, 5, 6, 7, 8) == 36);
    CHECK(sum("dddddddddd", 1., 2., 3., 4., 5., 6., 7., 8., 9., 10.) == 55);
    CHECK(sum("SMFL", s, m, f, l) == 18);
    /* Registers run out in the middle of a struct, and what follows it still gets one. */
    CHECK(sum("iiiiiMdFFFFd", 1, 1, 1, 1, 1, m, 2., f, f, f, f, 3.) == 34);

    l = after_many(m, 1, 1, 1, 1, 1, 1, 20, 30.0);
    CHECK(l.items[0] == 14 && l.items[1] == 20 && l.items[3] == 20 && l.items[4] == 30);
    CHECK(!strcmp(format((char[32]){}, "%s %ld %.2f", "a", -1L, 0.25f), "a -1 0.25"));
}
