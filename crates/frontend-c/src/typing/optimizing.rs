//! What GCC's front end does only with `-O`, and a program that sees `__OPTIMIZE__` may count on.

use altitude_base::{Span, UnOp};
use altitude_hir::{Expr, Stmt, StmtId, VarId};

use super::Value;
use super::library::variant;
use crate::report::Checked;
use crate::syntax::ast::{self, BinaryOp, Ident, Qualifiers};
use crate::translator::{Evaluation, Translator};
use crate::types::{Real, Ty};

/// The functions that are operators, by their names for `double`.
const OPERATORS: [(&str, UnOp); 4] = [
    ("sqrt", UnOp::SquareRoot),
    ("floor", UnOp::Floor),
    ("ceil", UnOp::Ceiling),
    ("trunc", UnOp::Truncate),
];

impl Translator<'_> {
    /// Notes `variable`, which has `name` and the type `ty`, if `declaration` starts it as a constant.
    pub(crate) fn note_start(
        &mut self,
        name: Ident,
        ty: Ty,
        (variable, declaration): (VarId, StmtId),
    ) {
        if self.flags.optimizes
            && !ty.qualifiers.has(Qualifiers::VOLATILE)
            && let &Stmt::Declare(declared, Some(value)) = self.b.function().stmt(declaration)
            && declared == variable
            && self.known_scalar(value).is_some()
        {
            self.in_body().0.constant_starts.insert(variable, name);
        }
    }

    /// Whether `value` is a variable that keeps the constant which it started with. It is no
    /// constant expression for that.
    pub(super) fn stays_constant(&mut self, value: Value) -> bool {
        let (&Expr::Var(variable), Some(body)) =
            (self.b.function().expr(value.expr), &mut self.body)
        else {
            return false;
        };
        let Some(name) = body.constant_starts.get(&variable).filter(|_| !body.needs_constant)
        else {
            return false;
        };
        !body
            .changed
            .get_or_insert_with(|| self.ast.changed_names(body.exprs.clone()))
            .contains(name)
    }

    /// A call of a function of `<math.h>` that an operator stands for, as that operator.
    pub(super) fn mathematical_operation(
        &mut self,
        callee: ast::ExprId,
        args: &[Value],
        span: Span,
    ) -> Checked<Option<Value>> {
        let (Some((entity, ty)), &[argument]) = (self.entity_named(callee), args) else {
            return Ok(None);
        };
        if self.evaluation() != Evaluation::RunTime {
            return Ok(None);
        }
        let spelling = self.spelling(self.entities.name(entity).ident);
        let name = spelling.strip_prefix("__builtin_").unwrap_or(spelling);
        let Some((op, real @ (Real::Float | Real::Double))) =
            OPERATORS.iter().find_map(|&(stem, op)| Some((op, variant(name, stem)?)))
        else {
            return Ok(None);
        };
        let is_the_librarys = self.flags.is_builtin(spelling)
            && self.entities.is_only_declared(entity)
            && self.types.function(ty).is_some_and(|own| own.result.is(real))
            && argument.ty.is(real);
        // `floorf` may be defined by `floor`, and a back end may call it for the operator.
        let defines_variant =
            self.body.as_ref().is_some_and(|body| variant(body.name(), name).is_some());
        if !is_the_librarys || defines_variant {
            return Ok(None);
        }
        match op {
            UnOp::SquareRoot => self.square_root(name, argument, span).map(Some),
            _ if self.flags.optimizes => self.rounding(op, argument, span).map(Some),
            _ => Ok(None),
        }
    }

    /// Only for a negative number is the function `name` called, which then sets `errno`.
    fn square_root(&mut self, name: &str, argument: Value, span: Span) -> Checked<Value> {
        let ty = argument.ty.unqualified();
        if !self.flags.has_math_errno {
            return Ok(self.node(Expr::Unary(UnOp::SquareRoot, argument.expr), ty, span));
        }
        let mut steps = Vec::new();
        let (argument, zero) = (self.keep(argument, &mut steps), self.real(0.0, ty, span));
        let is_negative = self.binary(BinaryOp::Lt, argument, zero, span)?;
        let root = self.select(
            is_negative,
            |this| {
                let (mark, call) =
                    (this.unlikely(span), this.call_library(name, ty, &[argument], span)?);
                Ok(this.after(vec![mark], call))
            },
            |this| Ok(this.node(Expr::Unary(UnOp::SquareRoot, argument.expr), ty, span)),
        )?;
        Ok(self.after(steps, root))
    }

    /// A `float` is rounded before it is made a `double`, which gives the same whole number.
    fn rounding(&mut self, op: UnOp, argument: Value, span: Span) -> Checked<Value> {
        let (operand, ty) = match *self.b.function().expr(argument.expr) {
            Expr::Convert(_, narrow) if self.b.ty(narrow) == self.types.hir(Real::Float.into()) => {
                (narrow, Real::Float.into())
            }
            _ => (argument.expr, argument.ty.unqualified()),
        };
        let whole = self.node(Expr::Unary(op, operand), ty, span);
        self.convert(whole, argument.ty.unqualified())
    }
}
