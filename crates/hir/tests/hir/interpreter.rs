use altitude_base::{BinOp, Comparison, Mode, Span};
use altitude_hir::{Builder, Case, Dimension, Extent, Module, Order, Stmt, Switch};
use altitude_machine::Host;
use expect_test::{Expect, expect};

use crate::{
    add, block, here, int, local, located, number, program, program_in, returning, sequence,
};

fn outcome(module: &Module) -> String {
    let mut output = Vec::new();
    match altitude_hir::run(module, Host::new(&mut output).with_fuel(20_000_000)) {
        Ok(_) => String::from_utf8(output).unwrap().trim_end().into(),
        Err(stop) => located(&stop, stop.span()),
    }
}

#[track_caller]
fn check(body: impl FnOnce(&mut Builder) -> Vec<Stmt>, expected: Expect) {
    expected.assert_eq(&outcome(&program(body)));
}

#[test]
fn operands_are_evaluated_from_left_to_right() {
    // x = 1; x - (x = 10)
    let body = |b: &mut Builder| {
        let (x, one, ten) = (local(b, "x"), number(b, 1), number(b, 10));
        let (start, change) = (b.assign(x, one), b.assign(x, ten));
        vec![Stmt::Expr(start), Stmt::Return(Some(b.binary(BinOp::Sub, x, change)))]
    };
    check(body, expect!["-9"]);
}

#[test]
fn a_postfix_assignment_gives_the_previous_value() {
    // x = 3; x++ * x
    let body = |b: &mut Builder| {
        let (x, three) = (local(b, "x"), number(b, 3));
        let (start, previous) = (b.assign(x, three), b.previous(x));
        let more = add(b, 1, previous);
        let step = b.assign_postfix(x, more);
        vec![Stmt::Expr(start), Stmt::Return(Some(b.binary(BinOp::Mul, step, x)))]
    };
    check(body, expect!["12"]);
}

#[test]
fn a_jump_out_of_an_expression_drops_its_operands() {
    // 100 + ({ do 1 + ({ jump; 2 }) while (false); out: 5 })
    let jumps: [fn(_) -> _; 3] = [|_| Stmt::Break, |_| Stmt::Continue, Stmt::Goto];
    for jump in jumps {
        let body = |b: &mut Builder| {
            let out = b.label("out");
            let inner = sequence(b, [jump(out)], 2);
            let abandoned = add(b, 1, inner);
            let once = Stmt::DoWhile { body: b.stmt(Stmt::Expr(abandoned)), test: b.bool(false) };
            let outer = sequence(b, [once, Stmt::Label(out)], 5);
            returning(add(b, 100, outer))
        };
        check(body, expect!["105"]);
    }
}

#[test]
fn a_jump_out_of_an_assignment_forgets_its_target() {
    // x = ({ do y = ({ break; 2 }) while (false); 5 }); x
    let body = |b: &mut Builder| {
        let (x, y, inner) = (local(b, "x"), local(b, "y"), sequence(b, [Stmt::Break], 2));
        let abandoned = b.assign(y, inner);
        let once = Stmt::DoWhile { body: b.stmt(Stmt::Expr(abandoned)), test: b.bool(false) };
        let outer = sequence(b, [once], 5);
        vec![Stmt::Expr(b.assign(x, outer)), Stmt::Return(Some(x))]
    };
    check(body, expect!["5"]);
}

#[test]
fn a_switch_takes_ranges_and_falls_through() {
    let chosen = |value| {
        outcome(&program(|b| {
            let [low, high, other] = ["low", "high", "other"].map(|name| b.label(name));
            let (x, zero, value) = (local(b, "x"), number(b, 0), number(b, value));
            let [one, ten, hundred] = [1, 10, 100].map(|step| {
                let sum = add(b, step, x);
                Stmt::Expr(b.assign(x, sum))
            });
            let label = Stmt::Label;
            let body =
                block(b, [label(low), one, label(high), ten, Stmt::Break, label(other), hundred]);
            let cases = vec![Case::new(5, 900, high), Case::new(-1, -1, low)];
            let switch = Stmt::Switch(Switch::new(value, cases, Some(other), body).into());
            vec![Stmt::Expr(b.assign(x, zero)), switch, Stmt::Return(Some(x))]
        }))
    };
    assert_eq!([-1, 4, 5, 900, 901].map(chosen), ["11", "100", "10", "10", "100"]);
}

#[test]
fn traps_name_their_place() {
    let division = |b: &mut Builder| {
        let zero = number(b, 0);
        let quotient = b.at(here()).binary_in(Mode::Checked, BinOp::Div, zero, zero);
        b.at(Span::NONE);
        returning(quotient)
    };
    check(division, expect!["trap: division by zero (here)"]);

    let below_the_bound = |b: &mut Builder| {
        let (element, dimension) = (int(b), Dimension::new(1, Extent::Fixed(3)));
        let ty = b.types_mut().array(element, [dimension], Order::RowMajor);
        let array = b.variable("a", ty);
        let (array, zero) = (b.var(array), number(b, 0));
        let element = b.at(here()).index(array, [zero]);
        b.at(Span::NONE);
        returning(element)
    };
    check(
        below_the_bound,
        expect![
            "trap: out of bounds: read of 4 bytes at offset -4 in an object of 12 bytes (here)"
        ],
    );

    let explicit = |b: &mut Builder| {
        b.at(here());
        vec![Stmt::Trap("no way".into())]
    };
    check(explicit, expect!["trap: no way (here)"]);
}

/// `depth(start)`, where `depth(n)` is `n == 0 ? 0 : 1 + depth(n - 1)`.
fn recursion(start: i64) -> String {
    let mut b = Builder::new();
    let int = int(&b);
    let ty = b.types_mut().function([int], int);
    let depth = b.declare_function("depth", ty);
    let n = b.begin(depth, [("n", Span::NONE)])[0];
    let (n, zero) = (b.var(n), number(&mut b, 0));
    let (done, less) = (b.compare(Comparison::Eq, n, zero), add(&mut b, -1, n));
    let call = b.at(here()).call(depth, [less]);
    let more = add(b.at(Span::NONE), 1, call);
    let result = b.conditional(done, zero, more);
    let body = block(&mut b, returning(result));
    b.end(body);
    outcome(&program_in(b, |b| {
        let start = number(b, start);
        returning(b.call(depth, [start]))
    }))
}

#[test]
fn recursion_may_be_deep_but_not_endless() {
    assert_eq!(recursion(100_000), "100000");
    expect!["trap: stack overflow: calls nest 1000000 deep (here)"].assert_eq(&recursion(-1));
}

#[test]
fn very_deep_trees_verify_print_and_run() {
    let module = program(|b| {
        let zero = number(b, 0);
        let sum = (0..20_000).fold(zero, |sum, _| add(b, 1, sum));
        let nest = |inner, _| Stmt::If { test: b.bool(true), then: b.stmt(inner), otherwise: None };
        vec![(0..20_000).fold(Stmt::Return(Some(sum)), nest)]
    });
    assert_eq!(outcome(&module), "20000");
    assert!(altitude_hir::print(&module).to_string().lines().all(|line| line.len() < 120));
}
