//! Declarations, initializers and definitions (C17 6.7 and 6.9).

use altitude_base::Diagnostic;
use chumsky::prelude::{Parser, custom, empty};

use super::combinators::*;
use super::declarators::{Naming, Types};
use super::expressions::{assignment, constant_expression, string};
use super::recovery::recovering;
use super::specifiers::{specifiers, starts_specifiers};
use super::state::{Scopes, State};
use super::statements::compound_statement;
use crate::syntax::ast::BinaryOp::Mul;
use crate::syntax::ast::{
    self, Declaration, DeclaratorId, Derivation, Designator, ExprId, FunctionDefinition,
    InitDeclarator, Initializer, InitializerId, Item, StmtId, TypeSpecifier,
};
use crate::syntax::token::Token::{self, *};

/// `translation-unit = (declaration | "asm" "(" string ")" ";" | ";")*`
pub(super) fn translation_unit<'t>() -> impl Part<'t, Vec<Item>> {
    let block = compound_statement();
    let declaration = declaration(&assignment(&block), &block);
    let asm = parenthesized(string()).then_ignore(token(Semicolon));
    let item = predict()
        .on(starts_specifiers, declaration.clone().map(Some))
        .on(at!(StaticAssert | Name(_) | Binary(Mul) | OpenParen), declaration.map(Some))
        .after(at!(Asm), asm.map(|text| Some(Item::Asm(text))))
        .after(at!(Semicolon), empty().map(|()| None))
        .otherwise(fail("a declaration"));
    recovering(not_at!(End), item).then_ignore(token(End))
}

/// Whether a declaration starts here, where a statement could too. Two names in a row are one
/// with a misspelt type.
pub(super) fn starts_declaration(tokens: &[Token], scopes: &Scopes) -> bool {
    starts_specifiers(tokens, scopes)
        || matches!(tokens, [StaticAssert, ..] | [Name(_), Name(_), ..])
}

/// ```text
/// declaration     = specifiers (init-declarator ("," init-declarator)*)? ";"
///                 | specifiers declarator declaration* compound-statement
///                 | static-assertion
/// init-declarator = declarator ("asm" "(" string ")")? attributes ("=" initializer)?
/// ```
pub(super) fn declaration<'t>(
    assignment: &Rule<'t, ExprId>,
    block: &Rule<'t, StmtId>,
) -> Rule<'t, Item> {
    let types = Types::new(specifiers(assignment), assignment);
    let declarator = types.declarator(Naming::Named);
    let Types { specifiers, attributes, .. } = types;
    let tail = (after(Asm, parenthesized(string())).then(attributes))
        .then(after(Assign(None), initializer(assignment)))
        .boxed();
    let names = nested(|declaration| {
        let definition = old_style(declaration).then(block.clone());
        custom(move |input: &mut Reader<'t, '_>| {
            let specifiers = input.parse(&specifiers)?;
            let storage = &input.state().ast.specifiers[specifiers].storage;
            let is_typedef = storage.contains(&ast::Storage::Typedef);
            let mut names = Vec::new();
            let mut more = input.peek() != Some(Semicolon);
            while more {
                let declarator = input.parse(&declarator)?;
                input.state().declare(declarator, is_typedef);
                if names.is_empty() && starts_definition(input, declarator) {
                    let first = input.state().ast.exprs.len();
                    let (old_style, body) = in_scope(input, |input| {
                        input.state().declare_parameters(declarator);
                        input.parse(&definition)
                    })?;
                    let exprs = first..input.state().ast.exprs.len();
                    let function =
                        FunctionDefinition { specifiers, declarator, old_style, body, exprs };
                    return Ok(Item::Function(Box::new(function)));
                }
                let ((asm_label, attributes), initializer) = input.parse(&tail)?;
                input.state().ast.declarators[declarator].attributes.extend(attributes);
                names.push(InitDeclarator { declarator, asm_label, initializer, width: None });
                more = eat(input, Comma);
            }
            input.parse(token(Semicolon))?;
            Ok(Item::Declaration(Declaration::Names(specifiers, names)))
        })
    });
    predict()
        .on(at!(StaticAssert), static_assertion(assignment).map(Item::Declaration))
        .otherwise(names)
}

