//! What expanded code refers to: the C library, the helpers in `runtime/`, and strings. Each is
//! added to the module when it is first asked for.

use std::sync::{Arc, LazyLock};

use altitude_base::{
    Declarations, Diagnostic, FuncId, Global, Linkage, Param, Scalar, Signature, Sources, Span,
    Symbol, Type,
};
use altitude_ssa::{Constant, Function, Module, Op, Value};
use rustc_hash::FxHashMap;

use crate::RAISERS;
use crate::cursor::Cursor;

static HELPERS: LazyLock<altitude_lir::Module> = LazyLock::new(|| {
    let text = concat!(
        include_str!("runtime/library.lir"),
        include_str!("runtime/traps.lir"),
        include_str!("runtime/print.lir"),
        include_str!("runtime/arguments.lir"),
    );
    altitude_lir::parse(text).expect("the helpers are valid")
});

/// The functions that code generators call without being told to.
const IMPLICITLY_CALLED: [&str; 6] =
    ["memcpy", "memmove", "memset", "memcmp", "__tls_get_addr", "__stack_chk_fail"];

/// What a trap does.
pub(crate) enum Traps<'s> {
    /// It names its place in these sources on standard error, and ends the process.
    Reported(&'s Sources),
    /// It calls the host.
    Raised,
}

/// The declarations of the module that is being expanded, and what has been added to them.
pub(crate) struct Runtime<'s> {
    pub(crate) declarations: Declarations,
    traps: Traps<'s>,
    /// What each symbol of [`HELPERS`] has become.
    linked: FxHashMap<Symbol, Symbol>,
    bodies: Vec<(FuncId, Function)>,
    texts: FxHashMap<Box<str>, Constant>,
    fault: Option<Diagnostic>,
}

impl<'s> Runtime<'s> {
    pub(crate) fn new(mut declarations: Declarations, traps: Traps<'s>) -> Self {
        for name in IMPLICITLY_CALLED {
            vacate(&mut declarations, name);
        }
        let (linked, bodies, texts, fault) = Default::default();
        Self { declarations, traps, linked, bodies, texts, fault }
    }

    /// The module of `bodies` and the helpers they use, or the first fault.
    pub(crate) fn link(self, bodies: Vec<(FuncId, Function)>) -> Result<Module, Diagnostic> {
        match self.fault {
            Some(fault) => Err(fault),
            None => {
                Ok(Module::from_parts(self.declarations, bodies.into_iter().chain(self.bodies)))
            }
        }
    }

    /// Notes that the operation or format `name` has no expansion.
    pub(crate) fn unsupported(&mut self, span: Span, name: &str) {
        self.fault.get_or_insert(Diagnostic::unsupported(span, format!("`{name}` in native code")));
    }

    /// The address of `text` as a C string.
    pub(crate) fn text(&mut self, text: &str) -> Constant {
        if let Some(&address) = self.texts.get(text) {
            return address;
        }
        let mut global = Global::new("altitude.text", text.len() as u64 + 1, 1);
        global.set_read_only(true).set_contents(text.into(), Vec::new());
        let address = Constant::Symbol(Symbol::Global(self.declarations.add_global(global)));
        self.texts.insert(text.into(), address);
        address
    }

    /// A call of the helper or library function `name`.
    pub(crate) fn call(
        &mut self,
        cursor: &mut Cursor<'_>,
        name: &str,
        args: &[Value],
    ) -> Op<Value> {
        let id = HELPERS.declarations().find_function(name).expect("the helpers declare it");
        let callee = cursor.constant(Constant::Symbol(self.counterpart(Symbol::Function(id))));
        let mut signature = HELPERS.declarations().function(id).signature().clone();
        if let Some(fixed) = signature.fixed() {
            let types = args.iter().map(|&arg| cursor.ty(arg));
            signature =
                Arc::new(Signature::new(types, signature.result().cloned()).variadic(fixed));
        }
        Op::call(callee, signature, args.iter().copied())
    }

