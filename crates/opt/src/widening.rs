//! Induction-variable widening: a 32-bit counter that cannot overflow is kept in 64 bits, so that
//! no subscript has to extend it.
//!
//! The counter gets a wide *twin*, and so does each sum and product of it that cannot overflow,
//! since for those it is the same to extend before as after. Whatever can use a twin then does.

use altitude_base::graph::Loop;
use altitude_base::{BinOp, Comparison, Conversion, Mode, Span, Type};
use altitude_ssa::tools::{InductionVariable, Loops};
use altitude_ssa::{Address, Block, Function, Op, Replacements, Terminator, Value};
use rustc_hash::FxHashMap;

use crate::Context;
use crate::support::{op, set_op};

/// How many operations are followed back to learn that a value does not change in its loop.
const DEEPEST: u32 = 4;

/// Widens the 32-bit counters of loops.
pub fn widen_counters(function: &mut Function, _: &Context<'_>) {
    let Some(loops) = Loops::prepare(function) else { return };
    let mut widener =
        Widener { loops: &loops, twins: FxHashMap::default(), replacements: Replacements::new() };
    let mut counters = Vec::new();
    for id in loops.forest().loops() {
        let header = loops.forest().header(id);
        for counter in loops.induction_variables(function, id) {
            let latch = loops.forest().latches(id)[0];
            if counter.step().ty() == Type::I32
                && never_overflows(function, &counter, header, latch)
            {
                if let Some(Op::Binary(_, mode, ..)) = function.op_mut(counter.next()) {
                    *mode = Mode::NoOverflow;
                }
                let twin = function.add_phi(header, Type::I64, function.span(counter.phi()));
                function.set_name(twin, function.name(counter.phi()).cloned());
                widener.twins.insert(counter.phi(), twin);
                counters.push((counter, twin, id));
            }
        }
    }
    if counters.is_empty() {
        return;
    }

    function.graph().reverse_postorder().iter().for_each(|&block| widener.block(function, block));
    for (counter, twin, id) in counters {
        let (header, preheader) = (loops.forest().header(id), loops.preheader(id));
        let span = function.span(counter.phi());
        let start = widener.wide(function, counter.start(), preheader, span);
        function.add_incoming(twin, preheader, start);
        let next = widener.twins[&counter.next()];
        function.add_incoming(twin, loops.forest().latches(id)[0], next);
        // A narrow step would be a second counter, and keep the old value alive beside the new one.
        set_op(function, counter.next(), Op::Convert(Conversion::Signed, Type::I32, next));
        let narrow = function.add_inst(Op::Convert(Conversion::Signed, Type::I32, twin), span);
        function.insts_mut(header).insert(0, narrow);
        widener.replacements.insert(counter.phi(), narrow);
    }
    function.replace(widener.replacements);
}

/// C promises it. Otherwise it holds of a counter that goes up by one while it is below a bound.
fn never_overflows(
    function: &Function,
    counter: &InductionVariable,
    header: Block,
    latch: Block,
) -> bool {
    let stays_below = matches!(
        *function.terminator(latch),
        Terminator::Branch { test: Comparison::Lt, left, then, otherwise, .. } if left == counter.next() && then == header && otherwise != header
    );
    let starts_below =
        function.as_scalar(counter.start()).is_some_and(|start| start.signed() < i32::MAX.into());
    let is_promised = matches!(op(function, counter.next()), Op::Binary(_, Mode::NoOverflow, ..));
    is_promised || (counter.step().signed() == 1 && stays_below && starts_below)
}

struct Widener<'l> {
    loops: &'l Loops,
    twins: FxHashMap<Value, Value>,
    replacements: Replacements,
}

impl Widener<'_> {
    fn block(&mut self, function: &mut Function, block: Block) {
        for inst in std::mem::take(function.insts_mut(block)) {
            let span = function.span(inst);
            let widened = match *op(function, inst) {
                Op::Binary(op @ (BinOp::Add | BinOp::Sub | BinOp::Mul), Mode::NoOverflow, a, b) => {
                    if let Some((a, b)) = self.pair(function, a, b, block, span) {
                        self.twins.insert(
                            inst,
                            function.append(block, Op::Binary(op, Mode::NoOverflow, a, b), span),
                        );
                    }
                    None
                }
                Op::Convert(Conversion::Signed, Type::I64, a) => {
                    self.twins.get(&a).map(|&twin| Op::Copy(twin))
                }
                Op::Compare(test, a, b) => {
                    self.pair(function, a, b, block, span).map(|(a, b)| Op::Compare(test, a, b))
                }
                Op::Address(at) => Some(Op::Address(self.address(at))),
                Op::Load(ty, access, at) => Some(Op::Load(ty, access, self.address(at))),
                Op::Store(access, at, value) => Some(Op::Store(access, self.address(at), value)),
                _ => None,
            };
            match widened {
                Some(Op::Copy(twin)) => self.replacements.insert(inst, twin),
                Some(op) => set_op(function, inst, op),
                None => {}
            }
            function.insts_mut(block).push(inst);
        }
        let span = function.terminator_span(block);
        // Extending by the sign keeps the order of unsigned numbers too.
        if let Terminator::Branch { test, left, right, then, otherwise } =
            *function.terminator(block)
            && let Some((left, right)) = self.pair(function, left, right, block, span)
        {
            function.replace_terminator(
                block,
                Terminator::Branch { test, left, right, then, otherwise },
            );
        }
    }

    fn address(&self, at: Address<Value>) -> Address<Value> {
        let twin = at.index().and_then(|(index, width)| {
            Some(Address::element(at.base(), *self.twins.get(&index)?, width))
        });
        twin.unwrap_or(at)
    }

    /// Both operands in 64 bits, if one has a twin and the other can be extended outside the loop.
    fn pair(
        &self,
        function: &mut Function,
        a: Value,
        b: Value,
        block: Block,
        span: Span,
    ) -> Option<(Value, Value)> {
        let has_twin = |value| self.twins.contains_key(&value);
        let around = self.loops.forest().innermost(block);
        let is_free = |value| {
            has_twin(value)
                || around.is_some_and(|id| self.may_be_hoisted(function, id, value, DEEPEST))
        };
        ((has_twin(a) || has_twin(b)) && is_free(a) && is_free(b))
            .then(|| (self.wide(function, a, block, span), self.wide(function, b, block, span)))
    }

    /// Whether `value` is made of invariants of `id` alone, so that `licm` is likely to take it out.
    fn may_be_hoisted(&self, function: &Function, id: Loop, value: Value, depth: u32) -> bool {
        if self.loops.is_invariant(id, value) {
            return true;
        }
        let mut holds = depth > 0 && !function.op(value).is_some_and(Op::has_effect);
        function.for_each_operand(value, |operand| {
            holds = holds && self.may_be_hoisted(function, id, operand, depth - 1)
        });
        holds
    }

    /// `value` in 64 bits, extended at the end of `block` if need be.
    fn wide(&self, function: &mut Function, value: Value, block: Block, span: Span) -> Value {
        match (self.twins.get(&value), function.as_scalar(value)) {
            (Some(&twin), _) => twin,
            (_, Some(constant)) => function.constant(constant.signed()),
            _ => function.append(block, Op::Convert(Conversion::Signed, Type::I64, value), span),
        }
    }
}
