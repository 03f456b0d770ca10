//! Phi placement on a graph of one's own, and a function that is built and edited.

use altitude_ssa::base::graph::{Dominators, FlowGraph, Graph};
use altitude_ssa::base::{Arguments, BinOp, Entry, Outcome, Prototype, Signature, Type};
use altitude_ssa::machine::Host;
use altitude_ssa::{Builder, Module, Op, PhiPlacement, Replacements, Terminator, Uses, lir};

/// Each node leads to the next, and the last back to the second.
struct Lasso(usize);

impl Graph for Lasso {
    type Node = usize;

    fn node_count(&self) -> usize {
        self.0
    }

    fn successors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::once(if node + 1 < self.0 { node + 1 } else { 1 })
    }
}

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let graph = FlowGraph::new(&Lasso(5));
    let dominators = Dominators::new(&graph);
    assert!(dominators.dominates(1, 4));
    assert_eq!(PhiPlacement::new(&graph, &dominators).place(&[0, 3], &[2]), [1]);

    let mut b = Builder::new();
    let (six, seven) = (b.constant(6), b.constant(7));
    let [sum, product] = [BinOp::Add, BinOp::Mul].map(|op| b.inst(Op::binary(op, six, seven)));
    b.terminate(Terminator::Return(Some(sum)));
    let mut function = b.finish()?;
    assert!(Uses::new(&function).of(product).is_empty());
    let mut replacements = Replacements::new();
    replacements.insert(sum, product);
    function.replace(replacements);
    altitude_ssa::eliminate_dead_code(&mut function);
    altitude_ssa::clean_cfg(&mut function);
    assert_eq!(function.insts(function.entry()), [product]);

    let mut module = Module::new();
    let signature = Signature::new([Type::I32; 0], Some(Type::I32.into()));
    let id = module.declarations_mut().add_function(Prototype::new("answer", signature));
    module.define(id, function);
    module.declarations_mut().set_entry(Entry::new(
        id,
        Arguments::Named(Vec::new()),
        Outcome::Exit,
    ));
    altitude_ssa::verify(&module)?;
    let module = altitude_ssa::parse(&altitude_ssa::print(&module).to_string())?;
    let code = module.map(|_, function| altitude_ssa::destruct(function));
    assert_eq!(lir::run(&code, Host::new(&mut Vec::new()))?.status(), 42);
    let module = code.map(|_, function| altitude_ssa::construct(function));
    assert_eq!(altitude_ssa::run(&module, Host::new(&mut Vec::new()))?.status(), 42);
    Ok(())
}
