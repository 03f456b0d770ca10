//! `<ctype.h>`, in the C locale. Its macros index tables, and its functions give the same values.

use std::ops::Range;

use super::{Call, Function};
use crate::Stop;
use crate::memory::Kind;

// The bits of glibc's table of classes, on a little-endian machine.
const BLANK: u16 = 0x1;
const CONTROL: u16 = 0x2;
const PUNCTUATION: u16 = 0x4;
const ALPHANUMERIC: u16 = 0x8;
const UPPER: u16 = 0x100;
const LOWER: u16 = 0x200;
const ALPHABETIC: u16 = 0x400;
const DIGIT: u16 = 0x800;
const HEX_DIGIT: u16 = 0x1000;
const SPACE: u16 = 0x2000;
const PRINTABLE: u16 = 0x4000;
const GRAPHIC: u16 = 0x8000;

/// What may index a table: a `char` of either sign, or `EOF`.
const INDICES: Range<i32> = -128..256;

/// For each table that has been asked for, the address of a pointer to its entry for zero.
#[derive(Default)]
pub(super) struct State([Option<u64>; 3]);

#[derive(Clone, Copy)]
enum Table {
    Classes,
    ToLower,
    ToUpper,
}

pub(super) fn find(name: &str) -> Option<Function> {
    Some(match name {
        "isalnum" => is::<ALPHANUMERIC>,
        "isalpha" => is::<ALPHABETIC>,
        "isblank" => is::<BLANK>,
        "iscntrl" => is::<CONTROL>,
        "isdigit" => is::<DIGIT>,
        "isgraph" => is::<GRAPHIC>,
        "islower" => is::<LOWER>,
        "isprint" => is::<PRINTABLE>,
        "ispunct" => is::<PUNCTUATION>,
        "isspace" => is::<SPACE>,
        "isupper" => is::<UPPER>,
        "isxdigit" => is::<HEX_DIGIT>,
        "tolower" => |call| Ok(Table::ToLower.entry(call.word(0)? as i32) as u64),
        "toupper" => |call| Ok(Table::ToUpper.entry(call.word(0)? as i32) as u64),
        "__ctype_b_loc" => |call| locate(call, Table::Classes),
        "__ctype_tolower_loc" => |call| locate(call, Table::ToLower),
        "__ctype_toupper_loc" => |call| locate(call, Table::ToUpper),
        _ => return None,
    })
}

/// Unlike Rust's white space, C's has the vertical tab.
pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn is<const CLASS: u16>(call: &mut Call<'_, '_>) -> Result<u64, Stop> {
    Ok(Table::Classes.entry(call.word(0)? as i32) as u64 & u64::from(CLASS))
}

fn classes(byte: u8) -> u16 {
    let tests = [
        (BLANK, matches!(byte, b' ' | b'\t')),
        (CONTROL, byte.is_ascii_control()),
        (PUNCTUATION, byte.is_ascii_punctuation()),
        (ALPHANUMERIC, byte.is_ascii_alphanumeric()),
        (UPPER, byte.is_ascii_uppercase()),
        (LOWER, byte.is_ascii_lowercase()),
        (ALPHABETIC, byte.is_ascii_alphabetic()),
        (DIGIT, byte.is_ascii_digit()),
        (HEX_DIGIT, byte.is_ascii_hexdigit()),
        (SPACE, is_space(byte)),
        (PRINTABLE, byte.is_ascii_graphic() || byte == b' '),
        (GRAPHIC, byte.is_ascii_graphic()),
    ];
    tests.into_iter().filter_map(|(class, holds)| holds.then_some(class)).sum()
}

impl Table {
    fn entry(self, index: i32) -> i32 {
        let byte = (INDICES.contains(&index) && index != -1).then_some(index as u8);
        match self {
            Self::Classes => byte.map_or(0, |byte| classes(byte).into()),
            Self::ToLower => byte.map_or(index, |byte| byte.to_ascii_lowercase().into()),
            Self::ToUpper => byte.map_or(index, |byte| byte.to_ascii_uppercase().into()),
        }
    }

    fn width(self) -> usize {
        match self {
            Self::Classes => size_of::<u16>(),
            Self::ToLower | Self::ToUpper => size_of::<i32>(),
        }
    }
}

fn locate(call: &mut Call<'_, '_>, table: Table) -> Result<u64, Stop> {
    if let Some(pointer) = call.library().ctype.0[table as usize] {
        return Ok(pointer);
    }
    let entry = |index| table.entry(index).to_le_bytes().into_iter().take(table.width());
    let start = call.memory().intern(Kind::Constant, &Vec::from_iter(INDICES.flat_map(entry)))?;
    let zero = start + u64::from(INDICES.start.unsigned_abs()) * table.width() as u64;
    let pointer = call.memory().intern(Kind::Constant, &zero.to_le_bytes())?;
    Ok(*call.library().ctype.0[table as usize].insert(pointer))
}
