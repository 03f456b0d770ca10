//! The frame: prologue, epilogues, the addresses of slots, and the rules for unwinding.
//!
//! ```text
//! arguments from the caller   ← the canonical frame address (CFA)
//! return address
//! saved registers             ← the frame pointer, if any, points to the first: its own old value
//! the canary, if the frame is guarded
//! slots
//! what the frame has grown by, for variable-length arrays and `alloca`
//! arguments for callees       ← the stack pointer
//! ```
//!
//! Slots are reached from the stack pointer. If the frame grows, they are reached from the frame
//! pointer, and if it is realigned too, from a copy of the stack pointer in `rbx`.

use altitude_base::graph::Graph;
use altitude_base::{BitSet, Span};
use altitude_rtl::{self as rtl, Block, Instruction as _, Physical, Register, RegisterSet};
use gimli::write::CallFrameInstruction as Rule;

use super::instruction::{Base, Instruction, Memory, Operand, Operands, Pool};
use super::opcodes::{Condition, Opcode, Size};
use super::registers::{CALLEE_SAVED, R11, RBP, RBX, RSP, in_dwarf};
use super::shrink_wrap::reachable;
use super::{PAGE, Routine, STACK_ALIGN, STACK_LIMIT};
use crate::code::StandingFrame;
use crate::dwarf::trail::FrameAddress;

/// What selection finds that a frame must have, besides its slots.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    /// The room at the bottom for the arguments of calls.
    pub(super) outgoing: u64,
    /// The greatest alignment among those and the slots, and at least [`STACK_ALIGN`].
    pub(super) align: u32,
    pub(super) grows: bool,
    pub(super) wants_frame_pointer: bool,
    pub(super) is_guarded: bool,
    /// If the frame is held to the stack's limit: the handler's address, and its argument.
    pub(super) on_exhaustion: Option<(u64, u64)>,
}

impl Needs {
    fn is_realigned(self) -> bool {
        self.align > STACK_ALIGN
    }

    pub(super) fn has_frame_pointer(self) -> bool {
        self.wants_frame_pointer || self.grows || self.is_realigned()
    }

    fn has_base_pointer(self) -> bool {
        self.grows && self.is_realigned()
    }

    /// The registers that point into the frame, and so cannot be allocated.
    pub(super) fn reserved(self) -> RegisterSet {
        let pointers = [(RBP, self.has_frame_pointer()), (RBX, self.has_base_pointer())];
        pointers.into_iter().filter_map(|(register, is_used)| is_used.then_some(register)).collect()
    }
}

pub(super) struct Layout {
    needs: Needs,
    slots: rtl::Frame,
    /// In the order in which they are pushed.
    saved: Vec<Physical>,
    /// How far the stack pointer moves after the pushes, apart from being realigned.
    size: i32,
    makes_calls: bool,
}

/// Gives an allocated `routine` its frame, unless that has more than `limit` bytes.
pub(super) fn add(routine: &mut Routine, limit: u64) -> Option<Layout> {
    let layout = Layout::of(routine, limit)?;
    let Routine { function, pool, .. } = routine;
    for (operand, _) in pool.assemblies.iter_mut().flat_map(|inline| &mut inline.operands) {
        if let Operand::Memory(memory) = operand {
            *memory = layout.resolve(*memory);
        }
    }
    let frameless = frameless_blocks(function);
    // An unwinder reads the rules in the order of the code, whichever way control goes.
    let mut follows_frame = false;
    for block in function.blocks() {
        let is_entry = block == function.entry();
        let instructions = function.block_mut(block).instructions_mut();
        let has_prologue = instructions[0].opcode == Opcode::Prologue;
        let ends_framed = !frameless.contains(block);
        let sets_up = has_prologue || (is_entry && ends_framed);
        let starts_framed = ends_framed && !sets_up;
        for operand in instructions.iter_mut().flat_map(|instruction| &mut instruction.operands) {
            if let Operand::Memory(memory) = operand {
                *memory = layout.resolve(*memory);
            }
        }
        if layout.needs.grows {
            for instruction in std::mem::take(instructions) {
                let mut code = Sequence { instructions, pool, span: instruction.span };
                match instruction.opcode {
                    Opcode::GrowStack => layout.grow(instruction.operands[0], &mut code),
                    _ => instructions.push(instruction),
                }
            }
        }
        if let Some(exit) = instructions.pop_if(|last| ends_framed && last.leaves()) {
            layout.epilogue(exit, &mut Sequence { instructions, pool, span: exit.span });
        }
        if sets_up || starts_framed != follows_frame {
            let body = std::mem::take(instructions);
            let mut code = Sequence { instructions, pool, span: Span::NONE };
            if starts_framed != follows_frame {
                layout.describe(starts_framed, &mut code);
            }
            if sets_up {
                layout.prologue(&mut code);
            }
            instructions.extend(&body[usize::from(has_prologue)..]);
        }
        follows_frame = ends_framed;
    }
    Some(layout)
}

