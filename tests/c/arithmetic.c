#include "check.h"

enum colour { RED, GREEN = 5, BLUE };
enum balance { DEBT = -1, CREDIT };
enum vast { VAST = 1L << 40 };
enum __attribute__((packed)) tiny { TINY = 200 };

HAS_TYPE((char)1 + (short)1, int);
HAS_TYPE(-(unsigned short)1, int);
HAS_TYPE(1u + 1, unsigned);
HAS_TYPE(1u + 1L, long);
HAS_TYPE(1UL + 1LL, unsigned long long);
HAS_TYPE(1 << 1UL, int);
HAS_TYPE(1UL + 1.0f, float);
HAS_TYPE(1.0f + 1.0, double);
HAS_TYPE(1.0 < 2.0, int);
HAS_TYPE(1 ? 1 : 1u, unsigned);
HAS_TYPE(sizeof 1, unsigned long);
HAS_TYPE(RED, int);
HAS_TYPE((enum colour)0, unsigned);
HAS_TYPE((enum balance)0, int);
_Static_assert(sizeof(enum vast) == 8 && sizeof(enum tiny) == 1 && BLUE == 6, "enums");
_Static_assert(-7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4 && (-1 < 0u) == 0, "folding");
_Static_assert((0 && 1 / 0) == 0 && (1 ? 2 : 1 / 0) == 2, "what is skipped is not folded");

static void integers(int minus_one, unsigned large) {
    char plain = 200;
    unsigned char byte = minus_one;
    short half = 40000;
    CHECK(plain == -56 && byte == 255 && half == -25536);
    CHECK(byte + 1 == 256 && ~byte == -256 && (byte << 8) == 0xff00);
    CHECK(minus_one > large && minus_one < (long)large);
    CHECK(minus_one / 2 == 0 && minus_one / 2u == 0x7fffffff);
    CHECK(large >> 31 == 1 && (int)large >> 31 == -1);
    CHECK((unsigned long)minus_one == 0xffffffffffffffff && (long)large == 0x80000000);
    CHECK(large * 2 == 0 && large * 2L == 0x100000000);

    CHECK(++byte == 0 && byte-- == 0 && byte == 255);
    CHECK((byte /= minus_one) == 1 && (plain >>= 1) == -28 && (half %= 1000u) == 760);
    CHECK((plain *= 0.25) == -7 && (byte += 1.9) == 2);
}

static void truths(double tiny, void *pointer) {
    _Bool truth = 256;
    CHECK(truth == 1 && (_Bool)tiny && (_Bool)pointer && !(_Bool)-0.0);
    CHECK(++truth == 1 && --truth == 0 && --truth == 1 && (truth += 2) == 1 && (truth &= 2) == 0);
}

static void reals(double zero, unsigned long most) {
    double nan = zero / zero;
    float tenth = 0.1;
    CHECK(nan != nan && !(nan < 0) && !(nan >= 0) && nan && !!nan);
    CHECK(1 / -zero < 0 && -zero == 0 && !-zero);
    CHECK(tenth != 0.1 && tenth == 0.1f && 16777216.0f + 1 + tenth == 16777216.0f);
    CHECK((double)most == 0x1p64 && (float)most == 0x1p64f);
    CHECK((unsigned long)(1e19 + zero) == 10000000000000000000u);
    CHECK((unsigned)(4e9 + zero) == 4000000000 && (int)(zero - 2.9) == -2);
    CHECK(zero++ == 0 && zero == 1 && (double)1.5L == 1.5);
}

int main(void) {
    integers(-1, 0x80000000);
    truths(1e-300, "");
    reals(0, -1);
    CHECK(VAST >> 38 == 4);
}
