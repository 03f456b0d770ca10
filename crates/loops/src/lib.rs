#![doc = include_str!("../README.md")]

mod address;
mod affine;
mod dependence;
mod edges;
mod flow;
mod graph;
mod loops;
mod pair;
mod regions;
mod reorder;
mod scan;
mod survey;
mod system;
mod values;
mod verdict;

pub use {altitude_base as base, altitude_hir as hir};

pub use dependence::{Component, Dependence, DependenceId, Direction, Kind};
pub use graph::{Access, AccessId, Graph, Statement, StatementId};
pub use loops::{Collision, Induction, Loop, LoopId, Obstacle, Verdict};
pub use reorder::Legality;
