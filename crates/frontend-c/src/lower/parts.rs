//! Values that HIR holds in records: taking them apart, putting them together, and reading their
//! bytes as another type.

use altitude_base::{Scalar, Span, Type};
use altitude_hir::{Expr, ExprId, Stmt, StmtId, TypeId};

use crate::constant::Known;
use crate::report::Checked;
use crate::translator::Translator;
use crate::types::{Int, Ty};
use crate::typing::{Category, Value};

impl Translator<'_> {
    /// An object of type `ty` that holds nothing yet.
    pub(crate) fn temporary(&mut self, ty: Ty, span: Span) -> Value {
        let variable = self.b.at(span).temporary(self.types.hir(ty));
        self.node(Expr::Var(variable), ty.unqualified(), span)
    }

    /// Adds to `steps` the assignment of `value`, which has the type of `target`.
    pub(crate) fn set(
        &mut self,
        target: Value,
        value: Value,
        steps: &mut Vec<StmtId>,
    ) -> Checked<()> {
        let store = self.store(target, value, value.span)?;
        steps.push(self.discard(store));
        Ok(())
    }

    /// The constant of type `ty` that is `known`.
    pub(crate) fn constant(&mut self, known: Known, ty: Ty, span: Span) -> Value {
        let (part, bits) = match (&known, self.b.types().repr(self.types.hir(ty))) {
            (&Known::Bits(bits), Some(repr)) => {
                return self.node(Expr::Const(Scalar::from_bits(repr, bits as u64)), ty, span);
            }
            (&Known::Bits(bits), None) if self.types.is_wide(ty) => {
                return self.wide_constant(bits as i128, ty, span);
            }
            (&Known::Bits(bits), None) => (Int::UnsignedLong.into(), [bits, bits >> 64].into()),
            (Known::Parts(parts), _) => {
                (self.types.parts(ty).expect("it has parts").0, parts.clone())
            }
        };
        let parts: Vec<_> =
            bits.iter().map(|&bits| self.constant(Known::Bits(bits), part, span)).collect();
        let value = self.put_together(ty, &parts, span);
        self.unusual_constants.insert(value.expr, known);
        value
    }

    /// `value` in a form that can be used many times once `steps` have run, and that is still
    /// known if it is a constant.
    pub(crate) fn keep(&mut self, value: Value, steps: &mut Vec<StmtId>) -> Value {
        match self.known(value) {
            Some(known) if !self.types.is_held_in_record(value.ty) => {
                self.constant(known, value.ty, value.span)
            }
            known => {
                let kept = self.save(value, steps);
                self.unusual_constants.extend(known.map(|known| (kept.expr, known)));
                kept
            }
        }
    }

    /// What `work` computes from `operands`, after the steps that it adds. If all are constants,
    /// those steps only [`keep`](Self::keep) others, and a result that is known needs none of them.
    pub(crate) fn computing(
        &mut self,
        operands: &[Value],
        work: impl FnOnce(&mut Self, &mut Vec<StmtId>) -> Checked<Value>,
    ) -> Checked<Value> {
        let mut steps = Vec::new();
        let result = work(self, &mut steps)?;
        let are_constants = operands.iter().all(|&operand| self.known(operand).is_some());
        Ok(match are_constants.then(|| self.known(result)).flatten() {
            Some(known) => self.constant(known, result.ty, result.span),
            None => self.after(steps, result),
        })
    }

    /// `test ? then : otherwise`. If the test is a constant, only one of the two is built.
    pub(crate) fn select(
        &mut self,
        test: Value,
        then: impl FnOnce(&mut Self) -> Checked<Value>,
        otherwise: impl FnOnce(&mut Self) -> Checked<Value>,
    ) -> Checked<Value> {
        let holds = self.convert(test, Int::Bool.into())?;
        match self.known_bits(holds) {
            Some(0) => otherwise(self),
            Some(_) => then(self),
            None => {
                let (then, otherwise) = (then(self)?, otherwise(self)?.expr);
                Ok(self.node(
                    Expr::Conditional { test: holds.expr, then: then.expr, otherwise },
                    then.ty,
                    test.span,
                ))
            }
        }
    }

    /// The parts of a complex number or the lanes of a vector, each of which can be used many times.
    pub(crate) fn take_apart(&mut self, value: Value, steps: &mut Vec<StmtId>) -> Vec<Value> {
        let (ty, count) = self.types.parts(value.ty).expect("it has parts");
        if let Some(Known::Parts(parts)) = self.known(value) {
            let part = |&bits| {
                let part = self.constant(Known::Bits(bits), ty, value.span);
                self.keep(part, steps)
            };
            return parts.iter().map(part).collect();
        }
        let whole = self.save(value, steps);
        let part =
            |position| Value { category: Category::Rvalue, ..self.part(whole, ty, position) };
        (0..count).map(part).collect()
    }

    /// The complex number or the vector of type `ty` that has `parts`.
    pub(crate) fn assemble(&mut self, ty: Ty, parts: &[Value], span: Span) -> Checked<Value> {
        let (part, _) = self.types.parts(ty).expect("it has parts");
        let parts: Vec<_> =
            parts.iter().map(|&value| self.convert(value, part)).collect::<Checked<_>>()?;
        Ok(match parts.iter().map(|&part| self.known_bits(part)).collect() {
            Some(bits) => self.constant(Known::Parts(bits), ty, span),
            None => self.put_together(ty, &parts, span),
        })
    }

    fn put_together(&mut self, ty: Ty, parts: &[Value], span: Span) -> Value {
        let whole = self.temporary(ty, span);
        let fill = |(position, value): (u64, &Value)| {
            let target = self.part(whole, value.ty, position);
            let store = self.b.assign(target.expr, value.expr);
            self.b.stmt(Stmt::Expr(store))
        };
        let steps = (0..).zip(parts).map(fill).collect();
        self.after(steps, whole)
    }

    /// Element `position` of the object `whole`, taken as an array of `ty`.
    pub(crate) fn part(&mut self, whole: Value, ty: Ty, position: u64) -> Value {
        let (ty, span) = (ty.with(whole.ty.qualifiers), whole.span);
        if self.types.complex(whole.ty).is_some_and(|part| part.is(ty)) {
            return self.lvalue(
                Expr::Field { record: whole.expr, field: position as u32 },
                ty,
                span,
            );
        }
        let (first, index) = (
            self.pointer_into(whole.expr, self.types.hir(ty)),
            self.integer(position.into(), Int::Int, span),
        );
        self.lvalue(Expr::Index { base: first, subscripts: [index.expr].into() }, ty, span)
    }

    /// The address of `place`, as that of a `ty`.
    pub(crate) fn pointer_into(&mut self, place: ExprId, ty: TypeId) -> ExprId {
        let (address, pointer) = (self.b.address_of(place), self.b.types_mut().pointer(ty));
        self.b.convert(address, pointer)
    }

    /// The bytes of `value` as those of a `ty`, which is no larger.
    fn pun(&mut self, value: Value, ty: TypeId) -> ExprId {
        let mut steps = Vec::new();
        let object = self.save(value, &mut steps);
        let pointer = self.pointer_into(object.expr, ty);
        let read = self.b.deref(pointer);
        self.after(steps, Value { expr: read, ..value }).expr
    }

    /// The bytes of `value` as those of a `to`: numbers or vectors of the same size.
    pub(crate) fn reinterpret(&mut self, value: Value, to: Ty) -> Value {
        let parts = self.types.parts(to).map(|(_, count)| count);
        let Some((known, size)) = self.known(value).zip(self.types.size(to)) else {
            return Value::new(self.pun(value, self.types.hir(to)), to, value.span);
        };
        self.constant(Known::from_bytes(&known.to_bytes(size), parts), to, value.span)
    }

    /// The bits of `value` as a `carrier`, which has its size.
    pub(crate) fn carried_as(&mut self, value: Value, carrier: Type) -> ExprId {
        self.carry(value, self.b.types().plain(carrier))
    }

    /// The value of type `ty` that has the bits of `carrier`.
    pub(crate) fn carried_by(&mut self, carrier: ExprId, ty: Ty, span: Span) -> Value {
        let ty = ty.unqualified();
        Value::new(self.carry(Value::new(carrier, ty, span), self.types.hir(ty)), ty, span)
    }

    fn carry(&mut self, value: Value, to: TypeId) -> ExprId {
        let class = |ty| {
            self.b
                .types()
                .repr(ty)
                .map(|repr| if repr.is_integer() || repr == Type::Bool { Type::Ptr } else { repr })
        };
        let (from, target) = (class(self.b.ty(value.expr)), class(to));
        if from.is_some() && from == target {
            self.b.at(value.span).convert(value.expr, to)
        } else {
            self.pun(value, to)
        }
    }
}
