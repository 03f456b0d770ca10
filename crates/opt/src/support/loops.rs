//! Loops in the shape that the loop passes need, and their induction variables.

use std::sync::Arc;

use altitude_base::graph::{Dominators, FlowGraph, Loop, LoopForest};
use altitude_base::{BinOp, IdVec, Mode, Scalar};
use altitude_ssa::{Block, Function, Op, Terminator, Value};

use super::{add_incoming, incoming, redirect};

/// The loops of a function, each with a preheader: a block that only jumps to the header, and is
/// the only way in.
pub(crate) struct Loops {
    pub(crate) graph: Arc<FlowGraph<Block>>,
    pub(crate) dominators: Arc<Dominators<Block>>,
    pub(crate) forest: Arc<LoopForest<Block>>,
    /// The block of each value. A pass that moves or makes one says so with [`Loops::place`].
    homes: IdVec<Value, Option<Block>>,
}

/// A basic induction variable: `phi = start, then next`, where `next = phi + step`.
#[derive(Clone, Copy)]
pub(crate) struct Counter {
    pub(crate) phi: Value,
    pub(crate) start: Value,
    pub(crate) next: Value,
    pub(crate) step: Scalar,
    pub(crate) mode: Mode,
    pub(crate) latch: Block,
}

impl Loops {
    /// Adds the missing preheaders. There is nothing to return if there are no loops.
    pub(crate) fn prepare(function: &mut Function) -> Option<Self> {
        function.prune();
        let graph = function.graph();
        if !graph
            .nodes()
            .any(|from| graph.successors(from).iter().any(|&to| graph.retreats(from, to)))
        {
            return None;
        }
        let forest = function.loops();
        for id in forest.loops() {
            let header = forest.header(id);
            let outside: Vec<_> = graph
                .predecessors(header)
                .iter()
                .copied()
                .filter(|&from| !forest.contains(id, from))
                .collect();
            if !matches!(outside[..], [only] if matches!(function.terminator(only), Terminator::Jump(_)))
            {
                split_edges(function, &outside, header);
            }
        }
        Some(Self {
            graph: function.graph(),
            dominators: function.dominators(),
            forest: function.loops(),
            homes: function.definitions(),
        })
    }

    pub(crate) fn preheader(&self, id: Loop) -> Block {
        self.dominators.immediate(self.forest.header(id)).expect("the entry heads no loop")
    }

    pub(crate) fn is_innermost(&self, id: Loop) -> bool {
        self.forest.nodes(id).nth(self.forest.own_nodes(id).len()).is_none()
    }

    pub(crate) fn place(&mut self, value: Value, block: Block) {
        while self.homes.get(value).is_none() {
            self.homes.push(None);
        }
        self.homes[value] = Some(block);
    }

    pub(crate) fn is_invariant(&self, id: Loop, value: Value) -> bool {
        self.homes.get(value).copied().flatten().is_none_or(|home| !self.forest.contains(id, home))
    }

    /// The edges that leave the blocks of `id` itself.
    pub(crate) fn exits(&self, id: Loop) -> impl Iterator<Item = (Block, Block)> {
        let edges = self
            .forest
            .own_nodes(id)
            .iter()
            .flat_map(|&from| self.graph.successors(from).iter().map(move |&to| (from, to)));
        edges.filter(move |&(_, to)| !self.forest.contains(id, to))
    }

    /// The lowest block that dominates all of `blocks`, which lie in `id`.
    fn meet(&self, id: Loop, mut blocks: impl Iterator<Item = Block>) -> Block {
        let first = blocks.next().unwrap_or(self.forest.header(id));
        blocks.fold(first, |meet, block| {
            let mut above =
                std::iter::successors(Some(meet), |&block| self.dominators.immediate(block));
            above
                .find(|&above| self.dominators.dominates(above, block))
                .expect("the entry dominates all")
        })
    }

    /// The blocks that dominate this one run in every turn of `id` that goes round.
    pub(crate) fn spine(&self, id: Loop) -> Block {
        self.meet(id, self.forest.latches(id).iter().copied())
    }

    /// The blocks that dominate this one are reached once `id` is entered, unless a call or a trap
    /// comes between.
    pub(crate) fn certain(&self, id: Loop) -> Block {
        // An inner cycle may never end.
        if !self.is_innermost(id) || !self.forest.irreducible_regions().is_empty() {
            return self.forest.header(id);
        }
        self.meet(id, self.exits(id).map(|(from, _)| from).chain([self.spine(id)]))
    }

    pub(crate) fn counters(&self, function: &Function, id: Loop) -> Vec<Counter> {
        let &[latch] = self.forest.latches(id) else { return Vec::new() };
        let counter = |&phi: &Value| {
            let (start, next) =
                (incoming(function, phi, self.preheader(id)), incoming(function, phi, latch));
            let &Op::Binary(BinOp::Add, mode, base, step) = function.op(next)? else { return None };
            let step =
                function.as_scalar(step).filter(|step| step.ty().is_integer() && base == phi)?;
            Some(Counter { phi, start, next, step, mode, latch })
        };
        function.phis(self.forest.header(id)).iter().filter_map(counter).collect()
    }
}

/// Makes the edges from `sources`, which are sorted, to `target` meet in a new block on the way.
pub(crate) fn split_edges(function: &mut Function, sources: &[Block], target: Block) -> Block {
    let between = function.add_block();
    function.set_terminator(between, Terminator::Jump(target), function.terminator_span(target));
    sources.iter().for_each(|&source| redirect(function, source, target, between));
    for phi in function.phis(target).to_vec() {
        let operands = function.incoming_mut(phi).expect("it is a phi");
        let moved: Vec<_> =
            operands.extract_if(.., |(from, _)| sources.binary_search(from).is_ok()).collect();
        let value = if let [(_, only)] = moved[..] {
            only
        } else {
            let merge = function.add_phi(
                between,
                function.ty(phi).expect("a phi has a type"),
                function.span(phi),
            );
            function.set_name(merge, function.name(phi).cloned());
            moved.into_iter().for_each(|(from, value)| add_incoming(function, merge, from, value));
            merge
        };
        add_incoming(function, phi, between, value);
    }
    between
}
