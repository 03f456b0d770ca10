//! Loop distribution: a loop becomes several, each with a part of its body.

use altitude_hir::Function;

use super::locality::{plan, surroundings};
use crate::Context;
use crate::rewrite::{Counted, Editor, Goal, Nest, rewrite_nests};

/// Splits the loops that keep a nest from being perfect, where [`interchange`](crate::interchange)
/// can then shorten its strides.
pub fn distribute(function: &mut Function, context: &Context<'_>) {
    rewrite_nests(function, context, Goal { rounds: 4, ..Goal::NESTS }, |editor, nest| {
        let mut done = Vec::<&Counted>::new();
        for id in nest.innermost() {
            let Some((chain, None)) = plan(editor, nest, id) else { continue };
            let is_imperfect = |[outer, inner]: &&[&Counted; 2]| {
                surroundings(editor, outer, inner).iter().any(|part| !part.is_empty())
            };
            // The loops further out, and those that share a split loop, wait for the next round.
            if let Some(&[outer, inner]) = chain.array_windows().rfind(is_imperfect)
                && !done.iter().any(|it| it.meets(outer))
            {
                split(editor, nest, outer, inner);
                done.push(outer);
            }
        }
        !done.is_empty()
    });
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
