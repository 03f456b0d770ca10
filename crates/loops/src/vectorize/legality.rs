//! Whether a plan keeps the order of every dependence, and what must be tested at run time for that.
//!
//! The vector loop does each step for all its lanes before the next step. So it reverses a
//! dependence only if the sink's step comes before the source's, and their iterations are near
//! enough to share a vector.

use altitude_hir::{ExprId, Node};

use super::plan::{Plan, Reach, Stream};
use super::refusal::Refusal;
use crate::{AccessId, Graph, Kind, LoopId};

/// A load that straddles stores fewer than this many vectors back waits for them to reach the cache.
const STORES_IN_FLIGHT: i64 = 8;

/// What the analysis could not settle.
#[derive(Default)]
pub(super) struct Conditions {
    pub(super) leads: Vec<Lead>,
    /// The vector loop must stop before the stream reaches the place.
    pub(super) stops: Vec<(Stream, ExprId)>,
    /// Places that must not overlap.
    pub(super) apart: Vec<(ExprId, ExprId)>,
    /// Whether a stop is within one array, and so is expected: the vector loop should go on past it.
    pub(super) resumes: bool,
}

/// Streams from the anchor `source` must not be ahead of those from `sink` by less than a vector.
pub(super) struct Lead {
    pub(super) source: ExprId,
    pub(super) sink: ExprId,
    /// The least and the most that the offset of the one exceeds that of the other.
    pub(super) least: i64,
    pub(super) most: i64,
}

pub(super) fn check(plan: &Plan, graph: &Graph, id: LoopId) -> Result<Conditions, Refusal> {
    let (mut conditions, lanes) = (Conditions::default(), i64::from(plan.lanes()));
    let reaches = |access: AccessId| {
        let (node, writes) = (graph[access].node(), graph[access].writes());
        let touches = plan.touches.iter();
        touches
            .filter(move |it| (Node::Expr(it.node), it.writes) == (node, writes))
            .map(|it| it.reach)
    };
    for &edge in graph[id].dependences() {
        let dependence = &graph[edge];
        if !graph[dependence.source()].is_in_memory() {
            continue;
        }
        let refuse = |why| Err(Refusal::Dependence(edge, why));
        let distance = dependence.vector().last().and_then(|it| it.distance());
        let (sources, sink) = (reaches(dependence.source()), dependence.sink());
        let pairs: Vec<_> = sources.flat_map(|a| reaches(sink).map(move |b| (a, b))).collect();
        if pairs.is_empty() {
            return refuse("has an end that is not a load or a store");
        }
        for pair in pairs {
            match pair {
                (Reach::Stream(source, from), Reach::Stream(sink, to)) => match distance {
                    _ if source == sink || !dependence.is_carried_by(id) => {}
                    None if to < from => conditions.add_lead(source, sink),
                    Some(distance) if to < from && distance < lanes => {
                        return refuse("is shorter than a vector");
                    }
                    Some(distance)
                        if dependence.kind() == Kind::Raw
                            && distance % lanes != 0
                            && distance < STORES_IN_FLIGHT * lanes =>
                    {
                        return refuse("would make each load wait for two stores");
                    }
                    _ => {}
                },
                // The read only moves further ahead of the write.
                (Reach::Invariant(_), _) => {}
                (Reach::Stream(stream, _), Reach::Invariant(place) | Reach::Total(place))
                | (Reach::Total(place), Reach::Stream(stream, _)) => {
                    add(&mut conditions.stops, (stream, place));
                    conditions.resumes |= !dependence.needs_overlap();
                }
                (Reach::Total(a), Reach::Total(b)) if a == b => {}
                (Reach::Total(a), Reach::Total(b) | Reach::Invariant(b)) if a != b => {
                    add(&mut conditions.apart, (a.min(b), a.max(b)));
                }
                _ => return refuse("shows a partial result"),
            }
        }
    }
    Ok(conditions)
}

fn add<T: PartialEq>(all: &mut Vec<T>, item: T) {
    if !all.contains(&item) {
        all.push(item);
    }
}

impl Conditions {
    /// One test serves for all the neighbours in a stencil's row.
    fn add_lead(&mut self, source: Stream, sink: Stream) {
        let (excess, source, sink) = (source.offset - sink.offset, source.anchor, sink.anchor);
        match self.leads.iter_mut().find(|it| (it.source, it.sink) == (source, sink)) {
            Some(lead) => (lead.least, lead.most) = (lead.least.min(excess), lead.most.max(excess)),
            None => self.leads.push(Lead { source, sink, least: excess, most: excess }),
        }
    }

    pub(super) fn count(&self) -> usize {
        self.leads.len() + self.stops.len() + self.apart.len()
    }
}
