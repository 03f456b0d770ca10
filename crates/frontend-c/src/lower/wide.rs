//! `__int128`, as arithmetic on pairs of 64-bit halves.

use altitude_base::BinOp::{self, Add, And, Mul, Or, Shl, Shr, ShrUnsigned, Sub, Xor};
use altitude_base::Comparison::{self, Eq, Lt, LtUnsigned, Ne};
use altitude_base::{Conversion, Scalar, Span, Type, UnOp, eval};
use altitude_hir::{Builder, Expr, ExprId, Stmt, StmtId, TypeId};

use crate::constant::Known;
use crate::report::Checked;
use crate::translator::Translator;
use crate::types::{Int, Ty};
use crate::typing::Value;

const TWO_TO_THE_64: f64 = 18446744073709551616.0;

/// Two halves that can be read any number of times.
#[derive(Clone, Copy)]
struct Pair {
    low: ExprId,
    high: ExprId,
}

/// Writes straight-line code on halves, with each result in a temporary.
struct Halves<'b> {
    b: &'b mut Builder,
    half: TypeId,
    steps: Vec<StmtId>,
}

impl Translator<'_> {
    /// The value of type `ty` that `write` computes.
    fn on_halves(
        &mut self,
        ty: Ty,
        span: Span,
        write: impl FnOnce(&mut Halves<'_>, TypeId) -> ExprId,
    ) -> Value {
        let mut halves =
            Halves { half: self.types.hir(Ty::size()), b: self.b.at(span), steps: Vec::new() };
        let expr = write(&mut halves, self.types.hir(ty));
        let steps = halves.steps;
        self.after(steps, Value::new(expr, ty, span))
    }

    fn is_signed(&self, value: Value) -> bool {
        self.types.int(value.ty).is_some_and(Int::is_signed)
    }

    pub(crate) fn wide_constant(&mut self, constant: i128, ty: Ty, span: Span) -> Value {
        let value = self.on_halves(ty, span, |h, ty| {
            let pair = Pair { low: h.int(constant as i64), high: h.int((constant >> 64) as i64) };
            h.join(pair, ty)
        });
        self.unusual_constants.insert(value.expr, Known::Bits(constant as u128));
        value
    }

    /// A conversion between scalar types, of which at least one has 128 bits.
    pub(crate) fn convert_wide(&mut self, value: Value, to: Ty) -> Checked<Value> {
        let (span, is_signed) = (value.span, self.is_signed(value));
        if let (Some(constant), Some(int)) = (self.known_integer(value), self.types.int(to)) {
            return Ok(self.integer(int.wrap(constant), to, span));
        }
        let [from_real, to_real] = [value.ty, to].map(|ty| self.types.format(ty).is_some());
        if !self.types.is_wide(value.ty) {
            let is_signed = is_signed || self.types.target(value.ty).is_some();
            let narrow =
                self.convert(value, if from_real { Ty::double() } else { Ty::size() })?.expr;
            return Ok(self.on_halves(to, span, |h, ty| {
                let pair = if from_real { h.truncate(narrow) } else { h.extend(narrow, is_signed) };
                h.join(pair, ty)
            }));
        }
        let is_whole = self.types.is_wide(to) || to_real || to.is(Int::Bool);
        let (is_wide, through) = (self.types.is_wide(to), if is_whole { to } else { Ty::size() });
        let converted = self.on_halves(through, span, |h, ty| match h.split(value.expr) {
            pair if is_wide => h.join(pair, ty),
            pair if to_real => h.round(pair, is_signed, ty),
            pair if to.is(Int::Bool) => h.is_nonzero(pair),
            pair => pair.low,
        });
        self.convert(converted, to)
    }

    /// `left op right`, on operands of one 128-bit type.
    pub(crate) fn wide_arithmetic(
        &mut self,
        op: BinOp,
        left: Value,
        right: Value,
        span: Span,
    ) -> Value {
        if let (Some(a), Some(b)) = (self.known_integer(left), self.known_integer(right))
            && let Some(constant) = fold(op, a, b)
        {
            return self.wide_constant(constant, left.ty, span);
        }
        self.on_halves(left.ty, span, |h, ty| {
            let (a, b) = (h.split(left.expr), h.split(right.expr));
            let result = match op {
                Add => h.add(a, b),
                Sub => h.subtract(a, b),
                Mul => h.multiply(a, b),
                Shl | Shr | ShrUnsigned => h.shift(op, a, b.low),
                And | Or | Xor => h.each(op, a, b),
                _ => h.divide(op, a, b),
            };
            h.join(result, ty)
        })
    }

    pub(crate) fn wide_comparison(
        &mut self,
        test: Comparison,
        left: Value,
        right: Value,
        span: Span,
    ) -> Value {
        if let (Some(a), Some(b)) = (self.known_integer(left), self.known_integer(right)) {
            let order = if test.is_unsigned() { (a as u128).cmp(&(b as u128)) } else { a.cmp(&b) };
            // 0, 1 and 2 compare with 1 as `a` does with `b`, whether signed or not.
            let holds = eval::compare(test, Type::I64, (order as i64 + 1) as u64, 1);
            return self.integer(holds.into(), Int::Int, span);
        }
        let holds = self.on_halves(Int::Bool.into(), span, |h, _| {
            let (a, b) = (h.split(left.expr), h.split(right.expr));
            h.compare(test, a, b)
        });
        self.truth(holds.expr, span)
    }
}

