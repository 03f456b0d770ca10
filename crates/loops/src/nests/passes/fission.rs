//! Loop fission (Allen and Kennedy, 1987): a recurrence gets a loop of its own, so that the statements
//! around it can run on vectors.
//!
//! The statements on a cycle of dependences must stay together. Those *components* can have a loop each,
//! in any topological order. A recurrence waits for itself in every iteration, and a processor does
//! a little other work meanwhile for nothing. So only much work is worth taking out.

use altitude_hir::{Expr, Function, Stmt, StmtId};

use super::commoning::names_neighbours;
use crate::analysis::Kind;
use crate::nests::{Context, Counted, Editor, Goal, Nest, Substitution, rewrite_nests};
use crate::syntax::Syntax;

/// The fewest accesses to memory that are taken out of a loop.
const FEWEST_ACCESSES: usize = 7;

/// A set of the statements of a body, by their positions.
type Statements = u32;

/// Splits each innermost loop in which a recurrence keeps much other work from vectors.
pub fn split_recurrences(function: &mut Function, context: &Context<'_>) {
    let is_promising = |function: &Function, id| {
        let elements = function.exprs(id).filter(|(_, expr)| matches!(expr, Expr::Index { .. }));
        elements.count() > FEWEST_ACCESSES && names_neighbours(function, id)
    };
    rewrite_nests(function, context, Goal { is_promising, ..Goal::LOOPS }, |editor, nest| {
        let mut changed = false;
        for inner in
            nest.innermost().filter_map(|id| nest.counted(id)).filter(|inner| inner.start.is_some())
        {
            let Some(parts) = partition(editor, nest, inner) else { continue };
            editor.remark(inner.span, || {
                format!("split into {} loops, to part a recurrence from the rest", parts.len())
            });
            let copy = |part: &Vec<_>| {
                let body = editor.copy_all(part, &Substitution::default());
                inner.around(editor, body)
            };
            let loops = parts.iter().map(copy).collect();
            inner.replace(editor, loops);
            changed = true;
        }
        changed
    });
}

/// The bodies of the loops that `inner` should become.
fn partition(editor: &Editor<'_>, nest: &Nest, inner: &Counted) -> Option<Vec<Vec<StmtId>>> {
    let (graph, body) = (&nest.graph, &inner.body);
    let is_simple = |&id: &StmtId| {
        matches!(editor.function().stmt(id), Stmt::Expr(_) | Stmt::Declare(_, Some(_)))
    };
    if body.len() > Statements::BITS as usize || !body.iter().all(is_simple) {
        return None;
    }
    let position = |access| {
        inner.statement_of(graph, access).and_then(|id| body.iter().position(|&other| other == id))
    };

    // What must run before each statement or with it, and the ends of each carried flow of values.
    let (mut needs, mut flows) = (Vec::from_iter((0..body.len()).map(|own| 1 << own)), Vec::new());
    for edge in graph
        .dependences_in(inner.id)
        .filter(|edge| graph[edge.source].scalar != Some(inner.counter))
    {
        let (source, sink) = (position(edge.source)?, position(edge.sink)?);
        needs[sink] |= 1 << source;
        // A scalar cannot hold a value for each iteration.
        if graph[edge.source].scalar.is_some() {
            needs[source] |= 1 << sink;
        }
        flows.extend(
            (edge.kind == Kind::Raw && edge.is_carried_by(inner.id)).then_some((source, sink)),
        );
    }
    // Warshall's transitive closure.
    for between in 0..body.len() {
        let inherited: Statements = needs[between];
        needs.iter_mut().filter(|own| **own >> between & 1 == 1).for_each(|own| *own |= inherited);
    }
    // Two statements are in one component just if they need the same.
    let recurs = |own: usize| {
        flows.iter().any(|&(source, sink)| needs[source] == needs[own] && needs[sink] == needs[own])
    };

    // A statement needs all that its predecessors do, and more, so this order is topological.
    let mut order = Vec::from_iter(0..body.len());
    order.sort_by_key(|&own| needs[own]);
    let parts = Vec::from_iter(order.chunk_by(|&a, &b| recurs(a) == recurs(b)).map(|part| {
        // Statements that share a loop keep the order that they had.
        let mut part = part.to_vec();
        part.sort_unstable();
        part
    }));
    let is_free = |&access: &_| position(access).is_some_and(|own| !recurs(own));
    let is_contiguous = |access| {
        nest.stride(access, inner.id)
            .is_some_and(|stride| stride.unsigned_abs() <= nest.size(access))
    };
    let free = Vec::from_iter(nest.memory_accesses(inner.id).filter(is_free));
    let pays =
        parts.len() > 1 && free.len() >= FEWEST_ACCESSES && free.into_iter().all(is_contiguous);
    pays.then(|| parts.iter().map(|part| part.iter().map(|&own| body[own]).collect()).collect())
}
