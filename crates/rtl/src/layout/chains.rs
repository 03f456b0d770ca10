//! Bottom-up positioning, after Pettis and Hansen, "Profile Guided Code Positioning" (1990).
//!
//! Each block starts as a chain. Edges are taken from the most valuable down, and one that leads
//! from the tail of a chain to the head of another joins them, and so falls through. This is done a
//! loop at a time, from the inside out, and each loop is made one chain before the next is begun.
//!
//! Back edges take part like any other. A latch's jump to the test at the top of a loop is worth
//! more than the edge from the test into the body, so the test ends up at the bottom.

use altitude_base::graph::Lists;
use altitude_base::graph::nest::{Nest, position};
use altitude_base::{BitSet, IdVec};

use crate::{Block, Edge, Function};

/// What it is worth that a plain jump falls through, where a branch that does is worth 1. The
/// branch is then merely not taken, but the jump is neither taken, run nor stored.
const JUMP_WORTH: f64 = 2.5;

/// The blocks that are `chosen`, in the order in which to emit them.
pub(super) fn order<I>(
    function: &Function<I>,
    nest: &Nest<Block>,
    chosen: impl Fn(Block) -> bool,
) -> Vec<Block> {
    let candidates = fall_throughs(function, &chosen);
    let by_level =
        candidates.iter().map(|&(from, to)| (position(nest.level_of_edge(from, to)), (from, to)));
    let candidates = Lists::group(nest.level_count(), by_level);

    // The heads of the chains that make up each level.
    let mut parts = vec![Vec::new(); nest.level_count()];
    for block in function.blocks().filter(|&block| chosen(block)) {
        parts[position(nest.forest.innermost(block))].push(block);
    }
    let mut chains = Chains::new(function.blocks());
    let mut top = None;
    for level in nest.levels() {
        for &(from, to) in &candidates[position(level)] {
            if chains.can_join(from, to) {
                chains.join(from, to);
            }
        }
        top = chains.concatenate(std::mem::take(&mut parts[position(level)]));
        if let Some(id) = level {
            parts[position(nest.forest.parent(id))].extend(top);
        }
    }
    std::iter::successors(top, |&block| chains.next[block]).collect()
}

/// The edges among the `chosen` blocks that could fall through, the most valuable first. Equals
/// are in the given order of the blocks.
fn fall_throughs<I>(function: &Function<I>, chosen: impl Fn(Block) -> bool) -> Vec<(Block, Block)> {
    let mut candidates = Vec::new();
    for (from, block) in function.blocks.iter() {
        if !chosen(from) || block.is_many_way() {
            continue;
        }
        let worth = if block.edges.len() == 1 { JUMP_WORTH } else { 1.0 };
        let total: f64 = block.edges.iter().map(Edge::positive_weight).sum();
        for edge in block.edges.iter().filter(|edge| chosen(edge.target)) {
            let frequency = f64::from(block.frequency) * edge.positive_weight() / total;
            candidates.push((worth * frequency, from, edge.target));
        }
    }
    candidates.sort_unstable_by(|(a, from_a, to_a), (b, from_b, to_b)| {
        b.total_cmp(a).then((from_a, to_a).cmp(&(from_b, to_b)))
    });
    candidates.into_iter().map(|(_, from, to)| (from, to)).collect()
}

/// A partition of the blocks into lists.
struct Chains {
    next: IdVec<Block, Option<Block>>,
    heads: BitSet<Block>,
    /// For a head its tail, and for a tail its head.
    other_end: IdVec<Block, Block>,
    /// For a head, the block of its chain that is first in the given order.
    earliest: IdVec<Block, Block>,
}

impl Chains {
    fn new(blocks: impl ExactSizeIterator<Item = Block>) -> Self {
        let count = blocks.len();
        let earliest: IdVec<Block, Block> = blocks.collect();
        let (next, heads) = (IdVec::filled(None, count), BitSet::full(count));
        Self { next, heads, other_end: earliest.clone(), earliest }
    }

    /// Whether `from` ends one chain and `to` starts another.
    fn can_join(&self, from: Block, to: Block) -> bool {
        self.next[from].is_none() && self.heads.contains(to) && self.other_end[from] != to
    }

    fn join(&mut self, from: Block, to: Block) {
        let (head, tail) = (self.other_end[from], self.other_end[to]);
        self.next[from] = Some(to);
        self.heads.remove(to);
        (self.other_end[head], self.other_end[tail]) = (tail, head);
        self.earliest[head] = self.earliest[head].min(self.earliest[to]);
    }

    /// Joins the chains that start at any of `blocks`, in the given order, and returns the head.
    fn concatenate(&mut self, mut blocks: Vec<Block>) -> Option<Block> {
        blocks.retain(|&block| self.heads.contains(block));
        blocks.sort_by_key(|&head| self.earliest[head]);
        let (&top, rest) = blocks.split_first()?;
        for &head in rest {
            self.join(self.other_end[top], head);
        }
        Some(top)
    }
}
