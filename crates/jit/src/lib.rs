#![doc = include_str!("../README.md")]

mod binding;
mod engine;
mod names;
mod trap;

pub use {altitude_base as base, altitude_hir as hir, altitude_ssa as ssa};

pub use altitude_passes::Level;
pub use engine::{Engine, Unit};
pub use trap::{Trap, catch};