fn fold(op: BinOp, a: i128, b: i128) -> Option<i128> {
    Some(match op {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        BinOp::Div => a.checked_div(b)?,
        BinOp::Rem => a.checked_rem(b)?,
        BinOp::DivUnsigned => (a as u128).checked_div(b as u128)? as i128,
        BinOp::RemUnsigned => (a as u128).checked_rem(b as u128)? as i128,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a.wrapping_shl(b as u32),
        Shr => a.wrapping_shr(b as u32),
        ShrUnsigned => (a as u128).wrapping_shr(b as u32) as i128,
        _ => return None,
    })
}

impl Halves<'_> {
    fn int(&mut self, value: i64) -> ExprId {
        self.b.int(value, self.half)
    }

    fn keep(&mut self, value: ExprId) -> ExprId {
        let temporary = self.b.temporary(self.b.ty(value));
        self.steps.push(self.b.stmt(Stmt::Declare(temporary, Some(value))));
        self.b.var(temporary)
    }

    fn set(&mut self, target: ExprId, value: ExprId) {
        let assignment = self.b.assign(target, value);
        self.steps.push(self.b.stmt(Stmt::Expr(assignment)));
    }

    fn op(&mut self, op: BinOp, left: ExprId, right: ExprId) -> ExprId {
        let value = self.b.binary(op, left, right);
        self.keep(value)
    }

    fn by(&mut self, op: BinOp, left: ExprId, right: i64) -> ExprId {
        let right = self.int(right);
        self.op(op, left, right)
    }

    /// 1 if `left test right`, else 0.
    fn flag(&mut self, test: Comparison, left: ExprId, right: ExprId) -> ExprId {
        let holds = self.b.compare(test, left, right);
        self.b.convert(holds, self.half)
    }

    fn choose(&mut self, test: ExprId, then: Pair, otherwise: Pair) -> Pair {
        let low = self.b.conditional(test, then.low, otherwise.low);
        let high = self.b.conditional(test, then.high, otherwise.high);
        Pair { low: self.keep(low), high: self.keep(high) }
    }

    fn split(&mut self, record: ExprId) -> Pair {
        let record = self.keep(record);
        let (low, high) = (self.b.field(record, 0), self.b.field(record, 1));
        Pair { low: self.keep(low), high: self.keep(high) }
    }

    fn join(&mut self, pair: Pair, ty: TypeId) -> ExprId {
        let temporary = self.b.temporary(ty);
        let record = self.b.var(temporary);
        for (position, half) in [pair.low, pair.high].into_iter().enumerate() {
            let field = self.b.field(record, position);
            self.set(field, half);
        }
        record
    }

    fn extend(&mut self, low: ExprId, is_signed: bool) -> Pair {
        let low = self.keep(low);
        Pair { low, high: if is_signed { self.by(Shr, low, 63) } else { self.int(0) } }
    }

    fn is_nonzero(&mut self, pair: Pair) -> ExprId {
        let (any, zero) = (self.op(Or, pair.low, pair.high), self.int(0));
        self.b.compare(Ne, any, zero)
    }

    fn each(&mut self, op: BinOp, a: Pair, b: Pair) -> Pair {
        Pair { low: self.op(op, a.low, b.low), high: self.op(op, a.high, b.high) }
    }

    fn add(&mut self, a: Pair, b: Pair) -> Pair {
        let sum = self.each(Add, a, b);
        let carry = self.flag(LtUnsigned, sum.low, a.low);
        Pair { high: self.op(Add, sum.high, carry), ..sum }
    }

    fn subtract(&mut self, a: Pair, b: Pair) -> Pair {
        let (difference, borrow) = (self.each(Sub, a, b), self.flag(LtUnsigned, a.low, b.low));
        Pair { high: self.op(Sub, difference.high, borrow), ..difference }
    }

    /// `pair` negated if `sign` is all ones, and as it is if `sign` is zero.
    fn signed(&mut self, pair: Pair, sign: ExprId) -> Pair {
        let mask = Pair { low: sign, high: sign };
        let flipped = self.each(Xor, pair, mask);
        self.subtract(flipped, mask)
    }

    /// The schoolbook method, with the halves as digits.
    fn multiply(&mut self, a: Pair, b: Pair) -> Pair {
        let carry = self.op(BinOp::MulHighUnsigned, a.low, b.low);
        let high = [(a.low, b.high), (a.high, b.low)]
            .into_iter()
            .fold(carry, |sum, (x, y)| self.multiply_add(x, y, sum));
        Pair { low: self.op(Mul, a.low, b.low), high }
    }

    fn multiply_add(&mut self, a: ExprId, b: ExprId, addend: ExprId) -> ExprId {
        let product = self.op(Mul, a, b);
        self.op(Add, product, addend)
    }

    /// Shifts of halves take their count modulo 64, so bit 6 of `count` picks between two cases.
    fn shift(&mut self, op: BinOp, pair: Pair, count: ExprId) -> Pair {
        // Bits leave the `source` half for the other.
        let (source, other, inward, back) = if op == Shl {
            (pair.low, pair.high, Shl, ShrUnsigned)
        } else {
            (pair.high, pair.low, ShrUnsigned, Shl)
        };
        let (moved, stayed) = (self.op(op, source, count), self.op(inward, other, count));
        // In two steps, since a shift by 64 would do nothing.
        let (crossing, rest) = (self.by(back, source, 1), self.by(Xor, count, 63));
        let crossing = self.op(back, crossing, rest);
        let merged = self.op(Or, stayed, crossing);
        let fill = if op == Shr { self.by(Shr, source, 63) } else { self.int(0) };
        let pair = |source, other| {
            if op == Shl {
                Pair { low: source, high: other }
            } else {
                Pair { low: other, high: source }
            }
        };
        let (far, zero) = (self.by(And, count, 64), self.int(0));
        let is_far = self.b.compare(Ne, far, zero);
        self.choose(is_far, pair(fill, moved), pair(moved, merged))
    }

    fn compare(&mut self, test: Comparison, a: Pair, b: Pair) -> ExprId {
        let is_tied = self.b.compare(Eq, a.high, b.high);
        let (by_low, by_high) =
            (self.b.compare(test.unsigned(), a.low, b.low), self.b.compare(test, a.high, b.high));
        self.b.conditional(is_tied, by_low, by_high)
    }

    /// Restoring division of the magnitudes, a bit at a time.
    fn divide(&mut self, op: BinOp, a: Pair, b: Pair) -> Pair {
        let [a_sign, b_sign] = [a, b]
            .map(|pair| if op.is_unsigned() { self.int(0) } else { self.by(Shr, pair.high, 63) });
        let (quotient, divisor) = (self.signed(a, a_sign), self.signed(b, b_sign));
        let (test, fine) = (self.is_nonzero(divisor), self.b.stmt(Stmt::Block(Vec::new())));
        let trap = self.b.stmt(Stmt::Trap("division by zero".into()));
        self.steps.push(self.b.stmt(Stmt::If { test, then: fine, otherwise: Some(trap) }));
        let (zero, bits) = (self.int(0), self.int(128));
        let (remainder, left) =
            (Pair { low: self.keep(zero), high: self.keep(zero) }, self.keep(bits));

        let before = std::mem::take(&mut self.steps);
        let incoming = Pair { low: self.by(ShrUnsigned, quotient.high, 63), high: zero };
        let (doubled, shifted) = (self.add(remainder, remainder), self.add(quotient, quotient));
        let trial = self.each(Or, doubled, incoming);
        // The remainder is at most the bits taken so far, so doubling it never overflows.
        let (fits, reduced) =
            (self.compare(Comparison::GeUnsigned, trial, divisor), self.subtract(trial, divisor));
        let (next, bit) = (self.choose(fits, reduced, trial), self.b.convert(fits, self.half));
        let (low, fewer) = (self.op(Or, shifted.low, bit), self.by(Sub, left, 1));
        let updates = [
            (remainder.low, next.low),
            (remainder.high, next.high),
            (quotient.low, low),
            (quotient.high, shifted.high),
            (left, fewer),
        ];
        for (target, value) in updates {
            self.set(target, value);
        }
        let body = Stmt::Block(std::mem::replace(&mut self.steps, before));
        let (body, test) = (self.b.stmt(body), self.b.compare(Ne, left, zero));
        self.steps.push(self.b.stmt(Stmt::DoWhile { body, test }));

        if matches!(op, BinOp::Rem | BinOp::RemUnsigned) {
            return self.signed(remainder, a_sign);
        }
        let sign = self.op(Xor, a_sign, b_sign);
        self.signed(quotient, sign)
    }

    /// The `double` `value`, rounded towards zero.
    fn truncate(&mut self, value: ExprId) -> Pair {
        let (value, ty) = (self.keep(value), self.b.ty(value));
        let (zero, scale) = (self.b.zero(ty), self.b.constant(TWO_TO_THE_64, ty));
        let (is_negative, opposite) =
            (self.b.compare(Lt, value, zero), self.b.unary(UnOp::Neg, value));
        let magnitude = self.b.conditional(is_negative, opposite, value);
        let upper = self.op(BinOp::Div, magnitude, scale);
        let high = self.b.convert(upper, self.half);
        let taken = self.b.convert(high, ty);
        let taken = self.op(Mul, taken, scale);
        let lower = self.op(Sub, magnitude, taken);
        let (low, one) = (self.b.convert(lower, self.half), self.b.convert(is_negative, self.half));
        let sign = self.b.unary(UnOp::Neg, one);
        self.signed(Pair { low, high }, sign)
    }

    /// The nearest value of the float type `ty`. The top 64 bits are converted, with their last
    /// set if any below is, so that they round as the whole would.
    fn round(&mut self, pair: Pair, is_signed: bool, ty: TypeId) -> ExprId {
        let (zero, width) = (self.int(0), self.int(64));
        let sign = if is_signed { self.by(Shr, pair.high, 63) } else { zero };
        let magnitude = self.signed(pair, sign);
        let unused = self.b.unary(UnOp::LeadingZeros, magnitude.high);
        let excess = self.op(Sub, width, unused);
        let top = self.shift(ShrUnsigned, magnitude, excess);
        let restored = self.shift(Shl, top, excess);
        let sticky = self.flag(Ne, restored.low, magnitude.low);
        let digits = self.op(Or, top.low, sticky);

        // ±2 to the power `excess`, from its bits.
        let double = self.b.types().plain(Type::F64);
        let (exponent, sign_bit) =
            (self.by(Add, excess, Scalar::from(1.0).signed() >> 52), self.by(Shl, sign, 63));
        let exponent = self.by(Shl, exponent, 52);
        let bits = self.op(Or, exponent, sign_bit);
        let scale = self.b.expr(Expr::Convert(Conversion::Bits, bits), double);
        let (digits, scale) = (self.b.convert(digits, ty), self.b.convert(scale, ty));
        self.op(Mul, digits, scale)
    }
}
