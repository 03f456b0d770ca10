//! The forest of natural loops, found from the inside out.
//!
//! A loop that has been found is collapsed into its header by union-find, as in Tarjan's test of
//! reducibility, so each edge is followed once however deep the nest: O(m log n).

use std::ops::Range;

use super::irreducible::irreducible_regions;
use super::{Dominators, FlowGraph, IrreducibleRegion, Lists};
use crate::{Id, IdVec, define_id};

define_id! {
    /// A natural loop. Loops are numbered in preorder: each is followed by those inside it.
    pub struct Loop = "loop";
}

/// The natural loops of a graph, and the cycles that are none. Unreachable nodes take no part.
///
/// A *back edge* leads from a *latch* to a *header* that dominates it. The loop of a header is the
/// header and all nodes that reach one of its latches without passing it. Two loops are either
/// disjoint or nested, in an irreducible graph too.
#[derive(Clone, Debug)]
pub struct LoopForest<N: Id> {
    loops: IdVec<Loop, Nest<N>>,
    innermost: IdVec<N, Option<Loop>>,
    latches: Lists<Loop, N>,
    /// The nodes by their innermost loop.
    members: Lists<Loop, N>,
    irreducible: Vec<IrreducibleRegion<N>>,
}

#[derive(Clone, Debug)]
struct Nest<N> {
    header: N,
    parent: Option<Loop>,
    depth: u32,
    /// The numbers of this loop and of those inside it.
    subtree: Range<u32>,
}

impl<N: Id> LoopForest<N> {
    /// The loops of `graph`, whose dominators are `dominators`.
    pub fn new(graph: &FlowGraph<N>, dominators: &Dominators<N>) -> Self {
        let order = graph.reverse_postorder();
        let latches_of = |header| {
            let predecessors = graph.predecessors(header).iter().copied();
            predecessors.filter(move |&from| dominators.dominates(header, from))
        };
        let headers: Vec<_> =
            order.iter().copied().filter(|&node| latches_of(node).next().is_some()).collect();

        // For each node, the header of the innermost loop around it other than its own.
        let mut enclosing = IdVec::<N, _>::filled(None, graph.node_count());
        let mut collapsed: IdVec<N, N> = graph.nodes().collect();
        let mut loop_counts = IdVec::<N, u32>::filled(0, graph.node_count());
        let mut pending = Vec::new();
        for &header in headers.iter().rev() {
            loop_counts[header] = 1;
            pending.extend(latches_of(header));
            while let Some(node) = pending.pop() {
                let node = find(&mut collapsed, node);
                if node != header && graph.is_reachable(node) {
                    (collapsed[node], enclosing[node]) = (header, Some(header));
                    loop_counts[header] += loop_counts[node];
                    pending.extend(graph.predecessors(node));
                }
            }
        }

        // A header comes before all else in its loop, so parents are numbered before children.
        let unnumbered = Nest { header: graph.entry(), parent: None, depth: 0, subtree: 0..0 };
        let mut loops = IdVec::filled(unnumbered, headers.len());
        let mut innermost = IdVec::<N, Option<Loop>>::filled(None, graph.node_count());
        let (mut next_root, mut next_child) = (0, IdVec::filled(0, headers.len()));
        for &node in order {
            let parent = enclosing[node].and_then(|header| innermost[header]);
            innermost[node] = parent;
            if loop_counts[node] > 0 {
                let next = parent.map_or(&mut next_root, |parent| &mut next_child[parent]);
                let subtree = *next..*next + loop_counts[node];
                *next = subtree.end;
                let id = Loop::new(subtree.start as usize);
                next_child[id] = subtree.start + 1;
                let depth = parent.map_or(1, |parent| loops[parent].depth + 1);
                loops[id] = Nest { header: node, parent, depth, subtree };
                innermost[node] = Some(id);
            }
        }

        let back_edges = (0..loops.len())
            .map(Loop::new)
            .flat_map(|id| latches_of(loops[id].header).map(move |latch| (id, latch)));
        let latches = Lists::group(loops.len(), back_edges);
        let members = order.iter().filter_map(|&node| Some((innermost[node]?, node)));
        let members = Lists::group(loops.len(), members);
        let irreducible = irreducible_regions(graph, dominators);
        Self { loops, innermost, latches, members, irreducible }
    }

    /// All loops, each before those inside it.
    pub fn loops(&self) -> impl DoubleEndedIterator<Item = Loop> + ExactSizeIterator + use<N> {
        self.loops.ids()
    }

    /// The one node at which `id` is entered.
    #[inline]
    pub fn header(&self, id: Loop) -> N {
        self.loops[id].header
    }

