//! The builtins on floating and complex numbers: their constants, classes, signs and parts.

use altitude_base::{Conversion, Span, UnOp};
use altitude_hir::{Expr, StmtId};

use super::Value;
use super::calls::exactly;
use super::library::variant;
use crate::constant::Known;
use crate::report::{Checked, fail};
use crate::syntax::ast::{self, BinaryOp, Encoding, ExprId};
use crate::translator::Translator;
use crate::types::{Format, Int, Kind, Real, Ty};

/// Those that have a name for each real type.
pub(super) const SUFFIXED: [&str; 12] = [
    "inf", "huge_val", "nan", "nans", "fabs", "copysign", "creal", "cimag", "conj", "signbit",
    "isnan", "isinf",
];

/// Those that take any real type.
pub(super) const GENERIC: [&str; 11] = [
    "isfinite",
    "isinf_sign",
    "isnormal",
    "fpclassify",
    "isgreater",
    "isgreaterequal",
    "isless",
    "islessequal",
    "islessgreater",
    "isunordered",
    "complex",
];

impl Translator<'_> {
    /// The call of `__builtin_` and `name`, if that is one of them.
    pub(super) fn float_builtin(
        &mut self,
        name: &str,
        args: &[ExprId],
        span: Span,
    ) -> Checked<Option<Value>> {
        let suffixed = SUFFIXED.iter().find_map(|&stem| Some((stem, variant(name, stem)?)));
        let Some((stem, real)) =
            suffixed.or(GENERIC.contains(&name).then_some((name, Real::Double)))
        else {
            return Ok(None);
        };
        Ok(Some(match stem {
            "inf" | "huge_val" => self.real(f64::INFINITY, real.into(), span),
            "nan" | "nans" => {
                return self.nan(real, stem == "nans", exactly::<1>(args, span)?[0], span);
            }
            "fabs" | "copysign" => self.sign_builtin(stem == "copysign", real, args, span)?,
            "creal" | "cimag" | "conj" => {
                let ty = self.intern(Kind::Complex(real.into()));
                let value = self.coerced(exactly::<1>(args, span)?[0], ty)?;
                match stem {
                    "conj" => self.invert(UnOp::Not, value, span)?,
                    _ => self.complex_part(value, stem == "cimag", span)?,
                }
            }
            _ => {
                let values: Vec<_> =
                    args.iter().map(|&arg| self.rvalue(arg)).collect::<Checked<_>>()?;
                self.computing(&values, |this, steps| {
                    let values: Vec<_> =
                        values.iter().map(|&value| this.keep(value, steps)).collect();
                    this.generic_builtin(stem, &values, steps, span)
                })?
            }
        }))
    }

    /// A NaN whose payload is in a string literal. For any other, the library has a function.
    fn nan(
        &mut self,
        real: Real,
        signals: bool,
        text: ExprId,
        span: Span,
    ) -> Checked<Option<Value>> {
        let ast::Expr::String(Encoding::Bytes, text) = &self.ast.exprs[text].0 else {
            return Ok(None);
        };
        Ok(payload(text).map(|payload| {
            self.constant(Known::Bits(real.format().nan(signals, payload)), real.into(), span)
        }))
    }

    /// `fabs`, or if it `copies` a sign `copysign`. They change the sign bit alone, even that of a
    /// zero or a NaN.
    fn sign_builtin(
        &mut self,
        copies: bool,
        real: Real,
        args: &[ExprId],
        span: Span,
    ) -> Checked<Value> {
        let ty = real.into();
        let (magnitude, sign) = match copies {
            true => exactly(args, span).map(|[magnitude, sign]| (magnitude, Some(sign)))?,
            false => (exactly::<1>(args, span)?[0], None),
        };
        let (magnitude, sign) =
            (self.coerced(magnitude, ty)?, sign.map(|sign| self.coerced(sign, ty)).transpose()?);
        if real.format().is_long() {
            let bit = match sign {
                Some(sign) => self.long_real_sign(sign)?,
                None => self.integer(0, Int::Int, span),
            };
            return self.with_long_real_sign(magnitude, bit);
        }
        let Some(sign) = sign else {
            return Ok(self.node(Expr::Unary(UnOp::Absolute, magnitude.expr), ty, span));
        };
        let (int, sign_bit) = (word_for(real.format()), 1 << real.format().sign());
        let mut masked = |value: Value, mask| {
            let bits = self.node(Expr::Convert(Conversion::Bits, value.expr), int.into(), span);
            self.with_constant(BinaryOp::BitAnd, bits, mask, int)
        };
        let (magnitude, sign) = (masked(magnitude, sign_bit - 1)?, masked(sign, sign_bit)?);
        let bits = self.binary(BinaryOp::BitOr, magnitude, sign, span)?;
        Ok(self.node(Expr::Convert(Conversion::Bits, bits.expr), ty, span))
    }

    /// What `<math.h>` classifies and compares with. Each of `values` can be used many times.
    fn generic_builtin(
        &mut self,
        name: &str,
        values: &[Value],
        steps: &mut Vec<StmtId>,
        span: Span,
    ) -> Checked<Value> {
        use BinaryOp::*;
        let mut op = |op, a, b| self.binary(op, a, b, span);
        match (name, values) {
            ("isgreater", &[a, b]) => op(Gt, a, b),
            ("isgreaterequal", &[a, b]) => op(Ge, a, b),
            ("isless", &[a, b]) => op(Lt, a, b),
            ("islessequal", &[a, b]) => op(Le, a, b),
            ("islessgreater", &[a, b]) => {
                let (less, greater) = (op(Lt, a, b)?, op(Gt, a, b)?);
                op(BitOr, less, greater)
            }
            ("isunordered", &[a, b]) => {
                let (first, second) = (op(Ne, a, a)?, op(Ne, b, b)?);
                op(BitOr, first, second)
            }
            ("complex", &[real, imaginary])
                if real.ty.is(imaginary.ty) && self.types.format(real.ty).is_some() =>
            {
                let ty = self.intern(Kind::Complex(real.ty));
                self.assemble(ty, values, span)
            }
            ("fpclassify", &[if_nan, if_infinite, if_normal, if_subnormal, if_zero, x]) => {
                let classes = [
                    ("iszero", if_zero),
                    ("isnormal", if_normal),
                    ("isinf", if_infinite),
                    ("isnan", if_nan),
                ];
                classes.into_iter().try_fold(if_subnormal, |otherwise, (class, then)| {
                    let is_of_class = self.generic_builtin(class, &[x], steps, span)?;
                    self.select(
                        is_of_class,
                        |this| this.coerce(then, Ty::int()),
                        |this| this.coerce(otherwise, Ty::int()),
                    )
                })
            }
            (_, &[x]) if let Some(format) = self.types.format(x.ty) => {
                self.classify(name, x, format, steps)
            }
            _ => fail!(span, "this builtin does not take these arguments"),
        }
    }

    fn classify(
        &mut self,
        name: &str,
        x: Value,
        format: Format,
        steps: &mut Vec<StmtId>,
    ) -> Checked<Value> {
        use BinaryOp::*;
        let span = x.span;
        // `x below -bound`, joined with `x above bound`.
        let mut beside = |this: &mut Self, bound: Value, [above, join, below]: [BinaryOp; 3]| {
            let bound = this.keep(bound, steps);
            let opposite = this.invert(UnOp::Neg, bound, span)?;
            let (high, low) =
                (this.binary(above, x, bound, span)?, this.binary(below, x, opposite, span)?);
            this.binary(join, high, low, span)
        };
        let infinity = self.real(f64::INFINITY, x.ty, span);
        match name {
            "isnan" => self.binary(Ne, x, x, span),
            "iszero" => self.with_constant(Eq, x, 0, Int::Int),
            "isinf" => beside(self, infinity, [Eq, BitOr, Eq]),
            "isinf_sign" => beside(self, infinity, [Eq, Sub, Eq]),
            "isfinite" => beside(self, infinity, [Lt, BitAnd, Gt]),
            "isnormal" => {
                let least = self.constant(Known::Bits(format.smallest_normal()), x.ty, span);
                let (is_finite, is_sizable) = (
                    beside(self, infinity, [Lt, BitAnd, Gt])?,
                    beside(self, least, [Ge, BitOr, Le])?,
                );
                self.binary(BitAnd, is_finite, is_sizable, span)
            }
            "signbit" if format.is_long() => self.long_real_sign(x),
            "signbit" => {
                let bits = self.node(
                    Expr::Convert(Conversion::Bits, x.expr),
                    word_for(format).into(),
                    span,
                );
                let bit = self.with_constant(Shr, bits, format.sign() as i128, Int::Int)?;
                self.convert(bit, Ty::int())
            }
            _ => fail!(span, "this builtin does not take these arguments"),
        }
    }
}

/// The integer that holds the bits of a `format` that is not long.
fn word_for(format: Format) -> Int {
    if format == Format::Single { Int::Unsigned } else { Int::UnsignedLong }
}

/// The low bits of the number in `text`, which is written as for `strtol`. Its sign is dropped.
fn payload(text: &[u8]) -> Option<u128> {
    let (radix, digits) = match text.trim_ascii_start() {
        [b'+' | b'-', unsigned @ ..] | unsigned => match unsigned {
            [b'0', b'x' | b'X', digits @ ..] => (16, digits),
            [b'0', digits @ ..] => (8, digits),
            digits => (10, digits),
        },
    };
    digits.iter().try_fold(0u128, |value, &digit| {
        let digit = char::from(digit).to_digit(radix)?;
        Some(value.wrapping_mul(radix.into()).wrapping_add(digit.into()))
    })
}
