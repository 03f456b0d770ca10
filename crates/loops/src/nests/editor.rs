//! What a loop pass builds and copies with, beyond what a [`Builder`] has.

use std::ops::{Deref, DerefMut};

use altitude_base::{BinOp, Comparison, Conversion, Mode, Name, Span, Type, recurse};
use altitude_hir::{Builder, Expr, ExprId, Function, Stmt, StmtId, Types, VarId};
use rustc_hash::FxHashMap;

use super::Context;
use crate::syntax::Syntax;

/// What stands for each of some variables. For one that is assigned, it must be a place.
pub(crate) type Substitution = FxHashMap<VarId, ExprId>;

/// What a copy may replace.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    /// A variable that is named or declared.
    Variable(VarId),
    Other(ExprId),
}

/// Gives what replaces a part, if anything does.
type Change<'a> = dyn Fn(Part) -> Option<ExprId> + 'a;

/// A builder that is open on the function of a pass, and that pass's context.
pub(crate) struct Editor<'a> {
    builder: Builder<&'a Types, &'a mut Function>,
    /// Where the new nodes are said to come from.
    pub(super) span: Span,
    pub(crate) context: Context<'a>,
}

impl<'a> Deref for Editor<'a> {
    type Target = Builder<&'a Types, &'a mut Function>;

    fn deref(&self) -> &Self::Target {
        &self.builder
    }
}

impl DerefMut for Editor<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

impl<'a> Editor<'a> {
    pub(crate) fn new(function: &'a mut Function, context: Context<'a>) -> Self {
        Self { builder: Builder::open(function, context.types), span: Span::NONE, context }
    }

