//! Bools, and integers of up to 32 bits.

use altitude_base::{BinOp, Comparison, Type, UnOp};
use altitude_stack::Value;

use crate::fold::{ALL_ONES, Builder, Fold, Operand};
use crate::opcode::Opcode::{self, *};

pub(super) fn unary(b: &mut Builder, op: UnOp, ty: Type, x: Value) -> Value {
    let bits = u64::from(ty.bits());
    match op {
        UnOp::Not if ty == Type::Bool => b.prefix(Not, x),
        UnOp::Not => b.infix(x, BitXor, mask(ty)),
        UnOp::Neg => wrapping(b, ty, Sub, 0, x),
        UnOp::LeadingZeros => {
            let count = b.prefix(LeadingZeros, x);
            b.infix(count, Sub, 32 - bits)
        }
        UnOp::TrailingZeros => {
            let bounded = b.infix(x, FieldAdd, (1 << bits) & ALL_ONES);
            b.prefix(TrailingZeros, bounded)
        }
        UnOp::CountOnes => b.prefix(CountOnes, x),
        UnOp::SwapBytes => {
            let (base, mut rest, mut swapped) = (b.number(256), x, b.number(0));
            for _ in 0..ty.size() {
                let byte;
                [rest, byte] = b.compute(DivRem, &[rest, base]);
                [swapped] = b.compute(MulAdd, &[byte, swapped, base]);
            }
            swapped
        }
        _ => unreachable!("selection refuses `{op:?}`"),
    }
}

pub(super) fn binary(b: &mut Builder, op: BinOp, ty: Type, x: Value, y: Value) -> Value {
    match op {
        BinOp::And if ty == Type::Bool => b.infix(x, And, y),
        BinOp::Or if ty == Type::Bool => b.infix(x, Or, y),
        BinOp::Xor if ty == Type::Bool => compare(b, Comparison::Ne, ty, x, y),
        BinOp::And => b.infix(x, BitAnd, y),
        BinOp::Or => b.infix(x, BitOr, y),
        BinOp::Xor => b.infix(x, BitXor, y),
        BinOp::Add => wrapping(b, ty, Add, x, y),
        BinOp::Sub => wrapping(b, ty, Sub, x, y),
        BinOp::Mul => wrapping(b, ty, Mul, x, y),
        BinOp::DivUnsigned => b.infix(x, Div, y),
        BinOp::RemUnsigned => b.infix(x, Rem, y),
        BinOp::Div | BinOp::Rem => {
            let [(x, x_sign), (y, y_sign)] = [x, y].map(|value| magnitude(b, ty, value));
            let (result, sign) = match op {
                BinOp::Div => (b.infix(x, Div, y), b.infix(x_sign, Mul, y_sign)),
                _ => (b.infix(x, Rem, y), x_sign),
            };
            wrapping(b, ty, Mul, result, sign)
        }
        BinOp::Shl => {
            let power = power(b, ty, y);
            wrapping(b, ty, Mul, x, power)
        }
        BinOp::ShrUnsigned => {
            let power = power(b, ty, y);
            b.infix(x, Div, power)
        }
        BinOp::Shr => {
            // The complement of a negative number is not negative, and shifts in zeros.
            let signs = signs(b, ty, x);
            let upright = b.infix(x, BitXor, signs);
            let shifted = binary(b, BinOp::ShrUnsigned, ty, upright, y);
            b.infix(shifted, BitXor, signs)
        }
        _ => unreachable!("selection refuses `{op:?}`"),
    }
}

pub(crate) fn compare(b: &mut Builder, test: Comparison, ty: Type, x: Value, y: Value) -> Value {
    let equal = |b: &mut Builder| match b.known(y) {
        Some(0) if ty == Type::Bool => b.prefix(Not, x),
        _ => b.infix(x, Equal, y),
    };
    compare_by(b, test, x, y, equal, |b, x, y| match b.known(y) {
        _ if test.is_unsigned() => b.infix(x, Less, y),
        Some(0) => is_negative(b, ty, x),
        _ => {
            let [x, y] = [x, y].map(|value| b.infix(value, BitXor, sign_bit(ty)));
            b.infix(x, Less, y)
        }
    })
}

/// `x test y`, given how to tell whether they are equal, and whether one is less than the other.
pub(super) fn compare_by<T>(
    b: &mut Builder,
    test: Comparison,
    x: T,
    y: T,
    equal: impl FnOnce(&mut Builder) -> Value,
    less: impl FnOnce(&mut Builder, T, T) -> Value,
) -> Value {
    use Comparison::*;
    let holds = match test {
        Eq | Ne => equal(b),
        Lt | LtUnsigned | Ge | GeUnsigned => less(b, x, y),
        Gt | GtUnsigned | Le | LeUnsigned => less(b, y, x),
    };
    match test {
        Eq | Lt | LtUnsigned | Gt | GtUnsigned => holds,
        Ne | Ge | GeUnsigned | Le | LeUnsigned => b.prefix(Not, holds),
    }
}

/// `x`, a `ty`, sign-extended to 32 bits.
pub(crate) fn extend(b: &mut Builder, ty: Type, x: Value) -> Value {
    if ty.bits() >= 32 {
        return x;
    }
    let biased = b.infix(x, BitXor, sign_bit(ty));
    b.infix(biased, Sub, sign_bit(ty))
}

/// The bits of `x` that a `ty` has.
pub(crate) fn truncate(b: &mut Builder, ty: Type, x: Value) -> Value {
    b.infix(x, BitAnd, mask(ty))
}

/// A `ty` whose bits are all the sign of `x`.
pub(crate) fn signs(b: &mut Builder, ty: Type, x: Value) -> Value {
    let is_negative = is_negative(b, ty, x);
    b.infix(is_negative, FieldMul, mask(ty))
}

/// 2 to the power of `count`, taken modulo the width of `ty`.
pub(super) fn power(b: &mut Builder, ty: Type, count: Value) -> Value {
    let count = b.infix(count, BitAnd, u64::from(ty.bits() - 1));
    b.prefix(PowerOfTwo, count)
}

fn is_negative(b: &mut Builder, ty: Type, x: Value) -> Value {
    if ty == Type::I32 { b.prefix(TopBit, x) } else { b.infix(mask(ty) / 2, Less, x) }
}

/// The magnitude of `x`, and its sign as the 32-bit factor 1 or -1.
fn magnitude(b: &mut Builder, ty: Type, x: Value) -> (Value, Value) {
    let is_negative = is_negative(b, ty, x);
    let less_one = b.infix(is_negative, FieldMul, ALL_ONES - 1);
    let sign = b.infix(less_one, FieldAdd, 1);
    (wrapping(b, ty, Mul, x, sign), sign)
}

fn wrapping(b: &mut Builder, ty: Type, opcode: Opcode, x: impl Operand, y: Value) -> Value {
    let result = b.infix(x, opcode, y);
    truncate(b, ty, result)
}

fn mask(ty: Type) -> u64 {
    ty.unsigned(ALL_ONES)
}

fn sign_bit(ty: Type) -> u64 {
    1 << (ty.bits() - 1)
}
