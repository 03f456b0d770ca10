//! What the scan must know of a loop before it enters it.

use std::ops::Range;

use altitude_base::{Span, recurse};
use altitude_hir::{Expr, ExprId, Function, Label, Node, Stmt, StmtId, Types, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub(crate) struct Survey {
    /// The target of each assignment and declaration, in the order of the text.
    assignments: Vec<VarId>,
    pub(crate) assigned: FxHashSet<VarId>,
    pub(crate) address_taken: FxHashSet<VarId>,
    /// The labels that lie directly in the body of their switch, and that no `goto` names.
    pub(crate) plain_cases: FxHashSet<Label>,
    pub(crate) loops: FxHashMap<StmtId, Outline>,
}

/// The control flow of one loop, with the loops inside it.
#[derive(Clone, Default)]
pub(crate) struct Outline {
    assignments: Range<usize>,
    /// A statement that leaves it, other than by its test.
    pub(crate) exit: Option<Span>,
    /// A label that a jump may reach from anywhere.
    pub(crate) entry: Option<Span>,
    pub(crate) continues: bool,
    pub(crate) calls: bool,
}

impl Survey {
    pub(crate) fn new(function: &Function, types: &Types, root: StmtId) -> Self {
        let mut survey = Self::default();
        let mut named = Vec::new();
        for node in function.descendants(root) {
            let Node::Stmt(id) = node else { continue };
            match function.stmt(id) {
                Stmt::Goto(label) => named.push(*label),
                Stmt::Switch(switch) => {
                    let cases = switch.cases().iter().map(|case| case.label());
                    let own: FxHashSet<_> = cases.chain(switch.default()).collect();
                    for id in flatten(function, switch.body()) {
                        if let Stmt::Label(label) = *function.stmt(id)
                            && own.contains(&label)
                        {
                            survey.plain_cases.insert(label);
                        }
                    }
                }
                _ => {}
            }
        }
        named.iter().for_each(|label| _ = survey.plain_cases.remove(label));
        Surveyor { function, types, survey: &mut survey }.visit(root.into());
        survey.assigned = survey.assignments.iter().copied().collect();
        survey
    }

    /// The target of each assignment and declaration in a loop.
    pub(crate) fn assignments(&self, outline: &Outline) -> &[VarId] {
        &self.assignments[outline.assignments.clone()]
    }
}

/// The statements of `root` in order, with all blocks opened.
pub(crate) fn flatten(function: &Function, root: StmtId) -> impl Iterator<Item = StmtId> {
    let mut pending = vec![root];
    std::iter::from_fn(move || {
        loop {
            let id = pending.pop()?;
            let Stmt::Block(inner) = function.stmt(id) else { return Some(id) };
            pending.extend(inner.iter().rev());
        }
    })
}

/// The ways into and out of a subtree.
#[derive(Clone, Copy, Default)]
struct Jumps {
    breaks: Option<Span>,
    continues: Option<Span>,
    leaves: Option<Span>,
    entry: Option<Span>,
    calls: bool,
}

impl Jumps {
    fn or(self, other: Self) -> Self {
        Self {
            breaks: self.breaks.or(other.breaks),
            continues: self.continues.or(other.continues),
            leaves: self.leaves.or(other.leaves),
            entry: self.entry.or(other.entry),
            calls: self.calls || other.calls,
        }
    }
}

struct Surveyor<'a> {
    function: &'a Function,
    types: &'a Types,
    survey: &'a mut Survey,
}

impl Surveyor<'_> {
    fn visit(&mut self, node: Node) -> Jumps {
        let function = self.function;
        let (mut jumps, here) = (Jumps::default(), Some(function.span(node)));
        match node {
            Node::Expr(id) => match *function.expr(id) {
                Expr::Assign { target, .. } => {
                    if let Expr::Var(variable) = *function.expr(target) {
                        self.survey.assignments.push(variable);
                    }
                }
                Expr::AddressOf(place) => self.survey.address_taken.extend(self.object(place)),
                Expr::Call(_) => jumps.calls = true,
                _ => {}
            },
            Node::Stmt(id) => match *function.stmt(id) {
                Stmt::While { test, step, body } => return self.repetition(id, test, step, body),
                Stmt::DoWhile { body, test } => return self.repetition(id, test, None, body),
                Stmt::Switch(ref switch) => {
                    let value = self.descend(switch.value().into());
                    return value.or(Jumps { breaks: None, ..self.descend(switch.body().into()) });
                }
                Stmt::Declare(variable, _) => self.survey.assignments.push(variable),
                Stmt::Break => jumps.breaks = here,
                Stmt::Continue => jumps.continues = here,
                Stmt::Goto(_) | Stmt::Return(_) | Stmt::Trap(_) => jumps.leaves = here,
                Stmt::Label(label) if !self.survey.plain_cases.contains(&label) => {
                    jumps.entry = here
                }
                _ => {}
            },
        }
        function.for_each_child(node, |child| jumps = jumps.or(self.descend(child)));
        jumps
    }

    fn descend(&mut self, node: Node) -> Jumps {
        recurse(|| self.visit(node))
    }

    fn repetition(
        &mut self,
        id: StmtId,
        test: ExprId,
        step: Option<ExprId>,
        body: StmtId,
    ) -> Jumps {
        let first = self.survey.assignments.len();
        // A `break` or `continue` in the test or the step belongs to an outer loop.
        let header = (step.into_iter().chain([test]))
            .fold(Jumps::default(), |all, part| all.or(self.descend(part.into())));
        let body = self.descend(body.into());
        let all = header.or(body);
        let outline = Outline {
            assignments: first..self.survey.assignments.len(),
            exit: all.breaks.or(all.leaves).or(header.continues),
            entry: all.entry,
            continues: body.continues.is_some(),
            calls: all.calls,
        };
        self.survey.loops.insert(id, outline);
        header.or(Jumps { breaks: None, continues: None, ..body })
    }

    /// The variable that `place` is a part of.
    fn object(&self, mut place: ExprId) -> Option<VarId> {
        loop {
            place = match *self.function.expr(place) {
                Expr::Var(variable) => return Some(variable),
                Expr::Field { record, .. } => record,
                Expr::Index { base, .. } if self.types.is_aggregate(self.function.ty(base)) => base,
                _ => return None,
            };
        }
    }
}
