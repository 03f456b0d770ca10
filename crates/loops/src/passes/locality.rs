//! Which loop of a nest should be innermost. Distribution and interchange both follow this plan.

use altitude_hir::{Stmt, StmtId};

use super::triangle::Triangle;
use crate::rewrite::{Counted, Editor, FEWEST_TURNS, Nest};
use crate::{DependenceId, LoopId};

/// Some loops, each directly in the one before. The first is to go inside all the others.
pub(super) type Chain<'n> = Vec<&'n Counted>;

/// Why a loop with shorter strides is not made innermost.
pub(super) enum Hindrance {
    Reverses(DependenceId),
    /// This loop cannot be split round the next.
    Inseparable(LoopId, DependenceId),
    Imperfect,
    Bounds,
    Short,
}

/// What to do about the innermost loop `id`: the best move that can be made, or else the best of
/// all and what hinders it. There is none if no loop around it has shorter strides.
pub(super) fn plan<'n>(
    editor: &Editor<'_>,
    nest: &'n Nest,
    id: LoopId,
) -> Option<(Chain<'n>, Option<Hindrance>)> {
    let outward = outward(nest, id);
    let leaps = Vec::from_iter(outward.iter().map(|it| leaps(nest, id, it.id)));
    let mut better = Vec::from_iter((1..outward.len()).filter(|&level| leaps[level] < leaps[0]));
    better.sort_by_key(|&level| leaps[level]);
    let moves = better.into_iter().map(|level| {
        let chain = Vec::from_iter(outward[..=level].iter().rev().copied());
        let hindrance = hindrance(editor, nest, &chain);
        (chain, hindrance)
    });
    moves.min_by_key(|(_, hindrance)| hindrance.is_some())
}

/// The loop `id` and those around it, as far as each is counted and directly in the next.
pub(super) fn outward(nest: &Nest, id: LoopId) -> Vec<&Counted> {
    let whole = |id| nest.counted(id).filter(|it| it.start.is_some());
    Vec::from_iter(std::iter::successors(whole(id), |inner| {
        whole(nest.graph[inner.id].parent?).filter(|outer| outer.body.contains(&inner.stmt))
    }))
}

/// How many accesses of the loop `id` move further than to the next element, along the loop `along`.
pub(super) fn leaps(nest: &Nest, id: LoopId, along: LoopId) -> usize {
    let accesses = nest.accesses(id).filter(|&it| nest.graph[it].is_in_memory());
    let is_near = |it| nest.stride(it, along).is_some_and(|by| by.unsigned_abs() <= nest.size(it));
    accesses.filter(|&it| !is_near(it)).count()
}

fn hindrance(editor: &Editor<'_>, nest: &Nest, chain: &[&Counted]) -> Option<Hindrance> {
    let (moved, others) = chain.split_first()?;
    let ids = Vec::from_iter(others.iter().map(|it| it.id));
    if let Some(id) = nest.graph.against_sinking(moved.id, &ids) {
        return Some(Hindrance::Reverses(id));
    }
    let is_triangle =
        matches!(chain, [outer, inner] if Triangle::new(editor, nest, outer, inner).is_some());
    if !is_triangle && others.iter().any(|it| it.depends_on(editor, nest.assigned(moved.id))) {
        return Some(Hindrance::Bounds);
    }
    if nest.turns(moved.id).is_some_and(|it| it < FEWEST_TURNS) {
        return Some(Hindrance::Short);
    }
    chain.array_windows().find_map(|[outer, inner]| {
        let blocking = nest.graph.against_splitting(outer.id, &inner.statements)?;
        Some(Hindrance::Inseparable(outer.id, blocking))
    })
}

/// What `outer` does before the loop `inner`, and what it does after it.
pub(super) fn surroundings(
    editor: &Editor<'_>,
    outer: &Counted,
    inner: &Counted,
) -> [Vec<StmtId>; 2] {
    let position = outer.body.iter().position(|&it| it == inner.stmt).expect("they are in a chain");
    let acts = |&id: &StmtId| {
        Some(id) != inner.opening && !matches!(editor.function().stmt(id), Stmt::Declare(_, None))
    };
    [&outer.body[..position], &outer.body[position + 1..]]
        .map(|part| part.iter().copied().filter(acts).collect())
}
