//! Renaming: a walk down the dominator tree that knows the reaching definition of each variable.

use altitude_base::IdVec;
use altitude_base::graph::Lists;
use altitude_lir::{self as lir, Operand, Var};

use super::Origins;
use crate::{Block, Constant, Function, Op, Value};

/// Fills the blocks of `function` with the instructions of `source`, and its phis with operands.
pub(super) fn rename(
    source: &lir::Function,
    origins: &Origins,
    phis: &Lists<Block, Var>,
    function: &mut Function,
) {
    let (graph, dominators) = (function.graph(), function.dominators());
    let reaching = IdVec::filled(None, source.vars().len());
    let mut renamer = Renamer { source, function, reaching, shadowed: Vec::new() };
    for (position, &param) in source.params().iter().enumerate() {
        renamer.define(param, renamer.function.params[position]);
    }

    // The blocks above the current one, each with the length of `shadowed` before it.
    let mut path: Vec<(Block, usize)> = Vec::new();
    for &block in dominators.preorder() {
        while let Some((_, length)) =
            path.pop_if(|&mut (above, _)| !dominators.dominates(above, block))
        {
            renamer.forget_since(length);
        }
        path.push((block, renamer.shadowed.len()));

        for (position, &var) in phis[block].iter().enumerate() {
            renamer.define(var, renamer.function.phis(block)[position]);
        }
        if let Some(origin) = origins[block] {
            renamer.copy_block(origin, block);
        }
        for &successor in graph.successors(block) {
            for (position, &var) in phis[successor].iter().enumerate() {
                let (phi, value) =
                    (renamer.function.phis(successor)[position], renamer.value(var.into()));
                renamer.function.incoming_mut(phi).expect("it is a phi").push((block, value));
            }
        }
    }
    for block in function.blocks() {
        function.edit_phis(block, |incoming| incoming.sort_unstable());
    }
}

struct Renamer<'a> {
    source: &'a lir::Function,
    function: &'a mut Function,
    reaching: IdVec<Var, Option<Value>>,
    /// The textbook's stack for each variable, all in one: what each definition replaced.
    shadowed: Vec<(Var, Option<Value>)>,
}

impl Renamer<'_> {
    fn copy_block(&mut self, origin: Block, block: Block) {
        let source = self.source;
        self.function.insts_mut(block).reserve(source.insts(origin).len());
        for inst in source.insts(origin) {
            let value = match inst.op().map(|operand| self.value(operand)) {
                Op::Copy(value) => value,
                op => self.function.append(block, op, inst.span()),
            };
            if let Some(dest) = inst.dest() {
                // A temporary takes the name of the first variable that it is copied to.
                if self.function.name(value).is_none() && self.function.as_constant(value).is_none()
                {
                    self.function.set_name(value, source.name(dest).cloned());
                }
                self.define(dest, value);
            }
        }
        let mut operands = source.terminator(origin).operands();
        let laid_out = self.function.terminator(block).clone();
        let terminator =
            laid_out.map(|_| self.value(operands.next().expect("it has the same shape")), |to| to);
        self.function.blocks[block].terminator = terminator;
    }

    #[inline]
    fn value(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Const(constant) => self.function.constant(constant),
            Operand::Var(var) => self.reaching[var]
                .unwrap_or_else(|| self.function.constant(Constant::Undef(self.source.ty(var)))),
        }
    }

    fn define(&mut self, var: Var, value: Value) {
        self.shadowed.push((var, self.reaching[var].replace(value)));
    }

    fn forget_since(&mut self, length: usize) {
        self.shadowed.drain(length..).rev().for_each(|(var, value)| self.reaching[var] = value);
    }
}
