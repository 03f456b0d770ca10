//! Loops that are counted, but are not written so: with stepping pointers, `do … while (--n)`, jumps
//! or early exits.
//!
//! Such a loop is *restated*, for the vectorizer alone. The restatement is a plain counted loop with
//! only assignments and choices, which does the first iterations of the original:
//!
//! ```text
//! while (n--) { if (*p < 0) break; *q++ = *p++; }
//!
//! count = n;
//! for (k = 0; k < count; k++, n--) { p1 = p + k; q1 = q + k; if (*p1 < 0) EXIT; *q1++ = *p1++; }
//! p += k; q += k;
//! ```
//!
//! The original follows it, and does whatever is left.

mod inductions;
mod structure;

use altitude_base::{BinOp, Comparison, Conversion, Mode, Type, UnOp};
use altitude_hir::{Expr, ExprId, Function, Node, Stmt, StmtId, VarId};

use self::inductions::{Counting, Stepping, stepping};
use super::plan::AfterExit;
use crate::nests::{Editor, Substitution};
use crate::syntax::Syntax;

/// The most nodes in a loop that is restated.
const MOST_NODES: usize = 600;

pub(super) struct Restatement {
    pub(super) root: StmtId,
    pub(super) exit: Option<Exit>,
    /// The variables that the original names on its ways out.
    pub(super) observed: Vec<VarId>,
}

/// To declare `marker` stands for all that only the original can do. The vector loop stops before an
/// iteration that would.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub(super) marker: VarId,
    pub(super) then: AfterExit,
}

/// The restatement of the innermost loop `id`, if it needs one and has one.
pub(super) fn restate(editor: &mut Editor<'_>, id: StmtId) -> Option<Restatement> {
    let function = editor.function();
    let (test, step, body, tests_first) = match *function.stmt(id) {
        Stmt::While { test, step, body } => (test, step, body, true),
        Stmt::DoWhile { body, test } => (test, None, body, false),
        _ => return None,
    };
    // In `i < n && a[i] != 0`, the first part counts and the second is an exit.
    let (test, proviso) = match *function.expr(test) {
        Expr::And(first, second) => (first, Some(second)),
        _ => (test, None),
    };
    let assigned = assignments(function, id)?;
    let counting = Counting::of(editor, test, &assigned)?;
    let is_plain = tests_first
        && proviso.is_none()
        && !function.assigns(test)
        && !structure::is_needed(function, body);
    if is_plain && assigned.iter().all(|&variable| !inductions::is_irregular(editor, id, variable))
    {
        return None;
    }

    let span = function.span(id);
    let mut structurer = structure::Structurer::new(editor.at(span));
    let mut work = structurer.body(body)?;
    work.extend(step.map(|step| structurer.editor.stmt(Stmt::Expr(step))));
    let mut testing = Vec::from_iter(
        structurer
            .editor
            .function()
            .assigns(test)
            .then(|| structurer.editor.stmt(Stmt::Expr(counting.side))),
    );
    if let Some(proviso) = proviso {
        let fails = structurer.editor.unary(UnOp::Not, proviso);
        testing.push(structurer.exit_if(fails, AfterExit::Leaves));
    }
    let (exit, observed) = structurer.finish();
    let before_test = if tests_first { Vec::new() } else { work.clone() };
    let iteration = if tests_first { [testing, work] } else { [work, testing] }.concat();
    if !iteration.iter().all(|&id| structure::is_plain(editor.function(), id)) {
        return None;
    }

    let steppings = assigned
        .iter()
        .filter_map(|&variable| Some((variable, stepping(editor, &iteration, variable)?)));
    let steppings = Vec::from_iter(steppings.filter(|(_, stepping)| stepping.amount != 0));
    let &(_, counter) = steppings.iter().find(|&&(variable, _)| variable == counting.variable)?;
    let head_start = stepping(editor, &before_test, counting.variable)?.amount;
    let count = counting.count(editor, counter, head_start)?;
    let root = counted_loop(editor, count, counting.variable, &steppings, &iteration);
    Some(Restatement { root, exit, observed })
}

/// The variables that the loop `id` assigns or declares, unless it is too large or has no array.
fn assignments(function: &Function, id: StmtId) -> Option<Vec<VarId>> {
    let (mut assigned, mut has_array) = (Vec::new(), false);
    for (count, node) in function.descendants(id).enumerate() {
        match node {
            _ if count > MOST_NODES => return None,
            Node::Expr(expr) => match *function.expr(expr) {
                Expr::Assign { target, .. } => assigned.extend(function.as_variable(target)),
                Expr::Index { .. } => has_array = true,
                _ => {}
            },
            Node::Stmt(stmt) if let Stmt::Declare(variable, _) = *function.stmt(stmt) => {
                assigned.push(variable)
            }
            Node::Stmt(_) => {}
        }
    }
    assigned.sort_unstable();
    assigned.dedup();
    has_array.then_some(assigned)
}

/// A loop that does `iteration` as often as `count` says. Each iteration steps copies of the induction
/// variables, so that the analysis sees each of those change once, and each pointer as a subscript.
fn counted_loop(
    editor: &mut Editor<'_>,
    count: ExprId,
    namesake: VarId,
    steppings: &[(VarId, Stepping)],
    iteration: &[StmtId],
) -> StmtId {
    let (mut before, mut opening, mut closing, mut after) = <_>::default();
    let (name, zero) = (editor.function().variable(namesake).name().cloned(), editor.long(0));
    let (count, done) =
        (editor.save(None, count, &mut before), editor.save(name, zero, &mut before));
    let mut copies = Substitution::default();
    for &(variable, Stepping { amount, mode }) in steppings {
        let (own, name) =
            (editor.var(variable), editor.function().variable(variable).name().cloned());
        let (start, end, ending): (_, _, &mut Vec<_>) = if editor.repr(own) == Type::Ptr {
            let amount = editor.long(amount);
            let distance = editor.binary_in(Mode::NoOverflow, BinOp::Mul, done, amount);
            let moved = editor.displaced(own, distance);
            (moved, moved, &mut after)
        } else {
            (own, editor.offset(own, amount, mode), &mut closing)
        };
        copies.insert(variable, editor.save(name, start, &mut opening));
        ending.push(editor.set(own, end));
    }
    let body = [opening, editor.copy_all(iteration, &copies), closing].concat();
    let (test, next) =
        (editor.compare(Comparison::Lt, done, count), editor.offset(done, 1, Mode::NoOverflow));
    let (step, body) = (Some(editor.assign(done, next)), editor.block(body));
    let repetition = editor.stmt(Stmt::While { test, step, body });
    editor.block([before, vec![repetition], after].concat())
}

/// `value`, which may be a pointer, as an integer.
fn as_integer(editor: &mut Editor<'_>, value: ExprId) -> ExprId {
    if editor.repr(value) == Type::Ptr {
        editor.cast(Conversion::Bits, value, Type::I64)
    } else {
        value
    }
}
