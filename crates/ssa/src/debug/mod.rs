//! What a function keeps for a debugger.
//!
//! Each instruction and terminator may have a [`Point`]: the place in the source's execution that it
//! stands for. A point has a [`State`], which says what value each variable has there, and through
//! which inlined calls control has come. This is the *frame state* of deoptimizing compilers (Duboscq
//! et al., *An Intermediate Representation for Speculative Optimizations in a Dynamic Compiler*, 2013).
//!
//! A state is complete in itself. So a pass that deletes an assignment, a block or a branch cannot
//! leave a variable with a stale value: the later states still name the value that was assigned, and
//! if that is never computed, the variable is optimized out. States are no uses, and nothing here
//! adds a value or a block, so the code is the same with and without them.
//!
//! | when | then |
//! | --- | --- |
//! | a value is replaced, copied or removed | the states follow: `upkeep` |
//! | a function is inlined | its states go inside that of the call: `inlining` |
//! | a slot gives way to values | the states get those: `promotion` |
//! | a store is removed or put off | the variable in that memory is hidden: `memory` |
//!
//! The other altitudes have their parts in this:
//!
//! | step | where | what happens |
//! | --- | --- | --- |
//! | passes on the tree | `hir/src/debug/` | `replace_stmt` notes what the old statement assigned |
//! | construction | `ssa/src/construct/states.rs` | states are made during the renaming. Where definitions meet without a phi, the variable is unknown |
//! | passes on SSA form | `ssa/src/debug/` | states follow replacements, copies, inlining and the promotion of slots. A removed `i + 1` or narrowing is expressed by its operand |
//! | allocation | `rtl/src/allocation/whereabouts.rs` | a live value is where the plan says. A dead one stays in its register until that is written |
//! | code generation | `backend-native/src/x86_64/debug/` | each final instruction gets the places of the variables, which are merged into ranges |
//! | writing | `backend-native/src/dwarf/` | gimli writes the sections. For assembly text, addresses are labels, and `.loc` gives the line table |
//!
//! A pass from outside needs to know none of it:
//!
//! | if it | then |
//! | --- | --- |
//! | replaces a statement of the tree | what that assigned is hidden, as for a vectorized loop |
//! | edits three-address code | all locals of that function are hidden |
//! | adds an instruction in SSA form | that counts as a part of its neighbour |
//! | removes a store | the variable is hidden in the whole function |
//! | moves an instruction | that keeps its line and the scalars of that line, but memory is shown as it is where the instruction now runs |

mod inlining;
mod memory;
mod promotion;
mod upkeep;

use std::collections::BTreeSet;
use std::sync::Arc;

use altitude_base::debug::{LocalId, Subprogram};
use altitude_base::{GlobalId, Id, IdVec, Span, define_id};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::memory::Losses;
pub(crate) use self::promotion::Promotions;
use crate::{Block, Constant, Function, User, Value};

define_id! {
    /// A [`State`] of a function.
    pub struct StateId = "state";
}

define_id! {
    /// A [`Frame`] of a function. The first is its own.
    pub struct FrameId = "frame";
}

/// The side table of a function that is described.
#[derive(Clone, Debug)]
pub struct Table {
    /// The function itself, and the calls that have been inlined in it.
    pub frames: IdVec<FrameId, Frame>,
    /// Some may belong to no point any more.
    pub states: IdVec<StateId, State>,
    /// The local that each parameter is the first value of, unless that lies in memory.
    pub params: FxHashMap<Value, LocalId>,
    /// The point of each instruction, as far as any has one.
    points: Vec<Option<Point>>,
    /// The stores that are in no block, and whose loss has been accounted for.
    excused: FxHashSet<Value>,
    /// The globals that lost a store before SSA form, or in a function before that was inlined here.
    lost_globals: BTreeSet<GlobalId>,
}

