//! Which of the values that pass from one iteration to the next can be kept for each lane apart.
//!
//! That is so if a value only goes through one associative and commutative operation on integers,
//! perhaps under a condition, and nothing else sees it before the loop ends.

use altitude_base::{BinOp, Comparison, IdVec};
use altitude_hir::ExprId;

use super::plan::{Plan, Recurrence, StepId, Work};
use super::refusal::Refusal;

pub(super) struct Reduction {
    pub(super) of: Recurrence,
    pub(super) combine: Combine,
}

/// How two partial results make one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Combine {
    By(BinOp),
    /// The first if this holds of the two, and else the second: a minimum or a maximum.
    Winner(Comparison),
}

/// What a step has to do with earlier iterations.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Independent,
    /// It is a partial result for the place, made so far in this way.
    Partial(ExprId, Option<Combine>),
    /// It depends on the place in any other way.
    Dependent(ExprId),
}

pub(super) fn find(plan: &Plan) -> Result<Vec<Reduction>, Refusal> {
    let mut roles = IdVec::<StepId, Role>::new();
    for step in plan.steps.values() {
        let source = step.work.operands().find_map(|operand| roles[operand].place());
        let role = match (step.work, source) {
            (Work::Carried(place), _) => Role::Partial(place, None),
            (Work::Store { .. }, Some(place)) => return Err(Refusal::Recurrence(place)),
            (work, Some(place)) => (step.ty.lane().is_integer())
                .then(|| continuation(plan, &roles, work))
                .flatten()
                .unwrap_or(Role::Dependent(place)),
            (_, None) => Role::Independent,
        };
        roles.push(role);
    }
    let reduction = |&of: &Recurrence| match roles[of.last] {
        Role::Partial(place, Some(combine))
            if place == of.place
                && (of.extension.is_none() || combine == Combine::By(BinOp::Add)) =>
        {
            Ok(Reduction { of, combine })
        }
        _ => Err(Refusal::Recurrence(of.place)),
    };
    plan.recurrences.iter().map(reduction).collect()
}

/// The role of `work`, if it makes a partial result from another.
fn continuation(plan: &Plan, roles: &IdVec<StepId, Role>, work: Work) -> Option<Role> {
    use BinOp::*;
    let combined = |a: StepId, b: StepId, how| match (roles[a], roles[b]) {
        (partial, Role::Independent) | (Role::Independent, partial) => partial.then(Some(how)),
        _ => None,
    };
    match work {
        Work::Binary(op @ (Add | Mul | And | Or | Xor), a, b) => combined(a, b, Combine::By(op)),
        Work::Binary(Sub, a, b) if roles[b] == Role::Independent => {
            combined(a, b, Combine::By(Add))
        }
        Work::Select(mask, a, b) => match (roles[mask], roles[a], plan.steps[mask].work) {
            (Role::Independent, Role::Partial(place, how), _)
                if roles[b].place() == Some(place) =>
            {
                roles[b].then(how)
            }
            (_, _, Work::Compare(test, x, y)) if (x, y) == (a, b) => combined(a, b, winner(test)?),
            (_, _, Work::Compare(test, x, y)) if (y, x) == (a, b) => {
                combined(a, b, winner(test.swapped())?)
            }
            _ => None,
        },
        _ => None,
    }
}

/// It does not matter which of two equal integers wins.
fn winner(test: Comparison) -> Option<Combine> {
    use Comparison::*;
    Some(Combine::Winner(match test {
        Lt | Le => Lt,
        Gt | Ge => Gt,
        LtUnsigned | LeUnsigned => LtUnsigned,
        GtUnsigned | GeUnsigned => GtUnsigned,
        Eq | Ne => return None,
    }))
}

impl Role {
    fn place(self) -> Option<ExprId> {
        match self {
            Self::Independent => None,
            Self::Partial(place, _) | Self::Dependent(place) => Some(place),
        }
    }

    /// This partial result after `next`, if that is the way it has been made so far.
    fn then(self, next: Option<Combine>) -> Option<Self> {
        let Self::Partial(place, so_far) = self else { return None };
        so_far
            .zip(next)
            .is_none_or(|(a, b)| a == b)
            .then_some(Self::Partial(place, so_far.or(next)))
    }
}
