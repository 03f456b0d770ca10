//! How often each block runs.

use altitude_base::graph::nest::Nest;
use altitude_base::graph::{Lists, frequency};

use crate::Function;

/// Sets the frequency of each block, with the entry as 1, and turns the weight of each edge into
/// the probability that its block takes it.
///
/// The weights come in with 1 for an ordinary edge, and about 0.001 for a cold one. A block that
/// leads only to cold edges is cold too. The exits of a loop are made so unlikely that it runs about
/// nine times. One whose exits are rarer than that already runs longer, but at most 64 times.
///
/// Every frequency is finite and positive. Beyond 10¹² and below 10⁻¹², only their order is kept.
pub fn estimate_frequencies<I>(function: &mut Function<I>) {
    if function.blocks.is_empty() {
        return;
    }
    let weights = function.blocks().flat_map(|from| {
        let edges = function.blocks[from].edges.iter();
        edges.map(move |edge| (from, (edge.target, edge.positive_weight() as f32)))
    });
    let mut edges = Lists::group(function.blocks.len(), Vec::from_iter(weights).into_iter());
    let frequencies = frequency::estimate(&Nest::of(function), &mut edges);
    for (id, block) in function.blocks.ids().zip(function.blocks.values_mut()) {
        block.frequency = frequencies[id];
        for (edge, &(_, probability)) in block.edges.iter_mut().zip(&edges[id]) {
            edge.weight = probability;
        }
    }
}
