#![doc = include_str!("../README.md")]

mod batch;
mod constraints;
mod levels;
mod optimizer;
mod table;

pub use {altitude_base as base, altitude_hir as hir, altitude_ssa as ssa};

pub use levels::Level;
pub use optimizer::Optimizer;
// For the pass manager only, and so free to change.
#[doc(hidden)]
pub use {
    batch::Batch,
    levels::order,
    table::{Action, BuiltIn, PASSES, on_loops},
};
