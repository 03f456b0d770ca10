#![doc = include_str!("../README.md")]

mod cursor;
mod division;
mod entry;
mod operations;
mod print;
mod runtime;
mod variadic;

pub use {altitude_base as base, altitude_ssa as ssa};

use altitude_base::{Diagnostic, FuncId, Sources};
use altitude_ssa::{Function, Module};

use crate::runtime::{Runtime, Traps};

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
    let mut runtime = Runtime::new(declarations, Traps::Reported(sources));
    bodies.extend(entry::define_main(&mut runtime)?);
    *module = expand_bodies(bodies, runtime)?;
    Ok(())
}

/// As [`expand`], for code that a host calls. The entry is left alone, and a trap calls one of the
/// [`RAISERS`]. It can be done again, after passes.
#[doc(hidden)]
pub fn expand_for_host(module: Module) -> Result<Module, Diagnostic> {
    let (declarations, bodies) = module.into_parts();
    expand_bodies(bodies, Runtime::new(declarations, Traps::Raised))
}

/// The imports that a host must provide, and which never return. The first takes a reason as a C string,
/// and the second a template of `printf` and an `i64`. The last argument of each is the bits of a span.
#[doc(hidden)]
pub const RAISERS: [&str; 2] = ["altitude.trap", "altitude.trap_on"];

fn expand_bodies(
    mut bodies: Vec<(FuncId, Function)>,
    mut runtime: Runtime<'_>,
) -> Result<Module, Diagnostic> {
    for (_, function) in &mut bodies {
        variadic::expand(function);
        operations::expand(function, &mut runtime);
    }
    runtime.link(bodies)
}
