//! Induction variables in any form: pointers too, stepped inside expressions, several times, or in
//! both arms of a choice.

use altitude_base::{BinOp, Comparison, Conversion, Mode, Type, recurse};
use altitude_hir::{Expr, ExprId, Function, Node, Stmt, StmtId, VarId};

use super::as_integer;
use crate::nests::{Editor, is_arithmetic};
use crate::syntax::Syntax;

/// No step is longer, so that their sums fit in any counter.
const LONGEST_STEP: u64 = 1 << 16;

/// What some code adds to a variable. A pointer counts its elements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Stepping {
    pub(super) amount: i64,
    /// Whether every step is promised not to overflow.
    pub(super) mode: Mode,
}

impl Stepping {
    const NONE: Self = Self { amount: 0, mode: Mode::NoOverflow };

    fn then(self, next: Self) -> Self {
        Self {
            amount: self.amount + next.amount,
            mode: if self.mode == next.mode { self.mode } else { Mode::Plain },
        }
    }
}

/// What `statements` add to `variable`, if that is the same constant on every path.
pub(super) fn stepping(
    editor: &Editor<'_>,
    statements: &[StmtId],
    variable: VarId,
) -> Option<Stepping> {
    let (function, own) = (editor.function(), editor.function().variable(variable));
    let can_step = |ty| matches!(ty, Type::I32 | Type::I64 | Type::Ptr);
    editor
        .types()
        .repr(own.ty())
        .filter(|&ty| can_step(ty) && !own.is_in_memory(editor.types()))?;
    statements.iter().try_fold(Stepping::NONE, |sum, &id| {
        Some(sum.then(of_node(function, id.into(), variable)?))
    })
}

fn of_node(function: &Function, node: Node, variable: VarId) -> Option<Stepping> {
    let of = |node: Option<Node>| {
        node.map_or(Some(Stepping::NONE), |node| recurse(|| of_node(function, node, variable)))
    };
    let choice = |test: ExprId, then: Node, otherwise: Option<Node>| {
        let both = of(Some(then)).filter(|&then| of(otherwise) == Some(then))?;
        Some(of(Some(test.into()))?.then(both))
    };
    match node {
        Node::Stmt(id) => match *function.stmt(id) {
            Stmt::Declare(declared, _) if declared == variable => return None,
            Stmt::If { test, then, otherwise } => {
                return choice(test, then.into(), otherwise.map(Node::from));
            }
            _ => {}
        },
        Node::Expr(id) => match *function.expr(id) {
            _ if !function.assigns(id) => return Some(Stepping::NONE),
            Expr::Assign { target, value, .. }
                if function.as_variable(target) == Some(variable) =>
            {
                return offset_from(function, variable, value);
            }
            Expr::And(test, rest) | Expr::Or(test, rest) => return choice(test, rest.into(), None),
            Expr::Conditional { test, then, otherwise } => {
                return choice(test, then.into(), Some(otherwise.into()));
            }
            _ => {}
        },
    }
    let mut sum = Some(Stepping::NONE);
    function
        .for_each_child(node, |child| sum = sum.and_then(|sum| Some(sum.then(of(Some(child))?))));
    sum
}

/// What `value`, which is assigned to `variable` or compared, adds to that.
fn offset_from(function: &Function, variable: VarId, value: ExprId) -> Option<Stepping> {
    let is_variable =
        |id| *function.expr(id) == Expr::Previous || function.as_variable(id) == Some(variable);
    let (base, amount, mode) = match *function.expr(value) {
        Expr::Binary(BinOp::Add, mode, base, term) => (base, function.as_integer(term)?, mode),
        Expr::Binary(BinOp::Sub, mode, base, term) => {
            (base, function.as_integer(term)?.checked_neg()?, mode)
        }
        Expr::AddressOf(place)
            if let Expr::Index { base, ref subscripts } = *function.expr(place) =>
        {
            (base, function.as_integer(subscripts[0])?, Mode::NoOverflow)
        }
        _ => (value, 0, Mode::NoOverflow),
    };
    (is_variable(base) && amount.unsigned_abs() <= LONGEST_STEP)
        .then_some(Stepping { amount, mode })
}

