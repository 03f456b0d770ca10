//! Slots that are never live at once share their memory, which keeps frames small.
//!
//! Each aggregate that is passed or returned by value takes a slot, so a function may have hundreds
//! that each live for a few instructions. This is linear-scan allocation for them. The instructions
//! are numbered, a slot's *interval* spans all those at which it is live or mentioned, and slots of
//! one shape whose intervals are apart become one.

use std::collections::BTreeSet;

use altitude_base::{Access, IdVec, Intrinsic, Passing, Scalar};
use altitude_ssa::{Block, Constant, Function, Op, Slot, SlotId, User, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Context;
use crate::support::op;

/// A slot that is live in more blocks than this keeps its own memory.
const MOST_LIVE_BLOCKS: usize = 64;

/// Merges slots whose addresses do not escape, where no value in one is needed while another is in use.
pub fn share_slots(function: &mut Function, context: &Context<'_>) {
    // After the second return of `setjmp`, a slot is live where no edge of the graph says so.
    if function.slots().len() < 2 || function.is_reentered(context.declarations) {
        return;
    }
    function.prune();
    let survey = Survey::new(function);
    let mut intervals =
        Vec::from_iter(survey.mentions.ids().filter_map(|slot| survey.interval(function, slot)));
    intervals.sort_by_key(|interval| interval.start);

    let mut homes = FxHashMap::default();
    for tenants in allocate(function, &intervals).into_iter().filter(|tenants| tenants.len() > 1) {
        // A fresh slot, so that no debugger takes it for the variable of its first tenant.
        let (size, align) = shape(function, tenants[0]);
        let home = function.add_slot(Slot::new(None, size, align));
        homes.extend(tenants.iter().map(|&slot| (function.constant(Constant::Slot(slot)), home)));
    }
    if homes.is_empty() {
        return;
    }
    for block in function.blocks() {
        for inst in function.insts(block).to_vec() {
            let op = function.op_mut(inst).expect("it is an instruction");
            op.replace_operands(|operand| homes.get(&operand).copied().unwrap_or(operand));
        }
    }
    let is_idle = |&inst: &Value| as_copy(op(function, inst)).is_some_and(|(to, from)| to == from);
    let insts = function.blocks().flat_map(|block| function.insts(block)).copied();
    let idle: FxHashSet<_> = insts.filter(is_idle).collect();
    function.retain(|inst| !idle.contains(&inst));
    function.remove_unused_slots();
}

/// The two ends of `op`, if it is a copy of bytes.
fn as_copy(op: &Op<Value>) -> Option<(Value, Value)> {
    let Op::Intrinsic(what, operands) = op else { return None };
    (**what == Intrinsic::CopyBytes).then(|| (operands[0], operands[1]))
}

fn shape(function: &Function, slot: SlotId) -> (u64, u32) {
    (function.slots()[slot].size(), function.slots()[slot].align())
}

/// Each instruction has two positions. A copy may overlap, so it reads at the first and writes at
/// the second. Any other does all its work at the first.
type Position = u32;

/// An instruction that reads or writes a slot.
#[derive(Clone, Copy)]
struct Mention {
    block: Block,
    position: Position,
    /// Whether it gives all the bytes new values, so that the old ones are dead.
    kills: bool,
}

struct Interval {
    slot: SlotId,
    start: Position,
    end: Position,
}

struct Survey {
    /// In the order of their positions. A slot whose address escapes has none.
    mentions: IdVec<SlotId, Option<Vec<Mention>>>,
    /// The slot that each address instruction points into.
    owners: FxHashMap<Value, SlotId>,
    /// The positions before and after the instructions of each block.
    bounds: IdVec<Block, (Position, Position)>,
}

impl Survey {
    fn new(function: &Function) -> Self {
        let mut survey = Self {
            mentions: IdVec::filled(Some(Vec::new()), function.slots().len()),
            owners: FxHashMap::default(),
            bounds: IdVec::filled((0, 0), function.blocks().len()),
        };
        let mut position = 0;
        for &block in function.graph().reverse_postorder() {
            let start = position;
            for &inst in function.insts(block) {
                position += 2;
                survey.instruction(function, inst, Mention { block, position, kills: false });
            }
            survey.bounds[block] = (start, position + 2);
            position += 4;
        }
        function.for_each_use(|operand, user, _| match user {
            User::Value(inst) if function.op(inst).is_some() => {}
            _ => survey.escape(function, operand),
        });
        survey
    }

    fn instruction(&mut self, function: &Function, inst: Value, here: Mention) {
        let fills = |pointer, size: Option<u64>| {
            let Some(Constant::Slot(slot)) = function.as_constant(pointer) else { return false };
            size.is_some_and(|size| size >= function.slots()[slot].size())
        };
        let known = |size| function.as_scalar(size).map(Scalar::word);
        let op = op(function, inst);
        match *op {
            Op::Address(at) => {
                self.owners.extend(self.owner(function, at.base()).map(|slot| (inst, slot)))
            }
            Op::Load(_, Access::Plain, at) => self.mention(function, at.base(), here),
            Op::Store(Access::Plain, at, value) => {
                self.mention(function, at.base(), here);
                self.escape(function, value);
            }
            Op::Intrinsic(ref what, ref operands)
                if let (
                    Intrinsic::CopyBytes | Intrinsic::ZeroBytes,
                    &[to, ref from @ .., size],
                ) = (&**what, &operands[..]) =>
            {
                from.iter().for_each(|&from| self.mention(function, from, here));
                let (position, kills) = (here.position + 1, fills(to, known(size)));
                self.mention(function, to, Mention { position, kills, ..here });
            }
            Op::Call(ref call) => {
                self.escape(function, call.callee());
                // The result comes first among the arguments, but is written after the others are read.
                for (&arg, param) in call.args().iter().zip(call.signature().params()).rev() {
                    match param.passing() {
                        Passing::ByValue(_) => self.mention(function, arg, here),
                        Passing::Result(result) => {
                            let kills = fills(arg, Some(result.size()));
                            self.mention(function, arg, Mention { kills, ..here });
                        }
                        _ => self.escape(function, arg),
                    }
                }
            }
            _ => op.for_each_operand(|operand| self.escape(function, operand)),
        }
    }

    fn owner(&self, function: &Function, pointer: Value) -> Option<SlotId> {
        match function.as_constant(pointer) {
            Some(Constant::Slot(slot)) => Some(slot),
            _ => self.owners.get(&pointer).copied(),
        }
    }

    fn mention(&mut self, function: &Function, pointer: Value, mention: Mention) {
        if let Some(slot) = self.owner(function, pointer)
            && let Some(mentions) = &mut self.mentions[slot]
        {
            mentions.push(mention);
        }
    }

    fn escape(&mut self, function: &Function, pointer: Value) {
        if let Some(slot) = self.owner(function, pointer) {
            self.mentions[slot] = None;
        }
    }

    /// Follows the control flow backwards from each block that needs the old contents of `slot`, as far as
    /// the blocks that kill them.
    fn interval(&self, function: &Function, slot: SlotId) -> Option<Interval> {
        let mentions = self.mentions[slot].as_ref()?;
        let (mut start, mut end) = (mentions.first()?.position, mentions.last()?.position);
        let killers: FxHashSet<_> =
            mentions.iter().filter(|mention| mention.kills).map(|kill| kill.block).collect();
        let firsts = mentions.chunk_by(|a, b| a.block == b.block).map(|within| within[0]);
        let mut pending = Vec::from_iter(firsts.filter(|first| !first.kills).map(|it| it.block));
        let mut live_in: FxHashSet<_> = pending.iter().copied().collect();
        let graph = function.graph();
        while let Some(block) = pending.pop() {
            if live_in.len() > MOST_LIVE_BLOCKS {
                return None;
            }
            start = start.min(self.bounds[block].0);
            for &earlier in graph.predecessors(block) {
                end = end.max(self.bounds[earlier].1);
                if !killers.contains(&earlier) && live_in.insert(earlier) {
                    pending.push(earlier);
                }
            }
        }
        Some(Interval { slot, start, end })
    }
}

/// Groups the slots of `intervals`, which are in the order of their starts.
///
/// Of the groups that are free, a slot joins the one that was left last. If it begins as a copy of a
/// slot that ends there, that is the slot's own group, and the copy can go.
fn allocate(function: &Function, intervals: &[Interval]) -> Vec<Vec<SlotId>> {
    let mut groups = Vec::<Vec<SlotId>>::new();
    // For each shape, the groups by where their last interval ends.
    let mut by_end = FxHashMap::<_, BTreeSet<(Position, usize)>>::default();
    for &Interval { slot, start, end } in intervals {
        let candidates = by_end.entry(shape(function, slot)).or_default();
        let free = candidates.range(..(start, 0)).next_back().copied();
        let group = free.map_or(groups.len(), |(_, group)| group);
        match free {
            Some(free) => _ = candidates.remove(&free),
            None => groups.push(Vec::new()),
        }
        candidates.insert((end, group));
        groups[group].push(slot);
    }
    groups
}
