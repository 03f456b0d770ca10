//! The vector loops, with what prepares and concludes them.

use altitude_base::{BinOp, Comparison, Conversion, IdVec, Mode, Type};
use altitude_hir::{Expr, ExprId, Stmt};

use super::{Emitter, Vectors};
use crate::vectorize::plan::{Linear, Step, StepId, Work};
use crate::vectorize::shape::is_replicated;

/// One vector iteration, as far as it has been written.
pub(super) struct Iteration {
    /// A variable with the number of iterations before this round of the vector loop. It is negative
    /// if the loop descends.
    pub(super) position: ExprId,
    /// What earlier copies in the same round add to that.
    pub(super) passed: i64,
    pub(super) vectors: IdVec<StepId, Vectors>,
    pub(super) scalars: IdVec<StepId, Vec<ExprId>>,
}

impl Emitter<'_, '_> {
    /// Runs whole vectors of the `count` iterations less `kept`, and gives how many iterations it has done.
    pub(super) fn vector_loops(&mut self, count: ExprId, kept: i64) -> ExprId {
        self.prepare();
        let (available, zero) = (self.by(BinOp::Sub, count, kept), self.editor.long(0));
        let (position, copies) = (self.define(zero), self.decision.choice.copies());
        self.vector_loop(position, available, copies);
        if copies > 1 {
            self.vector_loop(position, available, 1);
        }
        self.conclude_carries();
        let done = self.by(BinOp::Mul, position, self.shape.direction());
        self.define(done)
    }

    /// Moves `position` on by `copies` vector iterations at a time.
    fn vector_loop(&mut self, position: ExprId, available: ExprId, copies: u32) {
        let (lanes, copies) = (i64::from(self.shape.lanes), i64::from(copies));
        // A back end may compute an operation with a constant again at each use, which here is in every
        // iteration. So the last operation is a subtraction of two variables.
        let rest = self.by(BinOp::And, available, lanes * copies - 1);
        let (high, low) = if self.shape.descends { (rest, available) } else { (available, rest) };
        let end = self.editor.binary(BinOp::Sub, high, low);
        let (end, stride) = (self.define(end), lanes * self.shape.direction());
        let body = self.nested(|this| {
            for copy in 0..copies {
                this.iteration(position, copy * stride);
            }
            let next = this.by(BinOp::Add, position, copies * stride);
            this.assign(position, next);
        });
        let test = self.editor.compare(Comparison::Ne, position, end);
        self.run(Stmt::While { test, step: None, body });
    }

    /// What the position of the first lane is, where that of the first iteration is zero.
    pub(super) fn lowest_lane(&self) -> i64 {
        if self.shape.descends { 1 - i64::from(self.shape.lanes) } else { 0 }
    }

    /// Makes the pointers, and the values that outlive an iteration.
    fn prepare(&mut self) {
        for &id in &self.decision.choice.order {
            let Step { work, lane, .. } = self.plan.steps[id];
            if let Some(elements) = work.elements() {
                self.address(elements.anchor());
            }
            match work {
                Work::Spread(value) => {
                    self.value(value.first);
                    if self.decision.demands.vectors.contains(id) {
                        let vectors = self.spread(value, lane);
                        self.spreads.insert(id, vectors);
                    }
                }
                Work::Load { mask: Some(_), .. } | Work::Store { mask: Some(_), .. } => {
                    self.add_spare()
                }
                _ => {}
            }
        }
        self.start_carries();
    }

    /// The values of `value` in the first vector iteration.
    fn spread(&mut self, value: Linear, lane: Type) -> Vectors {
        let (ty, parts, first) =
            (self.shape.vector(lane), self.shape.parts(lane), self.value(value.first));
        let first = self.compute(Expr::Convert(Conversion::Splat, first), ty);
        if value.stride == 0 {
            return vec![first; parts as usize];
        }
        let slope = value.stride.wrapping_mul(self.shape.direction());
        let part = |part: u32| {
            let lowest = self.int(self.lowest_lane() + i64::from(part * ty.lanes()), lane);
            let mut offsets = self.editor.cast(Conversion::Ramp, lowest, ty);
            if slope != 1 {
                let slope = self.splat(slope, ty);
                offsets = self.editor.binary(BinOp::Mul, offsets, slope);
            }
            self.compute(Expr::Binary(BinOp::Add, Mode::Plain, first, offsets), ty)
        };
        (0..parts).map(part).collect()
    }