/// The blocks that come before any prologue. If no block has one, the entry is to have it.
fn frameless_blocks(function: &rtl::Function<Instruction>) -> BitSet<Block> {
    let has_prologue = |block| function.block(block).instructions()[0].opcode == Opcode::Prologue;
    let start = function.blocks().any(has_prologue).then(|| function.entry());
    reachable(function.blocks().len(), Vec::from_iter(start), |block| {
        function.successors(block).filter(|&next| !has_prologue(next))
    })
}

impl Layout {
    fn of(routine: &Routine, limit: u64) -> Option<Self> {
        let (function, mut needs) = (&routine.function, routine.frame);
        needs.outgoing = needs.outgoing.next_multiple_of(STACK_ALIGN.into());
        let (mut used, mut makes_calls) = (RegisterSet::EMPTY, false);
        for instruction in function.blocks().flat_map(|block| function.block(block).instructions())
        {
            makes_calls |= instruction.clobbers() != RegisterSet::EMPTY
                || instruction.opcode == Opcode::Assembly;
            used = used | instruction.physical();
        }
        let others = (used & CALLEE_SAVED) | (needs.reserved() - RegisterSet::of(&[RBP]));
        let saved: Vec<_> =
            needs.has_frame_pointer().then_some(RBP).into_iter().chain(others.iter()).collect();
        let slots = rtl::Frame::new(function, needs.outgoing);
        if slots.size() > limit {
            return None;
        }
        // The canonical frame address is a multiple of 16, and at a call the stack pointer must be.
        let above = 8 * (saved.len() as u64 + 1);
        let below = slots.size().next_multiple_of(8) + if needs.is_guarded { 8 } else { 0 };
        let is_empty = below == 0 && !makes_calls && !needs.grows;
        let size =
            if is_empty { 0 } else { (above + below).next_multiple_of(STACK_ALIGN.into()) - above };
        Some(Self { needs, slots, saved, size: size as i32, makes_calls })
    }

    pub(super) fn standing(&self) -> StandingFrame {
        let depth = (self.size + Self::depth(self.saved.len())) as u32;
        StandingFrame {
            depth: (!self.needs.has_frame_pointer()).then_some(depth),
            saved: self.saved.iter().copied().map(in_dwarf).collect(),
        }
    }

    /// How far below the canonical frame address the stack pointer is after `pushes`.
    fn depth(pushes: usize) -> i32 {
        8 * (pushes as i32 + 1)
    }

    /// Where the stack pointer is after the pushes, from the frame pointer.
    fn below_saved(&self) -> i32 {
        Self::depth(1) - Self::depth(self.saved.len())
    }

    /// The register and the displacement for what is `offset` bytes above the bottom of the frame.
    fn among_slots(&self, offset: u64) -> (Physical, i32) {
        match offset as i32 {
            offset if self.needs.has_base_pointer() => (RBX, offset),
            offset if self.needs.grows => (RBP, self.below_saved() - self.size + offset),
            offset => (RSP, offset),
        }
    }

