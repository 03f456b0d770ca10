//! What code refers to, how far away that may be, and which symbols are needed at all.
//!
//! Code reaches a weak or common definition as it does an import, and a hidden one directly, even
//! in a shared library. An internal symbol with the name of a library function that generated code
//! calls, such as `memset`, gets the suffix `.local`. Internal definitions that no export or `used`
//! symbol leads to are left out, with the imports that only they mention.

use altitude_base::{
    Declarations, Diagnostic, Global, GlobalId, Linkage, Span, Symbol, Visibility,
};
use altitude_ssa::Module;
use altitude_ssa::tools::reachable_symbols;

use crate::x86_64;

/// Something whose address is filled in when the code is linked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Referent {
    Symbol(Symbol),
    /// A function of the C library that the module need not declare.
    Library(&'static str),
}

/// Where the code will end up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Destination {
    Executable,
    SharedLibrary,
    /// The memory of this process.
    Memory,
}

impl Referent {
    pub(crate) fn name(self, declarations: &Declarations) -> String {
        match self {
            Self::Symbol(symbol) => declarations.name(symbol).to_string(),
            Self::Library(name) => name.into(),
        }
    }

    pub(crate) fn linkage(self, declarations: &Declarations) -> Linkage {
        match self {
            Self::Symbol(symbol) => declarations.linker_linkage(symbol),
            Self::Library(_) => Linkage::Import,
        }
    }

    pub(crate) fn span(self, declarations: &Declarations) -> Span {
        match self {
            Self::Symbol(symbol) => declarations.span(symbol),
            Self::Library(_) => Span::NONE,
        }
    }

    pub(crate) fn may_be_null(self, declarations: &Declarations) -> bool {
        matches!(self, Self::Symbol(symbol) if declarations.may_be_null(symbol))
    }

    pub(crate) fn is_thread_local(self, declarations: &Declarations) -> bool {
        matches!(self, Self::Symbol(Symbol::Global(id)) if declarations.global(id).is_thread_local())
    }
}

impl Destination {
    /// Whether `referent` is sure to mean this module's own definition.
    pub(crate) fn binds_locally(self, referent: Referent, declarations: &Declarations) -> bool {
        match (referent, referent.linkage(declarations)) {
            (Referent::Symbol(symbol), Linkage::Export) => match self {
                Self::Memory => true,
                _ if declarations.is_replaceable(symbol) => false,
                Self::Executable => true,
                // An executable may hold the copy of a protected global that everyone must use.
                Self::SharedLibrary => {
                    declarations.binding(symbol).visibility() == Visibility::Hidden
                }
            },
            (_, linkage) => linkage == Linkage::Internal,
        }
    }
}

/// The definitions that the module's roots lead to, in the order declared.
///
/// Leaving the others out saves more than time: a header's unused `static inline` function may
/// mention a name that no library defines.
pub(crate) fn needed(module: &Module) -> Result<Vec<Symbol>, Diagnostic> {
    let declarations = module.declarations();
    let reached = reachable_symbols(module, declarations.roots());
    let is_needed =
        |symbol: &_| reached.contains(symbol) && declarations.linkage(*symbol) != Linkage::Import;
    let symbols: Vec<_> = declarations.symbols().filter(is_needed).collect();
    check_data(declarations, &symbols)?;
    Ok(symbols)
}

/// The globals among `symbols`.
pub(crate) fn globals<'a>(
    declarations: &'a Declarations,
    symbols: &'a [Symbol],
) -> impl Iterator<Item = (GlobalId, &'a Global)> {
    symbols.iter().filter_map(|&symbol| match symbol {
        Symbol::Global(id) => Some((id, declarations.global(id))),
        Symbol::Function(_) => None,
    })
}

/// The bytes that `global` takes up. Even an empty one has an address of its own.
pub(crate) fn storage(global: &Global) -> u64 {
    global.size().max(1)
}

/// Whether `global` starts as nothing but zeros, which need not be stored.
pub(crate) fn is_zero(global: &Global) -> bool {
    global.relocations().is_empty() && global.bytes().iter().all(|&byte| byte == 0)
}

fn check_data(declarations: &Declarations, symbols: &[Symbol]) -> Result<(), Diagnostic> {
    let mut total = 0u64;
    for (_, global) in globals(declarations, symbols) {
        let mut referents = global.relocations().iter().map(|at| Referent::Symbol(at.target()));
        total = total.saturating_add(global.size()).saturating_add(global.align().into());
        let construct = if total > x86_64::DATA_LIMIT {
            format!("more than {} MiB of global data", x86_64::DATA_LIMIT >> 20)
        } else if referents.any(|referent| referent.is_thread_local(declarations)) {
            "a global that starts as the address of a thread-local".into()
        } else {
            continue;
        };
        return Err(Diagnostic::unsupported(global.span(), construct));
    }
    Ok(())
}
