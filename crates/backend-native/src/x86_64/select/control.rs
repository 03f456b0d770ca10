//! Terminators, and the edges that carry the operands of phis.

use altitude_base::Diagnostic;
use altitude_rtl::{self as rtl, Edge};
use altitude_ssa::{Block, Op, Terminator, Value};

use super::Selector;
use super::conditions::Outcome;
use crate::x86_64::opcodes::{Opcode, Size};

impl Selector<'_> {
    pub(super) fn terminate(&mut self) -> Result<(), Diagnostic> {
        let edges = match *self.body.terminator(self.block) {
            Terminator::Jump(target) => vec![self.jump(target)],
            Terminator::Branch { test, left, right, then, otherwise } => {
                let weights = self.likelihood.of_branch(self.block);
                let mut edges = vec![self.edge(then, weights[0]), self.edge(otherwise, weights[1])];
                let overflow = self.test_overflow(test, left, right).map(Outcome::When);
                match overflow.unwrap_or_else(|| self.compare(test, left, right)) {
                    Outcome::When(condition) => {
                        self.emit_if(condition, Opcode::Branch, Size::Quad, ())
                    }
                    Outcome::FloatsDiffer(holds) => {
                        self.emit(Opcode::BranchUnlessEqualFloats, Size::Quad, ());
                        edges.rotate_left(usize::from(!holds));
                    }
                }
                edges
            }
            Terminator::Switch(..) if self.dispatch == Some(self.block) => self.jump_to_label(),
            Terminator::Switch(value, ref switch) => self.switch(value, switch),
            Terminator::Return(result) if self.frame.is_guarded => self.leave_if_intact(result)?,
            Terminator::Return(result) => self.return_or_tail_call(result)?,
            Terminator::Trap(_) => {
                self.emit(Opcode::Ud2, Size::Quad, ());
                Vec::new()
            }
            _ => return Err(self.unsupported("this terminator")),
        };
        self.function.block_mut(self.blocks[self.block]).set_edges(edges);
        Ok(())
    }

    /// Ends a block that returns `result`, and gives the edges that that takes.
    pub(super) fn return_or_tail_call(
        &mut self,
        result: Option<Value>,
    ) -> Result<Vec<Edge>, Diagnostic> {
        let body = self.body;
        if let Some(inst) = body.tail_call(self.block)
            && let Some(Op::Call(call)) = body.op(inst)
        {
            self.locate(body.span(inst), self.survey.epoch(inst));
            self.done_by_terminator = Some(inst);
            return self.tail_call(inst, call);
        }
        self.leave(result);
        Ok(Vec::new())
    }

    /// Emits a jump to `target`, and gives its edge.
    fn jump(&mut self, target: Block) -> Edge {
        let edge = self.direct_edge(target).with_weight(self.likelihood.of_edge(target, 1.0));
        self.emit(Opcode::Jump, Size::Quad, ());
        edge
    }

    fn direct_edge(&mut self, target: Block) -> Edge {
        let operands = self.survey.phi_operands(self.block, target).to_vec();
        let copies = operands
            .into_iter()
            .map(|(phi, operand)| (self.own_register(phi), self.register(operand)));
        let copies = copies.collect();
        Edge::to(self.blocks[target]).with_copies(copies)
    }

    /// One of several edges of the block. If its phis take constants, they are made in a block of
    /// their own, so that the other edges do not pay for them.
    pub(super) fn edge(&mut self, target: Block, weight: f32) -> Edge {
        let needs_code = |&(_, operand): &(Value, Value)| {
            let operand = self.original(operand);
            self.body.as_constant(operand).is_some() || self.homes.contains_key(&operand)
        };
        let edge = if self.survey.phi_operands(self.block, target).iter().any(needs_code) {
            Edge::to(self.landing(target))
        } else {
            self.direct_edge(target)
        };
        edge.with_weight(self.likelihood.of_edge(target, weight))
    }

    /// A new block that gives the phis of `target` their operands, and goes there.
    pub(super) fn landing(&mut self, target: Block) -> rtl::Block {
        self.side_block(|this| vec![this.jump(target)])
    }

    /// As [`side_block`](Self::side_block), for a `fill` that may refuse.
    pub(super) fn try_side_block(
        &mut self,
        fill: impl FnOnce(&mut Self) -> Result<Vec<Edge>, Diagnostic>,
    ) -> Result<rtl::Block, Diagnostic> {
        let mut outcome = Ok(());
        let block = self.side_block(|this| {
            fill(this).unwrap_or_else(|refusal| {
                outcome = Err(refusal);
                Vec::new()
            })
        });
        outcome.map(|()| block)
    }

    /// A new block with the code that `fill` emits, and the edges that it gives.
    pub(super) fn side_block(&mut self, fill: impl FnOnce(&mut Self) -> Vec<Edge>) -> rtl::Block {
        let (block, interrupted) = (self.function.add_block(), std::mem::take(&mut self.code));
        let edges = fill(self);
        *self.function.block_mut(block).instructions_mut() =
            std::mem::replace(&mut self.code, interrupted);
        self.function.block_mut(block).set_edges(edges);
        block
    }
}
