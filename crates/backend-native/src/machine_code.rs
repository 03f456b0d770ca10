//! A module between code generation and linking.

use altitude_base::{Diagnostic, FuncId, Lines, Sources, Span};
use altitude_ssa::Module;

use crate::compile::{Compiled, Compiler};
use crate::x86_64::Routine;
use crate::{Allocation, Jit, Options, assembly, elf};

/// A module whose functions have been compiled, but have no addresses yet.
///
/// [`object`](crate::object) and [`Jit::new`] go from SSA form to the end in one step. This is for
/// a caller that wants to time or show the two halves.
#[derive(Clone, Debug)]
pub struct MachineCode {
    module: Module,
    options: Options,
    compiled: Result<Compiled, Diagnostic>,
}

impl MachineCode {
    /// Compiles `module`. If something in it is refused, that is reported by the methods that need
    /// it, so the other functions can still be listed.
    pub fn new(module: Module, options: &Options) -> Self {
        let compiled =
            Compiler::new(&module, options).and_then(|compiler| compiler.compile_module());
        Self { module, options: options.clone(), compiled }
    }

    /// The SSA form that it was made from.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Gives the SSA form back.
    pub fn into_module(self) -> Module {
        self.module
    }

    /// The instructions that were selected for `function`, in blocks and on virtual registers.
    pub fn selection(&self, function: FuncId) -> Result<String, Diagnostic> {
        self.selection_lines(function).map(String::from)
    }

    /// The same, with the source of each line.
    #[doc(hidden)]
    pub fn selection_lines(&self, function: FuncId) -> Result<Lines, Diagnostic> {
        assembly::selection(&self.module, function, &self.options)
    }

    /// Its [`assembly`](Self::assembly), with the source of each line.
    #[doc(hidden)]
    pub fn assembly_lines(&self, function: FuncId) -> Result<Lines, Diagnostic> {
        assembly::lines(&self.module, function, &self.options)
    }

    /// Where the values of that [`selection`](Self::selection) are kept.
    pub fn allocation(&self, function: FuncId) -> Result<Allocation, Diagnostic> {
        let compiler = Compiler::new(&self.module, &self.options)?;
        Ok(Routine::select(&compiler, function)?.allocation(&compiler))
    }

    /// The instructions of `function`, as [`assembly`](crate::assembly) lists them.
    pub fn assembly(&self, function: FuncId) -> Result<String, Diagnostic> {
        assembly(&self.module, function, &self.options)
    }

    /// Whether it has inline assembly, so that an object must be made of its
    /// [`assembly_file`](Self::assembly_file) by an assembler.
    pub fn needs_assembler(&self) -> bool {
        self.compiled.as_ref().is_ok_and(|compiled| compiled.inline_assembly.is_some())
    }

    /// The bytes of an [`object`](crate::object). It must not have been compiled for the JIT.
    pub fn object(&self, sources: &Sources) -> Result<Vec<u8>, Diagnostic> {
        elf::write(&Compiler::new(&self.module, &self.options)?, self.compiled(false)?, sources)
    }

    /// The whole module for the GNU assembler, which makes of it an object that behaves as
    /// [`object`](Self::object) does. A name that the linker must see and the assembler cannot spell
    /// is refused.
    pub fn assembly_file(&self, sources: &Sources) -> Result<String, Diagnostic> {
        let compiler = Compiler::new(&self.module, &self.options)?;
        assembly::file::write(&compiler, self.compiled(false)?, sources)
    }

    /// Links it into this process, as [`Jit::with_host_symbols`] does. It must have been compiled
    /// [for that](Options::with_jit).
    pub fn load(&self, host: &[(&str, *const u8)]) -> Result<Jit, Diagnostic> {
        Jit::link(&Compiler::new(&self.module, &self.options)?, self.compiled(true)?, host)
    }

    fn compiled(&self, is_for_jit: bool) -> Result<&Compiled, Diagnostic> {
        if self.options.jit != is_for_jit {
            return Err(Diagnostic::error(Span::NONE, "code for the JIT and for an object differ"));
        }
        self.compiled.as_ref().map_err(Diagnostic::clone)
    }
}
