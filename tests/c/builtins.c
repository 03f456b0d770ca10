#include "check.h"
#include <limits.h>

void *alloca(unsigned long);

_Static_assert(__builtin_clz(1) == 31 && __builtin_bswap16(0x1234) == 0x3412, "they fold");
_Static_assert(__builtin_types_compatible_p(const int, int) && __builtin_constant_p(1 + 2), "");
_Static_assert(__builtin_expect(3, 1) == 3 && __builtin_popcount(7) == 3, "");
HAS_TYPE(__builtin_choose_expr(0, 1, 1.0), double);
HAS_TYPE(__builtin_expect(1, 1), long);

static void bits(unsigned n, unsigned long wide) {
    CHECK(__builtin_clz(n) == 20 && __builtin_clzl(n) == 52 && __builtin_clzll(wide) == 7);
    CHECK(__builtin_ctz(n) == 4 && __builtin_ctzll(wide) == 3);
    CHECK(__builtin_ffs(n) == 5 && __builtin_ffsl(n - n) == 0);
    CHECK(__builtin_popcount(n) == 5 && __builtin_parity(n) == 1 && __builtin_popcountl(-1) == 64);
    CHECK(__builtin_bswap16(n) == 0x100f && __builtin_bswap32(n) == 0x100f0000);
    CHECK(__builtin_bswap64(wide) == 0x0807060504030201);
}

static void overflow(int most, long longest) {
    int i;
    unsigned u;
    long l;
    unsigned long ul;
    signed char c;
    CHECK(__builtin_add_overflow(most, 1, &i) && i == INT_MIN);
    CHECK(!__builtin_add_overflow(most, 1, &u) && u == 0x80000000);
    CHECK(__builtin_sub_overflow(0, most, &ul) && !__builtin_sub_overflow(0u, most, &i));
    CHECK(__builtin_sub_overflow(-2, longest, &l) && l == longest);
    CHECK(__builtin_mul_overflow(longest, 2, &l) && l == -2);
    CHECK(!__builtin_mul_overflow(longest, 2, &ul) && !__builtin_mul_overflow(longest, -1, &l));
    CHECK(__builtin_mul_overflow(-longest - 1, -1, &l) && l == LONG_MIN);
    CHECK(__builtin_mul_overflow(ULONG_MAX, ULONG_MAX, &ul) && ul == 1);
    CHECK(__builtin_mul_overflow(16, 8, &c) && c == -128);
    CHECK(__builtin_sadd_overflow(most, most, &i) && !__builtin_umull_overflow(most, most, &ul));
}

static void atomics(void) {
    long counter = 1, *pointer = 0;
    unsigned char flag = 0;
    __atomic_store_n(&pointer, &counter, __ATOMIC_RELEASE);
    __atomic_store_n(&flag, 255, __ATOMIC_RELAXED);
    __sync_synchronize();
    CHECK(*__atomic_load_n(&pointer, __ATOMIC_ACQUIRE) == 1);
    CHECK(__atomic_load_n(&flag, __ATOMIC_SEQ_CST) == 255);
}

int main(void) {
    bits(0xf10, 0x0102030405060708);
    overflow(INT_MAX, LONG_MAX);
    atomics();

    int n = 0, *blocks[3];
    CHECK(__builtin_expect(n++ == 0, 1) && n == 1 && !__builtin_constant_p(n++) && n == 1);
    CHECK(__builtin_expect_with_probability(n, 0, 0.5) && __builtin_object_size(blocks, 0) >= 24);
    if (n != 1) __builtin_unreachable();
    for (int i = 0; i < 3; i++) *(blocks[i] = i ? __builtin_alloca(4) : alloca(4)) = i;
    __builtin_prefetch(blocks);
    __builtin_memcpy(&n, blocks[2], sizeof n);
    CHECK(*blocks[0] == 0 && *blocks[1] == 1 && n == 2 && __builtin_strlen("four") == 4);
}
