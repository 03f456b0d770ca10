//! Integer and floating constants (C17 6.4.4.1 and 6.4.4.2).

use super::ast::{Expr, Float, Integer};
use crate::types::Real;

/// The suffixes of `_Float16` and of the decimal types.
const EXOTIC_SUFFIXES: [&str; 4] = ["f16", "df", "dd", "dl"];

/// The constant that a preprocessing number spells, or what is wrong with it.
pub(super) fn constant(spelling: &[u8]) -> Result<Expr, String> {
    let text = str::from_utf8(spelling).expect("the lexer takes only ASCII for a number");
    let (radix, body) = match spelling {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        _ => (10, text),
    };
    let (digits, rest) = split_digits(body, radix.max(10));
    match (radix, rest.as_bytes()) {
        (10, [b'.' | b'e' | b'E', ..]) | (16, [b'.' | b'p' | b'P', ..]) => {
            Ok(Expr::Float(Box::new(floating(text, body, radix)?)))
        }
        (10, _) if digits.starts_with('0') => integer(digits, 8, rest),
        _ => integer(digits, radix, rest),
    }
}

/// The value of a preprocessing number that is an integer of 32 bits.
pub(super) fn small_integer(spelling: &[u8]) -> Option<u32> {
    let Ok(Expr::Integer(integer)) = constant(spelling) else { return None };
    integer.value.try_into().ok()
}

fn split_digits(text: &str, radix: u32) -> (&str, &str) {
    text.split_at(text.find(|digit: char| !digit.is_digit(radix)).unwrap_or(text.len()))
}

/// `suffix` without the `i` or `j` that makes a constant imaginary, if it has one.
fn imaginary(suffix: &str) -> Option<&str> {
    const MARKS: [char; 4] = ['i', 'I', 'j', 'J'];
    suffix.strip_prefix(MARKS).or(suffix.strip_suffix(MARKS))
}

fn integer(digits: &str, radix: u32, suffix: &str) -> Result<Expr, String> {
    if digits.is_empty() {
        return Err("this number has no digits after its prefix".into());
    }
    if let Some(digit) = digits.chars().find(|digit| !digit.is_digit(radix)) {
        let base = if radix == 8 { "an octal" } else { "a binary" };
        return Err(format!("`{digit}` is not {base} digit"));
    }
    let real = imaginary(suffix).unwrap_or(suffix);
    let unsigned = real.strip_prefix(['u', 'U']).or(real.strip_suffix(['u', 'U']));
    let longs = match unsigned.unwrap_or(real) {
        "" => 0,
        "l" | "L" => 1,
        "ll" | "LL" => 2,
        _ => return Err(format!("an integer cannot end in `{suffix:.40}`")),
    };
    let value =
        u64::from_str_radix(digits, radix).map_err(|_| "this integer does not fit in 64 bits")?;
    let (is_decimal, is_unsigned) = (radix == 10, unsigned.is_some());
    Ok(Expr::Integer(Integer {
        value,
        is_decimal,
        is_unsigned,
        longs,
        is_imaginary: real != suffix,
    }))
}

/// `body` is `text` without its prefix.
fn floating(text: &str, body: &str, radix: u32) -> Result<Float, String> {
    let is_hex = radix == 16;
    let (_, rest) = split_digits(body, radix);
    let (_, rest) = split_digits(rest.strip_prefix('.').unwrap_or(rest), radix);
    let suffix = match rest.strip_prefix(if is_hex { ['p', 'P'] } else { ['e', 'E'] }) {
        Some(signed) => match split_digits(signed.strip_prefix(['+', '-']).unwrap_or(signed), 10) {
            ("", _) => return Err("this exponent has no digits".into()),
            (_, suffix) => suffix,
        },
        None if is_hex => return Err("a hexadecimal fraction needs an exponent, as `p0`".into()),
        None => rest,
    };
    let number = &text[..text.len() - suffix.len()];
    let real = imaginary(suffix).unwrap_or(suffix);
    let ty = match real.to_ascii_lowercase().as_str() {
        "d" => Some(Real::Double),
        "w" => Some(Real::LongDouble),
        exotic if EXOTIC_SUFFIXES.contains(&exotic) => None,
        other => Some(
            Real::with_suffix(other)
                .ok_or_else(|| format!("a floating constant cannot end in `{suffix:.40}`"))?,
        ),
    };
    let read = |ty: Real| ty.format().parse(number).map(|bits| (ty, bits));
    let value = ty.map(|ty| read(ty).ok_or("this floating constant has no digits")).transpose()?;
    Ok(Float { value, is_imaginary: real != suffix })
}
