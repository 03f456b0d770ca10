//! Unboxing: keeping in values the small aggregates that are passed and returned by value.
//!
//! A call takes the address of such an aggregate, and so [`sroa`](crate::promote_slots) must leave it
//! in memory for all its life. Here each call gets a *box*, a slot of its own that is filled just before
//! it or emptied just after. Likewise a function works on copies of its own parameters and result. Then
//! only the boxes stay in memory, and a back end that passes them in registers can do without them.

use altitude_base::{Aggregate, Intrinsic, Param, Passing, Span};
use altitude_ssa::{Address, Constant, Function, Op, Replacements, Slot, Terminator, User, Value};

use crate::alias::Location;
use crate::support::{op, set_op};
use crate::{Context, promote_slots};

/// A larger aggregate is passed in memory by the common conventions.
const MOST_WORDS: u64 = 2;

/// Confines the small aggregates that calls take and give to slots that live only at those calls.
pub fn unbox_aggregates(function: &mut Function, context: &Context<'_>) {
    let has_small_param =
        context.signature().params().iter().any(|param| small(context, param).is_some());
    if (!has_small_param && function.slots().is_empty())
        || function.is_reentered(context.declarations)
        || function.blocks().any(|block| function.tail_call(block).is_some())
    {
        return;
    }
    let slots = function.slots().len();
    copy_params(function, context);
    box_arguments(function, context);
    if function.slots().len() > slots {
        promote_slots(function, context);
    }
}

/// The aggregate that `param` passes, if that fits in a few registers for scalars.
fn small<'p>(context: &Context<'_>, param: &'p Param) -> Option<&'p Aggregate> {
    let (Passing::ByValue(aggregate) | Passing::Result(aggregate)) = param.passing() else {
        return None;
    };
    let largest = MOST_WORDS * u64::from(context.target().word_bits() / 8);
    let has_only_scalars =
        aggregate.extended().is_empty() && aggregate.fields().iter().all(|(_, ty)| !ty.is_vector());
    ((1..=largest).contains(&aggregate.size()) && has_only_scalars).then_some(aggregate)
}

/// A new instruction that copies an `aggregate`.
fn copy(
    function: &mut Function,
    [to, from]: [Value; 2],
    aggregate: &Aggregate,
    span: Span,
) -> Value {
    let size = function.constant(aggregate.size() as i64);
    function.add_inst(Op::intrinsic(Intrinsic::CopyBytes, [to, from, size]), span)
}

/// Has the function use slots in the place of its small parameters and its small result.
fn copy_params(function: &mut Function, context: &Context<'_>) {
    let (mut replacements, mut copies) = (Replacements::new(), Vec::new());
    for (param, declared) in
        function.params().to_vec().into_iter().zip(context.signature().params())
    {
        let Some(aggregate) = small(context, declared) else { continue };
        // The variable moves to the slot, and a debugger with it.
        let slot = Slot::new(function.name(param).cloned(), aggregate.size(), aggregate.align());
        let slot = function.add_slot(slot);
        function.set_name(param, None);
        replacements.insert(param, slot);
        copies.push((param, slot, aggregate, matches!(declared.passing(), Passing::Result(_))));
    }
    function.replace(replacements);

    for (param, slot, aggregate, is_result) in copies {
        if !is_result {
            let fill = copy(function, [slot, param], aggregate, function.span(param));
            function.insts_mut(function.entry()).insert(0, fill);
            continue;
        }
        for block in function.blocks() {
            if let Terminator::Return(_) = function.terminator(block) {
                let give =
                    copy(function, [param, slot], aggregate, function.terminator_span(block));
                function.copy_point(User::Terminator(block), User::Value(give));
                function.insts_mut(block).push(give);
            }
        }
    }
}

/// Gives each call a box for each small aggregate that it finds or leaves in a slot.
fn box_arguments(function: &mut Function, context: &Context<'_>) {
    let needs_boxes = |function: &Function, inst| match op(function, inst) {
        Op::Call(call) => {
            let mut args = call.signature().params().iter().zip(call.args());
            args.any(|(param, &arg)| small_in_slot(function, context, param, arg).is_some())
        }
        _ => false,
    };
    for block in function.blocks() {
        if !function.insts(block).iter().any(|&inst| needs_boxes(function, inst)) {
            continue;
        }
        for inst in std::mem::take(function.insts_mut(block)) {
            let (mut before, mut after) = (Vec::new(), Vec::new());
            if needs_boxes(function, inst)
                && let Op::Call(call) = op(function, inst).clone()
            {
                let (mut args, span) = (call.args().to_vec(), function.span(inst));
                for (param, arg) in call.signature().params().iter().zip(&mut args) {
                    let Some(aggregate) = small_in_slot(function, context, param, *arg) else {
                        continue;
                    };
                    let own =
                        function.add_slot(Slot::new(None, aggregate.size(), aggregate.align()));
                    match param.passing() {
                        Passing::Result(_) => {
                            after.push(copy(function, [*arg, own], aggregate, span))
                        }
                        _ => before.push(copy(function, [own, *arg], aggregate, span)),
                    }
                    *arg = own;
                }
                for &copy in before.iter().chain(&after) {
                    function.copy_point(User::Value(inst), User::Value(copy));
                }
                set_op(function, inst, Op::call(call.callee(), call.signature().clone(), args));
                context.remark(span, "moved the small aggregates of this call to slots of its own");
            }
            function.insts_mut(block).extend(before.into_iter().chain([inst]).chain(after));
        }
    }
}

/// The aggregate that `arg` points to, if `param` passes a small one and that lies in a slot.
fn small_in_slot<'p>(
    function: &Function,
    context: &Context<'_>,
    param: &'p Param,
    arg: Value,
) -> Option<&'p Aggregate> {
    small(context, param).filter(|_| {
        let object = Location::of(function, Address::at(arg), None).object();
        matches!(function.as_constant(object), Some(Constant::Slot(_)))
    })
}
