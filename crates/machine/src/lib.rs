#![doc = include_str!("../README.md")]

mod arguments;
mod decimal;
mod extended;
mod format;
mod host;
mod host_call;
mod intrinsics;
mod library;
mod linear;
mod machine;
mod memory;
mod start;
mod stop;
mod variadic;

pub use altitude_base as base;

pub use arguments::read_arguments;
pub use host::Host;
pub use host_call::HostCall;
pub use library::call_import;
pub use linear::Linear;
pub use machine::{MAX_CALL_DEPTH, Machine};
pub use memory::Memory;
pub use start::{Exit, Interpreter, start};
pub use stop::{Cause, Stop};
