//! From a loop to its [`Plan`], by executing one iteration symbolically.
//!
//! A value is either [`Linear`], and then stays a scalar for as long as it can, or it is a vector.
//! Both arms of a branch are executed, and where they meet, each variable that they disagree on is
//! selected by the mask of the test.

mod lanes;
mod memory;
mod values;

use std::collections::{BTreeMap, BTreeSet};

use altitude_base::{BinOp, Comparison, Span, Type, UnOp, recurse};
use altitude_hir::{Expr, ExprId, Function, Node, Stmt, StmtId, TypeId, Types, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use self::lanes::Lanes;
use super::Parts;
use super::plan::{Bound, Linear, Plan, Recurrence, StepId, Work};
use super::remarks::Refusal;
use crate::analysis::{AccessId, Graph, LoopId};
use crate::nests::{Editor, Nest};
use crate::syntax::Syntax;

type Result<T> = std::result::Result<T, Refusal>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Value {
    Linear(Linear),
    Varying(Lanes),
}

/// What depends on the path taken through the iteration.
#[derive(Clone, Default)]
struct Path {
    /// What has been assigned to each variable, and to each invariant place.
    values: BTreeMap<ExprId, Value>,
    /// The accesses and divisions that it has made, which therefore do not trap.
    proven: FxHashSet<ExprId>,
    /// The lanes that take it, unless all do.
    mask: Option<StepId>,
}

struct Walker<'a, 'e> {
    editor: &'a mut Editor<'e>,
    types: &'e Types,
    graph: &'a Graph,
    id: LoopId,
    /// The variables that the loop assigns or declares.
    assigned: &'a [VarId],
    plan: Plan,
    path: Path,
    /// Where the node being walked comes from.
    span: Span,

    hoisted: FxHashMap<(Expr, TypeId), ExprId>,
    planned: FxHashMap<(Work, Type), StepId>,
    /// The linear integers that do not wrap around, each with whether that is as a signed number.
    exact: FxHashSet<(ExprId, bool)>,
    /// The hoisted operations that every iteration promises not to overflow.
    promised: FxHashSet<ExprId>,
    /// The steps that depend on a carried place that is wider than a lane, and that place.
    wide_sums: FxHashMap<StepId, ExprId>,
    declared: Vec<VarId>,
    /// The target of the assignment being walked, as written and as hoisted.
    target: Option<(ExprId, Linear)>,
    memory: memory::State,
}

/// The plan for the regular loop `id`, on vectors of so many `bits`. It adds the hoisted
/// expressions to the function, but nothing refers to them yet.
pub(super) fn plan(
    editor: &mut Editor<'_>,
    nest: &Nest,
    id: LoopId,
    parts: Parts,
    bits: u32,
) -> Result<Plan> {
    let (graph, assigned) = (&nest.graph, nest.assigned(id));
    // The first array that the loop runs through sets the type of the vectors.
    let vector_for = |access: AccessId| match graph[access].node() {
        Node::Expr(place) if editor.function().mentions(place, assigned) => {
            editor.types().repr(editor.ty(place))?.vector()
        }
        _ => None,
    };
    let vector = nest.memory_accesses(id).find_map(vector_for).ok_or(Refusal::NO_ARRAY)?;
    let vector = vector.lane().vector_of(bits).ok_or("the target's vectors are too narrow")?;
    let plan = Plan { width: vector.lane().size(), size: vector.size(), ..Plan::default() };
    let walker = Walker {
        types: editor.types(),
        editor,
        graph,
        id,
        assigned,
        plan,
        path: Path::default(),
        span: graph[id].span(),
        hoisted: FxHashMap::default(),
        planned: FxHashMap::default(),
        exact: FxHashSet::default(),
        promised: FxHashSet::default(),
        wide_sums: FxHashMap::default(),
        declared: Vec::new(),
        target: None,
        memory: memory::State::default(),
    };
    walker.iteration(parts)
}

impl Walker<'_, '_> {
    fn iteration(mut self, Parts { test, step, body }: Parts) -> Result<Plan> {
        let mut inductions = Vec::new();
        for induction in self.graph[self.id].inductions() {
            let first = self.variable(induction.variable());
            let value = Linear { first, stride: induction.step() };
            self.path.values.insert(first, Value::Linear(value));
            inductions.push(first);
        }
        self.test(test)?;
        self.statement(body)?;
        if let Some(step) = step {
            self.effect(step)?;
        }
        self.check_accesses()?;

        for (place, value) in std::mem::take(&mut self.path.values) {
            if !inductions.contains(&place) && !self.is_private(place) {
                let ty = self.repr(place);
                let lanes = self.lanes(value, ty).ok();
                let whole = lanes.filter(|lanes| lanes.extension.is_some() || !self.is_wide(ty));
                let Lanes { step: last, extension } = whole.ok_or(Refusal::Recurrence(place))?;
                self.plan.recurrences.push(Recurrence { place, last, extension });
            }
        }
        Ok(self.plan)
    }

    /// Turns the loop's test into the first of the bounds.
    fn test(&mut self, test: ExprId) -> Result<()> {
        let Expr::Compare(comparison, left, right) = *self.function().expr(test) else {
            return Err(Refusal::Uncounted);
        };
        let (moving, comparison, end) = match (self.value(left)?, self.value(right)?) {
            (Value::Linear(a), Value::Linear(b)) if b.stride == 0 => (a, comparison, b),
            (Value::Linear(a), Value::Linear(b)) if a.stride == 0 => (b, comparison.swapped(), a),
            _ => return Err(Refusal::Uncounted),
        };
        let is_strict = match (comparison.unsigned(), moving.stride) {
            (Comparison::Ne, -1 | 1) => true,
            (Comparison::LtUnsigned, 1..) | (Comparison::GtUnsigned, ..0) => true,
            (Comparison::LeUnsigned, 1..) | (Comparison::GeUnsigned, ..0) => false,
            _ => return Err(Refusal::Uncounted),
        };
        if comparison != Comparison::Ne {
            self.exact.insert((moving.first, !comparison.is_unsigned()));
        }
        self.plan.bounds.insert(0, Bound { moving, end: end.first, is_strict });
        Ok(())
    }

    fn statement(&mut self, id: StmtId) -> Result<()> {
        recurse(|| match self.function().stmt(id).clone() {
            Stmt::Expr(expr) => self.effect(expr),
            Stmt::Block(all) => all.into_iter().try_for_each(|id| self.statement(id)),
            Stmt::Declare(variable, value) => {
                self.declared.push(variable);
                if let Some(value) = value {
                    let (place, value) = (self.variable(variable), self.value(value)?);
                    self.path.values.insert(place, value);
                }
                Ok(())
            }
            Stmt::If { test, then, otherwise } => {
                let test = self.value(test)?;
                let arm = |this: &mut Self, holds| match (holds, otherwise) {
                    (true, _) => this.statement(then),
                    (false, Some(otherwise)) => this.statement(otherwise),
                    (false, None) => Ok(()),
                };
                self.branch(test, arm).map(drop)
            }
            _ => unreachable!("an innermost loop of a nest has no other statements"),
        })
    }

    /// Walks `id`, whose value nothing uses.
    fn effect(&mut self, id: ExprId) -> Result<()> {
        match *self.function().expr(id) {
            Expr::Assign { target, value, .. } => self.assign(target, value).map(drop),
            Expr::Sequence(first, last) => {
                self.statement(first)?;
                last.map_or(Ok(()), |last| recurse(|| self.effect(last)))
            }
            _ => self.value(id).map(drop),
        }
    }

    fn assign(&mut self, target: ExprId, value: ExprId) -> Result<Value> {
        let place = self.assigned_place(target)?;
        self.target = Some((target, place));
        // Any other assignment inside an expression could come between two reads of one statement,
        // and the graph has no dependence within a statement.
        let value = match *self.function().expr(value) {
            Expr::Assign { target, value, postfix: false } => {
                recurse(|| self.assign(target, value))?
            }
            _ => self.value(value)?,
        };
        self.write(target, place, value)?;
        Ok(value)
    }

    /// Walks `arm` for both outcomes of `test`, and gives its two results.
    fn branch<R>(
        &mut self,
        test: Value,
        mut arm: impl FnMut(&mut Self, bool) -> Result<R>,
    ) -> Result<(R, R)> {
        let (span, before) = (self.span, self.path.clone());
        let holds = self.lanes(test, Type::Bool)?.step;
        let fails = self.step(Work::Unary(UnOp::Not, holds), self.plan.steps[holds].ty);
        let [then_mask, otherwise_mask] = [holds, fails].map(|own| match before.mask {
            Some(outer) => self.step(Work::Binary(BinOp::And, outer, own), self.plan.steps[own].ty),
            None => own,
        });

        self.path.mask = Some(then_mask);
        let first = arm(self, true)?;
        let then = std::mem::replace(&mut self.path, Path { mask: Some(otherwise_mask), ..before });
        let first_store = self.last_store_under(then_mask);
        let second = arm(self, false)?;
        self.span = span;
        if let Some((first, second)) = first_store.zip(self.last_store_under(otherwise_mask)) {
            self.merge_stores(holds, first, second, before.mask);
        }
        self.path.mask = before.mask;
        self.join(test, then)?;
        Ok((first, second))
    }

    /// Joins the path `then`, on which `test` holds, to this one, on which it fails.
    fn join(&mut self, test: Value, then: Path) -> Result<()> {
        self.path.proven.retain(|id| then.proven.contains(id));
        let places: BTreeSet<_> =
            then.values.keys().chain(self.path.values.keys()).copied().collect();
        for place in places {
            let (a, b) = (then.values.get(&place).copied(), self.path.values.remove(&place));
            // No path reads a private variable that it has not assigned.
            if a.and(b).is_some() || !self.is_private(place) {
                let [a, b] = [a, b].map(|value| value.map_or_else(|| self.carried(place), Ok));
                let value = self.choose(test, a?, b?, self.function().ty(place))?;
                self.path.values.insert(place, value);
            }
        }
        Ok(())
    }

    /// What `place`, which the loop assigns, holds when an iteration starts.
    fn carried(&mut self, place: ExprId) -> Result<Value> {
        if self.is_private(place) {
            return Err("it may read a variable that has no value".into());
        }
        let ty = self.repr(place);
        let vector = self.vector(ty).ok().filter(|_| ty != Type::Bool);
        let step = self.step(Work::Carried(place), vector.ok_or(Refusal::Recurrence(place))?);
        if self.is_wide(ty) {
            self.wide_sums.insert(step, place);
        }
        Ok(Value::Varying(step.into()))
    }

    /// Whether `place` is a variable that takes no value from one iteration to the next.
    fn is_private(&self, place: ExprId) -> bool {
        matches!(self.function().expr(place), Expr::Var(variable)
            if self.declared.contains(variable) || self.graph[self.id].privates().contains(variable))
    }

    fn function(&self) -> &Function {
        self.editor.function()
    }

    fn variable(&mut self, id: VarId) -> ExprId {
        self.hoist(Expr::Var(id), self.function().variable(id).ty())
    }

    /// The one id of `expr`, whose operands are hoisted.
    fn hoist(&mut self, expr: Expr, ty: TypeId) -> ExprId {
        let add = |(expr, ty): &(Expr, TypeId)| self.editor.at(self.span).expr(expr.clone(), *ty);
        let id = *self.hoisted.entry((expr, ty)).or_insert_with_key(add);
        if self.has_unconfirmed_operand(id) {
            self.memory.unconfirmed.insert(id);
        }
        id
    }

    /// How the value of `id` is held. An aggregate is held as its address.
    fn repr(&self, id: ExprId) -> Type {
        self.types.repr(self.function().ty(id)).unwrap_or(Type::Ptr)
    }
}
