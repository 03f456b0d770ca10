//! Memory SSA (Novillo, "Memory SSA: A Unified Approach for Sparsely Representing Memory Operations",
//! 2007). All of memory is one variable, each write defines a new version of it, and versions that
//! meet at a join get a phi.
//!
//! That says too much: most writes leave a given location alone. So a query walks back from a version,
//! past those writes and through the phis that only they lead to. Each walk has a budget, and to stop
//! early is merely to miss.

use altitude_base::graph::{Dominators, FlowGraph};
use altitude_base::{IdVec, Intrinsic, Scalar, Type, define_id};
use altitude_ssa::{Block, Def, Function, Op, Value};
use rustc_hash::FxHashMap;
use std::sync::Arc;

use super::op;
use crate::alias::calls::Action;
use crate::alias::{Aliases, Location, Touch, plain_access, writes};

/// How many versions one query looks at.
const MOST_STEPS: usize = 400;
/// The result of a longer walk than this is kept, so that the next for its location can end there.
const WORTH_KEEPING: usize = 24;
/// How far along the phis of a join one is looked for.
const MOST_PHIS: usize = 32;

define_id! {
    /// A state of all memory.
    pub(crate) struct Version = "memory";
}

/// What makes a [`Version`].
#[derive(Clone, Copy)]
pub(crate) enum Definition {
    /// The caller.
    Entry,
    /// The versions at the ends of the predecessors of this block.
    Phi(Block),
    /// This instruction, which changes that version.
    Write(Value, Version),
}

pub(crate) struct MemorySsa {
    graph: Arc<FlowGraph<Block>>,
    dominators: Arc<Dominators<Block>>,
    definitions: IdVec<Version, Definition>,
    /// What each write touches, once that has been asked.
    touches: IdVec<Version, Option<Touch>>,
    starts: IdVec<Block, Version>,
    ends: IdVec<Block, Version>,
    /// The version that each write defines.
    versions: IdVec<Value, Option<Version>>,
    /// For some locations, the start and the end of the last long walk.
    shortcuts: FxHashMap<Location, (Version, Version)>,
    /// The number of the last query that has got to each version.
    visited: IdVec<Version, u32>,
    queries: u32,
    pending: Vec<Version>,
}

impl MemorySsa {
    /// The form of `function`, which has no unreachable block. A loop's header always has a phi.
    pub(crate) fn new(function: &Function) -> Self {
        let graph = function.graph();
        let mut definitions = IdVec::<Version, _>::new();
        let entry = definitions.push(Definition::Entry);
        let [mut starts, mut ends] = [(); 2].map(|()| IdVec::filled(entry, graph.node_count()));
        let mut versions = IdVec::filled(None, function.value_count());
        for &block in graph.reverse_postorder() {
            let sources = graph.predecessors(block);
            let mut now = sources.first().map_or(entry, |&first| ends[first]);
            if sources.iter().any(|&from| graph.retreats(from, block) || ends[from] != now) {
                now = definitions.push(Definition::Phi(block));
            }
            starts[block] = now;
            for &inst in function.insts(block) {
                if op(function, inst).writes_memory() {
                    now = definitions.push(Definition::Write(inst, now));
                    versions[inst] = Some(now);
                }
            }
            ends[block] = now;
        }
        Self {
            graph,
            dominators: function.dominators(),
            touches: IdVec::filled(None, definitions.len()),
            visited: IdVec::filled(0, definitions.len()),
            definitions,
            starts,
            ends,
            versions,
            shortcuts: FxHashMap::default(),
            queries: 0,
            pending: Vec::new(),
        }
    }

    pub(crate) fn definition(&self, version: Version) -> Definition {
        self.definitions[version]
    }

    pub(crate) fn at_start(&self, block: Block) -> Version {
        self.starts[block]
    }

    pub(crate) fn at_end(&self, block: Block) -> Version {
        self.ends[block]
    }

