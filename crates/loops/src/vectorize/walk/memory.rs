//! Places, and the reads and writes of them.

use altitude_base::{BinOp, Conversion, recurse};
use altitude_hir::{Expr, ExprId, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Result, Value, Walker};
use crate::analysis::{Dependence, Kind};
use crate::vectorize::plan::{Linear, Pattern, Step, StepId, Stream, Work};
use crate::vectorize::remarks::Refusal;

const SCATTERED: &str = "is not accessed one element after another";

#[derive(Default)]
pub(super) struct State {
    streams: FxHashMap<ExprId, Stream>,
    stores: usize,
    /// The invariant places that the loop assigns.
    totals: FxHashSet<ExprId>,
    /// The reads and divisions that some iteration makes, each with its place as written.
    may_trap: Vec<(ExprId, Option<ExprId>)>,
    /// The hoisted expressions that a store earlier in the first iteration may change. They are
    /// right only once the test before the vector loop has ruled that out.
    pub(super) unconfirmed: FxHashSet<ExprId>,
}

impl Walker<'_, '_> {
    /// The place `id`, with its stride in bytes.
    pub(super) fn place(&mut self, id: ExprId) -> Result<Linear> {
        let scattered = Refusal::Access(id, SCATTERED);
        let (expr, stride) = match self.function().expr(id).clone() {
            Expr::Var(variable) => return Ok(Linear::invariant(self.variable(variable))),
            global @ Expr::Global(_) => (global, 0),
            Expr::Deref(pointer) => {
                let pointer = self.address_part(pointer, id)?;
                (Expr::Deref(pointer.first), pointer.stride)
            }
            Expr::Field { record, field } => {
                let record = self.address_part(record, id)?;
                (Expr::Field { record: record.first, field }, record.stride)
            }
            Expr::Index { base, mut subscripts } => {
                let ty = self.function().ty(base);
                let Linear { first: mut base, mut stride } = self.address_part(base, id)?;
                // A variable may hold a pointer of another type, and the type gives the strides.
                if self.function().ty(base) != ty {
                    base = self.hoist(Expr::Convert(Conversion::Bits, base), ty);
                }
                let dimensions = self.types.strides(ty).expect("verified");
                for (subscript, dimension) in subscripts.iter_mut().zip(&dimensions) {
                    let (index, width) = (self.address_part(*subscript, id)?, dimension.width());
                    let varies = |extent| index.stride != 0 || self.assigned.contains(extent);
                    let bytes = i64::try_from(width.bytes()).ok();
                    stride = (bytes.filter(|_| !width.factors().iter().any(varies)))
                        .and_then(|bytes| bytes.checked_mul(index.stride)?.checked_add(stride))
                        .ok_or(scattered)?;
                    self.keep_from_wrapping(index, true);
                    *subscript = index.first;
                }
                (Expr::Index { base, subscripts }, stride)
            }
            _ => return Err("it has a value that is not a scalar".into()),
        };
        Ok(Linear { first: self.hoist(expr, self.function().ty(id)), stride })
    }

    /// The aggregate, pointer or subscript `id`, which locates the place `whole`.
    fn address_part(&mut self, id: ExprId, whole: ExprId) -> Result<Linear> {
        let found = if self.types.is_aggregate(self.function().ty(id)) {
            recurse(|| self.place(id)).map(Value::Linear)
        } else {
            self.value(id)
        };
        match found {
            Ok(Value::Linear(linear)) => Ok(linear),
            _ => Err(Refusal::Access(whole, SCATTERED)),
        }
    }

    /// The place `target`, which is about to be assigned.
    pub(super) fn assigned_place(&mut self, target: ExprId) -> Result<Linear> {
        let place = self.place(target)?;
        if place.stride == 0 && !self.is_register(place.first) {
            self.memory.totals.insert(place.first);
        }
        Ok(place)
    }

    fn is_register(&self, place: ExprId) -> bool {
        matches!(*self.function().expr(place), Expr::Var(variable)
            if !self.function().variable(variable).is_in_memory(self.types))
    }

