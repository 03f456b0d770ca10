//! Following the source's variables through code generation. Only a function that has been described,
//! and is compiled for a debugger, has an [`Observer`].
//!
//! | when | each instruction gets |
//! | --- | --- |
//! | it is selected | a [`Moment`]: the [point](altitude_ssa::debug) of the source that it stands for |
//! | registers are allocated | a moment of its own, which says where the variables are before it runs |
//! | the code is final | a mark before it, if a debugger is told something new there |

mod points;
mod trail;

use altitude_base::{Conversion, Id, IdVec, Span, define_id};
use altitude_rtl::{
    self as rtl, Holder, Instruction as _, Physical, Role, SlotId, Virtual, Whereabouts,
};
use altitude_ssa::debug::{Binding, FrameId, Point, Source, StateId};
use altitude_ssa::{self as ssa, Block, Constant, Op, User, Value};
use rustc_hash::FxHashMap;

use self::points::Points;
use super::instruction::{Base, Instruction, Memory};
use crate::dwarf::trail::Part;

define_id! {
    /// A [`Moment`] of a function.
    pub(super) struct MomentId = "moment";
}

/// What is true just before an instruction runs.
#[derive(Clone)]
struct Moment {
    point: Point,
    frame: FrameId,
    span: Span,
    /// The block of the SSA form, and how many instructions had been selected with this one. Code is
    /// selected backwards, so of two in a block, that with the greater rank runs first.
    block: Block,
    rank: u32,
    variables: Vec<Found>,
}

/// A variable that can be found, with the constant to add to what is there.
type Found = (Part, Place, i64);

/// For how long the register of a value holds that value, by ranks in the block of its definition.
#[derive(Clone, Copy)]
struct Tenure {
    /// The instruction that completes it.
    after: u32,
    /// The instruction that starts to compute another value in its place, if there is one.
    until: Option<u32>,
}

/// Where a value is found.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Held(Holder),
    /// It is this address in the frame.
    Frame(Memory),
    Constant(Constant),
}

pub(super) struct Observer {
    moments: IdVec<MomentId, Moment>,
    points: Points,
    /// The frame of each state.
    frames: IdVec<StateId, FrameId>,
    definitions: IdVec<Value, Option<Block>>,
    tenures: IdVec<Value, Option<Tenure>>,
    /// For an integer, a wider one that has it in its low bytes, and often outlives it.
    extensions: FxHashMap<Value, Value>,
    /// The rank of the instruction that was selected last.
    rank: u32,
    /// For each register, the rank of the earliest instruction so far that writes a result to it.
    first_writes: FxHashMap<Virtual, u32>,
    /// How many blocks the machine code had after the last selection.
    blocks: usize,
    counterparts: Counterparts,
    /// The variables that can be found as the function is entered.
    arguments: Vec<Found>,
}

/// What selection has made of the values and the slots of the SSA form.
#[derive(Default)]
pub(super) struct Counterparts {
    pub(super) registers: IdVec<Value, Option<Virtual>>,
    pub(super) slots: IdVec<ssa::SlotId, SlotId>,
    /// What the parameters that stand for aggregates point to.
    pub(super) homes: FxHashMap<Value, Memory>,
}

impl Observer {
    /// An observer of `body`, if that has been described.
    pub(super) fn new(body: &ssa::Function) -> Option<Box<Self>> {
        let table = body.debug()?;
        Some(Box::new(Self {
            moments: IdVec::new(),
            points: Points::of(body),
            frames: table.states.values().map(|state| state.frame).collect(),
            definitions: body.definitions(),
            tenures: IdVec::filled(None, body.value_count()),
            extensions: extensions(body),
            arguments: Vec::new(),
            rank: 0,
            first_writes: FxHashMap::default(),
            blocks: body.blocks().len(),
            counterparts: Counterparts::default(),
        }))
    }

    /// Notes that `code` has been selected for `block`, and runs where `place` stands. So does the
    /// code of any blocks that have been added to `function` meanwhile, as those of a switch are.
    /// `result` is the value that it computes, with the register for that.
    pub(super) fn select(
        &mut self,
        (block, place): (Block, User),
        result: Option<(Value, Virtual)>,
        code: &mut [Instruction],
        function: &mut rtl::Function<Instruction>,
    ) {
        if let Some((value, register)) = result {
            let until = self.first_writes.get(&register).copied();
            self.tenures[value] = Some(Tenure { after: self.rank + 1, until });
        }
        let known = self.points.at(place);
        let mut observe = |instruction: &mut Instruction| {
            self.rank += 1;
            let rank = self.rank;
            instruction.span = known.map_or(Span::NONE, |(_, span)| span);
            instruction.moment = known.map(|(point, span)| {
                let frame = self.frames[point.state];
                self.moments.push(Moment { point, frame, span, block, rank, variables: Vec::new() })
            });
            instruction.for_each_register(|named, role| match result {
                Some((_, register)) if named == register.into() && role != Role::Read => {
                    self.first_writes.insert(register, rank);
                }
                _ => {}
            });
        };
        for added in (self.blocks..function.blocks().len()).map(rtl::Block::new) {
            function.block_mut(added).instructions_mut().iter_mut().rev().for_each(&mut observe);
        }
        code.iter_mut().rev().for_each(observe);
        self.blocks = function.blocks().len();
    }