    fn resolve(&self, memory: Memory) -> Memory {
        let (base, offset) = match memory.base {
            Base::Slot(slot) => self.among_slots(self.slots.offset(slot)),
            Base::Canary => self.among_slots(self.slots.size().next_multiple_of(8)),
            Base::Growth => (RSP, self.needs.outgoing as i32),
            Base::Arguments if self.needs.has_frame_pointer() => (RBP, Self::depth(1)),
            Base::Arguments => (RSP, self.size + Self::depth(self.saved.len())),
            _ => return memory,
        };
        Memory { base: Base::Register(base.into()), ..memory }.plus(offset)
    }

    /// Where a debugger finds `memory`, which is in a slot or among the arguments. The canonical frame
    /// address stays the same all through a call, but the slots of a realigned frame are no fixed
    /// distance from it.
    pub(super) fn for_debugger(&self, memory: Memory) -> FrameAddress {
        let Memory { base, displacement, .. } = self.resolve(memory);
        let Base::Register(Register::Physical(base)) = base else {
            unreachable!("the frame is reached through a register")
        };
        let depth = match base {
            RBP => Self::depth(1),
            RSP if !self.needs.is_realigned() => self.size + Self::depth(self.saved.len()),
            _ => return FrameAddress(Some(in_dwarf(base)), displacement.into()),
        };
        FrameAddress(None, i64::from(displacement) - i64::from(depth))
    }

    /// Tells an unwinder that the frame stands from here on, or that it does not. It has no frame pointer.
    fn describe(&self, stands: bool, code: &mut Sequence<'_>) {
        let depth = if stands { self.size + Self::depth(self.saved.len()) } else { Self::depth(0) };
        code.rule(Rule::CfaOffset(depth));
        for (pushes, register) in (1..).zip(self.saved.iter().copied().map(in_dwarf)) {
            code.rule(match stands {
                true => Rule::Offset(register, -Self::depth(pushes)),
                false => Rule::Restore(register),
            });
        }
    }

    /// Leaves for the handler if the frame would pass the stack's limit. Some pages lie beyond that, so
    /// a small frame need not count itself, and one that no other can follow need not ask.
    fn check_stack(&self, code: &mut Sequence<'_>) {
        let size = self.size + self.needs.align as i32;
        let bottom = if size >= PAGE as i32 {
            code.emit(Opcode::Lea, (R11, Memory::through(RSP).plus(-size)));
            R11
        } else if self.makes_calls {
            RSP
        } else {
            return;
        };
        code.emit(Opcode::Cmp, (bottom, Memory::at(Base::Thread).plus(STACK_LIMIT)));
        code.emit(Opcode::JumpIfExhausted, ());
    }

    fn prologue(&self, code: &mut Sequence<'_>) {
        if self.needs.on_exhaustion.is_some() {
            self.check_stack(code);
        }
        for (pushes, &register) in (1..).zip(&self.saved) {
            code.emit(Opcode::Push, (register,));
            if !self.needs.has_frame_pointer() || register == RBP {
                code.rule(Rule::CfaOffset(Self::depth(pushes)));
            }
            code.rule(Rule::Offset(in_dwarf(register), -Self::depth(pushes)));
            if self.needs.has_frame_pointer() && register == RBP {
                code.emit(Opcode::Mov, (RBP, RSP));
                code.rule(Rule::CfaRegister(in_dwarf(RBP)));
            }
        }
        if self.needs.is_realigned() {
            // All that the rounding may skip is probed first.
            self.descend(self.size + self.needs.align as i32, code);
            code.emit(Opcode::Add, (RSP, i64::from(self.needs.align)));
            code.emit(Opcode::And, (RSP, -i64::from(self.needs.align)));
        } else {
            self.descend(self.size, code);
        }
        if self.needs.has_base_pointer() {
            code.emit(Opcode::Mov, (RBX, RSP));
        }
    }

