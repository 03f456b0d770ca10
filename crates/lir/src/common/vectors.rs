//! Executing the operations on vectors. A vector takes two registers, with its low half first.

#![deny(clippy::wildcard_enum_match_arm)]

use altitude_base::Type;
use altitude_base::eval::vector;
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
    let read = |register: Register| {
        let high = if ty(register).is_vector() { registers[register as usize + 1] } else { 0 };
        u128::from(high) << 64 | u128::from(registers[register as usize])
    };
    let result = match *op {
        Op::Copy(a) => read(a),
        Op::Unary(op, a) => vector::unary(op, ty(a), read(a)),
        Op::Binary(op, _, a, b) => vector::binary(op, ty(a), read(a), read(b)),
        Op::Compare(test, a, b) => vector::compare(test, ty(a), read(a), read(b)),
        Op::Convert(how, to, a) => vector::convert(how, ty(a), to, read(a)),
        Op::Select(mask, a, b) if ty(mask).is_vector() => {
            vector::select(read(mask), read(a), read(b))
        }
        Op::Select(test, a, b) => read(if read(test) != 0 { a } else { b }),
        Op::Load(_, _, at) => memory.load_vector(locate(registers, at))?,
        Op::Store(_, at, value) => return memory.store_vector(locate(registers, at), read(value)),
        Op::Address(_) | Op::Call(_) | Op::Intrinsic(..) => unreachable!("these take no vectors"),
    };
    registers[dest as usize] = result as u64;
    if ty(dest).is_vector() {
        registers[dest as usize + 1] = (result >> 64) as u64;
    }
    Ok(())
}
