//! Register allocation.
//!
//! | step | module | what it decides |
//! | --- | --- | --- |
//! | coalescing | `webs` | which registers become one *web*, so that their copies vanish |
//! | assignment | `assign` | a register for each *piece* of a web, at first all of it |
//! | splitting | `split`, `region` | smaller pieces, for those that got none |
//! | resolution | `storage`, `resolve`, `parallel` | the slots, and the moves between pieces |
//!
//! The scheme is priority-based colouring (Chow and Hennessy, 1990), with the eviction and the
//! splitting on demand of LLVM's greedy allocator (Olesen, 2011). Loops are split off from the
//! outside in, as in Callahan and Koblenz, *Register Allocation via Hierarchical Graph Coloring*
//! (1991). The result is a plan, which `check` proves and `apply` carries out.

mod apply;
mod assign;
mod check;
mod parallel;
mod pieces;
mod region;
mod resolve;
mod split;
mod storage;
mod webs;
mod whereabouts;

use std::ops::Range;

use altitude_base::graph::Lists;
use altitude_base::{IdVec, define_id};

use self::pieces::Allocator;
use self::webs::Webs;
pub use self::whereabouts::{Holder, Whereabouts};
use crate::liveness::{LiveRange, Liveness};
use crate::numbering::{EdgeId, Nests, Numbering, Segment};
use crate::{Block, Class, Function, Instruction, Physical, Register, RegisterFile, Virtual};

/// How hard the allocator tries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// Uses registers only within a block and between calls. Any other value has a slot that is
    /// never shared, and is stored there as soon as it is written, so it survives a `longjmp`.
    Quick,
    /// Coalesces, splits and rematerializes by frequency. It gives way to `Quick` if hundreds of
    /// values are live at the average instruction, so that its time stays linear.
    Thorough,
}

define_id! {
    /// A slot that the allocator adds to the frame.
    pub struct Spill = "spill";
}

/// Where a value is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Location {
    /// In a register.
    Register(Physical),
    /// In the frame.
    Slot(Spill),
    /// Nowhere: the one instruction that writes this register is repeated where it is needed.
    Rematerialized(Virtual),
}

/// A copy, spill, reload or rematerialization.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Move {
    class: Class,
    to: Location,
    from: Location,
}

/// A plan for one function: a location for each operand, and the moves that bring values there.
#[derive(Clone, Debug)]
pub struct Allocation {
    numbering: Numbering,
    /// By instruction. A copy of a virtual register has none: moves before it take its place.
    operands: Lists<usize, (Virtual, Location)>,
    /// The moves before each instruction. Each reads or writes a register.
    moves: Lists<usize, Move>,
    edge_moves: Lists<EdgeId, Move>,
    /// The size of each slot.
    spills: IdVec<Spill, u32>,
    /// For each rematerializable register, the instruction that writes it.
    definitions: IdVec<Virtual, Option<usize>>,
    ranges: IdVec<Virtual, LiveRange>,
    webs: IdVec<Virtual, Virtual>,
    /// Where each web is.
    homes: Lists<Virtual, (Segment, Location)>,
}

/// How many values may be live at the average instruction or edge, for [`Strategy::Thorough`].
const AVERAGE_PRESSURE: usize = 200;

/// What any function may spend, in points or edges, however short it is.
const BASE_BUDGET: usize = 1 << 18;

/// Places the virtual registers of `function` in `registers` and in slots.
///
/// # Panics
///
/// If an instruction names more virtual registers of a class than its fixed ones leave free.
pub fn allocate<I: Instruction>(
    function: &Function<I>,
    registers: &RegisterFile,
    strategy: Strategy,
) -> Allocation {
    match strategy {
        Strategy::Quick => quick(function, registers),
        Strategy::Thorough => {
            thorough(function, registers).unwrap_or_else(|| quick(function, registers))
        }
    }
}

fn thorough<I: Instruction>(function: &Function<I>, file: &RegisterFile) -> Option<Allocation> {
    let (numbering, nests) = Nests::number(function);
    let budget = |size: usize| BASE_BUDGET + AVERAGE_PRESSURE * size;
    let liveness = Liveness::exact(function, &numbering, budget(numbering.edges.len()))?;
    let point_budget = budget(numbering.everywhere().len());
    if liveness.ranges.values().map(LiveRange::len).sum::<usize>() > point_budget {
        return None;
    }
    let webs = Webs::coalesced(function, &numbering, &liveness);
    let mut allocator = Allocator::new(function, file, numbering, liveness, webs);
    allocator.assign_thoroughly(&nests, 8 * point_budget);
    Some(allocator.resolve(Strategy::Thorough))
}

fn quick<I: Instruction>(function: &Function<I>, file: &RegisterFile) -> Allocation {
    let numbering = Numbering::new(function, function.blocks().collect());
    let liveness = Liveness::local(function, &numbering);
    let webs = Webs::separate(function, &numbering, &liveness);
    let mut allocator = Allocator::new(function, file, numbering, liveness, webs);
    allocator.assign_quickly();
    allocator.resolve(Strategy::Quick)
}

impl Allocation {
    /// The points of `block`: two for each instruction, where it reads and where it writes.
    pub fn points(&self, block: Block) -> Range<usize> {
        self.numbering.extents[block].points()
    }

    /// The points at which `register` is live, in order, with where it is kept there.
    pub fn ranges(&self, register: Virtual) -> Vec<(Range<usize>, Location)> {
        let homes = &self.homes[self.webs[register]];
        let mut ranges = Vec::new();
        for &live in self.ranges[register].segments() {
            let first = homes.partition_point(|(home, _)| home.end <= live.start);
            let met = homes[first..].iter().take_while(|(home, _)| home.start < live.end);
            ranges
                .extend(met.map(|&(home, location)| (home.intersection(live).points(), location)));
        }
        ranges
    }

    /// Where instruction `number` finds or leaves `register`.
    fn operand(&self, number: usize, register: Virtual) -> Option<Location> {
        let found = self.operands[number].iter().find(|(named, _)| *named == register);
        found.map(|&(_, location)| location)
    }
}

/// The destination and source of `instruction`, if it is a copy that moves take the place of.
fn virtual_copy<I: Instruction>(instruction: &I) -> Option<(Register, Register)> {
    instruction
        .as_copy()
        .filter(|copy| !matches!(copy, (Register::Physical(_), Register::Physical(_))))
}
