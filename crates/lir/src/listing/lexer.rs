//! The tokens of a listing: those of IR text, and the spellings that books have for them.

use altitude_base::{Diagnostic, Span};
use unicode_ident::{is_xid_continue, is_xid_start};

use crate::common::{Dialect, Reader, Token, run};

/// Unlike in IR text, `%` is no part of a name, and `3.` is a number and a dot.
const LISTING: Dialect = Dialect {
    blank,
    word,
    number,
    signs: &[
        ":=", "<>", "&&", "||", ".", "←", "≤", "≥", "≠", "−", "–", "×", "∗", "÷", "¬", "∧", "∨",
    ],
};

/// A comment as C has them, or the spaces of a typesetter.
fn blank(text: &str) -> usize {
    match text.strip_prefix("/*").and_then(|comment| comment.split_once("*/")) {
        Some((_, after)) => text.len() - after.len(),
        None => run(text, |character| matches!(character, '\u{2002}' | '\u{2003}' | '\u{2009}')),
    }
}

/// A name, with any versions such as `.2`, and any primes.
fn word(text: &str) -> usize {
    if !text.starts_with(|first| is_xid_start(first) || "_$".contains(first)) {
        return 0;
    }
    let mut end = run(text, |next| is_xid_continue(next) || matches!(next, '$' | '₀'..='₉'));
    while let version @ 1.. = fraction(&text[end..]) {
        end += version;
    }
    end + run(&text[end..], |character| character == '\'')
}

fn number(text: &str) -> usize {
    let mut end = digits(text);
    end += fraction(&text[end..]);
    if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = text.as_bytes()[end..] {
        end += 2;
    }
    end + run(&text[end..], |character| character.is_ascii_alphanumeric())
}

/// A dot and at least one digit.
fn fraction(text: &str) -> usize {
    text.strip_prefix('.').map(digits).filter(|&count| count > 0).map_or(0, |count| count + 1)
}

fn digits(text: &str) -> usize {
    run(text, |character| character.is_ascii_digit())
}

const KEYWORDS: [&str; 21] = [
    "and", "call", "div", "else", "false", "goto", "if", "ifFalse", "minus", "mod", "not", "or",
    "param", "print", "read", "return", "then", "true", "uminus", "write", "addr",
];

fn respell(text: &str) -> &str {
    match text {
        ":=" | "←" => "=",
        "≤" => "<=",
        "≥" => ">=",
        "≠" | "<>" => "!=",
        "−" | "–" => "-",
        "×" | "∗" => "*",
        "÷" => "/",
        "¬" => "!",
        "∧" => "&&",
        "∨" => "||",
        _ if ["ifz", "if_false"].iter().any(|word| word.eq_ignore_ascii_case(text)) => "ifFalse",
        _ if ["ifnz", "ifTrue"].iter().any(|word| word.eq_ignore_ascii_case(text)) => "if",
        _ => KEYWORDS.into_iter().find(|word| word.eq_ignore_ascii_case(text)).unwrap_or(text),
    }
}

pub(super) fn reader(text: &str) -> Result<Reader<'_>, Diagnostic> {
    let mut tokens = Vec::new();
    for (token, range) in LISTING.scan(text) {
        let span = Span::from(range);
        let token =
            token.ok_or_else(|| Diagnostic::error(span, "this has no meaning in a listing"))?;
        tokens.push((token, span));
    }
    let end = Span::new(text.len(), text.len());
    tokens.extend([(Token::Newline, end), (Token::End, end)]);
    Ok(Reader::of_listing(text, tokens, respell))
}

/// The lines of `text` that have tokens. What is no token is left out.
fn lines(text: &str) -> impl Iterator<Item = Vec<(Token, &str)>> {
    let tokens = |line| -> Vec<_> {
        LISTING.scan(line).filter_map(|(token, at)| Some((token?, respell(&line[at])))).collect()
    };
    text.lines().map(tokens).filter(|tokens| !tokens.is_empty())
}

/// Whether `text` is for [`parse`](super::parse), and not a module with headers and declarations.
pub fn is_bare(text: &str) -> bool {
    const DECLARATIONS: [&str; 12] = [
        "version",
        "function",
        "global",
        "entry",
        "label",
        "internal",
        "import",
        "weak",
        "common",
        "protected",
        "hidden",
        "used",
    ];
    let mut start = lines(text);
    let Some(first) = start.next() else { return false };
    let declares = DECLARATIONS.contains(&first[0].1)
        && first.get(1).is_none_or(|&(next, _)| next != Token::Sign);
    // A table of quadruples has a heading too, but numbered rows in the place of a body in braces.
    let has_rows = start.next().is_some_and(|second| second[0].0 == Token::Number);
    (!declares || has_rows) && !has_braces(text)
}

fn has_braces(text: &str) -> bool {
    lines(text).flatten().any(|(_, sign)| sign == "{")
}

/// Whether `text` has what only a listing would: a numbered statement, `if … goto`, `param` and the like.
pub fn has_telltales(text: &str) -> bool {
    let is_telltale = |line: Vec<(Token, &str)>| {
        let has = |word| line.iter().any(|&(_, text)| text == word);
        let is_numbered = matches!(
            line[..],
            [(Token::Number, _), (_, ":" | ")" | "."), (Token::Word, _), ..]
                | [(_, "("), (Token::Number, _), (_, ")"), (Token::Word, _), ..]
        );
        let has_prefix = line.array_windows().any(|pair| {
            matches!(pair, [(_, "param" | "call" | "minus" | "uminus"), (Token::Word, _)])
        });
        let branches = (has("if") && !has("then") && !has("(")) || has("ifFalse");
        is_numbered || has_prefix || (branches && has("goto"))
    };
    !has_braces(text) && lines(text).any(is_telltale)
}
