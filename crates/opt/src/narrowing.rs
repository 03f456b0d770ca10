//! Arithmetic of which only the low bits are used is done in the narrower type.
//!
//! C widens every `char` and `short` before it computes. But the low bits of a sum, a product or a
//! bitwise operation depend only on the low bits of its operands, so the narrowing of a result can move
//! to the operands, where it undoes their extensions.

use std::cell::OnceCell;

use altitude_base::{BinOp, Comparison, Conversion, IdVec, Scalar, Type, UnOp};
use altitude_ssa::{Function, Op, Replacements, Terminator, User, Value};

use crate::Context;
use crate::support::emitter::{Emitter, insert_before};
use crate::support::{op, set_op, use_counts};

/// How many operations deep an expression is narrowed.
const DEEPEST: u32 = 4;

/// Narrows the expressions in which that saves conversions. Drops the masks of shift counts too, and the
/// shifts of bit fields that are only tested.
pub fn narrow_arithmetic(function: &mut Function, context: &Context<'_>) {
    let (mut replacements, counts) = (Replacements::new(), OnceCell::new());
    for block in function.blocks() {
        let mut added = Vec::new();
        for position in 0..function.insts(block).len() {
            let inst = function.insts(block)[position];
            match *op(function, inst) {
                Op::Convert(Conversion::Signed | Conversion::Unsigned, to, wide)
                    if to.is_integer() && is_narrowable(function, wide, to) =>
                {
                    let counts = counts.get_or_init(|| use_counts(function));
                    if is_free(function, counts, wide, to, DEEPEST) {
                        context.remarks.note(function.span(inst), || {
                            format!("computed in {} bits", to.bits())
                        });
                        let mut emitter = Emitter::new(function, inst);
                        replacements.insert(inst, narrowed(&mut emitter, wide, to));
                        added.push((position, emitter.insts));
                    }
                }
                Op::Binary(operator, mode, value, count) if operator.shifts() => {
                    let Some(unmasked) = unmasked_count(function, count) else { continue };
                    let ty = function.type_of(count);
                    let mut emitter = Emitter::new(function, inst);
                    let count = emitter.resize(unmasked, ty);
                    added.push((position, emitter.insts));
                    set_op(function, inst, Op::Binary(operator, mode, value, count));
                }
                Op::Compare(test, left, right) => {
                    if let Some(field) = tested_field(function, &counts, test, left, right) {
                        let mut emitter = Emitter::new(function, inst);
                        let left = emitter.emit(field);
                        added.push((position, emitter.insts));
                        set_op(function, inst, Op::Compare(test, left, right));
                    }
                }
                _ => {}
            }
        }
        if let Terminator::Branch { test, left, right, then, otherwise } =
            *function.terminator(block)
            && let Some(field) = tested_field(function, &counts, test, left, right)
        {
            let left = function.append(block, field, function.terminator_span(block));
            function.copy_point(User::Terminator(block), User::Value(left));
            function.replace_terminator(
                block,
                Terminator::Branch { test, left, right, then, otherwise },
            );
        }
        insert_before(function, block, added);
    }
    function.replace(replacements);
}

/// If `left` is a bit field that is only tested for zero, the same bits where they lie, with no shift.
fn tested_field(
    function: &mut Function,
    counts: &OnceCell<IdVec<Value, u8>>,
    test: Comparison,
    left: Value,
    right: Value,
) -> Option<Op<Value>> {
    let &Op::Binary(BinOp::And, _, shifted, mask) = function.op(left)? else { return None };
    let &Op::Binary(BinOp::ShrUnsigned | BinOp::Shr, _, word, count) = function.op(shifted)? else {
        return None;
    };
    let (mask, count) = (function.as_scalar(mask)?, function.as_scalar(count)?.word());
    let moved = u64::from(u32::try_from(mask.word()).ok()?).checked_shl(count.try_into().ok()?)?;
    // Then it has no copies of the sign bit, and fits in an instruction.
    let is_low = count < 32 && moved >> (mask.ty().bits().min(32) - 1) == 0;
    let is_tested = matches!(test, Comparison::Eq | Comparison::Ne)
        && function.as_scalar(right)?.word() == 0
        && counts.get_or_init(|| use_counts(function)).get(left) == Some(&1);
    (is_low && is_tested).then(|| {
        Op::binary(BinOp::And, word, function.constant(Scalar::from_bits(mask.ty(), moved)))
    })
}

/// What `count` is without a mask that keeps all the bits that a shift looks at.
fn unmasked_count(function: &Function, count: Value) -> Option<Value> {
    let ty = function.ty(count).filter(|ty| ty.is_integer())?;
    let masked = match *function.op(count)? {
        Op::Convert(Conversion::Signed | Conversion::Unsigned, _, masked) => masked,
        _ => count,
    };
    let &Op::Binary(BinOp::And, _, unmasked, mask) = function.op(masked)? else { return None };
    let needed = u64::from(ty.bits() - 1);
    (function.as_scalar(mask)?.word() & needed == needed).then_some(unmasked)
}

/// Whether `value` is an operation wider than `to` that gives the same low bits in `to`.
fn is_narrowable(function: &Function, value: Value, to: Type) -> bool {
    let from = function.type_of(value);
    let keeps_low_bits = match function.op(value) {
        Some(Op::Unary(UnOp::Neg | UnOp::Not, _)) => true,
        Some(&Op::Binary(BinOp::Shl, _, _, count)) => {
            function.as_scalar(count).is_some_and(|count| count.word() < to.bits().into())
        }
        Some(&Op::Binary(operator, ..)) => operator.is_commutative() || operator == BinOp::Sub,
        _ => false,
    };
    from.is_integer() && to.size() < from.size() && keeps_low_bits
}

/// The value of type `to` that `value` is an extension of.
fn extended(function: &Function, value: Value, to: Type) -> Option<Value> {
    match *function.op(value)? {
        Op::Convert(Conversion::Signed | Conversion::Unsigned, _, narrow) => {
            (function.type_of(narrow) == to).then_some(narrow)
        }
        _ => None,
    }
}

/// Whether `value` can be had in `to` with no conversion, and with no operation done in both widths.
fn is_free(
    function: &Function,
    counts: &IdVec<Value, u8>,
    value: Value,
    to: Type,
    depth: u32,
) -> bool {
    if function.as_scalar(value).is_some() || extended(function, value, to).is_some() {
        return true;
    }
    let mut holds =
        depth > 0 && counts.get(value) == Some(&1) && is_narrowable(function, value, to);
    function.for_each_operand(value, |operand| {
        holds = holds && is_free(function, counts, operand, to, depth - 1);
    });
    holds
}

/// The low bits of `value`, which [is free](is_free) in `to`.
fn narrowed(emitter: &mut Emitter<'_>, value: Value, to: Type) -> Value {
    if let Some(constant) = emitter.function.as_scalar(value).map(Scalar::signed) {
        return emitter.int(to, constant);
    }
    if let Some(narrow) = extended(emitter.function, value, to) {
        return narrow;
    }
    match op(emitter.function, value).clone().map(|operand| narrowed(emitter, operand, to)) {
        // What fitted in the wide type may wrap round in the narrow one.
        Op::Binary(operator, _, a, b) => emitter.binary(operator, a, b),
        other => emitter.emit(other),
    }
}
