//! What a program says of the paths that it seldom or never takes.

use altitude_base::{Comparison, Conversion, Intrinsic, Span};
use altitude_hir::{Expr, ExprId, Stmt, StmtId};

use super::{Attributes, Value};
use crate::translator::{Evaluation, Translator};
use crate::types::Ty;

impl Translator<'_> {
    /// The `long` `value`, which is mostly `expected`. Only whether it is zero will steer a branch.
    pub(super) fn expecting(&mut self, value: Value, expected: Value) -> Value {
        let is_open =
            self.evaluation() == Evaluation::RunTime && self.known_integer(value).is_none();
        let Some(expected) = self.known_integer(expected).filter(|_| is_open) else { return value };
        let (mostly_holds, span) = (expected != 0, value.span);
        if let Some(test) = self.as_truth(value) {
            let test = self.hinted(test, mostly_holds, span);
            return self.node(Expr::Convert(Conversion::Unsigned, test), value.ty, span);
        }
        let mut steps = Vec::new();
        let saved = self.save(value, &mut steps);
        let zero = self.b.zero(self.b.ty(saved.expr));
        let test = self.b.compare(Comparison::Ne, saved.expr, zero);
        let test = self.hinted(test, mostly_holds, span);
        let value = self.build(value.ty, span, |b| b.conditional(test, saved.expr, zero));
        self.after(steps, value)
    }

    /// `test || (unlikely, false)` if it mostly holds, and else `test && (unlikely, true)`.
    fn hinted(&mut self, test: ExprId, mostly_holds: bool, span: Span) -> ExprId {
        let (mark, outcome) = (self.unlikely(span), self.b.bool(!mostly_holds));
        let rare = self.b.sequence(mark, Some(outcome));
        if mostly_holds { self.b.or(test, rare) } else { self.b.and(test, rare) }
    }

    pub(crate) fn unlikely(&mut self, span: Span) -> StmtId {
        let mark = self.b.at(span).intrinsic(Intrinsic::Unlikely, []);
        self.b.implicit(Stmt::Expr(mark))
    }

    /// `call`, with what the attributes of its `callee` say of the path that it is on.
    pub(super) fn foreseeing(&mut self, call: Value, callee: Attributes) -> Value {
        let span = call.span;
        if self.evaluation() != Evaluation::RunTime {
            return call;
        } else if !callee.never_returns {
            let steps = Vec::from_iter(callee.is_cold.then(|| self.unlikely(span)));
            return self.after(steps, call);
        }
        let mut steps = Vec::new();
        let result = if call.ty.is(Ty::void()) {
            steps.push(self.discard(call));
            None
        } else {
            Some(self.save(call, &mut steps))
        };
        steps.push(self.b.implicit(Stmt::Trap("a `noreturn` function has returned".into())));
        match result {
            Some(result) => self.after(steps, result),
            None => self.void(steps, span),
        }
    }
}
