//! Taking over the points of a function whose body has been copied in the place of a call.

use altitude_base::{Id, Span, recurse};
use rustc_hash::FxHashMap;

use super::{Binding, Frame, FrameId, Losses, Point, Source, State, StateId, Table};
use crate::tools::Copies;
use crate::{Constant, Function, User, Value};

impl Function {
    /// Gives the `copies` of the body of `callee` its points, as those of a frame that `call` has entered.
    #[doc(hidden)]
    pub fn inline_points(&mut self, call: Value, callee: &Function, copies: &Copies) {
        let (Some(site), Some(theirs)) = (self.point(User::Value(call)), callee.debug()) else {
            return;
        };
        let Some(mut ours) = self.debug.take() else { return };
        let mut import = Import {
            caller: self,
            callee,
            copies,
            losses: callee.losses(),
            site: (site, self.span(call)),
            theirs,
            ours: &mut ours,
            frames: FxHashMap::default(),
            states: FxHashMap::default(),
        };
        let mut points = Vec::new();
        for user in callee.blocks().flat_map(|block| callee.steps(block)) {
            let Some(Point { state, memory_lags }) = callee.point(user) else { continue };
            let copy = match user {
                User::Value(inst) => User::Value(copies.value(inst)),
                User::Terminator(block) => User::Terminator(copies.block(block)),
            };
            let memory_lags = memory_lags || site.memory_lags;
            points.push((copy, Point { state: import.state(state), memory_lags }));
        }
        let lost_globals = import.losses.globals;
        ours.lost_globals.extend(lost_globals);
        ours.unsettle([site.state], &theirs.frames[FrameId::new(0)].unsettled);
        self.debug = Some(ours);
        points.into_iter().for_each(|(copy, point)| self.set_point(copy, Some(point)));
    }
}

/// Only the states and frames that some point leads to are taken over. Those of calls that have
/// vanished would double with each level of a call graph.
struct Import<'a> {
    caller: &'a Function,
    callee: &'a Function,
    copies: &'a Copies,
    losses: Losses,
    /// The point of the call, and its text.
    site: (Point, Span),
    theirs: &'a Table,
    ours: &'a mut Table,
    frames: FxHashMap<FrameId, FrameId>,
    states: FxHashMap<StateId, StateId>,
}

impl Import<'_> {
    fn state(&mut self, id: StateId) -> StateId {
        if let Some(&known) = self.states.get(&id) {
            return known;
        }
        let State { frame, caller, ref bindings } = self.theirs.states[id];
        let caller = caller.map_or(self.site.0.state, |caller| recurse(|| self.state(caller)));
        let frame = self.frame(frame, self.ours.states[caller].frame);
        let bindings = bindings.iter().filter_map(|binding| self.binding(binding)).collect();
        let new = self.ours.states.push(State { frame, caller: Some(caller), bindings });
        self.states.insert(id, new);
        new
    }

    /// The counterpart of the frame `id`, which our frame `caller` has called.
    fn frame(&mut self, id: FrameId, caller: FrameId) -> FrameId {
        if let Some(&known) = self.frames.get(&id) {
            return known;
        }
        let Frame { subprogram, call, homes, unsettled } = &self.theirs.frames[id];
        let intact = homes.iter().filter(|home| !self.losses.affect(self.callee, home));
        let mut unsettled = unsettled.clone();
        if self.site.0.memory_lags {
            unsettled.extend(&self.ours.frames[caller].unsettled);
        }
        let frame = Frame {
            unsettled,
            subprogram: subprogram.clone(),
            call: Some((caller, call.map_or(self.site.1, |(_, span)| span))),
            homes: intact.filter_map(|home| self.binding(home)).collect(),
        };
        let new = self.ours.frames.push(frame);
        self.frames.insert(id, new);
        new
    }

    fn binding(&self, binding: &Binding) -> Option<Binding> {
        let copy = match binding.source {
            Source::Value(value) => self.copies.of_value(value)?,
            Source::Constant(Constant::Slot(slot)) => self.copies.of_slot(slot)?,
            Source::Constant(_) => return Some(*binding),
        };
        Some(Binding { source: Source::of(self.caller, copy), ..*binding })
    }
}
