//! The one pass that turns what needs a run-time system into calls of the C library.
//!
//! There is no runtime to link. What is too long to write in place is three-address code in this
//! crate, and becomes an internal function of each module that needs it.
//!
//! ```
//! let mut module = altitude_ssa::parse(r#"
//!     function show(x: i32) {
//!         print("{decimal}%\n", x)
//!         return
//!     }
//! "#)?;
//! altitude_expand::expand(&mut module, &altitude_base::Sources::new())?;
//! assert!(altitude_ssa::print(&module).to_string().contains(r#""%d%%\n""#));
//! # Ok::<(), altitude_base::Diagnostic>(())
//! ```

mod cursor;
mod division;
mod entry;
mod operations;
mod print;
mod runtime;
mod variadic;

use altitude_base::{Diagnostic, Sources};
use altitude_ssa::Module;

use crate::runtime::Runtime;

/// Expands `module`, which must verify. `sources` give the places that traps name.
///
/// Afterwards:
///
/// - The only intrinsics are `CopyBytes`, `ZeroBytes`, `VaStart` and `Fence`. No internal symbol
///   has the name of a function that a code generator calls for them, such as `memmove`.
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
