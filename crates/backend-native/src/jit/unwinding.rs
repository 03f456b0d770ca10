//! Lets a panic unwind through generated frames.
//!
//! The system's unwinder wants each stretch of code registered, with rules for finding the caller.
//! Before GCC 13 it keeps these in a list, so that 100,000 of them cost minutes at the first panic.
//! Here a whole chunk is registered once. Its rules are DWARF expressions, which look the frame up in a
//! table beside the code. Loading or freeing a function then only writes to that table.
//!
//! An unwinder sees a frame only at a return address, and a function's frame is the same at all of
//! those. So one word for each 16 bytes of code is enough:
//!
//! | bits | say |
//! | --- | --- |
//! | 0–15 | which of the 16 bytes end a call. At any other, as after a signal, the walk stops |
//! | 16–33 | for each saved register, how many words below the canonical frame address it is, or 0 |
//! | 34–63 | how many words below that address the stack pointer is, or 0 with a frame pointer |

use std::io;
use std::ops::Range;

use gimli::write::{
    Address, CallFrameInstruction as Rule, EhFrame, EndianVec, Expression, FrameDescriptionEntry,
    FrameTable,
};
use gimli::{DwOp, LittleEndian, Register};

use super::system;
use crate::code::Code;
use crate::x86_64::linking::{self, FRAME_POINTER, RETURN_ADDRESS, SAVED, STACK_POINTER};

/// How many bytes of code share an entry.
pub(super) const GRAIN: usize = 16;
const WORD: usize = size_of::<u64>();
const PLACE_BITS: usize = 3;
const DEPTH_SHIFT: usize = GRAIN + SAVED.len() * PLACE_BITS;
/// The return address is one word below the canonical frame address, and the pushes follow it.
const FIRST_PUSH: u64 = 2;

/// The bytes of the table for so many bytes of `code`.
pub(super) fn table_size(code: usize) -> usize {
    code / GRAIN * WORD
}

/// Enters `code` in `table`. It lies `offset` bytes after the code that the table starts with.
pub(super) fn describe(code: &Code, offset: usize, table: &mut [u8]) {
    let mut frame = u64::from(code.standing.depth.unwrap_or(0) / WORD as u32) << DEPTH_SHIFT;
    for (place, register) in (FIRST_PUSH..).zip(&code.standing.saved) {
        let position = SAVED.iter().position(|saved| saved == register).expect("callees save it");
        frame |= place << (GRAIN + position * PLACE_BITS);
    }
    let (entries, _) = table.as_chunks_mut::<WORD>();
    for &after_call in &code.returns {
        let last_byte = offset + after_call as usize - 1;
        let entry = &mut entries[last_byte / GRAIN];
        *entry = (u64::from_le_bytes(*entry) | frame | 1 << (last_byte % GRAIN)).to_le_bytes();
    }
}

/// The rules for a zone of code, which the unwinder knows while this lives.
pub(super) struct Registration {
    _frames: system::Frames,
}

impl Registration {
    /// Registers the addresses `code`, whose entries start at the address `table`.
    pub(super) fn new(code: Range<usize>, table: usize) -> io::Result<Self> {
        let program = || Program::starting_with_entry(code.start, table);
        let mut rules =
            FrameDescriptionEntry::new(Address::Constant(code.start as u64), code.len() as u32);
        rules.add_instruction(0, Rule::CfaExpression(program().frame_address()));
        rules.add_instruction(0, Rule::ValExpression(RETURN_ADDRESS, program().return_address()));
        for (position, register) in SAVED.into_iter().enumerate() {
            rules.add_instruction(
                0,
                Rule::ValExpression(register, program().saved(position, register)),
            );
        }
        let mut frames = FrameTable::default();
        let common = frames.add_cie(linking::frame_on_entry());
        frames.add_fde(common, rules);
        let mut section = EhFrame(EndianVec::new(LittleEndian));
        frames.write_eh_frame(&mut section).map_err(io::Error::other)?;
        Ok(Self { _frames: system::Frames::register(section.0.into_vec()) })
    }
}

/// A program for DWARF's stack machine. One that gives a register starts with the canonical frame
/// address on the stack.
struct Program(Expression);

impl Program {
    /// Pushes the entry of the frame, or zero if that is not at a return address.
    fn starting_with_entry(code: usize, table: usize) -> Self {
        let mut program = Self(Expression::new());
        let offset_of_last_byte =
            |program: &mut Self| program.0.op_breg(RETURN_ADDRESS, -1 - code as i64);
        offset_of_last_byte(&mut program);
        program.apply(gimli::DW_OP_div, GRAIN).apply(gimli::DW_OP_mul, WORD);
        program.apply(gimli::DW_OP_plus, table).0.op_deref();
        program.0.op_pick(0);
        offset_of_last_byte(&mut program);
        program.apply(gimli::DW_OP_and, GRAIN - 1).0.op(gimli::DW_OP_shr);
        program.apply(gimli::DW_OP_and, 1).0.op(gimli::DW_OP_mul);
        program
    }

    fn frame_address(mut self) -> Expression {
        self.apply(gimli::DW_OP_shr, DEPTH_SHIFT).apply(gimli::DW_OP_mul, WORD);
        self.choose(
            |with_depth| {
                with_depth.0.op_breg(STACK_POINTER, 0);
                with_depth.0.op(gimli::DW_OP_plus);
            },
            |without| without.0.op_breg(FRAME_POINTER, FIRST_PUSH as i64 * WORD as i64),
        )
    }

    /// A return address of zero ends the walk.
    fn return_address(mut self) -> Expression {
        self.apply(gimli::DW_OP_ne, 0);
        self.choose(Self::load_from_frame, |_| {})
    }

    fn saved(mut self, position: usize, register: Register) -> Expression {
        self.apply(gimli::DW_OP_shr, GRAIN + position * PLACE_BITS);
        self.apply(gimli::DW_OP_and, (1 << PLACE_BITS) - 1);
        self.choose(Self::load_from_frame, |untouched| untouched.0.op_breg(register, 0))
    }

    /// Replaces the canonical frame address and a number by what is so many words below the address.
    fn load_from_frame(&mut self) {
        self.apply(gimli::DW_OP_mul, WORD).0.op(gimli::DW_OP_minus);
        self.0.op_deref();
    }

    fn apply(&mut self, operator: DwOp, right: usize) -> &mut Self {
        self.0.op_constu(right as u64);
        self.0.op(operator);
        self
    }

    /// Ends with `then` unless the top of the stack is zero, and else with `otherwise`. It stays there.
    fn choose(
        mut self,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) -> Expression {
        self.0.op_pick(0);
        let branch = self.0.op_bra();
        otherwise(&mut self);
        let skip = self.0.op_skip();
        self.0.set_target(branch, self.0.next_index());
        then(&mut self);
        self.0.set_target(skip, self.0.next_index());
        self.0
    }
}
