//! Tail merging, or cross-jumping (Wulf and others, 1975): code that ends several paths is kept once.
//!
//! Blocks that do the same and go on to the same place become one. A store or a call that ends every way
//! to a join moves into the join, which often leaves arms that selects can replace. What may trap stays,
//! since a trap names its place in the source.

use altitude_base::graph::FlowGraph;
use altitude_base::{Access, BitSet};
use altitude_ssa::{Block, Constant, Function, Op, Replacements, Terminator, Value};
use rustc_hash::FxHashMap;

use crate::Context;
use crate::support::{is_speculatable, op};

const LARGEST_BLOCK: usize = 12;
/// Finding a phi's operand takes time in the number of predecessors.
const MOST_PREDECESSORS: usize = 64;
/// Each operand in which the ways differ costs a phi, and so perhaps a copy on each way.
const MOST_NEW_PHIS: usize = 2;

/// Merges identical blocks, and moves common last stores and calls into the join that follows them.
pub fn merge_tails(function: &mut Function, context: &Context<'_>) {
    function.prune();
    let graph = function.graph();
    let (mut replacements, mut twins) = (Replacements::new(), Vec::new());
    // The joins that have been given a call, whose users still name the phi that it replaces.
    let mut unsettled = BitSet::new(graph.node_count());
    for join in function.blocks() {
        let sources = graph.predecessors(join);
        if !(2..=MOST_PREDECESSORS).contains(&sources.len()) {
            continue;
        }
        // The values of a block that only jumps forward to a join are used nowhere but in its phis.
        let is_header = sources.iter().any(|&from| graph.retreats(from, join));
        let is_tail = |&from: &Block| matches!(function.terminator(from), Terminator::Jump(_));
        if is_header || sources.iter().filter(|from| is_tail(from)).count() < 2 {
            continue;
        }
        let tails = Vec::from_iter(sources.iter().copied().filter(is_tail));
        let known = twins.len();
        find_twins(function, context, &graph, &tails, join, &mut twins);
        let is_settled = !tails.iter().any(|&tail| unsettled.contains(tail));
        if twins.len() == known && tails.len() == sources.len() && is_settled {
            for _ in 0..LARGEST_BLOCK {
                if sink_last(function, context, &tails, join, &mut replacements).is_none() {
                    break;
                }
            }
            if function.phis(join).iter().any(|&phi| replacements.contains(phi)) {
                unsettled.insert(join);
            }
        }
    }
    function.replace(replacements);
    for &(block, twin) in &twins {
        context.remark(
            function.span(function.insts(block)[0]),
            "merged with the same code on another path",
        );
        // The twin no longer stands for one place in the source.
        Vec::from_iter(function.steps(twin))
            .into_iter()
            .for_each(|step| function.set_point(step, None));
        for inst in std::mem::take(function.insts_mut(block)) {
            function.excuse_store(inst);
        }
        function.set_terminator(block, Terminator::Jump(twin), function.terminator_span(block));
    }
    if !twins.is_empty() {
        function.prune();
    }
}

/// Whether one instruction can stand for `inst` and others like it.
fn is_mergeable(function: &Function, context: &Context<'_>, inst: Value) -> bool {
    match op(function, inst) {
        Op::Load(_, access, _) | Op::Store(access, ..) => *access == Access::Plain,
        Op::Call(_) => !function.returns_twice(inst, context.declarations),
        other => is_speculatable(function, other),
    }
}

/// An operand, in terms that are the same for two blocks that do the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operand {
    /// The instruction at this position in the block.
    Own(usize),
    Outer(Value),
}

/// Adds to `twins` each of `tails` that does just what an earlier one does, with that one.
fn find_twins(
    function: &Function,
    context: &Context<'_>,
    graph: &FlowGraph<Block>,
    tails: &[Block],
    join: Block,
    twins: &mut Vec<(Block, Block)>,
) {
    let mut seen = FxHashMap::default();
    for &block in tails {
        let insts = function.insts(block);
        let is_as_long =
            |&other: &Block| other != block && function.insts(other).len() == insts.len();
        // A join may yet gain instructions and phis from its own predecessors.
        let is_candidate = (1..=LARGEST_BLOCK).contains(&insts.len())
            && graph.predecessors(block).len() == 1
            && function.phis(block).is_empty()
            && tails.iter().any(is_as_long)
            && insts.iter().all(|&inst| is_mergeable(function, context, inst));
        if !is_candidate {
            continue;
        }
        let operand = |value| {
            insts.iter().position(|&inst| inst == value).map_or(Operand::Outer(value), Operand::Own)
        };
        let ops = Vec::from_iter(insts.iter().map(|&inst| op(function, inst).map(operand)));
        let results =
            function.phis(join).iter().map(|&phi| operand(function.operand_from(phi, block)));
        let twin = *seen.entry((ops, Vec::from_iter(results))).or_insert(block);
        if twin != block {
            twins.push((block, twin));
        }
    }
}

