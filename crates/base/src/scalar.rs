//! The types and values that fit in a register.

use std::fmt;

/// The type of a scalar. Integers have no sign: signedness belongs to the operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Type {
    /// `true` or `false`; in memory, a byte that is 1 or 0.
    Bool,
    /// An 8-bit integer.
    I8,
    /// A 16-bit integer.
    I16,
    /// A 32-bit integer.
    I32,
    /// A 64-bit integer.
    I64,
    /// An IEEE 754 single.
    F32,
    /// An IEEE 754 double.
    F64,
    /// An address: 64 bits on every target.
    Ptr,
}

impl Type {
    /// Every type.
    pub const ALL: &[Self] =
        &[Self::Bool, Self::I8, Self::I16, Self::I32, Self::I64, Self::F32, Self::F64, Self::Ptr];

    /// The size in memory, in bytes, which is also the natural alignment.
    #[inline]
    pub const fn size(self) -> u32 {
        match self {
            Self::Bool | Self::I8 => 1,
            Self::I16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 | Self::Ptr => 8,
        }
    }

    /// The size in memory, in bits.
    #[inline]
    pub const fn bits(self) -> u32 {
        self.size() * 8
    }

    /// Whether this is one of `i8` to `i64`.
    #[inline]
    pub const fn is_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// Whether this is `f32` or `f64`.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// The name in IR text.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::I8 => "i8",
            Self::I16 => "i16",
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::Ptr => "ptr",
        }
    }

    /// The *word* that stands for the low bits of `bits` as a value of this type.
    ///
    /// Evaluation works on words: 64 bits, with integers sign-extended and all else
    /// zero-extended. Each value has one word, and words order as their integers do, whether
    /// read as signed or as unsigned.
    #[inline]
    pub const fn wrap(self, bits: u64) -> u64 {
        match self {
            Self::Bool => bits & 1,
            Self::I8 => bits as i8 as u64,
            Self::I16 => bits as i16 as u64,
            Self::I32 => bits as i32 as u64,
            Self::F32 => bits as u32 as u64,
            Self::I64 | Self::F64 | Self::Ptr => bits,
        }
    }

    /// A word of this type, read as an unsigned number.
    #[inline]
    pub const fn unsigned(self, word: u64) -> u64 {
        word & (u64::MAX >> (64 - self.bits()))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A value with its type. Equality is that of the bits, so a NaN equals itself and 0.0 is not -0.0.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
// Instructions hold their constants in place: packing makes one 12 bytes, not 16.
#[repr(Rust, packed(4))]
pub struct Scalar {
    word: u64,
    ty: Type,
}

impl Scalar {
    /// The value of type `ty` with the low bits of `bits`.
    #[inline]
    pub const fn from_bits(ty: Type, bits: u64) -> Self {
        Self { word: ty.wrap(bits), ty }
    }

    /// `value`, wrapped into the integer type `ty`.
    #[inline]
    pub const fn int(ty: Type, value: i64) -> Self {
        Self::from_bits(ty, value as u64)
    }

    /// `value`, rounded to the float type `ty`.
    #[inline]
    pub fn float(ty: Type, value: f64) -> Self {
        if ty == Type::F32 { (value as f32).into() } else { value.into() }
    }

    /// Zero, `false` or the null pointer.
    pub const fn zero(ty: Type) -> Self {
        Self { word: 0, ty }
    }

    /// The type.
    #[inline]
    pub const fn ty(self) -> Type {
        self.ty
    }

    /// The value as a word: see [`Type::wrap`].
    #[inline]
    pub const fn word(self) -> u64 {
        self.word
    }

    /// An integer, read as signed.
    #[inline]
    pub const fn signed(self) -> i64 {
        self.word as i64
    }

    /// An integer, read as unsigned.
    #[inline]
    pub const fn unsigned(self) -> u64 {
        self.ty.unsigned(self.word)
    }

    /// A float of either width, exactly.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self.ty {
            Type::F32 => f32::from_bits(self.word as u32).into(),
            _ => f64::from_bits(self.word),
        }
    }
}

impl From<bool> for Scalar {
    fn from(value: bool) -> Self {
        Self::from_bits(Type::Bool, value.into())
    }
}

impl From<i32> for Scalar {
    fn from(value: i32) -> Self {
        Self::int(Type::I32, value.into())
    }
}

impl From<i64> for Scalar {
    fn from(value: i64) -> Self {
        Self::int(Type::I64, value)
    }
}

impl From<f32> for Scalar {
    fn from(value: f32) -> Self {
        Self::from_bits(Type::F32, value.to_bits().into())
    }
}

impl From<f64> for Scalar {
    fn from(value: f64) -> Self {
        Self::from_bits(Type::F64, value.to_bits())
    }
}

/// The value without its type: `-3`, `2.5`, `true`, `null`.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ty {
            Type::Bool => write!(f, "{}", self.word() != 0),
            Type::F32 => write!(f, "{:?}", self.to_f64() as f32),
            Type::F64 => write!(f, "{:?}", self.to_f64()),
            Type::Ptr if self.word() == 0 => f.write_str("null"),
            _ => write!(f, "{}", self.signed()),
        }
    }
}

impl fmt::Debug for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}: {}", self.ty)
    }
}
