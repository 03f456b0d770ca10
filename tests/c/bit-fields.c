#include "check.h"
#include <string.h>

enum level { LOW, HIGH = 3 };
struct flags { int sign : 3; unsigned count : 5; _Bool on : 1; enum level level : 2; long wide : 40; };
struct gaps { char a : 2; int : 0; char b : 2; short : 9; char c : 3; };
struct __attribute__((packed)) tight { unsigned a : 3; unsigned long b : 64; int c : 21; };
struct neighbours { char before; int middle : 8; char after; };
union overlay { unsigned low : 4; unsigned char byte; };
#pragma pack(push, 2)
struct paired { char a; unsigned b : 30; long c : 33; };
struct __attribute__((packed)) capped { long a : 40; };
#pragma pack(pop)
struct nudged { char a : 1; int b : 6 __attribute__((aligned(2))); char c; };

_Static_assert(sizeof(struct flags) == 8 && sizeof(struct neighbours) == 4, "shared units");
_Static_assert(sizeof(struct gaps) == 6 && _Alignof(struct gaps) == 1, "unnamed fields");
_Static_assert(sizeof(struct tight) == 11 && sizeof(struct paired) == 10, "packed");
_Static_assert(sizeof(struct capped) == 6 && __builtin_offsetof(struct nudged, c) == 3, "aligned");

static struct tight stored = {5, 0x8123456789abcdef, -2};
static struct flags made(void) { return (struct flags){.sign = -3, .wide = -1}; }

int main(void) {
    struct flags f = {-1, 31, 1, HIGH, -5};
    CHECK(f.sign == -1 && f.count == 31 && f.on && f.level == HIGH && f.wide == -5);
    HAS_TYPE(f.count + 0, int);
    CHECK(f.count - 32 < 0 && -f.count < 0);

    int five = 5;
    CHECK((f.sign = five) == -3 && f.count++ == 31 && f.count == 0 && --f.count == 31);
    CHECK((f.count += five) == 4 && (f.count /= -1) == 28 && (f.on = five - 1) == 1);
    CHECK((f.sign *= 0.5) == -1 && f.level == HIGH && f.wide == -5);
    CHECK(made().sign == -3 && made().wide == -1 && made().count == 0);

    struct tight local = {5, 0x8123456789abcdef, -2};
    CHECK(memcmp(&local, &stored, 11) == 0);
    CHECK(memcmp(&local, "\x7d\x6f\x5e\x4d\x3c\x2b\x1a\x09\xf4\xff\xff", 11) == 0);
    local.b = ~local.b;
    CHECK(local.a == 5 && local.b == 0x7edcba9876543210 && local.c == -2);

    struct neighbours row[2] = {{1, 2, 3}}, *next = row;
    next++->middle -= five;
    CHECK(next == row + 1 && row->before == 1 && row->middle == -3 && row->after == 3);

    struct gaps g = {1, -2, 3};
    volatile struct paired p = {1, 0x3fffffff, -7};
    union overlay o = {.byte = 0xa5};
    p.b ^= 1;
    o.low = 0;
    CHECK(g.b == -2 && g.c == 3 && p.b == 0x3ffffffe && p.c == -7 && o.byte == 0xa0);
}
