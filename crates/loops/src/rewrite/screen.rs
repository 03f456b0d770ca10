//! Rejecting loops at a glance, before any analysis.

use std::fmt;

use altitude_base::Access;
use altitude_hir::{Expr, ExprId, Function, Node, Stmt, StmtId, Types, VarId};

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
    let (mut declared, mut subscripted) = (Vec::new(), Vec::new());
    let most = if function.version(root).is_some() { MOST_NODES * MOST_GROWTH } else { MOST_NODES };
    for _ in 0..most {
        let Some((node, mut depth)) = pending.pop() else {
            // The types of a nest would go on naming an extent that a copy has renamed.
            let strides = subscripted.iter().flat_map(|&ty| types.strides(ty)).flatten();
            let mut widths = strides.map(|stride| stride.width().clone());
            return match () {
                () if subscripted.is_empty() => Err(Flaw::NoArrays),
                () if widths.any(|it| it.factors().iter().any(|it| declared.contains(it))) => {
                    Err(Flaw::Aggregate)
                }
                () => Ok(deepest),
            };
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
                Stmt::Declare(variable, _) => declared.push(variable),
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
                Expr::Assign { target, .. } => declared.extend(variable(function, target)),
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

pub(super) fn is_innermost(function: &Function, id: StmtId) -> bool {
    !function.descendants(id).skip(1).any(|node| is_loop(function, node))
}

fn is_loop(function: &Function, node: Node) -> bool {
    matches!(node, Node::Stmt(id) if matches!(function.stmt(id), Stmt::While { .. } | Stmt::DoWhile { .. }))
}

/// Whether `first` only gives a value to a variable that the test of `repetition` reads.
pub(super) fn starts(
    function: &Function,
    types: &Types,
    first: StmtId,
    repetition: StmtId,
) -> bool {
    let Stmt::While { test, .. } = *function.stmt(repetition) else { return false };
    assignment(function, first).is_some_and(|(counter, value)| {
        let is_global =
            |node| matches!(node, Node::Expr(id) if matches!(function.expr(id), Expr::Global(_)));
        !function.has_effects(value)
            && function.descendants(value).all(|it| is_global(it) || computes(function, types, it))
            && !function.variable(counter).is_in_memory(types)
            && variables(function, test).any(|it| it == counter)
    })
}

/// The variable and the value, if the statement `id` gives the one the other.
pub(super) fn assignment(function: &Function, id: StmtId) -> Option<(VarId, ExprId)> {
    match *function.stmt(id) {
        Stmt::Declare(variable, value) => Some((variable, value?)),
        Stmt::Expr(expr) => match *function.expr(expr) {
            Expr::Assign { target, value, .. } => Some((variable(function, target)?, value)),
            _ => None,
        },
        _ => None,
    }
}

/// Whether `root` can be evaluated anywhere and any number of times: it reads no memory, changes
/// nothing, and cannot trap.
pub(super) fn is_arithmetic(function: &Function, types: &Types, root: ExprId) -> bool {
    function.descendants(root).all(|node| computes(function, types, node))
}

fn computes(function: &Function, types: &Types, node: Node) -> bool {
    let Node::Expr(id) = node else { return false };
    match *function.expr(id) {
        Expr::Var(variable) => !function.variable(variable).is_in_memory(types),
        Expr::Binary(op, _, _, divisor) if op.divides() => {
            matches!(function.expr(divisor), Expr::Const(value) if value.signed() > 0)
        }
        Expr::Const(_) | Expr::Unary(..) | Expr::Binary(..) | Expr::Convert(..) => true,
        Expr::Compare(..) | Expr::Conditional { .. } => true,
        _ => false,
    }
}

/// The variables that the expressions under `root` name.
pub(super) fn variables(function: &Function, root: impl Into<Node>) -> impl Iterator<Item = VarId> {
    function.descendants(root).filter_map(|node| match node {
        Node::Expr(id) => variable(function, id),
        Node::Stmt(_) => None,
    })
}

fn variable(function: &Function, id: ExprId) -> Option<VarId> {
    if let Expr::Var(variable) = *function.expr(id) { Some(variable) } else { None }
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
