//! Unroll-and-jam (Callahan, Cocke and Kennedy): an outer loop is unrolled, and the copies of each
//! loop inside it are fused into one.
//!
//! The copies then load what they have in common once, and their recurrences run side by side.
//! Each sum keeps the order of its terms.

use altitude_hir::{Function, Stmt, VarId};

use super::FEWEST_TURNS;
use crate::rewrite::{Counted, Editor, Goal, Nest, Substitution, rewrite_nests};
use crate::{Context, Direction, Kind, LoopId, Verdict};

/// The most copies, and the most accesses to memory that they may have together: in an inner loop,
/// where each needs a register, and in all.
const MOST_COPIES: u32 = 4;
const MOST_INNER_ACCESSES: usize = 32;
const MOST_ACCESSES: usize = 80;

/// Runs several iterations of an outer loop in one run of its inner loops, where they share
/// operands or would each wait for their own last result.
pub fn unroll_and_jam(function: &mut Function, context: &Context<'_>) {
    rewrite_nests(function, context, Goal::NESTS, |editor, nest| {
        let mut changed = false;
        for (id, _) in nest.graph.loops() {
            changed |= try_jam(editor, nest, id).is_some();
        }
        changed
    });
}

fn try_jam(editor: &mut Editor<'_>, nest: &Nest, id: LoopId) -> Option<()> {
    let outer = nest.counted(id)?;
    let inner: Vec<_> = nest.children(id).map(|it| nest.counted(it)).collect::<Option<_>>()?;
    let is_simple = |it: &&Counted| {
        outer.body.contains(&it.stmt)
            && it.start.is_some()
            && nest.children(it.id).next().is_none()
            && it.body.iter().all(|&it| !matches!(editor.function().stmt(it), Stmt::If { .. }))
    };
    (inner.iter().all(is_simple) && inner.iter().any(|it| pays(nest, id, it.id))).then_some(())?;
    let copies = copies(nest, outer, &inner)?;

    let refuse = |editor: &Editor<'_>, why: &dyn Fn() -> String| {
        editor.remark(outer.span, || format!("not unrolled and jammed: {}", why()));
        None
    };
    if inner.iter().any(|it| it.depends_on(editor, nest.assigned(id))) {
        return refuse(editor, &|| "the bounds of an inner loop depend on it".into());
    }
    let fused = Vec::from_iter(inner.iter().map(|it| (it.id, it.statements.clone())));
    if let Some(blocking) = nest.graph.against_jamming(id, &fused) {
        return refuse(editor, &|| format!("it may reverse {}", nest.cite(editor, blocking)));
    }
    (!inner.iter().any(|it| would_serialize(nest, id, it.id))).then_some(())?;

    // The copies share the inner counters, which is right only if nothing else sets those.
    let counters = Vec::from_iter(inner.iter().map(|it| it.counter).chain([outer.counter]));
    let writes = nest.accesses(id).map(|it| &nest.graph[it]).filter(|it| it.writes);
    let counting = writes.filter(|it| it.scalar.is_some_and(|it| counters.contains(&it)));
    (counting.count() == 2 * inner.len() + 1).then_some(())?;

    editor.remark(outer.span, || {
        let names = Vec::from_iter(inner.iter().map(|it| nest.name(editor, it.id)));
        format!("unrolled {copies} times, and jammed into {}", names.join(" and "))
    });
    let privates = nest.assigned(id).iter().copied().filter(|it| !counters.contains(it));
    jam(editor, outer, &inner, &Vec::from_iter(privates), copies);
    Some(())
}

/// Whether `inner` goes over the same elements in each iteration of `outer`, or has a recurrence.
fn pays(nest: &Nest, outer: LoopId, inner: LoopId) -> bool {
    let is_reused = |it| nest.stride(it, outer) == Some(0) && nest.stride(it, inner) != Some(0);
    let is_long = nest.turns(inner).is_none_or(|turns| turns > 2 * FEWEST_TURNS);
    is_long
        && (nest.graph[inner].verdict != Verdict::Parallel || nest.accesses(inner).any(is_reused))
}

/// Whether the parallel loop `inner` would come to carry a dependence between two copies.
fn would_serialize(nest: &Nest, outer: LoopId, inner: LoopId) -> bool {
    let graph = &nest.graph;
    let mut carried = graph[outer].dependences.iter().map(|&it| &graph[it]).filter(|it| {
        graph[it.source].is_in_memory() && it.is_carried_by(outer) && it.kind != Kind::Waw
    });
    graph[inner].verdict == Verdict::Parallel
        && carried
            .any(|it| it.vector.iter().any(|it| it.id == inner && it.direction != Direction::Equal))
}

fn copies(nest: &Nest, outer: &Counted, inner: &[&Counted]) -> Option<u32> {
    let weight = |id| nest.accesses(id).filter(|&it| nest.graph[it].is_in_memory()).count();
    let heaviest = inner.iter().map(|it| weight(it.id)).max()?;
    [MOST_COPIES, MOST_COPIES / 2].into_iter().find(|&copies| {
        heaviest * copies as usize <= MOST_INNER_ACCESSES
            && weight(outer.id) * copies as usize <= MOST_ACCESSES
            && nest.turns(outer.id).is_none_or(|turns| turns >= copies.into())
    })
}

/// Each copy has its own `privates`. The last has the variables themselves, as the last iteration did.
fn jam(
    editor: &mut Editor<'_>,
    outer: &Counted,
    inner: &[&Counted],
    privates: &[VarId],
    copies: u32,
) {
    let substitutions = Vec::from_iter((0..copies).map(|copy| {
        let mut by = Substitution::from_iter([(outer.counter, outer.ahead(editor, copy))]);
        for &variable in privates.iter().filter(|_| copy + 1 < copies) {
            let twin = editor.twin(variable);
            by.insert(variable, editor.var(twin));
        }
        by
    }));
    let unrolled = |editor: &mut Editor<'_>, statements: &[_]| {
        Vec::from_iter(substitutions.iter().flat_map(|by| editor.copy_all(statements, by)))
    };

    let (mut body, mut rest) = (Vec::new(), &outer.body[..]);
    for it in inner {
        let position = rest.iter().position(|&id| id == it.stmt).expect("it is in the body");
        // The statement before the loop is its start.
        body.extend(unrolled(editor, &rest[..position - 1]));
        let fused = unrolled(editor, &it.body);
        body.push(it.around(editor, fused));
        rest = &rest[position + 1..];
    }
    body.extend(unrolled(editor, rest));
    let opening = outer.begin(editor);
    let loops = [outer.strip(editor, copies, body), outer.resume(editor, outer.body.clone())];
    outer.replace(editor, opening.into_iter().chain(loops).collect());
}
