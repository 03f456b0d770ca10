//! Statements, and the jumps between them.

use altitude_machine::Stop;

use super::{Task, Walker};
use crate::{Function, Label, Stmt, StmtId, Switch};

impl<'a> Walker<'a> {
    #[inline]
    pub(super) fn begin(&mut self, function: &'a Function, id: StmtId) -> Result<(), Stop> {
        self.machine.spend(1)?;
        match *function.stmt(id) {
            Stmt::Expr(value) => self.then([Task::Evaluate(value), Task::Discard])?,
            Stmt::Declare(_, Some(first))
            | Stmt::Return(Some(first))
            | Stmt::If { test: first, .. }
            | Stmt::While { test: first, .. } => {
                self.then([Task::Evaluate(first), Task::Decide(id)])?
            }
            Stmt::Switch(ref switch) => {
                self.then([Task::Evaluate(switch.value()), Task::Decide(id)])?
            }
            Stmt::Declare(_, None) | Stmt::Label(_) => {}
            Stmt::Block(_) => self.resume(function, id, 0),
            Stmt::DoWhile { body, .. } => self.then([Task::Run(body), Task::EndOfBody(id)])?,
            Stmt::Break => _ = self.unwind(|task| matches!(task, Task::EndOfBody(_))),
            Stmt::Continue => {
                let end = self.unwind(|task| {
                    matches!(task, Task::EndOfBody(id) if !matches!(function.stmt(id), Stmt::Switch(_)))
                });
                self.tasks.push(end);
            }
            Stmt::Goto(label) => self.goto(function, label),
            Stmt::Return(None) => self.leave(None)?,
            Stmt::Trap(ref reason) => return Err(Stop::abort(&**reason)),
        }
        Ok(())
    }

    #[inline]
    pub(super) fn decide(&mut self, function: &'a Function, id: StmtId) -> Result<(), Stop> {
        match *function.stmt(id) {
            Stmt::Declare(variable, Some(value)) => {
                self.store(function, self.place_of(variable), value)?;
            }
            Stmt::Return(_) => {
                let value = self.pop();
                self.leave(Some(value))?;
            }
            Stmt::If { then, otherwise, .. } => {
                let chosen = if self.pop() != 0 { Some(then) } else { otherwise };
                self.tasks.extend(chosen.map(Task::Run));
            }
            Stmt::While { body, .. } | Stmt::DoWhile { body, .. } => {
                if self.pop() != 0 {
                    self.then([Task::Run(body), Task::EndOfBody(id)])?;
                }
            }
            Stmt::Switch(ref switch) => {
                if let Some(label) = choose(switch, self.pop() as i64) {
                    self.goto(function, label);
                }
            }
            Stmt::Expr(_)
            | Stmt::Declare(_, None)
            | Stmt::Block(_)
            | Stmt::Break
            | Stmt::Continue
            | Stmt::Label(_)
            | Stmt::Goto(_)
            | Stmt::Trap(_) => {}
        }
        Ok(())
    }

    #[inline]
    pub(super) fn resume(&mut self, function: &Function, block: StmtId, position: u32) {
        if let Stmt::Block(statements) = function.stmt(block)
            && let Some(&next) = statements.get(position as usize)
        {
            self.tasks.extend([Task::Resume(block, position + 1), Task::Run(next)]);
        }
    }

    #[inline]
    pub(super) fn end_of_body(&mut self, function: &Function, id: StmtId) {
        self.tasks.push(Task::Test(id));
        if let Stmt::While { step: Some(step), .. } = *function.stmt(id) {
            self.tasks.extend([Task::Discard, Task::Evaluate(step)]);
        }
    }

    #[inline]
    pub(super) fn test(&mut self, function: &Function, id: StmtId) {
        if let Stmt::While { test, .. } | Stmt::DoWhile { test, .. } = *function.stmt(id) {
            self.tasks.extend([Task::Decide(id), Task::Evaluate(test)]);
        }
    }

    /// Drops the tasks up to and including the first that is `wanted`, and returns that one.
    fn unwind(&mut self, wanted: impl Fn(Task) -> bool) -> Task {
        loop {
            let task = self.tasks.pop().expect("every jump was verified to land");
            if wanted(task) {
                return task;
            }
            if let Task::EndOfSequence(_, outer) = task {
                self.replace_floor(outer);
                self.restore(outer);
            }
        }
    }

    /// Makes the tasks what they would be had control come to `label` in the ordinary way.
    fn goto(&mut self, function: &Function, label: Label) {
        let plan = self.frame().plan.clone();
        let ancestors = || {
            std::iter::successors(plan.parents[plan.labels[&label]], |&(id, _)| plan.parents[id])
        };
        let root = ancestors().last().map_or(plan.labels[&label], |(id, _)| id);
        let end = self.unwind(|task| {
            matches!(task, Task::EndOfFunction)
                || matches!(task, Task::EndOfSequence(id, _) if id == root)
        });
        self.tasks.push(end);

        let first = self.tasks.len();
        for (id, position) in ancestors() {
            if let Stmt::Block(_) = function.stmt(id) {
                self.tasks.push(Task::Resume(id, position + 1));
            } else if !matches!(function.stmt(id), Stmt::If { .. }) {
                self.tasks.push(Task::EndOfBody(id));
            }
        }
        self.tasks[first..].reverse();
    }
}

fn choose(switch: &Switch, value: i64) -> Option<Label> {
    let cases = switch.cases();
    let case = cases.get(cases.partition_point(|case| case.high() < value));
    case.filter(|case| case.low() <= value).map(|case| case.label()).or(switch.default())
}
