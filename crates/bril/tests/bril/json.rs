//! The JSON form.

use expect_test::{Expect, expect};

use crate::outcome;

fn check(text: &str, expected: Expect) {
    expected.assert_eq(&outcome(text, altitude_bril::parse_json(text, None), &[]));
}

/// A `@main` whose instructions start on the second line.
fn main_of(instrs: &str) -> String {
    format!("\u{feff}{{\"functions\": [{{\"name\": \"main\", \"instrs\": [\r\n{instrs}]}}]}}")
}

#[test]
fn programs_run_and_traps_are_located() {
    let instrs = r#"{"op": "const", "dest": "a \"b\"", "type": "float", "value": 1},
        {"op": "const", "dest": "c", "type": "char", "value": "\ud83d\ude00", "pos": {"row": 1}},
        {"label": "next"},
        {"op": "const", "dest": "n", "type": "int", "value": 9007199254740993},
        {"op": "print", "args": ["a \"b\"", "c", "n"]},
        {"op": "const", "dest": "n", "value": 1},
        {"op": "alloc", "dest": "p", "type": {"ptr": {"ptr": "int"}}, "args": ["n"]},
        {"op": "free", "args": ["p"]},
        {"op": "load", "dest": "q", "args": ["p"]}"#;
    check(
        &main_of(instrs),
        expect![[r#"
            1.00000000000000000 😀 9007199254740993
            10:9: trap: use after free: read of memory that was freed
        "#]],
    );
}

#[test]
fn errors_are_located() {
    check(
        "",
        expect![[r#"
            1:1: error: the JSON ends too early
        "#]],
    );
    check(
        "{\"functions\": [\n é]}",
        expect![[r#"
            2:2: error: malformed JSON: expected value
        "#]],
    );
    check(
        "{}",
        expect![[r#"
            1:2: error: missing field `functions`
        "#]],
    );
    check(
        &main_of("7"),
        expect![[r#"
            2:1: error: invalid type: integer `7`, expected an instruction or a label
        "#]],
    );
    check(
        &main_of("{\"op\": \"print\",\n \"args\": [1]}"),
        expect![[r#"
            3:11: error: invalid type: integer `1`, expected a string
        "#]],
    );
    check(
        &main_of(r#"{"op": "const", "dest": "c", "value": "ab"}"#),
        expect![[r#"
            2:42: error: invalid value: string "ab", expected a number, a bool or one character
        "#]],
    );
    check(
        &main_of(r#"{"op": "const", "dest": "c"}"#),
        expect![[r#"
            2:1: error: `const` needs a value
        "#]],
    );
    check(
        &main_of(r#"{"op": "jmp", "labels": ["away"]}"#),
        expect![[r#"
            2:1: error: there is no label `.away` in this function
        "#]],
    );
    check(
        r#"{"functions": [], "imports": [{"path": "lib.json"}]}"#,
        expect![[r#"
            1:31: unsupported: importing
        "#]],
    );
}

#[test]
fn deep_nesting_needs_no_stack() {
    let ty = r#"{"ptr":"#.repeat(100_000) + r#""int""# + &"}".repeat(100_000);
    check(
        &main_of(&format!(r#"{{"op": "undef", "dest": "p", "type": {ty}}}"#)),
        expect![[r#"
            2:743: error: pointer types cannot nest more than 100 deep
        "#]],
    );
    check(
        &main_of(&"[".repeat(1_000_000)),
        expect![[r#"
            2:1000002: error: malformed JSON: expected `,` or `]`
        "#]],
    );
}
