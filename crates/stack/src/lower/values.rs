//! Variables into values. On structured code this needs no dominance frontiers: what an arm or a
//! loop assigns is what it must hand on (Brandis and Mössenböck, 1994).

use std::collections::BTreeMap;

use altitude_base::graph::Dominators;
use altitude_base::{BinOp, Diagnostic, IdVec, Name, Span, UnOp};
use altitude_lir::{Function, Operand, Var};

use super::flow::{Flow, Next, Point};
use super::{Statement, excess};
use crate::ir::RegionId;
use crate::{Builder, Constant, Graph, Op, Operator, Value};

/// For each variable whose one assignment dominates all its uses, how many those are. No loop
/// carries such a *temporary* round, and nothing hands it on after its last use.
pub(super) type Temporaries = IdVec<Var, Option<u32>>;

pub(super) fn temporaries(flow: &Flow, dominators: &Dominators<Point>) -> Temporaries {
    let mut uses: Temporaries = IdVec::filled(Some(0), flow.vars.len());
    let mut assigned = IdVec::filled(None, flow.vars.len());
    for &node in dominators.preorder() {
        let statements = flow.nodes[node].code.iter().filter_map(|statement| match statement {
            Statement::Do(dest, op, _) => Some((*dest, op)),
            _ => None,
        });
        let condition = match &flow.nodes[node].next {
            Next::Fork(condition, _) => Some((None, condition)),
            Next::Goto(_) | Next::Nowhere => None,
        };
        for (dest, op) in statements.chain(condition) {
            op.for_each_operand(|operand| {
                let Some(var) = operand.var() else { return };
                let is_dominated = assigned[var].is_some_and(|at| dominators.dominates(at, node));
                uses[var] = uses[var].filter(|_| is_dominated).map(|count| count + 1);
            });
            if let Some(var) = dest.filter(|&var| assigned[var].replace(node).is_some()) {
                uses[var] = None;
            }
        }
    }
    // It is read after the last statement.
    if let Some(result) = flow.result {
        uses[result] = None;
    }
    uses
}

/// The graph of `tree`, the structured form of `function`.
pub(super) fn build(
    function: &Function,
    flow: &Flow,
    temporaries: Temporaries,
    tree: &[Statement],
) -> Result<Graph, Diagnostic> {
    let mut builder = Builder::new();
    function.slots().values().for_each(|slot| _ = builder.slot(slot.clone()));
    let names = function.vars().map(|var| function.name(var)).collect();
    let current = IdVec::filled(None, flow.vars.len());
    let mut renamer = Renamer { flow, names, builder, current, history: Vec::new(), temporaries };
    for &param in function.params() {
        let value = renamer.builder.param(flow.vars[param]);
        renamer.assign(param, value);
    }
    renamer.statements(tree);
    let result = flow.result.map(|result| renamer.held(result));
    renamer.builder.finish(result.as_slice())
}

struct Renamer<'a> {
    flow: &'a Flow,
    names: IdVec<Var, Option<&'a Name>>,
    builder: Builder,
    current: IdVec<Var, Option<Value>>,
    /// Each assignment in the open regions, with the value that it replaced.
    history: Vec<(Var, Option<Value>)>,
    /// The uses that are yet to come.
    temporaries: Temporaries,
}

/// The last value of each variable that a region assigned, and that may be read after it.
type Changes = BTreeMap<Var, Value>;

