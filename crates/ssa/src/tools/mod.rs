//! What passes are made of, Altitude's own and any other.
//!
//! | to | use |
//! | --- | --- |
//! | give each loop a preheader, and ask what is invariant in it | [`Loops`] |
//! | find the induction variables of a loop | [`Loops::induction_variables`] |
//! | have values leave their loops only through phis | [`close_loops`] |
//! | put a block on an edge | [`split_edges`] |
//! | clone a block or a region | [`Duplicator`] |
//! | clone the body of another function | [`copy_body`] |
//! | repair SSA form where a value has several definitions | [`Variables`] |
//! | learn which bits of an integer are zero | [`KnownBits`] |
//! | find the symbols that others lead to | [`reachable_symbols`] |
//!
//! Alias queries need the module's declarations, and are in `altitude_opt::alias`.

mod duplicate;
mod known_bits;
mod likelihood;
mod loops;
mod symbols;
mod variables;

pub use duplicate::{Copies, Duplicator, copy_body};
pub use known_bits::KnownBits;
#[doc(hidden)]
pub use likelihood::Likelihood;
pub use loops::{InductionVariable, Loops, close_loops, split_edges};
pub use symbols::{for_each_symbol, reachable_symbols, symbol_and_offset};
pub use variables::{Variable, Variables};
