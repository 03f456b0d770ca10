//! What a code generator finds out about a function for a debugger, on any processor.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use altitude_base::debug::LocalId;
use altitude_base::{GlobalId, Span, Symbol};
use altitude_ssa::debug::{FrameId, Piece};
use gimli::Register;
use rustc_hash::FxHashMap;

/// A local of the function itself, or of a call that has been inlined in it.
pub(crate) type Local = (FrameId, LocalId);

/// A local, or a piece of one.
pub(crate) type Part = (Local, Option<Piece>);

/// The values that a [`Part`] has, in the order of the code.
pub(crate) type History = Vec<(Range<Position>, Quantity)>;

/// A place in a function's code, by the number of a *mark*: a place whose offset the encoder notes,
/// and to which assembly gives a label. Mark 0 is the start of the function, and the last its end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub(crate) mark: u32,
    /// Whether it is one byte past the mark, inside the call that starts there. A debugger looks a
    /// caller up by the last byte of its call, when the registers that calls destroy are lost.
    pub(crate) is_inside: bool,
}

/// An address in the frame: so many bytes from a register, or else from the canonical frame address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FrameAddress(pub(crate) Option<Register>, pub(crate) i64);

/// A value that a debugger can work out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantity {
    /// What a register holds, plus a constant.
    Register(Register, i64),
    /// What the frame holds at an address, plus a constant.
    Spilled(FrameAddress, i64),
    /// The address itself.
    Frame(FrameAddress),
    /// The address of a symbol, plus a constant.
    Symbol(Symbol, i64),
    /// These bits.
    Constant(u64),
}

/// A stretch of code that stands for one place in the source.
#[derive(Clone, Debug)]
pub(crate) struct Stretch {
    pub(crate) start: Position,
    pub(crate) frame: FrameId,
    pub(crate) span: Span,
}

/// The trail of the source through a function's code.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trail {
    /// In order. Each ends where the next starts.
    pub(crate) stretches: Vec<Stretch>,
    /// The values of the locals that are not in memory, piece by piece.
    pub(crate) values: FxHashMap<Local, BTreeMap<Option<Piece>, History>>,
    /// The addresses of those that are.
    pub(crate) homes: FxHashMap<Local, Quantity>,
    /// The code in which memory is not what the source says, in order.
    pub(crate) lagging: Vec<Range<Position>>,
    /// The globals that may be wrong anywhere in the function.
    pub(crate) lost: BTreeSet<GlobalId>,
}

impl Position {
    pub(crate) fn at(mark: u32) -> Self {
        Self { mark, is_inside: false }
    }
}

/// Appends `range` to `ranges`, as a part of the last if it goes on from that.
pub(crate) fn extend(ranges: &mut Vec<Range<Position>>, range: Range<Position>) {
    match ranges.last_mut() {
        Some(last) if last.end == range.start => last.end = range.end,
        _ => ranges.push(range),
    }
}
