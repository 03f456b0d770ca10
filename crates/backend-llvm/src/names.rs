//! The program's names, made fit for LLVM.

use altitude_base::{Declarations, Diagnostic, FuncId, Linkage, Symbol, UniqueNames, Visibility};
use altitude_ssa::Module;
use rustc_hash::FxHashMap;

use crate::convention::Interface;
use crate::syntax::{identifier, quoted};
use crate::tail_calls;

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
    twins: FxHashMap<FuncId, String>,
}

impl<'m> Symbols<'m> {
    pub(crate) fn new(module: &'m Module) -> Result<Self, Diagnostic> {
        let (declarations, mut names) = (module.declarations(), Namespace::default());
        for symbol in declarations.symbols() {
            names.0.take(declarations.name(symbol));
        }
        let mut identifiers = FxHashMap::default();
        for symbol in declarations.symbols() {
            let (name, span) = (declarations.name(symbol), declarations.span(symbol));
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
        let twinned = tail_calls::twinned(module)?;
        let twins = declarations
            .functions()
            .filter(|(id, _)| twinned.contains(id))
            .map(|(id, own)| (id, identifier('@', &names.unique(&format!("tail.{}", own.name())))));
        Ok(Self { declarations, identifiers, twins: twins.collect() })
    }

    /// The identifier of the [twin](tail_calls) of the function `id`, if it has one.
    pub(crate) fn twin(&self, id: FuncId) -> Option<&str> {
        self.twins.get(&id).map(String::as_str)
    }

    pub(crate) fn get(&self, symbol: Symbol) -> &str {
        &self.identifiers[&symbol]
    }

    pub(crate) fn function(&self, id: FuncId) -> &str {
        self.get(Symbol::Function(id))
    }

    /// What a definition or declaration of `symbol` says of its linkage and visibility, with a
    /// space after each.
    pub(crate) fn linkage(&self, symbol: Symbol) -> String {
        let binding = self.declarations.binding(symbol);
        let linkage = match (self.declarations.linker_linkage(symbol), symbol) {
            (Linkage::Internal, _) => return "internal ".into(),
            (Linkage::Import, _) if binding.is_weak() => "extern_weak ",
            (Linkage::Import, Symbol::Global(_)) => "external ",
            _ if binding.is_weak() => "weak ",
            _ if binding.is_common() => "common ",
            _ => "",
        };
        let visibility = match binding.visibility() {
            Visibility::Hidden => "hidden ",
            Visibility::Protected => "protected ",
            _ => "",
        };
        format!("{linkage}{visibility}")
    }

    /// The line that declares the imported function `id`.
    pub(crate) fn import(&self, id: FuncId) -> String {
        if let Some(line) = self.alias(Symbol::Function(id)) {
            return line;
        }
        let interface = Interface::of(self.declarations.function(id).signature());
        interface.declaration(&self.linkage(Symbol::Function(id)), self.function(id))
    }

    /// The line that defines `symbol`, if it is an alias.
    pub(crate) fn alias(&self, symbol: Symbol) -> Option<String> {
        let target = self.get(self.declarations.alias(symbol)?.target());
        let kind = match symbol {
            Symbol::Function(_) => "alias void ()",
            Symbol::Global(id) if self.declarations.global(id).is_thread_local() => {
                "thread_local alias i8"
            }
            Symbol::Global(_) => "alias i8",
        };
        Some(format!("{} = {}{kind}, ptr {target}\n", self.get(symbol), self.linkage(symbol)))
    }

    /// What a definition says of its section, if that is not the usual one.
    pub(crate) fn section(&self, symbol: Symbol) -> Option<String> {
        Some(format!("section {}", quoted(self.declarations.section(symbol)?.as_bytes())))
    }

    /// The line that has LLVM keep the definitions that are marked as used, if there are any.
    pub(crate) fn used(&self) -> String {
        let roots = self.declarations.symbols().filter(|&symbol| {
            self.declarations.binding(symbol).is_used()
                && self.declarations.linkage(symbol) != Linkage::Import
        });
        let used: Vec<_> = roots.map(|symbol| format!("ptr {}", self.get(symbol))).collect();
        if used.is_empty() {
            return String::new();
        }
        let array = format!("[{} x ptr] [{}]", used.len(), used.join(", "));
        format!("@llvm.compiler.used = appending global {array}, section \"llvm.metadata\"\n")
    }
}

/// Whether `name` means something else to LLVM, or may be that of a section or an assembler's label.
fn is_reserved(name: &str) -> bool {
    name.is_empty()
        || name.starts_with("llvm.")
        || name.starts_with('.')
        || name.contains(char::is_control)
}
