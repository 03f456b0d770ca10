/* Assembly with an empty template, and inline functions that ask about their caller. */
#include <stdarg.h>

#include "check.h"

static int total(int count, ...) {
    va_list list;
    va_start(list, count);
    int sum = 0;
    while (count--) sum += va_arg(list, int) + va_arg(list, double);
    va_end(list);
    return sum;
}

#define WRAPPER extern inline __attribute__((always_inline, gnu_inline))
WRAPPER int pairs(int unused, ...) { return total(__builtin_va_arg_pack_len() / 2, __builtin_va_arg_pack()); }
WRAPPER int forwards(int unused, ...) { return total(2, 100, 0.0, __builtin_va_arg_pack()); }

static inline void never_used(void) { __builtin_apply_args(); }

struct record { char name[6]; int number; char tail[2]; } global;

int main(void) {
    int number = 5, other = 0;
    long wide = 0x100000007;
    double real = 1.5;
    char *pointer = global.name;
    __asm__ volatile("" ::: "memory");
    __asm__("" : "+r"(number), "+x"(real), "+g"(pointer));
    __asm__("" : "=r"(other) : "0"(wide), "m"(global), "i"(3));
    CHECK(number == 5 && real == 1.5 && pointer == global.name && other == 7);

    CHECK(pairs(0) == 0 && pairs(0, (char)1, 2.0f, 3, 4.0) == 10 && forwards(0, 1, 2.0) == 103);
    CHECK(__builtin_object_size(global.name + 1, 0) == 15 && __builtin_object_size(&global.name[1], 1) == 5);
    CHECK(__builtin_object_size(&number, 0) == 4);

    CHECK(__builtin_clrsb(number) == 28 && __builtin_clrsbl(-number) == 60 && __builtin_clrsb(0) == 31);
    _Static_assert(__builtin_add_overflow_p(100, 28, (char)0) && !__builtin_mul_overflow_p(-1, -1, 0u), "");
    __int128 huge = (__int128)number << 124, result;
    unsigned __int128 positive;
    CHECK(__builtin_add_overflow(huge, huge, &result) && !__builtin_add_overflow(huge, huge, &positive));
    CHECK(!__builtin_sub_overflow(huge, positive, &result) && result == -huge && __builtin_mul_overflow(huge, -2, &result));
    CHECK(__builtin_mul_overflow(huge, huge, &positive) && !__builtin_mul_overflow(-huge, 0, &other) && other == 0);
    CHECK(__builtin_sub_overflow(0, huge, &positive) && __builtin_bswap128(huge) == 0x50);
}
