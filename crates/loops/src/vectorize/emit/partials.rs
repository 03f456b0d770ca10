//! The partial results of a reduction: a vector of them, of the type of its place.

use altitude_base::{BinOp, Conversion, Type};
use altitude_hir::ExprId;

use super::Emitter;
use crate::analysis::Combiner;
use crate::vectorize::legality::Reduction;

impl Emitter<'_, '_> {
    pub(super) fn reduction(&self, place: ExprId) -> &Reduction {
        let found = self.decision.reductions.iter().find(|reduction| reduction.of.place == place);
        found.expect("whatever is carried is a reduction")
    }

    /// What the partial results for `place` start as.
    pub(super) fn first_partials(&mut self, place: ExprId) -> ExprId {
        let ty = self.decision.plan.vector(self.editor.repr(place)).expect("it is an integer");
        match self.reduction(place).combiner {
            Combiner::Operator(BinOp::Add | BinOp::Xor) => self.splat(0, ty),
            Combiner::Operator(BinOp::Mul) => self.splat(1, ty),
            // For the others, a second copy of an operand changes nothing.
            _ => {
                let value = self.with_operands(place);
                self.editor.cast(Conversion::Splat, value, ty)
            }
        }
    }

    /// Brings the `partials` for `place` up to date, after an iteration that left `last`.
    pub(super) fn carry(&mut self, place: ExprId, partials: ExprId, last: ExprId) {
        match self.reduction(place).of.extension {
            Some(how) => {
                let sums = self.sums(last, how, self.editor.repr(partials));
                self.update(partials, BinOp::Add, sums);
            }
            None => self.assign(partials, last),
        }
    }

    /// A `wide` vector with, in each lane, the sum of the lanes of `narrow` that lie there.
    fn sums(&mut self, narrow: ExprId, how: Conversion, wide: Type) -> ExprId {
        let from = self.editor.repr(narrow);
        if how == Conversion::Signed {
            // Flipping the sign bit adds a bias that makes each lane unsigned.
            let bias = 1 << (from.lane().bits() - 1);
            let signs = self.splat(bias, from);
            let biased = self.editor.binary(BinOp::Xor, narrow, signs);
            let sums = self.sums(biased, Conversion::Unsigned, wide);
            let excess = self.splat(bias * i64::from(from.lanes() / wide.lanes()), wide);
            return self.editor.binary(BinOp::Sub, sums, excess);
        }
        let plan = &self.decision.plan;
        let widths =
            [Type::I16, Type::I32, Type::I64].into_iter().flat_map(|lane| plan.vector(lane));
        let between = widths.filter(|ty| (wide.lanes()..from.lanes()).contains(&ty.lanes()));
        between.fold(narrow, |halves, ty| {
            let pairs = self.editor.cast(Conversion::Bits, halves, ty);
            let (pairs, half) = (self.define(pairs), i64::from(ty.lane().bits() / 2));
            let (mask, count) = (self.splat((1 << half) - 1, ty), self.splat(half, ty));
            let low = self.editor.binary(BinOp::And, pairs, mask);
            let high = self.editor.binary(BinOp::ShrUnsigned, pairs, count);
            self.editor.binary(BinOp::Add, low, high)
        })
    }

    /// Combines the `partials` for `place` with what it held before the loop.
    pub(super) fn fold(&mut self, place: ExprId, partials: ExprId) {
        let (combiner, ty) = (self.reduction(place).combiner, self.editor.repr(partials));
        let place = self.with_operands(place);
        let total = (0..ty.lanes() as u8).fold(place, |total, at| {
            let lane = self.editor.cast(Conversion::Lane(at), partials, ty.lane());
            match combiner {
                Combiner::Operator(op) => self.editor.binary(op, total, lane),
                Combiner::Extremum(test) => self.extremum(test, total, lane),
            }
        });
        self.assign(place, total);
    }
}
