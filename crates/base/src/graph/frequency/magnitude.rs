//! Numbers that neither overflow nor vanish, however many loops and branches multiply them.

use std::iter::Sum;
use std::ops::{Add, Div, Mul};

/// A number that is not negative, kept as its natural logarithm.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) struct Magnitude(f64);

/// Logarithms within this bound, of numbers from about 10⁻¹² to 10¹², are not compressed.
const FAITHFUL: f64 = 28.0;

/// No compressed logarithm passes this bound, which leaves room in an `f32` for sums of costs.
const EXTREME: f64 = 64.0;

impl Magnitude {
    pub(super) const ZERO: Self = Self(f64::NEG_INFINITY);
    pub(super) const ONE: Self = Self(0.0);

    pub(super) fn new(number: f64) -> Self {
        Self(number.ln())
    }

    pub(super) fn pow(self, exponent: u32) -> Self {
        Self(self.0 * f64::from(exponent))
    }

    pub(super) fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    /// A positive and finite `f32`. Very great and very small numbers keep only their order.
    pub(super) fn compress(self) -> f32 {
        let distance = self.0.abs();
        let excess = distance - FAITHFUL;
        let compressed = if excess > 0.0 { FAITHFUL + excess.ln_1p() } else { distance };
        compressed.min(EXTREME).copysign(self.0).exp() as f32
    }
}

impl Add for Magnitude {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (less, greater) = if self < other { (self, other) } else { (other, self) };
        if less == Self::ZERO {
            return greater;
        }
        Self(greater.0 + (less.0 - greater.0).exp().ln_1p())
    }
}

#[expect(clippy::suspicious_arithmetic_impl, reason = "logarithms add")]
impl Mul for Magnitude {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

#[expect(clippy::suspicious_arithmetic_impl, reason = "logarithms subtract")]
impl Div for Magnitude {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Sum for Magnitude {
    fn sum<T: Iterator<Item = Self>>(terms: T) -> Self {
        terms.fold(Self::ZERO, Self::add)
    }
}
