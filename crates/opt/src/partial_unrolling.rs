//! Partial unrolling: a small counted loop runs several iterations for each test of its counter.
//!
//! ```text
//! rounded = (trip count - 1) rounded down to a multiple of the factor
//! if rounded != 0:
//!     do  body; body; body; body  until `rounded` iterations are done
//! do  body  while the test holds
//! ```
//!
//! The original loop does the rest, which is at least one iteration, so it keeps its shape. If the
//! trip count is a constant, the odd iterations are peeled off instead, and the original goes.

use altitude_base::{BinOp, Comparison, Id, Type};
use altitude_ssa::tools::{Duplicator, Loops, split_edges};
use altitude_ssa::{Block, Function, Op, Replacements, Terminator, Value};
use rustc_hash::FxHashMap;

use crate::induction::{Counter, ExitTest, Expander, Induction, Sum};
use crate::strength::separate_offsets;
use crate::support::loop_body::Body;
use crate::support::{op, refresh};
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
            && !waits_for_a_product(function, body)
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
        let mut unroller = Unroller { function, duplicator: &mut duplicator, body: &body, factor };
        if unroller.unroll(context, &test, counter) {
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

/// Whether each iteration multiplies or divides an integer that the last has left, as a hash does.
/// The counter and its test then run while that is under way, and cost nothing.
fn waits_for_a_product(function: &Function, body: &Body) -> bool {
    function.phis(body.header).iter().any(|&phi| {
        // For each value that depends on the phi, whether it does so through a product.
        let mut dependent = FxHashMap::from_iter([(phi, false)]);
        for (_, inst) in body.insts(function) {
            let is_product = matches!(*op(function, inst), Op::Binary(operator, _, a, _)
                if (operator == BinOp::Mul || operator.divides()) && function.type_of(a).is_integer());
            function.for_each_operand(inst, |operand| {
                if let Some(&is_late) = dependent.get(&operand) {
                    *dependent.entry(inst).or_default() |= is_late || is_product;
                }
            });
        }
        dependent.get(&function.operand_from(phi, body.latch)) == Some(&true)
    })
}

struct Unroller<'a> {
    function: &'a mut Function,
    duplicator: &'a mut Duplicator,
    body: &'a Body,
    factor: i64,
}

impl Unroller<'_> {
    /// Says whether it did, which it does not if the loop is known to be short.
    fn unroll(&mut self, context: &Context<'_>, test: &ExitTest, counter: &Counter) -> bool {
        let count =
            test.back_edges(&mut Expander::new(self.function, context, self.body.preheader));
        match count.as_constant() {
            Some(count) if count < 2 * self.factor => return false,
            // A formula that overflows gives at most 1, so this count is exact.
            Some(count) => self.without_remainder((count % self.factor + 1) % self.factor),
            None => self.with_remainder(context, &count, counter),
        }
        true
    }

    fn without_remainder(&mut self, odd_iterations: i64) {
        let entry = self.peel(self.body.preheader, odd_iterations);
        let top = self.join(&[entry]);
        let last = self.peel(top, self.factor - 1);
        let copies = self.body.peel(self.function, self.duplicator, last, None);
        self.close(top, copies.block(self.body.latch));
    }

    fn with_remainder(&mut self, context: &Context<'_>, back_edges: &Sum, counter: &Counter) {
        let Body { preheader, header, .. } = *self.body;
        let mut expander = Expander::new(self.function, context, preheader);
        let count = expander.expand(back_edges, Type::I64);
        let rounded = expander.with_constant(BinOp::And, count, -self.factor);
        let limit = counter.after(&Sum::of(expander.function, rounded));
        let ty = expander.function.type_of(counter.phi);

        let entry = split_edges(self.function, &[preheader], header);
        let limit = limit.expect("neither the step nor the count has a product");
        let limit = Expander::new(self.function, context, entry).expand(&limit, ty);
        let top = self.join(&[entry]);
        let bottom = self.peel(top, self.factor);
        let next = self.function.operand_from(counter.phi, bottom);
        self.close(top, bottom);

        for phi in self.function.phis(header).to_vec() {
            let start = self.function.operand_from(phi, entry);
            self.function.add_incoming(phi, preheader, start);
        }
        let zero = self.function.constant(0_i64);
        for (block, left, right, then) in
            [(preheader, rounded, zero, entry), (bottom, next, limit, top)]
        {
            let (test, otherwise) = (Comparison::Ne, header);
            let branch = Terminator::Branch { test, left, right, then, otherwise };
            self.function.replace_terminator(block, branch);
        }
        self.join(&[preheader, bottom]);
    }

    /// Puts `count` iterations on the edge from `from` to the header, and gives their last block.
    fn peel(&mut self, from: Block, count: i64) -> Block {
        let Self { function, duplicator, body, .. } = self;
        (0..count).fold(from, |from, _| {
            body.peel(function, duplicator, from, Some(body.header)).block(body.latch)
        })
    }

    /// Has `sources` come to the header through a new block, with a twin for each of its phis.
    fn join(&mut self, sources: &[Block]) -> Block {
        let (join, header) = (self.function.add_block(), self.body.header);
        let span = self.function.terminator_span(self.body.latch);
        self.function.set_terminator(join, Terminator::Jump(header), span);
        for phi in self.function.phis(header).to_vec() {
            let twin =
                self.function.add_phi(join, self.function.type_of(phi), self.function.span(phi));
            self.function.set_name(twin, self.function.name(phi).cloned());
            self.function.add_incoming(phi, join, twin);
        }
        sources.iter().for_each(|&source| self.close(join, source));
        join
    }

    /// Makes the edge from `source` to the header lead to `join` instead, with its phi operands.
    fn close(&mut self, join: Block, source: Block) {
        let (function, header) = (&mut *self.function, self.body.header);
        for (phi, twin) in
            function.phis(header).to_vec().into_iter().zip(function.phis(join).to_vec())
        {
            function.add_incoming(twin, source, function.operand_from(phi, source));
        }
        let onward =
            function.terminator(source).retarget(|to| if to == header { join } else { to });
        function.replace_terminator(source, onward);
    }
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
