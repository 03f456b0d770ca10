//! A module in the memory of this process, which can be freed.

use altitude_base::{Diagnostic, FuncId, Linkage, Span, Symbol};
use altitude_ssa::Module;
use rustc_hash::FxHashSet;

use super::arena::{Region, Zone};
use super::loader::{self, Addresses};
use super::names::{self, Named};
use super::system::{self, Announcement};
use crate::code::Code;
use crate::compile::{Compiled, Compiler};
use crate::symbols::{self, Referent};
use crate::{Options, failure, x86_64};

/// The functions through which a program can come to run on a second thread.
const THREAD_STARTERS: &[&str] =
    &["pthread_create", "thrd_create", "clone", "timer_create", "mq_notify", "dlsym", "dlvsym"];

/// The code and the data of a module, which are freed when it is dropped.
#[derive(Debug)]
pub struct Image {
    _announcement: Option<Announcement>,
    _region: Region,
}

impl Image {
    /// Compiles `module`. An import is where `find` says, or else in the C library. With the image come
    /// the addresses of its definitions.
    pub fn new(
        module: &Module,
        options: &Options,
        find: &dyn Fn(Symbol) -> Option<usize>,
    ) -> Result<(Self, impl Fn(Symbol) -> Option<usize> + use<>), Diagnostic> {
        let options = options.clone().with_jit(true);
        let compiler = Compiler::new(module, &options)?;
        let (image, addresses) =
            Self::link(&compiler, &compiler.compile_module()?, |import| match import {
                Referent::Symbol(symbol) => find(symbol),
                Referent::Library(_) => None,
            })?;
        Ok((image, move |symbol| addresses.get(&Referent::Symbol(symbol)).copied()))
    }

    pub(super) fn link(
        compiler: &Compiler<'_>,
        compiled: &Compiled,
        find: impl Fn(Referent) -> Option<usize>,
    ) -> Result<(Self, Addresses), Diagnostic> {
        compiled.check_encoded("the JIT", "build an executable instead")?;
        let (module, Compiled { symbols, functions, .. }) = (compiler.module, compiled);
        let imports = imports(module, symbols, functions);
        check_globals(module, symbols, &imports)?;

        let declarations = module.declarations();
        let mut addresses = Addresses::default();
        for import in imports {
            let address = find(import).or_else(|| system::find(&import.name(declarations)));
            let address = address.or(import.may_be_null(declarations).then_some(0));
            let Some(address) = address.filter(|_| !import.is_thread_local(declarations)) else {
                let name = import.name(declarations);
                let construct = format!("`{name}`, which is not in the program or the C library");
                return Err(Diagnostic::unsupported(import.span(declarations), construct));
            };
            addresses.insert(import, address);
        }
        let region = loader::load(declarations, compiled, &mut addresses).map_err(|error| {
            Diagnostic::error(Span::NONE, format!("cannot load the code into memory: {error}"))
        })?;

        let named = functions.iter().map(|&(id, ref code)| Named {
            name: declarations.function(id).name(),
            address: addresses[&Referent::Symbol(Symbol::Function(id))],
            code,
        });
        let (named, options) = (Vec::from_iter(named), compiler.options);
        if options.tells_profiler {
            names::tell_perf(&named).map_err(failure)?;
        }
        let object =
            options.tells_debugger.then(|| names::object_for_gdb(&named, region.start(Zone::Code)));
        let _announcement = object.transpose().map_err(failure)?.map(Announcement::new);
        Ok((Self { _announcement, _region: region }, addresses))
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
