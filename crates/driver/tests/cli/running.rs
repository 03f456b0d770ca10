//! `altitude run`.

use std::io::Read;
use std::process::{Command, Stdio};

use expect_test::expect;

use crate::{altitude, check, folder_with, outcome, root, transcript};

/// What the program gives, which must be the same at every altitude and level.
fn everywhere(text: &str, args: &str) -> String {
    let ways = ["--at hir", "--at lir -O0", "--at lir", "--at ssa -O0", "--at ssa --verify-each"];
    let outcomes = ways.map(|way| outcome(&format!("run a.src {way} -- {args}"), text));
    assert!(outcomes.iter().all(|other| *other == outcomes[0]), "{outcomes:#?}");
    outcomes[0].clone()
}

#[test]
fn the_result_of_main_is_the_exit_status() {
    assert_eq!(
        everywhere("int main(int n) { print(n); return n + 1; }", "n=41"),
        "41\n[exit 42]\n"
    );
}

#[test]
fn a_trap_follows_the_output_so_far_and_shows_the_calls() {
    let text = "function f(x):\n    return 1 / x\nprint(1)\nprint(f(0))";
    expect![[r#"
        1
        trap: division by zero
           ╭─[ a.src:2:12 ]
           │
         2 │     return 1 / x
           │            ──┬──
           │              ╰──── here
        ───╯
          in f, called at a.src:4:7
          in top
        [exit 4]
    "#]]
    .assert_eq(&everywhere(text, ""));
}

#[test]
fn recursion_may_be_deep_but_not_endless() {
    let text = "int down(int n) { if (n == 0) return 0; return down(n - 1) + 1; }";
    assert_eq!(everywhere(text, "100000"), "100000\n");
    let told = outcome("run a.src -- -1", text);
    assert!(told.starts_with("trap: stack overflow") && told.ends_with("[exit 4]\n"), "{told}");
}

#[test]
fn long_chains_and_sums_need_no_stack() {
    let arms: String =
        (0..5000).map(|arm| format!("if (x == {arm}) y = {arm} + 1; else ")).collect();
    assert_eq!(everywhere(&format!("{arms} y = 0;"), "4999"), "y = 5000\n");
    assert_eq!(everywhere(&["x"; 10_000].join(" + "), "2"), "20000\n");
}

#[test]
fn the_wrong_number_of_arguments_is_a_usage_error() {
    check(
        "run a.src -- 1",
        "a + b",
        expect![[r#"
        error: the program takes 2 arguments (a, b), but got 1
        [exit 2]
    "#]],
    );
}

#[test]
fn fuel_stops_a_loop_and_steps_are_counted() {
    let told = outcome("run a.src --fuel 1000", "while (true) {}");
    assert!(told.starts_with("trap: out of fuel") && told.ends_with("[exit 4]\n"), "{told}");
    check(
        "run a.src --count -- 1 2",
        "a + b",
        expect![[r#"
        3
        2 instructions
    "#]],
    );
}

#[test]
fn printed_ir_runs_as_the_source_does() {
    for (view, name) in [
        ("tac", "a.lir"),
        ("cfg", "a.lir"),
        ("opt-tac", "a.lir"),
        ("ssa", "a.ssa"),
        ("opt", "a.ssa"),
    ] {
        let text = altitude(&root(), &format!("pipeline examples/layout.src --emit {view}")).stdout;
        assert_eq!(outcome(&format!("run {name}"), text), "21 12 1.5 9 24\n", "{view}");
    }
}

#[test]
fn any_function_of_ir_text_can_be_the_entry() {
    let text = "function twice(x: f64) -> f64 {\n    y: f64 = x + x\n    return y\n}";
    assert_eq!(outcome("run a.ssa --entry twice -- x=1.25", text), "2.5\n");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = folder_with("a.src", "while (true) print(1)");
    let mut command = Command::new(env!("CARGO_BIN_EXE_altitude"));
    command
        .current_dir(&folder)
        .args(["run", "a.src"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 2]).unwrap();
    assert_eq!(transcript(&child.wait_with_output().unwrap()), "");
}
