//! Tail-recursion removal: a function that ends by calling itself jumps to its start instead.

use altitude_base::Symbol;
use altitude_ssa::{Block, Function, Op, Replacements, Terminator, User, Value};

use crate::Context;
use crate::support::call_graph::{agrees, copies_an_argument};
use crate::support::{across_edge, op};

/// Turns the calls of a function to itself whose result it returns into a loop.
pub fn remove_tail_recursion(function: &mut Function, context: &Context<'_>) {
    let tails: Vec<_> = function
        .blocks()
        .filter_map(|block| Some((block, tail_call(function, context, block)?)))
        .collect();
    if !function.slots().is_empty() || copies_an_argument(context.signature()) {
        let reason = "this tail call stays: the callee may be given the address of a local";
        return tails.iter().for_each(|&(_, call)| context.remark(function.span(call), reason));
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
    for (block, inst) in tails {
        let block = if block == entry { header } else { block };
        let Op::Call(call) = op(function, inst).clone() else { continue };
        phis.iter()
            .zip(call.args())
            .for_each(|(&phi, &arg)| function.add_incoming(phi, block, arg));
        function.insts_mut(block).pop();
        function.set_terminator(block, Terminator::Jump(header), function.span(inst));
        function.copy_point(User::Value(inst), User::Terminator(block));
        context.remark(function.span(inst), "turned this tail call into a loop");
    }
    function.prune();
}

/// The last instruction of `block`, if it calls the function itself and its result is returned.
fn tail_call(function: &Function, context: &Context<'_>, block: Block) -> Option<Value> {
    let inst = *function.insts(block).last()?;
    let last @ Op::Call(call) = op(function, inst) else { return None };
    if function.callee(last) != Some(context.function)
        || context.declarations.is_replaceable(Symbol::Function(context.function))
        || !agrees(call.signature(), context.signature())
    {
        return None;
    }
    let returned = match *function.terminator(block) {
        Terminator::Return(value) => value,
        Terminator::Jump(exit) if function.insts(exit).is_empty() => {
            let Terminator::Return(value) = *function.terminator(exit) else { return None };
            value.map(|value| across_edge(function, value, block, exit))
        }
        _ => return None,
    };
    returned.is_none_or(|value| value == inst).then_some(inst)
}
