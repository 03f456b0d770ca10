//! Groups a row of operands and infix operators, by Dijkstra's shunting yard.

use altitude_base::{BinOp, Comparison, Span};

use super::State;
use crate::syntax::ast::{ExprId, ExprKind, Unary};

#[derive(Clone, Copy)]
pub(super) enum Infix {
    Binary(BinOp),
    Compare(Comparison),
    And,
    Or,
    /// `? then :`, which stands between its other two operands as any operator does.
    Conditional(ExprId),
    Assign(Option<BinOp>),
}

/// An operand, and the positions of the `not`s before it.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub(super) nots: (usize, usize),
    pub(super) value: ExprId,
}

/// The operators that wait for their right operand. It is kept to save allocating it each time.
#[derive(Default)]
pub(super) struct Pending(Vec<(Level, Waiting)>);

enum Waiting {
    Infix(ExprId, Infix),
    Not(Span),
}

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Assignment,
    Conditional,
    Or,
    And,
    Not,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Order,
    Shift,
    Sum,
    Product,
}

impl Infix {
    fn level(self) -> Level {
        match self {
            Self::Assign(_) => Level::Assignment,
            Self::Conditional(_) => Level::Conditional,
            Self::Or => Level::Or,
            Self::And => Level::And,
            Self::Binary(BinOp::Or) => Level::BitOr,
            Self::Binary(BinOp::Xor) => Level::BitXor,
            Self::Binary(BinOp::And) => Level::BitAnd,
            Self::Compare(Comparison::Eq | Comparison::Ne) => Level::Equality,
            Self::Compare(_) => Level::Order,
            Self::Binary(BinOp::Shl | BinOp::Shr) => Level::Shift,
            Self::Binary(BinOp::Add | BinOp::Sub) => Level::Sum,
            Self::Binary(_) => Level::Product,
        }
    }

    fn node(self, left: ExprId, right: ExprId) -> ExprKind {
        match self {
            Self::Binary(op) => ExprKind::Binary(op, left, right),
            Self::Compare(test) => ExprKind::Compare(test, left, right),
            Self::And => ExprKind::And(left, right),
            Self::Or => ExprKind::Or(left, right),
            Self::Conditional(then) => ExprKind::Conditional(left, then, right),
            Self::Assign(op) => ExprKind::Assign(op, left, right),
        }
    }
}

impl State<'_> {
    /// The tree of `first` and the operators and operands after it.
    pub(super) fn group(&mut self, first: Operand, rest: &[(Infix, Operand)]) -> ExprId {
        let mut value = self.shift(first);
        for &(operator, operand) in rest {
            let level = operator.level();
            let groups_leftwards = level > Level::Conditional;
            let left = self
                .reduce(value, |waiting| waiting > level || (waiting == level && groups_leftwards));
            self.pending.0.push((level, Waiting::Infix(left, operator)));
            value = self.shift(operand);
        }
        self.reduce(value, |_| true)
    }

    fn shift(&mut self, Operand { nots: (start, end), value }: Operand) -> ExprId {
        let nots = self.spans[start..end].iter().map(|&span| (Level::Not, Waiting::Not(span)));
        self.pending.0.extend(nots);
        value
    }

    /// Gives `right` to the waiting operators, for as long as they bind `tightly` enough.
    fn reduce(&mut self, mut right: ExprId, tightly: impl Fn(Level) -> bool) -> ExprId {
        while let Some((_, waiting)) = self.pending.0.pop_if(|(level, _)| tightly(*level)) {
            let (kind, start) = match waiting {
                Waiting::Infix(left, operator) => (operator.node(left, right), self.ast[left].span),
                Waiting::Not(span) => (ExprKind::Unary(Unary::Not, right), span),
            };
            right = self.expr(kind, start.to(self.ast[right].span));
        }
        right
    }
}