    /// What `place` holds, which is written as `node`.
    pub(super) fn read(&mut self, node: ExprId, place: Linear) -> Result<Value> {
        let first = place.first;
        if place.stride != 0 {
            let stream = self.stream(node, place)?;
            let ty = self.plan.vector(self.repr(first)).expect("a stream is of numbers");
            let step = self.step(Work::Load(stream, self.memory.stores), ty);
            self.plan.refer(node, false, Pattern::Stream(stream, step));
            self.memory.may_trap.push((first, Some(node)));
            self.path.proven.insert(first);
            return Ok(Value::Varying(step.into()));
        }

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
            None => Ok(Value::Linear(place)),
        }
    }

    /// Assigns `value` to `place`, which is written as `node`.
    pub(super) fn write(&mut self, node: ExprId, place: Linear, value: Value) -> Result<()> {
        let (first, span) = (place.first, self.function().span(node));
        let pattern = if place.stride != 0 {
            let stream = self.stream(node, place)?;
            let value = self.lanes(value, self.repr(first))?.step;
            let (work, ty) =
                (Work::Store { stream, value, mask: self.path.mask }, self.plan.steps[value].ty);
            self.memory.stores += 1;
            self.path.proven.insert(first);
            Pattern::Stream(stream, self.plan.steps.push(Step { work, ty, span }))
        } else {
            self.path.values.insert(first, value);
            if self.is_register(first) {
                return Ok(());
            } else if self.path.mask.is_some() {
                return Err(Refusal::Access(node, "is assigned in only some of the iterations"));
            }
            Pattern::Total(first)
        };
        self.plan.refer(node, true, pattern);
        Ok(())
    }

    /// The elements from `place` on, which is written as `node`.
    fn stream(&mut self, node: ExprId, place: Linear) -> Result<Stream> {
        if let Some(&known) = self.memory.streams.get(&place.first) {
            return Ok(known);
        }
        let (ty, descends) = (self.function().ty(node), place.stride < 0);
        let element = self.types.repr(ty).filter(|repr| repr.vector().is_some());
        let size = element.ok_or(Refusal::Access(node, "is not an array of numbers"))?.size();
        if place.stride.unsigned_abs() != size.into() {
            return Err(Refusal::Access(node, SCATTERED));
        } else if size != self.plan.width {
            return Err(Refusal::Access(node, "differs in width from another array"));
        } else if !self.memory.streams.is_empty() && descends != self.plan.descends {
            return Err(Refusal::Access(node, "runs the opposite way to another array"));
        }
        self.plan.descends = descends;
        let stream =
            self.anchored(place.first).unwrap_or(Stream { anchor: place.first, offset: 0 });
        self.memory.streams.insert(place.first, stream);
        Ok(stream)
    }

    /// `a[i + c]` as `c` elements after `a[i]`, if the sum does not overflow.
    fn anchored(&mut self, place: ExprId) -> Option<Stream> {
        let Expr::Index { base, mut subscripts } = self.function().expr(place).clone() else {
            return None;
        };
        let dimensions = self.types.strides(self.function().ty(base))?;
        let (last, dimension) = subscripts.iter_mut().zip(&dimensions).next_back()?;
        let Expr::Binary(op, _, left, right) = *self.function().expr(*last) else { return None };
        let small = |id| {
            let constant = self.as_constant(Value::Linear(Linear::invariant(id)))?;
            i16::try_from(constant.signed()).ok().map(i64::from)
        };
        let (rest, offset) = match (op, small(left), small(right)) {
            (BinOp::Add, _, Some(term)) => (left, term),
            (BinOp::Add, Some(term), _) => (right, term),
            (BinOp::Sub, _, Some(term)) => (left, -term),
            _ => return None,
        };
        let width = dimension.width();
        let is_unit = width.bytes() == self.plan.width.into() && width.factors().is_empty();
        if !is_unit || !(self.promised.contains(last) || self.repr(rest).bits() == 64) {
            return None;
        }
        *last = rest;
        let anchor = self.hoist(Expr::Index { base, subscripts }, self.function().ty(place));
        Some(Stream { anchor, offset })
    }

    /// Notes that the invariant `id` may trap. It is a division, or the place written as `node`.
    pub(super) fn note_possible_trap(&mut self, id: ExprId, node: Option<ExprId>) -> Result<()> {
        if self.has_unconfirmed_operand(id) {
            return Err(
                "a store in it may change an address or a divisor that it then reads".into()
            );
        }
        self.memory.may_trap.push((id, node));
        self.path.proven.insert(id);
        Ok(())
    }

    pub(super) fn has_unconfirmed_operand(&self, id: ExprId) -> bool {
        let mut found = false;
        self.function().for_each_child(id, |child| {
            found |=
                matches!(child, Node::Expr(operand) if self.memory.unconfirmed.contains(&operand));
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

    /// Checks, at the end of the iteration, that nothing traps for being done in every lane.
    pub(super) fn check_accesses(&self) -> Result<()> {
        match self.memory.may_trap.iter().find(|(id, _)| !self.path.proven.contains(id)) {
            Some(&(_, Some(node))) => Err(Refusal::Access(
                node,
                "is read only under a condition, and may not exist otherwise",
            )),
            Some(_) => Err("it divides only under a condition".into()),
            None if self.memory.streams.is_empty() => Err(Refusal::NO_ARRAY),
            None => Ok(()),
        }
    }

    /// The latest access to memory, if it is a store to just the lanes of `mask`.
    pub(super) fn last_store_under(&self, mask: StepId) -> Option<StepId> {
        let Pattern::Stream(_, step) = self.plan.references.last()?.pattern else { return None };
        matches!(self.plan.steps[step].work, Work::Store { mask: Some(own), .. } if own == mask)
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
        let (Work::Store { stream, value: a, .. }, Work::Store { stream: other, value: b, .. }) =
            (self.plan.steps[first].work, self.plan.steps[second].work)
        else {
            return;
        };
        let Step { ty, span, .. } = self.plan.steps[first];
        if stream != other {
            return;
        }
        let value = self.step(Work::Select(test, a, b), ty);
        let merged =
            self.plan.steps.push(Step { work: Work::Store { stream, value, mask }, ty, span });
        for old in [first, second] {
            self.plan.steps[old].work = Work::Nothing;
            let references = self.plan.references.iter_mut();
            for reference in
                references.filter(|reference| reference.pattern == Pattern::Stream(stream, old))
            {
                reference.pattern = Pattern::Stream(stream, merged);
            }
        }
    }
}
