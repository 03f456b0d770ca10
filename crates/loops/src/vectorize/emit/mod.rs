//! From a plan to statements. The loop becomes:
//!
//! ```text
//! if (test) {
//!     count = the iterations that are left, or fewer if a bound or a stop says so
//!     if (count is worth it, and the other conditions hold) {
//!         pointers, invariant vectors, what is carried
//!         while (several vectors are left) the steps, several times
//!         while (one is left) the steps
//!         conclude what is carried, and advance the counters
//!     }
//! }
//! the loop as it was, for the rest
//! ```

mod accesses;
mod carries;
mod guard;
mod shuffles;
mod steps;

use altitude_base::{BinOp, Comparison, Conversion, Scalar, Type, recurse};
use altitude_hir::{Expr, ExprId, Stmt, StmtId};
use rustc_hash::FxHashMap;

use super::plan::{AfterExit, Plan, StepId};
use super::restate::Restatement;
use super::shape::{Method, Shape};
use super::{Decision, Parts};
use crate::analysis::Loop;
use crate::nests::Editor;

/// How many iterations stay scalar after a record has been beaten. Where that keeps happening, they
/// make up for the vector loop's false starts.
const STRETCH_AFTER_RECORD: i64 = 48;

/// The vectors that hold the lanes of one step, from the first lanes on.
type Vectors = Vec<ExprId>;

struct Emitter<'a, 'e> {
    editor: &'a mut Editor<'e>,
    analysis: &'a Loop,
    decision: &'a Decision,
    plan: &'a Plan,
    shape: &'a Shape,
    /// The statements of the block being built.
    block: Vec<StmtId>,
    /// The variable that holds each hoisted expression, and a pointer to each hoisted place.
    values: FxHashMap<ExprId, ExprId>,
    addresses: FxHashMap<ExprId, ExprId>,
    /// The variables that outlive an iteration: for steps that spread a value, and for carried places.
    spreads: FxHashMap<StepId, Vectors>,
    carried: FxHashMap<ExprId, Vectors>,
    /// A pointer to a spare element, for the lanes that must not touch their own.
    spare: Option<ExprId>,
}

/// Puts a vector loop before the loop of `analysis`. If that is a restatement, its original does the rest.
pub(super) fn rewrite(
    editor: &mut Editor<'_>,
    analysis: &Loop,
    decision: &Decision,
    restated: Option<&Restatement>,
) {
    let mut emitter = Emitter {
        editor: editor.at(analysis.span()),
        analysis,
        decision,
        plan: &decision.plan,
        shape: &decision.choice.shape,
        block: Vec::new(),
        values: FxHashMap::default(),
        addresses: FxHashMap::default(),
        spreads: FxHashMap::default(),
        carried: FxHashMap::default(),
        spare: None,
    };
    let (count, kept) = (emitter.count(), i64::from(emitter.keeps_last_iteration()));
    let guard = emitter.guard(count, kept);
    let then = emitter.nested(|this| {
        let done = this.vector_loops(count, kept);
        this.advance(done);
        this.update(count, BinOp::Sub, done);
        if this.plan.after_exit == AfterExit::Resumes {
            let stretch = this.editor.long(STRETCH_AFTER_RECORD);
            let shorter = this.editor.extremum(Comparison::LtUnsigned, count, stretch);
            this.assign(count, shorter);
        }
    });
    emitter.run(Stmt::If { test: guard, then, otherwise: None });

    let Parts { test, step, body } = decision.parts;
    let resumes = match decision.plan.after_exit {
        AfterExit::NoExit => decision.choice.conditions.resumes,
        after => after == AfterExit::Resumes,
    };
    let whole = if resumes {
        let body = emitter.nested(|this| this.past_the_stop(count));
        emitter.run(Stmt::While { test, step: None, body });
        let body = emitter.editor.block(emitter.block);
        vec![editor.stmt(Stmt::While { test, step: None, body })]
    } else {
        let vectors = emitter.editor.when(test, emitter.block);
        let rest = restated.is_none().then(|| editor.stmt(Stmt::While { test, step, body }));
        [vectors].into_iter().chain(rest).collect()
    };
    editor.replace(None, analysis.stmt(), whole);
}

impl Emitter<'_, '_> {
    /// Whether the last iteration must stay scalar. What it leaves in a private variable may be read,
    /// and the gap after its element of an interleaved stream may not exist.
    fn keeps_last_iteration(&self) -> bool {
        let reads_gaps = |&id: &StepId| {
            matches!(
                self.shape.method(self.plan, self.plan.steps[id].work),
                Method::Interleaved { .. }
            )
        };
        self.analysis.leaves_private_value() || self.decision.choice.order.iter().any(reads_gaps)
    }

