//! A function's loops as levels: the body of each loop, and the function's own around them all.

use std::sync::Arc;

use super::{Dominators, FlowGraph, Graph, Loop, LoopForest};
use crate::{Id, IdVec};

/// The body of a natural loop or, for `None`, of the function.
pub type Level = Option<Loop>;

/// A function's graph and its cycles.
#[derive(Debug)]
pub struct Nest<N: Id> {
    /// The graph.
    pub graph: Arc<FlowGraph<N>>,
    /// Its loops.
    pub forest: Arc<LoopForest<N>>,
    /// The position in the forest's list of the irreducible region that each block lies in.
    pub regions: IdVec<N, Option<usize>>,
}

impl<N: Id> Nest<N> {
    /// The levels of `function`.
    pub fn of(function: &impl Graph<Node = N>) -> Self {
        let graph = FlowGraph::new(function);
        let forest = LoopForest::new(&graph, &Dominators::new(&graph));
        Self::new(graph.into(), forest.into())
    }

    /// The levels of a function whose loops are known.
    pub fn new(graph: Arc<FlowGraph<N>>, forest: Arc<LoopForest<N>>) -> Self {
        let mut regions = IdVec::filled(None, graph.node_count());
        for (position, region) in forest.irreducible_regions().iter().enumerate() {
            for &block in region.nodes() {
                regions[block] = Some(position);
            }
        }
        Self { graph, forest, regions }
    }

    /// All levels, each after those inside it.
    pub fn levels(&self) -> impl Iterator<Item = Level> + use<N> {
        self.forest.loops().rev().map(Some).chain([None])
    }

    /// How many levels there are.
    pub fn level_count(&self) -> usize {
        self.forest.loops().len() + 1
    }

    /// How many loops are around the blocks of `level`.
    pub fn depth(&self, level: Level) -> u32 {
        level.map_or(0, |id| self.forest.depth(id))
    }

    /// The loop whose header is `block`.
    pub fn headed_by(&self, block: N) -> Option<Loop> {
        self.forest.innermost(block).filter(|&id| self.forest.header(id) == block)
    }

    /// The level where `block` is entered, which for a header is the one around its loop.
    pub fn around(&self, block: N) -> Level {
        self.headed_by(block).map_or(self.forest.innermost(block), |id| self.forest.parent(id))
    }

    /// Whether the edge from `from` leads to the header of a loop around it.
    pub fn is_back_edge(&self, from: N, to: N) -> bool {
        self.headed_by(to).is_some_and(|id| self.forest.contains(id, from))
    }

    /// The innermost level that has both ends of an edge.
    pub fn level_of_edge(&self, from: N, to: N) -> Level {
        if self.is_back_edge(from, to) { self.forest.innermost(to) } else { self.around(to) }
    }

    /// Whether `block` lies in a loop, or in an irreducible region.
    pub fn is_in_cycle(&self, block: N) -> bool {
        self.forest.innermost(block).is_some() || self.regions[block].is_some()
    }
}

/// The place of `level` in a table of [`Nest::level_count`] entries.
pub fn position(level: Level) -> usize {
    level.map_or(0, |id| id.index() + 1)
}
