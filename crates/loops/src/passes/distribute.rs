//! Loop distribution: a loop becomes several, each with a part of its body.

use altitude_hir::Function;

use super::expansion::expand;
use super::locality::{Hindrance, plan, surroundings};
use crate::rewrite::{Counted, Editor, Goal, Nest, rewrite_nests};
use crate::{Context, LoopId};

/// Splits the loops that keep a nest from being perfect, where [`interchange`](crate::interchange)
/// can then shorten its strides.
pub fn distribute(function: &mut Function, context: &Context<'_>) {
    rewrite_nests(function, context, Goal { rounds: 5, ..Goal::NESTS }, |editor, nest| {
        let mut done = Vec::new();
        for id in nest.innermost() {
            done.extend(advance(editor, nest, id, &done));
        }
        !done.is_empty()
    });
}

/// Takes one step towards a perfect nest around the innermost loop `id`, and gives the loop that
/// it has rewritten. A loop that meets one of those `done` waits for the next round.
fn advance<'n>(
    editor: &mut Editor<'_>,
    nest: &'n Nest,
    id: LoopId,
    done: &[&Counted],
) -> Option<&'n Counted> {
    let is_free = |outer: &Counted| !done.iter().any(|it| it.meets(outer));
    match plan(editor, nest, id)? {
        (chain, None) => {
            let &[outer, inner] = chain.array_windows().rfind(|[outer, inner]| {
                surroundings(editor, outer, inner).iter().any(|part| !part.is_empty())
            })?;
            is_free(outer).then(|| split(editor, nest, outer, inner)).and(Some(outer))
        }
        (chain, Some(Hindrance::Inseparable(_, dependence))) => {
            let (&[outer, _], variable) =
                (&chain[..], nest.graph[nest.graph[dependence].source].scalar?)
            else {
                return None;
            };
            is_free(outer).then(|| expand(editor, nest, outer, variable))?.and(Some(outer))
        }
        _ => None,
    }
}

/// Gives `inner` a copy of `outer` to itself.
fn split(editor: &mut Editor<'_>, nest: &Nest, outer: &Counted, inner: &Counted) {
    let [before, after] = surroundings(editor, outer, inner);
    let own = inner.opening.into_iter().chain([inner.stmt]).collect();
    let parts = [before, own, after].into_iter().filter(|part| !part.is_empty());
    let loops = Vec::from_iter(parts.map(|part| outer.around(editor, part)));
    editor.remark(outer.span, || {
        let (count, inner) = (loops.len(), nest.name(editor, inner.id));
        format!("split into {count} loops, so that {inner} is alone in one")
    });
    outer.replace(editor, loops);
}
