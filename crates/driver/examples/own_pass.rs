//! A pass of one's own, which turns division by a power of two into a shift, and the guard that
//! catches its obvious first version.

use altitude_driver::base::{BinOp, Scalar, Sources};
use altitude_driver::ssa::{self, Function, Op};
use altitude_driver::{
    Compilation, Context, Error, Guard, Language, Pass, Program, ReadOptions, Registry, Verdict,
};

/// Replaces `x divide 2ⁿ` by `x shift n`.
fn shift_for(divide: BinOp, shift: BinOp, function: &mut Function, context: &Context<'_>) {
    for block in function.blocks() {
        for inst in function.insts(block).to_vec() {
            if let Some(&Op::Binary(op, _, dividend, divisor)) = function.op(inst)
                && op == divide
                && let Some(divisor) = function.as_scalar(divisor)
                && divisor.unsigned().is_power_of_two()
            {
                let places = divisor.unsigned().ilog2();
                let count = function.constant(Scalar::int(divisor.ty(), places.into()));
                *function.op_mut(inst).expect("it divides") = Op::binary(shift, dividend, count);
                context.remarks().note(function.span(inst), || format!("shifted by {places}"));
            }
        }
    }
}

fn registry() -> Result<Registry, Error> {
    let mut registry = Registry::new();
    let right = Pass::on_ssa("shift-unsigned", |function, context| {
        shift_for(BinOp::DivUnsigned, BinOp::ShrUnsigned, function, context)
    });
    let wrong = Pass::on_ssa("shift-signed", |function, context| {
        shift_for(BinOp::Div, BinOp::Shr, function, context)
    });
    registry.register(right.with_summary("shift in the place of dividing"))?;
    registry.register(wrong)?;
    Ok(registry)
}

fn compile(text: &str, language: Language, passes: &[&str]) -> Result<Compilation<'static>, Error> {
    let options = ReadOptions::new();
    let program = Program::read(&mut Sources::new(), "input", text.into(), language, &options)?;
    Ok(Compilation::new(program, registry()?.pipeline(passes)?).with_verification(true))
}

/// The name of the first pass that is wrong about a sum of quarters, and a small program for it.
fn culprit() -> Result<Option<(String, ssa::Module)>, Error> {
    let text = "int sum = 0; for (int i = -9; i < 3; i++) sum += i / 4; print(sum)";
    let passes = ["dce", "shift-unsigned", "shift-signed", "clean-cfg"];
    let guard = Guard::new();
    Ok(match guard.validate(&mut compile(text, Language::Src, &passes)?)? {
        Verdict::Fault(fault) => Some((fault.pass().into(), guard.reduce(&fault, |_| {})?)),
        _ => None,
    })
}

fn main() -> Result<(), Error> {
    if let Some((pass, reduced)) = culprit()? {
        println!("# `{pass}` is wrong about this:\n{}", ssa::print(&reduced));
    }
    Ok(())
}

#[test]
fn only_a_power_of_two_becomes_a_shift() -> Result<(), Error> {
    let text = "
        function f(x: i32) -> i32 {
            y: i32 = x / 8 unsigned
            z: i32 = y / 6 unsigned
            return z
        }";
    let mut compilation = compile(text, Language::Ssa, &["shift-unsigned"])?;
    let after = compilation.advance(altitude_driver::Stage::Optimized)?.to_string();
    assert!(after.contains("y: i32 = x >> 3 unsigned"));
    assert!(after.contains("z: i32 = y / 6 unsigned"));
    Ok(())
}

#[test]
fn the_guard_names_the_signed_version() -> Result<(), Error> {
    assert_eq!(culprit()?.map(|(pass, _)| pass).as_deref(), Some("shift-signed"));
    Ok(())
}
