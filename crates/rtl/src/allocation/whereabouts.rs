//! Where a debugger finds the value of a virtual register, at each instruction of allocated code.
//!
//! The plan says where a live value is at the instructions of the original function. Between those,
//! it is followed through the moves. A dead value *lingers* in its register until that is written.

use altitude_base::IdVec;

use super::{Allocation, Location, Move, Spill, virtual_copy};
use crate::numbering::{Point, read_point, write_point};
use crate::{Block, Instruction, Physical, Register, RegisterSet, Role, SlotId, Virtual};

/// Copies can give one register any number of names. Only so many facts are kept in mind.
const MOST_LINGERING: usize = 48;

/// What holds a value in allocated code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    /// A register.
    Register(Physical),
    /// A slot of the frame.
    Slot(SlotId),
}

/// Where the values are just before one instruction of allocated code.
#[derive(Clone, Copy, Debug)]
pub struct Whereabouts<'a> {
    pub(super) allocation: &'a Allocation,
    pub(super) slots: &'a IdVec<Spill, SlotId>,
    pub(super) anchor: Anchor<'a>,
    pub(super) lingering: &'a Lingering,
}

/// How a place in allocated code lies to a point of the original function.
#[derive(Clone, Copy, Debug)]
pub(super) enum Anchor<'a> {
    /// The point is reached by making these two lists of moves.
    Before(Point, [&'a [Move]; 2]),
    /// These moves have been made since the point.
    After(Point, &'a [Move]),
}

impl Whereabouts<'_> {
    /// What holds the last value that `register` was given, if anything is known to.
    ///
    /// The register must have been written on every path to here. For another, the quick strategy
    /// would name the slot that it has all the time.
    pub fn of(&self, register: Virtual) -> Option<Holder> {
        match self.of_live(register) {
            Some(Location::Register(own)) => Some(Holder::Register(own)),
            Some(Location::Slot(slot)) => Some(Holder::Slot(self.slots[slot])),
            Some(Location::Rematerialized(_)) | None => {
                let fact = self.lingering.0.iter().rfind(|&&(value, _)| value == register);
                fact.map(|&(_, own)| Holder::Register(own))
            }
        }
    }

    fn of_live(&self, register: Virtual) -> Option<Location> {
        match self.anchor {
            Anchor::Before(point, [first, second]) => {
                let back = |place, step: &Move| if step.to == place { step.from } else { place };
                let last = self.allocation.location(register, point)?;
                Some(first.iter().chain(second).rfold(last, back))
            }
            Anchor::After(point, moves) => {
                let onward = |place, step: &Move| match place {
                    _ if step.from == place => Some(step.to),
                    _ if step.to == place => None,
                    _ => Some(place),
                };
                moves.iter().try_fold(self.allocation.location(register, point)?, onward)
            }
        }
    }
}

impl Allocation {
    /// Where `register` is kept at `point`, if it is live there.
    fn location(&self, register: Virtual, point: Point) -> Option<Location> {
        if !self.ranges[register].contains(point) {
            return None;
        }
        let homes = &self.homes[self.webs[register]];
        let (home, location) = homes.get(homes.partition_point(|(home, _)| home.end <= point))?;
        home.contains(point).then_some(*location)
    }
}

/// Facts of the form "this register holds the last value of that virtual one", the newest last.
#[derive(Clone, Debug, Default)]
pub(super) struct Lingering(Vec<(Virtual, Physical)>);

impl Lingering {
    /// What holds at the start of `block`, given what holds at the `exits` of the blocks so far.
    /// Nothing is assumed of the others, so no fact goes round a loop.
    pub(super) fn on_entry(
        allocation: &Allocation,
        block: Block,
        exits: &IdVec<Block, Self>,
    ) -> Self {
        let numbering = &allocation.numbering;
        let arriving = numbering.incoming[block].iter().map(|&edge| {
            let mut facts = exits.get(numbering.edges[edge].from).cloned().unwrap_or_default();
            // The moves of a block's only edge may stand in that block, and are then made twice here.
            allocation.edge_moves[edge].iter().for_each(|step| facts.make(step));
            facts
        });
        let meet = |mut all: Self, more: Self| {
            all.0.retain(|fact| more.0.contains(fact));
            all
        };
        arriving.reduce(meet).unwrap_or_default()
    }

    pub(super) fn make(&mut self, step: &Move) {
        if let Location::Register(written) = step.to {
            self.overwrite(RegisterSet::of(&[written]));
        }
    }

    /// Runs instruction `number` of the original function, whose moves have been made.
    pub(super) fn run(
        &mut self,
        allocation: &Allocation,
        number: usize,
        original: &impl Instruction,
    ) {
        if let Some((to, from)) = virtual_copy(original) {
            return self.copy(allocation, number, to, from);
        }
        let place = |register| match register {
            Register::Physical(own) => Some(Location::Register(own)),
            Register::Virtual(own) => allocation.operand(number, own),
        };
        let mut written = original.clobbers();
        original.for_each_register(|register, role| match (role, place(register)) {
            (Role::Read, place) => self.learn(register, place),
            (_, Some(Location::Register(own))) => written = written.with(own),
            _ => {}
        });
        self.overwrite(written);
        original.for_each_register(|register, role| {
            if role != Role::Read {
                self.learn(register, place(register));
            }
        });
    }

    /// After a copy, its source is wherever its destination is, and the other way round.
    fn copy(&mut self, allocation: &Allocation, number: usize, to: Register, from: Register) {
        let place = |register, point| match register {
            Register::Physical(own) => Some(Location::Register(own)),
            Register::Virtual(own) => allocation.location(own, point),
        };
        let source = place(from, read_point(number));
        let destination = place(to, write_point(number));
        let is_register = |place: &Location| matches!(place, Location::Register(_));
        self.learn(from, source.filter(is_register).or(destination));
        self.learn(to, destination.filter(is_register).or(source));
    }

    /// Forgets where `register` was, and notes that it is at `place`.
    pub(super) fn learn(&mut self, register: Register, place: Option<Location>) {
        let Register::Virtual(value) = register else { return };
        self.0.retain(|&(other, _)| other != value);
        if let Some(Location::Register(own)) = place {
            if self.0.len() == MOST_LINGERING {
                self.0.remove(0);
            }
            self.0.push((value, own));
        }
    }

    fn overwrite(&mut self, written: RegisterSet) {
        self.0.retain(|&(_, own)| !written.contains(own));
    }
}
