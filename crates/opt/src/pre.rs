//! Partial redundancy elimination for expressions, by phi translation (VanDrunen and Hosking,
//! "Value-Based Partial Redundancy Elimination", 2004).
//!
//! An expression just after a join is *partially redundant* if some ways into the join have computed
//! it. If only one has not, it is computed on that way instead, and a phi takes its place. So the code
//! does not grow, and no path gets longer. [`forward_loads`](crate::forward_loads) does the same for loads.

use altitude_base::target::{Cost, Operation, TargetDescription};
use altitude_base::{BitSet, Conversion, Mode};
use altitude_ssa::{Block, Function, Op, Replacements, Value};
use rustc_hash::FxHashMap;

use crate::Context;
use crate::gvn::key;
use crate::support::algebra::fold;
use crate::support::merges::{MOST_PREDECESSORS, Merges, is_anticipated, translated};
use crate::support::op;

/// How many instructions that compute one expression are tried.
const MOST_TWINS: usize = 8;

/// An instruction of a join, with what it is at the end of each predecessor.
struct Candidate {
    inst: Value,
    join: Block,
    translations: Vec<(Block, Op<Value>)>,
}

/// Moves expressions from a join to the one way into it that has not computed them already.
pub fn remove_partial_redundancies(function: &mut Function, context: &Context<'_>) {
    function.prune();
    let candidates = candidates(function, context.target());
    if candidates.is_empty() {
        return;
    }
    let (dominators, computed) = (function.dominators(), occurrences(function, &candidates));
    let (mut merges, mut replacements) = (Merges::default(), Replacements::new());
    for Candidate { inst, join, translations } in candidates {
        let (mut operands, mut lacking, mut is_redundant) = (Vec::new(), Vec::new(), false);
        for (from, op) in translations {
            let mut twins = key(&op).and_then(|key| computed.get(&key)).into_iter().flatten();
            if let Some(&(twin, _)) = twins.find(|&&(_, block)| dominators.dominates(block, from)) {
                is_redundant = true;
                operands.push((from, twin));
            } else if let Some(constant) = fold(&op, |operand| function.as_scalar(operand)) {
                operands.push((from, function.constant(constant)));
            } else {
                lacking.push((from, op));
            }
        }
        let can_move = |&(from, _): &(Block, _)| {
            Merges::has_room_after(function, from) && is_anticipated(function, inst, join)
        };
        if !is_redundant || lacking.len() > 1 || !lacking.iter().all(can_move) {
            continue;
        }
        for (from, op) in lacking {
            operands.push((from, merges.insert(function, inst, op, (from, join))));
        }
        context.remark(function.span(inst), "reused what an earlier branch has computed");
        replacements.insert(inst, Merges::phi(function, inst, join, operands));
    }
    merges.finish(function);
    function.replace(replacements);
}

/// The instructions that could move into all the predecessors of their blocks. Those of a loop's
/// header stay: a phi there would be one more variable for the loop to carry.
fn candidates(function: &Function, target: &TargetDescription) -> Vec<Candidate> {
    let (graph, dominators, homes) =
        (function.graph(), function.dominators(), function.definitions());
    let mut candidates = Vec::new();
    for join in function.blocks() {
        let sources = graph.predecessors(join);
        if !(2..=MOST_PREDECESSORS).contains(&sources.len())
            || sources.iter().any(|&from| graph.retreats(from, join))
        {
            continue;
        }
        for &inst in
            function.insts(join).iter().filter(|&&inst| is_worth_a_phi(function, target, inst))
        {
            let translate = |&from: &Block| {
                let mut is_available = true;
                let translation = op(function, inst).map(|operand| {
                    let new = translated(function, (&homes, &dominators), operand, (from, join));
                    is_available &= new.is_some();
                    new.unwrap_or(operand)
                });
                is_available.then_some((from, translation))
            };
            let translations: Option<_> = sources.iter().map(translate).collect();
            candidates.extend(translations.map(|translations| Candidate {
                inst,
                join,
                translations,
            }));
        }
    }
    candidates
}

/// Whether `inst` is dearer than a value that lives longer. An address or a comparison usually
/// becomes a part of its user, and so costs nothing where it is.
fn is_worth_a_phi(function: &Function, target: &TargetDescription, inst: Value) -> bool {
    match *op(function, inst) {
        // Its trap names its own place.
        Op::Binary(_, Mode::Checked, ..) => false,
        Op::Binary(..) | Op::Unary(..) => true,
        Op::Convert(how @ (Conversion::Signed | Conversion::Unsigned), to, _) => {
            target.cost(Operation::Convert(how), to) > Cost::Cheap
        }
        ref other => {
            other.is_pure() && (target.counts_instructions() || matches!(other, Op::Call(_)))
        }
    }
}

/// The instructions, with their blocks, that compute what one of `candidates` is in a predecessor.
fn occurrences(
    function: &Function,
    candidates: &[Candidate],
) -> FxHashMap<Op<Value>, Vec<(Value, Block)>> {
    let mut table = FxHashMap::<_, Vec<_>>::default();
    // Most instructions have an operand that none of these has, and need not be looked up.
    let mut mentioned = BitSet::new(function.value_count());
    for (_, op) in candidates.iter().flat_map(|candidate| &candidate.translations) {
        op.for_each_operand(|operand| _ = mentioned.insert(operand));
        table.extend(key(op).map(|key| (key, Vec::new())));
    }
    for block in function.blocks() {
        for &inst in function.insts(block) {
            let (op, mut may_match) = (op(function, inst), function.ty(inst).is_some());
            op.for_each_operand(|operand| may_match &= mentioned.contains(operand));
            if may_match
                && let Some(twins) = key(op).and_then(|key| table.get_mut(&key))
                && twins.len() < MOST_TWINS
            {
                twins.push((inst, block));
            }
        }
    }
    table
}
