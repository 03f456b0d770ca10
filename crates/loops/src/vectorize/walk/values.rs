//! Expressions. An operation on linear values stays scalar if its result is linear too.

use altitude_base::{BinOp, Conversion, Mode, Scalar, Type, UnOp, recurse};
use altitude_hir::{Expr, ExprId, TypeId};

use super::places::Place;
use super::{Result, Value, Walker};
use crate::syntax::Syntax;
use crate::vectorize::plan::{Bound, Linear};

impl Walker<'_, '_> {
    pub(super) fn value(&mut self, id: ExprId) -> Result<Value> {
        let outer = std::mem::replace(&mut self.span, self.editor.function().span(id));
        let value = recurse(|| self.evaluate(id));
        self.span = outer;
        value
    }

    fn evaluate(&mut self, id: ExprId) -> Result<Value> {
        let ty = self.function().ty(id);
        let repr = self.types.repr(ty).filter(|repr| !repr.is_vector());
        let repr = repr.ok_or("it has a value that is not a scalar")?;
        match self.function().expr(id).clone() {
            leaf @ (Expr::Const(_) | Expr::Function(_)) => Ok(self.linear(leaf, ty, 0)),
            expr if expr.is_place() => {
                let place = self.place(id)?;
                self.read(id, place)
            }
            Expr::Previous => {
                let (node, place) = self.target.expect("verified");
                self.read(node, place)
            }
            Expr::AddressOf(place) => {
                let Place::Linear(Linear { first, stride }) = self.place(place)? else {
                    return Err("it computes pointers that do not move by a constant".into());
                };
                Ok(self.linear(Expr::AddressOf(first), ty, stride))
            }
            Expr::Unary(op, operand) => match self.value(operand)? {
                Value::Linear(a) if a.stride == 0 || op == UnOp::Neg => {
                    Ok(self.linear(Expr::Unary(op, a.first), ty, a.stride.wrapping_neg()))
                }
                a => self.unary_on_lanes(op, a, repr).map(Value::Varying),
            },
            Expr::Binary(op, mode, left, right) => {
                let (a, b) = (self.value(left)?, self.value(right)?);
                self.binary(op, mode, a, b, ty)
            }
            Expr::Compare(test, left, right) => match (self.value(left)?, self.value(right)?) {
                (Value::Linear(a), Value::Linear(b)) if a.stride == 0 && b.stride == 0 => {
                    Ok(self.linear(Expr::Compare(test, a.first, b.first), ty, 0))
                }
                (a, b) => self.compare_lanes(test, a, b, self.repr(left)).map(Value::Varying),
            },
            Expr::Convert(how, operand) => {
                let value = self.value(operand)?;
                self.convert(how, value, self.repr(operand), ty)
            }
            Expr::And(left, right) => self.logical(BinOp::And, left, right),
            Expr::Or(left, right) => self.logical(BinOp::Or, left, right),
            Expr::Conditional { test, then, otherwise } => {
                let test = self.value(test)?;
                let arm = |this: &mut Self, holds| this.value(if holds { then } else { otherwise });
                let (a, b) = self.branch(test, arm)?;
                self.choose(test, a, b, ty)
            }
            Expr::Assign { target, value, postfix } if self.stores_nothing(id) => {
                let before = postfix.then(|| self.value(target)).transpose()?;
                let after = self.assign(target, value)?;
                Ok(before.unwrap_or(after))
            }
            Expr::Sequence(first, Some(last)) if self.stores_nothing(id) => {
                self.statement(first)?;
                self.value(last)
            }
            _ => Err("it has a store inside an expression".into()),
        }
    }

    /// Whether each assignment in `root` is to a variable without an address.
    fn stores_nothing(&self, root: ExprId) -> bool {
        let stores = |(_, expr): (_, &Expr)| matches!(*expr, Expr::Assign { target, .. } if !self.is_register(target));
        !self.function().exprs(root).any(stores)
    }

    fn linear(&mut self, expr: Expr, ty: TypeId, stride: i64) -> Value {
        Value::Linear(Linear { first: self.hoist(expr, ty), stride })
    }

    pub(super) fn constant(&mut self, value: Scalar) -> ExprId {
        self.hoist(Expr::Const(value), self.types.plain(value.ty()))
    }

    pub(super) fn as_constant(&self, value: Value) -> Option<Scalar> {
        let Value::Linear(Linear { first, stride: 0 }) = value else { return None };
        if let Expr::Const(constant) = *self.function().expr(first) { Some(constant) } else { None }
    }

