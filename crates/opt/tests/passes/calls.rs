//! The passes on calls, and on the module.

use altitude_opt::{infer_purity, inline, remove_dead_symbols, remove_tail_recursion};
use expect_test::expect;

use crate::check_module;

#[test]
fn a_small_callee_is_inlined_and_then_removed() {
    check_module(
        |module, remarks| {
            inline(module, remarks);
            remove_dead_symbols(module, remarks)
        },
        "internal function twice(a: i32) -> i32 {
             sum: i32 = a + a
             return sum
         }
         function f(a: i32) -> i32 {
             b: i32 = call twice(a)
             c: i32 = call twice(21)
             d: i32 = call f(b)
             e: i32 = c + d
             return e
         }",
        expect![[r#"
            function f(a: i32) -> i32 {  # 1 block, 0 edges
            B0:  # entry
                sum.0: i32 = a + a
                sum.1: i32 = sum.0 + sum.0
                sum.2: i32 = sum.1 + sum.1
                sum.3: i32 = sum.2 + sum.2
                sum.4: i32 = sum.3 + sum.3
                sum.5: i32 = sum.4 + sum.4
                sum.6: i32 = sum.5 + sum.5
                sum.7: i32 = sum.6 + sum.6
                d: i32 = call f(sum.7)
                e: i32 = d + 336
                return e
            }
            `twice`: removed `twice`, which nothing calls any more
            `b: i32 = call twice(a)`: inlined `twice`
            `c: i32 = call twice(21)`: inlined `twice`
            `d: i32 = call f(b)`: inlined `f` into itself
        "#]],
    );
}

#[test]
fn a_function_that_may_not_end_is_not_pure() {
    check_module(
        infer_purity,
        "function constant() -> i32 {
             return 1
         }
         function reads(p: ptr) -> i32 {
             x: i32 = *p
             return x
         }
         function writes(p: ptr) {
             *p = 1
             return
         }
         function spins() {
         B0:
             goto B1
         B1:
             goto B1
         }",
        expect![[r#"
            function constant() -> i32 pure {  # 1 block, 0 edges
            B0:  # entry
                return 1
            }

            function reads(p: ptr) -> i32 read_only {  # 1 block, 0 edges
            B0:  # entry
                x: i32 = *p
                return x
            }

            function writes(p: ptr) {  # 1 block, 0 edges
            B0:  # entry
                *p = 1
                return
            }

            function spins() no_writes {  # 2 blocks, 2 edges
            B0:  # entry
                goto B1
            B1:  # from B0, B1
                goto B1
            }
        "#]],
    );
}

#[test]
fn a_tail_call_of_itself_becomes_a_loop() {
    check_module(
        |module, remarks| crate::on_each(remove_tail_recursion, module, remarks),
        "function gcd(a: i32, b: i32) -> i32 {
         B0:
             if b == 0 goto B1 else B2
         B1:
             return a
         B2:
             rest: i32 = a % b
             result: i32 = call gcd(b, rest)
             return result
         }",
        expect![[r#"
            function gcd(a.0: i32, b.0: i32) -> i32 {  # 4 blocks, 4 edges
            B0:  # entry
                goto B3
            B1:  # from B3
                return a.1
            B2:  # from B3
                rest: i32 = a.1 % b.1
                goto B3
            B3:  # from B0, B2
                a.1: i32 = phi(B0: a.0, B2: b.1)
                b.1: i32 = phi(B0: b.0, B2: rest)
                if b.1 == 0 goto B1 else B2
            }
            `result: i32 = call gcd(b, rest)`: turned this tail call into a loop
        "#]],
    );
}

#[test]
fn an_import_is_the_librarys_only_if_its_types_fit() {
    check_module(
        infer_purity,
        "import function round(i32)
         import function floor(f64) -> f64
         import function strlen(ptr, ptr) -> i64",
        expect![[r#"
            import function round(i32)
            import function floor(f64) -> f64 pure
            import function strlen(ptr, ptr) -> i64
        "#]],
    );
}