    /// A call of a helper that may trap, and so takes the cursor's place after `args`.
    pub(crate) fn call_at(
        &mut self,
        cursor: &mut Cursor<'_>,
        name: &str,
        args: &[Value],
    ) -> Op<Value> {
        let place = match self.traps {
            Traps::Reported(sources) => {
                let line = sources.locate(cursor.span()).map(|at| format!("\n  at {at}"));
                self.text(&line.unwrap_or_default())
            }
            Traps::Raised => Scalar::from_bits(Type::Ptr, cursor.span().to_bits()).into(),
        };
        let place = cursor.constant(place);
        self.call(cursor, name, &[args, &[place]].concat())
    }

    /// The module's symbol for a symbol of the helpers.
    fn counterpart(&mut self, symbol: Symbol) -> Symbol {
        if let Some(&known) = self.linked.get(&symbol) {
            return known;
        }
        let helpers = HELPERS.declarations();
        let is_import = helpers.linkage(symbol) == Linkage::Import || self.is_left_to_host(symbol);
        let own = match is_import.then(|| vacate(&mut self.declarations, helpers.name(symbol))) {
            Some(Some(own)) => {
                self.check_stand_in(own, symbol);
                own
            }
            _ => self.declare(symbol),
        };
        self.linked.insert(symbol, own);
        if let (Symbol::Function(helper), Symbol::Function(id)) = (symbol, own)
            && let Some(body) = HELPERS.body(helper).filter(|_| !is_import)
        {
            let mut body = altitude_ssa::construct(body);
            body.transplant(|symbol| self.counterpart(symbol));
            self.bodies.push((id, body));
        }
        own
    }

    fn is_left_to_host(&self, helper: Symbol) -> bool {
        matches!(self.traps, Traps::Raised)
            && RAISERS.contains(&&**HELPERS.declarations().name(helper))
    }

    fn declare(&mut self, symbol: Symbol) -> Symbol {
        match symbol {
            Symbol::Function(id) => {
                let mut prototype = HELPERS.declarations().function(id).clone();
                prototype.set_span(Span::NONE);
                if self.is_left_to_host(symbol) {
                    let signature = Signature::clone(prototype.signature()).never_returning();
                    prototype.set_linkage(Linkage::Import).set_signature(signature);
                }
                Symbol::Function(self.declarations.add_function(prototype))
            }
            Symbol::Global(id) => {
                let mut global = HELPERS.declarations().global(id).clone();
                global.set_span(Span::NONE);
                Symbol::Global(self.declarations.add_global(global))
            }
        }
    }

    /// Checks that `own` can serve as the library's `wanted`. An import can, however it was
    /// declared. An export displaces the library's at link time, as C allows, so it must be alike.
    fn check_stand_in(&mut self, own: Symbol, wanted: Symbol) {
        let (declarations, helpers) = (&self.declarations, HELPERS.declarations());
        let shape = |signature: &Signature| {
            let types: Vec<_> = signature.params().iter().map(Param::ty).collect();
            (types, signature.fixed(), signature.result_type())
        };
        let is_alike = match (own, wanted) {
            (Symbol::Function(own), Symbol::Function(wanted)) => {
                shape(declarations.function(own).signature())
                    == shape(helpers.function(wanted).signature())
            }
            _ => false,
        };
        if !is_alike && declarations.linkage(own) != Linkage::Import {
            let span = declarations.span(own);
            let name = declarations.name(own);
            let message = format!("`{name}` is exported, but this code needs the C library's");
            self.fault.get_or_insert(Diagnostic::error(span, message).with_help("rename it"));
        }
    }
}

/// Frees `name` if an internal symbol has it. Returns the import or export that keeps it.
pub(crate) fn vacate(declarations: &mut Declarations, name: &str) -> Option<Symbol> {
    let holder = declarations.find(name)?;
    if declarations.linkage(holder) != Linkage::Internal {
        return Some(holder);
    }
    declarations.rename(holder, name);
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_helpers_export_nothing_and_their_strings_end() {
        let helpers = HELPERS.declarations();
        assert!(helpers.functions().all(|(_, function)| function.linkage() != Linkage::Export));
        for (_, text) in helpers.globals().filter(|(_, global)| global.linkage() != Linkage::Import)
        {
            let expected = (Linkage::Internal, text.bytes().len() as u64 + 1);
            assert_eq!((text.linkage(), text.size()), expected, "{}", text.name());
        }
    }
}
