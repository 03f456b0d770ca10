//! How often each block runs, estimated from the weights of the edges and the shape of the graph.

mod magnitude;
mod propagation;

use super::Lists;
use super::nest::Nest;
use crate::{Id, IdVec};

/// The weight of an edge that is seldom taken, beside the usual 1.
pub const SELDOM: f32 = 0.001;

/// An edge is cold if it weighs less than this part of an ordinary one.
pub const COLD: f32 = 0.005;

/// The odds that an iteration is its loop's last, which make nine iterations for each entry.
const EXIT_ODDS: f64 = 1.0 / 8.0;

/// The edges out of each block: their targets, and their weights, which are positive and finite.
pub type Edges<N> = Lists<N, (N, f32)>;

/// The frequency of each block, with the entry as 1. The weight of each of the `edges` becomes the
/// probability that its block takes it.
pub fn estimate<N: Id>(nest: &Nest<N>, edges: &mut Edges<N>) -> IdVec<N, f32> {
    spread_coldness(edges, nest);
    discourage_leaving_irreducible_regions(edges, nest);
    propagation::propagate(edges, nest)
}

/// Makes an edge cold if all paths from it come to a cold edge. A loop is never cold for its
/// exits' sake: a program may well do all its work there, and then call `exit`.
fn spread_coldness<N: Id>(edges: &mut Edges<N>, nest: &Nest<N>) {
    // The weight of the heaviest edge of each block that has only cold ones.
    let mut coldness = IdVec::<N, Option<f32>>::filled(None, nest.graph.node_count());
    for &block in nest.graph.reverse_postorder().iter().rev() {
        for (target, weight) in edges[block].iter_mut().filter(|(_, weight)| *weight >= COLD) {
            *weight *= coldness[*target].unwrap_or(1.0);
        }
        let heaviest = edges[block].iter().map(|&(_, weight)| weight).reduce(f32::max);
        coldness[block] = heaviest.filter(|&weight| weight < COLD);
    }
}

/// An irreducible region has no header to count iterations at, so its exits share the odds of
/// leaving as if one iteration passed them all.
fn discourage_leaving_irreducible_regions<N: Id>(edges: &mut Edges<N>, nest: &Nest<N>) {
    for (position, region) in nest.forest.irreducible_regions().iter().enumerate() {
        let level = nest.around(region.entries()[0]);
        let is_outside = |block: N| nest.regions[block] != Some(position);
        let is_exit = |&(target, weight): &(N, f32)| is_outside(target) && weight >= COLD;
        let exiting: Vec<_> = (region.nodes().iter().copied())
            .filter(|&block| nest.forest.innermost(block) == level)
            .filter(|&block| edges[block].iter().any(is_exit))
            .collect();
        for &block in &exiting {
            for (_, weight) in edges[block].iter_mut().filter(|(target, _)| is_outside(*target)) {
                *weight *= EXIT_ODDS as f32 / exiting.len() as f32;
            }
        }
    }
}
