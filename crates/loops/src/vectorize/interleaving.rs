//! Interleaved stores (Nuzman, Rosen and Zaks, 2006). A store to every other element would have to go
//! lane by lane, but with the store to the elements in between it writes whole vectors.

use super::plan::{Elements, Plan, Step, StepId, Stream, Work};

/// Makes one step of each two or four stores that fill each other's gaps.
pub(super) fn group_stores(plan: &mut Plan) {
    for id in plan.steps.ids() {
        let Some((first, _)) =
            plain_store(plan, id).filter(|(first, _)| matches!(first.stride, 2 | 4))
        else {
            continue;
        };
        let members = (0..first.stride)
            .map(|gap| only_store(plan, Stream { offset: first.offset + gap, ..first }));
        let Some(members) = members.collect::<Option<Vec<_>>>() else { continue };
        let values = std::array::from_fn(|at| members.get(at).map(|&(_, value)| value));
        let group = plan
            .steps
            .push(Step { work: Work::StoreGroup { to: first, values }, ..plan.steps[id] });
        for (member, _) in members {
            plan.supersede(member, group);
        }
    }
}

/// The stream and the value of the step `id`, if it stores in all lanes.
fn plain_store(plan: &Plan, id: StepId) -> Option<(Stream, StepId)> {
    match plan.steps[id].work {
        Work::Store { to: Elements::Stream(stream), value, mask: None } => Some((stream, value)),
        _ => None,
    }
}

/// The step that stores to `stream` and its value, if there is just one, and it stores in all lanes.
fn only_store(plan: &Plan, stream: Stream) -> Option<(StepId, StepId)> {
    let writes_it = |work: Work| work.stores() && work.elements() == Some(Elements::Stream(stream));
    let mut stores = plan.steps.ids().filter(|&id| writes_it(plan.steps[id].work));
    let id = stores.next().filter(|_| stores.next().is_none())?;
    Some((id, plain_store(plan, id)?.1))
}
