//! Expressions: one instruction for each operator, into a fresh temporary.

use altitude_base::{Conversion, Symbol, Type, recurse};
use altitude_hir::{Call, Expr, ExprId};

use super::Lowering;
use super::places::Place;
use crate::{Constant, Op, Operand, Terminator};

/// What a void expression yields, and nothing reads.
const NOTHING: Operand = Operand::Const(Constant::Undef(Type::Bool));

impl Lowering<'_> {
    /// Code for `id`, and the operand that then holds its value, or an aggregate's address.
    pub(super) fn value(&mut self, id: ExprId) -> Operand {
        recurse(|| self.expression(id, true))
    }

    /// Code for `id`, whose value is not needed.
    pub(super) fn effect(&mut self, id: ExprId) {
        recurse(|| self.expression(id, false));
    }

    fn expression(&mut self, id: ExprId, used: bool) -> Operand {
        let function = self.function;
        let op = match *function.expr(id) {
            Expr::Const(value) => return value.into(),
            Expr::Zero => return NOTHING,
            Expr::Function(callee) => return Constant::Symbol(Symbol::Function(callee)).into(),
            Expr::Var(_)
            | Expr::Global(_)
            | Expr::Deref(_)
            | Expr::Index { .. }
            | Expr::Field { .. } => {
                let place = self.place(id);
                self.at(id);
                return self.read(place, function.ty(id));
            }
            Expr::Previous => {
                self.at(id);
                return self.read(self.target.expect("verified"), function.ty(id));
            }
            Expr::AddressOf(place) => {
                let place = self.place(place);
                self.at(id);
                return self.address_of(place);
            }
            Expr::Unary(op, operand) => Op::Unary(op, self.value(operand)),
            Expr::Binary(op, mode, left, right) => {
                let (left, right) = self.pair(left, right);
                Op::Binary(op, mode, left, right)
            }
            Expr::Compare(test, left, right) => {
                let (left, right) = self.pair(left, right);
                Op::Compare(test, left, right)
            }
            Expr::Convert(Conversion::Bits, operand) if self.repr(operand) == self.repr(id) => {
                return self.value(operand);
            }
            Expr::Convert(how, operand) => {
                Op::Convert(how, self.repr(id).expect("verified"), self.value(operand))
            }
            Expr::And(..) | Expr::Or(..) => return self.choice(id, id, |_, holds| holds.into()),
            Expr::Conditional { test, then, otherwise }
                if self.types.is_vector(function.ty(test)) =>
            {
                let operands = self.values(&[test, then, otherwise]);
                Op::Select(operands[0], operands[1], operands[2])
            }
            Expr::Conditional { test, then, otherwise } => {
                return self.choice(id, test, |this, holds| {
                    this.value(if holds { then } else { otherwise })
                });
            }
            Expr::Assign { target, value, postfix } => {
                let is_simple =
                    matches!(function.expr(target), Expr::Var(_)) && !function.has_effects(value);
                return self.assignment(id, target, value, postfix && (used || !is_simple));
            }
            Expr::Call(ref call) => return self.call(id, call, used),
            Expr::Intrinsic(ref what, ref operands) => {
                Op::Intrinsic(what.clone(), self.values(operands).into())
            }
            Expr::Sequence(first, value) => {
                self.complete_statement(first);
                return value.map_or(NOTHING, |value| recurse(|| self.expression(value, used)));
            }
            _ => {
                self.refuse(id);
                return NOTHING;
            }
        };
        self.finish(id, op, self.repr(id).is_some())
    }

    fn finish(&mut self, id: ExprId, op: Op<Operand>, has_result: bool) -> Operand {
        if has_result {
            return self.at(id).compute(op);
        }
        self.at(id).perform(op);
        NOTHING
    }

    /// The operands of a binary operator, as they are when each is evaluated.
    pub(super) fn pair(&mut self, left: ExprId, right: ExprId) -> (Operand, Operand) {
        let first = self.value(left);
        let first = if self.function.assigns(right) { self.hold(first) } else { first };
        (first, self.value(right))
    }

    /// As [`pair`](Self::pair), for any number.
    pub(super) fn values(&mut self, ids: &[ExprId]) -> Vec<Operand> {
        let last_assignment = ids.iter().rposition(|&id| self.function.assigns(id)).unwrap_or(0);
        let value = |(position, &id)| {
            let operand = self.value(id);
            if position < last_assignment { self.hold(operand) } else { operand }
        };
        ids.iter().enumerate().map(value).collect()
    }

    /// `operand`, copied first if it is a variable that a later operand might change.
    pub(super) fn hold(&mut self, operand: Operand) -> Operand {
        match operand.var() {
            Some(var) if var < self.first_temporary => self.code.compute(Op::Copy(operand)),
            _ => operand,
        }
    }

    /// The value of `id`, which `arm` gives for each outcome of `test`.
    fn choice(
        &mut self,
        id: ExprId,
        test: ExprId,
        arm: impl Fn(&mut Self, bool) -> Operand,
    ) -> Operand {
        let [then, otherwise, end] = [(); 3].map(|()| self.code.label());
        let result = self.repr(id).map(|ty| self.code.var(None, ty));
        self.condition(test, then, otherwise);
        for (label, holds) in [(then, true), (otherwise, false)] {
            self.code.place(label);
            let value = arm(self, holds);
            if let Some(result) = result {
                self.at(id).assign(result, Op::Copy(value));
            }
            if holds {
                self.at(id).goto(end);
            }
        }
        self.code.join(end);
        result.map_or(NOTHING, Operand::from)
    }

    fn assignment(&mut self, id: ExprId, target: ExprId, value: ExprId, postfix: bool) -> Operand {
        let ty = self.function.ty(target);
        let mut place = self.place(target);
        if let (Place::Memory(at, _), true) = (&mut place, self.function.assigns(value)) {
            *at = at.map(|operand| self.hold(operand));
        }
        let previous = postfix.then(|| {
            let previous = self.read(place, ty);
            self.hold(previous)
        });

        let outer = self.target.replace(previous.and_then(Operand::var).map_or(place, Place::Var));
        let operand = self.value(value);
        self.target = outer;
        self.at(id);
        self.store(place, value, operand);
        previous.unwrap_or_else(|| {
            if self.types.is_aggregate(ty) { self.address_of(place) } else { operand }
        })
    }

    fn call(&mut self, id: ExprId, call: &Call, used: bool) -> Operand {
        let mut args = self.values(&[&[call.callee()], call.args()].concat());
        let callee = args.remove(0);
        let result = call.result().map(|variable| self.address_of(self.variables[variable]));
        let op = Op::call(callee, call.signature().clone(), result.into_iter().chain(args));
        let value = self.finish(id, op, used && call.signature().result().is_some());
        result.unwrap_or(value)
    }

    /// The callee leaves an aggregate result where this function was to leave it.
    pub(super) fn tail_call(&mut self, id: ExprId, call: &Call) {
        let mut args = self.values(&[&[call.callee()], call.args()].concat());
        let (callee, result) = (args.remove(0), self.result.map(Operand::from));
        let op = Op::call(callee, call.signature().clone(), result.into_iter().chain(args));
        let has_value = call.signature().result().is_some();
        let value = self.finish(id, op, has_value);
        self.code.terminate(Terminator::Return(has_value.then_some(value)));
    }
}
