//! Algorithms on flow graphs. Implement [`Graph`] for any type, and take its [`FlowGraph`].
//!
//! Nothing here recurses, so a graph may be as deep as memory allows.

mod dataflow;
mod dominators;
mod flow;
#[doc(hidden)]
pub mod frequency;
mod frontiers;
mod irreducible;
mod lists;
mod loops;
#[doc(hidden)]
pub mod nest;

pub use dataflow::{Analysis, Direction, Solution};
pub use dominators::Dominators;
pub use flow::FlowGraph;
pub use frontiers::Frontiers;
pub use irreducible::IrreducibleRegion;
pub use lists::Lists;
pub use loops::{Loop, LoopForest};

use crate::Id;

/// A directed graph with an entry, whose nodes are numbered from zero.
pub trait Graph {
    /// The type of a node.
    type Node: Id;

    /// How many nodes there are: at least one.
    fn node_count(&self) -> usize;

    /// The node where control enters: the first, unless said otherwise.
    fn entry(&self) -> Self::Node {
        Self::Node::new(0)
    }

    /// The nodes that `node` has an edge to. One may come more than once.
    fn successors(&self, node: Self::Node) -> impl Iterator<Item = Self::Node>;
}

/// Adjacency lists.
impl Graph for [Vec<usize>] {
    type Node = usize;

    fn node_count(&self) -> usize {
        self.len()
    }

    fn successors(&self, node: usize) -> impl Iterator<Item = usize> {
        self[node].iter().copied()
    }
}

/// Seeded graphs of all small shapes: irreducible, with unreachable nodes, without an exit.
#[cfg(test)]
fn random_graphs() -> impl Iterator<Item = FlowGraph<usize>> {
    let mut random = fastrand::Rng::with_seed(7);
    (0..2000).map(move |_| {
        let count = random.usize(1..14);
        let edges = |_| (0..random.usize(0..4)).map(|_| random.usize(..count)).collect();
        FlowGraph::new((0..count).map(edges).collect::<Vec<_>>().as_slice())
    })
}

/// Whether a path, perhaps empty, leads from `start` to `goal` over edges that are `allowed`.
#[cfg(test)]
fn reaches(
    graph: &FlowGraph<usize>,
    start: usize,
    goal: usize,
    allowed: impl Fn(usize, usize) -> bool,
) -> bool {
    let (mut seen, mut pending) = (crate::BitSet::new(graph.node_count()), vec![start]);
    while let Some(from) = pending.pop() {
        if seen.insert(from) {
            pending.extend(graph.successors(from).iter().filter(|&&to| allowed(from, to)));
        }
    }
    seen.contains(goal)
}