    /// The nodes with a back edge to the header of `id`, in increasing order.
    pub fn latches(&self, id: Loop) -> &[N] {
        &self.latches[id]
    }

    /// The innermost loop around `id`.
    #[inline]
    pub fn parent(&self, id: Loop) -> Option<Loop> {
        self.loops[id].parent
    }

    /// How deep `id` lies: 1 for an outermost loop.
    #[inline]
    pub fn depth(&self, id: Loop) -> u32 {
        self.loops[id].depth
    }

    /// The innermost loop that contains `node`.
    #[inline]
    pub fn innermost(&self, node: N) -> Option<Loop> {
        self.innermost[node]
    }

    /// Whether `node` is in `id` or a loop inside it, in constant time.
    #[inline]
    pub fn contains(&self, id: Loop, node: N) -> bool {
        let subtree = &self.loops[id].subtree;
        self.innermost[node].is_some_and(|inner| subtree.contains(&(inner.index() as u32)))
    }

    /// The nodes whose innermost loop is `id`, in reverse postorder: the header is first.
    pub fn own_nodes(&self, id: Loop) -> &[N] {
        &self.members[id]
    }

    /// All nodes of `id`: its own, then those of the loops inside it.
    pub fn nodes(&self, id: Loop) -> impl Iterator<Item = N> {
        let nest = self.loops[id].subtree.clone().map(|number| Loop::new(number as usize));
        nest.flat_map(|inner| self.own_nodes(inner)).copied()
    }

    /// The cycles that no back edge closes. There are none exactly if the graph is reducible.
    pub fn irreducible_regions(&self) -> &[IrreducibleRegion<N>] {
        &self.irreducible
    }
}

/// The node that `node` has been collapsed into. Halves the path on the way.
fn find<N: Id>(collapsed: &mut IdVec<N, N>, mut node: N) -> N {
    while collapsed[node] != node {
        collapsed[node] = collapsed[collapsed[node]];
        node = collapsed[node];
    }
    node
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::{random_graphs, reaches};

    #[test]
    fn agrees_with_the_definition() {
        for graph in random_graphs() {
            let tree = Dominators::new(&graph);
            let forest = LoopForest::new(&graph, &tree);
            let latches = |header| -> Vec<_> {
                let jumps_back = |&from: &usize| graph.successors(from).contains(&header);
                graph.nodes().filter(jumps_back).filter(|&n| tree.dominates(header, n)).collect()
            };
            let headers = graph.nodes().filter(|&node| !latches(node).is_empty());
            assert_eq!(forest.loops().len(), headers.count(), "{graph:?}");

            for id in forest.loops() {
                let header = forest.header(id);
                assert_eq!(forest.latches(id), latches(header), "{graph:?}");
                let leads_to = |node, latch| reaches(&graph, node, latch, |_, to| to != header);
                let body: Vec<_> = (graph.nodes().filter(|&node| graph.is_reachable(node)))
                    .filter(|&n| n == header || forest.latches(id).iter().any(|&l| leads_to(n, l)))
                    .collect();
                let mut nodes: Vec<_> = forest.nodes(id).collect();
                assert_eq!(nodes[0], header);
                nodes.sort();
                assert_eq!(nodes, body, "{graph:?}");
                assert!(graph.nodes().filter(|&node| forest.contains(id, node)).eq(body));
                assert_eq!(forest.innermost(header), Some(id));
            }

            for node in graph.nodes() {
                let around = forest.loops().rev().filter(|&id| forest.contains(id, node));
                let outwards = std::iter::successors(forest.innermost(node), |&l| forest.parent(l));
                let depth = forest.innermost(node).map_or(0, |id| forest.depth(id));
                assert_eq!(outwards.clone().count(), depth as usize);
                assert!(outwards.eq(around), "{node} in {graph:?}");
            }
        }
    }

    #[test]
    fn a_deep_nest_needs_no_stack_and_little_time() {
        const DEPTH: usize = 100_000;
        const LAST: usize = 2 * DEPTH - 1;
        let mut edges: Vec<_> = (1..=LAST).map(|next| vec![next]).chain([vec![]]).collect();
        (DEPTH..=LAST).for_each(|latch| edges[latch].push(LAST - latch));
        let graph = FlowGraph::new(edges.as_slice());
        let forest = LoopForest::new(&graph, &Dominators::new(&graph));
        assert_eq!(forest.innermost(DEPTH).map(|id| forest.depth(id)), Some(DEPTH as u32));
        assert_eq!(forest.nodes(Loop::new(0)).count(), 2 * DEPTH);
    }
}
