//! Guaranteed tail calls, in C's calling convention.
//!
//! The caller overwrites its own arguments, takes down its frame, and jumps. But in this convention
//! the room for arguments on the stack belongs to whoever made the first call, and the callee may need
//! more of it. Then the call is an ordinary one, whose *return address says how much room it has made*:
//! the no-operation there holds the number. Each later tail call of the chain that needs room reads
//! that, and jumps if it is enough. So a chain keeps at most one frame for each size of arguments,
//! and any C function can be part of it.

use altitude_base::graph::frequency::SELDOM;
use altitude_base::{Diagnostic, Type};
use altitude_rtl::Edge;
use altitude_ssa::{Call, Value};

use super::Selector;
use super::calls::aggregate;
use crate::x86_64::STACK_ALIGN;
use crate::x86_64::encode::ROOM_NOP;
use crate::x86_64::instruction::{Base, Memory, Operand};
use crate::x86_64::opcodes::{Condition, Opcode, Size};
use crate::x86_64::registers::R11;

impl Selector<'_> {
    /// Ends the block with `call`, which is the instruction `inst`, and gives the block's edges.
    pub(super) fn tail_call(
        &mut self,
        inst: Value,
        call: &Call<Value>,
    ) -> Result<Vec<Edge>, Diagnostic> {
        let mut aggregates = call.signature().params().iter().filter_map(aggregate);
        let needed = self.convention(call.signature())?.stack_bytes();
        if needed > 0 && aggregates.any(|aggregate| aggregate.align() > STACK_ALIGN) {
            return Err(self.unsupported("a tail call with an argument aligned to over 16 bytes"));
        }
        if needed <= self.convention(self.prototype.signature())?.stack_bytes() {
            return self.jump_to_callee(call);
        }
        let with_room = self.try_side_block(|this| this.jump_to_callee(call))?;
        let without_room = self.try_side_block(|this| this.call_with_room(inst, call, needed))?;
        self.test_for_room(needed);
        Ok(vec![Edge::to(with_room), Edge::to(without_room).with_weight(SELDOM)])
    }

    fn jump_to_callee(&mut self, call: &Call<Value>) -> Result<Vec<Edge>, Diagnostic> {
        let mut arguments = self.gather_arguments(call)?;
        // The sources may lie where the arguments are to go, so all are read before any is written.
        let (mut words, mut copies) = (Vec::new(), Vec::new());
        for (param, arg, offset) in std::mem::take(&mut arguments.on_stack) {
            let to = Memory::at(Base::Arguments).plus(offset);
            match aggregate(&param) {
                Some(aggregate) => {
                    let (copy, from) = (self.new_slot(aggregate.size(), 8), self.pointee(arg));
                    self.copy_known(copy, from, aggregate.size());
                    copies.push((to, copy, aggregate.size()));
                }
                None => words.push((to, self.stack_word(&param, arg))),
            }
        }
        let callee = self.direct_callee(call).unwrap_or_else(|| {
            // No argument goes in this register, and the epilogue leaves it alone.
            arguments.in_registers.push((R11, self.register(call.callee()).into()));
            R11.into()
        });
        words.into_iter().for_each(|(to, (ty, word))| self.store(ty, to, word));
        copies.into_iter().for_each(|(to, copy, size)| self.copy_known(to, copy, size));
        let read = self.fill(&arguments.in_registers);
        self.emit(Opcode::TailCall, Size::Quad, (callee, read));
        Ok(Vec::new())
    }

    /// An ordinary call that tells its callee of the `room` for arguments, and a return of its result.
    fn call_with_room(
        &mut self,
        inst: Value,
        call: &Call<Value>,
        room: u64,
    ) -> Result<Vec<Edge>, Diagnostic> {
        let result = self.call(call)?;
        let made = self.code.iter_mut().rfind(|made| made.opcode == Opcode::Call);
        made.expect("it has just been emitted").room = room as u32;
        if let Some(result) = result {
            let wanted = self.own_register(inst);
            self.copy(wanted, result);
        }
        self.leave(result.map(|_| inst));
        Ok(Vec::new())
    }

    /// Takes the block's first edge if the return address tells of room for at least `needed` bytes.
    fn test_for_room(&mut self, needed: u64) {
        let return_address = self.load(Type::Ptr, Memory::at(Base::Arguments).plus(-8));
        let bytes = self.load(Type::I64, Memory::through(return_address));
        // With the opcode in the upper half, the difference is small only if that is the right one.
        let turned = self.arithmetic(Opcode::Rol, Size::Quad, bytes, 32);
        let least = self.integer(i64::from(i32::from_le_bytes(ROOM_NOP)) << 32 | needed as i64);
        self.emit(Opcode::Sub, Size::Quad, (turned, least));
        self.emit(Opcode::Cmp, Size::Quad, (turned, Operand::Immediate(i32::MAX.into())));
        self.emit_if(Condition::Below, Opcode::Branch, Size::Quad, ());
    }
}
