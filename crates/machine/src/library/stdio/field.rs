//! What one conversion of `printf` makes of one value.

use std::fmt::{Display, LowerExp};

use rustc_apfloat::Float;
use rustc_apfloat::ieee::X87DoubleExtended as X87;

use crate::decimal::Decimal;
use crate::format::{exponential, finite_general};

/// A `double` or a `long double`.
#[derive(Clone, Copy)]
pub(super) enum Real {
    Double(f64),
    Extended(X87),
}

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
    pub(super) fn float(self, conversion: u8, value: Real) -> Field {
        let (is_negative, is_finite, is_nan) = match value {
            Real::Double(x) => (x.is_sign_negative(), x.is_finite(), x.is_nan()),
            Real::Extended(x) => (x.is_negative(), x.is_finite(), x.is_nan()),
        };
        let mut field = match value {
            _ if is_nan => Field::text("nan"),
            _ if !is_finite => Field::text("inf"),
            _ => self.finite(conversion.to_ascii_lowercase(), value),
        };
        field.prefix.insert_str(0, self.sign(is_negative));
        if is_finite {
            self.fill_with_zeros(&mut field);
        }
        if conversion.is_ascii_uppercase() {
            field.uppercase();
        }
        field
    }

    fn finite(self, conversion: u8, value: Real) -> Field {
        let precision = self.precision.unwrap_or(6);
        let digits = precision.min(Decimal::MOST_DIGITS) as usize;
        let text = match value {
            _ if conversion == b'a' => hexadecimal(value, self.precision.map(|_| digits)),
            Real::Double(x) => self.decimal(conversion, x.abs(), digits),
            Real::Extended(x) => self.decimal(conversion, &Decimal::of(x), digits),
        };
        let (prefix, marker) = if conversion == b'a' { ("0x", 'p') } else { ("", 'e') };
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

    fn decimal(
        self,
        conversion: u8,
        value: impl Display + LowerExp + Copy,
        digits: usize,
    ) -> String {
        match conversion {
            b'e' => exponential(value, digits),
            b'f' => format!("{value:.digits$}"),
            _ => finite_general(value, digits, self.alternate),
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

/// `%a` without its sign and its `0x`, for a finite `value`. As in glibc, the first digit is the
/// implicit bit of a `double`, or the top four bits of a `long double`, and rounding may carry into it.
fn hexadecimal(value: Real, precision: Option<usize>) -> String {
    // The exponent of the first digit is the biased one, or 1 for a subnormal number, less `bias`.
    let (significand, biased, bias, all_digits) = match value {
        Real::Double(x) => {
            let (fraction, biased) = (x.to_bits() % (1 << 52), x.abs().to_bits() >> 52);
            (u128::from(fraction | biased.min(1) << 52), biased as i64, 1023, 13usize)
        }
        Real::Extended(x) => (x.to_bits() % (1 << 64), (x.abs().to_bits() >> 64) as i64, 16386, 15),
    };
    let mut exponent = if significand == 0 { 0 } else { biased.max(1) - bias };
    let needed = all_digits.saturating_sub(significand.trailing_zeros() as usize / 4);
    let precision = precision.unwrap_or(needed);
    let kept = precision.min(all_digits);
    let unit = 1 << (4 * (all_digits - kept));
    let (whole, twice_rest) = (significand / unit, significand % unit * 2);
    let mut rounded = whole + u128::from(twice_rest > unit || twice_rest == unit && whole % 2 == 1);
    if rounded >> (4 * kept) > 0xf {
        (rounded, exponent) = (rounded >> 4, exponent + 4);
    }
    let digits = format!("{:01$x}", rounded, kept + 1);
    let (first, rest) = digits.split_at(1);
    let point = if precision > 0 { "." } else { "" };
    format!("{first}{point}{rest:0<precision$}p{exponent:+}")
}
