//! How often a loop goes round, as a formula in values from before it.

use altitude_base::{BinOp, Comparison, Conversion, Type};
use altitude_ssa::tools::Loops;
use altitude_ssa::{Block, Function, Op, Terminator, Value};

use super::{Expander, Induction, Recurrence, Sum};
use crate::support::loop_body::Body;

/// How many dominators are searched for the test that guards a loop.
const FARTHEST_GUARD: usize = 3;

/// The test at the bottom of a counted loop: it goes round while `tested comparison bound` holds.
pub(crate) struct ExitTest {
    /// Where the loop goes once it fails.
    pub(crate) exit: Block,
    /// The counter that the tested value is derived from.
    pub(crate) counter: Value,
    tested: Recurrence,
    ty: Type,
    step: i64,
    comparison: Comparison,
    bound: Value,
    /// Whether the loop is entered only if the test holds of the value one step before the first.
    is_guarded: bool,
}

impl ExitTest {
    /// The test of `body`, if its tested value moves towards the bound and cannot wrap past it.
    pub(crate) fn of(function: &Function, induction: &Induction<'_>, body: &Body) -> Option<Self> {
        use Comparison::*;
        let (mut comparison, mut value, mut bound, exit) =
            condition_for(function, body.latch, body.header)?;
        if induction.get(value).is_none() {
            (comparison, value, bound) = (comparison.swapped(), bound, value);
        }
        let (tested, ty) = (induction.get(value)?.clone(), function.type_of(value));
        let (counter, step) = (induction.counter(tested.counter?)?, tested.step.as_constant()?);
        if body.blocks.contains(&exit) || !induction.is_invariant(bound) {
            return None;
        }
        let approaches = match comparison {
            Lt | Le | LtUnsigned | LeUnsigned => step > 0,
            Gt | Ge | GtUnsigned | GeUnsigned => step < 0,
            _ => comparison == Ne && step != 0,
        };
        let meets_bound = step.unsigned_abs() == 1 && !is_inclusive(comparison);
        let never_wraps = counter.never_wraps
            && [counter.phi, counter.next].contains(&value)
            && (ty == Type::Ptr || is_signed_order(comparison));
        if !approaches || !(meets_bound || never_wraps) || i32::try_from(step).is_err() {
            return None;
        }
        let is_guarded = value == counter.next
            && is_known(
                function,
                induction.loops,
                body.preheader,
                comparison,
                &counter.start,
                bound,
            );
        Some(Self { exit, counter: counter.phi, tested, ty, step, comparison, bound, is_guarded })
    }

    /// Whether the count is known to be of the order of 2^32 at most.
    pub(crate) fn has_small_count(&self, function: &Function) -> bool {
        self.ty.bits() <= 32
            || (is_signed_order(self.comparison)
                && self.tested.start.is_narrow(function)
                && Sum::of(function, self.bound).is_narrow(function))
    }

    /// How often the test holds before it first fails, which is one less than the trip count.
    ///
    /// Of a loop that could never get to its bound, the formula may give less than the truth.
    pub(crate) fn back_edges(&self, expander: &mut Expander<'_>) -> Sum {
        let (stride, is_ordered) = (self.step.abs(), self.comparison != Comparison::Ne);
        // This rounds the quotient up, and counts the bound itself if the test does.
        let slack = if is_ordered { stride - i64::from(!is_inclusive(self.comparison)) } else { 0 };
        let distance = Sum::of(expander.function, self.bound).plus(&self.tested.start, -1);
        let mut count = Sum::from(slack).plus(&distance, self.step.signum());

        let is_exact = self.tested.is_exact && is_signed_order(self.comparison);
        if self.ty.bits() < 64 && !is_exact {
            let narrow = expander.expand(&count, self.ty);
            let wide = expander.emit(Op::Convert(Conversion::Unsigned, Type::I64, narrow));
            count = Sum::of(expander.function, wide);
        }
        let may_fail_at_once = is_ordered && !self.is_guarded;
        if stride == 1 && !may_fail_at_once && self.ty != Type::Ptr {
            return count;
        }
        let distance = expander.expand(&count, Type::I64);
        let mut count = expander.with_constant(BinOp::DivUnsigned, distance, stride);
        if may_fail_at_once {
            let first = expander.expand(&self.tested.start, self.ty);
            let holds = expander.emit(Op::Compare(self.comparison, first, self.bound));
            let zero = expander.function.constant(0_i64);
            count = expander.emit(Op::Select(holds, count, zero));
        }
        Sum::of(expander.function, count)
    }
}

fn is_inclusive(comparison: Comparison) -> bool {
    use Comparison::*;
    matches!(comparison, Le | Ge | LeUnsigned | GeUnsigned)
}

fn is_signed_order(comparison: Comparison) -> bool {
    use Comparison::*;
    matches!(comparison, Lt | Le | Gt | Ge)
}

/// The comparison of integers or pointers under which `from` branches to `to`, and its other target.
fn condition_for(
    function: &Function,
    from: Block,
    to: Block,
) -> Option<(Comparison, Value, Value, Block)> {
    let Terminator::Branch { test, left, right, then, otherwise } = *function.terminator(from)
    else {
        return None;
    };
    let ty = function.type_of(left);
    if (then == to) == (otherwise == to) || !(ty.is_integer() || ty == Type::Ptr) {
        return None;
    }
    let (test, other) = if then == to { (test, otherwise) } else { (test.negated(), then) };
    Some((test, left, right, other))
}

/// Whether a branch shortly before `block` has found that `left comparison right`.
fn is_known(
    function: &Function,
    loops: &Loops,
    block: Block,
    comparison: Comparison,
    left: &Sum,
    right: Value,
) -> bool {
    let (graph, dominators) = (loops.graph(), loops.dominators());
    let right = Sum::of(function, right);
    let above = std::iter::successors(Some(block), |&block| dominators.immediate(block));
    above.take(FARTHEST_GUARD).any(|to| {
        let &[from] = graph.predecessors(to) else { return false };
        let Some((test, a, b, _)) = condition_for(function, from, to) else { return false };
        let (a, b) = (Sum::of(function, a), Sum::of(function, b));
        let is_nonzero = test == Comparison::Ne && b.as_constant() == Some(0);
        let test = if is_nonzero && comparison != test { Comparison::GtUnsigned } else { test };
        [(test, &a, &b), (test.swapped(), &b, &a)].contains(&(comparison, left, &right))
    })
}
