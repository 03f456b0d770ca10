//! Expressions (C17 6.5).

use altitude_base::{Diagnostic, Span};
use chumsky::prelude::Parser;

use super::combinators::*;
use super::declarations::{designators, initializer};
use super::declarators::Types;
use super::error::{AN_EXPRESSION, Expected};
use super::operators::{Infix, Operand};
use super::specifiers::{specifiers, starts_type_name};
use super::state::{Scopes, State};
use crate::syntax::ast::BinaryOp::{self, Add, And, BitAnd, Mul, Sub};
use crate::syntax::ast::{
    Designator, Expr, ExprId, InitializerId, StmtId, TypeName, UnaryOp, Word,
};
use crate::syntax::token::Token::{self, *};

enum Suffix {
    Index(ExprId),
    Call(Vec<ExprId>),
    Member(Word),
    Arrow(Word),
    Step(BinaryOp),
}

/// What follows a type name in parentheses.
enum Typed {
    Cast(ExprId),
    Literal(Literal),
}

/// The braces of a compound literal and the suffixes after them, each with its text.
type Literal = (InitializerId, Vec<(Suffix, Span)>);

/// `expression = assignment ("," assignment)*`
pub(super) fn expression<'t>(assignment: &Rule<'t, ExprId>) -> Rule<'t, ExprId> {
    row(assignment.clone(), at!(Comma), token(Comma).to(Infix::Comma))
}

/// ```text
/// assignment = cast (infix cast)*
/// infix      = binary-operator | assignment-operator | "?" expression? ":"
/// ```
pub(super) fn assignment<'t>(block: &Rule<'t, StmtId>) -> Rule<'t, ExprId> {
    nested(|assignment| {
        let operator = next(Expected::Phrase("an operator"), |token| match token {
            Binary(op) => Some(Infix::Binary(op)),
            Assign(op) => Some(Infix::Assign(op)),
            _ => None,
        });
        let then = when(not_at!(Colon), expression(&assignment)).then_ignore(token(Colon));
        let infix =
            predict().after(at!(Question), then.map(Infix::Conditional)).otherwise(operator);
        row(cast(&assignment, block), at!(Binary(_) | Assign(_) | Question), infix)
    })
}

/// `constant-expression`: an `assignment` that does not assign.
pub(super) fn constant_expression<'t>(assignment: &Rule<'t, ExprId>) -> Rule<'t, ExprId> {
    let checked = assignment.clone().map_with(|value, extra| {
        let (at, state) = (extra.span().start, extra.state());
        if let (Expr::Assign(..), span) = state.ast.exprs[value] {
            state.report(at, |_| {
                Diagnostic::error(span, "expected a constant, found an assignment")
            });
        }
        value
    });
    checked.boxed()
}

/// `operand (infix operand)*`
fn row<'t>(operand: Rule<'t, ExprId>, more: Test, infix: impl Part<'t, Infix>) -> Rule<'t, ExprId> {
    let operand = spanned(operand);
    (operand.clone().then(many(more, infix.then(operand))))
        .map_with(|(first, rest), extra| extra.state().group(first, rest))
        .boxed()
}

