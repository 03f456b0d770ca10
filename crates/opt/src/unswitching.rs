//! Loop unswitching: a test that goes the same way in every iteration is made once, to choose
//! between two versions of the loop.

use altitude_ssa::tools::{Duplicator, Loops};
use altitude_ssa::{Block, Def, Function, Terminator};

use crate::Context;
use crate::support::loop_body::Body;

const LARGEST_BODY: usize = 48;
/// How many instructions one function may gain.
const MOST_GROWTH: usize = 300;
/// Each round takes one test out of each loop, and so may double their number.
const MOST_ROUNDS: usize = 2;

/// Unswitches small innermost loops without calls.
pub fn unswitch_loops(function: &mut Function, context: &Context<'_>) {
    let mut growth = 0;
    for _ in 0..MOST_ROUNDS {
        let Some(loops) = Loops::prepare(function) else { return };
        let (mut duplicator, mut has_more) = (Duplicator::default(), false);
        for body in Body::all(function, &loops, LARGEST_BODY) {
            let tests = invariant_tests(function, &loops, &body);
            let Some(&block) = tests.first() else { continue };
            if growth + body.size <= MOST_GROWTH
                && body.is_plain(function)
                && body.is_duplicable(function, context)
            {
                let text = "unswitched: this test is made once, before its loop";
                context.remark(function.terminator_span(block), text);
                unswitch(function, &mut duplicator, &body, block);
                growth += body.size;
                has_more |= tests.len() > 1;
            }
        }
        duplicator.finish(function);
        if !has_more {
            return;
        }
    }
}

/// The blocks of `body` whose branches could be decided before it.
fn invariant_tests(function: &Function, loops: &Loops, body: &Body) -> Vec<Block> {
    let is_movable = |&block: &Block| {
        let Terminator::Branch { left, right, .. } = *function.terminator(block) else {
            return false;
        };
        let operands = [left, right];
        // A variable that only a skipped test reads may have no value, and must not be branched on.
        let is_defined = |value| {
            function.as_scalar(value).is_some() || matches!(function.def(value), Def::Param)
        };
        operands.iter().all(|&operand| loops.is_invariant(body.id, operand))
            && operands.iter().any(|&operand| function.as_constant(operand).is_none())
            && (operands.into_iter().all(is_defined)
                || loops.dominators().dominates(block, loops.last_certain(body.id)))
    };
    body.blocks.iter().copied().filter(is_movable).collect()
}

/// The copy is the version in which the test of `block` holds.
fn unswitch(function: &mut Function, duplicator: &mut Duplicator, body: &Body, block: Block) {
    let copies = duplicator.copy_region(function, body.preheader, &body.blocks);
    let Terminator::Branch { test, left, right, then, otherwise } = *function.terminator(block)
    else {
        unreachable!("the block was chosen for its branch")
    };
    function.replace_terminator(copies.block(block), Terminator::Jump(copies.block(then)));
    function.replace_terminator(block, Terminator::Jump(otherwise));
    let (then, otherwise) = (copies.block(body.header), body.header);
    let choice = Terminator::Branch { test, left, right, then, otherwise };
    function.set_terminator(body.preheader, choice, function.terminator_span(block));
}
