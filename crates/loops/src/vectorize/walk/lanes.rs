//! Operations on lanes.

use altitude_base::{BinOp, Comparison, Conversion, Scalar, Type, UnOp};
use altitude_hir::Expr;

use super::{Result, Value, Walker};
use crate::analysis::Interval;
use crate::vectorize::cost;
use crate::vectorize::plan::{Linear, Step, StepId, Work, integer};
use crate::vectorize::remarks::Refusal;

pub(super) const MISSING: Refusal = Refusal::Plain("it has an operation that vectors lack");

impl Walker<'_, '_> {
    /// The one step that does `work`, which stores nothing.
    pub(super) fn step(&mut self, work: Work, lane: Type) -> StepId {
        let add = || self.plan.steps.push(Step { work, lane, span: self.span });
        *self.planned.entry((work, lane)).or_insert_with(add)
    }

    pub(super) fn lane(&self, id: StepId) -> Type {
        self.plan.steps[id].lane
    }

    /// `value`, of type `ty`, in lanes.
    pub(super) fn lanes(&mut self, value: Value, ty: Type) -> Result<StepId> {
        match value {
            Value::Varying(step) => Ok(step),
            Value::Linear(Linear { first, .. }) if ty == Type::Bool => {
                let lane = integer(self.narrowest);
                let number =
                    self.hoist(Expr::Convert(Conversion::Unsigned, first), self.types.plain(lane));
                let mask = self.hoist(Expr::Unary(UnOp::Neg, number), self.types.plain(lane));
                Ok(self.step(Work::Spread(Linear::invariant(mask)), lane))
            }
            Value::Linear(_) if ty == Type::Ptr => {
                Err("it computes pointers that do not move by a constant".into())
            }
            Value::Linear(linear) => {
                self.plan.scalar_cost += u32::from(linear.stride != 0);
                Ok(self.step(Work::Spread(linear), ty))
            }
        }
    }

    /// `number` in every lane.
    pub(super) fn everywhere(&mut self, number: Scalar) -> StepId {
        let first = self.constant(number);
        self.step(Work::Spread(Linear::invariant(first)), number.ty())
    }

    /// The constant that the step `id` has in every lane.
    pub(super) fn uniform(&self, id: StepId) -> Option<Scalar> {
        let Work::Spread(linear @ Linear { stride: 0, .. }) = self.plan.steps[id].work else {
            return None;
        };
        self.as_constant(Value::Linear(linear))
    }

    /// `mask`, in lanes as wide as those of type `lane`.
    pub(super) fn resized(&mut self, mask: StepId, lane: Type) -> StepId {
        let mask = self.plan.original_mask(mask);
        if self.lane(mask).size() == lane.size() {
            mask
        } else {
            self.step(Work::Resize(mask), integer(lane.size()))
        }
    }

    /// Two operands in lanes of one type. Masks get the narrower of their widths.
    fn pair(&mut self, a: Value, b: Value, ty: Type) -> Result<(StepId, StepId)> {
        let (x, y) = (self.lanes(a, ty)?, self.lanes(b, ty)?);
        if ty != Type::Bool {
            return Ok((x, y));
        }
        let lane = self.lane(x).min(self.lane(y));
        Ok((self.resized(x, lane), self.resized(y, lane)))
    }

    pub(super) fn unary_on_lanes(&mut self, op: UnOp, a: Value, ty: Type) -> Result<StepId> {
        let a = self.lanes(a, ty)?;
        let lane = self.lane(a);
        lane.vector().filter(|&vector| op.accepts(vector)).ok_or(MISSING)?;
        self.plan.scalar_cost += if op == UnOp::SquareRoot { cost::DIVISION } else { 1 };
        let whole = self.step(Work::Unary(op, a), lane);
        if op != UnOp::Neg || !ty.is_integer() {
            return Ok(whole);
        }
        let Interval { low, high } = self.range(a);
        Ok(self.in_fewest_bits(whole, Some(Interval { low: -high, high: -low }), self.narrowest))
    }

