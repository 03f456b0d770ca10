//! What the interpreters of every altitude share: checked memory, output, limits, a C library, and
//! the way a program is started and stopped.
//!
//! To run a program, make a [`Host`] and pass it to an altitude's `run`. To write an interpreter,
//! keep a [`Machine`], implement [`Interpreter`], and call [`start`].

mod arguments;
mod format;
mod host;
mod intrinsics;
mod library;
mod linear;
mod machine;
mod memory;
mod start;
mod stop;
mod variadic;

pub use arguments::read_arguments;
pub use host::Host;
pub use library::call_import;
pub use linear::Linear;
pub use machine::{MAX_CALL_DEPTH, Machine};
pub use memory::Memory;
pub use start::{Exit, Interpreter, start};
pub use stop::{Cause, Stop};
