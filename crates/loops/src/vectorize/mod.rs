//! Vectorization of innermost loops.
//!
//! 1. `walk` restates one iteration as a `plan` of steps on vectors.
//! 2. `reductions` checks what the plan passes from one iteration to the next.
//! 3. `legality` holds its order against the dependences, and lists what only a run can tell.
//! 4. `emit` puts the vector loop before the original, which stays to do the rest.

mod emit;
mod legality;
mod plan;
mod reductions;
mod refusal;
mod walk;

use altitude_base::counted;
use altitude_hir::{ExprId, Function, Stmt, StmtId};

use self::legality::Conditions;
use self::plan::{Plan, Work};
use self::reductions::Reduction;
use self::refusal::Refusal;
use crate::rewrite::{Editor, Goal, Nest, rewrite_nests};
use crate::{Context, LoopId};

/// A loop with no more iterations than this is better unrolled whole, which may free its arrays
/// from memory.
const MOST_UNROLLED: u64 = 16;
/// The most tests before a vector loop.
const MOST_CONDITIONS: usize = 32;
/// A vector loop repeats its steps up to this many times, while it has no more than this many.
const MOST_COPIES: u32 = 4;
const MOST_STEPS: u32 = 40;

/// The parts of a `while` statement.
#[derive(Clone, Copy)]
struct Parts {
    test: ExprId,
    step: Option<ExprId>,
    body: StmtId,
}

/// All that is needed to write a vector loop.
struct Decision {
    parts: Parts,
    plan: Plan,
    reductions: Vec<Reduction>,
    conditions: Conditions,
    /// How many vectors each turn of the main loop does.
    copies: u32,
}

/// Runs the innermost loops of `function` on vectors of 128 bits, where that changes no result.
///
/// It remarks on each, with the reason if it is left alone.
pub fn vectorize(function: &mut Function, context: &Context<'_>) {
    let goal = Goal { depth: 1, rounds: 1, versions: false, refusal: Some(Refusal::HEADING) };
    rewrite_nests(function, context, goal, |editor, nest| {
        let mut changed = false;
        for id in nest.innermost() {
            let span = nest.graph[id].span();
            match decide(editor, nest, id) {
                Ok(decision) => {
                    editor.remark(span, || decision.describe(editor, nest, id));
                    emit::rewrite(editor, &nest.graph[id], &decision);
                    changed = true;
                }
                Err(refusal) => editor.remark(span, || refusal.describe(editor, nest, id)),
            }
        }
        changed
    });
}

fn decide(editor: &mut Editor<'_>, nest: &Nest, id: LoopId) -> Result<Decision, Refusal> {
    let analysis = &nest.graph[id];
    let parts = match *editor.function().stmt(analysis.stmt()) {
        Stmt::While { test, step, body } if analysis.is_regular => Parts { test, step, body },
        _ => return Err(Refusal::Uncounted),
    };
    if nest.turns(id).is_some_and(|turns| turns <= MOST_UNROLLED) {
        return Err("it has too few iterations".into());
    }
    let plan = walk::plan(editor, nest, id, parts)?;
    let reductions = reductions::find(&plan)?;
    let conditions = legality::check(&plan, &nest.graph, id)?;
    if conditions.count() > MOST_CONDITIONS {
        return Err("too many of its arrays may overlap".into());
    }
    Ok(Decision { parts, copies: copies(&plan), plan, reductions, conditions })
}

/// A power of two.
fn copies(plan: &Plan) -> u32 {
    let cost = |work: Work| match work {
        Work::Spread(_) | Work::Carried(_) | Work::Nothing => 0,
        Work::Store { mask: Some(_), .. } => 2 * plan.lanes(),
        _ => 1,
    };
    let steps: u32 = plan.steps.values().map(|step| cost(step.work)).sum();
    1 << (MOST_STEPS / steps.max(1)).clamp(1, MOST_COPIES).ilog2()
}

impl Decision {
    fn describe(&self, editor: &Editor<'_>, nest: &Nest, id: LoopId) -> String {
        let (name, lanes) = (nest.name(editor, id), self.plan.lanes());
        let mut text = format!("vectorized {name} with {lanes} lanes");
        if self.copies > 1 {
            text += &format!(", {} vectors a turn", self.copies);
        }
        for reduction in &self.reductions {
            text += &format!(", reducing {}", editor.quote(reduction.of.place));
        }
        if self.conditions.count() > 0 {
            text += &format!(", after {} for overlap", counted(self.conditions.count(), "test"));
        }
        text
    }
}
