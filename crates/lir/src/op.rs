//! The operations: one operator each, over operands of any type `V`.

use std::sync::Arc;

use altitude_base::{
    Access, BinOp, Comparison, Conversion, Intrinsic, Mode, Purity, Signature, Type, UnOp,
};

/// What an instruction does, without where its result goes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op<V> {
    /// `a`. With a constant address, this is "address of".
    Copy(V),
    /// `op a`.
    Unary(UnOp, V),
    /// `a op b`.
    Binary(BinOp, Mode, V, V),
    /// `a test b`, as a bool, or for vectors as a mask.
    Compare(Comparison, V, V),
    /// `a`, as a value of that type.
    Convert(Conversion, Type, V),
    /// The second operand if the first, a bool, holds; else the third. Between vectors the first
    /// may be a mask instead, which chooses for each bit.
    Select(V, V, V),
    /// `base + index * width`: the address itself.
    Address(Address<V>),
    /// The value of that type at the address.
    Load(Type, Access, Address<V>),
    /// Puts the operand at the address.
    Store(Access, Address<V>, V),
    /// A call.
    Call(Box<Call<V>>),
    /// An intrinsic and its operands.
    Intrinsic(Box<Intrinsic>, Box<[V]>),
}

/// `base + index * width`, kept in that shape until a back end needs bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address<V> {
    base: V,
    index: Option<V>,
    width: u32,
}

/// The parts of [`Op::Call`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call<V> {
    callee: V,
    signature: Arc<Signature>,
    args: Box<[V]>,
}

impl<V: Copy> Op<V> {
    /// Visits the operands, from left to right.
    #[inline]
    pub fn for_each_operand(&self, mut visit: impl FnMut(V)) {
        let mut all = |operands: &[V]| operands.iter().copied().for_each(&mut visit);
        match *self {
            Self::Copy(a) | Self::Unary(_, a) | Self::Convert(_, _, a) => all(&[a]),
            Self::Binary(_, _, a, b) | Self::Compare(_, a, b) => all(&[a, b]),
            Self::Select(test, a, b) => all(&[test, a, b]),
            Self::Address(at) | Self::Load(_, _, at) => at.operands().for_each(visit),
            Self::Store(_, at, value) => at.operands().chain([value]).for_each(visit),
            Self::Call(ref call) => [&[call.callee], &*call.args].into_iter().for_each(all),
            Self::Intrinsic(_, ref operands) => all(operands),
        }
    }

    /// The same operation on other operands, which `f` is asked for from left to right.
    #[inline]
    pub fn map<W>(&self, mut f: impl FnMut(V) -> W) -> Op<W> {
        match *self {
            Self::Copy(a) => Op::Copy(f(a)),
            Self::Unary(op, a) => Op::Unary(op, f(a)),
            Self::Binary(op, mode, a, b) => Op::Binary(op, mode, f(a), f(b)),
            Self::Compare(test, a, b) => Op::Compare(test, f(a), f(b)),
            Self::Convert(how, to, a) => Op::Convert(how, to, f(a)),
            Self::Select(test, a, b) => Op::Select(f(test), f(a), f(b)),
            Self::Address(at) => Op::Address(at.map(f)),
            Self::Load(ty, access, at) => Op::Load(ty, access, at.map(f)),
            Self::Store(access, at, value) => Op::Store(access, at.map(&mut f), f(value)),
            Self::Call(ref call) => {
                let callee = f(call.callee);
                Op::call(callee, call.signature.clone(), call.args.iter().copied().map(f))
            }
            Self::Intrinsic(ref what, ref operands) => {
                Op::Intrinsic(what.clone(), operands.iter().copied().map(f).collect())
            }
        }
    }

    /// Replaces each operand by what `f` gives for it, in place.
    #[inline]
    pub fn replace_operands(&mut self, mut f: impl FnMut(V) -> V) {
        let operands = match self {
            Self::Call(call) => {
                call.callee = f(call.callee);
                &mut call.args
            }
            Self::Intrinsic(_, operands) => operands,
            _ => return *self = self.map(f),
        };
        operands.iter_mut().for_each(|operand| *operand = f(*operand));
    }

    /// The type of the result, if there is one, given the types of the operands.
    #[inline]
    pub fn result_type(&self, type_of: impl FnOnce(V) -> Type) -> Option<Type> {
        match *self {
            Self::Copy(a)
            | Self::Unary(_, a)
            | Self::Binary(_, _, a, _)
            | Self::Select(_, a, _) => Some(type_of(a)),
            Self::Compare(_, a, _) => Some(type_of(a).truth()),
            Self::Convert(_, ty, _) | Self::Load(ty, ..) => Some(ty),
            Self::Address(_) => Some(Type::Ptr),
            Self::Store(..) => None,
            Self::Call(ref call) => call.signature.result_type(),
            Self::Intrinsic(ref what, _) => what.result_type(),
        }
    }
}

impl<V> Op<V> {
    /// `left op right`, in [`Mode::Plain`].
    pub fn binary(op: BinOp, left: V, right: V) -> Self {
        Self::Binary(op, Mode::Plain, left, right)
    }

