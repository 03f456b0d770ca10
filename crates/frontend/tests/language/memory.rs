//! Arrays, records and pointers.

use crate::check;

#[test]
fn bounds_and_order_decide_where_an_element_lies() {
    check("int a[-1..1][2..3]; print(&a[1][3] - &a[-1][2], &a[0][2] - &a[-1][2])", "5 2");
    check("column_major int a[-1..1][2..3]; int *p = a; print(&a[-1][3] - p, &a[0][2] - p)", "3 1");
}

#[test]
fn sizes_follow_natural_alignment() {
    check(
        "record R { char c; long l; bool b } print(sizeof(R), sizeof(R*), sizeof(int[3]), sizeof(record R))",
        "24 8 12 24",
    );
    check("x = 1; print(sizeof(x++), x)", "4 1");
}

#[test]
fn initializers() {
    check("int a[2][3] = {{1, 2}, {4},}; print(a[0][1], a[0][2], a[1][0])", "2 0 4");
    check("float a[][2] = {1, 2, 3}; print(sizeof a, a[1][0], a[1][1])", "32 3 0");
    check(
        "column_major int a[1..2][1..2] = {{1, 2},\n {3, 4}}; int *p = a; print(a[1][2], p[1])",
        "2 3",
    );
    check(
        "record P { char c; int v[2] } P p = {'x', {1, 2}}; P all[] = {p, {'y'}}; print(all[0].v[1], all[1].c)",
        "2 y",
    );
}

#[test]
fn constant_initializers_need_no_code() {
    let data = "record P { char c; float x } P ps[2] = {{'a', 1}, {'b', -2.5}}; long n = 2 * 3; int *p = null\n";
    check(
        &format!("{data}function main(): print(ps[1].c, ps[0].x, ps[1].x, n, !p)"),
        "b 1 -2.5 6 true",
    );
}

#[test]
fn records_are_values() {
    check(
        "record P { int x } function f(P p) -> P { p.x++; return p } P a; b = f(a); a = f(b); print(b.x, f(a).x)",
        "1 3",
    );
}

#[test]
fn records_point_to_each_other() {
    check(
        "record A { B *b } record B { A *a; int n } A a; B b = {&a, 7}; a.b = &b; print(a.b->a->b->n, b.a != NULL)",
        "7 true",
    );
}

#[test]
fn pointer_arithmetic() {
    check(
        "long a[] = {1, 2, 3}; p = a + 2; p--; print(*p, *(1 + p), *(p - 1), p - a, p > a, p == 0)",
        "2 3 1 1 true false",
    );
    check("int a[] = {1, 2, 3}; p = a; i = 0; print(*((i = 1) + (p += i)))", "3");
    check("int x = 258; void *v = &x; int *p = v; print((int) *(char*) p)", "2");
}

#[test]
fn an_array_of_pointers_takes_both_subscripts() {
    check(
        "int a[2][2] = {1, 2, 3, 4}; int *rows[] = {a[1], a[0]}; print(rows[0][1], (*a)[1])",
        "4 2",
    );
}

#[test]
fn arrays_are_passed_by_reference() {
    check(
        "void f(int a[], int *p) { a[0] = 1; p[1] = 2 } int a[2]; f(a, a); print(a[0], a[1])",
        "1 2",
    );
    check(
        "function f(int a[][2]): return a[1][0]\nint a[3][2] = {1, 2, 3, 4, 5}; print(f(a), f(&a[1]))",
        "3 5",
    );
}

#[test]
fn extents_may_be_known_only_at_run_time() {
    let call = "\nint a[2][3] = {1, 2, 3, 4, 5, 6}; f(a, 3)";
    check(&format!("function f(int a[2][n], int n): return a[1][0]{call}"), "4");
    check(&format!("function f(int a[1..2][-1..n - 2], n): return a[2][-1]{call}"), "4");
    check(
        &format!(
            "function f(a[][n], n): return g(n, a)\nint g(int m, int b[][m]): return b[1][1]{call}"
        ),
        "5",
    );
}

#[test]
fn an_extent_keeps_the_value_that_it_had_on_entry() {
    let call = "\nint a[2][3] = {1, 2, 3, 4, 5, 6}; f(3, a)";
    check(&format!("function f(int n, int a[][n]) {{ n = 1; return a[1][0] }}{call}"), "4");
    check(&format!("function f(int n, int a[][n]) {{ *&n = 1; return a[1][0] }}{call}"), "4");
}
