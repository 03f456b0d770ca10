#![doc = include_str!("../README.md")]

pub mod analysis;
mod builder;
// For the other crates of the workspace only, and so free to change.
#[doc(hidden)]
pub mod common;
mod constant;
// As `common` is.
#[doc(hidden)]
pub mod debug;
pub mod encodings;
mod interpreter;
mod ir;
mod lcm;
mod leaders;
pub mod listing;
#[cfg(feature = "lower")]
mod lower;
mod op;
mod parser;
mod printer;
mod terminator;
mod verifier;
// As `common` is.
#[doc(hidden)]
pub mod written;

#[cfg(feature = "lower")]
pub use altitude_hir as hir;
pub use {altitude_base as base, altitude_machine as machine};

pub use builder::{Builder, Label};
pub use constant::{Constant, Slot, SlotId};
pub use interpreter::run;
pub use ir::{Function, Inst, Module, Operand, Var};
pub use lcm::lazy_code_motion;
#[doc(hidden)]
pub use lcm::{Motion, Point};
#[cfg(feature = "lower")]
#[doc(hidden)]
pub use lower::backpatching;
#[cfg(feature = "lower")]
pub use lower::{lower, lower_function};
pub use op::{Address, Call, Op};
pub use parser::parse;
pub use printer::{Printer, print};
pub use terminator::{Block, Switch, Terminator};
pub use verifier::verify;
