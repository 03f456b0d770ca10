//! Putting the body of a callee in the place of its call.

use altitude_base::{IdVec, Intrinsic, Passing};
use altitude_ssa::tools::copy_body;
use altitude_ssa::{Block, Function, Op, Replacements, Slot, Terminator, User, Value};
use rustc_hash::FxHashMap;

use crate::support::{op, set_op};

/// Replaces each of the calls `chosen` by a copy of its function, and gives the copies of their
/// indirect calls.
pub(super) fn splice(function: &mut Function, chosen: &FxHashMap<Value, &Function>) -> Vec<Value> {
    let mut indirect = Vec::new();
    let (originals, mut replacements) = (function.blocks(), Replacements::new());
    // Each call cuts its block in two. The last part has the terminator.
    let mut last_parts = IdVec::<Block, Block>::new();
    for block in function.blocks() {
        let (terminator, span) =
            (function.terminator(block).clone(), function.terminator_span(block));
        let (point, mut part) = (function.point(User::Terminator(block)), block);
        for inst in std::mem::take(function.insts_mut(block)) {
            match chosen.get(&inst) {
                Some(callee) => {
                    part =
                        inline_call(function, part, inst, callee, &mut replacements, &mut indirect)
                }
                None => function.insts_mut(part).push(inst),
            }
        }
        function.set_terminator(part, terminator, span);
        function.set_point(User::Terminator(part), point);
        last_parts.push(part);
    }
    originals.for_each(|block| function.rename_predecessors(block, |from| last_parts[from]));
    function.replace(replacements);
    function.prune();
    indirect
}

/// Ends `block` with a copy of `callee` for the call `inst`, and returns the block that follows.
fn inline_call(
    function: &mut Function,
    block: Block,
    inst: Value,
    callee: &Function,
    replacements: &mut Replacements,
    indirect: &mut Vec<Value>,
) -> Block {
    let (Op::Call(call), span) = (op(function, inst).clone(), function.span(inst)) else {
        unreachable!("only calls are chosen")
    };
    let mut args = call.args().to_vec();
    for ((arg, &param), passed) in
        args.iter_mut().zip(callee.params()).zip(call.signature().params())
    {
        if let Passing::ByValue(aggregate) = passed.passing() {
            let slot = Slot::new(callee.name(param).cloned(), aggregate.size(), aggregate.align());
            let (copy, size) =
                (function.add_slot(slot), function.constant(aggregate.size() as i64));
            let fill = Op::intrinsic(Intrinsic::CopyBytes, [copy, *arg, size]);
            let fill = function.append(block, fill, span);
            function.copy_point(User::Value(inst), User::Value(fill));
            *arg = copy;
        }
    }
    // What the callee adds to its frame would otherwise stay until the caller returns.
    let is_tail_call = call.signature().is_tail_call();
    let grows_frame =
        !is_tail_call && callee.blocks().any(|own| callee.performs(own, &Intrinsic::StackAlloc));
    let mark =
        grows_frame.then(|| function.append(block, Op::intrinsic(Intrinsic::StackSave, []), span));
    let copies = copy_body(function, callee, &args);
    function.set_terminator(block, Terminator::Jump(copies.block(callee.entry())), span);
    function.copy_point(User::Value(inst), User::Terminator(block));
    function.inline_points(inst, callee, &copies);
    let is_indirect = |&&own: &&Value| matches!(op(callee, own), call @ Op::Call(_) if callee.callee(call).is_none());
    let theirs = callee.blocks().flat_map(|own| callee.insts(own));
    indirect.extend(theirs.filter(is_indirect).map(|&own| copies.value(own)));

    let after = function.add_block();
    if let Some(mark) = mark {
        function.append(after, Op::intrinsic(Intrinsic::StackRestore, [mark]), span);
    }
    let result = function.ty(inst).map(|ty| function.add_phi(after, ty, span));
    if let Some(result) = result {
        replacements.insert(inst, result);
    }
    for copy in callee.graph().reverse_postorder().iter().map(|&block| copies.block(block)) {
        let Terminator::Return(value) = *function.terminator(copy) else { continue };
        if let Some(onward) = function.tail_call(copy) {
            // A chain of tail calls must go on. After an ordinary call, it starts a frame later.
            if is_tail_call {
                continue;
            }
            set_op(function, onward, op(function, onward).clone().with_tail_call(false));
        }
        if let Some((result, value)) = result.zip(value) {
            function.add_incoming(result, copy, value);
        }
        function.replace_terminator(copy, Terminator::Jump(after));
    }
    after
}
