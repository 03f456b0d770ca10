//! From weights to frequencies, after Wu and Larus, "Static Branch Frequency and Program Profile
//! Analysis" (1994).
//!
//! Loops are solved from the inside out. One unit of flow is sent through one iteration, and if the
//! part `p` of it leaves, the loop runs `1 / p` times for each entry. This differs from the paper in
//! three ways:
//!
//! - A solved loop is collapsed into its header by union-find, and not walked again for each loop
//!   around it.
//! - `p` is the sum of what leaves, and not one less what comes back. That difference would
//!   multiply the rounding error by the trip count at each level of a nest.
//! - The equations of an irreducible region are solved by Gauss-Seidel iteration.

use std::ops::Range;

use super::magnitude::Magnitude;
use super::{EXIT_ODDS, Edges};
use crate::graph::nest::{Nest, position};
use crate::graph::{Lists, Loop};
use crate::{Id, IdVec};

/// No cycle runs more often for each entry, however rare its exits are.
const MOST_TRIPS: u32 = 64;

/// An exit is this much less likely for each further loop that it leaves. It is tried in every
/// iteration of the inner loop, and would otherwise cut the outer one short.
const FURTHER_EXIT: f64 = 1.0 / 64.0;

/// For linear time, a loop tells those around it of its exits to this many levels only: the
/// nearest, which take nearly all of the flow.
const MOST_EXIT_LEVELS: usize = 8;

pub(super) fn propagate<N: Id>(edges: &mut Edges<N>, nest: &Nest<N>) -> IdVec<N, f32> {
    let members = members(nest);
    let mut solver = Solver::new(edges, nest);
    for level in nest.levels() {
        match level {
            Some(id) => solver.solve_loop(id, &members[position(level)]),
            None => solver.solve_function(&members[position(level)]),
        }
    }

    let mut frequencies = IdVec::filled(Magnitude::ZERO, nest.graph.node_count());
    let most_trips = Magnitude::new(MOST_TRIPS.into());
    for &block in nest.graph.reverse_postorder() {
        let around = nest.around(block);
        let iterations = around.map_or(Magnitude::ONE, |id| frequencies[nest.forest.header(id)]);
        // The limit holds only inside the loop: all that enters it still comes out.
        let limit = (most_trips / solver.trips[block]).min(Magnitude::ONE);
        frequencies[block] = iterations * solver.visits[block] * limit;
    }
    for block in nest.graph.nodes() {
        for ((_, weight), branch) in edges[block].iter_mut().zip(solver.branches_of(block)) {
            *weight = branch.probability.compress();
        }
    }
    frequencies.values().map(|frequency| frequency.compress()).collect()
}

/// The blocks that are entered at each level, in topological order, with each irreducible region
/// in one piece. As in Kosaraju's algorithm, a region takes the place of its first block.
fn members<N: Id>(nest: &Nest<N>) -> Lists<usize, N> {
    let mut firsts = vec![None; nest.forest.irreducible_regions().len()];
    let mut order: Vec<_> = (nest.graph.reverse_postorder().iter().enumerate())
        .map(|(rank, &block)| match nest.regions[block] {
            Some(region) => (*firsts[region].get_or_insert(rank), block),
            None => (rank, block),
        })
        .collect();
    order.sort_by_key(|&(rank, _)| rank);
    let by_level = order.iter().map(|&(_, block)| (position(nest.around(block)), block));
    Lists::group(nest.level_count(), by_level)
}

/// An edge, as the solver sees it.
struct Branch<N> {
    from: N,
    /// How many loops are around both its ends.
    depth: u32,
    is_exit: bool,
    weight: Magnitude,
    probability: Magnitude,
}

