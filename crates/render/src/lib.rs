//! Pictures of graphs, as DOT for Graphviz or as SVG that needs nothing else; and the
//! [`explorer`], a web page of listings and pictures.
//!
//! A [`Graph`] knows nothing of compilers. Whatever text it is given stays text in the picture.
//!
//! ```
//! use altitude_render::{Edge, EdgeKind, Graph, Node, dot, svg};
//!
//! let mut graph = Graph::new("count");
//! let test = graph.add_node(Node::new(["i = i + 1", "if i < 10"]).with_heading("B0"));
//! let exit = graph.add_node(Node::new(["return i"]).with_heading("B1"));
//! graph.add_edge(Edge::new(test, test).with_kind(EdgeKind::Back).with_label("true"));
//! graph.add_edge(Edge::new(test, exit).with_kind(EdgeKind::False));
//!
//! let graphs = [graph];
//! assert!(dot(&graphs).contains("if i < 10"));
//! assert!(svg(&graphs)?.contains("if i &lt; 10"));
//! # Ok::<(), altitude_render::TooLarge>(())
//! ```

mod dot;
pub mod explorer;
mod graph;
mod layout;
mod style;
mod svg;

pub use dot::dot;
pub use graph::{Edge, EdgeKind, Graph, Node, NodeId};
pub use svg::{TooLarge, svg};
