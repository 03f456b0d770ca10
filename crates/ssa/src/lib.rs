//! The low altitude: static single assignment form, with real phis.
//!
//! [`construct`] takes a function of three-address code into SSA form, and [`destruct`] takes it
//! back. In between, [`eliminate_dead_code`] and [`clean_cfg`] are the passes that all others lean
//! on. As at every altitude there is a [`Builder`], and there are [`verify`],
//! [`print`](fn@print), [`parse`] and [`run`].
//!
//! ```
//! let tac = altitude_lir::parse("
//!     function count_up(x: i32) -> i32 {
//!     again:
//!         x = x + 1
//!         if x < 10 goto again
//!         return x
//!     }
//! ")?;
//! let ssa = tac.map(|_, function| altitude_ssa::construct(function));
//! assert!(altitude_ssa::print(&ssa).to_string().contains("x.1: i32 = phi(B0: x.0, B1: x.2)"));
//! # Ok::<(), altitude_base::Diagnostic>(())
//! ```

mod builder;
mod clean;
mod construct;
mod dead_code;
mod destruct;
mod edit;
mod interpreter;
mod ir;
mod parser;
mod printer;
mod uses;
mod verifier;

pub use altitude_lir::{Address, Block, Call, Constant, Op, Slot, SlotId, Switch, Terminator};
pub use builder::Builder;
pub use clean::clean_cfg;
pub use construct::{PhiPlacement, construct};
pub use dead_code::eliminate_dead_code;
pub use destruct::destruct;
pub use edit::Replacements;
pub use interpreter::run;
pub use ir::{Def, Function, Module, Value};
pub use parser::parse;
pub use printer::{Printer, print};
pub use uses::{User, Uses};
pub use verifier::verify;
