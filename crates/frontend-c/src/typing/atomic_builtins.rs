//! The `__atomic` builtins, and the older `__sync` ones.

use altitude_base::{Intrinsic, Span, UnOp, counted};
use altitude_hir::StmtId;

use super::Value;
use crate::report::{Checked, fail};
use crate::syntax::ast::{BinaryOp, ExprId};
use crate::translator::Translator;
use crate::types::{Int, Ty};

const OPERATORS: [(&str, BinaryOp); 6] = [
    ("add", BinaryOp::Add),
    ("sub", BinaryOp::Sub),
    ("and", BinaryOp::BitAnd),
    ("or", BinaryOp::BitOr),
    ("xor", BinaryOp::BitXor),
    ("nand", BinaryOp::BitAnd),
];

/// What a builtin does.
#[derive(Clone, Copy)]
enum Action {
    /// For the processor too, or only for the compiler.
    Fence(bool),
    IsLockFree,
    Load,
    Store,
    Exchange,
    /// What is expected lies behind a pointer.
    CompareExchange,
    /// What is expected is a value. It gives whether it has stored, or else what it has found.
    CompareAndSwap {
        gives_truth: bool,
    },
    TestAndSet,
    Clear,
    Update {
        operator: usize,
        gives_new: bool,
    },
}

/// Each builtin, with its action, the least number of its arguments, and whether its values go by address.
fn builtins() -> impl Iterator<Item = (String, Action, usize, bool)> {
    let plain = [
        ("__atomic_thread_fence", Action::Fence(true), 1, false),
        ("__atomic_signal_fence", Action::Fence(false), 1, false),
        ("__sync_synchronize", Action::Fence(true), 0, false),
        ("__atomic_always_lock_free", Action::IsLockFree, 2, false),
        ("__atomic_is_lock_free", Action::IsLockFree, 2, false),
        ("__atomic_load_n", Action::Load, 2, false),
        ("__atomic_load", Action::Load, 3, true),
        ("__atomic_store_n", Action::Store, 3, false),
        ("__atomic_store", Action::Store, 3, true),
        ("__atomic_exchange_n", Action::Exchange, 3, false),
        ("__atomic_exchange", Action::Exchange, 4, true),
        ("__sync_lock_test_and_set", Action::Exchange, 2, false),
        ("__atomic_compare_exchange_n", Action::CompareExchange, 6, false),
        ("__atomic_compare_exchange", Action::CompareExchange, 6, true),
        ("__sync_bool_compare_and_swap", Action::CompareAndSwap { gives_truth: true }, 3, false),
        ("__sync_val_compare_and_swap", Action::CompareAndSwap { gives_truth: false }, 3, false),
        ("__atomic_test_and_set", Action::TestAndSet, 2, false),
        ("__atomic_clear", Action::Clear, 2, false),
        ("__sync_lock_release", Action::Clear, 1, false),
    ];
    let updates = OPERATORS.iter().enumerate().flat_map(|(operator, (name, _))| {
        let update = |gives_new| Action::Update { operator, gives_new };
        [
            (format!("__atomic_fetch_{name}"), update(false), 3, false),
            (format!("__atomic_{name}_fetch"), update(true), 3, false),
            (format!("__sync_fetch_and_{name}"), update(false), 2, false),
            (format!("__sync_{name}_and_fetch"), update(true), 2, false),
        ]
    });
    plain
        .into_iter()
        .map(|(name, action, count, by_address)| (name.into(), action, count, by_address))
        .chain(updates)
}

pub(super) fn names() -> impl Iterator<Item = String> {
    builtins().map(|(name, ..)| name)
}

