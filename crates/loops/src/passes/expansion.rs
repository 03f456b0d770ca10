//! Scalar expansion without new memory: `s = 0; for (k…) s += …; c[i][j] = s` can sum in `c[i][j]`.
//!
//! Each iteration then has a cell of its own, and the loop can be distributed.

use altitude_hir::{ExprId, Node, VarId};

use crate::rewrite::{Counted, Editor, Nest, Substitution};
use crate::{AccessId, Kind};

/// Keeps `variable`, in each iteration of `outer`, in the element that the iteration ends by
/// writing. Fails if there is no such element.
pub(super) fn expand(
    editor: &mut Editor<'_>,
    nest: &Nest,
    outer: &Counted,
    variable: VarId,
) -> Option<()> {
    let graph = &nest.graph;
    let mut inside = graph[outer.id].dependences.iter().map(|&it| &graph[it]);
    let flows = inside.any(|it| {
        graph[it.source].scalar == Some(variable)
            && it.kind == Kind::Raw
            && it.is_carried_by(outer.id)
    });
    let counts = graph.loops().any(|(_, it)| it.counter.is_some_and(|it| it.variable == variable));
    (!flows && !counts && !nest.is_used_after(outer.id, variable)).then_some(())?;
    let mut own = nest.accesses(outer.id).filter(|&it| graph[it].scalar == Some(variable));
    let first = own.next().filter(|&it| graph[it].writes)?;
    let last = own.last()?;
    let (store, home) = nest.accesses(outer.id).find_map(|it| {
        let is_last = it > last && graph[it].writes && graph[it].is_in_memory();
        Some((it, is_last.then(|| home(editor, nest, outer, it, first))??))
    })?;
    let types = editor.types();
    (types.repr(editor.function().variable(variable).ty()) == Some(editor.repr(home)))
        .then_some(())?;

    editor.remark(outer.span, || {
        format!(
            "`{}` is kept in {}, so that the loop can be split",
            editor.name(variable),
            nest.quote(editor, store)
        )
    });
    let body = editor.copy_all(&outer.body, &Substitution::from_iter([(variable, home)]));
    let repetition = outer.around(editor, body);
    outer.replace(editor, vec![repetition]);
    Some(())
}

/// The place that `store` writes, if nothing in `outer` needs it between `first` and then.
fn home(
    editor: &Editor<'_>,
    nest: &Nest,
    outer: &Counted,
    store: AccessId,
    first: AccessId,
) -> Option<ExprId> {
    let (graph, function) = (&nest.graph, editor.function());
    let (Node::Expr(place), statement) = (graph[store].node, graph[store].statement) else {
        return None;
    };
    let is_direct = |access: AccessId| {
        nest.is_certain(access)
            && outer.body.iter().any(|&it| graph[graph[access].statement].node == it.into())
    };
    let is_own = |it| it == outer.counter || !nest.assigned(outer.id).contains(&it);
    let is_contiguous =
        nest.stride(store, outer.id).is_some_and(|it| it.unsigned_abs() == nest.size(store));
    // The graph does not say what the statement itself reads of the place.
    let is_alone = nest.accesses(outer.id).all(|it| {
        it == store || graph[it].statement != statement || graph[it].base != graph[store].base
    });
    let is_free = graph[outer.id].dependences.iter().map(|&it| &graph[it]).all(|it| {
        let is_before = it.sink == store && it.source < first;
        let is_after = it.source == store && it.sink > store;
        (it.source != store && it.sink != store)
            || ((is_before || is_after) && !it.is_carried_by(outer.id))
    });
    let is_fit = is_direct(store) && is_direct(first) && is_contiguous && is_alone && is_free;
    let is_computed = !function.has_effects(place) && editor.variables(place).all(is_own);
    (is_fit && is_computed).then_some(place)
}
