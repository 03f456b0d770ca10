//! Expressions of a wanted type, with effects anywhere among their operands.

use altitude_base::{BinOp, Comparison, Conversion, Mode, Scalar, Type, UnOp};
use altitude_hir::{Expr, ExprId, TypeId};

use super::{Callee, Generator};
use crate::pick;

impl Generator {
    /// An expression of type `ty`, nested about `depth` deep.
    pub(super) fn expression(&mut self, ty: TypeId, depth: u32) -> ExprId {
        if self.scope.is_in_operand && self.one_in(12) {
            let (jump, value) = (self.jump(), self.expression(ty, depth));
            return self.b.sequence(jump, Some(value));
        }
        let is_scalar = self.types.scalars.contains(&ty);
        let Some(below) = depth.checked_sub(1) else {
            return if is_scalar && self.one_in(3) { self.constant(ty) } else { self.place(ty, 0) };
        };
        match self.random.u8(..20) {
            0..3 => self.place(ty, depth),
            3..7 => self.assignment(ty, below),
            7 => {
                let test = self.expression(self.types.bool, below);
                let [then, otherwise] = [(); 2].map(|()| self.expression(ty, below));
                self.b.conditional(test, then, otherwise)
            }
            8..10 => {
                let outer = std::mem::replace(&mut self.scope.is_in_operand, true);
                let first = self.region(below.max((!outer).into()));
                self.scope.is_in_operand = outer;
                let value = self.expression(ty, below);
                self.b.sequence(first, Some(value))
            }
            10..12 => match self.callees.iter().find(|callee| callee.result == ty).cloned() {
                Some(callee) => self.call(&callee, below),
                None => self.expression(ty, below),
            },
            _ if ty == self.types.pointer => {
                let place = self.place_in_memory(self.types.int, below);
                self.b.address_of(place)
            }
            _ if !is_scalar => self.place(ty, depth),
            12 => {
                let record = self.expression(self.types.record, below);
                self.field(record, ty)
            }
            13 => {
                let op = self.accepted(UnOp::ALL, |op, repr| op.accepts(repr), ty);
                let operand = self.expression(ty, below);
                self.b.unary(op, operand)
            }
            14..16 => self.conversion(ty, below),
            _ if ty == self.types.bool && !self.one_in(5) => self.condition(below),
            _ => {
                let [left, right] = [(); 2].map(|()| self.expression(ty, below));
                self.arithmetic(left, right)
            }
        }
    }

    fn repr(&self, ty: TypeId) -> Type {
        self.b.types().repr(ty).expect("it is a scalar")
    }

    /// One of `all` that `accepts` the scalar type `ty`.
    fn accepted<T: Copy>(&mut self, all: &[T], accepts: fn(T, Type) -> bool, ty: TypeId) -> T {
        let repr = self.repr(ty);
        let fitting: Vec<_> = all.iter().copied().filter(|&one| accepts(one, repr)).collect();
        pick(&mut self.random, &fitting)
    }

    /// A constant of the scalar type `ty`: mostly small, and otherwise often at an edge.
    pub(super) fn constant(&mut self, ty: TypeId) -> ExprId {
        let (repr, small, any) = (self.repr(ty), self.random.i64(-3..10), self.random.i64(..));
        let least = -1 << (repr.bits() - 1);
        let edges = [-0.0, 0.1, 1e-7, -3e9, 1e30, f64::NEG_INFINITY, f64::NAN];
        let value = match (repr.is_float(), self.one_in(4)) {
            (false, false) => Scalar::int(repr, small),
            (false, true) => Scalar::int(repr, pick(&mut self.random, &[least, !least, any])),
            (true, false) => Scalar::float(repr, small as f64 * 1.25),
            (true, true) => Scalar::float(repr, pick(&mut self.random, &edges)),
        };
        self.b.constant(value, ty)
    }

    /// A comparison, or two bools joined by `and` or `or`.
    pub(super) fn condition(&mut self, depth: u32) -> ExprId {
        if depth > 0 && self.one_in(3) {
            let [left, right] = [(); 2].map(|()| self.expression(self.types.bool, depth));
            return if self.one_in(2) { self.b.and(left, right) } else { self.b.or(left, right) };
        }
        // The order of pointers into different objects is not defined.
        let (ty, test) = if self.one_in(12) {
            (self.types.pointer, Comparison::Eq)
        } else {
            let ty = self.scalar();
            (ty, self.accepted(Comparison::ALL, Comparison::accepts, ty))
        };
        let [left, right] = [(); 2].map(|()| self.expression(ty, depth));
        self.b.compare(test, left, right)
    }