/// ```text
/// cast  = "(" type-name ")" cast | unary
/// unary = (unary-operator | "++" | "--") cast | "&&" name
///       | ("sizeof" | "_Alignof") ("(" type-name ")" | unary)
///       | ("(" type-name ")" initializer | primary) suffix*
/// ```
fn cast<'t>(assignment: &Rule<'t, ExprId>, block: &Rule<'t, StmtId>) -> Rule<'t, ExprId> {
    let type_name = Types::new(specifiers(assignment), assignment).type_name;
    let suffixes = suffixes(assignment);
    let postfix = (spanned(primary(assignment, &type_name, block)).then(suffixes.clone()))
        .map_with(|(operand, suffixes), extra| extra.state().apply(operand, suffixes))
        .boxed();
    let literal = initializer(assignment).then(suffixes).boxed();
    let type_name = parenthesized(type_name);

    nested(|cast| {
        let typed = predict()
            .on(at!(OpenBrace), literal.clone().map(Typed::Literal))
            .otherwise(cast.clone().map(Typed::Cast));
        let typed = build(type_name.clone().then(typed), |state, (ty, typed), span| match typed {
            Typed::Cast(operand) => state.expr(Expr::Cast(ty, operand), span),
            Typed::Literal(literal) => state.compound_literal(ty, literal, span),
        });
        let measure = |of_type: fn(TypeName) -> Expr, of_value: fn(ExprId) -> Expr| {
            let typed = type_name.clone().then(when(at!(OpenBrace), literal.clone()));
            let typed = build(typed, move |state, (ty, literal), span| match literal {
                Some(literal) => of_value(state.compound_literal(ty, literal, span)),
                None => of_type(ty),
            });
            predict().on(starts_cast, typed).otherwise(cast.clone().map(of_value))
        };
        let operation =
            unary_operator().then(cast.clone()).map(|(op, operand)| Expr::Unary(op, operand));
        let stepped = (step().then(cast.clone())).map(|(op, operand)| Expr::Step {
            op,
            postfix: false,
            operand,
        });
        let prefixed = predict()
            .on(at!(Step(_)), stepped)
            .after(at!(Sizeof), measure(Expr::SizeofType, Expr::SizeofExpr))
            .after(at!(Alignof), measure(Expr::AlignofType, Expr::AlignofExpr))
            .after(at!(Binary(And), Name(_)), name().map(Expr::LabelAddress))
            .otherwise(operation);
        let has_prefix: Test =
            at!(Binary(_) | Step(_) | Bang | Tilde | ComplexPart(_) | Sizeof | Alignof);
        predict()
            .on(has_prefix, build(prefixed, State::expr))
            .on(starts_cast, typed)
            .otherwise(postfix)
    })
}

fn starts_cast(tokens: &[Token], scopes: &Scopes) -> bool {
    matches!(tokens, [OpenParen, inside @ ..] if starts_type_name(inside, scopes))
}

fn unary_operator<'t>() -> impl Part<'t, UnaryOp> {
    next(Expected::Phrase(AN_EXPRESSION), |token| match token {
        Binary(Add) => Some(UnaryOp::Plus),
        Binary(Sub) => Some(UnaryOp::Minus),
        Binary(Mul) => Some(UnaryOp::Deref),
        Binary(BitAnd) => Some(UnaryOp::AddressOf),
        Tilde => Some(UnaryOp::Complement),
        Bang => Some(UnaryOp::Not),
        ComplexPart(op) => Some(op),
        _ => None,
    })
}

fn step<'t>() -> impl Part<'t, BinaryOp> {
    next(Expected::Phrase("`++`"), |token| if let Step(op) = token { Some(op) } else { None })
}

/// ```text
/// suffix = "[" expression "]" | "(" (assignment ("," assignment)*)? ")"
///        | ("." | "->") name | "++" | "--"
/// ```
fn suffixes<'t>(assignment: &Rule<'t, ExprId>) -> Rule<'t, Vec<(Suffix, Span)>> {
    let arguments = parenthesized(when(not_at!(CloseParen), list(assignment.clone())));
    let suffix = predict()
        .after(at!(Arrow), name().map(Suffix::Arrow))
        .on(at!(OpenParen), arguments.map(|all| Suffix::Call(all.unwrap_or_default())))
        .after(at!(Dot), name().map(Suffix::Member))
        .on(at!(OpenBracket), bracketed(expression(assignment)).map(Suffix::Index))
        .otherwise(step().map(Suffix::Step));
    many(at!(OpenBracket | OpenParen | Dot | Arrow | Step(_)), spanned(suffix)).boxed()
}

