//! `switch`, on integers of any width.

use altitude_hir::{Case, Stmt, Switch};

use crate::body::CaseRange;
use crate::report::{Checked, fail};
use crate::syntax::ast::{self, BinaryOp};
use crate::translator::Translator;
use crate::types::{Int, Ty};
use crate::typing::Value;

impl Translator<'_> {
    pub(super) fn switch(&mut self, value: ast::ExprId, body: ast::StmtId) -> Checked<Stmt> {
        // The body is checked even if the value is in error.
        let value = self.switch_value(value);
        let int =
            value.as_ref().ok().and_then(|value| self.types.int(value.ty)).unwrap_or(Int::Long);
        self.jumps().open_switch(int);
        let body = self.substatement(body);
        let (ranges, default) = self.jumps().close_switch()?;
        let (value, cases) = if int.size() == 16 {
            let cases = (0..)
                .zip(&ranges)
                .map(|(position, range)| Case::new(position, position, range.label));
            (self.position_among(value?, &ranges)?, cases.collect())
        } else {
            (value?, signed_cases(int, &ranges))
        };
        Ok(Stmt::Switch(Box::new(Switch::new(value.expr, cases, default, body))))
    }

    fn switch_value(&mut self, id: ast::ExprId) -> Checked<Value> {
        let value @ Value { ty, span, .. } = self.rvalue(id)?;
        if !self.types.is_integer(ty) {
            return fail!(span, "a `switch` needs an integer, not {}", self.types.quote(ty));
        }
        self.promote(value)
    }

    /// The position of the range that the 128-bit `value` is in, or -1.
    fn position_among(&mut self, value: Value, ranges: &[CaseRange]) -> Checked<Value> {
        let (mut steps, span) = (Vec::new(), value.span);
        let (value, mut position) =
            (self.save(value, &mut steps), self.integer(-1, Int::Int, span));
        for (own, range) in (0..).zip(ranges) {
            let [low, high] =
                [range.low, range.high].map(|bound| self.integer(bound, value.ty, span));
            let (above, below) = (
                self.binary(BinaryOp::Ge, value, low, span)?,
                self.binary(BinaryOp::Le, value, high, span)?,
            );
            let is_inside = self.binary(BinaryOp::And, above, below, span)?;
            position = self.select(
                is_inside,
                |this| Ok(this.integer(own, Ty::int(), span)),
                |_| Ok(position),
            )?;
        }
        Ok(self.after(steps, position))
    }
}

/// HIR reads the value as signed, which cuts an unsigned range at the middle.
fn signed_cases(int: Int, ranges: &[CaseRange]) -> Vec<Case> {
    let signed = Int::sized(int.size(), true).unwrap_or(Int::Long);
    let middle = 1 << (8 * int.size() - 1);
    let halves = ranges.iter().flat_map(|&CaseRange { low, high, label, .. }| {
        [(low, high.min(middle - 1), label), (low.max(middle), high, label)]
    });
    let cases = halves.filter(|(low, high, _)| low <= high);
    cases
        .map(|(low, high, label)| {
            Case::new(signed.wrap(low) as i64, signed.wrap(high) as i64, label)
        })
        .collect()
}
