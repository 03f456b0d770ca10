//! WebAssembly has no 80-bit floats. Each operation on them is imported, under its name in IR text.

use altitude_base::{Intrinsic, Linkage, Param, Prototype, Signature, Symbol};
use altitude_ssa::{Constant, Module, Op};
use rustc_hash::FxHashMap;

pub(crate) fn import_operations(module: &mut Module) {
    let (mut declarations, mut bodies) = std::mem::take(module).into_parts();
    let mut imports = FxHashMap::default();
    for (_, function) in &mut bodies {
        let insts =
            Vec::from_iter(function.blocks().flat_map(|block| function.insts(block)).copied());
        for inst in insts {
            let Some(Op::Intrinsic(what, operands)) = function.op(inst) else { continue };
            let &Intrinsic::Extended(op) = &**what else { continue };
            let id = *imports.entry(op).or_insert_with(|| {
                let params = operands.iter().filter_map(|&operand| function.ty(operand));
                let mut prototype = Prototype::new(
                    what.name(),
                    Signature::new(params, what.result_type().map(Param::from)),
                );
                prototype.set_linkage(Linkage::Import);
                declarations.add_function(prototype)
            });
            let (operands, callee) =
                (operands.clone(), function.constant(Constant::Symbol(Symbol::Function(id))));
            let call = Op::call(callee, declarations.function(id).signature().clone(), operands);
            *function.op_mut(inst).expect("it is an instruction") = call;
        }
    }
    *module = Module::from_parts(declarations, bodies);
}
