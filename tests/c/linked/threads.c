/* Counters that four threads update at once come out exact. */
#include <pthread.h>
#include <stdatomic.h>

#include "../check.h"

enum { THREADS = 4, ROUNDS = 50000 };

struct triple { long a, b, c; };

static atomic_long added, toggled;
static _Atomic unsigned char narrow;
static _Atomic double real;
static _Atomic __int128 wide;
static _Atomic struct triple triple;
static int swapped, guarded;
static atomic_flag lock = ATOMIC_FLAG_INIT;

static void *work(void *unused) {
    for (int round = 0; round < ROUNDS; round++) {
        added++, narrow -= 3, real += 0.5, wide += (__int128)1 << 63, toggled ^= round;
        for (int seen = 0; !__atomic_compare_exchange_n(&swapped, &seen, seen + 1, 1, 5, 5);) {}
        struct triple old = triple;
        while (!atomic_compare_exchange_weak(&triple, &old, ((struct triple){old.a + 1, 0, old.c - 1}))) {}
        while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire)) sched_yield();
        guarded++;
        atomic_flag_clear_explicit(&lock, memory_order_release);
    }
    return unused;
}

int main(void) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], 0, work, 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], 0);
    int all = THREADS * ROUNDS;
    struct triple end = triple;
    CHECK(added == all && narrow == (unsigned char)(-3 * all) && real == all / 2 && wide >> 63 == all);
    CHECK(toggled == 0 && swapped == all && guarded == all && end.a == all && end.c == -all);
}
