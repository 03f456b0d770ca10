//! Reads [Bril](https://github.com/sampsyo/bril), as text or JSON, into three-address code, and
//! writes it back.
//!
//! ```
//! let module = altitude_bril::parse("@main(n: int) { twice: int = add n n; print twice; }", None)
//!     .map_err(|mut errors| errors.remove(0))?;
//! let mut output = Vec::new();
//! altitude_lir::run(&module, altitude_machine::Host::new(&mut output).with_args(["21"]))?;
//! assert_eq!(output, b"42\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The core language is read with its float, memory, char, bitcast and SSA (`set`, `get`, `undef`)
//! extensions. Speculation, dynamic types, imports and printing a pointer are *unsupported*.
//!
//! Bril checks types as it runs, and three-address code before. So a name that is given several
//! types becomes one variable for each, and a use reads the one whose assignments reach it. An
//! instruction that reads a name which nothing assigns is an error in a function's first block,
//! and a trap elsewhere, since it may never run.

mod errors;
mod json;
mod opcode;
mod syntax;
mod text;
mod translate;
mod types;
mod write;

use altitude_base::{Diagnostic, FuncId};
use altitude_lir::Module;

/// Reads Bril's text form. Spans are byte offsets into `text`.
///
/// The program starts in `@main`, if there is one. With an `entry` it starts in that function
/// instead, and prints its result.
pub fn parse(text: &str, entry: Option<&str>) -> Result<Module, Vec<Diagnostic>> {
    translate::program(&text::read(text)?, entry)
}

/// As [`parse`], for Bril's JSON form.
pub fn parse_json(text: &str, entry: Option<&str>) -> Result<Module, Vec<Diagnostic>> {
    translate::program(&json::read(text).map_err(|error| vec![error])?, entry)
}

/// Writes a verified `module` in Bril's text form, to execute as few instructions as it can.
///
/// Only the core language and its float, memory, char and bitcast extensions are used. The entry
/// becomes `@main`. What Bril cannot do exactly is *unsupported*. With `only`, the other
/// functions are left out.
///
/// ```
/// let module = altitude_lir::parse("function one() -> i64 {\n return 1i64 \n}")?;
/// let text = altitude_bril::print(&module, None)?;
/// assert_eq!(text, "@one: int {\n  c1: int = const 1;\n  ret c1;\n}\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn print(module: &Module, only: Option<FuncId>) -> Result<String, Diagnostic> {
    write::program(module, only).map(|program| program.to_string())
}

/// As [`print`](fn@print), in Bril's JSON form.
pub fn print_json(module: &Module, only: Option<FuncId>) -> Result<String, Diagnostic> {
    write::program(module, only).map(|program| json::write(&program))
}
