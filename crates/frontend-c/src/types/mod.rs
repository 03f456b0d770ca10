//! C's types. Each has the HIR type that holds its values.

mod atomic;
mod composites;
mod display;
mod integers;
mod reals;
mod records;
mod relations;

use std::rc::Rc;

use altitude_base::{Id, IdVec, Name, Span, define_id};
use altitude_hir::{self as hir, Dimension, Extent, Order, TypeId, TypeKind, VarId};
use rustc_hash::FxHashMap;

use self::atomic::EarlyAtomics;
pub(crate) use self::integers::Int;
pub(crate) use self::reals::{Format, Real};
pub(crate) use self::records::{BitField, Member, MemberSpec, Record};
use crate::report::{Checked, fail};
use crate::syntax::ast::Qualifiers;

define_id! {
    /// A type without its qualifiers.
    struct Shape = "shape";
}

define_id! {
    /// A struct, union or enum.
    pub(crate) struct TagId = "tag";
}

/// A type. The qualifiers of an array's elements are kept on the outermost array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ty {
    shape: Shape,
    pub(crate) qualifiers: Qualifiers,
    /// The logarithm of the alignment that a typedef gives it in place of its own.
    align: Option<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Void,
    Int(Int),
    Enum(TagId),
    Real(Real),
    /// `_Float16` or a decimal type, by its name and size. It may be declared, but not computed with.
    Exotic(&'static str, u32),
    Complex(Ty),
    /// This many lanes.
    Vector(Ty, u64),
    Pointer(Ty),
    Array(Ty, Length),
    Function(Rc<FunctionType>),
    Record(TagId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Length {
    Fixed(u64),
    /// The array is incomplete.
    Missing,
    /// What this variable holds. In a prototype there is none.
    Variable(Option<VarId>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FunctionType {
    pub(crate) result: Ty,
    /// There are none without a prototype.
    pub(crate) params: Option<Vec<Ty>>,
    pub(crate) is_variadic: bool,
}

pub(crate) struct Tag {
    /// With its keyword: `struct point`.
    pub(crate) name: Name,
    pub(crate) is_union: bool,
    pub(crate) state: TagState,
}

pub(crate) enum TagState {
    Declared,
    /// Its opening brace has been seen.
    Open,
    Enum(Int),
    Record(Rc<Record>),
}

struct Entry {
    kind: Kind,
    hir: TypeId,
    /// Absent if the type is incomplete, or its size is known only at run time.
    size: Option<u64>,
    align: u32,
    /// Whether a variable length is part of it, if only behind a pointer.
    is_variably_modified: bool,
}

pub(crate) struct Types {
    entries: IdVec<Shape, Entry>,
    interned: FxHashMap<Kind, Shape>,
    pub(crate) tags: IdVec<TagId, Tag>,
    early_atomics: EarlyAtomics,
    va_list: Option<Ty>,
    /// Plain `char`, which a flag can make unsigned.
    pub(crate) char: Int,
}

impl Ty {
    /// The types in the order that [`Types::new`] makes them.
    fn basic(position: usize) -> Self {
        Self { shape: Shape::new(position), qualifiers: Qualifiers::default(), align: None }
    }

    pub(crate) fn void() -> Self {
        Self::basic(0)
    }

    pub(crate) fn float() -> Self {
        Real::Float.into()
    }

    pub(crate) fn double() -> Self {
        Real::Double.into()
    }

    pub(crate) fn int() -> Self {
        Int::Int.into()
    }

    /// `size_t`
    pub(crate) fn size() -> Self {
        Int::UnsignedLong.into()
    }

    pub(crate) fn with(self, more: Qualifiers) -> Self {
        Self { qualifiers: self.qualifiers.with(more), ..self }
    }

    pub(crate) fn aligned(self, align: u32) -> Self {
        Self { align: Some(align.ilog2() as u8), ..self }
    }

    pub(crate) fn unqualified(self) -> Self {
        Self { qualifiers: Qualifiers::default(), align: None, ..self }
    }

    /// Whether the two are one type but for their qualifiers.
    pub(crate) fn is(self, other: impl Into<Self>) -> bool {
        self.shape == other.into().shape
    }
}

impl From<Int> for Ty {
    fn from(int: Int) -> Self {
        Self::basic(1 + Real::all().count() + int as usize)
    }
}

impl From<Real> for Ty {
    fn from(real: Real) -> Self {
        Self::basic(1 + real as usize)
    }
}

impl Types {
    pub(crate) fn new(is_char_unsigned: bool, hir: &mut hir::Types) -> Self {
        let mut types = Self {
            entries: IdVec::new(),
            interned: FxHashMap::default(),
            tags: IdVec::new(),
            early_atomics: EarlyAtomics::default(),
            va_list: None,
            char: if is_char_unsigned { Int::UnsignedPlainChar } else { Int::Char },
        };
        for kind in [Kind::Void]
            .into_iter()
            .chain(Real::all().map(Kind::Real))
            .chain(Int::all().map(Kind::Int))
        {
            types.intern(kind, hir);
        }
        types
    }

    pub(crate) fn intern(&mut self, mut kind: Kind, hir: &mut hir::Types) -> Ty {
        let qualifiers = match &mut kind {
            Kind::Array(element, _) => std::mem::take(&mut element.qualifiers),
            _ => Qualifiers::default(),
        };
        let shape = self.interned.get(&kind).copied().unwrap_or_else(|| {
            let shape = self.entries.push(self.describe(kind.clone(), hir));
            self.interned.insert(kind, shape);
            shape
        });
        Ty { shape, qualifiers, align: None }
    }

    fn describe(&self, kind: Kind, hir: &mut hir::Types) -> Entry {
        let (mut align, mut is_variably_modified) = (None, false);
        let id = match kind {
            Kind::Void => hir.void(),
            Kind::Real(real) => real.hir(hir),
            Kind::Complex(part) => self.hir_complex(part, hir),
            Kind::Vector(lane, count) => self.hir_vector(lane, count, hir),
            Kind::Int(int) => int.hir(hir),
            Kind::Enum(_) => self.hir(Int::Unsigned.into()),
            Kind::Record(tag) => hir.declare_record(self.tags[tag].name.clone()),
            Kind::Exotic(name, size) => {
                let opaque = hir.declare_record(name);
                hir.define_record_as(opaque, Vec::new(), size.into(), size);
                opaque
            }
            Kind::Pointer(target) => {
                is_variably_modified = self.is_variably_modified(target);
                hir.pointer(self.hir(target))
            }
            Kind::Array(element, length) => {
                is_variably_modified =
                    self.is_variably_modified(element) || matches!(length, Length::Variable(_));
                align = Some(self.align(element));
                let extent = match length {
                    Length::Fixed(count) => Extent::Fixed(count),
                    Length::Variable(Some(variable)) => Extent::Dynamic(variable),
                    Length::Missing | Length::Variable(None) => Extent::Unknown,
                };
                hir.array(self.hir(element), [Dimension::new(0, extent)], Order::RowMajor)
            }
            Kind::Function(ref function) => {
                self.hir_function(function, function.params.iter().flatten().copied(), hir)
            }
        };
        // An enum is incomplete until its enumerators have been seen.
        let size = hir.size(id).filter(|_| !matches!(kind, Kind::Enum(_)));
        Entry { kind, hir: id, size, align: align.unwrap_or(hir.align(id)), is_variably_modified }
    }

    /// The HIR type of `function`, if its arguments are passed as `params`.
    pub(crate) fn hir_function(
        &self,
        function: &FunctionType,
        params: impl Iterator<Item = Ty>,
        hir: &mut hir::Types,
    ) -> TypeId {
        let params = params.map(|param| self.hir_parameter(param, hir)).collect();
        let (result, variadic) = (self.hir(function.result), function.is_variadic);
        hir.intern(TypeKind::Function { params, result, variadic })
    }

    /// A new type, which is incomplete. `keyword` is `struct`, `union` or `enum`.
    pub(crate) fn new_tag(&mut self, keyword: &str, tag: &str, hir: &mut hir::Types) -> Ty {
        let (name, is_union) = (format!("{keyword} {tag}").into(), keyword == "union");
        let tag = self.tags.push(Tag { name, is_union, state: TagState::Declared });
        self.intern(if keyword == "enum" { Kind::Enum(tag) } else { Kind::Record(tag) }, hir)
    }

    /// The HIR type of a parameter, the one place where `restrict` is of use.
    pub(crate) fn hir_parameter(&self, ty: Ty, hir: &mut hir::Types) -> TypeId {
        match self.target(ty).filter(|_| ty.qualifiers.has(Qualifiers::RESTRICT)) {
            Some(target) => {
                hir.intern(TypeKind::Pointer { target: self.hir(target), restrict: true })
            }
            None => self.hir(ty),
        }
    }

    pub(crate) fn complete_enum(&mut self, ty: Ty, int: Int) {
        let Kind::Enum(tag) = *self.kind(ty) else { return };
        self.tags[tag].state = TagState::Enum(int);
        let Entry { hir, size, align, .. } = self.entries[Ty::from(int).shape];
        let entry = &mut self.entries[ty.shape];
        (entry.hir, entry.size, entry.align) = (hir, size, align);
    }

    pub(crate) fn kind(&self, ty: Ty) -> &Kind {
        &self.entries[ty.shape].kind
    }

    pub(crate) fn hir(&self, ty: Ty) -> TypeId {
        self.entries[ty.shape].hir
    }

    /// The size, if the type is complete and of no variable length.
    pub(crate) fn size(&self, ty: Ty) -> Option<u64> {
        self.entries[ty.shape].size
    }

    pub(crate) fn align(&self, ty: Ty) -> u32 {
        ty.align.map_or(self.entries[ty.shape].align, |logarithm| 1 << logarithm)
    }

    pub(crate) fn is_variably_modified(&self, ty: Ty) -> bool {
        self.entries[ty.shape].is_variably_modified
    }

    /// Whether it is an array whose size is known only at run time.
    pub(crate) fn is_variable_array(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Array(_, length) if *length != Length::Missing)
            && self.size(ty).is_none()
    }

    pub(crate) fn is_complete(&self, ty: Ty) -> bool {
        self.size(ty).is_some() || self.is_variable_array(ty)
    }

    /// The integer type that `ty` is, or that holds the enum `ty`.
    pub(crate) fn int(&self, ty: Ty) -> Option<Int> {
        match *self.kind(ty) {
            Kind::Int(int) => Some(int),
            Kind::Enum(tag) if let TagState::Enum(int) = self.tags[tag].state => Some(int),
            Kind::Enum(_) => Some(Int::Unsigned),
            _ => None,
        }
    }

    pub(crate) fn is_integer(&self, ty: Ty) -> bool {
        self.int(ty).is_some()
    }

    pub(crate) fn is_wide(&self, ty: Ty) -> bool {
        self.int(ty).is_some_and(|int| int.size() == 16)
    }

    /// How its values are held, if `ty` is a real floating type.
    pub(crate) fn format(&self, ty: Ty) -> Option<Format> {
        if let Kind::Real(real) = self.kind(ty) { Some(real.format()) } else { None }
    }

    pub(crate) fn is_long_real(&self, ty: Ty) -> bool {
        self.format(ty).is_some_and(Format::is_long)
    }

    /// Whether it is a number or a vector that no scalar of HIR can hold.
    pub(crate) fn is_held_in_record(&self, ty: Ty) -> bool {
        self.is_wide(ty) || self.is_long_real(ty) || self.parts(ty).is_some()
    }

    pub(crate) fn is_exotic(&self, ty: Ty) -> bool {
        matches!(self.kind(self.parts(ty).map_or(ty, |(part, _)| part)), Kind::Exotic(..))
    }

    pub(crate) fn is_arithmetic(&self, ty: Ty) -> bool {
        matches!(
            self.kind(ty),
            Kind::Int(_) | Kind::Enum(_) | Kind::Real(_) | Kind::Exotic(..) | Kind::Complex(_)
        )
    }

    pub(crate) fn is_function(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Function(_))
    }

    pub(crate) fn is_union(&self, ty: Ty) -> bool {
        self.record(ty).is_some_and(|record| record.is_union)
    }

    pub(crate) fn is_scalar(&self, ty: Ty) -> bool {
        self.is_arithmetic(ty) || self.target(ty).is_some()
    }

    /// What `ty` points to, if it is a pointer.
    pub(crate) fn target(&self, ty: Ty) -> Option<Ty> {
        if let Kind::Pointer(target) = *self.kind(ty) { Some(target) } else { None }
    }

    /// The type of the elements and the length, if `ty` is an array.
    pub(crate) fn array(&self, ty: Ty) -> Option<(Ty, Length)> {
        let Kind::Array(element, length) = *self.kind(ty) else { return None };
        Some((self.aligned_if_atomic(element.with(ty.qualifiers)), length))
    }

    /// The type of the elements and their number, if `ty` is an array or a vector.
    pub(crate) fn elements(&self, ty: Ty) -> Option<(Ty, Length)> {
        let lanes = |(lane, count): (Ty, u64)| (lane.with(ty.qualifiers), Length::Fixed(count));
        self.array(ty).or(self.vector(ty).map(lanes))
    }

    pub(crate) fn function(&self, ty: Ty) -> Option<Rc<FunctionType>> {
        if let Kind::Function(function) = self.kind(ty) { Some(function.clone()) } else { None }
    }

    /// The members, if `ty` is a complete struct or union.
    pub(crate) fn record(&self, ty: Ty) -> Option<Rc<Record>> {
        let Kind::Record(tag) = *self.kind(ty) else { return None };
        let TagState::Record(record) = &self.tags[tag].state else { return None };
        Some(record.clone())
    }

    /// `ty`, or if it is an array what its innermost elements are.
    pub(crate) fn innermost(&self, mut ty: Ty) -> Ty {
        while let Some((element, _)) = self.array(ty) {
            ty = element;
        }
        ty
    }

    /// An array of 16 bytes or more is aligned to 16, as the ABI has it.
    pub(crate) fn object_alignment(&self, ty: Ty, asked: Option<u32>) -> u32 {
        let is_large_array = self.array(ty).is_some() && self.size(ty) >= Some(16);
        self.align(ty).max(asked.unwrap_or(1)).max(if is_large_array { 16 } else { 1 })
    }

    /// Checks that `name`, which is declared at `span`, can be an object of type `ty`.
    pub(crate) fn check_sized(&self, ty: Ty, name: &str, span: Span) -> Checked<()> {
        if self.is_complete(ty) {
            return Ok(());
        }
        fail!(span, "`{name}` is {}, which has no size", self.quote(ty))
    }
}
