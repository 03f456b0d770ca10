//! The builder's helpers, and the mistakes that must not pass.

use altitude_base::{BinOp, Comparison, Linkage, Scalar, Span, Type};
use altitude_hir::{Builder, Module, Stmt};
use altitude_machine::{Host, HostCall};
use expect_test::expect;

use crate::{int, local, number, program, returning};

fn outcome(module: &Module) -> String {
    let mut output = Vec::new();
    let length = |call: &mut HostCall<'_>| {
        let text = call.args()[0].word();
        let is_end = |&offset: &u64| call.memory().load(text + offset, Type::I8).unwrap() == 0;
        Ok((0..).find(is_end).map(|length| Scalar::int(Type::I32, length as i64)))
    };
    let host =
        Host::new(&mut output).with_function("length", length).with_function("lazy", |_| Ok(None));
    match altitude_hir::run(module, host) {
        Ok(_) => String::from_utf8(output).unwrap().trim_end().into(),
        Err(stop) => stop.to_string(),
    }
}

#[test]
fn an_integer_becomes_the_float_with_its_value() {
    let module = program(|b| {
        let [a, c] = [Type::F64, Type::F32].map(|repr| {
            let float = b.int(21, b.types().plain(repr));
            b.convert(float, int(b))
        });
        returning(b.binary(BinOp::Add, a, c))
    });
    assert_eq!(outcome(&module), "42");
}

#[test]
fn a_function_may_be_begun_inside_another() {
    let module = program(|b| {
        let (forty, result) = (number(b, 40), int(b));
        let ty = b.types_mut().function([result], result);
        let inner = b.declare_function("inner", ty);
        let x = b.begin(inner, [("x", Span::NONE)])[0];
        let x = b.var(x);
        let sum = crate::add(b, 2, x);
        let body = b.return_value(sum);
        b.end(body);
        let call = b.tail_call(inner, [forty]);
        vec![Stmt::Expr(call)]
    });
    assert_eq!(outcome(&module), "42");
}

#[test]
fn another_functions_variable_is_refused_though_its_index_fits() {
    let module = program(|b| {
        let (result, zero) = (int(b), number(b, 0));
        let outer = b.variable("outer", result);
        let ty = b.types_mut().function([result], result);
        let inner = b.declare_function("inner", ty);
        b.begin(inner, [("x", Span::NONE)]);
        let stolen = b.var(outer);
        let body = b.return_value(stolen);
        b.end(body);
        returning(zero)
    });
    expect!["error: in `inner`: the variable v0 belongs to another function"]
        .assert_eq(&outcome(&module));
}

#[test]
fn a_function_with_a_result_must_return_one() {
    expect!["error: in `main`: it must return `i32`, but returns nothing here"]
        .assert_eq(&outcome(&program(|_| vec![Stmt::Return(None)])));
}

#[test]
fn a_tail_call_must_give_the_callers_result() {
    let module = program(|b| {
        let void = b.types().void();
        let ty = b.types_mut().function([], void);
        let other = b.declare_function("other", ty);
        b.declarations_mut().function_mut(other).set_linkage(Linkage::Import);
        vec![Stmt::Expr(b.tail_call(other, []))]
    });
    expect![
        "error: in `main`: the callee of a tail call must have the same result type as its caller"
    ]
    .assert_eq(&outcome(&module));
}

#[test]
fn what_never_ends_fits_any_type() {
    let run = |limit| {
        outcome(&program(|b| {
            let (x, start, limit) = (local(b, "x"), number(b, 1), number(b, limit));
            let (start, doubled) = (b.assign(x, start), b.checked(BinOp::Add, x, x));
            let (step, goes_on) = (b.assign(x, doubled), b.compare(Comparison::Lt, x, limit));
            let step = b.evaluate(step);
            let doubling = b.while_loop(goes_on, step);
            let (is_exact, stop) = (b.compare(Comparison::Eq, x, limit), b.trap("no power of two"));
            let result = b.conditional(is_exact, x, stop);
            vec![Stmt::Expr(start), Stmt::Block(vec![doubling]), Stmt::Return(Some(result))]
        }))
    };
    expect!["64, trap: no power of two, trap: integer overflow"]
        .assert_eq(&[64, 65, i32::MAX.into()].map(run).join(", "));
}

fn call_host(b: &mut Builder, name: &str) -> Vec<Stmt> {
    let (text, result) = (b.string("größe"), int(b));
    let pointer = b.ty(text);
    let ty = b.types_mut().function([pointer], result);
    let import = b.declare_function(name, ty);
    b.declarations_mut().function_mut(import).set_linkage(Linkage::Import);
    returning(b.call(import, [text]))
}

#[test]
fn a_host_function_reads_a_string_and_must_give_what_it_is_declared_to() {
    assert_eq!(outcome(&program(|b| call_host(b, "length"))), "7");
    expect!["error: the host's `lazy` gave nothing, but is declared to give i32"]
        .assert_eq(&outcome(&program(|b| call_host(b, "lazy"))));
}
