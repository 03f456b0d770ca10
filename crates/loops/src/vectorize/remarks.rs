//! What became of a loop, or why it stays scalar, in the terms of its source.

use altitude_base::counted;
use altitude_hir::{Expr, ExprId};

use super::plan::AfterExit;
use super::{Choice, Decision};
use crate::analysis::{DependenceId, Kind, LoopId, Obstacle, Verdict};
use crate::nests::{Editor, Nest};

#[derive(Clone, Copy)]
pub(super) enum Refusal {
    /// The whole reason.
    Plain(&'static str),
    Uncounted,
    /// A place as written, and what is wrong with it.
    Access(ExprId, &'static str),
    /// A dependence, and why it cannot be kept.
    Dependence(DependenceId, &'static str),
    /// This hoisted place passes a value to the next iteration, and not as a reduction does.
    Recurrence(ExprId),
}

impl Decision {
    pub(super) fn describe(&self, editor: &Editor<'_>, nest: &Nest, id: LoopId) -> String {
        let Choice { shape, conditions, .. } = &self.choice;
        let mut text = format!("vectorized {} with {} lanes", nest.name(editor, id), shape.lanes);
        if self.choice.copies() > 1 {
            text += &format!(", {} vectors at a time", self.choice.copies());
        }
        for carry in &self.carries {
            let verb = if carry.kind.combiner().is_some() { "reducing" } else { "passing on" };
            text += &format!(", {verb} {}", editor.quote(carry.place));
        }
        text += match self.plan.after_exit {
            AfterExit::NoExit => "",
            AfterExit::Leaves => ", until an iteration may leave it",
            AfterExit::Continues => ", until a square root would set errno",
            AfterExit::Resumes => ", between one record and the next",
        };
        if conditions.count() > 0 {
            text += &format!(", after {} for overlap", counted(conditions.count(), "test"));
        }
        text
    }
}

impl Refusal {
    pub(super) const HEADING: &str = "not vectorized";
    pub(super) const NO_ARRAY: Self = Self::Plain("it does not run through an array of numbers");

    pub(super) fn describe(self, editor: &Editor<'_>, nest: &Nest, id: LoopId) -> String {
        let mut blocking = match *nest.graph[id].verdict() {
            Verdict::Serial(Obstacle::Dependence(dependence, _)) => Some(dependence),
            _ => None,
        };
        let reason = match self {
            Self::Plain(reason) => reason.into(),
            Self::Uncounted => nest.why_not_counted(editor, id),
            Self::Access(place, fault) => format!("{} {fault}", editor.quote(place)),
            Self::Dependence(dependence, fault) => {
                blocking = Some(dependence);
                format!("a dependence {fault}")
            }
            Self::Recurrence(place) => {
                blocking = carrier(editor, nest, id, place).or(blocking);
                let fault = match *nest.graph[id].verdict() {
                    Verdict::Reduction(_) if editor.repr(place).is_float() => {
                        "would round differently in another order"
                    }
                    _ => "passes from one iteration to the next",
                };
                format!("{} {fault}", editor.quote(place))
            }
        };
        let cited = blocking.map(|edge| format!("; it carries {}", nest.cite(editor, edge)));
        format!("{}: {reason}{}", Self::HEADING, cited.unwrap_or_default())
    }
}

/// The dependence by which the loop `id` carries `place`: a flow of values, if there is one.
fn carrier(editor: &Editor<'_>, nest: &Nest, id: LoopId, place: ExprId) -> Option<DependenceId> {
    let (graph, place) = (&nest.graph, editor.function().expr(place));
    let is_on_place = |&edge: &DependenceId| {
        let source = graph[edge].source();
        match (place, graph[source].scalar()) {
            (&Expr::Var(variable), Some(scalar)) => variable == scalar,
            (_, scalar) => scalar.is_none() && nest.stride(source, id) == Some(0),
        }
    };
    let carried =
        graph[id].dependences().iter().copied().filter(|&edge| graph[edge].is_carried_by(id));
    carried
        .filter(is_on_place)
        .min_by_key(|&edge| (graph[edge].needs_overlap(), graph[edge].kind() != Kind::Raw))
}

impl From<&'static str> for Refusal {
    fn from(reason: &'static str) -> Self {
        Self::Plain(reason)
    }
}
