//! The cycles that remain when all back edges are taken away, as strongly connected components.
//!
//! This is the second half of Kosaraju's algorithm. The first is the reverse postorder at hand: a
//! depth-first search never follows a back edge, so it goes the same way without them.

use super::{Dominators, FlowGraph};
use crate::{Id, IdVec};

/// A largest set of nodes that all reach each other without a back edge. None of them dominates
/// the rest, so it is no natural loop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IrreducibleRegion<N> {
    nodes: Vec<N>,
    entries: Vec<N>,
}

impl<N> IrreducibleRegion<N> {
    /// Its nodes, in increasing order.
    pub fn nodes(&self) -> &[N] {
        &self.nodes
    }

    /// The nodes at which it is entered, in increasing order: at least two.
    pub fn entries(&self) -> &[N] {
        &self.entries
    }
}

pub(super) fn irreducible_regions<N: Id>(
    graph: &FlowGraph<N>,
    dominators: &Dominators<N>,
) -> Vec<IrreducibleRegion<N>> {
    let forward_predecessors = |node| {
        let predecessors = graph.predecessors(node).iter().copied();
        predecessors
            .filter(move |&from| graph.is_reachable(from) && !dominators.dominates(node, from))
    };
    let mut roots = IdVec::<N, _>::filled(None, graph.node_count());
    let (mut regions, mut pending, mut nodes) = (Vec::new(), Vec::new(), Vec::new());
    for &root in graph.reverse_postorder() {
        nodes.clear();
        pending.push(root);
        while let Some(node) = pending.pop() {
            if roots[node].is_none() {
                roots[node] = Some(root);
                nodes.push(node);
                pending.extend(forward_predecessors(node));
            }
        }
        if nodes.len() > 1 {
            nodes.sort_unstable();
            let is_entry = |&node: &N| forward_predecessors(node).any(|n| roots[n] != Some(root));
            let entries = nodes.iter().copied().filter(is_entry).collect();
            regions.push(IrreducibleRegion { nodes: nodes.clone(), entries });
        }
    }
    regions
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::{random_graphs, reaches};

    #[test]
    fn agrees_with_the_definition() {
        let mut irreducible = 0;
        for graph in random_graphs() {
            let tree = Dominators::new(&graph);
            let forward = |from, to| graph.is_reachable(from) && !tree.dominates(to, from);
            let linked = |a, b| reaches(&graph, a, b, forward) && reaches(&graph, b, a, forward);
            let mut expected = Vec::new();
            for first in graph.nodes() {
                let nodes: Vec<_> = graph.nodes().filter(|&node| linked(first, node)).collect();
                if nodes.len() > 1 && nodes[0] == first {
                    let from_outside = |from, to| forward(from, to) && !nodes.contains(&from);
                    let entries: Vec<_> = (nodes.iter().copied())
                        .filter(|&to| graph.predecessors(to).iter().any(|&n| from_outside(n, to)))
                        .collect();
                    assert!(entries.len() >= 2, "{graph:?}");
                    expected.push(IrreducibleRegion { nodes, entries });
                }
            }
            let mut found = irreducible_regions(&graph, &tree);
            found.sort_by_key(|region| region.nodes[0]);
            assert_eq!(found, expected, "{graph:?}");
            irreducible += found.len();
        }
        assert!(irreducible > 50);
    }
}
