//! Layered placement (Sugiyama, Tagawa and Toda, 1981), in three steps.
//!
//! 1. Each node gets a layer, and each link a *waypoint* in every layer that it crosses.
//! 2. Each layer is put in an [`order`] with few crossings.
//! 3. Everything gets its [x coordinate](coordinates), so that long links are straight.

mod coordinates;
mod order;

use altitude_base::graph::FlowGraph;

use super::Point;

/// The least room beside a node and beside a link, and that between two layers.
const NODE_MARGIN: f64 = 12.0;
const LINK_MARGIN: f64 = 8.0;
const LAYER_GAP: f64 = 18.0;

/// A graph in which every link joins neighbouring layers.
#[derive(Default)]
struct Layered {
    /// The nodes, and after them the waypoints.
    items: Vec<Item>,
    /// The items of each layer, from left to right.
    layers: Vec<Vec<usize>>,
}

#[derive(Default)]
struct Item {
    size: (f64, f64),
    layer: usize,
    is_waypoint: bool,
    above: Vec<usize>,
    below: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sweep {
    Down,
    Up,
}

impl Item {
    /// Its neighbours in the layer that `sweep` comes from.
    fn behind(&self, sweep: Sweep) -> &[usize] {
        if sweep == Sweep::Down { &self.above } else { &self.below }
    }

    /// How far from its centre the next item may start.
    fn reach(&self) -> f64 {
        self.size.0 / 2.0 + if self.is_waypoint { LINK_MARGIN } else { NODE_MARGIN }
    }
}

impl Layered {
    fn join(&mut self, upper: usize, lower: usize) {
        self.items[upper].below.push(lower);
        self.items[lower].above.push(upper);
    }

    /// The position of each item in its layer.
    fn positions(&self) -> Vec<usize> {
        let mut positions = vec![0; self.items.len()];
        for (position, &item) in self.layers.iter().flat_map(|layer| layer.iter().enumerate()) {
            positions[item] = position;
        }
        positions
    }

    /// The y of the middle of each layer.
    fn middles(&self) -> Vec<f64> {
        let mut top = 0.0;
        let middle = |layer: &Vec<usize>| {
            let height = layer.iter().map(|&item| self.items[item].size.1).fold(0.0, f64::max);
            top += height + LAYER_GAP;
            top - LAYER_GAP - height / 2.0
        };
        self.layers.iter().map(middle).collect()
    }
}

/// A graph to be placed: it has no cycle, and its nodes are numbered from zero.
pub(super) struct Problem {
    /// The width and height of each node.
    pub(super) sizes: Vec<(f64, f64)>,
    pub(super) links: Vec<Link>,
}

/// An edge that is to point down.
pub(super) struct Link {
    pub(super) upper: usize,
    pub(super) lower: usize,
    pub(super) label_size: (f64, f64),
}

/// Layers of nodes alternate with layers of labels.
pub(super) struct Placement {
    pub(super) centres: Vec<Point>,
    /// Where each link crosses each layer between its ends, from the top down.
    pub(super) crossings: Vec<Vec<Point>>,
    /// Where each link has room for its label.
    pub(super) labels: Vec<Point>,
}

impl Placement {
    /// Exchanges left and right.
    pub(super) fn mirror(&mut self) {
        let on_links = self.crossings.iter_mut().flatten().chain(&mut self.labels);
        self.centres.iter_mut().chain(on_links).for_each(|point| point.x = -point.x);
    }
}

/// The graph of `edges` on `count` nodes, and one more as its entry, which leads to `roots`. Its
/// search takes the last root first, so that its reverse postorder runs from left to right.
pub(super) fn rooted(
    count: usize,
    edges: impl Iterator<Item = (usize, usize)>,
    roots: impl Iterator<Item = usize>,
) -> FlowGraph<usize> {
    let mut successors = vec![Vec::new(); count];
    edges.for_each(|(from, to)| successors[from].push(to));
    successors.push(roots.collect());
    FlowGraph::new(&Rooted(successors))
}

struct Rooted(Vec<Vec<usize>>);

impl altitude_base::graph::Graph for Rooted {
    type Node = usize;

    fn node_count(&self) -> usize {
        self.0.len()
    }

    fn entry(&self) -> usize {
        self.0.len() - 1
    }

    fn successors(&self, node: usize) -> impl Iterator<Item = usize> {
        self.0[node].iter().copied()
    }
}

impl Problem {
    fn graph(&self) -> FlowGraph<usize> {
        let mut is_root = vec![true; self.sizes.len()];
        self.links.iter().for_each(|link| is_root[link.lower] = false);
        let roots = (0..is_root.len()).filter(|&node| is_root[node]);
        rooted(is_root.len(), self.links.iter().map(|link| (link.upper, link.lower)), roots)
    }

    /// The layer of each node. They are even, since the layers between hold the labels.
    ///
    /// Each node starts as high as it can be, and sinks if that shortens more links than it
    /// lengthens. Network simplex does little better.
    fn layers(&self) -> Vec<usize> {
        let graph = self.graph();
        let mut layers = vec![0; graph.node_count()];
        for &node in graph.reverse_postorder() {
            let below = graph.predecessors(node).iter().map(|&upper| layers[upper] + 1);
            layers[node] = below.max().unwrap_or(0);
        }
        for &node in graph.reverse_postorder().iter().rev() {
            let (uppers, lowers) = (graph.predecessors(node), graph.successors(node));
            if uppers == [graph.entry()] || uppers.len() < lowers.len() {
                let above = lowers.iter().map(|&lower| layers[lower] - 1);
                layers[node] = above.min().unwrap_or(layers[node]);
            }
        }
        // The entry, which is no node, has had the first layer to itself.
        layers[..self.sizes.len()].iter().map(|layer| 2 * (layer - 1)).collect()
    }

    /// How many things there are to place: the nodes, and each crossing of a layer by a link.
    pub(super) fn size(&self) -> usize {
        let layers = self.layers();
        let crossings = self.links.iter().map(|link| layers[link.lower] - layers[link.upper] - 1);
        self.sizes.len() + crossings.sum::<usize>()
    }

    pub(super) fn solve(&self) -> Placement {
        let node = |(&size, layer)| Item { size, layer, ..Item::default() };
        let mut graph = Layered {
            items: self.sizes.iter().zip(self.layers()).map(node).collect(),
            layers: Vec::new(),
        };
        // The waypoints of each link, and the one of them that has room for its label.
        let mut ways = Vec::new();
        for link in &self.links {
            let crossed = graph.items[link.upper].layer + 1..graph.items[link.lower].layer;
            let (first, mut last) = (graph.items.len(), link.upper);
            for layer in crossed.clone() {
                graph.items.push(Item { layer, is_waypoint: true, ..Item::default() });
                graph.join(
                    std::mem::replace(&mut last, graph.items.len() - 1),
                    graph.items.len() - 1,
                );
            }
            graph.join(last, link.lower);
            let label = first + crossed.len() / 4 * 2;
            graph.items[label].size = link.label_size;
            ways.push((first..=last, label));
        }
        order::arrange(&mut graph);

        let (xs, ys) = (coordinates::assign(&graph), graph.middles());
        let point = |item: usize| Point { x: xs[item], y: ys[graph.items[item].layer] };
        let (crossings, labels) =
            ways.into_iter().map(|(way, label)| (way.map(point).collect(), point(label))).unzip();
        Placement { centres: (0..self.sizes.len()).map(point).collect(), crossings, labels }
    }
}
