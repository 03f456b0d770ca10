//! Dead-store removal: a store is dead if nothing can read it.
//!
//! It is a backward dataflow problem, like liveness, and is solved in one sweep: whatever lies round
//! a loop is taken to read everything.

use std::ops::RangeInclusive;

use altitude_base::{Access, BitSet, Id, IdVec, Intrinsic};
use altitude_ssa::{Block, Constant, Def, Function, Op, Terminator, Value};

use crate::Context;
use crate::alias::calls::{self, Action};
use crate::alias::{Aliases, Location, Origin, Touch, reads, writes};
use crate::support::op;

/// How many later writes are kept in mind…
const MOST_COVERED: usize = 16;
/// …and across how many edges.
const FURTHEST: u8 = 8;

/// Removes the writes that a later one covers on every path, and those that nothing reads before
/// their object dies.
pub fn remove_dead_stores(function: &mut Function, context: &Context<'_>) {
    let (graph, memory) = (function.graph(), Memory::new(function, context));
    let mut at_start = IdVec::<Block, _>::filled(Future::UNKNOWN, graph.node_count());
    let mut dead = Vec::new();
    for &block in graph.reverse_postorder().iter().rev() {
        let mut future = match (function.terminator(block), graph.successors(block)) {
            (Terminator::Return(_), _) => Future { covered: Vec::new(), live: 0 },
            (_, [first, others @ ..]) => others
                .iter()
                .fold(at_start[*first].before_edge(), |all, &to| all.meet(&at_start[to])),
            _ => Future::UNKNOWN,
        };
        for (position, &inst) in function.insts(block).iter().enumerate().rev() {
            let op = op(function, inst);
            if let Some(location) = removable_write(function, op) {
                let is_covered = future.covered.iter().any(|(later, _)| later.covers(&location));
                if is_covered || memory.is_never_read(&future, &location) {
                    context.remark(function.span(inst), "removed a store that nothing reads");
                    dead.push(Dead { inst, block, position, is_covered });
                    continue;
                }
                if future.covered.len() < MOST_COVERED {
                    future.covered.push((location, 0));
                }
            }
            if let Some(touch) = reads(function, op) {
                memory.read(&mut future, op, &touch);
            }
        }
        at_start[block] = future;
    }

    if !dead.is_empty() {
        let mut is_dead = BitSet::new(function.value_count());
        dead.iter().for_each(|store| _ = is_dead.insert(store.inst));
        if function.debug().is_some() {
            tell_debugger(function, &dead, &is_dead);
        }
        function.retain(|value| !is_dead.contains(value));
    }
}

/// A set of the objects of a frame. Those beyond the 63rd count as one, with the copies of arguments.
type FrameObjects = u64;

/// What holds of all the paths from some point on.
#[derive(Clone)]
struct Future {
    /// Each writes these locations before it can read them, within so many edges.
    covered: Vec<(Location, u8)>,
    /// One of them may read these.
    live: FrameObjects,
}

impl Future {
    const UNKNOWN: Self = Self { covered: Vec::new(), live: FrameObjects::MAX };

    fn before_edge(&self) -> Self {
        let near = self.covered.iter().filter(|&&(_, edges)| edges < FURTHEST);
        Self { covered: near.map(|&(later, edges)| (later, edges + 1)).collect(), live: self.live }
    }

    /// Adds the paths along another edge, after which `other` holds.
    fn meet(mut self, other: &Self) -> Self {
        self.covered.retain_mut(|(location, edges)| {
            let theirs = other.covered.iter().find(|(later, _)| later.covers(location));
            *edges = theirs.map_or(u8::MAX, |&(_, more)| (more + 1).max(*edges));
            *edges <= FURTHEST
        });
        Self { live: self.live | other.live, ..self }
    }
}

/// What is known of the objects of one function.
struct Memory<'a> {
    function: &'a Function,
    context: &'a Context<'a>,
    aliases: Aliases<'a>,
    /// The roots that the function reads anywhere.
    is_read: BitSet<Value>,
    escaped: FrameObjects,
}

impl<'a> Memory<'a> {
    fn new(function: &'a Function, context: &'a Context<'a>) -> Self {
        let (aliases, mut is_read) =
            (Aliases::new(function, context), BitSet::new(function.value_count()));
        for &inst in function.blocks().flat_map(|block| function.insts(block)) {
            if let Some(Touch::At(location)) = reads(function, op(function, inst)) {
                is_read.insert(aliases.root(function, location.object()));
            }
        }
        let mut memory = Self { function, context, aliases, is_read, escaped: 0 };
        let roots =
            function.constants().map(|(_, value)| value).chain(function.params().iter().copied());
        let escaped = roots.filter(|&root| memory.aliases.escapes(root));
        memory.escaped = escaped.fold(0, |all, root| all | memory.in_frame(root));
        memory
    }

