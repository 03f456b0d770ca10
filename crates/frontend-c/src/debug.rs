//! C's types and variables, as a debugger is to show them. Without `-g`, none of this is done.
//!
//! A [`Ty`] does not know the typedef that it was written with, but a debugger shows `size_t *`. So a
//! declaration notes that beside its type.

use altitude_base::debug::{self, Encoding, Member, Qualifier, Subprogram, TypeId, Variable};
use altitude_base::{Span, recurse};
use altitude_hir::VarId;
use rustc_hash::FxHashMap;

use crate::entities::EntityId;
use crate::syntax::ast::{Ident, Qualifiers, TypeName, Word};
use crate::translator::Translator;
use crate::types::{Int, Kind, Length, TagId, Ty};
use crate::typing::typedef_name;

/// A typedef: its name, and the start of its declaration.
pub(crate) type Typedef = (Ident, u32);

/// The typedef that a type is written with, if any, and how many pointers, arrays and functions are
/// derived from it.
pub(crate) type Written = Option<(Typedef, u32)>;

#[derive(Default)]
pub(crate) struct Descriptions {
    typedefs: FxHashMap<Typedef, (Ty, Written)>,
    enumerators: FxHashMap<Ty, Vec<(Word, i128)>>,
    made: FxHashMap<(Ty, Written), TypeId>,
    /// The structs, unions and enums that are described at the end, when they are as complete as they get.
    tagged: Vec<(TypeId, Ty, TagId)>,
    /// In the current function, the variables that hold the lengths of arrays.
    lengths: FxHashMap<VarId, debug::LocalId>,
}

