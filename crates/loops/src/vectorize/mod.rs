//! Vectorization of innermost loops.
//!
//! 1. `walk` restates one iteration as a `plan` of steps on vectors.
//! 2. `legality` checks that the plan passes only reductions from one iteration to the next, and keeps
//!    the order of the dependences. It lists what only a run can tell.
//! 3. `emit` puts the vector loop before the original, which stays to do the rest.

mod emit;
mod legality;
mod plan;
mod remarks;
mod walk;

use altitude_hir::{ExprId, Function, Stmt, StmtId};

use self::legality::{Conditions, Reduction};
use self::plan::{Plan, Work};

use self::remarks::Refusal;
use crate::analysis::LoopId;
use crate::nests::{Context, Editor, Goal, Nest, rewrite_nests};

/// A loop with no more iterations than this is better unrolled whole, which may free its arrays
/// from memory.
const MOST_UNROLLED: u64 = 16;
/// The width of the narrowest vector types, in bits.
const NARROWEST: u32 = 128;
/// The most tests before a vector loop.
const MOST_CONDITIONS: usize = 32;
/// The most vectors in one iteration of a vector loop.
const MOST_COPIES: u32 = 4;
/// The most steps that those may take together.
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
    /// How many vectors each iteration of the main loop does.
    copies: u32,
}

/// Runs the innermost loops of `function` on vectors, where the target has them and that changes no result.
///
/// It remarks on each, with the reason if it is left alone.
pub fn vectorize(function: &mut Function, context: &Context<'_>) {
    if context.target.vector_bits() == 0 {
        return;
    }
    let goal = Goal { depth: 1, rounds: 1, in_place: true, refusal: Some(Refusal::HEADING) };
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
    if nest.trip_count(id).is_some_and(|count| count <= MOST_UNROLLED) {
        return Err("it has too few iterations".into());
    }
    // Narrower vectors may do where a dependence is short, or an operation is missing.
    let mut bits = editor.context.target.vector_bits();
    loop {
        match decide_on_width(editor, nest, id, parts, bits) {
            Err(_) if bits > NARROWEST => bits /= 2,
            decision => return decision,
        }
    }
}

fn decide_on_width(
    editor: &mut Editor<'_>,
    nest: &Nest,
    id: LoopId,
    parts: Parts,
    bits: u32,
) -> Result<Decision, Refusal> {
    let plan = walk::plan(editor, nest, id, parts, bits)?;
    let reductions = legality::reductions(&plan)?;
    let conditions = legality::conditions(&plan, &nest.graph, id)?;
    if conditions.count() > MOST_CONDITIONS {
        return Err("too many of its arrays may overlap".into());
    }
    Ok(Decision { parts, copies: copies(&plan), plan, reductions, conditions })
}

/// How many times the vector loop is unrolled, which is a power of two.
fn copies(plan: &Plan) -> u32 {
    let cost = |work: Work| match work {
        Work::Spread(_) | Work::Carried(_) | Work::Nothing => 0,
        Work::Store { mask: Some(_), .. } => 2 * plan.lanes(),
        _ => 1,
    };
    let steps: u32 = plan.steps.values().map(|step| cost(step.work)).sum();
    1 << (MOST_STEPS / steps.max(1)).clamp(1, MOST_COPIES).ilog2()
}
