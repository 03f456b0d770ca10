//! From the moments of a function's final instructions to ranges of its code.

use altitude_base::{Id, Span};
use altitude_rtl::{self as rtl, Holder, Instruction as _, Register, RegisterSet, Role, Strategy};
use altitude_ssa::debug::{Binding, FrameId};
use altitude_ssa::{self as ssa, Constant};
use rustc_hash::FxHashMap;

use super::{Found, Moment, Observer, Place};
use crate::dwarf::trail::{FrameAddress, Part, Position, Quantity, Stretch, Trail, extend};
use crate::x86_64::frame::Layout;
use crate::x86_64::instruction::{Base, Instruction, Memory};
use crate::x86_64::opcodes::{Opcode, Size};
use crate::x86_64::registers::in_dwarf;

/// A trail in the making, and what a debugger has been told by the instruction at hand.
struct Recorder<'a> {
    layout: &'a Layout,
    trail: Trail,
    marks: u32,
    /// What each variable that can be found is, and since where.
    open: FxHashMap<Part, (Position, Quantity)>,
    lags_since: Option<Position>,
}

/// What a debugger is shown at some instructions.
#[derive(Clone, Copy)]
struct Shown<'a> {
    variables: &'a [Found],
    memory_lags: bool,
    /// Without one, the instructions go with the line before them.
    place: Option<(FrameId, Span)>,
}

impl<'a> Shown<'a> {
    /// For code without a moment. Nothing need be true there of the line that it goes with.
    const NOTHING: Self = Self { variables: &[], memory_lags: true, place: None };

    fn at(moment: &'a Moment) -> Self {
        let place = Some((moment.frame, moment.span));
        Self { variables: &moment.variables, memory_lags: moment.point.memory_lags, place }
    }
}

impl Observer {
    /// Puts marks in the final code of `body`, and gives each instruction the span of its moment.
    pub(in crate::x86_64) fn into_trail(
        self,
        body: &ssa::Function,
        function: &mut rtl::Function<Instruction>,
        layout: &Layout,
        strategy: Strategy,
    ) -> Trail {
        let mut trail = self.memory(body, layout);
        trail.stretches.push(Stretch {
            start: Position::at(0),
            frame: FrameId::new(0),
            span: Span::NONE,
        });
        let mut recorder =
            Recorder { layout, trail, marks: 0, open: FxHashMap::default(), lags_since: None };
        // Optimized code may be stopped in its prologue, before a parameter has reached its slot.
        let own = &body.debug().expect("it is observed").frames[FrameId::new(0)];
        let is_parameter = |home: &Binding| own.subprogram.locals()[home.local].is_parameter();
        let prologue = Shown {
            variables: &self.arguments,
            memory_lags: strategy == Strategy::Thorough && own.homes.iter().any(is_parameter),
            place: None,
        };
        for block in function.blocks() {
            let is_entry = block == function.entry();
            let code = function.block_mut(block).instructions_mut();
            let old = std::mem::take(code);
            let is_prologue =
                |one: &&Instruction| is_entry && one.moment.is_none() && one.span == Span::NONE;
            let (first, rest) = old.split_at(old.iter().take_while(is_prologue).count());
            recorder.copy(first, prologue, code);
            // What the frame adds has no moment, and takes that of the next instruction that has one.
            // A label does not: a computed `goto` leads past it, and would miss a breakpoint there.
            let ends_run = |one: &Instruction| one.moment.is_some() || one.opcode == Opcode::Label;
            for run in rest.split_inclusive(ends_run) {
                let next = run.last().and_then(|last| last.moment);
                recorder.copy(
                    run,
                    next.map_or(Shown::NOTHING, |id| Shown::at(&self.moments[id])),
                    code,
                );
            }
        }
        let end = Position::at(recorder.marks + 1);
        recorder.show(end, &[]);
        recorder.let_lag(end, false);
        recorder.trail
    }

    /// A trail that has just the variables in memory.
    fn memory(&self, body: &ssa::Function, layout: &Layout) -> Trail {
        let (table, mut trail) = (body.debug().expect("it is observed"), Trail::default());
        let losses = body.losses();
        for (id, frame) in table.frames.iter() {
            for home in frame.homes.iter().filter(|home| !losses.affect(body, home)) {
                let place = self.fixed_place(home.source);
                let address = place.and_then(|place| quantity(layout, place, home.addend));
                trail.homes.extend(address.map(|address| ((id, home.local), address)));
            }
        }
        trail.lost = losses.globals;
        trail
    }
}

