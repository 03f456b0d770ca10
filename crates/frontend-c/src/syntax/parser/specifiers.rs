//! Declaration specifiers, with those of records and enumerations (C17 6.7.1 to 6.7.5).

use altitude_base::Diagnostic;
use chumsky::prelude::{Parser, custom, empty};

use super::attributes::{attributes, starts_attribute};
use super::combinators::*;
use super::declarations::static_assertion;
use super::declarators::{Naming, Types};
use super::error::{Expected, SyntaxError, quote};
use super::expressions::{constant_expression, expression};
use super::recovery::recovering;
use super::state::{Scopes, State};
use crate::syntax::ast::{
    self, Declaration, EnumSpecifier, Expr, ExprId, InitDeclarator, Qualifiers, RecordSpecifier,
    Specifiers, SpecifiersId, TypeKeyword, TypeSpecifier, Word,
};
use crate::syntax::token::Token::{self, *};

pub(super) fn starts_type_name(tokens: &[Token], scopes: &Scopes) -> bool {
    match *tokens {
        [Name(name), ..] => scopes.is_typedef(name),
        [Type(_) | Qualifier(_) | Struct | Union | Enum | Typeof | Uint128, ..] => true,
        [Attribute | Alignas, ..] => true,
        _ => false,
    }
}

pub(super) fn starts_specifiers(tokens: &[Token], scopes: &Scopes) -> bool {
    starts_type_name(tokens, scopes)
        || starts_attribute(tokens, scopes)
        || matches!(tokens, [Storage(_) | Inline | Noreturn | ThreadLocal, ..])
}

/// As [`starts_specifiers`] where no expression can stand, so that `a *` is a misspelt type.
pub(super) fn must_be_specifiers(tokens: &[Token], scopes: &Scopes) -> bool {
    starts_specifiers(tokens, scopes) || is_used_as_type(tokens)
}

fn is_used_as_type(tokens: &[Token]) -> bool {
    matches!(tokens, [Name(_), Name(_) | Binary(ast::BinaryOp::Mul), ..])
}

/// ```text
/// specifiers = (storage-class | qualifier | function-specifier | type-keyword | typedef-name
///            | type-specifier | alignment-specifier | attributes)*
/// ```
///
/// Once there is a type, a typedef name is the declarator's: `unsigned T` declares `T` anew.
pub(super) fn specifiers<'t>(assignment: &Rule<'t, ExprId>) -> Rule<'t, SpecifiersId> {
    nested(|specifiers| {
        let types = Types::new(specifiers, assignment);
        let type_specifier = type_specifier(&types, assignment);
        let attributes = predict()
            .after(at!(Alignas), alignment(&types, assignment).map(|alignas| vec![alignas]))
            .otherwise(attributes(assignment));
        let all = custom(move |input: &mut Reader<'t, '_>| {
            let settings = input.state().tokens.settings(position(input));
            let mut all = Specifiers { settings, ..Specifiers::default() };
            loop {
                match *ahead(input) {
                    [Struct | Union | Enum | Typeof, ..]
                    | [Qualifier(Qualifiers::ATOMIC), OpenParen, ..] => {
                        all.types.push(input.parse(&type_specifier)?);
                        // A second type after a closing brace starts the next declaration.
                        let (at, tokens) = (position(input), input.state().tokens);
                        if let [CloseBrace, Type(_) | Struct | Union | Enum, ..] =
                            tokens.kinds[at - 1..]
                        {
                            return Err(SyntaxError::new(at, Expected::Token(Semicolon)));
                        }
                    }
                    [Alignas | Attribute, ..] | [OpenBracket, OpenBracket, ..] => {
                        all.attributes.extend(input.parse(&attributes)?);
                    }
                    _ => {
                        let at = position(input);
                        if !input.state().add_specifier(at, &mut all) {
                            return Ok(all);
                        }
                        input.skip();
                    }
                }
            }
        });
        build(all, |state, all, span| state.ast.specifiers.push(Specifiers { span, ..all }))
    })
}