/// A call of a function, as the source has it.
#[derive(Clone, Debug)]
pub struct Frame {
    /// The function.
    pub subprogram: Arc<Subprogram>,
    /// If it has been inlined: the caller, which has a lower id, and where the call stands in that.
    pub call: Option<(FrameId, Span)>,
    /// The locals that lie in memory all their lives, each bound to its address.
    pub homes: Vec<Binding>,
    /// The globals that may lack a store where [memory lags](Point::memory_lags) during the call.
    pub unsettled: BTreeSet<GlobalId>,
}

/// What the locals of one frame hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    /// The frame.
    pub frame: FrameId,
    /// The state of its caller, which has a lower id.
    pub caller: Option<StateId>,
    /// The locals whose values are known.
    pub bindings: Box<[Binding]>,
}

/// Says that `local` holds the low bytes of `source + addend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    /// A local of the frame's function.
    pub local: LocalId,
    /// The part of it that is meant, unless that is all of it.
    pub piece: Option<Piece>,
    /// What it is computed from.
    pub source: Source,
    /// Zero, unless the source is an integer or a pointer.
    pub addend: i64,
}

/// Some bytes of an aggregate. The pieces of one local never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Piece {
    /// Where it starts.
    pub offset: u16,
    /// How many bytes it has.
    pub size: u16,
    /// How many the aggregate has.
    pub whole: u16,
}

/// An operand of a [`Binding`]. A constant is spelt out, since giving it a value would renumber others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// A parameter, a phi or an instruction, which may be dead.
    Value(Value),
    /// A constant.
    Constant(Constant),
}

/// The place in the source's execution just before an instruction or a terminator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Point {
    /// What the variables outside memory hold.
    pub state: StateId,
    /// Whether memory may lack a store that the source has made by then, or have a later one.
    pub memory_lags: bool,
}

impl Table {
    pub(crate) fn new(
        own: Frame,
        params: FxHashMap<Value, LocalId>,
        lost_globals: BTreeSet<GlobalId>,
    ) -> Self {
        let (states, points, excused) = Default::default();
        Self { frames: vec![own].into(), states, params, points, excused, lost_globals }
    }

    /// `state`, and then the states of its callers.
    pub fn stack(&self, state: StateId) -> impl Iterator<Item = &State> {
        let caller = |state: &&State| state.caller.map(|caller| &self.states[caller]);
        std::iter::successors(Some(&self.states[state]), caller)
    }
}

impl Binding {
    pub(crate) fn new(local: LocalId, source: Source) -> Self {
        Self { local, piece: None, source, addend: 0 }
    }
}

impl Source {
    pub(crate) fn of(function: &Function, value: Value) -> Self {
        function.as_constant(value).map_or(Self::Value(value), Self::Constant)
    }
}

#[doc(hidden)]
impl Function {
    /// What a debugger is to be told, if anything.
    pub fn debug(&self) -> Option<&Table> {
        self.debug.as_deref()
    }

    /// The point of an instruction or a terminator. What a pass has added has none.
    #[inline]
    pub fn point(&self, user: User) -> Option<Point> {
        match user {
            User::Value(inst) => *self.debug.as_ref()?.points.get(inst.index())?,
            User::Terminator(block) => self.blocks[block].point,
        }
    }

    /// Gives an instruction or a terminator another point of this function, or none.
    #[inline]
    pub fn set_point(&mut self, user: User, point: Option<Point>) {
        let Some(table) = &mut self.debug else { return };
        match user {
            User::Value(inst) => {
                if table.points.len() <= inst.index() {
                    table.points.resize(inst.index() + 1, None);
                }
                table.points[inst.index()] = point;
            }
            User::Terminator(block) => self.blocks[block].point = point,
        }
    }

    /// Has `new` stand for the same place in the source as `old`.
    pub fn copy_point(&mut self, old: User, new: User) {
        self.set_point(new, self.point(old));
    }

    /// The instructions of `block`, and then its terminator.
    pub fn steps(&self, block: Block) -> impl Iterator<Item = User> {
        self.insts(block).iter().copied().map(User::Value).chain([User::Terminator(block)])
    }
}
