//! Statements. Their parts are made in the order that they first run, so a jump to a label that is
//! not yet placed goes forwards.

use std::mem::replace;

use altitude_base::{Format, Intrinsic, Piece, Type};
use altitude_hir::{Case, ExprId, Stmt, StmtId, Switch};

use super::Generator;
use crate::pick;

impl Generator {
    /// A block with labels of its own, which may be jumped to from anywhere inside it.
    pub(super) fn region(&mut self, depth: u32) -> StmtId {
        let outer = replace(&mut self.scope.region, self.scope.labels.len());
        for _ in 0..self.random.u32(..=depth) {
            self.scope.labels.push((self.b.label("label"), false));
        }
        let count = self.random.u32(1..=1 + 2 * depth);
        let mut statements: Vec<_> = (0..count).map(|_| self.statement(depth)).collect();
        statements.extend(std::iter::from_fn(|| self.place_label()));
        self.scope.labels.truncate(replace(&mut self.scope.region, outer));
        self.b.stmt(Stmt::Block(statements))
    }

    fn place_label(&mut self) -> Option<StmtId> {
        let own = &mut self.scope.labels[self.scope.region..];
        let (label, placed) = own.iter_mut().find(|(_, placed)| !placed)?;
        *placed = true;
        Some(self.b.stmt(Stmt::Label(*label)))
    }

    fn block(&mut self, depth: u32) -> StmtId {
        let statements = (0..self.random.u8(..4)).map(|_| self.statement(depth)).collect();
        self.b.stmt(Stmt::Block(statements))
    }

    fn statement(&mut self, depth: u32) -> StmtId {
        let nested = depth.saturating_sub(1);
        let operands = self.random.u32(..=depth.min(2));
        let stmt = match self.random.u8(..20) {
            0..3 if depth > 0 => {
                let (test, then) = (self.condition(operands.min(nested)), self.block(nested));
                Stmt::If { test, then, otherwise: self.one_in(2).then(|| self.block(nested)) }
            }
            3..6 if depth > 0 => self.repetition(nested),
            6 if depth > 0 => self.switch(nested),
            7..9 => return self.place_label().unwrap_or_else(|| self.block(0)),
            9..12 => return self.jump(),
            12..15 => {
                let ty = self.scalar();
                let value = self.expression(ty, depth.min(2));
                return self.show(value);
            }
            15 if depth > 0 => {
                let callee = self.callees[self.random.usize(..self.callees.len())].clone();
                Stmt::Expr(self.call(&callee, operands.min(nested)))
            }
            16 => {
                let types = &self.types;
                let ty = pick(&mut self.random, &[types.pointer, types.record, types.numbers]);
                Stmt::Expr(self.assignment(ty, operands))
            }
            _ => {
                let ty = self.scalar();
                Stmt::Expr(self.assignment(ty, operands))
            }
        };
        self.b.stmt(stmt)
    }

    fn spend_turn(&mut self) -> ExprId {
        let turns = self.b.var(self.scope.turns.expect("a function has begun"));
        self.spend(turns)
    }

    fn loop_test(&mut self, depth: u32) -> ExprId {
        let allowed = self.spend_turn();
        if self.one_in(2) {
            return allowed;
        }
        let wanted = self.condition(depth.min(1));
        self.b.and(allowed, wanted)
    }

    fn loop_body(&mut self, depth: u32) -> StmtId {
        let outer = (self.scope.may_break, self.scope.may_continue);
        (self.scope.may_break, self.scope.may_continue) = (true, true);
        let body = self.block(depth);
        (self.scope.may_break, self.scope.may_continue) = outer;
        body
    }

    fn repetition(&mut self, depth: u32) -> Stmt {
        match self.random.u8(..4) {
            0 => Stmt::DoWhile { body: self.loop_body(depth), test: self.loop_test(depth) },
            1 => {
                let (test, then) = (self.spend_turn(), self.loop_body(depth));
                let otherwise = Some(self.b.stmt(Stmt::Break));
                let body = self.b.stmt(Stmt::If { test, then, otherwise });
                Stmt::While { test: self.b.bool(true), step: None, body }
            }
            _ => {
                let (test, body) = (self.loop_test(depth), self.loop_body(depth));
                let step = self.one_in(2).then(|| self.assignment(self.types.int, depth.min(1)));
                Stmt::While { test, step, body }
            }
        }
    }

