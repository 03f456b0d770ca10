//! Which accesses may be joined into one, and which should not be.

use altitude_ssa::{Block, Function, Op, Value};
use rustc_hash::FxHashMap;

use super::VECTOR_BITS;
use crate::alias::{Aliases, Location, Touch, plain_access, reads, writes};
use crate::support::op;

/// A store is taken to have reached the cache after this many other instructions.
const STORE_LATENCY: usize = 128;
/// How many blocks are searched for the stores that precede a load.
const MOST_BLOCKS: usize = 8;

/// The block of a seed, as it is before the seed is packed.
pub(super) struct Memory<'a> {
    aliases: &'a Aliases<'a>,
    block: Block,
    seed: &'a [Value],
    positions: FxHashMap<Value, usize>,
}

impl<'a> Memory<'a> {
    pub(super) fn new(
        function: &Function,
        aliases: &'a Aliases<'a>,
        block: Block,
        seed: &'a [Value],
    ) -> Self {
        let positions = function.insts(block).iter().copied().zip(0..).collect();
        Self { aliases, block, seed, positions }
    }

    pub(super) fn is_in_block(&self, value: Value) -> bool {
        self.positions.contains_key(&value)
    }

    /// The last store of the seed, if the others can wait for it.
    pub(super) fn sink_stores(&self, function: &Function) -> Option<Value> {
        self.sink(function, self.seed, |other| [writes(function, other), reads(function, other)])
    }

    /// The last of `loads`, if one vector load in its place can do for them all, and is fast.
    pub(super) fn join_loads(&self, function: &Function, loads: &[Value]) -> Option<Value> {
        let (first, ty) = plain_access(function, op(function, loads[0]))?;
        let are_adjacent = loads.iter().zip(0..).all(|(&load, lane)| {
            plain_access(function, op(function, load))
                .is_some_and(|(at, _)| first.distance_to(&at) == Some((lane * ty.size()).into()))
        });
        let last = self.sink(function, loads, |other| [writes(function, other), None])?;
        let Op::Load(_, _, at) = *op(function, loads[0]) else { return None };
        let whole = Location::of(function, at, Some((VECTOR_BITS / 8).into()));
        (are_adjacent && !self.would_stall(function, last, &whole)).then_some(last)
    }

    /// The last of `accesses`, unless one of them would have to pass something that `conflicts` with it.
    fn sink(
        &self,
        function: &Function,
        accesses: &[Value],
        conflicts: impl Fn(&Op<Value>) -> [Option<Touch>; 2],
    ) -> Option<Value> {
        let last = *accesses.iter().max_by_key(|&access| self.positions[access])?;
        for access in accesses.iter().filter(|&&access| access != last) {
            let (location, _) = plain_access(function, op(function, *access))?;
            let passed = self.positions[access] + 1..self.positions[&last];
            let is_obstacle = |&other: &Value| {
                let other = op(function, other);
                // A call may never return, and whatever else has an effect may be seen.
                (other.has_effect() && plain_access(function, other).is_none())
                    || conflicts(other)
                        .iter()
                        .flatten()
                        .any(|touch| self.aliases.may_overlap(function, touch, &location))
            };
            if function.insts(self.block)[passed].iter().any(is_obstacle) {
                return None;
            }
        }
        Some(last)
    }

    /// Whether a load of `whole` in the place of `load` is likely to need a recent store that is not
    /// of just those bytes. A processor cannot forward that, and waits for it to reach the cache.
    fn would_stall(&self, function: &Function, load: Value, whole: &Location) -> bool {
        // A local aggregate, or a copy of an argument, has seldom been there for long.
        if self.aliases.is_in_frame(function, whole.object()) {
            return true;
        }
        let root = |location: &Location| self.aliases.root(function, location.object());
        self.recent(function, load).into_iter().any(|inst| {
            let store @ Op::Store(..) = op(function, inst) else { return false };
            let Some((mut location, ty)) = plain_access(function, store) else { return false };
            let is_packed = self.seed.contains(&inst);
            if is_packed
                && let Some((first, _)) = plain_access(function, op(function, self.seed[0]))
            {
                location = first;
            }
            let is_misaligned = |distance: i64| distance % i64::from(VECTOR_BITS / 8) != 0;
            root(&location) == root(whole)
                && if is_packed || ty.is_vector() {
                    location.distance_to(whole).is_some_and(is_misaligned)
                } else {
                    self.aliases.may_overlap(function, &Touch::At(location), whole)
                }
        })
    }

    /// The instructions that may have run shortly before `inst`, in an earlier iteration too.
    fn recent(&self, function: &Function, inst: Value) -> Vec<Value> {
        let before = &function.insts(self.block)[..self.positions[&inst]];
        let mut recent: Vec<_> = before.iter().rev().take(STORE_LATENCY).copied().collect();
        let graph = function.graph();
        let mut blocks: Vec<_> =
            graph.predecessors(self.block).iter().take(MOST_BLOCKS).copied().collect();
        for next in 0..MOST_BLOCKS {
            let Some(&block) = blocks.get(next) else { break };
            recent.extend(function.insts(block).iter().rev().take(STORE_LATENCY));
            for &from in graph.predecessors(block).iter().take(MOST_BLOCKS) {
                if !blocks.contains(&from) {
                    blocks.push(from);
                }
            }
        }
        recent
    }
}
