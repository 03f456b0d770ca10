//! The order of the blocks in memory.

mod chains;
mod dispatch;
mod jumps;

use altitude_base::graph::Graph;
use altitude_base::graph::frequency::COLD;
use altitude_base::graph::nest::Nest;
use altitude_base::{BitSet, Id, IdVec};

use crate::{Block, Edge, Function, Instruction};

/// A loop is worth the padding that aligns it if its header runs this often in one call.
const HOT_LOOP: f32 = 2.0;

/// A block outside all cycles that runs in this part of the calls is not cold, even if it lies
/// behind many edges that each are, as the code after a loop with a hundred exits does.
const MOST_CALLS: f32 = 0.5;

/// Renumbers the blocks of an allocated function into the order in which to emit them.
///
/// The entry stays first, hot edges fall through, the blocks of a loop stay together, and cold
/// blocks go last. Blocks that only jump are bypassed, a small many-way jump in a loop is copied to
/// the blocks that jump to it, and hot innermost loops are marked to be aligned. The edges of each
/// block keep their positions: dropping a jump to the next block is left to the encoder.
pub fn lay_out_blocks<I: Instruction>(function: &mut Function<I>) {
    if function.blocks.is_empty() {
        return;
    }
    jumps::bypass(function);
    remove_unreachable_blocks(function);

    let nest = Nest::of(function);
    let warm = warm_blocks(function, &nest);
    let mut order = chains::order(function, &nest, |block| warm.contains(block));
    align_loops(function, &nest, &order);
    order.extend(chains::order(function, &nest, |block| !warm.contains(block)));

    // The copies join every handler to every other, so the order is taken from the graph before.
    if dispatch::duplicate(function, &nest, &warm, &mut order) {
        let reached = reachable(function);
        order.retain(|&block| reached.contains(block));
    }
    renumber(function, &order);
}

/// Removes the blocks that no path from the entry leads to. The rest keep their order.
pub fn remove_unreachable_blocks<I>(function: &mut Function<I>) {
    if function.blocks.is_empty() {
        return;
    }
    let reached = reachable(function);
    let kept: Vec<_> = function.blocks().filter(|&block| reached.contains(block)).collect();
    if kept.len() < function.blocks.len() {
        renumber(function, &kept);
    }
}

fn reachable<I>(function: &Function<I>) -> BitSet<Block> {
    let (mut reached, mut pending) = (BitSet::new(function.blocks.len()), vec![function.entry()]);
    reached.insert(function.entry());
    while let Some(block) = pending.pop() {
        pending.extend(function.successors(block).filter(|&next| reached.insert(next)));
    }
    reached
}

/// The blocks that can be reached without taking a cold edge.
fn warm_blocks<I>(function: &Function<I>, nest: &Nest<Block>) -> BitSet<Block> {
    let mut pending = vec![function.entry()];
    pending.extend(function.blocks().filter(|&block| {
        !nest.is_in_cycle(block) && function.blocks[block].frequency >= MOST_CALLS
    }));
    let mut warm = BitSet::new(function.blocks.len());
    while let Some(block) = pending.pop() {
        if warm.insert(block) {
            let edges = &function.blocks[block].edges;
            let heaviest = edges.iter().map(Edge::positive_weight).fold(0.0, f64::max);
            let is_warm = |edge: &&Edge| edge.positive_weight() >= heaviest * f64::from(COLD);
            pending.extend(edges.iter().filter(is_warm).map(Edge::target));
        }
    }
    warm
}

/// Marks the top block of each hot innermost loop among the `warm` blocks, which are in order.
fn align_loops<I>(function: &mut Function<I>, nest: &Nest<Block>, warm: &[Block]) {
    let forest = &nest.forest;
    let mut unaligned = BitSet::full(forest.loops().len());
    for outer in warm.iter().filter_map(|&block| forest.parent(nest.headed_by(block)?)) {
        unaligned.remove(outer);
    }
    for &block in warm {
        if let Some(id) = forest.innermost(block)
            && unaligned.contains(id)
        {
            unaligned.remove(id);
            let is_hot = function.blocks[forest.header(id)].frequency >= HOT_LOOP;
            function.blocks[block].is_aligned = is_hot;
        }
    }
}

/// Keeps only the blocks in `order`, which has all that their edges lead to.
fn renumber<I>(function: &mut Function<I>, order: &[Block]) {
    let mut numbers = IdVec::<Block, _>::filled(None, function.blocks.len());
    for (position, &block) in order.iter().enumerate() {
        numbers[block] = Some(Block::new(position));
    }
    let mut old: IdVec<Block, _> =
        std::mem::take(&mut function.blocks).into_iter().map(Some).collect();
    for &block in order {
        let mut block = old[block].take().expect("the order has each block once");
        for edge in &mut block.edges {
            edge.target = numbers[edge.target].expect("a block that is kept leads to such only");
        }
        function.blocks.push(block);
    }
}
