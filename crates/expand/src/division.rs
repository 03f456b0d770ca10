//! Integer division, guarded against the two cases in which hardware faults.

use altitude_base::{BinOp, Comparison, Mode, Scalar, UnOp};
use altitude_ssa::{Op, Value};

use crate::cursor::Cursor;

/// Whether `op` in `mode` is defined for some integers that the hardware cannot divide.
pub(crate) fn needs_guard(op: BinOp, mode: Mode) -> bool {
    mode == Mode::Checked || (mode == Mode::Plain && matches!(op, BinOp::Div | BinOp::Rem))
}

/// The operation that gives `dividend op divisor`, after the guards that it needs.
pub(crate) fn expand(
    cursor: &mut Cursor<'_>,
    op: BinOp,
    mode: Mode,
    dividend: Value,
    divisor: Value,
) -> Op<Value> {
    let ty = cursor.ty(dividend);
    if ty.lane().is_float() {
        return Op::Binary(op, mode, dividend, divisor);
    }
    let known = cursor.function.as_scalar(divisor).map(Scalar::signed);
    if mode == Mode::Checked && known.is_none_or(|divisor| divisor == 0) {
        let zero = cursor.constant(Scalar::zero(ty));
        cursor.trap_if_equal(divisor, zero, "division by zero");
    }
    if op.is_unsigned() {
        return Op::binary(op, dividend, divisor);
    }
    if known.is_some_and(|divisor| divisor != -1) {
        return Op::Binary(op, Mode::NoOverflow, dividend, divisor);
    }

    // Dividing by 1 instead of -1 cannot overflow, and leaves only the quotient's sign to mend.
    let [one, minus_one] = [1, -1].map(|number| cursor.constant(Scalar::int(ty, number)));
    let negates = cursor.emit(Op::Compare(Comparison::Eq, divisor, minus_one));
    let divisor = cursor.emit(Op::Select(negates, one, divisor));
    let division = Op::Binary(op, Mode::NoOverflow, dividend, divisor);
    if op == BinOp::Rem {
        return division;
    }
    let quotient = cursor.emit(division);
    let negated = cursor.emit(Op::Unary(UnOp::Neg, dividend));
    Op::Select(negates, negated, quotient)
}
