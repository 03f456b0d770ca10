//! Everything about a module but the bodies of its functions.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use slotmap::{SlotMap, new_key_type};

use crate::debug::DebugInfo;
use crate::effects::Effects;
use crate::linking::Linking;
use crate::{Binding, Diagnostic, Entry, Global, Name, Signature, Span};

new_key_type! {
    /// A function of a module, at any altitude.
    pub struct FuncId;
    /// A global object of a module, at any altitude.
    pub struct GlobalId;
}

/// Something that has a name and an address for the whole run of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// A function.
    Function(FuncId),
    /// A global object.
    Global(GlobalId),
}

/// Who can see a symbol, and who defines it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Linkage {
    /// Defined here, and seen from outside.
    Export,
    /// Defined here, and seen only here.
    Internal,
    /// Defined elsewhere.
    Import,
}

/// What a program asks of the inliner for the calls of one function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Inlining {
    /// They are inlined where that pays.
    #[default]
    IfProfitable,
    /// They are inlined more readily, as C's `inline` asks.
    Hinted,
    /// They are inlined as long as the caller has room, however large the function is.
    Always,
    /// They stay calls.
    Never,
}

/// When machine code checks, before it returns, that no overrun has come near the return address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum StackGuard {
    /// It does not.
    #[default]
    Never,
    /// If the function has an array or another variable in memory.
    IfExposed,
    /// In any case.
    Always,
}

/// A function without its body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prototype {
    name: Name,
    span: Span,
    linkage: Linkage,
    binding: Binding,
    align: u32,
    inlining: Inlining,
    stack_guard: StackGuard,
    signature: Arc<Signature>,
}

impl Prototype {
    /// A function that is defined here and seen from outside.
    pub fn new(name: impl Into<Name>, signature: impl Into<Arc<Signature>>) -> Self {
        let (name, signature) = (name.into(), signature.into());
        Self {
            name,
            span: Span::NONE,
            linkage: Linkage::Export,
            binding: Binding::default(),
            align: 1,
            inlining: Inlining::default(),
            stack_guard: StackGuard::default(),
            signature,
        }
    }

    /// Sets where it was declared.
    pub fn set_span(&mut self, span: Span) -> &mut Self {
        self.span = span;
        self
    }

    /// Sets who can see it.
    pub fn set_linkage(&mut self, linkage: Linkage) -> &mut Self {
        self.linkage = linkage;
        self
    }

    /// Sets what a linker is told about it.
    pub fn set_binding(&mut self, binding: Binding) -> &mut Self {
        self.binding = binding;
        self
    }

    /// Sets the least alignment of its machine code, in bytes.
    pub fn set_align(&mut self, align: u32) -> &mut Self {
        self.align = align;
        self
    }

    /// Sets what is asked of the inliner.
    pub fn set_inlining(&mut self, inlining: Inlining) -> &mut Self {
        self.inlining = inlining;
        self
    }

    /// Sets when its frame is guarded.
    pub fn set_stack_guard(&mut self, stack_guard: StackGuard) -> &mut Self {
        self.stack_guard = stack_guard;
        self
    }

    /// When its frame is guarded.
    pub fn stack_guard(&self) -> StackGuard {
        self.stack_guard
    }

    /// Sets its parameters and result.
    pub fn set_signature(&mut self, signature: impl Into<Arc<Signature>>) -> &mut Self {
        self.signature = signature.into();
        self
    }

    /// The name, unique in its module.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// Where it was declared.
    pub fn span(&self) -> Span {
        self.span
    }

    /// Who can see it.
    pub fn linkage(&self) -> Linkage {
        self.linkage
    }

    /// What a linker is told about it.
    pub fn binding(&self) -> Binding {
        self.binding
    }

    /// The least alignment of its machine code, in bytes.
    pub fn align(&self) -> u32 {
        self.align
    }

    /// What is asked of the inliner.
    pub fn inlining(&self) -> Inlining {
        self.inlining
    }

    /// Its parameters and result.
    #[inline]
    pub fn signature(&self) -> &Arc<Signature> {
        &self.signature
    }
}

/// The functions and globals of a module, in the order declared, and its entry.
///
/// Looking up the id of another module's symbol panics, as indexing does. Verifiers ask
/// [`contains`](Self::contains) first.
#[derive(Clone, Debug, Default)]
pub struct Declarations {
    functions: SlotMap<FuncId, Prototype>,
    globals: SlotMap<GlobalId, Global>,
    function_order: Vec<FuncId>,
    global_order: Vec<GlobalId>,
    by_name: FxHashMap<Name, Symbol>,
    /// The last number that was appended to a name to make it unique.
    suffixes: FxHashMap<Name, u32>,
    entry: Option<Entry>,
    pub(crate) linking: Linking,
    debug: DebugInfo,
    effects: Effects,
    is_hosted: bool,
}

impl Declarations {
    /// Whether the program lets passes call `memset` and `memmove` in the place of its own loops.
    /// This is not printed, and to forget it costs only speed.
    #[doc(hidden)]
    pub fn is_hosted(&self) -> bool {
        self.is_hosted
    }

