//! What a call does to the objects that its arguments point to.

use altitude_base::Passing;
use altitude_base::effects::{Reach, Summary};
use altitude_ssa::{Call, Function, Op, Value};

use crate::Context;
use crate::support::call_graph::agrees;

/// One of the two things that an instruction can do to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Read,
    Write,
}

impl Action {
    /// What a function with `summary` does this to.
    pub(crate) fn reach(self, summary: &Summary) -> &Reach {
        if self == Self::Read { &summary.reads } else { &summary.writes }
    }
}

/// What `mod-ref` has found out about the function that `op` calls.
pub(crate) fn summary<'a>(
    function: &Function,
    context: &Context<'a>,
    op: &Op<Value>,
) -> Option<&'a Summary> {
    let (id, Op::Call(call)) = (function.callee(op)?, op) else { return None };
    let summary = context.declarations.effects().functions.get(&id)?;
    agrees(call.signature(), context.declarations.function(id).signature()).then_some(summary)
}

/// Whether the argument at `position` may be found anywhere once `call` has returned.
///
/// A callee gets a copy of an aggregate, and never its address.
pub(super) fn keeps(call: &Call<Value>, summary: Option<&Summary>, position: usize) -> bool {
    match call.signature().params()[position].passing() {
        Passing::ByValue(_) => false,
        _ => summary.is_none_or(|summary| summary.keeps.contains(position)),
    }
}

/// The arguments of `call` that it does `action` through.
pub(crate) fn arguments(
    call: &Call<Value>,
    summary: Option<&Summary>,
    action: Action,
) -> impl Iterator<Item = Value> {
    let params = call.signature().params().iter().enumerate();
    params.zip(call.args()).filter_map(move |((position, param), &arg)| {
        let is_used = match param.passing() {
            _ if param.ty() != altitude_base::Type::Ptr => false,
            Passing::ByValue(_) => action == Action::Read,
            // A result that comes in registers is stored whole, whatever the callee has filled in.
            Passing::Result(_) => true,
            _ => summary.is_none_or(|summary| action.reach(summary).params.contains(position)),
        };
        is_used.then_some(arg)
    })
}