    fn switch(&mut self, depth: u32) -> Stmt {
        let ty = pick(&mut self.random, &self.types.integers);
        let value = self.expression(ty, depth.min(1));
        let mut low = pick(&mut self.random, &[-128, -3, -1, 0]);
        let (mut cases, mut labels) = (Vec::new(), Vec::new());
        for _ in 0..self.random.u8(..5) {
            let (high, label) =
                (low + pick(&mut self.random, &[0, 0, 2, 100]), self.b.label("case"));
            if high <= i8::MAX.into() {
                cases.push(Case::new(low, high, label));
                labels.push(label);
            }
            low = high + self.random.i64(1..3);
        }
        let default = self.one_in(2).then(|| self.b.label("default"));
        labels.extend(default);
        self.random.shuffle(&mut labels);

        let outer = replace(&mut self.scope.may_break, true);
        let mut body = Vec::new();
        for label in labels {
            let arm = vec![self.b.stmt(Stmt::Label(label)), self.block(depth)];
            let arm = self.b.stmt(Stmt::Block(arm));
            body.push(match self.random.u8(..6) {
                // A case inside a loop, as in Duff's device.
                0 => Stmt::While { test: self.spend_turn(), step: None, body: arm },
                1..3 => Stmt::Block(vec![arm]),
                _ => Stmt::Block(vec![arm, self.b.stmt(Stmt::Break)]),
            });
        }
        self.scope.may_break = outer;
        let body = body.into_iter().map(|stmt| self.b.stmt(stmt)).collect();
        Stmt::Switch(Switch::new(value, cases, default, self.b.stmt(Stmt::Block(body))).into())
    }

    /// A `break`, `continue`, `goto` or `return`, mostly under a condition.
    pub(super) fn jump(&mut self) -> StmtId {
        let mut test = (!self.one_in(5)).then(|| self.condition(0));
        let then = match self.random.u8(..12) {
            0..3 if self.scope.may_break => self.b.stmt(Stmt::Break),
            3..6 if self.scope.may_continue => self.b.stmt(Stmt::Continue),
            6 if test.is_some() => self.leave(0),
            _ if self.scope.labels.is_empty() => self.b.stmt(Stmt::Block(Vec::new())),
            _ => {
                let (label, placed) = pick(&mut self.random, &self.scope.labels);
                if placed {
                    test = Some(self.loop_test(0));
                }
                self.b.stmt(Stmt::Goto(label))
            }
        };
        test.map_or(then, |test| self.b.stmt(Stmt::If { test, then, otherwise: None }))
    }

    /// A tail call, or a `return` with a value if the function has a result.
    pub(super) fn leave(&mut self, depth: u32) -> StmtId {
        if depth > 0
            && self.one_in(2)
            && let Some(call) = self.tail_call(depth - 1)
        {
            return self.b.evaluate(call);
        }
        let ty = self.b.function().result();
        let value = (ty != self.b.types().void()).then(|| self.expression(ty, depth));
        self.b.stmt(Stmt::Return(value))
    }

    /// Evaluates `value` once, and prints it, what it points to, or some part of it.
    pub(super) fn show(&mut self, value: ExprId) -> StmtId {
        let ty = self.b.ty(value);
        let part = match self.b.types().repr(ty) {
            None if ty == self.b.types().void() => return self.b.stmt(Stmt::Expr(value)),
            None if ty == self.types.record => {
                let ty = self.scalar();
                self.field(value, ty)
            }
            None => self.element(value, 0),
            Some(Type::Ptr) => self.b.deref(value),
            Some(Type::F32) => self.b.convert(value, self.b.types().plain(Type::F64)),
            Some(repr) => {
                let format = Format::of(repr).filter(|_| repr != Type::F64);
                let line = Intrinsic::print_line([Piece::Value(format.unwrap_or(Format::Precise))]);
                let print = self.b.intrinsic(line, [value]);
                return self.b.stmt(Stmt::Expr(print));
            }
        };
        self.show(part)
    }
}
