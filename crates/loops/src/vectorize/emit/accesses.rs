//! Loads and stores, by each [`Method`].
//!
//! The elements outside a mask may not be there, or may be another thread's, so they are not even
//! written back. Their lanes use a spare element instead, which takes a choice of address and no branch.

use altitude_base::{BinOp, Comparison, Conversion, Scalar, Type, UnOp};
use altitude_hir::{Expr, ExprId, Stmt};

use super::steps::Iteration;
use super::{Emitter, Vectors};
use crate::vectorize::plan::{Elements, Stream, Work};
use crate::vectorize::shape::Method;

/// One vector of a load or a store.
#[derive(Clone, Copy)]
struct Part {
    elements: Elements,
    method: Method,
    ty: Type,
    first_lane: u32,
    /// A variable with a bit for each lane that takes part, unless all do.
    signs: Option<ExprId>,
}

impl Emitter<'_, '_> {
    pub(super) fn load(&mut self, work: Work, lane: Type, now: &Iteration) -> Vectors {
        let (ty, parts) = (self.shape.vector(lane), self.shape.parts(lane));
        if let (Method::Interleaved { leader }, Some(Elements::Stream(own))) =
            (self.shape.method(self.plan, work), work.elements())
        {
            let pointers = self.with_gaps(leader, ty, now);
            let whole = pointers
                .into_iter()
                .map(|pointer| self.compute(Expr::Deref(pointer), ty))
                .collect();
            // Each round halves the stride, and one bit of the offset says which half to keep.
            return (0..leader.stride.ilog2()).fold(whole, |mixed: Vectors, bit| {
                let is_odd = (own.offset - leader.offset) >> bit & 1 == 1;
                self.pairwise(if is_odd { BinOp::OddLanes } else { BinOp::EvenLanes }, &mixed)
            });
        }
        let load_part = |number| {
            let part = self.part(work, ty, number, now);
            let zero = self.constant(Scalar::zero(lane));
            let result = self.compute(Expr::Convert(Conversion::Splat, zero), ty);
            self.by_cases(part, |this, part| {
                let value = this.read(part, now);
                this.assign(result, value);
            });
            result
        };
        (0..parts).map(load_part).collect()
    }

    pub(super) fn store(&mut self, work: Work, values: &[ExprId], now: &Iteration) {
        for (number, &value) in (0..).zip(values) {
            let part = self.part(work, self.editor.repr(value), number, now);
            self.by_cases(part, |this, part| this.write(part, value, now));
        }
    }

    /// Stores the first of `members` to the stream `to`, and the others in its gaps.
    pub(super) fn store_group(&mut self, to: Stream, mut members: Vec<Vectors>, now: &Iteration) {
        while members.len() > 1 {
            let (front, back) = members.split_at(members.len() / 2);
            members = front.iter().zip(back).map(|(a, b)| self.interleave(a, b)).collect();
        }
        let ty = self.editor.repr(members[0][0]);
        for (pointer, &value) in self.with_gaps(to, ty, now).into_iter().zip(&members[0]) {
            self.store_at(pointer, value);
        }
    }

    /// Pointers to the vectors of type `ty` that hold the elements of `stream`, and the gaps after them.
    fn with_gaps(&mut self, stream: Stream, ty: Type, now: &Iteration) -> Vec<ExprId> {
        let starts = (0..stream.stride * i64::from(self.shape.lanes)).step_by(ty.lanes() as usize);
        starts
            .map(|start| {
                self.pointer(
                    Elements::Stream(Stream { offset: stream.offset + start, ..stream }),
                    0,
                    now,
                )
            })
            .collect()
    }

    fn part(&mut self, work: Work, ty: Type, number: u32, now: &Iteration) -> Part {
        let (Work::Load { from: elements, mask } | Work::Store { to: elements, mask, .. }) = work
        else {
            unreachable!("it is a load or a store")
        };
        let signs = mask.map(|mask| {
            self.compute(
                Expr::Convert(Conversion::Signs, now.vectors[mask][number as usize]),
                Type::I32,
            )
        });
        Part {
            elements,
            method: self.shape.method(self.plan, work),
            ty,
            first_lane: number * ty.lanes(),
            signs,
        }
    }

