//! What the parser and the verifier say of malformed text, and of a misused builder or edit.

use altitude_base::{BinOp, Diagnostic, Id, Prototype, Signature, Span, Type};
use altitude_ssa::{Block, Builder, Function, Module, Op, Terminator, Value};
use expect_test::{Expect, expect};

fn located(fault: &Diagnostic, text: &str) -> String {
    let place = text[fault.span().start()..fault.span().end()].trim_end();
    let help = fault.help().map_or(String::new(), |help| format!(" ({help})"));
    format!("{}{help} @ {place}\n", fault.message())
}

#[track_caller]
fn check(bodies: &[&str], expected: Expect) {
    let fault = |body: &&str| {
        let text = crate::function(body);
        located(&altitude_ssa::parse(&text).unwrap_err(), &text)
    };
    expected.assert_eq(&bodies.iter().map(fault).collect::<String>());
}

#[test]
fn syntax_and_names() {
    let bodies = [
        "",
        "x = 1; return x",
        "return 1; return 2",
        "if c goto a; a:; return 1",
        "x: i32 = 1; x: i32 = 2; return x",
        "total: i32 = 1; return totla",
        "goto nowhere",
        "a:; goto b; b:; x: i32 = 1; y: i32 = phi(a: 1); return y",
    ];
    check(
        &bodies,
        expect![[r#"
        expected a jump or `return` to end the block, but found `}` @ }
        a definition needs its type (write `x: i32 = …`) @ x
        expected a label, since the block before has ended, but found `return` @ return
        expected `else` and a label, but found the end of the line @ 
        `x` is declared twice @ x
        `totla` is never defined (did you mean `total`?) @ totla
        there is no label `nowhere` @ nowhere
        phis must come first in their block @ y: i32 = phi(a: 1)
    "#]],
    );
}

#[test]
fn phis() {
    let bodies = [
        "x: i32 = phi(); return x",
        "a:; goto b; b:; x: i32 = phi(); return x",
        "a:; goto b; b:; x: i32 = phi(a: 1, a: 1); return x",
        "a:; goto b; b:; x: i32 = phi(b: 1); return x",
        "a:; goto b; b:; x: i32 = phi(a: c); return x",
        "a:; goto a",
    ];
    check(
        &bodies,
        expect![[r#"
            in `f`, block B0: the entry block cannot have a phi @ x: i32 = phi()
            in `f`, block b: the phi `x` needs one operand for each predecessor (a), but has them for () @ x: i32 = phi()
            in `f`, block b: the phi `x` needs one operand for each predecessor (a), but has them for (a, a) @ x: i32 = phi(a: 1, a: 1)
            in `f`, block b: the phi `x` needs one operand for each predecessor (a), but has them for (b) @ x: i32 = phi(b: 1)
            in `f`, block b: the phi `x` is i32, but its operand `c` is bool @ x: i32 = phi(a: c)
            in `f`: nothing may jump to the entry block @ goto a
        "#]],
    );
}

#[test]
fn definitions() {
    let bodies = [
        "x: i64 = n + 1; return n",
        "x: i32 = x + 1; return x",
        "if c goto a else b; a:; x: i32 = 1; goto b; b:; return x",
        "a:; goto b; b:; x: i32 = phi(a: y); y: i32 = 1; return x",
    ];
    check(
        &bodies,
        expect![[r#"
            in `f`, block B0: the result is i32, but its destination `x` is i64 @ x: i64 = n + 1
            in `f`, block B0: `x` is defined in B0, at a point that does not dominate this use @ x: i32 = x + 1
            in `f`, block b: `x` is defined in a, at a point that does not dominate this use @ return x
            in `f`, block a: `y` is defined in b, at a point that does not dominate this use @ x: i32 = phi(a: y)
        "#]],
    );
}

#[test]
fn misused_builders() {
    let misuses: [fn(&mut Builder); 7] = [
        |code| _ = code.block(),
        |code| code.terminate(Terminator::Return(None)),
        |code| code.switch_to(Block::new(9)),
        |code| code.incoming(Value::new(9), code.current(), Value::new(9)),
        |code| _ = code.inst(Op::binary(BinOp::Add, Value::new(9), Value::new(9))),
        |code| {
            let next = code.block();
            code.terminate(Terminator::Jump(Block::new(9)));
            code.switch_to(next);
        },
        |code| {
            let (entry, next) = (code.current(), code.block());
            code.terminate(Terminator::Jump(next));
            code.switch_to(next);
            let phi = code.phi(Type::I32);
            code.incoming(phi, entry, Value::new(9));
        },
    ];
    let fault = |misuse: fn(&mut Builder)| {
        let (mut module, mut code) = (Module::new(), Builder::new());
        let id = module.declarations_mut().add_function(Prototype::new("f", Signature::default()));
        misuse(code.at(Span::new(0, 4)));
        code.terminate(Terminator::Return(None));
        let verdict = code.finish().and_then(|function| {
            module.define(id, function);
            altitude_ssa::verify(&module)
        });
        located(&verdict.unwrap_err(), "line")
    };
    expect![[r#"
        B1 has no terminator @ line
        a second terminator comes after the terminator of B0 @ line
        a block of another function @ line
        only a phi has incoming operands @ line
        in `f`, block B0: v9 is not a value of this function @ line
        in `f`, block B0: a jump to a block that does not exist @ line
        in `f`, block B1: v9 is not a value of this function @ line
    "#]]
    .assert_eq(&misuses.map(fault).concat());
}

#[test]
fn careless_edits() {
    let edits: [fn(&mut Function); 3] = [
        |function| function.retain(|_| false),
        |function| function.insts_mut(function.entry()).extend_from_within(..),
        |function| function.insts_mut(function.entry()).push(Value::new(99)),
    ];
    let text = crate::function("x: i32 = n + 1; return x");
    let fault = |edit: fn(&mut Function)| {
        let mut module = altitude_ssa::parse(&text).unwrap();
        edit(module.split_mut().1.remove(0).1);
        located(&altitude_ssa::verify(&module).unwrap_err(), &text)
    };
    expect![[r#"
        in `f`, block B0: `x` has been removed from its block @ return x
        in `f`: an instruction stands in two places @ x: i32 = n + 1
        in `f`: B0 holds something that is not an instruction @ f
    "#]]
    .assert_eq(&edits.map(fault).concat());
}
