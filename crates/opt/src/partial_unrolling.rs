//! Partial unrolling: a small counted loop runs several iterations for each test of its counter.
//!
//! ```text
//! rounded = (trip count - 1) rounded down to a multiple of the factor
//! if rounded != 0:
//!     do  body; body; body; body  until `rounded` iterations are done
//! do  body  while the test holds
//! ```
//!
//! The original loop does the rest, which is at least one iteration, so it keeps its shape.

use altitude_base::{BinOp, Comparison, Id, Type};
use altitude_ssa::tools::{Duplicator, Loops};
use altitude_ssa::{Function, Replacements, Terminator, Value};

use crate::induction::{Counter, ExitTest, Expander, Induction, Sum};
use crate::strength::separate_offsets;
use crate::support::loop_body::Body;
use crate::support::refresh;
use crate::{Context, simplify};

/// The factor for bodies up to each size. In a larger one, the counter and its test hardly show.
const FACTORS: [(usize, i64); 2] = [(12, 4), (20, 2)];
const MOST_BLOCKS: usize = 4;
/// How many instructions one function may gain.
const MOST_GROWTH: usize = 400;

/// Puts an unrolled copy before each small counted loop on scalars.
pub fn unroll_partially(function: &mut Function, context: &Context<'_>) {
    let Some(loops) = Loops::prepare(function) else { return };
    let mut bodies = Body::all(function, &loops, FACTORS[FACTORS.len() - 1].0);
    bodies.retain(|body| {
        body.blocks.len() <= MOST_BLOCKS
            && body.is_plain(function)
            && body.is_duplicable(function, context)
    });
    // The deepest loops have the first claim on the budget.
    bodies.sort_by_key(|body| std::cmp::Reverse(loops.forest().depth(body.id)));

    let (mut duplicator, mut growth) = (Duplicator::default(), 0);
    let first_new = function.value_count();
    for body in bodies {
        let induction = Induction::new(function, &loops, &body);
        let Some(test) = ExitTest::of(function, &induction, &body) else { continue };
        let Some(counter) = induction.counter(test.counter) else { continue };
        let Some(&(_, factor)) = FACTORS.iter().find(|&&(size, _)| body.size <= size) else {
            continue;
        };
        let grown = growth + body.size * factor as usize;
        if grown > MOST_GROWTH || body.is_vectorized(function, &loops, counter.phi) {
            continue;
        }
        if unroll(function, context, &mut duplicator, &body, &test, counter, factor) {
            growth = grown;
            context.remarks.note(function.terminator_span(body.latch), || {
                format!("unrolled a loop by a factor of {factor}")
            });
        }
    }
    if growth > 0 {
        duplicator.finish(function);
        fold_steps(function, context, |value| value.index() >= first_new);
    }
}

/// Says whether it did, which it does not if the loop is known to be short.
fn unroll(
    function: &mut Function,
    context: &Context<'_>,
    duplicator: &mut Duplicator,
    body: &Body,
    test: &ExitTest,
    counter: &Counter,
    factor: i64,
) -> bool {
    let mut expander = Expander::new(function, context, body.preheader);
    let count = test.back_edges(&mut expander);
    if count.as_constant().is_some_and(|count| count < 2 * factor) {
        return false;
    }
    let count = expander.expand(&count, Type::I64);
    let rounded = expander.with_constant(BinOp::And, count, -factor);
    let Some(limit) = counter.after(&Sum::of(expander.function, rounded)) else { return false };

    let (top, span) = (function.add_block(), function.terminator_span(body.latch));
    let (entry, ty) = (function.add_block(), function.type_of(counter.phi));
    let limit = Expander::new(function, context, entry).expand(&limit, ty);
    let (zero, otherwise) = (function.constant(0_i64), body.header);
    let unless_equal = |left, right, then| Terminator::Branch {
        test: Comparison::Ne,
        left,
        right,
        then,
        otherwise,
    };
    function.replace_terminator(body.preheader, unless_equal(rounded, zero, entry));
    function.set_terminator(entry, Terminator::Jump(top), span);
    function.set_terminator(top, Terminator::Jump(body.header), span);
    let phis = function.phis(body.header).to_vec();
    for &phi in &phis {
        let twin = function.add_phi(top, function.type_of(phi), function.span(phi));
        function.set_name(twin, function.name(phi).cloned());
        function.add_incoming(twin, entry, function.operand_from(phi, body.preheader));
        function.add_incoming(phi, top, twin);
    }

    let mut bottom = top;
    for _ in 0..factor {
        bottom = body.peel(function, duplicator, bottom, Some(body.header)).block(body.latch);
    }
    for (phi, twin) in phis.into_iter().zip(function.phis(top).to_vec()) {
        function.add_incoming(twin, bottom, function.operand_from(phi, bottom));
    }
    let next = function.operand_from(counter.phi, bottom);
    function.replace_terminator(bottom, unless_equal(next, limit, top));
    true
}

/// Has the copies count from the top of their loop, so that `a[(i + 1) + 1]` is a constant offset
/// from `a[i]`, and the counter moves once.
fn fold_steps(function: &mut Function, context: &Context<'_>, is_copy: impl Fn(Value) -> bool) {
    let mut replacements = Replacements::new();
    for &block in function.graph().reverse_postorder() {
        for &phi in function.phis(block) {
            if let &[(_, only)] = function.incoming(phi) {
                replacements.insert(phi, only);
            }
        }
        if !function.insts(block).first().is_some_and(|&inst| is_copy(inst)) {
            continue;
        }
        for inst in function.insts(block).to_vec() {
            refresh(function, inst, &mut replacements);
            if let Some(simpler) = simplify::instruction(function, context, inst) {
                replacements.insert(inst, simpler);
            }
        }
        separate_offsets(function, block);
    }
    function.replace(replacements);
}
