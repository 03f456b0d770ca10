//! Structs, unions and enums.

use altitude_base::{Scalar, Span, Type};
use altitude_hir::SymbolKind;
use rustc_hash::FxHashMap;

use super::{Attributes, Reach, Specified};
use crate::report::{Checked, clash, fail, unsupported};
use crate::scopes::Meaning;
use crate::syntax::ast::{
    Declaration, EnumSpecifier, ExprId, InitDeclarator, Qualifiers, RecordSpecifier, TypeSpecifier,
    Word,
};
use crate::translator::Translator;
use crate::types::{Int, Kind, Length, MemberSpec, Tag, TagState, Ty};

impl Translator<'_> {
    /// The type that `keyword tag` names. One that is declared or defined here hides any outer one.
    fn tagged(
        &mut self,
        keyword: &str,
        tag: Option<Word>,
        is_declared_here: bool,
        is_defined: bool,
    ) -> Checked<Ty> {
        let visible = tag.and_then(|tag| self.scopes.tag(tag.ident, is_declared_here));
        let span = tag.map_or(Span::NONE, |tag| tag.span);
        let (ty, earlier) = visible.unwrap_or_else(|| {
            let name = tag.map_or("(anonymous)", |tag| self.spelling(tag.ident));
            let ty = self.types.new_tag(keyword, name, self.b.types_mut());
            if let Some(tag) = tag {
                self.scopes.bind_tag(tag, ty);
            }
            (ty, span)
        });
        let (Kind::Enum(id) | Kind::Record(id)) = *self.types.kind(ty) else { return Ok(ty) };
        let Tag { name, state, .. } = &mut self.types.tags[id];
        if !name.starts_with(keyword) {
            let article = if keyword == "enum" { "an" } else { "a" };
            let message = format!("this tag is that of `{name}`, not of {article} {keyword}");
            return clash(span, message, earlier);
        }
        if is_defined {
            if !matches!(state, TagState::Declared) {
                return clash(span, format!("`{name}` is defined twice"), earlier);
            }
            *state = TagState::Open;
        }
        Ok(ty)
    }

    pub(super) fn record_specifier(
        &mut self,
        specifier: &RecordSpecifier,
        stands_alone: bool,
    ) -> Checked<Ty> {
        let keyword = if specifier.is_union { "union" } else { "struct" };
        let is_defined = specifier.members.is_some();
        let ty = self.tagged(keyword, specifier.tag, is_defined || stands_alone, is_defined)?;
        let Some(declarations) = &specifier.members else { return Ok(ty) };

        let attributes = self.attributes(Attributes::default(), &specifier.attributes)?;
        // The type is defined all the same, so that its uses bring no further errors.
        self.report.recover(attributes.check_reaching(Reach::Type));
        let mut members = Vec::new();
        for declaration in declarations {
            self.attempt(|this| this.members(declaration, attributes.is_packed, &mut members));
        }
        self.attempt(|this| this.check_members(&members, specifier.is_union));
        if specifier.settings.is_big_endian {
            for (member, span) in &mut members {
                self.attempt(|this| this.reverse_bytes(member, *span));
            }
        }

        let members = members.into_iter().map(|(member, _)| member).collect();
        let align = attributes.align.unwrap_or(1);
        self.types.define_record(ty, members, specifier.settings.pack, align, self.b.types_mut());
        let Some(record) = self.types.record(ty) else {
            return fail!(specifier.span, "{} is too large", self.types.quote(ty));
        };
        record.is_transparent.set(attributes.is_transparent);
        if let Some(tag) = specifier.tag {
            self.publish(tag, SymbolKind::Record, ty);
        }
        Ok(ty)
    }

    fn members(
        &mut self,
        declaration: &Declaration,
        is_packed: bool,
        members: &mut Vec<(MemberSpec, Span)>,
    ) -> Checked<()> {
        let (id, declarators) = match *declaration {
            Declaration::Names(specifiers, ref declarators) => (specifiers, declarators),
            Declaration::StaticAssert { test, message } => {
                return self.static_assertion(test, message);
            }
        };
        let (specified, written) = (self.specifiers(id, false)?, &self.ast.specifiers[id]);
        if specified.storage.is_some() {
            return fail!(written.span, "a member cannot have a storage class");
        }
        if declarators.is_empty()
            && matches!(&written.types[..], [TypeSpecifier::Record(record)] if record.tag.is_none())
        {
            // GCC ignores the attributes before an anonymous member, but not `_Alignas`.
            let (ty, align) = (specified.ty, specified.attributes.alignas);
            members.push((
                MemberSpec {
                    name: None,
                    ty,
                    written: None,
                    width: None,
                    is_packed,
                    is_reversed: false,
                    align,
                },
                written.span,
            ));
        }
        for &declarator in declarators {
            let (member, span) = self.member(&specified, declarator)?;
            members.push((MemberSpec { is_packed: is_packed || member.is_packed, ..member }, span));
        }
        Ok(())
    }

    fn member(
        &mut self,
        specified: &Specified,
        declarator: InitDeclarator,
    ) -> Checked<(MemberSpec, Span)> {
        let (ty, attributes) = self.declarator(specified, declarator.declarator)?;
        attributes.check_reaching(Reach::Type)?;
        let written = &self.ast.declarators[declarator.declarator];
        let span = written.name.map_or(written.span, |name| name.span);
        if declarator.initializer.is_some() {
            return fail!(span, "a member cannot have an initializer");
        }
        if self.types.is_variably_modified(ty) {
            return unsupported(span, "a member of variable size");
        }
        if !self.types.is_complete(ty) && self.types.array(ty).is_none() {
            return fail!(
                span,
                "a member cannot have the type {}, which has no size",
                self.types.quote(ty)
            );
        }
        let is_named = written.name.is_some();
        let width =
            declarator.width.map(|width| self.width(width, ty, is_named, span)).transpose()?;
        if !is_named && width.is_none() {
            return fail!(span, "a member needs a name");
        }
        let name = written.name.map(|name| (name.ident, self.spelling(name.ident).clone()));
        let Attributes { is_packed, align, .. } = attributes;
        Ok((
            MemberSpec {
                name,
                ty,
                written: specified.written(written),
                width,
                is_packed,
                is_reversed: false,
                align,
            },
            span,
        ))
    }

    /// Has `member` of a big-endian record keep its high byte first. One that is a record has its own order.
    fn reverse_bytes(&self, member: &mut MemberSpec, span: Span) -> Checked<()> {
        let element = self.types.innermost(member.ty);
        let has_no_order =
            self.types.record(element).is_some() || self.types.size(element) == Some(1);
        let is_plain_integer = self.types.int(member.ty).is_some_and(|int| int.size() <= 8)
            && !member.ty.qualifiers.has(Qualifiers::ATOMIC);
        if member.width.is_some() || !(has_no_order || is_plain_integer) {
            return unsupported(span, "this kind of member in a big-endian record");
        }
        member.is_reversed = !has_no_order;
        Ok(())
    }

    /// The width of the bit-field at `span`, which only without a name can be zero.
    fn width(&mut self, width: ExprId, ty: Ty, is_named: bool, span: Span) -> Checked<u8> {
        let bits = self.integer_constant(width, "the width of a bit-field")?;
        let most = match self.types.int(ty) {
            Some(Int::Bool) => 1,
            Some(int) if int.size() == 16 => return unsupported(span, "a bit-field of `__int128`"),
            Some(int) => 8 * i128::from(int.size()),
            None => return fail!(span, "a bit-field must have an integer type"),
        };
        let least = i128::from(is_named);
        if !(least..=most).contains(&bits) {
            return fail!(self.ast.exprs[width].1, "this width must be from {least} to {most}");
        }
        Ok(bits as u8)
    }

    fn check_members(&self, members: &[(MemberSpec, Span)], is_union: bool) -> Checked<()> {
        let mut seen = FxHashMap::default();
        for (position, (member, span)) in members.iter().enumerate() {
            let is_flexible = matches!(self.types.array(member.ty), Some((_, Length::Missing)));
            if is_flexible && (is_union || position == 0 || position + 1 < members.len()) {
                return fail!(
                    *span,
                    "an array without a length must be the last member of a struct, and not its only one"
                );
            }
            let inner = self.types.record(member.ty).unwrap_or_default();
            let mut names = match member.name {
                Some((name, _)) => vec![name],
                None => inner.by_name.keys().copied().collect(),
            };
            names.sort_unstable();
            for name in names {
                if let Some(earlier) = seen.insert(name, *span) {
                    let message = format!("there are two members named `{}`", self.spelling(name));
                    return clash(*span, message, earlier);
                }
            }
        }
        Ok(())
    }

    pub(super) fn enum_specifier(&mut self, specifier: &EnumSpecifier) -> Checked<Ty> {
        let is_defined = specifier.enumerators.is_some();
        let ty = self.tagged("enum", specifier.tag, is_defined, is_defined)?;
        let Some(enumerators) = &specifier.enumerators else { return Ok(ty) };

        let (mut values, mut next) = (Vec::new(), 0);
        for &(name, written) in enumerators {
            let constant =
                |id| self.attempt(|this| this.integer_constant(id, "the value of an enumerator"));
            let value = written.and_then(constant).unwrap_or(next);
            if written.is_none() && value == 1 << 31 {
                return fail!(name.span, "this enumerator counts past the largest `int`");
            }
            let candidates = [Int::Int, Int::Unsigned, Int::Long, Int::UnsignedLong];
            let Some(int) = candidates.into_iter().find(|int| int.holds(value)) else {
                return fail!(name.span, "the value of this enumerator needs more than 64 bits");
            };
            self.attempt(|this| this.scopes.bind(name, enumerator(value, int, int.into())));
            self.publish(name, SymbolKind::Constant((value as i64).into()), int.into());
            values.push((name, value));
            next = value + 1;
        }

        // GCC's choice: unsigned unless a value is negative, and no wider than needed.
        let is_signed = values.iter().any(|&(_, value)| value < 0);
        let attributes = self.attributes(Attributes::default(), &specifier.attributes)?;
        attributes.check_reaching(Reach::Type)?;
        let sizes = match attributes.mode {
            Some(size @ 1..=8) => size..=size,
            Some(_) => return unsupported(specifier.span, "an enum of this machine mode"),
            None if attributes.is_packed => 1..=8,
            None => 4..=8,
        };
        let mut candidates = sizes.filter_map(|size| Int::sized(size, is_signed));
        let Some(int) = candidates.find(|int| values.iter().all(|&(_, value)| int.holds(value)))
        else {
            return fail!(specifier.span, "no integer type holds all the values of this enum");
        };
        self.types.complete_enum(ty, int);
        self.note_enumerators(ty, &values);
        for (name, value) in values.into_iter().filter(|&(_, value)| !Int::Int.holds(value)) {
            self.scopes.rebind(name, enumerator(value, int, ty));
        }
        Ok(ty)
    }
}

fn enumerator(value: i128, int: Int, ty: Ty) -> Meaning {
    let repr = if int.size() == 8 { Type::I64 } else { Type::I32 };
    Meaning::Enumerator(Scalar::int(repr, value as i64), ty)
}
