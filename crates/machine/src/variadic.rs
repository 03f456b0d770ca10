//! The arguments of a variadic function that are not fixed.
//!
//! They lie in 8-byte slots, in one object that lives as long as the call. A list is System V's
//! `va_list` with no registers left, so all its state is a cursor into those slots.

use altitude_base::{Param, Passing, Type};

use crate::{Machine, Memory, Stop};

const SLOT: u64 = 8;
/// The first word of a list: offsets past the last integer register and the last float register.
const NO_REGISTERS: u64 = 176 << 32 | 48;
/// Where in a list its cursor is.
const CURSOR: u64 = 8;

impl Machine<'_> {
    /// Lays out `args[fixed..]` in a new local. Those that `passed` does not describe are scalars.
    #[inline(never)]
    pub(crate) fn spill(
        &mut self,
        args: &[u64],
        passed: &[Param],
        fixed: usize,
    ) -> Result<(), Stop> {
        let passing = |position| passed.get(position).map_or(&Passing::Plain, Param::passing);
        let extra = fixed..args.len();
        let size = extra.clone().fold(0, |cursor, position| place(cursor, passing(position)).1);
        let mut cursor = self.local(size)?;
        for position in extra {
            let (slot, next) = place(cursor, passing(position));
            match passing(position) {
                Passing::ByValue(value) => self.memory.copy(slot, args[position], value.size())?,
                _ => self.memory.store(slot, Type::I64, args[position])?,
            }
            cursor = next;
        }
        Ok(())
    }

    pub(crate) fn va_start(&mut self, list: u64) -> Result<(), Stop> {
        let slots =
            self.spilled().ok_or_else(|| Stop::undefined("va_start outside a variadic function"));
        self.memory.write(list, [NO_REGISTERS, slots?, 0].map(u64::to_le_bytes).as_flattened())
    }
}

/// Takes the next argument from `list`, and gives its address.
pub(crate) fn next(memory: &mut Memory, list: u64, passing: &Passing) -> Result<u64, Stop> {
    let field = list.wrapping_add(CURSOR);
    let cursor = memory.load(field, Type::Ptr)?;
    let (slot, next) = place(cursor, passing);
    if next - cursor > memory.rest(cursor)?.len() as u64 {
        return Err(Stop::undefined("read past the last argument of a variadic call"));
    }
    memory.store(field, Type::Ptr, next)?;
    Ok(slot)
}

/// Where the argument at `cursor` starts, and the cursor after it.
fn place(cursor: u64, passing: &Passing) -> (u64, u64) {
    let (size, align) = match passing {
        Passing::ByValue(aggregate) => (aggregate.size(), SLOT.max(aggregate.align().into())),
        _ => (SLOT, SLOT),
    };
    let round_up = |number: u64, to| number.checked_next_multiple_of(to).unwrap_or(u64::MAX);
    let slot = round_up(cursor, align);
    (slot, slot.saturating_add(round_up(size, SLOT)))
}
