//! A module as a relocatable ELF object.

use altitude_base::{Diagnostic, Sources};
use altitude_ssa::Module;
use cranelift_module::default_libcall_names;
use cranelift_object::{ObjectBuilder, ObjectModule};

use crate::compile::Compiler;
use crate::link::{self, failure};
use crate::{Options, symbols};

/// Compiles `module` to the bytes of a position-independent ELF object for any x86-64 processor.
///
/// The bytes do not depend on the number of threads. `sources` are what the module's spans point
/// into.
pub fn object(
    module: &Module,
    sources: &Sources,
    options: &Options,
) -> Result<Vec<u8>, Diagnostic> {
    let compiler = Compiler::for_object(module, options)?;
    let symbols = symbols::needed(module)?;
    let functions = compiler.compile_all(&symbols)?;

    let name = sources.files().first().map_or("module", |file| file.name());
    let builder = ObjectBuilder::new(compiler.isa.clone(), name, default_libcall_names());
    let mut output = ObjectModule::new(builder.map_err(failure)?);
    link::define(&compiler, &symbols, &functions, &mut output)?;
    output.finish().emit().map_err(failure)
}