/// Whether the loop `id` steps `variable` in a way that the dependence analysis does not follow.
pub(super) fn is_irregular(editor: &Editor<'_>, id: StmtId, variable: VarId) -> bool {
    let function = editor.function();
    let steps_it = |expr: &Expr| {
        matches!(*expr, Expr::Assign { target, value, .. }
            if function.as_variable(target) == Some(variable) && offset_from(function, variable, value).is_some())
    };
    let is_pointer = editor.types().repr(function.variable(variable).ty()) == Some(Type::Ptr);
    let is_in_subscript = |expr: &Expr| matches!(expr, Expr::Index { subscripts, .. } if subscripts.iter().any(|&id| steps_it(function.expr(id))));
    match function.exprs(id).filter(|(_, expr)| steps_it(expr)).count() {
        0 => false,
        1 => is_pointer || function.exprs(id).any(|(_, expr)| is_in_subscript(expr)),
        _ => true,
    }
}

/// A loop's test, as `side comparison bound`, where `side` is a variable plus a constant.
pub(super) struct Counting {
    pub(super) variable: VarId,
    pub(super) side: ExprId,
    /// That constant.
    offset: i64,
    /// Whether `side` extends the sum by its sign.
    is_extended: bool,
    comparison: Comparison,
    bound: ExprId,
}

impl Counting {
    /// `test`, if it compares one of the `assigned` variables with a fixed bound.
    pub(super) fn of(editor: &Editor<'_>, test: ExprId, assigned: &[VarId]) -> Option<Self> {
        let function = editor.function();
        let Expr::Compare(comparison, left, right) = *function.expr(test) else { return None };
        let is_fixed =
            |id| is_arithmetic(function, editor.types(), id) && !function.mentions(id, assigned);
        let readings = [(left, comparison, right), (right, comparison.swapped(), left)];
        let (side, comparison, bound) =
            readings.into_iter().find(|&(_, _, bound)| is_fixed(bound))?;
        let (sum, is_extended) = match *function.expr(side) {
            Expr::Convert(Conversion::Signed, narrow)
                if (editor.repr(narrow), editor.repr(side)) == (Type::I32, Type::I64) =>
            {
                (narrow, true)
            }
            _ => (side, false),
        };
        let (variable, offset) = match *function.expr(sum) {
            Expr::Assign { target, postfix: true, .. } => (function.as_variable(target)?, 0),
            Expr::Assign { target, value, .. } => {
                let variable = function.as_variable(target)?;
                (variable, offset_from(function, variable, value)?.amount)
            }
            _ => assigned.iter().find_map(|&id| {
                Some((
                    id,
                    offset_from(function, id, sum)
                        .filter(|found| !is_extended || found.mode == Mode::NoOverflow)?
                        .amount,
                ))
            })?,
        };
        Some(Self { variable, side, offset, is_extended, comparison, bound })
    }

    /// How often the test is certain to hold, if each iteration has the `step`, and the variable has had
    /// a `head_start` by the time of the first test.
    pub(super) fn count(
        &self,
        editor: &mut Editor<'_>,
        step: Stepping,
        head_start: i64,
    ) -> Option<ExprId> {
        let (variable, lead) = (editor.var(self.variable), head_start + self.offset);
        let (first, unit) = match editor.types().target(editor.ty(variable)) {
            Some(element) => {
                let (lead, unit) = (
                    editor.long(lead),
                    editor
                        .types()
                        .size(element)
                        .filter(|size| (1..=LONGEST_STEP).contains(size))?,
                );
                (editor.displaced(variable, lead), unit as i64)
            }
            None if editor.repr(variable).is_integer() => {
                (editor.offset(variable, lead, Mode::Plain), 1)
            }
            None => return None,
        };
        let is_strict = match (self.comparison.unsigned(), step.amount) {
            _ if self.is_extended && step.mode != Mode::NoOverflow => return None,
            (Comparison::Ne, -1 | 1)
            | (Comparison::LtUnsigned, 1..)
            | (Comparison::GtUnsigned, ..0) => true,
            (Comparison::LeUnsigned, 1..) | (Comparison::GeUnsigned, ..0) => false,
            _ => return None,
        };
        let first = editor.cast(Conversion::Signed, first, editor.repr(self.side));
        let holds = editor.compare(self.comparison, first, self.bound);
        let [first, bound] = [first, self.bound].map(|end| as_integer(editor, end));
        let (low, high) = if step.amount > 0 { (first, bound) } else { (bound, first) };
        let room = editor.binary(BinOp::Sub, high, low);
        let room = editor.cast(Conversion::Unsigned, room, Type::I64);
        let (room, pitch) = (
            editor.offset(room, -i64::from(is_strict), Mode::Plain),
            editor.long(step.amount.abs() * unit),
        );
        let moves = editor.binary(BinOp::DivUnsigned, room, pitch);
        let (count, none) = (editor.offset(moves, 1, Mode::Plain), editor.long(0));
        Some(editor.conditional(holds, count, none))
    }
}
