//! The passes that copy the body of a loop.

use altitude_opt::{peel_loops, unroll_loops, unroll_partially, unswitch_loops};
use altitude_ssa::{clean_cfg, eliminate_dead_code};
use expect_test::{Expect, expect};

use crate::{FunctionPass, check_module, check_unchanged, on_each};

/// Checks what `pass` makes of `text`, without the dead code and the empty blocks that it leaves.
#[track_caller]
fn check(pass: FunctionPass, text: &str, expected: Expect) {
    let tidy: FunctionPass = |function, _| {
        eliminate_dead_code(function);
        clean_cfg(function);
    };
    let both = |module: &mut _, remarks: &_| {
        on_each(pass, module, remarks);
        altitude_ssa::verify(module).unwrap();
        on_each(tidy, module, remarks);
    };
    check_module(both, text, expected);
}

#[test]
fn a_body_of_several_blocks_is_unrolled() {
    check(
        unroll_loops,
        "function f(p: ptr, n: i64) {
         B0:
             goto B1
         B1:
             i: i64 = phi(B0: 0i64, B3: next)
             if i < n goto B2 else B3
         B2:
             p[i * 8] = i
             goto B3
         B3:
             next: i64 = i + 1i64
             if next < 2i64 goto B1 else B4
         B4:
             return
         }",
        expect![[r#"
            function f(p: ptr, n: i64) {  # 5 blocks, 6 edges
            B0:  # entry
                if 0i64 < n goto B2 else B3
            B1:  # from B3, B4
                return
            B2:  # from B0
                p[0i64 * 8] = 0i64
                goto B3
            B3:  # from B0, B2
                next: i64 = 0i64 + 1i64
                if next < n goto B4 else B1
            B4:  # from B3
                p[next * 8] = next
                goto B1
            }
            `if next < 2i64 goto B1 else B4`: unrolled a loop of 2 iterations
        "#]],
    );
}

#[test]
fn an_unrolled_loop_leaves_the_rest_to_the_original() {
    check(
        unroll_partially,
        "function f(p: ptr, n: i64) {
         B0:
             goto B1
         B1:
             i: i64 = phi(B0: 0i64, B1: next)
             p[i * 4] = 7
             next: i64 = i + 1i64
             if next != n goto B1 else B2
         B2:
             return
         }",
        expect![[r#"
            function f(p: ptr, n: i64) {  # 5 blocks, 7 edges
            B0:  # entry
                t1: i64 = n + -1i64
                t2: i64 = t1 & -4i64
                if t2 != 0i64 goto B3 else B4
            B1:  # from B1, B4
                i.0: i64 = phi(B1: next.0, B4: i.2)
                p[i.0 * 4] = 7
                next.0: i64 = i.0 + 1i64
                if next.0 != n goto B1 else B2
            B2:  # from B1
                return
            B3:  # from B0, B3
                i.1: i64 = phi(B0: 0i64, B3: next.1)
                p[i.1 * 4] = 7
                t3: ptr = p + i.1 * 4
                t3[1i64 * 4] = 7
                t4: ptr = p + i.1 * 4
                t4[2i64 * 4] = 7
                t5: ptr = p + i.1 * 4
                t5[3i64 * 4] = 7
                next.1: i64 = i.1 + 4i64
                if next.1 != t2 goto B3 else B4
            B4:  # from B0, B3
                i.2: i64 = phi(B0: 0i64, B3: next.1)
                goto B1
            }
            `if next != n goto B1 else B2`: unrolled a loop by a factor of 4
        "#]],
    );
}

#[test]
fn with_a_constant_trip_count_the_odd_iterations_come_first() {
    check(
        unroll_partially,
        "function f(p: ptr) {
         B0:
             goto B1
         B1:
             i: i64 = phi(B0: 0i64, B1: next)
             p[i * 4] = 7
             next: i64 = i + 1i64
             if next < 101i64 goto B1 else B2
         B2:
             return
         }",
        expect![[r#"
            function f(p: ptr) {  # 3 blocks, 3 edges
            B0:  # entry
                *p = 7
                goto B2
            B1:  # from B2
                return
            B2:  # from B0, B2
                i: i64 = phi(B0: 1i64, B2: next)
                p[i * 4] = 7
                t1: ptr = p + i * 4
                t1[1i64 * 4] = 7
                t2: ptr = p + i * 4
                t2[2i64 * 4] = 7
                t3: ptr = p + i * 4
                t3[3i64 * 4] = 7
                next: i64 = i + 4i64
                if next < 101i64 goto B2 else B1
            }
            `if next < 101i64 goto B1 else B2`: unrolled a loop by a factor of 4
        "#]],
    );
}

#[test]
fn a_loop_on_vectors_and_its_remainder_are_not_unrolled() {
    check_unchanged(
        unroll_partially,
        "function f(p: ptr, n: i64) {
         B0:
             v: i32x4 = (i32x4) 7 splat
             goto B1
         B1:
             i: i64 = phi(B0: 0i64, B1: next)
             p[i * 4] = v
             next: i64 = i + 4i64 nowrap
             if next < n goto B1 else B2
         B2:
             goto B3
         B3:
             j: i64 = phi(B2: next, B3: later)
             p[j * 4] = 7
             later: i64 = j + 1i64
             if later < n goto B3 else B4
         B4:
             return
         }",
    );
}

#[test]
fn an_invariant_test_chooses_between_two_loops() {
    check(
        unswitch_loops,
        "function f(p: ptr, n: i64, flag: i32) {
         B0:
             goto B1
         B1:
             i: i64 = phi(B0: 0i64, B3: next)
             if flag != 0 goto B2 else B3
         B2:
             p[i * 8] = i
             goto B3
         B3:
             next: i64 = i + 1i64
             if next < n goto B1 else B4
         B4:
             return
         }",
        expect![[r#"
            function f(p: ptr, n: i64, flag: i32) {  # 4 blocks, 6 edges
            B0:  # entry
                if flag != 0 goto B3 else B1
            B1:  # from B0, B1
                i.0: i64 = phi(B0: 0i64, B1: next.0)
                next.0: i64 = i.0 + 1i64
                if next.0 < n goto B1 else B2
            B2:  # from B1, B3
                return
            B3:  # from B0, B3
                i.1: i64 = phi(B3: next.1, B0: 0i64)
                p[i.1 * 8] = i.1
                next.1: i64 = i.1 + 1i64
                if next.1 < n goto B3 else B2
            }
            `if flag != 0 goto B2 else B3`: unswitched: this test is made once, before its loop
        "#]],
    );
}

#[test]
fn a_test_for_the_first_iteration_is_peeled_away() {
    check(
        peel_loops,
        "function f(p: ptr, n: i64) {
         B0:
             goto B1
         B1:
             i: i64 = phi(B0: 0i64, B3: next)
             if i != 0i64 goto B2 else B3
         B2:
             p[i * 8] = i
             goto B3
         B3:
             next: i64 = i + 1i64 nowrap
             if next < n goto B1 else B4
         B4:
             return
         }",
        expect![[r#"
            function f(p: ptr, n: i64) {  # 3 blocks, 4 edges
            B0:  # entry
                next.0: i64 = 0i64 + 1i64 nowrap
                if next.0 < n goto B1 else B2
            B1:  # from B0, B1
                i: i64 = phi(B1: next.1, B0: next.0)
                p[i * 8] = i
                next.1: i64 = i + 1i64 nowrap
                if next.1 < n goto B1 else B2
            B2:  # from B0, B1
                return
            }
            `if i != 0i64 goto B2 else B3`: peeled the first iteration, after which this test always goes one way
        "#]],
    );
}

#[test]
fn a_counter_that_may_wrap_may_return_to_its_start() {
    check_unchanged(
        peel_loops,
        "function f(p: ptr, n: i64) {
         B0:
             goto B1
         B1:
             i: i64 = phi(B0: 0i64, B3: next)
             if i != 0i64 goto B2 else B3
         B2:
             p[i * 8] = i
             goto B3
         B3:
             next: i64 = i + 1i64
             if next != n goto B1 else B4
         B4:
             return
         }",
    );
}
