//! Which bytes an instruction reads or writes, as far as its own operands tell.

use altitude_base::{Access, BinOp, Intrinsic, Mode, Purity, Scalar, Type};
use altitude_ssa::{Address, Function, Op, Value};

/// How many additions are followed back from an address. An object with a longer chain escapes.
pub(super) const LONGEST_CHAIN: usize = 12;

/// Some bytes: those from `base + Σ index * width + offset` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    object: Value,
    base: Value,
    indices: [Option<(Value, u32)>; 2],
    offset: i64,
    /// Without one, it may be any part of the object.
    size: Option<u64>,
}

/// What an instruction reads, or writes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Touch {
    /// These bytes.
    At(Location),
    /// Whatever other code can reach.
    Shared,
}

impl Location {
    /// The `size` bytes at `at`. Without a size, it may be any part of the object.
    pub fn of(function: &Function, at: Address<Value>, size: Option<u64>) -> Self {
        Self { object: at.base(), base: at.base(), indices: [None; 2], offset: 0, size }
            .counted_from(function, at)
    }

    /// These indices and this offset, added to `at` in the place of the base.
    fn counted_from(mut self, function: &Function, at: Address<Value>) -> Self {
        let mut is_open = true;
        for at in chain(function, at).take(LONGEST_CHAIN + 1) {
            is_open =
                is_open && at.index().is_none_or(|(index, width)| self.add(function, index, width));
            self.object = at.base();
            if is_open {
                self.base = at.base();
            }
        }
        self
    }

    /// The values that it is computed from.
    pub(crate) fn operands(&self) -> impl Iterator<Item = Value> {
        self.indices.into_iter().flatten().map(|(index, _)| index).chain([self.base])
    }

    /// The same with what `new` gives for each of its [operands](Self::operands).
    pub(crate) fn translated(
        &self,
        function: &Function,
        new: impl Fn(Value) -> Option<Value>,
    ) -> Option<Self> {
        let mut location = Self { indices: [None; 2], ..*self };
        for (index, width) in self.indices.into_iter().flatten() {
            let fits = location.add(function, new(index)?, width);
            debug_assert!(fits, "each index had room before");
        }
        Some(location.counted_from(function, Address::at(new(self.base)?)))
    }

    /// The pointer that all the arithmetic starts from.
    pub fn object(&self) -> Value {
        self.object
    }

    /// Adds `index * width`, if there is room for it.
    fn add(&mut self, function: &Function, index: Value, width: u32) -> bool {
        let (variable, constant) = match (function.as_scalar(index), function.op(index)) {
            (Some(constant), _) => (None, constant.signed()),
            (_, Some(&Op::Binary(BinOp::Add, mode, x, y)))
                if mode == Mode::NoOverflow || function.ty(x) == Some(Type::I64) =>
            {
                function
                    .as_scalar(y)
                    .map_or((Some(index), 0), |constant| (Some(x), constant.signed()))
            }
            _ => (Some(index), 0),
        };
        if let Some(variable) = variable {
            let Some(free) = self.indices.iter_mut().find(|index| index.is_none()) else {
                return false;
            };
            *free = Some((variable, width));
        }
        self.offset = self.offset.wrapping_add(constant.wrapping_mul(width.into()));
        true
    }

    /// How far `other` starts after this, if that is known.
    pub fn distance_to(&self, other: &Self) -> Option<i64> {
        (self.base == other.base && self.indices == other.indices)
            .then(|| other.offset.wrapping_sub(self.offset))
    }

    /// Whether this may have a byte in common with `other`, which is in the same object.
    pub(super) fn may_meet(&self, other: &Self) -> bool {
        let sizes = self.distance_to(other).zip(self.size.zip(other.size));
        sizes.is_none_or(|(distance, (first, second))| {
            distance.unsigned_abs() < if distance < 0 { second } else { first }
        })
    }

    /// Whether it is known to lie within the first `size` bytes of its object.
    pub(super) fn is_within(&self, size: u64) -> bool {
        let extent = self.fixed_offset().zip(self.size);
        extent.is_some_and(|(start, length)| start.saturating_add(length) <= size)
    }

    /// Whether this has all the bytes of `other`.
    pub fn covers(&self, other: &Self) -> bool {
        let start = self.distance_to(other).and_then(|distance| u64::try_from(distance).ok());
        start
            .zip(other.size)
            .and_then(|(start, size)| start.checked_add(size))
            .zip(self.size)
            .is_some_and(|(end, size)| end <= size)
    }

    /// How far into its object it starts, if that is a constant.
    pub fn fixed_offset(&self) -> Option<u64> {
        u64::try_from(self.offset)
            .ok()
            .filter(|_| self.base == self.object && self.indices[0].is_none())
    }
}

/// What `op` stores or loads, if it is an ordinary access: the bytes, and its type.
pub fn plain_access(function: &Function, op: &Op<Value>) -> Option<(Location, Type)> {
    let (at, ty) = match *op {
        Op::Load(ty, Access::Plain, at) => (at, ty),
        Op::Store(Access::Plain, at, value) => (at, function.ty(value)?),
        _ => return None,
    };
    Some((Location::of(function, at, Some(ty.size().into())), ty))
}

/// What `op` may write, if anything.
pub fn writes(function: &Function, op: &Op<Value>) -> Option<Touch> {
    match *op {
        Op::Store(access, at, value) if access != Access::Atomic => {
            Some(scalar(function, at, function.ty(value)?))
        }
        Op::Intrinsic(ref what, ref operands) => match (&**what, &operands[..]) {
            (Intrinsic::CopyBytes, &[to, _, size]) | (Intrinsic::ZeroBytes, &[to, size]) => {
                Some(bytes(function, to, Some(size)))
            }
            (Intrinsic::Free, &[memory]) => Some(bytes(function, memory, None)),
            _ => what.writes_memory().then_some(Touch::Shared),
        },
        _ => op.writes_memory().then_some(Touch::Shared),
    }
}

/// What `op` may read, if anything.
pub fn reads(function: &Function, op: &Op<Value>) -> Option<Touch> {
    match *op {
        Op::Load(_, Access::Atomic, _) | Op::Store(Access::Atomic, ..) => Some(Touch::Shared),
        Op::Load(ty, _, at) => Some(scalar(function, at, ty)),
        Op::Call(ref call) => (call.signature().purity() != Purity::Pure).then_some(Touch::Shared),
        Op::Intrinsic(ref what, ref operands) => match (&**what, &operands[..]) {
            (Intrinsic::CopyBytes, &[_, from, size]) => Some(bytes(function, from, Some(size))),
            (Intrinsic::ZeroBytes | Intrinsic::Free, _) => None,
            _ => what.writes_memory().then_some(Touch::Shared),
        },
        _ => None,
    }
}

fn scalar(function: &Function, at: Address<Value>, ty: Type) -> Touch {
    Touch::At(Location::of(function, at, Some(ty.size().into())))
}

fn bytes(function: &Function, start: Value, size: Option<Value>) -> Touch {
    Touch::At(Location::of(
        function,
        Address::at(start),
        size.and_then(|size| function.as_scalar(size)).map(Scalar::word),
    ))
}

/// `at`, the address that its base is, and so on.
pub(super) fn chain(
    function: &Function,
    at: Address<Value>,
) -> impl Iterator<Item = Address<Value>> {
    std::iter::successors(Some(at), |at| {
        if let Op::Address(inner) = *function.op(at.base())? { Some(inner) } else { None }
    })
}
