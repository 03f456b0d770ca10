//! Value ranges (Harrison, 1977) and known bits.
//!
//! One walk down the dominator tree computes what is known of each integer from what is known of its
//! operands, which the branches on the way have narrowed. The walk is not repeated. What comes round
//! a loop is proved by induction at its phi, from the few instructions that compute it.

mod facts;

use altitude_base::{BinOp, Comparison, Conversion, IdVec, Mode, Scalar};
use altitude_ssa::{Block, Function, Op, Replacements, Terminator, Value};

use self::facts::Fact;
use crate::Context;
use crate::support::bits::Bits;
use crate::support::interval::Interval;
use crate::support::{Dominating, decide_branch, op, refresh, set_op};

/// How many values that the walk has not reached are looked at for one operand of a phi.
const LOOK_AHEAD: usize = 8;
/// How many hypotheses are tried for a phi.
const MOST_HYPOTHESES: usize = 3;
/// The cases of a switch are gone through for each of its targets.
const MOST_CASES: usize = 32;

/// Decides the comparisons that ranges and known bits decide, and drops the signs, masks, extensions
/// and checks that cannot matter.
pub fn propagate_ranges(function: &mut Function, context: &Context<'_>) {
    let (graph, dominators) = (function.graph(), function.dominators());
    let mut facts = Facts {
        at_definition: IdVec::filled(None, function.value_count()),
        narrowed: Dominating::new(),
    };
    let mut replacements = Replacements::new();
    for &block in dominators.preorder() {
        facts.narrowed.enter(block, &dominators);
        if let [from] = *graph.predecessors(block) {
            facts.assume_edge(function, from, block);
        }
        for &phi in function.phis(block) {
            facts.at_definition[phi] = facts.of_phi(function, phi, block);
        }
        for position in 0..function.insts(block).len() {
            let inst = function.insts(block)[position];
            refresh(function, inst, &mut replacements);
            let fact = Fact::of_inst(function, inst, |operand| facts.of(function, operand));
            facts.at_definition[inst] = fact;
            match fact.and_then(|fact| facts.simpler(function, inst, fact.range)) {
                Some(Op::Copy(equal)) => replacements.insert(inst, equal),
                Some(simpler) => set_op(function, inst, simpler),
                None => {}
            }
        }
        if let Terminator::Branch { test, left, right, .. } = *function.terminator(block)
            && function.as_scalar(left).is_none()
            && let Some((left, right)) = facts.of(function, left).zip(facts.of(function, right))
            && let Some(outcome) = left.outcome(test, right)
        {
            context.remarks.note(function.terminator_span(block), || {
                format!("the ranges of its operands make this test always {outcome}")
            });
            decide_branch(function, block, outcome);
        }
    }
    function.replace(replacements);
}

struct Facts {
    /// What holds of a value wherever it is used, once the walk has reached it.
    at_definition: IdVec<Value, Option<Fact>>,
    /// What holds of it in the current block, if that is more.
    narrowed: Dominating<Value, Fact>,
}

impl Facts {
    /// What is known of `value` in the current block, if it is an integer or a bool.
    fn of(&self, function: &Function, value: Value) -> Option<Fact> {
        let whole = Fact::whole(function.ty(value)?)?;
        if let Some(scalar) = function.as_scalar(value) {
            return Some(Fact::only(scalar.signed()));
        }
        let defined = || self.at_definition.get(value).copied().flatten();
        self.narrowed.table.get(&value).copied().or_else(defined).or(Some(whole))
    }

    /// Enters what is known because control has gone from `from` to `to`.
    fn assume_edge(&mut self, function: &Function, from: Block, to: Block) -> Option<()> {
        if let Terminator::Switch(value, ref switch) = *function.terminator(from) {
            if switch.default() != to && switch.cases().len() <= MOST_CASES {
                let cases = switch.cases().iter().filter(|&&(_, target)| target == to);
                let fact = cases.map(|&(case, _)| Fact::only(case)).reduce(Fact::either)?;
                self.narrow(
                    function,
                    value,
                    self.of(function, value)?.given(Comparison::Eq, fact)?,
                );
            }
            return Some(());
        }
        let (test, left, right) = passed_test(function, from, to)?;
        let (a, b) = (self.of(function, left)?, self.of(function, right)?);
        self.narrow(function, left, a.given(test, b)?);
        self.narrow(function, right, b.given(test.swapped(), a)?);
        if (test, b) == (Comparison::Eq, Fact::only(0)) {
            self.assume_no_overflow(function, from, left);
        }
        Some(())
    }