    /// Sets whether it [is hosted](Self::is_hosted).
    #[doc(hidden)]
    pub fn set_hosted(&mut self, is_hosted: bool) {
        self.is_hosted = is_hosted;
    }

    /// Declares a function. If its name is taken, it gets a numbered one: `f.1`.
    pub fn add_function(&mut self, prototype: Prototype) -> FuncId {
        let name = self.unique(&prototype.name);
        let id = self.functions.insert(Prototype { name: name.clone(), ..prototype });
        self.function_order.push(id);
        self.by_name.insert(name, Symbol::Function(id));
        id
    }

    /// Declares a global. If its name is taken, it gets a numbered one: `count.1`.
    pub fn add_global(&mut self, mut global: Global) -> GlobalId {
        let name = self.unique(&global.name);
        global.name = name.clone();
        let id = self.globals.insert(global);
        self.global_order.push(id);
        self.by_name.insert(name, Symbol::Global(id));
        id
    }

    /// Gives `symbol` the name `wanted`, or a numbered one if that is taken, even by `symbol`.
    pub fn rename(&mut self, symbol: Symbol, wanted: impl Into<Name>) {
        let name = self.unique(&wanted.into());
        let held = match symbol {
            Symbol::Function(id) => &mut self.functions[id].name,
            Symbol::Global(id) => &mut self.globals[id].name,
        };
        self.by_name.remove(&std::mem::replace(held, name.clone()));
        self.by_name.insert(name, symbol);
    }

    fn unique(&mut self, wanted: &Name) -> Name {
        let mut name = wanted.clone();
        while self.by_name.contains_key(&name) {
            let suffix = self.suffixes.entry(wanted.clone()).or_default();
            *suffix += 1;
            name = format!("{wanted}.{suffix}").into();
        }
        name
    }

    /// Removes each symbol, unless `keep` holds of it. Nothing may refer to one that goes.
    pub(crate) fn retain(&mut self, keep: impl Fn(Symbol) -> bool) {
        self.functions.retain(|id, _| keep(Symbol::Function(id)));
        self.function_order.retain(|&id| keep(Symbol::Function(id)));
        self.globals.retain(|id, _| keep(Symbol::Global(id)));
        self.global_order.retain(|&id| keep(Symbol::Global(id)));
        self.by_name.retain(|_, &mut symbol| keep(symbol));
        self.linking.retain(&keep);
        for global in self.globals.values_mut() {
            global.label_of.take_if(|&mut function| !keep(Symbol::Function(function)));
        }
    }

    /// What is known of the effects of its functions.
    #[doc(hidden)]
    pub fn effects(&self) -> &Effects {
        &self.effects
    }

    /// The same, to add to or to forget.
    #[doc(hidden)]
    pub fn effects_mut(&mut self) -> &mut Effects {
        &mut self.effects
    }

    /// Sets how the program starts.
    pub fn set_entry(&mut self, entry: Entry) {
        self.entry = Some(entry);
    }

    /// How the program starts, if the module is one.
    pub fn entry(&self) -> Option<&Entry> {
        self.entry.as_ref()
    }

    /// What a debugger is told.
    pub fn debug(&self) -> &DebugInfo {
        &self.debug
    }

    /// What a debugger is told.
    pub fn debug_mut(&mut self) -> &mut DebugInfo {
        &mut self.debug
    }

    /// The function `id`.
    #[inline]
    pub fn function(&self, id: FuncId) -> &Prototype {
        &self.functions[id]
    }

    /// The function `id`.
    pub fn function_mut(&mut self, id: FuncId) -> &mut Prototype {
        &mut self.functions[id]
    }

    /// The global `id`.
    pub fn global(&self, id: GlobalId) -> &Global {
        &self.globals[id]
    }

    /// The global `id`.
    pub fn global_mut(&mut self, id: GlobalId) -> &mut Global {
        &mut self.globals[id]
    }

    /// The functions, in the order declared.
    pub fn functions(&self) -> impl Iterator<Item = (FuncId, &Prototype)> {
        self.function_order.iter().map(|&id| (id, &self.functions[id]))
    }

    /// The globals, in the order declared.
    pub fn globals(&self) -> impl Iterator<Item = (GlobalId, &Global)> {
        self.global_order.iter().map(|&id| (id, &self.globals[id]))
    }

