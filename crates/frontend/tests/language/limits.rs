//! Large programs work, and those past a limit are refused.

use altitude_frontend::compile;
use expect_test::expect;

use crate::{check, check_errors, check_with};

fn repeated(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

#[test]
fn a_long_else_if_chain() {
    let braces = repeated(5_000, |i| format!("if (x == {i}) {{ y = {i}; }} else "));
    check_with(&format!("{braces} y = -1;"), "4999", "y = 4999");
    let colons = repeated(5_000, |i| format!("if x == {i}:\n    y = {i}\nelse "));
    check_with(&format!("{colons}:\n    y = -1"), "5000", "y = -1");
}

#[test]
fn long_rows_of_operators() {
    check_with(&format!("x{}", " + x".repeat(9_999)), "2", "20000");
    check(&format!("const k = 1{}; k", " + 1".repeat(9_999)), "10000");
    check(&format!("{}1", "- ".repeat(10_001)), "-1");
    check(&format!("{}1", "x = ".repeat(10_000)), "x = 1");
    check(&format!("{}1", "false ? 0 : ".repeat(10_000)), "1");
    check(&format!("{}print(1)", "if (true) ".repeat(10_000)), "1");
}

#[test]
fn a_type_travels_down_a_long_chain_of_calls() {
    let functions = repeated(5_000, |i| format!("function f{}(x): return f{i}(x)\n", i + 1));
    check(&format!("function f0(x): return x / 2\n{functions}f5000(1.0)"), "0.5");
}

#[test]
fn nesting() {
    let nest =
        |depth, open: &str, inner, close: &str| open.repeat(depth) + inner + &close.repeat(depth);
    check(&nest(10_000, "(", "1", ")"), "1");
    check(&nest(10_000, "{", "x = 1", "}"), "x = 1");
    check_errors(
        &nest(10_001, "(", "1", ")"),
        expect![[r#"
        1 «(» brackets and blocks nest more than 10000 deep
    "#]],
    );
}

#[test]
fn an_error_deep_inside_is_found_without_backtracking() {
    for (open, close) in [
        ("(", ")"),
        ("f(", ")"),
        ("a[", "]"),
        ("(int[", "])1"),
        ("do {", "} while (1)"),
        ("if (a) {", "}"),
        ("record {", "} r"),
    ] {
        let text = format!("{}1 + %{}", open.repeat(200), close.repeat(200));
        assert_eq!(compile(&text, None).unwrap_err().len(), 1, "{open}");
    }
}

#[test]
fn text_size() {
    // Pages of zeros cost nothing until they are written.
    let text = String::from_utf8(vec![0; (1 << 30) + 1]).unwrap();
    assert!(compile(&text, None).unwrap_err()[0].message().contains("1 GiB"));
}

#[test]
fn object_size() {
    check("print(sizeof(char[1024][1024][1024]))", "1073741824");
    check_errors(
        "int a[1024][1024][1024]\nchar b[2000000000][2000000000][2000000000]\nchar c[1L << 40]\nrecord R { char x[1 << 30], y }\nvar d[1 << 30]",
        expect![[r#"
            1 «a» this is larger than the limit of 1 GiB for one object
            2 «b» this is larger than the limit of 1 GiB for one object
            3 «1L << 40» a bound or an extent must fit in an `int`
            4 «R» this is larger than the limit of 1 GiB for one object
            5 «d» this is larger than the limit of 1 GiB for one object
        "#]],
    );
}

#[test]
fn type_depth() {
    check(&format!("char a{}; sizeof a", "[1]".repeat(32)), "1");
    check_errors(
        &format!("int {}p", "*".repeat(33)),
        expect![[r#"
        1 «p» a type has at most 32 dimensions and `*`s
    "#]],
    );
    assert_eq!(compile("var p; p = &p", None).unwrap_err().len(), 1);
}

#[test]
fn errors_are_capped() {
    for line in ["x = ;\n", "int x = 0.5\n", "@\n"] {
        let errors = compile(&line.repeat(1_000), None).unwrap_err();
        assert_eq!(
            (errors.len(), errors[20].message()),
            (21, "too many errors: only 20 are shown")
        );
    }
}
