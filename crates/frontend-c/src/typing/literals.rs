//! Constants and string literals.

use altitude_base::Span;
use altitude_hir::Expr;

use super::Value;
use crate::constant::Known;
use crate::report::Checked;
use crate::syntax::ast::{Encoding, Float, Integer};
use crate::translator::Translator;
use crate::types::{Format, Int, Kind, Length, Ty, Types};

impl Encoding {
    /// The type of a code unit.
    pub(crate) fn unit(self, types: &Types) -> Int {
        match self {
            Self::Bytes => types.char,
            Self::Utf16 => Int::UnsignedShort,
            Self::Utf32 => Int::Unsigned,
            Self::Wide => Int::Int,
        }
    }
}

impl Translator<'_> {
    /// The constant `value`, wrapped into the integer type `ty`.
    pub(crate) fn integer(&mut self, value: i128, ty: impl Into<Ty>, span: Span) -> Value {
        let ty = ty.into();
        if self.types.is_wide(ty) {
            return self.wide_constant(value, ty, span);
        }
        Value::new(self.b.at(span).int(value as i64, self.types.hir(ty)), ty, span)
    }

    /// The constant `value`, rounded to the real type `ty`.
    pub(crate) fn real(&mut self, value: f64, ty: Ty, span: Span) -> Value {
        let format = self.types.format(ty).expect("it is a real type");
        self.constant(Known::Bits(Format::Double.convert(value.to_bits().into(), format)), ty, span)
    }

    /// The first type that holds the value, of those that the suffix and the base allow.
    pub(super) fn integer_literal(&mut self, literal: Integer, span: Span) -> Checked<Value> {
        let allowed = |int: &Int| {
            if int.is_signed() {
                !literal.is_unsigned
            } else {
                literal.is_unsigned || !literal.is_decimal
            }
        };
        let least = [Int::Int, Int::Long, Int::LongLong][usize::from(literal.longs)];
        let mut candidates =
            Int::all().filter(|int| (least..Int::Wide).contains(int)).filter(allowed);
        let int = candidates.find(|int| int.holds(literal.value.into())).unwrap_or(Int::Wide);
        let value = self.integer(literal.value.into(), int, span);
        if literal.is_imaginary { self.imaginary(value) } else { Ok(value) }
    }

    pub(super) fn float_literal(&mut self, literal: Float, span: Span) -> Checked<Value> {
        let Some((real, bits)) = literal.value else {
            let ty = self.intern(Kind::Exotic("_Float16", 2));
            return self.refuse("a constant of this floating type", ty, span);
        };
        let value = self.constant(Known::Bits(bits), real.into(), span);
        if literal.is_imaginary { self.imaginary(value) } else { Ok(value) }
    }

    /// A character constant of one byte has the value of a `char`.
    pub(super) fn character(&mut self, encoding: Encoding, value: i64, span: Span) -> Value {
        match encoding {
            Encoding::Bytes if i8::try_from(value).is_ok() => {
                self.integer(self.types.char.wrap(value.into()), Int::Int, span)
            }
            Encoding::Bytes => self.integer(value.into(), Int::Int, span),
            _ => self.integer(value.into(), encoding.unit(&self.types), span),
        }
    }

    pub(super) fn string_literal(&mut self, encoding: Encoding, units: &[u8], span: Span) -> Value {
        let unit = encoding.unit(&self.types);
        let ty = self
            .intern(Kind::Array(unit.into(), Length::Fixed(units.len() as u64 / unit.size() + 1)));
        if !self.is_evaluated() {
            return self.lvalue(Expr::Previous, ty, span);
        }
        let global = self.entities.string(units, ty, span, &self.types, &mut self.b);
        self.lvalue(Expr::Global(global), ty, span)
    }
}
