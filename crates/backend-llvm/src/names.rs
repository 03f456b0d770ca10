//! The program's names, made fit for LLVM.

use altitude_base::{Declarations, Diagnostic, FuncId, Linkage, Span, Symbol, UniqueNames};
use rustc_hash::FxHashMap;

use crate::syntax::identifier;

/// LLVM refuses a local name of more than 1024 bytes.
const LONGEST_NAME: usize = 200;

/// Hands out names that differ from each other.
#[derive(Default)]
pub(crate) struct Namespace(UniqueNames);

impl Namespace {
    /// A local identifier that is `wanted`, or as near as can be.
    pub(crate) fn local(&mut self, wanted: &str) -> String {
        identifier('%', &self.unique(wanted))
    }

    fn unique(&mut self, wanted: &str) -> String {
        let stem: String = wanted.chars().filter(|c| !c.is_control()).take(LONGEST_NAME).collect();
        self.0.take(if stem.is_empty() { "_" } else { &stem })
    }
}

/// The declarations of a module, and the identifier of each symbol.
pub(crate) struct Symbols<'m> {
    pub(crate) declarations: &'m Declarations,
    identifiers: FxHashMap<Symbol, String>,
}

impl<'m> Symbols<'m> {
    pub(crate) fn new(declarations: &'m Declarations) -> Result<Self, Diagnostic> {
        let functions = declarations.functions().map(|(id, it)| (Symbol::Function(id), it.span()));
        let globals = declarations.globals().map(|(id, it)| (Symbol::Global(id), it.span()));
        let all: Vec<(Symbol, Span)> = functions.chain(globals).collect();
        let mut names = Namespace::default();
        for &(symbol, _) in &all {
            names.0.take(declarations.name(symbol));
        }
        let mut identifiers = FxHashMap::default();
        for (symbol, span) in all {
            let name = declarations.name(symbol);
            let spelling = if !is_reserved(name) {
                identifier('@', name)
            } else if declarations.linkage(symbol) == Linkage::Internal {
                identifier('@', &names.unique(&format!("_{name}")))
            } else {
                let construct = format!("the external name {name:?} in LLVM IR");
                return Err(Diagnostic::unsupported(span, construct));
            };
            identifiers.insert(symbol, spelling);
        }
        Ok(Self { declarations, identifiers })
    }

    pub(crate) fn get(&self, symbol: Symbol) -> &str {
        &self.identifiers[&symbol]
    }

    pub(crate) fn function(&self, id: FuncId) -> &str {
        self.get(Symbol::Function(id))
    }

    /// What a definition of `symbol` says of its linkage, with a space after it.
    pub(crate) fn linkage(&self, symbol: Symbol) -> &'static str {
        match self.declarations.linkage(symbol) {
            Linkage::Internal => "internal ",
            Linkage::Import => "external ",
            _ => "",
        }
    }
}

/// Whether `name` means something else to LLVM, or may be that of a section or an assembler's label.
fn is_reserved(name: &str) -> bool {
    name.is_empty()
        || name.starts_with("llvm.")
        || name.starts_with('.')
        || name.contains(char::is_control)
}
