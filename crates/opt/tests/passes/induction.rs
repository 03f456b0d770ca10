//! The passes that work from recurrences and trip counts.

use altitude_opt::{Context, reduce_strength, replace_loop_idioms};
use altitude_ssa::{Function, eliminate_dead_code};
use expect_test::{Expect, expect};

use crate::{check, check_module, check_unchanged, on_each};

fn reduce_and_sweep(function: &mut Function, context: &Context<'_>) {
    reduce_strength(function, context);
    eliminate_dead_code(function);
}

/// Checks the idioms of a module that may call the C library.
#[track_caller]
fn check_hosted(text: &str, expected: Expect) {
    let pass = |module: &mut altitude_ssa::Module, remarks: &_| {
        module.declarations_mut().set_hosted(true);
        on_each(replace_loop_idioms, module, remarks);
    };
    check_module(pass, text, expected);
}

#[test]
fn an_invariant_part_of_a_subscript_moves_into_the_base() {
    check(
        reduce_and_sweep,
        "function f(p: ptr, n: i64, w: i64) {
         B0:
             goto B1
         B1:
             i: i64 = phi(B0: 0i64, B1: next)
             j: i64 = i - w
             x: i64 = p[j * 8]
             p[i * 8] = x
             next: i64 = i + 1i64
             if next < n goto B1 else B2
         B2:
             return
         }",
        expect![[r#"
            function f(p: ptr, n: i64, w: i64) {  # 3 blocks, 3 edges
            B0:  # entry
                t1: i64 = -w
                t2: ptr = p + t1 * 8
                goto B1
            B1:  # from B0, B1
                i: i64 = phi(B0: 0i64, B1: next)
                x: i64 = t2[i * 8]
                p[i * 8] = x
                next: i64 = i + 1i64
                if next < n goto B1 else B2
            B2:  # from B1
                return
            }
        "#]],
    );
}

#[test]
fn a_stride_without_an_address_mode_gets_a_pointer_that_ends_the_loop() {
    check(
        reduce_and_sweep,
        "function f(p: ptr) {
         B0:
             goto B1
         B1:
             i: i64 = phi(B0: 0i64, B1: next)
             p[i * 24] = 7
             next: i64 = i + 1i64
             if next < 100i64 goto B1 else B2
         B2:
             return
         }",
        expect![[r#"
            function f(p: ptr) {  # 3 blocks, 3 edges
            B0:  # entry
                t1: ptr = p + 2400i64
                goto B1
            B1:  # from B0, B1
                t2: ptr = phi(B0: p, B1: t3)
                *t2 = 7
                t3: ptr = t2 + 24i64
                if t3 != t1 goto B1 else B2
            B2:  # from B1
                return
            }
            `p[i * 24] = 7`: replaced a subscript by a pointer that each iteration advances
            `if next < 100i64 goto B1 else B2`: removed the counter of this loop: another one now ends it
        "#]],
    );
}

#[test]
fn of_two_counters_one_stays() {
    check(
        reduce_and_sweep,
        "function f(p: ptr, n: i32) {
         B0:
             goto B1
         B1:
             i: i64 = phi(B0: 0i64, B1: next)
             left: i32 = phi(B0: n, B1: fewer)
             p[i * 8] = i
             fewer: i32 = left + -1
             next: i64 = i + 1i64
             if fewer != 0 goto B1 else B2
         B2:
             return
         }",
        expect![[r#"
            function f(p: ptr, n: i32) {  # 3 blocks, 3 edges
            B0:  # entry
                t1: i32 = n + -1
                t2: i64 = (i64) t1 unsigned
                t3: i64 = t2 + 1i64
                goto B1
            B1:  # from B0, B1
                i: i64 = phi(B0: 0i64, B1: next)
                p[i * 8] = i
                next: i64 = i + 1i64
                if next != t3 goto B1 else B2
            B2:  # from B1
                return
            }
            `if fewer != 0 goto B1 else B2`: removed the counter of this loop: another one now ends it
        "#]],
    );
}

#[test]
fn a_far_bound_with_an_early_exit_keeps_its_test() {
    check_unchanged(
        reduce_strength,
        "function f(p: ptr, n: i64) {
         B0:
             goto B1
         B1:
             i: i64 = phi(B0: 0i64, B2: next)
             j: i64 = phi(B0: 0i64, B2: later)
             if j == 800i64 goto B3 else B2
         B2:
             later: i64 = j + 8i64
             next: i64 = i + 1i64
             if next < n goto B1 else B3
         B3:
             return
         }",
    );
}

#[test]
fn a_loop_that_only_counts_runs_once() {
    check(
        replace_loop_idioms,
        "function f(n: i64) -> i64 {
         B0:
             goto B1
         B1:
             i: i64 = phi(B0: 0i64, B1: next)
             total: i64 = phi(B0: 5i64, B1: more)
             more: i64 = total + 3i64
             next: i64 = i + 1i64
             if next < n goto B1 else B2
         B2:
             return more
         }",
        expect![[r#"
            function f(n: i64) -> i64 {  # 3 blocks, 2 edges
            B0:  # entry
                t1: i64 = n + -1i64
                t2: bool = n > 1i64
                t3: i64 = select(t2, t1, 0i64)
                t4: i64 = t3 * 3i64
                t5: i64 = t4 + 5i64
                goto B1
            B1:  # from B0
                i: i64 = phi(B0: t3)
                total: i64 = phi(B0: t5)
                more: i64 = total + 3i64
                next: i64 = i + 1i64
                goto B2
            B2:  # from B1
                return more
            }
            `if next < n goto B1 else B2`: replaced a loop by the last values of its counters
        "#]],
    );
}

#[test]
fn a_counter_that_may_step_over_its_bound_has_no_trip_count() {
    check_unchanged(
        replace_loop_idioms,
        "function f(n: i64) {
         B0:
             goto B1
         B1:
             i: i64 = phi(B0: 0i64, B1: next)
             next: i64 = i + 2i64
             if next != n goto B1 else B2
         B2:
             return
         }",
    );
}

#[test]
fn a_freestanding_module_keeps_its_loops() {
    check_unchanged(
        replace_loop_idioms,
        "function f(p: ptr, n: i64) {
         B0:
             goto B1
         B1:
             i: i64 = phi(B0: 0i64, B1: next)
             p[i * 4] = 0
             next: i64 = i + 1i64
             if next < n goto B1 else B2
         B2:
             return
         }",
    );
}

#[test]
fn zeros_are_stored_at_once() {
    check_hosted(
        "function f(p: ptr, n: i64) {
         B0:
             goto B1
         B1:
             i: i64 = phi(B0: 0i64, B1: next)
             p[i * 4] = 0
             next: i64 = i + 1i64
             if next != n goto B1 else B2
         B2:
             return
         }",
        expect![[r#"
            function f(p: ptr, n: i64) {  # 3 blocks, 2 edges
            B0:  # entry
                t1: i64 = n + -1i64
                t2: i64 = n + -1i64
                t3: i64 = n * 4i64
                zero_bytes(p, t3)
                goto B1
            B1:  # from B0
                i: i64 = phi(B0: t2)
                next: i64 = i + 1i64
                goto B2
            B2:  # from B1
                return
            }
            `if next != n goto B1 else B2`: replaced a loop by `memset`
        "#]],
    );
}

#[test]
fn elements_that_move_down_are_moved_at_once() {
    check_hosted(
        "function f(p: ptr, n: i64) {
         B0:
             goto B1
         B1:
             i: i64 = phi(B0: 0i64, B1: next)
             j: i64 = i + 1i64
             x: i32 = p[j * 4]
             p[i * 4] = x
             next: i64 = i + 1i64
             if next != n goto B1 else B2
         B2:
             return
         }",
        expect![[r#"
            function f(p: ptr, n: i64) {  # 3 blocks, 2 edges
            B0:  # entry
                t1: i64 = n + -1i64
                t2: i64 = n + -1i64
                t3: i64 = n * 4i64
                t4: ptr = p + 4i64
                copy_bytes(p, t4, t3)
                goto B1
            B1:  # from B0
                i: i64 = phi(B0: t2)
                j: i64 = i + 1i64
                x: i32 = p[j * 4]
                next: i64 = i + 1i64
                goto B2
            B2:  # from B1
                return
            }
            `if next != n goto B1 else B2`: replaced a loop by `memmove`
        "#]],
    );
}

#[test]
fn a_copy_that_may_read_its_own_stores_stays_a_loop() {
    check_hosted(
        "function f(p: ptr, q: ptr, n: i64) {
         B0:
             goto B1
         B1:
             i: i64 = phi(B0: 0i64, B1: next)
             x: i32 = q[i * 4]
             p[i * 4] = x
             next: i64 = i + 1i64
             if next != n goto B1 else B2
         B2:
             return
         }",
        expect![[r#"
            function f(p: ptr, q: ptr, n: i64) {  # 3 blocks, 3 edges
            B0:  # entry
                goto B1
            B1:  # from B0, B1
                i: i64 = phi(B0: 0i64, B1: next)
                x: i32 = q[i * 4]
                p[i * 4] = x
                next: i64 = i + 1i64
                if next != n goto B1 else B2
            B2:  # from B1
                return
            }
            `p[i * 4] = x`: not replaced by `memmove`: the loop may read what it has stored
        "#]],
    );
}

#[test]
fn a_product_that_is_stored_becomes_a_counter() {
    check(
        reduce_and_sweep,
        "function f(p: ptr, n: i64) {
         B0:
             goto B1
         B1:
             i: i64 = phi(B0: 0i64, B1: next)
             product: i64 = i * n
             p[i * 8] = product
             next: i64 = i + 1i64
             if next < n goto B1 else B2
         B2:
             return
         }",
        expect![[r#"
            function f(p: ptr, n: i64) {  # 3 blocks, 3 edges
            B0:  # entry
                goto B1
            B1:  # from B0, B1
                i: i64 = phi(B0: 0i64, B1: next)
                t1: i64 = phi(B0: 0i64, B1: t2)
                p[i * 8] = t1
                next: i64 = i + 1i64
                t2: i64 = t1 + n
                if next < n goto B1 else B2
            B2:  # from B1
                return
            }
            `product: i64 = i * n`: replaced a multiplication by an addition in each iteration
        "#]],
    );
}
