//! Functions, and what they see.

use crate::{check, check_with};

#[test]
fn functions_come_in_any_order() {
    check(
        "print(even(10))\nbool even(int n) { return n == 0 or odd(n - 1) }\nfunction odd(n) return n != 0 and even(n - 1)",
        "true",
    );
}

#[test]
fn functions_share_the_variables_of_the_top_level() {
    check("function bump(): n += step\nint n; step = 2; bump(); bump()", "n = 4\nstep = 2");
}

#[test]
fn a_fragment_keeps_its_loop_variables_to_itself() {
    check("function f():\n  for (i = 0; i < 9; i++);\nfor (i = 0; i < 2; i++) f()", "i = 2");
}

#[test]
fn a_first_assignment_makes_a_variable_of_the_whole_function() {
    let text = "function f(c):\n  if c > 0: y = 1\n  return y";
    check_with(text, "1", "1");
    check_with(text, "0", "0");
}

#[test]
fn a_variable_may_have_the_name_of_a_function() {
    check("function max(a, b): return a > b ? a : b\nmax = max(1, 2)", "max = 2");
}

#[test]
fn an_endless_loop_does_not_reach_the_end() {
    check("int f() { while (true) { while (1) break; return 1 } }", "1");
    check("int f() { do { return 1 } while (false) }", "1");
    check("int f() { for (;;) { return 1; break } }", "1");
}
