//! 64-bit integers and pointers.

use altitude_base::{BinOp, Comparison, Type, UnOp};
use altitude_stack::Value;

use super::{division, narrow};
use crate::fold::{ALL_ONES, Builder, Fold};
use crate::opcode::Opcode::*;

/// The high and the low 32 bits.
pub(crate) type Wide = [Value; 2];

pub(crate) fn constant(b: &mut Builder, number: u64) -> Wide {
    [number >> 32, number & ALL_ONES].map(|half| b.number(half))
}

pub(super) fn unary(b: &mut Builder, op: UnOp, x @ [high, low]: Wide) -> Wide {
    let zero = b.number(0);
    let half = |b: &mut Builder, half| narrow::unary(b, op, Type::I32, half);
    match op {
        UnOp::Neg => sub(b, [zero, zero], x),
        UnOp::Not => [half(b, high), half(b, low)],
        UnOp::SwapBytes => [half(b, low), half(b, high)],
        UnOp::CountOnes => {
            let [first, second] = [half(b, high), half(b, low)];
            [zero, b.infix(first, FieldAdd, second)]
        }
        UnOp::LeadingZeros | UnOp::TrailingZeros => {
            let [first, second] = if op == UnOp::LeadingZeros { x } else { [low, high] };
            let goes_on = b.infix(first, Equal, 0);
            let (counted, passed) = (b.choose(goes_on, second, first), b.infix(goes_on, Mul, 32));
            let count = half(b, counted);
            [zero, b.infix(count, FieldAdd, passed)]
        }
        _ => unreachable!("selection refuses `{op:?}`"),
    }
}

pub(super) fn binary(b: &mut Builder, op: BinOp, x: Wide, y: Wide) -> Wide {
    match op {
        BinOp::Add => add(b, x, y),
        BinOp::Sub => sub(b, x, y),
        BinOp::Mul => mul(b, x, y),
        BinOp::And | BinOp::Or | BinOp::Xor => {
            [0, 1].map(|half| narrow::binary(b, op, Type::I32, x[half], y[half]))
        }
        BinOp::Shl => shift_left(b, x, y[1]),
        BinOp::ShrUnsigned => shift_right(b, x, y[1]),
        BinOp::Shr => {
            let signs = narrow::signs(b, Type::I32, x[0]);
            let upright = flip(b, x, signs);
            let shifted = shift_right(b, upright, y[1]);
            flip(b, shifted, signs)
        }
        _ => division::divide(b, op, x, y),
    }
}

pub(crate) fn compare(b: &mut Builder, test: Comparison, x: Wide, y: Wide) -> Value {
    let is_zero = |b: &Builder, wide: Wide| wide.map(|half| b.known(half)) == [Some(0); 2];
    let equal = |b: &mut Builder| {
        if is_zero(b, y) {
            let sum = b.infix(x[0], FieldAdd, x[1]);
            return b.infix(sum, Equal, 0);
        }
        let [low, high] = [1, 0].map(|half| b.infix(x[half], Equal, y[half]));
        b.infix(low, And, high)
    };
    let bias = if test.is_unsigned() { 0 } else { 1 << 31 };
    narrow::compare_by(b, test, x, y, equal, |b, x, y| {
        if bias != 0 && is_zero(b, y) {
            return b.prefix(TopBit, x[0]);
        }
        // The high half of x is below that of y plus the borrow if its complement carries them over.
        let borrow = b.infix(x[1], Less, y[1]);
        let (complement, y) = (b.infix(x[0], BitXor, ALL_ONES ^ bias), b.infix(y[0], BitXor, bias));
        let [carry, _] = b.compute(WideAdd3, &[borrow, complement, y]);
        b.retype(Type::Bool, carry)
    })
}

pub(crate) fn add(b: &mut Builder, x: Wide, y: Wide) -> Wide {
    let [carry, low] = b.compute(WideAdd, &[x[1], y[1]]);
    let [high] = b.compute(Add3, &[carry, x[0], y[0]]);
    [high, low]
}

pub(super) fn sub(b: &mut Builder, x: Wide, y: Wide) -> Wide {
    let [low, borrow] = b.compute(WideSub, &[x[1], y[1]]);
    let high = b.infix(x[0], Sub, y[0]);
    [b.infix(high, Sub, borrow), low]
}

pub(crate) fn mul(b: &mut Builder, x: Wide, y: Wide) -> Wide {
    let [high, low] = b.compute(WideMul, &[x[1], y[1]]);
    let [high] = b.compute(MulAdd, &[high, x[0], y[1]]);
    let [high] = b.compute(MulAdd, &[high, x[1], y[0]]);
    [high, low]
}

/// The complement of `x` if `signs` is all ones, and `x` if it is zero.
pub(super) fn flip(b: &mut Builder, x: Wide, signs: Value) -> Wide {
    x.map(|half| b.infix(half, BitXor, signs))
}

fn shift_left(b: &mut Builder, x: Wide, count: Value) -> Wide {
    let (power, is_short) = split_count(b, count);
    let zero = b.number(0);
    let [high, low] = mul(b, x, [zero, power]);
    [b.choose(is_short, high, low), b.choose(is_short, low, 0)]
}

fn shift_right(b: &mut Builder, x: Wide, count: Value) -> Wide {
    let (power, is_short) = split_count(b, count);
    let [high, falling] = b.compute(DivRem, &[x[0], power]);
    let weight = b.infix(1 << 32, FieldDiv, power);
    let (upper, lower) = (b.infix(falling, FieldMul, weight), b.infix(x[1], Div, power));
    let low = b.infix(upper, FieldAdd, lower);
    [b.choose(is_short, high, 0), b.choose(is_short, low, high)]
}

/// The factor for the shift within a half, and whether that is all of it.
fn split_count(b: &mut Builder, count: Value) -> (Value, Value) {
    let whole_half = b.infix(count, BitAnd, 32);
    (narrow::power(b, Type::I32, count), b.infix(whole_half, Equal, 0))
}
