//! The last step down: machine code, as an object file or in this process.

use altitude_backend_native::{Jit, MachineCode, Options};
use altitude_base::{Arguments, Declarations, Diagnostic, Sources};
use altitude_machine::{Stop, read_arguments};

use crate::assembler::assemble;
use crate::lowering::Setting;
use crate::parallel::whole_module;
use crate::{Compilation, Error, Ir, Stage};

/// What an object file is made for.
#[derive(Clone, Copy, Debug, Default)]
pub struct ObjectOptions {
    line_tables: bool,
    variables: bool,
    is_shared: bool,
    frame_pointer: bool,
    keeps_callers: bool,
    function_sections: bool,
    data_sections: bool,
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

    /// Sets whether it tells a debugger the variables and the inlined calls, with the lines. Where the
    /// front end has not [described](altitude_base::debug) them, their types are those of the tree.
    pub fn with_variables(self, variables: bool) -> Self {
        Self { variables, ..self }
    }

    /// Sets whether it may be linked into a shared library.
    pub fn with_shared_library(self, is_shared: bool) -> Self {
        Self { is_shared, ..self }
    }

    /// Sets whether optimized functions keep a frame pointer too, as some profilers need.
    pub fn with_frame_pointer(self, frame_pointer: bool) -> Self {
        Self { frame_pointer, ..self }
    }

    /// Sets whether a function may end by a jump to its last callee. By default it may, in a pipeline
    /// that has the pass `tail-recursion`.
    pub fn with_sibling_calls(self, sibling_calls: bool) -> Self {
        Self { keeps_callers: !sibling_calls, ..self }
    }

    /// Sets whether each function, and whether each global, has a section of its own, which a linker
    /// can leave out if nothing uses it.
    pub fn with_own_sections(self, for_functions: bool, for_data: bool) -> Self {
        Self { function_sections: for_functions, data_sections: for_data, ..self }
    }

    fn for_back_end(self) -> Options {
        Options::new()
            .with_line_tables(self.line_tables || self.variables)
            .with_shared_library(self.is_shared)
            .with_frame_pointer(self.frame_pointer)
            .with_sibling_calls(!self.keeps_callers)
            .with_own_sections(self.function_sections, self.data_sections)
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
    /// Finishes the passes, and compiles the program to the bytes of an object file. One with inline
    /// assembly goes through the system's `as`.
    pub fn object(&mut self, sources: &Sources, options: ObjectOptions) -> Result<Vec<u8>, Error> {
        self.prepare_variables(options);
        self.generate(sources, options.for_back_end(), "object", |code| {
            if code.needs_assembler() {
                assemble(&code.assembly_file(sources)?)
            } else {
                code.object(sources)
            }
        })
    }

    /// Finishes the passes, and compiles the program to a file for the GNU assembler.
    pub fn assembly(&mut self, sources: &Sources, options: ObjectOptions) -> Result<String, Error> {
        self.prepare_variables(options);
        self.generate(sources, options.for_back_end(), "assembly", |code| {
            code.assembly_file(sources)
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
        self.generate(sources, Options::new().with_jit(true), "load", |code| code.load(host))
    }

    fn prepare_variables(&mut self, options: ObjectOptions) {
        self.keep_variables_unless_optimizing();
        if options.variables {
            self.describe_variables();
        }
    }

    /// Goes down to machine code, and times `finish` on that as `name`. The compilation is left with
    /// the expanded program, which can be compiled again.
    fn generate<R>(
        &mut self,
        sources: &Sources,
        native: Options,
        name: &str,
        finish: impl FnOnce(&MachineCode) -> Result<R, Diagnostic>,
    ) -> Result<R, Error> {
        self.descend(Stage::Native, Setting { native, ..Setting::of(sources) }, None)?;
        let Ir::Native(code) = self.return_to_fork(Ir::Ssa(Default::default())) else {
            unreachable!("it has reached machine code")
        };
        self.timed(name, |ir| {
            let product = whole_module("native", || finish(&code));
            *ir = Ir::Ssa(code.into_module());
            Ok(product??)
        })
    }
}

/// Refuses what an interpreter would refuse to start, in the same words.
fn check_start(declarations: &Declarations, args: &[String]) -> Result<(), Stop> {
    let entry = declarations.entry().ok_or_else(Stop::no_entry)?;
    if let Arguments::Named(params) = entry.arguments() {
        read_arguments(params, declarations.function(entry.function()).signature(), args)?;
    }
    Ok(())
}
