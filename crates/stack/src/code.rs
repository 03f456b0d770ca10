//! One-address code: what the scheduler makes of a graph.

use altitude_base::{IdVec, Span, Type, define_id};

use crate::{Constant, Operator, Slot, SlotId};

define_id! {
    /// A variable of one call, for a value that is not kept on the stack.
    pub struct Local = "l";
}

/// An instruction of a stack machine. Depths count values, from 0 at the top.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Instruction<O = Operator> {
    /// Pushes the constant.
    Push(Constant),
    /// Replaces the operands of the operation by its results.
    Apply(O),
    /// Pushes a copy of the value at that depth, which is less than the target's reach.
    Copy(u32),
    /// Moves the value at that depth, at least 1 and less than the target's reach, to the top.
    Move(u32),
    /// Pops a value.
    Drop,
    /// Pushes the value of the local.
    Get(Local),
    /// Pops a value into the local.
    Set(Local),
    /// Copies the top value into the local. Only for a target without reach.
    Tee(Local),
    /// Pops a bool. Unless it holds, goes on after the matching `Else`, or else `End`.
    If,
    /// Ends the first arm of an `If`, which may be empty, and starts the second, which is not.
    Else,
    /// Ends an `If`.
    End,
    /// Starts a loop.
    Do,
    /// Pops a bool. If it holds, goes back to the matching `Do`.
    While,
}

/// The code of a function. It ends with just its results on the stack, the last on top.
///
/// Both arms of an `If` leave the stack in the same shape, and a loop leaves it as it was. For a
/// target without reach, the stack is empty wherever control forks or joins.
#[derive(Clone, Debug)]
pub struct Code<O = Operator> {
    pub(crate) instructions: Vec<Instruction<O>>,
    pub(crate) spans: Vec<Span>,
    pub(crate) locals: IdVec<Local, Type>,
    pub(crate) slots: IdVec<SlotId, Slot>,
}

impl<O> Code<O> {
    /// The instructions.
    pub fn instructions(&self) -> &[Instruction<O>] {
        &self.instructions
    }

    /// Where each instruction comes from.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// The type of each local.
    pub fn locals(&self) -> &IdVec<Local, Type> {
        &self.locals
    }

    /// The memory that lives as long as a call.
    pub fn slots(&self) -> &IdVec<SlotId, Slot> {
        &self.slots
    }
}
