//! The values of literals.

use std::num::IntErrorKind;

use altitude_base::{Scalar, Type};

const MALFORMED: &str = "this is not a number";
const TOO_LARGE: &str = "this number does not fit in a `long`";

/// The number written as `text`, after a minus sign if it is `negative`.
pub(super) fn number(text: &str, negative: bool) -> Result<Scalar, &'static str> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        _ if text.contains(['.', 'e', 'E']) => return float(text, negative),
        [b'0', b'0'..=b'9', ..] => (text, 8),
        _ => (text, 10),
    };
    let bare = digits.trim_end_matches(['l', 'L']);
    let magnitude = u64::from_str_radix(bare, radix).map_err(|error| match error.kind() {
        IntErrorKind::PosOverflow => TOO_LARGE,
        _ if radix == 8 => "a number that starts with 0 is octal, and takes the digits 0 to 7",
        _ => MALFORMED,
    })?;
    let value = if negative { -i128::from(magnitude) } else { i128::from(magnitude) };
    // The other bases spell bit patterns, which may have the sign bit set.
    if radix == 10 && i64::try_from(value).is_err() {
        return Err(TOO_LARGE);
    }
    let is_int = bare.len() == digits.len() && i32::try_from(value).is_ok();
    Ok(Scalar::int(if is_int { Type::I32 } else { Type::I64 }, value as i64))
}

fn float(text: &str, negative: bool) -> Result<Scalar, &'static str> {
    let digits = text.strip_suffix(['f', 'F']).unwrap_or(text);
    let value: f64 = digits.parse().map_err(|_| MALFORMED)?;
    if value.is_infinite() {
        return Err("this number does not fit in a `float`");
    }
    Ok(if negative { -value } else { value }.into())
}

/// The character that `quoted` has between its quotation marks.
pub(super) fn character(quoted: &str) -> Result<Scalar, &'static str> {
    match *text(quoted)?.as_bytes() {
        [byte] => Ok(Scalar::int(Type::I8, byte.into())),
        _ => Err("a `char` is one ASCII character; longer text goes in double quotation marks"),
    }
}

/// The text that `quoted` has between its quotation marks.
pub(super) fn text(quoted: &str) -> Result<String, &'static str> {
    let mut characters = quoted[1..quoted.len() - 1].chars();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        text.push(match character {
            '\\' => match characters.next() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some('0') => '\0',
                Some(same @ ('\\' | '\'' | '"')) => same,
                _ => return Err(r#"the escapes are `\n`, `\r`, `\t`, `\0`, `\\`, `\'` and `\"`"#),
            },
            _ => character,
        });
    }
    Ok(text)
}
