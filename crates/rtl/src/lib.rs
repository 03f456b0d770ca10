#![doc = include_str!("../README.md")]

mod allocation;
mod frame;
mod frequency;
mod instruction;
mod ir;
mod layout;
mod liveness;
mod numbering;
mod printer;
mod register;
mod verifier;

pub use altitude_base as base;

pub use allocation::{Allocation, Location, Spill, Strategy, allocate};
#[doc(hidden)]
pub use allocation::{Holder, Whereabouts};
pub use frame::Frame;
pub use frequency::estimate_frequencies;
pub use instruction::{Instruction, Role};
pub use ir::{BasicBlock, Block, Edge, Function, Slot, SlotId};
pub use layout::{lay_out_blocks, remove_unreachable_blocks};
pub use printer::print;
pub use register::{Class, Physical, Register, RegisterFile, RegisterSet, Virtual};
pub use verifier::verify;
