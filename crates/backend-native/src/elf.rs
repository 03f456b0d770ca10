//! A module as a relocatable ELF object.

use altitude_base::{Diagnostic, Sources};
use altitude_ssa::Module;
use cranelift_module::default_libcall_names;
use cranelift_object::{ObjectBuilder, ObjectModule};

use crate::compile::Compiler;
use crate::dwarf::{self, Placed};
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
    let ids = link::define(&compiler, &symbols, &functions, &mut output)?;
    let mut product = output.finish();

    let mut placed = Vec::new();
    for ((function, code), id) in functions.iter().zip(ids) {
        let offset = product.object.symbol(product.function_symbol(id)).value;
        placed.push(Placed { prototype: module.declarations().function(*function), code, offset });
    }
    if !placed.is_empty() {
        dwarf::add_call_frames(&mut product.object, &*compiler.isa, &placed)?;
        if options.line_tables {
            dwarf::add_line_tables(&mut product.object, name, sources, &placed)?;
        }
    }
    product.emit().map_err(failure)
}
