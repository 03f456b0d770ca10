//! Compiles functions, each on its own, and keeps what linking needs.

use altitude_base::target::FeatureLevel;
use altitude_base::{Declarations, Diagnostic, FuncId, Span, Symbol, map_in_parallel};
use altitude_ssa::Module;
use rustc_hash::FxHashSet;

use crate::Options;
use crate::code::Code;
use crate::symbols::{self, Destination, Referent};
use crate::x86_64::{PAGE, Routine};

/// A module, and all that is decided about how to compile it.
pub(crate) struct Compiler<'a> {
    pub(crate) module: &'a Module,
    pub(crate) options: &'a Options,
    pub(crate) destination: Destination,
}

/// The definitions that a module needs, in the order declared, and the code of its functions. The
/// labels that lie in that code are not among the symbols.
#[derive(Clone, Debug)]
pub(crate) struct Compiled {
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) functions: Vec<(FuncId, Code)>,
    /// The first place with inline assembly. If there is one, the code lacks its bytes.
    pub(crate) inline_assembly: Option<Span>,
}

impl Compiled {
    /// Refuses code that has no bytes until it has been through the assembler.
    pub(crate) fn check_encoded(&self, destination: &str, help: &str) -> Result<(), Diagnostic> {
        let refusal =
            |span| Diagnostic::unsupported(span, format!("inline assembly in {destination}"));
        self.inline_assembly.map_or(Ok(()), |span| Err(refusal(span).with_help(help)))
    }
}

/// Refuses to make code that is to run, on a host that could not run it. Listings can be had anywhere.
pub(crate) fn check_host() -> Result<(), Diagnostic> {
    if cfg!(all(target_arch = "x86_64", target_os = "linux", target_pointer_width = "64")) {
        return Ok(());
    }
    let refusal =
        Diagnostic::unsupported(Span::NONE, "native code on a host that is not x86-64 Linux");
    Err(refusal.with_help(
        "`altitude run` interprets the program, and `--emit asm` shows its machine code",
    ))
}

impl<'a> Compiler<'a> {
    pub(crate) fn new(module: &'a Module, options: &'a Options) -> Result<Self, Diagnostic> {
        if options.jit {
            check_host()?;
        }
        if options.jit && options.features() > FeatureLevel::of_host() {
            let construct = "running instructions that this processor does not have";
            return Err(Diagnostic::unsupported(Span::NONE, construct));
        }
        let destination = match options {
            Options { jit: true, .. } => Destination::Memory,
            Options { shared_library: true, .. } => Destination::SharedLibrary,
            _ => Destination::Executable,
        };
        Ok(Self { module, options, destination })
    }

    pub(crate) fn declarations(&self) -> &'a Declarations {
        self.module.declarations()
    }

    pub(crate) fn binds_locally(&self, referent: Referent) -> bool {
        self.destination.binds_locally(referent, self.declarations())
    }

    /// Compiles the functions that are needed, in parallel. Of several errors, it gives the first.
    pub(crate) fn compile_module(&self) -> Result<Compiled, Diagnostic> {
        let mut symbols = symbols::needed(self.module)?;
        let ids = symbols.iter().filter_map(|&symbol| match symbol {
            Symbol::Function(id) => Some(id),
            Symbol::Global(_) => None,
        });
        let compile = |id| self.compile(id).map(|(code, assembly)| ((id, code), assembly));
        let results = map_in_parallel(ids, compile);
        let (functions, in_functions): (Vec<_>, Vec<_>) =
            results.into_iter().collect::<Result<_, _>>()?;
        let outside = self.declarations().assembly().first().map(|&(_, span)| span);
        let inline_assembly = outside.or(in_functions.into_iter().flatten().next());
        let labels = functions.iter().flat_map(|(_, code)| &code.labels);
        let labels: FxHashSet<_> = labels.map(|&(global, _)| Symbol::Global(global)).collect();
        symbols.retain(|symbol| !labels.contains(symbol));
        Ok(Compiled { symbols, functions, inline_assembly })
    }

    /// The code of the function `id`, and where it has inline assembly.
    fn compile(&self, id: FuncId) -> Result<(Code, Option<Span>), Diagnostic> {
        let prototype = self.declarations().function(id);
        if u64::from(prototype.align()) > PAGE {
            let construct = "a function aligned to more than a page";
            return Err(Diagnostic::unsupported(prototype.span(), construct));
        }
        let routine = Routine::compile(self, id)?;
        let assembly = routine.inline_assembly();
        let code = routine.encode(self.options.line_tables);
        Ok((Code { align: code.align.max(prototype.align()), ..code }, assembly))
    }
}
