//! What a tree keeps for a debugger: which variable of the source each of its own is, and which
//! statements no longer do what their text says.

mod derive;

use std::iter::successors;

use altitude_base::GlobalId;
use altitude_base::debug::{LocalId, Subprogram, Variable};
use rustc_hash::FxHashMap;

use crate::{Expr, ExprId, Function, Node, Stmt, StmtId, Types, VarId};

/// The side table of a function that has been [described](Function::describe).
#[derive(Clone, Debug)]
pub(crate) struct Description {
    subprogram: Subprogram,
    locals: Vec<(VarId, LocalId)>,
    /// The statements that have been replaced, each with what it used to assign.
    pub(crate) replaced: FxHashMap<StmtId, Vec<Target>>,
}

/// What an assignment or a declaration gives a value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Target {
    Place(ExprId),
    Declared(VarId),
}

/// The variables and globals that a statement assigns by name, in whole or in part.
#[derive(Clone, Debug, Default)]
pub struct Assigned {
    /// In increasing order.
    pub variables: Vec<VarId>,
    /// In increasing order.
    pub globals: Vec<GlobalId>,
}

/// A statement that a pass has replaced. What it assigns may take other values than the text says,
/// or take them in another order, and a dead variable may be left with any value.
#[derive(Clone, Debug)]
pub struct Rewrite {
    /// What it assigned as it was written, and in any form that it has had since.
    pub before: Assigned,
    /// What it assigns now.
    pub after: Assigned,
}

impl Function {
    /// Says which function of the source this is. Only then can its variables be described.
    pub fn describe(&mut self, subprogram: Subprogram) {
        let (locals, replaced) = Default::default();
        self.debug = Some(Box::new(Description { subprogram, locals, replaced }));
    }

    /// Says which variable of the source the variable `id` is. Parameters are shown in the order in
    /// which they are described. Gives nothing if the function has not been described.
    pub fn describe_variable(&mut self, id: VarId, variable: Variable) -> Option<LocalId> {
        self.variables.get(id)?;
        let description = self.debug.as_mut()?;
        let local = description.subprogram.add_local(variable);
        description.locals.push((id, local));
        Some(local)
    }

    /// Says that the global `id` is a variable of this function, as a `static` one of C is.
    pub fn describe_static(&mut self, id: GlobalId, variable: Variable) {
        if let Some(description) = &mut self.debug {
            description.subprogram.add_static(id, variable);
        }
    }

    /// Which function of the source it is, and which of its variables are the locals of that.
    #[doc(hidden)]
    pub fn description(&self) -> Option<(&Subprogram, &[(VarId, LocalId)])> {
        self.debug.as_ref().map(|description| (&description.subprogram, &description.locals[..]))
    }

    /// What has become of the statement `id`, if it has been replaced in a described function.
    #[doc(hidden)]
    pub fn rewrite(&self, id: StmtId, types: &Types) -> Option<Rewrite> {
        self.debug.as_ref()?.replaced.get(&id)?;
        let before = self.objects(self.former_targets(id), types);
        Some(Rewrite { before, after: self.objects(self.targets(id), types) })
    }

    /// Notes what the statement `id` assigns, before it is replaced. Every pass on trees works by
    /// replacing statements, so none has to know of debuggers.
    pub(crate) fn note_replacement(&mut self, id: StmtId) {
        if self.debug.is_none() {
            return;
        }
        let targets = self.targets(id).chain(self.former_targets(id)).collect();
        if let Some(description) = &mut self.debug {
            description.replaced.insert(id, targets);
        }
    }

    fn targets(&self, root: StmtId) -> impl Iterator<Item = Target> {
        self.descendants(root).filter_map(|node| match node {
            Node::Expr(id) if let Expr::Assign { target, .. } = *self.expr(id) => {
                Some(Target::Place(target))
            }
            Node::Stmt(id) if let Stmt::Declare(variable, Some(_)) = *self.stmt(id) => {
                Some(Target::Declared(variable))
            }
            _ => None,
        })
    }

    fn former_targets(&self, root: StmtId) -> impl Iterator<Item = Target> {
        let noted = self.descendants(root).filter_map(|node| match node {
            Node::Stmt(id) => self.debug.as_ref()?.replaced.get(&id),
            Node::Expr(_) => None,
        });
        noted.flatten().copied()
    }

    /// The variables and globals that `targets` lie in, as far as no pointer leads to them.
    fn objects(&self, targets: impl Iterator<Item = Target>, types: &Types) -> Assigned {
        let whole = |&part: &ExprId| match *self.expr(part) {
            Expr::Field { record: whole, .. } | Expr::Index { base: whole, .. } => {
                Some(whole).filter(|&whole| types.is_aggregate(self.ty(whole)))
            }
            _ => None,
        };
        let mut assigned = Assigned::default();
        for target in targets {
            match target {
                Target::Declared(id) => assigned.variables.push(id),
                Target::Place(place) => {
                    match self.expr(successors(Some(place), whole).last().unwrap_or(place)) {
                        Expr::Var(id) => assigned.variables.push(*id),
                        Expr::Global(id) => assigned.globals.push(*id),
                        _ => {}
                    }
                }
            }
        }
        assigned.variables.sort_unstable();
        assigned.variables.dedup();
        assigned.globals.sort_unstable();
        assigned.globals.dedup();
        assigned
    }
}