impl Translator<'_> {
    /// The call of `name`, if it is one of them. A name may end in the size of the object.
    pub(super) fn atomic_builtin(
        &mut self,
        name: &str,
        args: &[ExprId],
        span: Span,
    ) -> Checked<Option<Value>> {
        let sized = name
            .rsplit_once('_')
            .and_then(|(stem, size)| Some((stem, Int::sized(size.parse().ok()?, false)?)));
        let spellings = sized
            .map_or([name.into(), name.into()], |(stem, _)| [format!("{stem}_n"), stem.to_owned()]);
        let found =
            spellings.iter().find_map(|spelling| builtins().find(|(known, ..)| known == spelling));
        let Some((_, action, count, by_address)) = found else { return Ok(None) };
        if args.len() < count {
            return fail!(span, "this builtin takes {}", counted(count, "argument"));
        }
        let (mut steps, mut values) = (Vec::new(), Vec::new());
        for &arg in args {
            let value = self.rvalue(arg)?;
            values.push(self.keep(value, &mut steps));
        }
        let result = match action {
            Action::Fence(true) => self.intrinsic(Intrinsic::Fence, &[], span),
            Action::Fence(false) => self.intrinsic(Intrinsic::Barrier, &[], span),
            Action::IsLockFree => {
                let is_word = matches!(self.known_integer(values[0]), Some(1 | 2 | 4 | 8));
                if self.known_integer(values[0]).is_some() {
                    return Ok(Some(self.integer(is_word.into(), Int::Bool, span)));
                }
                self.call_library("__atomic_is_lock_free", Int::Bool.into(), &values, span)?
            }
            _ => {
                let is_flag = matches!(action, Action::TestAndSet) || name == "__atomic_clear";
                let forced = sized.map(|(_, int)| int).or(is_flag.then_some(Int::UnsignedChar));
                let pointer = self.atomic_pointer(values[0], forced)?;
                self.atomic_action(action, by_address, pointer, &values[1..], &mut steps)?
            }
        };
        Ok(Some(self.after(steps, Value { span, ..result })))
    }

    /// `pointer` as one to the object, whose type may be `forced`.
    fn atomic_pointer(&mut self, pointer: Value, forced: Option<Int>) -> Checked<Value> {
        let target = self.follow(pointer, pointer.span)?.ty;
        let ty = forced.map_or(target.unqualified(), Ty::from);
        if self.types.size(ty).is_none_or(|size| size == 0) || self.types.array(ty).is_some() {
            return fail!(pointer.span, "{} cannot be accessed atomically", self.types.quote(ty));
        }
        let plain = self.pointer_to(ty);
        self.convert(pointer, plain)
    }

    fn atomic_action(
        &mut self,
        action: Action,
        by_address: bool,
        pointer: Value,
        args: &[Value],
        steps: &mut Vec<StmtId>,
    ) -> Checked<Value> {
        let (ty, span) = (self.types.target(pointer.ty).expect("it is a pointer"), pointer.span);
        let object_at = |this: &mut Self, address: Value| {
            this.follow(address, span)?;
            let address = this.convert(address, pointer.ty)?;
            this.follow(address, span)
        };
        let mut value = |this: &mut Self, position: usize| {
            let value = if by_address {
                object_at(this, args[position])?
            } else {
                this.cast(args[position], ty, span)?
            };
            Checked::Ok(this.save(Value::new(value.expr, ty, span), steps))
        };
        let (found, destination) = match action {
            Action::Load => (self.atomic_load(pointer)?, args[0]),
            Action::Exchange => {
                let value = value(self, 0)?;
                (self.atomic_exchange(pointer, value)?, args[usize::from(by_address)])
            }
            Action::Store | Action::Clear => {
                let value = match action {
                    Action::Store => value(self, 0)?,
                    _ => self.build(ty, span, |b| {
                        b.zero(b.types().target(b.ty(pointer.expr)).expect("it is a pointer"))
                    }),
                };
                let store = self.atomic_store(pointer, value)?;
                return self.cast(store, Ty::void(), span);
            }
            Action::TestAndSet => {
                let one = self.integer(1, ty, span);
                let old = self.atomic_exchange(pointer, one)?;
                return self.convert(old, Int::Bool.into());
            }
            Action::CompareExchange => {
                let (expected, value) = (object_at(self, args[0])?, value(self, 1)?);
                return self.compare_exchange(pointer, expected, value);
            }
            Action::CompareAndSwap { gives_truth } => {
                let (expected, value) = (value(self, 0)?, value(self, 1)?);
                let is_stored = self.compare_exchange(pointer, expected, value)?;
                let is_stored = self.save(is_stored, steps);
                return Ok(if gives_truth { is_stored } else { expected });
            }
            Action::Update { operator, gives_new } => {
                return Ok(self.fetch_and_operate(pointer, OPERATORS[operator], args[0], steps)?
                    [usize::from(gives_new)]);
            }
            Action::Fence(_) | Action::IsLockFree => unreachable!("they access no object"),
        };
        if !by_address {
            return Ok(found);
        }
        let destination = object_at(self, destination)?;
        let store = self.store(destination, found, span)?;
        self.cast(store, Ty::void(), span)
    }

    /// What the object holds before and after the operation. A pointer counts in bytes here.
    fn fetch_and_operate(
        &mut self,
        pointer: Value,
        (name, op): (&str, BinaryOp),
        operand: Value,
        steps: &mut Vec<StmtId>,
    ) -> Checked<[Value; 2]> {
        let (ty, span) = (self.types.target(pointer.ty).expect("it is a pointer"), pointer.span);
        let is_number = self.types.is_integer(ty) || self.types.target(ty).is_some();
        let Some(int) =
            self.types.size(ty).and_then(|size| Int::sized(size, false)).filter(|_| is_number)
        else {
            return fail!(span, "this builtin works on integers and pointers");
        };
        let (pointer, operand) =
            (self.atomic_pointer(pointer, Some(int))?, self.cast(operand, int.into(), span)?);
        let operand = self.keep(operand, steps);
        let addend = self.addend(int.into(), op, operand)?;
        let change = |this: &mut Self, old| {
            let new = this.binary(op, old, operand, span)?;
            let new = if name == "nand" { this.invert(UnOp::Not, new, span)? } else { new };
            this.convert(new, int.into())
        };
        let [old, new] = self.atomic_update(pointer, addend, change, steps)?;
        Ok([self.convert(old, ty)?, self.convert(new, ty)?])
    }
}
