//! Machine code as text: one function for a reader, or a whole module for the GNU assembler.

pub(crate) mod file;
pub(crate) mod syntax;

use altitude_base::{Diagnostic, FuncId, Lines};
use altitude_ssa::Module;

use crate::Options;
use crate::compile::Compiler;
use crate::x86_64::Routine;

/// The instructions that `function` has in an [`object`](crate::object), after register
/// allocation, in AT&T syntax.
pub fn assembly(
    module: &Module,
    function: FuncId,
    options: &Options,
) -> Result<String, Diagnostic> {
    lines(module, function, options).map(String::from)
}

pub(crate) fn lines(
    module: &Module,
    function: FuncId,
    options: &Options,
) -> Result<Lines, Diagnostic> {
    let compiler = Compiler::new(module, options)?;
    Ok(Routine::compile(&compiler, function)?.assembly(&compiler, None))
}

/// The instructions that are selected for `function`, in blocks and on virtual registers.
pub(crate) fn selection(
    module: &Module,
    function: FuncId,
    options: &Options,
) -> Result<Lines, Diagnostic> {
    let compiler = Compiler::new(module, options)?;
    Ok(Routine::select(&compiler, function)?.blocks(&compiler))
}
