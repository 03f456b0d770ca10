//! The middle altitude: three-address code, cut into the basic blocks of a control-flow graph.
//!
//! A [`Function`] comes from a [`Builder`], from text by [`parse`], or from HIR by `lower`. It
//! can be checked by [`verify`], shown by [`print`](fn@print), and executed by [`run`].
//!
//! ```
//! let module = altitude_lir::parse("
//!     function abs(x: i32) -> i32 {
//!         if x >= 0 goto done
//!         x = -x
//!     done:
//!         return x
//!     }
//!     entry abs(x: decimal) print decimal
//! ")?;
//! let mut output = Vec::new();
//! altitude_lir::run(&module, altitude_machine::Host::new(&mut output).with_args(["-7"]))?;
//! assert_eq!(output, b"7\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Op`] and [`Terminator`] are generic over the operand, and [`common`] has all that can be
//! done with them without knowing it. SSA form is built from the same parts.

pub mod analysis;
mod builder;
pub mod common;
mod constant;
pub mod encodings;
mod interpreter;
mod ir;
mod leaders;
#[cfg(feature = "lower")]
mod lower;
mod op;
mod parser;
mod printer;
mod terminator;
mod verifier;

pub use builder::{Builder, Label};
pub use constant::{Constant, Slot, SlotId};
pub use interpreter::run;
pub use ir::{Function, Inst, Module, Operand, Var};
#[cfg(feature = "lower")]
pub use lower::{lower, lower_function};
pub use op::{Address, Call, Op};
pub use parser::parse;
pub use printer::{Printer, print};
pub use terminator::{Block, Switch, Terminator};
pub use verifier::verify;
