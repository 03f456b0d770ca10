//! How the lanes of a plan lie in vectors.
//!
//! The narrowest numbers fill one vector, and that sets the number of lanes. Wider ones take several
//! vectors, their *parts*: with four `float`s to a vector, the `double`s of the same loop have two.

use altitude_base::{BitSet, Type};

use super::plan::{Elements, Plan, StepId, Stream, Work};
use super::recurrences::{Carry, Kind};

/// The steps that the stores, the exits and the carried values need, and in which form.
pub(super) struct Demands {
    pub(super) vectors: BitSet<StepId>,
    /// A subscript is needed as a scalar for each lane.
    pub(super) scalars: BitSet<StepId>,
}

impl Demands {
    pub(super) fn of(plan: &Plan, carries: &[Carry]) -> Self {
        let [mut vectors, mut scalars] = [(); 2].map(|()| BitSet::new(plan.steps.len()));
        for carry in carries {
            vectors.insert(carry.last);
        }
        for id in plan.steps.ids().rev() {
            let work = plan.steps[id].work;
            if scalars.contains(id) && is_replicated(plan, id) {
                work.operands().for_each(|operand| _ = scalars.insert(operand));
            } else if scalars.contains(id) || work.has_effect() {
                vectors.insert(id);
            }
            if vectors.contains(id) {
                let index = work.elements().and_then(Elements::index);
                // An index comes first among the operands.
                index.inspect(|&index| _ = scalars.insert(index));
                let others = work.operands().skip(usize::from(index.is_some()));
                others.for_each(|operand| _ = vectors.insert(operand));
            }
        }
        Self { vectors, scalars }
    }

    pub(super) fn is_needed(&self, id: StepId) -> bool {
        self.vectors.contains(id) || self.scalars.contains(id)
    }
}

/// Whether the scalars of the step `id` are computed one by one, and not taken from its vectors.
pub(super) fn is_replicated(plan: &Plan, id: StepId) -> bool {
    let step = plan.steps[id];
    let can_be = matches!(
        step.work,
        Work::Spread(_)
            | Work::Load { mask: None, .. }
            | Work::Unary(..)
            | Work::Binary(..)
            | Work::Convert(..)
    );
    can_be && step.lane.is_integer()
}

pub(super) struct Shape {
    /// The width of a vector.
    pub(super) bits: u32,
    /// How many iterations run at once.
    pub(super) lanes: u32,
    /// Whether every stream goes down through its array. The last of those iterations is then in the
    /// first lane, so that no vector has to be reversed.
    pub(super) descends: bool,
}

/// How the elements of a load or a store get into lanes, or out of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    Contiguous,
    Reversed,
    /// The vectors from the stream `leader` on are read with their gaps, and shuffles sort them out.
    Interleaved {
        leader: Stream,
    },
    /// Each lane has an access of its own.
    ByLane,
}

impl Shape {
    pub(super) fn new(plan: &Plan, carries: &[Carry], demands: &Demands, bits: u32) -> Self {
        let needed =
            || plan.steps.iter().filter(|&(id, _)| demands.is_needed(id)).map(|(_, step)| step);
        let narrowest = needed().map(|step| step.lane.bits()).min().unwrap_or(64);
        let goes_down = |elements| matches!(elements, Elements::Stream(Stream { stride: -1, .. }));
        let descends = needed().filter_map(|step| step.work.elements()).all(goes_down)
            && carries.iter().all(|carry| carry.kind != Kind::Previous);
        Self { bits, lanes: bits / narrowest, descends }
    }

    /// What is added to the number of the iteration, from one lane to the next.
    pub(super) fn direction(&self) -> i64 {
        if self.descends { -1 } else { 1 }
    }

    pub(super) fn vector(&self, lane: Type) -> Type {
        lane.vector_of(self.bits).expect("a lane holds a number")
    }

    pub(super) fn parts(&self, lane: Type) -> u32 {
        self.lanes * lane.bits() / self.bits
    }

    /// How `work`, a load or a single store, is done.
    pub(super) fn method(&self, plan: &Plan, work: Work) -> Method {
        let Some(Elements::Stream(stream)) = work.elements() else { return Method::ByLane };
        match (stream.stride * self.direction(), work) {
            (1, _) => Method::Contiguous,
            (-1, Work::Load { mask: None, .. } | Work::Store { mask: None, .. }) => {
                Method::Reversed
            }
            // The gaps lie between two elements that the loop accesses, and so they exist.
            (2 | 4, Work::Load { mask: None, .. }) if plan.certain.contains(&stream) => {
                let mut earlier = (stream.offset - stream.stride + 1..stream.offset)
                    .map(|offset| Stream { offset, ..stream });
                Method::Interleaved {
                    leader: earlier.find(|one| plan.certain.contains(one)).unwrap_or(stream),
                }
            }
            _ => Method::ByLane,
        }
    }
}
