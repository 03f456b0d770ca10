//! Value ranges: the least and the greatest value that each integer can have (Harrison, 1977).
//!
//! One walk down the dominator tree computes each range from those of the operands, which the
//! branches on the way have narrowed. Nothing is iterated. What comes round a loop is unknown, unless
//! it is a counter that moves one way and cannot overflow.

use altitude_base::{BinOp, Comparison, Conversion, IdVec, Mode, Scalar, Type};
use altitude_ssa::{Block, Function, Op, Replacements, Terminator, Value};

use crate::Context;
use crate::support::interval::Interval;
use crate::support::{Dominating, decide_branch, op, refresh, set_op};

/// Decides the comparisons that ranges decide, and drops the signs, masks, extensions and checks that
/// cannot matter.
pub fn propagate_ranges(function: &mut Function, context: &Context<'_>) {
    let (graph, dominators) = (function.graph(), function.dominators());
    let mut ranges = Ranges {
        at_definition: IdVec::filled(None, function.value_count()),
        narrowed: Dominating::new(),
    };
    let mut replacements = Replacements::new();
    for &block in dominators.preorder() {
        ranges.narrowed.enter(block, &dominators);
        if let [from] = *graph.predecessors(block) {
            for (value, range) in ranges.on_edge(function, from, block).into_iter().flatten() {
                ranges.narrowed.table.insert(value, range);
            }
        }
        for &phi in function.phis(block) {
            ranges.at_definition[phi] = ranges.of_phi(function, phi, block);
        }
        for position in 0..function.insts(block).len() {
            let inst = function.insts(block)[position];
            refresh(function, inst, &mut replacements);
            let range = ranges.of_op(function, inst);
            ranges.at_definition[inst] = range;
            match range.and_then(|range| ranges.simpler(function, inst, range)) {
                Some(Op::Copy(equal)) => replacements.insert(inst, equal),
                Some(simpler) => set_op(function, inst, simpler),
                None => {}
            }
        }
        if let Terminator::Branch { test, left, right, .. } = *function.terminator(block)
            && function.as_scalar(left).is_none()
            && let Some(outcome) = ranges.outcome(function, test, left, right)
        {
            let text = format!("the ranges of its operands make this test always {outcome}");
            context.remark(function.terminator_span(block), &text);
            decide_branch(function, block, outcome);
        }
    }
    function.replace(replacements);
}

struct Ranges {
    /// What holds of a value wherever it is used.
    at_definition: IdVec<Value, Option<Interval>>,
    /// What holds of it in the current block, if that is more.
    narrowed: Dominating<Value, Interval>,
}

impl Ranges {
    /// The range of `value` in the current block, if it is an integer or a bool.
    fn of(&self, function: &Function, value: Value) -> Option<Interval> {
        let whole = Interval::whole(function.ty(value)?)?;
        if let Some(scalar) = function.as_scalar(value) {
            return Some(Interval::only(scalar.signed()));
        }
        let defined = || self.at_definition.get(value).copied().flatten();
        self.narrowed.table.get(&value).copied().or_else(defined).or(Some(whole))
    }

    fn outcome(&self, function: &Function, test: Comparison, a: Value, b: Value) -> Option<bool> {
        self.of(function, a)?.outcome(test, self.of(function, b)?)
    }

    /// The operands of the branch from `from` to `to`, with the ranges that they have on that way.
    fn on_edge(
        &self,
        function: &Function,
        from: Block,
        to: Block,
    ) -> Option<[(Value, Interval); 2]> {
        let Terminator::Branch { test, left, right, then, otherwise } = *function.terminator(from)
        else {
            return None;
        };
        let (a, b) = (self.of(function, left)?, self.of(function, right)?);
        let test = if to == then { test } else { test.negated() };
        let narrowed = [(left, a.given(test, b)?), (right, b.given(test.swapped(), a)?)];
        (then != otherwise).then_some(narrowed)
    }

