//! What passes learn of one function for the sake of another.

use altitude_base::Remarks;
use altitude_opt::{
    forward_loads, inline, remove_dead_symbols, remove_needless_arguments, remove_tail_recursion,
    summarize_effects, unbox_aggregates,
};
use altitude_ssa::Module;
use expect_test::expect;

use crate::{check, check_module, on_each};

fn forward_across_calls(module: &mut Module, remarks: &Remarks) {
    summarize_effects(module, remarks);
    on_each(forward_loads, module, remarks);
}

fn inline_and_sweep(module: &mut Module, remarks: &Remarks) {
    inline(module, remarks);
    remove_dead_symbols(module, remarks);
}

#[test]
fn a_call_changes_only_what_its_callee_writes() {
    check_module(
        forward_across_calls,
        "global touched size 4 align 4
         global spared size 4 align 4
         function touch() {
             touched = 1
             return
         }
         function f() -> i32 {
             touched = 2
             spared = 3
             call touch()
             a: i32 = touched
             b: i32 = spared
             sum: i32 = a + b
             return sum
         }",
        expect![[r#"
            global touched size 4 align 4
            global spared size 4 align 4

            function touch() {  # 1 block, 0 edges
            B0:  # entry
                touched = 1
                return
            }

            function f() -> i32 {  # 1 block, 0 edges
            B0:  # entry
                touched = 2
                spared = 3
                call touch()
                a: i32 = touched
                sum: i32 = a + 3
                return sum
            }
        "#]],
    );
}

#[test]
fn a_pointer_that_is_only_lent_does_not_escape() {
    check_module(
        forward_across_calls,
        "import function unknown()
         global kept size 8 align 8
         function borrow(p: ptr) {
             *p = 0
             return
         }
         function keep(p: ptr) {
             kept = p
             return
         }
         function f() -> i32 {
             slot lent size 4 align 4
             slot given size 4 align 4
             call borrow(&lent)
             call keep(&given)
             lent = 1
             given = 2
             call unknown()
             a: i32 = lent
             b: i32 = given
             sum: i32 = a + b
             return sum
         }",
        expect![[r#"
            global kept size 8 align 8
            import function unknown()

            function borrow(p: ptr) {  # 1 block, 0 edges
            B0:  # entry
                *p = 0
                return
            }

            function keep(p: ptr) {  # 1 block, 0 edges
            B0:  # entry
                kept = p
                return
            }

            function f() -> i32 {  # 1 block, 0 edges
                slot lent size 4 align 4
                slot given size 4 align 4
            B0:  # entry
                call borrow(&lent)
                call keep(&given)
                lent = 1
                given = 2
                call unknown()
                b: i32 = given
                sum: i32 = 1 + b
                return sum
            }
        "#]],
    );
}

#[test]
fn a_private_global_that_nothing_writes_is_a_constant() {
    check_module(
        summarize_effects,
        "internal global limit size 4 align 4
         internal global exposed size 4 align 4
         import function unknown(ptr)
         function f() -> i32 {
             call unknown(&exposed)
             a: i32 = limit
             return a
         }",
        expect![[r#"
            internal global limit size 4 align 4 constant
            internal global exposed size 4 align 4
            import function unknown(ptr)

            function f() -> i32 {  # 1 block, 0 edges
            B0:  # entry
                call unknown(&exposed)
                a: i32 = limit
                return a
            }
            `limit`: `limit` is never written
        "#]],
    );
}

#[test]
fn constant_and_unused_arguments_go_unless_an_address_is_taken() {
    check_module(
        remove_needless_arguments,
        "internal function scale(x: i32, by: i32, unused: i32) -> i32 {
             y: i32 = x * by
             return y
         }
         internal function callback(unused: i32) {
             return
         }
         function f(a: i32, p: ptr) -> i32 {
             *p = &callback
             call callback(1)
             b: i32 = call scale(a, 3, a)
             c: i32 = call scale(b, 3, 0)
             return c
         }",
        expect![[r#"
            internal function scale(x: i32) -> i32 {  # 1 block, 0 edges
            B0:  # entry
                y: i32 = x * 3
                return y
            }

            internal function callback(unused: i32) {  # 1 block, 0 edges
            B0:  # entry
                return
            }

            function f(a: i32, p: ptr) -> i32 {  # 1 block, 0 edges
            B0:  # entry
                *p = &callback
                call callback(1)
                b: i32 = call scale(a)
                c: i32 = call scale(b)
                return c
            }
            `scale`: argument 2 of `scale` is not passed: it is the same in every call
            `scale`: argument 3 of `scale` is not passed: it is not used
        "#]],
    );
}

#[test]
fn a_call_that_becomes_direct_is_inlined_too() {
    check_module(
        inline_and_sweep,
        "internal function triple(a: i32) -> i32 {
             b: i32 = a * 3
             return b
         }
         internal function apply(g: ptr, a: i32) -> i32 {
             b: i32 = call g(a) as (i32) -> i32
             return b
         }
         function f(a: i32) -> i32 {
             b: i32 = call apply(&triple, a)
             return b
         }",
        expect![[r#"
            function f(a: i32) -> i32 {  # 1 block, 0 edges
            B0:  # entry
                b: i32 = a * 3
                return b
            }
            `triple`: removed `triple`, which nothing calls any more
            `apply`: removed `apply`, which nothing calls any more
            `b: i32 = call g(a) as (i32) -> i32`: inlined `triple`
            `b: i32 = call apply(&triple, a)`: inlined `apply`
        "#]],
    );
}

#[test]
fn a_product_on_the_way_up_is_gathered_on_the_way_down() {
    check(
        remove_tail_recursion,
        "function factorial(n: i32) -> i32 {
         B0:
             if n < 2 goto B1 else B2
         B1:
             return 1
         B2:
             less: i32 = n - 1
             rest: i32 = call factorial(less)
             all: i32 = n * rest nowrap
             return all
         }",
        expect![[r#"
            function factorial(n.0: i32) -> i32 {  # 4 blocks, 4 edges
            B0:  # entry
                goto B3
            B1:  # from B3
                t1: i32 = t3 * 1
                return t1
            B2:  # from B3
                less: i32 = n.1 - 1
                t2: i32 = t3 * n.1
                goto B3
            B3:  # from B0, B2
                n.1: i32 = phi(B0: n.0, B2: less)
                t3: i32 = phi(B0: 1, B2: t2)
                if n.1 < 2 goto B1 else B2
            }
            `rest: i32 = call factorial(less)`: turned this call into a loop with an accumulator
        "#]],
    );
}

#[test]
fn a_difference_cannot_be_gathered() {
    check(
        remove_tail_recursion,
        "function alternate(n: i32) -> i32 {
         B0:
             if n < 2 goto B1 else B2
         B1:
             return 1
         B2:
             less: i32 = n - 1
             rest: i32 = call alternate(less)
             all: i32 = n - rest
             return all
         }",
        expect![[r#"
            function alternate(n: i32) -> i32 {  # 3 blocks, 2 edges
            B0:  # entry
                if n < 2 goto B1 else B2
            B1:  # from B0
                return 1
            B2:  # from B0
                less: i32 = n - 1
                rest: i32 = call alternate(less)
                all: i32 = n - rest
                return all
            }
        "#]],
    );
}

#[test]
fn a_small_aggregate_is_in_memory_only_at_its_call() {
    check(
        unbox_aggregates,
        "import function take(ptr by_value(size 16 align 8, 0: i64, 8: i64))
         function f(pair: ptr by_value(size 16 align 8, 0: i64, 8: i64)) -> i64 {
         B0:
             tag: i64 = pair[8]
             if tag < 0i64 goto B1 else B2
         B1:
             call take(pair)
             goto B2
         B2:
             value: i64 = pair[0]
             return value
         }",
        expect![[r#"
            import function take(ptr by_value(size 16 align 8, 0: i64, 8: i64))

            function f(t1: ptr by_value(size 16 align 8, 0: i64, 8: i64)) -> i64 {  # 3 blocks, 3 edges
                slot t4 size 16 align 8
            B0:  # entry
                t2: i64 = t1[0]
                t3: i64 = t1[8]
                if t3 < 0i64 goto B1 else B2
            B1:  # from B0
                t4[0] = t2
                t4[8] = t3
                call take(&t4)
                goto B2
            B2:  # from B0, B1
                return t2
            }
            `call take(pair)`: moved the small aggregates of this call to slots of its own
        "#]],
    );
}

#[test]
fn a_callee_is_inlined_in_a_loop_and_not_on_a_cold_path() {
    let steps: String = (0..40).map(|at| format!("p[{}] = {at}\n", 4 * at)).collect();
    let text = format!(
        "function fill(p: ptr) {{\n {steps} return \n}}
         function f(hot: ptr, cold: ptr) {{
         B0:
             goto B1
         B1:
             call fill(hot)
             more: i32 = *cold
             if more > 0 goto B1 else B2
         B2:
             if more < -9 goto B3 else B4
         B3:
             unlikely()
             call fill(cold)
             goto B4
         B4:
             return
         }}"
    );
    let mut module = altitude_ssa::parse(&text).unwrap();
    inline(&mut module, &Remarks::new(false));
    let shown = altitude_ssa::print(&module).to_string();
    assert!(shown.contains("call fill(cold)") && !shown.contains("call fill(hot)"), "{shown}");
}
