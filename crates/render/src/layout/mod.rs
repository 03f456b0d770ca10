//! Where each box and arrow goes.
//!
//! Edges that close a cycle are turned round, [`layers`] places what results, and each edge is then
//! routed from a port of its own. An edge is vertical wherever it is level with a layer of nodes,
//! and bends only between layers, so it never runs through a box.

mod geometry;
mod layers;

use std::collections::BTreeMap;
use std::mem::take;

use altitude_base::Id;

use self::geometry::Curve;
pub(crate) use self::geometry::{Point, Rectangle};
use self::layers::{Link, Placement, Problem, rooted};
use crate::style::{LINE_HEIGHT, PADDING, text_width};
use crate::{Edge, Graph};

/// How far an edge from a node to itself reaches out, and how much of the node's side it takes.
const LOOP_SIZE: f64 = 26.0;
/// The widest that neighbouring ports are spaced.
const PORT_SPACING: f64 = 24.0;

/// The course of an edge.
#[derive(Clone, Debug, Default)]
pub(crate) struct Route {
    /// Its start, then three points for each cubic Bézier segment.
    pub(crate) curve: Vec<Point>,
    pub(crate) label: Option<Rectangle>,
}

/// A box for each node and a route for each edge, in the graph's order.
#[derive(Debug)]
pub(crate) struct Layout {
    pub(crate) boxes: Vec<Rectangle>,
    pub(crate) routes: Vec<Route>,
}

/// A graph that is ready to be laid out, and can tell what that would cost.
pub(crate) struct Plan<'a> {
    graph: &'a Graph,
    problem: Problem,
    /// The edge that each link of the problem stands for.
    linked: Vec<usize>,
    /// For each node, its edges to itself.
    loops: Vec<Vec<usize>>,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(graph: &'a Graph) -> Self {
        let ends = |edge: &Edge| (edge.from.index(), edge.to.index());
        // The search must come upon each cycle from the first node, which is to be on top.
        let count = graph.nodes.len();
        let flow = rooted(count, graph.edges.iter().map(ends), (0..count).rev());
        let mut loops = vec![Vec::new(); count];
        let (mut links, mut linked) = (Vec::new(), Vec::new());
        for (number, edge) in graph.edges.iter().enumerate() {
            let (from, to) = ends(edge);
            if from == to {
                loops[from].push(number);
                continue;
            }
            let (upper, lower) = if flow.retreats(from, to) { (to, from) } else { (from, to) };
            links.push(Link { upper, lower, label_size: label_size(edge) });
            linked.push(number);
        }
        // A node's loops are stacked on its right. As much room on its left keeps it centred.
        let sizes = graph.nodes.values().zip(&loops).map(|(node, loops)| {
            let (width, height) = node.size();
            let reaches = loops.iter().map(|&edge| LOOP_SIZE + label_size(&graph.edges[edge]).0);
            (width + 2.0 * reaches.fold(0.0, f64::max), height.max(loops.len() as f64 * LOOP_SIZE))
        });
        Self { graph, problem: Problem { sizes: sizes.collect(), links }, linked, loops }
    }

    /// How many things there are to place.
    pub(crate) fn size(&self) -> usize {
        self.problem.size()
    }

    pub(crate) fn lay_out(&self) -> Layout {
        let mut placement = self.problem.solve();
        if self.graph.is_ordered && self.is_backwards(&placement) {
            placement.mirror();
        }
        self.untwist(&mut placement);
        let boxes = self.graph.nodes.values().zip(&placement.centres).zip(&self.problem.sizes);
        let boxes: Vec<_> = boxes
            .map(|((node, &centre), &(_, height))| Rectangle {
                centre,
                width: node.size().0,
                height,
            })
            .collect();
        let mut routes = vec![Route::default(); self.graph.edges.len()];

        let bands = Bands::new(&boxes);
        let tops = self.ports(&boxes, &placement, End::Upper);
        let bottoms = self.ports(&boxes, &placement, End::Lower);
        for (number, link) in self.problem.links.iter().enumerate() {
            let edge = &self.graph.edges[self.linked[number]];
            let (upper, lower) = (boxes[link.upper], boxes[link.lower]);
            let label = edge.label().map(|_| placement.labels[number]);

            let mut curve = Curve(vec![Point { x: tops[number], y: upper.bottom() }]);
            curve.descend(bands.at(upper.centre.y).map_or(upper.bottom(), |band| band.1));
            for &Point { x, y } in &placement.crossings[number] {
                if let Some((top, bottom)) = bands.at(y) {
                    curve.bend(Point { x, y: top }, label);
                    curve.descend(bottom);
                }
            }
            let top = bands.at(lower.centre.y).map_or(lower.top(), |band| band.0);
            curve.bend(Point { x: bottoms[number], y: top }, label);
            curve.descend(lower.top());

            if edge.from.index() != link.upper {
                curve.0.reverse();
            }
            let (width, height) = link.label_size;
            let label = label.map(|centre| Rectangle { centre, width, height });
            routes[self.linked[number]] = Route { curve: curve.0, label };
        }

        for (node, loops) in boxes.iter().zip(&self.loops) {
            for (place, &number) in loops.iter().enumerate() {
                let y = node.centre.y + spread(place, loops.len()) * LOOP_SIZE;
                routes[number] = self_loop(&self.graph.edges[number], Point { x: node.right(), y });
            }
        }
        Layout { boxes, routes }
    }

    /// Whether most links lie to the left of their elder siblings. The placement counts only
    /// crossings, so it is as likely to find a good drawing as its mirror image.
    fn is_backwards(&self, placement: &Placement) -> bool {
        let mut elders = vec![None; self.graph.nodes.len()];
        let mut balance = 0.0;
        for (link, crossings) in self.problem.links.iter().zip(&placement.crossings) {
            let x = crossings.first().map_or(0.0, |at| at.x);
            if let Some((elder, elder_x)) = elders[link.upper].replace((link.lower, x))
                && elder != link.lower
            {
                balance += (x - elder_x).signum();
            }
        }
        balance < 0.0
    }

    /// Deals out the lanes of links that have the same ends and no label, so that the first is on
    /// the left. Otherwise the two edges of `x * x` might cross for no reason.
    fn untwist(&self, placement: &mut Placement) {
        let mut parallel = BTreeMap::<_, Vec<_>>::new();
        for (number, link) in self.problem.links.iter().enumerate() {
            if self.graph.edges[self.linked[number]].label().is_none() {
                parallel.entry((link.upper, link.lower)).or_default().push(number);
            }
        }
        for links in parallel.into_values() {
            let mut lanes: Vec<_> =
                links.iter().map(|&link| take(&mut placement.crossings[link])).collect();
            lanes.sort_by_key(|lane| lane.first().map(|at| at.x as i64));
            links.into_iter().zip(lanes).for_each(|(link, lane)| placement.crossings[link] = lane);
        }
    }

    /// For each link, the x at which it meets the node at `end`. Ports are in the order that avoids
    /// crossings, unless the order of edges has a meaning.
    fn ports(&self, boxes: &[Rectangle], placement: &Placement, end: End) -> Vec<f64> {
        let links = &self.problem.links;
        let node = |&link: &usize| match end {
            End::Upper => links[link].upper,
            End::Lower => links[link].lower,
        };
        let heading = |&link: &usize| match end {
            End::Upper if self.graph.is_ordered => 0.0,
            End::Upper => placement.crossings[link].first().map_or(0.0, |at| at.x),
            End::Lower => placement.crossings[link].last().map_or(0.0, |at| at.x),
        };
        let mut order: Vec<_> = (0..links.len()).collect();
        order.sort_by(|a, b| node(a).cmp(&node(b)).then(heading(a).total_cmp(&heading(b))));
        let mut ports = vec![0.0; links.len()];
        for group in order.chunk_by(|a, b| node(a) == node(b)) {
            let Rectangle { centre, width, .. } = boxes[node(&group[0])];
            let spacing = PORT_SPACING.min(width / group.len() as f64);
            for (place, &link) in group.iter().enumerate() {
                ports[link] = centre.x + spread(place, group.len()) * spacing;
            }
        }
        ports
    }
}