    fn arithmetic(&mut self, left: ExprId, right: ExprId) -> ExprId {
        let ty = self.b.ty(left);
        if self.repr(ty).is_integer() && self.one_in(6) {
            return self.arithmetic_with_excess(left, right);
        }
        let op = self.accepted(BinOp::ALL, |op, repr| op.accepts(Mode::Plain, repr), ty);
        let repr = self.repr(ty);
        if op.divides() && repr.is_integer() {
            let one = self.b.int(1, ty);
            let odd = self.b.binary(BinOp::Or, right, one);
            let mode = pick(&mut self.random, &[Mode::Plain, Mode::Checked]);
            self.b.binary_in(mode, op, left, odd)
        } else if op.accepts(Mode::NoOverflow, repr) && self.one_in(4) {
            let mask = self.b.int(7, ty);
            let [left, right] = [left, right].map(|big| self.b.binary(BinOp::And, big, mask));
            self.b.binary_in(Mode::NoOverflow, op, left, right)
        } else {
            self.b.binary(op, left, right)
        }
    }

    /// A high half or a flag: alone, deciding whether its arithmetic is used, or in a check that passes.
    fn arithmetic_with_excess(&mut self, left: ExprId, right: ExprId) -> ExprId {
        let (ty, op) = (self.b.ty(left), pick(&mut self.random, BinOp::EXCESSES));
        let Some(arithmetic) = op.flagged().filter(|_| !self.one_in(3)) else {
            return self.b.binary(op, left, right);
        };
        if self.one_in(4) {
            let one = self.b.int(1, ty);
            let halve = if self.b.types().is_signed(ty) { BinOp::Shr } else { BinOp::ShrUnsigned };
            let [left, right] = [left, right].map(|big| self.b.binary(halve, big, one));
            return self.b.checked(BinOp::Add, left, right);
        }
        let [(a, first), (b, second)] =
            [left, right].map(|operand| self.b.declare("operand", operand));
        let [a, b] = [a, b].map(|variable| self.b.var(variable));
        let [result, flag] = [arithmetic, op].map(|op| self.b.binary(op, a, b));
        let (result, third) = self.b.declare("result", result);
        let (overflows, result) = (self.b.convert(flag, self.types.bool), self.b.var(result));
        let (steps, choice) =
            (self.b.block([first, second, third]), self.b.conditional(overflows, a, result));
        self.b.sequence(steps, Some(choice))
    }

    fn conversion(&mut self, ty: TypeId, depth: u32) -> ExprId {
        let from = self.scalar();
        let (source, target) = (self.repr(from), self.repr(ty));
        let operand = self.expression(from, depth);
        if source.is_integer() && Conversion::Bits.accepts(source, target) && self.one_in(2) {
            return self.b.expr(Expr::Convert(Conversion::Bits, operand), ty);
        }
        self.b.convert(operand, ty)
    }

    /// A plain, compound or postfix assignment to a place of type `ty`.
    pub(super) fn assignment(&mut self, ty: TypeId, depth: u32) -> ExprId {
        let target = self.place(ty, depth + 1);
        if self.b.types().is_aggregate(ty) {
            let value = if self.one_in(8) { self.b.zero(ty) } else { self.expression(ty, depth) };
            return self.b.assign(target, value);
        }
        let mut value = self.expression(ty, depth);
        if ty != self.types.pointer && self.one_in(2) {
            let mut operands = [self.b.previous(target), value];
            self.random.shuffle(&mut operands);
            value = self.arithmetic(operands[0], operands[1]);
        }
        if self.one_in(3) {
            self.b.assign_postfix(target, value)
        } else {
            self.b.assign(target, value)
        }
    }

    pub(super) fn call(&mut self, callee: &Callee, depth: u32) -> ExprId {
        let (pointer, args) = self.callee_and_arguments(callee, depth);
        self.b.call_pointer(pointer, args)
    }

    /// Now and then, the pointer to `callee` is computed.
    fn callee_and_arguments(&mut self, callee: &Callee, depth: u32) -> (ExprId, Vec<ExprId>) {
        let mut pointer = self.b.function_pointer(callee.id);
        if !self.is_modest && self.one_in(6) {
            let test = self.condition(0);
            pointer = self.b.conditional(test, pointer, pointer);
        }
        (pointer, callee.params.iter().map(|&ty| self.expression(ty, depth)).collect())
    }

    /// A tail call, if some function with this one's result takes no pointer into its frame.
    pub(super) fn tail_call(&mut self, depth: u32) -> Option<ExprId> {
        let (result, pointer) = (self.b.function().result(), self.types.pointer);
        let fits = |callee: &&Callee| callee.result == result && !callee.params.contains(&pointer);
        let callees: Vec<_> = self.callees.iter().filter(fits).cloned().collect();
        let callee = self.random.choice(callees).filter(|_| !self.is_modest)?;
        let (pointer, args) = self.callee_and_arguments(&callee, depth);
        Some(self.b.tail_call_pointer(pointer, args))
    }
}
