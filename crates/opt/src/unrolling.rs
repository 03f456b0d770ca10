//! Complete unrolling of small loops that go round a constant number of times.

use altitude_base::{Scalar, counted};
use altitude_ssa::tools::{Duplicator, Loops};
use altitude_ssa::{Block, Function, Value};
use rustc_hash::FxHashMap;

use crate::Context;
use crate::support::algebra::fold;
use crate::support::loop_body::Body;
use crate::support::op;

const MOST_ITERATIONS: usize = 16;
/// How many instructions all the copies may have together.
const LARGEST_RESULT: usize = 160;
/// The same for a body with branches, each copy of which the processor has to learn to predict.
const LARGEST_BRANCHING_RESULT: usize = 96;
/// A loop whose inner loops are gone is innermost in the next round, of this many.
const DEEPEST_NEST: usize = 3;
/// The limits are this many times greater where only the instructions that run are counted.
const IF_SIZE_IS_FREE: usize = 8;

/// Replaces each small innermost loop, whose trip count is known, by that many copies.
pub fn unroll_loops(function: &mut Function, context: &Context<'_>) {
    let scale = if context.target().counts_instructions() { IF_SIZE_IS_FREE } else { 1 };
    for _ in 0..DEEPEST_NEST {
        let Some(loops) = Loops::prepare(function) else { return };
        let (mut duplicator, mut may_have_freed_outer_loop) = (Duplicator::default(), false);
        for body in Body::all(function, &loops, LARGEST_RESULT) {
            let Some((trip_count, exit)) = simulate(function, &body, scale * MOST_ITERATIONS)
            else {
                continue;
            };
            let largest =
                if body.blocks.len() == 1 { LARGEST_RESULT } else { LARGEST_BRANCHING_RESULT };
            // The test at the bottom is not copied.
            let size = trip_count * (body.size - 1);
            if size > scale * largest || !body.is_duplicable(function, context) {
                continue;
            }
            let mut from = body.preheader;
            for iteration in 1..=trip_count {
                let onward = if iteration < trip_count { body.header } else { exit };
                from = body.peel(function, &mut duplicator, from, Some(onward)).block(body.latch);
            }
            may_have_freed_outer_loop |=
                loops.forest().parent(body.id).is_some() && 2 * size <= scale * LARGEST_RESULT;
            context.remarks.note(function.terminator_span(body.latch), || {
                format!("unrolled a loop of {}", counted(trip_count, "iteration"))
            });
        }
        duplicator.finish(function);
        if !may_have_freed_outer_loop {
            return;
        }
        altitude_ssa::clean_cfg(function);
    }
}

/// After how many iterations the latch leaves `body`, and for where, by running its constant part.
fn simulate(function: &Function, body: &Body, most_iterations: usize) -> Option<(usize, Block)> {
    let (mut values, mut from) = (FxHashMap::<Value, Scalar>::default(), body.preheader);
    let known =
        |values: &FxHashMap<_, _>, value| function.as_scalar(value).or(values.get(&value).copied());
    for iteration in 1..=most_iterations {
        values = function
            .phis(body.header)
            .iter()
            .filter_map(|&phi| Some((phi, known(&values, function.operand_from(phi, from))?)))
            .collect();
        for (_, inst) in body.insts(function) {
            let result = fold(op(function, inst), |operand| known(&values, operand));
            values.extend(result.map(|constant| (inst, constant)));
        }
        let next = function.terminator(body.latch).decide(|operand| known(&values, operand))?;
        if next != body.header {
            return Some((iteration, next));
        }
        from = body.latch;
    }
    None
}
