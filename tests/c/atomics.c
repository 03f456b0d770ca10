/* `_Atomic` objects, <stdatomic.h>, and the builtins, on one thread. */
#include <stdatomic.h>

#include "check.h"

struct pair { short a, b; };

#define BUILTINS(T) do { \
    T it = 12, expected = 1, other = 5, old; \
    CHECK(__atomic_fetch_add(&it, 3, __ATOMIC_RELAXED) == 12 && __atomic_sub_fetch(&it, 16, __ATOMIC_SEQ_CST) == (T)-1); \
    CHECK(__sync_fetch_and_and(&it, 6) == (T)-1 && __sync_or_and_fetch(&it, 9) == 15 && __sync_xor_and_fetch(&it, 3) == 12); \
    CHECK(__atomic_nand_fetch(&it, 4, 0) == (T)~4 && __atomic_exchange_n(&it, -7, 0) == (T)~4); \
    CHECK(!__atomic_compare_exchange_n(&it, &expected, 2, 0, 5, 5) && expected == (T)-7); \
    CHECK(__atomic_compare_exchange(&it, &expected, &other, 0, 5, 5) && it == 5); \
    CHECK(__sync_val_compare_and_swap(&it, 4, 1) == 5 && __sync_val_compare_and_swap(&it, 5, 6) == 5); \
    CHECK(__sync_bool_compare_and_swap(&it, 6, 8) && __sync_lock_test_and_set(&it, 1) == 8); \
    __atomic_exchange(&it, &other, &old, 0); \
    __atomic_load(&it, &expected, 0); \
    __sync_lock_release(&it); \
    CHECK(old == 1 && expected == 5 && __atomic_load_n(&it, __ATOMIC_ACQUIRE) == 0); \
} while (0)

int main(void) {
    BUILTINS(signed char);
    BUILTINS(unsigned short);
    BUILTINS(int);
    BUILTINS(unsigned long);

    atomic_int count = 2147483647;
    CHECK(count++ == 2147483647 && count == -2147483647 - 1 && (count = 6) == 6 && (count *= 7) == 42);
    CHECK((count /= 2.5) == 16 && (count -= 20) == -4 && --count == -5 && atomic_fetch_or(&count, 4) == -5);
    __int128 wide = 9;
    CHECK((count += wide) == 8 && (count -= wide * 2) == -10);
    atomic_bool flag = 0;
    CHECK((flag += 2) == 1 && flag-- == 1 && flag == 0);
    _Atomic double real = 1.5;
    CHECK((real += 2) == 3.5 && real++ == 3.5 && atomic_exchange(&real, 0.25) == 4.5 && real == 0.25);

    int row[4];
    int *_Atomic pointer = row;
    int *plain = row;
    CHECK((pointer += 2) == row + 2 && pointer-- == row + 2 && pointer == row + 1);
    CHECK(__atomic_add_fetch(&plain, sizeof *row, 0) == row + 1);

    _Atomic struct pair pair = (struct pair){1, 2};
    struct pair seen = {1, 3};
    CHECK(!atomic_compare_exchange_strong(&pair, &seen, ((struct pair){5, 6})) && seen.b == 2);
    CHECK(atomic_compare_exchange_weak(&pair, &seen, ((struct pair){5, 6})));
    seen = pair;
    CHECK(seen.a == 5 && seen.b == 6);

    atomic_flag lock = ATOMIC_FLAG_INIT;
    CHECK(!atomic_flag_test_and_set(&lock) && atomic_flag_test_and_set(&lock));
    atomic_flag_clear(&lock);
    atomic_thread_fence(memory_order_seq_cst), atomic_signal_fence(memory_order_acquire);
    CHECK(!atomic_flag_test_and_set(&lock) && atomic_is_lock_free(&count));
    _Static_assert(__atomic_always_lock_free(8, 0) && !__atomic_always_lock_free(32, 0), "");
}
