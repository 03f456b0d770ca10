#![doc = include_str!("../README.md")]

mod analysis;
mod nests;
mod syntax;
mod vectorize;

pub use {altitude_base as base, altitude_hir as hir};

pub use analysis::{
    Access, AccessId, Collision, Combiner, Component, Dependence, DependenceId, Direction, Graph,
    Induction, Kind, Legality, Loop, LoopId, Obstacle, Statement, StatementId, Verdict,
};
// For the other crates of the workspace only, and so free to change.
#[doc(hidden)]
pub use analysis::equations;
pub use nests::{
    Context, carry_elements, distribute, interchange, replace_scalars, split_recurrences, tile,
    unroll_and_jam, unroll_short_loops,
};
pub use vectorize::vectorize;
