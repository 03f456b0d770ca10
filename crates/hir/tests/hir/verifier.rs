use altitude_base::{
    BinOp, Comparison, Conversion, FuncId, GlobalId, Id, Intrinsic, Span, Type, UnOp,
};
use altitude_hir::{Builder, Case, Expr, ExprId, Label, Order, Stmt, StmtId, Switch, VarId};
use expect_test::{Expect, expect};

use crate::{block, here, int, local, located, number, program, sequence};

/// Checks the fault of the statement that `misuse` makes, from an `int` variable and `true`.
#[track_caller]
fn check(misuse: impl FnOnce(&mut Builder, ExprId, ExprId) -> Stmt, expected: Expect) {
    let module = program(|b| {
        let (x, yes) = (local(b, "x"), b.bool(true));
        let stmt = misuse(b.at(here()), x, yes);
        let stmt = b.stmt(stmt);
        b.at(Span::NONE);
        vec![Stmt::Block(vec![stmt])]
    });
    let fault = altitude_hir::verify(&module).unwrap_err();
    expected.assert_eq(&located(fault.message().trim_start_matches("in `main`: "), fault.span()));
}

#[track_caller]
fn check_value(misuse: impl FnOnce(&mut Builder, ExprId, ExprId) -> ExprId, expected: Expect) {
    check(|b, x, yes| Stmt::Expr(misuse(b, x, yes)), expected);
}

#[test]
fn operands_of_the_wrong_type() {
    check_value(
        |b, x, yes| b.binary(BinOp::Add, x, yes),
        expect!["the operands of `+` are `i32` and `bool`, but must have one type (here)"],
    );
    check_value(|b, _, yes| b.unary(UnOp::Neg, yes), expect!["`-` does not take `bool` (here)"]);
    check_value(
        |b, _, yes| b.compare(Comparison::Lt, yes, yes),
        expect!["`<` does not take `bool` (here)"],
    );
    check_value(
        |b, x, _| b.and(x, x),
        expect!["the left operand of `and` is `i32`, and not a bool (here)"],
    );
    check_value(
        |b, x, yes| b.conditional(yes, x, yes),
        expect!["the arms of `?:` are `i32` and `bool`, but must have one type (here)"],
    );
    check_value(
        |b, x, _| b.intrinsic(Intrinsic::Free, [x]),
        expect!["`free` does not take (`i32`) (here)"],
    );
    check_value(
        |b, _, yes| b.expr(Expr::Convert(Conversion::Bits, yes), int(b)),
        expect!["there is no conversion `Bits` from `bool` to `i32` (here)"],
    );
    check_value(
        |b, x, _| b.call_pointer(x, []),
        expect!["the callee is `i32`, and not a pointer to a function (here)"],
    );
}

#[test]
fn nodes_of_the_wrong_type() {
    check_value(
        |b, _, _| b.constant(1.5, int(b)),
        expect!["the constant 1.5 is an `f64`, and not `i32` (here)"],
    );
    check_value(
        |b, _, _| b.expr(Expr::Zero, int(b)),
        expect!["a zero aggregate is only for assignments and declarations (here)"],
    );
    let valueless = |b: &mut Builder, _, _| {
        let first = block(b, []);
        b.expr(Expr::Sequence(first, None), int(b))
    };
    check_value(valueless, expect!["a sequence without a value is not `i32` (here)"]);
    let printed_array = |b: &mut Builder, _, _| {
        let int = int(b);
        let array = b.types_mut().array(int, [2.into()], Order::RowMajor);
        b.expr(Expr::Intrinsic(Intrinsic::print([]).into(), [].into()), array)
    };
    check_value(printed_array, expect!["`print` does not give `i32[2]` (here)"]);
}

#[test]
fn places() {
    check_value(
        |b, x, _| b.deref(x),
        expect!["only a pointer can be followed, and this is `i32` (here)"],
    );
    check_value(
        |b, x, _| b.index(x, [x]),
        expect!["`i32` is no array, and no pointer to something of known size (here)"],
    );
    check_value(
        |b, x, _| b.field(x, 0),
        expect!["`i32` has 0 fields, and none at position 0 (here)"],
    );
    check_value(|b, _, yes| b.address_of(yes), expect!["only a place has an address (here)"]);
    check_value(|b, _, yes| b.assign(yes, yes), expect!["the target of `=` is not a place (here)"]);
    check_value(
        |b, x, yes| b.assign(x, yes),
        expect!["the target of `=` is `i32`, but the value is `bool` (here)"],
    );
    check_value(|b, x, _| b.previous(x), expect!["no assignment has this previous value (here)"]);
    let before_it_exists = |b: &mut Builder, _, _| {
        let later = b.expr(Expr::Var(VarId::new(1)), int(b));
        let address = b.address_of(later);
        local(b, "later");
        address
    };
    check_value(before_it_exists, expect!["only a place has an address (here)"]);
}

