//! The passes that remove branches, or order blocks.

use altitude_opt::{convert_ifs, lay_out_blocks, thread_jumps};
use expect_test::expect;

use crate::check;

#[test]
fn an_edge_that_decides_a_branch_skips_it() {
    check(
        thread_jumps,
        "function f(a: i32, b: i32) -> i32 {
         B0:
             if a > 0 goto B1 else B2
         B1:
             goto B2
         B2:
             found: i32 = phi(B0: 0, B1: b)
             if found != 0 goto B3 else B4
         B3:
             return found
         B4:
             return -1
         }",
        expect![[r#"
            function f(a: i32, b: i32) -> i32 {  # 6 blocks, 6 edges
            B0:  # entry
                if a > 0 goto B1 else B5
            B1:  # from B0
                goto B2
            B2:  # from B1
                found.0: i32 = phi(B1: b)
                if found.0 != 0 goto B3 else B4
            B3:  # from B2
                return found.0
            B4:  # from B2, B5
                return -1
            B5:  # from B0
                found.1: i32 = phi(B0: 0)
                goto B4
            }
        "#]],
    );
}

#[test]
fn an_arm_that_now_always_runs_loses_its_promise() {
    check(
        convert_ifs,
        "function f(a: i32) -> i32 {
         B0:
             if a < 100 goto B1 else B2
         B1:
             more: i32 = a + 1 nowrap
             goto B2
         B2:
             result: i32 = phi(B0: a, B1: more)
             return result
         }",
        expect![[r#"
            function f(a: i32) -> i32 {  # 2 blocks, 1 edge
            B0:  # entry
                more: i32 = a + 1
                t1: bool = a < 100
                result.0: i32 = select(t1, more, a)
                goto B1
            B1:  # from B0
                result.1: i32 = phi(B0: result.0)
                return result.1
            }
            `if a < 100 goto B1 else B2`: this branch becomes straight-line code
        "#]],
    );
}

#[test]
fn a_guarded_load_stays_behind_its_guard() {
    check(
        convert_ifs,
        "function f(p: ptr) -> i32 {
         B0:
             if p != null goto B1 else B2
         B1:
             x: i32 = *p
             goto B2
         B2:
             result: i32 = phi(B0: 0, B1: x)
             return result
         }",
        expect![[r#"
            function f(p: ptr) -> i32 {  # 3 blocks, 3 edges
            B0:  # entry
                if p != null goto B1 else B2
            B1:  # from B0
                x: i32 = *p
                goto B2
            B2:  # from B0, B1
                result: i32 = phi(B0: 0, B1: x)
                return result
            }
        "#]],
    );
}

#[test]
fn a_loop_stays_together_and_a_trap_goes_last() {
    check(
        lay_out_blocks,
        "function f(n: i32) {
         B0:
             if n < 0 goto fail else head
         fail:
             trap \"negative\"
         head:
             i: i32 = phi(B0: 0, body: next)
             if i >= n goto done else body
         done:
             return
         body:
             next: i32 = i + 1
             goto head
         }",
        expect![[r#"
            function f(n: i32) {  # 5 blocks, 5 edges
            B0:  # entry
                if n < 0 goto fail else head
            head:  # from B0, body
                i: i32 = phi(B0: 0, body: next)
                if i >= n goto done else body
            body:  # from head
                next: i32 = i + 1
                goto head
            done:  # from head
                return
            fail:  # from B0
                trap "negative"
            }
        "#]],
    );
}
