//! Types, declarations and functions.

use altitude_base::{Diagnostic, Type};
use chumsky::prelude::{IterParser, Parser, choice, custom, empty, recursive};

use super::expressions::initializer;
use super::{
    Expected, Part, Rule, State, SyntaxError, ahead, always_parenthesized, expect, fail, ident,
    line_break, matched, next, rest, separator, terminator, token,
};
use crate::syntax::ast::{
    Base, Declaration, Declarator, DeclaratorId, Dimension, ExprId, Function, Record, Specifier,
    StmtId, StmtKind, TypeName,
};
use crate::syntax::lexer::{STAR, Token};

fn is_type_word(token: Token) -> bool {
    use Token::*;
    matches!(token, Scalar(_) | Void | Record | Const | ColumnMajor)
}

fn after_stars(tokens: &[Token]) -> &[Token] {
    &tokens[tokens.iter().take_while(|&&token| token == STAR).count()..]
}

/// Whether `tokens`, which follow a `(`, are a type and not an expression.
pub(super) fn starts_type_name(tokens: &[Token]) -> bool {
    match tokens {
        [Token::Name(_), STAR, rest @ ..] => matches!(after_stars(rest), [Token::CloseParen, ..]),
        [first, ..] => is_type_word(*first),
        [] => false,
    }
}

/// Whether a statement that starts with `tokens` declares variables, a record or a C function.
pub(super) fn starts_declaration(tokens: &[Token], state: &State<'_>) -> bool {
    match tokens {
        [Token::Var, ..] | [Token::Name(_), Token::Name(_), ..] => true,
        // A product is never assigned to, so that must be a record's name, if misspelt.
        [Token::Name(name), STAR, rest @ ..] => {
            state.records.contains(*name)
                || matches!(after_stars(rest), [Token::Name(_), Token::Assign, ..])
        }
        [first, ..] => is_type_word(*first),
        [] => false,
    }
}

/// Whether a declaration that starts with `tokens` is a function in C's style.
fn starts_c_function(tokens: &[Token]) -> bool {
    let in_header = |&token: &Token| is_type_word(token) || matches!(token, Token::Name(_) | STAR);
    let length = tokens.iter().take_while(|token| in_header(token)).count();
    matches!(tokens.split_at(length), ([_, .., Token::Name(_)], [Token::OpenParen, ..]))
}

/// `base = "int" | "long" | … | "void" | "record" name`
fn keyword_base<'t>() -> impl Part<'t, Base> {
    let long = token(Token::Scalar(Type::I64));
    let long =
        long.repeated().at_least(1).at_most(2).then(token(Token::Scalar(Type::I32)).or_not());
    choice((
        long.to(Base::Scalar(Type::I64)),
        next(None, |tokens| match *tokens {
            [Token::Scalar(ty), ..] => Some(Base::Scalar(ty)),
            [Token::Void, ..] => Some(Base::Void),
            _ => None,
        }),
        token(Token::Record).ignore_then(ident()).map(Base::Named),
    ))
}

/// The base of a declaration, where a name is a type only if another follows it.
fn declared_base<'t>() -> impl Part<'t, Base> {
    let record =
        ahead(None, |tokens, _| matches!(tokens, [Token::Name(_), Token::Name(_) | STAR, ..]));
    choice((
        keyword_base(),
        record.ignore_then(ident()).map(Base::Named),
        token(Token::Var).or_not().to(Base::Inferred),
    ))
}

/// `specifier = ("const" | "column_major")* base "const"? dimension*`
fn specifier<'t>(base: impl Part<'t, Base>, expression: Rule<'t, ExprId>) -> Rule<'t, Specifier> {
    let qualifiers = next(None, |tokens| match tokens {
        [qualifier @ (Token::Const | Token::ColumnMajor), ..] => Some(*qualifier),
        _ => None,
    });
    (qualifiers.repeated().collect::<Vec<_>>())
        .then(base)
        .then(token(Token::Const).or_not())
        .then(dimensions(expression))
        .map(|(((qualifiers, base), late_const), dimensions)| Specifier {
            constant: qualifiers.contains(&Token::Const) || late_const.is_some(),
            column_major: qualifiers.contains(&Token::ColumnMajor),
            base,
            dimensions,
        })
        .boxed()
}

/// `dimensions = ("[" (range ("," range)*)? "]")*`, where `range = expression (".." expression)?`.
fn dimensions<'t>(expression: Rule<'t, ExprId>) -> Rule<'t, Box<[Dimension]>> {
    let high = token(Token::DotDot).ignore_then(expression.clone());
    let range = expression.then(high.or_not()).map(|(first, high)| match high {
        Some(high) => Dimension::Bounds(first, high),
        None => Dimension::Count(first),
    });
    (range.separated_by(token(Token::Comma)).collect::<Vec<_>>())
        .map(|ranges| if ranges.is_empty() { vec![Dimension::Open] } else { ranges })
        .delimited_by(
            token(Token::OpenBracket),
            expect(Token::CloseBracket, Expected::CloseBracket),
        )
        .repeated()
        .collect::<Vec<_>>()
        .map(|groups| groups.concat().into())
        .boxed()
}