#[test]
fn a_node_that_is_both_target_and_value_is_checked_as_each() {
    // x = (int) (p[previous] = p[previous]), where `p` points to bools
    let misuse = |b: &mut Builder, x, yes| {
        let element = b.ty(yes);
        let pointer = b.types_mut().pointer(element);
        let (pointer, previous) = (b.zero(pointer), b.previous(x));
        let place = b.index(pointer, [previous]);
        let inner = b.assign(place, place);
        let value = b.convert(inner, int(b));
        b.assign(x, value)
    };
    check_value(misuse, expect!["no assignment has this previous value (here)"]);
}

#[test]
fn ids_from_elsewhere() {
    check(
        |_, _, _| Stmt::Expr(ExprId::new(99)),
        expect!["an expression of another function (here)"],
    );
    check(
        |_, _, _| Stmt::Block(vec![StmtId::new(99)]),
        expect!["a statement of another function (here)"],
    );
    check(
        |_, _, _| Stmt::Label(Label::new(99)),
        expect!["a label stands in two places, or belongs to another function (here)"],
    );
    check(
        |_, _, _| Stmt::Declare(VarId::new(99), None),
        expect!["the variable v99 belongs to another function (here)"],
    );
    check_value(
        |b, _, _| b.var(VarId::new(99)),
        expect!["the variable v99 belongs to another function (here)"],
    );
    check_value(|b, _, _| b.global(GlobalId::default()), expect!["an undeclared global (here)"]);
    check_value(|b, _, _| b.call(FuncId::default(), []), expect!["an undeclared function (here)"]);
    check_value(
        |b, _, _| b.unary(UnOp::Neg, ExprId::new(2)),
        expect!["an expression contains itself (here)"],
    );
}

#[test]
fn statements() {
    check(|_, _, _| Stmt::Break, expect!["`break` outside a loop or switch (here)"]);
    check(|_, _, _| Stmt::Continue, expect!["`continue` outside a loop (here)"]);
    check(
        |_, _, yes| Stmt::Return(Some(yes)),
        expect!["it must return `i32`, but returns `bool` here (here)"],
    );
    check(
        |b, x, _| Stmt::DoWhile { body: block(b, []), test: x },
        expect!["the test is `i32`, and not a bool (here)"],
    );
    check(
        |b, _, _| Stmt::Block(vec![block(b, []); 2]),
        expect!["a statement stands in two places (here)"],
    );
    check(
        |b, _, _| Stmt::Declare(b.variable("v", b.types().void()), None),
        expect!["a variable needs a type of fixed size (here)"],
    );
}

#[test]
fn cases_that_overlap_or_do_not_fit() {
    for ranges in [[(0, 5), (5, 6)], [(0, 0), (3, 2)], [(0, 0), (1, 1 << 31)]] {
        let switch = |b: &mut Builder, x, _| {
            let label = b.label("case");
            let cases = ranges.map(|(low, high)| Case::new(low, high, label)).into();
            Stmt::Switch(Switch::new(x, cases, None, b.stmt(Stmt::Label(label))).into())
        };
        check(switch, expect!["the cases overlap, or do not fit the value (here)"]);
    }
}

#[test]
fn jumps_that_do_not_land() {
    check(
        |b, _, _| Stmt::Goto(b.label("nowhere")),
        expect!["a jump to a label that is missing, or inside an expression (here)"],
    );
    let goto = |b: &mut Builder, _, _| {
        let inside = b.label("inside");
        let value = sequence(b, [Stmt::Label(inside)], 0);
        Stmt::Block(vec![block(b, [Stmt::Expr(value), Stmt::Goto(inside)])])
    };
    check(goto, expect!["a jump to a label that is missing, or inside an expression (here)"]);
    let switch = |b: &mut Builder, x, _| {
        let inside = b.label("inside");
        let value = sequence(b, [Stmt::Label(inside)], 0);
        Stmt::Switch(Switch::new(x, vec![], Some(inside), b.stmt(Stmt::Expr(value))).into())
    };
    check(switch, expect!["a jump to a label that is missing, or inside an expression (here)"]);
}

#[test]
fn calls_and_signatures() {
    let surplus = |b: &mut Builder, _, _| {
        let (main, one) = (b.declarations().find_function("main").unwrap(), number(b, 1));
        b.call(main, [one])
    };
    check_value(surplus, expect!["`main` takes 0 arguments, but is given 1 (here)"]);
    let bodiless = |b: &mut Builder, x, _| {
        let result = b.types().plain(Type::F64);
        let ty = b.types_mut().function([], result);
        b.declare_function("later", ty);
        x
    };
    check_value(bodiless, expect!["`later` has no body (here)"]);

    let mut b = Builder::new();
    let (void, undefined) = (b.types().void(), b.types_mut().declare_record("Undefined"));
    let ty = b.types_mut().function([undefined], void);
    let function = b.declare_function("f", ty);
    b.begin(function, [("r", Span::NONE)]);
    let body = block(&mut b, []);
    b.end(body);
    expect!["in `f`: the parameters or the result do not fit the signature"]
        .assert_eq(altitude_hir::verify(&b.finish()).unwrap_err().message());
}
