//! Where a variable needs phis.
//!
//! Its definitions meet at their iterated dominance frontier (Cytron, Ferrante, Rosen, Wegman and
//! Zadeck, 1991). *Pruned* form keeps only the phis where the variable is live. Computing liveness
//! would cost the size of the function for each variable, so we ask the other way round: which phi
//! or definition reaches each use? It is the nearest one above in the dominator tree, and a binary
//! search finds it. The cost depends only on the variable's own definitions, uses and phis.

use altitude_base::graph::{Dominators, FlowGraph, Frontiers};
use altitude_base::{Id, IdVec};

/// Places the phis of pruned SSA form, one variable at a time, on any graph.
///
/// ```
/// use altitude_base::graph::{Dominators, FlowGraph};
///
/// // A diamond. The variable is assigned in 0 and 1, and read in 3.
/// let graph = FlowGraph::new([vec![1, 2], vec![3], vec![3], vec![]].as_slice());
/// let dominators = Dominators::new(&graph);
/// let mut placement = altitude_ssa::PhiPlacement::new(&graph, &dominators);
/// assert_eq!(placement.place(&[0, 1], &[3]), [3]);
/// assert_eq!(placement.place(&[0, 1], &[2]), []);
/// ```
#[derive(Debug)]
pub struct PhiPlacement<'a, N: Id> {
    graph: &'a FlowGraph<N>,
    dominators: &'a Dominators<N>,
    frontiers: Frontiers<N>,
    /// What each node does with the current variable. All are blank between variables.
    marks: IdVec<N, Mark>,
    /// The nodes that are marked: those with a definition, or with a phi that may be needed.
    sites: Vec<N>,
    /// From each position in the dominator tree's preorder on, the nearest site above.
    nearest: Vec<(u32, Option<N>)>,
    phis: Vec<N>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Mark {
    defines: bool,
    merges: bool,
    live: bool,
}

impl<'a, N: Id> PhiPlacement<'a, N> {
    /// Prepares for the variables of `graph`, whose entry must have no predecessor.
    pub fn new(graph: &'a FlowGraph<N>, dominators: &'a Dominators<N>) -> Self {
        let frontiers = Frontiers::new(graph, dominators);
        let marks = IdVec::filled(Mark::default(), graph.node_count());
        Self { graph, dominators, frontiers, marks, sites: vec![], nearest: vec![], phis: vec![] }
    }

    /// The nodes that need a phi for a variable which is assigned in `definitions`, and is read in
    /// `uses` before they assign it themselves.
    pub fn place(&mut self, definitions: &[N], uses: &[N]) -> &[N] {
        self.phis.clear();
        if !uses.is_empty() && self.find_merges(definitions, uses) {
            self.index_sites();
            self.keep_live_merges(uses);
        }
        self.sites.drain(..).for_each(|site| self.marks[site] = Mark::default());
        &self.phis
    }

    /// Marks the iterated dominance frontier of `definitions`, and tells whether it has any node.
    fn find_merges(&mut self, definitions: &[N], uses: &[N]) -> bool {
        let dominators = self.dominators;
        // A variable that is given its value in one node, and mentioned only below, is dead
        // everywhere else. That is most variables, and it stops their frontiers early.
        let top = definitions.iter().copied().min_by_key(|&node| dominators.subtree(node).start);
        let scope = top.filter(|&top| {
            !uses.contains(&top)
                && definitions.iter().chain(uses).all(|&node| dominators.dominates(top, node))
        });
        let in_scope =
            |node| scope.is_none_or(|top| node != top && dominators.dominates(top, node));

        for &node in definitions.iter().filter(|&&node| self.graph.is_reachable(node)) {
            if !std::mem::replace(&mut self.marks[node].defines, true) {
                self.sites.push(node);
            }
        }
        let (mut done, mut found) = (0, false);
        while let Some(&site) = self.sites.get(done) {
            done += 1;
            let frontier = if Some(site) == scope { &[] } else { self.frontiers.of(site) };
            for &merge in frontier.iter().filter(|&&merge| in_scope(merge)) {
                if self.marks[merge] == Mark::default() {
                    self.sites.push(merge);
                }
                self.marks[merge].merges = true;
                found = true;
            }
        }
        found
    }

    /// Cuts the preorder of the dominator tree into stretches that have the same nearest site.
    fn index_sites(&mut self) {
        let subtree = |node| self.dominators.subtree(node);
        self.sites.sort_unstable_by_key(|&site| subtree(site).start);
        self.nearest.clear();
        self.nearest.push((0, None));
        let mut enclosing = Vec::new();
        for site in self.sites.iter().copied().map(Some).chain([None]) {
            let start = site.map_or(u32::MAX, |site| subtree(site).start);
            while let Some(closed) = enclosing.pop_if(|&mut open| subtree(open).end <= start) {
                self.nearest.push((subtree(closed).end, enclosing.last().copied()));
            }
            self.nearest.push((start, site));
            enclosing.extend(site);
        }
    }

    /// A phi is live if it reaches a use, or an operand of a live phi.
    fn keep_live_merges(&mut self, uses: &[N]) {
        for &node in uses {
            if self.marks[node].merges {
                self.keep(node);
            } else if let Some(above) = self.dominators.immediate(node) {
                self.need_at_end_of(above);
            }
        }
        let mut done = 0;
        while let Some(&phi) = self.phis.get(done) {
            done += 1;
            self.graph.predecessors(phi).iter().for_each(|&from| self.need_at_end_of(from));
        }
    }

    fn need_at_end_of(&mut self, node: N) {
        let position = self.dominators.subtree(node).start;
        let stretch = self.nearest.partition_point(|&(start, _)| start <= position) - 1;
        if let Some(site) = self.nearest[stretch].1.filter(|&site| !self.marks[site].defines) {
            self.keep(site);
        }
    }

    fn keep(&mut self, merge: N) {
        if !std::mem::replace(&mut self.marks[merge].live, true) {
            self.phis.push(merge);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// The definition: the iterated frontier, where the variable is live on entry.
    fn pruned(graph: &FlowGraph<usize>, definitions: &[usize], uses: &[usize]) -> BTreeSet<usize> {
        let frontiers = Frontiers::new(graph, &Dominators::new(graph));
        let (mut merges, mut live) = (BTreeSet::new(), BTreeSet::from_iter(uses.iter().copied()));
        for _ in graph.nodes() {
            for node in graph.nodes() {
                if definitions.contains(&node) || merges.contains(&node) {
                    merges.extend(frontiers.of(node));
                }
                if !definitions.contains(&node)
                    && graph.successors(node).iter().any(|to| live.contains(to))
                {
                    live.insert(node);
                }
            }
        }
        &merges & &live
    }

    #[test]
    fn agrees_with_frontiers_and_liveness() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..1000 {
            let count = random.usize(2..12);
            let mut some = |least, most| -> Vec<_> {
                (0..random.usize(..=most)).map(|_| random.usize(least..count)).collect()
            };
            let graph = FlowGraph::new(Vec::from_iter((0..count).map(|_| some(1, 3))).as_slice());
            let dominators = Dominators::new(&graph);
            let mut placement = PhiPlacement::new(&graph, &dominators);
            for _ in 0..4 {
                let (definitions, uses) = (some(0, 4), some(0, 3));
                let mut phis = placement.place(&definitions, &uses).to_vec();
                phis.sort_unstable();
                assert_eq!(phis, Vec::from_iter(pruned(&graph, &definitions, &uses)), "{graph:?}");
            }
        }
    }
}
