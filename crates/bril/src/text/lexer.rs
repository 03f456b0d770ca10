//! The tokens of the text form. No word is reserved: a variable may be called `const` or `true`.

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\f\u{feff}]+")]
#[logos(skip(r"#[^\n]*", allow_greedy = true))]
#[logos(subpattern name = r"[A-Za-z_%][A-Za-z0-9_%.]*")]
pub(super) enum Token {
    #[regex("(?&name)")]
    Word,
    #[regex("@(?&name)")]
    Function,
    #[regex(r"\.(?&name)")]
    Label,
    #[regex(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")]
    Number,
    #[regex(r"'[^\n]'|'\\[0abtnvfr]'")]
    Char,
    /// The path of an import.
    #[regex(r#""[^"\n]*""#)]
    Path,
    #[token(":")]
    Colon,
    #[token(";")]
    Semicolon,
    #[token(",")]
    Comma,
    #[token("=")]
    Equals,
    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("<")]
    OpenAngle,
    #[token(">")]
    CloseAngle,
    /// Text that is no token.
    Stray,
    End,
}

/// The escapes of a [`Token::Char`], and what they stand for.
pub(super) const ESCAPES: [(&str, char); 8] = [
    (r"\0", '\0'),
    (r"\a", '\x07'),
    (r"\b", '\x08'),
    (r"\t", '\t'),
    (r"\n", '\n'),
    (r"\v", '\x0b'),
    (r"\f", '\x0c'),
    (r"\r", '\r'),
];

/// The character that the text of a [`Token::Char`] stands for.
pub(super) fn character(quoted: &str) -> char {
    let inner = &quoted[1..quoted.len() - 1];
    match ESCAPES.iter().find(|&&(escape, _)| escape == inner) {
        Some(&(_, meant)) => meant,
        None => inner.parse().expect("the token has one character or an escape"),
    }
}
