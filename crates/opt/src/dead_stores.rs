//! Dead-store removal: a store is dead if nothing can read it.

use std::ops::RangeInclusive;

use altitude_base::{Access, BitSet, Intrinsic};
use altitude_ssa::{Block, Def, Function, Op, Terminator, Value};

use crate::Context;
use crate::alias::{Aliases, Location, Touch, reads, writes};
use crate::support::op;

/// How many later writes of a block are kept in mind.
const MOST_PENDING: usize = 16;

/// Removes the writes that a later one in their block covers, and those to private memory that is
/// never read.
pub fn remove_dead_stores(function: &mut Function, context: &Context<'_>) {
    let aliases = Aliases::new(function, context);
    let mut is_read = BitSet::new(function.value_count());
    for &inst in function.blocks().flat_map(|block| function.insts(block)) {
        if let Some(Touch::At(location)) = reads(function, op(function, inst)) {
            is_read.insert(location.object());
        }
    }
    // What a `restrict` parameter points to outlives the call.
    let is_unobserved = |location: &Location| {
        let outlives = *function.def(location.object()) == Def::Param
            && !aliases.is_in_frame(function, location.object());
        !is_read.contains(location.object())
            && aliases.is_private(function, location.object())
            && !outlives
    };

    let mut dead = BitSet::new(function.value_count());
    let mut missed_by_block = Vec::new();
    for block in function.blocks() {
        // The later writes, each with its position in the block.
        let mut covered = Vec::<(Location, usize)>::new();
        // For each store that is missed only in this block, the positions at which it is.
        let mut missed = Vec::new();
        // Up to the last read before a return, nothing will look at the frame again.
        let mut frame_is_dead = matches!(function.terminator(block), Terminator::Return(_));
        for (position, &inst) in function.insts(block).iter().enumerate().rev() {
            let op = op(function, inst);
            if let Some(Touch::At(location)) = writes(function, op).filter(|_| is_removable(op)) {
                let dies = frame_is_dead && aliases.is_in_frame(function, location.object());
                let cover = covered.iter().rfind(|(later, _)| later.covers(&location));
                let end = cover.map(|&(_, end)| end).or(dies.then(|| function.insts(block).len()));
                if end.is_some() || is_unobserved(&location) {
                    missed.extend(end.map(|end| (inst, position..=end)));
                    context.remark(function.span(inst), "removed a store that nothing reads");
                    dead.insert(inst);
                    continue;
                }
                if covered.len() < MOST_PENDING {
                    covered.push((location, position));
                }
            }
            if let Some(touch) = reads(function, op) {
                // A call may leave by `longjmp`, and then the caller sees what its arguments point to.
                let is_callers = |later: &Location| {
                    matches!(touch, Touch::Shared) && *function.def(later.object()) == Def::Param
                };
                covered.retain(|(later, _)| {
                    !aliases.may_overlap(function, &touch, later) && !is_callers(later)
                });
                frame_is_dead = false;
            }
        }
        if function.debug().is_some() {
            missed_by_block.push((block, missed));
        }
    }
    missed_by_block.iter().for_each(|(block, missed)| tell_debugger(function, *block, missed));
    function.retain(|value| !dead.contains(value));
}

/// Says where in `block` the stores are `missed`, which are listed from the last to the first.
fn tell_debugger(function: &mut Function, block: Block, missed: &[(Value, RangeInclusive<usize>)]) {
    let steps = Vec::from_iter(function.steps(block));
    let mut missed = missed.iter().rev().peekable();
    while let Some((store, positions)) = missed.next() {
        // Stretches that overlap are told as one, so that no step is looked at twice.
        let (mut stores, mut end) = (vec![*store], *positions.end());
        while let Some((store, more)) = missed.next_if(|(_, more)| *more.start() <= end) {
            stores.push(*store);
            end = end.max(*more.end());
        }
        function.put_off_stores(&stores, &steps[*positions.start()..=end]);
    }
}

fn is_removable<V>(op: &Op<V>) -> bool {
    match op {
        Op::Store(access, ..) => *access == Access::Plain,
        Op::Intrinsic(what, _) => matches!(**what, Intrinsic::CopyBytes | Intrinsic::ZeroBytes),
        _ => false,
    }
}