    /// The symbol called `name`.
    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.by_name.get(name).copied()
    }

    /// The function called `name`.
    pub fn find_function(&self, name: &str) -> Option<FuncId> {
        match self.find(name)? {
            Symbol::Function(id) => Some(id),
            Symbol::Global(_) => None,
        }
    }

    /// The name of `symbol`.
    pub fn name(&self, symbol: Symbol) -> &Name {
        match symbol {
            Symbol::Function(id) => self.functions[id].name(),
            Symbol::Global(id) => self.globals[id].name(),
        }
    }

    /// Who can see `symbol`.
    pub fn linkage(&self, symbol: Symbol) -> Linkage {
        match symbol {
            Symbol::Function(id) => self.functions[id].linkage(),
            Symbol::Global(id) => self.globals[id].linkage(),
        }
    }

    /// What a linker is told about `symbol`.
    pub fn binding(&self, symbol: Symbol) -> Binding {
        match symbol {
            Symbol::Function(id) => self.functions[id].binding(),
            Symbol::Global(id) => self.globals[id].binding(),
        }
    }

    /// Whether a linker may put another module's definition in the place of this one's, so that
    /// nothing follows from the body or the contents of `symbol`.
    pub fn is_replaceable(&self, symbol: Symbol) -> bool {
        let binding = self.binding(symbol);
        self.linker_linkage(symbol) == Linkage::Export && (binding.is_weak() || binding.is_common())
    }

    /// Whether `symbol` is a weak import, whose address is null if no module defines it.
    pub fn may_be_null(&self, symbol: Symbol) -> bool {
        self.binding(symbol).is_weak() && self.linker_linkage(symbol) == Linkage::Import
    }

    /// The functions and then the globals, in the order declared.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        let functions = self.function_order.iter().copied().map(Symbol::Function);
        functions.chain(self.global_order.iter().copied().map(Symbol::Global))
    }

    /// The definitions that are needed even if nothing in the module refers to them: the exports,
    /// those marked as used, the entry, and the aliases with what they stand for.
    pub fn roots(&self) -> impl Iterator<Item = Symbol> {
        let is_root = |&symbol: &Symbol| match self.linkage(symbol) {
            Linkage::Export => true,
            Linkage::Internal => self.binding(symbol).is_used(),
            Linkage::Import => false,
        };
        let entry = self.entry().map(|entry| Symbol::Function(entry.function()));
        let aliases = self.aliases().flat_map(|(symbol, alias)| [symbol, alias.target()]);
        self.symbols().filter(is_root).chain(entry).chain(aliases)
    }

    /// Where `symbol` was declared.
    pub fn span(&self, symbol: Symbol) -> Span {
        match symbol {
            Symbol::Function(id) => self.functions[id].span(),
            Symbol::Global(id) => self.globals[id].span(),
        }
    }

    /// Whether `symbol` is declared here.
    pub fn contains(&self, symbol: Symbol) -> bool {
        match symbol {
            Symbol::Function(id) => self.functions.contains_key(id),
            Symbol::Global(id) => self.globals.contains_key(id),
        }
    }

    /// Whether a call with the signature `call`, of `callee` if that is known, may return more than
    /// once, as `setjmp` does. Either the call or the declaration can say so.
    pub fn returns_twice(&self, call: &Signature, callee: Option<FuncId>) -> bool {
        call.returns_twice() || callee.is_some_and(|id| self.function(id).signature.returns_twice())
    }

    /// Checks that signatures, initial contents and the entry make sense.
    pub(crate) fn verify(&self) -> Result<(), Diagnostic> {
        for (_, function) in self.functions() {
            let signature = &function.signature;
            let fault = if !signature.is_consistent()
                || signature.fixed().is_some_and(|fixed| fixed != signature.params().len())
            {
                "cannot pass its parameters that way"
            } else if signature.is_tail_call() {
                "has the signature of a tail call, which only a call can have"
            } else if !function.align.is_power_of_two() {
                "has an alignment that is not a power of two"
            } else if function.binding.is_common() {
                "is a function, which cannot be common"
            } else {
                continue;
            };
            return Err(Diagnostic::error(function.span, format!("`{}` {fault}", function.name)));
        }
        for (_, global) in self.globals() {
            let ends = global.relocations().iter().map(|at| at.offset().saturating_add(8));
            let fault = if !global.align().is_power_of_two() {
                "has an alignment that is not a power of two"
            } else if ends.chain([global.bytes().len() as u64]).any(|end| end > global.size()) {
                "starts with more data than it can hold"
            } else if !global.relocations().iter().all(|at| self.contains(at.target())) {
                "holds the address of an undeclared symbol"
            } else if global.label_of.is_some_and(|id| !self.contains(Symbol::Function(id))) {
                "is a label of an undeclared function"
            } else if global.binding().is_common() && !global.can_be_common() {
                "is common, which only a writable global of zeros can be that is not weak or thread-local"
            } else {
                continue;
            };
            return Err(Diagnostic::error(global.span(), format!("`{}` {fault}", global.name)));
        }
        self.verify_aliases()?;
        let Some(entry) = &self.entry else { return Ok(()) };
        match self.functions.get(entry.function()) {
            Some(function) if entry.fits(&function.signature) => Ok(()),
            Some(Prototype { name, span, .. }) => {
                let message = format!("the entry does not fit the signature of `{name}`");
                Err(Diagnostic::error(*span, message))
            }
            None => Err(Diagnostic::error(Span::NONE, "the entry is an undeclared function")),
        }
    }
}
