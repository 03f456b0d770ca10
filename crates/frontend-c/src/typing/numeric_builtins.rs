//! The builtins that compute with integers, as a few operations in line.

use altitude_base::{BinOp, Mode, Span, UnOp};
use altitude_hir::{Expr, StmtId};

use super::Value;
use super::calls::exactly;
use crate::report::{Checked, fail};
use crate::syntax::ast::BinaryOp::{self, *};
use crate::syntax::ast::ExprId;
use crate::translator::Translator;
use crate::types::{Int, Ty};

const COUNTS: [&str; 6] = ["clz", "ctz", "clrsb", "ffs", "popcount", "parity"];
const CHECKED: [(&str, BinaryOp); 3] = [("add", Add), ("sub", Sub), ("mul", Mul)];
/// What a name ends in for `int`, `long` and `long long`.
const LONGS: [&str; 3] = ["", "l", "ll"];

pub(super) fn names() -> impl Iterator<Item = String> {
    let counts = COUNTS.into_iter().flat_map(|stem| LONGS.map(|longs| format!("{stem}{longs}")));
    let checks = CHECKED.into_iter().flat_map(|(stem, _)| {
        let typed = LONGS
            .into_iter()
            .flat_map(move |longs| ["s", "u"].map(|sign| format!("{sign}{stem}{longs}_overflow")));
        typed.chain([format!("{stem}_overflow"), format!("{stem}_overflow_p")])
    });
    counts.chain(checks).chain([16, 32, 64, 128].map(|bits| format!("bswap{bits}")))
}

/// The type whose absolute value the function `name` takes, if it is `abs` or one of its kin.
pub(super) fn absolute(name: &str) -> Option<Int> {
    match name {
        "abs" => Some(Int::Int),
        "labs" | "imaxabs" => Some(Int::Long),
        "llabs" => Some(Int::LongLong),
        _ => None,
    }
}

