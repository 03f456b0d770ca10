//! In which order the steps of a plan compute what its loop does, and what must be tested at run time
//! for that.
//!
//! The vector loop does each step for all its lanes before the next step. So it keeps a dependence if
//! the source's step comes before the sink's, or if their iterations are too far apart to share a
//! vector. The steps may leave the order of the source for that, as long as no cycle prevents it.

use altitude_hir::{ExprId, Node};

use super::plan::{Elements, Pattern, Plan, StepId, Stream};
use super::recurrences::Carry;
use super::remarks::Refusal;
use super::schedule::{self, Precedence};
use super::shape::{Demands, Shape};
use crate::analysis::{AccessId, DependenceId, Graph, Kind, LoopId};

/// A load that straddles stores fewer than this many vectors back waits for them to reach the cache.
const STORES_IN_FLIGHT: i64 = 8;

/// What the analysis could not settle.
#[derive(Default)]
pub(super) struct Conditions {
    pub(super) leads: Vec<Lead>,
    /// These streams must have no byte in common, in all the iterations.
    pub(super) disjoint: Vec<(Band, Band)>,
    /// The vector loop must stop before the stream reaches the place.
    pub(super) stops: Vec<(Stream, ExprId)>,
    /// Places that must not overlap.
    pub(super) apart: Vec<(ExprId, ExprId)>,
    /// Whether a stop is within one array, and so is expected: the vector loop should go on past it.
    pub(super) resumes: bool,
}

/// Streams from one anchor, such as the neighbours in a stencil's row. One test serves for them all.
#[derive(Clone, Copy)]
pub(super) struct Band {
    pub(super) lowest: Stream,
    /// How many elements the highest starts after that.
    pub(super) spread: i64,
}

/// Streams from the anchor `source` must not be ahead of those from `sink` by less than a vector.
pub(super) struct Lead {
    pub(super) source: Stream,
    pub(super) sink: ExprId,
    /// The least and the most that the offset of the one exceeds that of the other.
    pub(super) least: i64,
    pub(super) most: i64,
}

/// An order of the steps for the loop `id`, and what must hold at run time for it to be right.
pub(super) fn check(
    plan: &Plan,
    carries: &[Carry],
    (demands, shape): (&Demands, &Shape),
    graph: &Graph,
    id: LoopId,
) -> Result<(Vec<StepId>, Conditions), Refusal> {
    let mut always = schedule::of_values(plan, carries);
    if let (None, Some(carry)) = (schedule::sort(plan, demands, &always), carries.first()) {
        return Err(Refusal::Recurrence(carry.place));
    }
    always.extend(schedule::of_exits(plan));
    schedule::sort(plan, demands, &always)
        .ok_or("to test ahead for its end would read what may not exist")?;

    let attempt = |separates_arrays| {
        let (conditions, edges) = (Conditions::default(), always.clone());
        let mut checker =
            Checker { plan, graph, id, shape, separates_arrays, conditions, edges, backward: None };
        graph[id].dependences().iter().try_for_each(|&edge| checker.keep(edge, demands))?;
        let cycle = match checker.backward {
            Some(edge) => Refusal::Dependence(edge, "is shorter than a vector"),
            None => "its accesses cannot be put in an order for vectors".into(),
        };
        Ok((schedule::sort(plan, demands, &checker.edges).ok_or(cycle)?, checker.conditions))
    };
    attempt(false).or_else(|_: Refusal| attempt(true))
}

struct Checker<'a> {
    plan: &'a Plan,
    graph: &'a Graph,
    id: LoopId,
    shape: &'a Shape,
    /// Whether two arrays are tested to have nothing in common. That frees the order of their accesses,
    /// but leaves `add(a, a, b)` to the scalar loop.
    separates_arrays: bool,
    conditions: Conditions,
    edges: Vec<Precedence>,
    /// A dependence that has asked for another order than the source has.
    backward: Option<DependenceId>,
}

/// One end of a dependence, with its position among the references.
#[derive(Clone, Copy)]
struct End {
    elements: Elements,
    step: StepId,
    position: usize,
}

