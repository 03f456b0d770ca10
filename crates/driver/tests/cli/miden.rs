//! The `miden` view, and `run --at miden`.

use expect_test::expect;

use crate::check;

#[test]
fn one_function_can_be_shown() {
    let text = "function twice(x) { return x + x; }\nfunction idle() {}\nprint(twice(n));";
    check(
        "pipeline a.src --emit miden --function twice",
        text,
        expect![[r#"
        # (i32) -> i32
        proc twice
            dup u32wrapping_add
        end
    "#]],
    );
    check(
        "pipeline a.src --emit miden --function idle",
        text,
        expect![[r#"
        # It is never called.
    "#]],
    );
}

#[test]
fn floats_and_the_memory_of_c_are_refused_with_their_line() {
    check(
        "pipeline a.src --emit miden",
        "int n = m;\nprint(n * 1.5);",
        expect![[r#"
        unsupported: floating point, on Miden
           ╭─[ a.src:2:7 ]
           │
         2 │ print(n * 1.5);
           │       ┬
           │       ╰── here
        ───╯
        [exit 3]
    "#]],
    );
    let text = "int n = 258;\nint main(void) {\n    return *(char *)&n;\n}";
    check(
        "pipeline a.c --emit miden",
        text,
        expect![[r#"
        unsupported: C's byte-level memory, on Miden
           ╭─[ a.c:3:12 ]
           │
         3 │     return *(char *)&n;
           │            ─────┬─────
           │                 ╰─────── here
           │
           │ Help: C may reach a value at any byte, and a cell of the VM holds four
        ───╯
        [exit 3]
    "#]],
    );
}

#[test]
fn only_miden_keeps_all_in_locals() {
    check(
        "run a.src --all-in-locals",
        "print(1);",
        expect![[r#"
        error: only `--at miden` takes `--all-in-locals`
        [exit 2]
    "#]],
    );
}

#[cfg(not(feature = "miden-vm"))]
#[test]
fn running_needs_the_feature() {
    check(
        "run a.src --at miden",
        "print(1);",
        expect![[r#"
            unsupported: `run --at miden`, in this build
              help: build Altitude with `--features miden-vm`
            [exit 3]
        "#]],
    );
}

#[cfg(feature = "miden-vm")]
#[test]
fn a_run_has_its_output_its_status_and_its_traps() {
    let text = "function main(n) -> int {\n    print(\"n is\", n);\n    return 12 / n;\n}";
    check(
        "run a.src --at miden -- 4",
        text,
        expect![[r#"
        n is 4
        [exit 3]
    "#]],
    );
    check(
        "run a.src --at miden -- 0",
        text,
        expect![[r#"
        n is 0
        trap: division by zero
           ╭─[ a.src:3:12 ]
           │
         3 │     return 12 / n;
           │            ───┬──
           │               ╰──── here
        ───╯
        [exit 4]
    "#]],
    );
    check(
        "run a.src --at miden",
        text,
        expect![[r#"
        error: the program takes 1 argument (n), but got 0
        [exit 2]
    "#]],
    );
}

#[cfg(feature = "miden-vm")]
#[test]
fn clamp_takes_at_most_190_cycles() {
    let output =
        crate::altitude(&crate::root(), "run examples/clamp.src --at miden --count -- 205");
    let transcript = crate::transcript(&output);
    let cycles = transcript.strip_prefix("55\n").and_then(|rest| rest.strip_suffix(" cycles\n"));
    assert!(cycles.is_some_and(|cycles| cycles.parse::<u32>().unwrap() <= 190), "{transcript}");
}

#[cfg(feature = "miden-vm")]
#[test]
fn overflow_flags_and_high_halves_are_those_of_the_interpreter() {
    for (ty, least) in [("i8", i8::MIN.into()), ("i32", i32::MIN.into()), ("i64", i64::MIN)] {
        let mut text = format!("function show(a: {ty}, b: {ty}) {{\nvar r: {ty}\n");
        for op in ["mul_high", "add_overflows", "sub_overflows", "mul_overflows"] {
            for sign in ["", "unsigned"] {
                text += &format!("r = a {op} b {sign}\nprint(\"{{decimal}}\\n\", r)\n");
            }
        }
        text += "return\n}\nfunction main() {\n";
        let edges = [least, -2, -1, 0, 1, 3, !least];
        for (a, b) in edges.iter().flat_map(|a| edges.map(|b| (a, b))) {
            text += &format!("call show({a}{ty}, {b}{ty})\n");
        }
        text += "return\n}\nentry main()\n";
        let expected = crate::outcome("run a.lir --at lir -O0", &text);
        assert_eq!(expected.lines().count(), 8 * edges.len().pow(2), "{expected}");
        assert_eq!(crate::outcome("run a.lir --at miden -O0", &text), expected);
    }
}
