//! An x86-64 instruction, and what the register allocator is told of it.

use altitude_base::eval::vector::Vector;
use altitude_base::{Assembly, GlobalId, Span};
use altitude_rtl::{self as rtl, Class, Physical, Register, RegisterSet, Role, SlotId, Virtual};
use gimli::write::CallFrameInstruction;

use super::debug::MomentId;
use super::opcodes::{Condition, Form, Opcode, Size};
use super::registers::{CALLER_SAVED, GENERAL, RSP, WIDE};
use crate::code::FixupKind;
use crate::symbols::Referent;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Instruction {
    pub(super) opcode: Opcode,
    pub(super) size: Size,
    /// Only for the opcodes that read the flags.
    pub(super) condition: Condition,
    /// Whether it works on 256 bits of its vector registers.
    pub(super) is_wide: bool,
    /// The register that AVX's form reads in place of the first operand, which it then only writes.
    pub(super) left: Option<Physical>,
    pub(super) operands: [Operand; 3],
    /// Of a call: how many bytes for arguments it offers to the tail calls of its callee.
    pub(super) room: u32,
    pub(super) span: Span,
    /// What a debugger is to show before it runs.
    pub(super) moment: Option<MomentId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operand {
    None,
    Register(Register),
    /// Sign-extended from the size of the operation.
    Immediate(i64),
    Memory(Memory),
    /// The function that a call goes to, as a reference of the pool.
    Callee(u32),
    /// The jump table of the pool that an indirect jump goes through.
    Table(u32),
    /// Registers that the instruction uses without naming them.
    Implied(RegisterSet, Role),
}

/// `base + index * scale + displacement`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Memory {
    pub(super) base: Base,
    pub(super) index: Option<(Register, u8)>,
    pub(super) displacement: i32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Base {
    None,
    Register(Register),
    /// This and the next three become a register and a displacement once the frame is laid out.
    Slot(SlotId),
    /// The arguments that the caller has left on the stack.
    Arguments,
    /// What the frame has last grown by: the bytes just above the arguments for callees.
    Growth,
    /// The word between the slots and the saved registers, if the frame is guarded.
    Canary,
    /// The thread's own block, through `fs`.
    Thread,
    /// This and the next two are entries of the [`Pool`]. They are reached relative to the
    /// instruction pointer, and so cannot have an index.
    Reference(u32),
    Literal(u32),
    Table(u32),
}

/// What the instructions of a function refer to by number.
#[derive(Debug, Default)]
pub(super) struct Pool {
    pub(super) references: Vec<(Referent, FixupKind)>,
    /// Constants, each with its size in bytes.
    pub(super) literals: Vec<(Vector, u32)>,
    /// Jump tables. An entry is the position of an edge of the block that jumps through it.
    pub(super) tables: Vec<Vec<u32>>,
    pub(super) labels: Vec<Label>,
    pub(super) unwind_rules: Vec<CallFrameInstruction>,
    pub(super) assemblies: Vec<Inline>,
}

/// Inline assembly, and the place and the size that each of its operands has been given.
#[derive(Debug)]
pub(super) struct Inline {
    pub(super) code: Assembly,
    pub(super) operands: Vec<(Operand, Size)>,
}

/// A label whose address is taken.
#[derive(Clone, Copy, Debug)]
pub(super) struct Label {
    pub(super) global: GlobalId,
    pub(super) number: i32,
    /// The position of its edge, among those of the computed `goto`.
    pub(super) edge: usize,
}

impl Instruction {
    pub(super) fn new(opcode: Opcode, size: Size, operands: impl Operands, span: Span) -> Self {
        let (condition, operands) = (Condition::Equal, operands.into_array());
        Self {
            opcode,
            size,
            condition,
            is_wide: false,
            left: None,
            operands,
            room: 0,
            span,
            moment: None,
        }
    }

    /// Another instruction for the same place in the source.
    pub(super) fn replaced(&self, opcode: Opcode, size: Size, operands: impl Operands) -> Self {
        Self { moment: self.moment, ..Self::new(opcode, size, operands, self.span) }
    }

    fn roles(&self) -> [Role; 3] {
        [self.opcode.description().first, Role::Read, Role::Read]
    }

    /// Whether it leaves the function for good.
    pub(super) fn leaves(&self) -> bool {
        matches!(self.opcode, Opcode::Ret | Opcode::TailCall)
    }

    /// The physical registers that it names or implies.
    pub(super) fn physical(&self) -> RegisterSet {
        let mut set = RegisterSet::EMPTY;
        rtl::Instruction::for_each_register(self, |register, _| {
            if let Register::Physical(register) = register {
                set = set.with(register);
            }
        });
        set
    }

    /// The bases of its operands in memory.
    pub(super) fn bases(&self) -> impl Iterator<Item = Base> {
        self.operands.iter().filter_map(|operand| match operand {
            Operand::Memory(memory) => Some(memory.base),
            _ => None,
        })
    }

    /// Visits the registers that it names, to change them.
    pub(super) fn for_each_named(&mut self, mut visit: impl FnMut(&mut Register, Role)) {
        let roles = self.roles();
        for (operand, role) in self.operands.iter_mut().zip(roles) {
            match operand {
                Operand::Register(register) => visit(register, role),
                Operand::Memory(Memory { base, index, .. }) => {
                    if let Base::Register(register) = base {
                        visit(register, Role::Read);
                    }
                    if let Some((register, _)) = index {
                        visit(register, Role::Read);
                    }
                }
                _ => {}
            }
        }
    }

    /// The encoding that the table has for its operands and its size.
    pub(super) fn code(&self) -> Option<iced_x86::Code> {
        let form = self.form()?;
        let (_, codes) = self.opcode.description().forms.iter().find(|&&(own, _)| own == form)?;
        Some(codes[self.size as usize])
    }

    /// The form of its opcode that takes its operands, if there is one.
    pub(super) fn form(&self) -> Option<Form> {
        use Operand::{Immediate, Memory, Register};
        let is_short = |value: i64| i8::try_from(value).is_ok();
        let candidates: &[Form] = match self.operands {
            [Register(_), Register(_) | Memory(_), Immediate(value)] if !is_short(value) => {
                &[Form::RegAnyImm32]
            }
            [Register(_), Register(_) | Memory(_), Immediate(_)] => &[Form::RegAnyImm8],
            [Register(_), Register(_), Register(_)] => &[Form::RegRegAny, Form::RegAnyReg],
            [Register(_), Register(_), Memory(_)] => &[Form::RegRegAny],
            [Register(_), Memory(_), Register(_)] => &[Form::RegAnyReg],
            [Register(_), Register(_), _] => &[Form::RegAny, Form::AnyReg],
            [Register(_), Memory(_), _] => &[Form::RegAny],
            [Memory(_), Register(_), Operand::None | Operand::Implied(..)] => &[Form::AnyReg],
            [_, Immediate(value), _] if is_short(value) => &[Form::AnyImm8, Form::AnyImm32],
            [_, Immediate(value), _] if i32::try_from(value).is_ok() => &[Form::AnyImm32],
            [_, Register(_) | Memory(_) | Immediate(_), _] => &[],
            [Register(_) | Memory(_), ..] => &[Form::Any],
            _ => &[Form::Bare],
        };
        candidates.iter().copied().find(|&form| self.opcode.has_form(form))
    }
}

impl rtl::Instruction for Instruction {
    fn for_each_register(&self, mut visit: impl FnMut(Register, Role)) {
        let (roles, stack_pointer) = (self.roles(), Register::from(RSP));
        let mut visit = |register, role| {
            if register != stack_pointer {
                visit(register, role);
            }
        };
        for (operand, role) in self.operands.iter().zip(roles) {
            match *operand {
                Operand::Register(register) => visit(register, role),
                Operand::Memory(Memory { base, index, .. }) => {
                    if let Base::Register(register) = base {
                        visit(register, Role::Read);
                    }
                    if let Some((register, _)) = index {
                        visit(register, Role::Read);
                    }
                }
                Operand::Implied(set, role) => set.iter().for_each(|one| visit(one.into(), role)),
                _ => {}
            }
        }
    }

    fn assign(&mut self, mut assign: impl FnMut(Virtual, Role) -> Physical) {
        self.for_each_named(|register, role| {
            if let Register::Virtual(own) = *register {
                *register = assign(own, role).into();
            }
        });
    }

    fn clobbers(&self) -> RegisterSet {
        let calls = matches!(self.opcode, Opcode::Call | Opcode::CallForThreadLocal);
        if calls { CALLER_SAVED } else { RegisterSet::EMPTY }
    }

    fn as_copy(&self) -> Option<(Register, Register)> {
        // A narrower move clears the upper half, which may be what it is for.
        let is_whole =
            matches!((self.opcode, self.size), (Opcode::Mov, Size::Quad) | (Opcode::Movaps, _));
        match self.operands {
            [Operand::Register(to), Operand::Register(from), _]
                if is_whole && ![to, from].contains(&RSP.into()) =>
            {
                Some((to, from))
            }
            _ => None,
        }
    }

    fn is_jump(&self) -> bool {
        self.opcode == Opcode::Jump
    }

    fn is_rematerializable(&self) -> bool {
        let [Operand::Register(_), source, _] = self.operands else { return false };
        match (self.opcode, source) {
            (Opcode::Mov, Operand::Immediate(_)) | (Opcode::Clear, _) => true,
            (Opcode::Lea, Operand::Memory(Memory { base, index: None, .. })) => {
                !matches!(base, Base::Register(_) | Base::Growth)
            }
            (Opcode::MovFloat | Opcode::Movaps | Opcode::Movups, Operand::Memory(memory)) => {
                matches!(memory.base, Base::Literal(_))
            }
            _ => false,
        }
    }

    fn with_slot(&self, register: Virtual, slot: SlotId) -> Option<Self> {
        let mut mentions = 0;
        self.for_each_register(|own, _| mentions += usize::from(own == register.into()));
        let position = self.operands.iter().position(|&operand| operand == register.into())?;
        // A slot is reloaded whole, so a write must fill it.
        let is_written = position == 0 && self.opcode.description().first != Role::Read;
        let mut folded = *self;
        folded.operands[position] = Memory::at(Base::Slot(slot)).into();
        let can_fold = mentions == 1
            && self.opcode.can_take_slot()
            && (!is_written || self.size == Size::Quad);
        (can_fold && folded.form().is_some()).then_some(folded)
    }

    fn span(&self) -> Span {
        self.span
    }

    fn jump(span: Span) -> Self {
        Self::new(Opcode::Jump, Size::Quad, (), span)
    }

    fn copy(class: Class, to: Register, from: Register, span: Span) -> Self {
        let opcode = if class == GENERAL { Opcode::Mov } else { Opcode::Movaps };
        Self::new(opcode, Size::Quad, (to, from), span)
    }

    fn spill(class: Class, size: u32, slot: SlotId, from: Physical, span: Span) -> Self {
        whole_move(class, size, (Memory::at(Base::Slot(slot)), from), span)
    }

    fn reload(class: Class, size: u32, to: Physical, slot: SlotId, span: Span) -> Self {
        whole_move(class, size, (to, Memory::at(Base::Slot(slot))), span)
    }
}

fn whole_move(class: Class, size: u32, operands: impl Operands, span: Span) -> Instruction {
    let opcode = match (class, size) {
        (GENERAL, _) => Opcode::Mov,
        (_, 16..) => Opcode::Movups,
        _ => Opcode::MovFloat,
    };
    Instruction { is_wide: size == WIDE, ..Instruction::new(opcode, Size::Quad, operands, span) }
}

impl Base {
    /// Whether it is found by the stack pointer or the frame pointer.
    pub(super) fn is_in_frame(self) -> bool {
        matches!(self, Self::Slot(_) | Self::Arguments | Self::Growth | Self::Canary)
            || self == Self::Register(RSP.into())
    }
}

impl Memory {
    pub(super) fn at(base: Base) -> Self {
        Self { base, index: None, displacement: 0 }
    }

    /// What `register` points to.
    pub(super) fn through(register: impl Into<Register>) -> Self {
        Self::at(Base::Register(register.into()))
    }

    pub(super) fn indexed(self, index: impl Into<Register>, scale: u8) -> Self {
        Self { index: Some((index.into(), scale)), ..self }
    }

    pub(super) fn plus(self, bytes: i32) -> Self {
        Self { displacement: self.displacement.strict_add(bytes), ..self }
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

impl From<Virtual> for Operand {
    fn from(register: Virtual) -> Self {
        Self::Register(register.into())
    }
}

impl From<Physical> for Operand {
    fn from(register: Physical) -> Self {
        Self::Register(register.into())
    }
}

impl From<i64> for Operand {
    fn from(value: i64) -> Self {
        Self::Immediate(value)
    }
}

impl From<Memory> for Operand {
    fn from(memory: Memory) -> Self {
        Self::Memory(memory)
    }
}

/// A tuple of up to three things that can be operands.
pub(super) trait Operands {
    fn into_array(self) -> [Operand; 3];
}

impl Operands for () {
    fn into_array(self) -> [Operand; 3] {
        [Operand::None; 3]
    }
}

impl<A: Into<Operand>> Operands for (A,) {
    fn into_array(self) -> [Operand; 3] {
        [self.0.into(), Operand::None, Operand::None]
    }
}

impl<A: Into<Operand>, B: Into<Operand>> Operands for (A, B) {
    fn into_array(self) -> [Operand; 3] {
        [self.0.into(), self.1.into(), Operand::None]
    }
}

impl<A: Into<Operand>, B: Into<Operand>, C: Into<Operand>> Operands for (A, B, C) {
    fn into_array(self) -> [Operand; 3] {
        [self.0.into(), self.1.into(), self.2.into()]
    }
}