    /// Does the steps once.
    fn iteration(&mut self, position: ExprId, passed: i64) {
        let (decision, nothing) = (self.decision, IdVec::filled(Vec::new(), self.plan.steps.len()));
        let mut now = Iteration { position, passed, vectors: nothing.clone(), scalars: nothing };
        for &id in &decision.choice.order {
            self.editor.at(self.plan.steps[id].span);
            if decision.demands.vectors.contains(id) {
                now.vectors[id] = self.on_vectors(id, &now);
            }
            if decision.demands.scalars.contains(id) {
                now.scalars[id] =
                    (0..self.shape.lanes).map(|at| self.on_scalars(id, at, &now)).collect();
            }
        }

        self.editor.at(self.analysis.span());
        self.update_carries(&now);
        for &id in decision.choice.order.iter().filter(|&&id| decision.demands.vectors.contains(id))
        {
            if let Step { work: Work::Spread(Linear { stride, .. }), lane, .. } =
                self.plan.steps[id]
                && stride != 0
            {
                let distance = self
                    .splat(stride.wrapping_mul(self.shape.lanes.into()), self.shape.vector(lane));
                for &part in &now.vectors[id] {
                    self.update(part, BinOp::Add, distance);
                }
            }
        }
    }

    /// Does the step `id` for all lanes, and gives its vectors.
    fn on_vectors(&mut self, id: StepId, now: &Iteration) -> Vectors {
        let Step { work, lane, .. } = self.plan.steps[id];
        let (ty, of) = (self.shape.vector(lane), |step: StepId| &now.vectors[step]);
        match work {
            Work::Spread(_) => return self.spreads[&id].clone(),
            Work::Carried(place) => return self.carried_value(place, now),
            Work::Load { .. } => return self.load(work, lane, now),
            Work::Convert(how, a) if how != Conversion::Bits => {
                return self.convert(how, of(a).clone(), ty);
            }
            Work::Resize(mask) => return self.resize(of(mask).clone(), ty),
            Work::Store { value, .. } => self.store(work, of(value), now),
            Work::StoreGroup { to, values } => {
                self.store_group(
                    to,
                    values.into_iter().flatten().map(|value| of(value).clone()).collect(),
                    now,
                );
            }
            Work::Exit(mask) => self.exit(of(mask), now),
            _ => {
                let part = |part: usize| self.compute(operation(work, |step| of(step)[part]), ty);
                return (0..now.vectors[work.operands().next().expect("it is an operation")].len())
                    .map(part)
                    .collect();
            }
        }
        Vec::new()
    }

    /// The lane `at` of the step `id`.
    fn on_scalars(&mut self, id: StepId, at: u32, now: &Iteration) -> ExprId {
        let Step { work, lane, .. } = self.plan.steps[id];
        let expr = match work {
            _ if !is_replicated(self.plan, id) => return self.lane(&now.vectors[id], at),
            Work::Spread(Linear { first, stride }) => {
                let position = self.by(
                    BinOp::Add,
                    now.position,
                    now.passed + self.lowest_lane() + i64::from(at),
                );
                let distance =
                    self.by(BinOp::Mul, position, stride.wrapping_mul(self.shape.direction()));
                let distance = self.editor.cast(Conversion::Signed, distance, lane);
                let first = self.value(first);
                let first = self.editor.cast(Conversion::Signed, first, lane);
                Expr::Binary(BinOp::Add, Mode::Plain, first, distance)
            }
            Work::Load { from, .. } => Expr::Deref(self.pointer(from, at, now)),
            _ => operation(work, |step| now.scalars[step][at as usize]),
        };
        self.compute(expr, lane)
    }

    /// Leaves the vector loop before this iteration, if `mask` has any lane.
    fn exit(&mut self, mask: &[ExprId], now: &Iteration) {
        let any = mask
            .iter()
            .copied()
            .reduce(|a, b| self.editor.binary(BinOp::Or, a, b))
            .expect("it has a part");
        let (signs, none) =
            (self.editor.cast(Conversion::Signs, any, Type::I32), self.int(0, Type::I32));
        let then = self.nested(|this| {
            let reached = this.by(BinOp::Add, now.position, now.passed);
            this.assign(now.position, reached);
            this.run(Stmt::Break);
        });
        let test = self.editor.compare(Comparison::Ne, signs, none);
        self.run(Stmt::If { test, then, otherwise: None });
    }
}

/// `work`, which treats each lane by itself, on what `of` gives for its operands.
fn operation(work: Work, of: impl Fn(StepId) -> ExprId) -> Expr {
    match work {
        Work::Unary(op, a) => Expr::Unary(op, of(a)),
        Work::Binary(op, a, b) => Expr::Binary(op, Mode::Plain, of(a), of(b)),
        Work::Compare(test, a, b) => Expr::Compare(test, of(a), of(b)),
        Work::Convert(how, a) => Expr::Convert(how, of(a)),
        Work::Select(mask, a, b) => {
            Expr::Conditional { test: of(mask), then: of(a), otherwise: of(b) }
        }
        _ => unreachable!("the other steps need more than their operands"),
    }
}
