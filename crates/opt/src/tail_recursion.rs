//! Tail-recursion removal: a function that ends by calling itself jumps to its start instead.
//!
//! So does one that only adds something to the result of that call, or multiplies it. The operator
//! is associative, so the operands can be gathered in an *accumulator* on the way down, and applied to
//! whatever the last level returns.

use altitude_base::{BinOp, Scalar, Symbol};
use altitude_ssa::{Block, Function, Op, Replacements, Terminator, User, Value};

use crate::Context;
use crate::support::call_graph::{agrees, copies_an_argument};
use crate::support::{across_edge, is_speculatable, op, speculate};

/// How many empty blocks may lie between a call and the return.
const LONGEST_EXIT: usize = 8;

/// A call of the function itself, whose result is returned.
struct Tail {
    block: Block,
    call: Value,
    /// The instructions that lead from its result to the one that is returned, and their operator.
    steps: Vec<Value>,
    operator: Option<BinOp>,
}

/// Turns the calls of a function to itself whose result it returns into a loop.
pub fn remove_tail_recursion(function: &mut Function, context: &Context<'_>) {
    let mut tails: Vec<_> =
        function.blocks().filter_map(|block| tail_call(function, context, block)).collect();
    // A guaranteed tail call leaves no room for the accumulator, and must pass on the result's own address.
    let has_guaranteed_call = function.blocks().any(|block| function.tail_call(block).is_some());
    if has_guaranteed_call && context.signature().result_pointer().is_some() {
        return;
    }
    let operator = tails.iter().find_map(|tail| tail.operator).filter(|_| !has_guaranteed_call);
    tails.retain(|tail| tail.operator.is_none() || tail.operator == operator);
    if !function.slots().is_empty() || copies_an_argument(context.signature()) {
        let reason = "this tail call stays: the callee may be given the address of a local";
        return tails.iter().for_each(|tail| context.remark(function.span(tail.call), reason));
    }
    // A `longjmp` may come back to any of the frames that a loop would share.
    if tails.is_empty() || function.is_reentered(context.declarations) {
        return;
    }

    // The entry can have no predecessor, so all that is in it moves to a new header.
    let (entry, header) = (function.entry(), function.add_block());
    *function.insts_mut(header) = std::mem::take(function.insts_mut(entry));
    let span = function.terminator_span(entry);
    function.set_terminator(header, function.terminator(entry).clone(), span);
    function.copy_point(User::Terminator(entry), User::Terminator(header));
    function.set_terminator(entry, Terminator::Jump(header), span);
    for block in function.blocks() {
        function.rename_predecessors(block, |from| if from == entry { header } else { from });
    }
    let (params, mut replacements) = (function.params().to_vec(), Replacements::new());
    for &param in &params {
        let phi = function.add_phi(header, function.type_of(param), span);
        function.set_name(phi, function.name(param).cloned());
        replacements.insert(param, phi);
    }
    function.replace(replacements);

    let phis = function.phis(header).to_vec();
    phis.iter().zip(params).for_each(|(&phi, param)| function.add_incoming(phi, entry, param));
    let accumulator = operator.zip(context.signature().result_type()).map(|(operator, ty)| {
        let identity = match operator {
            BinOp::Mul => 1,
            BinOp::And => -1,
            _ => 0,
        };
        let (phi, identity) =
            (function.add_phi(header, ty, span), function.constant(Scalar::int(ty, identity)));
        function.add_incoming(phi, entry, identity);
        (operator, phi)
    });

    for Tail { block, call: inst, steps, .. } in tails {
        let block = if block == entry { header } else { block };
        let Op::Call(call) = op(function, inst).clone() else { continue };
        phis.iter()
            .zip(call.args())
            .for_each(|(&phi, &arg)| function.add_incoming(phi, block, arg));
        // What followed the call now runs before it, even if it would never have returned.
        let position =
            function.insts(block).iter().rposition(|&other| other == inst).expect("it is there");
        for later in function.insts_mut(block).split_off(position).into_iter().skip(1) {
            if !steps.contains(&later) {
                speculate(function, later);
                function.set_point(User::Value(later), None);
                function.insts_mut(block).push(later);
            }
        }
        if let Some((operator, phi)) = accumulator {
            let (mut result, mut gathered) = (inst, phi);
            for step in steps {
                let &Op::Binary(.., a, b) = op(function, step) else { continue };
                let gather = Op::binary(operator, gathered, if a == result { b } else { a });
                (result, gathered) = (step, function.append(block, gather, function.span(step)));
            }
            function.add_incoming(phi, block, gathered);
        }
        function.set_terminator(block, Terminator::Jump(header), function.span(inst));
        function.copy_point(User::Value(inst), User::Terminator(block));
        let what = if accumulator.is_some() {
            "call into a loop with an accumulator"
        } else {
            "tail call into a loop"
        };
        context.remarks.note(function.span(inst), || format!("turned this {what}"));
    }
    function.prune();

    let Some((operator, phi)) = accumulator else { return };
    for block in function.blocks() {
        if let Terminator::Return(Some(last)) = *function.terminator(block) {
            let all = function.append(
                block,
                Op::binary(operator, phi, last),
                function.terminator_span(block),
            );
            function.replace_terminator(block, Terminator::Return(Some(all)));
        }
    }
}

/// The last call in `block`, if it is of the function itself, and nothing after it has to wait for it.
fn tail_call(function: &Function, context: &Context<'_>, block: Block) -> Option<Tail> {
    let insts = function.insts(block);
    let position =
        insts.iter().rposition(|&inst| !is_speculatable(function, op(function, inst)))?;
    let last @ Op::Call(call) = op(function, insts[position]) else { return None };
    if function.callee(last) != Some(context.function)
        || context.declarations.is_replaceable(Symbol::Function(context.function))
        || !agrees(call.signature(), context.signature())
    {
        return None;
    }

    let mut tail = Tail { block, call: insts[position], steps: Vec::new(), operator: None };
    let mut result = tail.call;
    for &inst in &insts[position + 1..] {
        let mut dependent_operands = 0;
        function.for_each_operand(inst, |operand| {
            dependent_operands +=
                usize::from(operand == tail.call || tail.steps.contains(&operand));
        });
        match *op(function, inst) {
            _ if dependent_operands == 0 => {}
            Op::Binary(operator, _, a, b)
                if dependent_operands == 1
                    && (a == result || b == result)
                    && operator.is_commutative()
                    && function.type_of(inst).is_integer()
                    && *tail.operator.get_or_insert(operator) == operator =>
            {
                tail.steps.push(inst);
                result = inst;
            }
            _ => return None,
        }
    }
    returned(function, block)?.is_none_or(|value| value == result).then_some(tail)
}

/// What the function returns after `block`, if it does nothing more.
fn returned(function: &Function, block: Block) -> Option<Option<Value>> {
    let mut path = vec![block];
    loop {
        match *function.terminator(*path.last()?) {
            Terminator::Jump(next)
                if function.insts(next).is_empty() && path.len() <= LONGEST_EXIT =>
            {
                path.push(next);
            }
            Terminator::Return(value) => {
                let back = |value, edge: &[Block]| across_edge(function, value, edge[0], edge[1]);
                return Some(value.map(|value| path.windows(2).rfold(value, back)));
            }
            _ => return None,
        }
    }
}