impl State<'_> {
    /// Adds the token `at` to `all`, if it is a specifier by itself.
    fn add_specifier(&mut self, at: usize, all: &mut Specifiers) -> bool {
        let tokens = &self.tokens.kinds[at..];
        match tokens[0] {
            Type(keyword) => all.types.push(TypeSpecifier::Keyword(keyword)),
            Uint128 => all
                .types
                .extend([TypeKeyword::Unsigned, TypeKeyword::Int128].map(TypeSpecifier::Keyword)),
            Qualifier(qualifier) => all.qualifiers = all.qualifiers.with(qualifier),
            Storage(class) => all.storage.push(class),
            ThreadLocal => all.is_thread_local = true,
            Inline => all.is_inline = true,
            Noreturn => all.is_noreturn = true,
            Name(ident) if all.types.is_empty() => {
                if !self.scopes.is_typedef(ident) {
                    if !is_used_as_type(tokens) {
                        return false;
                    }
                    self.report(at, |state| state.unknown_type(at, ident));
                }
                all.types.push(TypeSpecifier::Typedef(Word { ident, span: self.tokens.spans[at] }));
            }
            _ => return false,
        }
        true
    }

    fn unknown_type(&self, at: usize, name: ast::Ident) -> Diagnostic {
        const KEYWORDS: [&str; 12] = [
            "char", "const", "double", "float", "int", "long", "return", "short", "static",
            "struct", "unsigned", "void",
        ];
        let typedefs = self.scopes.0.iter().filter(|&(_, &is_typedef)| is_typedef);
        let known = typedefs.map(|(&name, _)| &*self.ast.names[name]).chain(KEYWORDS);
        let message = format!("unknown type name {}", quote(self.tokens, at));
        Diagnostic::error(self.tokens.spans[at], message).suggesting(&self.ast.names[name], known)
    }
}

/// `specifier-qualifiers`: the specifiers of a member or a type name, which has no storage class.
pub(super) fn specifier_qualifiers<'t>(
    specifiers: Rule<'t, SpecifiersId>,
) -> Rule<'t, SpecifiersId> {
    let checked = specifiers.map_with(|id, extra| {
        let (at, state) = (extra.span().start, extra.state());
        let Specifiers { ref storage, is_inline, is_thread_local, span, .. } =
            state.ast.specifiers[id];
        if !storage.is_empty() || is_inline || is_thread_local {
            let message = "a member or a type name can have no storage class, nor be `inline`";
            state.report(at, |_| Diagnostic::error(span, message));
        }
        id
    });
    predict().on(must_be_specifiers, checked).otherwise(fail("a type"))
}

/// ```text
/// type-specifier = record-specifier | enum-specifier
///                | "typeof" "(" (type-name | expression) ")" | "_Atomic" "(" type-name ")"
/// ```
fn type_specifier<'t>(types: &Types<'t>, assignment: &Rule<'t, ExprId>) -> Rule<'t, TypeSpecifier> {
    let operand = predict()
        .on(starts_type_name, types.type_name.clone().map(TypeSpecifier::TypeofType))
        .otherwise(expression(assignment).map(TypeSpecifier::TypeofExpr));
    let atomic = parenthesized(types.type_name.clone()).map(TypeSpecifier::Atomic);
    predict()
        .on(at!(Struct | Union), record_specifier(types, assignment))
        .after(at!(Typeof), parenthesized(operand))
        .after(at!(Qualifier(_)), atomic)
        .otherwise(enum_specifier(types, assignment))
}

/// `alignment-specifier = "_Alignas" "(" (type-name | constant-expression) ")"`, after the keyword.
fn alignment<'t>(
    types: &Types<'t>,
    assignment: &Rule<'t, ExprId>,
) -> impl Part<'t, ast::Attribute> + use<'t> {
    let of_type = build(types.type_name.clone().map(Expr::AlignofType), State::expr);
    let operand =
        predict().on(starts_type_name, of_type).otherwise(constant_expression(assignment));
    parenthesized(operand).map(ast::Attribute::Alignas)
}

/// What records and enumerations have after their keyword.
struct Tagged<T> {
    tag: Option<Word>,
    body: Option<T>,
    attributes: Vec<ast::Attribute>,
}

