//! Sibling calls: a function that returns just what its last call gives takes down its frame first,
//! and jumps to the callee, which returns in its place.
//!
//! This works on allocated code, where such a call is simply one with nothing between it and `ret`.
//! The callee must need nothing of the frame: no argument on the stack, and no address of a slot.

use altitude_rtl::{Block, Function, RegisterSet};

use super::Routine;
use super::instruction::{Base, Instruction};
use super::opcodes::{Opcode, Size};
use super::registers::{CALLEE_SAVED, R11, RSP};

/// How many blocks that only jump may lie between a call and the return.
const LONGEST_EXIT: usize = 4;

/// Turns the calls of `routine` into jumps that can be.
pub(super) fn make_jumps(routine: &mut Routine) {
    let Routine { function, frame, pool, .. } = routine;
    let ends_in_call = |&block: &Block| {
        matches!(function.block(block).instructions(), [.., call, _] if call.opcode == Opcode::Call)
            && only_returns_after(function, block)
            && !function.block(block).instructions().iter().any(passes_on_stack)
    };
    let tails: Vec<_> = function.blocks().filter(ends_in_call).collect();
    let mut instructions = function.blocks().flat_map(|block| function.block(block).instructions());
    if tails.is_empty()
        || frame.has_frame_pointer()
        || !pool.assemblies.is_empty()
        || instructions.any(takes_address_in_frame)
    {
        return;
    }
    drop(instructions);

    for block in tails {
        function.block_mut(block).set_edges(Vec::new());
        let code = function.block_mut(block).instructions_mut();
        code.pop();
        let call = code.pop().expect("the block ends in a call");
        let [mut callee, arguments, _] = call.operands;
        if is_lost_with_frame(&call) {
            // No argument goes in this register, and the epilogue leaves it alone.
            code.push(call.replaced(Opcode::Mov, Size::Quad, (R11, callee)));
            callee = R11.into();
        }
        code.push(call.replaced(Opcode::TailCall, Size::Quad, (callee, arguments)));
    }
}

/// Whether the last instruction of `block` returns, or leads to nothing but a return.
fn only_returns_after(function: &Function<Instruction>, mut block: Block) -> bool {
    for _ in 0..=LONGEST_EXIT {
        let own = function.block(block);
        match (own.instructions().last().map(|last| last.opcode), own.edges()) {
            (Some(Opcode::Ret), _) => return true,
            (Some(Opcode::Jump), [edge])
                if function.block(edge.target()).instructions().len() == 1 =>
            {
                block = edge.target();
            }
            _ => return false,
        }
    }
    false
}

/// Slots have no addresses yet, so only an argument is reached from the stack pointer.
fn passes_on_stack(instruction: &Instruction) -> bool {
    instruction.bases().any(|base| base == Base::Register(RSP.into()))
}

fn takes_address_in_frame(instruction: &Instruction) -> bool {
    instruction.opcode == Opcode::Lea && instruction.bases().any(Base::is_in_frame)
}

/// Whether the epilogue would destroy what `call` finds its callee by.
fn is_lost_with_frame(call: &Instruction) -> bool {
    call.physical() & CALLEE_SAVED != RegisterSet::EMPTY || call.bases().any(Base::is_in_frame)
}