    /// Lowers the stack pointer by at least `bytes`, a register, and touches each page on the way.
    fn grow(&self, bytes: Operand, code: &mut Sequence<'_>) {
        let goal = bytes;
        code.emit(Opcode::Neg, (goal,));
        code.emit(Opcode::Add, (goal, RSP));
        code.emit(Opcode::And, (goal, -i64::from(self.needs.align)));
        if self.needs.on_exhaustion.is_some() {
            code.emit(Opcode::Cmp, (goal, Memory::at(Base::Thread).plus(STACK_LIMIT)));
            code.emit(Opcode::CallIfExhausted, ());
        }
        code.emit(Opcode::Mark, ());
        code.emit(Opcode::Test, (Memory::through(RSP), goal));
        code.emit(Opcode::Sub, (RSP, PAGE as i64));
        code.emit(Opcode::Cmp, (RSP, goal));
        code.back_to_mark_if(Condition::Above);
        code.emit(Opcode::Mov, (RSP, goal));
        code.emit(Opcode::Test, (Memory::through(RSP), goal));
    }

    /// Lowers the stack pointer by `bytes`. It touches each page on the way, so that a large frame
    /// cannot step over the guard page.
    fn descend(&self, bytes: i32, code: &mut Sequence<'_>) {
        let depth = Self::depth(self.saved.len());
        let (pages, rest) = (bytes - bytes % PAGE as i32, bytes % PAGE as i32);
        let rule = |code: &mut Sequence<'_>, rule| {
            if !self.needs.has_frame_pointer() {
                code.rule(rule);
            }
        };
        if pages > 0 {
            code.emit(Opcode::Lea, (R11, Memory::through(RSP).plus(-pages)));
            rule(code, Rule::Cfa(in_dwarf(R11), depth + pages));
            code.emit(Opcode::Mark, ());
            code.emit(Opcode::Sub, (RSP, PAGE as i64));
            code.emit(Opcode::Or, (Memory::through(RSP), 0));
            code.emit(Opcode::Cmp, (RSP, R11));
            code.back_to_mark_if(Condition::NotEqual);
            rule(code, Rule::CfaRegister(in_dwarf(RSP)));
        }
        if rest > 0 {
            code.emit(Opcode::Sub, (RSP, i64::from(rest)));
            rule(code, Rule::CfaOffset(depth + bytes));
        }
    }

    fn epilogue(&self, ret: Instruction, code: &mut Sequence<'_>) {
        if self.saved.is_empty() && self.size == 0 {
            return code.instructions.push(ret);
        }
        // Other blocks may follow, in which the frame still stands.
        code.rule(Rule::RememberState);
        if self.needs.is_realigned() || self.needs.grows {
            code.emit(Opcode::Lea, (RSP, Memory::through(RBP).plus(self.below_saved())));
        } else if self.size > 0 {
            code.emit(Opcode::Add, (RSP, i64::from(self.size)));
        }
        for (pushes, &register) in self.saved.iter().enumerate().rev() {
            if !self.needs.has_frame_pointer() {
                code.rule(Rule::CfaOffset(Self::depth(pushes + 1)));
            }
            code.emit(Opcode::Pop, (register,));
        }
        code.rule(Rule::Cfa(in_dwarf(RSP), Self::depth(0)));
        code.instructions.push(ret);
        code.rule(Rule::RestoreState);
    }
}

/// The end of a list of instructions.
struct Sequence<'a> {
    instructions: &'a mut Vec<Instruction>,
    pool: &'a mut Pool,
    span: Span,
}

impl Sequence<'_> {
    fn emit(&mut self, opcode: Opcode, operands: impl Operands) {
        self.instructions.push(Instruction::new(opcode, Size::Quad, operands, self.span));
    }

    fn back_to_mark_if(&mut self, condition: Condition) {
        let jump = Instruction::new(Opcode::BackToMark, Size::Quad, (), self.span);
        self.instructions.push(Instruction { condition, ..jump });
    }

    fn rule(&mut self, rule: Rule) {
        self.emit(Opcode::Unwind, (self.pool.unwind_rules.len() as i64,));
        self.pool.unwind_rules.push(rule);
    }
}
