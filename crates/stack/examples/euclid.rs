//! Builds Euclid's algorithm, shows its graph and its code for two machines, and runs it.

use std::error::Error;

use altitude_stack::base::{
    Arguments, BinOp, Comparison, Entry, Format, Outcome, Prototype, Signature, Type,
};
use altitude_stack::machine::Host;
use altitude_stack::{Builder, Module, Printer, Target, run, schedule};

fn main() -> Result<(), Box<dyn Error>> {
    let mut builder = Builder::new();
    let (first, zero) = ([(); 2].map(|()| builder.param(Type::I32)), builder.constant(0));
    let [divisor, _] = builder.while_loop(
        first,
        |builder, [_, b]| builder.compare(Comparison::Ne, b, zero),
        |builder, [a, b]| [b, builder.binary(BinOp::Rem, a, b)],
    );
    let graph = builder.finish(&[divisor])?;

    let mut module = Module::new();
    let declarations = module.declarations_mut();
    let signature = Signature::new([Type::I32; 2], Some(Type::I32.into()));
    let gcd = declarations.add_function(Prototype::new("gcd", signature));
    let inputs = ["a", "b"].map(|name| (name.into(), Some(Format::Decimal))).into();
    declarations.set_entry(Entry::new(
        gcd,
        Arguments::Named(inputs),
        Outcome::Print(Format::Decimal),
    ));
    module.define(gcd, graph.clone());

    let printer = Printer::new(&module, gcd).ok_or("it has a body")?;
    println!("{printer}");
    for target in [Target::with_reach(16), Target::without_reach()] {
        println!("{}\n", printer.code(&schedule(&graph, target)).join("\n"));
        run(&module, target, Host::new(&mut std::io::stdout()).with_args(["1071", "462"]))?;
    }
    Ok(())
}