struct Solver<'a, N: Id> {
    nest: &'a Nest<N>,
    branches: Vec<Branch<N>>,
    /// The positions in `branches` of the edges out of each block.
    outgoing: IdVec<N, Range<usize>>,
    /// The same for the edges into each block, without the back edges.
    incoming: Lists<N, usize>,
    /// How often each block runs in one iteration of the level around it.
    visits: IdVec<N, Magnitude>,
    /// How often each block runs when it is entered once: 1, unless it is a header.
    trips: IdVec<N, Magnitude>,
    /// The header that a block has been collapsed into, and its visits for each of that one's.
    collapsed: IdVec<N, Option<(N, Magnitude)>>,
    /// What leaves each solved loop in one iteration, by the depth where it arrives.
    exits: IdVec<Loop, Vec<(u32, Magnitude)>>,
}

impl<'a, N: Id> Solver<'a, N> {
    fn new(edges: &Edges<N>, nest: &'a Nest<N>) -> Self {
        let (mut branches, mut outgoing, mut incoming) = (Vec::new(), IdVec::new(), Vec::new());
        let further_exit = Magnitude::new(FURTHER_EXIT);
        for from in nest.graph.nodes() {
            let start = branches.len();
            // The edges of an unreachable block keep their weights, and carry no flow.
            let is_reachable = nest.graph.is_reachable(from);
            for &(target, weight) in &edges[from] {
                if is_reachable && !nest.is_back_edge(from, target) {
                    incoming.push((target, branches.len()));
                }
                let depth = nest.depth(nest.level_of_edge(from, target));
                let loops_left = nest.depth(nest.forest.innermost(from)).saturating_sub(depth);
                let weight = Magnitude::new(weight.max(f32::MIN_POSITIVE).into())
                    * further_exit.pow(loops_left.saturating_sub(1));
                let is_exit = loops_left > 0;
                branches.push(Branch { from, depth, is_exit, weight, probability: weight });
            }
            outgoing.push(start..branches.len());
        }
        let count = nest.graph.node_count();
        Self {
            nest,
            branches,
            outgoing,
            incoming: Lists::group(count, incoming.iter().copied()),
            visits: IdVec::filled(Magnitude::ZERO, count),
            trips: IdVec::filled(Magnitude::ONE, count),
            collapsed: IdVec::filled(None, count),
            exits: IdVec::filled(Vec::new(), nest.forest.loops().len()),
        }
    }

    fn solve_function(&mut self, members: &[N]) {
        for &block in members {
            if self.nest.headed_by(block).is_none() {
                self.set_probabilities(block, Magnitude::ONE);
            }
        }
        let (&entry, rest) = members.split_first().expect("the entry is in no loop but its own");
        self.visits[entry] = self.trips[entry];
        self.send_flow(rest);
    }

    fn solve_loop(&mut self, id: Loop, members: &[N]) {
        let header = self.nest.forest.header(id);
        self.visits[header] = Magnitude::ONE;

        // An iteration that takes no exit shows how often each exit is tried.
        self.iterate(id, members, Magnitude::ZERO);
        let own_blocks = self.nest.forest.own_nodes(id).iter();
        let odds = own_blocks.map(|&block| self.visits[block] * self.odds_of_exit(block)).sum();
        self.iterate(id, members, (Magnitude::new(EXIT_ODDS) / odds).min(Magnitude::ONE));

        let mut exits = self.exits_by_depth(id, members);
        let leaving: Magnitude = exits.iter().map(|&(_, flow)| flow).sum();
        let is_endless = leaving == Magnitude::ZERO;
        self.trips[header] =
            if is_endless { Magnitude::new(MOST_TRIPS.into()) } else { Magnitude::ONE / leaving };
        exits.truncate(MOST_EXIT_LEVELS);
        self.exits[id] = exits;
        for &block in members {
            self.collapsed[block] = Some((header, self.visits[block]));
        }
    }

    /// Goes once through the loop `id`, with the weights of its exits multiplied by `exit_factor`.
    fn iterate(&mut self, id: Loop, members: &[N], exit_factor: Magnitude) {
        for &block in self.nest.forest.own_nodes(id) {
            self.set_probabilities(block, exit_factor);
        }
        self.send_flow(members);
    }

