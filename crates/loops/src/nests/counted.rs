//! A counted loop, taken apart so that others can be made from its pieces.

use std::ops::Range;

use altitude_base::{BinOp, Comparison, Conversion, Id, Mode, Span};
use altitude_hir::{Expr, ExprId, Stmt, StmtId, VarId};

use super::screen::is_arithmetic;
use super::{Editor, Substitution};
use crate::analysis::{AccessId, Graph, Induction, Interval, LoopId};
use crate::syntax::Syntax;

/// Steps are limited, so that the distance that an unrolled loop covers fits in any counter.
const LONGEST_STEP: i64 = 1 << 16;

/// `for (counter = start; counter comparison bound; counter += step) body`.
///
/// The counter has at least 32 bits and does not wrap around. The start and the bound read no
/// memory, cannot trap, and name nothing that the loop assigns.
#[derive(Clone)]
pub(super) struct Counted {
    pub(super) id: LoopId,
    pub(super) span: Span,
    pub(super) counter: VarId,
    /// A loop without a start goes on from what the counter holds.
    pub(super) start: Option<ExprId>,
    /// The counter, in the type of the bound.
    side: ExprId,
    pub(super) comparison: Comparison,
    pub(super) bound: ExprId,
    pub(super) step: i64,
    /// Whether each value of the counter is known to fit as a signed number, the last included.
    pub(super) mode: Mode,
    /// Its statements, with all blocks opened, and without the step.
    pub(super) body: Vec<StmtId>,
    /// The graph's numbers for its statements, from the start to the step.
    pub(super) statements: Range<usize>,
    /// The `while`, and the statement before it that starts the counter.
    pub(super) stmt: StmtId,
    pub(super) opening: Option<StmtId>,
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
        let (function, types, analysis) = (editor.function(), editor.types(), &graph[id]);
        let Induction { variable: counter, step } =
            analysis.counter.filter(|_| analysis.is_regular)?;
        let (span, stmt) = (analysis.span(), analysis.stmt);
        let Stmt::While { test, step: advance, body } = *function.stmt(stmt) else { return None };
        let mut body: Vec<_> = function.flatten(body).collect();
        let advance = advance.or_else(|| match *function.stmt(body.pop()?) {
            Stmt::Expr(last) => Some(last),
            _ => None,
        })?;
        let Expr::Assign { target, value: next, .. } = *function.expr(advance) else { return None };
        let Expr::Compare(comparison, left, right) = *function.expr(test) else { return None };

        let is_counter = |id| function.as_variable(id) == Some(counter);
        let bits = |id| editor.repr(id).bits();
        let is_side = |id| match *function.expr(id) {
            Expr::Convert(Conversion::Signed | Conversion::Bits, narrow) => {
                is_counter(narrow) && editor.repr(id).is_integer() && bits(narrow) <= bits(id)
            }
            _ => is_counter(id),
        };
        let is_fixed = |id| is_arithmetic(function, types, id) && !function.mentions(id, assigned);
        let (side, comparison, bound) = if is_side(left) {
            (left, comparison, right)
        } else {
            (right, comparison.swapped(), left)
        };
        let has_simple_step =
            is_counter(target) && bits(target) >= 32 && step.abs() <= LONGEST_STEP;
        let has_simple_test = is_side(side) && is_fixed(bound) && comparison != Comparison::Ne;
        if !has_simple_step || !has_simple_test {
            return None;
        }

        let start = match previous.and_then(|previous| function.as_assignment(previous)) {
            Some((variable, start)) if variable == counter && is_fixed(start) => Some(start),
            _ => None,
        };
        let opening = start.and(previous);
        let is_promised = matches!(function.expr(next), Expr::Binary(_, Mode::NoOverflow, ..));
        let stops_at_bound = matches!(comparison, Comparison::Lt | Comparison::Gt)
            && step.abs() == 1
            && bits(side) == bits(target);
        let mode = if is_promised || stops_at_bound { Mode::NoOverflow } else { Mode::Plain };

