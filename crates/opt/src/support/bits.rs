//! Known bits: which bits of an integer are zero, and which are one, whatever its value.
//!
//! The masks are words, so all that lies above the width of the type repeats its sign bit.

use altitude_base::{BinOp, Type};

use super::interval::Interval;

/// The integers that have none of `zeros` and all of `ones`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bits {
    pub(crate) zeros: u64,
    pub(crate) ones: u64,
}

impl Bits {
    pub(crate) const UNKNOWN: Self = Self { zeros: 0, ones: 0 };

    /// The bits of `word` that are in `mask`.
    pub(crate) fn masked(word: u64, mask: u64) -> Self {
        Self { zeros: !word & mask, ones: word & mask }
    }

    /// The numbers of an interval share the leading bits that its ends share.
    pub(crate) fn of_interval(Interval { low, high }: Interval) -> Self {
        Self::masked(low as u64, !u64::MAX.unbounded_shr((low ^ high).leading_zeros()))
    }

    /// The least and the greatest of these integers, if their sign is known.
    pub(crate) fn interval(self) -> Option<Interval> {
        let (low, high) = (self.ones as i64, !self.zeros as i64);
        (self.known() >> 63 == 1).then_some(Interval { low, high })
    }

    pub(crate) fn known(self) -> u64 {
        self.zeros | self.ones
    }

    /// What holds of an integer that is one of these or one of `other`.
    pub(crate) fn either(self, other: Self) -> Self {
        Self { zeros: self.zeros & other.zeros, ones: self.ones & other.ones }
    }

    /// What holds of an integer that is one of these and one of `other`, if there is any.
    pub(crate) fn both(self, other: Self) -> Option<Self> {
        let (zeros, ones) = (self.zeros | other.zeros, self.ones | other.ones);
        (zeros & ones == 0).then_some(Self { zeros, ones })
    }

    /// These, cut to the width of `ty`.
    pub(crate) fn wrapped(self, ty: Type) -> Self {
        Self { zeros: ty.wrap(self.zeros), ones: ty.wrap(self.ones) }
    }

    /// These, which have type `ty`, with zeros above its width.
    pub(crate) fn unsigned(self, ty: Type) -> Self {
        Self { zeros: self.zeros | !ty.unsigned(u64::MAX), ones: ty.unsigned(self.ones) }
    }

    /// The results of `op` on these and `other`, which have the integer type `ty`.
    pub(crate) fn binary(self, op: BinOp, ty: Type, other: Self) -> Self {
        let (a, b, count_mask) = (self, other, u64::from(ty.bits() - 1));
        let count = b.ones & count_mask;
        let result = match op {
            BinOp::And => Self { zeros: a.zeros | b.zeros, ones: a.ones & b.ones },
            BinOp::Or => Self { zeros: a.zeros & b.zeros, ones: a.ones | b.ones },
            BinOp::Xor => Self::masked(a.ones ^ b.ones, a.known() & b.known()),
            BinOp::Add => a.sum(b, 0),
            BinOp::Sub => a.sum(Self { zeros: b.ones, ones: b.zeros }, 1),
            BinOp::Mul => Self::low_zeros(a.zeros.trailing_ones() + b.zeros.trailing_ones()),
            BinOp::Shl if count_mask & !b.known() != 0 => Self::low_zeros(a.zeros.trailing_ones()),
            _ if count_mask & !b.known() != 0 => Self::UNKNOWN,
            BinOp::Shl => Self { zeros: !(!a.zeros << count), ones: a.ones << count },
            BinOp::Shr => {
                let shifted = |mask: u64| (mask as i64 >> count) as u64;
                Self { zeros: shifted(a.zeros), ones: shifted(a.ones) }
            }
            BinOp::ShrUnsigned => {
                let a = a.unsigned(ty);
                Self { zeros: !(!a.zeros >> count), ones: a.ones >> count }
            }
            _ => Self::UNKNOWN,
        };
        result.wrapped(ty)
    }

    fn low_zeros(count: u32) -> Self {
        Self { zeros: !u64::MAX.unbounded_shl(count), ones: 0 }
    }

    /// Carries grow with the operands. So one is known if it is the same with all the unknown bits
    /// clear as with all of them set.
    fn sum(self, other: Self, carry: u64) -> Self {
        let least = self.ones.wrapping_add(other.ones).wrapping_add(carry);
        let greatest = (!self.zeros).wrapping_add(!other.zeros).wrapping_add(carry);
        Self::masked(least, self.known() & other.known() & !(least ^ greatest))
    }
}

#[cfg(test)]
mod tests {
    use altitude_base::{BinOp, Type, eval};

    use super::Bits;

    #[test]
    fn every_result_has_the_bits_that_are_claimed() {
        const BYTES: [i8; 12] = [0, 1, 2, 7, 12, 0x35, 0x70, 127, -128, -86, -16, -1];
        let with_masks = |word: i8| BYTES.map(|mask| (word as u64, mask as u64));
        let samples = Vec::from_iter(BYTES.into_iter().flat_map(with_masks));
        for &(a, known_of_a) in &samples {
            for &(b, known_of_b) in &samples {
                let (left, right) = (Bits::masked(a, known_of_a), Bits::masked(b, known_of_b));
                for &op in BinOp::ALL {
                    let Some(result) = eval::binary(op, Type::I8, a, b) else { continue };
                    let claim = left.binary(op, Type::I8, right);
                    assert_eq!(claim, Bits::masked(result, claim.known()), "{a} {op:?} {b}");
                }
            }
        }
    }
}
