//! Names that stand for other symbols: `alias`, `weakref`, `ifunc` and `symver`. And the lists of
//! constructors and destructors, which are pointers in sections that the loader knows.

use altitude_base::{Alias, Binding, Global, Name, Relocation, Span, Symbol};
use altitude_hir::Builder;

use super::linking::{Reference, Relation};
use super::symbols::set_binding;
use super::{Entities, EntityId, State};
use crate::report::{Checked, fail, unsupported};
use crate::types::Types;

impl Entities<'_> {
    pub(super) fn relation(&self, id: EntityId) -> Option<Relation> {
        let reference = self.linking.reference(&self.ast.names[self.all[id].name.ident]);
        reference.filter(|_| self.has_linkage(id)).map(|reference| reference.relation)
    }

    /// Whether `id` has a symbol of its own, and yet is the same thing as another.
    pub(crate) fn is_alias(&self, id: EntityId) -> bool {
        self.relation(id) == Some(Relation::Alias)
    }

    /// The entity with linkage that the unit calls `name`.
    fn called(&self, name: &str) -> Option<EntityId> {
        self.ids()
            .find(|&id| self.has_linkage(id) && &*self.ast.names[self.all[id].name.ident] == name)
    }

    /// The definition that the linker knows as `target`, through any aliases.
    fn definition_of(&self, mut target: Name, span: Span) -> Checked<EntityId> {
        for _ in 0..=self.linking.references.len() {
            let is_known_so =
                |&id: &EntityId| self.has_linkage(id) && self.all[id].link_name == target;
            let found = self
                .ids()
                .filter(is_known_so)
                .find(|&id| self.is_alias(id) || self.all[id].state >= State::Tentative);
            match found {
                Some(id) if self.is_alias(id) => {
                    let next = self.linking.reference(&self.ast.names[self.all[id].name.ident]);
                    target = next.expect("an alias has a target").target.clone();
                }
                Some(id) if !self.has_inline_definition(id) => return Ok(id),
                _ => break,
            }
        }
        fail!(span, "`{target}` must be defined in this file")
    }

    /// Gives a symbol to all that is needed though nothing may use it, once every declaration is known.
    pub(crate) fn add_roots(&mut self, types: &Types, b: &mut Builder) -> Checked<()> {
        for (name, reference) in self.linking.references.clone() {
            self.add_reference(&name, reference, types, b)?;
        }
        for (name, version, span) in self.linking.versions.clone() {
            let Some(&id) = self.linked.get(&name) else { continue };
            let symbol = self.kept_symbol(id, types, b)?;
            let text = format!(
                ".symver {}, {}",
                plain_symbol(b.declarations().name(symbol), span)?,
                plain_symbol(&version, span)?
            );
            b.declarations_mut().add_assembly(text, span);
        }
        for id in self.ids() {
            let (attributes, is_defined) =
                (self.all[id].attributes, self.all[id].state == State::Defined);
            if !attributes.is_used || !is_defined || self.has_inline_definition(id) {
                continue;
            }
            let symbol = self.symbol(id, types, b)?;
            let lists =
                [(".init_array", attributes.constructor), (".fini_array", attributes.destructor)];
            for (array, priority) in
                lists.into_iter().filter(|_| matches!(symbol, Symbol::Function(_)))
            {
                let Some(priority) = priority else { continue };
                let mut entry = Global::new(format!("{}{array}", self.all[id].link_name), 8, 8);
                entry
                    .set_binding(Binding::default().with_used(true))
                    .set_span(self.all[id].name.span);
                entry.set_contents(Vec::new(), vec![Relocation::new(0, symbol, 0)]);
                let entry = Symbol::Global(b.declarations_mut().add_global(entry));
                b.declarations_mut().set_section(
                    entry,
                    priority.map_or(array.into(), |number| format!("{array}.{number:05}")),
                );
            }
        }
        Ok(())
    }

    /// The symbol of `id`, which stays in the object because assembly names it.
    fn kept_symbol(&mut self, id: EntityId, types: &Types, b: &mut Builder) -> Checked<Symbol> {
        self.all[id].attributes.is_used = true;
        self.symbol(id, types, b)
    }

    fn add_reference(
        &mut self,
        name: &Name,
        Reference { relation, target, span }: Reference,
        types: &Types,
        b: &mut Builder,
    ) -> Checked<()> {
        if relation == Relation::Weak {
            let is_private = self.called(&target).is_some_and(|id| self.all[id].is_internal);
            return if is_private {
                unsupported(span, "a `weakref` to what is `static`")
            } else {
                Ok(())
            };
        }
        let definition = self.definition_of(target, span)?;
        // `#pragma weak` can make an alias that has no declaration.
        let own = self.called(name);
        let ty = own.map_or(self.ty(definition), |id| self.ty(id));
        if own.is_some_and(|id| self.all[id].state == State::Defined) {
            return fail!(span, "`{name}` stands for another symbol, so it cannot be defined too");
        } else if types.is_function(ty) != types.is_function(self.ty(definition)) {
            return fail!(span, "of `{name}` and what it stands for, only one is a function");
        }
        let symbol = match own {
            Some(id) => {
                self.all[id].state = State::Declared;
                self.symbol(id, types, b)?
            }
            None => {
                let symbol = self.external(name, ty, span, types, b)?;
                set_binding(symbol, Binding::default().with_weak(true), b);
                symbol
            }
        };
        let is_internal = own.is_some_and(|id| self.all[id].is_internal);
        if relation == Relation::Alias {
            let target = self.symbol(definition, types, b)?;
            b.declarations_mut().set_alias(symbol, Alias::new(target, is_internal));
            return Ok(());
        }
        let resolver = self.kept_symbol(definition, types, b)?;
        let (name, resolver) = (
            plain_symbol(b.declarations().name(symbol), span)?,
            plain_symbol(b.declarations().name(resolver), span)?,
        );
        let export = if is_internal { String::new() } else { format!(".globl {name}; ") };
        let text = format!("{export}.type {name}, @gnu_indirect_function; .set {name}, {resolver}");
        b.declarations_mut().add_assembly(text, span);
        Ok(())
    }

    /// A symbol that has a `weakref` is weak only if the unit has no other use or definition of it.
    pub(crate) fn finish_weak_references(&self, b: &mut Builder) {
        let is_weak = |id: EntityId| {
            self.all[id].attributes.is_weak
                || self.linking.weak.contains(&self.ast.names[self.all[id].name.ident])
        };
        for id in self.ids().filter(|&id| self.relation(id) == Some(Relation::Weak)) {
            let Some(symbol) = self.all[id].symbol else { continue };
            let others: Vec<_> = self
                .ids()
                .filter(|&other| {
                    self.all[other].symbol == Some(symbol) && self.relation(other).is_none()
                })
                .collect();
            let stays_weak = others.is_empty() || others.into_iter().any(is_weak);
            set_binding(symbol, b.declarations().binding(symbol).with_weak(stays_weak), b);
        }
    }
}

/// `name`, if the assembler can take it for nothing but a symbol.
fn plain_symbol(name: &str, span: Span) -> Checked<&str> {
    let is_plain = name
        .chars()
        .all(|character| character.is_ascii_alphanumeric() || "_.@".contains(character));
    if is_plain && !name.is_empty() {
        Ok(name)
    } else {
        unsupported(span, format!("the name {name:?} in assembly"))
    }
}
