#![doc = include_str!("../README.md")]

mod dot;
pub mod explorer;
mod graph;
mod layout;
mod style;
mod svg;

pub use dot::dot;
pub use graph::{Edge, EdgeKind, Graph, Node, NodeId};
pub use svg::{TooLarge, svg};