    /// The version that `inst` defines, if it is a write. Its operands may have been replaced by equal ones.
    pub(crate) fn defined_by(&mut self, inst: Value) -> Option<Version> {
        let version = (*self.versions.get(inst)?)?;
        self.touches[version] = None;
        Some(version)
    }

    /// The earliest version that can be found, since which `location` has not changed up to `start`.
    pub(crate) fn clobber(
        &mut self,
        function: &Function,
        aliases: &Aliases<'_>,
        location: &Location,
        start: Version,
    ) -> Version {
        if aliases.is_constant(function, location) {
            return self.starts[function.entry()];
        }
        let is_phi_of = |value, join| {
            matches!(function.def(value), Def::Phi(_))
                && function.phis(join).iter().take(MOST_PHIS).any(|&phi| phi == value)
        };
        let shortcut = self.shortcuts.get(location).copied();
        let (mut version, mut budget) = (start, MOST_STEPS);
        self.queries += 1;
        while budget > 0 {
            if let Some((_, end)) = shortcut.filter(|&(from, _)| from == version) {
                (version, budget) = (end, 0);
                break;
            }
            let before = match self.definitions[version] {
                Definition::Entry => break,
                Definition::Write(_, before) => before,
                // Above that join, the address has no meaning until it is translated.
                Definition::Phi(join)
                    if location.operands().any(|operand| is_phi_of(operand, join)) =>
                {
                    break;
                }
                Definition::Phi(join) => {
                    self.ends[self.dominators.immediate(join).expect("the entry is no join")]
                }
            };
            if !self.is_unchanged(function, aliases, location, (before, version), &mut budget) {
                break;
            }
            version = before;
        }
        if MOST_STEPS - budget > WORTH_KEEPING {
            self.shortcuts.insert(*location, (start, version));
        }
        version
    }

    /// Whether `location` is the same in `late` as in `early`, which all paths to `late` go through.
    fn is_unchanged(
        &mut self,
        function: &Function,
        aliases: &Aliases<'_>,
        location: &Location,
        (early, late): (Version, Version),
        budget: &mut usize,
    ) -> bool {
        self.pending.clear();
        self.pending.push(late);
        while let Some(version) = self.pending.pop() {
            if version == early
                || std::mem::replace(&mut self.visited[version], self.queries) == self.queries
            {
                continue;
            }
            match self.definitions[version] {
                Definition::Write(inst, before) if *budget > 0 => {
                    let op = op(function, inst);
                    let touch = self.touches[version]
                        .get_or_insert_with(|| writes(function, op).unwrap_or(Touch::Shared));
                    if aliases.may_touch(function, (op, Action::Write, touch), location) {
                        return false;
                    }
                    self.pending.push(before);
                    *budget -= 1;
                }
                Definition::Phi(join) if *budget >= self.graph.predecessors(join).len() => {
                    let sources = self.graph.predecessors(join);
                    self.pending.extend(sources.iter().map(|&from| self.ends[from]));
                    *budget -= sources.len();
                }
                _ => return false,
            }
        }
        true
    }

    /// What the write that defines `version` left in `location`, if it wrote exactly that.
    pub(crate) fn stored(
        &self,
        function: &mut Function,
        version: Version,
        location: &Location,
        ty: Type,
    ) -> Option<Value> {
        let Definition::Write(inst, _) = self.definitions[version] else { return None };
        let Touch::At(written) = self.touches[version].as_ref()? else { return None };
        match *op(function, inst) {
            _ if !written.covers(location) => None,
            ref store @ Op::Store(_, _, value) => (location.covers(written)
                && plain_access(function, store).is_some())
            .then_some(value),
            Op::Intrinsic(ref what, _) if **what == Intrinsic::ZeroBytes && !ty.is_vector() => {
                Some(function.constant(Scalar::zero(ty)))
            }
            _ => None,
        }
    }
}
