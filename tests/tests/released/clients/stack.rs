//! A graph from the builder is scheduled, and one from SSA form is run.

use altitude_stack::base::{BinOp, Type};
use altitude_stack::machine::Host;
use altitude_stack::{Builder, Module, Target, lower, run, schedule, ssa};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut builder = Builder::new();
    let x = builder.param(Type::I32);
    let square = builder.binary(BinOp::Mul, x, x);
    assert!(schedule(&builder.finish(&[square])?, Target::with_reach(16)).locals().is_empty());

    let source = ssa::parse(
        "function same(x: i32) -> i32 {\n return x \n}\nentry same(x: decimal) print decimal",
    )?;
    let mut module = Module::from_parts(source.declarations().clone(), []);
    for (id, function) in source.bodies() {
        module.define(id, lower(function, source.declarations().function(id).signature())?);
    }
    let mut output = Vec::new();
    run(&module, Target::without_reach(), Host::new(&mut output).with_args(["-5"]))?;
    assert_eq!(output, b"-5\n");
    Ok(())
}
