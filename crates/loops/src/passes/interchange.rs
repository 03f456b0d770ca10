//! Loop interchange: the loop along which the accesses are contiguous goes innermost.

use altitude_hir::{Function, StmtId};

use super::locality::{Hindrance, leaps, outward, plan, surroundings};
use super::triangle::Triangle;
use crate::rewrite::{Counted, Editor, Goal, Nest, Substitution, rewrite_nests};
use crate::{Context, Legality, LoopId};

/// Reorders perfect nests, so that fewer accesses of the innermost loop leap through memory.
pub fn interchange(function: &mut Function, context: &Context<'_>) {
    let goal = Goal { refusal: Some("not interchanged"), ..Goal::NESTS };
    rewrite_nests(function, context, goal, |editor, nest| {
        let (mut changed, mut considered) = (false, Vec::new());
        for (chain, hindrance) in
            Vec::from_iter(nest.innermost().filter_map(|id| plan(editor, nest, id)))
        {
            considered.push(chain[0].id);
            changed |= reorder(editor, nest, &chain, hindrance);
        }
        for (id, it) in nest.graph.loops().filter(|(id, _)| !considered.contains(id)) {
            if nest.children(id).next().is_some() {
                editor.remark(it.span(), || {
                    format!("not moved inward: {}", indifference(editor, nest, id))
                });
            }
        }
        changed
    });
}

fn reorder(
    editor: &mut Editor<'_>,
    nest: &Nest,
    chain: &[&Counted],
    hindrance: Option<Hindrance>,
) -> bool {
    let (moved, innermost) = (chain[0], chain[chain.len() - 1]);
    let order = Vec::from_iter(chain[1..].iter().chain([&moved]).map(|it| it.id));
    let refusal = match (hindrance, nest.graph.permutation(&order)) {
        (None, Legality::Legal(_)) if is_perfect(editor, chain) => None,
        (Some(hindrance), _) => Some(hindrance),
        (_, Legality::Illegal(id)) => Some(Hindrance::Reverses(id)),
        _ => Some(Hindrance::Imperfect),
    };
    editor.remark(moved.span, || {
        let name = nest.name(editor, innermost.id);
        match &refusal {
            None => format!("interchanged with {name}, for shorter strides in the innermost loop"),
            Some(why) => format!("not interchanged with {name}: {}", reason(editor, nest, why)),
        }
    });
    if refusal.is_some() {
        return false;
    }

    // The new loops have counters of their own, which leaves the old ones as they were.
    let renaming = Substitution::from_iter(chain.iter().map(|it| {
        let twin = editor.twin(it.counter);
        (it.counter, editor.at(it.span).var(twin))
    }));
    let body = editor.copy_all(&innermost.body, &renaming);
    let triangle = Triangle::new(editor, nest, moved, innermost).filter(|_| chain.len() == 2);
    let mut statements = match triangle {
        Some(triangle) => triangle.transpose(editor, &renaming, body),
        None => [moved]
            .iter()
            .chain(chain[1..].iter().rev())
            .fold(body, |body, it| vec![it.substituted(editor, &renaming).around(editor, body)]),
    };
    statements.extend(final_values(editor, nest, chain));
    moved.replace(editor, statements);
    true
}

fn is_perfect(editor: &Editor<'_>, chain: &[&Counted]) -> bool {
    chain
        .array_windows()
        .all(|[outer, inner]| surroundings(editor, outer, inner).iter().all(Vec::is_empty))
}

/// What gives the counters of `chain` their last values, if anything reads those.
fn final_values(editor: &mut Editor<'_>, nest: &Nest, chain: &[&Counted]) -> Vec<StmtId> {
    let needed = chain.iter().rposition(|it| nest.is_used_after(chain[0].id, it.counter));
    let needed = &chain[..needed.map_or(0, |last| last + 1)];
    needed.iter().rev().fold(Vec::new(), |inner, it| it.skip(editor, inner))
}

fn reason(editor: &Editor<'_>, nest: &Nest, hindrance: &Hindrance) -> String {
    match *hindrance {
        Hindrance::Reverses(id) => format!("it may reverse {}", nest.cite(editor, id)),
        Hindrance::Inseparable(outer, id) => {
            let (outer, dependence) = (nest.name(editor, outer), nest.cite(editor, id));
            format!("the nest is not perfect, and splitting {outer} would break {dependence}")
        }
        Hindrance::Bounds => "the bounds of an inner loop depend on it".into(),
        Hindrance::Short => "it has too few iterations".into(),
        Hindrance::Imperfect => "the nest is not perfect".into(),
    }
}

/// Why no plan is about the loop `id`.
fn indifference(editor: &Editor<'_>, nest: &Nest, id: LoopId) -> String {
    let reaches = |&inner: &LoopId| outward(nest, inner).iter().any(|it| it.id == id);
    let gains = Vec::from_iter(
        nest.innermost().filter(reaches).map(|it| leaps(nest, it, id) < leaps(nest, it, it)),
    );
    match nest.counted(id) {
        None => nest.irregularity(editor, id),
        Some(it) if it.start.is_none() => {
            "the statement before it does not start its counter".into()
        }
        _ if gains.is_empty() => "the loops in it are conditional, or not simply counted".into(),
        _ if gains.contains(&true) => "another loop of the nest was preferred".into(),
        _ => "its strides are no shorter than those of the innermost loop".into(),
    }
}
