//! Adding nodes to a finished function, and copying its statements.

use altitude_base::{BinOp, Comparison, Conversion, Mode, Name, Scalar, Span, Type, recurse};
use altitude_hir::{Expr, ExprId, Function, Node, Stmt, StmtId, TypeId, Types, VarId, Version};
use rustc_hash::FxHashMap;

use super::{Context, screen};

/// What stands for each of some variables. For one that is assigned, it must be a place.
pub(crate) type Substitution = FxHashMap<VarId, ExprId>;

/// A function, and the place in the source that new nodes are said to come from.
pub(crate) struct Editor<'a> {
    function: &'a mut Function,
    pub(super) context: Context<'a>,
    span: Span,
}

impl<'a> Editor<'a> {
    pub(super) fn new(function: &'a mut Function, context: Context<'a>) -> Self {
        Self { function, context, span: Span::NONE }
    }

    pub(crate) fn function(&self) -> &Function {
        self.function
    }

    pub(crate) fn types(&self) -> &'a Types {
        self.context.types
    }

    pub(crate) fn at(&mut self, span: Span) -> &mut Self {
        self.span = span;
        self
    }

    /// How the scalar `value` is held.
    pub(crate) fn repr(&self, value: ExprId) -> Type {
        self.types().repr(self.function.ty(value)).expect("the value is a scalar")
    }

    /// The variables that the expressions under `root` name.
    pub(crate) fn variables(&self, root: impl Into<Node>) -> impl Iterator<Item = VarId> {
        screen::variables(self.function, root)
    }

    pub(crate) fn expr(&mut self, expr: Expr, ty: TypeId) -> ExprId {
        self.function.add_expr(expr, ty, self.span)
    }

    /// `value`, wrapped into the type of the integer `like`.
    pub(crate) fn int(&mut self, value: i64, like: ExprId) -> ExprId {
        self.expr(Expr::Const(Scalar::int(self.repr(like), value)), self.function.ty(like))
    }

    pub(crate) fn long(&mut self, value: i64) -> ExprId {
        self.expr(Expr::Const(value.into()), self.types().plain(Type::I64))
    }

    pub(crate) fn var(&mut self, id: VarId) -> ExprId {
        self.expr(Expr::Var(id), self.function.variable(id).ty())
    }

    pub(crate) fn binary(&mut self, op: BinOp, left: ExprId, right: ExprId) -> ExprId {
        self.expr(Expr::Binary(op, Mode::Plain, left, right), self.function.ty(left))
    }

    /// `value + amount`.
    pub(crate) fn offset(&mut self, value: ExprId, amount: i64, mode: Mode) -> ExprId {
        if amount == 0 {
            return value;
        }
        let amount = self.int(amount, value);
        self.expr(Expr::Binary(BinOp::Add, mode, value, amount), self.function.ty(value))
    }

    pub(crate) fn compare(&mut self, test: Comparison, left: ExprId, right: ExprId) -> ExprId {
        self.expr(Expr::Compare(test, left, right), self.types().plain(Type::Bool))
    }

    /// `value` as one of type `to`, unless it is held as one already.
    pub(crate) fn convert(&mut self, how: Conversion, value: ExprId, to: Type) -> ExprId {
        if self.repr(value) == to {
            return value;
        }
        self.expr(Expr::Convert(how, value), self.types().plain(to))
    }

    /// `left` if `left test right`, and else `right`.
    pub(crate) fn extreme(&mut self, test: Comparison, left: ExprId, right: ExprId) -> ExprId {
        let test = self.compare(test, left, right);
        self.expr(Expr::Conditional { test, then: left, otherwise: right }, self.function.ty(left))
    }

    /// `target = value`, as an expression.
    pub(crate) fn assignment(&mut self, target: ExprId, value: ExprId) -> ExprId {
        self.expr(Expr::Assign { target, value, postfix: false }, self.function.ty(target))
    }

    pub(crate) fn stmt(&mut self, stmt: Stmt) -> StmtId {
        self.function.add_stmt(stmt, self.span)
    }

    /// `target = value`, as a statement.
    pub(crate) fn assign(&mut self, target: ExprId, value: ExprId) -> StmtId {
        let assignment = self.assignment(target, value);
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

    pub(crate) fn variable(&mut self, name: Option<Name>, ty: TypeId) -> VarId {
        self.function.add_variable(name, ty, self.span)
    }

    /// A temporary that holds `value`, whose declaration is added to `statements`.
    pub(crate) fn save(&mut self, value: ExprId, statements: &mut Vec<StmtId>) -> ExprId {
        self.save_as(None, value, statements)
    }

    pub(super) fn save_as(
        &mut self,
        name: Option<Name>,
        value: ExprId,
        statements: &mut Vec<StmtId>,
    ) -> ExprId {
        let temporary = self.variable(name, self.function.ty(value));
        statements.push(self.stmt(Stmt::Declare(temporary, Some(value))));
        self.var(temporary)
    }

    /// A new variable with the name and the type of `id`.
    pub(crate) fn twin(&mut self, id: VarId) -> VarId {
        let variable = self.function.variable(id).clone();
        self.function.add_variable(variable.name().cloned(), variable.ty(), variable.span())
    }

    /// Puts `statements`, of which `id` must not be one, in the place of `id`.
    pub(crate) fn replace(&mut self, id: StmtId, statements: Vec<StmtId>) {
        self.function.replace_stmt(id, Stmt::Block(statements));
    }

    pub(super) fn mark(&mut self, id: StmtId, version: Version) {
        self.function.set_version(id, version);
    }

    pub(crate) fn copy_all(&mut self, all: &[StmtId], by: &Substitution) -> Vec<StmtId> {
        all.iter().map(|&id| self.copy_with(id, &mut |it| it.substituted(by))).collect()
    }

    pub(crate) fn substitute(&mut self, id: ExprId, by: &Substitution) -> ExprId {
        self.rewrite(id, &mut |it| it.substituted(by))
    }

    /// A copy of the statement `id` of a nest, with the parts that `change` gives a value replaced.
    pub(crate) fn copy_with(&mut self, id: StmtId, change: &mut Change<'_>) -> StmtId {
        let mut stmt = self.function.stmt(id).clone();
        recurse(|| match &mut stmt {
            Stmt::Expr(value) => *value = self.rewrite(*value, change),
            &mut Stmt::Declare(variable, value) => {
                let value = value.map(|value| self.rewrite(value, change));
                stmt = self.declaration(variable, change(Part::Variable(variable)), value);
            }
            Stmt::Block(all) => all.iter_mut().for_each(|it| *it = self.copy_with(*it, change)),
            Stmt::If { test, then, otherwise } => {
                (*test, *then) = (self.rewrite(*test, change), self.copy_with(*then, change));
                *otherwise = otherwise.map(|it| self.copy_with(it, change));
            }
            Stmt::While { test, step, body } => {
                (*test, *body) = (self.rewrite(*test, change), self.copy_with(*body, change));
                *step = step.map(|it| self.rewrite(it, change));
            }
            _ => unreachable!("a nest has no other statements"),
        });
        self.function.add_stmt(stmt, self.function.span(id))
    }

    /// What declares `variable`, or gives its first value to the `place` that stands for it.
    fn declaration(
        &mut self,
        variable: VarId,
        place: Option<ExprId>,
        value: Option<ExprId>,
    ) -> Stmt {
        let Some(place) = place else { return Stmt::Declare(variable, value) };
        match (self.function.expr(place), value) {
            (&Expr::Var(renamed), _) => Stmt::Declare(renamed, value),
            (_, Some(value)) => Stmt::Expr(self.assignment(place, value)),
            (_, None) => Stmt::Block(Vec::new()),
        }
    }

    /// The expression `id`, with the parts that `change` gives a value replaced. The rest is shared.
    pub(crate) fn rewrite(&mut self, id: ExprId, change: &mut Change<'_>) -> ExprId {
        let old = self.function.expr(id).clone();
        let part = if let Expr::Var(it) = old { Part::Variable(it) } else { Part::Other(id) };
        if let Some(replacement) = change(part) {
            return replacement;
        }
        let mut new = old.map_operands(|operand| recurse(|| self.rewrite(operand, change)));
        if let Expr::Sequence(first, _) = &mut new {
            *first = self.copy_with(*first, change);
        }
        if new == old {
            return id;
        }
        self.function.add_expr(new, self.function.ty(id), self.function.span(id))
    }
}

/// What a copy asks about.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    /// A variable that is named or declared.
    Variable(VarId),
    Other(ExprId),
}

pub(crate) type Change<'a> = dyn FnMut(Part) -> Option<ExprId> + 'a;

impl Part {
    fn substituted(self, by: &Substitution) -> Option<ExprId> {
        if let Self::Variable(id) = self { by.get(&id).copied() } else { None }
    }
}
