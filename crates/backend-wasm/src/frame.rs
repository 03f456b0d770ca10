//! A function's part of the stack in memory.
//!
//! At the bottom of a frame is what the function passes to others in memory: the extra arguments of
//! a variadic call, in 8-byte slots as System V has them, and then the copies of aggregates. So a
//! callee finds the first at the stack pointer that it was entered with. Above are the slots.
//! When a frame grows as its function runs, that bottom part moves down with the stack pointer.

use altitude_base::{Declarations, IdVec, Intrinsic, Linkage, Param, Passing, Signature};
use altitude_stack::{Graph, Op, Operator, SlotId};

use crate::layout::STACK_TOP;

const WORD: u64 = 8;

pub(crate) struct Frame {
    pub(crate) slots: IdVec<SlotId, u32>,
    pub(crate) extent: Extent,
    /// If the function allocates on the stack, the bottom part, whose size is a multiple of 16.
    pub(crate) moving: Option<Extent>,
}

/// Some bytes that are being dealt out.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    /// More than the whole stack counts as that, since it overflows just as well.
    pub(crate) size: u32,
    pub(crate) align: u32,
}

/// How the arguments of one call travel.
pub(crate) struct Outgoing {
    /// The parameters of the callee in WebAssembly.
    pub(crate) fixed: Vec<Param>,
    /// For each argument, where in the frame it goes, if it does.
    pub(crate) offsets: Vec<Option<u32>>,
    extent: Extent,
}

impl Extent {
    const EMPTY: Self = Self { size: 0, align: 16 };

    /// What has room for either.
    pub(crate) fn max(self, other: Self) -> Self {
        Self { size: self.size.max(other.size), align: self.align.max(other.align) }
    }

    fn take(&mut self, size: u64, align: u32) -> u32 {
        let capped = |number: u64| number.min(STACK_TOP.into()) as u32;
        let start = capped(u64::from(self.size).next_multiple_of(align.max(1).into()));
        self.size = capped(size.saturating_add(start.into()));
        self.align = self.align.max(align.min(STACK_TOP).next_power_of_two());
        start
    }
}

/// What the copies of the aggregates take that a call with `signature` passes.
pub(crate) fn size_of_copies(signature: &Signature) -> Extent {
    let mut extent = Extent::EMPTY;
    for param in signature.params() {
        if let Passing::ByValue(aggregate) = param.passing() {
            extent.take(aggregate.size().max(1), aggregate.align());
        }
    }
    extent
}

impl Frame {
    pub(crate) fn new(declarations: &Declarations, graph: &Graph) -> Self {
        let calls = graph.operations().filter_map(|(call, _)| Outgoing::new(declarations, call));
        let mut extent = calls.fold(Extent::EMPTY, |most, call| most.max(call.extent));
        let allocates = |(operator, _): (&Operator, _)| matches!(operator, Operator::Op(Op::Intrinsic(what, _)) if **what == Intrinsic::StackAlloc);
        let moving = graph.operations().any(allocates).then(|| {
            extent.size = extent.size.next_multiple_of(Extent::EMPTY.align);
            extent
        });
        let slots =
            graph.slots().values().map(|slot| extent.take(slot.size().max(1), slot.align()));
        Self { slots: slots.collect(), extent, moving }
    }
}

impl Outgoing {
    /// The plan for `operator`, if it is a call. Old-style C may call a function with other
    /// arguments than it takes, so where its definition is known, that decides.
    pub(crate) fn new(declarations: &Declarations, operator: &Operator) -> Option<Self> {
        let count = |signature: &Signature| signature.fixed().unwrap_or(signature.params().len());
        let (given, fixed, is_variadic) = match operator {
            Operator::Call(callee, given) => match declarations.function(*callee) {
                import if import.linkage() == Linkage::Import => (given, given.params(), false),
                own => (given, own.signature().params(), own.signature().fixed().is_some()),
            },
            Operator::CallIndirect(given) => (given, &given.params()[..count(given)], true),
            _ => return None,
        };
        let (mut offsets, mut extent) = (vec![None; given.params().len()], Extent::EMPTY);
        let extra = given.params().iter().zip(&mut offsets).skip(fixed.len());
        for (param, offset) in extra.filter(|_| is_variadic) {
            *offset = Some(match param.passing() {
                Passing::ByValue(it) => extent.take(it.size(), it.align().max(WORD as u32)),
                _ => extent.take(WORD, WORD as u32),
            });
        }
        for (param, offset) in fixed.iter().zip(&mut offsets) {
            if let Passing::ByValue(aggregate) = param.passing() {
                *offset = Some(extent.take(aggregate.size().max(1), aggregate.align()));
            }
        }
        Some(Self { fixed: fixed.to_vec(), offsets, extent })
    }
}
