//! The domain of the analysis: an interval and known bits, each of which sharpens the other.

use altitude_base::{Comparison, Conversion, Type, UnOp};
use altitude_ssa::{Function, Op, Value};

use crate::support::bits::Bits;
use crate::support::interval::Interval;

/// What is known of an integer or a bool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fact {
    pub(super) range: Interval,
    pub(super) bits: Bits,
}

impl Fact {
    /// If the two contradict each other, the code never runs, and either will do.
    pub(super) fn new(range: Interval, bits: Bits) -> Self {
        let range = bits.interval().and_then(|other| range.intersection(other)).unwrap_or(range);
        let leading = Bits::of_interval(range);
        Self { range, bits: bits.both(leading).unwrap_or(leading) }
    }

    pub(super) fn only(value: i64) -> Self {
        Self { range: Interval::only(value), bits: Bits::masked(value as u64, u64::MAX) }
    }

    /// What is known of any value of `ty`, if it is an integer or a bool.
    pub(super) fn whole(ty: Type) -> Option<Self> {
        Interval::whole(ty).map(|range| Self { range, bits: Bits::of_interval(range) })
    }

    pub(super) fn either(self, other: Self) -> Self {
        Self { range: self.range.hull(other.range), bits: self.bits.either(other.bits) }
    }

    /// A guess at where a fact ends up that has grown from this to `next` in one iteration: a bound
    /// that has moved goes all the way, and a bit that has changed carries into all above it.
    pub(super) fn widened(self, next: Self, whole: Self) -> Self {
        let low = if next.range.low < self.range.low { whole.range.low } else { self.range.low };
        let high =
            if next.range.high > self.range.high { whole.range.high } else { self.range.high };
        let changed = self.bits.known() & !next.bits.known();
        let below_changes = changed.wrapping_sub(1) & !changed;
        Self::new(
            Interval { low, high },
            Bits::masked(self.bits.ones, self.bits.known() & below_changes),
        )
    }

    /// What is known of those of its values that pass `test` against one of `other`, if any does.
    pub(super) fn given(self, test: Comparison, other: Self) -> Option<Self> {
        let bits = if test == Comparison::Eq { self.bits.both(other.bits)? } else { self.bits };
        Some(Self::new(self.range.given(test, other.range)?, bits))
    }

    /// The outcome of `test` on any of these and any of `other`, if it is always the same.
    pub(super) fn outcome(self, test: Comparison, other: Self) -> Option<bool> {
        match test {
            Comparison::Eq | Comparison::Ne if self.bits.both(other.bits).is_none() => {
                Some(test == Comparison::Ne)
            }
            _ => self.range.outcome(test, other.range),
        }
    }

    /// The transfer function: what is known of `inst`, given what `of` knows of its operands.
    pub(super) fn of_inst(
        function: &Function,
        inst: Value,
        mut of: impl FnMut(Value) -> Option<Self>,
    ) -> Option<Self> {
        let ty = function.ty(inst)?;
        let whole = Self::whole(ty)?;
        // What does not fit has wrapped round.
        let fitted = |range: Option<Interval>, bits: Bits| {
            let range = range.filter(|&range| whole.range.contains(range));
            Some(Self::new(range.unwrap_or(whole.range), bits.wrapped(ty)))
        };
        let mut transfer = || match *function.op(inst)? {
            Op::Copy(a) => of(a),
            Op::Select(_, a, b) => Some(of(a)?.either(of(b)?)),
            Op::Compare(test, a, b) => Some(Self::only(of(a)?.outcome(test, of(b)?)?.into())),
            Op::Binary(op, mode, a, b) if ty != Type::Bool => {
                let (a, b) = (of(a)?, of(b)?);
                fitted(a.range.binary(op, mode, ty, b.range), a.bits.binary(op, ty, b.bits))
            }
            Op::Unary(op, _) if counts_bits(op) => {
                fitted(Some(Interval { low: 0, high: ty.bits().into() }), Bits::UNKNOWN)
            }
            Op::Convert(Conversion::Signed, _, a) if function.type_of(a) != Type::Bool => {
                of(a).and_then(|a| fitted(Some(a.range), a.bits))
            }
            Op::Convert(Conversion::Unsigned, _, a) => {
                let (from, a) = (function.type_of(a), of(a)?);
                fitted(a.range.unsigned(from), a.bits.unsigned(from))
            }
            _ => None,
        };
        transfer().or(Some(whole))
    }
}

fn counts_bits(op: UnOp) -> bool {
    matches!(op, UnOp::LeadingZeros | UnOp::TrailingZeros | UnOp::CountOnes)
}
