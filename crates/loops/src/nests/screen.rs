//! Rejecting loops at a glance, before any analysis.

use std::fmt;

use altitude_base::Access;
use altitude_hir::{Expr, ExprId, Function, Node, Stmt, StmtId, TypeId, Types, VarId};

use crate::syntax::Syntax;

/// The most nodes in a nest, and how many times as many it may have once it has been rewritten.
const MOST_NODES: usize = 1500;
const MOST_GROWTH: usize = 16;
/// The most loops in a nest, one inside another.
const DEEPEST: usize = 6;

/// Why no pass gets to see a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    Call,
    Jump,
    Ordered,
    Aggregate,
    Uncounted,
    NoArrays,
    TooLarge,
    Untestable,
    /// A loop inside it has been rewritten.
    Versioned,
}

/// How many loops deep the nest `root` is, if it has only assignments, choices and loops.
pub(super) fn screen(function: &Function, types: &Types, root: StmtId) -> Result<usize, Flaw> {
    let (mut pending, mut deepest) = (vec![(Node::Stmt(root), 0)], 0);
    let (mut assigned, mut subscripted) = (Vec::new(), Vec::new());
    let most = if function.version(root).is_some() { MOST_NODES * MOST_GROWTH } else { MOST_NODES };
    for _ in 0..most {
        let Some((node, mut depth)) = pending.pop() else {
            return check_arrays(types, &subscripted, &assigned).map(|()| deepest);
        };
        match node {
            Node::Stmt(id) if id != root && function.version(id).is_some() => {
                return Err(Flaw::Versioned);
            }
            Node::Stmt(id) => match *function.stmt(id) {
                Stmt::Expr(_) | Stmt::Block(_) | Stmt::If { .. } => {}
                Stmt::Declare(variable, _) if function.variable(variable).is_in_memory(types) => {
                    return Err(Flaw::Aggregate);
                }
                Stmt::Declare(variable, _) => assigned.push(variable),
                Stmt::While { test, .. } if matches!(function.expr(test), Expr::Compare(..)) => {
                    depth += 1
                }
                Stmt::While { .. } | Stmt::DoWhile { .. } => return Err(Flaw::Uncounted),
                _ => return Err(Flaw::Jump),
            },
            Node::Expr(id) if function.access(id) != Access::Plain => return Err(Flaw::Ordered),
            Node::Expr(id) => match *function.expr(id) {
                Expr::Call(_) | Expr::Intrinsic(..) => return Err(Flaw::Call),
                Expr::Index { base, .. } => subscripted.push(function.ty(base)),
                Expr::Assign { .. } if types.is_aggregate(function.ty(id)) => {
                    return Err(Flaw::Aggregate);
                }
                Expr::Assign { target, .. } => assigned.extend(function.as_variable(target)),
                _ => {}
            },
        }
        deepest = deepest.max(depth);
        function.for_each_child(node, |child| pending.push((child, depth)));
        if deepest > DEEPEST || pending.len() > most {
            break;
        }
    }
    Err(Flaw::TooLarge)
}

/// A nest must have arrays, and must not assign their extents: the types would go on naming a
/// variable that a copy has renamed.
fn check_arrays(types: &Types, subscripted: &[TypeId], assigned: &[VarId]) -> Result<(), Flaw> {
    for stride in subscripted.iter().flat_map(|&ty| types.strides(ty)).flatten() {
        if stride.width().factors().iter().any(|extent| assigned.contains(extent)) {
            return Err(Flaw::Aggregate);
        }
    }
    if subscripted.is_empty() { Err(Flaw::NoArrays) } else { Ok(()) }
}

pub(super) fn is_loop(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::While { .. } | Stmt::DoWhile { .. })
}

pub(super) fn is_innermost(function: &Function, id: StmtId) -> bool {
    !function.stmts(id).skip(1).any(is_loop)
}

/// The loops of `function` that have none inside them, and are in no version of a nest.
pub(crate) fn innermost_loops(function: &Function) -> Vec<StmtId> {
    let (mut pending, mut loops) = (vec![(function.body(), None)], Vec::<Option<StmtId>>::new());
    while let Some((id, mut around)) = pending.pop() {
        let is_versioned = function.version(id).is_some();
        if is_loop(function.stmt(id)) || is_versioned {
            if let Some(outer) = around.replace(loops.len()) {
                loops[outer] = None;
            }
            loops.push((!is_versioned).then_some(id));
        }
        function.for_each_child(id, |child| {
            if let (Node::Stmt(child), false) = (child, is_versioned) {
                pending.push((child, around));
            }
        });
    }
    loops.into_iter().flatten().collect()
}

/// Whether the statement `first` only gives a value to a variable that the test of the loop `id` reads.
pub(super) fn starts(function: &Function, types: &Types, first: StmtId, id: StmtId) -> bool {
    let (&Stmt::While { test, .. }, Some((counter, value))) =
        (function.stmt(id), function.as_assignment(first))
    else {
        return false;
    };
    let is_simple = |(_, expr)| matches!(expr, &Expr::Global(_)) || is_pure(function, types, expr);
    !function.has_effects(value)
        && function.exprs(value).all(is_simple)
        && !function.variable(counter).is_in_memory(types)
        && function.mentions(test, &[counter])
}

/// Whether `root` can be evaluated anywhere and any number of times: it reads no memory, changes
/// nothing, and cannot trap.
pub(crate) fn is_arithmetic(function: &Function, types: &Types, root: ExprId) -> bool {
    function.exprs(root).all(|(_, expr)| is_pure(function, types, expr))
}

fn is_pure(function: &Function, types: &Types, expr: &Expr) -> bool {
    match *expr {
        Expr::Var(variable) => !function.variable(variable).is_in_memory(types),
        Expr::Binary(op, _, _, divisor) if op.divides() => function.as_integer(divisor) > Some(0),
        Expr::Const(_) | Expr::Unary(..) | Expr::Binary(..) | Expr::Convert(..) => true,
        Expr::Compare(..) | Expr::Conditional { .. } => true,
        _ => false,
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Call => "it has a call",
            Self::Jump => "it has a jump or a label",
            Self::Ordered => "it has a volatile or atomic access",
            Self::Aggregate => "it declares or copies an object in memory",
            Self::Uncounted => "a test in it does not compare a counter with a fixed bound",
            Self::NoArrays => "it has no subscripts",
            Self::TooLarge => "it is too large",
            Self::Untestable => "its arrays may overlap, and no test before it could tell",
            Self::Versioned => "a loop in it has been rewritten",
        })
    }
}