/// `type_name = specifier "*"*`
pub(super) fn type_name<'t>(expression: Rule<'t, ExprId>) -> Rule<'t, TypeName> {
    let base = choice((keyword_base(), ident().map(Base::Named), fail(Expected::Type)));
    specifier(base, expression)
        .then(token(STAR).repeated().count())
        .map_with(|(specifier, pointers), extra| TypeName {
            specifier,
            pointers,
            span: matched(extra).1,
        })
        .boxed()
}

/// `declarator = "*"* name dimensions value`
fn declarator<'t>(
    expression: Rule<'t, ExprId>,
    value: impl Part<'t, Option<ExprId>>,
) -> Rule<'t, DeclaratorId> {
    (token(STAR).repeated().count())
        .then(ident())
        .then(dimensions(expression))
        .then(value)
        .map_with(|(((pointers, name), dimensions), value), extra| {
            matched(extra).0.ast.declarators.push(Declarator { pointers, name, dimensions, value })
        })
        .boxed()
}

/// `declaration = specifier declarator ("," declarator)*`, each with an optional `"=" initializer`.
/// The base may also be `"record" name? "{" declaration* "}"`, which needs no declarator.
pub(super) fn declaration<'t>(expression: Rule<'t, ExprId>) -> Rule<'t, Declaration> {
    recursive(|declaration| {
        let field = ahead(Some(Expected::Field), starts_declaration).ignore_then(declaration);
        let fields = (field.then_ignore(terminator()).then_ignore(separator().repeated()))
            .repeated()
            .collect::<Vec<_>>()
            .delimited_by(token(Token::OpenBlock), token(Token::CloseBlock));
        let record = token(Token::Record)
            .ignore_then(ident().or_not())
            .then_ignore(line_break())
            .then(fields)
            .map_with(|(name, fields), extra| {
                let (state, span) = matched(extra);
                Base::Record(state.ast.records.push(Record { name, fields: fields.into(), span }))
            });

        let value = token(Token::Assign).ignore_then(initializer(expression.clone())).or_not();
        let declarators = declarator(expression.clone(), value)
            .separated_by(token(Token::Comma))
            .at_least(1)
            .collect::<Vec<_>>();
        // What follows a record's `}` on the same line may also be the next statement.
        let variables = ahead(None, |tokens, state| {
            matches!(tokens, [STAR, ..]) || !starts_declaration(tokens, state)
        });
        let defining = specifier(record, expression.clone()).then(
            variables.ignore_then(declarators.clone()).or_not().map(Option::unwrap_or_default),
        );
        defining.or(specifier(declared_base(), expression).then(declarators)).map(
            |(specifier, declarators)| Declaration { specifier, declarators: declarators.into() },
        )
    })
    .boxed()
}

/// `function = "function" name parameters ("->" type_name)? body | type_name name parameters body`
pub(super) fn function<'t>(
    expression: Rule<'t, ExprId>,
    body: Rule<'t, StmtId>,
) -> Rule<'t, StmtKind> {
    let parameter = specifier(declared_base(), expression.clone())
        .then(declarator(expression.clone(), empty().to(None)))
        .map(|(specifier, declarator)| Declaration { specifier, declarators: [declarator].into() });
    let none = ahead(None, |tokens, _| matches!(tokens, [Token::Void, Token::CloseParen, ..]))
        .ignore_then(token(Token::Void))
        .map(|()| Vec::new());
    let parameters =
        always_parenthesized(none.or(parameter.separated_by(token(Token::Comma)).collect()));

    let type_name = type_name(expression);
    let with_keyword = token(Token::Function)
        .ignore_then(ident())
        .then(parameters.clone())
        .then(token(Token::Arrow).ignore_then(type_name.clone()).or_not());
    let as_in_c = type_name
        .then(ident())
        .then(parameters)
        .map(|((result, name), parameters)| ((name, parameters), Some(result)));
    let c_function =
        ahead(None, |tokens, state| starts_declaration(tokens, state) && starts_c_function(tokens));

    let definition = |header: Rule<'t, _>| {
        header.then(body.clone()).map_with(|(((name, params), result), body), extra| {
            let (state, span) = matched(extra);
            let function = Function { name, params: Vec::into(params), result, body, span };
            StmtKind::Function(state.ast.functions.push(function))
        })
    };
    definition(with_keyword.boxed())
        .or(c_function.ignore_then(prototype().or(definition(as_in_c.boxed()))))
        .boxed()
}

/// A C prototype, which is taken only to say that it is not wanted.
fn prototype<'t>() -> impl Part<'t, StmtKind> {
    let header = custom(|input| {
        use Token::*;
        let (at, tokens) = rest(input);
        let ends = |token: &Token| matches!(token, CloseParen | OpenBlock | CloseBlock | Semicolon);
        match tokens.iter().position(ends) {
            Some(end) if matches!(tokens[end..], [CloseParen, Semicolon, ..]) => {
                (0..end + 2).for_each(|_| input.skip());
                Ok(())
            }
            _ => Err(SyntaxError::new(at, None)),
        }
    });
    header.map_with(|(), extra| {
        let (state, span) = matched(extra);
        state.errors.report(|| {
            Diagnostic::error(span, "this function has no body")
                .with_help("functions may come in any order, and so need no prototypes")
        });
        StmtKind::Block(Box::default())
    })
}