    /// The set of just `root`, if it is in the frame.
    fn in_frame(&self, root: Value) -> FrameObjects {
        match self.function.as_constant(root) {
            Some(Constant::Slot(slot)) => 1 << slot.index().min(63),
            None if self.aliases.origin(self.function, root) == Origin::Frame => 1 << 63,
            _ => 0,
        }
    }

    fn is_never_read(&self, future: &Future, location: &Location) -> bool {
        let root = self.aliases.root(self.function, location.object());
        let (origin, object) = (self.aliases.origin(self.function, root), self.in_frame(root));
        // What a `restrict` parameter points to outlives the call.
        let outlives = *self.function.def(root) == Def::Param && origin != Origin::Frame;
        let is_only_written = self.aliases.is_confined(origin, root)
            && !self.aliases.is_given_away(root)
            && !self.is_read.contains(root);
        (object != 0 && future.live & object == 0) || (is_only_written && !outlives)
    }

    /// Takes `future` back across `op`, which reads `touch`.
    fn read(&self, future: &mut Future, op: &Op<Value>, touch: &Touch) {
        let Self { function, aliases, .. } = self;
        // A call may leave by `longjmp`, and then the caller sees what its arguments point to.
        let is_callers = |later: &Location| {
            matches!(touch, Touch::Shared)
                && *function.def(aliases.root(function, later.object())) == Def::Param
        };
        future.covered.retain(|(later, _)| {
            !is_callers(later) && !aliases.may_touch(function, (op, Action::Read, touch), later)
        });
        let object = |pointer| {
            let root = aliases.root(function, pointer);
            if aliases.origin(function, root) == Origin::Unknown {
                self.escaped
            } else {
                self.in_frame(root)
            }
        };
        future.live |= match (touch, op) {
            (Touch::At(location), _) => object(location.object()),
            (_, Op::Call(call)) => {
                let summary = calls::summary(function, self.context, op);
                calls::arguments(call, summary, Action::Read)
                    .fold(self.escaped, |all, arg| all | object(arg))
            }
            _ => self.escaped,
        };
    }
}

/// What `op` writes, if it does nothing else.
fn removable_write(function: &Function, op: &Op<Value>) -> Option<Location> {
    let is_removable = match op {
        Op::Store(access, ..) => *access == Access::Plain,
        Op::Intrinsic(what, _) => matches!(**what, Intrinsic::CopyBytes | Intrinsic::ZeroBytes),
        _ => false,
    };
    if is_removable && let Some(Touch::At(location)) = writes(function, op) {
        Some(location)
    } else {
        None
    }
}

/// A store that is to go.
struct Dead {
    inst: Value,
    block: Block,
    position: usize,
    /// Whether later ones write the same bytes. If not, nothing ever reads them.
    is_covered: bool,
}

/// Says where the `dead` stores are missed: up to those that cover them, or to a return in their block.
/// The variables of the others are hidden altogether.
fn tell_debugger(function: &mut Function, dead: &[Dead], is_dead: &BitSet<Value>) {
    let (graph, mut missed) =
        (function.graph(), Vec::<(Block, RangeInclusive<usize>, Value)>::new());
    for &Dead { inst, block, position, is_covered } in dead {
        if !is_covered {
            let returns = matches!(function.terminator(block), Terminator::Return(_));
            missed.extend(returns.then(|| (block, position..=function.insts(block).len(), inst)));
            continue;
        }
        let location = removable_write(function, op(function, inst)).expect("it is being removed");
        let covers = |&later: &Value| {
            !is_dead.contains(later)
                && removable_write(function, op(function, later))
                    .is_some_and(|later| later.covers(&location))
        };
        let (mut pending, mut seen) = (vec![(block, position)], rustc_hash::FxHashSet::default());
        while let Some((block, start)) = pending.pop() {
            let rest = &function.insts(block)[start..];
            let length = rest.iter().position(covers).unwrap_or_else(|| {
                let onward = graph.successors(block).iter().filter(|&&to| seen.insert(to));
                pending.extend(onward.map(|&to| (to, 0)));
                rest.len()
            });
            missed.push((block, start..=start + length, inst));
        }
    }

    missed.sort_by_key(|(block, positions, _)| (*block, *positions.start()));
    for missed in missed.chunk_by(|a, b| a.0 == b.0) {
        let (steps, mut missed) =
            (Vec::from_iter(function.steps(missed[0].0)), missed.iter().peekable());
        while let Some((_, positions, store)) = missed.next() {
            // Stretches that overlap are told as one, so that no step is looked at twice.
            let (mut stores, mut end) = (vec![*store], *positions.end());
            while let Some((_, more, store)) = missed.next_if(|(_, more, _)| *more.start() <= end) {
                stores.push(*store);
                end = end.max(*more.end());
            }
            function.put_off_stores(&stores, &steps[*positions.start()..=end]);
        }
    }
}
