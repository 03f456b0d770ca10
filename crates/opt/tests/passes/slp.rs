//! Packing neighbouring statements into vectors.

use altitude_opt::{Context, pack_statements};
use altitude_ssa::{Function, eliminate_dead_code};
use expect_test::expect;

use crate::{check, check_unchanged};

fn pack_and_sweep(function: &mut Function, context: &Context<'_>) {
    pack_statements(function, context);
    eliminate_dead_code(function);
}

#[test]
fn isomorphic_statements_become_one() {
    check(
        pack_and_sweep,
        "function f(p: ptr, q: ptr, by: f64) {
             a: f64 = *q
             b: f64 = q[1 * 8]
             x: f64 = a * by
             y: f64 = b * by
             *p = x
             p[1 * 8] = y
             return
         }",
        expect![[r#"
            function f(p: ptr, q: ptr, by: f64) {  # 1 block, 0 edges
            B0:  # entry
                t1: f64x2 = *q
                t2: f64x2 = (f64x2) by splat
                t3: f64x2 = t1 * t2
                *p = t3
                return
            }
            `*p = x`: packed 2 statements into one on vectors
        "#]],
    );
}

#[test]
fn a_load_does_not_pass_a_store_that_may_change_it() {
    check_unchanged(
        pack_statements,
        "function f(p: ptr, q: ptr, by: f64) {
             a: f64 = *q
             x: f64 = a * by
             *p = x
             b: f64 = q[1 * 8]
             y: f64 = b * by
             p[1 * 8] = y
             return
         }",
    );
}

#[test]
fn what_a_narrow_store_has_just_written_is_not_loaded_wide() {
    check_unchanged(
        pack_statements,
        "function f(p: ptr, q: ptr, i: i64, by: f64) {
             q[i * 8] = by
             a: f64 = *q
             b: f64 = q[1 * 8]
             x: f64 = a * by
             y: f64 = b * by
             *p = x
             p[1 * 8] = y
             return
         }",
    );
}

#[test]
fn different_operations_stay_scalar() {
    check_unchanged(
        pack_statements,
        "function f(p: ptr, q: ptr, by: f64) {
             a: f64 = *q
             b: f64 = q[1 * 8]
             x: f64 = a * by
             y: f64 = b + by
             *p = x
             p[1 * 8] = y
             return
         }",
    );
}
