//! The meaning of operators on vectors: that of the scalar operator, in each lane.
//!
//! The methods of [`Vector`] are for any width. The functions do the same for 128 bits, on `u128`.

use crate::{BinOp, Comparison, Conversion, Type, UnOp};

/// The bits of a vector as they lie in little-endian memory, so that lane 0 is the lowest, and then
/// zeros. Where an operand or a result is a scalar, it is its word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Vector([u64; 4]);

impl Vector {
    /// The vector that starts with these `words`.
    pub fn from_words(words: &[u64]) -> Self {
        let mut vector = Self::default();
        vector.0[..words.len()].copy_from_slice(words);
        vector
    }

    /// The words that it takes as a value of type `ty`.
    pub fn words(&self, ty: Type) -> &[u64] {
        &self.0[..ty.size().div_ceil(8) as usize]
    }

    /// The vector of type `ty` that has in each lane the low bits of what `word` gives for its number.
    pub fn from_lanes(ty: Type, mut word: impl FnMut(u32) -> u64) -> Self {
        let (mut vector, lane) = (Self::default(), ty.lane());
        for at in 0..ty.lanes() {
            let first_bit = at * lane.bits();
            vector.0[first_bit as usize / 64] |= lane.unsigned(word(at)) << (first_bit % 64);
        }
        vector
    }

    /// The word in its lane `at`, if it is of type `ty`.
    pub fn lane(self, ty: Type, at: u32) -> u64 {
        let first_bit = at * ty.lane().bits();
        ty.lane().wrap(self.0[first_bit as usize / 64] >> (first_bit % 64))
    }

    /// `op operand`.
    pub fn unary(op: UnOp, ty: Type, operand: Self) -> Self {
        let source = |at| if op == UnOp::Reverse { ty.lanes() - 1 - at } else { at };
        Self::from_lanes(ty, |at| super::unary(op, ty.lane(), operand.lane(ty, source(at))))
    }

    /// `left op right`.
    pub fn binary(op: BinOp, ty: Type, left: Self, right: Self) -> Self {
        Self::from_lanes(ty, |at| match Self::shuffled_from(op, ty, at) {
            Some(source) if source < ty.lanes() => left.lane(ty, source),
            Some(source) => right.lane(ty, source - ty.lanes()),
            None => super::binary(op, ty.lane(), left.lane(ty, at), right.lane(ty, at))
                .expect("vectors of integers are not divided"),
        })
    }

    /// If `op` is a shuffle, the lane that it puts in lane `at`. Those of the right operand are numbered
    /// after those of the left.
    pub fn shuffled_from(op: BinOp, ty: Type, at: u32) -> Option<u32> {
        let (lanes, half) = (ty.lanes(), ty.lanes() / 2);
        Some(match op {
            BinOp::InterleaveLow => at % 2 * lanes + at / 2,
            BinOp::InterleaveHigh => at % 2 * lanes + at / 2 + half,
            BinOp::EvenLanes => 2 * at,
            BinOp::OddLanes => 2 * at + 1,
            BinOp::LowHalves => at / half * lanes + at % half,
            BinOp::HighHalves => at / half * lanes + at % half + half,
            BinOp::Splice => lanes - 1 + at,
            _ => return None,
        })
    }

    /// The mask with ones in the lanes where `left test right` holds, and zeros in the others.
    pub fn compare(test: Comparison, ty: Type, left: Self, right: Self) -> Self {
        Self::from_lanes(ty, |at| {
            let holds = super::compare(test, ty.lane(), left.lane(ty, at), right.lane(ty, at));
            if holds { u64::MAX } else { 0 }
        })
    }

    /// The bits of `then` where `mask` has ones, and those of `otherwise` where it has zeros.
    pub fn select(Self(mask): Self, Self(then): Self, Self(otherwise): Self) -> Self {
        Self(std::array::from_fn(|at| mask[at] & then[at] | !mask[at] & otherwise[at]))
    }

