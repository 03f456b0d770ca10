//! The edges of a graph in both directions, and its depth-first orders.

use super::{Graph, Lists};
use crate::{BitSet, Id, IdVec};

/// A snapshot of a [`Graph`], which the other algorithms work on. Parallel edges count as one.
#[derive(Clone, Debug)]
pub struct FlowGraph<N: Id> {
    successors: Lists<N, N>,
    predecessors: Lists<N, N>,
    /// The reachable nodes in depth-first preorder, each with its parent in the search tree.
    pub(super) preorder: Vec<(N, N)>,
    reverse_postorder: Vec<N>,
    /// The position of each node in `reverse_postorder`.
    ranks: IdVec<N, u32>,
}

const UNREACHABLE: u32 = u32::MAX;

impl<N: Id> FlowGraph<N> {
    /// The snapshot of `graph`.
    pub fn new<G: Graph<Node = N> + ?Sized>(graph: &G) -> Self {
        let count = graph.node_count();
        let mut last_source = IdVec::<N, _>::filled(None, count);
        let mut edges = Vec::with_capacity(2 * count);
        for from in (0..count).map(N::new) {
            let new = |&to: &N| last_source[to].replace(from) != Some(from);
            edges.extend(graph.successors(from).filter(new).map(|to| (from, to)));
        }
        Self::from_edges(count, graph.entry(), &edges)
    }

    fn from_edges(count: usize, entry: N, edges: &[(N, N)]) -> Self {
        let successors = Lists::group(count, edges.iter().copied());
        let predecessors = Lists::group(count, edges.iter().map(|&(from, to)| (to, from)));

        let (mut preorder, mut postorder) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut seen = BitSet::new(count);
        seen.insert(entry);
        preorder.push((entry, entry));
        // Taking successors from the last puts the first of them first in reverse postorder.
        let mut path = vec![(entry, successors[entry].iter().rev())];
        while let Some((node, rest)) = path.last_mut() {
            if let Some(&next) = rest.find(|&&next| seen.insert(next)) {
                preorder.push((next, *node));
                path.push((next, successors[next].iter().rev()));
            } else {
                postorder.push(*node);
                path.pop();
            }
        }

        postorder.reverse();
        let mut ranks = IdVec::filled(UNREACHABLE, count);
        (0..).zip(&postorder).for_each(|(rank, &node)| ranks[node] = rank);
        Self { successors, predecessors, preorder, reverse_postorder: postorder, ranks }
    }

    /// The reachable part with every edge turned round: the graph whose dominators are this
    /// one's post-dominators.
    ///
    /// Its entry is a new node, numbered after the others, that stands for the exit. It leads to
    /// each node without successors, and to the bottom of each loop that has no way out.
    pub fn reversed(&self) -> Self {
        let exit = N::new(self.node_count());
        let mut edges = Vec::with_capacity(self.edge_count() + 1);
        let mut reaches_exit = BitSet::new(self.node_count());
        let mut pending = Vec::new();
        let postorder = self.reverse_postorder.iter().copied().rev();
        let ends = postorder.clone().filter(|&node| self.successors(node).is_empty());
        for end in ends.chain(postorder) {
            if reaches_exit.insert(end) {
                edges.push((exit, end));
                pending.push(end);
            }
            while let Some(node) = pending.pop() {
                for &from in self.predecessors(node).iter().filter(|&&n| self.is_reachable(n)) {
                    edges.push((node, from));
                    if reaches_exit.insert(from) {
                        pending.push(from);
                    }
                }
            }
        }
        Self::from_edges(self.node_count() + 1, exit, &edges)
    }

    /// How many nodes there are, reachable or not.
    pub fn node_count(&self) -> usize {
        self.ranks.len()
    }

    /// How many edges there are, reachable or not.
    pub fn edge_count(&self) -> usize {
        self.successors.total()
    }

    /// All nodes, reachable or not.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = N> + use<N> {
        self.ranks.ids()
    }

    /// The node where control enters.
    pub fn entry(&self) -> N {
        self.reverse_postorder[0]
    }

    /// The nodes that `node` has an edge to.
    #[inline]
    pub fn successors(&self, node: N) -> &[N] {
        &self.successors[node]
    }

    /// The nodes with an edge to `node`, reachable or not.
    #[inline]
    pub fn predecessors(&self, node: N) -> &[N] {
        &self.predecessors[node]
    }

    /// The reachable nodes, each before its successors unless the edge retreats.
    pub fn reverse_postorder(&self) -> &[N] {
        &self.reverse_postorder
    }

    /// Whether a path leads from the entry to `node`.
    #[inline]
    pub fn is_reachable(&self, node: N) -> bool {
        self.ranks[node] != UNREACHABLE
    }

    /// Whether the edge from `from` to `to` goes back to an ancestor in the depth-first search.
    /// Every reachable cycle has such an edge.
    #[inline]
    pub fn retreats(&self, from: N, to: N) -> bool {
        self.is_reachable(from) && self.ranks[to] <= self.ranks[from]
    }
}

#[cfg(test)]
mod tests {
    use crate::graph::random_graphs;

    #[test]
    fn every_reachable_node_is_reachable_from_the_exit() {
        for graph in random_graphs() {
            let reversed = graph.reversed();
            assert!(graph.nodes().all(|n| graph.is_reachable(n) == reversed.is_reachable(n)));
        }
    }
}
