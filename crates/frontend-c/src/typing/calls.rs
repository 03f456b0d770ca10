//! Calls, and the arguments of variadic functions.

use altitude_base::{Intrinsic, Span, Type, counted};
use altitude_hir::{Expr, TypeKind};

use super::{Attributes, Value};
use crate::entities::EntityId;
use crate::report::{Checked, fail, unsupported};
use crate::scopes::Meaning;
use crate::syntax::ast::{self, TypeName, Word};
use crate::translator::Translator;
use crate::types::{FunctionType, Kind, Ty};

/// A larger aggregate is passed in memory, whatever it holds.
const LARGEST_IN_REGISTERS: u64 = 16;

impl Translator<'_> {
    pub(super) fn call(
        &mut self,
        callee: ast::ExprId,
        args: &[ast::ExprId],
        span: Span,
    ) -> Checked<Value> {
        if let (ast::Expr::Name(ident), at) = self.ast.exprs[callee]
            && self.may_be_builtin(ident)
        {
            if let Some(value) = self.builtin(self.spelling(ident), args, span)? {
                return Ok(value);
            }
            self.declare_implicitly(Word { ident, span: at })?;
        }
        let written = callee;
        let template = self
            .entity_named(callee)
            .filter(|&(id, _)| self.is_template(id) && self.is_evaluated());
        let (mut callee, attributes) = match template {
            Some((id, ty)) => {
                let pointer = self.pointer_to(ty);
                (self.placeholder(pointer, span), *self.entities.attributes(id))
            }
            None => self.callee(callee)?,
        };
        let Some(function) =
            self.types.target(callee.ty).and_then(|target| self.types.function(target))
        else {
            return fail!(callee.span, "this is {}, not a function", self.types.quote(callee.ty));
        };
        let values = self.arguments(&function, args, span)?;
        for value in &values {
            self.check_passable(value.ty, value.span)?;
        }
        self.check_passable(function.result, span)?;

        if let Some((id, _)) = template {
            callee = self.instantiate(id, &values, span)?;
        } else if let Some(result) = self.mathematical_operation(written, &values, span)? {
            return Ok(result);
        }
        let mut pointer = callee.expr;
        if function.params.is_none() && template.is_none() {
            // The callee may be variadic, so the call is made as one with no extra arguments.
            let params = values.iter().map(|value| self.types.hir(value.ty)).collect();
            let result = self.types.hir(function.result);
            let ty =
                self.b.types_mut().intern(TypeKind::Function { params, result, variadic: true });
            let ty = self.b.types_mut().pointer(ty);
            pointer = match *self.b.function().expr(pointer) {
                Expr::Function(id) => self.b.at(callee.span).expr(Expr::Function(id), ty),
                _ => self.b.convert(pointer, ty),
            };
        }
        let call = self.build(function.result, span, |b| {
            b.call_pointer(pointer, values.iter().map(|value| value.expr))
        });
        Ok(self.foreseeing(call, attributes))
    }

    /// Whether `name` is undeclared, or is only declared and is one that no call goes to the library for.
    fn may_be_builtin(&self, name: ast::Ident) -> bool {
        match self.scopes.meaning(name) {
            Some(Meaning::Entity(id, ty)) => {
                self.types.is_function(ty)
                    && self.entities.is_only_declared(id)
                    && self.is_expanded_in_line(self.spelling(name), Some(ty))
            }
            meaning => meaning.is_none(),
        }
    }

    /// The function or static object that `id` is the name of, and its type here.
    pub(super) fn entity_named(&self, id: ast::ExprId) -> Option<(EntityId, Ty)> {
        let ast::Expr::Name(name) = self.ast.exprs[id].0 else { return None };
        if let Meaning::Entity(entity, ty) = self.scopes.meaning(name)? {
            Some((entity, ty))
        } else {
            None
        }
    }

    /// A call of the function `name` of the C library or of libgcc, which takes just what it is given.
    pub(crate) fn call_library(
        &mut self,
        name: &str,
        result: Ty,
        args: &[Value],
        span: Span,
    ) -> Checked<Value> {
        let params = Some(args.iter().map(|arg| arg.ty.unqualified()).collect());
        let ty =
            self.intern(Kind::Function(FunctionType { result, params, is_variadic: false }.into()));
        let callee = self.external(name, ty, span)?;
        Ok(self
            .build(result, span, |b| b.call_pointer(callee.expr, args.iter().map(|arg| arg.expr))))
    }

    /// The external function or object `name`, which the program need not have declared.
    pub(super) fn external(&mut self, name: &str, ty: Ty, span: Span) -> Checked<Value> {
        let symbol = self
            .is_evaluated()
            .then(|| self.entities.external(&name.into(), ty, span, &self.types, &mut self.b));
        Ok(self.designator(symbol.transpose()?, ty, span))
    }

    /// The call that `cleanup(function)` asks for, of the variable `object`.
    pub(crate) fn cleanup_call(&mut self, function: ast::ExprId, object: Value) -> Checked<Value> {
        let ((callee, _), address) = (self.callee(function)?, self.address(object));
        let own = self.types.target(callee.ty).and_then(|target| self.types.function(target));
        let Some((result, &[param])) =
            own.as_ref().and_then(|own| Some((own.result, own.params.as_deref()?)))
        else {
            return fail!(
                callee.span,
                "a cleanup must be a function with a prototype of one parameter"
            );
        };
        let address = self.coerce(address, param)?;
        Ok(self.build(result, object.span, |b| b.call_pointer(callee.expr, [address.expr])))
    }

    /// The pointer that a call goes through, and the attributes of the function if it is named.
    /// A call by name may use an inline definition.
    fn callee(&mut self, id: ast::ExprId) -> Checked<(Value, Attributes)> {
        if let Some((entity, ty)) = self.entity_named(id)
            && self.is_evaluated()
        {
            let symbol = self.entities.defining_symbol(entity, &self.types, &mut self.b)?;
            let callee = self.designator(Some(symbol), ty, self.ast.exprs[id].1);
            let attributes = self.types.is_function(ty).then(|| *self.entities.attributes(entity));
            return Ok((self.load(callee)?, attributes.unwrap_or_default()));
        }
        Ok((self.rvalue(id)?, Attributes::default()))
    }

    fn arguments(
        &mut self,
        function: &FunctionType,
        args: &[ast::ExprId],
        span: Span,
    ) -> Checked<Vec<Value>> {
        let (args, pack) = match args.split_last() {
            Some((&last, rest)) if self.is_argument_pack(last) => (rest, self.argument_pack(span)?),
            _ => (args, Vec::new()),
        };
        let params = function.params.as_deref().unwrap_or_default();
        let takes_more = function.params.is_none() || function.is_variadic;
        if args.len() < params.len() || (args.len() + pack.len() > params.len() && !takes_more) {
            let bound = if function.is_variadic { "at least " } else { "" };
            let takes = counted(params.len(), "argument");
            return fail!(span, "this function takes {bound}{takes}, but is given {}", args.len());
        }
        let one = |(position, &arg)| {
            let value = self.rvalue(arg)?;
            let Some(&param) = params.get(position) else {
                if value.ty.is(Ty::void()) {
                    return fail!(value.span, "an argument needs a value, and this is `void`");
                }
                return self.convert(value, self.types.promoted(value.ty));
            };
            let is_transparent =
                self.types.record(param).is_some_and(|record| record.is_transparent.get());
            let union = if is_transparent { self.wrap_in_union(value, param, true)? } else { None };
            union.map_or_else(|| self.coerce(value, param), Ok)
        };
        args.iter().enumerate().map(one).chain(pack.into_iter().map(Ok)).collect()
    }

    fn is_argument_pack(&self, arg: ast::ExprId) -> bool {
        let ast::Expr::Call(callee, _) = self.ast.exprs[arg].0 else { return false };
        matches!(self.ast.exprs[callee].0, ast::Expr::Name(name) if &**self.spelling(name) == "__builtin_va_arg_pack")
    }

    /// Checks that a value of type `ty` can be an argument or a result.
    pub(crate) fn check_passable(&self, ty: Ty, span: Span) -> Checked<()> {
        let types = &self.types;
        if !types.is_complete(ty) && !ty.is(Ty::void()) {
            return fail!(
                span,
                "{} is not defined here, so it cannot be passed or returned",
                types.quote(ty)
            );
        }
        let holds_exotic = types.record(ty).is_some_and(|record| record.has_exotic)
            && types.size(ty) <= Some(LARGEST_IN_REGISTERS);
        // GCC has no register for these, and passes them in memory.
        let is_lone_float = types.vector(ty).is_some_and(|(lane, count)| {
            types.format(lane).is_some_and(|format| count == 1 || format.is_long())
        });
        if (types.is_exotic(ty) || is_lone_float || holds_exotic) && self.is_evaluated() {
            return unsupported(span, format!("passing or returning {} by value", types.quote(ty)));
        }
        Ok(())
    }

    /// A pointer to the record of the `va_list` that `id` is.
    pub(super) fn argument_list(&mut self, id: ast::ExprId) -> Checked<Value> {
        let (list, array) = (self.rvalue(id)?, self.types.va_list(self.b.types_mut()));
        let is_list =
            self.types.target(list.ty).is_some_and(|target| target.is(self.types.innermost(array)));
        if is_list {
            Ok(list)
        } else {
            fail!(list.span, "this is {}, not a `va_list`", self.types.quote(list.ty))
        }
    }

    pub(super) fn next_argument(
        &mut self,
        list: ast::ExprId,
        ty: TypeName,
        span: Span,
    ) -> Checked<Value> {
        let (list, ty) = (self.argument_list(list)?, self.type_name(ty)?.unqualified());
        self.check_passable(ty, span)?;
        let promoted = self.types.promoted(ty);
        let is_value = self.types.is_scalar(ty)
            || self.types.record(ty).is_some()
            || self.types.vector(ty).is_some();
        let Some(param) = self.b.types().param(self.types.hir(promoted)).filter(|_| is_value)
        else {
            return fail!(span, "no argument has the type {}", self.types.quote(ty));
        };
        let is_aggregate = param.ty() == Type::Ptr && self.types.target(ty).is_none();
        let next = Box::new(Intrinsic::VaArg(param));
        if !is_aggregate {
            let value = self.node(Expr::Intrinsic(next, [list.expr].into()), promoted, span);
            return self.convert(value, ty);
        }
        let temporary = self.b.temporary(self.types.hir(ty));
        let value = self.node(Expr::Var(temporary), ty, span);
        let to = self.address(value);
        let fetch = self.node(Expr::Intrinsic(next, [list.expr, to.expr].into()), Ty::void(), span);
        let steps = vec![self.discard(fetch)];
        Ok(self.after(steps, value))
    }
}

/// The arguments, if there are `N` of them.
pub(super) fn exactly<const N: usize>(
    args: &[ast::ExprId],
    span: Span,
) -> Checked<[ast::ExprId; N]> {
    let Ok(args) = args.try_into() else {
        return fail!(span, "this builtin takes {}", counted(N, "argument"));
    };
    Ok(args)
}