/// `tagged(body) = attributes (name | name? body attributes)`
fn tagged<'t, T: 't>(types: &Types<'t>, body: Rule<'t, T>) -> Rule<'t, Tagged<T>> {
    let tag = predict()
        .on(at!(Name(_)), name().map(Some))
        .on(at!(OpenBrace), empty().to(None))
        .otherwise(fail("a tag or `{`"));
    (types.attributes.clone().then(tag))
        .then(when(at!(OpenBrace), body.then(types.attributes.clone())))
        .map(|((mut attributes, tag), rest)| {
            let (body, trailing) = rest.unzip();
            attributes.extend(trailing.into_iter().flatten());
            Tagged { tag, body, attributes }
        })
        .boxed()
}

/// `record-specifier = ("struct" | "union") tagged("{" member-declaration* "}")`
fn record_specifier<'t>(
    types: &Types<'t>,
    assignment: &Rule<'t, ExprId>,
) -> Rule<'t, TypeSpecifier> {
    let members = recovering(not_at!(CloseBrace | End), member_declaration(types, assignment));
    // gcc lays a record out at its closing brace.
    let settings =
        custom(|input: &mut Reader<'t, '_>| Ok(input.state().tokens.settings(position(input))));
    let is_union = next(Expected::Token(Struct), |keyword| Some(keyword == Union));
    spanned(is_union.then(tagged(types, braced(members.then(settings)))))
        .map(|((is_union, Tagged { tag, body, attributes }), span)| {
            let (members, settings) = body.unzip();
            let settings = settings.unwrap_or_default();
            let record = RecordSpecifier { is_union, tag, members, attributes, settings, span };
            TypeSpecifier::Record(Box::new(record))
        })
        .boxed()
}

/// ```text
/// member-declaration = specifier-qualifiers (member ("," member)*)? ";" | static-assertion | ";"
/// member             = (declarator | declarator? ":" constant-expression) attributes
/// ```
///
/// The last member needs no semicolon.
fn member_declaration<'t>(
    types: &Types<'t>,
    assignment: &Rule<'t, ExprId>,
) -> Rule<'t, Option<Declaration>> {
    let declarator = predict()
        .on(at!(Colon), types.declarator(Naming::Abstract))
        .otherwise(types.declarator(Naming::Named));
    let member = declarator.then(after(Colon, constant_expression(assignment)));
    let member = build(member.then(types.attributes.clone()), |state, parts, _| {
        let ((declarator, width), attributes) = parts;
        state.ast.declarators[declarator].attributes.extend(attributes);
        InitDeclarator { declarator, asm_label: None, initializer: None, width }
    });
    let members = specifier_qualifiers(types.specifiers.clone())
        .then(when(not_at!(Semicolon | CloseBrace), list(member)))
        .then_ignore(when(not_at!(CloseBrace), token(Semicolon)))
        .map(|(specifiers, members)| Declaration::Names(specifiers, members.unwrap_or_default()));
    predict()
        .after(at!(Semicolon), empty().to(None))
        .on(at!(StaticAssert), static_assertion(assignment).map(Some))
        .otherwise(members.map(Some))
}

/// ```text
/// enum-specifier = "enum" tagged("{" enumerator ("," enumerator)* ","? "}")
/// enumerator     = name attributes ("=" constant-expression)?
/// ```
fn enum_specifier<'t>(types: &Types<'t>, assignment: &Rule<'t, ExprId>) -> Rule<'t, TypeSpecifier> {
    let enumerator = name()
        .then_ignore(types.attributes.clone())
        .then(after(Assign(None), constant_expression(assignment)));
    let enumerator = build(enumerator, |state, (name, value), _| {
        state.scopes.declare(name.ident, false);
        (name, value)
    });
    let enumerators = braced(list_until(at!(CloseBrace), enumerator));
    spanned(token(Enum).ignore_then(tagged(types, enumerators)))
        .map(|(Tagged { tag, body: enumerators, attributes }, span)| {
            TypeSpecifier::Enum(Box::new(EnumSpecifier { tag, enumerators, attributes, span }))
        })
        .boxed()
}
