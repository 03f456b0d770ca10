//! The meaning of operators on vectors: that of the scalar operator, in each lane.
//!
//! A vector is its 128 bits as they lie in little-endian memory, so lane 0 is the lowest. Where an
//! operand or a result is a scalar, it is its word.

use crate::{BinOp, Comparison, Conversion, Type, UnOp};

/// `op operand`.
pub fn unary(op: UnOp, ty: Type, operand: u128) -> u128 {
    from_lanes(ty, |at| super::unary(op, ty.lane(), lane(ty, operand, at)))
}

/// `left op right`.
pub fn binary(op: BinOp, ty: Type, left: u128, right: u128) -> u128 {
    from_lanes(ty, |at| {
        super::binary(op, ty.lane(), lane(ty, left, at), lane(ty, right, at))
            .expect("vectors of integers are not divided")
    })
}

/// The mask with ones in the lanes where `left test right` holds, and zeros in the others.
pub fn compare(test: Comparison, ty: Type, left: u128, right: u128) -> u128 {
    from_lanes(ty, |at| {
        let holds = super::compare(test, ty.lane(), lane(ty, left, at), lane(ty, right, at));
        if holds { u64::MAX } else { 0 }
    })
}

/// The bits of `then` where `mask` has ones, and those of `otherwise` where it has zeros.
pub fn select(mask: u128, then: u128, otherwise: u128) -> u128 {
    mask & then | !mask & otherwise
}

/// `operand`, of type `from`, as a value of type `to`. At least one of the two is a vector.
pub fn convert(how: Conversion, from: Type, to: Type, operand: u128) -> u128 {
    match how {
        Conversion::Bits => operand,
        Conversion::Signed | Conversion::Unsigned => from_lanes(to, |at| {
            super::convert(how, from.lane(), to.lane(), lane(from, operand, at))
        }),
        Conversion::Splat => from_lanes(to, |_| operand as u64),
        Conversion::Ramp => from_lanes(to, |at| (operand as u64).wrapping_add(at.into())),
        Conversion::Lane(at) => lane(from, operand, at.into()).into(),
        Conversion::Signs => {
            (0..from.lanes()).map(|at| u128::from(lane(from, operand, at) >> 63) << at).sum()
        }
    }
}

/// The word in lane `at` of `vector`, which is of type `ty`.
pub fn lane(ty: Type, vector: u128, at: u32) -> u64 {
    ty.lane().wrap((vector >> (at * ty.lane().bits())) as u64)
}

/// The vector of type `ty` that has in each lane the low bits of what `word` gives for its number.
pub fn from_lanes(ty: Type, mut word: impl FnMut(u32) -> u64) -> u128 {
    let lane = ty.lane();
    (0..ty.lanes()).map(|at| u128::from(lane.unsigned(word(at))) << (at * lane.bits())).sum()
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