/// Whether what follows `declarator` makes it the head of a function's definition.
fn starts_definition(input: &mut Reader, declarator: DeclaratorId) -> bool {
    let tokens = ahead(input);
    let state = input.state();
    match (state.ast.declarators[declarator].derivations.first(), tokens[0]) {
        (Some(Derivation::Function(..) | Derivation::OldFunction(_)), OpenBrace) => true,
        (Some(Derivation::OldFunction(names)), next) if !names.is_empty() => {
            next != Attribute && starts_specifiers(tokens, &state.scopes)
        }
        _ => false,
    }
}

/// The declarations between an old-style list of names and the body.
fn old_style<'t>(declaration: Rule<'t, Item>) -> impl Part<'t, Vec<Declaration>> {
    let parameters = declaration.map_with(|item, extra| {
        let Item::Declaration(declaration) = item else {
            let (tokens, state) = (extra.span(), extra.state());
            let message = "expected the declaration of a parameter, found a function";
            state.report(tokens.start, |state| Diagnostic::error(state.span(tokens), message));
            return None;
        };
        Some(declaration)
    });
    many(starts_declaration, parameters).map(|all| all.into_iter().flatten().collect())
}

impl State<'_> {
    /// Brings back into scope, for its body, what the prototype of `function` declared.
    fn declare_parameters(&mut self, function: DeclaratorId) {
        let Self { ast, scopes, .. } = self;
        let Derivation::Function(parameters, _) = &ast.declarators[function].derivations[0] else {
            return;
        };
        for parameter in parameters {
            let enumerators =
                ast.specifiers[parameter.specifiers].types.iter().filter_map(|specifier| {
                    match specifier {
                        TypeSpecifier::Enum(specifier) => specifier.enumerators.as_ref(),
                        _ => None,
                    }
                });
            let enumerators = enumerators.flatten().map(|&(name, _)| name);
            for name in enumerators.chain(ast.declarators[parameter.declarator].name) {
                scopes.declare(name.ident, false);
            }
        }
    }
}

/// `static-assertion = "_Static_assert" "(" constant-expression ("," string)? ")" ";"`
pub(super) fn static_assertion<'t>(assignment: &Rule<'t, ExprId>) -> Rule<'t, Declaration> {
    parenthesized(constant_expression(assignment).then(after(Comma, string())))
        .delimited_by(token(StaticAssert), token(Semicolon))
        .map(|(test, message)| Declaration::StaticAssert { test, message })
        .boxed()
}

/// `initializer = assignment | "{" (entry ("," entry)* ","?)? "}"`, where
/// `entry = designation? initializer`.
pub(super) fn initializer<'t>(assignment: &Rule<'t, ExprId>) -> Rule<'t, InitializerId> {
    nested(|initializer| {
        let entry = designation(assignment).then(initializer);
        let entries = braced(when(not_at!(CloseBrace), list_until(at!(CloseBrace), entry)));
        let either = predict()
            .on(at!(OpenBrace), entries.map(|all| Initializer::List(all.unwrap_or_default())))
            .otherwise(assignment.clone().map(Initializer::Expr));
        build(either, |state, initializer, span| state.ast.initializers.push((initializer, span)))
    })
}

/// `designation = designator+ "=" | name ":" | "[" range "]"`, or nothing.
fn designation<'t>(assignment: &Rule<'t, ExprId>) -> Rule<'t, Box<[Designator]>> {
    let designators = designators(&constant_expression(assignment));
    let designation = custom(move |input: &mut Reader<'t, '_>| {
        let all = input.parse(&designators)?;
        match all[..] {
            [] => {}
            [Designator::Index(..)] => _ = eat(input, Assign(None)),
            _ => input.parse(token(Assign(None)))?,
        }
        Ok(all.into())
    });
    let field = name().then_ignore(token(Colon)).map(|name| [Designator::Member(name)].into());
    predict().on(at!(Name(_), Colon), field).otherwise(designation)
}

/// `designator*`, where `designator = "." name | "[" range "]"`.
pub(super) fn designators<'t>(index: &Rule<'t, ExprId>) -> Rule<'t, Vec<Designator>> {
    let designator = predict()
        .after(at!(Dot), name().map(Designator::Member))
        .otherwise(bracketed(range(index)).map(|(first, last)| Designator::Index(first, last)));
    many(at!(Dot | OpenBracket), designator).boxed()
}

/// `range = bound ("..." bound)?`
pub(super) fn range<'t>(bound: &Rule<'t, ExprId>) -> Rule<'t, (ExprId, Option<ExprId>)> {
    bound.clone().then(after(Ellipsis, bound.clone())).boxed()
}
