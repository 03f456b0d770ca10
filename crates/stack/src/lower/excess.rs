//! High halves and overflow flags in terms of ordinary arithmetic, since no stack machine has them
//! (Warren, "Hacker's Delight", 2-13 and 8-2).

use altitude_base::BinOp::{self, *};
use altitude_base::{Comparison, Conversion, Scalar, Type};

use crate::{Builder, Op, Value};

/// `a op b`, where `op` is one of [`BinOp::EXCESSES`].
pub(super) fn spell_out(builder: &mut Builder, op: BinOp, a: Value, b: Value) -> Value {
    let ty = builder.ty(a).expect("it is an operand");
    let mut code = Arithmetic { builder, ty };
    let Some(arithmetic) = op.flagged() else { return code.high_half(op.is_unsigned(), a, b) };
    let (wrapped, zero) = (code.op(arithmetic, a, b), code.number(0));
    let (test, left, right) = match op {
        AddOverflowsUnsigned => (Comparison::LtUnsigned, wrapped, a),
        SubOverflowsUnsigned => (Comparison::LtUnsigned, a, b),
        MulOverflowsUnsigned => (Comparison::Ne, code.high_half(true, a, b), zero),
        MulOverflows => (Comparison::Ne, code.high_half(false, a, b), code.sign(wrapped)),
        // A sum overflows if its sign is that of neither term. In a difference, `a` is the sum.
        _ => {
            let (sum, term) = if arithmetic == Add { (wrapped, a) } else { (a, wrapped) };
            let (first, second) = (code.op(Xor, sum, term), code.op(Xor, sum, b));
            (Comparison::Lt, code.op(And, first, second), zero)
        }
    };
    let holds = builder.compare(test, left, right);
    builder.value(&Op::Convert(Conversion::Unsigned, ty, holds))
}

/// Builds operations on integers of one type.
struct Arithmetic<'b> {
    builder: &'b mut Builder,
    ty: Type,
}

impl Arithmetic<'_> {
    /// The schoolbook method, on digits of half the width. No partial sum can overflow.
    fn high_half(&mut self, is_unsigned: bool, a: Value, b: Value) -> Value {
        let [(a0, a1), (b0, b1)] = [a, b].map(|factor| self.digits(factor));
        let least = self.op(Mul, a0, b0);
        let (_, carry) = self.digits(least);
        let first = self.multiply_add(a1, b0, carry);
        let (kept, first_carry) = self.digits(first);
        let second = self.multiply_add(a0, b1, kept);
        let (_, second_carry) = self.digits(second);
        let carries = self.op(Add, first_carry, second_carry);
        let unsigned = self.multiply_add(a1, b1, carries);
        if is_unsigned {
            return unsigned;
        }
        // Read as unsigned, a negative factor has put the other factor into the high half once too often.
        [(a, b), (b, a)].into_iter().fold(unsigned, |high, (factor, other)| {
            let sign = self.sign(factor);
            let surplus = self.op(And, sign, other);
            self.op(Sub, high, surplus)
        })
    }

    /// The low digit of `value`, and the high one.
    fn digits(&mut self, value: Value) -> (Value, Value) {
        let width = self.ty.bits() / 2;
        let (mask, count) = (self.number((1 << width) - 1), self.number(width.into()));
        (self.op(And, value, mask), self.op(ShrUnsigned, value, count))
    }

    /// All ones if `value` is negative, and else zero.
    fn sign(&mut self, value: Value) -> Value {
        let count = self.number(i64::from(self.ty.bits()) - 1);
        self.op(Shr, value, count)
    }

    fn multiply_add(&mut self, a: Value, b: Value, addend: Value) -> Value {
        let product = self.op(Mul, a, b);
        self.op(Add, product, addend)
    }

    fn op(&mut self, op: BinOp, a: Value, b: Value) -> Value {
        self.builder.binary(op, a, b)
    }

    fn number(&mut self, value: i64) -> Value {
        self.builder.constant(Scalar::int(self.ty, value))
    }
}
