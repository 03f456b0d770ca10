#![doc = include_str!("../README.md")]

mod address;
mod affine;
mod dependence;
mod edges;
mod flow;
mod graph;
mod loops;
mod pair;
mod passes;
mod regions;
mod reorder;
mod rewrite;
mod scan;
mod survey;
mod system;
mod values;
mod vectorize;
mod verdict;

pub use {altitude_base as base, altitude_hir as hir};

pub use dependence::{Component, Dependence, DependenceId, Direction, Kind};
pub use graph::{Access, AccessId, Graph, Statement, StatementId};
pub use loops::{Collision, Induction, Loop, LoopId, Obstacle, Verdict};
pub use passes::{distribute, interchange, replace_scalars, unroll_and_jam};
pub use reorder::Legality;
pub use rewrite::Context;
pub use vectorize::vectorize;
