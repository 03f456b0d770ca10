//! Where the slots lie in a function's frame.

use altitude_base::IdVec;

use crate::{Function, SlotId};

/// The place of each slot, upwards from a stack pointer that is a multiple of [`align`](Self::align).
///
/// Offsets and the size saturate at `u64::MAX`, so a back end has only the size to check.
#[derive(Clone, Debug)]
pub struct Frame {
    offsets: IdVec<SlotId, u64>,
    size: u64,
    align: u32,
}

impl Frame {
    /// Places the slots of `function` above `reserved` bytes for outgoing arguments. The small
    /// ones come first, where displacements are short, and each has an address of its own.
    pub fn new<I>(function: &Function<I>, reserved: u64) -> Self {
        let slots = &function.slots;
        let mut order: Vec<_> = slots.iter().filter(|(_, slot)| !slot.is_given_up).collect();
        order.sort_by_key(|(_, slot)| slot.size.max(slot.align.into()));

        let mut frame = Self { offsets: IdVec::filled(0, slots.len()), size: reserved, align: 1 };
        for (id, slot) in order {
            let align = slot.align.max(1);
            let offset = frame.size.checked_next_multiple_of(align.into()).unwrap_or(u64::MAX);
            frame.offsets[id] = offset;
            frame.size = offset.saturating_add(slot.size.max(1));
            frame.align = frame.align.max(align);
        }
        frame
    }

    /// How far above the stack pointer `slot` starts.
    pub fn offset(&self, slot: SlotId) -> u64 {
        self.offsets[slot]
    }

    /// Where the last slot ends, or else the reserved bytes. It is not rounded up.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The greatest alignment of a slot, or 1.
    pub fn align(&self) -> u32 {
        self.align
    }
}
