//! Pragmas. The preprocessor has turned each `_Pragma` into one.
//!
//! One is harmless, changes the [`Settings`] of the text after it, or is a [`Pragma`] that bears on
//! the whole unit.

use altitude_base::{Name, Visibility};

use super::ast::{Pragma, Settings};
use super::pack::Packing;
use super::{quoted, tuning};

/// The first words of the pragmas that cannot change what a program does. GCC 12 ignores those of
/// the standard, and those of OpenMP and OpenACC unless a flag asks for them.
const HARMLESS: &[&str] = &[
    "GCC dependency",
    "GCC diagnostic",
    "GCC ivdep",
    "GCC poison",
    "GCC system_header",
    "GCC unroll",
    "GCC warning",
    "STDC CX_LIMITED_RANGE",
    "STDC FENV_ACCESS",
    "STDC FLOAT_CONST_DECIMAL64 DEFAULT",
    "STDC FLOAT_CONST_DECIMAL64 OFF",
    "STDC FP_CONTRACT",
    "acc",
    "clang diagnostic",
    "endregion",
    "message",
    "omp",
    "once",
    "pop_macro",
    "push_macro",
    "region",
];

/// The visibility that GCC calls `name`. On x86-64, `internal` says no more than `hidden`.
pub(crate) fn visibility(name: &[u8]) -> Option<Visibility> {
    match name {
        b"default" => Some(Visibility::Default),
        b"protected" => Some(Visibility::Protected),
        b"hidden" | b"internal" => Some(Visibility::Hidden),
        _ => None,
    }
}

/// The settings in force, and those that have been pushed.
#[derive(Default)]
pub(super) struct Pragmas<'a> {
    pub(super) settings: Settings,
    packing: Packing<'a>,
    saved_visibilities: Vec<Option<Visibility>>,
    saved_wraps: Vec<bool>,
}

impl<'a> Pragmas<'a> {
    /// Follows the pragma with these lexemes, and gives what is left for the translator to do.
    pub(super) fn apply(&mut self, words: &[&'a [u8]]) -> Option<Pragma> {
        let settings = &mut self.settings;
        match *words {
            [] => {}
            [
                b"GCC",
                b"diagnostic",
                b"ignored" | b"warning",
                [b'"', b'-', b'W', name @ .., b'"'],
            ] => {
                return Some(Pragma::Excused(String::from_utf8_lossy(name).into()));
            }
            _ if HARMLESS.iter().any(|known| starts_with(words, known)) => {}
            [b"pack", b"(", ref arguments @ .., b")"] => {
                settings.pack = self.packing.apply(arguments)
            }
            [b"GCC", b"visibility", b"push", b"(", name, b")"] if visibility(name).is_some() => {
                self.saved_visibilities.push(settings.visibility);
                settings.visibility = visibility(name);
            }
            [b"GCC", b"visibility", b"pop"] => {
                settings.visibility = self.saved_visibilities.pop().flatten()
            }
            [b"scalar_storage_order", order @ (b"big" | b"little" | b"default"), ..] => {
                settings.is_big_endian = order == b"big"
            }
            [b"GCC", b"push_options"] => self.saved_wraps.push(settings.wraps),
            [b"GCC", b"pop_options"] => {
                settings.wraps = self.saved_wraps.pop().unwrap_or(settings.wraps)
            }
            [b"GCC", b"reset_options"] => settings.wraps = false,
            [b"GCC", b"optimize", ref arguments @ ..] => {
                match options(arguments).and_then(|list| tuning::optimize_wraps(&list)) {
                    Ok(wraps) => settings.wraps |= wraps,
                    Err(construct) => return Some(Pragma::Refused(construct)),
                }
            }
            [b"GCC", b"target", ref arguments @ ..] => {
                let outcome = options(arguments).and_then(|list| tuning::check_target(&list));
                return outcome.err().map(Pragma::Refused);
            }
            [b"weak", symbol] => return Some(Pragma::Weak(name(symbol), None)),
            [b"weak", symbol, b"=", target] => {
                return Some(Pragma::Weak(name(symbol), Some(name(target))));
            }
            [b"redefine_extname", old, new] => return Some(Pragma::Rename(name(old), name(new))),
            [b"weak" | b"redefine_extname" | b"pack" | b"scalar_storage_order", ..]
            | [b"GCC", b"visibility" | b"pch_preprocess", ..]
            | [b"STDC", b"FLOAT_CONST_DECIMAL64", ..] => {
                return Some(Pragma::Refused(format!("this `#pragma {}`", title(words))));
            }
            _ => return Some(Pragma::Unknown(title(words))),
        }
        None
    }
}

fn starts_with(words: &[&[u8]], phrase: &str) -> bool {
    let mut words = words.iter();
    phrase.split(' ').all(|wanted| words.next() == Some(&wanted.as_bytes()))
}

fn name(spelling: &[u8]) -> Name {
    quoted::identifier(spelling)
        .map_or_else(|_| String::from_utf8_lossy(spelling).into(), Name::from)
}

/// The name of a pragma, with its namespace.
fn title(words: &[&[u8]]) -> String {
    let length = if matches!(words, [b"GCC" | b"STDC", _, ..]) { 2 } else { 1 };
    String::from_utf8_lossy(&words[..length].join(&b' ')).escape_debug().to_string()
}

/// The strings among `arguments`, with commas between them. A number is a level, and says nothing.
fn options(arguments: &[&[u8]]) -> Result<String, String> {
    let mut list = String::new();
    for &argument in arguments {
        match argument {
            b"(" | b")" | b"," | [b'0'..=b'9', ..] => list.push(','),
            [b'"', .., b'"'] => {
                let (_, text) = quoted::string(&[argument])?;
                list += &String::from_utf8_lossy(&text);
            }
            _ => return Err("an option of a pragma that is not a string or a number".into()),
        }
    }
    Ok(list)
}