    /// An operand that has not been visited yet has the whole range of its type. What the current
    /// block knows of one is true of it on the way in too, since that was learnt before any predecessor.
    fn of_phi(&self, function: &Function, phi: Value, block: Block) -> Option<Interval> {
        let whole = Interval::whole(function.type_of(phi))?;
        let (mut rises, mut falls, mut starts) = (false, false, None::<Interval>);
        for &(from, operand) in function.incoming(phi) {
            if let Some(&Op::Binary(BinOp::Add, Mode::NoOverflow, counter, step)) =
                function.op(operand)
                && let Some(step) = function.as_scalar(step).filter(|_| counter == phi)
            {
                (rises, falls) = (rises || step.signed() > 0, falls || step.signed() < 0);
                continue;
            }
            let tested = self.on_edge(function, from, block).into_iter().flatten();
            let tested =
                tested.filter(|&(value, _)| value == operand).map(|(_, range)| range).next();
            let range = tested.or_else(|| self.of(function, operand))?;
            starts = Some(starts.map_or(range, |others| others.hull(range)));
        }
        let (low, high) = starts.map(|starts| (starts.low, starts.high))?;
        Some(Interval {
            low: if falls { whole.low } else { low },
            high: if rises { whole.high } else { high },
        })
    }

    fn of_op(&self, function: &Function, inst: Value) -> Option<Interval> {
        let ty = function.ty(inst)?;
        let (whole, of) = (Interval::whole(ty)?, |value| self.of(function, value));
        let range = || match *op(function, inst) {
            Op::Copy(a) => of(a),
            Op::Select(_, a, b) => Some(of(a)?.hull(of(b)?)),
            Op::Compare(test, a, b) => {
                Some(Interval::only(self.outcome(function, test, a, b)?.into()))
            }
            Op::Binary(op, mode, a, b) if ty != Type::Bool => of(a)?.binary(op, mode, ty, of(b)?),
            Op::Convert(Conversion::Signed, _, a) if function.type_of(a) != Type::Bool => of(a),
            Op::Convert(Conversion::Unsigned, _, a) => of(a)?.unsigned(function.type_of(a)),
            _ => None,
        };
        // What does not fit has wrapped round.
        range().filter(|&range| whole.contains(range)).or(Some(whole))
    }

    /// Something cheaper than `inst`, whose result is in `range`.
    fn simpler(&self, function: &mut Function, inst: Value, range: Interval) -> Option<Op<Value>> {
        let (ty, of) = (function.type_of(inst), |value| self.of(function, value));
        match *op(function, inst) {
            ref op if range.low == range.high && op.is_pure() => {
                Some(Op::Copy(function.constant(Scalar::int(ty, range.low))))
            }
            Op::Binary(BinOp::And, _, a, mask) if of(mask)?.is_mask_for(of(a)?) => {
                Some(Op::Copy(a))
            }
            Op::Binary(op @ (BinOp::Div | BinOp::Rem), _, a, b)
                if of(a)?.low >= 0 && of(b)?.low > 0 =>
            {
                let op = if op == BinOp::Div { BinOp::DivUnsigned } else { BinOp::RemUnsigned };
                Some(Op::binary(op, a, b))
            }
            Op::Binary(op, Mode::Checked, a, b) if of(b)?.low > 0 => Some(Op::binary(op, a, b)),
            // An extension gives back what a narrowing took, if that was nothing.
            Op::Convert(how @ (Conversion::Signed | Conversion::Unsigned), _, narrow) => {
                let &Op::Convert(_, between, wide) = function.op(narrow)? else { return None };
                let kept = Interval::whole(between).filter(|_| between.is_integer())?;
                let kept = if how == Conversion::Signed { kept } else { kept.unsigned(between)? };
                let is_round_trip = function.type_of(wide) == ty && between.size() < ty.size();
                (is_round_trip && kept.contains(of(wide)?)).then_some(Op::Copy(wide))
            }
            _ => None,
        }
    }
}
