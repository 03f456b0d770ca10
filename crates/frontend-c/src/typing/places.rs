//! Lvalues: names, `*p`, `a[i]`, `s.m`, and taking their addresses.

use altitude_base::{Access, Diagnostic, Intrinsic, Span, Symbol, Type};
use altitude_hir::{Expr, ExprId, StmtId};

use super::{Category, Value};
use crate::report::{Checked, Failure, fail, unsupported};
use crate::scopes::Meaning;
use crate::syntax::ast::{Designator, Encoding, Ident, Qualifiers, TypeName, Word};
use crate::translator::{Evaluation, Translator};
use crate::types::{Int, Member, Ty};

impl Translator<'_> {
    pub(crate) fn lvalue(&mut self, place: Expr, ty: Ty, span: Span) -> Value {
        let hir = self.types.hir(ty);
        let is_volatile =
            ty.qualifiers.has(Qualifiers::VOLATILE) && self.b.types().repr(hir).is_some();
        let access = if is_volatile { Access::Volatile } else { Access::Plain };
        Value {
            category: Category::Lvalue,
            ..Value::new(self.b.function_mut().add_place(place, hir, access, span), ty, span)
        }
    }

    pub(crate) fn name(&mut self, name: Ident, span: Span) -> Checked<Value> {
        let Some(meaning) = self.scopes.meaning(name) else { return self.undeclared(name, span) };
        Ok(match meaning {
            Meaning::Local { variable, ty, .. } if self.types.is_variable_array(ty) => {
                let storage = self.b.at(span).var(variable);
                self.lvalue(Expr::Deref(storage), ty, span)
            }
            Meaning::Local { variable, ty, is_register } => {
                let category = if is_register { Category::Register } else { Category::Lvalue };
                Value { category, ..self.lvalue(Expr::Var(variable), ty, span) }
            }
            Meaning::Entity(id, ty) => {
                // A name that is not evaluated is no use of the entity, which then needs no symbol.
                let symbol =
                    self.is_evaluated().then(|| self.entities.symbol(id, &self.types, &mut self.b));
                let value = self.designator(symbol.transpose()?, ty, span);
                if self.entities.is_alias(id) { self.hidden_from_passes(value)? } else { value }
            }
            Meaning::Parameter(ty) => self.lvalue(Expr::Previous, ty, span),
            Meaning::Enumerator(value, ty) => self.node(Expr::Const(value), ty, span),
            Meaning::Typedef(_) => {
                return fail!(span, "`{}` is a type, not a value", self.spelling(name));
            }
            Meaning::Invalid => return Err(Failure(None)),
        })
    }

    /// The object or function `value`, reached through a pointer that passes know nothing of. They
    /// take two symbols to be two things, which an alias and its target are not.
    fn hidden_from_passes(&mut self, value: Value) -> Checked<Value> {
        if self.evaluation() != Evaluation::RunTime {
            return Ok(value);
        }
        let address = self.address_of(value, value.span)?;
        let hidden = Expr::Intrinsic(Box::new(Intrinsic::Opaque(Type::Ptr)), [address.expr].into());
        let hidden = self.node(hidden, address.ty, value.span);
        self.follow(hidden, value.span)
    }

    /// The function designator or the lvalue that names `symbol`, if there is one.
    pub(super) fn designator(&mut self, symbol: Option<Symbol>, ty: Ty, span: Span) -> Value {
        let expr = match symbol {
            Some(Symbol::Function(function)) => Expr::Function(function),
            Some(Symbol::Global(global)) => Expr::Global(global),
            None => Expr::Previous,
        };
        if !self.types.is_function(ty) {
            return self.lvalue(expr, ty, span);
        }
        let pointer = self.pointer_to(ty);
        Value { ty, ..self.node(expr, pointer, span) }
    }

    /// `__func__`
    pub(super) fn function_name(&mut self, span: Span) -> Value {
        let function = self.body.as_ref().map(|body| body.name().clone()).unwrap_or_default();
        let value = self.string_literal(Encoding::Bytes, function.as_bytes(), span);
        Value { ty: value.ty.with(Qualifiers::CONST), ..value }
    }

    fn undeclared(&mut self, name: Ident, span: Span) -> Checked<Value> {
        let spelling = self.spelling(name);
        if matches!(&**spelling, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") {
            return Ok(self.function_name(span));
        }
        let known = self.scopes.spellings().filter(|_| self.report.is_listening());
        let error = Diagnostic::error(span, format!("`{spelling}` is not declared"))
            .suggesting(spelling, known);
        self.scopes.rebind(Word { ident: name, span }, Meaning::Invalid);
        Err(error.into())
    }

    /// `*pointer`
    pub(crate) fn follow(&mut self, pointer: Value, span: Span) -> Checked<Value> {
        let Some(target) = self.types.target(pointer.ty) else {
            return fail!(pointer.span, "this is {}, not a pointer", self.types.quote(pointer.ty));
        };
        Ok(match self.types.function(target) {
            Some(_) => Value::new(pointer.expr, target, span),
            None => self.lvalue(Expr::Deref(pointer.expr), target, span),
        })
    }

    /// `&value`
    pub(crate) fn address_of(&mut self, value: Value, span: Span) -> Checked<Value> {
        match value.category {
            _ if self.types.is_function(value.ty) => self.load(Value { span, ..value }),
            _ if value.bits.is_some_and(|bits| bits.is_reversed) => {
                fail!(span, "an integer in a big-endian record has no address")
            }
            _ if value.bits.is_some() => fail!(span, "a bit-field has no address"),
            Category::Register => fail!(span, "a `register` variable has no address"),
            Category::Rvalue => fail!(span, "this has no address, since it is not an object"),
            Category::Lvalue => Ok(self.address(Value { span, ..value })),
        }
    }

    pub(crate) fn address(&mut self, place: Value) -> Value {
        let ty = self.pointer_to(place.ty);
        self.node(Expr::AddressOf(place.expr), ty, place.span)
    }

    /// `a[i]`, or `i[a]`. An array is subscripted as it is, without becoming a pointer.
    pub(super) fn subscript(&mut self, left: Value, right: Value, span: Span) -> Checked<Value> {
        let (base, index) =
            if self.types.is_integer(left.ty) { (right, left) } else { (left, right) };
        let base = if self.types.elements(base.ty).is_some() { base } else { self.load(base)? };
        let index = self.load(index)?;
        self.element(base, index, span)
    }

    /// Element `index` of an array or a vector, or of those that a pointer points among.
    pub(crate) fn element(&mut self, base: Value, index: Value, span: Span) -> Checked<Value> {
        if let Some((lane, _)) = self.types.vector(base.ty) {
            let first = self.first_lane(base, lane);
            return self.element(first, index, span);
        }
        let element =
            self.types.array(base.ty).map(|(element, _)| element).or(self.types.target(base.ty));
        let Some(element) = element else {
            return fail!(
                span,
                "only an array or a pointer has elements, and this is {}",
                self.types.quote(base.ty)
            );
        };
        if element.is(Ty::void()) || self.types.is_function(element) {
            // GNU C gives these a size of one.
            let bytes = self.pointer_to(Int::Char.into());
            let bytes = self.convert(base, bytes)?;
            let byte = self.element(bytes, index, span)?;
            let address = self.address(byte);
            let address = self.convert(address, base.ty)?;
            return Ok(self.lvalue(Expr::Deref(address.expr), element, span));
        }
        self.check_stride(element, span)?;
        let subscripts = Box::new([self.index(index)?]);
        Ok(self.lvalue(Expr::Index { base: base.expr, subscripts }, element, span))
    }

    pub(super) fn check_stride(&self, element: Ty, span: Span) -> Checked<()> {
        if !self.types.is_complete(element) {
            return fail!(
                span,
                "this needs the size of {}, which is not known here",
                self.types.quote(element)
            );
        }
        if self.b.types().width(self.types.hir(element)).is_none() && self.is_evaluated() {
            return unsupported(span, "the size of an array whose length was never evaluated");
        }
        Ok(())
    }

    /// `value` as a signed integer, which is what HIR takes a subscript for.
    fn index(&mut self, value: Value) -> Checked<ExprId> {
        let Some(int) = self.types.int(value.ty) else {
            return fail!(
                value.span,
                "a subscript must be an integer, not {}",
                self.types.quote(value.ty)
            );
        };
        let to = match int.promoted() {
            Int::Unsigned | Int::Wide | Int::UnsignedWide => Int::Long,
            fitting => fitting,
        };
        Ok(self.convert(value, to.into())?.expr)
    }

    pub(super) fn member_access(
        &mut self,
        record: Value,
        name: Word,
        span: Span,
    ) -> Checked<Value> {
        let path = self.find_member(record.ty, name)?;
        Ok(path.into_iter().fold(record, |record, (_, member)| self.field(record, member, span)))
    }

    pub(crate) fn find_member(&self, ty: Ty, name: Word) -> Checked<Vec<(usize, Member)>> {
        if let Some(path) = self.types.member_path(ty, name.ident) {
            return Ok(path);
        }
        let spelling = self.spelling(name.ident);
        let message = format!("{} has no member `{spelling}`", self.types.quote(ty));
        let error = Diagnostic::error(name.span, message);
        if self.types.target(ty).is_some_and(|target| self.types.record(target).is_some()) {
            return Err(error.with_help("a pointer takes `->`").into());
        }
        let record = self.types.record(ty).unwrap_or_default();
        let members = record.by_name.keys().map(|&member| &**self.spelling(member));
        Err(error.suggesting(spelling, members).into())
    }

    pub(crate) fn field(&mut self, record: Value, member: Member, span: Span) -> Value {
        let ty = member.ty.with(record.ty.qualifiers);
        if member.bits.is_some() {
            return Value { ty, bits: member.bits, span, ..record };
        }
        let field =
            self.lvalue(Expr::Field { record: record.expr, field: member.field as u32 }, ty, span);
        Value { category: record.category, ..field }
    }

    /// The place `value`, in a form that can be used many times once `steps` have run. It stays
    /// put even if what it was found from changes.
    pub(crate) fn pin(&mut self, value: Value, steps: &mut Vec<StmtId>) -> Value {
        if !self.b.function().expr(value.expr).is_place() {
            return self.save(value, steps);
        }
        let address = self.build(value.ty, value.span, |b| b.address_of(value.expr));
        let address = self.save(address, steps);
        Value { expr: self.b.deref(address.expr), ..value }
    }

    pub(super) fn offset_of(
        &mut self,
        ty: TypeName,
        path: &[Designator],
        span: Span,
    ) -> Checked<Value> {
        let ty = self.type_name(ty)?;
        let (pointer, zero) = (self.pointer_to(ty), self.integer(0, Int::Long, span));
        let null = self.convert(zero, pointer)?;
        let mut place = self.follow(null, span)?;
        for &designator in path {
            place = match designator {
                Designator::Member(name) => self.member_access(place, name, span)?,
                Designator::Index(index, _) => {
                    let index = self.expression(index)?;
                    self.subscript(place, index, span)?
                }
            };
        }
        if let Some(bits) = place.bits.filter(|bits| bits.is_reversed) {
            place = self.chunk(place, bits.first_chunk);
        }
        let address = self.address_of(place, span)?;
        let offset = self.convert(address, Ty::size())?;
        Ok(self.known_integer(offset).map_or(offset, |bytes| self.integer(bytes, Ty::size(), span)))
    }
}