impl Translator<'_> {
    /// The call of `__builtin_` and `name`, if that is one of them.
    pub(super) fn numeric_builtin(
        &mut self,
        name: &str,
        args: &[ExprId],
        span: Span,
    ) -> Checked<Option<Value>> {
        let int_for = |longs: &str, is_signed| {
            LONGS
                .contains(&longs)
                .then(|| Int::sized(if longs.is_empty() { 4 } else { 8 }, is_signed))
                .flatten()
        };
        let count = COUNTS
            .into_iter()
            .find_map(|stem| Some((stem, int_for(name.strip_prefix(stem)?, false)?)));
        let swap = name
            .strip_prefix("bswap")
            .and_then(|bits| Int::sized(bits.parse::<u64>().ok()? / 8, false))
            .map(|int| ("bswap", int));
        // GCC never calls the library for these, so a library may define them by the builtin.
        let absolute = absolute(name).map(|int| ("abs", int));
        if let Some((stem, int)) = count.or(swap).or(absolute) {
            let operand = self.coerced(exactly::<1>(args, span)?[0], int.into())?;
            return self
                .computing(&[operand], |this, steps| {
                    let operand = this.keep(operand, steps);
                    this.bit_builtin(stem, Value { span, ..operand })
                })
                .map(Some);
        }
        let Some((operation, ending @ ("" | "_p"))) = name.split_once("_overflow") else {
            return Ok(None);
        };
        let Some((op, (sign, longs))) =
            CHECKED.into_iter().find_map(|(word, op)| Some((op, operation.split_once(word)?)))
        else {
            return Ok(None);
        };
        match (sign, longs, ending) {
            ("", "", _) => self.overflow_builtin(op, None, ending.is_empty(), args, span).map(Some),
            ("s" | "u", _, "") if let Some(int) = int_for(longs, sign == "s") => {
                self.overflow_builtin(op, Some(int), true, args, span).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// `clz`, `popcount`, `bswap` and their kin, on an `operand` that can be used many times.
    fn bit_builtin(&mut self, stem: &str, operand: Value) -> Checked<Value> {
        let (ty, span) = (operand.ty, operand.span);
        let counted = |this: &mut Self, op, operand: Value| {
            let count = this.node(Expr::Unary(op, operand.expr), ty, span);
            this.convert(count, Ty::int())
        };
        match stem {
            "abs" => self.magnitude(operand),
            "bswap" if self.types.is_wide(ty) => {
                let high = self.with_constant(Shr, operand, 64, Int::Int)?;
                let mut swapped = |half| {
                    let half = self.convert(half, Int::UnsignedLong.into())?;
                    let half = self.bit_builtin(stem, half)?;
                    self.convert(half, ty)
                };
                let (low, high) = (swapped(high)?, swapped(operand)?);
                let high = self.with_constant(Shl, high, 64, Int::Int)?;
                self.binary(BitOr, high, low, span)
            }
            "bswap" => Ok(self.node(Expr::Unary(UnOp::SwapBytes, operand.expr), ty, span)),
            "clz" => counted(self, UnOp::LeadingZeros, operand),
            "ctz" => counted(self, UnOp::TrailingZeros, operand),
            "popcount" => counted(self, UnOp::CountOnes, operand),
            "parity" => counted(self, UnOp::CountOnes, operand)
                .and_then(|ones| self.with_constant(BitAnd, ones, 1, Int::Int)),
            "ffs" => {
                let zeros = counted(self, UnOp::TrailingZeros, operand)?;
                self.select(
                    operand,
                    |this| this.with_constant(Add, zeros, 1, Int::Int),
                    |this| Ok(this.integer(0, Int::Int, span)),
                )
            }
            // A bit that repeats the one above it gives a zero here, and the last bit never does.
            _ => {
                let doubled = self.with_constant(Shl, operand, 1, Int::Int)?;
                let changes = self.binary(BitXor, operand, doubled, span)?;
                let changes = self.with_constant(BitOr, changes, 1, Int::Int)?;
                counted(self, UnOp::LeadingZeros, changes)
            }
        }
    }

    /// Whether the exact result of `op` fits the type of the third argument. If it `stores`, that
    /// argument points to where the result goes. The operands may be `forced` to a type first.
    fn overflow_builtin(
        &mut self,
        op: BinaryOp,
        forced: Option<Int>,
        stores: bool,
        args: &[ExprId],
        span: Span,
    ) -> Checked<Value> {
        let [left, right, third] = exactly(args, span)?;
        let mut operand = |id| match forced {
            Some(int) => self.coerced(id, int.into()),
            None => self.rvalue(id),
        };
        let (left, right, third) = (operand(left)?, operand(right)?, self.expression(third)?);
        if third.bits.is_some() {
            return self.refuse("an overflow check for a bit-field", Int::Bool.into(), span);
        }
        let third = self.load(third)?;
        let ty = if stores { self.follow(third, span)?.ty.unqualified() } else { third.ty };
        if ![left.ty, right.ty, ty].iter().all(|&ty| self.types.is_integer(ty)) {
            return fail!(span, "this builtin works on integers");
        }
        // The value of a third argument that gives only a type does not keep the result from being a constant.
        let matters = stores || self.b.function().has_effects(third.expr);
        self.computing(&[left, right, if matters { third } else { left }], |this, steps| {
            let (left, right) = (this.keep(left, steps), this.keep(right, steps));
            let third = this.keep(third, steps);
            let is_wide = [left.ty, right.ty, ty].iter().any(|&ty| this.types.is_wide(ty));
            let (kept, overflows) = if is_wide {
                this.by_magnitudes(op, left, right, ty, steps)?
            } else if this.keeps_value(left, ty) && this.keeps_value(right, ty) {
                this.by_flag(op, left, right, ty, steps)?
            } else {
                this.in_128_bits(op, left, right, ty, steps)?
            };
            if stores {
                let target = this.follow(third, span)?;
                this.set(target, kept, steps)?;
            }
            this.convert(Value { span, ..overflows }, Int::Bool.into())
        })
    }

    /// Whether the integer `value` is sure to stay the same number as a `ty`, which is no `_Bool`.
    fn keeps_value(&mut self, value: Value, ty: Ty) -> bool {
        let (types, [from, to]) = (self.b.types(), [value.ty, ty].map(|ty| self.types.hir(ty)));
        let limits = |ty| match types.repr(ty).filter(|repr| repr.is_integer())?.bits() {
            bits if types.is_signed(ty) => Some((-1i128 << (bits - 1), (1i128 << (bits - 1)) - 1)),
            bits => Some((0, (1 << bits) - 1)),
        };
        let values = match *self.b.function().expr(value.expr) {
            Expr::Const(known) if known.signed() >= 0 => Some((0, known.signed().into())),
            _ => limits(from),
        };
        values.zip(limits(to)).is_some_and(|(own, room)| room.0 <= own.0 && own.1 <= room.1)
    }

    /// The result as a `ty`, which holds both operands, and whether that differs from the exact one.
    fn by_flag(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: Value,
        ty: Ty,
        steps: &mut Vec<StmtId>,
    ) -> Checked<(Value, Value)> {
        let arithmetic = match op {
            Add => BinOp::Add,
            Sub => BinOp::Sub,
            _ => BinOp::Mul,
        };
        let flag = arithmetic.overflow_flag(self.b.types().is_signed(self.types.hir(ty)));
        let (a, b) = (self.convert(left, ty)?.expr, self.convert(right, ty)?.expr);
        let [result, flag] = [arithmetic, flag.expect("these three have flags")].map(|op| {
            let value = self.node(Expr::Binary(op, Mode::Plain, a, b), ty, left.span);
            self.keep(value, steps)
        });
        Ok((result, flag))
    }

    /// The same for any operands. The exact result is found in 128 bits.
    fn in_128_bits(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: Value,
        ty: Ty,
        steps: &mut Vec<StmtId>,
    ) -> Checked<(Value, Value)> {
        let (left, right) =
            (self.convert(left, Int::Wide.into())?, self.convert(right, Int::Wide.into())?);
        let exact = self.kept_result(op, left, right, steps)?;
        let kept = self.convert(exact, ty)?;
        let kept = self.keep(kept, steps);
        Ok((kept, self.binary(Ne, kept, exact, left.span)?))
    }

    /// The same for operands of 128 bits. The exact result is found as a sign and a magnitude.
    fn by_magnitudes(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: Value,
        ty: Ty,
        steps: &mut Vec<StmtId>,
    ) -> Checked<(Value, Value)> {
        let (span, unsigned) = (left.span, Int::UnsignedWide.into());
        let (bits_a, bits_b) = (self.convert(left, unsigned)?, self.convert(right, unsigned)?);
        let wrapped = self.binary(op, bits_a, bits_b, span)?;
        let kept = self.convert(wrapped, ty)?;
        let kept = self.keep(kept, steps);
        let [(a, is_a_negative), (b, mut is_b_negative), (magnitude, is_negative)] = [
            self.sign_and_magnitude(left, steps)?,
            self.sign_and_magnitude(right, steps)?,
            self.sign_and_magnitude(kept, steps)?,
        ];
        if op == Sub {
            is_b_negative = self.with_constant(BitXor, is_b_negative, 1, Int::Int)?;
        }
        let signs_differ = self.kept_result(Ne, is_a_negative, is_b_negative, steps)?;
        let (exact, carries, should_be_negative) = if op == Mul {
            let product = self.kept_result(Mul, a, b, steps)?;
            let carries = |this: &mut Self| {
                this.binary(Div, product, a, span).and_then(|back| this.binary(Ne, back, b, span))
            };
            (
                product,
                self.select(a, carries, |this| Ok(this.integer(0, Int::Int, span)))?,
                signs_differ,
            )
        } else {
            let (sum, b_is_larger) =
                (self.kept_result(Add, a, b, steps)?, self.kept_result(Lt, a, b, steps)?);
            let distance = |this: &mut Self| {
                this.select(
                    b_is_larger,
                    |this| this.binary(Sub, b, a, span),
                    |this| this.binary(Sub, a, b, span),
                )
            };
            let exact = self.select(signs_differ, distance, |_| Ok(sum))?;
            let carries = self.select(
                signs_differ,
                |this| Ok(this.integer(0, Int::Int, span)),
                |this| this.binary(Lt, sum, a, span),
            )?;
            (
                self.keep(exact, steps),
                carries,
                self.select(b_is_larger, |_| Ok(is_b_negative), |_| Ok(is_a_negative))?,
            )
        };
        let (is_cut, is_turned) = (
            self.binary(Ne, magnitude, exact, span)?,
            self.binary(Ne, is_negative, should_be_negative, span)?,
        );
        let is_turned = self.binary(And, exact, is_turned, span)?;
        let is_changed = self.binary(Or, is_cut, is_turned, span)?;
        Ok((kept, self.binary(Or, carries, is_changed, span)?))
    }

    /// The magnitude of `value` as an `unsigned __int128`, and whether it is negative.
    fn sign_and_magnitude(
        &mut self,
        value: Value,
        steps: &mut Vec<StmtId>,
    ) -> Checked<(Value, Value)> {
        let (zero, bits) =
            (self.integer(0, Int::Int, value.span), self.convert(value, Int::UnsignedWide.into())?);
        let (is_negative, bits) =
            (self.kept_result(Lt, value, zero, steps)?, self.keep(bits, steps));
        let magnitude = self.select(
            is_negative,
            |this| this.invert(UnOp::Neg, bits, value.span),
            |_| Ok(bits),
        )?;
        Ok((self.keep(magnitude, steps), is_negative))
    }

    fn kept_result(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: Value,
        steps: &mut Vec<StmtId>,
    ) -> Checked<Value> {
        let result = self.binary(op, left, right, left.span)?;
        Ok(self.keep(result, steps))
    }
}
