//! Putting the body of a callee in the place of its call.

use altitude_base::{IdVec, Intrinsic, Passing};
use altitude_ssa::{Block, Constant, Function, Op, Replacements, Slot, SlotId, Terminator, Value};
use rustc_hash::FxHashMap;

use crate::support::{add_incoming, op};

/// Replaces each of the calls `chosen` by a copy of its function.
pub(super) fn splice(function: &mut Function, chosen: &FxHashMap<Value, &Function>) {
    let (originals, mut replacements) = (function.blocks(), Replacements::new());
    // Each call cuts its block in two. The last part has the terminator.
    let mut last_parts = IdVec::<Block, Block>::new();
    for block in function.blocks() {
        let (terminator, span) =
            (function.terminator(block).clone(), function.terminator_span(block));
        let mut part = block;
        for inst in std::mem::take(function.insts_mut(block)) {
            match chosen.get(&inst) {
                Some(callee) => part = copy_body(function, part, inst, callee, &mut replacements),
                None => function.insts_mut(part).push(inst),
            }
        }
        function.set_terminator(part, terminator, span);
        last_parts.push(part);
    }
    for block in originals {
        function.edit_phis(block, |operands| {
            operands.iter_mut().for_each(|(from, _)| *from = last_parts[*from])
        });
    }
    function.replace(replacements);
    function.prune();
}

/// Ends `block` with a copy of `callee` for the call `inst`, and returns the block that follows.
fn copy_body(
    function: &mut Function,
    block: Block,
    inst: Value,
    callee: &Function,
    replacements: &mut Replacements,
) -> Block {
    let (Op::Call(call), span) = (op(function, inst).clone(), function.span(inst)) else {
        unreachable!("only calls are chosen")
    };
    let slots: IdVec<SlotId, Value> =
        callee.slots().values().map(|slot| function.add_slot(slot.clone())).collect();
    let mut copies = FxHashMap::default();
    for ((&param, &arg), passed) in
        callee.params().iter().zip(call.args()).zip(call.signature().params())
    {
        let mut value = arg;
        if let Passing::ByValue(aggregate) = passed.passing() {
            value = function.add_slot(Slot::new(
                callee.name(param).cloned(),
                aggregate.size(),
                aggregate.align(),
            ));
            let size = function.constant(aggregate.size() as i64);
            function.append(block, Op::intrinsic(Intrinsic::CopyBytes, [value, arg, size]), span);
        }
        copies.insert(param, value);
    }
    let blocks: IdVec<Block, Block> = callee.blocks().map(|_| function.add_block()).collect();
    let after = function.add_block();
    let result = function.ty(inst).map(|ty| function.add_phi(after, ty, span));
    result.into_iter().for_each(|result| replacements.insert(inst, result));
    function.set_terminator(block, Terminator::Jump(blocks[callee.entry()]), span);

    let copy_of = |function: &mut Function, copies: &FxHashMap<Value, Value>, value| match callee
        .as_constant(value)
    {
        Some(Constant::Slot(slot)) => slots[slot],
        Some(constant) => function.constant(constant),
        None => copies[&value],
    };
    // In this order a definition comes before its uses, except those of phis.
    let graph = callee.graph();
    for &original in graph.reverse_postorder() {
        for value in callee.values(original) {
            let copy = match (callee.op(value), callee.ty(value)) {
                (Some(op), _) => {
                    let op = op.map(|operand| copy_of(function, &copies, operand));
                    function.append(blocks[original], op, callee.span(value))
                }
                (None, ty) => function.add_phi(
                    blocks[original],
                    ty.expect("a phi has a type"),
                    callee.span(value),
                ),
            };
            function.set_name(copy, callee.name(value).cloned());
            copies.insert(value, copy);
        }
        let mut terminator = callee
            .terminator(original)
            .map(|operand| copy_of(function, &copies, operand), |target| blocks[target]);
        if let Terminator::Return(value) = terminator {
            result.zip(value).into_iter().for_each(|(result, value)| {
                add_incoming(function, result, blocks[original], value)
            });
            terminator = Terminator::Jump(after);
        }
        function.set_terminator(blocks[original], terminator, callee.terminator_span(original));
    }
    for &phi in graph.reverse_postorder().iter().flat_map(|&original| callee.phis(original)) {
        for &(from, value) in
            callee.incoming(phi).iter().filter(|&&(from, _)| graph.is_reachable(from))
        {
            let value = copy_of(function, &copies, value);
            add_incoming(function, copies[&phi], blocks[from], value);
        }
    }
    after
}