impl Translator<'_> {
    pub(crate) fn typedef_in_scope(&self, name: Ident) -> Option<Typedef> {
        let span = self.flags.describes.then(|| self.scopes.declared_at(name)).flatten()?;
        Some((name, span.start() as u32))
    }

    /// How the type of the parameter `name` is written.
    pub(crate) fn written(&self, name: TypeName) -> Written {
        let typedef =
            self.typedef_in_scope(typedef_name(&self.ast.specifiers[name.specifiers].types)?)?;
        Some((typedef, self.ast.declarators[name.declarator].derivations.len() as u32))
    }

    pub(crate) fn note_typedef(&mut self, name: Word, ty: Ty, written: Written) {
        if self.flags.describes {
            self.descriptions
                .typedefs
                .insert((name.ident, name.span.start() as u32), (ty, written));
        }
    }

    pub(crate) fn note_enumerators(&mut self, ty: Ty, values: &[(Word, i128)]) {
        if self.flags.describes {
            self.descriptions.enumerators.insert(ty, values.into());
        }
    }

    /// Describes the function whose body has just been begun.
    pub(crate) fn describe_function(&mut self, id: EntityId) {
        if self.flags.describes {
            let (name, ty) = (
                self.entities.name(id),
                self.describe(self.entities.ty(id), self.entities.written(id)),
            );
            let subprogram = Subprogram::new(self.spelling(name.ident).clone(), ty, name.span);
            self.b.function_mut().describe(subprogram);
            self.descriptions.lengths.clear();
        }
    }

    pub(crate) fn describe_local(
        &mut self,
        variable: VarId,
        name: Word,
        (ty, written): (Ty, Written),
        is_parameter: bool,
    ) {
        if self.flags.describes {
            let described = self.variable_for(name, ty, written).with_parameter(is_parameter);
            let described = described.with_indirection(self.types.is_variable_array(ty));
            self.b.function_mut().describe_variable(variable, described);
        }
    }

    /// Describes `id`, if it is an object that the unit defines.
    pub(crate) fn describe_static(&mut self, id: EntityId) {
        let Some(global) = self.entities.defined_global(id).filter(|_| self.flags.describes) else {
            return;
        };
        let described = self.variable_for(
            self.entities.name(id),
            self.entities.ty(id),
            self.entities.written(id),
        );
        match self.entities.has_linkage(id) {
            true => self.b.declarations_mut().debug_mut().describe_global(global, described),
            false => self.b.function_mut().describe_static(global, described),
        }
    }

    fn variable_for(&mut self, name: Word, ty: Ty, written: Written) -> Variable {
        let ty = self.describe(ty, written);
        Variable::new(Some(self.spelling(name.ident).clone()), ty, name.span)
            .with_scope(self.scopes.inner_block())
    }

    fn add_description(&mut self, ty: debug::Type) -> TypeId {
        self.b.declarations_mut().debug_mut().add_type(ty)
    }

    fn describe(&mut self, ty: Ty, written: Written) -> TypeId {
        let ty = ty.unqualified().with(ty.qualifiers);
        if let Some(&known) = self.descriptions.made.get(&(ty, written)) {
            return known;
        }
        let described = recurse(|| self.description_of(ty, written));
        let id = self.add_description(described);
        if let (Kind::Record(tag) | Kind::Enum(tag), debug::Type::Void) =
            (self.types.kind(ty), self.b.declarations().debug().ty(id))
        {
            self.descriptions.tagged.push((id, ty, *tag));
        }
        // The length of an array may be a variable of the current function.
        if !self.types.is_variably_modified(ty) {
            self.descriptions.made.insert((ty, written), id);
        }
        id
    }

    /// A struct, union or enum is void until [`finish_descriptions`](Self::finish_descriptions).
    fn description_of(&mut self, ty: Ty, written: Written) -> debug::Type {
        // An attribute or the adjustment of a parameter may have made another type of the typedef's.
        let named =
            written.filter(|&(_, derivations)| derivations == 0).and_then(|(typedef, _)| {
                let &(own, written) = self.descriptions.typedefs.get(&typedef)?;
                own.is(ty).then_some((typedef.0, own, written))
            });
        let inherited = named.map_or(Qualifiers::default(), |(_, own, _)| own.qualifiers);
        let qualifiers = [
            (Qualifiers::CONST, Qualifier::Const),
            (Qualifiers::VOLATILE, Qualifier::Volatile),
            (Qualifiers::RESTRICT, Qualifier::Restrict),
            (Qualifiers::ATOMIC, Qualifier::Atomic),
        ];
        let is_own =
            |&(one, _): &(Qualifiers, Qualifier)| ty.qualifiers.has(one) && !inherited.has(one);
        if let Some((one, qualifier)) = qualifiers
            .into_iter()
            .find(is_own)
            .filter(|_| named.is_some() || self.types.array(ty).is_none())
        {
            let rest = ty.unqualified().with(ty.qualifiers.without(one));
            return debug::Type::Qualified(qualifier, self.describe(rest, written));
        } else if let Some((name, own, written)) = named {
            return debug::Type::Typedef(self.spelling(name).clone(), self.describe(own, written));
        }

        let inner =
            written.and_then(|(typedef, derivations)| Some((typedef, derivations.checked_sub(1)?)));
        let base = |this: &Self, encoding| {
            let name = this.types.spelling(ty).replace("_Complex", "complex").into();
            debug::Type::Base { name, encoding, size: this.types.size(ty).unwrap_or(0) }
        };
        match self.types.kind(ty).clone() {
            Kind::Void | Kind::Record(_) | Kind::Enum(_) => debug::Type::Void,
            Kind::Int(int) => base(self, encoding_of(int)),
            Kind::Real(_) | Kind::Exotic(..) => base(self, Encoding::Float),
            Kind::Complex(_) => base(self, Encoding::Complex),
            Kind::Vector(lane, count) => debug::Type::Vector(self.describe(lane, None), count),
            Kind::Pointer(target) => debug::Type::Pointer(self.describe(target, inner)),
            Kind::Array(element, length) => {
                let element = self.describe(element.with(ty.qualifiers), inner);
                debug::Type::Array { element, low: 0, length: self.describe_length(length) }
            }
            Kind::Function(function) => debug::Type::Function {
                result: self.describe(function.result, inner),
                params: function
                    .params
                    .as_ref()
                    .map(|params| params.iter().map(|&param| self.describe(param, None)).collect()),
                is_variadic: function.is_variadic,
            },
        }
    }

    fn describe_length(&mut self, length: Length) -> debug::Length {
        let variable = match length {
            Length::Fixed(count) => return debug::Length::Fixed(count),
            Length::Variable(Some(variable)) if self.body.is_some() => variable,
            Length::Missing | Length::Variable(_) => return debug::Length::Unknown,
        };
        if !self.descriptions.lengths.contains_key(&variable) {
            let count = Variable::new(None, self.describe(Int::Long.into(), None), Span::NONE)
                .with_scope(self.scopes.inner_block());
            let local = self.b.function_mut().describe_variable(variable, count);
            self.descriptions.lengths.extend(local.map(|local| (variable, local)));
        }
        self.descriptions
            .lengths
            .get(&variable)
            .map_or(debug::Length::Unknown, |&local| debug::Length::Variable(local))
    }

    /// Describes the structs, unions and enums that have been mentioned, and those that they mention.
    pub(crate) fn finish_descriptions(&mut self) {
        while let Some((id, ty, tag)) = self.descriptions.tagged.pop() {
            let name = self.types.tags[tag].name.split_once(' ').map(|(_, name)| name);
            let name = name.filter(|name| !name.starts_with('(')).map(Into::into);
            let described = if let Some(int) = self.types.int(ty) {
                let values = self.descriptions.enumerators.get(&ty).into_iter().flatten();
                let enumerators = values
                    .map(|&(name, value)| (self.spelling(name.ident).clone(), value))
                    .collect();
                debug::Type::Enum { name, repr: self.describe(int.into(), None), enumerators }
            } else {
                let record = self.types.record(ty).unwrap_or_default();
                let member = |member: &crate::types::Member| {
                    let (name, ty) = (
                        member.name.map(|name| self.spelling(name).clone()),
                        self.describe(member.ty, member.written),
                    );
                    match (member.bits, name) {
                        (Some(bits), Some(name)) => Member::bit_field(
                            name,
                            ty,
                            8 * member.offset + u64::from(bits.shift),
                            bits.width.into(),
                        ),
                        (_, name) => Member::new(name, ty, member.offset),
                    }
                };
                // A debugger would read a big-endian one backwards.
                let shown = record
                    .members
                    .iter()
                    .filter(|member| member.bits.is_none_or(|bits| !bits.is_reversed));
                let members = shown.map(member).collect();
                debug::Type::Record {
                    name,
                    is_union: self.types.tags[tag].is_union,
                    size: self.types.size(ty),
                    members,
                }
            };
            self.b.declarations_mut().debug_mut().define_type(id, described);
        }
    }
}

fn encoding_of(int: Int) -> Encoding {
    match (int.size(), int.is_signed()) {
        _ if int == Int::Bool => Encoding::Bool,
        (1, true) => Encoding::SignedChar,
        (1, false) => Encoding::UnsignedChar,
        (_, true) => Encoding::Signed,
        (_, false) => Encoding::Unsigned,
    }
}
