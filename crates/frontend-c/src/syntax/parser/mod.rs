//! The grammar, as chumsky parsers that build into the arenas of an [`Ast`].
//!
//! The parser never backtracks: each choice is made by looking ahead, with the [`combinators`].
//! So it takes linear time, the first failure is the error, and a rule may declare a name or add a
//! node the moment it has read one. Each rule is boxed, to keep the time to compile it down.

mod attributes;
mod combinators;
mod declarations;
mod declarators;
mod error;
mod expressions;
mod operators;
mod specifiers;
mod statements;

use altitude_base::{Diagnostic, ScopedMap, Span};
use chumsky::inspector::SimpleState;
use chumsky::prelude::{Boxed, Parser, SimpleSpan, extra};

use super::Errors;
use super::ast::{Ast, Expr, ExprId, Ident, Stmt, StmtId};
use super::origin::Extents;
use super::token::{Token, Tokens};
use error::SyntaxError;

/// How deep brackets may nest.
const MAX_NESTING: isize = 10_000;

type Input<'t> = &'t [Token];
type Extra<'t> = extra::Full<SyntaxError, SimpleState<State<'t>>, ()>;
type Rule<'t, T> = Boxed<'t, 't, Input<'t>, T, Extra<'t>>;

/// A parser that is too small to be worth a box.
trait Part<'t, T>: Parser<'t, Input<'t>, T, Extra<'t>> + Clone + 't {}

impl<'t, T, P: Parser<'t, Input<'t>, T, Extra<'t>> + Clone + 't> Part<'t, T> for P {}

struct State<'t> {
    tokens: &'t Tokens<'t>,
    extents: &'t Extents,
    scopes: Scopes,
    ast: &'t mut Ast,
    errors: &'t mut Errors,
    /// How many of the errors are the parser's.
    reported: usize,
}

/// The ordinary identifiers in scope, and whether each is a typedef name.
#[derive(Default)]
struct Scopes(ScopedMap<Ident, bool>);

impl Scopes {
    fn is_typedef(&self, name: Ident) -> bool {
        self.0.get(&name) == Some(&true)
    }

    /// An object is worth an entry only if it hides a typedef name.
    fn declare(&mut self, name: Ident, is_typedef: bool) {
        if is_typedef || self.is_typedef(name) {
            self.0.insert(name, is_typedef);
        }
    }
}

/// Parses `tokens` into `ast`, which is of use only if there are no `errors`.
pub(super) fn parse(tokens: &Tokens, extents: &Extents, ast: &mut Ast, errors: &mut Errors) {
    if let Some(position) = too_deep(&tokens.kinds) {
        let message = format!("brackets nest more than {MAX_NESTING} deep here");
        return errors.push((position, Diagnostic::error(tokens.spans[position], message)));
    }
    let scopes = Scopes::default();
    let mut state = SimpleState(State { tokens, extents, scopes, ast, errors, reported: 0 });
    let unit = declarations::translation_unit().parse_with_state(&tokens.kinds, &mut state);
    state.ast.items = unit.into_output().expect("a translation unit recovers from every error");
}

fn too_deep(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth = (depth + token.nesting()).max(0);
        depth > MAX_NESTING
    })
}

impl State<'_> {
    /// The text that a stretch of tokens covers.
    fn span(&self, tokens: SimpleSpan) -> Span {
        let first = self.tokens.spans[tokens.start];
        if tokens.end <= tokens.start {
            return Span::new(first.start(), first.start());
        }
        self.extents.join(first, self.tokens.spans[tokens.end - 1])
    }

    fn expr(&mut self, expr: Expr, span: Span) -> ExprId {
        self.ast.exprs.push((expr, span))
    }

    fn stmt(&mut self, stmt: Stmt, span: Span) -> StmtId {
        self.ast.stmts.push((stmt, span))
    }
}
