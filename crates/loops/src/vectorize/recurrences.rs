//! What an iteration may leave for the next, if the two are to run side by side.
//!
//! | it leaves | as in | on vectors |
//! | --- | --- | --- |
//! | a partial result | `s += a[i]` | each lane keeps one of its own |
//! | a value that does not come from the one before | `a[i] = b[i] - t; t = b[i]` | the lanes move along by one |
//! | a *record*, which it seldom beats | `if (a[i] > s) s = a[i], t = i` | they only look for a lane that beats it, and leave that iteration to the scalar loop |

use altitude_base::{BinOp, BitSet, Comparison, Conversion, IdVec, UnOp};
use altitude_hir::ExprId;

use super::plan::{AfterExit, Linear, Plan, Recurrence, Step, StepId, Work};
use super::remarks::Refusal;
use crate::analysis::{Combiner, Role};
use crate::nests::Editor;
use crate::syntax::Syntax;

/// A recurrence that vectors can carry.
#[derive(Clone, Copy)]
pub(super) struct Carry {
    pub(super) place: ExprId,
    pub(super) last: StepId,
    pub(super) kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Reduction(Combiner),
    /// A sum of numbers that are narrower than its place, and are extended in this way. `last` has
    /// just those terms.
    WideSum(Conversion),
    /// A *first-order recurrence*.
    Previous,
}

impl Kind {
    pub(super) fn combiner(self) -> Option<Combiner> {
        match self {
            Self::Reduction(combiner) => Some(combiner),
            Self::WideSum(_) => Some(Combiner::Operator(BinOp::Add)),
            Self::Previous => None,
        }
    }
}

/// How each recurrence of `plan` is carried. For records, it adds exits to the plan.
pub(super) fn classify(plan: &mut Plan, editor: &Editor<'_>) -> Result<Vec<Carry>, Refusal> {
    let may_reassociate = editor.function().may_reassociate();
    carries(plan, may_reassociate).or_else(|refusal| {
        if plan.after_exit != AfterExit::NoExit || !assume_no_record(plan, editor) {
            return Err(refusal);
        }
        carries(plan, may_reassociate)
    })
}

fn carries(plan: &Plan, may_reassociate: bool) -> Result<Vec<Carry>, Refusal> {
    let cyclic = Vec::from_iter(
        plan.recurrences.iter().filter(|&&one| is_cyclic(plan, one)).map(|one| one.place),
    );
    let mut roles = IdVec::<StepId, Role<ExprId>>::new();
    for step in plan.steps.values() {
        let source = step.work.operands().find_map(|operand| roles[operand].place());
        let is_float = step.lane.is_float();
        roles.push(match (step.work, source) {
            (Work::Carried(place), _) if cyclic.contains(&place) => Role::Partial(place, None),
            (_, None) => Role::Independent,
            (work, Some(place)) if work.has_effect() => return Err(Refusal::Recurrence(place)),
            (_, Some(place)) if is_float && !may_reassociate => Role::Dependent(place),
            (Work::Binary(op, a, b), _) => roles[a].binary(op, roles[b]),
            (Work::Select(mask, a, b), Some(place)) => match plan.steps[mask].work {
                _ if roles[mask] == Role::Independent => roles[a].either(roles[b]),
                Work::Compare(test, x, y) if !is_float && [(x, y), (y, x)].contains(&(a, b)) => {
                    roles[a].extremum(if x == a { test } else { test.swapped() }, roles[b])
                }
                _ => Role::Dependent(place),
            },
            (_, Some(place)) => Role::Dependent(place),
        });
    }
    let carry = |&Recurrence { place, last }: &Recurrence| match roles[last] {
        Role::Independent => Ok(Carry { place, last, kind: Kind::Previous }),
        Role::Partial(own, Some(combiner)) if own == place => Ok(wide_sum(plan, place, last)
            .unwrap_or(Carry { place, last, kind: Kind::Reduction(combiner) })),
        _ => Err(Refusal::Recurrence(place)),
    };
    plan.recurrences.iter().map(carry).collect()
}

