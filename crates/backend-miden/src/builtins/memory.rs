//! Little-endian bytes, on a machine whose addresses name field elements.
//!
//! Cell `n` holds the four bytes from address `4 * n`. An address is the low half of a pointer.

use altitude_base::Type;
use altitude_stack::Value;

use super::{Builtin, cells};
use crate::fold::{ALL_ONES, Builder, Fold, Operand};
use crate::layout::BYTES_PER_CELL;
use crate::opcode::Opcode::*;

/// The cells of the `ty` at `address`.
pub(crate) fn load(b: &mut Builder, ty: Type, address: Value) -> Vec<Value> {
    if ty.size() >= 4 {
        return cells_at(b, ty, address).into_iter().map(|cell| b.prefix(Load, cell)).collect();
    }
    let byte = |b: &mut Builder, offset: u64| {
        let address = b.infix(address, FieldAdd, offset);
        Builtin::LoadByte.call_or_fold(b, &[address])[0]
    };
    let low = byte(b, 0);
    vec![match ty {
        // A load that a pass has hoisted may find any byte, and the VM would fault on it.
        Type::Bool => {
            let bit = b.infix(low, BitAnd, 1);
            b.retype(Type::Bool, bit)
        }
        Type::I8 => low,
        _ => {
            let operands = [low, byte(b, 1), b.number(256)];
            b.compute::<1>(MulAdd, &operands)[0]
        }
    }]
}

/// Puts `value`, the cells of a `ty`, at `address`.
pub(crate) fn store(b: &mut Builder, ty: Type, address: Value, value: &[Value]) {
    if ty.size() >= 4 {
        for (cell, &half) in cells_at(b, ty, address).into_iter().zip(value).rev() {
            put(b, cell, half);
        }
        return;
    }
    let operands = [value[0], b.number(256)];
    let bytes = if ty == Type::I16 { &b.compute::<2>(DivRem, &operands) } else { value };
    for (offset, &byte) in (0..).zip(bytes.iter().rev()) {
        let address = b.infix(address, FieldAdd, offset);
        Builtin::StoreByte.call_or_fold(b, &[byte, address]);
    }
}

/// Sets the cell with the number `cell`.
pub(super) fn put(b: &mut Builder, cell: impl Operand, value: impl Operand) {
    let operands = [value.value(b), cell.value(b)];
    b.compute::<0>(Store, &operands);
}

/// The cell that starts at `address`. This is a division in the field: for an address that is not
/// aligned it gives a number far beyond memory, so the access faults and does no harm.
pub(super) fn cell_at(b: &mut Builder, address: Value) -> Value {
    b.infix(address, FieldDiv, BYTES_PER_CELL)
}

/// The cells that a `ty` at `address` takes, the high one first.
fn cells_at(b: &mut Builder, ty: Type, address: Value) -> Vec<Value> {
    let first = cell_at(b, address);
    (0..cells(ty) as u64).rev().map(|offset| b.infix(first, FieldAdd, offset)).collect()
}

pub(super) fn load_byte(b: &mut Builder, address: Value) -> Value {
    let (cell, weight) = locate_byte(b, address);
    let four = b.prefix(Load, cell);
    byte_of(b, four, weight)
}

pub(super) fn store_byte(b: &mut Builder, byte: Value, address: Value) {
    let (cell, weight) = locate_byte(b, address);
    let four = b.prefix(Load, cell);
    let old = byte_of(b, four, weight);
    let change = b.infix(byte, Sub, old);
    let [four] = b.compute(MulAdd, &[four, change, weight]);
    put(b, cell, four);
}

/// The cell that has the byte at `address`, and the power of 256 that the byte counts for there.
fn locate_byte(b: &mut Builder, address: Value) -> (Value, Value) {
    let [cell, position] = in_cells(b, address);
    let shift = b.infix(position, FieldMul, 8);
    (cell, b.prefix(PowerOfTwo, shift))
}

fn byte_of(b: &mut Builder, four: Value, weight: Value) -> Value {
    let shifted = b.infix(four, Div, weight);
    b.infix(shifted, BitAnd, 255)
}

/// How many whole cells `bytes` make, and how many bytes are left over.
fn in_cells(b: &mut Builder, bytes: Value) -> [Value; 2] {
    let operands = [bytes, b.number(BYTES_PER_CELL)];
    b.compute(DivRem, &operands)
}

pub(super) fn copy_bytes(b: &mut Builder, to: Value, from: Value, size: Value) {
    let [[to_cell, first], [from_cell, second], [count, third]] =
        [to, from, size].map(|bytes| in_cells(b, bytes));
    let [left_over] = b.compute(Add3, &[first, second, third]);
    let is_aligned = b.infix(left_over, Equal, 0);
    let cell = |b: &mut Builder, to, from| {
        let four = b.prefix(Load, from);
        put(b, to, four);
    };
    let byte = |b: &mut Builder, to, from| {
        let byte = load(b, Type::I8, from);
        store(b, Type::I8, to, &byte);
    };
    b.if_else(
        is_aligned,
        |b| copy(b, to_cell, from_cell, count, cell),
        |b| copy(b, to, from, size, byte),
    );
}

/// Moves `count` units, from the end if that keeps an overlap from spoiling them.
fn copy(
    b: &mut Builder,
    to: Value,
    from: Value,
    count: Value,
    unit: impl FnOnce(&mut Builder, Value, Value),
) -> [Value; 0] {
    let (descends, last) = (b.infix(from, Less, to), b.infix(count, Sub, 1));
    let (first, step) = (b.choose(descends, last, 0), b.choose(descends, ALL_ONES, 1));
    let end = b.choose(descends, ALL_ONES, count);
    let turn = |b: &mut Builder, [at]: [Value; 1]| {
        let [to, from] = [to, from].map(|start| b.infix(start, FieldAdd, at));
        unit(b, to, from);
        [b.infix(at, Add, step)]
    };
    b.while_loop([first], |b, [at]| differs(b, at, end), turn);
    []
}

pub(super) fn zero_bytes(b: &mut Builder, to: Value, size: Value) {
    let ([first, position], [count, _]) = (in_cells(b, to), in_cells(b, size));
    let is_aligned = b.infix(position, Equal, 0);
    let count = b.infix(count, FieldMul, is_aligned);
    let last = b.infix(first, FieldAdd, count);
    each(b, first, last, |b, cell| put(b, cell, 0));

    let covered = b.infix(count, FieldMul, BYTES_PER_CELL);
    let [rest, end] = [covered, size].map(|bytes| b.infix(to, FieldAdd, bytes));
    each(b, rest, end, |b, address| {
        let zero = b.number(0);
        store(b, Type::I8, address, &[zero]);
    });
}

/// Does `turn` for each number from `start` up to `end`.
fn each(b: &mut Builder, start: Value, end: Value, turn: impl FnOnce(&mut Builder, Value)) {
    let step = |b: &mut Builder, [at]: [Value; 1]| {
        turn(b, at);
        [b.infix(at, FieldAdd, 1)]
    };
    b.while_loop([start], |b, [at]| differs(b, at, end), step);
}

fn differs(b: &mut Builder, x: Value, y: Value) -> Value {
    let is_equal = b.infix(x, Equal, y);
    b.prefix(Not, is_equal)
}
