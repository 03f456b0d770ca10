//! The step that the removal of partial redundancies ends with, for loads and expressions alike: a
//! phi of what each way into a join has computed, with a new instruction on the ways that have not.

use altitude_base::IdVec;
use altitude_base::graph::Dominators;
use altitude_ssa::tools::split_edges;
use altitude_ssa::{Block, Function, Op, Terminator, Value};

use super::{is_speculatable, op};
use crate::alias::plain_access;

/// A join with more predecessors is left alone.
pub(crate) const MOST_PREDECESSORS: usize = 8;
/// How many instructions of a join one may move past.
const FURTHEST: usize = 64;

/// Instructions that wait for a place on an edge. Until [`finish`](Self::finish), no edge changes.
#[derive(Default)]
pub(crate) struct Merges {
    waiting: Vec<(Block, Block, Value)>,
}

impl Merges {
    /// Whether an instruction can be put on the way from `from` to a join.
    pub(crate) fn has_room_after(function: &Function, from: Block) -> bool {
        !matches!(function.terminator(from), Terminator::Switch(..))
    }

    /// A new instruction in the place of `original`, which will run on the way from `from` to `join`.
    pub(crate) fn insert(
        &mut self,
        function: &mut Function,
        original: Value,
        op: Op<Value>,
        (from, join): (Block, Block),
    ) -> Value {
        let inst = function.add_inst(op, function.span(original));
        self.waiting.push((from, join, inst));
        inst
    }

    /// A new phi of `join`, which stands for `original`.
    pub(crate) fn phi(
        function: &mut Function,
        original: Value,
        join: Block,
        operands: Vec<(Block, Value)>,
    ) -> Value {
        let phi = function.add_phi(join, function.type_of(original), function.span(original));
        function.set_name(phi, function.name(original).cloned());
        *function.incoming_mut(phi).expect("it is a phi") = operands;
        phi
    }

    /// Puts the new instructions in their places, and splits the critical edges among those.
    pub(crate) fn finish(mut self, function: &mut Function) {
        self.waiting.sort_by_key(|&(from, join, _)| (from, join));
        for edge in self.waiting.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (from, join, _) = edge[0];
            let block = match function.terminator(from) {
                Terminator::Jump(_) => from,
                _ => split_edges(function, &[from], join),
            };
            function.insts_mut(block).extend(edge.iter().map(|&(.., inst)| inst));
        }
    }
}

/// *Phi translation*: what `value`, at the start of `join`, is at the end of its predecessor `from`. It
/// must be a phi of `join`, or be defined above that. `homes` has the block of each value.
pub(crate) fn translated(
    function: &Function,
    (homes, dominators): (&IdVec<Value, Option<Block>>, &Dominators<Block>),
    value: Value,
    (from, join): (Block, Block),
) -> Option<Value> {
    match homes.get(value).copied().flatten() {
        Some(home) if home != join => dominators.dominates(home, join).then_some(value),
        Some(_) if function.op(value).is_none() => Some(function.operand_from(value, from)),
        _ => function.as_constant(value).map(|_| value),
    }
}

/// Whether `inst` is *anticipated* at `join`: it runs once that is entered, with no output, call or
/// trap on the way.
pub(crate) fn is_anticipated(function: &Function, inst: Value, join: Block) -> bool {
    let is_quiet = |&&earlier: &&Value| {
        let op = op(function, earlier);
        is_speculatable(function, op) || plain_access(function, op).is_some()
    };
    let mut insts = function.insts(join).iter().take(FURTHEST);
    insts.find(|&earlier| *earlier == inst || !is_quiet(&earlier)) == Some(&inst)
}
