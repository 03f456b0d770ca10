//! Syntax errors, and going on after one.

use altitude_base::Diagnostic;
use chumsky::DefaultExpected;
use chumsky::error::{Error, LabelError};
use chumsky::prelude::{SimpleSpan, custom};
use chumsky::util::MaybeRef;

use super::combinators::{Reader, Test, ahead, holds, position};
use super::{Input, Part, State};
use crate::syntax::MAX_ERRORS;
use crate::syntax::token::{Token, Tokens};

pub(super) const A_NAME: &str = "a name";
pub(super) const A_STATEMENT: &str = "a statement";
pub(super) const AN_EXPRESSION: &str = "an expression";

#[derive(Clone, Copy)]
pub(super) struct SyntaxError {
    /// The position of the token that does not fit.
    at: usize,
    expected: Expected,
}

/// The one thing that a message asks for, of all that the grammar would take.
#[derive(Clone, Copy)]
pub(super) enum Expected {
    Token(Token),
    Phrase(&'static str),
}

impl Expected {
    fn words(self) -> &'static str {
        match self {
            Self::Phrase(words) => words,
            Self::Token(Token::Assign(_)) => "`=`",
            Self::Token(Token::CloseBrace) => "`}`",
            Self::Token(Token::CloseBracket) => "`]`",
            Self::Token(Token::CloseParen) => "`)`",
            Self::Token(Token::Colon) => "`:`",
            Self::Token(Token::Comma) => "`,`",
            Self::Token(Token::OpenBrace) => "`{`",
            Self::Token(Token::OpenParen) => "`(`",
            Self::Token(Token::Semicolon) => "`;`",
            Self::Token(Token::While) => "the `while` that ends the `do` loop",
            Self::Token(_) => "something else",
        }
    }
}

impl SyntaxError {
    pub(super) fn new(at: usize, expected: Expected) -> Self {
        Self { at, expected }
    }

    fn describe(self, tokens: &Tokens) -> Diagnostic {
        let Self { at, expected } = self;
        let (span, found) = (tokens.spans[at], quote(tokens, at));
        let error =
            Diagnostic::error(span, format!("expected {}, found {found}", expected.words()));
        match (expected, tokens.kinds[at]) {
            // What was found is often lines below the place that lacks the semicolon.
            (Expected::Token(Token::Semicolon), _) => {
                let message = format!("expected `;` after {}", quote(tokens, at - 1));
                Diagnostic::error(tokens.spans[at - 1], message)
                    .with_label(span, format!("found {found}"))
            }
            (Expected::Token(close), _) if close.nesting() < 0 => {
                let mut depth = 0;
                let open = tokens.kinds[..at].iter().rposition(|token| {
                    depth += token.nesting();
                    depth > 0
                });
                let Some(open) = open else { return error };
                error.with_label(tokens.spans[open], "to close this")
            }
            (Expected::Phrase(A_STATEMENT), Token::Else) => {
                Diagnostic::error(span, "this `else` belongs to no `if`")
            }
            (Expected::Phrase(A_NAME), _) if tokens.word(at).is_some() => {
                error.with_help(format!("{found} is a reserved word"))
            }
            (Expected::Phrase(AN_EXPRESSION), Token::Name(_)) => {
                error.with_help(format!("{found} is the name of a type"))
            }
            _ => error,
        }
    }
}

/// What a message calls the token at `position`.
pub(super) fn quote(tokens: &Tokens, position: usize) -> String {
    match tokens.kinds[position] {
        Token::End => "the end of the file".into(),
        Token::Text(_) => "a string".into(),
        _ => format!("`{:.40}`", String::from_utf8_lossy(tokens.spellings[position])),
    }
}

impl State<'_> {
    /// Reports an error at a token, unless that has one already.
    pub(super) fn report(&mut self, at: usize, make: impl FnOnce(&Self) -> Diagnostic) {
        let is_known = self.tokens.kinds[at] == Token::Invalid
            || self.errors.last().is_some_and(|&(last, _)| last == at);
        if !is_known && self.reported <= MAX_ERRORS {
            self.reported += 1;
            self.errors.push((at, make(self)));
        }
    }
}

/// `item*`, for as long as `more` holds. An item that fails is reported and skipped.
pub(super) fn recovering<'t, T: 't>(
    more: Test,
    item: impl Part<'t, Option<T>>,
) -> impl Part<'t, Vec<T>> {
    custom(move |input: &mut Reader<'t, '_>| {
        let mut items = Vec::new();
        while holds(input, more) {
            let (start, tokens) = (position(input), ahead(input));
            match input.parse(&item) {
                Ok(item) => items.extend(item),
                Err(error) => {
                    input.state().report(error.at, |state| error.describe(state.tokens));
                    let (failure, end) = (error.at - start, tokens.len() - 1);
                    let gives_up = failure == end || input.state().reported > MAX_ERRORS;
                    let length = if gives_up { end } else { item_length(tokens, failure) };
                    (position(input)..start + length).for_each(|_| input.skip());
                }
            }
        }
        Ok(items)
    })
}

/// How many of `tokens` a declaration or statement that fails at `failure` was probably meant to
/// take: at least one, and up to its `;` or the `}` of its body.
fn item_length(tokens: &[Token], failure: usize) -> usize {
    use Token::*;
    let (mut depth, mut header_semicolons, mut in_body) = (0, 0, false);
    for (at, &token) in tokens.iter().enumerate() {
        let mut ends = false;
        match (token, depth) {
            (End, _) => return at,
            (CloseBrace, 0) => return at.max(1),
            (OpenBrace, 0) => {
                in_body =
                    !matches!(tokens[..at], [.., Assign(_) | Name(_) | Struct | Union | Enum]);
                (depth, header_semicolons) = (1, 0);
            }
            (OpenBrace, _) => depth += 1,
            (CloseBrace, _) => {
                depth -= 1;
                ends = depth == 0 && in_body;
            }
            (For, 0) => header_semicolons = 2,
            (Semicolon, 0) if header_semicolons > 0 => header_semicolons -= 1,
            (Semicolon, 0) => ends = true,
            _ => {}
        }
        if ends && at >= failure && !matches!(tokens[at + 1], Else | CloseParen | Comma) {
            return at + 1;
        }
    }
    unreachable!("the last token is the end")
}

impl<'t> Error<'t, Input<'t>> for SyntaxError {}

impl<'t> LabelError<'t, Input<'t>, DefaultExpected<'t, Token>> for SyntaxError {
    fn expected_found<E>(_: E, _: Option<MaybeRef<'t, Token>>, tokens: SimpleSpan) -> Self {
        Self::new(tokens.start, Expected::Token(Token::End))
    }
}
