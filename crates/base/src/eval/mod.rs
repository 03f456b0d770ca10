//! The meaning of every operator. Interpreters and constant folders all call these functions.
//!
//! Operands and results are words (see [`Type::wrap`]), and an operator is given only types that
//! it accepts. These functions are for scalars, and [`vector`] has those for vectors.

pub mod vector;

use std::ops::{Add, Div, Mul, Sub};

use crate::{BinOp, Comparison, Conversion, Scalar, Type, UnOp};

/// `op operand`.
#[inline]
pub fn unary(op: UnOp, ty: Type, operand: u64) -> u64 {
    ty.wrap(match op {
        UnOp::Neg if ty.is_float() => operand ^ (1 << (ty.bits() - 1)),
        UnOp::Neg => operand.wrapping_neg(),
        UnOp::Not => !operand,
        UnOp::LeadingZeros => (ty.unsigned(operand).leading_zeros() - (64 - ty.bits())).into(),
        UnOp::TrailingZeros => operand.trailing_zeros().min(ty.bits()).into(),
        UnOp::CountOnes => ty.unsigned(operand).count_ones().into(),
        UnOp::SwapBytes => operand.swap_bytes() >> (64 - ty.bits()),
        UnOp::Absolute => operand & !(1 << (ty.bits() - 1)),
        UnOp::SquareRoot => in_double_precision(f64::sqrt, ty, operand),
        UnOp::Floor => in_double_precision(f64::floor, ty, operand),
        UnOp::Ceiling => in_double_precision(f64::ceil, ty, operand),
        UnOp::Truncate => in_double_precision(f64::trunc, ty, operand),
        // A scalar is its own only lane.
        UnOp::Reverse => operand,
    })
}

/// `function` of a float of either type. A double has more than twice the digits of a single, so
/// rounding a square root twice gives what rounding it once would.
fn in_double_precision(function: fn(f64) -> f64, ty: Type, operand: u64) -> u64 {
    Scalar::float(ty, function(double(ty, operand))).word()
}

/// `left op right`, or `None` for an integer division by zero.
#[inline(always)]
pub fn binary(op: BinOp, ty: Type, left: u64, right: u64) -> Option<u64> {
    match ty {
        Type::F64 => Some(arithmetic(op, f64::from_bits(left), f64::from_bits(right))?.to_bits()),
        Type::F32 => Some(arithmetic(op, single(left), single(right))?.to_bits().into()),
        _ => Some(ty.wrap(integer(op, ty, left, right)?)),
    }
}

#[inline(always)]
fn integer(op: BinOp, ty: Type, left: u64, right: u64) -> Option<u64> {
    let count = || right as u32 & (ty.bits() - 1);
    Some(match op {
        BinOp::Add => left.wrapping_add(right),
        BinOp::Sub => left.wrapping_sub(right),
        BinOp::Mul => left.wrapping_mul(right),
        BinOp::Div | BinOp::Rem if right == 0 => return None,
        BinOp::Div => (left as i64).wrapping_div(right as i64) as u64,
        BinOp::Rem => (left as i64).wrapping_rem(right as i64) as u64,
        BinOp::DivUnsigned => ty.unsigned(left).checked_div(ty.unsigned(right))?,
        BinOp::RemUnsigned => ty.unsigned(left).checked_rem(ty.unsigned(right))?,
        BinOp::And => left & right,
        BinOp::Or => left | right,
        BinOp::Xor => left ^ right,
        BinOp::Shl => left << count(),
        BinOp::Shr => (left as i64 >> count()) as u64,
        BinOp::ShrUnsigned => ty.unsigned(left) >> count(),
        BinOp::MulHigh => (exact(BinOp::Mul, left as i64, right as i64) >> ty.bits()) as u64,
        BinOp::MulHighUnsigned => {
            (exact(BinOp::Mul, ty.unsigned(left), ty.unsigned(right)) >> ty.bits()) as u64
        }
        BinOp::AddOverflows | BinOp::SubOverflows | BinOp::MulOverflows => {
            overflows(op.flagged()?, ty, left, right).into()
        }
        BinOp::AddOverflowsUnsigned | BinOp::SubOverflowsUnsigned | BinOp::MulOverflowsUnsigned => {
            (exact(op.flagged()?, ty.unsigned(left), ty.unsigned(right)) >> ty.bits() != 0).into()
        }
        // No shuffle accepts a scalar.
        BinOp::InterleaveLow | BinOp::InterleaveHigh | BinOp::EvenLanes | BinOp::OddLanes => left,
        BinOp::LowHalves | BinOp::HighHalves | BinOp::Splice => left,
    })
}

/// All 128 bits of a sum, a difference or a product.
fn exact(op: BinOp, left: impl Into<i128>, right: impl Into<i128>) -> i128 {
    let (left, right) = (left.into(), right.into());
    match op {
        BinOp::Add => left + right,
        BinOp::Sub => left - right,
        _ => left.wrapping_mul(right),
    }
}

