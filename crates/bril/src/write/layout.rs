//! The order of the blocks.
//!
//! `br` names both its targets, so only a `jmp` and a `ret` without a value can be saved. Blocks
//! are chained along their jumps, the most frequent first (Pettis and Hansen, 1990). A jump that
//! is left over gives way to a copy of its target, if that is short. The most frequent `ret` goes
//! last, where it need not be written.

use altitude_base::graph::FlowGraph;
use altitude_base::{BitSet, Id, IdVec};

use super::code::{BasicBlock, Block, Code, Exit};
use super::frequency::Frequencies;

/// The most instructions that are copied to save one jump.
const LONGEST_COPY: usize = 16;

/// A function, and its reachable blocks in the order in which they are written.
pub(super) struct Listing {
    pub(super) code: Code,
    pub(super) order: Vec<Block>,
}

pub(super) fn arrange(mut code: Code, frequencies: &Frequencies) -> Listing {
    bypass_empty_blocks(&mut code);
    let graph = FlowGraph::new(&code);
    let mut blocks = graph.reverse_postorder().to_vec();
    blocks.sort_by(|&a, &b| frequencies.of(b).total_cmp(&frequencies.of(a)));
    let mut chains = chains(&code, &blocks);
    for chain in &chains {
        copy_target(&mut code, chain[chain.len() - 1]);
    }

    let end = |chain: &[Block]| chain[chain.len() - 1];
    let returning = (1..chains.len())
        .filter(|&position| code.blocks[end(&chains[position])].exit == Exit::Return(None));
    // A `ret` that was copied took the place of a jump, so it is as good a one to save as any.
    let runs = |position: usize| frequencies.of(end(&chains[position]));
    if let Some(last) = returning.max_by(|&a, &b| runs(a).total_cmp(&runs(b))) {
        chains[last..].rotate_left(1);
    }
    let graph = FlowGraph::new(&code);
    let order = chains.into_iter().flatten().filter(|&block| graph.is_reachable(block)).collect();
    Listing { code, order }
}

/// Sends each edge past the blocks that only jump.
fn bypass_empty_blocks(code: &mut Code) {
    let graph = FlowGraph::new(&*code);
    let mut destination: IdVec<Block, Block> = code.blocks.ids().collect();
    for &block in graph.reverse_postorder().iter().rev() {
        if let ([], Exit::Jump(to)) = (&*code.blocks[block].instructions, code.blocks[block].exit) {
            destination[block] = destination[to];
        }
    }
    for block in code.blocks.values_mut() {
        block.exit.targets_mut().iter_mut().for_each(|target| *target = destination[*target]);
    }
}

/// Runs of blocks that each jump to the next, the entry's first. Earlier `blocks` are linked first.
fn chains(code: &Code, blocks: &[Block]) -> Vec<Vec<Block>> {
    let mut next = IdVec::filled(None, code.blocks.len());
    let mut follows = BitSet::new(code.blocks.len());
    // For the first and the last block of a chain, the one at its other end.
    let mut other_end: IdVec<Block, Block> = code.blocks.ids().collect();
    for &from in blocks {
        if let Exit::Jump(to) = code.blocks[from].exit
            && other_end[from] != to
            && follows.insert(to)
        {
            next[from] = Some(to);
            let (first, last) = (other_end[from], other_end[to]);
            (other_end[first], other_end[last]) = (last, first);
        }
    }
    let mut firsts: Vec<_> =
        blocks.iter().copied().filter(|&block| !follows.contains(block)).collect();
    firsts.sort_unstable_by_key(|block| block.index());
    let chain = |first| std::iter::successors(Some(first), |&block| next[block]).collect();
    firsts.into_iter().map(chain).collect()
}

/// Replaces the jump that ends `block` by all that it leads to up to a `br` or `ret`, if short.
fn copy_target(code: &mut Code, block: Block) {
    let (mut copy, mut last) = (Vec::new(), block);
    for _ in 0..LONGEST_COPY {
        let BasicBlock { exit, exit_span, .. } = code.blocks[last];
        let Exit::Jump(next) = exit else {
            let block = &mut code.blocks[block];
            block.instructions.append(&mut copy);
            (block.exit, block.exit_span) = (exit, exit_span);
            return;
        };
        let target = &code.blocks[next];
        if copy.len() + target.instructions.len() > LONGEST_COPY {
            return;
        }
        copy.extend_from_slice(&target.instructions);
        last = next;
    }
}
