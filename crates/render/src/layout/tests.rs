use fastrand::Rng;

use super::*;
use crate::{Node, NodeId};

fn nodes(random: &mut Rng, count: usize) -> Graph {
    let mut graph = Graph::new("");
    for _ in 0..count {
        let lines: Vec<_> =
            (0..random.usize(1..6)).map(|_| "x".repeat(random.usize(..30))).collect();
        graph.add_node(Node::new(lines));
    }
    graph
}

fn edge(from: usize, to: usize) -> Edge {
    Edge::new(NodeId::new(from), NodeId::new(to))
}

/// Whether `point` is no further than `margin` outside `area`.
fn is_within(point: Point, area: &Rectangle, margin: f64) -> bool {
    (point.x - area.centre.x).abs() <= area.width / 2.0 + margin
        && (point.y - area.centre.y).abs() <= area.height / 2.0 + margin
}

fn overlap(a: &Rectangle, b: &Rectangle) -> bool {
    a.left() < b.right() && b.left() < a.right() && a.top() < b.bottom() && b.top() < a.bottom()
}

fn samples(curve: &[Point]) -> impl Iterator<Item = Point> {
    curve.array_windows().step_by(3).flat_map(|[a, b, c, d]| {
        (0..=10).map(|step| {
            let (t, u) = (f64::from(step) / 10.0, 1.0 - f64::from(step) / 10.0);
            let blend = |a, b, c, d| u * u * u * a + 3.0 * u * t * (u * b + t * c) + t * t * t * d;
            Point { x: blend(a.x, b.x, c.x, d.x), y: blend(a.y, b.y, c.y, d.y) }
        })
    })
}

#[test]
fn edges_join_their_nodes_and_nothing_covers_a_node() {
    let mut random = Rng::with_seed(1);
    for _ in 0..200 {
        let count = random.usize(1..9);
        let mut graph = nodes(&mut random, count);
        for _ in 0..random.usize(..2 * count) {
            let label = "label".repeat(random.usize(..3));
            graph.add_edge(edge(random.usize(..count), random.usize(..count)).with_label(label));
        }
        let layout = Plan::new(&graph).lay_out();
        let (boxes, bounds) = (&layout.boxes, layout.bounds());

        let labels = layout.routes.iter().flat_map(|route| &route.label);
        let areas: Vec<_> = boxes.iter().chain(labels).collect();
        for (position, area) in areas.iter().enumerate() {
            assert!(areas[..position].iter().all(|other| !overlap(area, other)), "{graph:?}");
        }
        for (edge, Route { curve, label }) in graph.edges.iter().zip(&layout.routes) {
            assert_eq!(label.is_some(), edge.label().is_some());
            assert!(is_within(curve[0], &boxes[edge.from.index()], 0.1), "{graph:?}");
            assert!(is_within(curve[curve.len() - 1], &boxes[edge.to.index()], 0.1), "{graph:?}");
            for point in samples(curve) {
                assert!(is_within(point, &bounds, 0.1), "{graph:?}");
                assert!(boxes.iter().all(|node| !is_within(point, node, -0.1)), "{graph:?}");
            }
        }
    }
}

#[test]
fn the_children_in_a_tree_keep_their_order() {
    let mut random = Rng::with_seed(2);
    for _ in 0..100 {
        let count = random.usize(2..30);
        let mut graph = nodes(&mut random, count).ordered();
        (1..count).for_each(|child| graph.add_edge(edge(random.usize(..child), child)));
        let boxes = Plan::new(&graph).lay_out().boxes;
        for parent in graph.nodes.ids() {
            let edges = graph.edges.iter().filter(|edge| edge.from == parent);
            assert!(edges.map(|edge| boxes[edge.to.index()].centre.x).is_sorted(), "{graph:?}");
        }
    }
}

#[test]
fn shared_operands_leave_in_order() {
    let mut graph = nodes(&mut Rng::with_seed(3), 4).ordered();
    [(0, 2), (0, 3), (1, 3), (1, 2)]
        .into_iter()
        .for_each(|(from, to)| graph.add_edge(edge(from, to)));
    let routes = Plan::new(&graph).lay_out().routes;
    assert!(routes.chunks(2).all(|pair| pair[0].curve[0].x < pair[1].curve[0].x));
}

#[test]
fn a_cycle_hangs_from_its_first_node() {
    let mut graph = nodes(&mut Rng::with_seed(4), 3);
    (0..3).for_each(|from| graph.add_edge(edge(from, (from + 1) % 3)));
    assert!(Plan::new(&graph).lay_out().boxes.iter().map(|node| node.centre.y).is_sorted());
}