    /// Notes that the parameter `value` of `body` arrives in `register`.
    pub(super) fn receive(&mut self, body: &ssa::Function, value: Value, register: Physical) {
        if let Some(&local) = body.debug().and_then(|table| table.params.get(&value)) {
            let part = ((FrameId::new(0), local), None);
            self.arguments.push((part, Place::Held(Holder::Register(register)), 0));
        }
    }

    pub(super) fn finish_selection(&mut self, counterparts: Counterparts) {
        self.counterparts = counterparts;
    }

    /// The moment of an allocated instruction that is, or serves, one that was selected at `moment`.
    pub(super) fn allocate(
        &mut self,
        body: &ssa::Function,
        moment: MomentId,
        whereabouts: Whereabouts<'_>,
    ) -> MomentId {
        let (mut moment, dominators) = (self.moments[moment].clone(), body.dominators());
        let is_in_register = |value| match (self.definitions[value], self.tenures[value]) {
            (Some(home), Some(Tenure { after, until })) if home == moment.block => {
                (until.unwrap_or(0)..after).contains(&moment.rank)
            }
            (None, _) | (_, Some(Tenure { until: Some(_), .. })) => false,
            (Some(home), _) => dominators.dominates(home, moment.block),
        };
        let own_holder = |value| {
            let register = self.counterparts.registers[value].filter(|_| is_in_register(value))?;
            whereabouts.of(register)
        };
        let holder =
            |value| own_holder(value).or_else(|| own_holder(*self.extensions.get(&value)?));
        // The operands of a dead instruction are not kept up, so only a live one is looked through.
        let is_missing = |value| self.definitions[value].is_some() && holder(value).is_none();
        let mut variables = Vec::new();
        for state in body.debug().into_iter().flat_map(|table| table.stack(moment.point.state)) {
            for &binding in &state.bindings {
                let Binding { local, piece, source, addend } = body.salvage(binding, is_missing);
                let place = self.fixed_place(source).or_else(|| match source {
                    Source::Value(value) => holder(value).map(Place::Held),
                    Source::Constant(_) => None,
                });
                variables.extend(place.map(|place| (((state.frame, local), piece), place, addend)));
            }
        }
        moment.variables = variables;
        self.moments.push(moment)
    }

    /// The moment of an instruction that does the work of a copy, and then of one at `moment`.
    pub(super) fn before_copy(
        &mut self,
        moment: MomentId,
        to: Physical,
        from: Physical,
    ) -> MomentId {
        self.renamed(moment, |register| Some(if register == to { from } else { register }))
    }

    /// As `moment`, but what each register held is in the one that `new` gives, or nowhere.
    pub(super) fn renamed(
        &mut self,
        moment: MomentId,
        new: impl Fn(Physical) -> Option<Physical>,
    ) -> MomentId {
        let mut moment = self.moments[moment].clone();
        moment.variables.retain_mut(|(_, place, _)| match place {
            Place::Held(Holder::Register(register)) => {
                new(*register).map(|new| *register = new).is_some()
            }
            _ => true,
        });
        self.moments.push(moment)
    }

    /// Where `source` is found, if that is the same all through the function.
    fn fixed_place(&self, source: Source) -> Option<Place> {
        let Counterparts { slots, homes, .. } = &self.counterparts;
        match source {
            Source::Value(value) => homes.get(&value).copied().map(Place::Frame),
            Source::Constant(Constant::Slot(slot)) => {
                Some(Place::Frame(Memory::at(Base::Slot(slots[slot]))))
            }
            Source::Constant(constant) => Some(Place::Constant(constant)),
        }
    }
}

/// The first extension of each integer that has one.
fn extensions(body: &ssa::Function) -> FxHashMap<Value, Value> {
    let mut extensions = FxHashMap::default();
    for &inst in body.blocks().flat_map(|block| body.insts(block)) {
        if let Some(&Op::Convert(Conversion::Signed | Conversion::Unsigned, to, narrow)) =
            body.op(inst)
            && let from = body.type_of(narrow)
            && from.is_integer()
            && to.is_integer()
            && from.size() < to.size()
        {
            extensions.entry(narrow).or_insert(inst);
        }
    }
    extensions
}