    /// The body of a scalar loop that does the `count` iterations before a stop, and that one.
    fn past_the_stop(&mut self, count: ExprId) {
        let Parts { step, body, .. } = self.decision.parts;
        self.block.push(body);
        if let Some(step) = step {
            self.run(Stmt::Expr(step));
        }
        let [zero, one] = [0, 1].map(|value| self.editor.long(value));
        let test = self.editor.compare(Comparison::Eq, count, zero);
        let then = self.editor.stmt(Stmt::Break);
        self.run(Stmt::If { test, then, otherwise: None });
        self.update(count, BinOp::Sub, one);
    }

    /// Moves the induction variables on by `done` iterations.
    fn advance(&mut self, done: ExprId) {
        for induction in self.analysis.inductions() {
            let (variable, step) = (self.editor.var(induction.variable()), induction.step());
            let step = self.editor.long(step);
            let distance = self.editor.binary(BinOp::Mul, done, step);
            let distance =
                self.editor.cast(Conversion::Signed, distance, self.editor.repr(variable));
            self.update(variable, BinOp::Add, distance);
        }
    }

    /// What holds the value of the hoisted `id`. An aggregate stays a place.
    fn value(&mut self, id: ExprId) -> ExprId {
        if let Some(&known) = self.values.get(&id) {
            return known;
        }
        let ty = self.editor.ty(id);
        let value = match *self.editor.function().expr(id) {
            Expr::Const(_) => id,
            _ if self.editor.types().repr(ty).is_none() => self.with_operands(id),
            Expr::AddressOf(place) => {
                let place = self.with_operands(place);
                let address = self.editor.expr(Expr::AddressOf(place), ty);
                self.define(address)
            }
            _ => {
                let value = self.with_operands(id);
                self.define(value)
            }
        };
        self.values.insert(id, value);
        value
    }

    /// The hoisted `id`, on the values of its operands.
    fn with_operands(&mut self, id: ExprId) -> ExprId {
        let function = self.editor.function();
        let (expr, ty, span) = (function.expr(id).clone(), function.ty(id), function.span(id));
        let expr = expr.map_operands(|operand| recurse(|| self.value(operand)));
        let copy = self.editor.at(span).expr(expr, ty);
        self.editor.at(self.analysis.span());
        copy
    }

    /// What holds a pointer to the hoisted `place`.
    fn address(&mut self, place: ExprId) -> ExprId {
        if let Some(&known) = self.addresses.get(&place) {
            return known;
        }
        let found = self.with_operands(place);
        let ty = self.editor.types().plain_pointer(self.editor.repr(place));
        let address = self.editor.expr(Expr::AddressOf(found), ty);
        let address = self.define(address);
        self.addresses.insert(place, address);
        address
    }

    fn int(&mut self, value: i64, ty: Type) -> ExprId {
        self.constant(Scalar::int(ty, value))
    }

    fn constant(&mut self, value: Scalar) -> ExprId {
        let ty = self.editor.types().plain(value.ty());
        self.editor.constant(value, ty)
    }

    fn splat(&mut self, value: i64, ty: Type) -> ExprId {
        let value = self.int(value, ty.lane());
        self.editor.cast(Conversion::Splat, value, ty)
    }

    /// A new variable that starts as `expr`, which is of type `ty`.
    fn compute(&mut self, expr: Expr, ty: Type) -> ExprId {
        let ty = self.editor.types().plain(ty);
        let value = self.editor.expr(expr, ty);
        self.define(value)
    }

    /// A new variable that starts as `value`.
    fn define(&mut self, value: ExprId) -> ExprId {
        self.editor.save(None, value, &mut self.block)
    }

    fn assign(&mut self, target: ExprId, value: ExprId) {
        self.block.push(self.editor.set(target, value));
    }

    /// `target = target op operand`.
    fn update(&mut self, target: ExprId, op: BinOp, operand: ExprId) {
        let value = self.editor.binary(op, target, operand);
        self.assign(target, value);
    }

    fn run(&mut self, stmt: Stmt) {
        self.block.push(self.editor.stmt(stmt));
    }

    /// The block of the statements that `fill` adds.
    fn nested(&mut self, fill: impl FnOnce(&mut Self)) -> StmtId {
        let outer = std::mem::take(&mut self.block);
        fill(self);
        let inner = std::mem::replace(&mut self.block, outer);
        self.editor.block(inner)
    }
}
