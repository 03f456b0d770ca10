//! The builder alone: what it emits, and what it refuses.

use altitude_base::{Access, BinOp, Comparison, Prototype, Signature, Type};
use altitude_stack::{
    Address, Builder, Graph, Module, Op, Operator, Printer, Target, Value, schedule, verify,
};
use expect_test::{Expect, expect};

use crate::nesting;

fn module(graph: Graph, signature: Signature) -> Module {
    let mut module = Module::new();
    let id = module.declarations_mut().add_function(Prototype::new("f", signature));
    module.define(id, graph);
    module
}

/// Checks the code, with a reach and without, of a function of two integers and a pointer.
fn check(build: impl FnOnce(&mut Builder, [Value; 3]) -> Value, expected: Expect) {
    let (mut builder, types) = (Builder::new(), [Type::Ptr, Type::I32, Type::I32]);
    let params = types.map(|ty| builder.param(ty));
    let result = build(&mut builder, params);
    let module =
        module(builder.finish(&[result]).unwrap(), Signature::new(types, Some(Type::I32.into())));
    verify(&module).unwrap();
    let (id, graph) = module.bodies().next().unwrap();
    let line = |target| {
        let lines = Printer::new(&module, id).unwrap().code(&schedule(graph, target));
        Vec::from_iter(lines.iter().map(|line| line.trim())).join("; ")
    };
    expected.assert_eq(&[Target::with_reach(16), Target::without_reach()].map(line).join("\n"));
}

#[test]
fn a_value_is_computed_once_and_copied() {
    check(
        |builder, [_, a, b]| {
            let sum = builder.binary(BinOp::Add, a, b);
            builder.binary(BinOp::Mul, sum, sum)
        },
        expect![[r#"
            move 2; drop; i32 + i32; copy 0; i32 * i32
            get l1; get l2; i32 + i32; tee l2; get l2; i32 * i32"#]],
    );
}

#[test]
fn a_load_stays_before_a_later_store_unless_it_is_unused() {
    check(
        |builder, [p, a, b]| {
            let load = Op::Load(Type::I32, Access::Plain, Address::at(p));
            let old = builder.value(&load);
            builder.value(&load);
            builder.op(&Op::Store(Access::Plain, Address::at(p), b));
            builder.binary(BinOp::Sub, a, old)
        },
        expect![[r#"
            copy 2; *ptr; move 3; move 2; *ptr = i32; i32 - i32
            get l0; *ptr; set l3; get l0; get l2; *ptr = i32; get l1; get l3; i32 - i32"#]],
    );
}

#[test]
fn a_loop_carries_only_what_is_needed_and_updates_locals_in_place() {
    check(
        |builder, [_, a, b]| {
            let [last, _] = builder.do_while([a, a], |builder, [sum, unused]| {
                let next = [sum, unused].map(|value| builder.binary(BinOp::Add, value, b));
                (next, builder.compare(Comparison::Lt, next[0], b))
            });
            last
        },
        expect![[r#"
            move 2; drop; move 1; do; copy 1; i32 + i32; copy 0; copy 2; i32 < i32; while; move 1; drop
            do; get l1; get l2; i32 + i32; tee l1; get l2; i32 < i32; while; get l1"#]],
    );
}

#[test]
fn mistakes_are_errors() {
    let mistakes: [fn(&mut Builder, Value, Value) -> Value; 7] = [
        |builder, number, truth| builder.binary(BinOp::Add, number, truth),
        |builder, number, _| builder.if_else(number, |_| [number], |_| [number])[0],
        |builder, number, truth| builder.if_else(truth, |_| [number], |_| [truth])[0],
        |builder, number, truth| builder.do_while([number], |_, _| ([truth], truth))[0],
        |builder, _, _| builder.apply::<1>(Operator::Trap("stop".into()), &[])[0],
        |builder, number, truth| {
            let mut inner = number;
            builder.do_while([number], |_, [param]| {
                inner = param;
                ([param], truth)
            });
            inner
        },
        |builder, number, _| {
            let mut other = Builder::<Operator>::new();
            let foreign = (0..9).map(|_| other.param(Type::I32)).last().unwrap();
            builder.binary(BinOp::Add, number, foreign)
        },
    ];
    let messages = mistakes.map(|mistake| {
        let mut builder = Builder::new();
        let (number, truth) = (builder.param(Type::I32), builder.param(Type::Bool));
        let result = mistake(&mut builder, number, truth);
        builder.finish(&[result]).unwrap_err().message().to_owned()
    });
    expect![[r#"
        this operation does not take (i32, bool)
        a condition must be bool, not i32
        one arm gives i32, and the other bool
        a loop starts with (i32), but goes on with (bool)
        this operation has 0 results, not 1
        a value is used outside the arm or loop that computes it
        an operand is not a value of this function"#]]
    .assert_eq(&messages.join("\n"));
}

#[test]
fn a_graph_must_fit_its_declaration() {
    let fault = |params: &[Type], result: Option<Type>| {
        let mut builder = Builder::new();
        let param = builder.param(Type::I32);
        let signature = Signature::new(params.iter().copied(), result.map(Into::into));
        verify(&module(builder.finish(&[param]).unwrap(), signature)).unwrap_err().to_string()
    };
    assert_eq!(
        fault(&[], Some(Type::I32)),
        "error: in `f`: the parameters do not fit the signature"
    );
    assert_eq!(fault(&[Type::I32], None), "error: in `f`: it must return (), but returns (i32)");
}

#[test]
fn depth_does_not_overflow_the_stack() {
    const DEPTH: usize = 20_000;
    fn nest(builder: &mut Builder, test: Value, number: Value, depth: usize) -> [Value; 1] {
        let next = builder.binary(BinOp::Add, number, number);
        match depth {
            0 => [(0..DEPTH).fold(next, |sum, _| builder.binary(BinOp::Sub, sum, number))],
            _ => builder.if_else(test, |builder| nest(builder, test, next, depth - 1), |_| [next]),
        }
    }
    let mut builder = Builder::new();
    let (test, number) = (builder.param(Type::Bool), builder.param(Type::I32));
    let result = nest(&mut builder, test, number, DEPTH);
    let graph = builder.finish(&result).unwrap();
    assert_eq!(nesting(&schedule(&graph, Target::with_reach(16))), DEPTH);
}
