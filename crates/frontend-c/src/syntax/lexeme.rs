//! Preprocessing tokens (C17 6.4), of the preprocessor's output and of the user's files alike.

use std::ops::Range;

use logos::{Lexer, Logos, Skip};

use super::ast::BinaryOp::*;
use super::token::Token;

#[derive(Clone, Copy, Debug, Logos)]
#[logos(utf8 = false)]
#[logos(skip br"[ \t\n\r\x0B\x0C\x00]+|\\\r?\n")]
#[logos(skip("//", line_comment))]
#[logos(skip("/\\*", block_comment))]
#[logos(subpattern letter = br"[a-zA-Z_$\x80-\xFF]|\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}")]
pub(super) enum Lexeme {
    #[regex(br"(?&letter)((?&letter)|[0-9])*")]
    Word,
    #[regex(br"\.?[0-9]([0-9a-zA-Z_$.]|[eEpP][+-])*")]
    Number,
    #[regex(br"[LuU]?'", |lexer| quoted(lexer, b'\''))]
    Character(Closed),
    #[regex(br#"([LuU]|u8)?""#, |lexer| quoted(lexer, b'"'))]
    String(Closed),
    #[token("(", |_| Token::OpenParen)]
    #[token(")", |_| Token::CloseParen)]
    #[regex(r"\[|<:", |_| Token::OpenBracket)]
    #[regex(r"\]|:>", |_| Token::CloseBracket)]
    #[regex(r"\{|<%", |_| Token::OpenBrace)]
    #[regex(r"\}|%>", |_| Token::CloseBrace)]
    #[token(".", |_| Token::Dot)]
    #[token("->", |_| Token::Arrow)]
    #[token("...", |_| Token::Ellipsis)]
    #[token(",", |_| Token::Comma)]
    #[token(":", |_| Token::Colon)]
    #[token(";", |_| Token::Semicolon)]
    #[token("?", |_| Token::Question)]
    #[token("~", |_| Token::Tilde)]
    #[token("!", |_| Token::Bang)]
    #[token("++", |_| Token::Step(Add))]
    #[token("--", |_| Token::Step(Sub))]
    #[token("*", |_| Token::Binary(Mul))]
    #[token("/", |_| Token::Binary(Div))]
    #[token("%", |_| Token::Binary(Rem))]
    #[token("+", |_| Token::Binary(Add))]
    #[token("-", |_| Token::Binary(Sub))]
    #[token("<<", |_| Token::Binary(Shl))]
    #[token(">>", |_| Token::Binary(Shr))]
    #[token("<", |_| Token::Binary(Lt))]
    #[token(">", |_| Token::Binary(Gt))]
    #[token("<=", |_| Token::Binary(Le))]
    #[token(">=", |_| Token::Binary(Ge))]
    #[token("==", |_| Token::Binary(Eq))]
    #[token("!=", |_| Token::Binary(Ne))]
    #[token("&", |_| Token::Binary(BitAnd))]
    #[token("^", |_| Token::Binary(BitXor))]
    #[token("|", |_| Token::Binary(BitOr))]
    #[token("&&", |_| Token::Binary(And))]
    #[token("||", |_| Token::Binary(Or))]
    #[token("=", |_| Token::Assign(None))]
    #[token("*=", |_| Token::Assign(Some(Mul)))]
    #[token("/=", |_| Token::Assign(Some(Div)))]
    #[token("%=", |_| Token::Assign(Some(Rem)))]
    #[token("+=", |_| Token::Assign(Some(Add)))]
    #[token("-=", |_| Token::Assign(Some(Sub)))]
    #[token("<<=", |_| Token::Assign(Some(Shl)))]
    #[token(">>=", |_| Token::Assign(Some(Shr)))]
    #[token("&=", |_| Token::Assign(Some(BitAnd)))]
    #[token("^=", |_| Token::Assign(Some(BitXor)))]
    #[token("|=", |_| Token::Assign(Some(BitOr)))]
    Punctuator(Token),
    /// A character that starts no token.
    Stray,
}

/// Whether a literal has its closing quote.
pub(super) type Closed = bool;

/// The lexemes of `text`, and where each is.
pub(super) fn lexemes(text: &[u8]) -> impl Iterator<Item = (Lexeme, Range<usize>)> {
    Lexeme::lexer(text).spanned().map(|(lexeme, range)| (lexeme.unwrap_or(Lexeme::Stray), range))
}

/// Takes the rest of a literal, or of the line if it is not closed.
fn quoted(lexer: &mut Lexer<Lexeme>, quote: u8) -> Closed {
    loop {
        match *lexer.remainder() {
            [] | [b'\n', ..] => return false,
            [b'\\', b'\r', b'\n', ..] => lexer.bump(3),
            [b'\\', _, ..] => lexer.bump(2),
            [byte, ..] => {
                lexer.bump(1);
                if byte == quote {
                    return true;
                }
            }
        }
    }
}

fn line_comment(lexer: &mut Lexer<Lexeme>) -> Skip {
    let rest = lexer.remainder();
    let ends =
        |&at: &usize| rest[at] == b'\n' && !matches!(rest[..at], [.., b'\\'] | [.., b'\\', b'\r']);
    lexer.bump((0..rest.len()).find(ends).unwrap_or(rest.len()));
    Skip
}

fn block_comment(lexer: &mut Lexer<Lexeme>) -> Skip {
    let rest = lexer.remainder();
    lexer.bump(rest.windows(2).position(|pair| pair == b"*/").map_or(rest.len(), |at| at + 2));
    Skip
}
