//! The last step down: machine code, as an object file or in this process.

use altitude_backend_native::{Jit, Options};
use altitude_base::{Arguments, Declarations, Diagnostic, Sources};
use altitude_machine::{Stop, read_arguments};
use altitude_ssa as ssa;

use crate::parallel::whole_module;
use crate::{Compilation, Error, Ir, Stage};

/// What an object file is made for.
#[derive(Clone, Copy, Debug, Default)]
pub struct ObjectOptions {
    line_tables: bool,
    is_shared: bool,
}

impl ObjectOptions {
    /// For an executable, and not for a debugger.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether it tells a debugger the source line of each instruction.
    pub fn with_line_tables(self, line_tables: bool) -> Self {
        Self { line_tables, ..self }
    }

    /// Sets whether it may be linked into a shared library.
    pub fn with_shared_library(self, is_shared: bool) -> Self {
        Self { is_shared, ..self }
    }
}

/// A program in this process's memory, with its arguments, about to start.
pub struct Loaded {
    jit: Jit,
    argv: Vec<String>,
}

impl Loaded {
    /// Runs it, and gives its exit status. Nothing checks what it does: it has this process's
    /// streams and C library, and a trap or a call of `exit` ends the process.
    pub fn run(self) -> Result<u8, Error> {
        Ok(self.jit.run_main(&self.argv)? as u8)
    }
}

impl Compilation<'_> {
    /// Finishes the passes, and compiles the program to the bytes of an object file.
    pub fn object(&mut self, sources: &Sources, options: ObjectOptions) -> Result<Vec<u8>, Error> {
        self.generate(sources, |module, usual| {
            let options =
                usual.with_line_tables(options.line_tables).with_shared_library(options.is_shared);
            altitude_backend_native::object(module, sources, &options)
        })
    }

    /// Finishes the passes, and compiles the program into memory, to run as `name` with `args`.
    pub fn load(
        &mut self,
        sources: &Sources,
        name: &str,
        args: &[String],
    ) -> Result<Loaded, Error> {
        check_start(self.ir().declarations(), args)?;
        Ok(Loaded { jit: self.jit(sources, &[])?, argv: [&[name.to_owned()], args].concat() })
    }

    /// Finishes the passes, and compiles the program into memory, for its functions to be called.
    /// An import is looked for in `host`, by name, and then in the C library.
    pub fn jit(&mut self, sources: &Sources, host: &[(&str, *const u8)]) -> Result<Jit, Error> {
        self.generate(sources, |module, options| Jit::with_host_symbols(module, &options, host))
    }

    fn generate<R>(
        &mut self,
        sources: &Sources,
        back_end: impl FnOnce(&ssa::Module, Options) -> Result<R, Diagnostic>,
    ) -> Result<R, Error> {
        let options = Options::new().with_optimization(self.is_optimizing());
        self.advance(Stage::Optimized)?;
        self.step("expand", |ir| {
            Ok(whole_module("expand", || altitude_expand::expand(optimized(ir), sources))??)
        })?;
        self.timed("native", |ir| Ok(whole_module("native", || back_end(optimized(ir), options))??))
    }
}

fn optimized(ir: &mut Ir) -> &mut ssa::Module {
    let Ir::Ssa(module) = ir else { unreachable!("the optimized program is in SSA form") };
    module
}

/// Refuses what an interpreter would refuse to start, in the same words.
fn check_start(declarations: &Declarations, args: &[String]) -> Result<(), Stop> {
    let entry = declarations.entry().ok_or_else(Stop::no_entry)?;
    if let Arguments::Named(params) = entry.arguments() {
        read_arguments(params, declarations.function(entry.function()).signature(), args)?;
    }
    Ok(())
}