impl Checker<'_> {
    /// Sees to it that the sink of `edge` comes after its source.
    fn keep(&mut self, edge: DependenceId, demands: &Demands) -> Result<(), Refusal> {
        let (plan, graph) = (self.plan, self.graph);
        let dependence = &graph[edge];
        if !graph[dependence.source()].is_in_memory() {
            return Ok(());
        }
        let patterns = |access: AccessId| {
            let (node, writes) = (graph[access].node(), graph[access].writes());
            let all = plan.references.iter().enumerate();
            let own =
                all.filter(move |(_, own)| (Node::Expr(own.node), own.writes) == (node, writes));
            own.map(|(position, reference)| (position, reference.pattern))
        };
        let (sources, sink) = (patterns(dependence.source()), dependence.sink());
        let pairs: Vec<_> = sources.flat_map(|a| patterns(sink).map(move |b| (a, b))).collect();
        let refuse = |why| Err(Refusal::Dependence(edge, why));
        if pairs.is_empty() {
            return refuse("has an end that is not a load or a store");
        }
        for ((first, source), (second, sink)) in pairs {
            match (source, sink) {
                (Pattern::Moving(_, step), _) | (_, Pattern::Moving(_, step))
                    if !demands.is_needed(step) => {}
                (Pattern::Moving(a, from), Pattern::Moving(b, to)) => {
                    let source = End { elements: a, step: from, position: first };
                    self.order(edge, source, End { elements: b, step: to, position: second })?;
                }
                // The read only moves further ahead of the write.
                (Pattern::Invariant(_), _) => {}
                (
                    Pattern::Moving(elements, _),
                    Pattern::Invariant(place) | Pattern::Total(place),
                )
                | (Pattern::Total(place), Pattern::Moving(elements, _)) => {
                    let Elements::Stream(stream) = elements else { return refuse(UNTESTABLE) };
                    add(&mut self.conditions.stops, (stream, place));
                    self.conditions.resumes |= !dependence.needs_overlap();
                }
                (Pattern::Total(a), Pattern::Total(b)) if a == b => {}
                (Pattern::Total(a), Pattern::Total(b) | Pattern::Invariant(b)) if a != b => {
                    add(&mut self.conditions.apart, (a.min(b), a.max(b)));
                }
                _ => return refuse("shows a partial result"),
            }
        }
        Ok(())
    }

    /// As [`keep`](Self::keep), between two steps.
    fn order(&mut self, edge: DependenceId, source: End, sink: End) -> Result<(), Refusal> {
        let (dependence, lanes) = (&self.graph[edge], i64::from(self.shape.lanes));
        let distance = dependence.vector().last().and_then(|component| component.distance());
        let is_forward = source.position <= sink.position;
        let streams = match (source.elements, sink.elements) {
            (Elements::Stream(a), Elements::Stream(b)) => Some((a, b)),
            _ => None,
        };
        match (distance, streams) {
            (_, Some((a, b))) if self.separates_arrays && dependence.needs_overlap() => {
                self.conditions.add_disjoint(a, b)
            }
            (Some(distance), Some((stream, _)))
                if dependence.kind() == Kind::Raw && self.stalls(stream, distance) =>
            {
                let why = if is_forward || distance > lanes {
                    STALLS
                } else {
                    "is shorter than a vector"
                };
                return Err(Refusal::Dependence(edge, why));
            }
            (Some(distance), _) if distance >= lanes => {}
            // A store that goes lane by lane keeps the order of its own iterations.
            _ if is_forward => self.edges.push((source.step, sink.step)),
            // A stream meets itself only within one iteration.
            (_, Some((a, b))) if a == b => {}
            _ if !dependence.is_carried_by(self.id) => {}
            (Some(_), _) => {
                self.edges.push((source.step, sink.step));
                self.backward.get_or_insert(edge);
            }
            (None, Some((a, b))) if (a.stride, a.width) == (b.stride, b.width) => {
                self.conditions.add_lead(a, b)
            }
            (None, Some((a, b))) => self.conditions.add_disjoint(a, b),
            (None, None) => return Err(Refusal::Dependence(edge, UNTESTABLE)),
        }
        Ok(())
    }

    /// Whether a load would straddle two recent stores to `stream`, if it is `distance` iterations behind.
    fn stalls(&self, stream: Stream, distance: i64) -> bool {
        let per_vector = i64::from(self.shape.bits) / 8 / stream.width;
        distance % per_vector != 0 && distance < STORES_IN_FLIGHT * per_vector
    }
}

const STALLS: &str = "would make each load wait for two stores";
const UNTESTABLE: &str = "has a subscript that no test before the loop can bound";

fn add<T: PartialEq>(all: &mut Vec<T>, item: T) {
    if !all.contains(&item) {
        all.push(item);
    }
}

impl Band {
    fn is_of(self, stream: Stream) -> bool {
        self.lowest.anchor == stream.anchor
    }

    fn include(&mut self, stream: Stream) {
        let highest = stream.offset.max(self.lowest.offset + self.spread);
        self.lowest.offset = self.lowest.offset.min(stream.offset);
        self.spread = highest - self.lowest.offset;
    }
}

impl Conditions {
    fn add_lead(&mut self, source: Stream, sink: Stream) {
        let (excess, sink) = (source.offset - sink.offset, sink.anchor);
        match self
            .leads
            .iter_mut()
            .find(|lead| (lead.source.anchor, lead.sink) == (source.anchor, sink))
        {
            Some(lead) => (lead.least, lead.most) = (lead.least.min(excess), lead.most.max(excess)),
            None => self.leads.push(Lead { source, sink, least: excess, most: excess }),
        }
    }

    fn add_disjoint(&mut self, a: Stream, b: Stream) {
        let (a, b) = if a.anchor <= b.anchor { (a, b) } else { (b, a) };
        match self.disjoint.iter_mut().find(|(first, second)| first.is_of(a) && second.is_of(b)) {
            Some((first, second)) => {
                first.include(a);
                second.include(b);
            }
            None => {
                self.disjoint.push((Band { lowest: a, spread: 0 }, Band { lowest: b, spread: 0 }))
            }
        }
    }

    pub(super) fn count(&self) -> usize {
        self.leads.len() + self.disjoint.len() + self.stops.len() + self.apart.len()
    }
}
