//! Scalars as people read them.

use std::fmt::{Display, LowerExp};
use std::io::Write;

use altitude_base::{Format, Scalar, Type};

use crate::{Cause, Stop};

/// Writes `value` in `format`.
#[deny(clippy::wildcard_enum_match_arm)]
pub(crate) fn write(output: &mut dyn Write, format: Format, value: Scalar) -> Result<(), Stop> {
    Ok(match format {
        Format::Decimal | Format::Bool => write!(output, "{value}"),
        Format::Char if value.ty() == Type::I8 => output.write_all(&[value.word() as u8]),
        Format::Char => write!(output, "{}", character(value)?),
        Format::General => output.write_all(general(value.to_f64(), 6, false).as_bytes()),
        Format::Precise => output.write_all(precise(value.to_f64()).as_bytes()),
        _ => return Err(Stop::new(Cause::Unsupported, format!("the format `{}`", format.name()))),
    }?)
}

pub(crate) fn character(number: Scalar) -> Result<char, Stop> {
    let character = u32::try_from(number.word()).ok().and_then(char::from_u32);
    character.ok_or_else(|| Stop::trap(format!("{number} is not the number of a character")))
}

fn precise(value: f64) -> String {
    if value.is_nan() {
        "NaN".into()
    } else if value.is_infinite() {
        if value < 0.0 { "-Infinity" } else { "Infinity" }.into()
    } else if value != 0.0 && value.abs().log10().abs() >= 10.0 {
        exponential(value, 17)
    } else {
        format!("{value:.17}")
    }
}

/// A finite `value` with `decimals` digits after the point, and its power of ten.
fn scientific(value: impl LowerExp, decimals: usize) -> (String, i32) {
    let text = format!("{value:.decimals$e}");
    let (digits, exponent) = text.split_once('e').expect("a finite number has an exponent");
    (digits.into(), exponent.parse().expect("an exponent is an integer"))
}

/// C's `%.*e`, for a finite `value`.
pub(crate) fn exponential(value: impl LowerExp, decimals: usize) -> String {
    let (digits, exponent) = scientific(value, decimals);
    format!("{digits}e{exponent:+03}")
}

/// C's `%.*g`, or with `keep_zeros` its `%#.*g`.
pub(crate) fn general(value: f64, precision: usize, keep_zeros: bool) -> String {
    if !value.is_finite() {
        return value.to_string().to_lowercase();
    }
    finite_general(value, precision, keep_zeros)
}

/// As [`general`], for a finite `value` of any format.
pub(crate) fn finite_general(
    value: impl Display + LowerExp + Copy,
    precision: usize,
    keep_zeros: bool,
) -> String {
    let precision = precision.max(1);
    let (digits, exponent) = scientific(value, precision - 1);
    let (digits, suffix) = if (-4..precision as i32).contains(&exponent) {
        let decimals = (precision as i32 - 1 - exponent) as usize;
        (format!("{value:.decimals$}"), String::new())
    } else {
        (digits, format!("e{exponent:+03}"))
    };
    match (digits.contains('.'), keep_zeros) {
        (true, false) => format!("{}{suffix}", digits.trim_end_matches('0').trim_end_matches('.')),
        (false, true) => format!("{digits}.{suffix}"),
        _ => format!("{digits}{suffix}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn general_is_what_printf_gives() {
        let values = [0.0, -0.0, 100.0, 7.5, 1e-4, 1e-5, 999999.5, 1234567.0, 0.1 + 0.2, 1e100];
        let printed = values.map(|value| general(value, 6, false)).join(" ");
        assert_eq!(printed, "0 -0 100 7.5 0.0001 1e-05 1e+06 1.23457e+06 0.3 1e+100");
        assert_eq!(general(-f64::NAN, 6, false), "nan");
    }

    #[test]
    fn precise_changes_form_at_ten_digits() {
        let printed = [1e9, 1e10, -1e-10, f64::NEG_INFINITY].map(precise).join(" ");
        let expected = "1000000000.00000000000000000 1.00000000000000000e+10 \
                        -1.00000000000000004e-10 -Infinity";
        assert_eq!(printed, expected);
    }
}
