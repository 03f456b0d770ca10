//! Shrink-wrapping (Chow, "Minimizing Register Usage Penalty at Procedure Calls", 1988): the frame is
//! set up only on the paths that need it, so that an early return saves and restores nothing.
//!
//! The *frameless region* is the blocks on the paths from the entry to a return that make no call and
//! touch no slot. Each edge out of it gets a prologue. A short way to the return that the rest of the
//! function shares is copied, so that a block either always has a frame or never.
//!
//! The allocator has put what outlives a call in callee-saved registers from the very start. In the
//! region those are [renamed](renaming) to registers that need no saving.

mod renaming;

use altitude_base::graph::Graph;
use altitude_base::{BitSet, Span};
use altitude_rtl::{Block, Edge, Function, Instruction as _, Physical, RegisterSet};

use self::renaming::{Liveness, Renaming};
use super::debug::Observer;
use super::instruction::{Base, Instruction, Operand};
use super::opcodes::{Opcode, Size};
use super::registers::{CALLEE_SAVED, GENERAL, RSP};
use super::{PAGE, Routine};

/// The most prologues in one function.
const MOST_PROLOGUES: usize = 6;
/// The most instructions in a block that is copied.
const LONGEST_COPY: usize = 8;
/// How often the region is made smaller, for want of a register to rename to.
const MOST_ATTEMPTS: usize = 3;

/// Has `routine` set up its frame as late as it can. `registers` are the general ones that it may use.
pub(super) fn shrink_wrap(
    routine: &mut Routine,
    registers: &[Physical],
    observer: Option<&mut Observer>,
) {
    let Routine { function, frame, pool, .. } = routine;
    // The prologue of a large frame needs a register of its own.
    let slots = function.slots().values().map(|slot| slot.size());
    let is_small = slots.fold(frame.outgoing, u64::saturating_add) < PAGE / 4;
    let is_plain = pool.labels.is_empty() && pool.assemblies.is_empty();
    if !is_small || !is_plain || frame.has_frame_pointer() {
        return;
    }
    let (mut unrenamed, mut liveness) = (RegisterSet::EMPTY, None);
    for _ in 0..MOST_ATTEMPTS {
        let Some(region) = Region::find(function, unrenamed) else { return };
        let liveness = liveness.get_or_insert_with(|| Liveness::of(function));
        match Renaming::find(function, liveness, &region.blocks, registers) {
            Ok(renaming) => return region.wrap(function, liveness, &renaming, observer),
            Err(left_over) => unrenamed = unrenamed | left_over,
        }
    }
}

/// The blocks that run without a frame.
struct Region {
    blocks: Vec<Block>,
    /// The blocks that run with one. Some short ones may be in the region too.
    framed: BitSet<Block>,
    /// The blocks outside the region that it has edges to.
    exits: Vec<Block>,
}

