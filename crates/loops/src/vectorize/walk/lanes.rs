//! Operations on vectors.
//!
//! All the vectors of a loop have lanes of one width. A bool is a mask. Of an integer that is wider
//! than a lane, as C's promotions make them, only the low bits are kept: that is enough for sums,
//! products and bitwise operations, and for the rest the high bits must be known.

use altitude_base::target::{Cost, Operation};
use altitude_base::{BinOp, Comparison, Conversion, Scalar, Type, UnOp};
use altitude_hir::Expr;

use super::{Result, Value, Walker};
use crate::vectorize::plan::{Linear, Step, StepId, Work};
use crate::vectorize::remarks::Refusal;

const MIXED: Refusal = Refusal::Plain("it mixes numbers of different widths");

const SLOW: Refusal = Refusal::Plain("it has an operation that is slower on vectors");

/// A value that differs from lane to lane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Lanes {
    pub(super) step: StepId,
    /// For an integer that is wider than a lane, the conversion that gives it from its lane.
    pub(super) extension: Option<Conversion>,
}

impl From<StepId> for Lanes {
    fn from(step: StepId) -> Self {
        Self { step, extension: None }
    }
}

impl Walker<'_, '_> {
    /// The one step that does `work`, which has no effect.
    pub(super) fn step(&mut self, work: Work, ty: Type) -> StepId {
        let add = || self.plan.steps.push(Step { work, ty, span: self.span });
        let id = *self.planned.entry((work, ty)).or_insert_with(add);
        let sum = work.operands().find_map(|operand| self.wide_sums.get(&operand).copied());
        self.wide_sums.extend(sum.map(|place| (id, place)));
        id
    }

    /// Whether `value` is the zero that stands for a wide [`Recurrence`](crate::vectorize::plan::Recurrence).
    fn starts_wide_sum(&self, value: Value) -> bool {
        matches!(value, Value::Varying(Lanes { step, .. })
            if self.wide_sums.contains_key(&step) && matches!(self.plan.steps[step].work, Work::Carried(_)))
    }

    /// The integer that is as wide as a lane.
    fn integer(&self) -> Type {
        let fits = |ty: &Type| ty.is_integer() && ty.size() == self.plan.width;
        Type::SCALARS.iter().copied().find(fits).expect("a lane is as wide as some integer")
    }

    pub(super) fn is_wide(&self, ty: Type) -> bool {
        ty.is_integer() && ty.size() > self.plan.width
    }

    /// The type of the vectors that hold values of type `ty`.
    pub(super) fn vector(&self, ty: Type) -> Result<Type> {
        let lane = if ty == Type::Bool || self.is_wide(ty) { self.integer() } else { ty };
        let vector =
            self.plan.vector(lane).ok_or("it computes pointers that do not move by a constant")?;
        if lane.size() == self.plan.width { Ok(vector) } else { Err(MIXED) }
    }

    /// Refuses an operation that the target would do lane by lane, more slowly than the scalar loop.
    fn require(&self, operation: Operation, vector: Type) -> Result<()> {
        let cost = self.editor.context.target.cost(operation, vector);
        if cost == Cost::Emulated { Err(SLOW) } else { Ok(()) }
    }

    /// `value`, of type `ty`, as a vector.
    pub(super) fn lanes(&mut self, value: Value, ty: Type) -> Result<Lanes> {
        let Linear { mut first, stride } = match value {
            Value::Linear(linear) => linear,
            Value::Varying(lanes) => return Ok(lanes),
        };
        let vector = self.vector(ty)?;
        let lane = self.types.plain(vector.lane());
        if ty != vector.lane() {
            first = self.hoist(Expr::Convert(Conversion::Unsigned, first), lane);
        }
        if ty == Type::Bool {
            first = self.hoist(Expr::Unary(UnOp::Neg, first), lane);
        }
        Ok(self.step(Work::Spread(Linear { first, stride }), vector).into())
    }

    /// Whether `how` gives the wide integer `value` from its low bits.
    fn extends(&self, value: Value, how: Conversion) -> bool {
        let (lane, signed) = (self.integer(), how == Conversion::Signed);
        match value {
            Value::Varying(lanes) => lanes.extension == Some(how) || self.starts_wide_sum(value),
            Value::Linear(Linear { first, .. }) => match *self.function().expr(first) {
                Expr::Const(constant) if signed => lane.wrap(constant.word()) == constant.word(),
                Expr::Const(constant) => lane.unsigned(constant.word()) == constant.word(),
                Expr::Convert(inner, operand) => inner == how && self.repr(operand) == lane,
                _ => false,
            },
        }
    }

    fn common_extension(&self, values: &[Value]) -> Option<Conversion> {
        let extends_all = |&how: &Conversion| values.iter().all(|&value| self.extends(value, how));
        [Conversion::Signed, Conversion::Unsigned].into_iter().find(extends_all)
    }

    fn varying(&mut self, work: Work, ty: Type, extension: Option<Conversion>) -> Result<Value> {
        let (vector, extension) = (self.vector(ty)?, extension.filter(|_| self.is_wide(ty)));
        Ok(Value::Varying(Lanes { step: self.step(work, vector), extension }))
    }

    fn pair(&mut self, a: Value, b: Value, ty: Type) -> Result<(StepId, StepId)> {
        Ok((self.lanes(a, ty)?.step, self.lanes(b, ty)?.step))
    }