    /// If `flag` is a signed overflow flag that is clear, its arithmetic in `block` has not wrapped.
    fn assume_no_overflow(&mut self, function: &Function, block: Block, flag: Value) -> Option<()> {
        let &Op::Binary(operator, _, a, b) = function.op(flag)? else { return None };
        let arithmetic = operator.flagged().filter(|_| !operator.is_unsigned())?;
        let is_twin = |&&inst: &&Value| *op(function, inst) == Op::binary(arithmetic, a, b);
        let &twin = function.insts(block).iter().rev().take(LOOK_AHEAD).find(is_twin)?;
        let (ty, a, b) = (function.type_of(twin), self.of(function, a)?, self.of(function, b)?);
        let range = a.range.binary(arithmetic, Mode::NoOverflow, ty, b.range)?;
        let exact = Fact::new(range, Bits::UNKNOWN);
        self.narrow(function, twin, self.of(function, twin)?.given(Comparison::Eq, exact)?)
    }

    /// Enters `fact` for `value`, and what follows for the operand that it masks or extends.
    fn narrow(&mut self, function: &Function, value: Value, fact: Fact) -> Option<()> {
        if function.as_scalar(value).is_some() {
            return None;
        }
        self.narrowed.table.insert(value, fact);
        let (operand, implied) = match *function.op(value)? {
            Op::Binary(BinOp::And, _, operand, mask) => {
                let shown = function.as_scalar(mask)?.word() & fact.bits.known();
                let whole = Interval::whole(function.type_of(operand))?;
                (operand, Fact::new(whole, Bits::masked(fact.bits.ones, shown)))
            }
            Op::Convert(Conversion::Signed | Conversion::Unsigned, to, operand) => {
                let from = function.type_of(operand);
                let keeps_value = from.is_integer()
                    && from.size() < to.size()
                    && Interval::whole(from)?.contains(fact.range);
                if !keeps_value {
                    return None;
                }
                (operand, fact)
            }
            _ => return None,
        };
        let narrowed = self.of(function, operand)?.given(Comparison::Eq, implied)?;
        self.narrowed.table.insert(operand, narrowed);
        Some(())
    }

    /// A hypothesis holds if it covers every operand whenever it covers the earlier values of `phi`.
    /// The first is what the operands give that the walk has reached.
    ///
    /// What the current block knows of an operand is true of it on the way in too, since that was
    /// learnt before any predecessor.
    fn of_phi(&self, function: &Function, phi: Value, block: Block) -> Option<Fact> {
        let whole = Fact::whole(function.type_of(phi))?;
        let on_edge = |&(from, operand): &(Block, Value), hypothesis| {
            let mut fuel = LOOK_AHEAD;
            let fact = self.ahead(function, operand, (phi, hypothesis), &mut fuel)?;
            let tested = match passed_test(function, from, block) {
                Some((test, left, right)) if left == operand => {
                    fact.given(test, self.of(function, right)?)
                }
                Some((test, left, right)) if right == operand => {
                    fact.given(test.swapped(), self.of(function, left)?)
                }
                _ => None,
            };
            tested.or(Some(fact))
        };
        let operands = |are_ahead, hypothesis| {
            let edges = function.incoming(phi).iter();
            let edges =
                edges.filter(|&&(_, operand)| self.is_ahead(function, operand) == are_ahead);
            edges.map(|edge| on_edge(edge, hypothesis).unwrap_or(whole)).reduce(Fact::either)
        };
        let start = operands(false, whole).unwrap_or(whole);
        let mut hypothesis = start;
        for _ in 0..MOST_HYPOTHESES {
            if start == whole {
                break;
            }
            let all = operands(true, hypothesis).map_or(start, |later| later.either(start));
            let next = hypothesis.either(all);
            if next == hypothesis {
                return Some(all);
            }
            hypothesis = hypothesis.widened(next, whole);
        }
        Some(whole)
    }

