//! Cuts text into tokens, for IR text and for listings alike.
//!
//! It is written by hand because every user of Altitude builds this crate, and a generator of
//! scanners would be a fifth of the packages that they wait for.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token {
    /// A name or a keyword: position tells which.
    Word,
    /// Any name at all, between backquotes.
    QuotedName,
    String,
    /// With any type suffix, and without a sign.
    Number,
    Sign,
    Newline,
    End,
}

/// What IR text and listings differ in. Each function gives the length of such a thing at the start of
/// a text, or zero.
pub(crate) struct Dialect {
    /// Spaces and comments, besides those of all dialects.
    pub(crate) blank: fn(&str) -> usize,
    pub(crate) word: fn(&str) -> usize,
    pub(crate) number: fn(&str) -> usize,
    /// The signs, besides those of all dialects.
    pub(crate) signs: &'static [&'static str],
}

const SPACES: [char; 6] = [' ', '\t', '\r', '\u{c}', '\u{a0}', '\u{feff}'];
const SHORT_SIGNS: &str = "-+*/%&|^~!<>=(){}[],:;";
const LONG_SIGNS: [&str; 7] = ["<<", ">>", "<=", ">=", "==", "!=", "->"];

/// The length of the longest start of `text` whose characters all `belong`.
pub(crate) fn run(text: &str, belong: impl Fn(char) -> bool) -> usize {
    text.len() - text.trim_start_matches(belong).len()
}

impl Dialect {
    /// The tokens of `text`, each with its place. What is no token comes as `None`.
    pub(crate) fn scan(&self, text: &str) -> impl Iterator<Item = (Option<Token>, Range<usize>)> {
        let mut end = 0;
        std::iter::from_fn(move || {
            while let blank @ 1.. = self.blank(&text[end..]) {
                end += blank;
            }
            let (token, length) = self.token(&text[end..])?;
            end += length;
            Some((token, end - length..end))
        })
    }

    fn blank(&self, text: &str) -> usize {
        if text.starts_with('#') || text.starts_with("//") {
            return run(text, |character| character != '\n');
        }
        run(text, |character| SPACES.contains(&character)).max((self.blank)(text))
    }

    /// The longest token at the start of `text`, and its length.
    fn token(&self, text: &str) -> Option<(Option<Token>, usize)> {
        let first = text.chars().next()?;
        Some(match first {
            '\n' => (Some(Token::Newline), 1),
            '"' => quotation(text, first, Token::String),
            '`' => quotation(text, first, Token::QuotedName),
            '0'..='9' => (Some(Token::Number), (self.number)(text)),
            _ => match ((self.word)(text), self.sign(text)) {
                (0, 0) => (None, first.len_utf8()),
                (word, sign) if word > sign => (Some(Token::Word), word),
                (_, sign) => (Some(Token::Sign), sign),
            },
        })
    }

    fn sign(&self, text: &str) -> usize {
        let long = LONG_SIGNS.iter().chain(self.signs).find(|&sign| text.starts_with(sign));
        let is_short = text.starts_with(|first| SHORT_SIGNS.contains(first));
        long.map_or(usize::from(is_short), |sign| sign.len())
    }
}

/// The `token` that starts with `quote`, or the rest of the line if it is not closed there.
fn quotation(text: &str, quote: char, token: Token) -> (Option<Token>, usize) {
    let mut is_escaped = false;
    for (offset, character) in text.char_indices().skip(1) {
        if character == '\n' {
            return (None, offset);
        } else if character == quote && !is_escaped {
            return (Some(token), offset + 1);
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    (None, text.len())
}
