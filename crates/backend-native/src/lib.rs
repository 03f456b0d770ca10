#![doc = include_str!("../README.md")]

mod assembly;
mod compile;
mod dwarf;
mod elf;
mod jit;
mod link;
mod options;
mod symbols;
mod translate;
mod x86_64;

pub use {altitude_base as base, altitude_ssa as ssa};

pub use assembly::assembly;
pub use elf::object;
pub use jit::Jit;
pub use options::Options;