impl State<'_> {
    fn apply(&mut self, (operand, start): Operand, suffixes: Vec<(Suffix, Span)>) -> ExprId {
        suffixes.into_iter().fold(operand, |operand, (suffix, end)| {
            let span = self.extents.join(start, end);
            let expr = match suffix {
                Suffix::Index(index) => Expr::Index(operand, index),
                Suffix::Call(arguments) => Expr::Call(operand, arguments.into()),
                Suffix::Member(name) => Expr::Member(operand, name),
                Suffix::Arrow(name) => {
                    Expr::Member(self.expr(Expr::Unary(UnaryOp::Deref, operand), span), name)
                }
                Suffix::Step(op) => Expr::Step { op, postfix: true, operand },
            };
            self.expr(expr, span)
        })
    }

    /// `whole` takes in the suffixes too.
    fn compound_literal(&mut self, ty: TypeName, (list, suffixes): Literal, whole: Span) -> ExprId {
        let start = Span::new(whole.start(), whole.start());
        let span = self.extents.join(start, self.ast.initializers[list].1);
        let literal = self.expr(Expr::CompoundLiteral(ty, list), span);
        self.apply((literal, span), suffixes)
    }
}

/// `primary = name | constant | string | "(" expression ")" | "(" compound-statement ")" | builtin`
fn primary<'t>(
    assignment: &Rule<'t, ExprId>,
    type_name: &Rule<'t, TypeName>,
    block: &Rule<'t, StmtId>,
) -> Rule<'t, ExprId> {
    let literal = next(Expected::Phrase(AN_EXPRESSION), |token| match token {
        Constant(literal) | Text(literal) => Some(literal),
        _ => None,
    });
    let statements = parenthesized(block.clone()).map(Expr::Statements);
    predict()
        .on(
            |tokens, scopes| matches!(tokens[0], Name(name) if !scopes.is_typedef(name)),
            variable(),
        )
        .on(at!(Constant(_) | Text(_)), literal)
        .on(at!(OpenParen, OpenBrace), build(statements, State::expr))
        .on(at!(OpenParen), parenthesized(expression(assignment)))
        .otherwise(build(builtin(assignment, type_name), State::expr))
}

pub(super) fn variable<'t>() -> impl Part<'t, ExprId> {
    build(name().map(|name| Expr::Name(name.ident)), State::expr)
}

pub(super) fn string<'t>() -> impl Part<'t, ExprId> {
    next(
        Expected::Phrase("a string"),
        |token| if let Text(text) = token { Some(text) } else { None },
    )
}

/// ```text
/// builtin = "_Generic" "(" assignment ("," (type-name | "default") ":" assignment)+ ")"
///         | ("__builtin_va_arg" | "__builtin_convertvector") "(" assignment "," type-name ")"
///         | "__builtin_offsetof" "(" type-name "," name designator* ")"
///         | "__builtin_types_compatible_p" "(" type-name "," type-name ")"
/// ```
fn builtin<'t>(assignment: &Rule<'t, ExprId>, type_name: &Rule<'t, TypeName>) -> Rule<'t, Expr> {
    fn pair<'t, A: 't, B: 't>(a: &Rule<'t, A>, b: impl Part<'t, B>) -> Rule<'t, (A, B)> {
        parenthesized(a.clone().then_ignore(token(Comma)).then(b))
    }

    let selector =
        predict().on(at!(Default), token(Default).to(None)).otherwise(type_name.clone().map(Some));
    let association = selector.then_ignore(token(Colon)).then(assignment.clone());
    let generic = pair(assignment, list(association))
        .map(|(subject, all)| Expr::Generic(subject, all.into()));
    let typed = pair(assignment, type_name.clone());
    let path = name().then(designators(&expression(assignment))).map(|(first, mut path)| {
        path.insert(0, Designator::Member(first));
        path
    });
    let compatible = pair(type_name, type_name.clone()).map(|(a, b)| Expr::TypesCompatible(a, b));
    predict()
        .after(at!(Generic), generic)
        .after(at!(VaArg), typed.clone().map(|(list, ty)| Expr::VaArg(list, ty)))
        .after(at!(ConvertVector), typed.map(|(vector, ty)| Expr::ConvertVector(vector, ty)))
        .after(at!(Offsetof), pair(type_name, path).map(|parts| Expr::Offsetof(Box::new(parts))))
        .after(at!(TypesCompatible), compatible)
        .otherwise(fail(AN_EXPRESSION))
}
