//! Executing the operations on vectors. A vector takes a register for each of its words, the lowest first.

#![deny(clippy::wildcard_enum_match_arm)]

use altitude_base::Type;
use altitude_base::eval::vector::Vector;
use altitude_machine::{Memory, Stop};

use super::execute::locate;
use super::routine::Register;
use crate::Op;

/// Runs `op`, which takes or gives a vector, and leaves its result in `dest`.
#[inline(never)]
pub(super) fn execute(
    op: &Op<Register>,
    dest: Register,
    types: &[Type],
    registers: &mut [u64],
    memory: &mut Memory,
) -> Result<(), Stop> {
    let ty = |register: Register| types[register as usize];
    let words = |first: Register| first as usize..(first + ty(first).size().div_ceil(8)) as usize;
    let read = |register: Register| Vector::from_words(&registers[words(register)]);
    let result = match *op {
        Op::Copy(a) => read(a),
        Op::Unary(op, a) => Vector::unary(op, ty(a), read(a)),
        Op::Binary(op, _, a, b) => Vector::binary(op, ty(a), read(a), read(b)),
        Op::Compare(test, a, b) => Vector::compare(test, ty(a), read(a), read(b)),
        Op::Convert(how, to, a) => Vector::convert(how, ty(a), to, read(a)),
        Op::Select(mask, a, b) if ty(mask).is_vector() => {
            Vector::select(read(mask), read(a), read(b))
        }
        Op::Select(test, a, b) => read(if registers[test as usize] != 0 { a } else { b }),
        Op::Load(loaded, _, at) => memory.load_lanes(locate(registers, at), loaded)?,
        Op::Store(_, at, value) => {
            return memory.store_lanes(locate(registers, at), ty(value), read(value));
        }
        Op::Address(_) | Op::Call(_) | Op::Intrinsic(..) => unreachable!("these take no vectors"),
    };
    registers[words(dest)].copy_from_slice(result.words(ty(dest)));
    Ok(())
}