    pub(super) fn unary_on_lanes(&mut self, op: UnOp, a: Value, ty: Type) -> Result<Value> {
        if !op.accepts(self.vector(ty)?) {
            return Err(SLOW);
        }
        self.require(Operation::Unary(op), self.vector(ty)?)?;
        let a = self.lanes(a, ty)?.step;
        self.varying(Work::Unary(op, a), ty, None)
    }

    pub(super) fn binary_on_lanes(
        &mut self,
        op: BinOp,
        a: Value,
        b: Value,
        ty: Type,
    ) -> Result<Value> {
        let vector = self.vector(ty)?;
        if op.shifts() {
            return self.shift(op, a, b, ty);
        } else if op.divides() && ty.is_integer() {
            return Err("it divides integers".into());
        }
        self.require(Operation::Binary(op), vector)?;
        let divisor = self.as_constant(b).filter(|_| op == BinOp::Div);
        let (op, b) = match divisor.and_then(Scalar::exact_reciprocal) {
            Some(factor) => (BinOp::Mul, Value::Linear(Linear::invariant(self.constant(factor)))),
            None => (op, b),
        };
        let never_carries = match op {
            BinOp::Add => self.starts_wide_sum(a) || self.starts_wide_sum(b),
            _ => matches!(op, BinOp::And | BinOp::Or | BinOp::Xor),
        };
        let extension = self.common_extension(&[a, b]).filter(|_| never_carries);
        // If an instruction overwrites its left operand, an invariant there would have to be copied first.
        let commutes = op.is_commutative() && self.editor.context.target.is_two_address();
        let (a, b) = match a {
            Value::Linear(Linear { first, stride: 0 }) if commutes => {
                if ty.is_float() && !self.plan.commuted.contains(&first) {
                    self.plan.commuted.push(first);
                }
                (b, a)
            }
            _ => (a, b),
        };
        let (a, b) = self.pair(a, b, ty)?;
        self.varying(Work::Binary(op, a, b), ty, extension)
    }

    fn shift(&mut self, mut op: BinOp, a: Value, count: Value, ty: Type) -> Result<Value> {
        let mut extension = None;
        if self.is_wide(ty) {
            let fits = |count: Scalar| count.word() < self.integer().bits().into();
            self.as_constant(count).filter(|&count| fits(count)).ok_or(MIXED)?;
            extension = self.common_extension(&[a]).filter(|_| op != BinOp::Shl);
            op = match (op, extension) {
                (BinOp::Shl, _) | (BinOp::Shr, Some(Conversion::Signed)) => op,
                (_, Some(Conversion::Unsigned)) => BinOp::ShrUnsigned,
                _ => return Err(MIXED),
            };
        }
        let is_invariant = matches!(count, Value::Linear(Linear { stride: 0, .. }));
        self.require(
            if is_invariant { Operation::Binary(op) } else { Operation::ShiftByLane },
            self.vector(ty)?,
        )?;
        let (a, count) = self.pair(a, count, ty)?;
        self.varying(Work::Binary(op, a, count), ty, extension)
    }

    pub(super) fn compare_lanes(
        &mut self,
        mut test: Comparison,
        a: Value,
        b: Value,
        ty: Type,
    ) -> Result<Value> {
        if self.is_wide(ty) && self.common_extension(&[a, b]).ok_or(MIXED)? == Conversion::Unsigned
        {
            test = test.unsigned();
        }
        self.require(Operation::Compare, self.vector(ty)?)?;
        let (a, b) = self.pair(a, b, ty)?;
        self.varying(Work::Compare(test, a, b), Type::Bool, None)
    }

    pub(super) fn convert_lanes(
        &mut self,
        how: Conversion,
        value: Value,
        from: Type,
        to: Type,
    ) -> Result<Value> {
        let (Lanes { step, extension }, vector) = (self.lanes(value, from)?, self.vector(to)?);
        if let Some(&place) = self.wide_sums.get(&step) {
            return Err(Refusal::Recurrence(place));
        }
        if from == Type::Bool && to.is_integer() {
            return self.varying(Work::Unary(UnOp::Neg, step), to, Some(Conversion::Unsigned));
        }
        if from.is_integer() && to.is_integer() {
            // Zeros above a negative number are not an extension of its lane.
            let kept =
                extension.filter(|&earlier| earlier == Conversion::Unsigned || earlier == how);
            let extension = if self.is_wide(from) { kept } else { Some(how) };
            let extension = extension.filter(|_| self.is_wide(to));
            return Ok(Value::Varying(Lanes { step, extension }));
        }
        if from.size() != to.size() {
            return Err(MIXED);
        }
        if !how.accepts(self.plan.steps[step].ty, vector) {
            return Err(SLOW);
        }
        self.require(Operation::Convert(how), vector)?;
        self.varying(Work::Convert(how, step), to, None)
    }

    pub(super) fn select(&mut self, test: Value, a: Value, b: Value, ty: Type) -> Result<Value> {
        let (mask, extension) =
            (self.lanes(test, Type::Bool)?.step, self.common_extension(&[a, b]));
        let (a, b) = self.pair(a, b, ty)?;
        self.varying(Work::Select(mask, a, b), ty, extension)
    }
}
