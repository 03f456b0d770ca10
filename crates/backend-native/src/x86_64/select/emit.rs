//! The shapes in which patterns emit instructions.

use altitude_base::Type;
use altitude_rtl::{Class, Instruction as _, Physical, Register, RegisterSet, Role, Virtual};

use super::Selector;
use crate::x86_64::instruction::{Instruction, Operand, Operands};
use crate::x86_64::opcodes::{Condition, Opcode, Size};
use crate::x86_64::registers::{FIRST_VECTOR, GENERAL, VECTOR, WIDE, class_of};

/// What a register has room for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Integer,
    Float,
    Vector,
    WideVector,
}

impl Kind {
    pub(super) fn of(ty: Type) -> Self {
        match class_of(ty) {
            GENERAL => Self::Integer,
            _ if ty.size() == WIDE => Self::WideVector,
            _ if ty.is_vector() => Self::Vector,
            _ => Self::Float,
        }
    }
}

/// `registers`, as an operand that is not written out.
pub(super) fn implied(registers: &[Physical], role: Role) -> Operand {
    Operand::Implied(RegisterSet::of(registers), role)
}

impl Selector<'_> {
    pub(super) fn temporary(&mut self, kind: Kind) -> Virtual {
        match kind {
            Kind::Integer => self.function.add_register(GENERAL, 8),
            Kind::Float => self.function.add_register(VECTOR, 8),
            Kind::Vector => self.function.add_register(VECTOR, 16),
            Kind::WideVector => {
                self.has_wide_vectors = true;
                self.function.add_register(VECTOR, WIDE)
            }
        }
    }

    /// What `vector` has room for.
    pub(super) fn kind_of_vector(&self, vector: Virtual) -> Kind {
        if self.function.size(vector) == WIDE { Kind::WideVector } else { Kind::Vector }
    }

    /// The instruction is wide if one of its registers is. Clearing a lower half clears the whole.
    pub(super) fn emit(&mut self, opcode: Opcode, size: Size, operands: impl Operands) {
        let mut instruction = Instruction::new(opcode, size, operands, self.span);
        if self.has_wide_vectors && opcode != Opcode::Clear {
            instruction.is_wide = instruction.operands.iter().any(|&operand| {
                matches!(operand, Operand::Register(Register::Virtual(own)) if self.function.size(own) == WIDE)
            });
        }
        self.code.push(instruction);
    }

    pub(super) fn emit_if(
        &mut self,
        condition: Condition,
        opcode: Opcode,
        size: Size,
        operands: impl Operands,
    ) {
        self.code
            .push(Instruction { condition, ..Instruction::new(opcode, size, operands, self.span) });
    }

    pub(super) fn copy(&mut self, to: impl Into<Register>, from: impl Into<Register>) {
        let (to, from) = (to.into(), from.into());
        self.code.push(Instruction::copy(self.class(to), to, from, self.span));
    }

    fn class(&self, register: Register) -> Class {
        match register {
            Register::Virtual(own) => self.function.class(own),
            Register::Physical(own) if own.index() < FIRST_VECTOR => GENERAL,
            Register::Physical(_) => VECTOR,
        }
    }

    /// A copy of `original` that may be modified.
    pub(super) fn duplicate(&mut self, kind: Kind, original: impl Into<Register>) -> Virtual {
        let result = self.temporary(kind);
        self.copy(result, original);
        result
    }

    /// The result of an instruction that writes its first operand.
    pub(super) fn compute(
        &mut self,
        kind: Kind,
        opcode: Opcode,
        size: Size,
        source: impl Into<Operand>,
    ) -> Virtual {
        let result = self.temporary(kind);
        self.emit(opcode, size, (result, source));
        result
    }

    /// `left opcode right` by an instruction that modifies its first operand. The allocator drops
    /// the copy if `left` dies here.
    pub(super) fn combine(
        &mut self,
        kind: Kind,
        opcode: Opcode,
        size: Size,
        left: Virtual,
        right: impl Into<Operand>,
    ) -> Virtual {
        let result = self.duplicate(kind, left);
        self.emit(opcode, size, (result, right));
        result
    }

    /// As [`combine`](Self::combine), on integers.
    pub(super) fn arithmetic(
        &mut self,
        opcode: Opcode,
        size: Size,
        left: Virtual,
        right: impl Into<Operand>,
    ) -> Virtual {
        self.combine(Kind::Integer, opcode, size, left, right)
    }
}