/// The last store or call of `block`, if only arithmetic that does not need it comes after it.
fn last_effect(function: &Function, context: &Context<'_>, block: Block) -> Option<Value> {
    let mut recent = function.insts(block).iter().rev().take(LARGEST_BLOCK);
    let last = *recent.clone().find(|&&inst| !is_speculatable(function, op(function, inst)))?;
    let is_needed = recent.any(|&inst| {
        let mut uses_last = false;
        function.for_each_operand(inst, |operand| uses_last |= operand == last);
        uses_last
    });
    let is_effect = matches!(op(function, last), Op::Store(..) | Op::Call(_));
    (is_effect && !is_needed && is_mergeable(function, context, last)).then_some(last)
}

/// Moves the last effect of each of `tails`, which are all the predecessors of `join`, into `join`.
fn sink_last(
    function: &mut Function,
    context: &Context<'_>,
    tails: &[Block],
    join: Block,
    replacements: &mut Replacements,
) -> Option<()> {
    let last = |&block: &Block| last_effect(function, context, block);
    let lasts: Vec<_> = tails.iter().map(last).collect::<Option<_>>()?;
    let model = op(function, lasts[0]).clone();
    let shape = |op: &Op<Value>| (op.map(|operand| function.type_of(operand)), function.callee(op));
    if lasts.iter().any(|&last| shape(op(function, last)) != shape(&model)) {
        return None;
    }
    // For each operand, what it is on each way.
    let mut operands = Vec::new();
    model.for_each_operand(|_| operands.push(Vec::new()));
    for &last in &lasts {
        let mut columns = operands.iter_mut();
        function.for_each_operand(last, |operand| {
            columns.next().expect("the shapes agree").push(operand)
        });
    }
    let differs = |column: &Vec<Value>| column.iter().any(|&operand| operand != column[0]);
    // A phi would hide which object is meant, and cost an instruction for what is part of an address.
    let is_fixed = |&operand: &Value| {
        matches!(function.as_constant(operand), Some(Constant::Slot(_) | Constant::Undef(_)))
    };
    let address_parts = if let Op::Store(..) = model { operands.len() - 1 } else { 1 };
    let (address, others) = operands.split_at(address_parts);
    if address.iter().any(|column| {
        differs(column) && column.iter().any(|&part| function.as_constant(part).is_some())
    }) || others.iter().any(|column| differs(column) && column.iter().any(is_fixed))
        || operands.iter().filter(|column| differs(column)).count() > MOST_NEW_PHIS
    {
        return None;
    }
    // A phi must take the result on every way, or on none.
    let mut results = Vec::new();
    for &phi in function.phis(join).iter().filter(|_| function.ty(lasts[0]).is_some()) {
        match function.incoming(phi).iter().filter(|(_, operand)| lasts.contains(operand)).count() {
            0 => {}
            count if count == tails.len() => results.push(phi),
            _ => return None,
        }
    }

    let span = function.span(lasts[0]);
    context.remark(span, "every path ends with this, so it is done where they join");
    let mut columns = operands.iter();
    let merged = model.map(|operand| {
        let column = columns.next().expect("there is one for each operand");
        if !differs(column) {
            return operand;
        }
        let phi = function.add_phi(join, function.type_of(operand), span);
        tails
            .iter()
            .zip(column)
            .for_each(|(&from, &value)| function.add_incoming(phi, from, value));
        phi
    });
    let merged = function.add_inst(merged, span);
    function.insts_mut(join).insert(0, merged);
    results.into_iter().for_each(|phi| replacements.insert(phi, merged));
    for (&block, &last) in tails.iter().zip(&lasts) {
        let position =
            function.insts(block).iter().rposition(|&inst| inst == last).expect("it is there");
        let later = Vec::from_iter(function.steps(block).skip(position + 1));
        function.put_off_stores(&[last], &later);
        function.insts_mut(block).remove(position);
    }
    Some(())
}
