//! What the parser and the verifier say of malformed text, and of a misused builder.

use altitude_base::{FuncId, Id, Prototype, Signature, Span, Symbol, Type};
use altitude_lir::{Builder, Constant, Module, Op, SlotId, Var};
use expect_test::{Expect, expect};

fn fault(text: &str) -> String {
    let fault = altitude_lir::parse(text).unwrap_err();
    let help = fault.help().map_or(String::new(), |help| format!(" ({help})"));
    crate::located(format!("{}{help}", fault.message()), fault.span(), text) + "\n"
}

#[track_caller]
fn check(modules: &[&str], expected: Expect) {
    expected.assert_eq(&modules.iter().map(|text| fault(text)).collect::<String>());
}

#[track_caller]
fn check_bodies(bodies: &[&str], expected: Expect) {
    let head = "global g size 4 align 4\nfunction f(count: i32, p: ptr) {";
    expected.assert_eq(
        &bodies.iter().map(|body| fault(&format!("{head}\n{body}\n}}"))).collect::<String>(),
    );
}

#[test]
fn tokens() {
    let bodies = [
        "count = @",
        "trap \"open",
        r#"trap "\q""#,
        r#"trap "\xff""#,
        "count = 4294967296",
        "count = 1.5i32",
        r#"print("{wide}")"#,
    ];
    check_bodies(
        &bodies,
        expect![[r#"
        this character has no meaning here @ @
        this quotation is not closed on its line @ "open
        this has an escape that means nothing @ "\q"
        this text is not UTF-8 @ "\xff"
        this is not a number, or it is out of range @ 4294967296
        this is not a number, or it is out of range @ 1.5i32
        braces must hold a format, as in `{decimal}`, or be doubled @ "{wide}"
    "#]],
    );
}

#[test]
fn syntax() {
    let bodies = [
        "count = 1 2",
        "count =",
        "jump there",
        "var x: int",
        "count = select(true, 1)",
        "param 1 \n count = 1",
        "param 1 \n call f, 2",
        "call p()",
        "call f(1 null)",
    ];
    check_bodies(
        &bodies,
        expect![[r#"
        expected the end of the line, but found `2` @ 2
        expected an operand, but found the end of the line @ 
        expected an instruction, but found `jump` @ jump
        expected a type, such as `i32`, but found `int` @ int
        `select` takes three operands @ (
        expected `call f, n` after the `param` lines, but found the end of the line @ 
        the call takes 2, but follows 1 `param` line @ 2
        a call through a pointer needs `as` and a signature @ p
        expected `,` or `)`, but found `null` @ null
    "#]],
    );
}

#[test]
fn names() {
    let bodies = [
        "cuont = 1",
        "var count: i8",
        "var g: i8",
        "count = 1 + g",
        "p = &count",
        "again: \n goto agian",
        "twice: \n twice:",
    ];
    check_bodies(
        &bodies,
        expect![[r#"
        `cuont` is not declared (did you mean `count`?) @ cuont
        `count` is declared twice @ count
        `g` is the name of a function or global @ g
        `g` is in memory, so it cannot be an operand (load it first, or write `&g`) @ g
        expected a slot, a global or a function, but found `count` @ count
        there is no label `agian` (did you mean `again`?) @ agian
        `twice` is declared twice @ twice
    "#]],
    );
}

#[test]
fn types() {
    let bodies = [
        "count = count + 1.5",
        "count = 1i64",
        "count = *count",
        "count = (i32) p",
        "count = count & 1 checked",
        "count = call f(1, p)",
        "call f(1)",
        "free(1)",
        r#"print("{bool}", 1)"#,
        "a: if count goto a",
        "a: if p < p goto a",
        "a: switch 1i8 (128: a) else a",
        "a: switch count (1: a, 1: a) else a",
        "return 1",
        "slot s size 4 align 3",
    ];
    check_bodies(
        &bodies,
        expect![[r#"
            in `f`, block B0: `+` does not take (`count`: i32, 1.5: f64) @ count = count + 1.5
            in `f`, block B0: the result is i64, but its destination `count` is i32 @ count = 1i64
            in `f`, block B0: a load does not take (`count`: i32) @ count = *count
            in `f`, block B0: `(i32)` does not take (`p`: ptr) @ count = (i32) p
            in `f`, block B0: `& checked` does not take (`count`: i32, 1: i32) @ count = count & 1 checked
            in `f`, block B0: this operation has no result to assign @ count = call f(1, p)
            in `f`, block B0: `f` takes 2 arguments, but is given 1 @ call f(1)
            in `f`, block B0: `free` does not take (1: i32) @ free(1)
            in `f`, block B0: `print` does not take (1: i32) @ print("{bool}", 1)
            in `f`, block a: `!=` does not take (`count`: i32, false: bool) @ if count goto a
            in `f`, block a: `<` does not take (`p`: ptr, `p`: ptr) @ if p < p goto a
            in `f`, block a: the cases do not fit a value of type i8 @ switch 1i8 (128: a) else a
            in `f`, block a: the case 1 comes twice @ switch count (1: a, 1: a) else a
            in `f`, block B0: it must return nothing, but returns i32 here @ return 1
            in `f`: the alignment of a slot is not a power of two @ f
        "#]],
    );
}

#[test]
fn declarations() {
    let modules = [
        "# nothing",
        "func f() {}",
        "function f() {",
        "function f() {}\nfunction f() {}",
        "function f() -> i32 {\n}",
        "import function f(i32 restrict)",
        "global g size 4 align 0",
        "global g size 1 align 1 = \"ab\"",
        "global g size 8 align 8, 0: &h",
        "entry f()",
        "function f() {}\nentry f() exit",
        "function f() {}\nentry f()\nentry f()",
    ];
    check(
        &modules,
        expect![[r#"
            the file is empty: it declares nothing @ 
            expected `function`, `global` or `entry`, but found `func` @ func
            this function has no closing `}` @ function
            `f` is declared twice @ f
            in `f`, block B0: it must return i32, but returns nothing here @ }
            `f` cannot pass its parameters that way @ f
            `g` has an alignment that is not a power of two @ g
            `g` starts with more data than it can hold @ g
            `h` is not declared @ h
            `f` is not declared @ f
            the entry does not fit the signature of `f` @ f
            the module has an entry already @ f
        "#]],
    );
}

#[test]
fn misused_builders() {
    let misuses: [fn(&mut Builder); 8] = [
        |code| {
            let nowhere = code.label();
            code.goto(nowhere);
        },
        |code| {
            let twice = code.label();
            (0..2).for_each(|_| code.place(twice));
            code.goto(twice);
        },
        |code| _ = code.compute(Op::Copy(Var::new(9).into())),
        |code| _ = code.compute(Op::Copy(Constant::Slot(SlotId::new(0)).into())),
        |code| {
            _ = code.compute(Op::Copy(Constant::Symbol(Symbol::Function(FuncId::default())).into()))
        },
        |code| code.assign(Var::new(9), Op::Copy(1.into())),
        |code| code.perform(Op::Copy(1.into())),
        |code| _ = code.param(None, Type::I32),
    ];
    let fault = |misuse: fn(&mut Builder)| {
        let (mut module, mut code) = (Module::new(), Builder::new());
        let mut prototype = Prototype::new("f", Signature::default());
        prototype.set_span(Span::new(0, 7));
        let id = module.declarations_mut().add_function(prototype);
        misuse(code.at(Span::new(8, 12)));
        let verdict = code.finish().and_then(|function| {
            module.define(id, function);
            altitude_lir::verify(&module)
        });
        let fault = verdict.unwrap_err();
        crate::located(fault.message(), fault.span(), "heading line") + "\n"
    };
    expect![[r#"
        a jump to a label that is not placed exactly once @ line
        a jump to a label that is not placed exactly once @ line
        in `f`, block B0: v9 is not a value of this function @ line
        in `f`, block B0: an address is not a value of this function @ line
        in `f`, block B0: an address is not a value of this function @ line
        in `f`, block B0: the destination is not a variable of this function @ line
        in `f`, block B0: the result goes nowhere @ line
        in `f`: the parameters do not fit the signature @ heading
    "#]]
    .assert_eq(&misuses.map(fault).concat());
}

#[test]
fn a_variable_of_another_builder_is_refused_though_its_index_fits() {
    let (mut b, stolen) = (Builder::new(), Builder::new().var(None, Type::I32));
    let own = b.var(None, Type::I32);
    b.assign(own, Op::Copy(stolen.into()));
    expect!["the variable v0 belongs to another function"]
        .assert_eq(b.finish().unwrap_err().message());
}

#[test]
fn tail_calls() {
    let bodies = ["tail call f(count, p)\ncount = 1", "count = tail call p() as () -> i32\nreturn"];
    check_bodies(
        &bodies,
        expect![[r#"
        in `f`, block B0: a tail call must come just before a `return` of its result @ tail call f(count, p)
        in `f`, block B0: the callee of a tail call must have the same result type as its caller @ count = tail call p() as () -> i32
    "#]],
    );
}