        let mut own = graph.statements.ids().filter(|&number| graph[number].within == Some(id));
        let (test, last) = (own.next()?.index(), own.next_back()?.index());
        let statements = test - usize::from(start.is_some())..last + 1;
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
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.statements.start < other.statements.end && other.statements.start < self.statements.end
    }

    /// The statement that makes `access`, if that is a simple one directly in the body.
    pub(super) fn statement_of(&self, graph: &Graph, access: AccessId) -> Option<StmtId> {
        self.body.iter().copied().find(|&id| graph[graph[access].statement].node == id.into())
    }

    /// Whether the start or the bound names one of `variables`.
    pub(super) fn depends_on(&self, editor: &Editor<'_>, variables: &[VarId]) -> bool {
        self.start
            .iter()
            .chain([&self.bound])
            .any(|&end| editor.function().mentions(end, variables))
    }

    /// The same header, with variables replaced. The counter can be replaced by another variable.
    pub(super) fn substituted(&self, editor: &mut Editor<'_>, by: &Substitution) -> Self {
        let renamed = by.get(&self.counter).and_then(|&place| editor.function().as_variable(place));
        let counter = renamed.unwrap_or(self.counter);
        let [side, bound] = [self.side, self.bound].map(|id| editor.substitute(id, by));
        let start = self.start.map(|id| editor.substitute(id, by));
        Self { counter, start, side, bound, ..self.clone() }
    }

    /// Whether the iteration with the counter's present value is one of the loop's.
    fn test(&self, editor: &mut Editor<'_>) -> ExprId {
        editor.at(self.span).compare(self.comparison, self.side, self.bound)
    }

    /// What the counter will be `count` iterations later, if the loop gets that far.
    pub(super) fn ahead(&self, editor: &mut Editor<'_>, count: u32) -> ExprId {
        let counter = editor.at(self.span).var(self.counter);
        editor.offset(counter, i64::from(count) * self.step, self.mode)
    }

    /// The whole loop, around `body`.
    pub(super) fn around(&self, editor: &mut Editor<'_>, body: Vec<StmtId>) -> StmtId {
        let parts = self.begin(editor).into_iter().chain([self.resume(editor, body)]).collect();
        editor.block(parts)
    }

    /// `counter = start`.
    pub(super) fn begin(&self, editor: &mut Editor<'_>) -> Option<StmtId> {
        let counter = editor.at(self.span).var(self.counter);
        Some(editor.set(counter, self.start?))
    }

    /// `statements`, run only if the loop has an iteration.
    pub(super) fn if_entered(
        &self,
        editor: &mut Editor<'_>,
        statements: Vec<StmtId>,
    ) -> Vec<StmtId> {
        let (opening, test) = (self.begin(editor), self.test(editor));
        opening.into_iter().chain([editor.when(test, statements)]).collect()
    }

    /// A loop that runs `body` for the iterations that are left.
    pub(super) fn resume(&self, editor: &mut Editor<'_>, body: Vec<StmtId>) -> StmtId {
        let test = self.test(editor);
        self.repeat(editor, test, 1, body)
    }

    /// A loop that runs `body` once for every `count` iterations, as long as that many are left.
    /// In `body`, the counter is that of the first of them.
    pub(super) fn strip_mined(
        &self,
        editor: &mut Editor<'_>,
        count: u32,
        body: Vec<StmtId>,
    ) -> StmtId {
        let (reach, signed) = (i64::from(count - 1) * self.step, !self.comparison.is_unsigned());
        let mode = if signed { Mode::NoOverflow } else { Mode::Plain };
        let nearer = editor.at(self.span).offset(self.bound, -reach, mode);
        let test = editor.compare(self.comparison, self.side, nearer);
        let repetition = self.repeat(editor, test, count, body);

        // A bound that cannot be moved so far leaves no room for so many iterations.
        let limits = Interval::of_type(editor.repr(self.bound).bits(), signed);
        let (test, limit) = if self.step > 0 {
            (Comparison::Ge, limits.low)
        } else {
            (Comparison::Le, limits.high)
        };
        let limit = editor.int_like((limit + i128::from(reach)) as i64, self.bound);
        let has_room =
            editor.compare(if signed { test } else { test.unsigned() }, self.bound, limit);
        editor.when(has_room, vec![repetition])
    }

    fn repeat(
        &self,
        editor: &mut Editor<'_>,
        test: ExprId,
        count: u32,
        body: Vec<StmtId>,
    ) -> StmtId {
        let (next, counter) = (self.ahead(editor, count), editor.var(self.counter));
        let (step, body) = (Some(editor.assign(counter, next)), editor.block(body));
        editor.stmt(Stmt::While { test, step, body })
    }

    /// Statements that go straight to the last iteration, if there is one, and run `last` in it. They
    /// leave in the counter what the loop would.
    pub(super) fn last_iteration(
        &self,
        editor: &mut Editor<'_>,
        mut last: Vec<StmtId>,
    ) -> Vec<StmtId> {
        let counter = editor.at(self.span).var(self.counter);
        let (low, high) =
            if self.step > 0 { (self.side, self.bound) } else { (self.bound, self.side) };
        let distance = editor.binary(BinOp::Sub, high, low);
        let is_strict = !self.comparison.symbol().ends_with('=');
        let distance = editor.offset(distance, -i64::from(is_strict), Mode::Plain);
        let [length, step] =
            [self.step.abs(), self.step].map(|value| editor.int_like(value, distance));
        let steps = editor.binary(BinOp::DivUnsigned, distance, length);
        let advance = editor.binary(BinOp::Mul, steps, step);
        let advance = editor.cast(Conversion::Signed, advance, editor.repr(counter));
        let (arrived, beyond) =
            (editor.binary(BinOp::Add, counter, advance), self.ahead(editor, 1));
        last.insert(0, editor.set(counter, arrived));
        last.push(editor.set(counter, beyond));
        self.if_entered(editor, last)
    }

    /// Whether it counts up by one to a bound of its own type.
    pub(super) fn can_be_cut(&self, editor: &Editor<'_>) -> bool {
        self.step == 1
            && self.comparison.unsigned() == Comparison::LtUnsigned
            && editor.function().as_variable(self.side).is_some()
    }

    /// The loop, which has a start and [can be cut](Self::can_be_cut), in strips of `length` iterations.
    pub(super) fn cut(&self, editor: &mut Editor<'_>, length: i64) -> Strips {
        let [first, end] = [(); 2].map(|()| editor.at(self.span).twin(self.counter));
        Strips {
            whole: self.clone(),
            within: Self { start: Some(first), bound: end, ..self.clone() },
            length,
        }
    }

    /// Puts `statements` in the place of the loop and of its start.
    pub(super) fn replace(&self, editor: &mut Editor<'_>, statements: Vec<StmtId>) {
        editor.replace(self.opening, self.stmt, statements);
    }
}

