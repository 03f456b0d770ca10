//! Any control flow as `if` and `while`: what common shapes become, and how large the worst get.

use std::fmt::Write;

use altitude_lir as lir;
use altitude_machine::Host;
use altitude_stack::{Module, Target, lower, print, run, schedule};
use expect_test::{Expect, expect};

use crate::nesting;

/// `body` as that of a function of `x`, and its graph.
fn modules(body: &str) -> (lir::Module, Module) {
    let text = format!(
        "function f(x: i32) -> i32 {{\nvar y: i32\ny = 0\n{body}\n}}\nentry f(x: decimal) print decimal"
    );
    let flat = lir::parse(&text).unwrap();
    let signature = |id| flat.declarations().function(id).signature();
    let graphs = flat.map(|id, it| lower(&altitude_ssa::construct(it), signature(id)).unwrap());
    (flat, graphs)
}

fn check(body: &str, expected: Expect) {
    let text = print(&modules(body).1).to_string();
    expected.assert_eq(&text[..text.rfind('}').unwrap() + 1]);
}

#[test]
fn early_returns_need_no_flag() {
    check(
        "if x > 9 goto high\nif x < 0 goto low\nreturn x\nhigh:\nreturn 9\nlow:\nreturn 0",
        expect![[r#"
            function f(x: i32) -> i32 {
                t1: bool = x > 9
                t4: i32 = if t1 {
                    yield 9
                } else {
                    t2: bool = x < 0
                    t3: i32 = if t2 {
                        yield 0
                    } else {
                        yield x
                    }
                    yield t3
                }
                return t4
            }"#]],
    );
}

#[test]
fn a_loop_goes_on_by_its_own_test() {
    check(
        "again:\nif x <= 0 goto done\ny = y + x\nx = x - 1\ngoto again\ndone:\nreturn y",
        expect![[r#"
            function f(x.0: i32) -> i32 {
                x.4: i32, y.3: i32 = do (x.1: i32 = x.0, y.0: i32 = 0) {
                    t1: bool = x.1 <= 0
                    t2: bool = !t1
                    x.3: i32, y.2: i32 = if t1 {
                        yield x.1, y.0
                    } else {
                        y.1: i32 = y.0 + x.1
                        x.2: i32 = x.1 - 1
                        yield x.2, y.1
                    }
                    yield x.3, y.2
                } while t2
                return y.3
            }"#]],
    );
}

#[test]
fn a_shared_arm_is_not_copied() {
    check(
        "if x < 0 goto no\nif x > 9 goto no\ny = x * x\ngoto end\nno:\ny = x / 3\nend:\nreturn y",
        expect![[r#"
            function f(x: i32) -> i32 {
                t1: bool = x < 0
                t3: bool, y.2: i32 = if t1 {
                    yield true, undef(i32)
                } else {
                    t2: bool = x > 9
                    y.1: i32 = if t2 {
                        yield undef(i32)
                    } else {
                        y.0: i32 = x * x
                        yield y.0
                    }
                    yield t2, y.1
                }
                y.4: i32 = if t3 {
                    y.3: i32 = x / 3
                    yield y.3
                } else {
                    yield y.2
                }
                return y.4
            }"#]],
    );
}

#[test]
fn what_follows_a_check_stays_outside_it() {
    check(
        "if x != 0 goto fine\ntrap \"zero\"\nfine:\ny = 9 / x\nreturn y",
        expect![[r#"
        function f(x: i32) -> i32 {
            t1: bool = x != 0
            if t1 {
            } else {
                trap "zero"
            }
            y: i32 = 9 / x
            return y
        }"#]],
    );
}

#[test]
fn a_loop_with_two_entries_gets_one() {
    check(
        "if x > 5 goto b\na:\ny = y + x\nb:\nx = x - 1\nif x > 0 goto a\nreturn y",
        expect![[r#"
            function f(x.0: i32) -> i32 {
                t1: bool = x.0 > 5
                t2: i32 = if t1 {
                    yield 1
                } else {
                    yield 0
                }
                x.4: i32, y.3: i32, t9: i32 = do (x.1: i32 = x.0, y.0: i32 = 0, t3: i32 = t2) {
                    t4: bool = t3 < 1
                    y.2: i32, t7: i32, t8: bool, x.3: i32 = if t4 {
                        y.1: i32 = y.0 + x.1
                        yield y.1, 1, true, x.1
                    } else {
                        x.2: i32 = x.1 - 1
                        t5: bool = x.2 > 0
                        t6: i32 = if t5 {
                            yield 0
                        } else {
                            yield t3
                        }
                        yield y.0, t6, t5, x.2
                    }
                    yield x.3, y.2, t7
                } while t8
                return y.3
            }"#]],
    );
}

/// Checks that the function of `size` parts behaves, stays shallow, and grows linearly.
fn check_growth(function: impl Fn(usize) -> String) {
    let lengths = [200, 400].map(|size| {
        let (flat, graphs) = modules(&function(size));
        for (x, target) in
            ["3", "150"].into_iter().zip([Target::with_reach(16), Target::without_reach()])
        {
            let (mut expected, mut found) = (Vec::new(), Vec::new());
            lir::run(&flat, Host::new(&mut expected).with_args([x])).unwrap();
            run(&graphs, target, Host::new(&mut found).with_args([x]).with_fuel(1 << 26)).unwrap();
            assert_eq!(found, expected);
        }
        let code = schedule(graphs.bodies().next().unwrap().1, Target::with_reach(16));
        assert!(nesting(&code) <= 130, "{}", nesting(&code));
        code.instructions().len()
    });
    assert!(lengths[1] < lengths[0] * 5 / 2, "{lengths:?}");
}

fn repeat(parts: impl Iterator<Item = usize>, part: impl Fn(usize) -> String) -> String {
    parts.fold(String::new(), |mut text, number| {
        _ = writeln!(text, "{}", part(number));
        text
    })
}

#[test]
fn a_long_chain_of_returns_stays_shallow() {
    check_growth(|size| {
        repeat(0..size, |n| format!("y = y + {n}\nif x != {n} goto l{n}\nreturn y\nl{n}:"))
            + "return 0"
    });
}

#[test]
fn deep_loops_stay_shallow() {
    check_growth(|size| {
        let heads = repeat(0..size, |n| format!("l{n}:\ny = y + {n}"));
        let tail = |n| format!("x = x - 1\nif x == {} goto l{n}", -7 * n as i32 % 300);
        heads + &repeat((0..size).rev(), tail) + "return y"
    });
}

#[test]
fn a_tangle_of_jumps_is_not_copied() {
    check_growth(|size| {
        let cases = Vec::from_iter((0..size).map(|n| format!("{n}: l{n}"))).join(", ");
        let part = |n| {
            let (far, near) = ((n * 37 + 11) % size, (n + size - 3) % size);
            format!(
                "l{n}:\ny = y + {n}\nx = x - 1\nif x < 0 goto end\nswitch x ({}: l{near}, {n}: l{far}) else m{n}\nm{n}:",
                n + 1
            )
        };
        format!("switch x ({cases}) else end\n{}end:\nreturn y", repeat(0..size, part))
    });
}
