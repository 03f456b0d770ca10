//! A point and a place in the text for the instructions that passes have added or moved.
//!
//! Such an instruction counts as a part of its neighbour. It takes the neighbour's line along with
//! its state, so that a debugger never shows one line with the variables of another.

use altitude_base::{IdVec, Span};
use altitude_ssa::debug::Point;
use altitude_ssa::{Block, Function, Op, User, Value};

type Known = Option<(Point, Span)>;

pub(super) struct Points {
    insts: IdVec<Value, Known>,
    terminators: IdVec<Block, Known>,
}

impl Points {
    pub(super) fn of(body: &Function) -> Self {
        let graph = body.graph();
        let mut points = Self {
            insts: IdVec::filled(None, body.value_count()),
            terminators: IdVec::filled(None, graph.node_count()),
        };
        let own = |user| {
            let span = match user {
                User::Value(inst) => body.span(inst),
                User::Terminator(block) => body.terminator_span(block),
            };
            body.point(user).filter(|_| span != Span::NONE).map(|point| (point, span))
        };
        for &block in graph.reverse_postorder() {
            // Until the last effect that has no point, memory is not what any point says.
            let acts = |&inst: &Value| {
                own(User::Value(inst)).is_none() && body.op(inst).is_some_and(Op::has_effect)
            };
            let leading =
                body.insts(block).iter().take_while(|&&inst| own(User::Value(inst)).is_none());
            let lagging = leading.enumerate().filter(|(_, inst)| acts(inst)).last();
            // What starts the entry is the prologue, and has no point. Such an effect elsewhere, as a
            // store after a loop, had best be over when the next line begins.
            let first = body.steps(block).find_map(own);
            let mut known = match *graph.predecessors(block) {
                [] => None,
                [only] if lagging.is_some() => points.terminators[only].or(first),
                [only] => first.or(points.terminators[only]),
                _ => first,
            };
            for (position, user) in body.steps(block).enumerate() {
                known = own(user).or(known);
                let lags = lagging.is_some_and(|(last, _)| position <= last);
                let here = known.map(|(point, span)| {
                    (Point { memory_lags: point.memory_lags || lags, ..point }, span)
                });
                match user {
                    User::Value(inst) => points.insts[inst] = here,
                    User::Terminator(block) => points.terminators[block] = here,
                }
            }
        }
        points
    }

    pub(super) fn at(&self, user: User) -> Known {
        match user {
            User::Value(inst) => self.insts[inst],
            User::Terminator(block) => self.terminators[block],
        }
    }
}
