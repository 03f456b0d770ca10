#![doc = include_str!("../README.md")]

mod allocation;
mod assembly;
mod code;
mod compile;
mod dwarf;
mod elf;
mod jit;
mod machine_code;
mod options;
mod sections;
mod symbols;
mod x86_64;

pub use {altitude_base as base, altitude_ssa as ssa};

pub use allocation::{AllocatedBlock, AllocatedValue, Allocation, Home};
pub use assembly::assembly;
pub use elf::object;
pub use jit::Jit;
// For the crate `altitude-jit` only, and so free to change.
#[doc(hidden)]
pub use jit::{Image, StackLimit, Stub};
pub use machine_code::MachineCode;
pub use options::Options;

/// The diagnostic for an error in laying out or writing the output.
fn failure(error: impl std::fmt::Display) -> base::Diagnostic {
    base::Diagnostic::error(base::Span::NONE, format!("cannot emit native code: {error}"))
}
