//! A counted loop, taken apart so that others can be made from its pieces.

use std::ops::Range;

use altitude_base::{BinOp, Comparison, Conversion, Id, Mode, Span};
use altitude_hir::{Expr, ExprId, Node, Stmt, StmtId, VarId};

use super::screen::{assignment, is_arithmetic};
use super::{Editor, Substitution};
use crate::survey::flatten;
use crate::values::Interval;
use crate::{Graph, LoopId, StatementId};

/// With no longer a step, the distance that an unrolled loop covers fits in any counter.
const LONGEST_STEP: i64 = 1 << 16;

/// `for (counter = start; counter comparison bound; counter += step) body`.
///
/// The counter has at least 32 bits and does not wrap around. The start and the bound read no
/// memory, cannot trap, and name nothing that the loop assigns.
#[derive(Clone)]
pub(crate) struct Counted {
    pub(crate) id: LoopId,
    pub(crate) span: Span,
    pub(crate) counter: VarId,
    /// Without one, it goes on from what the counter holds.
    pub(crate) start: Option<ExprId>,
    /// The counter, in the type of the bound.
    side: ExprId,
    pub(crate) comparison: Comparison,
    pub(crate) bound: ExprId,
    pub(crate) step: i64,
    /// Whether each value of the counter is known to fit as a signed number, the last included.
    pub(crate) mode: Mode,
    /// Its statements, with all blocks opened, and without the step.
    pub(crate) body: Vec<StmtId>,
    /// The graph's numbers for its statements, from the start to the step.
    pub(crate) statements: Range<usize>,
    /// The `while`, and the statement before it that starts the counter.
    pub(crate) stmt: StmtId,
    pub(crate) opening: Option<StmtId>,
}

impl Counted {
    /// The loop `id`, which follows `previous` and assigns `assigned`, if it has this form.
    pub(super) fn new(
        editor: &Editor<'_>,
        graph: &Graph,
        id: LoopId,
        previous: Option<StmtId>,
        assigned: &[VarId],
    ) -> Option<Self> {
        let (function, types, it) = (editor.function(), editor.types(), &graph[id]);
        let induction = it.counter.filter(|_| it.is_regular)?;
        let (counter, step) = (induction.variable, induction.step);
        let Stmt::While { test, step: advance, body } = *function.stmt(it.stmt) else {
            return None;
        };
        let mut body = Vec::from_iter(flatten(function, body));
        let advance = advance.or_else(|| match *function.stmt(body.pop()?) {
            Stmt::Expr(last) => Some(last),
            _ => None,
        })?;
        let Expr::Assign { target, value: next, .. } = *function.expr(advance) else { return None };
        let Expr::Compare(comparison, left, right) = *function.expr(test) else { return None };

        let is_counter = |id| *function.expr(id) == Expr::Var(counter);
        let bits = |id| editor.repr(id).bits();
        let is_side = |id| match *function.expr(id) {
            Expr::Convert(Conversion::Signed | Conversion::Bits, it) => {
                is_counter(it) && editor.repr(id).is_integer() && bits(it) <= bits(id)
            }
            _ => is_counter(id),
        };
        let is_fixed = |id| {
            is_arithmetic(function, types, id)
                && !editor.variables(id).any(|it| assigned.contains(&it))
        };
        let (side, comparison, bound) = match is_side(left) {
            true => (left, comparison, right),
            false => (right, comparison.swapped(), left),
        };
        let fits = is_counter(target) && bits(target) >= 32 && step.abs() <= LONGEST_STEP;
        (fits && is_side(side) && is_fixed(bound) && comparison != Comparison::Ne).then_some(())?;

        let opening = previous.and_then(|id| Some((id, assignment(function, id)?)));
        let opening = opening.filter(|&(_, (variable, it))| variable == counter && is_fixed(it));
        let (opening, start) = opening.map(|(id, (_, start))| (id, start)).unzip();
        let is_promised = matches!(function.expr(next), Expr::Binary(_, Mode::NoOverflow, ..));
        let stops_in_time = matches!(comparison, Comparison::Lt | Comparison::Gt)
            && step.abs() == 1
            && bits(side) == bits(target);
        let mode = if is_promised || stops_in_time { Mode::NoOverflow } else { Mode::Plain };

        let own = || graph.statements().filter(|it| it.1.within == Some(id)).map(|it| it.0.index());
        let statements = own().next()? - usize::from(start.is_some())..own().last()? + 1;
        debug_assert!(
            opening.is_none_or(|it| {
                graph[StatementId::new(statements.start)].node == Node::Stmt(it)
            })
        );
        let (span, stmt) = (it.span(), it.stmt);
        Some(Self {
            id,
            span,
            counter,
            start,
            side,
            comparison,
            bound,
            step,
            mode,
            body,
            statements,
            stmt,
            opening,
        })
    }

    /// Whether it is `other`, or one of the two is inside the other.
    pub(crate) fn meets(&self, other: &Self) -> bool {
        self.statements.start < other.statements.end && other.statements.start < self.statements.end
    }

    /// Whether the start or the bound names one of `variables`.
    pub(crate) fn depends_on(&self, editor: &Editor<'_>, variables: &[VarId]) -> bool {
        let ends = self.start.into_iter().chain([self.bound]);
        ends.flat_map(|end| editor.variables(end)).any(|it| variables.contains(&it))
    }

