//! One iteration of a loop, restated as work on *lanes*: each step does its work for several
//! iterations at once. How many, and in how many vectors, is left to the [`Shape`](super::Shape).

use altitude_base::{BinOp, Comparison, Conversion, IdVec, Span, Type, UnOp, define_id};
use altitude_hir::ExprId;
use rustc_hash::FxHashSet;

define_id! {
    /// A [`Step`] of a plan, and the lanes that it gives. Its operands have lower numbers.
    pub(super) struct StepId = "step";
}

/// What it takes to run several iterations at once.
///
/// Every expression in it is *hoisted*: evaluated before the loop, it gives what its original gives
/// in the first iteration. Equal ones have one id.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) steps: IdVec<StepId, Step>,
    /// In the order that an iteration makes them.
    pub(super) references: Vec<Reference>,
    /// The loop's own test, and then the ends of ranges that a number must not wrap around.
    pub(super) bounds: Vec<Bound>,
    pub(super) recurrences: Vec<Recurrence>,
    /// The invariant floats that have changed sides in a sum or a product. They must not be NaNs,
    /// since the order of two NaNs decides which is the result.
    pub(super) commuted: Vec<ExprId>,
    /// The streams that every iteration accesses.
    pub(super) certain: FxHashSet<Stream>,
    /// The streams that are read where the loop might not have, each with an object that it must stay in.
    pub(super) enclosures: Vec<(Stream, Enclosure)>,
    pub(super) after_exit: AfterExit,
    /// About how many instructions one iteration of the original loop takes.
    pub(super) scalar_cost: u32,
}

/// What happens once a [`Work::Exit`] has handed its iterations over to the scalar loop.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum AfterExit {
    #[default]
    NoExit,
    /// One of them may end the loop, so that the others never run.
    Leaves,
    /// The scalar loop does all the rest.
    Continues,
    /// The vector loop takes over again a little later.
    Resumes,
}

/// A variable or a global, as a place, and its size in bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Enclosure {
    pub(super) object: ExprId,
    pub(super) size: i64,
}

/// A place that an iteration leaves a value in for the next.
#[derive(Clone, Copy)]
pub(super) struct Recurrence {
    pub(super) place: ExprId,
    pub(super) last: StepId,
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

/// The elements that successive iterations access, `stride` elements apart. They start `offset`
/// elements after the place `anchor`, so that `a[i - 1]` and `a[i + 1]` share a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Stream {
    pub(super) anchor: ExprId,
    pub(super) offset: i64,
    pub(super) stride: i64,
    /// The size of an element, in bytes.
    pub(super) width: i64,
}

/// The element that each lane accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Elements {
    Stream(Stream),
    /// Those that lie `index * scale` elements after the invariant place `anchor`.
    Indexed {
        anchor: ExprId,
        index: StepId,
        scale: i64,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) work: Work,
    /// The type of each number that it gives or stores. A bool is a *mask*: an integer of any width,
    /// which is all ones or all zeros.
    pub(super) lane: Type,
    pub(super) span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Work {
    /// Puts in each lane what this is in that lane's iteration.
    Spread(Linear),
    /// What the iteration before left in this place.
    Carried(ExprId),
    /// Reads the elements: in all lanes, or only in those of the mask.
    Load {
        from: Elements,
        mask: Option<StepId>,
    },
    Unary(UnOp, StepId),
    Binary(BinOp, StepId, StepId),
    Compare(Comparison, StepId, StepId),
    Convert(Conversion, StepId),
    /// The same mask, in lanes of another width.
    Resize(StepId),
    Select(StepId, StepId, StepId),
    /// Writes the elements: in all lanes, or only in those of the mask.
    Store {
        to: Elements,
        value: StepId,
        mask: Option<StepId>,
    },
    /// Writes a value to each element of the stream, and the further ones to the gap after it.
    StoreGroup {
        to: Stream,
        values: [Option<StepId>; 4],
    },
    /// Ends the vector loop before these iterations, if the mask has any of them.
    Exit(StepId),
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
    /// The step loads or stores the elements.
    Moving(Elements, StepId),
    /// The place is read once, before the loop.
    Invariant(ExprId),
    /// The place is written once, after the loop.
    Total(ExprId),
}

impl Plan {
    pub(super) fn refer(&mut self, node: ExprId, writes: bool, pattern: Pattern) {
        self.references.push(Reference { node, writes, pattern });
    }

    /// Has the store `new` do what the store `old` did.
    pub(super) fn supersede(&mut self, old: StepId, new: StepId) {
        self.steps[old].work = Work::Nothing;
        for reference in &mut self.references {
            if let Pattern::Moving(_, step) = &mut reference.pattern
                && *step == old
            {
                *step = new;
            }
        }
    }

    /// The mask that `mask` has been resized from, or else itself.
    pub(super) fn original_mask(&self, mask: StepId) -> StepId {
        if let Work::Resize(original) = self.steps[mask].work { original } else { mask }
    }
}

impl Linear {
    pub(super) fn invariant(first: ExprId) -> Self {
        Self { first, stride: 0 }
    }
}

impl Stream {
    /// How many bytes it moves in each iteration.
    pub(super) fn pitch(self) -> i64 {
        self.stride * self.width
    }
}

impl Elements {
    pub(super) fn anchor(self) -> ExprId {
        match self {
            Self::Stream(Stream { anchor, .. }) | Self::Indexed { anchor, .. } => anchor,
        }
    }

    pub(super) fn index(self) -> Option<StepId> {
        if let Self::Indexed { index, .. } = self { Some(index) } else { None }
    }
}

impl Work {
    pub(super) fn operands(self) -> impl Iterator<Item = StepId> {
        let operands = match self {
            Self::Spread(_) | Self::Carried(_) | Self::Nothing => [None; 4],
            Self::Load { from, mask } => [from.index(), mask, None, None],
            Self::Unary(_, a) | Self::Convert(_, a) | Self::Resize(a) | Self::Exit(a) => {
                [Some(a), None, None, None]
            }
            Self::Binary(_, a, b) | Self::Compare(_, a, b) => [Some(a), Some(b), None, None],
            Self::Select(mask, a, b) => [Some(mask), Some(a), Some(b), None],
            Self::Store { to, value, mask } => [to.index(), Some(value), mask, None],
            Self::StoreGroup { values, .. } => values,
        };
        operands.into_iter().flatten()
    }

    /// The elements that it reads or writes.
    pub(super) fn elements(self) -> Option<Elements> {
        match self {
            Self::Load { from: elements, .. } | Self::Store { to: elements, .. } => Some(elements),
            Self::StoreGroup { to, .. } => Some(Elements::Stream(to)),
            _ => None,
        }
    }

    pub(super) fn stores(self) -> bool {
        matches!(self, Self::Store { .. } | Self::StoreGroup { .. })
    }

    pub(super) fn has_effect(self) -> bool {
        self.stores() || matches!(self, Self::Exit(_))
    }
}

/// The integer that is `size` bytes wide.
pub(super) fn integer(size: u32) -> Type {
    let fits = |ty: &Type| ty.is_integer() && ty.size() == size;
    Type::SCALARS.iter().copied().find(fits).expect("a lane is as wide as some integer")
}
