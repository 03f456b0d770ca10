//! What GCC's front end does only with `-O`, and a program that sees `__OPTIMIZE__` may count on.

use altitude_base::Span;
use altitude_hir::{Expr, Stmt, StmtId, VarId};

use super::Value;
use crate::report::Checked;
use crate::syntax::ast::{self, Ident, Qualifiers};
use crate::translator::Translator;
use crate::types::{Real, Ty};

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

    /// A call of the library's `floor` or `ceil` on a `float`, as one of `floorf` or `ceilf`. They
    /// give the same whole number, and may be defined by the others.
    pub(super) fn rounding_of_float(
        &mut self,
        callee: ast::ExprId,
        args: &[Value],
        span: Span,
    ) -> Checked<Option<Value>> {
        let (Some((entity, ty)), &[argument]) = (self.entity_named(callee), args) else {
            return Ok(None);
        };
        let name = self.spelling(self.entities.name(entity).ident);
        let for_floats = || format!("{name}f");
        if self.flags.optimizes
            && matches!(&**name, "floor" | "ceil")
            && self.flags.is_builtin(name)
            && self.body.as_ref().is_some_and(|body| **body.name() != for_floats())
            && self.entities.is_only_declared(entity)
            && self.types.function(ty).is_some_and(|own| own.result.is(Real::Double))
            && argument.ty.is(Real::Double)
            && let &Expr::Convert(_, narrow) = self.b.function().expr(argument.expr)
            && self.b.ty(narrow) == self.types.hir(Real::Float.into())
        {
            let narrow = Value::new(narrow, Real::Float.into(), argument.span);
            let whole = self.call_library(&for_floats(), narrow.ty, &[narrow], span)?;
            return self.convert(whole, argument.ty).map(Some);
        }
        Ok(None)
    }
}
