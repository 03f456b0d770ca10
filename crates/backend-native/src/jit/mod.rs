//! A module as code in this process.

mod arena;
mod image;
mod loader;
mod names;
mod stack_limit;
mod stub;
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), path = "system/elsewhere.rs")]
mod system;
mod unwinding;

use altitude_base::{Arguments, Diagnostic, FuncId, Outcome, Span, Symbol};
use altitude_ssa::Module;
use rustc_hash::FxHashMap;

pub use self::image::Image;
pub use self::stack_limit::StackLimit;
pub use self::stub::Stub;
use crate::Options;
use crate::compile::{Compiled, Compiler};
use crate::symbols::Referent;

/// A module, compiled into the memory of this process and linked with its C library.
///
/// The code runs unchecked: a program with undefined behaviour can corrupt the process, and one
/// that traps or calls `exit` ends it. The memory is never released, because the C library may
/// still hold a signal handler, a thread or a buffer in it. The crate `altitude-jit` has an engine that
/// frees code and catches traps.
#[derive(Debug)]
pub struct Jit {
    addresses: FxHashMap<FuncId, usize>,
    main: Option<FuncId>,
    constructors: Vec<FuncId>,
    destructors: Vec<FuncId>,
}

impl Jit {
    /// Compiles `module`, and finds its imports in the C library and the math library.
    pub fn new(module: &Module, options: &Options) -> Result<Self, Diagnostic> {
        Self::with_host_symbols(module, options, &[])
    }

    /// As [`new`](Self::new), but looks for imports among the names in `host` first. Each comes
    /// with the address of an `extern "C"` function or of an object.
    pub fn with_host_symbols(
        module: &Module,
        options: &Options,
        host: &[(&str, *const u8)],
    ) -> Result<Self, Diagnostic> {
        let options = options.clone().with_jit(true);
        let compiler = Compiler::new(module, &options)?;
        Self::link(&compiler, &compiler.compile_module()?, host)
    }

    pub(crate) fn link(
        compiler: &Compiler<'_>,
        compiled: &Compiled,
        host: &[(&str, *const u8)],
    ) -> Result<Self, Diagnostic> {
        let declarations = compiler.declarations();
        let (image, addresses) = Image::link(compiler, compiled, |import| {
            let name = import.name(declarations);
            host.iter()
                .find(|(given, _)| *given == name)
                .map(|(_, address)| address.expose_provenance())
        })?;
        std::mem::forget(image);
        let address = |id| addresses[&Referent::Symbol(Symbol::Function(id))];
        let main = declarations.entry().filter(|entry| {
            *entry.arguments() == Arguments::Vector && entry.outcome() == Outcome::Exit
        });
        Ok(Self {
            addresses: compiled.functions.iter().map(|&(id, _)| (id, address(id))).collect(),
            main: main.map(|entry| entry.function()),
            constructors: declarations.constructors(),
            destructors: declarations.destructors(),
        })
    }

    /// Where the code of `function` starts. It follows C's calling convention.
    ///
    /// An import has none, nor has an internal function that nothing exported leads to.
    pub fn address(&self, function: FuncId) -> Option<*const u8> {
        self.addresses.get(&function).map(|&address| std::ptr::with_exposed_provenance(address))
    }

    /// Runs the entry as C's `main`, with `args` from `argv[0]` on, and gives what it returns.
    ///
    /// The module's constructors run first. By the end its destructors and the handlers that it gave
    /// to `atexit` have run, and C's streams are flushed.
    pub fn run_main(self, args: &[String]) -> Result<i32, Diagnostic> {
        let main = self.main.and_then(|main| self.address(main));
        let main =
            main.ok_or_else(|| Diagnostic::error(Span::NONE, "there is no `main` to run"))?;
        let addresses = |functions: &[FuncId]| -> Vec<_> {
            functions.iter().filter_map(|&function| self.address(function)).collect()
        };
        system::run_main(main, args, &addresses(&self.constructors), &addresses(&self.destructors))
    }
}
