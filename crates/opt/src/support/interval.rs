//! Interval arithmetic on the integers of the IR, which are read as signed.

use altitude_base::{BinOp, Comparison, Mode, Type};

/// The integers from `low` to `high`, of which there is at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub(crate) low: i64,
    pub(crate) high: i64,
}

impl Interval {
    pub(crate) fn only(value: i64) -> Self {
        Self { low: value, high: value }
    }

    /// All the values of `ty`, if it is an integer or a bool.
    pub(crate) fn whole(ty: Type) -> Option<Self> {
        if ty == Type::Bool {
            return Some(Self { low: 0, high: 1 });
        }
        let high = ty.is_integer().then(|| i64::MAX >> (64 - ty.bits()))?;
        Some(Self { low: !high, high })
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// What these values of type `ty` are when they are read as unsigned, if an `i64` holds that.
    pub(crate) fn unsigned(self, ty: Type) -> Option<Self> {
        let greatest = i64::try_from(ty.unsigned(u64::MAX)).ok();
        if self.low >= 0 { Some(self) } else { Some(Self { low: 0, high: greatest? }) }
    }

    /// What it has in common with `other`, if anything.
    pub(crate) fn intersection(self, other: Self) -> Option<Self> {
        self.given(Comparison::Eq, other)
    }

    /// The results of `op` on these and `other`, which have type `ty`. It may go beyond that type.
    pub(crate) fn binary(self, op: BinOp, mode: Mode, ty: Type, other: Self) -> Option<Self> {
        let (is_natural, is_divisor) = (self.low >= 0, other.low > 0);
        let is_shift = other.low >= 0 && other.high < ty.bits().into();
        // Each of these operations is monotonic in each operand, so its extremes lie at the corners.
        let corners = |this: Self, apply: fn(i128, i128) -> i128| {
            let results = [this.low, this.high]
                .map(|a| [other.low, other.high].map(|b| apply(a.into(), b.into())));
            let (low, high) =
                (results.as_flattened().iter().min()?, results.as_flattened().iter().max()?);
            let whole = Self::whole(ty)?;
            let bound = |&exact: &i128| match mode {
                Mode::NoOverflow => Some(exact.clamp(whole.low.into(), whole.high.into()) as i64),
                _ => exact.try_into().ok(),
            };
            Some(Self { low: bound(low)?, high: bound(high)? })
        };
        let up_to = |high| Some(Self { low: 0, high });
        match op {
            BinOp::Add => corners(self, |a, b| a + b),
            BinOp::Sub => corners(self, |a, b| a - b),
            BinOp::Mul => corners(self, |a, b| a * b),
            BinOp::Shl if is_shift => corners(self, |a, b| a << b),
            BinOp::Shr if is_shift => corners(self, |a, b| a >> b),
            BinOp::ShrUnsigned if is_shift && is_natural => corners(self, |a, b| a >> b),
            BinOp::ShrUnsigned if is_shift => {
                up_to((ty.unsigned(u64::MAX) >> other.low).try_into().ok()?)
            }
            BinOp::Div if is_divisor => corners(self, |a, b| a / b),
            BinOp::DivUnsigned if is_divisor => corners(self.unsigned(ty)?, |a, b| a / b),
            BinOp::Rem if is_divisor && !is_natural => {
                Some(Self { low: 1 - other.high, high: other.high - 1 })
            }
            BinOp::Rem | BinOp::RemUnsigned if is_divisor => up_to(other.high - 1),
            BinOp::And => {
                let naturals = [self, other].into_iter().filter(|operand| operand.low >= 0);
                up_to(naturals.map(|operand| operand.high).min()?)
            }
            BinOp::Or | BinOp::Xor if is_natural && other.low >= 0 => {
                up_to(ones_up_to(self.high.max(other.high)))
            }
            _ if op.flagged().is_some() => up_to(self.may_overflow(op, ty, other).into()),
            _ => None,
        }
    }

    /// Whether the overflow flag `flag` may be set for some of these and some of `other`.
    fn may_overflow(self, flag: BinOp, ty: Type, other: Self) -> bool {
        let fits = || {
            let (arithmetic, whole) = (flag.flagged()?, Self::whole(ty)?);
            if !flag.is_unsigned() {
                return Some(whole.contains(self.binary(arithmetic, Mode::Plain, ty, other)?));
            }
            let exact =
                self.unsigned(ty)?.binary(arithmetic, Mode::Plain, ty, other.unsigned(ty)?)?;
            Some(exact.low >= 0 && ty.unsigned(exact.high as u64) == exact.high as u64)
        };
        fits() != Some(true)
    }

    /// Those of its values that pass `test` against one of `other`, or more, unless there is none.
    pub(crate) fn given(self, test: Comparison, other: Self) -> Option<Self> {
        use Comparison::*;
        let Self { mut low, mut high } = self;
        // Read as unsigned, the negative numbers come after all the others.
        let (is_natural, is_other_natural) = (low >= 0, other.low >= 0);
        match test {
            Eq => (low, high) = (low.max(other.low), high.min(other.high)),
            Ne if other == Self::only(low) => low = low.checked_add(1)?,
            Ne if other == Self::only(high) => high = high.checked_sub(1)?,
            Lt => high = high.min(other.high.checked_sub(1)?),
            Le => high = high.min(other.high),
            Gt => low = low.max(other.low.checked_add(1)?),
            Ge => low = low.max(other.low),
            LtUnsigned if is_other_natural => (low, high) = (low.max(0), high.min(other.high - 1)),
            LeUnsigned if is_other_natural => (low, high) = (low.max(0), high.min(other.high)),
            GtUnsigned | GeUnsigned if is_natural && other.high < 0 => return None,
            GtUnsigned if is_natural && is_other_natural => return self.given(Gt, other),
            GeUnsigned if is_natural && is_other_natural => return self.given(Ge, other),
            _ => {}
        }
        (low <= high).then_some(Self { low, high })
    }

    /// The outcome of `test` on any of these and any of `other`, if it is always the same.
    pub(crate) fn outcome(self, test: Comparison, other: Self) -> Option<bool> {
        [(test, false), (test.negated(), true)]
            .into_iter()
            .find_map(|(test, outcome)| self.given(test, other).is_none().then_some(outcome))
    }
}

/// The least number that is all ones, and at least the natural number `high`.
fn ones_up_to(high: i64) -> i64 {
    u64::MAX.unbounded_shr(high.leading_zeros()) as i64
}

#[cfg(test)]
mod tests {
    use altitude_base::{BinOp, Comparison, Mode, Type, eval};

