//! Several instructions in the place of one.

use altitude_base::{BinOp, Conversion, Scalar, Type};
use altitude_ssa::{Block, Function, Op, User, Value};

/// Makes instructions that stand for the same place in the source as a model. They are in no block
/// until the pass puts [`insts`](Self::insts) where the model is.
pub(crate) struct Emitter<'f> {
    pub(crate) function: &'f mut Function,
    pub(crate) insts: Vec<Value>,
    model: Value,
}

impl<'f> Emitter<'f> {
    pub(crate) fn new(function: &'f mut Function, model: Value) -> Self {
        Self { function, insts: Vec::new(), model }
    }

    pub(crate) fn emit(&mut self, op: Op<Value>) -> Value {
        let inst = self.function.add_inst(op, self.function.span(self.model));
        self.function.copy_point(User::Value(self.model), User::Value(inst));
        self.insts.push(inst);
        inst
    }

    pub(crate) fn int(&mut self, ty: Type, value: i64) -> Value {
        self.function.constant(Scalar::int(ty, value))
    }

    pub(crate) fn binary(&mut self, op: BinOp, a: Value, b: Value) -> Value {
        self.emit(Op::binary(op, a, b))
    }

    /// `value` shifted by `count` bits, if by any.
    pub(crate) fn shift(&mut self, op: BinOp, value: Value, count: i64) -> Value {
        let amount = self.int(self.function.type_of(value), count);
        if count == 0 { value } else { self.binary(op, value, amount) }
    }

    /// `value`, cut to the width of `to` or filled with zeros.
    pub(crate) fn resize(&mut self, value: Value, to: Type) -> Value {
        if self.function.type_of(value) == to {
            return value;
        }
        self.emit(Op::Convert(Conversion::Unsigned, to, value))
    }
}

/// The widest integer type of at most `size` bytes, or else that of one byte.
pub(crate) fn widest_integer(size: u64) -> Type {
    match size {
        0..2 => Type::I8,
        2..4 => Type::I16,
        4..8 => Type::I32,
        _ => Type::I64,
    }
}

/// Puts each list of instructions before the one that has that position in `block`.
pub(crate) fn insert_before(
    function: &mut Function,
    block: Block,
    mut lists: Vec<(usize, Vec<Value>)>,
) {
    if lists.is_empty() {
        return;
    }
    lists.sort_by_key(|&(position, _)| position);
    let (insts, mut lists) = (function.insts_mut(block), lists.into_iter().peekable());
    for (position, inst) in std::mem::take(insts).into_iter().enumerate() {
        while let Some((_, list)) = lists.next_if(|&(before, _)| before == position) {
            insts.extend(list);
        }
        insts.push(inst);
    }
}
