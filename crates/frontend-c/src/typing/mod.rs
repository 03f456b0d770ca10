//! Typing: the types that declarations spell, and the type of each expression with its
//! conversions made explicit.

mod assignments;
mod atomic_builtins;
mod attribute_table;
mod attributes;
mod builtins;
mod calls;
mod conversions;
mod declarators;
mod expressions;
mod float_builtins;
mod library;
mod likelihood;
mod literals;
mod machine_builtins;
mod numeric_builtins;
mod object_size;
mod operators;
mod optimizing;
mod places;
mod specifiers;
mod tags;
mod type_generic;

use std::ops::Range;

use altitude_base::{BinOp, Comparison, Span};
use altitude_hir::{Builder, Expr, ExprId, Stmt, StmtId};

pub(crate) use self::attribute_table::{Reach, plain, refused_attributes};
pub(crate) use self::attributes::{Attributes, review_pragmas_and_attributes};
pub(crate) use self::builtins::builtin_names;
pub(crate) use self::object_size::Room;
pub(crate) use self::specifiers::{Specified, typedef_name};
use crate::report::{Checked, unsupported};
use crate::translator::Translator;
use crate::types::{BitField, Int, Kind, Ty};

/// A typed expression.
#[derive(Clone, Copy)]
pub(crate) struct Value {
    /// For a function, a pointer to it. For a bit-field, the record that it lies in.
    pub(crate) expr: ExprId,
    pub(crate) ty: Ty,
    pub(crate) category: Category,
    pub(crate) bits: Option<BitField>,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Category {
    Rvalue,
    Lvalue,
    /// An lvalue whose address may not be taken.
    Register,
}

impl Value {
    pub(crate) fn new(expr: ExprId, ty: Ty, span: Span) -> Self {
        Self { expr, ty, category: Category::Rvalue, bits: None, span }
    }
}

impl Translator<'_> {
    pub(crate) fn intern(&mut self, kind: Kind) -> Ty {
        self.types.intern(kind, self.b.types_mut())
    }

    pub(crate) fn pointer_to(&mut self, target: Ty) -> Ty {
        self.intern(Kind::Pointer(target))
    }

    pub(crate) fn composite(&mut self, a: Ty, b: Ty) -> Option<Ty> {
        self.types.composite(a, b, self.b.types_mut())
    }

    /// The type that the usual arithmetic conversions give.
    pub(crate) fn common_type(&mut self, a: Ty, b: Ty) -> Ty {
        self.types.common_type(a, b, self.b.types_mut())
    }

    /// The rvalue `expr`, of type `ty`.
    pub(crate) fn node(&mut self, expr: Expr, ty: Ty, span: Span) -> Value {
        Value::new(self.b.at(span).expr(expr, self.types.hir(ty)), ty, span)
    }

    /// The rvalue of type `ty` that `build` makes.
    pub(crate) fn build(
        &mut self,
        ty: Ty,
        span: Span,
        build: impl FnOnce(&mut Builder) -> ExprId,
    ) -> Value {
        Value::new(build(self.b.at(span)), ty, span)
    }

    /// A void expression that runs `steps`.
    pub(crate) fn void(&mut self, steps: Vec<StmtId>, span: Span) -> Value {
        let first = self.block(steps, span);
        self.node(Expr::Sequence(first, None), Ty::void(), span)
    }

    /// The rvalue `value`, after `steps` have run.
    pub(crate) fn after(&mut self, steps: Vec<StmtId>, value: Value) -> Value {
        if steps.is_empty() {
            return value;
        }
        let first = self.block(steps, value.span);
        Value { expr: self.b.sequence(first, Some(value.expr)), ..value }
    }

    /// `steps` as one statement.
    pub(crate) fn block(&mut self, steps: Vec<StmtId>, span: Span) -> StmtId {
        self.b.at(span);
        if let [only] = steps[..] { only } else { self.b.stmt(Stmt::Block(steps)) }
    }

    /// A loop that runs what `body` makes of a `long`, for each of `indices`.
    pub(crate) fn counted_loop(
        &mut self,
        indices: Range<u64>,
        span: Span,
        body: impl FnOnce(&mut Self, Value) -> Checked<StmtId>,
    ) -> Checked<StmtId> {
        let [start, end, one] =
            [indices.start, indices.end, 1].map(|n| self.integer(n.into(), Int::Long, span));
        let mut steps = Vec::new();
        let index = self.save(start, &mut steps);
        let body = body(self, index)?;
        let b = self.b.at(span);
        let test = b.compare(Comparison::Lt, index.expr, end.expr);
        let next = b.binary(BinOp::Add, index.expr, one.expr);
        let step = Some(b.assign(index.expr, next));
        steps.push(b.stmt(Stmt::While { test, step, body }));
        Ok(self.block(steps, span))
    }

    /// A statement that evaluates `value` for its effects.
    pub(crate) fn discard(&mut self, value: Value) -> StmtId {
        self.b.at(value.span).stmt(Stmt::Expr(value.expr))
    }

    /// As [`discard`](Self::discard), but only if evaluating `value` has effects.
    pub(crate) fn effects(&mut self, value: Value) -> Option<StmtId> {
        self.b.function().has_effects(value.expr).then(|| self.discard(value))
    }

    /// A temporary that holds the rvalue `value` once `steps` have run, and can be used many times.
    pub(crate) fn save(&mut self, value: Value, steps: &mut Vec<StmtId>) -> Value {
        let b = self.b.at(value.span);
        let temporary = b.temporary(b.ty(value.expr));
        steps.push(b.stmt(Stmt::Declare(temporary, Some(value.expr))));
        Value { expr: b.var(temporary), ..value }
    }

    /// As [`save`](Self::save), but only if evaluating `value` has effects.
    pub(crate) fn once(&mut self, value: Value, steps: &mut Vec<StmtId>) -> Value {
        if self.b.function().has_effects(value.expr) { self.save(value, steps) } else { value }
    }

    /// Stands for a value of type `ty` that is never computed, and is no constant.
    pub(crate) fn placeholder(&mut self, ty: Ty, span: Span) -> Value {
        self.node(Expr::Previous, ty, span)
    }

    /// Refuses `construct`, unless only its type `ty` is of interest.
    pub(crate) fn refuse(&mut self, construct: &str, ty: Ty, span: Span) -> Checked<Value> {
        if self.is_evaluated() {
            unsupported(span, construct)
        } else {
            Ok(self.placeholder(ty, span))
        }
    }

    /// Refuses to make a `result` from a value of the type `exotic`.
    pub(crate) fn refuse_exotic(&mut self, exotic: Ty, result: Ty, span: Span) -> Checked<Value> {
        let construct = format!("computing with {}", self.types.quote(exotic.unqualified()));
        self.refuse(&construct, result, span)
    }
}
