//! Whatever is wrong, the user is told what and where.

use expect_test::expect;

use crate::{altitude, check, folder_with, outcome, transcript};

#[test]
fn an_error_shows_its_line_and_the_earlier_declaration() {
    check(
        "pipeline a.src",
        "int x = 1;\n\n\n/* é */ int x = 2;",
        expect![[r#"
            error: `x` is declared twice
               ╭─[ a.src:4:13 ]
               │
             1 │ int x = 1;
               │     ┬
               │     ╰── first declared here
               │
             4 │ /* é */ int x = 2;
               │             ┬
               │             ╰── here
            ───╯
            [exit 1]
        "#]],
    );
}

#[test]
fn invalid_utf8_is_located() {
    check(
        "pipeline a.src",
        b"x = 1\n# caf\xe9\n",
        expect![[r#"
        error: this file is not valid UTF-8
           ╭─[ a.src:2:6 ]
           │
         2 │ # caf�
           │      ┬
           │      ╰── here
           │
           │ Help: save it as UTF-8
        ───╯
        [exit 1]
    "#]],
    );
}

#[test]
fn an_empty_file_is_an_error_in_every_language() {
    for extension in ["src", "bril", "json", "lir", "ssa"] {
        let told = outcome(&format!("pipeline a.{extension}"), "");
        assert!(
            told.contains(&format!("a.{extension}:1:1")) && told.ends_with("[exit 1]\n"),
            "{told}"
        );
    }
}

#[test]
fn a_missing_file_is_named() {
    let told = transcript(&altitude(folder_with("a.src", "").path(), "run b.src"));
    assert!(
        told.starts_with("error: cannot read `b.src`") && told.ends_with("[exit 1]\n"),
        "{told}"
    );
}

#[test]
fn a_very_long_line_is_named_but_not_shown() {
    check(
        "pipeline a.src",
        format!("x = {}1 $ 2", "1 + ".repeat(5000)),
        expect![[r#"
        error: the character `$` has no meaning here
          at a.src:1:20007
        [exit 1]
    "#]],
    );
}

#[test]
fn control_characters_neither_move_the_line_nor_reach_the_terminal() {
    let told = outcome("pipeline a.src", "# \u{c}\u{2028}\nprint(\"\u{1b}[2J\u{85}\", 1 +)");
    assert!(told.contains("a.src:2:") && !told.contains('\u{1b}'), "{told}");
}

#[test]
fn malformed_ir_text_is_located() {
    check(
        "run a.ssa",
        "function f() -> i32 {\n    return x\n}",
        expect![[r#"
        error: `x` is never defined
           ╭─[ a.ssa:2:12 ]
           │
         2 │     return x
           │            ┬
           │            ╰── here
        ───╯
        [exit 1]
    "#]],
    );
}

#[test]
fn mistyped_names_get_a_suggestion() {
    let lines = [
        "--emit cgf",
        "--passes dec",
        "--print-after lowre",
        "--function tpo",
        "-O9",
        "--lang scr",
    ];
    let told = lines.map(|flags| outcome(&format!("pipeline a.src {flags}"), "x = 1"));
    expect![[r#"
        error: there is no view `cgf`; did you mean `cfg`?
        [exit 2]
        error: there is no pass `dec`; did you mean `dce`?
        [exit 2]
        error: there is no pass `lowre`; did you mean `lower`?
        [exit 2]
        error: there is no function `tpo`; did you mean `top`?
        [exit 2]
        error: there is no level `9`; choose from 0, 1, 2
        [exit 2]
        error: there is no language `scr`; did you mean `src`?
        [exit 2]
    "#]]
    .assert_eq(&told.concat());
}

#[test]
fn a_program_cannot_go_back_up() {
    let text = "function f() {\n    return\n}\nentry f()";
    check(
        "pipeline a.ssa --emit tac",
        text,
        expect![[r#"
        error: there is no `tac` view of a program that starts at ssa
        [exit 2]
    "#]],
    );
    check(
        "run a.lir --at hir",
        text,
        expect![[r#"
        error: the program is at lir already, and cannot go back up
        [exit 2]
    "#]],
    );
}

#[test]
fn a_failure_leaves_the_output_file_as_it_was() {
    let folder = folder_with("a.src", "x = (");
    let output = folder.path().join("out");
    std::fs::write(&output, "precious").unwrap();
    assert_eq!(altitude(folder.path(), "pipeline a.src -o out").status.code(), Some(1));
    assert_eq!(std::fs::read_to_string(output).unwrap(), "precious");
}
