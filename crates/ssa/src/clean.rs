//! Tidying the control-flow graph after other passes, in a fixed number of linear sweeps.

use altitude_base::IdVec;
use rustc_hash::FxHashMap;

use crate::{Block, Function, Replacements, Terminator, User, Value};

/// Folds branches that can go only one way, bypasses empty blocks, joins blocks that follow each
/// other, and removes unreachable blocks and phis that choose nothing.
pub fn clean_cfg(function: &mut Function) {
    function.prune();
    remove_trivial_phis(function);
    if shorten_jumps(function) {
        function.prune();
        remove_trivial_phis(function);
    }
    join_blocks(function);
}

/// A phi whose operands are all one value, or the phi itself, is that value.
fn remove_trivial_phis(function: &mut Function) {
    let mut replacements = Replacements::new();
    for &block in function.graph().reverse_postorder() {
        for &phi in function.phis(block) {
            let operands =
                function.incoming(phi).iter().map(|&(_, operand)| replacements.resolve(operand));
            let mut others = operands.filter(|&operand| operand != phi);
            if let Some(only) = others.next().filter(|&first| others.all(|other| other == first)) {
                replacements.insert(phi, only);
            }
        }
    }
    function.replace(replacements);
}

/// In postorder, so that the successors of a block are already as short as they will get.
fn shorten_jumps(function: &mut Function) -> bool {
    let graph = function.graph();
    // For each new edge into phis, the old predecessor whose operands it carries.
    let mut carried = FxHashMap::<(Block, Block), Block>::default();
    let mut has_edge_from = IdVec::filled(None, graph.node_count());
    let mut changed = false;

    for &block in graph.reverse_postorder().iter().rev() {
        let mut terminator = decided(function, function.terminator(block).clone());
        terminator.targets().for_each(|target| has_edge_from[target] = Some(block));
        terminator = terminator.retarget(|target| {
            let is_empty = function.values(target).next().is_none();
            let (true, &Terminator::Jump(beyond)) = (is_empty, function.terminator(target)) else {
                return target;
            };
            if !function.phis(beyond).is_empty() {
                let source = carried.get(&(target, beyond)).copied().unwrap_or(target);
                // Two edges from one block cannot carry different operands.
                if has_edge_from[beyond].replace(block) != Some(block) {
                    carried.insert((block, beyond), source);
                } else if carried.get(&(block, beyond)) != Some(&source) {
                    return target;
                }
            }
            beyond
        });
        let terminator = decided(function, terminator);
        changed |= terminator != *function.terminator(block);
        function.replace_terminator(block, terminator);
    }

    let mut new_edges: Vec<_> =
        carried.into_iter().map(|((from, to), source)| (to, from, source)).collect();
    new_edges.sort_unstable();
    let mut operand_from = IdVec::<Block, Option<Value>>::filled(None, graph.node_count());
    for edges in new_edges.chunk_by(|a, b| a.0 == b.0) {
        function.edit_phis(edges[0].0, |incoming| {
            incoming.iter().for_each(|&(from, value)| operand_from[from] = Some(value));
            let operand = |source| operand_from[source].expect("it was a predecessor");
            // An operand for a new edge may be left over from one that a constant test ruled out.
            incoming.retain(|(from, _)| edges.binary_search_by_key(from, |edge| edge.1).is_err());
            incoming.extend(edges.iter().map(|&(_, from, source)| (from, operand(source))));
            incoming.sort_unstable();
        });
    }
    changed
}

/// `terminator`, or a jump if it can go only one way.
fn decided(function: &Function, terminator: Terminator<Value>) -> Terminator<Value> {
    let known = terminator.decide(|operand| function.as_scalar(operand));
    let first = terminator.targets().next();
    let only = first.filter(|&first| terminator.targets().all(|target| target == first));
    known.or(only).map_or(terminator, Terminator::Jump)
}

/// Appends each block that is reached only by a jump to the block that jumps.
fn join_blocks(function: &mut Function) {
    let graph = function.graph();
    let mut heads: IdVec<Block, Block> = function.blocks().collect();
    let mut joined = false;
    for &head in graph.reverse_postorder() {
        while heads[head] == head
            && let Terminator::Jump(next) = *function.terminator(head)
            && graph.predecessors(next).len() == 1
            && function.phis(next).is_empty()
        {
            let insts = std::mem::take(function.insts_mut(next));
            function.insts_mut(head).extend(insts);
            function.set_terminator(
                head,
                function.terminator(next).clone(),
                function.terminator_span(next),
            );
            function.copy_point(User::Terminator(next), User::Terminator(head));
            (heads[next], joined) = (head, true);
        }
    }
    if joined {
        let kept: Vec<_> = function.blocks().filter(|&block| heads[block] == block).collect();
        kept.iter().for_each(|&block| function.rename_predecessors(block, |from| heads[from]));
        function.arrange_blocks(&kept);
    }
}
