//! The tokens of IR text.

use altitude_base::{Diagnostic, Span};
use unicode_ident::{is_xid_continue, is_xid_start};

use super::scanner::{Dialect, Token, run};

pub(super) const IR_TEXT: Dialect = Dialect { blank: |_| 0, word, number, signs: &["..."] };

fn word(text: &str) -> usize {
    if !text.starts_with(|first| is_xid_start(first) || "_%$".contains(first)) {
        return 0;
    }
    run(text, |character| is_xid_continue(character) || "%$.".contains(character))
}

/// Digits, letters and dots, and the sign of an exponent.
fn number(text: &str) -> usize {
    let mut end = 0;
    loop {
        end += run(&text[end..], |character| character.is_ascii_alphanumeric() || character == '.');
        match text.as_bytes()[end - 1..] {
            [b'e', b'+' | b'-', b'0'..=b'9', ..] => end += 1,
            _ => return end,
        }
    }
}

/// The tokens of `text`. The last two are a newline and the end.
pub(super) fn tokens(text: &str) -> Result<Vec<(Token, Span)>, Diagnostic> {
    let end = Span::new(text.len(), text.len());
    let mut tokens = Vec::new();
    for (token, range) in IR_TEXT.scan(text) {
        let message = match text[range.start..].chars().next() {
            Some('"' | '`') => "this quotation is not closed on its line",
            _ => "this character has no meaning here",
        };
        let span = Span::from(range);
        tokens.push((token.ok_or_else(|| Diagnostic::error(span, message))?, span));
    }
    tokens.extend([(Token::Newline, end), (Token::End, end)]);
    Ok(tokens)
}

/// Whether `name` reads back as itself without backquotes.
pub(super) fn is_plain(name: &str) -> bool {
    !matches!(name, "call" | "true" | "false" | "null" | "undef")
        && IR_TEXT.scan(name).next() == Some((Some(Token::Word), 0..name.len()))
}

/// The bytes that a quotation stands for, if its escapes are sound.
pub(super) fn unquote(quoted: &str) -> Option<Vec<u8>> {
    let mut rest = &quoted[1..quoted.len() - 1];
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some((before, escape)) = rest.split_once('\\') {
        bytes.extend(before.bytes());
        let (letter, after) = escape.split_at_checked(1)?;
        rest = after;
        match letter {
            "n" => bytes.push(b'\n'),
            "r" => bytes.push(b'\r'),
            "t" => bytes.push(b'\t'),
            "0" => bytes.push(0),
            "\\" | "\"" | "'" | "`" => bytes.extend(letter.bytes()),
            "x" => {
                let digits;
                (digits, rest) = rest.split_at_checked(2)?;
                bytes.push(u8::from_str_radix(digits, 16).ok()?);
            }
            "u" => {
                let digits;
                (digits, rest) = rest.strip_prefix('{')?.split_once('}')?;
                let character = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
                bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
            }
            _ => return None,
        }
    }
    bytes.extend(rest.bytes());
    Some(bytes)
}
