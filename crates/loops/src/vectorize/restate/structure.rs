//! The body of a loop, with choices in the place of its jumps.
//!
//! A jump forwards skips statements. So an `if` with one takes into its arms all that follows, up to
//! the first statement that every path gets to, and each arm leaves out what it skips. An arm that
//! leaves the loop becomes an [`Exit`].

use std::collections::VecDeque;
use std::ops::Range;

use altitude_base::{UnOp, recurse};
use altitude_hir::{Expr, ExprId, Function, Stmt, StmtId, VarId};
use rustc_hash::FxHashMap;

use super::Exit;
use crate::nests::{Editor, Part};
use crate::syntax::Syntax;
use crate::vectorize::plan::AfterExit;

/// Arms that jump to different places repeat what lies between. This bounds that.
const MOST_STATEMENTS: usize = 64;

pub(super) struct Structurer<'a, 'e> {
    pub(super) editor: &'a mut Editor<'e>,
    /// The statements of the body, with all blocks opened.
    top: Vec<StmtId>,
    visited: usize,
    exit: Option<Exit>,
    observed: Vec<VarId>,
}

/// What some statements have become.
enum Arm {
    Stays(Vec<StmtId>),
    Leaves,
}

/// Whether `body` has anything that the vectorizer cannot take as it is.
pub(super) fn is_needed(function: &Function, body: StmtId) -> bool {
    !is_plain(function, body)
        || function.exprs(body).any(|(_, expr)| guarded_root(function, expr).is_some())
}

/// Whether `root` has only expressions, declarations and choices.
pub(super) fn is_plain(function: &Function, root: StmtId) -> bool {
    function.stmts(root).all(|stmt| {
        matches!(stmt, Stmt::Expr(_) | Stmt::Declare(..) | Stmt::Block(_) | Stmt::If { .. })
    })
}

/// The test and the root of `x < 0 ? sqrt(x) : root`, which is how C's `sqrt` sets `errno`.
fn guarded_root(function: &Function, expr: &Expr) -> Option<(ExprId, ExprId)> {
    let &Expr::Conditional { test, then, otherwise } = expr else { return None };
    let Expr::Unary(UnOp::SquareRoot, operand) = *function.expr(otherwise) else { return None };
    let is_own_call =
        |(_, expr): (_, &Expr)| matches!(expr, Expr::Call(call) if call.args() == [operand]);
    function.exprs(then).any(is_own_call).then_some((test, otherwise))
}

impl<'a, 'e> Structurer<'a, 'e> {
    pub(super) fn new(editor: &'a mut Editor<'e>) -> Self {
        Self { editor, top: Vec::new(), visited: 0, exit: None, observed: Vec::new() }
    }

    /// The exit, if any statement has one, and the variables that the statements left out name.
    pub(super) fn finish(self) -> (Option<Exit>, Vec<VarId>) {
        (self.exit, self.observed)
    }

    /// `if (test) EXIT`.
    pub(super) fn exit_if(&mut self, test: ExprId, then: AfterExit) -> StmtId {
        let ty = self.editor.ty(test);
        let exit =
            *self.exit.get_or_insert_with(|| Exit { marker: self.editor.temporary(ty), then });
        if then == AfterExit::Leaves {
            self.exit = Some(Exit { then, ..exit });
        }
        let marker = self.editor.stmt(Stmt::Declare(exit.marker, None));
        self.editor.when(test, vec![marker])
    }

    /// Statements without jumps that do what `body` does, unless it jumps backwards or always leaves.
    pub(super) fn body(&mut self, body: StmtId) -> Option<Vec<StmtId>> {
        self.top = self.editor.function().flatten(body).collect();
        let Arm::Stays(statements) = self.arm(VecDeque::new(), 0..self.top.len())? else {
            return None;
        };
        statements.into_iter().map(|id| self.without_guarded_roots(id)).collect()
    }