/// Whether what `recurrence` leaves is computed from what it found.
fn is_cyclic(plan: &Plan, recurrence: Recurrence) -> bool {
    let mut derived = BitSet::new(plan.steps.len());
    for (id, step) in plan.steps.iter() {
        if step.work == Work::Carried(recurrence.place)
            || step.work.operands().any(|operand| derived.contains(operand))
        {
            derived.insert(id);
        }
    }
    derived.contains(recurrence.last)
}

/// The reduction in `place`, if `last` only adds an extended integer to it.
fn wide_sum(plan: &Plan, place: ExprId, last: StepId) -> Option<Carry> {
    let Step { work: Work::Binary(BinOp::Add, a, b), lane, .. } = plan.steps[last] else {
        return None;
    };
    let (_, term) = [(a, b), (b, a)]
        .into_iter()
        .find(|&(sum, _)| plan.steps[sum].work == Work::Carried(place))?;
    let Work::Convert(how, narrow) = plan.steps[term].work else { return None };
    let from = plan.steps[narrow].lane;
    let extends = lane.is_integer() && from.is_integer() && from.size() < lane.size();
    extends.then_some(Carry { place, last: narrow, kind: Kind::WideSum(how) })
}

/// A recurrence that keeps its value, except in the lanes where `mask` is `when`.
#[derive(Clone, Copy)]
struct Update {
    carried: StepId,
    value: StepId,
    mask: StepId,
    when: bool,
}

/// Has the vector loop exit where a record is beaten, and says whether there is any. All that changes
/// only with a record is then invariant.
fn assume_no_record(plan: &mut Plan, editor: &Editor<'_>) -> bool {
    let update = |plan: &Plan, one: Recurrence| {
        editor
            .function()
            .as_variable(one.place)
            .filter(|&id| !editor.function().variable(id).is_in_memory(editor.types()))?;
        let Work::Select(mask, a, b) = plan.steps[one.last].work else { return None };
        let keeps =
            |&(carried, ..): &(StepId, _, _)| plan.steps[carried].work == Work::Carried(one.place);
        let (carried, value, when) = [(b, a, true), (a, b, false)].into_iter().find(keeps)?;
        Some(Update { carried, value, mask: plan.original_mask(mask), when })
    };
    let updates = plan.recurrences.iter().filter_map(|&one| update(plan, one));
    let records = Vec::from_iter(updates.filter(|&update| is_record(plan, update, update.mask)));
    for one in std::mem::take(&mut plan.recurrences) {
        let is_with_record = |own: &Update| {
            records.iter().any(|record| (record.mask, record.when) == (own.mask, own.when))
        };
        match update(plan, one).filter(is_with_record) {
            Some(own) => plan.steps[own.carried].work = Work::Spread(Linear::invariant(one.place)),
            None => plan.recurrences.push(one),
        }
    }
    for &Update { mut mask, when, .. } in &records {
        if !when {
            mask = plan.steps.push(Step { work: Work::Unary(UnOp::Not, mask), ..plan.steps[mask] });
        }
        plan.steps.push(Step { work: Work::Exit(mask), ..plan.steps[mask] });
        plan.after_exit = AfterExit::Resumes;
    }
    !records.is_empty()
}

/// Whether `update` happens only if `mask` has found the new value to be beyond the old.
fn is_record(plan: &Plan, update: Update, mask: StepId) -> bool {
    match plan.steps[plan.original_mask(mask)].work {
        Work::Compare(Comparison::Eq | Comparison::Ne, ..) => false,
        Work::Compare(_, a, b) => [(a, b), (b, a)].contains(&(update.value, update.carried)),
        Work::Binary(BinOp::And, _, last_test) => update.when && is_record(plan, update, last_test),
        _ => false,
    }
}
