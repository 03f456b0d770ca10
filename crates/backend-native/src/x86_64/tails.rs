//! Tail duplication: a jump to a few instructions that end in a branch or a return gives way to a copy
//! of those.
//!
//! It comes after layout, which has decided which jumps remain. A path through the copy takes one jump
//! at most, where it took one or two, and the processor predicts each copy of the branch on its own.

use altitude_base::Id;
use altitude_rtl::{self as rtl, Block, Function, Instruction as _, RegisterSet};

use super::instruction::Instruction;
use super::opcodes::{Condition, Opcode};

/// The longest block that is copied.
const MOST_INSTRUCTIONS: usize = 4;
/// A jump is worth a copy if it runs in this share of the calls, and of the runs of its target.
const LEAST_SHARE: f32 = 0.05;

pub(super) fn duplicate(function: &mut Function<Instruction>) {
    let mut has_copied = false;
    for block in function.blocks() {
        let own = function.block(block);
        let (true, [edge]) =
            (own.instructions().last().is_some_and(|last| last.is_jump()), own.edges())
        else {
            continue;
        };
        let tail = function.block(edge.target());
        let falls_through = edge.target() == Block::new(block.index() + 1);
        let is_frequent = own.frequency() >= LEAST_SHARE * tail.frequency().max(1.0);
        if falls_through || !is_frequent || !is_short_tail(tail.instructions()) {
            continue;
        }
        let (copy, edges) = (tail.instructions().to_vec(), tail.edges().to_vec());
        let own = function.block_mut(block);
        own.set_edges(edges);
        own.instructions_mut().pop();
        own.instructions_mut().extend(copy);
        branch_on_first_test(own.instructions_mut());
        has_copied = true;
    }
    if has_copied {
        rtl::remove_unreachable_blocks(function);
    }
}

fn is_short_tail(code: &[Instruction]) -> bool {
    let is_plain =
        |one: &Instruction| one.clobbers() == RegisterSet::EMPTY && one.opcode != Opcode::Assembly;
    code.len() <= MOST_INSTRUCTIONS
        && code.last().is_some_and(|last| last.opcode == Opcode::Branch || last.leaves())
        && code.iter().all(is_plain)
}

/// If `code` ends by making a truth of the flags and testing that, has it branch on those flags.
fn branch_on_first_test(code: &mut Vec<Instruction>) {
    let [.., set, extension, test, branch] = &mut code[..] else { return };
    let (byte, truth) = (set.operands[0], extension.operands[0]);
    let opcodes = [set.opcode, extension.opcode, test.opcode, branch.opcode];
    if opcodes != [Opcode::Set, Opcode::ZeroExtendByte, Opcode::Test, Opcode::Branch]
        || extension.operands[1] != byte
        || test.operands[..2] != [truth; 2]
    {
        return;
    }
    branch.condition = match branch.condition {
        Condition::NotEqual => set.condition,
        Condition::Equal => set.condition.negated(),
        _ => return,
    };
    code.remove(code.len() - 2);
}
