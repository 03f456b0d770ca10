//! The jumps that end a block, once it is known which block comes next.

use altitude_base::Id;
use altitude_rtl::{Block, Function};
use iced_x86::Code;

use super::instruction::Instruction;
use super::opcodes::{Condition, Opcode};

#[derive(Clone, Copy)]
pub(super) struct Jump {
    pub(super) condition: Option<Condition>,
    pub(super) target: Block,
}

impl Jump {
    pub(super) fn code(self, is_long: bool) -> Code {
        let always = [Code::Jmp_rel8_64, Code::Jmp_rel32_64];
        self.condition.map_or(always, |condition| condition.encodings().jumps)[usize::from(is_long)]
    }

    /// In bytes.
    pub(super) fn length(self, is_long: bool) -> u32 {
        match (is_long, self.condition) {
            (false, _) => 2,
            (true, None) => 5,
            (true, Some(_)) => 6,
        }
    }
}

/// The fewest jumps that take `block` along its edges.
pub(super) fn jumps(function: &Function<Instruction>, block: Block) -> Vec<Jump> {
    let (own, next) = (function.block(block), Block::new(block.index() + 1));
    let last = own.instructions().last().expect("no block is empty");
    let target = |position: usize| own.edges()[position].target();
    let when = |condition, position| Jump { condition: Some(condition), target: target(position) };
    let (mut jumps, otherwise) = match last.opcode {
        Opcode::Jump => (Vec::new(), target(0)),
        Opcode::Branch if target(0) == next => (vec![when(last.condition.negated(), 1)], next),
        // Neither falls through, so the likelier way is spared the second jump.
        Opcode::Branch
            if target(1) != next && own.edges()[1].weight() > own.edges()[0].weight() =>
        {
            (vec![when(last.condition.negated(), 1)], target(0))
        }
        Opcode::Branch => (vec![when(last.condition, 0)], target(1)),
        Opcode::BranchUnlessEqualFloats if target(0) == next => {
            (vec![when(Condition::Unordered, 0), when(Condition::Equal, 1)], next)
        }
        Opcode::BranchUnlessEqualFloats => {
            (vec![when(Condition::NotEqual, 0), when(Condition::Unordered, 0)], target(1))
        }
        _ => return Vec::new(),
    };
    if otherwise != next {
        jumps.push(Jump { condition: None, target: otherwise });
    }
    jumps
}
