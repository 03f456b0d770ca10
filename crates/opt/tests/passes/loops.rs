//! The passes on loops.

use altitude_opt::{
    hoist_invariants, promote_scalars, reduce_strength, rotate_loops, unroll_loops, widen_counters,
};
use expect_test::expect;

use crate::check;

#[test]
fn rotation_leaves_the_test_at_the_bottom() {
    check(
        rotate_loops,
        "function f(n: i32) -> i32 {
         B0:
             goto B1
         B1:
             i: i32 = phi(B0: 1, B2: next)
             if i < n goto B2 else B3
         B2:
             next: i32 = i * 2
             goto B1
         B3:
             return i
         }",
        expect![[r#"
            function f(n: i32) -> i32 {  # 5 blocks, 6 edges
            B0:  # entry
                goto B4
            B1:  # from B2
                i.0: i32 = phi(B2: next)
                if i.0 < n goto B2 else B3
            B2:  # from B1, B4
                i.1: i32 = phi(B4: i.3, B1: i.0)
                next: i32 = i.1 * 2
                goto B1
            B3:  # from B1, B4
                i.2: i32 = phi(B4: i.3, B1: i.0)
                return i.2
            B4:  # from B0
                i.3: i32 = phi(B0: 1)
                if i.3 < n goto B2 else B3
            }
        "#]],
    );
}

#[test]
fn a_constant_number_of_turns_is_unrolled() {
    check(
        unroll_loops,
        "function f(p: ptr) {
         B0:
             goto B1
         B1:
             i: i32 = phi(B0: 0, B1: next)
             p[i * 4] = i
             next: i32 = i + 1
             if next < 2 goto B1 else B2
         B2:
             return
         }",
        expect![[r#"
            function f(p: ptr) {  # 4 blocks, 3 edges
            B0:  # entry
                goto B2
            B1:  # from B3
                return
            B2:  # from B0
                i.0: i32 = phi(B0: 0)
                p[i.0 * 4] = i.0
                next.0: i32 = i.0 + 1
                goto B3
            B3:  # from B2
                i.1: i32 = phi(B2: next.0)
                p[i.1 * 4] = i.1
                next.1: i32 = i.1 + 1
                goto B1
            }
            `if next < 2 goto B1 else B2`: unrolled a loop of 2 iterations
        "#]],
    );
}

#[test]
fn a_load_is_hoisted_unless_a_store_may_change_it() {
    check(
        hoist_invariants,
        "function f(n: i32, p: ptr, q: ptr, r: ptr restrict) {
         B0:
             goto B1
         B1:
             i: i32 = phi(B0: 0, B1: next)
             square: i32 = n * n
             apart: i32 = *r
             shared: i32 = *q
             sum: i32 = apart + shared
             total: i32 = sum + square
             p[i * 4] = total
             next: i32 = i + 1
             if next < n goto B1 else B2
         B2:
             return
         }",
        expect![[r#"
            function f(n: i32, p: ptr, q: ptr, r: ptr restrict) {  # 3 blocks, 3 edges
            B0:  # entry
                square: i32 = n * n
                apart: i32 = *r
                goto B1
            B1:  # from B0, B1
                i: i32 = phi(B0: 0, B1: next)
                shared: i32 = *q
                sum: i32 = apart + shared
                total: i32 = sum + square
                p[i * 4] = total
                next: i32 = i + 1
                if next < n goto B1 else B2
            B2:  # from B1
                return
            }
            `square: i32 = n * n`: hoisted `square`, a `*`, out of the loop over `i`, at depth 1
            `apart: i32 = *r`: hoisted `apart`, a load, out of the loop over `i`, at depth 1
            `shared: i32 = *q`: not hoisted: a store in the loop may change it
        "#]],
    );
}

#[test]
fn a_division_is_not_hoisted_above_output() {
    check(
        hoist_invariants,
        "function f(n: i32) {
         B0:
             goto B1
         B1:
             i: i32 = phi(B0: 0, B1: next)
             print(\"{decimal}\", i)
             share: i32 = 100 / n checked
             print(\"{decimal}\", share)
             next: i32 = i + 1
             if next < n goto B1 else B2
         B2:
             return
         }",
        expect![[r#"
            function f(n: i32) {  # 3 blocks, 3 edges
            B0:  # entry
                goto B1
            B1:  # from B0, B1
                i: i32 = phi(B0: 0, B1: next)
                print("{decimal}", i)
                share: i32 = 100 / n checked
                print("{decimal}", share)
                next: i32 = i + 1
                if next < n goto B1 else B2
            B2:  # from B1
                return
            }
            `share: i32 = 100 / n checked`: not hoisted: it may trap, and the loop may not get to it
        "#]],
    );
}

#[test]
fn a_cell_that_a_loop_updates_is_kept_in_a_value() {
    check(
        promote_scalars,
        "function f(n: i32, p: ptr) {
         B0:
             goto B1
         B1:
             i: i32 = phi(B0: 0, B1: next)
             old: i32 = *p
             new: i32 = old + i
             *p = new
             next: i32 = i + 1
             if next < n goto B1 else B2
         B2:
             return
         }",
        expect![[r#"
            function f(n: i32, p: ptr) {  # 4 blocks, 4 edges
            B0:  # entry
                t1: i32 = *p
                goto B1
            B1:  # from B0, B1
                i: i32 = phi(B0: 0, B1: next)
                t2: i32 = phi(B0: t1, B1: new)
                new: i32 = t2 + i
                next: i32 = i + 1
                if next < n goto B1 else B3
            B2:  # from B3
                return
            B3:  # from B1
                *p = new
                goto B2
            }
            `*p = new`: kept in a register during the loop
        "#]],
    );
}

#[test]
fn a_counter_that_cannot_overflow_is_widened() {
    check(
        widen_counters,
        "function f(n: i32, p: ptr) {
         B0:
             goto B1
         B1:
             i: i32 = phi(B0: 0, B1: next)
             p[i * 4] = 0
             next: i32 = i + 1
             if next < n goto B1 else B2
         B2:
             return
         }",
        expect![[r#"
            function f(n: i32, p: ptr) {  # 3 blocks, 3 edges
            B0:  # entry
                goto B1
            B1:  # from B0, B1
                i: i64 = phi(B0: 0i64, B1: t2)
                t1: i32 = (i32) i
                p[i * 4] = 0
                t2: i64 = i + 1i64 nowrap
                next: i32 = (i32) t2
                t3: i64 = (i64) n
                if t2 < t3 goto B1 else B2
            B2:  # from B1
                return
            }
        "#]],
    );
}

#[test]
fn a_counter_that_may_wrap_is_not() {
    check(
        widen_counters,
        "function f(n: i32, p: ptr) {
         B0:
             goto B1
         B1:
             i: i32 = phi(B0: 0, B1: next)
             p[i * 4] = 0
             next: i32 = i + 1
             if next != n goto B1 else B2
         B2:
             return
         }",
        expect![[r#"
            function f(n: i32, p: ptr) {  # 3 blocks, 3 edges
            B0:  # entry
                goto B1
            B1:  # from B0, B1
                i: i32 = phi(B0: 0, B1: next)
                p[i * 4] = 0
                next: i32 = i + 1
                if next != n goto B1 else B2
            B2:  # from B1
                return
            }
        "#]],
    );
}

#[test]
fn a_product_of_the_counter_becomes_a_counter() {
    check(
        reduce_strength,
        "function f(n: i64, p: ptr) {
         B0:
             goto B1
         B1:
             i: i64 = phi(B0: 0i64, B1: next)
             row: i64 = i * n
             p[row * 4] = 0
             next: i64 = i + 1i64
             if next < n goto B1 else B2
         B2:
             return
         }",
        expect![[r#"
            function f(n: i64, p: ptr) {  # 3 blocks, 3 edges
            B0:  # entry
                t1: i64 = n * 4i64
                goto B1
            B1:  # from B0, B1
                i: i64 = phi(B0: 0i64, B1: next)
                t2: ptr = phi(B0: p, B1: t3)
                row: i64 = i * n
                *t2 = 0
                next: i64 = i + 1i64
                t3: ptr = t2 + t1
                if next < n goto B1 else B2
            B2:  # from B1
                return
            }
            `p[row * 4] = 0`: replaced a subscript by a pointer that each iteration advances
        "#]],
    );
}
