//! Tail duplication of an interpreter's dispatch.
//!
//! With a copy of its own, a handler saves a jump, and the processor predicts the next handler
//! from this one.

use altitude_base::BitSet;
use altitude_base::graph::nest::Nest;

use super::jumps::jump_target;
use crate::{BasicBlock, Block, Function, Instruction};

/// The longest block that is copied: enough to fetch, decode, index a table and jump.
const MOST_INSTRUCTIONS: usize = 8;

/// How many edges the copies may add to a function. Their number is the square of that of the
/// handlers, and this is enough for all 256 of a byte code.
const MOST_NEW_EDGES: usize = 256 * 256;

/// Copies small many-way jumps in cycles to the `warm` blocks that jump to them, the hottest first.
/// Tells whether it copied any.
pub(super) fn duplicate<I: Instruction>(
    function: &mut Function<I>,
    nest: &Nest<Block>,
    warm: &BitSet<Block>,
) -> bool {
    let is_dispatch = |block: &BasicBlock<I>| {
        block.is_many_way() && block.instructions.len() <= MOST_INSTRUCTIONS
    };
    let mut pending: Vec<_> = (function.blocks())
        .filter(|&block| nest.is_in_cycle(block) && is_dispatch(&function.blocks[block]))
        .collect();
    pending.sort_by(|&a, &b| function.blocks[a].frequency.total_cmp(&function.blocks[b].frequency));

    let mut budget = MOST_NEW_EDGES;
    while let Some(dispatch) = pending.pop() {
        let mut handlers: Vec<_> = (nest.graph.predecessors(dispatch).iter().copied())
            .filter(|&block| nest.is_in_cycle(block) && warm.contains(block))
            .filter(|&block| jump_target(&function.blocks[block]) == Some(dispatch))
            .collect();
        handlers.sort_by(|&a, &b| {
            function.blocks[b].frequency.total_cmp(&function.blocks[a].frequency)
        });
        let cost = function.blocks[dispatch].edges.len();
        for handler in handlers.into_iter().take(budget / cost) {
            budget -= cost;
            replace_jump(function, handler, dispatch);
            // Handlers often meet in a block that steps the program counter before the dispatch.
            if is_dispatch(&function.blocks[handler]) {
                pending.push(handler);
            }
        }
    }
    budget < MOST_NEW_EDGES
}

/// Replaces the jump that ends `from` by a copy of its target `to`.
fn replace_jump<I: Instruction>(function: &mut Function<I>, from: Block, to: Block) {
    let copy = function.blocks[to].clone();
    let block = &mut function.blocks[from];
    block.instructions.pop();
    block.instructions.extend(copy.instructions);
    block.edges = copy.edges;
    function.blocks[to].frequency = (copy.frequency - block.frequency).max(f32::MIN_POSITIVE);
}
