//! A module as code in this process.

mod loader;
mod memory;
mod process;

use altitude_base::{Arguments, Diagnostic, FuncId, Linkage, Outcome, Span, Symbol};
use altitude_ssa::Module;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::Code;
use crate::compile::{Compiled, Compiler};
use crate::symbols::{self, Referent};
use crate::{Options, x86_64};

/// The functions through which a program can come to run on a second thread.
const THREAD_STARTERS: &[&str] =
    &["pthread_create", "thrd_create", "clone", "timer_create", "mq_notify", "dlsym", "dlvsym"];

/// A module, compiled into the memory of this process and linked with its C library.
///
/// The code runs unchecked: a program with undefined behaviour can corrupt the process, and one
/// that traps or calls `exit` ends it. The memory is never released, because the C library may
/// still hold a signal handler, a thread or a buffer in it.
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
        compiled.check_encoded("the JIT", "build an executable instead")?;
        let (module, Compiled { symbols, functions, .. }) = (compiler.module, compiled);
        let imports = imports(module, symbols, functions);
        check_globals(module, symbols, &imports)?;

        let declarations = module.declarations();
        let mut found = loader::Addresses::default();
        for import in imports {
            let name = import.name(declarations);
            let given = host.iter().find(|(given, _)| *given == name).map(|&(_, address)| address);
            let address = given.or_else(|| process::find(&name));
            let address = address.or(import.may_be_null(declarations).then(std::ptr::null));
            let Some(address) = address.filter(|_| !import.is_thread_local(declarations)) else {
                let construct = format!("`{name}`, which is not in the program or the C library");
                return Err(Diagnostic::unsupported(import.span(declarations), construct));
            };
            found.insert(import, address.expose_provenance());
        }
        let addresses = loader::load(declarations, compiled, found)?;
        let address = |id| addresses[&Referent::Symbol(Symbol::Function(id))];
        let main = declarations.entry().filter(|entry| {
            *entry.arguments() == Arguments::Vector && entry.outcome() == Outcome::Exit
        });
        Ok(Self {
            addresses: functions.iter().map(|&(id, _)| (id, address(id))).collect(),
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
        process::run_main(main, args, &addresses(&self.constructors), &addresses(&self.destructors))
    }
}

/// The imports that the compiled code and the data refer to, in the order of their first mention.
fn imports(module: &Module, symbols: &[Symbol], functions: &[(FuncId, Code)]) -> Vec<Referent> {
    let declarations = module.declarations();
    let in_code = functions.iter().flat_map(|(_, code)| &code.fixups).map(|fixup| fixup.referent);
    let in_data =
        symbols::globals(declarations, symbols).flat_map(|(_, global)| global.relocations());
    let mut seen = FxHashSet::default();
    in_code
        .chain(in_data.map(|relocation| Referent::Symbol(relocation.target())))
        .filter(|&referent| {
            referent.linkage(declarations) == Linkage::Import && seen.insert(referent)
        })
        .collect()
}

/// Refuses the globals that only a real linker and loader can provide.
fn check_globals(
    module: &Module,
    symbols: &[Symbol],
    imports: &[Referent],
) -> Result<(), Diagnostic> {
    let declarations = module.declarations();
    let mut names = imports.iter().map(|import| import.name(declarations));
    let starter = names.find(|name| THREAD_STARTERS.contains(&name.as_str()));
    for (_, global) in symbols::globals(declarations, symbols) {
        let construct = match &starter {
            // With one thread, a thread-local is an ordinary global.
            Some(starter) if global.is_thread_local() => {
                format!("a thread-local in the JIT, in a program that uses `{starter}`")
            }
            _ if u64::from(global.align()) > x86_64::PAGE => {
                "a global aligned to more than a page in the JIT".into()
            }
            _ => continue,
        };
        let refusal = Diagnostic::unsupported(global.span(), construct);
        return Err(refusal.with_help("build an executable instead"));
    }
    Ok(())
}
