//! Types as a debugger shows them.

use super::LocalId;
use crate::{Name, define_id};

define_id! {
    /// A [`Type`] of a module's [`DebugInfo`](super::DebugInfo).
    pub struct TypeId = "type";
}

/// A type of the source language.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Type {
    /// What has no value.
    Void,
    /// A number, a character or a truth value.
    Base {
        /// What the language calls it.
        name: Name,
        /// How its bytes are read.
        encoding: Encoding,
        /// In bytes.
        size: u64,
    },
    /// The address of something of this type.
    Pointer(TypeId),
    /// A type with one more qualifier.
    Qualified(Qualifier, TypeId),
    /// Another name for a type.
    Typedef(Name, TypeId),
    /// An integer with names for some of its values.
    Enum {
        /// The tag.
        name: Option<Name>,
        /// The [base type](Self::Base) that holds it.
        repr: TypeId,
        /// The names, with their values.
        enumerators: Vec<(Name, i128)>,
    },
    /// A struct or a union.
    Record {
        /// The tag.
        name: Option<Name>,
        /// Whether it is a union.
        is_union: bool,
        /// In bytes, unless it is incomplete.
        size: Option<u64>,
        /// In the order declared.
        members: Vec<Member>,
    },
    /// An array of one dimension, whose elements may be arrays.
    Array {
        /// What it holds.
        element: TypeId,
        /// The first subscript.
        low: i64,
        /// How many elements it has.
        length: Length,
    },
    /// So many lanes of a base type, which are operated on together.
    Vector(TypeId, u64),
    /// A function.
    Function {
        /// What it returns, which may be void.
        result: TypeId,
        /// The types of the fixed parameters, unless it has no prototype.
        params: Option<Vec<TypeId>>,
        /// Whether more arguments may follow.
        is_variadic: bool,
    },
}

/// How the bytes of a [base type](Type::Base) are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// As an integer in two's complement.
    Signed,
    /// As a natural number.
    Unsigned,
    /// As a character with a sign.
    SignedChar,
    /// As a character without one.
    UnsignedChar,
    /// As a truth value.
    Bool,
    /// As a float. A debugger tells the formats of 16 bytes apart by the type's name.
    Float,
    /// As two floats, the real part first.
    Complex,
}

/// What may be said of a type without changing its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Qualifier {
    /// `const`.
    Const,
    /// `volatile`.
    Volatile,
    /// `restrict`.
    Restrict,
    /// `_Atomic`.
    Atomic,
}

/// How many elements an [array](Type::Array) has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Length {
    /// This many.
    Fixed(u64),
    /// As many as this integer holds. It is a local of the function whose variable has the type.
    Variable(LocalId),
    /// It is not said.
    Unknown,
}

/// A member of a [record](Type::Record).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    name: Option<Name>,
    ty: TypeId,
    offset: u64,
    width: Option<u32>,
}

impl Member {
    /// A member that lies `offset` bytes into its record. One without a name is a record whose own
    /// members are reached directly.
    pub fn new(name: Option<Name>, ty: TypeId, offset: u64) -> Self {
        Self { name, ty, offset, width: None }
    }

    /// A bit-field of `width` bits, the lowest of which lies `offset` bits into its record.
    pub fn bit_field(name: impl Into<Name>, ty: TypeId, offset: u64, width: u32) -> Self {
        Self { name: Some(name.into()), ty, offset, width: Some(width) }
    }

    /// The name, if it has one.
    pub fn name(&self) -> Option<&Name> {
        self.name.as_ref()
    }

    /// The type.
    pub fn ty(&self) -> TypeId {
        self.ty
    }

    /// How far into its record it lies: in bits for a bit-field, and else in bytes.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// How many bits it has, if it is a bit-field.
    pub fn width(&self) -> Option<u32> {
        self.width
    }
}
