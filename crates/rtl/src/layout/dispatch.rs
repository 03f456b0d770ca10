//! Tail duplication of an interpreter's dispatch.
//!
//! With a copy of its own, a handler saves a jump, and the processor predicts the next handler
//! from this one. If a test of the range comes before the table, that is copied too.

use altitude_base::graph::nest::Nest;
use altitude_base::{BitSet, IdVec};

use super::jumps::jump_target;
use crate::{Block, Function, Instruction};

/// The longest block that is copied: enough to fetch, decode, index a table and jump.
const MOST_INSTRUCTIONS: usize = 8;

/// How many edges the copies may add to a function. Their number is the square of that of the
/// handlers, and this is enough for all 256 of a byte code.
const MOST_NEW_EDGES: usize = 256 * 256;

/// Copies small many-way jumps in cycles to the `warm` blocks that jump to them, the hottest first.
/// Tells whether it copied any, and adds the new blocks to `order`.
pub(super) fn duplicate<I: Instruction>(
    function: &mut Function<I>,
    nest: &Nest<Block>,
    warm: &BitSet<Block>,
    order: &mut Vec<Block>,
) -> bool {
    let mut pending: Vec<_> = (function.blocks())
        .filter(|&block| nest.is_in_cycle(block) && table_of(function, block).is_some())
        .collect();
    pending.sort_by(|&a, &b| function.blocks[a].frequency.total_cmp(&function.blocks[b].frequency));

    let mut budget = MOST_NEW_EDGES;
    let mut followers = IdVec::filled(None, function.blocks.len());
    while let Some(dispatch) = pending.pop() {
        let Some(table) = table_of(function, dispatch) else { continue };
        let mut handlers: Vec<_> = (nest.graph.predecessors(dispatch).iter().copied())
            .filter(|&block| nest.is_in_cycle(block) && warm.contains(block))
            .filter(|&block| jump_target(&function.blocks[block]) == Some(dispatch))
            .collect();
        handlers.sort_by(|&a, &b| {
            function.blocks[b].frequency.total_cmp(&function.blocks[a].frequency)
        });
        let cost = function.blocks[table].edges.len();
        for handler in handlers.into_iter().take(budget / cost) {
            budget -= cost;
            replace_jump(function, handler, dispatch);
            if table != dispatch {
                followers[handler] = Some(copy_successor(function, handler, table));
            }
            // Handlers often meet in a block that steps the program counter before the dispatch.
            pending.push(handler);
        }
    }
    *order = order.iter().flat_map(|&block| [Some(block), followers[block]]).flatten().collect();
    budget < MOST_NEW_EDGES
}

/// The block with the many-way jump, if `block` is a short dispatch: itself, or one that it branches to.
fn table_of<I>(function: &Function<I>, block: Block) -> Option<Block> {
    let own = &function.blocks[block];
    let is_table = |&block: &Block| {
        let table = &function.blocks[block];
        table.is_many_way() && table.instructions.len() <= MOST_INSTRUCTIONS
    };
    match &own.edges[..] {
        _ if own.instructions.len() > MOST_INSTRUCTIONS => None,
        [first, second] => [first.target, second.target].into_iter().find(is_table),
        _ => Some(block).filter(is_table),
    }
}

/// Gives `block` a copy of its `successor` for itself.
fn copy_successor<I: Instruction>(
    function: &mut Function<I>,
    block: Block,
    successor: Block,
) -> Block {
    let mut copy = function.blocks[successor].clone();
    (copy.frequency, copy.is_aligned) = (function.blocks[block].frequency, false);
    let copy = function.blocks.push(copy);
    for edge in function.blocks[block].edges.iter_mut().filter(|edge| edge.target == successor) {
        edge.target = copy;
    }
    copy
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
