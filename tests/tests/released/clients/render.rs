//! A graph as DOT and as SVG.

use altitude_render::{Edge, EdgeKind, Graph, Node, dot, svg};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut graph = Graph::new("pair");
    let first = graph.add_node(Node::new(["a < b"]).with_heading("first").with_note("a note"));
    let second = graph.add_node(Node::new(["c"]));
    graph.add_edge(Edge::new(first, second).with_kind(EdgeKind::False).with_label("no"));
    let graphs = [graph];
    assert!(dot(&graphs).contains("digraph"));
    assert!(svg(&graphs)?.contains("a &lt; b"));
    Ok(())
}
