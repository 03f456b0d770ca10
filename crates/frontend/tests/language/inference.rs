//! The types that a program leaves out.

use altitude_hir::SymbolKind;

use crate::program;

/// Checks the types of the top-level names, functions included.
#[track_caller]
fn check(text: &str, expected: &str) {
    let program = program(text, None);
    let (table, types) = (program.symbols(), program.module().types());
    let symbols = table.symbols(table.root()).filter(|symbol| symbol.kind() != SymbolKind::Record);
    let shown: Vec<_> =
        symbols.map(|it| format!("{}: {}", it.name(), types.display(it.ty(), None))).collect();
    assert_eq!(shown.join("; "), expected);
}

#[test]
fn a_variable_covers_all_that_it_is_given() {
    check("var x = 2.5; c = 'c'; b = x > 1; var n", "x: float; c: char; b: bool; n: int");
    check("s = 0; t = s; s += 0.5; l = 1; l = 1L", "s: float; t: float; l: long");
    check("x = 1; p = null; p = &x; x = 0.5; y = *p", "x: float; p: float*; y: float");
}

#[test]
fn parameters_come_from_callers_and_results_from_returns() {
    check(
        "f(1); f(2.5)\nfunction f(x): return g(x)\nfunction g(y): return y",
        "f: float(float); g: float(float)",
    );
    check("function f(x): print(x)\nf(true)", "f: void(bool)");
    check("record P { long n } P p; function f(q): return q->n\nf(&p)", "p: P; f: long(P*)");
}

#[test]
fn null_takes_after_the_pointer_beside_it() {
    check(
        "function f(p): return *(true ? null : p) + *(true ? 0 : p)\nlong n; f(&n)",
        "f: long(long*); n: long",
    );
}

#[test]
fn recursion() {
    check(
        "function f(n): return n < 1 ? 0.5 : g(n - 1)\nfunction g(n): return f(n) + 1",
        "f: float(int); g: float(int)",
    );
    check("function f(): return f()", "f: int()");
}

#[test]
fn an_array_goes_to_an_untyped_parameter_with_its_subscripts() {
    check(
        "float a[2][3]; function f(m): return m[1][2]\nf(a)",
        "a: float[2][3]; f: float(float[3]*)",
    );
    check("int a[1..3]; function f(m): return m[1]\nf(a)", "a: int[1..3]; f: int(int[1..3]*)");
}

#[test]
fn what_comes_from_outside_is_typed_by_its_uses() {
    check("function area(r): return r * r * 3.14", "area: float(float)");
    check(
        "function power(x, n): return n == 0 ? 1.0 : x * power(x, n - 1)",
        "power: float(float, int)",
    );
    check("function f(p, q): return p and not q", "f: bool(bool, bool)");
    check("function f(c): return c >= 'a' and c <= 'z'", "f: bool(char)");
    check("function f(p): return p != 0 ? *p : 0", "f: int(int*)");
    check("while (x < 10.5) x = x + 1", "x: float");
    check("while (n) n--", "n: int");
}

#[test]
fn a_use_reaches_back_through_variables_and_calls() {
    check(
        "function half(v): return v / 2.0\nt = x; half(t)",
        "half: float(float); t: float; x: float",
    );
    check("if (a < b) y = b * 0.5", "a: float; b: float; y: float");
}

#[test]
fn what_has_to_be_an_integer_stays_one() {
    check("float a[9]; k = i + 1; a[k] = i * 0.5", "a: float[9]; k: int; i: int");
    check("function f(n): return n % 2 + n * 0.5", "f: float(int)");
    check("int y = x; z = x * 2L", "y: int; x: int; z: long");
}

#[test]
fn an_undeclared_array_is_typed_by_its_elements() {
    check("A[B[0]] = B[1] * 0.5", "A: float[]* restrict; B: int[]* restrict");
}

#[test]
fn the_order_of_functions_does_not_matter() {
    let functions = [
        "function a(x): return b(x) + 1\n",
        "function b(y): return c(y, 1L)\n",
        "function c(z, w): return z * w\n",
    ];
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let text = order.map(|index| functions[index]).concat() + "a(2.5)";
        let types = ["a: float(float)", "b: float(float)", "c: float(float, long)"];
        check(&text, &order.map(|index| types[index]).join("; "));
    }
}