    /// `operand`, of type `from`, as a value of type `to`. At least one of the two is a vector.
    pub fn convert(how: Conversion, from: Type, to: Type, operand: Self) -> Self {
        let lane = |at| if at < from.lanes() { operand.lane(from, at) } else { 0 };
        match how {
            Conversion::Bits => operand,
            Conversion::Signed | Conversion::Unsigned => {
                Self::from_lanes(to, |at| super::convert(how, from.lane(), to.lane(), lane(at)))
            }
            Conversion::Splat => Self::from_lanes(to, |_| lane(0)),
            Conversion::First => Self::from_lanes(to, lane),
            Conversion::Ramp => Self::from_lanes(to, |at| lane(0).wrapping_add(at.into())),
            Conversion::Lane(at) => Self::from_words(&[lane(at.into())]),
            Conversion::Signs => {
                let signs = (0..from.lanes()).map(|at| lane(at) >> 63 << at).sum();
                Self::from_words(&[to.wrap(signs)])
            }
        }
    }

    fn low_half(self) -> u128 {
        u128::from(self.0[1]) << 64 | u128::from(self.0[0])
    }
}

impl From<u128> for Vector {
    fn from(bits: u128) -> Self {
        Self::from_words(&[bits as u64, (bits >> 64) as u64])
    }
}

/// `op operand`.
pub fn unary(op: UnOp, ty: Type, operand: u128) -> u128 {
    Vector::unary(op, ty, operand.into()).low_half()
}

/// `left op right`.
pub fn binary(op: BinOp, ty: Type, left: u128, right: u128) -> u128 {
    Vector::binary(op, ty, left.into(), right.into()).low_half()
}

/// The mask with ones in the lanes where `left test right` holds, and zeros in the others.
pub fn compare(test: Comparison, ty: Type, left: u128, right: u128) -> u128 {
    Vector::compare(test, ty, left.into(), right.into()).low_half()
}

/// The bits of `then` where `mask` has ones, and those of `otherwise` where it has zeros.
pub fn select(mask: u128, then: u128, otherwise: u128) -> u128 {
    Vector::select(mask.into(), then.into(), otherwise.into()).low_half()
}

/// `operand`, of type `from`, as a value of type `to`. At least one of the two is a vector.
pub fn convert(how: Conversion, from: Type, to: Type, operand: u128) -> u128 {
    Vector::convert(how, from, to, operand.into()).low_half()
}

/// The word in lane `at` of `vector`, which is of type `ty`.
pub fn lane(ty: Type, vector: u128, at: u32) -> u64 {
    Vector::from(vector).lane(ty, at)
}

/// The vector of type `ty` that has in each lane the low bits of what `word` gives for its number.
pub fn from_lanes(ty: Type, word: impl FnMut(u32) -> u64) -> u128 {
    Vector::from_lanes(ty, word).low_half()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lanes_are_independent_and_the_first_is_lowest() {
        let (a, b) = (0x7fffffff_ffffffff_00000002_80000000, 0x00000001_00000001_00000003_00000001);
        assert_eq!(binary(BinOp::Add, Type::I32x4, a, b), 0x80000000_00000000_00000005_80000001);
        assert_eq!(binary(BinOp::Add, Type::I64x2, a, b), 0x80000001_00000000_00000005_80000001);
        assert_eq!(binary(BinOp::Shr, Type::I32x4, a, b), 0x3fffffff_ffffffff_00000000_c0000000);
        assert_eq!(compare(Comparison::Lt, Type::I32x4, a, b), u128::MAX >> 32);
        assert_eq!(convert(Conversion::Lane(0), Type::I32x4, Type::I32, a) as i64, i32::MIN.into());
        assert_eq!(
            convert(Conversion::Ramp, Type::I16, Type::I16x8, 0xfffe),
            0x0005_0004_0003_0002_0001_0000_ffff_fffe
        );
        assert_eq!(
            convert(Conversion::Signed, Type::I32x4, Type::F32x4, b),
            0x3f800000_3f800000_40400000_3f800000
        );
    }
}
