use altitude_machine::Host;
use expect_test::{Expect, expect};

#[track_caller]
fn check(body: &str, n: &str, expected: Expect) {
    let text = crate::function(body) + "\nentry f(c: bool, n: decimal) print decimal";
    let (module, mut output) = (altitude_ssa::parse(&text).unwrap(), Vec::new());
    expected.assert_eq(&match altitude_ssa::run(
        &module,
        Host::new(&mut output).with_args(["true", n]),
    ) {
        Ok(_) => String::from_utf8(output).unwrap().trim_end().into(),
        Err(stop) => format!("{stop} @ {}", &text[stop.span().start()..stop.span().end()]),
    });
}

#[test]
fn phis_read_their_operands_at_once() {
    let body = "in:; goto top
        top:; x: i32 = phi(in: 10, top: y); y: i32 = phi(in: 3, top: x); i: i32 = phi(in: n, top: j)
        j: i32 = i - 1; if j > 0 goto top else out
        out:; d: i32 = x - y; return d";
    check(body, "1", expect!["7"]);
    check(body, "2", expect!["-7"]);
}

#[test]
fn a_trap_names_its_place() {
    check(
        "x: i32 = 1 / n checked; return x",
        "0",
        expect!["trap: division by zero @ x: i32 = 1 / n checked"],
    );
}

#[test]
fn recursion_may_be_deep_but_not_endless() {
    let body = "if n == 0 goto done else more; done:; return 0
        more:; m: i32 = n - 1; r: i32 = call f(c, m); s: i32 = r + 1; return s";
    check(body, "100000", expect!["100000"]);
    check(
        body,
        "-1",
        expect!["trap: stack overflow: calls nest 1000000 deep @ r: i32 = call f(c, m)"],
    );
}