#[derive(Clone, Copy)]
enum End {
    Upper,
    Lower,
}

/// The offset of the thing at `place` among `count` that stand a unit apart about zero.
fn spread(place: usize, count: usize) -> f64 {
    place as f64 - (count - 1) as f64 / 2.0
}

fn label_size(edge: &Edge) -> (f64, f64) {
    edge.label().map_or((0.0, 0.0), |label| (text_width(label) + PADDING, LINE_HEIGHT))
}

/// The route of an `edge` that leaves the right side of its node just above `at`, and returns below.
fn self_loop(edge: &Edge, at: Point) -> Route {
    let point = |x: f64, y: f64| Point { x: at.x + x * LOOP_SIZE, y: at.y + y * LOOP_SIZE };
    let (width, height) = label_size(edge);
    let centre = Point { x: at.x + LOOP_SIZE + width / 2.0, y: at.y };
    Route {
        curve: vec![point(0.0, -0.3), point(1.2, -0.45), point(1.2, 0.45), point(0.0, 0.3)],
        label: edge.label().map(|_| Rectangle { centre, width, height }),
    }
}

/// The height of the tallest node of each layer, by the y of the layer's middle.
struct Bands(BTreeMap<i64, f64>);

impl Bands {
    fn new(boxes: &[Rectangle]) -> Self {
        let mut bands = BTreeMap::new();
        for node in boxes {
            let height = bands.entry(node.centre.y.round() as i64).or_insert(0.0);
            *height = node.height.max(*height);
        }
        Self(bands)
    }

    /// The top and bottom of the layer of nodes whose middle is at `y`, if there is one.
    fn at(&self, y: f64) -> Option<(f64, f64)> {
        self.0.get(&(y.round() as i64)).map(|height| (y - height / 2.0, y + height / 2.0))
    }
}

impl Layout {
    /// The least rectangle that holds everything.
    pub(crate) fn bounds(&self) -> Rectangle {
        let labels = self.routes.iter().flat_map(|route| &route.label);
        let corners = self.boxes.iter().chain(labels).flat_map(|area| {
            [Point { x: area.left(), y: area.top() }, Point { x: area.right(), y: area.bottom() }]
        });
        let points =
            corners.chain(self.routes.iter().flat_map(|route| route.curve.iter().copied()));
        let extent = |of: fn(Point) -> f64| {
            let least = points.clone().map(of).reduce(f64::min).unwrap_or(0.0);
            let most = points.clone().map(of).fold(least, f64::max);
            (least.midpoint(most), most - least)
        };
        let ((x, width), (y, height)) = (extent(|at| at.x), extent(|at| at.y));
        Rectangle { centre: Point { x, y }, width, height }
    }
}

#[cfg(test)]
mod tests;
