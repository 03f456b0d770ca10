#![doc = include_str!("../README.md")]

mod builder;
mod code;
mod demand;
mod interpreter;
mod ir;
mod lower;
mod operator;
mod printer;
mod schedule;
mod select;
mod verifier;

pub use altitude_lir::{Address, Constant, Op, Slot, SlotId};
pub use builder::Builder;
pub use code::{Code, Instruction, Local};
pub use interpreter::run;
pub use ir::{Graph, Module, Value};
pub use lower::{lower, structure};
pub use operator::{Effect, Operation, Operator};
pub use printer::{Printer, print};
pub use schedule::{Target, schedule};
pub use select::{Selector, select};
pub use verifier::verify;
