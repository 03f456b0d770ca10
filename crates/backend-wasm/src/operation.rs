//! WebAssembly's instructions, as the operations of an expression graph.
//!
//! A narrow integer is an `i32` that its sign fills, and a pointer is an `i64`. A bool keeps its
//! type in the graph, since conditions must, and is an `i32` that is 0 or 1.

use altitude_base::Type;
use altitude_stack::{Effect, Operation};
use wasm_encoder::{Instruction, ValType};

#[derive(Clone, Debug)]
pub(crate) struct Wasm {
    pub(crate) code: Opcode,
    pub(crate) result: Option<Type>,
    pub(crate) effect: Effect,
}

#[derive(Clone, Debug)]
pub(crate) enum Opcode {
    Plain(Instruction<'static>),
    /// The frame is given back before this instruction.
    TailCall(Instruction<'static>),
    /// The address of the frame.
    Frame,
    /// The address of the caller's frame.
    CallersFrame,
    /// Nothing: a bool is taken as an `i32`, or the reverse.
    Retype,
    /// Traps unless its operand is zero.
    TrapIf,
}

/// The operands are left to the validation of the whole module.
impl Operation for Wasm {
    fn results(&self, _: &[Type]) -> Option<Vec<Type>> {
        Some(Vec::from_iter(self.result))
    }

    fn effect(&self) -> Effect {
        self.effect
    }
}

/// The type in the graph that holds a `ty`.
pub(crate) fn holder(ty: Type) -> Type {
    match ty {
        Type::I8 | Type::I16 => Type::I32,
        Type::Ptr => Type::I64,
        _ => ty,
    }
}

pub(crate) fn value_type(ty: Type) -> ValType {
    match holder(ty) {
        Type::I64 => ValType::I64,
        Type::F32 => ValType::F32,
        Type::F64 => ValType::F64,
        _ => ValType::I32,
    }
}