    fn binary(&mut self, op: BinOp, mode: Mode, a: Value, b: Value, ty: TypeId) -> Result<Value> {
        let repr = self.types.repr(ty).expect("verified");
        let (Value::Linear(x), Value::Linear(y)) = (a, b) else {
            return self.binary_on_lanes(op, a, b, repr).map(Value::Varying);
        };
        let [left, right] = [a, b].map(|side| self.as_constant(side).map(Scalar::signed));
        let stride = match (op, left, right) {
            _ if x.stride == 0 && y.stride == 0 => Some(0),
            (BinOp::Add, ..) => x.stride.checked_add(y.stride),
            (BinOp::Sub, ..) => x.stride.checked_sub(y.stride),
            (BinOp::Mul, Some(factor), _) => y.stride.checked_mul(factor),
            (BinOp::Mul, _, Some(factor)) => x.stride.checked_mul(factor),
            (BinOp::Shl, _, Some(count @ 0..8)) => x.stride.checked_mul(1 << count),
            _ => None,
        };
        let Some(stride) = stride else {
            return self.binary_on_lanes(op, a, b, repr).map(Value::Varying);
        };

        // A hoisted operation runs whatever the branches around it say, so it promises nothing.
        let hoisted_mode = if mode == Mode::NoOverflow { Mode::Plain } else { mode };
        let first = self.hoist(Expr::Binary(op, hoisted_mode, x.first, y.first), ty);
        if op.divides() && repr.is_integer() && right.is_none_or(|divisor| divisor == 0) {
            self.note_possible_trap(first, None)?;
        }
        let is_exact = |side: Linear| side.stride == 0 || self.exact.contains(&(side.first, true));
        if mode == Mode::NoOverflow && self.path.mask.is_none() {
            if is_exact(x) && is_exact(y) {
                self.exact.insert((first, true));
            }
            self.promised.insert(first);
        }
        Ok(Value::Linear(Linear { first, stride }))
    }

    fn convert(&mut self, how: Conversion, value: Value, from: Type, ty: TypeId) -> Result<Value> {
        let to = self.types.repr(ty).expect("verified");
        let is_word = |ty: Type| ty.is_integer() || ty == Type::Ptr;
        match value {
            _ if from == to => Ok(value),
            Value::Linear(a) if a.stride == 0 || (is_word(from) && is_word(to)) => {
                let first = self.hoist(Expr::Convert(how, a.first), ty);
                if a.stride != 0 && to.size() > from.size() {
                    self.keep_from_wrapping(a, how == Conversion::Signed);
                    self.exact.insert((first, true));
                }
                Ok(Value::Linear(Linear { first, ..a }))
            }
            _ => self.convert_lanes(how, value, from, to).map(Value::Varying),
        }
    }

    /// Ends the vector loop before `value` wraps around, so that it stays linear when it is extended.
    pub(super) fn keep_from_wrapping(&mut self, value: Linear, signed: bool) {
        let ty = self.repr(value.first);
        if value.stride != 0 && ty.bits() < 64 && !self.exact.contains(&(value.first, signed)) {
            let least = if signed { 1 << (ty.bits() - 1) } else { 0 };
            let end = self.constant(Scalar::int(ty, least - i64::from(value.stride > 0)));
            let bound = Bound { moving: value, end, is_strict: false };
            if !self.plan.bounds.contains(&bound) {
                self.plan.bounds.push(bound);
            }
        }
    }

    /// `left and right`, or `left or right`.
    fn logical(&mut self, op: BinOp, left: ExprId, right: ExprId) -> Result<Value> {
        let a = self.value(left)?;
        let arm = |this: &mut Self, holds| {
            let goes_on = holds == (op == BinOp::And);
            goes_on.then(|| this.value(right)).transpose()
        };
        let (then, otherwise) = self.branch(a, arm)?;
        let b = then.or(otherwise).expect("one arm has the operand");
        self.binary(op, Mode::Plain, a, b, self.function().ty(left))
    }

    /// `test ? a : b`, where all three have been evaluated.
    pub(super) fn choose(&mut self, test: Value, a: Value, b: Value, ty: TypeId) -> Result<Value> {
        match (test, a, b) {
            _ if a == b => Ok(a),
            (Value::Linear(test), Value::Linear(a), Value::Linear(b)) if a.stride == b.stride => {
                let choice =
                    Expr::Conditional { test: test.first, then: a.first, otherwise: b.first };
                Ok(self.linear(choice, ty, a.stride))
            }
            _ => {
                self.select(test, a, b, self.types.repr(ty).expect("verified")).map(Value::Varying)
            }
        }
    }
}
