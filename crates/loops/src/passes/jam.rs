//! Unroll-and-jam (Callahan, Cocke and Kennedy): an outer loop is unrolled, and the copies of each
//! loop inside it are fused into one.
//!
//! The copies then load what they have in common once, and their recurrences run side by side.
//! Each sum keeps the order of its terms.
//!
//! In a *triangle*, the one inner loop gets longer each time. Only the iterations that all copies
//! have are fused. Each copy then runs the rest of its own, and all that follows the loop.

use altitude_hir::{Function, Stmt, StmtId, VarId};

use crate::rewrite::{Counted, Editor, FEWEST_TURNS, Goal, Nest, Substitution, rewrite_nests};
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
    let is_triangle = matches!(inner[..], [only] if is_triangle(editor, nest, outer, only));
    if !is_triangle && inner.iter().any(|it| it.depends_on(editor, nest.assigned(id))) {
        return refuse(editor, &|| "the bounds of an inner loop depend on it".into());
    }
    let fused = Vec::from_iter(inner.iter().map(|it| (it.id, it.statements.clone())));
    let is_late = |it: &_| is_triangle && nest.ends_beyond(it, id, inner[0].id);
    if let Some(blocking) = nest.graph.against_jamming(id, &fused, is_late) {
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
    jam(editor, outer, &inner, &Vec::from_iter(privates), copies, is_triangle);
    Some(())
}

fn is_triangle(editor: &Editor<'_>, nest: &Nest, outer: &Counted, inner: &Counted) -> bool {
    let changing = |end| editor.variables(end).filter(|it| nest.assigned(outer.id).contains(it));
    nest.lengthens(inner.id, outer.id)
        && changing(inner.bound).all(|it| it == outer.counter)
        && inner.start.is_some_and(|start| changing(start).next().is_none())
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
    is_triangle: bool,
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
    match is_triangle {
        true => finish_rows(editor, inner[0], rest, &substitutions, &mut body),
        false => body.extend(unrolled(editor, rest)),
    }
    let opening = outer.begin(editor);
    let loops = [outer.strip(editor, copies, body), outer.resume(editor, outer.body.clone())];
    outer.replace(editor, opening.into_iter().chain(loops).collect());
}

/// Adds to `body`, for each copy of a triangle's row, what is left of `inner` and then `rest`.
fn finish_rows(
    editor: &mut Editor<'_>,
    inner: &Counted,
    rest: &[StmtId],
    copies: &[Substitution],
    body: &mut Vec<StmtId>,
) {
    let counter = editor.var(inner.counter);
    let reached = editor.save(counter, body);
    for (copy, by) in copies.iter().enumerate() {
        if copy > 0 {
            let (header, own) = (inner.substituted(editor, by), editor.copy_all(&inner.body, by));
            body.extend([editor.assign(counter, reached), header.resume(editor, own)]);
        }
        body.extend(editor.copy_all(rest, by));
    }
}
