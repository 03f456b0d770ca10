//! The dominator tree, by Lengauer and Tarjan's algorithm with path compression: O(m log n) on
//! any graph, where the iterative algorithms are quadratic on a long loop with many exits.

use std::ops::Range;

use super::{FlowGraph, Lists};
use crate::{Id, IdVec};

/// Which nodes lie on every path from the entry to which. Unreachable nodes take no part.
#[derive(Clone, Debug)]
pub struct Dominators<N: Id> {
    immediate: IdVec<N, Option<N>>,
    children: Lists<N, N>,
    preorder: Vec<N>,
    /// The positions in `preorder` of the nodes that each node dominates.
    subtrees: IdVec<N, Range<u32>>,
}

impl<N: Id> Dominators<N> {
    /// The dominators of `graph`. For post-dominators, pass [`FlowGraph::reversed`].
    pub fn new(graph: &FlowGraph<N>) -> Self {
        let count = graph.node_count();
        let immediate = immediate_dominators(graph);
        let order = graph.reverse_postorder();
        let tree_edges = order.iter().filter_map(|&node| Some((immediate[node]?, node)));
        let children = Lists::group(count, tree_edges.clone());

        let mut sizes = IdVec::<N, u32>::filled(1, count);
        tree_edges.rev().for_each(|(parent, node)| sizes[parent] += sizes[node]);
        let mut subtrees = IdVec::filled(u32::MAX..u32::MAX, count);
        subtrees[graph.entry()] = 0..sizes[graph.entry()];
        let mut preorder = order.to_vec();
        for &node in order {
            preorder[subtrees[node].start as usize] = node;
            let mut next = subtrees[node].start + 1;
            for &child in &children[node] {
                subtrees[child] = next..next + sizes[child];
                next += sizes[child];
            }
        }
        Self { immediate, children, preorder, subtrees }
    }

    /// The parent of `node` in the tree. The entry and unreachable nodes have none.
    #[inline]
    pub fn immediate(&self, node: N) -> Option<N> {
        self.immediate[node]
    }

    /// The nodes whose immediate dominator is `node`, in reverse postorder.
    pub fn children(&self, node: N) -> &[N] {
        &self.children[node]
    }

    /// The reachable nodes, each followed at once by those it dominates.
    pub fn preorder(&self) -> &[N] {
        &self.preorder
    }

    /// The positions in [`preorder`](Self::preorder) of `node` and the others it dominates.
    #[inline]
    pub fn subtree(&self, node: N) -> Range<u32> {
        self.subtrees[node].clone()
    }

    /// Whether every path from the entry to `node` goes through `dominator`, in constant time.
    #[inline]
    pub fn dominates(&self, dominator: N, node: N) -> bool {
        self.subtrees[dominator].contains(&self.subtrees[node].start)
    }
}

/// What the algorithm knows of a node. Nodes go by their depth-first number here.
#[derive(Clone, Copy)]
struct Vertex {
    semidominator: u32,
    /// An ancestor in the search tree: the parent, until paths are compressed.
    ancestor: u32,
    /// The vertex with the least semidominator between this one and `ancestor`.
    best: u32,
    /// The immediate dominator, or until the last step a vertex that has the same one.
    dominator: u32,
    /// The vertices whose semidominator this is form a list through `next_in_bucket`.
    bucket: u32,
    next_in_bucket: u32,
}

/// The entry's number. It is in no bucket, so it also ends them.
const ROOT: u32 = 0;

fn immediate_dominators<N: Id>(graph: &FlowGraph<N>) -> IdVec<N, Option<N>> {
    let mut numbers = IdVec::<N, u32>::filled(ROOT, graph.node_count());
    let mut forest = Forest { vertices: Vec::with_capacity(graph.preorder.len()), path: vec![] };
    for (number, &(node, parent)) in (0..).zip(&graph.preorder) {
        numbers[node] = number;
        forest.vertices.push(Vertex {
            semidominator: number,
            ancestor: numbers[parent],
            best: number,
            dominator: ROOT,
            bucket: ROOT,
            next_in_bucket: ROOT,
        });
    }

    for (w, &(node, _)) in graph.preorder.iter().enumerate().rev() {
        let mut v = forest.vertices[w].bucket;
        while v != ROOT {
            let best = forest.eval(v, w as u32);
            let defer = forest.at(best).semidominator < w as u32;
            forest.at(v).dominator = if defer { best } else { w as u32 };
            v = forest.at(v).next_in_bucket;
        }
        let mut semidominator = w as u32;
        for &from in graph.predecessors(node).iter().filter(|&&from| graph.is_reachable(from)) {
            let best = forest.eval(numbers[from], w as u32);
            semidominator = semidominator.min(forest.at(best).semidominator);
        }
        forest.vertices[w].semidominator = semidominator;
        forest.vertices[w].next_in_bucket =
            std::mem::replace(&mut forest.at(semidominator).bucket, w as u32);
    }

    let mut immediate = IdVec::filled(None, graph.node_count());
    for (w, &(node, _)) in graph.preorder.iter().enumerate().skip(1) {
        let Vertex { dominator, semidominator, .. } = forest.vertices[w];
        if dominator != semidominator {
            forest.vertices[w].dominator = forest.at(dominator).dominator;
        }
        immediate[node] = Some(graph.preorder[forest.vertices[w].dominator as usize].0);
    }
    immediate
}

/// The search tree, in which the vertices after the current one count as linked to their parents.
struct Forest {
    vertices: Vec<Vertex>,
    path: Vec<u32>,
}

impl Forest {
    fn at(&mut self, number: u32) -> &mut Vertex {
        &mut self.vertices[number as usize]
    }

    /// The vertex with the least semidominator on the linked path that ends in `v`.
    fn eval(&mut self, v: u32, current: u32) -> u32 {
        let mut top = v;
        while self.at(top).ancestor > current {
            self.path.push(top);
            top = self.at(top).ancestor;
        }
        while let Some(below) = self.path.pop() {
            let Vertex { ancestor, best, .. } = *self.at(top);
            let own_best = self.at(below).best;
            if self.at(best).semidominator < self.at(own_best).semidominator {
                self.at(below).best = best;
            }
            self.at(below).ancestor = ancestor;
            top = below;
        }
        self.at(v).best
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::random_graphs;

    /// The definition: `node` can be reached, but not without `dominator`.
    fn dominates(graph: &FlowGraph<usize>, dominator: usize, node: usize) -> bool {
        let (mut seen, mut pending) = (vec![dominator], vec![graph.entry()]);
        while let Some(next) = pending.pop() {
            if !seen.contains(&next) {
                seen.push(next);
                pending.extend(graph.successors(next));
            }
        }
        graph.is_reachable(node) && !seen[1..].contains(&node)
    }

    #[test]
    fn agrees_with_the_definition() {
        for graph in random_graphs().flat_map(|graph| [graph.reversed(), graph]) {
            let tree = Dominators::new(&graph);
            for (a, b) in graph.nodes().flat_map(|a| graph.nodes().map(move |b| (a, b))) {
                assert_eq!(tree.dominates(a, b), dominates(&graph, a, b), "{a}, {b} in {graph:?}");
            }
        }
    }

    #[test]
    fn a_deep_graph_needs_no_stack() {
        const LAST: usize = 200_000;
        let edges: Vec<_> = (0..=LAST).map(|node| vec![(node + 1).min(LAST), 0, LAST]).collect();
        let tree = Dominators::new(&FlowGraph::new(edges.as_slice()));
        assert_eq!((tree.immediate(LAST - 1), tree.immediate(LAST)), (Some(LAST - 2), Some(0)));
    }
}
