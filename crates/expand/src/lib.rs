#![doc = include_str!("../README.md")]

mod cursor;
mod division;
mod entry;
mod operations;
mod print;
mod runtime;
mod variadic;

pub use {altitude_base as base, altitude_ssa as ssa};

use altitude_base::{Diagnostic, Sources};
use altitude_ssa::Module;

use crate::runtime::Runtime;

/// Expands `module`, which must verify. `sources` give the places that traps name.
///
/// Afterwards:
///
/// - No intrinsic is left that prints, allocates on the heap, checks a code point or takes a variadic
///   argument. No internal symbol has the name of a function that a code generator calls for the
///   others, such as `memmove`.
/// - No division is `Checked`, and every signed one is `NoOverflow`, so each can be left to the
///   hardware.
/// - A trap has flushed the output, reported itself and exited with status 4 before control gets
///   to a `Terminator::Trap`, which only marks the end.
/// - The entry, if there is one, is C's `main`. A program with named arguments exports nothing
///   else, so none of its names can stand in for one of the C library.
///
/// # Errors
///
/// If the module exports something of its own under a name that is needed from the C library, or
/// uses an operation that has no expansion. The module is then of no further use.
pub fn expand(module: &mut Module, sources: &Sources) -> Result<(), Diagnostic> {
    let (mut declarations, mut bodies) = std::mem::take(module).into_parts();
    entry::hide_program(&mut declarations);
    let mut runtime = Runtime::new(declarations, sources);
    bodies.extend(entry::define_main(&mut runtime)?);
    for (_, function) in &mut bodies {
        variadic::expand(function);
        operations::expand(function, &mut runtime);
    }
    *module = runtime.link(bodies)?;
    Ok(())
}
