//! What the nodes of a graph do.

use std::sync::Arc;

use altitude_base::{FuncId, Param, Purity, Signature, Type};

use crate::Op;

/// An instruction set: Altitude's own, [`Operator`], or that of a machine.
///
/// An operation takes its operands from the stack, the last on top, and leaves its results there
/// in the same way.
pub trait Operation: Clone {
    /// The types of the results, or `None` if it does not take operands of these types.
    fn results(&self, operands: &[Type]) -> Option<Vec<Type>>;

    /// How free the scheduler is with it.
    fn effect(&self) -> Effect;

    /// The operation that does the same with its two operands in each other's place, if any.
    fn swapped(&self) -> Option<Self> {
        None
    }
}

/// What an [`Operation`] does besides giving results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Nothing. It runs anywhere before its first use, if it has one.
    Pure,
    /// It reads memory or may trap. It keeps its place among all that are not pure, but runs only
    /// if a result is needed.
    Ordered,
    /// It keeps its place, and runs even if no result is needed.
    Required,
}

/// The operations of the other altitudes, with their operands on the stack.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operator {
    /// Any operation but a copy or a call. In the place of each operand it has its type.
    Op(Op<Type>),
    /// A call of that function, with a signature that lists every argument.
    Call(FuncId, Arc<Signature>),
    /// A call through a pointer, which is on top of the arguments.
    CallIndirect(Arc<Signature>),
    /// Stops the program, for this reason.
    Trap(Box<str>),
}

impl Operator {
    /// The types of its operands.
    pub fn operands(&self) -> Vec<Type> {
        let mut types = Vec::new();
        match self {
            Self::Op(op) => op.for_each_operand(|ty| types.push(ty)),
            Self::Call(_, signature) => types.extend(signature.params().iter().map(Param::ty)),
            Self::CallIndirect(signature) => {
                types.extend(signature.params().iter().map(Param::ty).chain([Type::Ptr]));
            }
            Self::Trap(_) => {}
        }
        types
    }
}

impl Operation for Operator {
    fn results(&self, operands: &[Type]) -> Option<Vec<Type>> {
        let (is_sound, result) = match self {
            Self::Op(Op::Copy(_) | Op::Call(_)) => return None,
            Self::Op(op) => (op.is_well_typed(), op.result_type(|ty| ty)),
            Self::Call(_, signature) | Self::CallIndirect(signature) => {
                (signature.is_consistent(), signature.result_type())
            }
            Self::Trap(_) => (true, None),
        };
        (is_sound && self.operands() == operands).then(|| Vec::from_iter(result))
    }

    fn effect(&self) -> Effect {
        match self {
            Self::Op(op) if op.has_effect() => Effect::Required,
            Self::Op(Op::Binary(op, _, ty, _)) if op.divides() && ty.is_integer() => {
                Effect::Ordered
            }
            Self::Op(op) if op.is_pure() => Effect::Pure,
            Self::Op(_) => Effect::Ordered,
            Self::Call(_, signature) | Self::CallIndirect(signature)
                if signature.purity() >= Purity::ReadOnly && !signature.is_tail_call() =>
            {
                Effect::Ordered
            }
            Self::Call(..) | Self::CallIndirect(_) | Self::Trap(_) => Effect::Required,
        }
    }

    fn swapped(&self) -> Option<Self> {
        match *self {
            // Of two NaNs, hardware gives the first.
            Self::Op(Op::Binary(op, _, ty, _)) if op.is_commutative() && !ty.is_float() => {
                Some(self.clone())
            }
            Self::Op(Op::Compare(test, a, b)) => Some(Self::Op(Op::Compare(test.swapped(), b, a))),
            _ => None,
        }
    }
}
