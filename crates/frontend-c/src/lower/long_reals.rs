//! `long double` and `_Float128`, which no scalar holds. The first is computed by the intrinsics
//! on extended floats, and the second by libgcc.

use std::cmp::Ordering;

use altitude_base::{BinOp, Comparison, Extended, Intrinsic, Span, UnOp};
use altitude_hir::{Expr, StmtId};

use crate::constant::Known;
use crate::report::Checked;
use crate::syntax::ast::BinaryOp;
use crate::translator::Translator;
use crate::types::{Format, Int, Ty};
use crate::typing::Value;

const TWO_TO_THE_63: f64 = 9223372036854775808.0;

impl Translator<'_> {
    fn format_of(&self, value: Value) -> Format {
        self.types.format(value.ty).expect("it is a real number")
    }

    /// The conversion of a constant between real types, or between one and an integer type.
    pub(crate) fn fold_conversion(&mut self, value: Value, to: Ty) -> Option<Value> {
        let (types, bits) = (&self.types, self.known_bits(value)?);
        let bits = match (types.format(value.ty), types.format(to)) {
            (Some(from), Some(to)) => from.convert(bits, to),
            (None, Some(to)) => {
                let int = types.int(value.ty)?;
                to.of_integer(int.wrap(bits as i128), int.is_signed())
            }
            (Some(from), None) => match types.int(to)? {
                Int::Bool => (from.compare(bits, 0) != Some(Ordering::Equal)).into(),
                int => from.truncate(bits, 8 * int.size() as usize, int.is_signed()) as u128,
            },
            (None, None) => return None,
        };
        Some(self.constant(Known::Bits(bits), to, value.span))
    }

    /// A conversion between arithmetic types that are not complex, of which at least one is long.
    pub(crate) fn convert_long_real(&mut self, value: Value, to: Ty) -> Checked<Value> {
        let span = value.span;
        match (self.types.format(value.ty), self.types.format(to)) {
            (Some(from), Some(target)) if from == target => Ok(Value { ty: to, ..value }),
            (Some(from), Some(Format::Quad)) => {
                self.call_library(&format!("__extend{}tf2", from.mode()), to, &[value], span)
            }
            (Some(Format::Quad), Some(target)) => {
                self.call_library(&format!("__trunctf{}2", target.mode()), to, &[value], span)
            }
            (Some(Format::Extended), Some(target)) => {
                let op =
                    if target == Format::Single { Extended::ToSingle } else { Extended::ToDouble };
                Ok(self.extended(op, &[value], to, span))
            }
            (Some(_), Some(_)) => {
                let double = self.convert(value, Ty::double())?;
                Ok(self.extended(Extended::FromDouble, &[double], to, span))
            }
            (None, _) => self.long_real_of_integer(value, to),
            (Some(_), None) if to.is(Int::Bool) => {
                let zero = self.real(0.0, value.ty, span);
                let differs = self.binary(BinaryOp::Ne, value, zero, span)?;
                self.convert(differs, to)
            }
            (Some(_), None) => {
                let whole =
                    self.truncate_long_real(value, self.types.int(to).unwrap_or(Int::Long))?;
                self.convert(whole, to)
            }
        }
    }

    fn long_real_of_integer(&mut self, value: Value, to: Ty) -> Checked<Value> {
        let (int, span) = (self.types.int(value.ty).unwrap_or(Int::Long), value.span);
        let format = self.types.format(to).expect("one of the two is real");
        if format == Format::Quad || int.size() == 16 {
            let (sign, wide) =
                if int.is_signed() { ("", Int::Wide) } else { ("un", Int::UnsignedWide) };
            let wide = self.convert(value, wide.into())?;
            return self.call_library(
                &format!("__float{sign}ti{}", format.mode()),
                to,
                &[wide],
                span,
            );
        }
        let (mut steps, signed) = (Vec::new(), self.convert(value, Int::Long.into())?);
        let signed = self.save(signed, &mut steps);
        let mut real = self.extended(Extended::FromInteger, &[signed], to, span);
        if !int.is_signed() && int.size() == 8 {
            // Read as signed, it may have lost 2⁶⁴. The sum is exact.
            let has_lost = self.with_constant(BinaryOp::Lt, signed, 0, Int::Long)?;
            let [lost, nothing] =
                [2.0 * TWO_TO_THE_63, 0.0].map(|amount| self.real(amount, Ty::double(), span));
            let amount = self.select(has_lost, |_| Ok(lost), |_| Ok(nothing))?;
            let sum = self.binary(BinaryOp::Add, real, amount, span)?;
            real = Value { ty: to, ..sum };
        }
        Ok(self.after(steps, real))
    }

    /// `value`, rounded towards zero to an integer type that holds all of `int`.
    fn truncate_long_real(&mut self, value: Value, int: Int) -> Checked<Value> {
        let (format, span, long) = (self.format_of(value), value.span, Int::Long.into());
        if format == Format::Quad || int.size() == 16 {
            let (sign, wide) =
                if int.is_signed() { ("", Int::Wide) } else { ("uns", Int::UnsignedWide) };
            return self.call_library(
                &format!("__fix{sign}{}ti", format.mode()),
                wide.into(),
                &[value],
                span,
            );
        } else if int.is_signed() || int.size() < 8 {
            return Ok(self.extended(Extended::ToInteger, &[value], long, span));
        }
        // From 2⁶³ up, that much is taken off first, and put back as the top bit.
        self.computing(&[value], |this, steps| {
            let half = this.real(TWO_TO_THE_63, value.ty, span);
            let [value, half] = [value, half].map(|operand| this.keep(operand, steps));
            let is_large = this.binary(BinaryOp::Ge, value, half, span)?;
            let large = |this: &mut Self| {
                let rest = this.binary(BinaryOp::Sub, value, half, span)?;
                let rest = this.extended(Extended::ToInteger, &[rest], long, span);
                this.with_constant(BinaryOp::BitXor, rest, i64::MIN.into(), Int::Long)
            };
            this.select(is_large, large, |this| {
                Ok(this.extended(Extended::ToInteger, &[value], long, span))
            })
        })
    }

    /// `left op right`, on operands of one long type.
    pub(crate) fn long_real_arithmetic(
        &mut self,
        op: BinOp,
        left: Value,
        right: Value,
        span: Span,
    ) -> Checked<Value> {
        let format = self.format_of(left);
        if let (Some(a), Some(b)) = (self.known_bits(left), self.known_bits(right)) {
            return Ok(self.constant(Known::Bits(format.fold(op, a, b)), left.ty, span));
        }
        let (extended, function) = match op {
            BinOp::Add => (Extended::Add, "__addtf3"),
            BinOp::Sub => (Extended::Sub, "__subtf3"),
            BinOp::Mul => (Extended::Mul, "__multf3"),
            _ => (Extended::Div, "__divtf3"),
        };
        match format {
            Format::Quad => self.call_library(function, left.ty, &[left, right], span),
            _ => Ok(self.extended(extended, &[left, right], left.ty, span)),
        }
    }

    pub(crate) fn long_real_comparison(
        &mut self,
        test: Comparison,
        left: Value,
        right: Value,
        span: Span,
    ) -> Checked<Value> {
        let format = self.format_of(left);
        let (asked, function, relation, holds): (_, _, _, fn(Ordering) -> bool) = match test {
            Comparison::Eq => (Extended::Equal, "__eqtf2", BinaryOp::Eq, Ordering::is_eq),
            Comparison::Lt => (Extended::Less, "__lttf2", BinaryOp::Lt, Ordering::is_lt),
            Comparison::Le => (Extended::LessOrEqual, "__letf2", BinaryOp::Le, Ordering::is_le),
            Comparison::Ne => {
                let equal = self.long_real_comparison(Comparison::Eq, left, right, span)?;
                let equal = self.test(equal)?;
                let differs = self.b.unary(UnOp::Not, equal);
                return Ok(self.truth(differs, span));
            }
            _ => {
                return self.computing(&[left, right], |this, steps| {
                    let has_effects = this.b.function().has_effects(right.expr);
                    let left = if has_effects { this.keep(left, steps) } else { left };
                    this.long_real_comparison(test.swapped(), right, left, span)
                });
            }
        };
        if let (Some(a), Some(b)) = (self.known_bits(left), self.known_bits(right)) {
            return Ok(self.integer(
                format.compare(a, b).is_some_and(holds).into(),
                Int::Int,
                span,
            ));
        } else if format == Format::Quad {
            let order = self.call_library(function, Ty::int(), &[left, right], span)?;
            return self.with_constant(relation, order, 0, Int::Int);
        }
        let result = self.extended(asked, &[left, right], Int::Bool.into(), span);
        Ok(self.truth(result.expr, span))
    }

    /// The result of `op`, of type `ty`. Those of its `operands` that are long go by address.
    fn extended(&mut self, op: Extended, operands: &[Value], ty: Ty, span: Span) -> Value {
        let result = self.types.is_long_real(ty).then(|| self.temporary(ty, span));
        let (mut steps, mut passed) =
            (Vec::new(), Vec::from_iter(result.map(|result| self.address(result).expr)));
        for (position, &operand) in operands.iter().enumerate() {
            let may_change = operands[position + 1..]
                .iter()
                .any(|later| self.b.function().has_effects(later.expr));
            passed.push(match self.types.is_long_real(operand.ty) {
                true => self.address_for_reading(operand, may_change, &mut steps).expr,
                false => operand.expr,
            });
        }
        let intrinsic = Expr::Intrinsic(Box::new(Intrinsic::Extended(op)), passed.into());
        let outcome = self.node(intrinsic, if result.is_some() { Ty::void() } else { ty }, span);
        steps.extend(result.map(|_| self.discard(outcome)));
        self.after(steps, result.unwrap_or(outcome))
    }

    /// A pointer to what `value` is once `steps` have run. That is a copy if the object itself
    /// `may_change`, or if there is none.
    fn address_for_reading(
        &mut self,
        mut value: Value,
        may_change: bool,
        steps: &mut Vec<StmtId>,
    ) -> Value {
        let mut is_temporary = false;
        while let Expr::Sequence(first, Some(result)) = *self.b.function().expr(value.expr) {
            steps.push(first);
            value.expr = result;
        }
        if let Expr::Var(variable) = *self.b.function().expr(value.expr) {
            is_temporary = self.b.function().variable(variable).name().is_none();
        }
        let is_object = self.b.function().expr(value.expr).is_place()
            && !self.b.function().has_effects(value.expr);
        let object = if is_object && (is_temporary || !may_change) {
            value
        } else {
            self.save(value, steps)
        };
        self.address(object)
    }

    /// 1 if the sign bit of the long real `value` is set, and else 0.
    pub(crate) fn long_real_sign(&mut self, value: Value) -> Checked<Value> {
        let sign = self.format_of(value).sign();
        if let Some(bits) = self.known_bits(value) {
            return Ok(self.integer((bits >> sign & 1) as i128, Int::Int, value.span));
        }
        let mut steps = Vec::new();
        let object = self.save(value, &mut steps);
        let top = self.part(object, Int::UnsignedShort.into(), sign as u64 / 16);
        let bit = self.with_constant(BinaryOp::Shr, top, 15, Int::Int)?;
        Ok(self.after(steps, bit))
    }

    /// The long real `value` with its sign bit replaced by `bit`, even if it is a zero or a NaN.
    pub(crate) fn with_long_real_sign(&mut self, value: Value, bit: Value) -> Checked<Value> {
        let sign = self.format_of(value).sign();
        if let (Some(bits), Some(bit)) = (self.known_bits(value), self.known_bits(bit)) {
            return Ok(self.constant(
                Known::Bits(bits & !(1 << sign) | bit << sign),
                value.ty,
                value.span,
            ));
        }
        let (mut steps, copy) = (Vec::new(), self.temporary(value.ty, value.span));
        self.set(copy, value, &mut steps)?;
        let top = self.part(copy, Int::UnsignedShort.into(), sign as u64 / 16);
        let (rest, bit) = (
            self.with_constant(BinaryOp::BitAnd, top, 0x7fff, Int::Int)?,
            self.with_constant(BinaryOp::Shl, bit, 15, Int::Int)?,
        );
        let changed = self.binary(BinaryOp::BitOr, rest, bit, value.span)?;
        let changed = self.convert(changed, top.ty)?;
        self.set(top, changed, &mut steps)?;
        Ok(self.after(steps, copy))
    }

    pub(crate) fn negate_long_real(&mut self, value: Value) -> Checked<Value> {
        self.computing(&[value], |this, steps| {
            let value = this.keep(value, steps);
            let sign = this.long_real_sign(value)?;
            let opposite = this.with_constant(BinaryOp::BitXor, sign, 1, Int::Int)?;
            this.with_long_real_sign(value, opposite)
        })
    }
}