impl Recorder<'_> {
    /// Appends `run` to `code`, with marks. `shown` holds all through it, but for the registers that
    /// it has written.
    fn copy(&mut self, run: &[Instruction], shown: Shown<'_>, code: &mut Vec<Instruction>) {
        let (span, mut written) =
            (shown.place.map_or(Span::NONE, |(_, span)| span), RegisterSet::EMPTY);
        for instruction in run {
            if instruction.opcode != Opcode::Unwind
                && let Some(mark) = self.reach(instruction, shown, written)
            {
                code.push(Instruction::new(
                    Opcode::DebugMark,
                    Size::Quad,
                    (i64::from(mark),),
                    Span::NONE,
                ));
            }
            code.push(Instruction { span, ..*instruction });
            written = written | writes(instruction);
        }
    }

    /// Comes to `instruction`, and gives the number of the mark that it needs, if anything changes
    /// there or inside it.
    fn reach(
        &mut self,
        instruction: &Instruction,
        shown: Shown<'_>,
        written: RegisterSet,
    ) -> Option<u32> {
        let here = Position::at(self.marks + 1);
        let layout = self.layout;
        let without = |lost: RegisterSet| {
            let found = shown.variables.iter().filter_map(|&(part, place, addend)| match place {
                Place::Held(Holder::Register(register)) if lost.contains(register) => None,
                _ => Some((part, quantity(layout, place, addend)?)),
            });
            Vec::from_iter(found)
        };
        let mut has_changed = self.show(here, &without(written));
        if matches!(instruction.opcode, Opcode::Call | Opcode::CallForThreadLocal) {
            let inside = Position { is_inside: true, ..here };
            has_changed |= self.show(inside, &without(written | instruction.clobbers()));
        }
        has_changed |= self.let_lag(here, shown.memory_lags);
        if let Some((frame, span)) = shown.place
            && self
                .trail
                .stretches
                .last()
                .is_none_or(|last| (last.frame, last.span) != (frame, span))
        {
            self.trail.stretches.push(Stretch { start: here, frame, span });
            has_changed = true;
        }
        self.marks += u32::from(has_changed);
        has_changed.then_some(self.marks)
    }

    /// Has just `variables` be found from `here` on, and tells whether that is news.
    fn show(&mut self, here: Position, variables: &[(Part, Quantity)]) -> bool {
        let is_known = |(part, value): &(Part, Quantity)| {
            self.open.get(part).is_some_and(|(_, known)| known == value)
        };
        if variables.len() == self.open.len() && variables.iter().all(is_known) {
            return false;
        }
        let mut ended = std::mem::take(&mut self.open);
        for &(part, value) in variables {
            let goes_on = ended.get(&part).is_some_and(|&(_, known)| known == value);
            let since = if goes_on { ended.remove(&part) } else { None };
            self.open.insert(part, since.unwrap_or((here, value)));
        }
        for ((local, piece), (start, value)) in ended {
            self.trail
                .values
                .entry(local)
                .or_default()
                .entry(piece)
                .or_default()
                .push((start..here, value));
        }
        true
    }

    /// Says whether memory `lags` from `here` on, and tells whether that is news.
    fn let_lag(&mut self, here: Position, lags: bool) -> bool {
        match (self.lags_since, lags) {
            (None, true) => self.lags_since = Some(here),
            (Some(start), false) => {
                extend(&mut self.trail.lagging, start..here);
                self.lags_since = None;
            }
            _ => return false,
        }
        true
    }
}

/// What is at `place`, plus `addend`, unless it is undefined.
fn quantity(layout: &Layout, place: Place, addend: i64) -> Option<Quantity> {
    Some(match place {
        Place::Held(Holder::Register(register)) => Quantity::Register(in_dwarf(register), addend),
        Place::Held(Holder::Slot(slot)) => {
            Quantity::Spilled(layout.for_debugger(Memory::at(Base::Slot(slot))), addend)
        }
        Place::Frame(memory) => {
            let FrameAddress(base, offset) = layout.for_debugger(memory);
            Quantity::Frame(FrameAddress(base, offset.wrapping_add(addend)))
        }
        Place::Constant(Constant::Symbol(symbol)) => Quantity::Symbol(symbol, addend),
        Place::Constant(constant) => {
            Quantity::Constant(constant.scalar()?.word().wrapping_add_signed(addend))
        }
    })
}

fn writes(instruction: &Instruction) -> RegisterSet {
    let mut written = instruction.clobbers();
    instruction.for_each_register(|register, role| match register {
        Register::Physical(register) if role != Role::Read => written = written.with(register),
        _ => {}
    });
    written
}
