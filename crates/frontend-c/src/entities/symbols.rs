//! The symbols that stand for entities in the module: their names, and what the linker is told.
//!
//! An entity gets a symbol when it is defined or first used, so the thousands that headers declare
//! cost nothing further down.
//!
//! An `asm` label, or the prefix `__builtin_`, can give two entities one external symbol. A `static`
//! entity and an inline definition have a *private* symbol instead, which is never shared, and is
//! renamed if an external one needs its name.

use altitude_base::{Binding, Linkage, Name, Signature, Span, StackGuard, Symbol};
use altitude_hir::Builder;

use super::linking::Relation;
use super::{Entities, Entity, EntityId, State};
use crate::report::{Checked, Report, fail, unsupported};
use crate::syntax::ast::Word;
use crate::types::{Ty, Types};
use crate::typing::Reach;

/// What GCC knows to return twice, whatever its declaration says.
const RETURNS_TWICE: &[&str] = &["setjmp", "sigsetjmp", "savectx", "vfork", "getcontext"];

impl Entities<'_> {
    /// Gives `id`, which is declared at `name`, the symbol `label`. As in GCC, the first label stays.
    pub(crate) fn set_label(
        &mut self,
        id: EntityId,
        name: Word,
        label: Name,
        report: &mut Report,
    ) -> Checked<()> {
        let entity = &mut self.all[id];
        if entity.link_name == label {
            entity.has_label = true;
        } else if entity.has_label {
            report.warn(name.span, "this `asm` label is ignored, since an earlier one differs");
        } else if entity.is_used() {
            return unsupported(name.span, "an `asm` label on a name that has been used");
        } else {
            (entity.link_name, entity.has_label) = (label, true);
        }
        Ok(())
    }

    /// The symbol whose address is that of `id`.
    pub(crate) fn symbol(
        &mut self,
        id: EntityId,
        types: &Types,
        b: &mut Builder,
    ) -> Checked<Symbol> {
        let entity = &self.all[id];
        if let Some(symbol) = entity.symbol {
            return Ok(symbol);
        }
        entity.attributes.check_reaching(Reach::Use)?;
        let is_private = entity.is_internal && !(entity.has_label && entity.has_linkage);
        let symbol = if is_private {
            self.private_symbol(id, types, b)
        } else {
            self.external(&entity.link_name.clone(), entity.ty, entity.name.span, types, b)?
        };
        if let Symbol::Global(global) = symbol
            && self.all[id].is_thread_local
        {
            b.declarations_mut().global_mut(global).set_thread_local(true);
        }
        self.all[id].symbol = Some(symbol);
        self.update_binding(id, b);
        if !self.has_inline_definition(id) {
            self.want_definition(id);
        }
        Ok(symbol)
    }

    /// The symbol that has this unit's definition of `id` if there is one, which calls go to.
    pub(crate) fn defining_symbol(
        &mut self,
        id: EntityId,
        types: &Types,
        b: &mut Builder,
    ) -> Checked<Symbol> {
        if !self.has_inline_definition(id) {
            return self.symbol(id, types, b);
        }
        if let Some(copy) = self.all[id].inline_copy {
            return Ok(copy);
        }
        self.all[id].attributes.check_reaching(Reach::Use)?;
        let copy = self.private_symbol(id, types, b);
        self.want_definition(id);
        Ok(*self.all[id].inline_copy.insert(copy))
    }

    pub(crate) fn has_inline_definition(&self, id: EntityId) -> bool {
        let name = self.all[id].name.ident;
        self.linking.inline_definitions.contains(&name) && self.has_linkage(id)
    }

    fn want_definition(&mut self, id: EntityId) {
        if let Some((definition, ty)) = self.all[id].deferred.take() {
            self.wanted.push((id, definition, ty));
        }
    }

    fn private_symbol(&mut self, id: EntityId, types: &Types, b: &mut Builder) -> Symbol {
        let Entity { ref link_name, ty, name, .. } = self.all[id];
        let symbol = new_symbol(link_name, ty, name.span, types, b);
        self.private.insert(symbol);
        symbol
    }

    /// The symbol that the linker knows as `link_name`, which is used at `span` with the type `ty`.
    pub(crate) fn external(
        &self,
        link_name: &Name,
        ty: Ty,
        span: Span,
        types: &Types,
        b: &mut Builder,
    ) -> Checked<Symbol> {
        let is_function = types.is_function(ty);
        match b.declarations().find(link_name) {
            Some(holder) if self.private.contains(&holder) => {
                b.declarations_mut().rename(holder, link_name.clone());
            }
            Some(shared) if matches!(shared, Symbol::Function(_)) == is_function => {
                return Ok(shared);
            }
            Some(_) => {
                return fail!(span, "the symbol `{link_name}` is both a function and an object");
            }
            None => {}
        }
        Ok(new_symbol(link_name, ty, span, types, b))
    }

    /// Adds to the binding of the symbol of `id` what has been said of `id` so far.
    pub(super) fn update_binding(&self, id: EntityId, b: &mut Builder) {
        let Entity { symbol: Some(symbol), name, state, attributes, is_internal, .. } =
            self.all[id]
        else {
            return;
        };
        let linking = &self.linking;
        let is_defined = state >= State::Tentative && !self.has_inline_definition(id);
        let known = b.declarations().binding(symbol);
        let mut binding = known.with_used(known.is_used() || attributes.is_used && is_defined);
        let is_weak = !is_internal
            && (attributes.is_weak || linking.weak.contains(&self.ast.names[name.ident]));
        binding = binding
            .with_weak(known.is_weak() || is_weak || self.relation(id) == Some(Relation::Weak));
        if !is_defined && matches!(symbol, Symbol::Function(_)) {
            binding = binding.with_foreign(
                known.is_foreign() || !self.flags.is_builtin(&self.ast.names[name.ident]),
            );
        }
        set_binding(symbol, binding, b);
    }

    /// Gives the symbols of `id` what its last declaration could still have changed.
    pub(super) fn finish_symbols(&mut self, id: EntityId, b: &mut Builder) -> Checked<()> {
        self.update_binding(id, b);
        let Entity { name, state, attributes, is_internal, symbol, inline_copy, .. } = self.all[id];
        let definition = if self.has_inline_definition(id) { inline_copy } else { symbol };
        let definition = definition.filter(|_| state >= State::Tentative);
        let align = attributes.align.unwrap_or(1);
        match definition {
            Some(Symbol::Function(function)) => {
                let is_private = is_internal || inline_copy.is_some();
                let prototype = b.declarations_mut().function_mut(function);
                prototype.set_linkage(if is_private { Linkage::Internal } else { Linkage::Export });
                prototype.set_span(name.span).set_align(align).set_inlining(attributes.inlining);
                prototype.set_stack_guard(match attributes.is_guarded {
                    Some(true) if self.flags.guards_on_request => StackGuard::Always,
                    Some(false) => StackGuard::Never,
                    _ => self.flags.stack_guard,
                });
            }
            Some(Symbol::Global(global)) => {
                let object = b.declarations_mut().global_mut(global);
                object.set_layout(object.size(), object.align().max(align));
            }
            None => {}
        }
        if let (Some(definition), Some(section)) = (definition, attributes.section) {
            b.declarations_mut().set_section(definition, self.ast.text_of(section));
        }
        for symbol in symbol.into_iter().chain(inline_copy) {
            let Symbol::Function(function) = symbol else { continue };
            let prototype = b.declarations_mut().function_mut(function);
            if attributes.returns_twice
                || RETURNS_TWICE.contains(&prototype.name().trim_start_matches('_'))
            {
                prototype.set_signature(Signature::clone(prototype.signature()).returning_twice());
            }
            if attributes.never_returns {
                prototype.set_signature(Signature::clone(prototype.signature()).never_returning());
            }
        }

        let Some(symbol) = symbol.filter(|_| !is_internal) else { return Ok(()) };
        let mut binding = b.declarations().binding(symbol);
        // The flag says nothing of what is defined elsewhere.
        let by_flag =
            (definition == Some(symbol) || self.is_alias(id)).then_some(self.flags.visibility);
        if let Some(visibility) = attributes.visibility.or(attributes.pragma_visibility).or(by_flag)
        {
            binding = binding.with_visibility(visibility.max(binding.visibility()));
        }
        if let Symbol::Global(global) = symbol
            && attributes.is_common.unwrap_or(self.flags.is_common && !self.all[id].is_thread_local)
            && attributes.section.is_none()
            && state == State::Tentative
            && !binding.is_weak()
        {
            if b.declarations_mut().global_mut(global).set_read_only(false).is_thread_local() {
                return unsupported(name.span, "the attribute `common` on a thread-local");
            }
            binding = binding.with_common(true);
        }
        set_binding(symbol, binding, b);
        Ok(())
    }
}

/// Declares a symbol. It is an import until it is defined.
fn new_symbol(name: &Name, ty: Ty, span: Span, types: &Types, b: &mut Builder) -> Symbol {
    if types.is_function(ty) {
        let function = b.at(span).declare_function(name.clone(), types.hir(ty));
        b.declarations_mut().function_mut(function).set_linkage(Linkage::Import);
        return Symbol::Function(function);
    }
    let global = b.at(span).declare_global(name.clone(), types.hir(ty));
    b.declarations_mut().global_mut(global).set_linkage(Linkage::Import);
    Symbol::Global(global)
}

pub(super) fn set_binding(symbol: Symbol, binding: Binding, b: &mut Builder) {
    let declarations = b.declarations_mut();
    match symbol {
        Symbol::Function(id) => _ = declarations.function_mut(id).set_binding(binding),
        Symbol::Global(id) => _ = declarations.global_mut(id).set_binding(binding),
    }
}
