//! The usual statements, and arithmetic that traps.

use std::borrow::BorrowMut;

use altitude_base::{BinOp, Comparison, Mode, Name};

use super::Builder;
use crate::{Expr, ExprId, Function, Stmt, StmtId, Types, VarId};

impl<M: AsRef<Types>, F: BorrowMut<Function>> Builder<M, F> {
    /// Evaluates `value` for its effects.
    pub fn evaluate(&mut self, value: ExprId) -> StmtId {
        self.stmt(Stmt::Expr(value))
    }

    /// A new variable with the type of `value`, and the statement that gives it that value.
    pub fn declare(&mut self, name: impl Into<Name>, value: ExprId) -> (VarId, StmtId) {
        // A variable that is never reached may have any type that has a size.
        let ty = if self.never_ends(value) {
            self.types().plain(altitude_base::Type::I64)
        } else {
            self.ty(value)
        };
        let variable = self.variable(name, ty);
        (variable, self.stmt(Stmt::Declare(variable, Some(value))))
    }

    /// `statements`, in order.
    pub fn block(&mut self, statements: impl IntoIterator<Item = StmtId>) -> StmtId {
        self.stmt(Stmt::Block(statements.into_iter().collect()))
    }

    /// `if test then`.
    pub fn if_then(&mut self, test: ExprId, then: StmtId) -> StmtId {
        self.stmt(Stmt::If { test, then, otherwise: None })
    }

    /// `if test then else otherwise`. For a value, there is [`conditional`](Self::conditional).
    pub fn if_else(&mut self, test: ExprId, then: StmtId, otherwise: StmtId) -> StmtId {
        self.stmt(Stmt::If { test, then, otherwise: Some(otherwise) })
    }

    /// `while test body`.
    pub fn while_loop(&mut self, test: ExprId, body: StmtId) -> StmtId {
        self.stmt(Stmt::While { test, step: None, body })
    }

    /// `return value`.
    pub fn return_value(&mut self, value: ExprId) -> StmtId {
        self.stmt(Stmt::Return(Some(value)))
    }

    /// `left op right` on integers, which traps if the exact result does not fit their type, or on a
    /// division by zero. No pass removes that trap unless it cannot happen. `op` is `Add`, `Sub`, `Mul`,
    /// or a division or a remainder.
    pub fn checked(&mut self, op: BinOp, left: ExprId, right: ExprId) -> ExprId {
        let (left, right) = self.unified(left, right);
        let ty = self.ty(left);
        if self.never_ends(left) {
            return left;
        }
        let Some(repr) = self.types().repr(ty).filter(|repr| repr.is_integer()) else {
            // The verifier says what is wrong with it.
            return self.expr(Expr::Binary(op, Mode::Checked, left, right), ty);
        };
        let mut steps = Vec::new();
        let [a, b] = [left, right].map(|operand| self.kept(operand, &mut steps));
        let zero = self.zero(ty);
        let result = if let Some(flag) = op.overflow_flag(self.types().is_signed(ty)) {
            let [result, flag] = [op, flag].map(|op| self.binary(op, a, b));
            let result = self.kept(result, &mut steps);
            let overflows = self.compare(Comparison::Ne, flag, zero);
            steps.push(self.trap_if(overflows, "integer overflow"));
            result
        } else if op.divides() {
            let is_zero = self.compare(Comparison::Eq, b, zero);
            steps.push(self.trap_if(is_zero, "division by zero"));
            if op == BinOp::Div {
                let [least, minus_one] =
                    [-1 << (repr.bits() - 1), -1].map(|value| self.int(value, ty));
                let [first, second] =
                    [(b, minus_one), (a, least)].map(|(x, y)| self.compare(Comparison::Eq, x, y));
                let overflows = self.and(first, second);
                steps.push(self.trap_if(overflows, "integer overflow"));
            }
            self.binary_in(if op == BinOp::Div { Mode::NoOverflow } else { Mode::Plain }, op, a, b)
        } else {
            self.expr(Expr::Binary(op, Mode::Checked, a, b), ty)
        };
        let steps = self.block(steps);
        self.sequence(steps, Some(result))
    }

    /// `value` in a form that can be used many times, once `steps` have run.
    fn kept(&mut self, value: ExprId, steps: &mut Vec<StmtId>) -> ExprId {
        let temporary = self.temporary(self.ty(value));
        steps.push(self.stmt(Stmt::Declare(temporary, Some(value))));
        self.var(temporary)
    }

    fn trap_if(&mut self, test: ExprId, reason: &str) -> StmtId {
        let trap = self.stmt(Stmt::Trap(reason.into()));
        self.if_then(test, trap)
    }
}