impl Renamer<'_> {
    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match *statement {
                Statement::Do(dest, ref op, span) => {
                    if let (Some(value), Some(dest)) = (self.op(op, span), dest) {
                        self.assign(dest, value);
                    }
                }
                Statement::Trap(ref reason, span) => {
                    self.builder.at(span).apply_many(Operator::Trap(reason.clone()), &[]);
                }
                Statement::If(ref condition, ref arms, span) => self.choice(condition, arms, span),
                Statement::DoWhile(ref body, ref again, span) => self.repetition(body, again, span),
            }
        }
    }

    fn choice(&mut self, condition: &Op<Operand>, arms: &[Vec<Statement>; 2], span: Span) {
        let condition = self.op(condition, span).expect("a condition has a value");
        let [(then, first), (otherwise, second)] = arms.each_ref().map(|arm| self.arm(arm));
        self.builder.at(span);
        let vars: Vec<_> =
            (first.keys().chain(second.keys().filter(|var| !first.contains_key(var))))
                .copied()
                .collect();
        let mut pairs = Vec::new();
        for &var in &vars {
            let [a, b] = [(&first, &arms[0]), (&second, &arms[1])].map(|(changes, arm)| {
                match (arm.last(), changes.get(&var)) {
                    (Some(Statement::Trap(..)), _) => self.undefined(var),
                    (_, Some(&value)) => value,
                    (_, None) => self.held(var),
                }
            });
            let is = |value, truth: bool| self.builder.as_scalar(value) == Some(truth.into());
            pairs.push(match is(a, false) && is(b, true) {
                true => [self.builder.value(&Op::Unary(UnOp::Not, condition)); 2].into(),
                false => (a, b),
            });
        }
        let results = self.builder.join(condition, [then, otherwise], pairs);
        vars.into_iter().zip(results).for_each(|(var, value)| self.assign(var, value));
    }

    fn arm(&mut self, statements: &[Statement]) -> (RegionId, Changes) {
        let start = self.history.len();
        self.builder.open();
        self.statements(statements);
        (self.builder.close(), self.undo(start))
    }

    fn repetition(&mut self, body: &[Statement], again: &Op<Operand>, span: Span) {
        let mut vars = Vec::new();
        assigned(body, &mut vars);
        vars.retain(|&var| !self.is_temporary(var));
        vars.sort_unstable();
        vars.dedup();
        let mut initial: Vec<_> = vars.iter().map(|&var| self.held(var)).collect();

        let (start, region) = (self.history.len(), self.builder.open());
        for &var in &vars {
            let param = self.builder.region_param(region, self.flow.vars[var]);
            self.assign(var, param);
        }
        self.statements(body);
        let again = self.op(again, span).expect("a condition has a value");
        let changes = self.undo(start);

        for &var in changes.keys() {
            if self.is_temporary(var) {
                self.builder.region_param(region, self.flow.vars[var]);
                initial.push(self.undefined(var));
                vars.push(var);
            }
        }
        let next: Vec<_> = vars.iter().map(|var| changes[var]).collect();
        let results = self.builder.at(span).close_loop(None, initial, &next, again);
        vars.into_iter().zip(results).for_each(|(var, value)| self.assign(var, value));
    }

    /// Takes back the assignments from the one at `start` on.
    fn undo(&mut self, start: usize) -> Changes {
        let mut changes = Changes::new();
        for (var, before) in self.history.drain(start..).rev() {
            let after = std::mem::replace(&mut self.current[var], before);
            if let Some(value) = after.filter(|_| self.temporaries.get(var) != Some(&Some(0))) {
                changes.entry(var).or_insert(value);
            }
        }
        changes
    }

    fn op(&mut self, op: &Op<Operand>, span: Span) -> Option<Value> {
        let op = op.map(|operand| match operand {
            Operand::Const(constant) => self.builder.constant(constant),
            Operand::Var(var) => {
                if let Some(Some(uses)) = self.temporaries.get_mut(var) {
                    *uses -= 1;
                }
                self.held(var)
            }
        });
        match op {
            Op::Binary(op, _, a, b) if BinOp::EXCESSES.contains(&op) => {
                Some(excess::spell_out(self.builder.at(span), op, a, b))
            }
            _ => self.builder.at(span).op(&op),
        }
    }

    fn assign(&mut self, var: Var, value: Value) {
        if let Some(&Some(name)) = self.names.get(var) {
            self.builder.name(value, name.clone());
        }
        self.history.push((var, self.current[var].replace(value)));
    }

    fn held(&mut self, var: Var) -> Value {
        self.current[var].unwrap_or_else(|| self.undefined(var))
    }

    fn undefined(&mut self, var: Var) -> Value {
        self.builder.constant(Constant::Undef(self.flow.vars[var]))
    }

    fn is_temporary(&self, var: Var) -> bool {
        matches!(self.temporaries.get(var), Some(Some(_)))
    }
}

/// Adds the destination of every assignment in `statements` to `vars`.
fn assigned(statements: &[Statement], vars: &mut Vec<Var>) {
    for statement in statements {
        match statement {
            Statement::Do(dest, ..) => vars.extend(dest),
            Statement::Trap(..) => {}
            Statement::If(_, arms, _) => arms.iter().for_each(|arm| assigned(arm, vars)),
            Statement::DoWhile(body, ..) => assigned(body, vars),
        }
    }
}
