//! The order within each layer, by the barycentre heuristic: sweeping down and up in turn, each item
//! moves to the mean position of its neighbours in the layer before.

use super::{Layered, Sweep};

/// The search ends after this many sweeps that find nothing better.
const PATIENCE: usize = 4;
const MOST_SWEEPS: usize = 24;

/// Fills the layers of `graph`, in the order with the fewest crossings that is found.
pub(super) fn arrange(graph: &mut Layered) {
    graph.layers = depth_first(graph);
    let mut positions = graph.positions();
    let (mut fewest, mut best, mut found_in) =
        (crossings(graph, &positions), graph.layers.clone(), 0);
    for round in 1..=MOST_SWEEPS {
        if fewest == 0 || round > found_in + PATIENCE {
            break;
        }
        // Half of the sweeps break ties the other way, which gets out of many a local minimum.
        let sweep = if round % 2 == 1 { Sweep::Down } else { Sweep::Up };
        sort_layers(graph, &mut positions, sweep, round % 4 < 2);
        let count = crossings(graph, &positions);
        if count < fewest {
            (fewest, best, found_in) = (count, graph.layers.clone(), round);
        }
    }
    graph.layers = best;
}

/// The order in which a search from the top comes upon the items. In it, a tree has no crossings.
fn depth_first(graph: &Layered) -> Vec<Vec<usize>> {
    let items = &graph.items;
    let mut layers = vec![Vec::new(); items.iter().map(|item| item.layer + 1).max().unwrap_or(0)];
    let mut pending: Vec<_> =
        (0..items.len()).rev().filter(|&item| items[item].above.is_empty()).collect();
    let mut is_seen = vec![false; items.len()];
    while let Some(item) = pending.pop() {
        if !std::mem::replace(&mut is_seen[item], true) {
            layers[items[item].layer].push(item);
            pending.extend(items[item].below.iter().rev());
        }
    }
    layers
}

/// An item with no neighbour in the layer before keeps its place.
fn sort_layers(graph: &mut Layered, positions: &mut [usize], sweep: Sweep, keeps_ties: bool) {
    let mut layers = Vec::from_iter(&mut graph.layers);
    if sweep == Sweep::Up {
        layers.reverse();
    }
    for layer in layers {
        let (mut places, mut movers) = (Vec::new(), Vec::new());
        for (place, &item) in layer.iter().enumerate() {
            if let neighbours @ [_, ..] = graph.items[item].behind(sweep) {
                let sum: usize = neighbours.iter().map(|&neighbour| positions[neighbour]).sum();
                movers.push((sum as f64 / neighbours.len() as f64, item));
                places.push(place);
            }
        }
        if !keeps_ties {
            movers.reverse();
        }
        movers.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (place, (_, item)) in places.into_iter().zip(movers) {
            (layer[place], positions[item]) = (item, place);
        }
    }
}

/// With the links between two layers taken by their upper ends, each crosses the earlier ones whose
/// lower ends lie further right.
fn crossings(graph: &Layered, positions: &[usize]) -> usize {
    let (mut count, mut earlier) = (0, Vec::new());
    for layer in &graph.layers {
        earlier.clear();
        for &item in layer {
            let ends = || graph.items[item].below.iter().map(|&lower| positions[lower]);
            count += ends()
                .map(|end| earlier.len() - earlier.partition_point(|&other| other <= end))
                .sum::<usize>();
            ends().for_each(|end| {
                earlier.insert(earlier.partition_point(|&other| other <= end), end)
            });
        }
    }
    count
}
