#![doc = include_str!("../README.md")]

mod dot;
mod graph;
mod layout;
mod style;
mod svg;

pub use dot::dot;
pub use graph::{Edge, EdgeKind, Graph, Node, NodeId};
pub use svg::{TooLarge, svg};
