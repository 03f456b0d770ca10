//! From a loop to its [`Plan`], by executing one iteration symbolically.
//!
//! A value is either [`Linear`], and then stays a scalar for as long as it can, or it is in lanes.
//! Both arms of a branch are executed, and where they meet, each variable that they disagree on is
//! selected by the mask of the test.

mod lanes;
mod memory;
mod places;
mod values;
mod widths;

use std::collections::{BTreeMap, BTreeSet};

use altitude_base::{BinOp, Comparison, Span, Type, UnOp, recurse};
use altitude_hir::{Expr, ExprId, Function, Node, Stmt, StmtId, TypeId, Types, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use self::places::Place;
use super::plan::{AfterExit, Bound, Linear, Plan, Recurrence, Step, StepId, Work};
use super::remarks::Refusal;
use super::restate::Exit;
use super::{Parts, cost};
use crate::analysis::{AccessId, Graph, Interval, LoopId};
use crate::nests::{Editor, Nest};
use crate::syntax::Syntax;

type Result<T> = std::result::Result<T, Refusal>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Value {
    Linear(Linear),
    Varying(StepId),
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
    /// The size of the narrowest element that it accesses. Narrower lanes would gain nothing.
    narrowest: u32,
    exit: Option<Exit>,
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
    /// What is known of the integers that some steps give.
    ranges: FxHashMap<StepId, Interval>,
    /// The low bits of a step, in a narrower type.
    narrowed: FxHashMap<(StepId, Type), StepId>,
    declared: Vec<VarId>,
    /// The target of the assignment being walked, as written and as hoisted.
    target: Option<(ExprId, Place)>,
    memory: memory::State,
}

/// The plan for the regular loop `id`. It adds the hoisted
/// expressions to the function, but nothing refers to them yet.
pub(super) fn plan(
    editor: &mut Editor<'_>,
    nest: &Nest,
    id: LoopId,
    parts: Parts,
    exit: Option<Exit>,
) -> Result<Plan> {
    let (graph, assigned) = (&nest.graph, nest.assigned(id));
    let element = |access: AccessId| match graph[access].node() {
        Node::Expr(place) if editor.function().mentions(place, assigned) => {
            editor.types().repr(editor.ty(place)).filter(|ty| ty.vector().is_some())
        }
        _ => None,
    };
    let narrowest = nest
        .memory_accesses(id)
        .filter_map(element)
        .map(Type::size)
        .min()
        .ok_or(Refusal::NO_ARRAY)?;
    let plan =
        Plan { after_exit: exit.map_or(AfterExit::NoExit, |exit| exit.then), ..Plan::default() };
    let walker = Walker {
        types: editor.types(),
        editor,
        graph,
        id,
        assigned,
        narrowest,
        exit,
        plan,
        path: Path::default(),
        span: graph[id].span(),
        hoisted: FxHashMap::default(),
        planned: FxHashMap::default(),
        exact: FxHashSet::default(),
        promised: FxHashSet::default(),
        ranges: FxHashMap::default(),
        narrowed: FxHashMap::default(),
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
                let last = self.lanes(value, ty).ok().filter(|_| ty != Type::Bool);
                self.plan
                    .recurrences
                    .push(Recurrence { place, last: last.ok_or(Refusal::Recurrence(place))? });
            }
        }
        // The scalar loop is left to give such a variable its last value, and might end before it does.
        if self.plan.after_exit == AfterExit::Leaves && self.graph[self.id].leaves_private_value() {
            return Err("it may end before it assigns a variable that is read later".into());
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
            Stmt::Declare(variable, _) if self.exit.is_some_and(|exit| exit.marker == variable) => {
                let mask = self.path.mask.ok_or("it ends in its first iteration")?;
                self.step(Work::Exit(mask), self.plan.steps[mask].lane);
                self.memory.may_have_left |= self.plan.after_exit == AfterExit::Leaves;
                Ok(())
            }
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
        let outer = self.target.replace((target, place));
        // Any other store inside an expression could come between two reads of one statement,
        // and the graph has no dependence within a statement.
        let value = match *self.function().expr(value) {
            Expr::Assign { target, value, postfix: false } => {
                recurse(|| self.assign(target, value))?
            }
            _ => self.value(value)?,
        };
        self.target = outer;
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
        let holds = self.lanes(test, Type::Bool)?;
        let lane = self.plan.steps[holds].lane;
        let fails = self.step(Work::Unary(UnOp::Not, holds), lane);
        let outer = before.mask.map(|outer| self.resized(outer, lane));
        let [then_mask, otherwise_mask] = [holds, fails].map(|own| match outer {
            Some(outer) => self.step(Work::Binary(BinOp::And, outer, own), lane),
            None => own,
        });

        let start = self.plan.steps.len();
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
        let needs_branch = |step: &Step| {
            step.lane.is_float() || matches!(step.work, Work::Store { .. } | Work::Exit(_))
        };
        let is_branch = self.plan.steps.values().skip(start).any(needs_branch);
        self.plan.scalar_cost += if is_branch { cost::BRANCH } else { cost::CHOICE };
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
        ty.vector().ok_or(Refusal::Recurrence(place))?;
        Ok(Value::Varying(self.step(Work::Carried(place), ty)))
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
