//! Block layout: an order in which control mostly falls through.

use std::collections::BinaryHeap;

use altitude_base::IdVec;
use altitude_ssa::{Block, Function, Terminator};

use crate::Context;

/// Puts each block after all that lead forwards to it, keeps each loop together, lets a block
/// follow the one that made it ready, and puts traps last.
pub fn lay_out_blocks(function: &mut Function, _: &Context<'_>) {
    function.prune();
    let (graph, loops) = (function.graph(), function.loops());
    let forward = |to: Block| {
        graph.predecessors(to).iter().filter(|&&from| !graph.retreats(from, to)).count()
    };
    let mut waiting: IdVec<Block, usize> = function.blocks().map(forward).collect();

    let mut order = Vec::with_capacity(waiting.len());
    // The greatest goes next: one that does not trap, the deepest, the most recently ready.
    let mut ready = BinaryHeap::from([(true, 0, 0, function.entry())]);
    let mut clock = 0;
    while let Some((.., block)) = ready.pop() {
        order.push(block);
        for &next in
            graph.successors(block).iter().rev().filter(|&&next| !graph.retreats(block, next))
        {
            waiting[next] -= 1;
            if waiting[next] == 0 {
                clock += 1;
                let depth = loops.innermost(next).map_or(0, |id| loops.depth(id));
                ready.push((
                    !matches!(function.terminator(next), Terminator::Trap(_)),
                    depth,
                    clock,
                    next,
                ));
            }
        }
    }
    function.arrange_blocks(&order);
}
