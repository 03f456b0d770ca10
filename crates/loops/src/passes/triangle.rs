//! Interchanging two loops when the inner starts or ends at the counter of the outer.

use altitude_base::{BinOp, Comparison, Mode};
use altitude_hir::{Expr, ExprId, Function, StmtId};

use crate::rewrite::{Counted, Editor, Nest, Substitution};

/// Two loops that count up by one, in one signed type, with `i` outside and `j` inside.
pub(super) struct Triangle<'n> {
    outer: &'n Counted,
    inner: &'n Counted,
    /// Whether `j` starts at the diagonal. If not, it ends there.
    is_upper: bool,
    /// 0 if `j = i` is among the iterations, and 1 if it is just outside them.
    gap: i64,
}

impl<'n> Triangle<'n> {
    pub(super) fn new(
        editor: &Editor<'_>,
        nest: &Nest,
        outer: &'n Counted,
        inner: &'n Counted,
    ) -> Option<Self> {
        let (function, start) = (editor.function(), inner.start?);
        let repr = editor.repr(start);
        let is_plain = |it: &Counted| {
            it.step == 1
                && !it.comparison.is_unsigned()
                && [it.start, Some(it.bound)]
                    .iter()
                    .all(|it| it.is_some_and(|it| editor.repr(it) == repr))
        };
        (is_plain(outer) && is_plain(inner)).then_some(())?;
        let is_counter = |id| *function.expr(id) == Expr::Var(outer.counter);
        let is_one = |id| constant(function, id) == Some(1);
        let beyond = |id| match *function.expr(id) {
            Expr::Binary(BinOp::Add, _, left, right) => {
                (is_counter(left) && is_one(right)).then_some(1)
            }
            _ => is_counter(id).then_some(0),
        };
        let is_fixed = |id| !editor.variables(id).any(|it| nest.assigned(outer.id).contains(&it));
        let (is_upper, gap) = match (beyond(start), beyond(inner.bound)) {
            (Some(gap), None) if is_fixed(inner.bound) => (true, gap),
            (None, Some(excess)) if is_fixed(start) => (false, slack(inner) - excess),
            _ => return None,
        };
        (gap >= 0).then_some(Self { outer, inner, is_upper, gap })
    }

    /// The same iterations of `body` with `j` outside, on the counters that `renaming` gives.
    ///
    /// Each new bound is one that the old loops compute, or lies between two such, so none overflows.
    pub(super) fn transpose(
        &self,
        editor: &mut Editor<'_>,
        renaming: &Substitution,
        body: Vec<StmtId>,
    ) -> Vec<StmtId> {
        let [mut i, mut j] = [self.outer, self.inner].map(|it| it.substituted(editor, renaming));
        let (opening, has_any) = (i.begin(editor), i.test(editor));
        let (function, first) = (editor.function(), i.start.expect("a triangle has its starts"));
        let is_square = is_same(function, i.bound, j.bound) && slack(&i) <= slack(&j);
        let starts = constant(function, first).zip(j.start.and_then(|it| constant(function, it)));
        let is_flush = starts.is_some_and(|(i, j)| i <= j.saturating_add(self.gap));

        let column = editor.var(j.counter);
        if self.is_upper {
            j.start = Some(editor.offset(first, self.gap, Mode::NoOverflow));
            let diagonal = editor.offset(column, slack(&i) - self.gap, Mode::NoOverflow);
            i.bound = if is_square {
                diagonal
            } else {
                editor.extreme(Comparison::Lt, diagonal, i.bound)
            };
        } else {
            let last = editor.offset(i.bound, -slack(&i), Mode::NoOverflow);
            j.bound = editor.offset(last, slack(&j) - self.gap, Mode::NoOverflow);
            let diagonal = editor.offset(column, self.gap, Mode::NoOverflow);
            i.start = Some(if is_flush {
                diagonal
            } else {
                editor.extreme(Comparison::Gt, diagonal, first)
            });
        }
        let inner = i.around(editor, body);
        let outer = j.around(editor, vec![inner]);
        opening.into_iter().chain([editor.when(has_any, vec![outer])]).collect()
    }
}

/// How far the bound of a loop is beyond its last iteration.
fn slack(it: &Counted) -> i64 {
    (it.comparison == Comparison::Lt).into()
}

fn constant(function: &Function, id: ExprId) -> Option<i64> {
    if let Expr::Const(value) = *function.expr(id) { Some(value.signed()) } else { None }
}

/// Whether two bounds are the same variable or the same constant.
fn is_same(function: &Function, a: ExprId, b: ExprId) -> bool {
    function.expr(a) == function.expr(b)
}
