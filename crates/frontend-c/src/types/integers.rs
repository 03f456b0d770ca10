//! The integer types of LP64.

use altitude_base::Type;
use altitude_hir::{self as hir, Field, TypeId};

/// In the order of rank, each signed type before its unsigned one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Int {
    Bool,
    Char,
    /// `char` under `-funsigned-char`.
    UnsignedPlainChar,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    #[expect(clippy::enum_variant_names, reason = "that is what C calls it")]
    Int,
    Unsigned,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    Wide,
    UnsignedWide,
}

/// Each in that order, with its name, its size, and whether it is signed.
const FACTS: [(Int, &str, u64, bool); 15] = [
    (Int::Bool, "_Bool", 1, false),
    (Int::Char, "char", 1, true),
    (Int::UnsignedPlainChar, "char", 1, false),
    (Int::SignedChar, "signed char", 1, true),
    (Int::UnsignedChar, "unsigned char", 1, false),
    (Int::Short, "short", 2, true),
    (Int::UnsignedShort, "unsigned short", 2, false),
    (Int::Int, "int", 4, true),
    (Int::Unsigned, "unsigned", 4, false),
    (Int::Long, "long", 8, true),
    (Int::UnsignedLong, "unsigned long", 8, false),
    (Int::LongLong, "long long", 8, true),
    (Int::UnsignedLongLong, "unsigned long long", 8, false),
    (Int::Wide, "__int128", 16, true),
    (Int::UnsignedWide, "unsigned __int128", 16, false),
];

impl Int {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        FACTS.iter().map(|&(int, ..)| int)
    }

    /// The type of least rank with this size and sign, other than `_Bool` and plain `char`.
    pub(crate) fn sized(size: u64, is_signed: bool) -> Option<Self> {
        Self::all().find(|&int| {
            int >= Self::SignedChar && int.size() == size && int.is_signed() == is_signed
        })
    }

    pub(crate) fn name(self) -> &'static str {
        FACTS[self as usize].1
    }

    pub(crate) fn size(self) -> u64 {
        FACTS[self as usize].2
    }

    pub(crate) fn is_signed(self) -> bool {
        FACTS[self as usize].3
    }

    /// `value`, wrapped into this type. An `unsigned __int128` keeps its bits.
    pub(crate) fn wrap(self, value: i128) -> i128 {
        let spare = 128 - 8 * self.size();
        match self {
            Self::Bool => (value != 0).into(),
            _ if self.is_signed() => value << spare >> spare,
            _ => ((value as u128) << spare >> spare) as i128,
        }
    }

    pub(crate) fn holds(self, value: i128) -> bool {
        self.wrap(value) == value
    }

    /// The integer promotions.
    pub(crate) fn promoted(self) -> Self {
        self.max(Self::Int)
    }

    /// The usual arithmetic conversions.
    pub(crate) fn common(self, other: Self) -> Self {
        let (low, high) = (self.min(other).promoted(), self.max(other).promoted());
        // Only `long long` outranks an unsigned type that it cannot hold.
        if (low, high) == (Self::UnsignedLong, Self::LongLong) {
            Self::UnsignedLongLong
        } else {
            high
        }
    }

    /// 128 bits are a record of two halves, the low one first.
    pub(super) fn hir(self, types: &mut hir::Types) -> TypeId {
        let repr = match (self, self.size()) {
            (Self::Bool, _) => return types.plain(Type::Bool),
            (_, 1) => Type::I8,
            (_, 2) => Type::I16,
            (_, 4) => Type::I32,
            (_, 8) => Type::I64,
            _ => {
                let (pair, half) =
                    (types.declare_record(self.name()), Self::UnsignedLong.hir(types));
                let halves = vec![Field::new("low", half, 0), Field::new("high", half, 8)];
                types.define_record_as(pair, halves, 16, 16);
                return pair;
            }
        };
        types.scalar(self.name(), repr, self.is_signed())
    }
}
