//! Expressions that control never comes out of.
//!
//! Where a value is wanted, such an expression is followed by one of the wanted type, which is never
//! reached. So nothing after the builder has a rule for the type `never`: it is as void is.

use std::borrow::BorrowMut;

use super::Builder;
use crate::{Expr, ExprId, Function, Stmt, StmtId, TypeId, Types};

impl Builder {
    /// An expression of the type `never`, which runs `jump`: a `return`, a `break`, or anything else
    /// that control does not come out of. If it does after all, the program traps.
    pub fn diverge(&mut self, jump: StmtId) -> ExprId {
        let is_known = self.function.stmts.get(jump).is_some();
        let jump = match is_known.then(|| self.function.stmt(jump)) {
            Some(
                Stmt::Return(_) | Stmt::Trap(_) | Stmt::Break | Stmt::Continue | Stmt::Goto(_),
            ) => jump,
            _ => {
                let trap = self.implicit(Stmt::Trap("what should never end has ended".into()));
                self.block([jump, trap])
            }
        };
        let never = self.types_mut().never();
        self.expr(Expr::Sequence(jump, None), never)
    }

    /// An expression of the type `never`, which stops the program for this `reason`.
    pub fn trap(&mut self, reason: &str) -> ExprId {
        let trap = self.stmt(Stmt::Trap(reason.into()));
        self.diverge(trap)
    }
}

impl<M: AsRef<Types>, F: BorrowMut<Function>> Builder<M, F> {
    #[inline]
    pub(super) fn never_ends(&self, value: ExprId) -> bool {
        self.types().is_never(self.ty(value))
    }

    /// `value`, with the type `wanted` if its own is `never`.
    #[inline]
    pub(super) fn fitted(&mut self, value: ExprId, wanted: TypeId) -> ExprId {
        if !self.never_ends(value) || self.types().is_never(wanted) {
            return value;
        }
        let first = self.evaluate(value);
        let unreached = self.unspecified(wanted);
        self.expr(Expr::Sequence(first, unreached), wanted)
    }

    /// Two values that should have one type, of which either may be `never`.
    #[inline]
    pub(super) fn unified(&mut self, a: ExprId, b: ExprId) -> (ExprId, ExprId) {
        let a = self.fitted(a, self.ty(b));
        (a, self.fitted(b, self.ty(a)))
    }

    /// A value of type `ty` that must not be used, unless that type has no values.
    #[doc(hidden)]
    pub fn unspecified(&mut self, ty: TypeId) -> Option<ExprId> {
        self.types().size(ty)?;
        let temporary = self.temporary(ty);
        Some(self.var(temporary))
    }

    /// `stmt`, with its operand of the type that it wants.
    pub(super) fn with_fitted_operand(&mut self, mut stmt: Stmt) -> Stmt {
        let truth = self.types().plain(altitude_base::Type::Bool);
        match &mut stmt {
            &mut Stmt::Return(Some(value)) if self.never_ends(value) => return Stmt::Expr(value),
            &mut Stmt::Declare(_, Some(value)) if self.never_ends(value) => {
                return Stmt::Expr(value);
            }
            Stmt::If { test, .. } | Stmt::While { test, .. } | Stmt::DoWhile { test, .. } => {
                *test = self.fitted(*test, truth);
            }
            _ => {}
        }
        stmt
    }
}
