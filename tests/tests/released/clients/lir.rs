//! Three-address code: built, printed, read back, encoded, analysed and run.

use altitude_lir::analysis::ReachingDefinitions;
use altitude_lir::base::{
    Arguments, BinOp, Comparison, Entry, Format, Outcome, Prototype, Signature, Type,
};
use altitude_lir::encodings::{Quadruples, Triples};
use altitude_lir::machine::Host;
use altitude_lir::{Builder, Module, Op, Terminator};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut b = Builder::new();
    let x = b.param(Some("x".into()), Type::I32);
    let (again, done) = (b.label(), b.label());
    b.place(again);
    b.assign(x, Op::binary(BinOp::Mul, x.into(), 2.into()));
    let is_small = b.compute(Op::Compare(Comparison::Lt, x.into(), 100.into()));
    b.branch(is_small, again, done);
    b.place(done);
    b.terminate(Terminator::Return(Some(x.into())));
    let function = b.finish()?;
    assert_eq!(function.blocks().len(), 2);
    let triples = Triples::new(&Quadruples::new(&function));
    assert!(!triples.rows().is_empty());
    let reaching = ReachingDefinitions::new(&function)?;
    assert!(reaching.definitions().values().any(|definition| definition.var() == x));

    let mut module = Module::new();
    let signature = Signature::new([Type::I32], Some(Type::I32.into()));
    let id = module.declarations_mut().add_function(Prototype::new("grow", signature));
    module.define(id, function);
    let arguments = Arguments::Named(vec![("x".into(), Some(Format::Decimal))]);
    module.declarations_mut().set_entry(Entry::new(id, arguments, Outcome::Exit));
    altitude_lir::verify(&module)?;
    let module = altitude_lir::parse(&altitude_lir::print(&module).to_string())?;
    assert_eq!(
        altitude_lir::run(&module, Host::new(&mut Vec::new()).with_args(["3"]))?.status(),
        192
    );
    Ok(())
}
