//! Memory that is taken as the program runs: blocks of the heap, and frames.
//!
//! A block's size is a power of two, and each size has a list of free blocks. Rounding up wastes
//! only addresses, since the VM keeps just the cells that are written. A block starts with two
//! cells of its own: the cell that heads its list, and the next free block.

use altitude_stack::Value;

use super::memory::{cell_at, put};
use super::wide::Wide;
use crate::fold::{ALL_ONES, Builder, Fold};
use crate::layout::{BYTES_PER_CELL, FRAME, FRAMES, FREE_LISTS, HEAP, HEAP_USED};
use crate::opcode::Opcode::*;

const HEADER: u64 = 2 * BYTES_PER_CELL;

/// The bytes in `count` elements of `width` bytes, or the largest 32-bit number if that is fewer.
pub(crate) fn size(b: &mut Builder, count: Wide, width: Wide) -> Value {
    let saturate = |b: &mut Builder, [high, low]: Wide| {
        let fits = b.infix(high, Equal, 0);
        b.choose(fits, low, ALL_ONES)
    };
    let factors = [saturate(b, count), saturate(b, width)];
    let product = b.compute(WideMul, &factors);
    saturate(b, product)
}

/// The address of `size` bytes, or zero if there is no room.
pub(super) fn allocate(b: &mut Builder, size: Value) -> Value {
    let capacity = HEAP.end - HEAP.start;
    let is_modest = b.infix(size, Less, capacity - HEADER + 1);
    let take = |b: &mut Builder| {
        let last_byte = b.infix(size, FieldAdd, HEADER - 1);
        let spare_bits = b.prefix(LeadingZeros, last_byte);
        let list = b.infix(spare_bits, FieldAdd, FREE_LISTS);
        let free = b.prefix(Load, list);
        let is_none_free = b.infix(free, Equal, 0);
        b.if_else(is_none_free, |b| [fresh(b, spare_bits, list)], |b| [reuse(b, free, list)])
    };
    b.if_else(is_modest, take, |b| [b.number(0)])[0]
}

fn fresh(b: &mut Builder, spare_bits: Value, list: Value) -> Value {
    let (used, bits) = (b.prefix(Load, HEAP_USED), b.infix(32, Sub, spare_bits));
    let (size, room) = (b.prefix(PowerOfTwo, bits), b.infix(HEAP.end - HEAP.start, Sub, used));
    let is_full = b.infix(room, Less, size);
    let take = |b: &mut Builder| {
        let (block, used) = (b.infix(used, FieldAdd, HEAP.start), b.infix(used, FieldAdd, size));
        put(b, HEAP_USED, used);
        let header = cell_at(b, block);
        put(b, header, list);
        [b.infix(block, FieldAdd, HEADER)]
    };
    b.if_else(is_full, |b| [b.number(0)], take)[0]
}

fn reuse(b: &mut Builder, address: Value, list: Value) -> Value {
    let [_, link] = header(b, address);
    let next = b.prefix(Load, link);
    put(b, list, next);
    address
}

pub(super) fn free(b: &mut Builder, address: Value) {
    let is_null = b.infix(address, Equal, 0);
    let release = |b: &mut Builder| {
        let [owner, link] = header(b, address);
        let list = b.prefix(Load, owner);
        let next = b.prefix(Load, list);
        put(b, link, next);
        put(b, list, address);
        []
    };
    b.if_else(is_null, |_| [], release);
}

/// The two cells before `address`.
fn header(b: &mut Builder, address: Value) -> [Value; 2] {
    let first = cell_at(b, address);
    [2, 1].map(|back| b.infix(first, Sub, back))
}

/// Takes a frame of `size` bytes, and gives whether there was room. Frames grow down from 2³², so
/// the pointer to them starts as the zero that memory does.
pub(super) fn enter_frame(b: &mut Builder, size: Value) -> Value {
    let caller = b.prefix(Load, FRAME);
    let frame = b.infix(caller, Sub, size);
    put(b, FRAME, frame);
    b.infix(FRAMES.start - 1, Less, frame)
}

pub(super) fn leave_frame(b: &mut Builder, size: Value) {
    let frame = b.prefix(Load, FRAME);
    let caller = b.infix(frame, Add, size);
    put(b, FRAME, caller);
}
