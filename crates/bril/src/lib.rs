#![doc = include_str!("../README.md")]

mod json;
mod opcode;
mod syntax;
mod text;
mod translate;
mod types;
mod write;

pub use {altitude_base as base, altitude_lir as lir};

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

/// The function `id` as [`print`](fn@print) gives it, with the source of each line.
#[doc(hidden)]
pub fn function_lines(module: &Module, id: FuncId) -> Result<altitude_base::Lines, Diagnostic> {
    let program = write::program(module, Some(id))?;
    let items = program.functions.iter().flat_map(|function| &function.instrs);
    let spans = items.map(|item| match item {
        syntax::Item::Label(_, span) => *span,
        syntax::Item::Instruction(instruction) => instruction.span,
    });
    let heading = module.declarations().function(id).span();
    Ok(altitude_base::Lines::new(program.to_string(), std::iter::once(heading).chain(spans)))
}

/// As [`print`](fn@print), in Bril's JSON form.
pub fn print_json(module: &Module, only: Option<FuncId>) -> Result<String, Diagnostic> {
    write::program(module, only).map(|program| json::write(&program))
}
