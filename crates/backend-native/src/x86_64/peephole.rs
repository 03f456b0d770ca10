//! Improvements that look at a few neighbouring instructions. The flags never outlive a block.

use altitude_base::target::FeatureLevel;
use altitude_rtl::{Function, Instruction as _, Register, RegisterSet, Role};

use super::avx::Avx;
use super::debug::Observer;
use super::instruction::{Base, Instruction, Memory, Operand};
use super::opcodes::{Condition, Flags, Opcode, Size};

/// How many earlier results of a block are kept in mind.
const MOST_AVAILABLE: usize = 12;

/// Before allocation: what selection has worked out afresh for each address, such as an extended
/// index, is worked out once in a block. Nothing is kept across a call, which would cost a register.
pub(super) fn share_address_arithmetic(function: &mut Function<Instruction>) {
    let mut available = Vec::<Instruction>::new();
    for block in function.blocks() {
        available.clear();
        for instruction in function.block_mut(block).instructions_mut() {
            let is_shareable = match (instruction.opcode, instruction.operands[1]) {
                (Opcode::SignExtendLong | Opcode::ImulConstant, Operand::Register(_)) => true,
                (Opcode::Lea, Operand::Memory(memory)) => memory.base != Base::Growth,
                _ => false,
            };
            let computes =
                |one: &Instruction| (one.opcode, one.size, one.operands[1], one.operands[2]);
            if let Some(earlier) = available
                .iter()
                .find(|earlier| is_shareable && computes(earlier) == computes(instruction))
            {
                let operands = (instruction.operands[0], earlier.operands[0]);
                *instruction = instruction.replaced(Opcode::Mov, Size::Quad, operands);
                continue;
            }
            if instruction.clobbers() != RegisterSet::EMPTY {
                available.clear();
            } else if let (Operand::Register(changed), Role::Modify) =
                (instruction.operands[0], instruction.opcode.description().first)
            {
                available.retain(|earlier| !mentions(earlier, changed));
            } else if is_shareable
                && matches!(instruction.operands[0], Operand::Register(Register::Virtual(_)))
            {
                available.insert(0, *instruction);
                available.truncate(MOST_AVAILABLE);
            }
        }
    }
}

fn mentions(instruction: &Instruction, register: Register) -> bool {
    let mut is_found = false;
    instruction.for_each_register(|own, _| is_found |= own == register);
    is_found
}

/// After allocation. It goes through each block from its end, and so knows what reads the flags.
pub(super) fn improve(
    function: &mut Function<Instruction>,
    features: FeatureLevel,
    mut observer: Option<&mut Observer>,
) {
    // `whole` does the work of `copy` too, and so runs where that has not yet been made.
    let mut absorb = |copy: Option<Instruction>, whole: Instruction| {
        let copy = copy.and_then(|copy| copy.as_copy());
        match (observer.as_deref_mut(), whole.moment, copy) {
            (
                Some(observer),
                Some(moment),
                Some((Register::Physical(to), Register::Physical(from))),
            ) => Instruction { moment: Some(observer.before_copy(moment, to, from)), ..whole },
            _ => whole,
        }
    };
    let mut improved = Vec::new();
    for block in function.blocks() {
        let instructions = function.block_mut(block).instructions_mut();
        let mut needed = Needed::Nothing;
        while let Some(mut instruction) = instructions.pop() {
            let before = instructions.last();
            if needed != Needed::Everything
                && before.is_some_and(|before| repeats_flags(before, &instruction))
            {
                continue;
            }
            if features >= FeatureLevel::V3
                && let Some(whole) = before.and_then(|before| avx_form(before, &instruction))
            {
                instruction = absorb(instructions.pop(), whole);
            } else if needed == Needed::Nothing {
                if let Some(sum) = before.and_then(|before| three_address_sum(before, &instruction))
                {
                    instruction = absorb(instructions.pop(), sum);
                } else if let (Opcode::Mov, [to @ Operand::Register(_), Operand::Immediate(0), _]) =
                    (instruction.opcode, instruction.operands)
                {
                    instruction = instruction.replaced(Opcode::Xor, Size::Long, (to, to));
                }
            }
            needed = needed.before(&instruction);
            improved.push(instruction);
        }
        instructions.extend(improved.drain(..).rev());
    }
}

/// Which of the flags the rest of a block reads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Needed {
    Nothing,
    ZeroAndSign,
    Everything,
}

impl Needed {
    fn before(self, instruction: &Instruction) -> Self {
        use Condition::{Equal, Negative, NotEqual, NotNegative};
        match (instruction.opcode.description().flags, instruction.condition) {
            (Flags::Kept, _) => self,
            (Flags::Writes, _) => Self::Nothing,
            (Flags::Reads, Equal | NotEqual | Negative | NotNegative) => {
                self.max(Self::ZeroAndSign)
            }
            (Flags::Reads, _) => Self::Everything,
        }
    }
}

/// Whether `test` only finds the zero and sign flags that `arithmetic` has just set.
fn repeats_flags(arithmetic: &Instruction, test: &Instruction) -> bool {
    let sets_them = matches!(
        arithmetic.opcode,
        Opcode::Add | Opcode::Sub | Opcode::And | Opcode::Or | Opcode::Xor
    );
    let result = arithmetic.operands[0];
    sets_them
        && (test.opcode, test.size) == (Opcode::Test, arithmetic.size)
        && test.operands[..2] == [result; 2]
}

/// `copy` and then `addition` as one `lea`, which needs no copy.
fn three_address_sum(copy: &Instruction, addition: &Instruction) -> Option<Instruction> {
    let (to, from) = copy.as_copy()?;
    let sum = match (addition.opcode, addition.operands[1]) {
        _ if addition.operands[0] != to.into() => return None,
        (Opcode::Add, Operand::Immediate(constant)) => Memory::through(from).plus(constant as i32),
        (Opcode::Add, Operand::Register(other)) if other != to => {
            Memory::through(from).indexed(other, 1)
        }
        (Opcode::Shl, Operand::Immediate(1)) => Memory::through(from).indexed(from, 1),
        (Opcode::Shl, Operand::Immediate(count @ (2 | 3))) => {
            Memory::at(Base::None).indexed(from, 1 << count)
        }
        _ => return None,
    };
    (addition.size >= Size::Long).then(|| addition.replaced(Opcode::Lea, addition.size, (to, sum)))
}

/// `copy` and then `operation` as one instruction of AVX, which need not overwrite its left operand.
fn avx_form(copy: &Instruction, operation: &Instruction) -> Option<Instruction> {
    let (to, from @ Register::Physical(left)) = copy.as_copy()? else { return None };
    let modifies_copy =
        operation.operands[0] == to.into() && operation.opcode.description().first == Role::Modify;
    if !modifies_copy || Avx::of(operation).is_none() {
        return None;
    }
    let mut whole = Instruction { left: Some(left), ..*operation };
    for operand in whole.operands[1..].iter_mut().filter(|operand| **operand == to.into()) {
        *operand = from.into();
    }
    Some(whole)
}
