//! The passes that remove loads and stores.

use altitude_opt::{forward_loads, promote_slots, remove_dead_stores};
use expect_test::expect;

use crate::check;

#[test]
fn a_record_becomes_its_fields() {
    check(
        promote_slots,
        "function f(a: i32, p: ptr) -> i32 {
             slot pair size 8 align 4
         B0:
             copy_bytes(&pair, p, 8i64)
             if a > 0 goto B1 else B2
         B1:
             pair[1 * 4] = a
             goto B2
         B2:
             x: i32 = pair[0 * 4]
             y: i32 = pair[1 * 4]
             sum: i32 = x + y
             return sum
         }",
        expect![[r#"
            function f(a: i32, p: ptr) -> i32 {  # 3 blocks, 3 edges
            B0:  # entry
                t1: i32 = p[0]
                t2: i32 = p[4]
                if a > 0 goto B1 else B2
            B1:  # from B0
                goto B2
            B2:  # from B0, B1
                pair: i32 = phi(B0: t2, B1: a)
                sum: i32 = t1 + pair
                return sum
            }
        "#]],
    );
}

#[test]
fn a_slot_stays_if_it_escapes_or_has_a_variable_subscript() {
    check(
        promote_slots,
        "import function keep(ptr)
         function f(i: i32) -> i32 {
             slot escapes size 4 align 4
             slot indexed size 8 align 4
             call keep(&escapes)
             x: i32 = escapes
             indexed[i * 4] = x
             y: i32 = indexed[1 * 4]
             return y
         }",
        expect![[r#"
            import function keep(ptr)

            function f(i: i32) -> i32 {  # 1 block, 0 edges
                slot escapes size 4 align 4
                slot indexed size 8 align 4
            B0:  # entry
                call keep(&escapes)
                x: i32 = escapes
                indexed[i * 4] = x
                y: i32 = indexed[1 * 4]
                return y
            }
        "#]],
    );
}

#[test]
fn a_load_looks_past_the_stores_that_cannot_touch_it() {
    check(
        forward_loads,
        "function f(p: ptr, q: ptr, r: ptr restrict) {
             *p = 1
             p[1 * 4] = 2
             *r = 3
             known: i32 = *p
             *q = 4
             unknown: i32 = *p
             again: i32 = *p
             forced: i32 = *p volatile
             print(\"{decimal} {decimal} {decimal} {decimal}\", known, unknown, again, forced)
             return
         }",
        expect![[r#"
            function f(p: ptr, q: ptr, r: ptr restrict) {  # 1 block, 0 edges
            B0:  # entry
                *p = 1
                p[1 * 4] = 2
                *r = 3
                *q = 4
                unknown: i32 = *p
                forced: i32 = *p volatile
                print("{decimal} {decimal} {decimal} {decimal}", 1, unknown, unknown, forced)
                return
            }
        "#]],
    );
}

#[test]
fn a_store_is_dead_if_it_is_covered_before_any_read() {
    check(
        remove_dead_stores,
        "function f(p: ptr, q: ptr) -> i32 {
             *p = 1
             *p = 2
             x: i32 = *q
             *p = 3
             *p = 4i8
             return x
         }",
        expect![[r#"
            function f(p: ptr, q: ptr) -> i32 {  # 1 block, 0 edges
            B0:  # entry
                *p = 2
                x: i32 = *q
                *p = 3
                *p = 4i8
                return x
            }
            `*p = 1`: removed a store that nothing reads
        "#]],
    );
}
