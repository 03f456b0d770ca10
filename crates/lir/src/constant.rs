//! Operands that never change during a call.

use altitude_base::{Name, Scalar, Symbol, Type, define_id};

define_id! {
    /// A [`Slot`] of a function.
    pub struct SlotId = "slot";
}

/// A value that is known before the function's first instruction runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Constant {
    /// A number, a bool or a null pointer.
    Scalar(Scalar),
    /// The address of a function or a global.
    Symbol(Symbol),
    /// The address of a slot of this call.
    Slot(SlotId),
    /// A value that the program may copy, but must not depend on. Interpreters make it zero,
    /// unless their host has another filler.
    Undef(Type),
}

/// Memory that lives as long as a call: an array, a record, or a variable whose address is taken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    name: Option<Name>,
    size: u64,
    align: u32,
}

impl Constant {
    /// The type.
    #[inline]
    pub fn ty(self) -> Type {
        match self {
            Self::Scalar(value) => value.ty(),
            Self::Symbol(_) | Self::Slot(_) => Type::Ptr,
            Self::Undef(ty) => ty,
        }
    }

    /// The value, if it is one that can be computed with.
    #[inline]
    pub fn scalar(self) -> Option<Scalar> {
        if let Self::Scalar(value) = self { Some(value) } else { None }
    }
}

impl<T: Into<Scalar>> From<T> for Constant {
    fn from(value: T) -> Self {
        Self::Scalar(value.into())
    }
}

impl Slot {
    /// `size` bytes, aligned to `align`, which hold nothing that may be read until it is written.
    pub fn new(name: Option<Name>, size: u64, align: u32) -> Self {
        Self { name, size, align }
    }

    /// The name of the variable it holds.
    pub fn name(&self) -> Option<&Name> {
        self.name.as_ref()
    }

    /// The size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The alignment in bytes.
    pub fn align(&self) -> u32 {
        self.align
    }
}
