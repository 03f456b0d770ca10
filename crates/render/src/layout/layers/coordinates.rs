//! The x of each item (Brandes and Köpf, "Fast and Simple Horizontal Coordinate Assignment", 2001).
//!
//! Each item tries to stand in one *column* with the median of its neighbours in the layer before, and
//! the columns are pushed together. That is done from each of the four corners, and the results averaged.

use rustc_hash::FxHashSet;

use super::{Layered, Sweep};

/// Links by their upper and lower ends.
type Links = FxHashSet<(usize, usize)>;

pub(super) fn assign(graph: &Layered) -> Vec<f64> {
    let yielding = crossing_long_links(graph);
    let corners =
        [(Sweep::Down, false), (Sweep::Up, false), (Sweep::Down, true), (Sweep::Up, true)];
    let mut drafts = corners.map(|(sweep, is_from_right)| {
        let mut layers = graph.layers.clone();
        if sweep == Sweep::Up {
            layers.reverse();
        }
        if is_from_right {
            layers.iter_mut().for_each(|layer| layer.reverse());
        }
        let xs = compact(graph, &layers, &align(graph, &layers, sweep, &yielding));
        Vec::from_iter(xs.into_iter().map(|x| if is_from_right { -x } else { x }))
    });

    // Each draft is moved to the narrowest one, along the side that it was made from.
    let sides = drafts.each_ref().map(|xs| {
        let edges = |sign: f64| {
            xs.iter().zip(&graph.items).map(move |(x, item)| x + sign * item.size.0 / 2.0)
        };
        (edges(-1.0).fold(f64::MAX, f64::min), edges(1.0).fold(f64::MIN, f64::max))
    });
    let narrowest = sides
        .into_iter()
        .min_by(|a, b| (a.1 - a.0).total_cmp(&(b.1 - b.0)))
        .expect("there are four");
    for ((xs, (left, right)), (_, is_from_right)) in drafts.iter_mut().zip(sides).zip(corners) {
        let shift = if is_from_right { narrowest.1 - right } else { narrowest.0 - left };
        xs.iter_mut().for_each(|x| *x += shift);
    }
    let median = |item: usize| {
        let mut xs = drafts.each_ref().map(|xs| xs[item]);
        xs.sort_by(f64::total_cmp);
        xs[1].midpoint(xs[2])
    };
    (0..graph.items.len()).map(median).collect()
}

/// The links that cross a stretch between two waypoints. They must yield, so that that stays straight.
fn crossing_long_links(graph: &Layered) -> Links {
    let (positions, mut yielding) = (graph.positions(), Links::default());
    let long_link_to = |lower: usize| {
        let is_long =
            |&&upper: &&usize| graph.items[lower].is_waypoint && graph.items[upper].is_waypoint;
        graph.items[lower].above.first().filter(is_long).map(|&upper| positions[upper])
    };
    for layer in &graph.layers {
        let mut left = 0;
        for stretch in layer.split_inclusive(|&item| long_link_to(item).is_some()) {
            let right = long_link_to(stretch[stretch.len() - 1]).unwrap_or(usize::MAX);
            for &lower in stretch.iter().filter(|&&lower| long_link_to(lower).is_none()) {
                let outside = graph.items[lower]
                    .above
                    .iter()
                    .filter(|&&upper| !(left..=right).contains(&positions[upper]));
                yielding.extend(outside.map(|&upper| (upper, lower)));
            }
            left = right;
        }
    }
    yielding
}

/// For each item, the first item of its column. No two columns cross.
fn align(graph: &Layered, layers: &[Vec<usize>], sweep: Sweep, yielding: &Links) -> Vec<usize> {
    let (mut columns, mut positions) =
        (Vec::from_iter(0..graph.items.len()), vec![0; graph.items.len()]);
    for layer in layers {
        let mut first_free = 0;
        for (position, &item) in layer.iter().enumerate() {
            positions[item] = position;
            let mut neighbours = graph.items[item].behind(sweep).to_vec();
            neighbours.sort_by_key(|&neighbour| positions[neighbour]);
            let Some(last) = neighbours.len().checked_sub(1) else { continue };
            let is_open = |&&neighbour: &&usize| {
                let link = if sweep == Sweep::Down { (neighbour, item) } else { (item, neighbour) };
                positions[neighbour] >= first_free && !yielding.contains(&link)
            };
            if let Some(&median) = neighbours[last / 2..=last.div_ceil(2)].iter().find(is_open) {
                (columns[item], first_free) = (columns[median], positions[median] + 1);
            }
        }
    }
    columns
}

/// Puts each column as far left as it can go, and then draws it to those on its right.
fn compact(graph: &Layered, layers: &[Vec<usize>], columns: &[usize]) -> Vec<f64> {
    let (mut on_right, mut waits_for) = (vec![Vec::new(); columns.len()], vec![0; columns.len()]);
    for &[left, right] in layers.iter().flat_map(|layer| layer.array_windows()) {
        on_right[columns[left]]
            .push((columns[right], graph.items[left].reach() + graph.items[right].reach()));
        waits_for[columns[right]] += 1;
    }
    let mut ready: Vec<_> = (0..columns.len()).filter(|&column| waits_for[column] == 0).collect();
    let (mut xs, mut order) = (vec![0.0_f64; columns.len()], Vec::new());
    while let Some(column) = ready.pop() {
        order.push(column);
        for &(next, distance) in &on_right[column] {
            xs[next] = xs[next].max(xs[column] + distance);
            waits_for[next] -= 1;
            ready.extend((waits_for[next] == 0).then_some(next));
        }
    }
    for &column in order.iter().rev() {
        let limits = on_right[column].iter().map(|&(next, distance)| xs[next] - distance);
        xs[column] = limits.reduce(f64::min).unwrap_or(xs[column]);
    }
    columns.iter().map(|&column| xs[column]).collect()
}
