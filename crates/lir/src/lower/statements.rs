//! Statements. Each is given the label of what follows it, so a jump out of the last statement of
//! an arm or a body goes straight there, and never to another jump.

use altitude_base::{BinOp, Comparison, Scalar, recurse};
use altitude_hir::{Expr, Stmt, StmtId, Switch};

use super::{LoopExits, Lowering};
use crate::{Label, Op, Terminator};

/// A case with more values than this is tested for, and not spelt out in the table.
const WIDEST_CASE: u64 = 64;

impl Lowering<'_> {
    /// Code for `id` that ends by running off its end, or by jumping to `next`.
    pub(super) fn statement(&mut self, id: StmtId, next: Label) {
        let function = self.function;
        let was_implying = std::mem::replace(&mut self.code.is_implying, function.is_implicit(id));
        let rewrite = self.open_rewrite(id);
        recurse(|| match *function.stmt(id) {
            Stmt::Expr(value) => self.effect(value),
            Stmt::Declare(variable, value) => {
                let Some(value) = value else { return };
                let operand = self.value(value);
                self.at(id);
                self.store(self.variables[variable], value, operand);
            }
            Stmt::Block(ref statements) => {
                if let [ref first @ .., last] = statements[..] {
                    first.iter().for_each(|&statement| self.complete_statement(statement));
                    self.statement(last, next);
                }
            }
            Stmt::If { test, then, otherwise } => {
                let holds = self.code.label();
                let fails = if otherwise.is_some() { self.code.label() } else { next };
                self.condition(test, holds, fails);
                self.code.place(holds);
                self.statement(then, next);
                if let Some(otherwise) = otherwise {
                    self.at(then).goto(next);
                    self.code.place(fails);
                    self.statement(otherwise, next);
                }
            }
            Stmt::While { test, step, body } => {
                let begin = self.code.label();
                let again = if step.is_some() { self.code.label() } else { begin };
                self.code.place(begin);
                if *function.expr(test) != Expr::Const(true.into()) {
                    let holds = self.code.label();
                    self.condition(test, holds, next);
                    self.code.place(holds);
                }
                self.loop_body(body, again, next);
                if let Some(step) = step {
                    self.code.join(again);
                    self.effect(step);
                }
                self.at(test).goto(begin);
            }
            Stmt::DoWhile { body, test } => {
                let (begin, again) = (self.code.label(), self.code.label());
                self.code.place(begin);
                self.loop_body(body, again, next);
                self.code.join(again);
                self.condition(test, begin, next);
            }
            Stmt::Switch(ref switch) => {
                self.dispatch(switch, next);
                self.body(
                    switch.body(),
                    next,
                    LoopExits { on_break: Some(next), ..self.loop_exits },
                );
            }
            Stmt::Break => self.jump(id, self.loop_exits.on_break.expect("verified")),
            Stmt::Continue => self.jump(id, self.loop_exits.on_continue.expect("verified")),
            Stmt::Goto(label) => self.jump(id, self.labels[label]),
            Stmt::Label(label) => self.code.place(self.labels[label]),
            Stmt::Return(Some(value))
                if let Expr::Call(call) = function.expr(value)
                    && call.signature().is_tail_call() =>
            {
                self.tail_call(value, call)
            }
            Stmt::Return(value) => {
                let value = value.map(|value| self.value(value));
                self.at(id);
                self.leave(value);
            }
            Stmt::Trap(ref reason) => self.at(id).terminate(Terminator::Trap(reason.clone())),
            _ => self.refuse(id),
        });
        if let Some(rewrite) = rewrite {
            self.close_rewrite(rewrite);
        }
        self.code.is_implying = was_implying;
    }

    /// Code for `id`, after which control goes on with the next instruction.
    pub(super) fn complete_statement(&mut self, id: StmtId) {
        let next = self.code.label();
        self.statement(id, next);
        self.code.join(next);
    }

    /// The body of a loop that goes on at `again`, and is followed by `next`.
    fn loop_body(&mut self, id: StmtId, again: Label, next: Label) {
        self.body(id, again, LoopExits { on_break: Some(next), on_continue: Some(again) });
    }

    fn body(&mut self, id: StmtId, next: Label, exits: LoopExits) {
        let outer = std::mem::replace(&mut self.loop_exits, exits);
        self.statement(id, next);
        self.loop_exits = outer;
    }

    fn jump(&mut self, id: StmtId, target: Label) {
        self.at(id).goto(target);
    }

    fn dispatch(&mut self, switch: &Switch, next: Label) {
        let value = self.value(switch.value());
        let ty = self.repr(switch.value()).expect("verified");
        self.at(switch.value());
        let mut table = Vec::new();
        for case in switch.cases() {
            let (then, width) = (self.labels[case.label()], case.high().abs_diff(case.low()));
            if width < WIDEST_CASE {
                table.extend((case.low()..=case.high()).map(|value| (value, then)));
                continue;
            }
            let left = self.code.compute(Op::binary(
                BinOp::Sub,
                value,
                Scalar::int(ty, case.low()).into(),
            ));
            let (right, otherwise) = (Scalar::from_bits(ty, width).into(), self.code.label());
            self.code.terminate(Terminator::Branch {
                test: Comparison::LeUnsigned,
                left,
                right,
                then,
                otherwise,
            });
            self.code.place(otherwise);
        }
        let default = switch.default().map_or(next, |label| self.labels[label]);
        let terminator = Terminator::switch(value, table, default);
        self.code.terminate(terminator.with_computed_goto(switch.is_computed_goto()));
    }
}
