//! A reducible flow graph as `if` and `while`, with no jump, `break` or early return.
//!
//! Each node is placed once, as soon as all its forward edges have been seen in the arm that is
//! being written, which puts it right under its dominator. Until then it is *pending*: one of the
//! places where control may want to go. With one pending node, the code just falls into it, so a
//! structured source comes back as it was written. With two, a flag tells them apart, and with
//! more, a label.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use altitude_base::graph::{FlowGraph, Loop, LoopForest};
use altitude_base::{Comparison, Id, IdVec, Span, Type, UnOp};
use altitude_lir::{Operand, Var};

use super::flow::{Flow, Next, Point};
use super::{ARM_DEPTH, Statement};
use crate::Op;

/// The code of `flow`, which is taken out of its nodes.
pub(super) fn nest(
    flow: &mut Flow,
    graph: &FlowGraph<Point>,
    loops: &LoopForest<Point>,
) -> Vec<Statement> {
    let forward_edges = |to| {
        let is_forward = |&&from: &&Point| graph.is_reachable(from) && !graph.retreats(from, to);
        graph.predecessors(to).iter().filter(is_forward).count()
    };
    let forward_edges = graph.nodes().map(forward_edges).collect();
    let (flag, label) = (flow.vars.push(Type::Bool), flow.vars.push(Type::I32));
    let mut structurer = Structurer { flow, loops, forward_edges, flag, label, current: None };
    let mut whole = structurer.towards(graph.entry());
    structurer.place(graph.entry(), &mut whole, 0);
    structurer.place_all(&mut whole, 0);
    whole.code
}

/// Some statements, and where control may want to go after them.
#[derive(Default)]
struct Arm {
    code: Vec<Statement>,
    pending: Pending,
}

#[derive(Default)]
struct Pending {
    /// Each node, with how many edges to it have been seen.
    targets: BTreeMap<Point, usize>,
    /// Those that can be placed now.
    ready: BTreeSet<Point>,
    choice: Choice,
}

/// How running code knows which of the pending nodes is meant.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Choice {
    /// There is at most one.
    #[default]
    Obvious,
    /// There are two, and the flag holds if it is the first.
    Flag(Point, Point),
    /// The label is its number.
    Label,
}

struct Structurer<'a> {
    flow: &'a mut Flow,
    loops: &'a LoopForest<Point>,
    forward_edges: IdVec<Point, usize>,
    flag: Var,
    label: Var,
    /// The loop whose body is being written.
    current: Option<Loop>,
}

