//! Sugiyama's layered placement, by the `dagre` crate, of which nothing else knows.

use altitude_base::graph::FlowGraph;
use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, Ranker};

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

impl Placement {
    /// Exchanges left and right.
    pub(super) fn mirror(&mut self) {
        let on_links = self.crossings.iter_mut().flatten().chain(self.labels.iter_mut().flatten());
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

    /// How many layers of nodes each link goes down.
    ///
    /// Each node starts as high as it can be, and sinks if that shortens more links than it
    /// lengthens. Network simplex does little better, and dagre's takes cubic time on a dense DAG.
    fn lengths(&self) -> impl Iterator<Item = usize> {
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
        self.links.iter().map(move |link| layers[link.lower] - layers[link.upper])
    }

    /// How many things there are to place: the nodes, and each crossing of a layer by a link.
    pub(super) fn size(&self) -> usize {
        self.sizes.len() + self.lengths().map(|length| 2 * length - 1).sum::<usize>()
    }

    /// Places it. The time grows faster than [`size`](Self::size), which the caller must limit.
    pub(super) fn solve(&self) -> Placement {
        /// dagre recurses along paths. This is ample for any graph within the limit.
        const STACK: usize = 256 << 20;

        let name = |number: usize| number.to_string();
        let mut graph =
            Graph::with_options(GraphOptions { multigraph: true, ..Default::default() });
        // Where crossings do not decide, dagre keeps nodes in the order that it was given them.
        for &node in &self.graph().reverse_postorder()[1..] {
            let (width, height) = self.sizes[node];
            graph.set_node(name(node), Some(NodeLabel { width, height, ..Default::default() }));
        }
        for (number, (link, length)) in self.links.iter().zip(self.lengths()).enumerate() {
            let ((width, height), minlen) = (link.label_size, length as i32);
            let label = EdgeLabel {
                width,
                height,
                minlen,
                labelpos: LabelPos::Center,
                ..Default::default()
            };
            graph.set_edge(name(link.upper), name(link.lower), Some(label), Some(&name(number)));
        }
        let options = LayoutOptions {
            nodesep: 24.0,
            edgesep: 16.0,
            ranksep: 36.0,
            ranker: Ranker::TightTree,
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
