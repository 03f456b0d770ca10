//! Scalar replacement (Callahan, Carr and Kennedy): an element that an innermost loop uses again
//! and again is kept in a variable, for the whole loop or for one iteration.
//!
//! The passes on SSA form do the like, but know nothing of subscripts or of the test for overlap.

use altitude_hir::{Expr, ExprId, Function, Node, Stmt, StmtId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::rewrite::{Counted, Editor, Goal, Nest, Part, rewrite_nests};
use crate::{AccessId, Context, Direction};

/// Keeps in variables the elements that the innermost loops of nests reuse.
pub fn replace_scalars(function: &mut Function, context: &Context<'_>) {
    rewrite_nests(function, context, Goal::NESTS, |editor, nest| {
        let mut changed = false;
        for it in nest.innermost().filter_map(|id| nest.counted(id)) {
            let cells = cells(editor, nest, it);
            if !cells.is_empty() {
                replace(editor, nest, it, &cells);
                changed = true;
            }
        }
        changed
    });
}

/// All the accesses of an iteration to one element, in order.
struct Cell {
    uses: Vec<Use>,
    /// Whether it is the same element in every iteration.
    is_fixed: bool,
}

#[derive(Clone, Copy)]
struct Use {
    access: AccessId,
    place: ExprId,
    /// The statement that makes it, if that is a simple one directly in the body.
    statement: Option<StmtId>,
    writes: bool,
}

/// The cells of the loop that can be kept in variables, and are worth it.
fn cells(editor: &Editor<'_>, nest: &Nest, it: &Counted) -> Vec<Cell> {
    let mut groups = Vec::<Vec<Use>>::new();
    for new in uses(editor, nest, it).unwrap_or_default() {
        match groups.iter_mut().find(|group| nest.is_same_place(group[0].access, new.access)) {
            Some(group) => group.push(new),
            None => groups.push(vec![new]),
        }
    }
    let cell = |uses: Vec<Use>| {
        let is_certain = |it: &Use| nest.is_certain(it.access);
        let changes =
            |one: &Use| editor.variables(one.place).any(|var| nest.assigned(it.id).contains(&var));
        // Neither the load nor the store may be one that the loop would not have made.
        let is_safe = uses.iter().any(is_certain)
            && (uses.iter().all(|it| !it.writes)
                || uses.iter().any(|it| it.writes && is_certain(it)));
        if is_safe && !uses.iter().any(changes) && !is_disturbed(nest, it, &uses, true) {
            return Some(Cell { uses, is_fixed: true });
        }
        let is_reused = uses.iter().any(|it| it.statement != uses[0].statement);
        let is_straight = uses.iter().all(|it| it.statement.is_some()) && is_certain(&uses[0]);
        (is_safe && is_reused && is_straight && !is_disturbed(nest, it, &uses, false))
            .then_some(Cell { uses, is_fixed: false })
    };
    groups.into_iter().filter_map(cell).collect()
}

/// The accesses of the loop that a variable could stand for.
///
/// The graph does not say what one run of a statement does to itself, so each statement must make
/// its only assignment last.
fn uses(editor: &Editor<'_>, nest: &Nest, it: &Counted) -> Option<Vec<Use>> {
    let (function, graph) = (editor.function(), &nest.graph);
    let mut addressed = FxHashSet::default();
    for node in function.descendants(it.stmt) {
        let is_statement =
            matches!(node, Node::Stmt(id) if matches!(function.stmt(id), Stmt::Expr(_)));
        let mut is_nested = false;
        function.for_each_child(node, |child| {
            is_nested |= matches!(child, Node::Expr(id) if function.assigns(id));
        });
        match node {
            Node::Expr(id) if let Expr::Sequence(..) = function.expr(id) => return None,
            _ if is_nested && !is_statement && node != it.stmt.into() => return None,
            Node::Expr(id) if let Expr::AddressOf(place) = *function.expr(id) => {
                _ = addressed.insert(place)
            }
            _ => {}
        }
    }

    let in_memory = || nest.accesses(it.id).filter(|&id| graph[id].is_in_memory());
    let accessed = FxHashSet::from_iter(in_memory().map(|id| graph[id].node));
    let uses = in_memory().filter_map(|access| {
        let Node::Expr(place) = graph[access].node else { return None };
        let is_plain = editor.types().repr(function.ty(place)).is_some()
            && !matches!(function.expr(place), Expr::Var(_))
            && !addressed.contains(&place)
            && !function.descendants(place).skip(1).any(|part| accessed.contains(&part));
        let made_by = graph[graph[access].statement].node;
        let statement = it.body.iter().copied().find(|&id| made_by == id.into());
        is_plain.then_some(Use { access, place, statement, writes: graph[access].writes })
    });
    Some(uses.collect())
}

/// Whether another access may meet one of `uses`: in one iteration, or if `ever`, in any two.
fn is_disturbed(nest: &Nest, it: &Counted, uses: &[Use], ever: bool) -> bool {
    let is_own = |access| uses.iter().any(|it| it.access == access);
    nest.graph[it.id].dependences.iter().map(|&id| &nest.graph[id]).any(|dependence| {
        is_own(dependence.source) != is_own(dependence.sink)
            && (ever || dependence.vector.iter().all(|it| it.direction.admits(Direction::Equal)))
    })
}

fn replace(editor: &mut Editor<'_>, nest: &Nest, it: &Counted, cells: &[Cell]) {
    // What stands for each place, and what goes before and after each statement. With no statement,
    // these are for the loop as a whole.
    let mut variables = FxHashMap::default();
    let mut around = FxHashMap::<Option<StmtId>, [Vec<StmtId>; 2]>::default();
    for Cell { uses, is_fixed } in cells {
        let (first, scope) = (uses[0], |it: &Use| it.statement.filter(|_| !is_fixed));
        let (span, ty) = (editor.function().span(first.place), editor.function().ty(first.place));
        let name = format!("{}_element", nest.graph[first.access].name);
        let temporary = editor.at(span).variable(Some(name.into()), ty);
        let is_overwritten = first.writes && nest.is_certain(first.access);
        let load =
            editor.stmt(Stmt::Declare(temporary, Some(first.place).filter(|_| !is_overwritten)));
        around.entry(scope(&first)).or_default()[0].push(load);
        let variable = editor.var(temporary);
        if let Some(last) = uses.iter().rfind(|it| it.writes) {
            around.entry(scope(last)).or_default()[1].push(editor.assign(last.place, variable));
        }
        variables.extend(uses.iter().map(|it| ((scope(it), it.place), variable)));
    }
    editor.remark(it.span, || {
        // The copies that jamming has made of an access go by the first.
        let (mut seen, firsts) = (FxHashSet::default(), cells.iter().map(|it| it.uses[0].access));
        let written = firsts.filter(|&it| seen.insert(nest.graph[it].span));
        let names = Vec::from_iter(written.map(|it| nest.quote(editor, it)));
        format!("kept in registers: {}", names.join(", "))
    });

    let mut between = |scope, statement| {
        let [before, after] = around.remove(&scope).unwrap_or_default();
        Vec::from_iter(before.into_iter().chain([statement]).chain(after))
    };
    let mut body = Vec::new();
    for &id in &it.body {
        let copy = editor.copy_with(id, &mut |part| {
            let Part::Other(place) = part else { return None };
            [None, Some(id)].into_iter().find_map(|scope| variables.get(&(scope, place)).copied())
        });
        body.extend(between(Some(id), copy));
    }
    let repetition = it.around(editor, body);
    let mut statements = between(None, repetition);
    if statements.len() > 1 {
        let (opening, has_any) = (it.begin(editor), it.test(editor));
        statements = opening.into_iter().chain([editor.when(has_any, statements)]).collect();
    }
    it.replace(editor, statements);
}
