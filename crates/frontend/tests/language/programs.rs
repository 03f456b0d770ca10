//! Where a program starts, what it is given, and what it prints at the end.

use altitude_base::{Arguments, Format};
use altitude_frontend::compile;
use expect_test::expect;

use crate::{check, check_with, program, run, show};

#[test]
fn inputs_come_in_the_order_of_the_text() {
    check_with("x = a - b", "5 3", "x = 2");
    check_with("x = a - b", "b=5 a=3", "x = -2");
    check_with("n += 1", "1", "n = 2");
}

#[test]
fn a_fragment_prints_what_its_text_assigns() {
    check(
        "int never; int a[1]; const k = 1; if (false) z = 1; { int inner = 1 } char c = 'c'; p = &z",
        "z = 0\nc = c",
    );
    check("x = 1; print(2)", "2");
}

#[test]
fn a_final_expression_is_printed_instead() {
    check("x = 1; x + 0.5", "1.5");
    check("x = 1; x++", "x = 2");
    check("function f() {}\nx = 1; f()", "x = 1");
}

#[test]
fn main_runs_after_the_top_level() {
    check_with("int main(int b) { print(n, b); return 3 } n = a * 2", "1 5", "2 5\nexit 3");
    check("int main() { print(1) }", "1");
    check("function main() { if (true) return; return 1 }", "");
}

#[test]
fn the_only_function_runs_and_its_result_is_printed() {
    check_with("int base = 10\nfunction f(x): return base + x", "x=1", "11");
    check("int a[] = {4}; int *p = a\nfunction f(): return *p", "4");
    check("function f(x): return 2 * x\nint y = f(2)", "y = 4");
}

#[test]
fn an_entry_takes_the_place_of_main() {
    let text = "k = 2\nfunction scale(x): return k * x * 0.5\nint main() { scale(1); return 7 }";
    assert_eq!(run(text, Some("scale"), "1.5"), "1.5");
    assert_eq!(run(text, Some("main"), ""), "7");
    expect![[r#"
        there is no function `scael` to start at
          help: did you mean `scale`?
    "#]]
    .assert_eq(&show(text, &compile(text, Some("scael")).unwrap_err()));
}

#[test]
fn several_functions_alone_have_no_entry() {
    let program = program("int n = 1; function f() {} function g() {}", None);
    assert_eq!(program.module().declarations().entry(), None);
    assert_eq!(program.module().bodies().count(), 2);
}

#[test]
fn the_top_level_gives_way_to_a_function_of_its_name() {
    let program = program("function top(): return 1\ntop()", None);
    let names: Vec<_> =
        program.module().declarations().functions().map(|(_, it)| &**it.name()).collect();
    assert_eq!(names, ["top", "top.1"]);
}

#[test]
fn an_undeclared_array_cannot_be_given() {
    let program = program("A[i][0] = 1", None);
    let arguments =
        [("A", None), ("i", Some(Format::Decimal)), ("A_extent2", Some(Format::Decimal))];
    let arguments = Arguments::Named(arguments.map(|(name, format)| (name.into(), format)).into());
    assert_eq!(program.module().declarations().entry().unwrap().arguments(), &arguments);
}
