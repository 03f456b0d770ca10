//! Calls.

use altitude_base::{FuncId, Signature};

use super::Builder;
use crate::{Call, Expr, ExprId, Stmt, TypeId, TypeKind};

impl Builder {
    /// A call of the function `id`.
    pub fn call(&mut self, id: FuncId, args: impl IntoIterator<Item = ExprId>) -> ExprId {
        let callee = self.function_pointer(id);
        self.call_pointer(callee, args)
    }

    /// A call of the function that `callee` points to.
    pub fn call_pointer(
        &mut self,
        callee: ExprId,
        args: impl IntoIterator<Item = ExprId>,
    ) -> ExprId {
        if self.never_ends(callee) {
            return callee;
        }
        let (call, ty) = self.prepare_call(callee, args.into_iter().collect());
        let call = self.expr(Expr::Call(call.into()), ty);
        if !self.types().is_never(ty) {
            return call;
        }
        let call = self.stmt(Stmt::Expr(call));
        self.diverge(call)
    }

    /// Leaves the function by a [tail call](Signature::with_tail_call) of the function `id`, which must
    /// have the same result type. The type of the expression is `never`.
    pub fn tail_call(&mut self, id: FuncId, args: impl IntoIterator<Item = ExprId>) -> ExprId {
        let callee = self.function_pointer(id);
        self.tail_call_pointer(callee, args)
    }

    /// The same, of the function that `callee` points to.
    pub fn tail_call_pointer(
        &mut self,
        callee: ExprId,
        args: impl IntoIterator<Item = ExprId>,
    ) -> ExprId {
        if self.never_ends(callee) {
            return callee;
        }
        let (mut call, ty) = self.prepare_call(callee, args.into_iter().collect());
        call.signature = Signature::clone(&call.signature).with_tail_call(true).into();
        let call = self.expr(Expr::Call(call.into()), ty);
        let leave = self.function.add_stmt(Stmt::Return(Some(call)), self.span);
        self.diverge(leave)
    }

    /// A call, and the type of its result.
    fn prepare_call(&mut self, callee: ExprId, mut args: Box<[ExprId]>) -> (Call, TypeId) {
        let void = self.types().void();
        let function = self.types().target(self.ty(callee)).unwrap_or(void);
        for (position, arg) in args.iter_mut().enumerate() {
            if let TypeKind::Function { params, .. } = self.types().kind(function)
                && let Some(&wanted) = params.get(position)
            {
                *arg = self.fitted(*arg, wanted);
            }
        }
        self.copy_aggregates_before_effects(&mut args);
        let (ty, extra) = match self.types().kind(function) {
            TypeKind::Function { params, result, variadic: true } => {
                (*result, args.iter().skip(params.len()).map(|&arg| self.ty(arg)).collect())
            }
            TypeKind::Function { result, .. } => (*result, Vec::new()),
            _ => (void, Vec::new()),
        };
        let signature = match extra[..] {
            [] => self.signature(function),
            _ => self.types().signature(function, &extra).unwrap_or_default().into(),
        };
        let result = self.types().is_aggregate(ty).then(|| self.temporary(ty));
        (Call { callee, args, signature, result }, ty)
    }

    /// An aggregate is copied only when the call happens, so one that a later argument might
    /// change goes through a temporary.
    fn copy_aggregates_before_effects(&mut self, args: &mut [ExprId]) {
        let acts = |&arg| self.function.exprs.get(arg).is_some() && self.function.has_effects(arg);
        let last_effect = args.iter().rposition(acts).unwrap_or(0);
        for arg in &mut args[..last_effect] {
            if self.types().is_aggregate(self.ty(*arg)) {
                let copy = self.temporary(self.ty(*arg));
                let copy = self.var(copy);
                *arg = self.assign(copy, *arg);
            }
        }
    }
}
