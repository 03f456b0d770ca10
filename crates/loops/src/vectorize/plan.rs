//! One iteration of a loop, restated as work on vectors.

use altitude_base::{BinOp, Comparison, Conversion, IdVec, Span, Type, UnOp, define_id};
use altitude_hir::ExprId;

define_id! {
    /// A [`Step`] of a plan, and the vector that it gives. They are numbered in the order that
    /// they run.
    pub(super) struct StepId = "step";
}

/// What it takes to run as many iterations at once as a vector has lanes.
///
/// Every expression in it is *hoisted*: evaluated before the loop, it gives what its original gives
/// in the first iteration. Equal ones have one id.
#[derive(Default)]
pub(super) struct Plan {
    /// The size of a lane, in bytes.
    pub(super) width: u32,
    /// The size of a vector, in bytes.
    pub(super) size: u32,
    /// Whether each iteration is at a lower address than the one before. The last of the iterations
    /// in a vector is then in its first lane.
    pub(super) descends: bool,
    pub(super) steps: IdVec<StepId, Step>,
    pub(super) references: Vec<Reference>,
    /// The loop's own test, and then the ends of ranges that a number must not wrap around.
    pub(super) bounds: Vec<Bound>,
    pub(super) recurrences: Vec<Recurrence>,
    /// The invariant floats that have changed sides in a sum or a product. They must not be NaNs,
    /// since the order of two NaNs decides which is the result.
    pub(super) commuted: Vec<ExprId>,
}

/// A place that an iteration leaves a value in for the next.
#[derive(Clone, Copy)]
pub(super) struct Recurrence {
    pub(super) place: ExprId,
    pub(super) last: StepId,
    /// For a place that is wider than a lane, the conversion that makes `last` as wide. Such a
    /// place is taken to start each iteration as zero, so that `last` is what is added to it.
    pub(super) extension: Option<Conversion>,
}

/// An integer or an address that moves by `stride` in each iteration. With a stride of zero it is
/// *invariant*, and may be of any scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Linear {
    pub(super) first: ExprId,
    pub(super) stride: i64,
}

/// `moving` must not pass `end`, nor reach it if `is_strict`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Bound {
    pub(super) moving: Linear,
    pub(super) end: ExprId,
    pub(super) is_strict: bool,
}

/// The neighbouring elements that successive iterations access. They start `offset` elements after
/// the place `anchor`, so that `a[i - 1]` and `a[i + 1]` share a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Stream {
    pub(super) anchor: ExprId,
    pub(super) offset: i64,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) work: Work,
    /// The type of the vector that it gives or stores.
    pub(super) ty: Type,
    pub(super) span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Work {
    /// Puts in each lane what this is in that lane's iteration.
    Spread(Linear),
    /// What the iteration before left in this place.
    Carried(ExprId),
    /// Reads the stream, after this many stores.
    Load(Stream, usize),
    Unary(UnOp, StepId),
    Binary(BinOp, StepId, StepId),
    Compare(Comparison, StepId, StepId),
    Convert(Conversion, StepId),
    Select(StepId, StepId, StepId),
    /// Writes the stream: all its lanes, or only those of the mask.
    Store {
        stream: Stream,
        value: StepId,
        mask: Option<StepId>,
    },
    /// Stands where a store was, which has become part of a later one.
    Nothing,
}

/// An access to memory in the source, and what has become of it.
#[derive(Clone, Copy)]
pub(super) struct Reference {
    /// The place as written.
    pub(super) node: ExprId,
    pub(super) writes: bool,
    pub(super) pattern: Pattern,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pattern {
    /// The step loads or stores the stream.
    Stream(Stream, StepId),
    /// The place is read once, before the loop.
    Invariant(ExprId),
    /// The place is written once, after the loop, with the result of a reduction.
    Total(ExprId),
}

impl Plan {
    pub(super) fn lanes(&self) -> u32 {
        self.size / self.width
    }

    /// The type of its vectors with lanes of type `lane`, if that is a number.
    pub(super) fn vector(&self, lane: Type) -> Option<Type> {
        lane.vector_of(8 * self.size)
    }

    pub(super) fn refer(&mut self, node: ExprId, writes: bool, pattern: Pattern) {
        self.references.push(Reference { node, writes, pattern });
    }
}

impl Linear {
    pub(super) fn invariant(first: ExprId) -> Self {
        Self { first, stride: 0 }
    }
}

impl Work {
    pub(super) fn operands(self) -> impl Iterator<Item = StepId> {
        let operands = match self {
            Self::Spread(_) | Self::Carried(_) | Self::Load(..) | Self::Nothing => [None; 3],
            Self::Unary(_, a) | Self::Convert(_, a) => [Some(a), None, None],
            Self::Binary(_, a, b) | Self::Compare(_, a, b) => [Some(a), Some(b), None],
            Self::Select(mask, a, b) => [mask, a, b].map(Some),
            Self::Store { value, mask, .. } => [Some(value), mask, None],
        };
        operands.into_iter().flatten()
    }
}
