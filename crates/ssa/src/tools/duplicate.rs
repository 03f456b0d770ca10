//! Cloning: the step that threading, rotation, unrolling and inlining are all made of.

use altitude_base::IdVec;
use rustc_hash::FxHashMap;

use super::{Variable, Variables};
use crate::{Block, Constant, Function, Replacements, SlotId, Terminator, User, Value};

/// The copies of some blocks, and of their values.
#[derive(Debug, Default)]
pub struct Copies {
    blocks: FxHashMap<Block, Block>,
    values: FxHashMap<Value, Value>,
    /// The address of the copy of each slot, if the blocks are of another function.
    slots: IdVec<SlotId, Value>,
}

impl Copies {
    /// The copy of `block`, or `block` itself if it has none.
    pub fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }

    /// The copy of `value`, or `value` itself if it has none.
    pub fn value(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    /// The copy of `value`, if it has one.
    pub(crate) fn of_value(&self, value: Value) -> Option<Value> {
        self.values.get(&value).copied()
    }

    /// The address of the copy of `slot`, if it has one.
    pub(crate) fn of_slot(&self, slot: SlotId) -> Option<Value> {
        self.slots.get(slot).copied()
    }

    /// Adds a copy of `region` to `function`. The region is of `source`, or else of `function`.
    /// Phis keep only their operands for the edges within it.
    fn add(&mut self, function: &mut Function, source: Option<&Function>, region: &[Block]) {
        self.blocks.reserve(region.len());
        for &block in region {
            let mut copy = source.unwrap_or(function).blocks[block].clone();
            // The points of another function mean nothing in this one.
            let is_own = source.is_none();
            copy.point = copy.point.filter(|_| is_own);
            for value in copy.phis.iter_mut().chain(&mut copy.insts) {
                let (source, original) = (source.unwrap_or(function), *value);
                let (def, name) = (source.def(original).clone(), source.name(original).cloned());
                let (ty, span) = (source.ty(original), source.span(original));
                *value = function.add_value(def, ty, span);
                function.set_name(*value, name);
                if is_own {
                    function.copy_point(User::Value(original), User::Value(*value));
                }
                self.values.insert(original, *value);
            }
            let number = function.add_block();
            function.blocks[number] = copy;
            self.blocks.insert(block, number);
        }
        for copy in region.iter().map(|&block| self.block(block)) {
            function.edit_phis(copy, |incoming| {
                incoming.retain(|(from, _)| self.blocks.contains_key(from))
            });
            function.rename_predecessors(copy, |from| self.block(from));
            function.replace_operands_in(copy, |operand| self.value(operand));
            function.blocks[copy].terminator =
                function.terminator(copy).retarget(|to| self.block(to));
        }
        if source.is_none() {
            let copies = Vec::from_iter(region.iter().map(|&block| self.block(block)));
            function.rebind_in(&copies, |value| Some(self.value(value)));
        }
    }
}

/// Adds a copy of the blocks and slots of `callee` to `function`, with `args` for its parameters.
/// Both must be of one module. Nothing leads to the copy yet, and its returns are still returns.
pub fn copy_body(function: &mut Function, callee: &Function, args: &[Value]) -> Copies {
    let mut copies = Copies::default();
    copies.values.extend(callee.params().iter().copied().zip(args.iter().copied()));
    copies.slots = callee.slots().values().map(|slot| function.add_slot(slot.clone())).collect();
    callee.for_each_use(|operand, _, _| {
        if let Some(constant) = callee.as_constant(operand) {
            copies.values.entry(operand).or_insert_with(|| match constant {
                Constant::Slot(slot) => copies.slots[slot],
                _ => function.constant(constant),
            });
        }
    });
    copies.add(function, Some(callee), &Vec::from_iter(callee.blocks()));
    copies
}

/// Gives an edge its own copy of the block or the region that it leads to.
///
/// Each value that is copied then has several definitions, so the function is not in SSA form again
/// until [`finish`](Self::finish). That one repair serves all the copies that a pass has made. Till
/// then no copy may be copied itself, and the originals keep their phi operands for the edges that
/// were moved. A call that [returns twice](Function::returns_twice) must not be copied at all.
#[derive(Debug, Default)]
pub struct Duplicator {
    variables: Variables,
    originals: FxHashMap<Value, Variable>,
}

impl Duplicator {
    /// Makes `from` lead to a new copy of `block`, which jumps to `onward`, a successor of `block`,
    /// or else ends as `block` does. An edge from `block` to itself leads from the copy to `block`.
    pub fn copy_block(
        &mut self,
        function: &mut Function,
        from: Block,
        block: Block,
        onward: Option<Block>,
    ) -> Block {
        let mut copies = Copies::default();
        copies.add(function, None, &[block]);
        let copy = copies.block(block);
        function.edit_phis(copy, Vec::clear);
        match onward {
            Some(onward) => function.replace_terminator(copy, Terminator::Jump(onward)),
            None => function.redirect(copy, copy, block),
        }
        self.connect(function, from, &[block], &copies);
        copy
    }

    /// Makes `from` lead to a new copy of `region`, whose first block is a successor of `from` and
    /// dominates the others. Edges within the region stay within the copy.
    pub fn copy_region(
        &mut self,
        function: &mut Function,
        from: Block,
        region: &[Block],
    ) -> Copies {
        let mut copies = Copies::default();
        copies.add(function, None, region);
        self.connect(function, from, region, &copies);
        copies
    }

    /// Moves the edge from `from`, gives phis their operands for the edges into and out of the
    /// copy, and notes the definitions for the repair.
    fn connect(&mut self, function: &mut Function, from: Block, region: &[Block], copies: &Copies) {
        let (entry, first_copy) = (region[0], copies.block(region[0]));
        function.redirect(from, entry, first_copy);
        for phi in function.phis(entry).to_vec() {
            function.add_incoming(copies.value(phi), from, function.operand_from(phi, from));
        }
        for &block in region {
            let copy = copies.block(block);
            // The copies are the newest blocks, so an edge to an older one leaves them.
            let mut exits = Vec::from_iter(function.terminator(copy).targets());
            exits.retain(|&target| target < first_copy);
            exits.sort_unstable();
            exits.dedup();
            for phi in Vec::from_iter(exits.iter().flat_map(|&exit| function.phis(exit)).copied()) {
                function.add_incoming(phi, copy, copies.value(function.operand_from(phi, block)));
            }
            for original in function.values(block) {
                let Some(ty) = function.ty(original) else { continue };
                let add = || self.variables.add(ty, function.name(original).cloned());
                let variable = *self.originals.entry(original).or_insert_with(add);
                self.variables.write(variable, block, original);
                self.variables.write(variable, copy, copies.value(original));
            }
        }
    }

    /// Makes each use of a copied value read whichever of its definitions reaches it, and removes
    /// unreachable blocks.
    pub fn finish(mut self, function: &mut Function) {
        if self.originals.is_empty() {
            return function.prune();
        }
        let mut variable_of = IdVec::filled(None, function.value_count());
        for (original, variable) in self.originals {
            variable_of[original] = Some(variable);
        }
        self.variables.read_at_uses(function, |value, _| variable_of[value]);
        let versioned = function.debug().map(|_| &variable_of);
        self.variables.finish_versions(function, Replacements::new(), versioned);
    }
}
