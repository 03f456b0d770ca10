//! How LLVM spells types, constants, strings and identifiers.

use altitude_base::{Scalar, Type};

/// The type of a value in a register.
pub(crate) fn ty(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "i1",
        Type::F32 => "float",
        Type::F64 => "double",
        Type::I8x16 => "<16 x i8>",
        Type::I16x8 => "<8 x i16>",
        Type::I32x4 => "<4 x i32>",
        Type::I64x2 => "<2 x i64>",
        Type::F32x4 => "<4 x float>",
        Type::F64x2 => "<2 x double>",
        Type::I8x32 => "<32 x i8>",
        Type::I16x16 => "<16 x i16>",
        Type::I32x8 => "<8 x i32>",
        Type::I64x4 => "<4 x i64>",
        Type::F32x8 => "<8 x float>",
        Type::F64x4 => "<4 x double>",
        _ => ty.name(),
    }
}

/// The integer, or the vector of integers, that has in each lane what `value` gives for its number.
pub(crate) fn integers(ty: Type, value: impl Fn(u32) -> i64) -> String {
    if !ty.is_vector() {
        return value(0).to_string();
    }
    let lanes: Vec<_> = (0..ty.lanes()).map(|at| format!("{} {}", ty.lane(), value(at))).collect();
    format!("<{}>", lanes.join(", "))
}

/// The type that `argument` starts with. Only that of a vector has spaces in it.
pub(crate) fn type_of_argument(argument: &str) -> &str {
    let last = if argument.starts_with('<') { '>' } else { ' ' };
    argument.split_inclusive(last).next().unwrap_or(argument).trim_end()
}

/// The type of `size` bytes of memory.
pub(crate) fn bytes(size: u64) -> String {
    format!("[{size} x i8]")
}

/// A constant, without its type.
pub(crate) fn scalar(value: Scalar) -> String {
    match value.ty() {
        Type::Bool => (value.word() != 0).to_string(),
        Type::Ptr if value.word() == 0 => "null".into(),
        Type::Ptr => format!("inttoptr (i64 {} to ptr)", value.signed()),
        Type::F32 | Type::F64 => float(value),
        _ => value.signed().to_string(),
    }
}

/// Every float is written as the double that equals it.
fn float(value: Scalar) -> String {
    let (number, word) = (value.to_f64(), value.word());
    if number.is_finite() {
        let text = format!("{number:?}");
        return if text.contains('.') { text } else { text.replace('e', ".0e") };
    }
    // Widening in hardware would quiet a signalling NaN.
    let widened = (word >> 31) << 63 | 0x7ff << 52 | (word & 0x7f_ffff) << 29;
    format!("0x{:016X}", if value.ty() == Type::F32 { widened } else { word })
}

/// `bytes` between quotes.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => text += &format!("\\{byte:02X}"),
        }
    }
    text + "\""
}

/// `name` after its `sigil`, quoted if it must be.
pub(crate) fn identifier(sigil: char, name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"$._".contains(&byte);
    if name.bytes().all(is_plain) && !name.starts_with(|first: char| first.is_ascii_digit()) {
        format!("{sigil}{name}")
    } else {
        format!("{sigil}{}", quoted(name.as_bytes()))
    }
}
