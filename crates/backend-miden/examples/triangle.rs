//! Builds the sum of the numbers from `n` down to 1 as an expression graph, and prints it as a
//! program for the Miden VM.

use altitude_backend_miden::base::{
    Arguments, BinOp, Comparison, Diagnostic, Entry, Format, Outcome, Prototype, Signature, Type,
};
use altitude_backend_miden::stack::{Builder, Module};
use altitude_backend_miden::{Placement, compile};

fn main() -> Result<(), Diagnostic> {
    let mut builder = Builder::new();
    let (n, zero, one) = (builder.param(Type::I32), builder.constant(0), builder.constant(1));
    let [_, sum] = builder.while_loop(
        [n, zero],
        |b, [n, _]| b.compare(Comparison::Gt, n, zero),
        |b, [n, sum]| [b.binary(BinOp::Sub, n, one), b.binary(BinOp::Add, sum, n)],
    );

    let mut module = Module::new();
    let signature = Signature::new([Type::I32], Some(Type::I32.into()));
    let id = module.declarations_mut().add_function(Prototype::new("triangle", signature));
    module.define(id, builder.finish(&[sum])?);
    let arguments = Arguments::Named(vec![("n".into(), Some(Format::Decimal))]);
    module.declarations_mut().set_entry(Entry::new(id, arguments, Outcome::Print(Format::Decimal)));

    print!("{}", compile(&module, Placement::Stack)?.text());
    Ok(())
}
