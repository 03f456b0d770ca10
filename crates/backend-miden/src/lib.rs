#![doc = include_str!("../README.md")]

mod builtins;
mod calls;
mod fold;
mod layout;
mod listing;
mod names;
mod opcode;
mod operation;
mod program;
mod select;
mod spell;
#[cfg(feature = "vm")]
mod vm;

pub use {altitude_base as base, altitude_stack as stack};

pub use listing::Assembly;
pub use program::{Placement, compile};
#[cfg(feature = "vm")]
pub use vm::{Cycles, run};
