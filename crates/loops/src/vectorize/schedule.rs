//! An order for the steps of a plan: a topological sort, which stays as near to the source as it can.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use altitude_base::IdVec;
use altitude_base::graph::Lists;

use super::plan::{AfterExit, Elements, Plan, StepId, Work};
use super::recurrences::{Carry, Kind};
use super::shape::Demands;

/// The first step must run before the second.
pub(super) type Precedence = (StepId, StepId);

/// What the flow of values asks of the order.
pub(super) fn of_values(plan: &Plan, carries: &[Carry]) -> Vec<Precedence> {
    let mut edges = Vec::new();
    for (id, step) in plan.steps.iter() {
        edges.extend(step.work.operands().map(|operand| (operand, id)));
        let feeds_it = |carry: &&Carry| {
            carry.kind == Kind::Previous && step.work == Work::Carried(carry.place)
        };
        edges.extend(carries.iter().filter(feeds_it).map(|carry| (carry.last, id)));
    }
    edges
}

/// The scalar loop does the iterations of an exit again, so nothing may have been stored by then.
/// If some of them may never run, nothing may have been read either that might not exist.
pub(super) fn of_exits(plan: &Plan) -> Vec<Precedence> {
    let is_enclosed =
        |from| plan.enclosures.iter().any(|&(stream, _)| from == Elements::Stream(stream));
    let must_wait = |work| match work {
        Work::Load { from, .. } => plan.after_exit == AfterExit::Leaves && !is_enclosed(from),
        _ => work.stores(),
    };
    let exits = plan.steps.ids().filter(|&id| matches!(plan.steps[id].work, Work::Exit(_)));
    let waiting = || plan.steps.ids().filter(|&id| must_wait(plan.steps[id].work));
    exits.flat_map(|exit| waiting().map(move |later| (exit, later))).collect()
}

/// The steps that are needed, in an order that keeps all `edges`, unless those have a cycle.
pub(super) fn sort(plan: &Plan, demands: &Demands, edges: &[Precedence]) -> Option<Vec<StepId>> {
    let edges = edges
        .iter()
        .copied()
        .filter(|&(a, b)| a != b && demands.is_needed(a) && demands.is_needed(b));
    let mut waiting_for = IdVec::<StepId, u32>::filled(0, plan.steps.len());
    edges.clone().for_each(|(_, later)| waiting_for[later] += 1);
    let followers = Lists::group(plan.steps.len(), edges);

    let needed = plan.steps.ids().filter(|&id| demands.is_needed(id));
    let mut ready = BinaryHeap::from_iter(needed.filter(|&id| waiting_for[id] == 0).map(Reverse));
    let mut order = Vec::new();
    while let Some(Reverse(id)) = ready.pop() {
        order.push(id);
        for &later in &followers[id] {
            waiting_for[later] -= 1;
            if waiting_for[later] == 0 {
                ready.push(Reverse(later));
            }
        }
    }
    waiting_for.values().all(|&count| count == 0).then_some(order)
}