    /// Whether `value` is a phi or an instruction that the walk has yet to reach.
    fn is_ahead(&self, function: &Function, value: Value) -> bool {
        let is_computed = function.op(value).is_some() || !function.incoming(value).is_empty();
        is_computed && self.at_definition[value].is_none()
    }

    /// What is known of `value`, if a phi is `assumed` to be as a fact says.
    fn ahead(
        &self,
        function: &Function,
        value: Value,
        assumed: (Value, Fact),
        fuel: &mut usize,
    ) -> Option<Fact> {
        if value == assumed.0 {
            return Some(assumed.1);
        }
        let incoming = function.incoming(value);
        if *fuel == 0 || incoming.len() > LOOK_AHEAD || !self.is_ahead(function, value) {
            return self.of(function, value);
        }
        *fuel -= 1;
        let mut of = |operand| self.ahead(function, operand, assumed, fuel);
        match incoming {
            [] => Fact::of_inst(function, value, of),
            [(_, first), others @ ..] => {
                let first = of(*first)?;
                others.iter().try_fold(first, |all, &(_, operand)| Some(all.either(of(operand)?)))
            }
        }
    }

    /// Something cheaper than `inst`, whose result is in `range`.
    fn simpler(&self, function: &mut Function, inst: Value, range: Interval) -> Option<Op<Value>> {
        let (ty, of) = (function.type_of(inst), |value| self.of(function, value));
        match *op(function, inst) {
            ref op if range.low == range.high && op.is_pure() => {
                Some(Op::Copy(function.constant(Scalar::int(ty, range.low))))
            }
            Op::Binary(BinOp::And, _, a, b) if of(a)?.bits.zeros | of(b)?.bits.ones == u64::MAX => {
                Some(Op::Copy(a))
            }
            Op::Binary(BinOp::Or, _, a, b) if of(a)?.bits.ones | of(b)?.bits.zeros == u64::MAX => {
                Some(Op::Copy(a))
            }
            Op::Binary(op, mode, a, b) if op.divides() && of(b)?.range.low > 0 => {
                let (dividend, divisor) = (of(a)?.range, of(b)?.range);
                match op {
                    BinOp::Rem | BinOp::RemUnsigned
                        if dividend.low >= 0 && dividend.high < divisor.low =>
                    {
                        Some(Op::Copy(a))
                    }
                    BinOp::Div if dividend.low >= 0 => Some(Op::binary(BinOp::DivUnsigned, a, b)),
                    BinOp::Rem if dividend.low >= 0 => Some(Op::binary(BinOp::RemUnsigned, a, b)),
                    _ => (mode == Mode::Checked).then(|| Op::binary(op, a, b)),
                }
            }
            // An extension gives back what a narrowing took, if that was nothing.
            Op::Convert(how @ (Conversion::Signed | Conversion::Unsigned), _, narrow) => {
                let &Op::Convert(_, between, wide) = function.op(narrow)? else { return None };
                let kept = Interval::whole(between).filter(|_| between.is_integer())?;
                let kept = if how == Conversion::Signed { kept } else { kept.unsigned(between)? };
                let from = function.type_of(wide);
                let is_round_trip =
                    from.is_integer() && between.size() < ty.size().min(from.size());
                let direct = if from == ty { Op::Copy(wide) } else { Op::Convert(how, ty, wide) };
                (is_round_trip && kept.contains(of(wide)?.range)).then_some(direct)
            }
            _ => None,
        }
    }
}

/// The test that two integers have passed when control goes from `from` to `to`.
fn passed_test(function: &Function, from: Block, to: Block) -> Option<(Comparison, Value, Value)> {
    match *function.terminator(from) {
        Terminator::Branch { test, left, right, then, otherwise } if then != otherwise => {
            Some((if to == then { test } else { test.negated() }, left, right))
        }
        _ => None,
    }
}
