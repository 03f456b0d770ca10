//! How large a function is, and how large it would be in the place of one call. The unit is about one
//! machine instruction.

use altitude_base::{BitSet, Conversion, Intrinsic, Scalar};
use altitude_ssa::{Block, Function, Op, Terminator, Value};
use rustc_hash::FxHashMap;

use crate::support::algebra::fold;
use crate::support::op;

pub(super) fn of_function(function: &Function) -> usize {
    let of_block = |block| {
        let insts = function.insts(block).iter().map(|&inst| of_op(op(function, inst)));
        insts.sum::<usize>() + of_terminator(function.terminator(block))
    };
    function.blocks().map(of_block).sum()
}

/// A call moves each of its arguments, and its result.
pub(super) fn of_call(arguments: usize) -> usize {
    2 + arguments
}

fn of_op(op: &Op<Value>) -> usize {
    match op {
        Op::Call(call) => of_call(call.args().len()),
        Op::Copy(_) | Op::Convert(Conversion::Bits, ..) => 0,
        Op::Intrinsic(what, _) if **what == Intrinsic::Unlikely => 0,
        Op::Intrinsic(_, operands) => 1 + operands.len(),
        _ => 1,
    }
}

fn of_terminator(terminator: &Terminator<Value>) -> usize {
    match terminator {
        Terminator::Jump(_) => 0,
        Terminator::Branch { .. } => 2,
        Terminator::Switch(_, switch) => 4 + switch.cases().len() / 2,
        _ => 1,
    }
}

/// The size of what is left of `callee` once the constants among its `args` have been folded into
/// it, unless that is more than `limit`. What comes round a loop is taken to vary.
pub(super) fn specialized(
    callee: &Function,
    args: impl Iterator<Item = Option<Scalar>>,
    limit: usize,
) -> Option<usize> {
    let mut constants: FxHashMap<Value, Scalar> =
        callee.params().iter().zip(args).filter_map(|(&param, arg)| Some((param, arg?))).collect();
    let known = |constants: &FxHashMap<_, _>, value| {
        callee.as_scalar(value).or_else(|| constants.get(&value).copied())
    };
    let (graph, mut reached, mut size) = (callee.graph(), BitSet::new(callee.blocks().len()), 0);
    reached.insert(callee.entry());
    for &block in graph.reverse_postorder() {
        if !reached.contains(block) {
            continue;
        }
        let may_come = |from: Block| reached.contains(from) || graph.retreats(from, block);
        for &phi in callee.phis(block) {
            let operands = callee.incoming(phi).iter().filter(|&&(from, _)| may_come(from));
            let operands = operands.map(|&(_, operand)| known(&constants, operand));
            let only = operands.reduce(|a, b| a.filter(|_| a == b)).flatten();
            constants.extend(only.map(|constant| (phi, constant)));
        }
        for &inst in callee.insts(block) {
            match fold(op(callee, inst), |operand| known(&constants, operand)) {
                Some(constant) => _ = constants.insert(inst, constant),
                None => size += of_op(op(callee, inst)),
            }
            if size > limit {
                return None;
            }
        }
        let terminator = callee.terminator(block);
        match terminator.decide(|operand| known(&constants, operand)) {
            Some(only) => _ = reached.insert(only),
            None => {
                size += of_terminator(terminator);
                terminator.targets().for_each(|target| _ = reached.insert(target));
            }
        }
    }
    (size <= limit).then_some(size)
}
