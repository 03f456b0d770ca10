//! `va_arg` on x86-64 (System V psABI, section 3.5.7), with selects in place of branches.

use altitude_abi::{FLOAT_REGISTERS, INTEGER_REGISTERS, classify, is_sse};
use altitude_base::{Access, Aggregate, BinOp, Comparison, Conversion, Intrinsic, Passing, Type};
use altitude_ssa::{Address, Function, Op, Value};

use crate::cursor::{Cursor, rewrite};

/// Where a list points to the next argument on the stack.
const OVERFLOW_AREA: i64 = 8;
/// Where a list points to the saved registers.
const SAVE_AREA: i64 = 16;

/// The part of the save area that holds the registers of one class.
struct Bank {
    holds_floats: bool,
    /// Where a list has the offset of the next of these registers.
    field: i64,
    stride: i32,
    end: i32,
}

const INTEGERS: Bank =
    Bank { holds_floats: false, field: 0, stride: 8, end: 8 * INTEGER_REGISTERS as i32 };
const FLOATS: Bank = Bank {
    holds_floats: true,
    field: 4,
    stride: 16,
    end: INTEGERS.end + 16 * FLOAT_REGISTERS as i32,
};

/// Expands each `va_arg` of `function`.
pub(crate) fn expand(function: &mut Function) {
    let wanted = |op: &Op<Value>| matches!(op, Op::Intrinsic(what, _) if matches!(**what, Intrinsic::VaArg(_)));
    rewrite(function, wanted, |cursor, op| {
        let Op::Intrinsic(what, operands) = op else { return Some(op.clone()) };
        let Intrinsic::VaArg(param) = &**what else { return Some(op.clone()) };
        if let Passing::ByValue(aggregate) = param.passing() {
            take_aggregate(cursor, operands[0], aggregate, operands[1]);
            return None;
        }
        let from = take_pieces(cursor, operands[0], 8, 8, &[(0, param.ty())]);
        Some(Op::Load(param.ty(), Access::Plain, Address::at(from[0])))
    });
}

fn take_aggregate(cursor: &mut Cursor<'_>, list: Value, aggregate: &Aggregate, to: Value) {
    let (size, align) = (aggregate.size(), aggregate.align());
    let Some(pieces) = classify(aggregate) else {
        let area = cursor.load(Type::Ptr, list, OVERFLOW_AREA);
        let (from, next) = on_stack(cursor, area, size, align);
        cursor.store(list, OVERFLOW_AREA, next);
        return copy(cursor, to, from, size);
    };
    let classes: Vec<_> = pieces.iter().map(|piece| (piece.offset(), piece.ty())).collect();
    for (piece, from) in pieces.iter().zip(take_pieces(cursor, list, size, align, &classes)) {
        let to = cursor.offset(to, piece.offset().into());
        copy(cursor, to, from, piece.size().into());
    }
}

/// Moves `list` past an argument whose `pieces`, each an offset and a type, came in registers if
/// there were enough for all. Returns the address of each piece.
fn take_pieces(
    cursor: &mut Cursor<'_>,
    list: Value,
    size: u64,
    align: u32,
    pieces: &[(u32, Type)],
) -> Vec<Value> {
    let saved = cursor.load(Type::Ptr, list, SAVE_AREA);
    let mut in_registers = vec![saved; pieces.len()];
    let (mut advances, mut fits) = (Vec::new(), None);
    for bank in [INTEGERS, FLOATS] {
        let belongs = |ty: Type| is_sse(ty) == bank.holds_floats;
        if !pieces.iter().any(|&(_, ty)| belongs(ty)) {
            continue;
        }
        let before = cursor.load(Type::I32, list, bank.field);
        let mut after = before;
        for (address, _) in in_registers.iter_mut().zip(pieces).filter(|(_, (_, ty))| belongs(*ty))
        {
            *address = cursor.emit(Op::Address(Address::element(saved, after, 1)));
            after = cursor.binary(BinOp::Add, after, bank.stride);
        }
        let end = cursor.constant(bank.end);
        let here = cursor.emit(Op::Compare(Comparison::LeUnsigned, after, end));
        fits = Some(fits.map_or(here, |there| cursor.emit(Op::binary(BinOp::And, there, here))));
        advances.push((bank.field, after, before));
    }
    let Some(fits) = fits else { return Vec::new() };

    let area = cursor.load(Type::Ptr, list, OVERFLOW_AREA);
    let (start, next) = on_stack(cursor, area, size, align);
    advances.push((OVERFLOW_AREA, area, next));
    for (field, if_in_registers, if_on_stack) in advances {
        let value = cursor.emit(Op::Select(fits, if_in_registers, if_on_stack));
        cursor.store(list, field, value);
    }
    let choose = |(&(offset, _), register): (&(u32, Type), Value)| {
        let stack = cursor.offset(start, offset.into());
        cursor.emit(Op::Select(fits, register, stack))
    };
    pieces.iter().zip(in_registers).map(choose).collect()
}

/// Where an argument starts if the overflow area is at `area`, and where the area is after it.
fn on_stack(cursor: &mut Cursor<'_>, area: Value, size: u64, align: u32) -> (Value, Value) {
    let mut start = area;
    if align > 8 {
        let bits = cursor.convert(Conversion::Bits, Type::I64, area);
        let beyond = cursor.binary(BinOp::Add, bits, i64::from(align) - 1);
        let aligned = cursor.binary(BinOp::And, beyond, -i64::from(align));
        start = cursor.convert(Conversion::Bits, Type::Ptr, aligned);
    }
    (start, cursor.offset(start, (size.wrapping_add(7) & !7) as i64))
}

fn copy(cursor: &mut Cursor<'_>, to: Value, from: Value, size: u64) {
    let size = cursor.constant(size as i64);
    cursor.emit(Op::intrinsic(Intrinsic::CopyBytes, [to, from, size]));
}
