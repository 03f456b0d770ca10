//! The ways people type a program.

use crate::{check, check_with};

#[test]
fn a_body_is_braces_one_statement_or_indented_lines() {
    for text in [
        "if (x > 0) { y = 1; } else { y = 2; }",
        "if (x > 0) y = 1; else y = 2;",
        "if (x > 0) y = 1 else y = 2",
        "if (x > 0)\n  y = 1\nelse\n  y = 2",
        "if x > 0 { y = 1 } else { y = 2 }",
        "if x > 0\n{\n  y = 1\n}\nelse\n{\n  y = 2\n}",
        "if x > 0:\n  y = 1\n\n# aside\nelse:\n      y = 2\n",
        "if x > 0: y = 1\nelse: y = 2",
        "if x > 0: y = 1 else: y = 2",
        "if x > 0:\n{ y = 1 }\nelse: {\ny = 2\n}",
        "if (x + 1) * 2 > 2: y = 1\nelif (x) < 0 { y = 2 } else if (x == 0) y = 3",
    ] {
        check_with(text, "5", "y = 1");
        check_with(text, "-5", "y = 2");
    }
}

#[test]
fn else_goes_by_indentation_or_else_to_the_nearest_if() {
    check("if false:\n  if (true) print(1)\nelse:\n  print(2)", "2");
    check("if (true) if (false) print(1); else print(2);", "2");
    check("if true: if false: print(1) else: print(2)", "2");
}

#[test]
fn the_styles_mix() {
    check(
        "function f(n) {\n  while n > 0:\n    if (n == 2) {\nprint(n)\n    }\n    n--\n  print(0) }\nf(3)",
        "2\n0",
    );
    check("if false: print(1); print(2)\nprint(3)", "3");
}

#[test]
fn a_statement_after_a_condition_may_start_with_an_operator() {
    check("int x; int *p = &x; if (true) *p = 1; if (x) ++x; if (x) (*p)++; print(x)", "3");
}

#[test]
fn loops() {
    check("for i = 0; i < 2; i++: print(i)", "0\n1");
    check("for (int i = 0, j = 3; i < j; i++, j--) print(i, j);", "0 3\n1 2");
    check("i = 0; for (;;) { if (++i < 3) continue; break }", "i = 3");
    check("s = 0; for (i = 0; i < 4; i++) { if (i == 1) continue; s += i }", "s = 5\ni = 4");
    check("i = 5; do i++; while (i < 3); while (i++ < 8);", "i = 9");
    check("i = 0\ndo:\n  i++\nwhile i < 3\ndo {\n i++\n}\nwhile (false)", "i = 4");
}

#[test]
fn a_line_goes_on_after_an_operator_or_inside_brackets() {
    check("x = 1 +\n2\ny = (x\n* 2)\nprint(x,\ny)", "3 6");
    check(
        "x = 1\n  + 2\n  - 4\nb = x < 0\n  && true\ny = b\n  ? 1\n  : 2",
        "x = -1\nb = true\ny = 1",
    );
    check("x = 1\n-x", "-1");
    check("if true ? false : true: print(1)\nelse: print(2)", "2");
}

#[test]
fn comments() {
    check("x = 1 // a\ny = /* b */ 2 # c\nz = 3 /* d\n*/ print(x, y, z, \"# //\")", "1 2 3 # //");
}

#[test]
fn operators_pasted_from_a_pdf() {
    check("x ← 7 − 2 × 3; x −= 1; print(x ≤ 0, x ≥ 1, x ≠ 0, −6 ÷ 2)", "true false false -3");
}

#[test]
fn spellings_from_c() {
    check(
        "struct P { long long int n; }; void f(void) { struct P p; p.n = 1L << 40; print(p.n); }",
        "1099511627776",
    );
    check("int a, b = 2, *p = &b; double const h = .5f; print(a, *p, h)", "0 2 0.5");
}

#[test]
fn spellings_from_the_dragon_book() {
    check(
        "{ int[2][3] a; record { float x; } p; a[1, 2] := 4; p.x := a[1][2]; print(p.x, sizeof(a)) }",
        "4 24",
    );
}

#[test]
fn a_record_takes_any_style_of_body() {
    check("record P:\n  int x\n  int y\nrecord Q\n{ P p } Q q\nprint(sizeof q)", "8");
}