    pub(super) fn binary_on_lanes(
        &mut self,
        op: BinOp,
        a: Value,
        b: Value,
        ty: Type,
    ) -> Result<StepId> {
        if BinOp::EXCESSES.contains(&op) {
            return Err(MISSING);
        }
        let (a, b) = self.pair(a, b, ty)?;
        let (op, b) = if op.divides() { self.division(op, a, b)? } else { (op, b) };
        self.plan.scalar_cost += if op == BinOp::Div { cost::DIVISION } else { 1 };
        // If an instruction overwrites its left operand, an invariant there would have to be copied first.
        let commutes = op.is_commutative() && self.editor.context.target.is_two_address();
        let (a, b) = match self.plan.steps[a].work {
            Work::Spread(Linear { first, stride: 0 }) if commutes => {
                if ty.is_float() && !self.plan.commuted.contains(&first) {
                    self.plan.commuted.push(first);
                }
                (b, a)
            }
            _ => (a, b),
        };
        let whole = self.step(Work::Binary(op, a, b), self.lane(a));
        Ok(if ty.is_integer() {
            self.in_fewest_bits(whole, self.range_of(op, a, b), self.narrowest)
        } else {
            whole
        })
    }

    /// The operator and the right operand that do what `a op b` does. Of integers, vectors can only
    /// divide natural numbers by a power of two.
    fn division(&mut self, op: BinOp, a: StepId, b: StepId) -> Result<(BinOp, StepId)> {
        let (ty, divisor) = (self.lane(a), self.uniform(b));
        if ty.is_float() {
            let factor = divisor.and_then(Scalar::exact_reciprocal);
            return Ok(factor.map_or((op, b), |factor| (BinOp::Mul, self.everywhere(factor))));
        }
        let is_natural = op.is_unsigned() || self.range(a).low >= 0;
        let power = divisor
            .map(Scalar::signed)
            .filter(|&divisor| is_natural && divisor > 0 && divisor.count_ones() == 1);
        let power = power.ok_or("it divides integers")?;
        let (op, operand) = match op {
            BinOp::Div | BinOp::DivUnsigned => (BinOp::ShrUnsigned, power.ilog2().into()),
            _ => (BinOp::And, power - 1),
        };
        Ok((op, self.everywhere(Scalar::int(ty, operand))))
    }

    pub(super) fn compare_lanes(
        &mut self,
        mut test: Comparison,
        a: Value,
        b: Value,
        ty: Type,
    ) -> Result<StepId> {
        let (mut a, mut b) = self.pair(a, b, ty)?;
        // A sign extension keeps both orders, and after a zero extension they are the same.
        if ty.is_integer()
            && let Some((lane, how)) =
                self.fitting(self.range(a).hull(self.range(b)), self.narrowest..ty.size())
        {
            test = if how == Conversion::Unsigned { test.unsigned() } else { test };
            (a, b) = (self.low_bits(a, lane), self.low_bits(b, lane));
        }
        self.plan.scalar_cost += 1;
        Ok(self.step(Work::Compare(test, a, b), integer(self.lane(a).size())))
    }

    pub(super) fn select(&mut self, test: Value, a: Value, b: Value, ty: Type) -> Result<StepId> {
        let (mask, (a, b)) = (self.lanes(test, Type::Bool)?, self.pair(a, b, ty)?);
        if !ty.is_integer() {
            return Ok(self.blend(mask, a, b));
        }
        // `p ? s + x : s` is `s + (p ? x : 0)`, where the choice may be made in narrower lanes.
        if let Work::Binary(op @ (BinOp::Add | BinOp::Sub | BinOp::Or | BinOp::Xor), base, term) =
            self.plan.steps[a].work
            && base == b
        {
            let zero = self.everywhere(Scalar::zero(ty));
            let term = self.select_integers(mask, term, zero);
            return Ok(self.step(Work::Binary(op, base, term), ty));
        }
        Ok(self.select_integers(mask, a, b))
    }

    fn select_integers(&mut self, mask: StepId, a: StepId, b: StepId) -> StepId {
        let (whole, range) = (self.blend(mask, a, b), self.range(a).hull(self.range(b)));
        self.in_fewest_bits(whole, Some(range), self.lane(mask).size())
    }

    /// `a` in the lanes of `mask`, and `b` in the others.
    pub(super) fn blend(&mut self, mask: StepId, a: StepId, b: StepId) -> StepId {
        let lane = self.lane(a);
        let mask = self.resized(mask, lane);
        let is_zero = lane.is_integer() && self.uniform(b) == Some(Scalar::zero(lane));
        self.step(
            if is_zero { Work::Binary(BinOp::And, mask, a) } else { Work::Select(mask, a, b) },
            lane,
        )
    }
}
