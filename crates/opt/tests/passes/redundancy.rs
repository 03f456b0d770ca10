//! Partial redundancy of expressions and loads, and stores that are dead across blocks.

use altitude_opt::{forward_loads, remove_dead_stores, remove_partial_redundancies};
use expect_test::expect;

use crate::check;

#[test]
fn an_expression_moves_to_the_one_arm_that_lacks_it() {
    check(
        remove_partial_redundancies,
        "function f(a: i32, b: i32, c: i32, p: ptr) -> i32 {
         B0:
             if a > b goto B1 else B2
         B1:
             early: i32 = a * b
             *p = early
             goto B2
         B2:
             x: i32 = phi(B0: c, B1: a)
             late: i32 = x * b
             return late
         }",
        expect![[r#"
            function f(a: i32, b: i32, c: i32, p: ptr) -> i32 {  # 4 blocks, 4 edges
            B0:  # entry
                if a > b goto B1 else B3
            B1:  # from B0
                early: i32 = a * b
                *p = early
                goto B2
            B2:  # from B1, B3
                x: i32 = phi(B1: a, B3: c)
                late: i32 = phi(B1: early, B3: t1)
                return late
            B3:  # from B0
                t1: i32 = c * b
                goto B2
            }
            `late: i32 = x * b`: reused what an earlier branch has computed
        "#]],
    );
}

#[test]
fn a_division_does_not_move_above_a_call() {
    check(
        remove_partial_redundancies,
        "import function may_exit()
         function f(a: i32, b: i32, p: ptr) -> i32 {
         B0:
             if a > b goto B1 else B2
         B1:
             early: i32 = a / b
             *p = early
             goto B2
         B2:
             call may_exit()
             late: i32 = a / b
             return late
         }",
        expect![[r#"
            import function may_exit()

            function f(a: i32, b: i32, p: ptr) -> i32 {  # 3 blocks, 3 edges
            B0:  # entry
                if a > b goto B1 else B2
            B1:  # from B0
                early: i32 = a / b
                *p = early
                goto B2
            B2:  # from B0, B1
                call may_exit()
                late: i32 = a / b
                return late
            }
        "#]],
    );
}

#[test]
fn what_one_iteration_stores_the_next_need_not_load() {
    check(
        forward_loads,
        "function f(a: ptr, n: i64) {
         B0:
             goto B1
         B1:
             i: i64 = phi(B0: 0i64, B1: next)
             last: i32 = a[i * 4]
             next: i64 = i + 1i64
             new: i32 = last * 3
             a[next * 4] = new
             if next < n goto B1 else B2
         B2:
             return
         }",
        expect![[r#"
            function f(a: ptr, n: i64) {  # 3 blocks, 3 edges
            B0:  # entry
                t1: i32 = a[0i64 * 4]
                goto B1
            B1:  # from B0, B1
                i: i64 = phi(B0: 0i64, B1: next)
                last: i32 = phi(B1: new, B0: t1)
                next: i64 = i + 1i64
                new: i32 = last * 3
                a[next * 4] = new
                if next < n goto B1 else B2
            B2:  # from B1
                return
            }
            `last: i32 = a[i * 4]`: moved this load to the one way that lacks its result
        "#]],
    );
}

#[test]
fn a_store_is_dead_only_if_every_path_covers_it() {
    check(
        remove_dead_stores,
        "function f(p: ptr, c: i32) {
         B0:
             p[0] = 1
             p[4] = 1
             if c > 0 goto B1 else B2
         B1:
             p[0] = 2
             p[4] = 2
             return
         B2:
             p[0] = 3
             return
         }",
        expect![[r#"
            function f(p: ptr, c: i32) {  # 3 blocks, 2 edges
            B0:  # entry
                p[4] = 1
                if c > 0 goto B1 else B2
            B1:  # from B0
                p[0] = 2
                p[4] = 2
                return
            B2:  # from B0
                p[0] = 3
                return
            }
            `p[0] = 1`: removed a store that nothing reads
        "#]],
    );
}

#[test]
fn a_store_stays_if_the_next_iteration_may_read_it() {
    check(
        remove_dead_stores,
        "function f(p: ptr, q: ptr) {
         B0:
             goto B1
         B1:
             x: i32 = *q
             *p = x
             if x > 0 goto B1 else B2
         B2:
             *p = 0
             return
         }",
        expect![[r#"
            function f(p: ptr, q: ptr) {  # 3 blocks, 3 edges
            B0:  # entry
                goto B1
            B1:  # from B0, B1
                x: i32 = *q
                *p = x
                if x > 0 goto B1 else B2
            B2:  # from B1
                *p = 0
                return
            }
        "#]],
    );
}
