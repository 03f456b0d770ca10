//! What is known while the body of one function is translated.

mod jumps;
mod regions;

use std::ops::Range;
use std::rc::Rc;

use altitude_base::{FuncId, Name, Span};
use altitude_hir::{Builder, Stmt, StmtId, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::jumps::{CaseRange, Jumps, LabelAddress};
pub(crate) use self::regions::{Barrier, Regions, STACK_ALIGNMENT};
use crate::report::Report;
use crate::syntax::ast::{Ast, Ident};
use crate::types::{FunctionType, Ty};
use crate::typing::Room;

pub(crate) struct Body {
    id: FuncId,
    name: Name,
    ty: Rc<FunctionType>,
    wraps: bool,
    jumps: Jumps,
    /// The register that each variable with an `asm` label is in, for inline assembly.
    pub(crate) registers: FxHashMap<VarId, &'static str>,
    /// In an instance of a template, the parameters that stand for its caller's `...`.
    pub(crate) pack: Option<Vec<(VarId, Ty)>>,
    /// In an instance of a template, what its caller knows of the objects that parameters point to.
    pub(crate) rooms: FxHashMap<VarId, Room>,
    /// The numbers of its expressions, and once it has mattered, the names that those may change.
    pub(crate) exprs: Range<usize>,
    pub(crate) changed: Option<FxHashSet<Ident>>,
    /// The variables that start as constants, with their names.
    pub(crate) constant_starts: FxHashMap<VarId, Ident>,
    /// Whether an integer constant expression is being typed.
    pub(crate) needs_constant: bool,
}

impl Body {
    pub(crate) fn new(
        id: FuncId,
        name: Name,
        ty: Rc<FunctionType>,
        wraps: bool,
        exprs: Range<usize>,
    ) -> Self {
        let (jumps, registers, pack, rooms, changed, constant_starts, needs_constant) =
            Default::default();
        Self {
            id,
            name,
            ty,
            wraps,
            jumps,
            registers,
            pack,
            rooms,
            exprs,
            changed,
            constant_starts,
            needs_constant,
        }
    }

    pub(crate) fn id(&self) -> FuncId {
        self.id
    }

    pub(crate) fn name(&self) -> &Name {
        &self.name
    }

    pub(crate) fn ty(&self) -> &FunctionType {
        &self.ty
    }

    /// Whether signed overflow wraps here.
    pub(crate) fn wraps(&self) -> bool {
        self.wraps
    }

    pub(crate) fn jumps(&mut self) -> &mut Jumps {
        &mut self.jumps
    }

    pub(crate) fn regions(&mut self) -> &mut Regions {
        &mut self.jumps.regions
    }

    /// Ends the function, whose statements are `steps`.
    pub(crate) fn finish(
        self,
        mut steps: Vec<StmtId>,
        span: Span,
        ast: &Ast,
        b: &mut Builder,
        report: &mut Report,
    ) {
        if let Some(dispatch) = self.jumps.finish(ast, b.at(span), report) {
            // Control must not fall from the last statement into the dispatch.
            let value = b.unspecified(b.function().result());
            steps.push(b.implicit(Stmt::Return(value)));
            steps.extend(dispatch);
        }
        let root = b.stmt(Stmt::Block(steps));
        b.end(root);
    }
}
