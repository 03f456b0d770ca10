//! Scalar replacement (Callahan, Carr and Kennedy): an element that an innermost loop uses again
//! and again is kept in a variable, for the whole loop or for one iteration.
//!
//! The passes on SSA form do the like, but know nothing of subscripts or of the test for overlap.

use altitude_hir::{Expr, ExprId, Function, Node, Stmt, StmtId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{AccessId, Dependence, Direction};
use crate::nests::{Context, Counted, Editor, Goal, Nest, Part, rewrite_nests};
use crate::syntax::Syntax;

/// Keeps in variables the elements that the innermost loops of nests reuse.
pub fn replace_scalars(function: &mut Function, context: &Context<'_>) {
    rewrite_nests(function, context, Goal::NESTS, |editor, nest| {
        let mut changed = false;
        for inner in nest.innermost().filter_map(|id| nest.counted(id)) {
            let elements = reused_elements(editor, nest, inner);
            if !elements.is_empty() {
                replace(editor, nest, inner, &elements);
                changed = true;
            }
        }
        changed
    });
}

/// All the accesses of an iteration to one element, in order.
struct Element {
    uses: Vec<Use>,
    /// Whether it is the same element in every iteration, and so is kept for the whole loop.
    is_invariant: bool,
}

#[derive(Clone, Copy)]
struct Use {
    access: AccessId,
    place: ExprId,
    /// The statement that makes it, if that is a simple one directly in the body.
    statement: Option<StmtId>,
    writes: bool,
    /// Whether every iteration makes it.
    is_certain: bool,
}

/// The elements of the loop `inner` that can be kept in variables, and are worth it.
fn reused_elements(editor: &Editor<'_>, nest: &Nest, inner: &Counted) -> Vec<Element> {
    // The graph does not say what one run of a statement does to itself.
    if assigns_inside_expression(editor.function(), inner.stmt) {
        return Vec::new();
    }
    let mut groups = Vec::<Vec<Use>>::new();
    for new in uses(editor, nest, inner) {
        match groups.iter_mut().find(|group| nest.is_same_place(group[0].access, new.access)) {
            Some(group) => group.push(new),
            None => groups.push(vec![new]),
        }
    }
    groups.into_iter().filter_map(|uses| element(editor, nest, inner, uses)).collect()
}

fn element(editor: &Editor<'_>, nest: &Nest, inner: &Counted, uses: Vec<Use>) -> Option<Element> {
    // Neither the load nor the store may be one that the loop would not have made.
    let is_written = uses.iter().any(|one| one.writes);
    if !uses.iter().any(|one| one.is_certain && (one.writes || !is_written)) {
        return None;
    }
    let is_own = |access| uses.iter().any(|one| one.access == access);
    let conflicts = || {
        let edges = nest.graph.dependences_in(inner.id);
        edges.filter(|edge| is_own(edge.source) != is_own(edge.sink))
    };
    let moves = |one: &Use| editor.function().mentions(one.place, nest.assigned(inner.id));
    let is_invariant = !uses.iter().any(moves) && conflicts().next().is_none();

    // Otherwise it is loaded before the statement of its first use, and stored after its last write.
    let is_reused = uses.iter().any(|one| one.statement != uses[0].statement);
    let is_straight_line = uses[0].is_certain && uses.iter().all(|one| one.statement.is_some());
    let is_in_one_iteration = |edge: &Dependence| {
        edge.vector.iter().all(|component| component.direction.admits(Direction::Equal))
    };
    let is_kept =
        is_invariant || (is_reused && is_straight_line && !conflicts().any(is_in_one_iteration));
    is_kept.then_some(Element { uses, is_invariant })
}

/// Whether anything in the loop `id` assigns before the end of its statement or of the loop's step.
pub(super) fn assigns_inside_expression(function: &Function, id: StmtId) -> bool {
    function.descendants(id).any(|node| {
        let may_assign = match node {
            Node::Stmt(stmt) => stmt == id || matches!(function.stmt(stmt), Stmt::Expr(_)),
            Node::Expr(expr) if let Expr::Sequence(..) = function.expr(expr) => return true,
            Node::Expr(_) => false,
        };
        let mut assigns = false;
        function.for_each_child(node, |child| {
            assigns |= matches!(child, Node::Expr(operand) if function.assigns(operand));
        });
        assigns && !may_assign
    })
}

/// The accesses of the loop `inner` that a variable could stand for.
fn uses(editor: &Editor<'_>, nest: &Nest, inner: &Counted) -> impl Iterator<Item = Use> {
    let (function, graph) = (editor.function(), &nest.graph);
    let addresses: FxHashSet<_> = function
        .exprs(inner.stmt)
        .map(|(_, expr)| expr)
        .filter(|expr| matches!(expr, Expr::AddressOf(_)))
        .collect();
    let accessed: FxHashSet<_> = nest.memory_accesses(inner.id).map(|id| graph[id].node).collect();
    nest.memory_accesses(inner.id).filter_map(move |access| {
        let Node::Expr(place) = graph[access].node else { return None };
        let is_element = editor.types().repr(function.ty(place)).is_some()
            && function.as_variable(place).is_none();
        let is_indirect = function.descendants(place).skip(1).any(|part| accessed.contains(&part));
        if !is_element || is_indirect || addresses.contains(&Expr::AddressOf(place)) {
            return None;
        }
        let (statement, writes) = (inner.statement_of(graph, access), graph[access].writes);
        Some(Use { access, place, statement, writes, is_certain: nest.is_certain(access) })
    })
}

fn replace(editor: &mut Editor<'_>, nest: &Nest, inner: &Counted, elements: &[Element]) {
    // What stands for each place, and what goes before and after it. The key of each is a statement
    // of the body, or the loop itself for an invariant element.
    let mut variables = FxHashMap::default();
    let mut loads = FxHashMap::<StmtId, Vec<StmtId>>::default();
    let mut stores = loads.clone();
    for Element { uses, is_invariant } in elements {
        let scope = |one: &Use| one.statement.filter(|_| !is_invariant).unwrap_or(inner.stmt);
        let first = uses[0];
        let (span, ty) = (editor.function().span(first.place), editor.ty(first.place));
        let name = format!("{}_element", nest.graph[first.access].name);
        let temporary = editor.at(span).variable(name, ty);
        let initial = if first.writes && first.is_certain { None } else { Some(first.place) };
        loads
            .entry(scope(&first))
            .or_default()
            .push(editor.stmt(Stmt::Declare(temporary, initial)));
        let variable = editor.var(temporary);
        if let Some(last) = uses.iter().rfind(|one| one.writes) {
            stores.entry(scope(last)).or_default().push(editor.set(last.place, variable));
        }
        variables.extend(uses.iter().map(|one| ((scope(one), one.place), variable)));
    }
    editor.remark(inner.span, || {
        // The copies that jamming has made of an access have one span, and are named once.
        let (mut seen, firsts) =
            (FxHashSet::default(), elements.iter().map(|element| element.uses[0]));
        let distinct = firsts.filter(|first| seen.insert(nest.graph[first.access].span));
        let names: Vec<_> = distinct.map(|first| editor.quote(first.place)).collect();
        format!("kept in registers: {}", names.join(", "))
    });

    let mut surround = |scope, statement| {
        let [before, after] =
            [&mut loads, &mut stores].map(|all| all.remove(&scope).unwrap_or_default());
        [before, vec![statement], after].concat()
    };
    let mut body = Vec::new();
    for &id in &inner.body {
        let copy = editor.copy_with(id, &|part| {
            let Part::Other(place) = part else { return None };
            variables.get(&(inner.stmt, place)).or(variables.get(&(id, place))).copied()
        });
        body.extend(surround(id, copy));
    }
    let mut statements = surround(inner.stmt, inner.around(editor, body));
    if elements.iter().any(|element| element.is_invariant) {
        statements = inner.if_entered(editor, statements);
    }
    inner.replace(editor, statements);
}
