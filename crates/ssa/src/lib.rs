#![doc = include_str!("../README.md")]

mod builder;
mod clean;
mod construct;
mod dead_code;
// For the other crates of the workspace only, and so free to change.
#[doc(hidden)]
pub mod debug;
mod destruct;
mod edit;
mod interpreter;
mod ir;
mod parser;
mod printer;
pub mod tools;
mod uses;
mod verifier;
// For the other crates of the workspace only, and so free to change.
#[doc(hidden)]
pub mod working;

pub use {altitude_base as base, altitude_lir as lir, altitude_machine as machine};

pub use altitude_lir::{Address, Block, Call, Constant, Op, Slot, SlotId, Switch, Terminator};
pub use builder::{Builder, Var};
pub use clean::clean_cfg;
pub use construct::{PhiPlacement, Phis, construct};
pub use dead_code::eliminate_dead_code;
pub use destruct::destruct;
pub use edit::Replacements;
pub use interpreter::run;
pub use ir::{Def, Function, Module, Value};
pub use parser::parse;
pub use printer::{Printer, print};
pub use uses::{User, Uses};
pub use verifier::verify;
