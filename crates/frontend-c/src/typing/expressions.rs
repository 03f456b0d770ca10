//! The walk over expressions, and those that ask about types.

use altitude_base::{BinOp, Span, recurse};
use rustc_hash::FxHashSet;

use super::Value;
use crate::report::{Checked, fail};
use crate::scopes::Meaning;
use crate::syntax::ast::{Expr, ExprId, TypeName};
use crate::translator::Translator;
use crate::types::{Int, Ty};

impl Translator<'_> {
    /// Types `id`. An lvalue stays one: see [`rvalue`](Self::rvalue).
    pub(crate) fn expression(&mut self, id: ExprId) -> Checked<Value> {
        let (ref expr, span) = self.ast.exprs[id];
        recurse(|| match *expr {
            Expr::Name(name) => self.name(name, span),
            Expr::Integer(literal) => self.integer_literal(literal, span),
            Expr::Float(ref literal) => self.float_literal(**literal, span),
            Expr::Character(encoding, value) => Ok(self.character(encoding, value, span)),
            Expr::String(encoding, ref units) => Ok(self.string_literal(encoding, units, span)),
            Expr::Unary(op, operand) => self.unary(op, operand, span),
            Expr::Binary(op, left, right) => {
                let (left, right) = (self.rvalue(left)?, self.rvalue(right)?);
                self.binary(op, left, right, span)
            }
            Expr::Assign(op, target, value) => self.assignment(op, target, value, span),
            Expr::Step { op, postfix, operand } => self.step(op, postfix, operand, span),
            Expr::Conditional { test, then, otherwise } => {
                self.conditional(test, then, otherwise, span)
            }
            Expr::Comma(first, second) => {
                let (first, second) = (self.effect(first)?, self.rvalue(second)?);
                Ok(self.after(vec![first], Value { span, ..second }))
            }
            Expr::Call(callee, ref args) => self.call(callee, args, span),
            Expr::Index(base, index) => {
                let (base, index) = (self.expression(base)?, self.expression(index)?);
                self.subscript(base, index, span)
            }
            Expr::Member(record, name) => {
                let record = self.expression(record)?;
                self.member_access(record, name, span)
            }
            Expr::Cast(to, operand) => {
                let (to, extents) = self.with_extents(|this| this.type_name(to))?;
                let value = self.rvalue(operand)?;
                let value = self.cast(value, to, span)?;
                Ok(self.after(extents, value))
            }
            Expr::CompoundLiteral(ty, initializer) => self.compound_literal(ty, initializer, span),
            Expr::SizeofExpr(operand) => self.size_operator(span, |this| this.type_of(operand)),
            Expr::SizeofType(ty) => self.size_operator(span, |this| this.type_name(ty)),
            Expr::AlignofExpr(operand) => {
                let (ty, _) = self.with_extents(|this| this.type_of(operand))?;
                let declared = self.declared_alignment(operand)?;
                self.align_of(declared.map_or(ty, |align| ty.aligned(align)), span)
            }
            Expr::AlignofType(ty) => {
                let ty = self.unevaluated(|this| this.type_name(ty))?;
                self.align_of(ty, span)
            }
            Expr::Generic(subject, ref associations) => {
                self.generic_selection(subject, associations, span)
            }
            Expr::Statements(block) => self.statement_expression(block, span),
            Expr::LabelAddress(label) => self.label_address(label, span),
            Expr::VaArg(list, ty) => self.next_argument(list, ty, span),
            Expr::ConvertVector(vector, ty) => self.convert_vector(vector, ty, span),
            Expr::Offsetof(ref parts) => self.offset_of(parts.0, &parts.1, span),
            Expr::TypesCompatible(a, b) => {
                let (a, b) =
                    self.unevaluated(|this| Checked::Ok((this.type_name(a)?, this.type_name(b)?)))?;
                let are_compatible = self.composite(a.unqualified(), b.unqualified()).is_some();
                Ok(self.integer(are_compatible.into(), Int::Int, span))
            }
        })
    }

    /// A statement that evaluates `id` for its effects.
    pub(crate) fn effect(&mut self, id: ExprId) -> Checked<altitude_hir::StmtId> {
        let value = self.rvalue(id)?;
        Ok(self.discard(value))
    }

    fn size_operator(
        &mut self,
        span: Span,
        operand: impl FnOnce(&mut Self) -> Checked<Ty>,
    ) -> Checked<Value> {
        let (ty, extents) = self.with_extents(operand)?;
        let size = self.size_of(ty, span)?;
        Ok(if self.types.is_variable_array(ty) { self.after(extents, size) } else { size })
    }

    pub(crate) fn size_of(&mut self, ty: Ty, span: Span) -> Checked<Value> {
        if ty.is(Ty::void()) || self.types.is_function(ty) {
            return Ok(self.integer(1, Ty::size(), span));
        }
        self.check_stride(ty, span)?;
        let Some(width) = self.b.types().width(self.types.hir(ty)).cloned() else {
            return Ok(self.placeholder(Ty::size(), span));
        };
        let constant = self.integer(width.bytes().into(), Ty::size(), span);
        Ok(self.build(Ty::size(), span, |b| {
            width.factors().iter().fold(constant.expr, |product, &length| {
                let length = b.var(length);
                b.binary(BinOp::Mul, product, length)
            })
        }))
    }

    fn align_of(&mut self, ty: Ty, span: Span) -> Checked<Value> {
        if !ty.is(Ty::void()) && !self.types.is_function(ty) {
            self.check_stride(self.types.innermost(ty), span)?;
        }
        Ok(self.integer(self.types.align(ty).into(), Ty::size(), span))
    }

    /// The alignment that the declaration of `operand` asks for, if it is a name or a member.
    fn declared_alignment(&mut self, operand: ExprId) -> Checked<Option<u32>> {
        let name = match self.ast.exprs[operand].0 {
            Expr::Name(name) => name,
            Expr::Member(record, name) => {
                let ty = self.unevaluated(|this| this.expression(record))?.ty;
                return Ok(self.find_member(ty, name)?.last().map(|(_, member)| member.align));
            }
            _ => return Ok(None),
        };
        Ok(match self.scopes.meaning(name) {
            Some(Meaning::Entity(id, ty)) => {
                self.entities.attributes(id).align.max(Some(self.types.align(ty)))
            }
            Some(Meaning::Local { variable, ty, .. }) if self.types.array(ty).is_none() => {
                Some(self.b.function().variable(variable).align(self.b.types()))
            }
            _ => None,
        })
    }

    fn generic_selection(
        &mut self,
        subject: ExprId,
        associations: &[(Option<TypeName>, ExprId)],
        span: Span,
    ) -> Checked<Value> {
        let ty = self.unevaluated(|this| this.rvalue(subject))?.ty;
        let (mut matching, mut default, mut seen) = (None, None, FxHashSet::default());
        for &(name, result) in associations {
            let listed =
                name.map(|name| self.unevaluated(|this| this.type_name(name))).transpose()?;
            let span = self.ast.exprs[result].1;
            if listed.is_some_and(|listed| self.types.size(listed).is_none()) {
                return fail!(span, "`_Generic` chooses only among types of a fixed size");
            }
            let is_repeated = !seen.insert(listed);
            let choice = match listed {
                None => &mut default,
                Some(listed) if self.composite(ty, listed).is_some() => &mut matching,
                Some(_) => &mut None,
            };
            if choice.replace(result).is_some() || is_repeated {
                return fail!(span, "`_Generic` has two results for one type");
            }
        }
        let Some(chosen) = matching.or(default) else {
            return fail!(span, "`_Generic` has no result for {}", self.types.quote(ty));
        };
        for &(_, other) in associations.iter().filter(|&&(_, result)| result != chosen) {
            self.unevaluated(|this| this.expression(other))?;
        }
        self.expression(chosen)
    }
}
