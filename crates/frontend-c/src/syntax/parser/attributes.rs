//! Attributes, in GNU's spelling and in the brackets that gcc takes in every dialect.

use chumsky::prelude::{Parser, custom};

use super::combinators::*;
use super::error::{Expected, SyntaxError};
use super::expressions::variable;
use super::state::Scopes;
use crate::syntax::ast::{self, ExprId, Word};
use crate::syntax::token::Token::{self, *};
use crate::typing::plain;

pub(super) fn starts_attribute(tokens: &[Token], _: &Scopes) -> bool {
    matches!(tokens, [Attribute, ..] | [OpenBracket, OpenBracket, ..])
}

/// The tokens after any attributes that `tokens` start with.
pub(super) fn past_attributes(mut tokens: &[Token]) -> &[Token] {
    while let [Attribute, group @ ..] | group @ [OpenBracket, OpenBracket, ..] = tokens
        && let Some(length) = group_length(group)
    {
        tokens = &group[length..];
    }
    tokens
}

/// ```text
/// attributes = ("__attribute__" "(" "(" gnu? ("," gnu?)* ")" ")"
///            | "[" "[" standard? ("," standard?)* "]" "]")*
/// gnu        = word ("(" (argument ("," argument)*)? ")")?
/// standard   = "gnu" ":" ":" gnu | "clang" ":" ":" "musttail" | word (":" ":" word)? ("(" … ")")?
/// ```
///
/// Only GNU's own attributes change what a program means, so only the names of the others are kept.
pub(super) fn attributes<'t>(assignment: &Rule<'t, ExprId>) -> Rule<'t, Vec<ast::Attribute>> {
    // In `mode(byte)` the name is no expression, and may well be that of a type.
    let argument =
        predict().on(at!(Name(_), Comma | CloseParen), variable()).otherwise(assignment.clone());
    let arguments = parenthesized(when(not_at!(CloseParen), list(argument)));
    let gnu = (attribute_name(true).then(when(at!(OpenParen), arguments)))
        .map(|(name, arguments)| ast::Attribute::Gnu(name, arguments.flatten().unwrap_or_default()))
        .boxed();

    let namespace = word().then_ignore(token(Colon)).then_ignore(token(Colon));
    let is_gnu =
        build(namespace.then(word().rewind()), |state, (namespace, name): (Word, Word), _| {
            let [namespace, name] =
                [namespace, name].map(|word| plain(&state.ast.names[word.ident]));
            namespace == "gnu" || (namespace, name) == ("clang", "musttail")
        });
    let (is_gnu, known) = (when(at!(_, Colon), is_gnu), gnu.clone());
    let other = attribute_name(false).then(when(at!(OpenParen), skipped_group()));
    let standard = custom(move |input| match input.parse(&is_gnu)? {
        Some(true) => input.parse(&known).map(Some),
        _ => input.parse(&other).map(|_| None),
    });

    let gnu = list(when(not_at!(Comma | CloseParen), gnu));
    let standard = list(when(not_at!(Comma | CloseBracket), standard).map(Option::flatten));
    let group = predict()
        .after(at!(Attribute), parenthesized(parenthesized(gnu)))
        .otherwise(bracketed(bracketed(standard)));
    many(starts_attribute, group).map(|all| all.into_iter().flatten().flatten().collect()).boxed()
}

/// The name of an attribute, which is noted so that an unknown one is found wherever it stands.
fn attribute_name<'t>(is_gnu: bool) -> impl Part<'t, Word> {
    build(word(), move |state, name: Word, _| {
        state.ast.attribute_names.push((name, is_gnu));
        name
    })
}

/// An identifier or a keyword.
fn word<'t>() -> impl Part<'t, Word> {
    custom(|input: &mut Reader<'t, '_>| {
        let (at, tokens) = (position(input), input.state().tokens);
        let ident =
            tokens.word(at).ok_or(SyntaxError::new(at, Expected::Phrase("an attribute")))?;
        input.skip();
        Ok(Word { ident, span: tokens.spans[at] })
    })
}
