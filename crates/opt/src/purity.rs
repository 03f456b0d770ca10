//! Purity inference, bottom-up over the call graph.

use std::sync::Arc;

use altitude_base::{Access, Declarations, FuncId, Intrinsic, Purity, Remarks, Signature, Symbol};
use altitude_ssa::{Constant, Function, Module, Op, Terminator};

use crate::alias::{Touch, reads, writes};
use crate::support::call_graph::{CallGraph, copies_an_argument};
use crate::support::library::{self, Role};
use crate::support::{op, set_op};

/// Finds what each function does not do, and says so in its signature and in those of its calls.
pub fn infer_purity(module: &mut Module, _: &Remarks) {
    for id in Vec::from_iter(module.declarations().functions().map(|(id, _)| id)) {
        let declarations = module.declarations();
        if let Some(Role::Computes(purity)) =
            library::role(declarations, id, declarations.function(id).signature())
        {
            declare(module, id, purity);
        }
    }
    for id in CallGraph::new(module).levels().concat() {
        if module.declarations().is_replaceable(Symbol::Function(id)) {
            continue;
        }
        let purity = purity(module.declarations(), id, module.body(id).expect("it has a body"));
        declare(module, id, purity);
    }

    let (declarations, bodies) = module.split_mut();
    for (_, function) in bodies {
        for inst in
            Vec::from_iter(function.blocks().flat_map(|block| function.insts(block)).copied())
        {
            let (Some(id), Op::Call(call)) =
                (function.callee(op(function, inst)), op(function, inst))
            else {
                continue;
            };
            let declared = declarations.function(id).signature();
            if declared.purity() > call.signature().purity() {
                let signature = Signature::clone(call.signature()).with_purity(declared.purity());
                let signature =
                    if signature == **declared { declared.clone() } else { Arc::new(signature) };
                set_op(function, inst, Op::call(call.callee(), signature, call.args().to_vec()));
            }
        }
    }
}

fn declare(module: &mut Module, id: FuncId, purity: Purity) {
    let prototype = module.declarations_mut().function_mut(id);
    // Whatever its body shows, anything may happen between two returns of a function.
    if purity > prototype.signature().purity() && !prototype.signature().returns_twice() {
        prototype.set_signature(Signature::clone(prototype.signature()).with_purity(purity));
    }
}

fn purity(declarations: &Declarations, id: FuncId, function: &Function) -> Purity {
    // An aggregate argument is read from the caller's memory.
    let copies = copies_an_argument(declarations.function(id).signature());
    let (graph, mut purity) =
        (function.graph(), if copies { Purity::ReadOnly } else { Purity::Pure });
    let is_visible = |touch| !matches!(touch, Touch::At(location) if matches!(function.as_constant(location.object()), Some(Constant::Slot(_))));
    for block in function.blocks() {
        let may_not_return = graph.successors(block).iter().any(|&to| graph.retreats(block, to))
            || matches!(function.terminator(block), Terminator::Trap(_));
        purity = purity.min(if may_not_return { Purity::NoWrites } else { Purity::Pure });
        for &inst in function.insts(block) {
            let op = op(function, inst);
            purity = purity.min(match (op, function.callee(op)) {
                // It writes nothing unless something else in it does, but it may never end.
                (_, Some(called)) if called == id => Purity::NoWrites,
                (_, Some(called)) => declarations.function(called).signature().purity(),
                (Op::Intrinsic(what, _), _) if **what == Intrinsic::Unlikely => Purity::Pure,
                (Op::Load(_, access, _) | Op::Store(access, ..), _) if *access != Access::Plain => {
                    Purity::Unknown
                }
                _ if writes(function, op).is_some_and(is_visible) => Purity::Unknown,
                (Op::Intrinsic(..) | Op::Call(_), _) if writes(function, op).is_none() => {
                    Purity::NoWrites
                }
                _ if reads(function, op).is_some_and(is_visible) => Purity::ReadOnly,
                _ => Purity::Pure,
            });
        }
        if purity == Purity::Unknown {
            break;
        }
    }
    purity
}
