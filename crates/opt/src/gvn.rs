//! Global value numbering, by a walk down the dominator tree (Briggs, Cooper and Simpson, 1997).
//!
//! Each instruction is simplified and then looked up among those that dominate it. The outcome of
//! the branch that leads to a block is noted too, so no test is made that those before it decide.

use altitude_base::{Comparison, Mode};
use altitude_ssa::{Block, Function, Op, Replacements, Terminator, Value};
use rustc_hash::FxHashMap;

use crate::support::{Dominating, decide_branch, op, refresh};
use crate::{Context, simplify};

/// Replaces each pure instruction by an equal one that dominates it, and simplifies on the way.
pub fn number_values(function: &mut Function, context: &Context<'_>) {
    let (graph, dominators) = (function.graph(), function.dominators());
    let mut replacements = Replacements::new();
    // The last instruction for each operation, with its block. In preorder, one that does not
    // dominate the current block dominates no later one either, so the table needs no scopes.
    let mut known = FxHashMap::<Op<Value>, (Value, Block)>::default();
    let mut outcomes = Outcomes(Dominating::new());
    let mut insts = Vec::new();
    for &block in dominators.preorder() {
        outcomes.0.enter(block, &dominators);
        match *graph.predecessors(block) {
            [from] => outcomes.assume_edge(function, from, block),
            _ => merge_phis(function, block, &mut replacements),
        }

        function.insts(block).clone_into(&mut insts);
        for &inst in &insts {
            refresh(function, inst, &mut replacements);
            let equal = simplify::instruction(function, context, inst).or_else(|| {
                if let Op::Compare(test, left, right) = *op(function, inst)
                    && let Some(outcome) = outcomes.of((test, left, right))
                {
                    return Some(function.constant(outcome));
                }
                let key = key(op(function, inst)).filter(|_| function.ty(inst).is_some())?;
                let last = known.entry(key).or_insert((inst, block));
                if !dominators.dominates(last.1, block) {
                    *last = (inst, block);
                }
                Some(last.0)
            });
            if let Some(equal) = equal {
                replacements.insert(inst, equal);
            }
        }

        simplify::terminator(function, context, block, |operand| replacements.resolve(operand));
        if let Terminator::Branch { test, left, right, .. } = *function.terminator(block)
            && let Some(outcome) = outcomes.of((test, left, right))
        {
            decide_branch(function, block, outcome);
        }
    }
    function.replace(replacements);
}

/// One spelling for all operations that give the same result, if `op` is pure.
///
/// Modes are left out. The instruction that dominates has run, so what it promises holds.
pub(crate) fn key(op: &Op<Value>) -> Option<Op<Value>> {
    Some(match *op {
        Op::Binary(op, _, a, b) if op.is_commutative() => {
            Op::Binary(op, Mode::Plain, a.min(b), a.max(b))
        }
        Op::Binary(op, _, a, b) => Op::binary(op, a, b),
        Op::Compare(test, a, b) if b < a => Op::Compare(test.swapped(), b, a),
        _ => return op.is_pure().then(|| op.clone()),
    })
}

/// A comparison of two values.
type Test = (Comparison, Value, Value);

/// A set of the ways in which two values can relate. Two integers that differ have an order as signed
/// numbers, and another as unsigned ones. Two floats have none if one is a NaN.
type Relations = u8;

const EQUAL: Relations = 1;
const LESS: Relations = 0b0_0110;
const GREATER: Relations = 0b1_1000;
const BELOW: Relations = 0b0_1010;
const ABOVE: Relations = 0b1_0100;
const UNORDERED: Relations = 0b10_0000;

/// The relations in which `test` holds.
fn relations(test: Comparison) -> Relations {
    match test {
        Comparison::Eq => EQUAL,
        Comparison::Ne => LESS | GREATER | UNORDERED,
        Comparison::Lt => LESS,
        Comparison::Le => LESS | EQUAL,
        Comparison::Gt => GREATER,
        Comparison::Ge => GREATER | EQUAL,
        Comparison::LtUnsigned => BELOW,
        Comparison::LeUnsigned => BELOW | EQUAL,
        Comparison::GtUnsigned => ABOVE,
        Comparison::GeUnsigned => ABOVE | EQUAL,
    }
}

/// For pairs of values, the relations that the branches on the way to a block have left possible.
struct Outcomes(Dominating<(Value, Value), Relations>);

impl Outcomes {
    /// Enters what is known because control has gone from `from` to `to`.
    fn assume_edge(&mut self, function: &Function, from: Block, to: Block) {
        if let Terminator::Branch { test, left, right, then, otherwise } =
            *function.terminator(from)
            && then != otherwise
            && function.as_scalar(left).is_none()
        {
            let (pair, holding) = Self::key((test, left, right));
            let is_float = function.type_of(left).is_float();
            let any = EQUAL | LESS | GREATER | if is_float { UNORDERED } else { 0 };
            let before = self.0.table.get(&pair).copied().unwrap_or(any);
            self.0.table.insert(pair, before & if to == then { holding } else { !holding });
        }
    }

    /// What `test` gives, if that has been decided.
    fn of(&self, test: Test) -> Option<bool> {
        let (pair, holding) = Self::key(test);
        let possible = *self.0.table.get(&pair)?;
        let (may_hold, may_fail) = (possible & holding != 0, possible & !holding != 0);
        (may_hold != may_fail).then_some(may_hold)
    }

    /// One order for the operands of `test`, and the relations between them in which it holds.
    fn key((test, a, b): Test) -> ((Value, Value), Relations) {
        if b < a { ((b, a), relations(test.swapped())) } else { ((a, b), relations(test)) }
    }
}

/// Two phis of one block that have the same operands are the same.
fn merge_phis(function: &Function, block: Block, replacements: &mut Replacements) {
    if function.phis(block).len() < 2 {
        return;
    }
    let mut seen = FxHashMap::default();
    for &phi in function.phis(block) {
        let mut operands: Vec<_> = function
            .incoming(phi)
            .iter()
            .map(|&(from, value)| (from, replacements.resolve(value)))
            .collect();
        operands.sort_unstable();
        replacements.insert(phi, *seen.entry(operands).or_insert(phi));
    }
}