    /// A call of the function that `callee` points to. `signature` lists every argument.
    pub fn call(callee: V, signature: Arc<Signature>, args: impl IntoIterator<Item = V>) -> Self {
        Self::Call(Box::new(Call { callee, signature, args: args.into_iter().collect() }))
    }

    /// An intrinsic applied to `operands`.
    pub fn intrinsic(what: Intrinsic, operands: impl IntoIterator<Item = V>) -> Self {
        Self::Intrinsic(Box::new(what), operands.into_iter().collect())
    }

    /// Whether it is a [tail call](Signature::with_tail_call).
    #[inline]
    pub fn is_tail_call(&self) -> bool {
        matches!(self, Self::Call(call) if call.signature.is_tail_call())
    }

    /// If it is a call, sets whether it is a [tail call](Signature::with_tail_call).
    pub fn with_tail_call(mut self, is_tail_call: bool) -> Self {
        if let Self::Call(call) = &mut self
            && call.signature.is_tail_call() != is_tail_call
        {
            call.signature = Signature::clone(&call.signature).with_tail_call(is_tail_call).into();
        }
        self
    }

    /// Whether it must run even if nothing uses its result. That it may trap is no such reason.
    #[inline]
    pub fn has_effect(&self) -> bool {
        match self {
            Self::Intrinsic(what, _) => what.has_effect(),
            Self::Load(_, access, _) => *access != Access::Plain,
            Self::Call(call) => call.signature.purity() < Purity::ReadOnly,
            _ => self.writes_memory(),
        }
    }

    /// Whether it may change what a load gives.
    #[inline]
    pub fn writes_memory(&self) -> bool {
        match self {
            Self::Store(..) | Self::Load(_, Access::Atomic, _) => true,
            Self::Call(call) => call.signature.purity() == Purity::Unknown,
            Self::Intrinsic(what, _) => what.writes_memory(),
            _ => false,
        }
    }

    /// Whether its result depends on its operands alone, and it does nothing else but perhaps trap.
    #[inline]
    pub fn is_pure(&self) -> bool {
        match self {
            Self::Call(call) => call.signature.purity() == Purity::Pure,
            _ => !matches!(self, Self::Load(..) | Self::Store(..) | Self::Intrinsic(..)),
        }
    }
}

impl Op<Type> {
    /// Whether the operator takes operands of these types.
    pub fn is_well_typed(&self) -> bool {
        let points =
            |at: Address<Type>| at.base == Type::Ptr && at.index.is_none_or(Type::is_integer);
        match *self {
            Self::Copy(_) => true,
            Self::Unary(op, a) => op.accepts(a),
            Self::Binary(op, mode, a, b) => a == b && op.accepts(mode, a),
            Self::Compare(test, a, b) => a == b && test.accepts(a),
            Self::Convert(how, to, from) => how.accepts(from, to),
            Self::Select(test, a, b) => (test == Type::Bool || test == a.truth()) && a == b,
            Self::Address(at) => points(at) && at.index.is_some(),
            Self::Load(ty, access, at) | Self::Store(access, at, ty) => {
                points(at) && access.accepts(ty)
            }
            Self::Call(ref call) => {
                let params = call.signature.params().iter().map(|param| param.ty());
                call.callee == Type::Ptr
                    && call.signature.is_consistent()
                    && params.eq(call.args.iter().copied())
            }
            Self::Intrinsic(ref what, ref operands) => what.accepts(operands),
        }
    }
}

impl<V: Copy> Address<V> {
    /// Just what `pointer` points to.
    pub fn at(pointer: V) -> Self {
        Self { base: pointer, index: None, width: 0 }
    }

    /// Element `index`, an integer of any width read as signed, of those `width` bytes wide.
    pub fn element(base: V, index: V, width: u32) -> Self {
        Self { base, index: Some(index), width }
    }

    /// The pointer.
    #[inline]
    pub fn base(self) -> V {
        self.base
    }

    /// The index, if there is one, and the width that it counts in.
    #[inline]
    pub fn index(self) -> Option<(V, u32)> {
        self.index.map(|index| (index, self.width))
    }

    /// The base, then the index.
    #[inline]
    pub fn operands(self) -> impl Iterator<Item = V> {
        std::iter::once(self.base).chain(self.index)
    }

    /// The same shape with other operands.
    #[inline]
    pub fn map<W>(self, mut f: impl FnMut(V) -> W) -> Address<W> {
        Address { base: f(self.base), index: self.index.map(f), width: self.width }
    }
}

impl<V: Copy> Call<V> {
    /// The pointer to the function: a constant, if the call is direct.
    #[inline]
    pub fn callee(&self) -> V {
        self.callee
    }

    /// How the arguments and the result travel.
    #[inline]
    pub fn signature(&self) -> &Arc<Signature> {
        &self.signature
    }

    /// The arguments.
    #[inline]
    pub fn args(&self) -> &[V] {
        &self.args
    }
}
