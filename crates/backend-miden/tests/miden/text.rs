//! What the assembly looks like, and what is refused.

use altitude_backend_miden::{Placement, compile};
use altitude_base::Severity;
use altitude_stack::Module;
use expect_test::{Expect, expect};

use crate::{from_lir, from_src, line};

#[track_caller]
fn check(module: &Module, expected: Expect) {
    expected.assert_eq(compile(module, Placement::Stack).unwrap().text());
}

#[test]
fn a_cycle_of_calls_is_closed_through_memory() {
    let text = "function even(n) -> bool { if (n == 0) return true; return odd(n - 1); }
                function odd(n) -> bool { if (n == 0) return false; return even(n - 1); }
                function main() { print(even(7)); }";
    check(
        &from_src(text),
        expect![[r#"
        const PRINT_TEXT = event("altitude::print_text")

        # (i32) -> bool
        proc odd
            dup eq.0
            if.true
                drop push.0
            else
                u32wrapping_sub.1
                push.64 dynexec # even
            end
        end

        # (i32) -> bool
        proc even
            dup eq.0
            if.true
                drop push.1
            else
                u32wrapping_sub.1
                exec.odd
            end
        end

        # ()
        proc main
            push.1535239807334 push.5997163124 push.7 exec.even
            cdrop
            emit.PRINT_TEXT drop push.266 emit.PRINT_TEXT drop # "\n"
        end

        begin
            procref.even mem_storew_le.64 dropw
            exec.main
        end
    "#]],
    );
}

#[test]
fn only_what_the_entry_needs_is_written() {
    let text = r#"
        global unused size 4 align 4 = "\x01"
        global used size 8 align 4 = "\0\0\0\0\x07\x01"
        function never(x: f64) -> f64 {
            return x
        }
        function main(a: i64, b: i64) -> i32 {
            var product: i64
            var low, cell: i32
            product = a * b
            low = (i32) product
            cell = used[1 * 4]
            low = low + cell
            return low
        }
        entry main(a: decimal, b: decimal) exit"#;
    check(
        &from_lir(text),
        expect![[r#"
            # (i64, i64) -> i32
            proc main
                swap drop movup.2 drop u32wrapping_mul
                mem_load.65
                u32wrapping_add
            end

            begin
                push.263 mem_store.65
                exec.main
                swap drop
            end
        "#]],
    );
}

#[test]
fn a_module_without_an_entry_is_a_library() {
    let text = r#"
        global seed size 4 align 4 = "\x05"
        function next() -> i32 {
            var value: i32
            value = seed
            return value
        }"#;
    check(
        &from_lir(text),
        expect![[r#"
        # () -> i32
        pub proc next
            mem_load.64
        end

        pub proc initialize
            push.5 mem_store.64
        end
    "#]],
    );
}

#[test]
fn refusals_name_the_construct_and_its_line() {
    let bodies = [
        "var x: f64\nx = (f64) n\nprint(\"{general}\", x)",
        "\nprint(\"{general}\", 2.5)",
        "\ncall abs(n)",
        "var p: ptr\np = cell\ncall p() as ()",
        "\ncell = &main",
        "\nenviron = null",
        "\ncall main() as ()",
        "slot big size 2000000000 align 4\nbig = n",
    ];
    let refusals = bodies.map(|body| {
        let text = format!(
            "function main(n: i32) {{\n{body}\n}}\nentry main(n: decimal)
             import function abs(i32) -> i32
             import global environ size 8 align 8
             global cell size 8 align 8"
        );
        let refusal = compile(&from_lir(&text), Placement::Stack).unwrap_err();
        assert_eq!(refusal.severity(), Severity::Unsupported);
        format!("{}: {}\n", line(&text, refusal.span()), refusal.message())
    });
    expect![[r#"
        3: floating point, on Miden
        3: floating point, on Miden
        3: a call of `abs`, which the program does not define, on Miden
        4: a call through a pointer, on Miden
        3: the address of the function `main`, on Miden
        3: the external variable `environ`, on Miden
        3: a call of `main`, which does not take exactly these arguments, on Miden
        3: more than 1 GiB of variables, on Miden
    "#]]
    .assert_eq(&refusals.concat());
}
