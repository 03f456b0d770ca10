//! The passes that find what a value is.

use altitude_opt::{number_values, propagate_constants, simplify};
use expect_test::expect;

use crate::check;

#[test]
fn identities_hold_of_integers_but_not_of_floats() {
    check(
        simplify,
        "function f(a: i32, b: i32, x: f64) {
             sum: i32 = a + b
             back: i32 = sum - b
             once: i32 = back + 3
             twice: i32 = once + 4
             low: i32 = twice % 8 unsigned
             signed: i32 = twice % 8
             plus_zero: f64 = x + 0.0
             quarter: f64 = plus_zero / 4.0
             third: f64 = quarter / 3.0
             print(\"{decimal} {decimal} {general}\", low, signed, third)
             return
         }",
        expect![[r#"
            function f(a: i32, b: i32, x: f64) {  # 1 block, 0 edges
            B0:  # entry
                sum: i32 = a + b
                once: i32 = a + 3
                twice: i32 = a + 7
                low: i32 = twice & 7
                signed: i32 = twice % 8
                plus_zero: f64 = x + 0.0
                quarter: f64 = plus_zero * 0.25
                third: f64 = quarter / 3.0
                print("{decimal} {decimal} {general}", low, signed, third)
                return
            }
        "#]],
    );
}

#[test]
fn a_mask_goes_if_it_keeps_every_bit_that_may_be_set() {
    check(
        simplify,
        "function f(a: i32, byte: i8) {
             top: i32 = a >> 24 unsigned
             whole: i32 = top & 255
             part: i32 = top & 127
             all: i32 = a >> 32 unsigned
             low: i32 = all & 255
             zeros: i32 = (i32) byte unsigned
             signs: i32 = (i32) byte
             same: i32 = zeros & 255
             other: i32 = signs & 255
             print(\"{decimal}{decimal}{decimal}{decimal}{decimal}\", whole, part, low, same, other)
             return
         }",
        expect![[r#"
            function f(a: i32, byte: i8) {  # 1 block, 0 edges
            B0:  # entry
                top: i32 = a >> 24 unsigned
                part: i32 = top & 127
                low: i32 = a & 255
                zeros: i32 = (i32) byte unsigned
                signs: i32 = (i32) byte
                other: i32 = signs & 255
                print("{decimal}{decimal}{decimal}{decimal}{decimal}", top, part, low, zeros, other)
                return
            }
        "#]],
    );
}

#[test]
fn a_sum_of_constants_that_overflows_loses_its_promise() {
    check(
        simplify,
        "function f(a: i32) -> i32 {
             b: i32 = a + 2000000000 nowrap
             c: i32 = b + 2000000000 nowrap
             return c
         }",
        expect![[r#"
            function f(a: i32) -> i32 {  # 1 block, 0 edges
            B0:  # entry
                b: i32 = a + 2000000000 nowrap
                c: i32 = a + -294967296
                return c
            }
        "#]],
    );
}

#[test]
fn a_division_by_zero_is_left_to_trap() {
    check(
        simplify,
        "function f() -> i32 {
             a: i32 = 1 / 0 checked
             return a
         }",
        expect![[r#"
            function f() -> i32 {  # 1 block, 0 edges
            B0:  # entry
                a: i32 = 1 / 0 checked
                return a
            }
        "#]],
    );
}

#[test]
fn constants_flow_round_a_loop_along_the_edges_that_can_be_taken() {
    check(
        propagate_constants,
        "function f(n: i32) -> i32 {
         B0:
             goto B1
         B1:
             x: i32 = phi(B0: 1, B3: y)
             i: i32 = phi(B0: 0, B3: next)
             if x != 1 goto B2 else B3
         B2:
             goto B3
         B3:
             y: i32 = phi(B1: x, B2: 2)
             next: i32 = i + 1
             if next < n goto B1 else B4
         B4:
             return y
         }",
        expect![[r#"
            function f(n: i32) -> i32 {  # 4 blocks, 4 edges
            B0:  # entry
                goto B1
            B1:  # from B0, B2
                i: i32 = phi(B0: 0, B2: next)
                goto B2
            B2:  # from B1
                next: i32 = i + 1
                if next < n goto B1 else B3
            B3:  # from B2
                return 1
            }
            `if x != 1 goto B2 else B3`: removed a test that always goes the same way
        "#]],
    );
}

#[test]
fn a_value_is_reused_only_where_it_dominates() {
    check(
        number_values,
        "function f(a: i32, b: i32) -> i32 {
         B0:
             first: i32 = a * b
             if a < b goto B1 else B2
         B1:
             again: i32 = b * a
             left: i32 = a ^ again
             goto B2
         B2:
             merged: i32 = phi(B0: 0, B1: left)
             below: i32 = a ^ first
             sum: i32 = merged + below
             return sum
         }",
        expect![[r#"
            function f(a: i32, b: i32) -> i32 {  # 3 blocks, 3 edges
            B0:  # entry
                first: i32 = a * b
                if a < b goto B1 else B2
            B1:  # from B0
                left: i32 = a ^ first
                goto B2
            B2:  # from B0, B1
                merged: i32 = phi(B0: 0, B1: left)
                below: i32 = a ^ first
                sum: i32 = merged + below
                return sum
            }
        "#]],
    );
}

#[test]
fn a_failed_test_of_floats_does_not_prove_its_opposite() {
    check(
        number_values,
        "function f(a: i32, x: f64) {
         B0:
             if a < 1 goto B3 else B1
         B1:
             if x < 1.0 goto B3 else B2
         B2:
             integer: bool = a >= 1
             float: bool = x >= 1.0
             print(\"{bool} {bool}\", integer, float)
             return
         B3:
             return
         }",
        expect![[r#"
            function f(a: i32, x: f64) {  # 4 blocks, 4 edges
            B0:  # entry
                if a < 1 goto B3 else B1
            B1:  # from B0
                if x < 1.0 goto B3 else B2
            B2:  # from B1
                float: bool = x >= 1.0
                print("{bool} {bool}", true, float)
                return
            B3:  # from B0, B1
                return
            }
        "#]],
    );
}

#[test]
fn branches_narrow_the_ranges_that_decide_later_ones() {
    check(
        altitude_opt::propagate_ranges,
        "function f(x: i32) -> i32 {
            if x > 10 goto A else Out
        A:
            if x > 5 goto B else Out
        B:
            if x < 100 unsigned goto C else Out
        C:
            quarter: i32 = x / 4
            masked: i32 = quarter & 31
            byte: i8 = (i8) masked
            back: i32 = (i32) byte
            cut: i32 = back & 15
            return cut
        Out:
            half: i32 = x / 2
            return half
        }",
        expect![[r#"
            function f(x: i32) -> i32 {  # 5 blocks, 6 edges
            B0:  # entry
                if x > 10 goto A else Out
            A:  # from B0
                if true goto B else Out
            B:  # from A
                if x < 100 unsigned goto C else Out
            C:  # from B
                quarter: i32 = x / 4 unsigned
                byte: i8 = (i8) quarter
                cut: i32 = quarter & 15
                return cut
            Out:  # from B0, A, B
                half: i32 = x / 2
                return half
            }
            `if x > 5 goto B else Out`: the ranges of its operands make this test always true
        "#]],
    );
}

#[test]
fn a_counter_keeps_its_sign_only_if_it_cannot_overflow() {
    check(
        altitude_opt::propagate_ranges,
        "function f(c: bool) -> bool {
        In:
            goto L
        L:
            safe: i32 = phi(In: 0, L: safe.1)
            wraps: i32 = phi(In: 0, L: wraps.1)
            safe.1: i32 = safe + 1 nowrap
            wraps.1: i32 = wraps + 1
            if c goto L else Out
        Out:
            a: bool = safe.1 > 0
            b: bool = wraps.1 > 0
            both: bool = a & b
            return both
        }",
        expect![[r#"
            function f(c: bool) -> bool {  # 3 blocks, 3 edges
            In:  # entry
                goto L
            L:  # from In, L
                safe: i32 = phi(In: 0, L: safe.1)
                wraps: i32 = phi(In: 0, L: wraps.1)
                safe.1: i32 = safe + 1 nowrap
                wraps.1: i32 = wraps + 1
                if c goto L else Out
            Out:  # from L
                b: bool = wraps.1 > 0
                both: bool = true & b
                return both
            }
        "#]],
    );
}

#[test]
fn one_test_implies_another_unless_a_nan_comes_between() {
    check(
        altitude_opt::number_values,
        "function f(a: i32, b: i32, x: f64, y: f64) {
            if a < b goto A else Out
        A:
            if x < y goto Out else B
        B:
            differ: bool = b != a
            below: bool = a < b unsigned
            at_least: bool = x >= y
            beyond: bool = x > f64(0x7ff0000000000000)
            print(\"{bool} {bool} {bool} {bool}\", differ, below, at_least, beyond)
            return
        Out:
            return
        }",
        expect![[r#"
            function f(a: i32, b: i32, x: f64, y: f64) {  # 4 blocks, 4 edges
            B0:  # entry
                if a < b goto A else Out
            A:  # from B0
                if x < y goto Out else B
            B:  # from A
                below: bool = a < b unsigned
                at_least: bool = x >= y
                print("{bool} {bool} {bool} {bool}", true, below, at_least, false)
                return
            Out:  # from B0, A
                return
            }
        "#]],
    );
}
