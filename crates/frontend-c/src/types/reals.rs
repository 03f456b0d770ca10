//! The real floating types, and arithmetic on their constants.

use std::cmp::Ordering;

use altitude_base::{BinOp, Type};
use altitude_hir::{self as hir, Field, TypeId};
use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

/// In the order of rank. Of those with one format, `_FloatN` outranks the standard type, and that
/// outranks `_FloatNx` (C23 H.4.2).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Real {
    Float,
    Float32,
    Float32x,
    Double,
    Float64,
    Float64x,
    LongDouble,
    Float128,
}

/// How the values of a real type are held. The last two are *long*: no scalar holds them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Format {
    Single,
    Double,
    Extended,
    Quad,
}

/// Each in that order, with its name, the suffix of its constants and functions, and its format.
const FACTS: [(Real, &str, &str, Format); 8] = [
    (Real::Float, "float", "f", Format::Single),
    (Real::Float32, "_Float32", "f32", Format::Single),
    (Real::Float32x, "_Float32x", "f32x", Format::Double),
    (Real::Double, "double", "", Format::Double),
    (Real::Float64, "_Float64", "f64", Format::Double),
    (Real::Float64x, "_Float64x", "f64x", Format::Extended),
    (Real::LongDouble, "long double", "l", Format::Extended),
    (Real::Float128, "_Float128", "f128", Format::Quad),
];

impl Real {
    pub(crate) fn all() -> impl Iterator<Item = Self> + Clone {
        FACTS.iter().map(|&(real, ..)| real)
    }

    pub(crate) fn with_suffix(suffix: &str) -> Option<Self> {
        Self::all()
            .find(|real| real.suffix() == suffix)
            .or((suffix == "q").then_some(Self::Float128))
    }

    pub(crate) fn name(self) -> &'static str {
        FACTS[self as usize].1
    }

    pub(crate) fn suffix(self) -> &'static str {
        FACTS[self as usize].2
    }

    pub(crate) fn format(self) -> Format {
        FACTS[self as usize].3
    }

    pub(super) fn hir(self, types: &mut hir::Types) -> TypeId {
        match self.format() {
            Format::Single => types.scalar(self.name(), Type::F32, true),
            Format::Double => types.scalar(self.name(), Type::F64, true),
            Format::Extended => types.extended(false),
            // It travels in one vector register.
            Format::Quad => {
                let record = types.declare_record(self.name());
                let bits = Field::new("bits", types.plain(Type::I64x2), 0);
                types.define_record_as(record, vec![bits], 16, 16);
                record
            }
        }
    }
}

/// `$body`, with `$float` as the name of the software float that has `$format`.
macro_rules! in_format {
    ($format:expr, $float:ident => $body:expr) => {
        match $format {
            Format::Single => {
                type $float = Single;
                $body
            }
            Format::Double => {
                type $float = Double;
                $body
            }
            Format::Extended => {
                type $float = X87DoubleExtended;
                $body
            }
            Format::Quad => {
                type $float = Quad;
                $body
            }
        }
    };
}

/// These work on the bits of constants.
impl Format {
    pub(crate) fn is_long(self) -> bool {
        self >= Self::Extended
    }

    /// What libgcc's names call it. For a complex number, the `f` becomes a `c`.
    pub(crate) fn mode(self) -> &'static str {
        ["sf", "df", "xf", "tf"][self as usize]
    }

    /// The position of the sign bit, which is the highest.
    pub(crate) fn sign(self) -> usize {
        in_format!(self, F => F::BITS - 1)
    }

    /// The decimal or hexadecimal `numeral`, correctly rounded.
    pub(crate) fn parse(self, numeral: &str) -> Option<u128> {
        // Rust's own conversions are quicker, but know no hexadecimal.
        let quick = match self {
            Self::Single => numeral.parse::<f32>().ok().map(|value| value.to_bits().into()),
            Self::Double => numeral.parse::<f64>().ok().map(|value| value.to_bits().into()),
            Self::Extended | Self::Quad => None,
        };
        quick.or_else(|| in_format!(self, F => numeral.parse::<F>().ok().map(F::to_bits)))
    }

    pub(crate) fn smallest_normal(self) -> u128 {
        in_format!(self, F => F::smallest_normalized().to_bits())
    }

    /// A NaN with as many of the low bits of `payload` as fit.
    pub(crate) fn nan(self, signals: bool, payload: u128) -> u128 {
        in_format!(self, F => if signals { F::snan(Some(payload)) } else { F::qnan(Some(payload)) }.to_bits())
    }

    /// The number `bits` in the format that holds every number exactly.
    fn widened(self, bits: u128) -> Quad {
        in_format!(self, F => F::from_bits(bits).convert(&mut false).value)
    }

    /// The number `bits`, rounded to the format `to`.
    pub(crate) fn convert(self, bits: u128, to: Self) -> u128 {
        if self == to {
            return bits;
        }
        in_format!(to, F => FloatConvert::<F>::convert(self.widened(bits), &mut false).value.to_bits())
    }

    /// The nearest number to `integer`.
    pub(crate) fn of_integer(self, integer: i128, is_signed: bool) -> u128 {
        in_format!(self, F => if is_signed { F::from_i128(integer) } else { F::from_u128(integer as u128) }.value.to_bits())
    }

    /// The nearest integer of `width` bits towards zero.
    pub(crate) fn truncate(self, bits: u128, width: usize, is_signed: bool) -> i128 {
        let number = self.widened(bits);
        if is_signed { number.to_i128(width).value } else { number.to_u128(width).value as i128 }
    }

    pub(crate) fn compare(self, a: u128, b: u128) -> Option<Ordering> {
        self.widened(a).partial_cmp(&self.widened(b))
    }

    /// `a op b`, for the four operators of arithmetic.
    pub(crate) fn fold(self, op: BinOp, a: u128, b: u128) -> u128 {
        in_format!(self, F => {
            let (a, b) = (F::from_bits(a), F::from_bits(b));
            let result = match op {
                BinOp::Add => a + b,
                BinOp::Sub => a - b,
                BinOp::Mul => a * b,
                _ => a / b,
            };
            result.value.to_bits()
        })
    }
}