impl Structurer<'_> {
    /// Places nodes at the end of `arm`, which lies at `depth`, until none is ready.
    fn place_all(&mut self, arm: &mut Arm, depth: u32) {
        while let Some(node) = arm.pending.ready.pop_first() {
            if arm.pending.targets.len() == 1 {
                self.place(node, arm, depth);
                continue;
            }
            let (condition, span) = (self.wants(&arm.pending, node), self.flow.nodes[node].span);
            let mut arms = [Arm::default(), Arm { code: vec![], pending: take(&mut arm.pending) }];
            arms[1].pending.remove(node);
            self.place(node, &mut arms[0], depth + 1);
            self.fork(condition, arms, arm, depth, span);
        }
    }

    /// Places `node`, the only one that control can want at the end of `arm`, with its loop.
    fn place(&mut self, node: Point, arm: &mut Arm, depth: u32) {
        let Some(id) = self.loop_headed_by(node) else { return self.block(node, arm, depth) };
        let (outer, mut body) = (self.current.replace(id), Arm::default());
        self.block(node, &mut body, depth + 1);
        self.place_all(&mut body, depth + 1);
        self.current = outer;

        let Arm { code, mut pending } = body;
        let again = self.wants(&pending, node);
        arm.code.push(Statement::DoWhile(code, again, self.flow.nodes[node].span));
        pending.remove(node);
        let exits = take(&mut pending.targets);
        exits.into_iter().for_each(|(exit, edges)| self.arrive(&mut pending, exit, edges));
        arm.pending = pending;
    }

    fn block(&mut self, node: Point, arm: &mut Arm, depth: u32) {
        let node = &mut self.flow.nodes[node];
        let span = node.span;
        arm.code.append(&mut node.code);
        match node.next.clone() {
            Next::Goto(target) => arm.pending = self.towards(target).pending,
            Next::Fork(condition, targets) => {
                self.fork(condition, targets.map(|target| self.towards(target)), arm, depth, span);
            }
            Next::Nowhere => arm.pending = Pending::default(),
        }
    }

    /// Continues both `arms` as far as they go, and ends `outer` with the choice between them.
    fn fork(
        &mut self,
        condition: Op<Operand>,
        mut arms: [Arm; 2],
        outer: &mut Arm,
        depth: u32,
        span: Span,
    ) {
        // What follows a check for a trap need not be inside it.
        let only_traps = |arm: &Arm| {
            let Pending { targets, ready, .. } = &arm.pending;
            targets.len() == 1 && ready.first().is_some_and(|&node| self.is_dead_end(node))
        };
        let check = arms.iter().position(only_traps);
        for (side, arm) in arms.iter_mut().enumerate() {
            if depth + 1 < ARM_DEPTH && check.is_none_or(|check| check == side) {
                self.place_all(arm, depth + 1);
            }
        }

        let choice = self.agree(&mut arms, span);
        let [then, otherwise] = arms;
        outer.code.push(self.choose(condition, [then.code, otherwise.code], span));
        let mut both = [then.pending, otherwise.pending];
        both.sort_by_key(|pending| pending.targets.len());
        let [fewer, mut more] = both;
        fewer.targets.into_iter().for_each(|(node, edges)| self.arrive(&mut more, node, edges));
        outer.pending = Pending { choice, ..more };
    }

    /// The `if`, turned round where that spares a negation or an empty first arm.
    fn choose(&self, condition: Op<Operand>, arms: [Vec<Statement>; 2], span: Span) -> Statement {
        let sets_flag = |arm: &[Statement], truth: bool| {
            matches!(arm.last(), Some(&Statement::Do(dest, Op::Copy(value), _))
                if dest == Some(self.flag) && value == truth.into())
        };
        let [then, otherwise] = arms;
        let is_backwards =
            then.is_empty() || (sets_flag(&then, false) && sets_flag(&otherwise, true));
        let opposite = match condition {
            Op::Unary(UnOp::Not, it) => Op::Copy(it),
            Op::Compare(test, a, b) if is_backwards && !self.flow.ty(a).is_float() => {
                Op::Compare(test.negated(), a, b)
            }
            _ => return Statement::If(condition, [then, otherwise], span),
        };
        Statement::If(opposite, [otherwise, then], span)
    }

    /// Makes both `arms` say in one way where they want to go.
    fn agree(&self, arms: &mut [Arm; 2], span: Span) -> Choice {
        if let Some(ended) = arms.iter().position(|arm| arm.pending.targets.is_empty()) {
            return arms[1 - ended].pending.choice;
        }
        let mut some = Vec::new();
        for &node in arms.iter().flat_map(|arm| arm.pending.targets.keys().take(3)) {
            some.extend((!some.contains(&node)).then_some(node));
        }
        let choice = match some[..] {
            [_] => return Choice::Obvious,
            // The flag is best what ends the loop, or else what an arm has made it already.
            [a, b] => {
                let header = self.current.map(|id| self.loops.header(id));
                let is_kept = arms.iter().any(|arm| arm.pending.choice == Choice::Flag(b, a));
                let swaps = header == Some(b) || (header != Some(a) && is_kept);
                if swaps { Choice::Flag(b, a) } else { Choice::Flag(a, b) }
            }
            _ => Choice::Label,
        };
        for Arm { code, pending } in arms.iter_mut().filter(|arm| arm.pending.choice != choice) {
            let (var, value) = match (choice, pending.choice) {
                (Choice::Flag(first, _), _) => (self.flag, self.wants(pending, first)),
                (_, Choice::Flag(a, b)) => {
                    (self.label, Op::Select(self.flag.into(), number(a), number(b)))
                }
                _ => {
                    let only = pending.targets.keys().next().expect("the arm has not ended");
                    (self.label, Op::Copy(number(*only)))
                }
            };
            code.push(Statement::Do(Some(var), value, span));
        }
        choice
    }

    /// Whether control wants to go to `node`.
    fn wants(&self, pending: &Pending, node: Point) -> Op<Operand> {
        match pending.choice {
            Choice::Flag(first, _) if first == node => Op::Copy(self.flag.into()),
            Choice::Flag(..) => Op::Unary(UnOp::Not, self.flag.into()),
            Choice::Label if pending.targets.len() > 1 => {
                Op::Compare(Comparison::Eq, self.label.into(), number(node))
            }
            Choice::Label | Choice::Obvious => Op::Copy(pending.targets.contains_key(&node).into()),
        }
    }

    /// The arm that is just an edge to `target`.
    fn towards(&self, target: Point) -> Arm {
        let mut arm = Arm::default();
        self.arrive(&mut arm.pending, target, 1);
        arm
    }

    /// Counts more `edges` to `node`. A node outside the current loop waits for that to end, and
    /// so does its header.
    fn arrive(&self, pending: &mut Pending, node: Point, edges: usize) {
        let seen = pending.targets.entry(node).or_default();
        *seen += edges;
        let around = match self.loop_headed_by(node) {
            Some(id) => self.loops.parent(id),
            None => self.loops.innermost(node),
        };
        let belongs_here = around == self.current || self.is_dead_end(node);
        if *seen == self.forward_edges[node] && belongs_here && node != Flow::exit() {
            pending.ready.insert(node);
        }
    }

    fn is_dead_end(&self, node: Point) -> bool {
        matches!(self.flow.nodes[node].next, Next::Nowhere)
    }

    fn loop_headed_by(&self, node: Point) -> Option<Loop> {
        self.loops.innermost(node).filter(|&id| self.loops.header(id) == node)
    }
}

impl Pending {
    /// Notes that control does not want `node`, which is not among the ready.
    fn remove(&mut self, node: Point) {
        self.targets.remove(&node);
        if let Choice::Flag(..) = self.choice {
            self.choice = Choice::Obvious;
        }
    }
}

fn number(node: Point) -> Operand {
    (node.index() as i32).into()
}
