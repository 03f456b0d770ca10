//! What passes from one vector iteration to the next: the partial results of a reduction, or the last
//! vector of a first-order recurrence.

use altitude_base::{BinOp, Conversion, Scalar, Type};
use altitude_hir::{Expr, ExprId};

use super::steps::Iteration;
use super::{Emitter, Vectors};
use crate::analysis::Combiner;
use crate::vectorize::recurrences::{Carry, Kind};

impl Emitter<'_, '_> {
    pub(super) fn start_carries(&mut self) {
        for &Carry { place, kind, .. } in &self.decision.carries {
            let lane = self.editor.repr(place);
            let first = match kind.combiner() {
                Some(Combiner::Operator(op @ (BinOp::Add | BinOp::Xor | BinOp::Mul))) => {
                    self.constant(identity(op, lane))
                }
                // For the other combiners, a second copy of an operand changes nothing.
                _ => self.with_operands(place),
            };
            let parts = if let Kind::Reduction(_) = kind { self.shape.parts(lane) } else { 1 };
            let part =
                |_| self.compute(Expr::Convert(Conversion::Splat, first), self.shape.vector(lane));
            let vectors = (0..parts).map(part).collect();
            self.carried.insert(place, vectors);
        }
    }

    /// What each lane finds in `place` when its iteration starts.
    pub(super) fn carried_value(&mut self, place: ExprId, now: &Iteration) -> Vectors {
        let carry = self
            .decision
            .carries
            .iter()
            .find(|carry| carry.place == place)
            .expect("it has been classified");
        let kept = self.carried[&place].clone();
        if carry.kind != Kind::Previous {
            return kept;
        }
        let last = &now.vectors[carry.last];
        kept.iter()
            .chain(last)
            .zip(last)
            .map(|(&before, &own)| self.shuffle(BinOp::Splice, before, own))
            .collect()
    }

    /// Takes in what the iteration `now` has left.
    pub(super) fn update_carries(&mut self, now: &Iteration) {
        for &Carry { place, last, kind } in &self.decision.carries {
            let (kept, last) = (self.carried[&place].clone(), &now.vectors[last]);
            if let Kind::WideSum(how) = kind {
                for &terms in last {
                    let sums = self.sums(terms, how, self.editor.repr(kept[0]));
                    self.update(kept[0], BinOp::Add, sums);
                }
                continue;
            }
            for (&variable, &value) in kept.iter().rev().zip(last.iter().rev()) {
                self.assign(variable, value);
            }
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
        let widths =
            [Type::I16, Type::I32, Type::I64].map(|lane| self.shape.vector(lane)).into_iter();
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

    /// Leaves in each carried place what the scalar loop would have by now.
    pub(super) fn conclude_carries(&mut self) {
        for &Carry { place, kind, .. } in &self.decision.carries {
            let (kept, place) = (self.carried[&place].clone(), self.with_operands(place));
            let lanes = kept.len() as u32 * self.editor.repr(kept[0]).lanes();
            let result = match kind.combiner() {
                None => self.lane(&kept, lanes - 1),
                Some(combiner) => (0..lanes).fold(place, |total, at| {
                    let lane = self.lane(&kept, at);
                    match combiner {
                        Combiner::Operator(op) => self.editor.binary(op, total, lane),
                        Combiner::Extremum(test) => self.extremum(test, total, lane),
                    }
                }),
            };
            self.assign(place, result);
        }
    }
}

/// The number that `op` leaves every other as it is with.
fn identity(op: BinOp, ty: Type) -> Scalar {
    match (op == BinOp::Mul, ty.is_float()) {
        (true, true) => Scalar::float(ty, 1.0),
        (false, true) => Scalar::float(ty, -0.0),
        (is_product, false) => Scalar::int(ty, is_product.into()),
    }
}
