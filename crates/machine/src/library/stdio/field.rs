//! What one conversion of `printf` makes of one value.

use crate::format::{exponential, general};

/// No `f64` has a digit other than zero this far after its point, or after its first digit.
const EXACT_DIGITS: u64 = 1100;
const FRACTION_BITS: u64 = f64::MANTISSA_DIGITS as u64 - 1;

/// The flags, width and precision of a conversion.
#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    pub(super) left: bool,
    pub(super) plus: bool,
    pub(super) space: bool,
    pub(super) alternate: bool,
    pub(super) zero: bool,
    pub(super) width: u64,
    pub(super) precision: Option<u64>,
}

/// A converted value, in the order of its parts. Zeros are only counted: there may be billions.
#[derive(Default)]
pub(super) struct Field {
    /// The sign, and the mark of the base.
    pub(super) prefix: String,
    pub(super) leading_zeros: u64,
    pub(super) body: Vec<u8>,
    pub(super) trailing_zeros: u64,
    pub(super) exponent: String,
}

impl Field {
    pub(super) fn text(bytes: impl Into<Vec<u8>>) -> Self {
        Self { body: bytes.into(), ..Self::default() }
    }

    pub(super) fn len(&self) -> u64 {
        let spelt = self.prefix.len() + self.body.len() + self.exponent.len();
        spelt as u64 + self.leading_zeros + self.trailing_zeros
    }

    fn uppercase(&mut self) {
        self.prefix.make_ascii_uppercase();
        self.body.make_ascii_uppercase();
        self.exponent.make_ascii_uppercase();
    }
}

impl Style {
    /// The conversions `d`, `i`, `u`, `o`, `x`, `X`, and `p` of a pointer that is not null.
    pub(super) fn integer(self, conversion: u8, negative: bool, magnitude: u64) -> Field {
        let mut field = Field::text(match conversion {
            _ if magnitude == 0 => String::new(),
            b'o' => format!("{magnitude:o}"),
            b'x' | b'X' | b'p' => format!("{magnitude:x}"),
            _ => magnitude.to_string(),
        });
        field.leading_zeros = self.precision.unwrap_or(1).saturating_sub(field.len());
        match conversion {
            b'd' | b'i' => field.prefix = self.sign(negative).into(),
            b'p' => field.prefix = format!("{}0x", self.sign(false)),
            b'x' | b'X' if self.alternate && magnitude != 0 => field.prefix = "0x".into(),
            b'o' if self.alternate => field.leading_zeros = field.leading_zeros.max(1),
            _ => {}
        }
        if self.precision.is_none() {
            self.fill_with_zeros(&mut field);
        }
        if conversion.is_ascii_uppercase() {
            field.uppercase();
        }
        field
    }

    /// The conversions `a`, `e`, `f` and `g`, in either case.
    pub(super) fn float(self, conversion: u8, value: f64) -> Field {
        let mut field = match value {
            _ if value.is_nan() => Field::text("nan"),
            _ if value.is_infinite() => Field::text("inf"),
            _ => self.finite(conversion.to_ascii_lowercase(), value.abs()),
        };
        field.prefix.insert_str(0, self.sign(value.is_sign_negative()));
        if value.is_finite() {
            self.fill_with_zeros(&mut field);
        }
        if conversion.is_ascii_uppercase() {
            field.uppercase();
        }
        field
    }

    fn finite(self, conversion: u8, value: f64) -> Field {
        let precision = self.precision.unwrap_or(6);
        let digits = precision.min(EXACT_DIGITS) as usize;
        let (prefix, text, marker) = match conversion {
            b'a' => ("0x", hexadecimal(value, self.precision.map(|_| digits)), 'p'),
            b'e' => ("", exponential(value, digits), 'e'),
            b'f' => ("", format!("{value:.digits$}"), 'e'),
            _ => ("", general(value, digits, self.alternate), 'e'),
        };
        let (body, exponent) = text.split_at(text.find(marker).unwrap_or(text.len()));
        let point = if self.alternate && !body.contains('.') { "." } else { "" };
        let keeps_zeros = conversion != b'g' || self.alternate;
        Field {
            prefix: prefix.into(),
            trailing_zeros: if keeps_zeros { precision - digits as u64 } else { 0 },
            exponent: exponent.into(),
            ..Field::text([body, point].concat())
        }
    }

    fn sign(self, negative: bool) -> &'static str {
        match self {
            _ if negative => "-",
            Self { plus: true, .. } => "+",
            Self { space: true, .. } => " ",
            _ => "",
        }
    }

    fn fill_with_zeros(self, field: &mut Field) {
        if self.zero && !self.left {
            field.leading_zeros += self.width.saturating_sub(field.len());
        }
    }
}

/// `%a` without its `0x`, for a finite `value` that is not negative. As in glibc, the first digit
/// is the implicit bit, and rounding may carry into it.
fn hexadecimal(value: f64, precision: Option<usize>) -> String {
    const ALL_DIGITS: usize = FRACTION_BITS as usize / 4;
    let fraction = value.to_bits() % (1 << FRACTION_BITS);
    let (significand, exponent) = match value.to_bits() >> FRACTION_BITS {
        0 if fraction == 0 => (0, 0),
        0 => (fraction, -1022),
        biased => (1 << FRACTION_BITS | fraction, biased as i64 - 1023),
    };
    let needed = ALL_DIGITS.saturating_sub(fraction.trailing_zeros() as usize / 4);
    let precision = precision.unwrap_or(needed);
    let kept = precision.min(ALL_DIGITS);
    // The significand fits an `f64`, and dividing it by a power of two is exact.
    let rounded =
        (significand as f64 / (1u64 << (4 * (ALL_DIGITS - kept))) as f64).round_ties_even();
    let digits = format!("{:01$x}", rounded as u64, kept + 1);
    let (first, rest) = digits.split_at(1);
    let point = if precision > 0 { "." } else { "" };
    format!("{first}{point}{rest:0<precision$}p{exponent:+}")
}
