use altitude_base::{Access, BinOp, Comparison, Conversion, Type};
use altitude_hir::{Builder, Expr, ExprId, Stmt};
use altitude_machine::Host;

use crate::{int, number, program};

fn convert(b: &mut Builder, how: Conversion, value: i64) -> ExprId {
    let value = number(b, value);
    b.expr(Expr::Convert(how, value), b.types().plain(Type::I32x4))
}

#[test]
fn vectors_pass_through_variables_and_operators() {
    // v = ramp(-1); v *= splat(10); w = v < splat(5) ? v : ramp(100), which is -10, 0, 102, 103.
    for (how, expected) in [
        (Conversion::Lane(0), "-10\n"),
        (Conversion::Lane(1), "0\n"),
        (Conversion::Lane(3), "103\n"),
        (Conversion::Signs, "1\n"),
    ] {
        let module = program(|b| {
            let variable = b.variable("v", b.types().plain(Type::I32x4));
            let (v, start) = (b.var(variable), convert(b, Conversion::Ramp, -1));
            let (previous, ten) = (b.previous(v), convert(b, Conversion::Splat, 10));
            let product = b.binary(BinOp::Mul, previous, ten);
            let (five, other) =
                (convert(b, Conversion::Splat, 5), convert(b, Conversion::Ramp, 100));
            let mask = b.compare(Comparison::Lt, v, five);
            let chosen = b.conditional(mask, v, other);
            vec![
                Stmt::Declare(variable, Some(start)),
                Stmt::Expr(b.assign(v, product)),
                Stmt::Return(Some(b.expr(Expr::Convert(how, chosen), int(b)))),
            ]
        });
        let mut output = Vec::new();
        altitude_hir::verify(&module).unwrap();
        altitude_hir::run(&module, Host::new(&mut output)).unwrap();
        assert_eq!(String::from_utf8(output).unwrap(), expected);
    }
}

#[test]
fn what_a_vector_cannot_be() {
    let fault = |misuse: fn(&mut Builder, ExprId) -> ExprId| {
        let module = program(|b| {
            let variable = b.variable("v", b.types().plain(Type::I32x4));
            let v = b.var(variable);
            vec![Stmt::Expr(misuse(b, v))]
        });
        altitude_hir::verify(&module).unwrap_err().message().to_owned()
    };
    assert!(fault(|b, v| b.zero(b.ty(v))).contains("a vector cannot be a constant"));
    assert!(fault(|b, v| b.assign_postfix(v, v)).contains("postfix"));
    assert!(fault(|b, v| b.with_access(v, Access::Volatile)).contains("volatile"));
    assert!(fault(|b, v| b.binary(BinOp::Div, v, v)).contains("does not take"));
}