    fn branches_of(&self, block: N) -> &[Branch<N>] {
        &self.branches[self.outgoing[block].clone()]
    }

    fn set_probabilities(&mut self, block: N, exit_factor: Magnitude) {
        let branches = &mut self.branches[self.outgoing[block].clone()];
        let weight = |branch: &Branch<N>| {
            if branch.is_exit { branch.weight * exit_factor } else { branch.weight }
        };
        let total = branches.iter().map(weight).sum();
        for branch in branches {
            branch.probability = weight(branch) / total;
        }
    }

    /// The weight of the edges by which `block` leaves its loop, over that of those that stay.
    fn odds_of_exit(&self, block: N) -> Magnitude {
        let weight = |is_exit| -> Magnitude {
            let chosen = self.branches_of(block).iter().filter(|branch| branch.is_exit == is_exit);
            chosen.map(|branch| branch.weight).sum()
        };
        weight(true) / weight(false)
    }

    /// Finds the visits of `members` from those of the block where their level starts.
    fn send_flow(&mut self, members: &[N]) {
        let regions = &self.nest.regions;
        let in_one_region = |&a: &N, &b: &N| regions[a].is_some() && regions[a] == regions[b];
        for component in members.chunk_by(in_one_region) {
            for &block in component {
                self.visits[block] = Magnitude::ZERO;
            }
            // Each sweep carries the flow round an irreducible region once more.
            let sweeps = if component.len() > 1 { MOST_TRIPS } else { 1 };
            for _ in 0..sweeps {
                for &block in component {
                    self.visits[block] = self.inflow(block) * self.trips[block];
                }
            }
        }
    }

    fn inflow(&mut self, block: N) -> Magnitude {
        let flow = |&index: &usize| {
            let Branch { from, probability, .. } = self.branches[index];
            let (member, ratio) = find(&mut self.collapsed, from);
            self.visits[member] * ratio * probability
        };
        self.incoming[block].iter().map(flow).sum()
    }

    /// What leaves the loop `id` in one iteration, from its own blocks and from the loops inside
    /// it, with the nearest level first.
    fn exits_by_depth(&self, id: Loop, members: &[N]) -> Vec<(u32, Magnitude)> {
        let mut exits = Vec::new();
        for &block in self.nest.forest.own_nodes(id) {
            let leaving = self.branches_of(block).iter().filter(|branch| branch.is_exit);
            exits.extend(leaving.map(|exit| (exit.depth, self.visits[block] * exit.probability)));
        }
        for &block in members {
            if let Some(inner) = self.nest.headed_by(block) {
                let leaving = self.exits[inner]
                    .iter()
                    .filter(|&&(depth, _)| depth < self.nest.forest.depth(id));
                exits.extend(leaving.map(|&(depth, flow)| (depth, self.visits[block] * flow)));
            }
        }
        exits.sort_by_key(|&(depth, _)| std::cmp::Reverse(depth));
        let groups = exits.chunk_by(|(a, _), (b, _)| a == b);
        groups.map(|group| (group[0].0, group.iter().map(|&(_, flow)| flow).sum())).collect()
    }
}

/// The block that `block` has been collapsed into, and how often `block` runs for each run of
/// that. Halves the path on the way.
fn find<N: Id>(collapsed: &mut IdVec<N, Option<(N, Magnitude)>>, mut block: N) -> (N, Magnitude) {
    let mut ratio = Magnitude::ONE;
    while let Some((mut header, mut step)) = collapsed[block] {
        if let Some((outer, further)) = collapsed[header] {
            (header, step) = (outer, step * further);
            collapsed[block] = Some((header, step));
        }
        (block, ratio) = (header, ratio * step);
    }
    (block, ratio)
}