    /// Has `access` do `part`. Under a mask, there are quick ways for no lanes and for all.
    fn by_cases(&mut self, part: Part, access: impl Fn(&mut Self, Part)) {
        let Some(signs) = part.signs else { return access(self, part) };
        let [none, all] = [0, (1 << part.ty.lanes()) - 1].map(|bits| self.int(bits, Type::I32));
        let mut then = self.nested(|this| access(this, Part { method: Method::ByLane, ..part }));
        if part.method == Method::Contiguous {
            let whole = self.nested(|this| access(this, Part { signs: None, ..part }));
            let test = self.editor.compare(Comparison::Eq, signs, all);
            then = self.editor.stmt(Stmt::If { test, then: whole, otherwise: Some(then) });
        }
        let test = self.editor.compare(Comparison::Ne, signs, none);
        self.run(Stmt::If { test, then, otherwise: None });
    }

    fn read(&mut self, part: Part, now: &Iteration) -> ExprId {
        let Part { ty, method, .. } = part;
        if method == Method::ByLane {
            let read_lane = |at| {
                let pointer = self.lane_pointer(part, at, now);
                self.compute(Expr::Deref(pointer), ty.lane())
            };
            let scalars = Vec::from_iter((0..ty.lanes()).map(read_lane));
            return self.assemble(&scalars, ty);
        }
        let pointer = self.lowest_pointer(part, now);
        let vector = self.compute(Expr::Deref(pointer), ty);
        if method == Method::Reversed { self.editor.unary(UnOp::Reverse, vector) } else { vector }
    }

    fn write(&mut self, part: Part, value: ExprId, now: &Iteration) {
        if part.method == Method::ByLane {
            for at in 0..part.ty.lanes() {
                let (pointer, lane) = (self.lane_pointer(part, at, now), self.lane(&[value], at));
                self.store_at(pointer, lane);
            }
            return;
        }
        let value = if part.method == Method::Reversed {
            self.editor.unary(UnOp::Reverse, value)
        } else {
            value
        };
        let pointer = self.lowest_pointer(part, now);
        self.store_at(pointer, value);
    }

    fn store_at(&mut self, pointer: ExprId, value: ExprId) {
        let ty = self.editor.ty(value);
        let target = self.editor.expr(Expr::Deref(pointer), ty);
        self.assign(target, value);
    }

    /// Where the vector of `part` starts.
    fn lowest_pointer(&mut self, part: Part, now: &Iteration) -> ExprId {
        let lowest = if part.method == Method::Reversed { part.ty.lanes() - 1 } else { 0 };
        self.pointer(part.elements, part.first_lane + lowest, now)
    }

    /// What the lane `at` of `part` accesses.
    fn lane_pointer(&mut self, part: Part, at: u32, now: &Iteration) -> ExprId {
        let own = self.pointer(part.elements, part.first_lane + at, now);
        let Some(signs) = part.signs else { return own };
        let (own, bit, zero) =
            (self.define(own), self.by(BinOp::And, signs, 1 << at), self.int(0, Type::I32));
        let test = self.editor.compare(Comparison::Ne, bit, zero);
        let otherwise = self.spare.expect("a plan with masks has a spare element");
        self.compute(Expr::Conditional { test, then: own, otherwise }, Type::Ptr)
    }

    /// A pointer to the one of `elements` that belongs to the lane `at`.
    pub(super) fn pointer(&mut self, elements: Elements, at: u32, now: &Iteration) -> ExprId {
        let anchor = self.address(elements.anchor());
        match elements {
            Elements::Stream(Stream { offset, stride, .. }) => {
                let slope = stride * self.shape.direction();
                let distance = self.by(BinOp::Mul, now.position, slope);
                let offset = self
                    .editor
                    .long(offset + slope * (now.passed + self.lowest_lane() + i64::from(at)));
                let row = self.editor.displaced(anchor, distance);
                self.editor.displaced(row, offset)
            }
            Elements::Indexed { index, scale, .. } => {
                let index = self.editor.cast(
                    Conversion::Signed,
                    now.scalars[index][at as usize],
                    Type::I64,
                );
                let distance = self.by(BinOp::Mul, index, scale);
                self.editor.displaced(anchor, distance)
            }
        }
    }

    /// Makes the spare element, unless it is there.
    pub(super) fn add_spare(&mut self) {
        if self.spare.is_none() {
            let zero = self.editor.long(0);
            let element = self.define(zero);
            self.spare = Some(self.compute(Expr::AddressOf(element), Type::Ptr));
        }
    }
}