    /// What the `nested` statements do, and then these of the body.
    fn arm(&mut self, mut nested: VecDeque<StmtId>, mut rest: Range<usize>) -> Option<Arm> {
        let mut done = Vec::new();
        while let Some(id) = nested.pop_front().or_else(|| Some(self.top[rest.next()?])) {
            self.visited += 1;
            let function = self.editor.function();
            match *function.stmt(id) {
                _ if self.visited > MOST_STATEMENTS => return None,
                Stmt::Label(_) if self.top.contains(&id) => {}
                ref jump if let Some(target) = self.target(jump) => {
                    nested.clear();
                    rest.start =
                        Some(target).filter(|target| (rest.start..=rest.end).contains(target))?;
                }
                Stmt::If { test, then, otherwise } if !is_plain(function, id) => {
                    let (mut following, mut shared) = (VecDeque::new(), rest.start..rest.start);
                    if self.furthest_target(id).is_some() {
                        shared.end = self.join(nested.iter().copied().chain([id]), rest.clone())?;
                        (following, rest.start) = (std::mem::take(&mut nested), shared.end);
                    }
                    let [then, otherwise] = [Some(then), otherwise].map(|arm| {
                        let own =
                            arm.into_iter().flat_map(|arm| self.editor.function().flatten(arm));
                        let statements = own.chain(following.iter().copied()).collect();
                        recurse(|| self.arm(statements, shared.clone()))
                    });
                    done.extend(self.choice(test, then?, otherwise?)?);
                }
                _ if is_plain(function, id) => done.push(id),
                _ => {
                    let named = done
                        .into_iter()
                        .chain([id])
                        .chain(nested)
                        .flat_map(|id| function.exprs(id));
                    self.observed.extend(named.filter_map(|(id, _)| function.as_variable(id)));
                    let leaves = |stmt: &Stmt| {
                        matches!(
                            stmt,
                            Stmt::Break | Stmt::Goto(_) | Stmt::Return(_) | Stmt::Trap(_)
                        )
                    };
                    let is_simple = !matches!(function.stmt(id), Stmt::Switch(_));
                    return (is_simple && function.stmts(id).any(leaves)).then_some(Arm::Leaves);
                }
            }
        }
        Some(Arm::Stays(done))
    }

    /// No iteration that has taken an exit goes on, so the other arm needs no condition.
    fn choice(&mut self, test: ExprId, then: Arm, otherwise: Arm) -> Option<Vec<StmtId>> {
        let (leaves, rest) = match (then, otherwise) {
            (Arm::Stays(then), Arm::Stays(otherwise)) => {
                let (then, otherwise) =
                    (self.editor.block(then), Some(self.editor.block(otherwise)));
                return Some(vec![self.editor.stmt(Stmt::If { test, then, otherwise })]);
            }
            (Arm::Leaves, Arm::Stays(rest)) => (test, rest),
            (Arm::Stays(rest), Arm::Leaves) => (self.editor.unary(UnOp::Not, test), rest),
            (Arm::Leaves, Arm::Leaves) => return None,
        };
        Some([vec![self.exit_if(leaves, AfterExit::Leaves)], rest].concat())
    }

    /// The position in the body that `stmt` jumps to, if it stays in the loop.
    fn target(&self, stmt: &Stmt) -> Option<usize> {
        match *stmt {
            Stmt::Continue => Some(self.top.len()),
            Stmt::Goto(label) => self
                .top
                .iter()
                .position(|&id| *self.editor.function().stmt(id) == Stmt::Label(label)),
            _ => None,
        }
    }

    fn furthest_target(&self, root: StmtId) -> Option<usize> {
        self.editor.function().stmts(root).filter_map(|stmt| self.target(stmt)).max()
    }

    /// The first position of `rest` that nothing jumps over, from `statements` or from before it.
    fn join(&self, statements: impl Iterator<Item = StmtId>, rest: Range<usize>) -> Option<usize> {
        let mut join = statements.filter_map(|id| self.furthest_target(id)).max()?.max(rest.start);
        for position in rest.clone() {
            if position < join {
                join = join.max(self.furthest_target(self.top[position]).unwrap_or(0));
            }
        }
        Some(join).filter(|&join| join <= rest.end)
    }

    /// A copy of the statement `id`, in which the root of a negative number is an exit.
    fn without_guarded_roots(&mut self, id: StmtId) -> Option<StmtId> {
        let function = self.editor.function();
        let guarded = Vec::from_iter(
            function.exprs(id).filter_map(|(id, expr)| Some((id, guarded_root(function, expr)?))),
        );
        let mut replacements = FxHashMap::default();
        for (whole, (test, root)) in guarded {
            let exit = self.exit_if(test, AfterExit::Continues);
            replacements.insert(whole, self.editor.sequence(exit, Some(root)));
        }
        let change =
            |part| if let Part::Other(id) = part { replacements.get(&id).copied() } else { None };
        is_plain(self.editor.function(), id).then(|| self.editor.copy_with(id, &change))
    }
}
