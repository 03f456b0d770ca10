//! What a code generator makes of a function, and all that linking needs to know of it.

use altitude_base::GlobalId;
use gimli::write::CallFrameInstruction;

use crate::dwarf::trail::Trail;
use crate::symbols::Referent;

/// The position-independent machine code of one function, with its constants and jump tables.
#[derive(Clone, Debug, Default)]
pub(crate) struct Code {
    pub(crate) bytes: Vec<u8>,
    /// A power of two, and at most a page.
    pub(crate) align: u32,
    pub(crate) fixups: Vec<Fixup>,
    /// Offsets in the code, in increasing order, with how the way to the caller's frame changes
    /// there. At the start, only the return address has been pushed.
    pub(crate) frame: Vec<(u32, CallFrameInstruction)>,
    /// The offsets that its calls return to, and the frame as it is at all of them.
    pub(crate) returns: Vec<u32>,
    pub(crate) standing: StandingFrame,
    /// Offsets in the code, in increasing order, with the position in the sources that each is from.
    pub(crate) positions: Vec<(u32, usize)>,
    /// The [labels](altitude_base::Global::label) that lie in the code, with their offsets.
    pub(crate) labels: Vec<(GlobalId, u32)>,
    /// What a debugger is told, if the function has been described.
    pub(crate) trail: Option<Box<Trail>>,
    /// The offsets of the [marks](crate::dwarf::trail::Position) between the start and the end.
    pub(crate) marks: Vec<u32>,
}

impl Code {
    /// The mark at its end.
    pub(crate) fn last_mark(&self) -> u32 {
        self.marks.len() as u32 + 1
    }

    pub(crate) fn offset_of_mark(&self, mark: u32) -> u32 {
        let Some(inner) = (mark as usize).checked_sub(1) else { return 0 };
        self.marks.get(inner).copied().unwrap_or(self.bytes.len() as u32)
    }
}

/// A frame between its prologue and its epilogue.
#[derive(Clone, Debug, Default)]
pub(crate) struct StandingFrame {
    /// How far below the canonical frame address the stack pointer is, unless there is a frame pointer.
    pub(crate) depth: Option<u32>,
    /// The registers that have been pushed after the return address, in order.
    pub(crate) saved: Vec<gimli::Register>,
}

/// A field of 32 bits in [`Code`] that waits for an address.
#[derive(Clone, Debug)]
pub(crate) struct Fixup {
    pub(crate) offset: u32,
    pub(crate) kind: FixupKind,
    pub(crate) referent: Referent,
    /// Distances are measured from the field, but the processor counts from the end of the
    /// instruction. The addend includes the difference, which is usually -4.
    pub(crate) addend: i64,
}

/// What the field of a [`Fixup`] holds. Code for the JIT has none of the thread-local kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FixupKind {
    /// The distance to a referent that binds locally.
    Relative,
    /// The distance to a function, or to a stub that jumps to it.
    Call,
    /// The distance to the referent's entry in the global offset table. The instruction must be a
    /// 64-bit `mov`, because a linker may rewrite it.
    Got,
    /// The distance to the argument for `__tls_get_addr`: the general dynamic model.
    ThreadLocalDynamic,
    /// The distance to an entry that holds the offset from the thread pointer: initial exec.
    ThreadLocalGot,
}
