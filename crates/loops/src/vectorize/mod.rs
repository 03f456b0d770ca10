//! Vectorization of innermost loops.
//!
//! 1. `restate` gives a loop with stepping pointers, jumps or exits the form of a plain counted one.
//! 2. `walk` turns one iteration into a `plan` of steps on lanes.
//! 3. `recurrences` checks what the plan passes from one iteration to the next.
//! 4. For each width of vector, `shape` says how the lanes lie in vectors, `legality` finds an order of
//!    the steps that keeps the dependences, and `cost` weighs the result.
//! 5. `emit` puts the best vector loop before the original, which stays to do the rest.

mod cost;
mod emit;
mod interleaving;
mod legality;
mod plan;
mod recurrences;
mod remarks;
mod restate;
mod schedule;
mod shape;
mod walk;

use altitude_hir::{ExprId, Function, Stmt, StmtId, Version};

use self::legality::Conditions;
use self::plan::{Plan, StepId};
use self::recurrences::Carry;
use self::remarks::Refusal;
use self::restate::Restatement;
use self::shape::{Demands, Shape};
use crate::analysis::LoopId;
use crate::nests::{Analyst, Context, Editor, Goal, Nest, innermost_loops, rewrite_nests};

/// A loop with no more iterations than this is better unrolled whole, which may free its arrays
/// from memory.
const MOST_UNROLLED: u64 = 16;
/// The widths of the vector types, in bits.
const WIDTHS: [u32; 2] = [256, 128];
/// The most tests before a vector loop.
const MOST_CONDITIONS: usize = 32;
/// The most vector iterations in one iteration of the main loop.
const MOST_COPIES: u32 = 4;
/// The most that those may cost together.
const MOST_COST: u32 = 40;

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
    carries: Vec<Carry>,
    demands: Demands,
    choice: Choice,
}

/// What depends on the width of the vectors.
struct Choice {
    shape: Shape,
    /// The steps that are needed, in the order that they run.
    order: Vec<StepId>,
    conditions: Conditions,
    /// That of one vector iteration.
    cost: u32,
}

/// Runs the innermost loops of `function` on vectors, where the target has them and that changes no result.
///
/// It remarks on each, with the reason if it is left alone.
pub fn vectorize(function: &mut Function, context: &Context<'_>) {
    if context.target.vector_bits() == 0 {
        return;
    }
    vectorize_irregular_loops(&mut Editor::new(function, *context));
    let goal = Goal { in_place: true, refusal: Some(Refusal::HEADING), ..Goal::LOOPS };
    rewrite_nests(function, context, goal, |editor, nest| {
        nest.innermost().fold(false, |changed, id| attempt(editor, nest, id, None) | changed)
    });
}

fn vectorize_irregular_loops(editor: &mut Editor<'_>) {
    let analyst = Analyst::default();
    for id in innermost_loops(editor.function()) {
        let Some(restated) = restate::restate(editor, id) else { continue };
        let Some(nest) = analyst.nest(editor, restated.root, id, &restated.observed) else {
            continue;
        };
        let only = nest.innermost().next().expect("the restatement has a loop");
        if attempt(editor, &nest, only, Some(&restated)) {
            let original = editor.function().stmt(id).clone();
            let original = editor.at(nest.graph[only].span()).stmt(original);
            editor.replace(None, id, vec![restated.root, original]);
        }
        // It has been judged, and gets no second remark.
        editor.function_mut().set_version(id, Version::Fallback);
    }
}

/// Vectorizes the loop `id` if it can, and says whether it has.
fn attempt(
    editor: &mut Editor<'_>,
    nest: &Nest,
    id: LoopId,
    restated: Option<&Restatement>,
) -> bool {
    let (span, decision) = (nest.graph[id].span(), decide(editor, nest, id, restated));
    match &decision {
        Ok(decision) => {
            editor.remark(span, || decision.describe(editor, nest, id));
            emit::rewrite(editor, &nest.graph[id], decision, restated);
        }
        Err(refusal) => editor.remark(span, || refusal.describe(editor, nest, id)),
    }
    decision.is_ok()
}

fn decide(
    editor: &mut Editor<'_>,
    nest: &Nest,
    id: LoopId,
    restated: Option<&Restatement>,
) -> Result<Decision, Refusal> {
    let analysis = &nest.graph[id];
    let parts = match *editor.function().stmt(analysis.stmt()) {
        Stmt::While { test, step, body } if analysis.is_regular => Parts { test, step, body },
        _ => return Err(Refusal::Uncounted),
    };
    if nest.trip_count(id).is_some_and(|count| count <= MOST_UNROLLED) {
        return Err("it has too few iterations".into());
    }
    let mut plan =
        walk::plan(editor, nest, id, parts, restated.and_then(|restated| restated.exit))?;
    let carries = recurrences::classify(&mut plan, editor)?;
    interleaving::group_stores(&mut plan);
    let demands = Demands::of(&plan, &carries);

    let choose = |bits| -> Result<Choice, Refusal> {
        let shape = Shape::new(&plan, &carries, &demands, bits);
        let (order, conditions) =
            legality::check(&plan, &carries, (&demands, &shape), &nest.graph, id)?;
        let cost = cost::of_iteration(&plan, &carries, (&demands, &shape), &editor.context.target);
        if conditions.count() > MOST_CONDITIONS {
            return Err("too many of its arrays may overlap".into());
        } else if cost >= plan.scalar_cost * shape.lanes {
            return Err("it would be no faster on vectors".into());
        }
        Ok(Choice { shape, order, conditions, cost })
    };
    // Narrower vectors may do where a dependence is short, or where lanes must change places.
    let widths = WIDTHS.into_iter().filter(|&bits| bits <= editor.context.target.vector_bits());
    let best = widths.map(choose).reduce(|wide, narrow| match (&wide, &narrow) {
        (Ok(a), Ok(b)) if a.cost * b.shape.lanes < b.cost * a.shape.lanes => wide,
        (Ok(_), Err(_)) => wide,
        _ => narrow,
    });
    let choice = best.unwrap_or(Err("the target's vectors are too narrow".into()))?;
    Ok(Decision { parts, plan, carries, demands, choice })
}

impl Choice {
    /// How many times the vector loop is unrolled, which is a power of two.
    fn copies(&self) -> u32 {
        1 << (MOST_COST / self.cost.max(1)).clamp(1, MOST_COPIES).ilog2()
    }
}
