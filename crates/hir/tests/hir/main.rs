//! Tests of the typed tree, through its public API.

mod builder;
mod interpreter;
mod printer;
mod vectors;
mod verifier;

use altitude_base::{Arguments, BinOp, Entry, Format, Outcome, Span, Type};
use altitude_hir::{Builder, ExprId, Module, Stmt, StmtId, TypeId};

/// The span of whatever a test marks as the place that a message should name.
fn here() -> Span {
    Span::new(10, 20)
}

/// `message`, with a remark if `span` is [`here`].
fn located(message: impl ToString, span: Span) -> String {
    message.to_string() + if span == here() { " (here)" } else { "" }
}

/// A program that prints the result of `main`, whose statements `body` makes.
fn program(body: impl FnOnce(&mut Builder) -> Vec<Stmt>) -> Module {
    program_in(Builder::new(), body)
}

fn program_in(mut b: Builder, body: impl FnOnce(&mut Builder) -> Vec<Stmt>) -> Module {
    let result = int(&b);
    let ty = b.types_mut().function([], result);
    let main = b.declare_function("main", ty);
    b.begin(main, [("", Span::NONE); 0]);
    let statements = body(&mut b);
    let body = block(&mut b, statements);
    b.end(body);
    let entry = Entry::new(main, Arguments::Named(vec![]), Outcome::Print(Format::Decimal));
    b.declarations_mut().set_entry(entry);
    b.finish()
}

fn int(b: &Builder) -> TypeId {
    b.types().plain(Type::I32)
}

fn number(b: &mut Builder, value: i64) -> ExprId {
    b.int(value, int(b))
}

/// A new `int` variable, as a place.
fn local(b: &mut Builder, name: &str) -> ExprId {
    let variable = b.variable(name, int(b));
    b.var(variable)
}

fn add(b: &mut Builder, left: i64, right: ExprId) -> ExprId {
    let left = number(b, left);
    b.binary(BinOp::Add, left, right)
}

fn block(b: &mut Builder, statements: impl IntoIterator<Item = Stmt>) -> StmtId {
    let statements = statements.into_iter().map(|stmt| b.stmt(stmt)).collect();
    b.stmt(Stmt::Block(statements))
}

/// `({ statements; value })`
fn sequence(b: &mut Builder, statements: impl IntoIterator<Item = Stmt>, value: i64) -> ExprId {
    let (first, value) = (block(b, statements), number(b, value));
    b.sequence(first, Some(value))
}

fn returning(value: ExprId) -> Vec<Stmt> {
    vec![Stmt::Return(Some(value))]
}
