//! A function's machine instructions, as text.

use altitude_base::{Diagnostic, FuncId};
use altitude_ssa::Module;
use cranelift_codegen::Context;

use crate::Options;
use crate::compile::Compiler;

/// The instructions that `function` has in an [`object`](crate::object), after register
/// allocation, in AT&T syntax.
pub fn assembly(
    module: &Module,
    function: FuncId,
    options: &Options,
) -> Result<String, Diagnostic> {
    let compiler = Compiler::for_object(module, options)?;
    let mut context = Context::new();
    context.set_disasm(true);
    compiler.compile(&mut context, function)?;
    let listing = context.take_compiled_code().and_then(|code| code.vcode);
    Ok(listing.expect("a listing was asked for"))
}