/// A loop that has been cut into strips.
pub(super) struct Strips {
    whole: Counted,
    /// The loop over one strip. Its start and its bound are variables.
    pub(super) within: Counted,
    length: i64,
}

impl Strips {
    /// A loop that runs `body` for each strip.
    pub(super) fn around(&self, editor: &mut Editor<'_>, mut body: Vec<StmtId>) -> StmtId {
        let (Self { whole, within, .. }, end) = (self, self.within.bound);
        let [first, start] =
            [within.start, whole.start].map(|start| start.expect("a loop that is cut has a start"));
        // The distance to the bound cannot overflow as an unsigned number, where `first + length` could.
        let (left, length) = (
            editor.at(whole.span).binary(BinOp::Sub, whole.bound, first),
            editor.int_like(self.length, first),
        );
        let taken = editor.extremum(Comparison::LtUnsigned, left, length);
        let beyond = editor.binary(BinOp::Add, first, taken);
        body.insert(0, editor.set(end, beyond));
        let (test, step) =
            (editor.compare(whole.comparison, first, whole.bound), Some(editor.assign(first, end)));
        let (opening, body) = (editor.set(first, start), editor.block(body));
        let strips = editor.stmt(Stmt::While { test, step, body });
        editor.block(vec![opening, strips])
    }
}
