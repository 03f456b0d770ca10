//! What several passes need.

pub(crate) mod algebra;
pub(crate) mod bits;
pub(crate) mod call_graph;
pub(crate) mod emitter;
pub(crate) mod interval;
pub(crate) mod library;
pub(crate) mod loop_body;
pub(crate) mod memory_ssa;
pub(crate) mod merges;

use std::hash::Hash;

use altitude_base::graph::Dominators;
use altitude_base::{Comparison, IdVec, Mode, ScopedMap};
use altitude_ssa::{Block, Function, Op, Replacements, Terminator, Value};

use crate::Context;

/// A table for a walk over the dominator tree in preorder. It holds what was put in it in the
/// current block and in those that dominate it.
pub(crate) struct Dominating<K, V> {
    pub(crate) table: ScopedMap<K, V>,
    path: Vec<Block>,
}

impl<K: Hash + Eq + Clone, V> Dominating<K, V> {
    pub(crate) fn new() -> Self {
        Self { table: ScopedMap::new(), path: Vec::new() }
    }

    pub(crate) fn enter(&mut self, block: Block, dominators: &Dominators<Block>) {
        while self.path.pop_if(|&mut above| !dominators.dominates(above, block)).is_some() {
            self.table.leave();
        }
        self.path.push(block);
        self.table.enter();
    }
}

/// The operation of `inst`, which is an instruction.
pub(crate) fn op(function: &Function, inst: Value) -> &Op<Value> {
    function.op(inst).expect("it is an instruction")
}

pub(crate) fn set_op(function: &mut Function, inst: Value, op: Op<Value>) {
    *function.op_mut(inst).expect("it is an instruction") = op;
}

/// Puts `inst` into `block`, just before `next`.
pub(crate) fn insert_before(function: &mut Function, block: Block, next: Value, inst: Value) {
    let insts = function.insts_mut(block);
    let position = insts.iter().position(|&other| other == next).expect("it is in the block");
    insts.insert(position, inst);
}

/// Has the branch that ends `block` test the constant `outcome`. Its edges stay until `clean-cfg`.
pub(crate) fn decide_branch(function: &mut Function, block: Block, outcome: bool) {
    if let Terminator::Branch { then, otherwise, .. } = *function.terminator(block) {
        let (test, left, right) =
            (Comparison::Ne, function.constant(outcome), function.constant(false));
        function
            .replace_terminator(block, Terminator::Branch { test, left, right, then, otherwise });
    }
}

/// Brings the operands of `inst` up to date, so that a sweep can build on what it has found.
pub(crate) fn refresh(function: &mut Function, inst: Value, replacements: &mut Replacements) {
    if !replacements.is_empty()
        && let Some(op) = function.op_mut(inst)
    {
        op.replace_operands(|operand| replacements.resolve(operand));
    }
}

/// What `value` is once control has gone from `from` to `to`, whose phi it may be.
pub(crate) fn across_edge(function: &Function, value: Value, from: Block, to: Block) -> Value {
    if function.phis(to).contains(&value) { function.operand_from(value, from) } else { value }
}

/// Whether `block` is no larger than `limit`, and may be copied.
pub(crate) fn is_duplicable(
    function: &Function,
    context: &Context<'_>,
    block: Block,
    limit: usize,
) -> bool {
    let returns_twice = |&inst: &Value| function.returns_twice(inst, context.declarations);
    function.insts(block).len() <= limit
        && function.phis(block).len() <= 64
        && !function.insts(block).iter().any(returns_twice)
}

/// Whether `op` can run where it did not before: it is pure, and cannot trap.
pub(crate) fn is_speculatable(function: &Function, op: &Op<Value>) -> bool {
    match *op {
        Op::Binary(op, _, _, divisor) if op.divides() => {
            let is_safe = |divisor: altitude_base::Scalar| !matches!(divisor.signed(), 0 | -1);
            function.ty(divisor).is_some_and(|ty| ty.lane().is_float())
                || function.as_scalar(divisor).is_some_and(is_safe)
        }
        Op::Call(_) => false,
        _ => op.is_pure(),
    }
}

/// Prepares `inst` to run where it did not before, and where it may overflow.
pub(crate) fn speculate(function: &mut Function, inst: Value) {
    if let Some(Op::Binary(_, mode, ..)) = function.op_mut(inst) {
        *mode = Mode::Plain;
    }
}

/// How many operands each value is, up to 255.
pub(crate) fn use_counts(function: &Function) -> IdVec<Value, u8> {
    let mut counts = IdVec::<Value, u8>::filled(0, function.value_count());
    function.for_each_use(|operand, _, _| counts[operand] = counts[operand].saturating_add(1));
    counts
}
