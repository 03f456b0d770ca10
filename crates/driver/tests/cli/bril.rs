//! The `bril` view.

use expect_test::expect;

use crate::{check, outcome};

const PROGRAM: &str = "
    @twice(n: int): int { r: int = add n n; ret r; }
    @main(n: int) { m: int = call @twice n; print m; }";

#[test]
fn json_alone_is_a_program() {
    for level in 0..=2 {
        let line = format!("pipeline a.bril -O{level} --emit bril --format json");
        check("run a.json -- 21", outcome(&line, PROGRAM), expect![["42\n"]]);
    }
}

#[test]
fn json_among_other_views_has_the_envelope() {
    let json = outcome("pipeline a.bril --emit tac,bril --format json", PROGRAM);
    let document: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(document["views"][1]["functions"][0]["instrs"][0]["op"], "add");
}

#[test]
fn one_function_can_be_chosen() {
    check(
        "pipeline a.bril --emit bril --function twice",
        PROGRAM,
        expect![[r#"
        @twice(n: int): int {
          r: int = add n n;
          ret r;
        }
    "#]],
    );
}

#[test]
fn a_source_program_keeps_its_32_bit_arithmetic() {
    let bril = outcome("pipeline a.src --emit bril", "int f(int n) { return n * n; }");
    check("run a.bril -- 65537", bril, expect![["131073\n"]]);
}

#[test]
fn a_refusal_has_its_line() {
    check(
        "pipeline a.src --emit bril",
        "print(1);\nprint(\"text\");\n",
        expect![[r#"
        unsupported: printing text in Bril
           ╭─[ a.src:2:1 ]
           │
         2 │ print("text");
           │ ──────┬──────
           │       ╰──────── here
        ───╯
        [exit 3]
    "#]],
    );
}

#[test]
fn barriers_are_dropped_once_the_passes_have_run() {
    let program = "function main() {
        var x: i64
        x = opaque(7i64) as i64
        compiler_barrier()
        print(\"{decimal}\\n\", x)
    }
    entry main()";
    check("run a.bril", outcome("pipeline a.lir --emit bril", program), expect![["7\n"]]);
    assert!(outcome("pipeline a.lir --emit miden", program).contains("push.7 emit.PRINT_I64"));
}