impl Region {
    /// The region of `function`, if it has a useful one. Beyond the entry, it mentions no register
    /// that must stay `unrenamed`.
    fn find(function: &Function<Instruction>, unrenamed: RegisterSet) -> Option<Self> {
        let (entry, count) = (function.entry(), function.blocks().len());
        let code = |block| function.block(block).instructions();
        let mentions =
            |block, set| code(block).iter().any(|one| one.physical() & set != RegisterSet::EMPTY);
        let needs_frame = |block| {
            code(block).iter().any(needs_frame)
                || (block != entry && unrenamed != RegisterSet::EMPTY && mentions(block, unrenamed))
        };
        if needs_frame(entry) {
            return None;
        }
        let needy = Vec::from_iter(function.blocks().filter(|&block| needs_frame(block)));
        if needy.is_empty() && !function.blocks().any(|block| mentions(block, CALLEE_SAVED)) {
            return None;
        }
        let framed = reachable(count, needy, |block| function.successors(block));

        let is_short = |block| code(block).len() <= LONGEST_COPY && !needs_frame(block);
        let can_be_copied = |block| match function.block(block).edges() {
            [] => is_short(block),
            [edge] => {
                let last = edge.target();
                is_short(block) && function.block(last).edges().is_empty() && is_short(last)
            }
            _ => false,
        };
        let is_open = |&block: &Block| !framed.contains(block) || can_be_copied(block);
        let open =
            reachable(count, vec![entry], |block| function.successors(block).filter(is_open));

        // Where all paths come to need the frame, one prologue is better than several.
        let mut edges = Vec::new();
        open.iter().for_each(|from| edges.extend(function.successors(from).map(|to| (to, from))));
        let sources = altitude_base::graph::Lists::<Block, _>::group(count, edges.iter().copied());
        let returns = |&block: &Block| code(block).last().is_some_and(Instruction::leaves);
        let returning = open.iter().filter(returns).collect();
        let inside = reachable(count, returning, |block| sources[block].iter().copied());

        let mut exits: Vec<_> = (edges.iter())
            .filter(|&&(to, from)| inside.contains(from) && !inside.contains(to))
            .map(|&(to, _)| to)
            .collect();
        exits.sort_unstable();
        exits.dedup();
        let framed = reachable(count, exits.clone(), |block| function.successors(block));
        (inside.contains(entry) && exits.len() <= MOST_PROLOGUES).then(|| Self {
            blocks: inside.iter().collect(),
            framed,
            exits,
        })
    }

    fn wrap(
        &self,
        function: &mut Function<Instruction>,
        liveness: &Liveness,
        renaming: &Renaming,
        mut observer: Option<&mut Observer>,
    ) {
        // What an edge from the region leads to in the place of each block.
        let mut counterparts: altitude_base::IdVec<Block, _> = function.blocks().collect();
        for &block in self.blocks.iter().filter(|&&block| self.framed.contains(block)) {
            counterparts[block] = function.add_block();
            *function.block_mut(counterparts[block]) = function.block(block).clone();
        }
        for &exit in &self.exits {
            counterparts[exit] =
                add_prologue(function, exit, renaming.undone(liveness.at_start(exit)));
        }
        for &block in &self.blocks {
            let own = function.block_mut(counterparts[block]);
            let live = liveness.after(own.edges());
            renaming.apply(own.instructions_mut(), live, observer.as_deref_mut());
            let redirect =
                |edge: &Edge| Edge::to(counterparts[edge.target()]).with_weight(edge.weight());
            own.set_edges(own.edges().iter().map(redirect).collect());
        }
    }
}

/// A new block that sets up the frame, makes the `copies`, and goes on to `next`.
fn add_prologue(
    function: &mut Function<Instruction>,
    next: Block,
    copies: impl Iterator<Item = (Physical, Physical)>,
) -> Block {
    // It runs once in a call at most, even if `next` heads a loop.
    let frequency =
        function.block(next).frequency().min(function.block(function.entry()).frequency());
    let block = function.add_block();
    let own = function.block_mut(block);
    own.set_frequency(frequency);
    own.set_edges(vec![Edge::to(next)]);
    let code = own.instructions_mut();
    code.push(Instruction::new(Opcode::Prologue, Size::Quad, (), Span::NONE));
    code.extend(
        copies.map(|(to, from)| Instruction::copy(GENERAL, to.into(), from.into(), Span::NONE)),
    );
    code.push(Instruction::jump(Span::NONE));
    block
}

fn needs_frame(instruction: &Instruction) -> bool {
    instruction.clobbers() != RegisterSet::EMPTY
        || instruction.operands.contains(&Operand::from(RSP))
        || instruction.bases().any(Base::is_in_frame)
}

/// The blocks, of `count`, that `next` leads to from those that are `pending`.
pub(super) fn reachable<I: Iterator<Item = Block>>(
    count: usize,
    mut pending: Vec<Block>,
    next: impl Fn(Block) -> I,
) -> BitSet<Block> {
    let mut reached = BitSet::new(count);
    while let Some(block) = pending.pop() {
        if reached.insert(block) {
            pending.extend(next(block));
        }
    }
    reached
}
