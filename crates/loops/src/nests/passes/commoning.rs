//! Predictive commoning: an element that one iteration stores and the next loads is passed on in a
//! variable.
//!
//! That takes a trip through memory out of a recurrence such as `a[i] = a[i - 1] * x`. Where the stored
//! value does not depend on the loaded one, it also lets the loop run on vectors.

use altitude_base::BinOp;
use altitude_hir::{Expr, ExprId, Function, Node, Stmt, StmtId};
use rustc_hash::FxHashMap;

use super::scalars::assigns_inside_expression;
use crate::analysis::{AccessId, Dependence, Kind};
use crate::nests::{Context, Counted, Editor, Goal, Nest, Part, rewrite_nests};
use crate::syntax::Syntax;

/// A store, and a load that gets its value in the next iteration.
struct Handover {
    /// The statement that is the store.
    store: StmtId,
    /// The statement that has the load, and its place.
    load: (StmtId, ExprId),
}

/// Keeps in a variable each element that an innermost loop stores, and loads in its next iteration.
pub fn carry_elements(function: &mut Function, context: &Context<'_>) {
    rewrite_nests(
        function,
        context,
        Goal { is_promising: names_neighbours, ..Goal::LOOPS },
        |editor, nest| {
            let mut changed = false;
            for inner in nest.innermost().filter_map(|id| nest.counted(id)) {
                let edges = nest.graph.dependences_in(inner.id);
                let handovers =
                    Vec::from_iter(edges.filter_map(|edge| handover(editor, nest, inner, edge)));
                if !handovers.is_empty()
                    && !assigns_inside_expression(editor.function(), inner.stmt)
                {
                    carry(editor, inner, &handovers);
                    changed = true;
                }
            }
            changed
        },
    );
}

/// Whether the nest `id` stores to an element, and has a subscript such as `i - 1`.
pub(super) fn names_neighbours(function: &Function, id: StmtId) -> bool {
    let is_offset = |&id: &ExprId| matches!(*function.expr(id), Expr::Binary(BinOp::Add | BinOp::Sub, _, _, term) if function.as_integer(term).is_some());
    let stores = |expr: &Expr| matches!(*expr, Expr::Assign { target, .. } if matches!(function.expr(target), Expr::Index { .. }));
    function.exprs(id).any(|(_, expr)| matches!(expr, Expr::Index { subscripts, .. } if subscripts.iter().any(is_offset)))
        && function.exprs(id).any(|(_, expr)| stores(expr))
}

/// The ends of `edge`, if its sink gets nothing but what its source stored one iteration before.
fn handover(
    editor: &Editor<'_>,
    nest: &Nest,
    inner: &Counted,
    edge: &Dependence,
) -> Option<Handover> {
    let (function, graph) = (editor.function(), &nest.graph);
    if edge.kind != Kind::Raw || !nest.trails(edge.sink, edge.source, inner.id) {
        return None;
    }
    let end = |access: AccessId| {
        let Node::Expr(place) = graph[access].node else { return None };
        Some((inner.statement_of(graph, access).filter(|_| nest.is_certain(access))?, place))
    };
    let ((statement, stored), load @ (_, loaded)) = (end(edge.source)?, end(edge.sink)?);
    let Stmt::Expr(assignment) = *function.stmt(statement) else { return None };
    let is_plain_store = matches!(*function.expr(assignment), Expr::Assign { target, postfix: false, .. } if target == stored);

    let sources = graph.dependences_in(inner.id).filter(|other| other.sink == edge.sink);
    let is_only_read = !function.exprs(inner.stmt).any(|(_, expr)| {
        matches!(*expr, Expr::Assign { target: place, .. } | Expr::AddressOf(place) if place == loaded)
    });
    // Its first value is read before the loop.
    let is_direct = !nest
        .memory_accesses(inner.id)
        .any(|id| function.descendants(loaded).skip(1).any(|part| part == graph[id].node));
    let has_own_address = is_direct && !function.mentions(loaded, &nest.assigned_in_body(inner));
    (is_plain_store && sources.count() == 1 && is_only_read && has_own_address)
        .then_some(Handover { store: statement, load })
}

fn carry(editor: &mut Editor<'_>, inner: &Counted, handovers: &[Handover]) {
    let (mut before, mut body) = (Vec::new(), Vec::new());
    let (mut variables, mut loads) = (FxHashMap::default(), FxHashMap::default());
    for &Handover { store: statement, load } in handovers {
        let place = load.1;
        let (_, passed) = *variables.entry(statement).or_insert_with(|| {
            editor.remark(editor.function().span(place), || {
                format!(
                    "{} is passed on in a register by the iteration before",
                    editor.quote(place)
                )
            });
            let span = editor.function().span(place);
            let next = editor.at(span).save(Some("previous".into()), place, &mut before);
            (next, editor.save(None, next, &mut body))
        });
        loads.insert(load, passed);
    }
    for &id in &inner.body {
        let copy = editor.copy_with(id, &|part| {
            if let Part::Other(place) = part { loads.get(&(id, place)).copied() } else { None }
        });
        body.push(match (variables.get(&id), editor.function().stmt(copy)) {
            (Some(&(next, _)), &Stmt::Expr(store)) => editor.set(next, store),
            _ => copy,
        });
    }
    before.push(inner.resume(editor, body));
    let statements = inner.if_entered(editor, before);
    inner.replace(editor, statements);
}
