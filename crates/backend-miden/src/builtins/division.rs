//! 64-bit division. Checking a quotient is far cheaper than finding it, so the host finds it.

use altitude_base::{BinOp, Comparison, Type};
use altitude_stack::Value;

use super::wide::{self, Wide};
use super::{Builtin, narrow};
use crate::fold::{Builder, Fold};
use crate::opcode::Opcode::*;
use crate::operation::{Event, Operation, reason};

/// `x op y`, where `op` is one of the four divisions.
pub(super) fn divide(b: &mut Builder, op: BinOp, x: Wide, y: Wide) -> Wide {
    let is_quotient = matches!(op, BinOp::Div | BinOp::DivUnsigned);
    let unsigned = |b: &mut Builder, x: Wide, y: Wide| {
        let both = Builtin::LongDivision.call(b, &[x, y].concat());
        if is_quotient { [both[0], both[1]] } else { [both[2], both[3]] }
    };
    let signed = |b: &mut Builder| {
        let [x_signs, y_signs] = [x, y].map(|[high, _]| narrow::signs(b, Type::I32, high));
        let (x, y) = (negate_if(b, x, x_signs), negate_if(b, y, y_signs));
        let result = unsigned(b, x, y);
        let signs = if is_quotient { b.infix(x_signs, BitXor, y_signs) } else { x_signs };
        negate_if(b, result, signs)
    };

    let highs = b.infix(x[0], FieldAdd, y[0]);
    let are_small = b.infix(highs, Equal, 0);
    b.if_else(
        are_small,
        |b| [b.number(0), b.infix(x[1], if is_quotient { Div } else { Rem }, y[1])],
        |b| if op.is_unsigned() { unsigned(b, x, y) } else { signed(b) },
    )
}

/// The unsigned quotient and remainder. A proof of the run does not depend on the host's honesty:
/// only one pair has `quotient * y + remainder = x` without overflow, and `remainder < y`.
pub(super) fn by_advice(b: &mut Builder, x: Wide, y: Wide) -> [Wide; 2] {
    let [x_high, x_low, y_high, y_low] = b.apply(Operation::Emit(Event::Divide), &[x, y].concat());
    let [quotient, remainder] = [(); 2].map(|()| {
        let halves = [(); 2].map(|()| b.compute::<1>(Advice, &[])[0]);
        b.compute::<2>(CheckRange, &halves)
    });

    let [high, low] = b.compute(WideMulAdd, &[remainder[1], quotient[1], y_low]);
    let [first_carry, high] = b.compute(WideMulAdd, &[high, quotient[0], y_low]);
    let [second_carry, high] = b.compute(WideMulAdd, &[high, quotient[1], y_high]);
    let [third_carry, high] = b.compute(WideAdd, &[high, remainder[0]]);
    let carries = b.infix(first_carry, FieldAdd, second_carry);
    let carries = b.infix(carries, FieldAdd, third_carry);
    // Tested apart from the carries, since their sum could wrap round the field.
    let beyond = b.infix(quotient[0], FieldMul, y_high);

    let conditions = [
        b.infix(carries, Equal, 0),
        b.infix(beyond, Equal, 0),
        wide::compare(b, Comparison::Eq, [high, low], [x_high, x_low]),
        wide::compare(b, Comparison::LtUnsigned, remainder, [y_high, y_low]),
    ];
    conditions.into_iter().for_each(|condition| b.assert(condition, reason::WRONG_ADVICE));
    [quotient, remainder]
}

/// `-x` if `signs` is all ones, and `x` if it is zero.
fn negate_if(b: &mut Builder, x: Wide, signs: Value) -> Wide {
    let flipped = wide::flip(b, x, signs);
    wide::sub(b, flipped, [signs, signs])
}
