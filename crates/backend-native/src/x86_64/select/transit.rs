//! Keeping small aggregates out of memory on their way into and out of calls.
//!
//! SSA form passes an aggregate by its address, and the convention passes its words in registers. So
//! selection stores those to a slot that the next few instructions load, or the other way round. Here
//! each such load takes its word from the register, and a slot that nothing then reads is given up.

use std::ops::Range;

use altitude_base::{Access, BitSet};
use altitude_rtl::{Block, Register, Role, SlotId};
use altitude_ssa::Op;
use rustc_hash::FxHashMap;

use super::Selector;
use super::emit::Kind;
use crate::x86_64::instruction::{Base, Instruction, Memory, Operand};
use crate::x86_64::opcodes::{Opcode, Size};
use crate::x86_64::registers::RAX;

/// An instruction: its block, and its position there.
type Place = (Block, usize);

/// What the instructions do to the slots in transit.
struct Traffic {
    /// Each load that can do without memory, with the store that it reads.
    sources: FxHashMap<Place, Place>,
    /// For each store, its slot and whether it is among those.
    stores: FxHashMap<Place, (SlotId, bool)>,
    /// The slots that are used in any other way.
    needed: BitSet<SlotId>,
}

impl Selector<'_> {
    pub(super) fn bypass_slots_in_transit(&mut self) {
        if self.in_transit.is_empty()
            || !self.pool.assemblies.is_empty()
            || self.has_volatile_access()
        {
            return;
        }
        let mut slots = BitSet::new(self.function.slots().len());
        self.in_transit.iter().for_each(|&slot| _ = slots.insert(slot));
        let blocks = self.function.blocks().map(|block| self.function.block(block));
        for instruction in blocks.flat_map(|block| block.instructions()) {
            if let (Opcode::Lea, Some((_, slot, _))) =
                (instruction.opcode, slot_operand(instruction))
            {
                slots.remove(slot);
            }
        }

        let traffic = self.traffic(&slots);
        let mut holders = FxHashMap::default();
        for block in self.function.blocks() {
            let code = std::mem::take(self.function.block_mut(block).instructions_mut());
            let mut new = Vec::with_capacity(code.len());
            for (position, mut instruction) in code.into_iter().enumerate() {
                if let Some(&(slot, is_read)) = traffic.stores.get(&(block, position)) {
                    if is_read {
                        holders.insert((block, position), self.hold(&mut instruction, &mut new));
                    }
                    if !traffic.needed.contains(slot) {
                        continue;
                    }
                } else if let Some(store) = traffic.sources.get(&(block, position)) {
                    instruction =
                        from_register(&instruction, holders[store]).expect("it has been tried");
                }
                new.push(instruction);
            }
            *self.function.block_mut(block).instructions_mut() = new;
        }
        for slot in slots.iter().filter(|&slot| !traffic.needed.contains(slot)) {
            self.function.give_up_slot(slot);
        }
    }

    fn has_volatile_access(&self) -> bool {
        let mut insts = self.body.blocks().flat_map(|block| self.body.insts(block));
        insts.any(|&inst| match self.body.op(inst) {
            Some(&(Op::Load(_, access, _) | Op::Store(access, ..))) => access != Access::Plain,
            _ => false,
        })
    }

    /// Follows `slots`, whose addresses are not taken, through each block.
    fn traffic(&self, slots: &BitSet<SlotId>) -> Traffic {
        let (sources, stores) = Default::default();
        let mut traffic =
            Traffic { sources, stores, needed: BitSet::new(self.function.slots().len()) };
        for block in self.function.blocks() {
            let code = self.function.block(block).instructions();
            // For each slot, the bytes that a store of this block has left there, with its position.
            let mut contents = FxHashMap::<SlotId, Vec<(Range<i32>, usize)>>::default();
            for (position, instruction) in code.iter().enumerate() {
                let Some((operand, slot, memory)) = slot_operand(instruction) else { continue };
                if !slots.contains(slot) {
                    continue;
                }
                let known = contents.entry(slot).or_default();
                let size = instruction.opcode.source_size().unwrap_or(instruction.size);
                let bytes = memory.displacement..memory.displacement + (1 << size as u32);
                let is_move = matches!(instruction.opcode, Opcode::Mov | Opcode::MovFloat);
                if is_move && operand == 0 && memory.index.is_none() {
                    known.retain(|(old, _)| old.end <= bytes.start || bytes.end <= old.start);
                    known.push((bytes, position));
                    traffic.stores.insert((block, position), (slot, false));
                    continue;
                }
                let source = known.iter().find(|&&(ref old, store)| {
                    // Any register will do to try it with.
                    let any = (RAX.into(), is_float(&code[store]));
                    (old.start == bytes.start && old.end >= bytes.end && memory.index.is_none())
                        && from_register(instruction, any).is_some()
                });
                if let Some(&(_, store)) = source {
                    traffic.sources.insert((block, position), (block, store));
                    traffic.stores.insert((block, store), (slot, true));
                } else {
                    traffic.needed.insert(slot);
                    known.clear();
                }
            }
        }
        traffic
    }

    /// Has `store` go by way of a new register, which nothing else writes, and gives that.
    fn hold(&mut self, store: &mut Instruction, code: &mut Vec<Instruction>) -> Holder {
        let is_float = is_float(store);
        let holder = self.temporary(if is_float { Kind::Float } else { Kind::Integer });
        let opcode = if is_float { Opcode::Movaps } else { Opcode::Mov };
        code.push(store.replaced(opcode, Size::Quad, (holder, store.operands[1])));
        store.operands[1] = holder.into();
        (holder.into(), is_float)
    }
}

/// A register, and whether it is one for floats.
type Holder = (Register, bool);

fn is_float(store: &Instruction) -> bool {
    store.opcode == Opcode::MovFloat
}

/// The operand of `instruction` that is in a slot, with its position and that slot.
fn slot_operand(instruction: &Instruction) -> Option<(usize, SlotId, Memory)> {
    instruction.operands.iter().enumerate().find_map(|(position, operand)| match *operand {
        Operand::Memory(memory @ Memory { base: Base::Slot(slot), .. }) => {
            Some((position, slot, memory))
        }
        _ => None,
    })
}

/// `load` with `holder` in the place of its slot, if there is such an instruction.
fn from_register(load: &Instruction, (holder, is_float): Holder) -> Option<Instruction> {
    use Opcode::*;
    let (position, ..) = slot_operand(load)?;
    let (opcode, size) = match (load.opcode, is_float) {
        _ if position == 0 && load.opcode.description().first != Role::Read => return None,
        (MovFloat, true) => (Movaps, Size::Quad),
        (MovFloat, false) => (MovToVector, load.size),
        (Mov, true) if load.size >= Size::Long => (MovFromVector, load.size),
        (
            Mov | ZeroExtendByte | ZeroExtendWord | SignExtendByte | SignExtendWord
            | SignExtendLong | Cmp | Test | Add | Sub | And | Or | Xor | Imul | ImulConstant,
            false,
        ) => (load.opcode, load.size),
        _ => return None,
    };
    let mut new = Instruction { opcode, size, ..*load };
    new.operands[position] = holder.into();
    new.form().map(|_| new)
}
