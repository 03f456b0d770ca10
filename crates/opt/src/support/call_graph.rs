//! The order in which to visit functions so that callees come before their callers.

use altitude_base::graph::FlowGraph;
use altitude_base::{FuncId, Passing, Signature, Symbol};
use altitude_ssa::{Constant, Function, Module, Value};
use rustc_hash::FxHashMap;

/// The functions that have bodies, in *levels*. A function mentions only those of lower levels,
/// except to close a cycle, so the functions of one level can be worked on at once.
pub(crate) fn levels(module: &Module) -> Vec<Vec<FuncId>> {
    let ids: Vec<_> = module.bodies().map(|(id, _)| id).collect();
    // Node 0 leads to them all.
    let nodes: FxHashMap<_, _> = ids.iter().copied().zip(1..).collect();
    let mut edges = vec![Vec::from_iter(1..=ids.len())];
    for (_, function) in module.bodies() {
        let callees = edges.push_mut(Vec::new());
        for_each_symbol(function, |symbol| {
            callees.extend(if let Symbol::Function(id) = symbol { nodes.get(&id) } else { None })
        });
    }

    let graph = FlowGraph::new(edges.as_slice());
    let (mut heights, mut levels) = (vec![0; edges.len()], Vec::<Vec<_>>::new());
    for &node in graph.reverse_postorder()[1..].iter().rev() {
        let below = graph.successors(node).iter().filter(|&&callee| !graph.retreats(node, callee));
        heights[node] = below.map(|&callee| heights[callee] + 1).max().unwrap_or(0);
        levels.resize_with(levels.len().max(heights[node] + 1), Vec::new);
        levels[heights[node]].push(ids[node - 1]);
    }
    levels
}

/// Visits the symbol of each operand that is one.
pub(crate) fn for_each_symbol(function: &Function, mut visit: impl FnMut(Symbol)) {
    let mut operand = |value: Value| {
        if let Some(Constant::Symbol(symbol)) = function.as_constant(value) {
            visit(symbol);
        }
    };
    for block in function.blocks() {
        function.values(block).for_each(|value| function.for_each_operand(value, &mut operand));
        function.terminator(block).operands().for_each(&mut operand);
    }
}

/// Whether a call with the signature `call` gives `callee` just what it takes, and takes just what
/// it gives. In C, a call without a prototype need not.
pub(crate) fn agrees(call: &Signature, callee: &Signature) -> bool {
    let aggregate = |passing: &Passing| {
        matches!(passing, Passing::ByValue(_) | Passing::Result(_)).then(|| passing.clone())
    };
    let shape = |param: &altitude_base::Param| (param.ty(), aggregate(param.passing()));
    callee.fixed().is_none()
        && call.result_type() == callee.result_type()
        && call.params().iter().map(shape).eq(callee.params().iter().map(shape))
}