#[inline(always)]
fn arithmetic<F>(op: BinOp, left: F, right: F) -> Option<F>
where
    F: Add<Output = F> + Sub<Output = F> + Mul<Output = F> + Div<Output = F>,
{
    match op {
        BinOp::Add => Some(left + right),
        BinOp::Sub => Some(left - right),
        BinOp::Mul => Some(left * right),
        BinOp::Div => Some(left / right),
        _ => None,
    }
}

/// Whether the signed result of `left op right` does not fit in the integer type `ty`, which breaks
/// the promise of [`Mode::NoOverflow`](crate::Mode::NoOverflow). As in C, a remainder overflows when
/// its quotient does.
pub fn overflows(op: BinOp, ty: Type, left: u64, right: u64) -> bool {
    let (left, right) = (left as i64, right as i64);
    let exact = match op {
        BinOp::Add => left.checked_add(right),
        BinOp::Sub => left.checked_sub(right),
        BinOp::Mul => left.checked_mul(right),
        BinOp::Div | BinOp::Rem if right != 0 => left.checked_div(right),
        _ => return false,
    };
    exact.is_none_or(|exact| ty.wrap(exact as u64) != exact as u64)
}

/// Whether `left test right` holds.
#[inline(always)]
pub fn compare(test: Comparison, ty: Type, left: u64, right: u64) -> bool {
    use std::cmp::Ordering::{Equal, Greater, Less};
    let order = match ty {
        Type::F32 | Type::F64 => double(ty, left).partial_cmp(&double(ty, right)),
        _ if test.is_unsigned() => Some(left.cmp(&right)),
        _ => Some((left as i64).cmp(&(right as i64))),
    };
    match test {
        Comparison::Eq => order == Some(Equal),
        Comparison::Ne => order != Some(Equal),
        Comparison::Lt | Comparison::LtUnsigned => order == Some(Less),
        Comparison::Le | Comparison::LeUnsigned => matches!(order, Some(Less | Equal)),
        Comparison::Gt | Comparison::GtUnsigned => order == Some(Greater),
        Comparison::Ge | Comparison::GeUnsigned => matches!(order, Some(Greater | Equal)),
    }
}

/// `operand`, of type `from`, as a value of type `to`.
#[inline]
pub fn convert(how: Conversion, from: Type, to: Type, operand: u64) -> u64 {
    let signed = match how {
        Conversion::Bits => return to.wrap(operand),
        // A scalar is its own only lane.
        Conversion::Splat | Conversion::Ramp | Conversion::Lane(_) => return to.wrap(operand),
        Conversion::First => return to.wrap(operand),
        Conversion::Signs => return operand >> 63,
        Conversion::Signed => true,
        Conversion::Unsigned => false,
    };
    if from.is_float() {
        let value = double(from, operand);
        let spare = 64 - to.bits();
        return match to {
            Type::F32 | Type::F64 => Scalar::float(to, value).word(),
            _ if signed => (value as i64).clamp(i64::MIN >> spare, i64::MAX >> spare) as u64,
            _ => to.wrap((value as u64).min(u64::MAX >> spare)),
        };
    }
    // Straight to `f32`: going through `f64` would round twice.
    match (to, signed) {
        (Type::F32, true) => (operand as i64 as f32).to_bits().into(),
        (Type::F32, false) => (from.unsigned(operand) as f32).to_bits().into(),
        (Type::F64, true) => (operand as i64 as f64).to_bits(),
        (Type::F64, false) => (from.unsigned(operand) as f64).to_bits(),
        (_, true) => to.wrap(operand),
        (_, false) => to.wrap(from.unsigned(operand)),
    }
}

/// The address of element `index`, where elements of `width` bytes start at `base`.
#[inline(always)]
pub fn element(base: u64, index: u64, width: u64) -> u64 {
    base.wrapping_add(index.wrapping_mul(width))
}

#[inline]
fn single(word: u64) -> f32 {
    f32::from_bits(word as u32)
}

