//! The builder's variables, and the mistakes that must not pass.

use altitude_base::{BinOp, Comparison, Diagnostic, Prototype, Signature, Type};
use altitude_ssa::{Builder, Module, Op, Terminator, Value};
use expect_test::expect;

/// The text of the function of one `i32` that `build` makes, or its fault.
fn built(build: impl FnOnce(&mut Builder, Value)) -> String {
    let mut b = Builder::new();
    let n = b.param(Some("n".into()), Type::I32);
    build(&mut b, n);
    let text = b.finish().and_then(|function| {
        let (mut module, signature) =
            (Module::new(), Signature::new([Type::I32], Some(Type::I32.into())));
        let id = module.declarations_mut().add_function(Prototype::new("f", signature));
        module.define(id, function);
        altitude_ssa::verify(&module).map(|()| crate::show(&module))
    });
    text.unwrap_or_else(|fault: Diagnostic| fault.message().into())
}

#[test]
fn variables_get_the_phis_that_they_need_and_no_others() {
    let factorial = built(|b, n| {
        let [count, product, step] =
            ["count", "product", "step"].map(|name| b.variable(name, Type::I32));
        let ([test, body, exit], one) = ([(); 3].map(|()| b.block()), b.constant(1));
        [(count, n), (product, one), (step, one)]
            .into_iter()
            .for_each(|(var, value)| b.set(var, value));
        b.jump(test);
        // The body is filled before the block that dominates it.
        b.switch_to(body);
        let [left, so_far, by] = [count, product, step].map(|var| b.get(var));
        let more = b.checked(BinOp::Mul, true, so_far, left);
        let less = b.inst(Op::binary(BinOp::Sub, left, by));
        b.set(product, more);
        b.set(count, less);
        b.jump(test);
        b.switch_to(test);
        let left = b.get(count);
        let goes_on = b.inst(Op::Compare(Comparison::Gt, left, one));
        b.branch(goes_on, body, exit);
        b.switch_to(exit);
        let result = b.get(product);
        b.terminate(Terminator::Return(Some(result)));
    });
    expect![[r#"
        B0:
            goto B1
        B1:
            count: i32 = phi(B0: n, B5: t4)
            product: i32 = phi(B0: 1, B5: t2)
            t1: bool = count > 1
            if t1 goto B2 else B3
        B2:
            t2: i32 = product * count
            t3: i32 = product mul_overflows count
            if t3 != 0 goto B4 else B5
        B3:
            return product
        B4:
            trap "integer overflow"
        B5:
            t4: i32 = count - 1
            goto B1
    "#]]
    .assert_eq(&factorial);
}

#[test]
fn mistakes_name_the_block_and_the_values() {
    let mistakes: [fn(&mut Builder, Value); 5] = [
        |b, n| {
            b.terminate(Terminator::Return(Some(n)));
            b.inst(Op::binary(BinOp::Add, n, n));
        },
        |b, _| b.terminate(Terminator::Return(None)),
        |b, _| {
            b.variable("own", Type::I32);
            let stolen = b.get(Builder::new().variable("other", Type::I32));
            b.terminate(Terminator::Return(Some(stolen)));
        },
        |b, n| {
            let real = b.variable("real", Type::F64);
            b.set(real, n);
        },
        |b, n| {
            let half = b.constant(0.5);
            let sum = b.inst(Op::binary(BinOp::Add, n, half));
            b.terminate(Terminator::Return(Some(sum)));
        },
    ];
    expect![[r#"
        an instruction comes after the terminator of B0
        in `f`, block B0: it must return i32, but returns nothing here
        the variable var0 belongs to another function
        in B0: `real` is f64, but v0 is i32
        in `f`, block B0: `+` does not take (`n`: i32, 0.5: f64)"#]]
    .assert_eq(&mistakes.map(built).join("\n"));
}
