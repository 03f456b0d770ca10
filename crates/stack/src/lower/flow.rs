//! A flow graph with one exit, whose only fork has two ways.

#![deny(clippy::wildcard_enum_match_arm)]

use altitude_base::graph::Graph;
use altitude_base::{Comparison, Id, IdVec, Scalar, Span, Type, define_id};
use altitude_lir::{Block, Function, Operand, Switch, Terminator, Var};

use super::Statement;
use crate::Op;

define_id! {
    pub(super) struct Point = "p";
}

pub(super) struct Flow {
    pub(super) nodes: IdVec<Point, Node>,
    /// The variables of the function, and then those that structuring adds.
    pub(super) vars: IdVec<Var, Type>,
    /// What each `return` assigns on its way to the exit.
    pub(super) result: Option<Var>,
}

pub(super) struct Node {
    pub(super) code: Vec<Statement>,
    pub(super) next: Next,
    pub(super) span: Span,
}

#[derive(Clone)]
pub(super) enum Next {
    Goto(Point),
    /// To the first if the condition holds, else to the second, which is another.
    Fork(Op<Operand>, [Point; 2]),
    Nowhere,
}

/// The values from `low` to `high`, both included, and where they lead.
#[derive(Clone, Copy)]
pub(super) struct Case {
    pub(super) low: i64,
    pub(super) high: i64,
    pub(super) target: Point,
}

impl Flow {
    pub(super) fn new(function: &Function, result: Option<Type>) -> Self {
        let mut vars: IdVec<_, _> = function.vars().map(|var| function.ty(var)).collect();
        let result = result.map(|ty| vars.push(ty));
        let mut flow = Self { nodes: IdVec::new(), vars, result };
        flow.add(Vec::new(), Next::Goto(point(Block::new(0))), Span::NONE);
        flow.add(Vec::new(), Next::Nowhere, Span::NONE);
        for block in function.blocks() {
            let insts = function.insts(block).iter();
            let code = insts.map(|inst| Statement::Do(inst.dest(), inst.op().clone(), inst.span()));
            flow.add(code.collect(), Next::Nowhere, function.terminator_span(block));
        }
        for block in function.blocks() {
            flow.nodes[point(block)].next = flow.end(point(block), function.terminator(block));
        }
        flow
    }

    /// The node that every `return` leads to.
    pub(super) fn exit() -> Point {
        Point::new(1)
    }

    pub(super) fn ty(&self, operand: Operand) -> Type {
        match operand {
            Operand::Var(var) => self.vars[var],
            Operand::Const(constant) => constant.ty(),
        }
    }

    pub(super) fn add(&mut self, code: Vec<Statement>, next: Next, span: Span) -> Point {
        self.nodes.push(Node { code, next, span })
    }

    fn end(&mut self, at: Point, terminator: &Terminator<Operand>) -> Next {
        let Node { code, span, .. } = &mut self.nodes[at];
        let span = *span;
        match *terminator {
            Terminator::Jump(target) => Next::Goto(point(target)),
            Terminator::Branch { test, left, right, then, otherwise } => {
                let (then, otherwise) = (point(then), point(otherwise));
                match (test, right == false.into()) {
                    (Comparison::Ne, true) => Next::fork(Op::Copy(left), then, otherwise),
                    (Comparison::Eq, true) => Next::fork(Op::Copy(left), otherwise, then),
                    _ => Next::fork(Op::Compare(test, left, right), then, otherwise),
                }
            }
            Terminator::Switch(value, ref switch) => {
                let (cases, default) = (ranges(switch), point(switch.default()));
                Next::Goto(self.search(value, [i64::MIN, i64::MAX], &cases, default, span))
            }
            Terminator::Return(value) => {
                let assign = |(result, value)| Statement::assign(result, value, span);
                code.extend(self.result.zip(value).map(assign));
                Next::Goto(Self::exit())
            }
            Terminator::Trap(ref reason) => {
                code.push(Statement::Trap(reason.clone(), span));
                Next::Nowhere
            }
            _ => unreachable!("every terminator is named above"),
        }
    }

    /// The start of a binary search of `cases` for `value`, which lies within `[low, high]`.
    pub(super) fn search(
        &mut self,
        value: Operand,
        [low, high]: [i64; 2],
        cases: &[Case],
        default: Point,
        span: Span,
    ) -> Point {
        let (test, number, then, otherwise) = match *cases {
            [] => return default,
            [case] if case.low <= low && high <= case.high => return case.target,
            [case] if case.low == case.high => (Comparison::Eq, case.low, case.target, default),
            [case] if case.low <= low => (Comparison::Le, case.high, case.target, default),
            _ => {
                let (below, above) = cases.split_at(cases.len() / 2);
                let pivot = above[0].low;
                let below = self.search(value, [low, pivot - 1], below, default, span);
                let above = self.search(value, [pivot, high], above, default, span);
                (Comparison::Lt, pivot, below, above)
            }
        };
        let condition = Op::Compare(test, value, Scalar::int(self.ty(value), number).into());
        self.add(Vec::new(), Next::fork(condition, then, otherwise), span)
    }
}

fn point(block: Block) -> Point {
    Point::new(block.index() + 2)
}

/// The cases of `switch`, with neighbours that lead to one place joined.
fn ranges(switch: &Switch) -> Vec<Case> {
    let runs = switch.cases().chunk_by(|a, b| a.0 + 1 == b.0 && a.1 == b.1);
    runs.filter(|run| run[0].1 != switch.default())
        .map(|run| Case { low: run[0].0, high: run[run.len() - 1].0, target: point(run[0].1) })
        .collect()
}

impl Next {
    fn fork(condition: Op<Operand>, then: Point, otherwise: Point) -> Self {
        if then == otherwise { Self::Goto(then) } else { Self::Fork(condition, [then, otherwise]) }
    }

    pub(super) fn targets(&self) -> &[Point] {
        match self {
            Self::Goto(target) => std::slice::from_ref(target),
            Self::Fork(_, targets) => targets,
            Self::Nowhere => &[],
        }
    }

    pub(super) fn targets_mut(&mut self) -> &mut [Point] {
        match self {
            Self::Goto(target) => std::slice::from_mut(target),
            Self::Fork(_, targets) => targets,
            Self::Nowhere => &mut [],
        }
    }
}

impl Graph for Flow {
    type Node = Point;

    fn node_count(&self) -> usize {
        self.nodes.len()
    }

    fn successors(&self, node: Point) -> impl Iterator<Item = Point> {
        self.nodes[node].next.targets().iter().copied()
    }
}
