//! Conversions: those that happen by themselves, those of assignment, and casts (C17 6.3).

use altitude_base::{Conversion, Span};
use altitude_hir::{Expr, ExprId};

use super::{Category, Value};
use crate::report::{Checked, fail};
use crate::syntax::ast::{self, Qualifiers};
use crate::translator::Translator;
use crate::types::{Int, Kind, Ty, Types};

impl Translator<'_> {
    pub(crate) fn rvalue(&mut self, id: ast::ExprId) -> Checked<Value> {
        let value = self.expression(id)?;
        self.load(value)
    }

    /// What `value` stands for as an operand: what an object holds, or a pointer to a function or
    /// to an array's first element.
    pub(crate) fn load(&mut self, value: Value) -> Checked<Value> {
        let operand = self.operand(value)?;
        let is_whole =
            self.types.record(value.ty).is_some() || self.types.is_held_in_record(value.ty);
        if is_whole
            && !value.ty.qualifiers.has(Qualifiers::ATOMIC)
            && self.is_volatile_aggregate(value)
        {
            return self.read_volatile(value);
        }
        Ok(operand)
    }

    /// As [`load`](Self::load), but a volatile aggregate is not read yet.
    pub(super) fn operand(&mut self, value: Value) -> Checked<Value> {
        let Value { expr, ty, span, .. } = value;
        let plain = Value::new(expr, ty.unqualified(), span);
        match *self.types.kind(ty) {
            _ if value.bits.is_some() => self.read_bits(value),
            _ if self.types.is_exotic(ty) => self.refuse_exotic(ty, plain.ty, span),
            _ if self.is_atomic(value) => {
                let pointer = self.address(value);
                self.atomic_load(pointer)
            }
            Kind::Function(_) => Ok(Value::new(expr, self.pointer_to(ty), span)),
            Kind::Array(..) if value.category == Category::Register => {
                fail!(span, "a `register` variable has no address")
            }
            Kind::Array(..) => {
                let zero = self.integer(0, Int::Int, span);
                let first = self.element(value, zero, span)?;
                Ok(self.address(first))
            }
            Kind::Record(_) | Kind::Enum(_) if !self.types.is_complete(ty) => {
                fail!(span, "this has the type {}, which is not defined here", self.types.quote(ty))
            }
            _ => Ok(plain),
        }
    }

    /// Whether `value` is an object that every access to is atomic.
    pub(crate) fn is_atomic(&self, value: Value) -> bool {
        value.ty.qualifiers.has(Qualifiers::ATOMIC)
            && value.category != Category::Rvalue
            && self.types.array(value.ty).is_none()
            && self.types.size(value.ty) > Some(0)
    }

    /// The scalar rvalue `value`, as one of the scalar type `to`.
    pub(crate) fn convert(&mut self, value: Value, to: Ty) -> Checked<Value> {
        let (to, span) = (to.unqualified(), value.span);
        let either =
            |test: fn(&Types, Ty) -> bool| test(&self.types, value.ty) || test(&self.types, to);
        if let Some(exotic) = [to, value.ty].into_iter().find(|&ty| self.types.is_exotic(ty)) {
            return self.refuse_exotic(exotic, to, span);
        } else if value.ty.is(to) {
            return Ok(Value { ty: to, ..value });
        } else if either(|types, ty| types.complex(ty).is_some()) {
            return self.convert_complex(value, to);
        } else if either(Types::is_held_in_record) {
            let is_long = either(Types::is_long_real);
            return match self.fold_conversion(value, to) {
                Some(constant) => Ok(constant),
                None if is_long => self.convert_long_real(value, to),
                None => self.convert_wide(value, to),
            };
        }
        if to.is(Int::Bool) {
            return Ok(Value::new(self.test(value)?, to, span));
        }
        let converted =
            Value::new(self.b.at(span).convert(value.expr, self.types.hir(to)), to, span);
        // `long n = 0` and `NULL` are constants, and not conversions of one.
        let is_literal = matches!(self.b.function().expr(value.expr), Expr::Const(_));
        Ok(match is_literal.then(|| self.known_scalar(converted.expr)).flatten() {
            Some(constant) => self.node(Expr::Const(constant), to, span),
            None => converted,
        })
    }

    /// The bool that tells whether the rvalue `value` is not zero.
    pub(crate) fn test(&mut self, value: Value) -> Checked<ExprId> {
        if !self.types.is_scalar(value.ty) {
            return fail!(
                value.span,
                "a condition must be a number or a pointer, not {}",
                self.types.quote(value.ty)
            );
        }
        if self.types.is_exotic(value.ty) || self.types.is_held_in_record(value.ty) {
            return Ok(self.convert(value, Int::Bool.into())?.expr);
        }
        if let Some(test) = self.as_truth(value) {
            return Ok(test);
        }
        let bool = self.types.hir(Int::Bool.into());
        Ok(match *self.b.function().expr(value.expr) {
            Expr::Const(constant) if constant.ty().is_integer() => {
                self.b.at(value.span).bool(constant.word() != 0)
            }
            _ => self.b.at(value.span).convert(value.expr, bool),
        })
    }

    pub(crate) fn condition(&mut self, id: ast::ExprId) -> Checked<ExprId> {
        let value = self.rvalue(id)?;
        self.test(value)
    }

    /// The bool `test` as C's 1 or 0.
    pub(crate) fn truth(&mut self, test: ExprId, span: Span) -> Value {
        self.node(Expr::Convert(Conversion::Unsigned, test), Ty::int(), span)
    }

    /// The bool that `value` was widened from, if it is one such as a comparison.
    pub(crate) fn as_truth(&self, value: Value) -> Option<ExprId> {
        let Expr::Convert(Conversion::Unsigned, test) = *self.b.function().expr(value.expr) else {
            return None;
        };
        (self.b.ty(test) == self.types.hir(Int::Bool.into())).then_some(test)
    }

    /// The integer promotions.
    pub(crate) fn promote(&mut self, value: Value) -> Checked<Value> {
        self.types.int(value.ty).map_or(Ok(value), |int| self.convert(value, int.promoted().into()))
    }

    pub(super) fn is_null_constant(&self, value: Value) -> bool {
        match self.types.target(value.ty) {
            Some(target) => {
                target == Ty::void()
                    && self.known_scalar(value.expr).is_some_and(|pointer| pointer.word() == 0)
            }
            None => self.known_integer(value) == Some(0),
        }
    }

    /// The rvalue `value`, converted as by assignment to a `to`.
    pub(crate) fn coerce(&mut self, value: Value, to: Ty) -> Checked<Value> {
        let (types, from) = (&self.types, value.ty);
        let mismatch = |this: &Self| {
            let (found, needed) = (this.types.quote(from), this.types.quote(to.unqualified()));
            format!("{found} is used where {needed} is needed")
        };
        let is_sound = match (types.target(from), types.target(to)) {
            _ if from.is(to) && types.record(to).is_some() => return Ok(value),
            _ if types.vector(from).and(types.vector(to)).is_some()
                && types.size(from) == types.size(to) =>
            {
                return self.cast(value, to, value.span);
            }
            (None, None) if types.is_arithmetic(from) && types.is_arithmetic(to) => true,
            (Some(a), Some(b)) => {
                let differ_in_sign =
                    types.int(a).zip(types.int(b)).is_some_and(|(a, b)| a.size() == b.size());
                a.is(Ty::void())
                    || b.is(Ty::void())
                    || differ_in_sign
                    || self.composite(a.unqualified(), b.unqualified()).is_some()
            }
            (Some(_), None) if types.is_integer(to) => to.is(Int::Bool),
            (None, Some(_)) if types.is_integer(from) => self.is_null_constant(value),
            _ => return fail!(value.span, "{}", mismatch(self)),
        };
        if !is_sound {
            let are_pointers = self.types.target(from).and(self.types.target(to)).is_some();
            let name = if are_pointers { "incompatible-pointer-types" } else { "int-conversion" };
            self.report.warn_as(name, value.span, format!("{}, without a cast", mismatch(self)));
        }
        self.convert(value, to)
    }

    pub(crate) fn cast(&mut self, value: Value, to: Ty, span: Span) -> Checked<Value> {
        let (types, from) = (&self.types, value.ty);
        let is_real = |ty| types.is_arithmetic(ty) && !types.is_integer(ty);
        let mixes = |a, b| is_real(a) && types.target(b).is_some();
        let keeps_bits = |a, b| {
            types.vector(a).is_some()
                && (types.vector(b).is_some() || types.is_integer(b))
                && types.size(a) == types.size(b)
        };
        if to.is(Ty::void()) {
            let evaluation = self.discard(value);
            Ok(self.void(vec![evaluation], span))
        } else if types.is_scalar(from)
            && types.is_scalar(to)
            && !mixes(from, to)
            && !mixes(to, from)
        {
            self.convert(Value { span, ..value }, to)
        } else if from.is(to) && (types.record(to).is_some() || types.vector(to).is_some()) {
            Ok(Value { span, ..value })
        } else if keeps_bits(from, to) || keeps_bits(to, from) {
            Ok(self.reinterpret(Value { span, ..value }, to.unqualified()))
        } else if let Some(union) = self.wrap_in_union(value, to, false)? {
            Ok(union)
        } else {
            fail!(span, "{} cannot be cast to {}", self.types.quote(from), self.types.quote(to))
        }
    }

    /// A value of the union `to` with `value` in the member of its type, if there is one. If
    /// `any_pointer`, each pointer will do for each other.
    pub(super) fn wrap_in_union(
        &mut self,
        value: Value,
        to: Ty,
        any_pointer: bool,
    ) -> Checked<Option<Value>> {
        let is_pointer = self.types.target(value.ty).is_some() || self.is_null_constant(value);
        let fits = |ty: Ty| {
            ty.is(value.ty) || (any_pointer && is_pointer && self.types.target(ty).is_some())
        };
        let record = self.types.record(to).filter(|record| record.is_union).unwrap_or_default();
        let Some(&member) = record.members.iter().find(|member| fits(member.ty)) else {
            return Ok(None);
        };
        let temporary = self.b.temporary(self.types.hir(to));
        let union = self.lvalue(Expr::Var(temporary), to.unqualified(), value.span);
        let (target, value) =
            (self.field(union, member, value.span), self.coerce(value, member.ty)?);
        let store = self.store(target, value, value.span)?;
        let steps = vec![self.discard(store)];
        Ok(Some(self.after(steps, Value { category: Category::Rvalue, ..union })))
    }

    /// The value of `id`, converted as by assignment to a `to`.
    pub(crate) fn coerced(&mut self, id: ast::ExprId, to: Ty) -> Checked<Value> {
        let value = self.rvalue(id)?;
        self.coerce(value, to)
    }
}
