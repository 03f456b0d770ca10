//! What only an assembler and a linker act on: sections, aliases, and assembly outside functions.

use rustc_hash::FxHashMap;

use crate::{Declarations, Diagnostic, FuncId, Linkage, Name, Span, Symbol};

/// The sections of pointers to the functions that run before `main`, and after it.
const CONSTRUCTORS: &str = ".init_array";
const DESTRUCTORS: &str = ".fini_array";

/// Makes an import another name for a definition of the same module.
///
/// Passes take two symbols to be two objects. So code must reach an object under its second name
/// only through [`Intrinsic::Opaque`](crate::Intrinsic::Opaque).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alias {
    target: Symbol,
    is_internal: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Linking {
    sections: FxHashMap<Symbol, Name>,
    aliases: FxHashMap<Symbol, Alias>,
    assembly: Vec<(Box<str>, Span)>,
}

impl Alias {
    /// Another name for `target`. Other modules see it unless it `is_internal`.
    pub fn new(target: Symbol, is_internal: bool) -> Self {
        Self { target, is_internal }
    }

    /// The definition.
    pub fn target(self) -> Symbol {
        self.target
    }

    /// Whether only this module sees the name.
    pub fn is_internal(self) -> bool {
        self.is_internal
    }
}

impl Linking {
    pub(crate) fn retain(&mut self, keep: impl Fn(Symbol) -> bool) {
        self.sections.retain(|&symbol, _| keep(symbol));
        self.aliases.retain(|&symbol, alias| keep(symbol) && keep(alias.target));
    }
}

impl Declarations {
    /// Puts the definition `symbol` in the section `name` of an object file.
    pub fn set_section(&mut self, symbol: Symbol, name: impl Into<Name>) {
        self.linking.sections.insert(symbol, name.into());
    }

    /// The section of `symbol`, if it does not go in the usual one.
    pub fn section(&self, symbol: Symbol) -> Option<&Name> {
        self.linking.sections.get(&symbol)
    }

    /// Has the module define the import `symbol` after all, as `alias` says.
    pub fn set_alias(&mut self, symbol: Symbol, alias: Alias) {
        self.linking.aliases.insert(symbol, alias);
    }

    /// What `symbol` is another name for, if anything.
    pub fn alias(&self, symbol: Symbol) -> Option<Alias> {
        self.linking.aliases.get(&symbol).copied()
    }

    /// Who can see `symbol` and who defines it, as a linker has it: an alias is no import.
    pub fn linker_linkage(&self, symbol: Symbol) -> Linkage {
        match self.alias(symbol) {
            Some(alias) if alias.is_internal => Linkage::Internal,
            Some(_) => Linkage::Export,
            None => self.linkage(symbol),
        }
    }

    /// The aliases, in the order declared.
    pub fn aliases(&self) -> impl Iterator<Item = (Symbol, Alias)> {
        let all = self.symbols().filter_map(|symbol| Some((symbol, self.alias(symbol)?)));
        all.take(self.linking.aliases.len())
    }

    /// Adds `text`, which was written at `span`, to what the assembler is given before all else.
    pub fn add_assembly(&mut self, text: impl Into<Box<str>>, span: Span) {
        self.linking.assembly.push((text.into(), span));
    }

    /// The assembly outside functions, with the place of each piece.
    pub fn assembly(&self) -> &[(Box<str>, Span)] {
        &self.linking.assembly
    }

    /// The functions that run before the entry, in their order: those that the globals of the
    /// sections `.init_array.N` point to, by rising `N`, and then those of `.init_array`.
    pub fn constructors(&self) -> Vec<FuncId> {
        self.listed_in(CONSTRUCTORS)
    }

    /// The functions that run when the program exits: those of `.fini_array`, backwards.
    pub fn destructors(&self) -> Vec<FuncId> {
        self.listed_in(DESTRUCTORS).into_iter().rev().collect()
    }

    fn listed_in(&self, array: &str) -> Vec<FuncId> {
        let mut listed = Vec::new();
        for (id, global) in self.globals() {
            let section = self.section(Symbol::Global(id));
            let Some(suffix) = section.and_then(|name| name.strip_prefix(array)) else { continue };
            let priority = suffix.trim_start_matches('.').parse().unwrap_or(u32::MAX);
            for pointer in global.relocations() {
                if let Symbol::Function(function) = pointer.target() {
                    listed.push((priority, function));
                }
            }
        }
        listed.sort_by_key(|&(priority, _)| priority);
        listed.into_iter().map(|(_, function)| function).collect()
    }

    /// Refuses, on behalf of a `target` that has no linker, what would need one.
    pub fn refuse_linking(&self, target: &str) -> Result<(), Diagnostic> {
        let runs_unasked = [self.constructors(), self.destructors()].concat();
        let (span, construct) = if let Some(&(_, span)) = self.assembly().first() {
            (span, "inline assembly")
        } else if let Some((symbol, _)) = self.aliases().next() {
            (self.span(symbol), "an alias")
        } else if let Some(&function) = runs_unasked.first() {
            (self.function(function).span(), "a constructor or a destructor")
        } else {
            return Ok(());
        };
        Err(Diagnostic::unsupported(span, format!("{construct} in {target}")))
    }

    pub(crate) fn verify_aliases(&self) -> Result<(), Diagnostic> {
        for (symbol, Alias { target, .. }) in self.aliases() {
            let fault = if self.linkage(symbol) != Linkage::Import {
                "is an alias, and yet has a definition of its own"
            } else if !self.contains(target) || self.linkage(target) == Linkage::Import {
                "is an alias of what is not defined here"
            } else if matches!(symbol, Symbol::Global(_)) != matches!(target, Symbol::Global(_)) {
                "is an alias between a function and an object"
            } else {
                continue;
            };
            let message = format!("`{}` {fault}", self.name(symbol));
            return Err(Diagnostic::error(self.span(symbol), message));
        }
        Ok(())
    }
}
