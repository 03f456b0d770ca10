//! Sugiyama's layered placement, by the `dagre` crate, of which nothing else knows.

use altitude_base::graph::FlowGraph;
use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};

use super::Point;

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
    pub(super) labels: Vec<Option<Point>>,
}

/// The graph of `edges` on `count` nodes, entered from one more that leads to them all.
pub(super) fn rooted(
    count: usize,
    edges: impl Iterator<Item = (usize, usize)>,
) -> FlowGraph<usize> {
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
    let mut successors = vec![Vec::new(); count];
    edges.for_each(|(from, to)| successors[from].push(to));
    successors.push((0..count).collect());
    FlowGraph::new(&Rooted(successors))
}

impl Problem {
    /// A bound on how many things there are to place: the nodes, and each crossing of a layer.
    pub(super) fn size(&self) -> usize {
        let graph =
            rooted(self.sizes.len(), self.links.iter().map(|link| (link.upper, link.lower)));
        // Network simplex finds the layers that make links shortest, so any others give a bound.
        let mut layers = vec![0; graph.node_count()];
        for &node in graph.reverse_postorder() {
            let above = graph.predecessors(node).iter().map(|&upper| layers[upper] + 2);
            layers[node] = above.max().unwrap_or(0);
        }
        let crossings = self.links.iter().map(|link| layers[link.lower] - layers[link.upper] - 1);
        self.sizes.len() + crossings.sum::<usize>()
    }

    /// Places it. The time grows faster than [`size`](Self::size), which the caller must limit.
    pub(super) fn solve(&self) -> Placement {
        /// dagre recurses along paths. This is ample for any graph within the limit.
        const STACK: usize = 256 << 20;

        // dagre orders by name, so names must sort as numbers do.
        let name = |number: usize| format!("{number:08}");
        let mut graph =
            Graph::with_options(GraphOptions { multigraph: true, ..Default::default() });
        for (node, &(width, height)) in self.sizes.iter().enumerate() {
            graph.set_node(name(node), Some(NodeLabel { width, height, ..Default::default() }));
        }
        for (number, link) in self.links.iter().enumerate() {
            let (width, height) = link.label_size;
            let label =
                EdgeLabel { width, height, labelpos: LabelPos::Center, ..Default::default() };
            graph.set_edge(name(link.upper), name(link.lower), Some(label), Some(&name(number)));
        }
        let options = LayoutOptions {
            nodesep: 24.0,
            edgesep: 16.0,
            ranksep: 36.0,
            tie_keep_first: true,
            ..Default::default()
        };
        if !self.sizes.is_empty() {
            stacker::grow(STACK, || dagre::layout(&mut graph, Some(options)));
        }

        let point = |x: Option<f64>, y: Option<f64>| Some(Point { x: x?, y: y? });
        let centres = (0..self.sizes.len()).map(|node| {
            let node = graph.node(&name(node));
            node.and_then(|node| point(node.x, node.y)).expect("dagre places every node")
        });
        let routes = self.links.iter().enumerate().map(|(number, link)| {
            let route = graph.edge(&name(link.upper), &name(link.lower), Some(&name(number)));
            let route = route.expect("dagre keeps every edge");
            // The first and last points are on the borders of the nodes.
            let inner = route.points.iter().take(route.points.len().saturating_sub(1)).skip(1);
            (inner.map(|at| Point { x: at.x, y: at.y }).collect(), point(route.x, route.y))
        });
        let (crossings, labels) = routes.unzip();
        Placement { centres: centres.collect(), crossings, labels }
    }
}
