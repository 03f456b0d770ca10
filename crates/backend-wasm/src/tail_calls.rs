//! Aggregates in tail calls.
//!
//! A caller puts the copy of an aggregate argument in its own frame, but before a tail call it gives
//! that frame up. So there the copy goes to a static *depot*. The next tail call will overwrite the
//! depot, so in a module that has one, each function first moves its aggregates to slots of its own.

use altitude_base::{Global, GlobalId, Intrinsic, Passing};
use altitude_ssa::{Function, Module, Op, Replacements, Slot};

use crate::frame::size_of_copies;

/// Gives `module` its depot, if it needs one.
pub(crate) fn add_depot(module: &mut Module) -> Option<GlobalId> {
    let needs = module.bodies().flat_map(|(_, function)| {
        function.blocks().filter_map(|block| match function.op(function.tail_call(block)?)? {
            Op::Call(call) => Some(size_of_copies(call.signature())),
            _ => None,
        })
    });
    let needed = needs.reduce(|most, other| most.max(other)).filter(|needed| needed.size > 0)?;
    let (declarations, bodies) = module.split_mut();
    for (id, function) in bodies {
        copy_aggregates(function, declarations.function(id).signature());
    }
    let depot = Global::new("altitude.depot", needed.size.into(), needed.align);
    Some(module.declarations_mut().add_global(depot))
}

fn copy_aggregates(function: &mut Function, signature: &altitude_base::Signature) {
    let (mut replacements, mut copies) = (Replacements::new(), Vec::new());
    for (param, declared) in function.params().to_vec().into_iter().zip(signature.params()) {
        if let Passing::ByValue(aggregate) = declared.passing() {
            let slot = function.add_slot(Slot::new(None, aggregate.size(), aggregate.align()));
            let size = function.constant(aggregate.size() as i64);
            let copy = Op::intrinsic(Intrinsic::CopyBytes, [slot, param, size]);
            copies.push(function.add_inst(copy, function.span(param)));
            replacements.insert(param, slot);
        }
    }
    function.replace(replacements);
    function.insts_mut(function.entry()).splice(..0, copies);
}
