//! A function of machine instructions.

use altitude_base::graph::Graph;
use altitude_base::{Id, IdVec, Name, define_id};

use crate::{Class, Virtual};

define_id! {
    /// A basic block. The first is the entry, and has no predecessor.
    pub struct Block = "B";
}

define_id! {
    /// Some bytes of the frame.
    pub struct SlotId = "slot";
}

/// Blocks of instructions `I`, on virtual registers until it has been allocated.
///
/// It is not in SSA form: a two-address instruction modifies a copy. What were phis are parallel
/// copies on the edges. On every path, a register is written before it is read.
#[derive(Clone, Debug)]
pub struct Function<I> {
    pub(crate) blocks: IdVec<Block, BasicBlock<I>>,
    pub(crate) registers: IdVec<Virtual, Declared>,
    pub(crate) slots: IdVec<SlotId, Slot>,
}

#[derive(Clone, Debug)]
pub(crate) struct Declared {
    pub(crate) class: Class,
    pub(crate) size: u32,
    pub(crate) name: Option<Name>,
}

/// Instructions, of which the last chooses among the edges, by their position, or leaves the
/// function. That one writes no virtual register.
#[derive(Clone, Debug)]
pub struct BasicBlock<I> {
    pub(crate) instructions: Vec<I>,
    pub(crate) edges: Vec<Edge>,
    pub(crate) frequency: f32,
    pub(crate) is_aligned: bool,
}

/// A way from one block to another. Several may lead to the same.
#[derive(Clone, Debug)]
pub struct Edge {
    pub(crate) target: Block,
    pub(crate) weight: f32,
    pub(crate) copies: Vec<(Virtual, Virtual)>,
}

/// The size and alignment of some bytes of the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub(crate) size: u64,
    pub(crate) align: u32,
    pub(crate) is_given_up: bool,
}

impl<I> Function<I> {
    /// A function with no blocks.
    pub fn new() -> Self {
        Self { blocks: IdVec::new(), registers: IdVec::new(), slots: IdVec::new() }
    }

    /// Adds an empty block.
    pub fn add_block(&mut self) -> Block {
        let (instructions, edges) = Default::default();
        self.blocks.push(BasicBlock { instructions, edges, frequency: 1.0, is_aligned: false })
    }

    /// Adds a register whose value takes `size` bytes in memory, a power of two.
    pub fn add_register(&mut self, class: Class, size: u32) -> Virtual {
        self.registers.push(Declared { class, size, name: None })
    }

    /// Says which variable of the program `register` holds.
    pub fn set_name(&mut self, register: Virtual, name: Option<Name>) {
        self.registers[register].name = name;
    }

    /// Adds `size` bytes to the frame.
    pub fn add_slot(&mut self, size: u64, align: u32) -> SlotId {
        self.slots.push(Slot { size, align, is_given_up: false })
    }

    /// Says that no instruction mentions `slot` any more, so that it takes no room.
    #[doc(hidden)]
    pub fn give_up_slot(&mut self, slot: SlotId) {
        self.slots[slot] = Slot { size: 0, align: 1, is_given_up: true };
    }

    /// The block where control enters.
    pub fn entry(&self) -> Block {
        Block::new(0)
    }

    /// The blocks, in order.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + use<I> {
        self.blocks.ids()
    }

    /// The block `block`.
    pub fn block(&self, block: Block) -> &BasicBlock<I> {
        &self.blocks[block]
    }

    /// The block `block`.
    pub fn block_mut(&mut self, block: Block) -> &mut BasicBlock<I> {
        &mut self.blocks[block]
    }

    /// How many virtual registers there are.
    pub fn register_count(&self) -> usize {
        self.registers.len()
    }

    /// The class of `register`.
    pub fn class(&self, register: Virtual) -> Class {
        self.registers[register].class
    }

    /// How many bytes the value of `register` takes in memory.
    pub fn size(&self, register: Virtual) -> u32 {
        self.registers[register].size
    }

    /// The variable of the program that `register` holds.
    pub fn name(&self, register: Virtual) -> Option<&Name> {
        self.registers[register].name.as_ref()
    }

    /// The slots.
    pub fn slots(&self) -> &IdVec<SlotId, Slot> {
        &self.slots
    }
}

impl<I> Default for Function<I> {
    fn default() -> Self {
        Self::new()
    }
}

impl<I> Graph for Function<I> {
    type Node = Block;

    fn node_count(&self) -> usize {
        self.blocks.len()
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.blocks[block].edges.iter().map(|edge| edge.target)
    }
}

impl<I> BasicBlock<I> {
    /// Its instructions.
    pub fn instructions(&self) -> &[I] {
        &self.instructions
    }

    /// Its instructions.
    pub fn instructions_mut(&mut self) -> &mut Vec<I> {
        &mut self.instructions
    }

    /// The ways out of it.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// Sets the ways out of it.
    pub fn set_edges(&mut self, edges: Vec<Edge>) {
        self.edges = edges;
    }

    /// How often it is expected to run in one call.
    pub fn frequency(&self) -> f32 {
        self.frequency
    }

    /// Sets how often it is expected to run in one call.
    pub fn set_frequency(&mut self, frequency: f32) {
        self.frequency = frequency;
    }

    /// Whether it starts a hot loop, and so should start where the processor fetches best.
    pub fn is_aligned(&self) -> bool {
        self.is_aligned
    }

    /// Whether it ends in a jump through a table or a register, which never falls through.
    pub(crate) fn is_many_way(&self) -> bool {
        self.edges.len() > 2
    }
}

impl Edge {
    /// An edge of weight 1 without copies.
    pub fn to(target: Block) -> Self {
        Self { target, weight: 1.0, copies: Vec::new() }
    }

    /// Sets how likely it is, relative to the other edges of its block.
    pub fn with_weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Sets the copies that are made on it, all at once. Each is a destination and a source.
    pub fn with_copies(self, copies: Vec<(Virtual, Virtual)>) -> Self {
        Self { copies, ..self }
    }

    /// Where it leads.
    pub fn target(&self) -> Block {
        self.target
    }

    /// How likely it is, relative to the other edges of its block.
    pub fn weight(&self) -> f32 {
        self.weight
    }

    /// Its weight as a number that is safe to sum and to divide by.
    pub(crate) fn positive_weight(&self) -> f64 {
        if self.weight > 0.0 { self.weight.min(f32::MAX) } else { f32::MIN_POSITIVE }.into()
    }

    /// The copies that are made on it, all at once. Each is a destination and a source.
    pub fn copies(&self) -> &[(Virtual, Virtual)] {
        &self.copies
    }
}

impl Slot {
    /// The size in bytes.
    pub fn size(self) -> u64 {
        self.size
    }

    /// The alignment in bytes.
    pub fn align(self) -> u32 {
        self.align
    }
}
