//! Reads and writes.
//!
//! The vector loop makes no access that could trap where the scalar loop does not. An element that
//! only some iterations read is read in all lanes if it is known to exist, and else in just theirs.

use altitude_base::BinOp;
use altitude_hir::{Expr, ExprId, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use super::places::Place;
use super::{Result, Value, Walker};
use crate::analysis::{Dependence, Kind};
use crate::vectorize::plan::{AfterExit, Elements, Linear, Pattern, Step, StepId, Stream, Work};
use crate::vectorize::remarks::Refusal;

#[derive(Default)]
pub(super) struct State {
    /// The stream of each hoisted place that has one.
    streams: FxHashMap<ExprId, Stream>,
    /// The loads since the last store, each with the lanes that need it.
    loads: Vec<(Elements, Option<StepId>, StepId)>,
    /// The invariant places that the loop assigns.
    totals: FxHashSet<ExprId>,
    /// The invariant reads and divisions that some iteration makes, each with its place as written.
    may_trap: Vec<(ExprId, Option<ExprId>)>,
    /// The hoisted expressions that a store earlier in the first iteration may change. They are
    /// right only once the test before the vector loop has ruled that out.
    pub(super) unconfirmed: FxHashSet<ExprId>,
    /// Whether the iteration has passed a way out of the loop.
    pub(super) may_have_left: bool,
}

impl Walker<'_, '_> {
    /// The place `target`, which is about to be assigned.
    pub(super) fn assigned_place(&mut self, target: ExprId) -> Result<Place> {
        let place = self.place(target)?;
        if let Place::Linear(Linear { first, stride: 0 }) = place
            && !self.is_register(first)
        {
            self.memory.totals.insert(first);
        }
        Ok(place)
    }

    pub(super) fn is_register(&self, place: ExprId) -> bool {
        matches!(*self.function().expr(place), Expr::Var(variable)
            if !self.function().variable(variable).is_in_memory(self.types))
    }

    /// What `place` holds, which is written as `node`.
    pub(super) fn read(&mut self, node: ExprId, place: Place) -> Result<Value> {
        let Place::Linear(invariant @ Linear { first, stride: 0 }) = place else {
            return self.load(node, place).map(Value::Varying);
        };
        let is_assigned = match *self.function().expr(first) {
            Expr::Var(variable) if self.is_register(first) => self.assigned.contains(&variable),
            _ if self.memory.totals.contains(&first) => {
                self.plan.refer(node, false, Pattern::Total(first));
                true
            }
            ref place => {
                if !matches!(place, Expr::Var(_) | Expr::Global(_)) {
                    self.note_possible_trap(first, Some(node))?;
                }
                if self.may_have_been_written(node) {
                    self.memory.unconfirmed.insert(first);
                }
                self.plan.refer(node, false, Pattern::Invariant(first));
                false
            }
        };
        match self.path.values.get(&first) {
            Some(&value) => Ok(value),
            None if is_assigned => self.carried(first),
            None => Ok(Value::Linear(invariant)),
        }
    }

    fn load(&mut self, node: ExprId, place: Place) -> Result<StepId> {
        let (from, lane, needed) = (self.access(node, place)?, self.repr(node), self.path.mask);
        let serves = |&&(other, mask, _): &&(Elements, Option<StepId>, _)| {
            other == from
                && mask.is_none_or(|mask| needed.is_some_and(|needed| self.implies(needed, mask)))
        };
        let step =
            self.memory.loads.iter().find(serves).map(|&(.., step)| step).unwrap_or_else(|| {
                let work = Work::Load { from, mask: needed.map(|mask| self.resized(mask, lane)) };
                let step = self.plan.steps.push(Step { work, lane, span: self.span });
                self.memory.loads.push((from, needed, step));
                self.plan.scalar_cost += 1;
                step
            });
        self.plan.refer(node, false, Pattern::Moving(from, step));
        Ok(step)
    }

    /// Whether each lane of the mask `narrow` is seen to be one of `wide`.
    fn implies(&self, narrow: StepId, wide: StepId) -> bool {
        let narrow = self.plan.original_mask(narrow);
        narrow == self.plan.original_mask(wide)
            || matches!(self.plan.steps[narrow].work, Work::Binary(BinOp::And, a, b) if self.implies(a, wide) || self.implies(b, wide))
    }

    /// Assigns `value` to `place`, which is written as `node`.
    pub(super) fn write(&mut self, node: ExprId, place: Place, value: Value) -> Result<()> {
        let pattern = if let Place::Linear(Linear { first, stride: 0 }) = place {
            self.path.values.insert(first, value);
            if self.is_register(first) {
                return Ok(());
            } else if self.path.mask.is_some() || self.exit.is_some() {
                return Err(Refusal::Access(node, "is assigned in only some of the iterations"));
            }
            Pattern::Total(first)
        } else {
            let (to, lane, span) =
                (self.access(node, place)?, self.repr(node), self.function().span(node));
            let (value, mask) =
                (self.lanes(value, lane)?, self.path.mask.map(|mask| self.resized(mask, lane)));
            self.memory.loads.clear();
            self.plan.scalar_cost += 1;
            Pattern::Moving(
                to,
                self.plan.steps.push(Step { work: Work::Store { to, value, mask }, lane, span }),
            )
        };
        self.plan.refer(node, true, pattern);
        Ok(())
    }

    /// The elements of `place`, which this path is about to access.
    fn access(&mut self, node: ExprId, place: Place) -> Result<Elements> {
        let elements = self.elements(node, place)?;
        if let Elements::Stream(stream) = elements {
            self.memory.streams.insert(place.first(), stream);
            self.path.proven.insert(place.first());
        }
        Ok(elements)
    }

    /// Notes that the invariant `id` may trap. It is a division, or the place written as `node`.
    pub(super) fn note_possible_trap(&mut self, id: ExprId, node: Option<ExprId>) -> Result<()> {
        if self.has_unconfirmed_operand(id) {
            return Err(
                "a store in it may change an address or a divisor that it then reads".into()
            );
        }
        self.memory.may_trap.push((id, node));
        if !self.memory.may_have_left {
            self.path.proven.insert(id);
        }
        Ok(())
    }

    pub(super) fn has_unconfirmed_operand(&self, id: ExprId) -> bool {
        let mut found = false;
        self.function().for_each_child(id, |child| {
            found |= matches!(child, Node::Expr(operand) if self.memory.unconfirmed.contains(&operand));
        });
        found
    }

    /// Whether the iteration so far may have written what `node` reads.
    fn may_have_been_written(&self, node: ExprId) -> bool {
        let flows_to_node = |edge: &Dependence| {
            edge.kind() == Kind::Raw && self.graph[edge.sink()].node() == node.into()
        };
        self.plan.references.iter().any(|reference| reference.writes)
            && self.graph.dependences_in(self.id).any(flows_to_node)
    }

    /// Checks, at the end of the iteration, that nothing traps for being done before the loop. Takes
    /// the mask from each load that cannot trap in any lane.
    pub(super) fn check_accesses(&mut self) -> Result<()> {
        match self.memory.may_trap.iter().find(|(id, _)| !self.path.proven.contains(id)) {
            Some(&(_, Some(node))) => {
                return Err(Refusal::Access(
                    node,
                    "is read only under a condition, and may not exist otherwise",
                ));
            }
            Some(_) => return Err("it divides only under a condition".into()),
            None if self.memory.streams.is_empty() => return Err(Refusal::NO_ARRAY),
            None => {}
        }
        let streams =
            self.memory.streams.iter().filter(|(place, _)| self.path.proven.contains(place));
        let certain: FxHashSet<_> = streams.map(|(_, &stream)| stream).collect();
        let may_end = self.plan.after_exit == AfterExit::Leaves;
        for id in self.plan.steps.ids() {
            let Work::Load { from: from @ Elements::Stream(stream), .. } = self.plan.steps[id].work
            else {
                continue;
            };
            let enclosure =
                self.enclosure(stream.anchor).filter(|_| may_end || !certain.contains(&stream));
            if certain.contains(&stream) || enclosure.is_some() {
                self.plan.steps[id].work = Work::Load { from, mask: None };
            }
            let new = enclosure
                .map(|object| (stream, object))
                .filter(|new| !self.plan.enclosures.contains(new));
            self.plan.enclosures.extend(new);
        }
        if !may_end {
            self.plan.certain = certain;
        }
        Ok(())
    }

    /// The latest access to memory, if it is a store to just the lanes of `mask`.
    pub(super) fn last_store_under(&self, mask: StepId) -> Option<StepId> {
        let Pattern::Moving(_, step) = self.plan.references.last()?.pattern else { return None };
        let is_under = |own| self.plan.original_mask(own) == self.plan.original_mask(mask);
        matches!(self.plan.steps[step].work, Work::Store { mask: Some(own), .. } if is_under(own))
            .then_some(step)
    }

    /// Makes one store under `mask` of the two that end the arms of `test`, if both are to one stream.
    pub(super) fn merge_stores(
        &mut self,
        test: StepId,
        first: StepId,
        second: StepId,
        mask: Option<StepId>,
    ) {
        if let Work::Store { to: to @ Elements::Stream(_), value: a, .. } =
            self.plan.steps[first].work
            && let Work::Store { to: other, value: b, .. } = self.plan.steps[second].work
            && to == other
        {
            let model = self.plan.steps[first];
            let (value, mask) =
                (self.blend(test, a, b), mask.map(|mask| self.resized(mask, model.lane)));
            let merged =
                self.plan.steps.push(Step { work: Work::Store { to, value, mask }, ..model });
            self.plan.supersede(first, merged);
            self.plan.supersede(second, merged);
        }
    }
}
