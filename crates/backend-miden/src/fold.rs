//! Adding instructions to a graph, less those that constants make needless.
//!
//! A built-in is written once, for any operands. It is folding that makes `x < 0` a test of one
//! bit, and an access to a global one instruction.

use altitude_base::{Scalar, Type};
use altitude_stack::Value;

use crate::opcode::{CELL, Opcode};
use crate::operation::Operation;

pub(crate) type Builder = altitude_stack::Builder<Operation>;

/// The largest 32-bit number.
pub(crate) const ALL_ONES: u64 = u32::MAX as u64;

/// A value, or a number that stands for its constant.
pub(crate) trait Operand: Copy {
    fn value(self, builder: &mut Builder) -> Value;
}

impl Operand for Value {
    fn value(self, _: &mut Builder) -> Value {
        self
    }
}

impl Operand for u64 {
    fn value(self, builder: &mut Builder) -> Value {
        builder.constant(Scalar::from_bits(if self > ALL_ONES { Type::I64 } else { CELL }, self))
    }
}

/// What the built-ins are written with.
pub(crate) trait Fold {
    /// The `N` results of `opcode`.
    fn compute<const N: usize>(&mut self, opcode: Opcode, operands: &[Value]) -> [Value; N];

    /// The number, if `value` is a constant.
    fn known(&self, value: Value) -> Option<u64>;

    /// `value`, which must be 0 or 1 if `ty` is bool, as a `ty`.
    fn retype(&mut self, ty: Type, value: Value) -> Value;

    fn number(&mut self, number: u64) -> Value;

    /// The result of an instruction with two operands.
    fn infix(&mut self, left: impl Operand, opcode: Opcode, right: impl Operand) -> Value;

    /// The result of an instruction with one operand.
    fn prefix(&mut self, opcode: Opcode, operand: impl Operand) -> Value;

    /// `then` if `condition` holds, else `otherwise`, without a branch.
    fn choose(&mut self, condition: Value, then: impl Operand, otherwise: impl Operand) -> Value;

    /// Traps unless `condition` holds.
    fn assert(&mut self, condition: Value, reason: &str);
}

impl Fold for Builder {
    fn compute<const N: usize>(&mut self, opcode: Opcode, operands: &[Value]) -> [Value; N] {
        let mut operands: Vec<_> = operands.iter().map(|&value| untyped(self, value)).collect();
        if opcode.is_commutative() && self.known(operands[0]).is_some() {
            operands.reverse();
        }
        let results = simplify(self, opcode, &operands).unwrap_or_else(|| {
            let last = operands.last().and_then(|&last| self.known(last));
            let immediate = last.filter(|&number| opcode.takes_immediate(number));
            operands.truncate(operands.len() - usize::from(immediate.is_some()));
            self.apply::<N>(Operation::Plain(opcode, immediate.map(|n| n as u32)), &operands).into()
        });
        std::array::from_fn(|at| self.retype(opcode.shape().2[at], results[at]))
    }

    fn known(&self, value: Value) -> Option<u64> {
        self.as_scalar(value).map(Scalar::unsigned)
    }

    fn retype(&mut self, ty: Type, value: Value) -> Value {
        let value = untyped(self, value);
        match self.known(value) {
            _ if (self.ty(value) == Some(Type::Bool)) == (ty == Type::Bool) => value,
            Some(bit) => self.constant(Scalar::from_bits(ty, bit)),
            None => self.apply::<1>(Operation::Retype(ty), &[value])[0],
        }
    }

    fn number(&mut self, number: u64) -> Value {
        number.value(self)
    }

    fn infix(&mut self, left: impl Operand, opcode: Opcode, right: impl Operand) -> Value {
        let operands = [left.value(self), right.value(self)];
        self.compute::<1>(opcode, &operands)[0]
    }

    fn prefix(&mut self, opcode: Opcode, operand: impl Operand) -> Value {
        let operands = [operand.value(self)];
        self.compute::<1>(opcode, &operands)[0]
    }

    fn choose(&mut self, condition: Value, then: impl Operand, otherwise: impl Operand) -> Value {
        let operands = [otherwise.value(self), then.value(self), condition];
        self.compute::<1>(Opcode::Choose, &operands)[0]
    }

    fn assert(&mut self, condition: Value, reason: &str) {
        if self.known(condition) != Some(1) {
            self.apply::<0>(Operation::Assert(reason.into()), &[condition]);
        }
    }
}

/// `value` as it was before it was given another type.
fn untyped(builder: &Builder, value: Value) -> Value {
    match builder.as_operation(value) {
        Some((Operation::Retype(_), &[original])) => original,
        _ => value,
    }
}

/// The results of `opcode`, if they can be had for less. A commutative one has its constant last.
fn simplify(b: &mut Builder, opcode: Opcode, operands: &[Value]) -> Option<Vec<Value>> {
    use Opcode::*;

    let known: Vec<_> = operands.iter().map(|&operand| b.known(operand)).collect();
    if let Some(numbers) = known.iter().copied().collect::<Option<Vec<_>>>()
        && let Some(results) = opcode.evaluate(&numbers)
    {
        return Some(results.into_iter().map(|result| b.number(result)).collect());
    }
    let (zero, x) = (b.number(0), |at: usize| operands[at]);
    let others = || {
        let at = known.iter().position(|&number| number == Some(0))?;
        Some([x((at + 1) % 3), x((at + 2) % 3)])
    };
    Some(match (opcode, known.as_slice()) {
        (FieldAdd | Add | Sub | Or | BitOr | BitXor, [_, Some(0)])
        | (FieldMul | Mul | Div | And, [_, Some(1)])
        | (BitAnd, [_, Some(ALL_ONES)])
        | (Choose, [_, _, Some(0)]) => vec![x(0)],
        (FieldMul | Mul | And | BitAnd, [_, Some(0)])
        | (Or, [_, Some(1)])
        | (Choose, [_, _, Some(1)]) => vec![x(1)],
        (Rem, [_, Some(1)]) | (Less, [_, Some(0)]) => vec![zero],
        (WideAdd, [_, Some(0)]) | (WideMul, [_, Some(1)]) => vec![zero, x(0)],
        (WideSub, [_, Some(0)]) | (DivRem, [_, Some(1)]) => vec![x(0), zero],
        (WideMul, [_, Some(0)]) => vec![zero, zero],
        (Add, &[_, Some(number)]) if number > ALL_ONES / 2 => {
            vec![b.infix(x(0), Sub, ALL_ONES - number + 1)]
        }
        (Add3, _) => b.compute::<1>(Add, &others()?).into(),
        (WideAdd3, _) => b.compute::<2>(WideAdd, &others()?).into(),
        (MulAdd, [Some(0), _, _] | [_, Some(_), Some(_)])
        | (MulAdd, [_, Some(0 | 1), _] | [_, _, Some(0 | 1)]) => {
            let product = b.infix(x(1), Mul, x(2));
            vec![b.infix(x(0), Add, product)]
        }
        (Choose, _) if x(0) == x(1) => vec![x(0)],
        (Not, _) => match b.as_operation(x(0))? {
            (Operation::Plain(Not, _), operands) => operands.to_vec(),
            _ => return None,
        },
        _ => return None,
    })
}