    pub(crate) fn types(&self) -> &'a Types {
        self.context.types
    }

    pub(crate) fn at(&mut self, span: Span) -> &mut Self {
        self.span = span;
        self.builder.at(span);
        self
    }

    /// Tells the user something about the code at `span`.
    pub(crate) fn remark(&self, span: Span, text: impl FnOnce() -> String) {
        self.context.remarks.note(span, text);
    }

    /// How the scalar `value` is held.
    pub(crate) fn repr(&self, value: ExprId) -> Type {
        self.types().repr(self.ty(value)).expect("the value is a scalar")
    }

    /// `value`, wrapped into the type of the integer `like`.
    pub(crate) fn int_like(&mut self, value: i64, like: ExprId) -> ExprId {
        self.builder.int(value, self.builder.ty(like))
    }

    pub(crate) fn long(&mut self, value: i64) -> ExprId {
        self.builder.int(value, self.types().plain(Type::I64))
    }

    /// `value + amount`.
    pub(crate) fn offset(&mut self, value: ExprId, amount: i64, mode: Mode) -> ExprId {
        if amount == 0 {
            return value;
        }
        let amount = self.int_like(amount, value);
        self.binary_in(mode, BinOp::Add, value, amount)
    }

    /// `value` as one of type `to`, unless it is held as one already.
    pub(crate) fn cast(&mut self, how: Conversion, value: ExprId, to: Type) -> ExprId {
        if self.repr(value) == to {
            return value;
        }
        self.builder.expr(Expr::Convert(how, value), self.types().plain(to))
    }

    /// `&pointer[index]`.
    pub(crate) fn displaced(&mut self, pointer: ExprId, index: ExprId) -> ExprId {
        let ty = self.ty(pointer);
        let element = self.types().target(ty).expect("it is a pointer");
        let place = self.expr(Expr::Index { base: pointer, subscripts: [index].into() }, element);
        self.expr(Expr::AddressOf(place), ty)
    }

    /// `left test right ? left : right`.
    pub(crate) fn extremum(&mut self, test: Comparison, left: ExprId, right: ExprId) -> ExprId {
        let test = self.compare(test, left, right);
        self.conditional(test, left, right)
    }

    /// `target = value`, as a statement.
    pub(crate) fn set(&mut self, target: ExprId, value: ExprId) -> StmtId {
        let assignment = self.assign(target, value);
        self.stmt(Stmt::Expr(assignment))
    }

    pub(crate) fn block(&mut self, statements: Vec<StmtId>) -> StmtId {
        self.stmt(Stmt::Block(statements))
    }

    /// `if (test) { statements }`.
    pub(crate) fn when(&mut self, test: ExprId, statements: Vec<StmtId>) -> StmtId {
        let then = self.block(statements);
        self.stmt(Stmt::If { test, then, otherwise: None })
    }

    /// A new variable that holds `value`, whose declaration is added to `statements`.
    pub(crate) fn save(
        &mut self,
        name: Option<Name>,
        value: ExprId,
        statements: &mut Vec<StmtId>,
    ) -> ExprId {
        let (ty, span) = (self.ty(value), self.span);
        let variable = self.function_mut().add_variable(name, ty, span);
        statements.push(self.stmt(Stmt::Declare(variable, Some(value))));
        self.var(variable)
    }

    /// A new variable with the name and the type of `id`, as a place.
    pub(super) fn twin(&mut self, id: VarId) -> ExprId {
        let variable = self.function().variable(id);
        let (name, ty, span) = (variable.name().cloned(), variable.ty(), variable.span());
        let twin = self.function_mut().add_variable(name, ty, span);
        self.var(twin)
    }

    /// Puts `statements` in the place of the loop `id`, and removes the `start` of its counter.
    pub(crate) fn replace(&mut self, start: Option<StmtId>, id: StmtId, statements: Vec<StmtId>) {
        if let Some(start) = start {
            self.function_mut().replace_stmt(start, Stmt::Block(Vec::new()));
        }
        self.function_mut().replace_stmt(id, Stmt::Block(statements));
    }

    pub(crate) fn copy_all(&mut self, all: &[StmtId], by: &Substitution) -> Vec<StmtId> {
        all.iter().map(|&id| self.copy_with(id, &|part| part.substituted(by))).collect()
    }

    pub(super) fn substitute(&mut self, id: ExprId, by: &Substitution) -> ExprId {
        self.rewrite(id, &|part| part.substituted(by))
    }

    /// A copy of the statement `id` of a nest, with the parts that `change` gives a value replaced.
    pub(crate) fn copy_with(&mut self, id: StmtId, change: &Change<'_>) -> StmtId {
        let copy = recurse(|| match self.function().stmt(id).clone() {
            Stmt::Expr(value) => Stmt::Expr(self.rewrite(value, change)),
            Stmt::Declare(variable, value) => {
                let value = value.map(|value| self.rewrite(value, change));
                match (change(Part::Variable(variable)), value) {
                    (None, _) => Stmt::Declare(variable, value),
                    (Some(place), _) if let Some(renamed) = self.function().as_variable(place) => {
                        Stmt::Declare(renamed, value)
                    }
                    (Some(place), Some(value)) => Stmt::Expr(self.assign(place, value)),
                    (Some(_), None) => Stmt::Block(Vec::new()),
                }
            }
            Stmt::Block(all) => {
                Stmt::Block(all.iter().map(|&part| self.copy_with(part, change)).collect())
            }
            Stmt::If { test, then, otherwise } => Stmt::If {
                test: self.rewrite(test, change),
                then: self.copy_with(then, change),
                otherwise: otherwise.map(|otherwise| self.copy_with(otherwise, change)),
            },
            Stmt::While { test, step, body } => Stmt::While {
                test: self.rewrite(test, change),
                body: self.copy_with(body, change),
                step: step.map(|step| self.rewrite(step, change)),
            },
            _ => unreachable!("a nest has no other statements"),
        });
        let function = self.function_mut();
        function.add_stmt(copy, function.span(id))
    }

    /// The expression `id`, with the parts that `change` gives a value replaced. The rest is shared.
    fn rewrite(&mut self, id: ExprId, change: &Change<'_>) -> ExprId {
        let part = self.function().as_variable(id).map_or(Part::Other(id), Part::Variable);
        if let Some(replacement) = change(part) {
            return replacement;
        }
        let old = self.function().expr(id).clone();
        let mut new = old.map_operands(|operand| recurse(|| self.rewrite(operand, change)));
        if let Expr::Sequence(first, _) = &mut new {
            *first = self.copy_with(*first, change);
        }
        let function = self.function_mut();
        if new == old { id } else { function.add_expr(new, function.ty(id), function.span(id)) }
    }
}

impl Part {
    fn substituted(self, by: &Substitution) -> Option<ExprId> {
        if let Self::Variable(id) = self { by.get(&id).copied() } else { None }
    }
}