    use super::Interval;

    /// Intervals of bytes that have their ends where the rules change.
    fn intervals() -> Vec<Interval> {
        const ENDS: [i64; 11] = [-128, -127, -9, -1, 0, 1, 3, 7, 8, 126, 127];
        let all = ENDS.into_iter().flat_map(|low| ENDS.map(|high| Interval { low, high }));
        all.filter(|interval| interval.low <= interval.high).collect()
    }

    /// Visits each pair of intervals, with the values at and near their ends and in their middles.
    fn for_each_sample(mut visit: impl FnMut((Interval, i64), (Interval, i64))) {
        let samples = |within @ Interval { low, high }| {
            [low, low + 1, (low + high) / 2, high - 1, high]
                .map(|value| (within, value.clamp(low, high)))
        };
        let all: Vec<_> = intervals().into_iter().flat_map(samples).collect();
        all.iter().for_each(|&a| all.iter().for_each(|&b| visit(a, b)));
    }

    #[test]
    fn every_result_lies_in_its_interval() {
        let byte = Interval::whole(Type::I8).unwrap();
        for_each_sample(|(left, a), (right, b)| {
            for &op in BinOp::ALL.iter().chain(BinOp::EXCESSES) {
                let claim =
                    left.binary(op, Mode::Plain, Type::I8, right).filter(|&all| byte.contains(all));
                if let Some((claim, result)) =
                    claim.zip(eval::binary(op, Type::I8, a as u64, b as u64))
                {
                    assert!(
                        claim.contains(Interval::only(result as i64)),
                        "{a} {op:?} {b}: {claim:?}"
                    );
                }
            }
        });
    }

    #[test]
    fn no_value_that_passes_a_test_is_ruled_out() {
        for_each_sample(|(left, a), (right, b)| {
            for &test in Comparison::ALL {
                let is_kept =
                    left.given(test, right).is_some_and(|kept| kept.contains(Interval::only(a)));
                assert!(
                    is_kept || !eval::compare(test, Type::I8, a as u64, b as u64),
                    "{a} {test:?} {b}"
                );
            }
        });
    }
}
