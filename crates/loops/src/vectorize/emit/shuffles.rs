//! Moving lanes about: between widths, between streams, and to and from scalars.

use std::cmp::Ordering;

use altitude_base::{BinOp, Comparison, Conversion, Mode, Type};
use altitude_hir::{Expr, ExprId};

use super::{Emitter, Vectors};
use crate::vectorize::plan::integer;

impl Emitter<'_, '_> {
    pub(super) fn shuffle(&mut self, op: BinOp, a: ExprId, b: ExprId) -> ExprId {
        self.compute(Expr::Binary(op, Mode::Plain, a, b), self.editor.repr(a))
    }

    /// The lanes of `a` and `b` in turn.
    pub(super) fn interleave(&mut self, a: &[ExprId], b: &[ExprId]) -> Vectors {
        let halves = [BinOp::InterleaveLow, BinOp::InterleaveHigh];
        a.iter().zip(b).flat_map(|(&a, &b)| halves.map(|op| self.shuffle(op, a, b))).collect()
    }

    /// What `op` takes from each two neighbours among `vectors`.
    pub(super) fn pairwise(&mut self, op: BinOp, vectors: &[ExprId]) -> Vectors {
        vectors.chunks(2).map(|pair| self.shuffle(op, pair[0], pair[1])).collect()
    }

    /// The lane `at` of `vectors`.
    pub(super) fn lane(&mut self, vectors: &[ExprId], at: u32) -> ExprId {
        let ty = self.editor.repr(vectors[0]);
        let (part, at) = (vectors[(at / ty.lanes()) as usize], (at % ty.lanes()) as u8);
        self.compute(Expr::Convert(Conversion::Lane(at), part), ty.lane())
    }

    /// A vector of type `ty` that starts with `scalars`.
    pub(super) fn assemble(&mut self, scalars: &[ExprId], ty: Type) -> ExprId {
        if let [only] = *scalars {
            return self.compute(Expr::Convert(Conversion::First, only), ty);
        }
        let [even, odd] = [0, 1].map(|first| {
            self.assemble(&Vec::from_iter(scalars[first..].iter().copied().step_by(2)), ty)
        });
        self.shuffle(BinOp::InterleaveLow, even, odd)
    }

    /// The same numbers as `vectors`, in vectors of type `to`.
    pub(super) fn convert(&mut self, how: Conversion, vectors: Vectors, to: Type) -> Vectors {
        let from = self.editor.repr(vectors[0]);
        if from.lane().is_integer() && to.lane().is_integer() {
            // A lane that is twice as wide has the sign bits, or zeros, in its upper half.
            return self.change_width(vectors, to, |this, lower| {
                let ty = this.editor.repr(lower);
                let zeros = this.splat(0, ty);
                if how == Conversion::Signed {
                    this.compute(Expr::Compare(Comparison::Gt, zeros, lower), ty)
                } else {
                    zeros
                }
            });
        }
        // A conversion takes or fills only the low half of the vector that has more lanes.
        let sources = match from.lanes().cmp(&to.lanes()) {
            Ordering::Greater => vectors
                .into_iter()
                .flat_map(|low| [low, self.shuffle(BinOp::HighHalves, low, low)])
                .collect(),
            _ => vectors,
        };
        let results = Vec::from_iter(
            sources.into_iter().map(|source| self.compute(Expr::Convert(how, source), to)),
        );
        if from.lanes() < to.lanes() { self.pairwise(BinOp::LowHalves, &results) } else { results }
    }

    /// The same `mask`, in vectors of type `to`.
    pub(super) fn resize(&mut self, mask: Vectors, to: Type) -> Vectors {
        self.change_width(mask, to, |_, lower| lower)
    }

    /// Halves or doubles the lanes of `vectors`, which are integers, until they are those of `to`.
    /// `upper` gives the upper halves for those that it doubles.
    fn change_width(
        &mut self,
        mut vectors: Vectors,
        to: Type,
        upper: impl Fn(&mut Self, ExprId) -> ExprId,
    ) -> Vectors {
        loop {
            let size = self.editor.repr(vectors[0]).lane().size();
            vectors = match size.cmp(&to.lane().size()) {
                Ordering::Equal => return vectors,
                Ordering::Less => {
                    let uppers = Vec::from_iter(vectors.iter().map(|&lower| upper(self, lower)));
                    let halves = self.interleave(&vectors, &uppers);
                    self.reinterpret(halves, integer(2 * size))
                }
                Ordering::Greater => {
                    let halves = self.reinterpret(vectors, integer(size / 2));
                    self.pairwise(BinOp::EvenLanes, &halves)
                }
            };
        }
    }

    fn reinterpret(&mut self, vectors: Vectors, lane: Type) -> Vectors {
        let ty = self.shape.vector(lane);
        vectors
            .into_iter()
            .map(|vector| self.compute(Expr::Convert(Conversion::Bits, vector), ty))
            .collect()
    }
}
