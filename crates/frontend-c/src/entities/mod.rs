//! Functions and static objects: what their declarations add up to (C17 6.2.2 and 6.9).

mod aliases;
mod linking;
mod objects;
mod symbols;

use altitude_base::{Diagnostic, GlobalId, IdVec, Name, Symbol, define_id};
use altitude_hir::{Builder, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::linking::Linking;
use self::linking::Relation;
use crate::debug::Written;
use crate::flags::Flags;
use crate::initializers::Image;
use crate::report::{Checked, Report, clash};
use crate::syntax::ast::{Ast, FunctionDefinition, Ident, Storage, Word};
use crate::types::{Kind, Length, Ty, Types};
use crate::typing::{Attributes, Reach};

define_id! {
    pub(crate) struct EntityId = "entity";
}

/// The functions and static objects of one translation unit.
pub(crate) struct Entities<'a> {
    ast: &'a Ast,
    flags: &'a Flags,
    linking: Linking,
    all: IdVec<EntityId, Entity<'a>>,
    /// Those with linkage, whether or not a declaration of them is in scope.
    linked: FxHashMap<Ident, EntityId>,
    /// The symbols that no other entity can share.
    private: FxHashSet<Symbol>,
    /// The headers' functions that have been used, and are yet to be translated.
    wanted: Vec<(EntityId, &'a FunctionDefinition, Ty)>,
    strings: FxHashMap<(Box<[u8]>, Ty), GlobalId>,
    literals: usize,
    /// The objects whose initial contents a static initializer may read.
    readable: FxHashSet<GlobalId>,
}

/// What one declaration says of the name that it declares.
#[derive(Clone, Copy)]
pub(crate) struct Declared {
    pub(crate) name: Word,
    pub(crate) ty: Ty,
    pub(crate) written: Written,
    pub(crate) storage: Option<Storage>,
    pub(crate) is_thread_local: bool,
    pub(crate) attributes: Attributes,
    pub(crate) has_body: bool,
}

struct Entity<'a> {
    name: Word,
    link_name: Name,
    /// Whether an `asm` label gave it that.
    has_label: bool,
    /// The composite of all its declarations so far.
    ty: Ty,
    written: Written,
    attributes: Attributes,
    state: State,
    /// Only a `static` variable of a block has none.
    has_linkage: bool,
    is_internal: bool,
    is_thread_local: bool,
    /// How many parameters its definition has, which its type does not say if that is old-style.
    defined_params: Option<usize>,
    symbol: Option<Symbol>,
    /// The private function that holds its inline definition.
    inline_copy: Option<Symbol>,
    /// A header's definition with its own type, which waits until the function is used.
    deferred: Option<(&'a FunctionDefinition, Ty)>,
    /// Why its definition could not be translated, which matters only if it is used.
    refusal: Option<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    /// It has only been called, with no declaration.
    Assumed,
    Declared,
    /// It is zero unless a later declaration gives it a value.
    Tentative,
    Defined,
}

impl Entity<'_> {
    fn new(name: Word, link_name: Name, ty: Ty, state: State) -> Self {
        Self {
            name,
            link_name,
            has_label: false,
            ty,
            written: None,
            attributes: Attributes::default(),
            state,
            has_linkage: true,
            is_internal: false,
            is_thread_local: false,
            defined_params: None,
            symbol: None,
            inline_copy: None,
            deferred: None,
            refusal: None,
        }
    }

    fn is_used(&self) -> bool {
        self.symbol.is_some() || self.inline_copy.is_some()
    }
}

