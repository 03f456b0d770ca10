//! Which functions a program needs, and in what order.
//!
//! A procedure is known by the hash of its code, which takes in the hashes of those that it calls.
//! So calls cannot form a cycle, unless one of them finds its callee's hash in memory.

use altitude_base::FuncId;
use altitude_base::graph::FlowGraph;
use altitude_stack::{Module, Operator};
use rustc_hash::FxHashMap;

/// A function that the program may call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Needed {
    pub(crate) id: FuncId,
    /// Whether a call of it closes a cycle.
    pub(crate) is_called_by_hash: bool,
    /// Whether recursion leads to it, so that two of its calls may be in progress at once.
    pub(crate) is_reentrant: bool,
}

/// What the entry reaches, or every function if there is no entry. Each comes after its callees,
/// except for those that it calls to close a cycle.
pub(crate) fn needed(module: &Module) -> Vec<Needed> {
    let ids: Vec<_> = module.bodies().map(|(id, _)| id).collect();
    // Node 0 is the world outside.
    let nodes: FxHashMap<_, _> = ids.iter().copied().zip(1..).collect();
    let mut edges = vec![match module.declarations().entry() {
        Some(entry) => Vec::from_iter(nodes.get(&entry.function()).copied()),
        None => (1..=ids.len()).rev().collect(),
    }];
    edges.extend(module.bodies().map(|(_, graph)| {
        let callee = |(operator, _): (&Operator, _)| match operator {
            Operator::Call(id, _) => nodes.get(id).copied(),
            _ => None,
        };
        graph.operations().filter_map(callee).collect()
    }));

    let graph = FlowGraph::new(edges.as_slice());
    let (mut is_reentrant, mut needed) = (vec![false; edges.len()], Vec::new());
    for &node in &graph.reverse_postorder()[1..] {
        let mut callers = graph.predecessors(node).iter().filter(|&&from| graph.is_reachable(from));
        let is_called_by_hash = callers.clone().any(|&from| graph.retreats(from, node));
        is_reentrant[node] = is_called_by_hash || callers.any(|&from| is_reentrant[from]);
        let (id, is_reentrant) = (ids[node - 1], is_reentrant[node]);
        needed.push(Needed { id, is_called_by_hash, is_reentrant });
    }
    needed.reverse();
    needed
}
