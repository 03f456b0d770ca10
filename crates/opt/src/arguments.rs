//! Interprocedural constant propagation (Callahan, Cooper, Kennedy and Torczon, 1986), and the removal
//! of dead arguments.
//!
//! Both need every call of a function, so they are for internal ones whose address is not taken. A
//! parameter that gets one constant at all calls is that constant, and one that is not used is not passed.

use std::sync::Arc;

use altitude_base::{Declarations, FuncId, Linkage, Passing, Remarks, Signature, Symbol};
use altitude_ssa::{Constant, Function, Module, Op, Replacements, User, Value};
use rustc_hash::FxHashMap;

use crate::support::call_graph::agrees;
use crate::support::{op, set_op};

/// What is known of one parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Argument {
    /// No call has been seen, but for those that hand the parameter on to itself.
    Unseen,
    Constant(Constant),
    Varying,
}

/// Moves the arguments that never vary into their functions, and drops the parameters that are not used.
pub fn remove_needless_arguments(module: &mut Module, remarks: &Remarks) {
    let (mut arguments, calls) = survey(module);
    let mut kept_by = FxHashMap::<FuncId, (Vec<bool>, Arc<Signature>)>::default();
    for id in Vec::from_iter(module.bodies().map(|(id, _)| id)) {
        let Some(arguments) = arguments.remove(&id) else { continue };
        let (function, prototype) =
            (module.body(id).expect("it has a body"), module.declarations().function(id));
        let (is_used, mut kept) = (used_params(function, id), Vec::new());
        for (position, declared) in prototype.signature().params().iter().enumerate() {
            let reason = match (declared.passing(), arguments[position]) {
                (Passing::ByValue(_) | Passing::Result(_), _) => None,
                _ if !is_used[position] => Some("it is not used"),
                // The promise that nothing else points there would be lost.
                (Passing::Restrict, _) => None,
                (_, Argument::Constant(_)) => Some("it is the same in every call"),
                _ => None,
            };
            kept.push(reason.is_none());
            if let Some(reason) = reason {
                let (number, name) = (position + 1, prototype.name());
                remarks.note(prototype.span(), || {
                    format!("argument {number} of `{name}` is not passed: {reason}")
                });
            }
        }
        if kept.contains(&false) {
            let signature = Arc::new(narrowed(prototype.signature(), &kept));
            drop_params(module.body_mut(id).expect("it has a body"), &arguments, &kept);
            let declarations = module.declarations_mut();
            declarations.function_mut(id).set_signature(signature.clone());
            kept_by.insert(id, (kept, signature));
        }
    }
    if !kept_by.is_empty() {
        // The summaries speak of parameters by their positions.
        *module.declarations_mut().effects_mut() = Default::default();
    }

    for (caller, inst, callee) in calls {
        let Some((kept, signature)) = kept_by.get(&callee) else { continue };
        let function = module.body_mut(caller).expect("it has a body");
        let Op::Call(call) = op(function, inst) else { continue };
        let args =
            call.args().iter().zip(kept).filter_map(|(&arg, &is_kept)| is_kept.then_some(arg));
        let own = narrowed(call.signature(), kept);
        let own = if own == **signature { signature.clone() } else { own.into() };
        set_op(function, inst, Op::call(call.callee(), own, Vec::from_iter(args)));
    }
}

/// A call: the function that it is in, the instruction, and the function that it calls.
type Site = (FuncId, Value, FuncId);

/// The arguments of each function whose calls are all known, and those calls.
fn survey(module: &Module) -> (FxHashMap<FuncId, Vec<Argument>>, Vec<Site>) {
    let declarations = module.declarations();
    let mut arguments: FxHashMap<_, _> = (module.bodies())
        .filter(|&(id, function)| !function.params().is_empty() && may_change(declarations, id))
        .map(|(id, function)| (id, vec![Argument::Unseen; function.params().len()]))
        .collect();
    let relocations = declarations.globals().flat_map(|(_, global)| global.relocations());
    let mut known_elsewhere =
        Vec::from_iter(relocations.map(|address| address.target()).chain(declarations.roots()));
    let mut calls = Vec::new();
    for (caller, function) in module.bodies() {
        function.for_each_use(|operand, user, _| {
            let Some(Constant::Symbol(symbol @ Symbol::Function(id))) =
                function.as_constant(operand)
            else {
                return;
            };
            let Some(known) = arguments.get_mut(&id) else { return };
            if let User::Value(inst) = user
                && let Some(Op::Call(call)) = function.op(inst)
                && !call.args().contains(&operand)
                && agrees(call.signature(), declarations.function(id).signature())
            {
                calls.push((caller, inst, id));
                for (position, (known, &arg)) in known.iter_mut().zip(call.args()).enumerate() {
                    *known = match (*known, function.as_constant(arg)) {
                        _ if caller == id && arg == function.params()[position] => *known,
                        (_, Some(Constant::Slot(_) | Constant::Undef(_))) => Argument::Varying,
                        (Argument::Unseen, Some(constant)) => Argument::Constant(constant),
                        (Argument::Constant(a), Some(b)) if a == b => *known,
                        _ => Argument::Varying,
                    };
                }
            } else {
                known_elsewhere.push(symbol);
            }
        });
    }
    for symbol in known_elsewhere {
        if let Symbol::Function(id) = symbol {
            arguments.remove(&id);
        }
    }
    (arguments, calls)
}

/// Whether `id` may be given another signature, if nothing takes its address.
fn may_change(declarations: &Declarations, id: FuncId) -> bool {
    let prototype = declarations.function(id);
    prototype.linkage() == Linkage::Internal && prototype.signature().fixed().is_none()
}

/// For each parameter of the function `id`, whether it does more with that than hand it on to itself.
fn used_params(function: &Function, id: FuncId) -> Vec<bool> {
    let positions: FxHashMap<_, _> = function.params().iter().copied().zip(0..).collect();
    let mut is_used = vec![false; positions.len()];
    function.for_each_use(|operand, user, _| {
        if *function.def(operand) != altitude_ssa::Def::Param {
            return;
        }
        let position: usize = positions[&operand];
        let is_handed_on = matches!(user, User::Value(inst)
            if matches!(function.op(inst), Some(op @ Op::Call(call))
                if function.callee(op) == Some(id)
                    && call.args().iter().enumerate().all(|(at, &arg)| arg != operand || at == position)));
        is_used[position] |= !is_handed_on;
    });
    is_used
}

fn narrowed(signature: &Signature, kept: &[bool]) -> Signature {
    let params = signature.params().iter().zip(kept).filter(|&(_, &is_kept)| is_kept);
    signature.with_params(params.map(|(param, _)| param.clone()).collect())
}

/// Removes the parameters that are not `kept`. Those that have constant `arguments` give way to them.
fn drop_params(function: &mut Function, arguments: &[Argument], kept: &[bool]) {
    let mut replacements = Replacements::new();
    for (position, param) in function.params().to_vec().into_iter().enumerate() {
        let constant = match arguments[position] {
            _ if kept[position] => continue,
            Argument::Constant(constant) => constant,
            _ => Constant::Undef(function.type_of(param)),
        };
        replacements.insert(param, function.constant(constant));
    }
    function.replace_params(replacements);
}