impl<'a> Entities<'a> {
    pub(crate) fn new(ast: &'a Ast, flags: &'a Flags, linking: Linking) -> Self {
        let (all, linked, private, wanted, strings, literals, readable) = Default::default();
        Self { ast, flags, linking, all, linked, private, wanted, strings, literals, readable }
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = EntityId> + use<> {
        (0..self.all.len()).map(altitude_base::Id::new)
    }

    /// The name in its definition, or else in its first declaration.
    pub(crate) fn name(&self, id: EntityId) -> Word {
        self.all[id].name
    }

    pub(crate) fn ty(&self, id: EntityId) -> Ty {
        self.all[id].ty
    }

    pub(crate) fn written(&self, id: EntityId) -> Written {
        self.all[id].written
    }

    /// The global that this unit defines for `id`, if there is one.
    pub(crate) fn defined_global(&self, id: EntityId) -> Option<GlobalId> {
        let Entity { symbol: Some(Symbol::Global(global)), state, .. } = self.all[id] else {
            return None;
        };
        (state >= State::Tentative).then_some(global)
    }

    /// Whether the `extern inline` definition of `name` gives way to an ordinary one.
    pub(crate) fn is_redefined(&self, name: Ident) -> bool {
        self.linking.redefined.contains(&name)
    }

    pub(crate) fn attributes(&self, id: EntityId) -> &Attributes {
        &self.all[id].attributes
    }

    pub(crate) fn has_linkage(&self, id: EntityId) -> bool {
        self.all[id].has_linkage
    }

    /// Whether `id` has been declared with external linkage, and not defined.
    pub(crate) fn is_only_declared(&self, id: EntityId) -> bool {
        let Entity { state, is_internal, has_label, .. } = self.all[id];
        state == State::Declared && !is_internal && !has_label && self.relation(id).is_none()
    }

    /// Declares a function or object with linkage, or declares it again. `is_visible` says whether
    /// an earlier declaration of it is in scope.
    pub(crate) fn declare(
        &mut self,
        declared: Declared,
        is_visible: bool,
        types: &mut Types,
        b: &mut Builder,
    ) -> Checked<EntityId> {
        let Declared { name, ty, is_thread_local, .. } = declared;
        let (spelling, known) = (&self.ast.names[name.ident], self.linked.get(&name.ident));
        let is_internal = match declared.storage {
            Some(Storage::Static) => true,
            None if !types.is_function(ty) => false,
            _ => is_visible && known.is_some_and(|&id| self.all[id].is_internal),
        };
        let id = if let Some(&id) = known {
            self.redeclare(id, declared, is_internal, types, b)?;
            id
        } else {
            // In GCC, `#pragma redefine_extname` renames only a function that is declared first.
            let keeps_name = is_internal || declared.has_body;
            let link_name = if keeps_name { spelling } else { self.linking.symbol_for(spelling) };
            let entity = Entity::new(name, link_name.clone(), ty, State::Declared);
            let entity =
                Entity { is_internal, is_thread_local, written: declared.written, ..entity };
            self.all.push(match self.linking.reference(spelling) {
                Some(weak) if weak.relation == Relation::Weak => {
                    Entity { link_name: weak.target.clone(), has_label: true, ..entity }
                }
                _ => entity,
            })
        };
        self.linked.insert(name.ident, id);
        self.all[id].attributes.merge(declared.attributes);
        self.update_binding(id, b);
        Ok(id)
    }

    /// Checks that `declared` agrees with what is known of `id`, and gives that the composite type.
    fn redeclare(
        &mut self,
        id: EntityId,
        declared: Declared,
        is_internal: bool,
        types: &mut Types,
        b: &mut Builder,
    ) -> Checked<()> {
        let (Declared { name, ty, .. }, entity) = (declared, &mut self.all[id]);
        let spelling = &self.ast.names[name.ident];
        let disagree = |message| clash(name.span, message, entity.name.span);
        let mut replaces_guess = false;
        if let (Some(earlier), Some(later)) = (types.function(entity.ty), types.function(ty)) {
            let counts = later.params.as_ref().zip(entity.defined_params);
            if counts.is_some_and(|(params, defined)| params.len() != defined) {
                let message = "the parameters differ from those of this function's definition";
                return disagree(message.into());
            }
            // A guess gives way if it came from the library, or if no result was to be had.
            replaces_guess = entity.state == State::Assumed
                && (earlier.params.is_some() || later.result.is(Ty::void()));
        }
        let composite = types.composite(entity.ty, ty, b.types_mut());
        let Some(composite) = composite.or(replaces_guess.then_some(ty)) else {
            let (now, before) = (types.quote(ty), types.quote(entity.ty));
            return disagree(format!("`{spelling}` is {now} here, but was {before}"));
        };
        if entity.is_internal != is_internal || entity.is_thread_local != declared.is_thread_local {
            let word = if entity.is_internal != is_internal { "static" } else { "_Thread_local" };
            return disagree(format!("`{spelling}` is `{word}` in only one of its declarations"));
        }
        (entity.ty, entity.state) = (composite, entity.state.max(State::Declared));
        Ok(())
    }

    /// Declares a function that is called without a declaration in scope.
    pub(crate) fn assume(&mut self, name: Word, link_name: &Name, ty: Ty) -> EntityId {
        let link_name = self.linking.symbol_for(link_name).clone();
        let guess = Entity::new(name, link_name, ty, State::Assumed);
        *self.linked.entry(name.ident).or_insert_with(|| self.all.push(guess))
    }

    /// Declares a `static` variable of `function`. Its symbol has a dot, which no name in C has.
    pub(crate) fn declare_local(&mut self, declared: Declared, function: &str) -> EntityId {
        let Declared { name, ty, written, attributes, is_thread_local, .. } = declared;
        let link_name = format!("{function}.{}", self.ast.names[name.ident]).into();
        let entity = Entity::new(name, link_name, ty, State::Tentative);
        self.all.push(Entity {
            written,
            attributes,
            is_thread_local,
            is_internal: true,
            has_linkage: false,
            ..entity
        })
    }

    /// Notes a definition of the object `id` that has no initializer.
    pub(crate) fn mark_tentative(&mut self, id: EntityId) {
        if self.relation(id).is_none() {
            self.all[id].state = self.all[id].state.max(State::Tentative);
        }
    }

    /// Notes that `id` is defined at `name`, which it must not have been before.
    pub(crate) fn mark_defined(&mut self, id: EntityId, name: Word) -> Checked<()> {
        let (entity, spelling) = (&mut self.all[id], &self.ast.names[name.ident]);
        if entity.state == State::Defined {
            return clash(name.span, format!("`{spelling}` is defined twice"), entity.name.span);
        }
        (entity.state, entity.name) = (State::Defined, name);
        Ok(())
    }

    pub(crate) fn set_defined_params(&mut self, id: EntityId, count: usize) {
        self.all[id].defined_params = Some(count);
    }

    /// Puts off `definition`, whose own type is `ty`, if nothing needs it so far. Tells whether it
    /// did. Once the function is used, [`next_wanted`](Self::next_wanted) gives it back.
    pub(crate) fn defer(
        &mut self,
        id: EntityId,
        definition: &'a FunctionDefinition,
        ty: Ty,
    ) -> bool {
        let is_private = self.all[id].is_internal || self.has_inline_definition(id);
        let entity = &mut self.all[id];
        let can_wait = is_private && !entity.attributes.is_used && !entity.is_used();
        entity.deferred = can_wait.then_some((definition, ty));
        can_wait
    }

    /// Notes why the function `id` has no true body. It is reported once `id` is used.
    pub(crate) fn refuse_if_used(&mut self, id: EntityId, refusal: Diagnostic) {
        self.all[id].refusal = Some(refusal);
    }

    pub(crate) fn next_wanted(&mut self) -> Option<(EntityId, &'a FunctionDefinition, Ty)> {
        self.wanted.pop()
    }

    /// Settles what only the end of the unit can: a tentative definition, and linkage. Returns what
    /// the file's symbol table lists `id` as, if anything.
    pub(crate) fn finish(
        &mut self,
        id: EntityId,
        types: &mut Types,
        b: &mut Builder,
        report: &mut Report,
    ) -> Checked<Option<SymbolKind>> {
        let Entity { mut ty, name, state, attributes, is_internal, has_linkage, .. } = self.all[id];
        let is_used = self.all[id].is_used();
        if is_used {
            attributes.check_reaching(Reach::Use)?;
        }
        if let Some(refusal) = self.all[id]
            .refusal
            .take()
            .filter(|_| self.ast.mentions(name.ident) || attributes.is_used)
        {
            return Err(refusal.into());
        }
        if state == State::Tentative {
            if let Some((element, Length::Missing)) = types.array(ty) {
                ty = types.intern(Kind::Array(element, Length::Fixed(1)), b.types_mut());
            }
            self.define_object(id, ty, Image::default(), types, b)?;
        }
        if is_used && is_internal && state < State::Tentative && self.relation(id).is_none() {
            report.always_warn(name.span, "this `static` function is used, but never defined");
        }
        self.finish_symbols(id, b)?;
        Ok(match state {
            _ if !has_linkage => None,
            State::Assumed => None,
            _ if types.is_function(ty) => Some(SymbolKind::Function),
            State::Declared => Some(SymbolKind::Static),
            State::Tentative | State::Defined => Some(SymbolKind::Variable),
        })
    }
}
