//! Statements (C17 6.8).

use chumsky::prelude::{Parser, any, custom, empty};

use super::attributes::{attributes, past_attributes, starts_attribute};
use super::combinators::*;
use super::declarations::{declaration, range, starts_declaration};
use super::error::A_STATEMENT;
use super::expressions::{assignment, constant_expression, expression, string};
use super::recovery::recovering;
use super::state::{Scopes, State};
use crate::syntax::ast::BinaryOp::Mul;
use crate::syntax::ast::{self, AsmOperand, ExprId, Item, Label, Stmt, StmtId};
use crate::syntax::token::Token::{self, *};
use crate::typing::plain;

/// ```text
/// compound-statement = "{" block-item* "}"
/// block-item         = label* (declaration | unlabelled | "__label__" name ("," name)* ";")
/// ```
///
/// The last item may be only labels.
pub(super) fn compound_statement<'t>() -> Rule<'t, StmtId> {
    nested(|block| {
        let assignment = assignment(&block);
        let declaration = node(declaration(&assignment, &block).map(|item| match item {
            Item::Declaration(declaration) => Stmt::Declaration(Box::new(declaration)),
            Item::Function(_) | Item::Asm(_) => Stmt::NestedFunction,
        }));
        let local_labels = list(name()).then_ignore(token(Semicolon)).map(Stmt::LocalLabels);
        let item = predict()
            .on(declares, declaration.clone())
            .on(at!(CloseBrace), node(empty().to(Stmt::Empty)))
            .on(at!(LocalLabel), node(token(LocalLabel).ignore_then(local_labels)))
            .otherwise(unlabelled(&assignment, declaration, block));
        let items = recovering(not_at!(CloseBrace | End), labelled(&assignment, item).map(Some));
        node(scoped(braced(items)).map(Stmt::Compound))
    })
}

/// Whether a declaration starts here. Attributes can stand before a statement as well.
fn declares(tokens: &[Token], scopes: &Scopes) -> bool {
    match (tokens, past_attributes(tokens)) {
        ([Attribute, ..], rest) => !matches!(rest, [Semicolon | Return, ..]),
        (_, rest) => starts_declaration(rest, scopes),
    }
}

/// `parser`, in a scope of its own unless the dialect is C89.
fn implicit_block<'t, T: 't>(parser: impl Part<'t, T>) -> impl Part<'t, T> {
    custom(move |input| {
        let parse = |input: &mut Reader<'t, '_>| input.parse(&parser);
        if is_c89(input) { parse(input) } else { in_scope(input, parse) }
    })
}

fn is_c89(input: &mut Reader) -> bool {
    input.state().ast.is_c89
}

fn node<'t>(statement: impl Part<'t, Stmt>) -> Rule<'t, StmtId> {
    build(statement, State::stmt).boxed()
}

/// `label* statement`, where `label = name ":" attributes | "case" range ":" | "default" ":"`.
/// The labels are a row here, so that any number of them takes no stack.
fn labelled<'t>(assignment: &Rule<'t, ExprId>, statement: Rule<'t, StmtId>) -> Rule<'t, StmtId> {
    let case =
        range(&constant_expression(assignment)).map(|(first, last)| Label::Case(first, last));
    let default = build(token(Default), |_, (), span| Label::Default(span));
    let named = name().then_ignore(token(Colon)).then_ignore(attributes(assignment));
    let label = predict()
        .after(at!(Case), case.then_ignore(token(Colon)))
        .on(at!(Default), default.then_ignore(token(Colon)))
        .otherwise(named.map(Label::Named));
    let starts_label: Test =
        |tokens, _| matches!(tokens, [Case | Default, ..] | [Name(_), Colon, ..]);
    (many(starts_label, spanned(label)).then(statement))
        .map_with(|(labels, statement), extra| {
            let state = extra.state();
            labels.into_iter().rfold(statement, |inner, (label, start)| {
                let span = state.extents.join(start, state.ast.stmts[inner].1);
                state.stmt(Stmt::Labelled(label, inner), span)
            })
        })
        .boxed()
}

