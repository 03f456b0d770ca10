//! The types and values that fit in a register.

use std::fmt;

/// The type of a scalar, or of a vector of 128 or 256 bits. Integers have no sign: signedness
/// belongs to the operation.
///
/// A vector is a row of *lanes*, and an operator works on each as on a scalar. It stays within its
/// function: it is never a parameter, a result or a constant.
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
    /// 16 lanes of `i8`.
    I8x16,
    /// 8 lanes of `i16`.
    I16x8,
    /// 4 lanes of `i32`.
    I32x4,
    /// 2 lanes of `i64`.
    I64x2,
    /// 4 lanes of `f32`.
    F32x4,
    /// 2 lanes of `f64`.
    F64x2,
    /// 32 lanes of `i8`.
    I8x32,
    /// 16 lanes of `i16`.
    I16x16,
    /// 8 lanes of `i32`.
    I32x8,
    /// 4 lanes of `i64`.
    I64x4,
    /// 8 lanes of `f32`.
    F32x8,
    /// 4 lanes of `f64`.
    F64x4,
}

impl Type {
    /// Every type.
    pub const ALL: &[Self] = {
        use Type::*;
        &[
            Bool, I8, I16, I32, I64, F32, F64, Ptr, I8x16, I16x8, I32x4, I64x2, F32x4, F64x2,
            I8x32, I16x16, I32x8, I64x4, F32x8, F64x4,
        ]
    };

    /// Every type that is not a vector.
    pub const SCALARS: &[Self] = Self::ALL.split_at(Self::I8x16 as usize).0;

    /// Every vector type.
    pub const VECTORS: &[Self] = Self::ALL.split_at(Self::I8x16 as usize).1;

    /// The size in memory, in bytes, which is also the natural alignment.
    #[inline]
    pub const fn size(self) -> u32 {
        match self {
            Self::Bool | Self::I8 => 1,
            Self::I16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 | Self::Ptr => 8,
            Self::I8x16 | Self::I16x8 | Self::I32x4 | Self::I64x2 | Self::F32x4 | Self::F64x2 => 16,
            Self::I8x32 | Self::I16x16 | Self::I32x8 | Self::I64x4 | Self::F32x8 | Self::F64x4 => {
                32
            }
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

    /// Whether it has more than one lane.
    #[inline]
    pub const fn is_vector(self) -> bool {
        self.lanes() > 1
    }

    /// The type of each lane. A scalar is its own only lane.
    #[inline]
    pub const fn lane(self) -> Self {
        match self {
            Self::I8x16 | Self::I8x32 => Self::I8,
            Self::I16x8 | Self::I16x16 => Self::I16,
            Self::I32x4 | Self::I32x8 => Self::I32,
            Self::I64x2 | Self::I64x4 => Self::I64,
            Self::F32x4 | Self::F32x8 => Self::F32,
            Self::F64x2 | Self::F64x4 => Self::F64,
            _ => self,
        }
    }

    /// How many lanes it has.
    #[inline]
    pub const fn lanes(self) -> u32 {
        self.size() / self.lane().size()
    }

    /// The vector of 128 bits with lanes of this type, if this is a number.
    pub fn vector(self) -> Option<Self> {
        self.vector_of(128)
    }

    /// The vector of so many `bits` with lanes of this type, if there is one.
    pub fn vector_of(self, bits: u32) -> Option<Self> {
        Self::VECTORS.iter().copied().find(|vector| (vector.lane(), vector.bits()) == (self, bits))
    }

    /// What a comparison of two such values gives. For scalars it is `bool`. For vectors it is a
    /// *mask*: as many integer lanes, each all ones or all zeros.
    #[inline]
    pub const fn truth(self) -> Self {
        match self {
            Self::F32x4 => Self::I32x4,
            Self::F64x2 => Self::I64x2,
            Self::F32x8 => Self::I32x8,
            Self::F64x4 => Self::I64x4,
            _ if self.is_vector() => self,
            _ => Self::Bool,
        }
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
            Self::I8x16 => "i8x16",
            Self::I16x8 => "i16x8",
            Self::I32x4 => "i32x4",
            Self::I64x2 => "i64x2",
            Self::F32x4 => "f32x4",
            Self::F64x2 => "f64x2",
            Self::I8x32 => "i8x32",
            Self::I16x16 => "i16x16",
            Self::I32x8 => "i32x8",
            Self::I64x4 => "i64x4",
            Self::F32x8 => "f32x8",
            Self::F64x4 => "f64x4",
        }
    }

    /// The *word* that stands for the low bits of `bits` as a scalar of this type.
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
            _ => bits,
        }
    }

    /// A word of this scalar type, read as an unsigned number.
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

    /// `value`, wrapped into the integer type `ty`, or rounded to the float type.
    #[inline]
    pub const fn int(ty: Type, value: i64) -> Self {
        let bits = match ty {
            Type::F32 => (value as f32).to_bits() as u64,
            Type::F64 => (value as f64).to_bits(),
            _ => value as u64,
        };
        Self::from_bits(ty, bits)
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

    /// The float to multiply by instead of dividing by this one, with no change in any result.
    /// A power of two has one.
    pub fn exact_reciprocal(self) -> Option<Self> {
        let value = self.to_f64();
        let is_power = value.to_bits() << 12 == 0 && (1e-30..1e30).contains(&value.abs());
        (self.ty.is_float() && is_power).then(|| Self::float(self.ty, value.recip()))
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