    /// The same header, with variables replaced. The counter can be replaced by another variable.
    pub(crate) fn substituted(&self, editor: &mut Editor<'_>, by: &Substitution) -> Self {
        let counter = match by.get(&self.counter).map(|&it| editor.function().expr(it)) {
            Some(&Expr::Var(renamed)) => renamed,
            _ => self.counter,
        };
        let [side, bound] = [self.side, self.bound].map(|it| editor.substitute(it, by));
        let start = self.start.map(|it| editor.substitute(it, by));
        Self { counter, start, side, bound, ..self.clone() }
    }

    /// Whether the iteration with the counter's present value is one of the loop's.
    pub(crate) fn test(&self, editor: &mut Editor<'_>) -> ExprId {
        editor.at(self.span).compare(self.comparison, self.side, self.bound)
    }

    /// What the counter will be `turns` iterations on, if the loop gets that far.
    pub(crate) fn ahead(&self, editor: &mut Editor<'_>, turns: u32) -> ExprId {
        let counter = editor.at(self.span).var(self.counter);
        editor.offset(counter, i64::from(turns) * self.step, self.mode)
    }

    /// The whole loop, around `body`.
    pub(crate) fn around(&self, editor: &mut Editor<'_>, body: Vec<StmtId>) -> StmtId {
        let parts = self.begin(editor).into_iter().chain([self.resume(editor, body)]).collect();
        editor.block(parts)
    }

    /// `counter = start`.
    pub(crate) fn begin(&self, editor: &mut Editor<'_>) -> Option<StmtId> {
        let counter = editor.at(self.span).var(self.counter);
        Some(editor.assign(counter, self.start?))
    }

    /// A loop that runs `body` for the iterations that are left.
    pub(crate) fn resume(&self, editor: &mut Editor<'_>, body: Vec<StmtId>) -> StmtId {
        let test = self.test(editor);
        self.repeat(editor, test, 1, body)
    }

    /// A loop that runs `body` once for every `turns` iterations, as long as that many are left.
    /// In `body`, the counter is that of the first of them.
    pub(crate) fn strip(&self, editor: &mut Editor<'_>, turns: u32, body: Vec<StmtId>) -> StmtId {
        let (reach, signed) = (i64::from(turns - 1) * self.step, !self.comparison.is_unsigned());
        let mode = if signed { Mode::NoOverflow } else { Mode::Plain };
        let nearer = editor.at(self.span).offset(self.bound, -reach, mode);
        let test = editor.compare(self.comparison, self.side, nearer);
        let repetition = self.repeat(editor, test, turns, body);

        // A bound that cannot be moved so far leaves no room for so many iterations.
        let limits = Interval::of_type(editor.repr(self.bound).bits(), signed);
        let (test, limit) = match self.step > 0 {
            true => (Comparison::Ge, limits.low),
            false => (Comparison::Le, limits.high),
        };
        let limit = editor.int((limit + i128::from(reach)) as i64, self.bound);
        let has_room =
            editor.compare(if signed { test } else { test.unsigned() }, self.bound, limit);
        editor.when(has_room, vec![repetition])
    }

    fn repeat(
        &self,
        editor: &mut Editor<'_>,
        test: ExprId,
        turns: u32,
        body: Vec<StmtId>,
    ) -> StmtId {
        let (next, counter) = (self.ahead(editor, turns), editor.var(self.counter));
        let (step, body) = (Some(editor.assignment(counter, next)), editor.block(body));
        editor.stmt(Stmt::While { test, step, body })
    }

    /// What leaves in the counter what the loop would, and runs `last` in its last iteration only.
    pub(crate) fn skip(&self, editor: &mut Editor<'_>, mut last: Vec<StmtId>) -> Vec<StmtId> {
        let (test, counter) = (self.test(editor), editor.var(self.counter));
        let (low, high) =
            if self.step > 0 { (self.side, self.bound) } else { (self.bound, self.side) };
        let distance = editor.binary(BinOp::Sub, high, low);
        let is_strict = !self.comparison.symbol().ends_with('=');
        let distance = editor.offset(distance, -i64::from(is_strict), Mode::Plain);
        let [length, step] = [self.step.abs(), self.step].map(|it| editor.int(it, distance));
        let turns = editor.binary(BinOp::DivUnsigned, distance, length);
        let way = editor.binary(BinOp::Mul, turns, step);
        let way = editor.convert(Conversion::Signed, way, editor.repr(counter));
        let (arrived, beyond) = (editor.binary(BinOp::Add, counter, way), self.ahead(editor, 1));
        last.insert(0, editor.assign(counter, arrived));
        last.push(editor.assign(counter, beyond));
        self.begin(editor).into_iter().chain([editor.when(test, last)]).collect()
    }

    /// Puts `statements` in the place of the loop and of its start.
    pub(crate) fn replace(&self, editor: &mut Editor<'_>, statements: Vec<StmtId>) {
        self.opening.into_iter().for_each(|opening| editor.replace(opening, Vec::new()));
        editor.replace(self.stmt, statements);
    }
}
