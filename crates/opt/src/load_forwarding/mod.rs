//! Load forwarding: a load gives what the last store there put, or what an earlier load found.
//!
//! [Memory SSA](crate::support::memory_ssa) traces each load to the version since which its bytes have
//! not changed. Two loads of the same bytes from the same version are equal. If the version is a phi,
//! the load may become one too.

mod joins;

use std::collections::hash_map::Entry;

use altitude_base::Type;
use altitude_ssa::{Block, Function, Replacements, Value};
use rustc_hash::FxHashMap;

use crate::Context;
use crate::alias::{Aliases, Location, plain_access};
use crate::sroa::reinterpreted;
use crate::support::memory_ssa::{MemorySsa, Version};
use crate::support::{op, refresh, set_op};

/// What some bytes hold in a version of memory, read as a type.
type Content = (Location, Type, Version);

/// A load that no one instruction before it has the result of.
#[derive(Clone, Copy)]
struct Load {
    inst: Value,
    block: Block,
    source: Version,
    /// The position of the one before it that has the same content.
    twin: Option<usize>,
}

/// Such loads, in preorder of the dominator tree.
#[derive(Default)]
struct Loads {
    all: Vec<Load>,
    /// The position of the last for each content. If any dominates the current block, it is that one.
    last: FxHashMap<Content, usize>,
}

/// Replaces the loads whose result is in a value already.
pub fn forward_loads(function: &mut Function, context: &Context<'_>) {
    function.prune();
    let (dominators, aliases) = (function.dominators(), Aliases::new(function, context));
    let (mut memory, mut loads) = (MemorySsa::new(function), Loads::default());
    let mut replacements = Replacements::new();

    for &block in dominators.preorder() {
        let mut now = memory.at_start(block);
        for position in 0..function.insts(block).len() {
            let inst = function.insts(block)[position];
            refresh(function, inst, &mut replacements);
            if let Some(next) = memory.defined_by(inst) {
                now = next;
            } else if let Some((location, ty)) = plain_access(function, op(function, inst)) {
                let source = memory.clobber(function, &aliases, &location, now);
                let known = memory.stored(function, source, &location, ty).or_else(|| {
                    let last = loads.last.entry((location, ty, source));
                    let twin =
                        if let Entry::Occupied(last) = &last { Some(*last.get()) } else { None };
                    let earlier = twin.map(|twin| loads.all[twin]);
                    let earlier = earlier.filter(|load| dominators.dominates(load.block, block));
                    if earlier.is_none() {
                        last.insert_entry(loads.all.len());
                        loads.all.push(Load { inst, block, source, twin });
                    }
                    earlier.map(|load| load.inst)
                });
                let Some(value) = known else { continue };
                match reinterpreted(function, value, ty) {
                    Some(conversion) => set_op(function, inst, conversion),
                    None => replacements.insert(inst, value),
                }
            }
        }
    }
    joins::merge(function, context, &aliases, &mut memory, &loads, &mut replacements);
    function.replace(replacements);
}
