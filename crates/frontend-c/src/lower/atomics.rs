//! Atomic accesses to objects of any type. Every memory order is served by the strongest.
//!
//! An object of 1, 2, 4 or 8 bytes is accessed as an integer. Any other goes to libatomic, which the
//! program must be linked with, as for GCC.

use altitude_base::{Access, Comparison, Intrinsic, Type, UnOp};
use altitude_hir::{Expr, ExprId, Stmt, StmtId};

use crate::report::Checked;
use crate::syntax::ast::BinaryOp;
use crate::translator::Translator;
use crate::types::{Int, Ty};
use crate::typing::Value;

/// `__ATOMIC_SEQ_CST`
const SEQUENTIALLY_CONSISTENT: i128 = 5;

/// Each method takes a `pointer` to the object, and values that have the object's type.
impl Translator<'_> {
    /// The type of the object, and the integer type that covers it if there is one.
    fn atomic_type(&self, pointer: Value) -> (Ty, Option<Type>) {
        let ty = self.types.target(pointer.ty).expect("it is a pointer").unqualified();
        let words = [Type::I8, Type::I16, Type::I32, Type::I64];
        (ty, words.into_iter().find(|word| self.types.size(ty) == Some(word.size().into())))
    }

    fn atomic_place(&mut self, pointer: Value, word: Type) -> ExprId {
        let b = self.b.at(pointer.span);
        let address = b.convert(pointer.expr, b.types().plain_pointer(word));
        let place = b.deref(address);
        b.with_access(place, Access::Atomic)
    }

    pub(crate) fn atomic_load(&mut self, pointer: Value) -> Checked<Value> {
        let (ty, Some(word)) = self.atomic_type(pointer) else {
            return self.fetch_by_library("load", pointer, None);
        };
        let place = self.atomic_place(pointer, word);
        Ok(self.carried_by(place, ty, pointer.span))
    }

    /// Stores `value`, and gives it.
    pub(crate) fn atomic_store(&mut self, pointer: Value, value: Value) -> Checked<Value> {
        let mut steps = Vec::new();
        let (pointer, value) = (self.once(pointer, &mut steps), self.save(value, &mut steps));
        let store = match self.atomic_type(pointer) {
            (_, Some(word)) => {
                let (place, bits) =
                    (self.atomic_place(pointer, word), self.carried_as(value, word));
                self.build(Ty::void(), value.span, |b| b.assign(place, bits))
            }
            (_, None) => self.call_libatomic("store", Ty::void(), pointer, &[value], 1)?,
        };
        steps.push(self.discard(store));
        Ok(self.after(steps, value))
    }

    /// Stores `value`, and gives what was there.
    pub(crate) fn atomic_exchange(&mut self, pointer: Value, value: Value) -> Checked<Value> {
        match self.atomic_type(pointer) {
            (_, Some(word)) => {
                Ok(self.atomic_operation(Intrinsic::AtomicExchange(word), pointer, &[value]))
            }
            (_, None) => self.fetch_by_library("exchange", pointer, Some(value)),
        }
    }

    fn atomic_operation(&mut self, what: Intrinsic, pointer: Value, values: &[Value]) -> Value {
        let word = what.result_type().expect("it gives what was there");
        let values: Vec<_> = values.iter().map(|&value| self.carried_as(value, word)).collect();
        let old = self.b.at(pointer.span).intrinsic(what, [pointer.expr].into_iter().chain(values));
        self.carried_by(old, self.atomic_type(pointer).0, pointer.span)
    }

    /// Stores `value` if the object has the bits of the place `expected`, and else copies the object
    /// there. Tells whether it has stored. Each of the three must be usable many times.
    pub(crate) fn compare_exchange(
        &mut self,
        pointer: Value,
        expected: Value,
        value: Value,
    ) -> Checked<Value> {
        let (span, bool) = (pointer.span, Int::Bool.into());
        let (_, Some(word)) = self.atomic_type(pointer) else {
            return self.call_libatomic("compare_exchange", bool, pointer, &[expected, value], 2);
        };
        let mut steps = Vec::new();
        let hoped = self.save(Value::new(expected.expr, value.ty, span), &mut steps);
        let found =
            self.atomic_operation(Intrinsic::CompareExchange(word), pointer, &[hoped, value]);
        let found = self.save(found, &mut steps);
        let [hoped_bits, found_bits] = [hoped, found].map(|value| self.carried_as(value, word));
        let is_stored =
            self.build(bool, span, |b| b.compare(Comparison::Eq, hoped_bits, found_bits));
        let is_stored = self.save(is_stored, &mut steps);
        let b = self.b.at(span);
        let (test, report) =
            (b.unary(UnOp::Not, is_stored.expr), b.assign(expected.expr, found.expr));
        let then = b.stmt(Stmt::Expr(report));
        steps.push(b.stmt(Stmt::If { test, then, otherwise: None }));
        Ok(self.after(steps, is_stored))
    }

    /// Replaces the object by what `change` makes of it, and gives what it held before and after.
    /// If the change is to add an integer, that is the `addend`. The pointer must be usable many times.
    pub(crate) fn atomic_update(
        &mut self,
        pointer: Value,
        addend: Option<Value>,
        change: impl FnOnce(&mut Self, Value) -> Checked<Value>,
        steps: &mut Vec<StmtId>,
    ) -> Checked<[Value; 2]> {
        let ((ty, word), span) = (self.atomic_type(pointer), pointer.span);
        if let Some((word, addend)) = word.zip(addend) {
            let addend = self.convert(addend, ty)?;
            let addend = self.keep(addend, steps);
            let old = self.atomic_operation(Intrinsic::AtomicAdd(word), pointer, &[addend]);
            let old = self.save(old, steps);
            // Atomic arithmetic wraps, so the sum is worked out again without a sign.
            let unsigned = Int::sized(word.size().into(), false).expect("a word has such a type");
            let (before, addend) =
                (self.convert(old, unsigned.into())?, self.convert(addend, unsigned.into())?);
            let sum = self.binary(BinaryOp::Add, before, addend, span)?;
            return Ok([old, self.convert(sum, ty)?]);
        }
        // Another thread may get in between the load and the store, and then all is done again.
        let (old, new, mut attempt) =
            (self.temporary(ty, span), self.temporary(ty, span), Vec::new());
        let first = self.atomic_load(pointer)?;
        self.set(old, first, steps)?;
        let changed = change(self, old)?;
        self.set(new, changed, &mut attempt)?;
        let is_stored = self.compare_exchange(pointer, old, new)?;
        let (body, test) = (self.block(attempt, span), self.b.unary(UnOp::Not, is_stored.expr));
        steps.push(self.b.stmt(Stmt::DoWhile { body, test }));
        Ok([old, new])
    }

    /// What `operand` adds to an object of type `ty` in `object op= operand`, if it is an addition
    /// of integers. The operand must be usable many times.
    pub(crate) fn addend(
        &mut self,
        ty: Ty,
        op: BinaryOp,
        operand: Value,
    ) -> Checked<Option<Value>> {
        let are_integers =
            self.types.is_integer(ty) && !ty.is(Int::Bool) && self.types.is_integer(operand.ty);
        if !are_integers || !matches!(op, BinaryOp::Add | BinaryOp::Sub) {
            return Ok(None);
        }
        let amount = self.convert(operand, Int::UnsignedLong.into())?;
        Ok(Some(match op {
            BinaryOp::Sub => self.node(Expr::Unary(UnOp::Neg, amount.expr), amount.ty, amount.span),
            _ => amount,
        }))
    }

    /// What the function `name` of libatomic finds in the object, when it is given `value` or none.
    fn fetch_by_library(
        &mut self,
        name: &str,
        pointer: Value,
        value: Option<Value>,
    ) -> Checked<Value> {
        let (mut steps, result) =
            (Vec::new(), self.temporary(self.atomic_type(pointer).0, pointer.span));
        let objects = Vec::from_iter(
            value.map(|value| self.save(value, &mut steps)).into_iter().chain([result]),
        );
        let call = self.call_libatomic(name, Ty::void(), pointer, &objects, 1)?;
        steps.push(self.discard(call));
        Ok(self.after(steps, result))
    }

    /// Calls `__atomic_name(size, pointer, &objects…, orders…)`.
    fn call_libatomic(
        &mut self,
        name: &str,
        result: Ty,
        pointer: Value,
        objects: &[Value],
        orders: usize,
    ) -> Checked<Value> {
        let span = pointer.span;
        let mut args = vec![self.size_of(self.atomic_type(pointer).0, span)?, pointer];
        args.extend(objects.iter().map(|&object| self.address(object)));
        args.extend(vec![self.integer(SEQUENTIALLY_CONSISTENT, Int::Int, span); orders]);
        self.call_library(&format!("__atomic_{name}"), result, &args, span)
    }
}
