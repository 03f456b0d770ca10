//! A graph from the builder, as a procedure of Miden Assembly.

use altitude_backend_miden::base::{BinOp, Prototype, Signature, Type};
use altitude_backend_miden::stack::{Builder, Module};
use altitude_backend_miden::{Placement, compile};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut builder = Builder::new();
    let x = builder.param(Type::I32);
    let square = builder.binary(BinOp::Mul, x, x);

    let mut module = Module::new();
    let signature = Signature::new([Type::I32], Some(Type::I32.into()));
    let id = module.declarations_mut().add_function(Prototype::new("square", signature));
    module.define(id, builder.finish(&[square])?);

    let assembly = compile(&module, Placement::Stack)?;
    assert!(assembly.function_text(id).is_some_and(|text| text.contains("proc square")));
    Ok(())
}
