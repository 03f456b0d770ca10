#include "check.h"

typedef __int128 wide;
typedef unsigned __int128 uwide;

#define PAIR(high, low) ((uwide)(high) << 64 | (low))

static wide folded = -((wide)1 << 100) / 3;
static struct { char c; uwide value; } holder = {1, PAIR(1, 2)};

static unsigned long random_word(void) {
    static unsigned long state = 88172645463325252;
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    return state;
}

/* Of any length, so that each path through division is taken. */
#define RANDOM() (value = random_word(), PAIR(value, random_word()) >> random_word() % 128)

static void identities(void) {
    uwide value;
    for (int round = 0; round < 100; round++) {
        uwide a = RANDOM(), b = RANDOM() | 1;
        int shift = random_word() % 128;
        CHECK(a / b * b + a % b == a && a % b < b && a - b + b == a && (a ^ ~a) == (uwide)-1);
        CHECK(a << shift == a * ((uwide)1 << shift) && a >> shift == a / ((uwide)1 << shift));
        wide x = -(wide)(a >> 1), y = b >> 1 | 1;
        CHECK(x / y == -(-x / y) && x % y == -(-x % y) && x < y && ~(~x >> shift) == x >> shift);
    }
}

static __int128 last(long a, long b, long c, long d, long e, __int128 on_stack, long f) { return on_stack + f; }

static int classify(unsigned __int128 value) {
    switch (value) {
    case 5: return 1;
    case (unsigned __int128)5 << 64: return 2;
    case ((unsigned __int128)1 << 127) - 1 ... -2: return 3;
    default: return 0;
    }
}

static void by_value(void) {
    __int128 large = (__int128)5 << 64;
    CHECK(last(0, 0, 0, 0, 0, large, -1) == large - 1);
    CHECK(classify(5) == 1 && classify(large) == 2 && classify(-large) == 3 && classify(large + 5) == 0 && classify(-1) == 0);
}

int main(void) {
    by_value();
    unsigned long most = -1;
    uwide square = (uwide)most * most;
    CHECK(square >> 64 == most - 1 && (unsigned long)square == 1 && (wide)square < 0);

    wide n = most;
    CHECK(n++ == most && n == PAIR(1, 0) && n && (_Bool)n && !(long)n && --n == most);
    n = (int)most;
    CHECK(n == -1 && n >> 100 == -1 && (n *= 6) == -6 && (n <<= 64) == (wide)PAIR(-6, 0));
    CHECK((double)n == -0x6p64 && (float)square == 0x1p128f && (wide)(double)n == n);
    CHECK((double)(PAIR(1L << 53, 0) + PAIR(1, most & 1)) == 0x1p117 + 0x1p65);
    CHECK((n < 0 ? n : 1) == n && folded * 3 == 1 - ((wide)1 << 100) && holder.value % 7 == 4);

    long narrow = 10;
    narrow += n + 5;
    CHECK(narrow == 15);
    identities();
}
