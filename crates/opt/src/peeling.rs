//! Loop peeling: a first iteration that differs from all the others runs before the loop.

use altitude_base::Comparison;
use altitude_ssa::tools::{Duplicator, Loops};
use altitude_ssa::{Block, Function, Terminator};

use crate::Context;
use crate::induction::{Induction, Sum};
use crate::support::decide_branch;
use crate::support::loop_body::Body;

const LARGEST_BODY: usize = 40;
/// How many instructions one function may gain.
const MOST_GROWTH: usize = 200;

/// Peels the first iteration off each small loop in which that decides a branch for all the others:
/// one on a flag such as `is_first`, or on whether a counter is still at its start.
pub fn peel_loops(function: &mut Function, context: &Context<'_>) {
    let Some(loops) = Loops::prepare(function) else { return };
    let (mut duplicator, mut growth) = (Duplicator::default(), 0);
    for body in Body::all(function, &loops, LARGEST_BODY) {
        let is_candidate = body.blocks.len() > 1
            && growth + body.size <= MOST_GROWTH
            && body.is_plain(function)
            && body.is_duplicable(function, context);
        if !is_candidate {
            continue;
        }
        let induction = Induction::new(function, &loops, &body);
        let decide = |&block| Some((block, later_outcome(function, &induction, &body, block)?));
        let decided: Vec<_> = body.blocks.iter().filter_map(decide).collect();
        if decided.is_empty() {
            continue;
        }
        body.peel(function, &mut duplicator, body.preheader, None);
        for (block, outcome) in decided {
            decide_branch(function, block, outcome);
            let text = "peeled the first iteration, after which this test always goes one way";
            context.remark(function.terminator_span(block), text);
        }
        growth += body.size;
    }
    if growth > 0 {
        duplicator.finish(function);
    }
}

/// How the branch that ends `block` goes in every iteration but the first.
fn later_outcome(
    function: &Function,
    induction: &Induction<'_>,
    body: &Body,
    block: Block,
) -> Option<bool> {
    let branch @ &Terminator::Branch { test, left, right, then, .. } = function.terminator(block)
    else {
        return None;
    };
    if block == body.latch || !function.phis(body.header).contains(&left) {
        return None;
    }
    let Some(counter) = induction.counter(left) else {
        let carried = function.operand_from(left, body.latch);
        let known = |value| function.as_scalar(if value == left { carried } else { value });
        return Some(branch.decide(known)? == then);
    };
    let is_at_start = function.type_of(left).is_integer()
        && induction.is_invariant(right)
        && Sum::of(function, right) == counter.start;
    let step = counter.step.as_constant().filter(|&step| step != 0)?;
    if !is_at_start || !counter.never_wraps {
        return None;
    }
    match test {
        Comparison::Eq | Comparison::Ne => Some(test == Comparison::Ne),
        Comparison::Gt | Comparison::Ge => Some(step > 0),
        Comparison::Lt | Comparison::Le => Some(step < 0),
        _ => None,
    }
}