/// ```text
/// statement  = label* unlabelled
/// unlabelled = attributes (compound-statement | expression? ";" | jump ";" | asm ";"
///            | "if" "(" expression ")" statement ("else" statement)?
///            | ("switch" | "while") "(" expression ")" statement
///            | "do" statement "while" "(" expression ")" ";"
///            | "for" "(" (declaration | expression? ";") expression? ";" expression? ")" statement)
/// ```
///
/// Since C99, a selection or iteration statement is a scope, and so is each of its bodies. A `for`
/// that declares something, which C89 does not have, is one in every dialect.
fn unlabelled<'t>(
    assignment: &Rule<'t, ExprId>,
    declaration: Rule<'t, StmtId>,
    block: Rule<'t, StmtId>,
) -> Rule<'t, StmtId> {
    let expression = expression(assignment);
    let condition = parenthesized(expression.clone());
    let optional = when(not_at!(Semicolon), expression.clone()).then_ignore(token(Semicolon));
    let evaluation = node(optional.clone().map(|value| value.map_or(Stmt::Empty, Stmt::Expr)));

    nested(|unlabelled| {
        let body = implicit_block(labelled(assignment, unlabelled.clone())).boxed();
        let guarded = implicit_block(condition.clone().then(body.clone())).boxed();
        let conditional = (condition.clone().then(body.clone()).then(after(Else, body.clone())))
            .map(|((test, then), otherwise)| Stmt::If { test, then, otherwise });
        let do_loop = (body.clone().then_ignore(token(While)).then(condition))
            .then_ignore(token(Semicolon))
            .map(|(body, test)| Stmt::DoWhile { body, test });
        let init = predict().on(declares, declaration).otherwise(evaluation.clone());
        let header = init.then(optional).then(when(not_at!(CloseParen), expression.clone()));
        let for_loop = (parenthesized(header).then(body))
            .map(|(((init, test), step), body)| Stmt::For { init, test, step, body })
            .boxed();
        let for_declares: Test = |tokens, scopes| matches!(tokens, [For, OpenParen, rest @ ..] if declares(rest, scopes));
        let keyworded = predict()
            .after(at!(If), implicit_block(conditional))
            .after(for_declares, scoped(for_loop.clone()))
            .after(at!(For), implicit_block(for_loop))
            .after(at!(While), guarded.clone().map(|(test, body)| Stmt::While { test, body }))
            .after(at!(Switch), guarded.map(|(value, body)| Stmt::Switch { value, body }))
            .after(at!(Do), implicit_block(do_loop))
            .after(at!(Asm), asm(expression.clone()).then_ignore(token(Semicolon)))
            .otherwise(jump(expression).then_ignore(token(Semicolon)));
        let has_keyword: Test =
            at!(If | For | While | Switch | Do | Asm | Return | Break | Continue | Goto);
        predict()
            .on(has_keyword, node(keyworded))
            .on(at!(OpenBrace), block)
            .on(declares, fail(A_STATEMENT))
            .on(at!(Else | CloseBrace | End), fail(A_STATEMENT))
            .on(starts_attribute, attributed(assignment, unlabelled))
            .otherwise(evaluation)
    })
}

/// `attributes statement`. Only `musttail` means anything there.
fn attributed<'t>(
    assignment: &Rule<'t, ExprId>,
    statement: Rule<'t, StmtId>,
) -> impl Part<'t, StmtId> {
    build(attributes(assignment).then(statement), |state, (attributes, statement), span| {
        let is_musttail = |attribute: &ast::Attribute| matches!(attribute, ast::Attribute::Gnu(name, _) if plain(&state.ast.names[name.ident]) == "musttail");
        if attributes.iter().any(is_musttail) {
            state.stmt(Stmt::MustTail(statement), span)
        } else {
            statement
        }
    })
}

/// `jump = "return" expression? | "break" | "continue" | "goto" (name | "*" expression)`
fn jump<'t>(expression: Rule<'t, ExprId>) -> Rule<'t, Stmt> {
    let target = predict()
        .after(at!(Binary(Mul)), expression.clone().map(Stmt::ComputedGoto))
        .otherwise(name().map(Stmt::Goto));
    predict()
        .after(at!(Return), when(not_at!(Semicolon), expression).map(Stmt::Return))
        .after(at!(Break), empty().to(Stmt::Break))
        .after(at!(Continue), empty().to(Stmt::Continue))
        .otherwise(token(Goto).ignore_then(target))
}

/// ```text
/// asm     = "asm" ("volatile" | "inline" | "goto")*
///           "(" string (":" operands (":" operands (":" strings (":" names)?)?)?)? ")"
/// operand = ("[" name "]")? string "(" expression ")"
/// ```
///
/// This is what follows the keyword. Each list may be empty.
fn asm<'t>(expression: Rule<'t, ExprId>) -> impl Part<'t, Stmt> {
    fn section<'t, T: 't>(item: impl Part<'t, T>) -> impl Part<'t, Option<Vec<T>>> {
        after(Colon, when(not_at!(Colon | CloseParen), list(item)).map(Option::unwrap_or_default))
    }

    let operand = (when(at!(OpenBracket), bracketed(name())).then(string()))
        .then(parenthesized(expression))
        .map(|((name, constraint), value)| AsmOperand { name, constraint, value })
        .boxed();
    let qualifiers = many(at!(Qualifier(_) | Inline | Goto), any());
    let lists = section(operand.clone())
        .then(section(operand))
        .then(section(string()))
        .then(section(name()));
    qualifiers.then(parenthesized(string().then(lists))).map(|(qualifiers, (template, lists))| {
        let (((outputs, inputs), clobbers), labels) = lists;
        Stmt::Asm(Box::new(ast::Asm {
            template,
            is_volatile: qualifiers.iter().any(|&qualifier| qualifier != Inline),
            is_basic: outputs.is_none(),
            outputs: outputs.unwrap_or_default(),
            inputs: inputs.unwrap_or_default(),
            clobbers: clobbers.unwrap_or_default(),
            labels: labels.unwrap_or_default(),
        }))
    })
}