#[inline]
fn double(ty: Type, word: u64) -> f64 {
    Scalar::from_bits(ty, word).to_f64()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overflow_is_what_checked_arithmetic_refuses() {
        for (a, b) in (i8::MIN..=i8::MAX).flat_map(|a| (i8::MIN..=i8::MAX).map(move |b| (a, b))) {
            let fits = |op| !overflows(op, Type::I8, a as u64, b as u64);
            assert_eq!(fits(BinOp::Add), a.checked_add(b).is_some());
            assert_eq!(fits(BinOp::Sub), a.checked_sub(b).is_some());
            assert_eq!(fits(BinOp::Mul), a.checked_mul(b).is_some());
            assert_eq!(fits(BinOp::Div), b == 0 || a.checked_div(b).is_some());
            assert_eq!(fits(BinOp::Rem), b == 0 || a.checked_rem(b).is_some());
        }
        assert!(overflows(BinOp::Div, Type::I64, i64::MIN as u64, u64::MAX));
    }

    /// Rust's own fixed-width arithmetic is the independent witness.
    macro_rules! agrees_with_rust {
        ($name:ident, $ty:expr, $signed:ty, $unsigned:ty) => {
            #[test]
            fn $name() {
                let mut random = fastrand::Rng::with_seed(1);
                let mut values = vec![0, 1, -1, 2, 7, 31, 32, 64, <$signed>::MIN, <$signed>::MAX];
                values.extend((0..20).map(|_| random.i64(..) as $signed));
                for (&a, &b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
                    let (ua, ub) = (a as $unsigned, b as $unsigned);
                    let results = [
                        (BinOp::Add, Some(a.wrapping_add(b))),
                        (BinOp::Sub, Some(a.wrapping_sub(b))),
                        (BinOp::Mul, Some(a.wrapping_mul(b))),
                        (BinOp::Div, (b != 0).then(|| a.wrapping_div(b))),
                        (BinOp::Rem, (b != 0).then(|| a.wrapping_rem(b))),
                        (BinOp::DivUnsigned, ua.checked_div(ub).map(|q| q as $signed)),
                        (BinOp::RemUnsigned, ua.checked_rem(ub).map(|r| r as $signed)),
                        (BinOp::Xor, Some(a ^ b)),
                        (BinOp::Shl, Some(a.wrapping_shl(b as u32))),
                        (BinOp::Shr, Some(a.wrapping_shr(b as u32))),
                        (BinOp::ShrUnsigned, Some(ua.wrapping_shr(b as u32) as $signed)),
                        (BinOp::MulHigh, Some(((a as i128 * b as i128) >> $ty.bits()) as $signed)),
                        (
                            BinOp::MulHighUnsigned,
                            Some(((ua as u128 * ub as u128) >> $ty.bits()) as $signed),
                        ),
                        (BinOp::AddOverflows, Some(a.overflowing_add(b).1.into())),
                        (BinOp::SubOverflows, Some(a.overflowing_sub(b).1.into())),
                        (BinOp::MulOverflows, Some(a.overflowing_mul(b).1.into())),
                        (BinOp::AddOverflowsUnsigned, Some(ua.overflowing_add(ub).1.into())),
                        (BinOp::SubOverflowsUnsigned, Some(ua.overflowing_sub(ub).1.into())),
                        (BinOp::MulOverflowsUnsigned, Some(ua.overflowing_mul(ub).1.into())),
                    ];
                    for (op, expected) in results {
                        let expected = expected.map(|value| value as u64);
                        assert_eq!(binary(op, $ty, a as u64, b as u64), expected, "{a} {op:?} {b}");
                    }
                    assert_eq!(compare(Comparison::Le, $ty, a as u64, b as u64), a <= b);
                    assert_eq!(compare(Comparison::GtUnsigned, $ty, a as u64, b as u64), ua > ub);
                    assert_eq!(unary(UnOp::Neg, $ty, a as u64), a.wrapping_neg() as u64);
                    assert_eq!(unary(UnOp::SwapBytes, $ty, a as u64), a.swap_bytes() as u64);
                    let counts = [UnOp::LeadingZeros, UnOp::TrailingZeros, UnOp::CountOnes];
                    let expected = [a.leading_zeros(), a.trailing_zeros(), a.count_ones()];
                    assert_eq!(counts.map(|op| unary(op, $ty, a as u64) as u32), expected);
                }
            }
        };
    }

    agrees_with_rust!(arithmetic_on_8_bits, Type::I8, i8, u8);
    agrees_with_rust!(arithmetic_on_16_bits, Type::I16, i16, u16);
    agrees_with_rust!(arithmetic_on_32_bits, Type::I32, i32, u32);
    agrees_with_rust!(arithmetic_on_64_bits, Type::I64, i64, u64);

    #[test]
    fn only_inequality_holds_of_a_nan() {
        let nan = f64::NAN.to_bits();
        for &test in Comparison::ALL.iter().filter(|test| test.accepts(Type::F64)) {
            assert_eq!(compare(test, Type::F64, nan, nan), test == Comparison::Ne);
        }
    }

    #[test]
    fn conversions_saturate_and_round_once() {
        let check = |how, from: Scalar, expected: Scalar| {
            assert_eq!(convert(how, from.ty(), expected.ty(), from.word()), expected.word());
        };
        check(Conversion::Signed, 1e30.into(), i32::MAX.into());
        check(Conversion::Signed, (-200.9).into(), Scalar::int(Type::I8, -128));
        check(Conversion::Signed, f64::NAN.into(), 0.into());
        check(Conversion::Unsigned, (-1.0).into(), 0.into());
        check(Conversion::Unsigned, 5e9.into(), (-1).into());
        check(Conversion::Unsigned, (-1).into(), 4294967295.0.into());
        check(Conversion::Unsigned, true.into(), 1i64.into());
        // Just above the midpoint of two singles, and on it once rounded to a double.
        let above_midpoint = (1i64 << 60) + (1 << 36) + 1;
        check(Conversion::Signed, above_midpoint.into(), f32::from_bits(0x5d80_0001).into());
    }
}
