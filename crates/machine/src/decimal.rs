//! Every digit of an 80-bit float, so that it can be formatted as Rust does an `f64`.

use std::fmt::{self, Display, Formatter, LowerExp};

use rustc_apfloat::Float;
use rustc_apfloat::ieee::X87DoubleExtended as X87;

/// The magnitude of a finite number, exactly: `0.digits × 10^point`.
#[derive(Clone)]
pub(crate) struct Decimal {
    /// The first is not `0`, and zero has none.
    digits: Vec<u8>,
    point: i64,
}

impl Decimal {
    /// No such number has more significant digits than this, or more after its point.
    pub(crate) const MOST_DIGITS: u64 = 16_500;

    pub(crate) fn of(value: X87) -> Self {
        if value.is_zero() {
            return Self { digits: Vec::new(), point: 1 };
        }
        // A width of zero asks for the form `1.5E+3`.
        let text = format!("{:1$.2$}", value.abs(), 0, Self::MOST_DIGITS as usize);
        let (significand, exponent) = text.split_once('E').expect("it has been asked for");
        let exponent: i64 = exponent.parse().expect("an exponent is an integer");
        let digits = significand.bytes().filter(u8::is_ascii_digit).collect();
        Self { digits, point: exponent + 1 }
    }

    fn digit(&self, position: i64) -> u8 {
        usize::try_from(position).ok().and_then(|at| self.digits.get(at)).copied().unwrap_or(b'0')
    }

    /// The nearest number with only its first `count` digits, and of two the even one.
    fn rounded(&self, count: i64) -> Self {
        let Ok(kept) = usize::try_from(count) else { return Self { digits: Vec::new(), point: 1 } };
        let Some((digits, [first, rest @ ..])) = self.digits.split_at_checked(kept) else {
            return self.clone();
        };
        let is_tie = *first == b'5' && rest.iter().all(|&digit| digit == b'0');
        let goes_up = if is_tie { self.digit(count - 1) % 2 == 1 } else { *first >= b'5' };
        let mut rounded = Self { digits: digits.into(), point: self.point };
        if goes_up {
            while rounded.digits.pop_if(|digit| *digit == b'9').is_some() {}
            match rounded.digits.last_mut() {
                Some(last) => *last += 1,
                None => rounded = Self { digits: vec![b'1'], point: self.point + 1 },
            }
        }
        rounded
    }

    /// Writes the digits before position `point`, of which there is at least one, and `decimals` more.
    fn write(&self, f: &mut Formatter<'_>, point: i64, decimals: i64) -> fmt::Result {
        (point.min(1) - 1..point + decimals).try_for_each(|position| {
            let mark = if position == point { "." } else { "" };
            write!(f, "{mark}{}", char::from(self.digit(position)))
        })
    }
}

impl Display for Decimal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let decimals = f.precision().unwrap_or(0) as i64;
        let rounded = self.rounded(self.point + decimals);
        rounded.write(f, rounded.point, decimals)
    }
}

impl LowerExp for Decimal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let decimals = f.precision().unwrap_or(0) as i64;
        let rounded = self.rounded(1 + decimals);
        rounded.write(f, 1, decimals)?;
        write!(f, "e{}", rounded.point - 1)
    }
}

#[cfg(test)]
mod tests {
    use rustc_apfloat::ieee::Double;

    use super::*;
    use crate::extended::convert;

    #[test]
    fn a_double_has_the_same_digits_in_80_bits() {
        let mut random = fastrand::Rng::with_seed(80);
        let others = std::iter::repeat_with(|| f64::from_bits(random.u64(..0x7ff << 52))).take(40);
        for value in [0.0, 0.5, 2.5, 0.125, 9.995, 999.5, 1e-7, 0.04].into_iter().chain(others) {
            let exact = Decimal::of(convert(Double::from_bits(value.to_bits().into())));
            for n in [0, 1, 2, 20] {
                assert_eq!(
                    format!("{exact:.n$} {exact:.n$e}"),
                    format!("{value:.n$} {value:.n$e}")
                );
            }
        }
    }
}
