//! Complete unrolling of the short loops inside others, such as those over a filter's window or a
//! pixel's channels. The loop around them is then an innermost one, which can run on vectors.

use altitude_hir::{Expr, Function, Stmt, StmtId};

use crate::nests::{Context, Counted, Editor, Goal, Nest, Substitution, rewrite_nests};
use crate::syntax::Syntax;

const MOST_ITERATIONS: u64 = 5;
/// The most accesses to memory in all the copies together.
const MOST_ACCESSES: u64 = 32;

/// Replaces each short innermost loop of a nest by a copy of its body for each iteration.
pub fn unroll_short_loops(function: &mut Function, context: &Context<'_>) {
    let goal = Goal { rounds: 3, in_place: true, is_promising: has_small_bound, ..Goal::NESTS };
    rewrite_nests(function, context, goal, |editor, nest| {
        let inner = nest
            .innermost()
            .filter(|&id| nest.graph[id].parent.is_some())
            .filter_map(|id| nest.counted(id));
        inner.fold(false, |changed, inner| unroll(editor, nest, inner).is_some() | changed)
    });
}

/// Whether a loop inside the loop `id` compares its counter with a small constant.
fn has_small_bound(function: &Function, id: StmtId) -> bool {
    let tests = function
        .stmts(id)
        .skip(1)
        .filter_map(|stmt| if let Stmt::While { test, .. } = *stmt { Some(test) } else { None });
    tests.map(|test| function.expr(test)).any(|test| {
        matches!(*test, Expr::Compare(_, _, bound) if function.as_integer(bound).is_some_and(|bound| bound.unsigned_abs() <= MOST_ITERATIONS))
    })
}

fn unroll(editor: &mut Editor<'_>, nest: &Nest, inner: &Counted) -> Option<()> {
    let (first, accesses) = (
        editor.function().as_integer(inner.start?)?,
        nest.memory_accesses(inner.id).count() as u64,
    );
    let count = nest
        .trip_count(inner.id)
        .filter(|&count| count <= MOST_ITERATIONS && count * accesses <= MOST_ACCESSES)?;
    let counter = editor.at(inner.span).var(inner.counter);
    let mut statements = Vec::new();
    for iteration in 0..=count as i64 {
        let value = editor.int_like(first.wrapping_add(iteration * inner.step), counter);
        if iteration < count as i64 {
            statements.extend(
                editor.copy_all(&inner.body, &Substitution::from_iter([(inner.counter, value)])),
            );
        } else if nest.is_used_after(inner.id, inner.counter) {
            statements.push(editor.set(counter, value));
        }
    }
    editor.remark(inner.span, || {
        format!("unrolled {}, so that the loop around it is innermost", nest.name(editor, inner.id))
    });
    inner.replace(editor, statements);
    Some(())
}
