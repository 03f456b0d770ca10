//! The passes that rewrite whole expressions, and what is known of their bits.

use altitude_opt::{merge_bytes, narrow_arithmetic, propagate_ranges, reassociate, simplify};
use altitude_ssa::{Function, eliminate_dead_code};
use expect_test::expect;

use crate::check;

/// The pass, without the old expressions that it leaves behind.
macro_rules! swept {
    ($pass:ident) => {
        |function: &mut Function, context: &altitude_opt::Context<'_>| {
            $pass(function, context);
            eliminate_dead_code(function);
        }
    };
}

#[test]
fn low_bits_are_known_round_a_loop() {
    check(
        swept!(propagate_ranges),
        "function f(n: i32) -> i32 {
         B0:
             goto B1
         B1:
             i: i32 = phi(B0: 0, B1: next)
             hash: i32 = phi(B0: 1, B1: mixed)
             next: i32 = i + 8
             sum: i32 = hash + n
             mixed: i32 = sum & 255
             if next != n goto B1 else B2
         B2:
             zero: i32 = i & 7
             unknown: i32 = i & 8
             same: i32 = hash & 1023
             a: i32 = zero + unknown
             b: i32 = a + same
             return b
         }",
        expect![[r#"
            function f(n: i32) -> i32 {  # 3 blocks, 3 edges
            B0:  # entry
                goto B1
            B1:  # from B0, B1
                i: i32 = phi(B0: 0, B1: next)
                hash: i32 = phi(B0: 1, B1: mixed)
                next: i32 = i + 8
                sum: i32 = hash + n
                mixed: i32 = sum & 255
                if next != n goto B1 else B2
            B2:  # from B1
                unknown: i32 = i & 8
                a: i32 = 0 + unknown
                b: i32 = a + hash
                return b
            }
        "#]],
    );
}

#[test]
fn a_tested_bit_stays_known() {
    check(
        swept!(propagate_ranges),
        "function f(flags: i32) -> i32 {
         B0:
             both: i32 = flags & 6
             if both == 4 goto B1 else B2
         B1:
             set: i32 = flags & 4
             return set
         B2:
             unknown: i32 = flags & 4
             return unknown
         }",
        expect![[r#"
            function f(flags: i32) -> i32 {  # 3 blocks, 2 edges
            B0:  # entry
                both: i32 = flags & 6
                if both == 4 goto B1 else B2
            B1:  # from B0
                return 4
            B2:  # from B0
                unknown: i32 = flags & 4
                return unknown
            }
        "#]],
    );
}

#[test]
fn opposite_terms_cancel_and_constants_fold() {
    check(
        swept!(reassociate),
        "function f(a: i32, b: i32) -> i32 {
         B0:
             x: i32 = a + 3 nowrap
             y: i32 = b + 4 nowrap
             sum: i32 = x + y nowrap
             result: i32 = sum - a nowrap
             return result
         }",
        expect![[r#"
            function f(a: i32, b: i32) -> i32 {  # 1 block, 0 edges
            B0:  # entry
                t1: i32 = b + 7
                return t1
            }
            `result: i32 = sum - a nowrap`: regrouped: terms cancel or fold
        "#]],
    );
}

#[test]
fn invariant_terms_come_first_and_the_carried_one_last() {
    check(
        swept!(reassociate),
        "function f(p: ptr, a: i32, b: i32) -> i32 {
         B0:
             goto B1
         B1:
             sum: i32 = phi(B0: 0, B1: next)
             x: i32 = *p
             first: i32 = sum - a
             second: i32 = first + x
             next: i32 = second - b
             if x != 0 goto B1 else B2
         B2:
             return next
         }",
        expect![[r#"
            function f(p: ptr, a: i32, b: i32) -> i32 {  # 3 blocks, 3 edges
            B0:  # entry
                goto B1
            B1:  # from B0, B1
                sum: i32 = phi(B0: 0, B1: t3)
                x: i32 = *p
                t1: i32 = a + b
                t2: i32 = x - t1
                t3: i32 = t2 + sum
                if x != 0 goto B1 else B2
            B2:  # from B1
                return t3
            }
            `next: i32 = second - b`: regrouped: the terms that do not change in the loop come first
        "#]],
    );
}

#[test]
fn a_sum_that_gains_nothing_keeps_its_promises() {
    check(
        reassociate,
        "function f(a: i32, b: i32) -> i32 {
         B0:
             x: i32 = a + 3 nowrap
             y: i32 = x + b nowrap
             return y
         }",
        expect![[r#"
            function f(a: i32, b: i32) -> i32 {  # 1 block, 0 edges
            B0:  # entry
                x: i32 = a + 3 nowrap
                y: i32 = x + b nowrap
                return y
            }
        "#]],
    );
}

#[test]
fn arithmetic_is_narrowed_unless_high_bits_reach_the_low_ones() {
    check(
        swept!(narrow_arithmetic),
        "function f(p: ptr, a: i8, n: i32) {
         B0:
             wide: i32 = (i32) a unsigned
             sum: i32 = wide + 300 nowrap
             low: i8 = (i8) sum
             *p = low
             count: i32 = n & 31
             shifted: i32 = wide >> count
             other: i8 = (i8) shifted
             p[1] = other
             return
         }",
        expect![[r#"
            function f(p: ptr, a: i8, n: i32) {  # 1 block, 0 edges
            B0:  # entry
                wide: i32 = (i32) a unsigned
                t1: i8 = a + 44i8
                *p = t1
                shifted: i32 = wide >> n
                other: i8 = (i8) shifted
                p[1] = other
                return
            }
            `low: i8 = (i8) sum`: computed in 8 bits
        "#]],
    );
}

#[test]
fn bytes_are_loaded_at_once_unless_a_store_comes_between() {
    check(
        swept!(merge_bytes),
        "function f(p: ptr, q: ptr) -> i32 {
         B0:
             a: i8 = p[4]
             b: i8 = p[5]
             wide_a: i32 = (i32) a unsigned
             wide_b: i32 = (i32) b unsigned
             high: i32 = wide_a << 8
             word: i32 = high | wide_b
             *q = word
             c: i8 = p[3]
             wide_c: i32 = (i32) c unsigned
             stale: i32 = high | wide_c
             return stale
         }",
        expect![[r#"
            function f(p: ptr, q: ptr) -> i32 {  # 1 block, 0 edges
            B0:  # entry
                a: i8 = p[4]
                wide_a: i32 = (i32) a unsigned
                high: i32 = wide_a << 8
                t1: i16 = p[4]
                t2: i16 = swap_bytes(t1)
                t3: i32 = (i32) t2 unsigned
                *q = t3
                c: i8 = p[3]
                wide_c: i32 = (i32) c unsigned
                stale: i32 = high | wide_c
                return stale
            }
            `word: i32 = high | wide_b`: these bytes are loaded at once
        "#]],
    );
}

#[test]
fn shifts_that_exchange_bytes_are_a_swap() {
    check(
        swept!(merge_bytes),
        "function f(x: i16) -> i16 {
         B0:
             high: i16 = x << 8i16
             low: i16 = x >> 8i16 unsigned
             both: i16 = high | low
             return both
         }",
        expect![[r#"
            function f(x: i16) -> i16 {  # 1 block, 0 edges
            B0:  # entry
                t1: i16 = swap_bytes(x)
                return t1
            }
            `both: i16 = high | low`: these bytes are moved at once
        "#]],
    );
}

#[test]
fn neighbouring_stores_are_merged_unless_a_load_comes_between() {
    check(
        swept!(merge_bytes),
        "function f(p: ptr, q: ptr, x: i32) -> i8 {
         B0:
             shifted: i32 = x >> 8
             high: i8 = (i8) shifted
             low: i8 = (i8) x
             *p = high
             p[1] = low
             p[3] = 1i8
             p[2] = 2i8
             p[4] = 3i8
             seen: i8 = *q
             p[5] = 4i8
             return seen
         }",
        expect![[r#"
            function f(p: ptr, q: ptr, x: i32) -> i8 {  # 1 block, 0 edges
            B0:  # entry
                t1: i16 = (i16) x unsigned
                t2: i16 = swap_bytes(t1)
                *p = t2
                p[2] = 258i16
                p[4] = 3i8
                seen: i8 = *q
                p[5] = 4i8
                return seen
            }
            `p[1] = low`: neighbouring stores are merged
            `p[2] = 2i8`: neighbouring stores are merged
        "#]],
    );
}

#[test]
fn short_calls_of_the_library_are_expanded() {
    check(
        simplify,
        "internal global text size 4 align 1 constant = \"abc\"
         import function strlen(ptr) -> i64
         import function memcmp(ptr, ptr, i64) -> i32
         import function memset(ptr, i32, i64) -> ptr
         function f(p: ptr, q: ptr) -> i32 {
         B0:
             length: i64 = call strlen(&text)
             filled: ptr = call memset(p, 1, length)
             equality: i32 = call memcmp(p, q, 8i64)
             if equality == 0 goto B1 else B2
         B1:
             return 0
         B2:
             order: i32 = call memcmp(p, q, 8i64)
             return order
         }",
        expect![[r#"
            internal global text size 4 align 1 constant = "abc"
            import function strlen(ptr) -> i64
            import function memcmp(ptr, ptr, i64) -> i32
            import function memset(ptr, i32, i64) -> ptr

            function f(p: ptr, q: ptr) -> i32 {  # 3 blocks, 2 edges
            B0:  # entry
                *p = 257i16
                p[1i64] = 257i16
                t1: i64 = *p
                t2: i64 = *q
                t3: i64 = t1 ^ t2
                t4: bool = t3 != 0i64
                t5: i32 = (i32) t4 unsigned
                if t5 == 0 goto B1 else B2
            B1:  # from B0
                return 0
            B2:  # from B0
                order: i32 = call memcmp(p, q, 8i64)
                return order
            }
        "#]],
    );
}

#[test]
fn a_bit_field_is_tested_where_it_lies() {
    check(
        swept!(narrow_arithmetic),
        "function f(word: i32) -> bool {
         B0:
             shifted: i32 = word >> 4 unsigned
             field: i32 = shifted & 3
             is_set: bool = field != 0
             return is_set
         }",
        expect![[r#"
            function f(word: i32) -> bool {  # 1 block, 0 edges
            B0:  # entry
                t1: i32 = word & 48
                is_set: bool = t1 != 0
                return is_set
            }
        "#]],
    );
}
