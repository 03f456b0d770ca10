//! Innermost loops with one latch, which are all that most passes on loops work on, and copying
//! their iterations.

use altitude_base::Access;
use altitude_base::graph::Loop;
use altitude_ssa::tools::{Copies, Duplicator, Loops};
use altitude_ssa::{Block, Function, Op, Terminator, Value};

use super::{is_duplicable, op};
use crate::Context;

/// How many values are followed back from the start of a counter, in search of a loop on vectors.
const LONGEST_SEARCH: usize = 24;

/// An innermost loop with one latch.
pub(crate) struct Body {
    pub(crate) id: Loop,
    pub(crate) preheader: Block,
    pub(crate) header: Block,
    pub(crate) latch: Block,
    /// Each block comes after those that dominate it.
    pub(crate) blocks: Vec<Block>,
    /// Its instructions and terminators together.
    pub(crate) size: usize,
}

impl Body {
    /// The loops of that shape whose size is at most `largest`.
    pub(crate) fn all(function: &Function, loops: &Loops, largest: usize) -> Vec<Self> {
        let forest = loops.forest();
        let body_of = |id| {
            let (&[latch], blocks) = (forest.latches(id), forest.own_nodes(id)) else {
                return None;
            };
            let size = blocks.iter().map(|&block| function.insts(block).len() + 1).sum();
            let (preheader, header) = (loops.preheader(id), forest.header(id));
            (size <= largest && function.phis(header).len() <= largest).then(|| Self {
                id,
                preheader,
                header,
                latch,
                blocks: blocks.to_vec(),
                size,
            })
        };
        let has_no_other_cycle = |body: &Self| {
            let graph = loops.graph();
            let retreats = |from, to| to != body.header && graph.retreats(from, to);
            !body.blocks.iter().any(|&from| {
                let mut targets = graph.successors(from).iter();
                targets.any(|&to| retreats(from, to) && forest.contains(body.id, to))
            })
        };
        let innermost = forest.loops().filter(|&id| loops.is_innermost(id));
        innermost.filter_map(body_of).filter(has_no_other_cycle).collect()
    }

    /// Its instructions, each with its block.
    pub(crate) fn insts(&self, function: &Function) -> impl Iterator<Item = (Block, Value)> {
        let insts_of = move |&block| function.insts(block).iter().map(move |&inst| (block, inst));
        self.blocks.iter().flat_map(insts_of)
    }

    /// Whether it does nothing but compute, load and store.
    pub(crate) fn is_plain(&self, function: &Function) -> bool {
        self.insts(function).all(|(_, inst)| match op(function, inst) {
            Op::Load(_, access, _) | Op::Store(access, ..) => *access == Access::Plain,
            Op::Call(_) | Op::Intrinsic(..) => false,
            other => other.is_pure(),
        })
    }

    /// Whether it may be copied. A switch would take its whole table along.
    pub(crate) fn is_duplicable(&self, function: &Function, context: &Context<'_>) -> bool {
        self.blocks.iter().all(|&block| {
            is_duplicable(function, context, block, self.size)
                && !matches!(function.terminator(block), Terminator::Switch(..))
        })
    }

    /// Whether it works on vectors, or takes up its counter `phi` where a loop on vectors left off.
    /// Such a remainder has few iterations.
    pub(crate) fn is_vectorized(&self, function: &Function, loops: &Loops, phi: Value) -> bool {
        let has_vectors = |id| {
            let values =
                loops.forest().own_nodes(id).iter().flat_map(|&block| function.values(block));
            values.take(LONGEST_SEARCH * LONGEST_SEARCH).any(|value| {
                let mut found = false;
                function
                    .for_each_operand(value, |used| found |= function.type_of(used).is_vector());
                found
            })
        };
        let mut sources = vec![phi];
        for next in 0..LONGEST_SEARCH {
            let Some(&value) = sources.get(next) else { break };
            let home = loops.home(value).and_then(|block| loops.forest().innermost(block));
            if home.is_some_and(|id| loops.is_innermost(id) && has_vectors(id)) {
                return true;
            }
            if function.op(value).is_none_or(Op::is_pure) {
                function.for_each_operand(value, |source| {
                    let is_new = sources.len() < LONGEST_SEARCH && !sources.contains(&source);
                    if is_new && loops.home(source).is_some() {
                        sources.push(source);
                    }
                });
            }
        }
        false
    }

    /// Puts a copy of one iteration on the edge from `from` to the header. The copy of the latch
    /// jumps to `onward`, a successor of the latch, or else it tests as the latch does.
    pub(crate) fn peel(
        &self,
        function: &mut Function,
        duplicator: &mut Duplicator,
        from: Block,
        onward: Option<Block>,
    ) -> Copies {
        let copies = duplicator.copy_region(function, from, &self.blocks);
        let (header, latch) = (copies.block(self.header), copies.block(self.latch));
        function.edit_phis(header, |incoming| incoming.retain(|&(source, _)| source == from));
        let to_original = |target| if target == header { self.header } else { target };
        let tests = function.terminator(latch).retarget(to_original);
        function.replace_terminator(latch, onward.map_or(tests, Terminator::Jump));
        for phi in function.phis(self.header).to_vec() {
            let next = copies.value(function.operand_from(phi, self.latch));
            function.add_incoming(phi, latch, next);
        }
        copies
    }
}
