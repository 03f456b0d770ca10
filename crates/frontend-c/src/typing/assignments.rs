//! `=`, `+=` and its kin, `++` and `--`.

use altitude_base::Span;
use altitude_hir::Expr;

use super::{Category, Value};
use crate::report::{Checked, fail};
use crate::syntax::ast::{self, BinaryOp, Qualifiers};
use crate::translator::Translator;
use crate::types::Int;

impl Translator<'_> {
    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        target: ast::ExprId,
        value: ast::ExprId,
        span: Span,
    ) -> Checked<Value> {
        let (target, source) = (self.modifiable(target)?, self.expression(value)?);
        if op.is_none()
            && !self.is_atomic(target)
            && !self.is_atomic(source)
            && self.is_long_volatile_copy(target, source)
        {
            self.operand(source)?;
            return self.copy_volatile(target, source, span);
        }
        let value = self.load(source)?;
        let Some(op) = op else {
            let value = self.coerce(value, target.ty)?;
            return self.store(target, value, span);
        };
        // No call may come between reading the target and writing it.
        let mut steps = Vec::new();
        let value = self.once(value, &mut steps);
        let result = self.update(target, op, value, false, span)?;
        Ok(self.after(steps, result))
    }

    pub(super) fn step(
        &mut self,
        op: BinaryOp,
        postfix: bool,
        target: ast::ExprId,
        span: Span,
    ) -> Checked<Value> {
        let (target, one) = (self.modifiable(target)?, self.integer(1, Int::Int, span));
        self.update(target, op, one, postfix, span)
    }

    fn modifiable(&mut self, id: ast::ExprId) -> Checked<Value> {
        let target = self.expression(id)?;
        let (types, ty) = (&self.types, target.ty);
        let fault = if target.category == Category::Rvalue {
            "it is not an object"
        } else if types.array(ty).is_some() {
            "it is an array"
        } else if ty.qualifiers.has(Qualifiers::CONST)
            || types.record(ty).is_some_and(|record| record.has_const)
        {
            "it is `const`, or has a member that is"
        } else if !types.is_complete(ty) {
            "its type has no size"
        } else {
            // What cannot be read is refused here too.
            return self.operand(target).map(|_| target);
        };
        fail!(target.span, "this cannot be assigned: {fault}")
    }

    /// Stores `value`, which has the type of `target` already.
    pub(crate) fn store(&mut self, target: Value, value: Value, span: Span) -> Checked<Value> {
        if target.bits.is_some() {
            return self.write_bits(target, value, span);
        }
        if self.is_atomic(target) {
            let pointer = self.address(target);
            return self.atomic_store(pointer, value);
        }
        if self.is_volatile_aggregate(target) {
            return self.copy_volatile(target, value, span);
        }
        let assign = Expr::Assign { target: target.expr, value: value.expr, postfix: false };
        Ok(self.node(assign, target.ty.unqualified(), span))
    }

    /// `target = target op operand`, finding `target` once.
    fn update(
        &mut self,
        target: Value,
        op: BinaryOp,
        operand: Value,
        postfix: bool,
        span: Span,
    ) -> Checked<Value> {
        let (ty, mut steps) = (target.ty.unqualified(), Vec::new());
        let is_atomic = target.bits.is_none() && self.is_atomic(target);
        let operand = if is_atomic { self.keep(operand, &mut steps) } else { operand };
        let updated = |this: &mut Self, previous| {
            let value = this.binary(op, previous, operand, span)?;
            this.coerce(value, ty)
        };
        if is_atomic {
            let (pointer, addend) = (self.address(target), self.addend(ty, op, operand)?);
            let pointer = self.save(pointer, &mut steps);
            let [old, new] = self.atomic_update(pointer, addend, updated, &mut steps)?;
            return Ok(self.after(steps, Value { span, ..if postfix { old } else { new } }));
        }
        if target.bits.is_none() && !self.types.is_held_in_record(ty) {
            let previous = self.node(Expr::Previous, ty, target.span);
            let value = updated(self, previous)?;
            let assign = Expr::Assign { target: target.expr, value: value.expr, postfix };
            return Ok(self.node(assign, ty, span));
        }

        let has_effects = self.b.function().has_effects(target.expr);
        let target = if has_effects { self.pin(target, &mut steps) } else { target };
        let previous = self.load(target)?;
        let previous = self.save(previous, &mut steps);
        let value = updated(self, previous)?;
        let mut result = self.store(target, value, span)?;
        if postfix {
            steps.push(self.discard(result));
            result = previous;
        }
        Ok(self.after(steps, result))
    }
}
