//! A function: its variables, and the arenas that its tree lives in.

use altitude_base::owner::Owner;
use altitude_base::{Access, IdVec, Name, Span};
use rustc_hash::FxHashMap;

use crate::debug::Description;
use crate::{Expr, ExprId, Label, Node, Stmt, StmtId, TypeId, TypeKind, Types, VarId};

/// The body of a function.
///
/// Looking up the id of another function's node panics, as indexing does.
#[derive(Clone, Debug)]
pub struct Function {
    pub(crate) params: Vec<VarId>,
    pub(crate) result: TypeId,
    pub(crate) body: StmtId,
    pub(crate) variables: IdVec<VarId, Variable>,
    pub(crate) exprs: IdVec<ExprId, ExprNode>,
    pub(crate) stmts: IdVec<StmtId, StmtNode>,
    pub(crate) labels: IdVec<Label, Name>,
    /// What the program calls some of its statements.
    pub(crate) stmt_names: FxHashMap<StmtId, Name>,
    pub(crate) debug: Option<Box<Description>>,
    pub(crate) may_reassociate: bool,
    /// Marks the ids that it gives out.
    pub(crate) owner: Owner,
}

/// A parameter or a local variable.
#[derive(Clone, Debug)]
pub struct Variable {
    name: Option<Name>,
    ty: TypeId,
    span: Span,
    align: u32,
    /// Whether its address is taken, or it is accessed in a way that only memory can be.
    pub(crate) escapes: bool,
    /// How many expressions there were when it was added. None of those mentions it.
    earlier_exprs: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct ExprNode {
    expr: Expr,
    pub(crate) ty: TypeId,
    span: Span,
    access: Access,
    assigns: bool,
    has_effects: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct StmtNode {
    stmt: Stmt,
    span: Span,
    pub(crate) implicit: bool,
    /// Whether it is a declaration whose value the language supplies.
    pub(crate) is_bare: bool,
    version: Option<Version>,
}

/// What a loop pass tells the next about a statement. It runs like any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Version {
    /// In one run of it, nothing that is written through one of the objects and pointers that it
    /// starts with is accessed through another.
    Apart,
    /// It runs only when a test for that has failed, and is not worth rewriting.
    Fallback,
}

impl StmtNode {
    fn new(stmt: Stmt, span: Span) -> Self {
        Self { stmt, span, implicit: false, is_bare: false, version: None }
    }
}

impl Function {
    pub(crate) fn new(result: TypeId, owner: Owner) -> Self {
        let mut stmts = IdVec::new();
        let body = stmts.push(StmtNode::new(Stmt::Block(Vec::new()), Span::NONE));
        let (variables, exprs, labels, stmt_names, params, debug) = Default::default();
        Self {
            params,
            result,
            body,
            variables,
            exprs,
            stmts,
            labels,
            stmt_names,
            debug,
            may_reassociate: false,
            owner,
        }
    }

    /// The parameters.
    pub fn params(&self) -> &[VarId] {
        &self.params
    }

    /// The type of the result, which may be void.
    pub fn result(&self) -> TypeId {
        self.result
    }

    /// Whether passes may compute its sums and products of floats in another order.
    pub fn may_reassociate(&self) -> bool {
        self.may_reassociate
    }

    /// Sets that, as C's `-ffast-math` does. The results may then round differently.
    pub fn set_may_reassociate(&mut self, may_reassociate: bool) {
        self.may_reassociate = may_reassociate;
    }

    /// The root of the tree.
    pub fn body(&self) -> StmtId {
        self.body
    }

    /// The variable `id`.
    #[inline]
    pub fn variable(&self, id: VarId) -> &Variable {
        &self.variables[id]
    }

    /// All variables, parameters first.
    pub fn variables(&self) -> impl Iterator<Item = (VarId, &Variable)> {
        self.variables.iter()
    }

    /// The expression `id`.
    #[inline]
    pub fn expr(&self, id: ExprId) -> &Expr {
        &self.exprs[id].expr
    }

    /// The type of the expression `id`.
    #[inline]
    pub fn ty(&self, id: ExprId) -> TypeId {
        self.exprs[id].ty
    }

    /// How the place `id` is read and written.
    #[inline]
    pub fn access(&self, id: ExprId) -> Access {
        self.exprs[id].access
    }

    /// Whether an assignment or a statement is part of the expression `id`. Nothing else can
    /// change a variable that is not [in memory](Variable::is_in_memory).
    #[inline]
    pub fn assigns(&self, id: ExprId) -> bool {
        self.exprs[id].assigns
    }

    /// Whether evaluating `id` may do more than give a value or trap.
    pub fn has_effects(&self, id: ExprId) -> bool {
        self.exprs[id].has_effects
    }

    /// The statement `id`.
    #[inline]
    pub fn stmt(&self, id: StmtId) -> &Stmt {
        &self.stmts[id].stmt
    }

    /// Whether the language, and not the programmer, put the statement `id` there. It runs like
    /// any other, but the views of the tree leave it out.
    pub fn is_implicit(&self, id: StmtId) -> bool {
        self.stmts[id].implicit
    }

    /// What the program calls the statement `id`, as in `S1: x = 1`.
    #[doc(hidden)]
    pub fn stmt_name(&self, id: StmtId) -> Option<&Name> {
        self.stmt_names.get(&id)
    }

    /// Has the views call the statement `id` by `name`.
    #[doc(hidden)]
    pub fn name_stmt(&mut self, id: StmtId, name: Name) {
        self.stmt_names.insert(id, name);
    }

    /// Whether `id` only goes from an array parameter to its array, as the language does wherever the
    /// parameter is named. It then has no text but that name.
    pub(crate) fn is_implied_deref(&self, id: ExprId, types: &Types) -> bool {
        matches!(*self.expr(id), Expr::Deref(pointer)
            if matches!(self.expr(pointer), Expr::Var(_))
                && self.span(id) != Span::NONE
                && self.span(id) == self.span(pointer)
                && matches!(types.kind(self.ty(id)), TypeKind::Array { .. }))
    }

    /// Which version of a loop nest the statement `id` is, if it is one.
    pub fn version(&self, id: StmtId) -> Option<Version> {
        self.stmts[id].version
    }

    /// Declares the statement `id` to be this version of a loop nest.
    pub fn set_version(&mut self, id: StmtId, version: Version) {
        self.stmts[id].version = Some(version);
    }

    /// Where a node comes from.
    #[inline]
    pub fn span(&self, node: impl Into<Node>) -> Span {
        match node.into() {
            Node::Expr(id) => self.exprs[id].span,
            Node::Stmt(id) => self.stmts[id].span,
        }
    }

    /// The name of `label`.
    pub fn label_name(&self, label: Label) -> &Name {
        &self.labels[label]
    }

    /// How many labels there are.
    pub fn label_count(&self) -> usize {
        self.labels.len()
    }

    /// Visits the children of `node`, in the order that they first run.
    #[inline]
    pub fn for_each_child(&self, node: impl Into<Node>, visit: impl FnMut(Node)) {
        match node.into() {
            Node::Expr(id) => self.expr(id).for_each_child(visit),
            Node::Stmt(id) => self.stmt(id).for_each_child(visit),
        }
    }

    /// The children of `node` that are expressions.
    pub(crate) fn operands(&self, node: impl Into<Node>) -> Vec<ExprId> {
        let mut operands = Vec::new();
        self.for_each_child(node, |child| {
            if let Node::Expr(operand) = child {
                operands.push(operand);
            }
        });
        operands
    }

    /// `root` and all the nodes under it, each before its children.
    pub fn descendants(&self, root: impl Into<Node>) -> impl Iterator<Item = Node> {
        let mut pending = vec![root.into()];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            let first = pending.len();
            self.for_each_child(node, |child| pending.push(child));
            pending[first..].reverse();
            Some(node)
        })
    }

    /// Adds a variable. One without a name is a temporary.
    pub fn add_variable(&mut self, name: Option<Name>, ty: TypeId, span: Span) -> VarId {
        let earlier_exprs = self.exprs.len() as u32;
        let variable = Variable { name, ty, span, align: 1, escapes: false, earlier_exprs };
        self.owner.mark(self.variables.push(variable))
    }

    /// Changes the type of the variable `id`, for one that is complete only after its first use.
    /// The expressions that name it change with it.
    pub fn retype_variable(&mut self, id: VarId, ty: TypeId) {
        if let Some(variable) = self.variables.get_mut(id).filter(|variable| variable.ty != ty) {
            variable.ty = ty;
            for node in self.exprs.values_mut().skip(variable.earlier_exprs as usize) {
                if matches!(node.expr, Expr::Var(named) if named == id) {
                    node.ty = ty;
                }
            }
        }
    }

    /// Aligns the variable `id` to `align` bytes, if that is more than its type asks.
    pub fn align_variable(&mut self, id: VarId, align: u32) {
        if let Some(variable) = self.variables.get_mut(id) {
            variable.align = variable.align.max(align);
        }
    }

    /// Puts every variable that has a name [in memory](Variable::is_in_memory).
    pub fn keep_variables_in_memory(&mut self) {
        for variable in self.variables.values_mut() {
            variable.escapes |= variable.name.is_some();
        }
    }

    /// Adds a label, for a [`Stmt::Label`] to place.
    pub fn add_label(&mut self, name: impl Into<Name>) -> Label {
        self.owner.mark(self.labels.push(name.into()))
    }

    /// Adds an expression of type `ty`.
    pub fn add_expr(&mut self, expr: Expr, ty: TypeId, span: Span) -> ExprId {
        self.add_place(expr, ty, Access::Plain, span)
    }

    /// Adds a place that is read and written with `access`.
    pub fn add_place(&mut self, expr: Expr, ty: TypeId, access: Access, span: Span) -> ExprId {
        let escaping = match expr {
            Expr::AddressOf(place) => self.exprs.get(place).map(|node| &node.expr),
            _ => Some(&expr).filter(|_| access != Access::Plain),
        };
        if let Some(&Expr::Var(id)) = escaping
            && let Some(variable) = self.variables.get_mut(id)
        {
            variable.escapes = true;
        }

        let mut assigns = matches!(expr, Expr::Assign { .. } | Expr::Sequence(..));
        let mut has_effects = assigns
            || access != Access::Plain
            || matches!(expr, Expr::Call(_) | Expr::Intrinsic(..));
        expr.for_each_child(|child| {
            if let Node::Expr(id) = child
                && let Some(child) = self.exprs.get(id)
            {
                assigns |= child.assigns;
                has_effects |= child.has_effects;
            }
        });
        self.owner.mark(self.exprs.push(ExprNode { expr, ty, span, access, assigns, has_effects }))
    }

    /// Adds a statement.
    pub fn add_stmt(&mut self, stmt: Stmt, span: Span) -> StmtId {
        self.owner.mark(self.stmts.push(StmtNode::new(stmt, span)))
    }

    /// Puts `stmt` in the place of the statement `id`, and returns what was there.
    ///
    /// A debugger is no longer shown what either of them assigns, until that is known to be right.
    pub fn replace_stmt(&mut self, id: StmtId, stmt: Stmt) -> Stmt {
        self.note_replacement(id);
        std::mem::replace(&mut self.stmts[id].stmt, stmt)
    }
}

impl Variable {
    /// The name, unless it is a temporary.
    pub fn name(&self) -> Option<&Name> {
        self.name.as_ref()
    }

    /// The type.
    #[inline]
    pub fn ty(&self) -> TypeId {
        self.ty
    }

    /// Where it was declared.
    pub fn span(&self) -> Span {
        self.span
    }

    /// Its alignment in bytes, if it is in memory.
    pub fn align(&self, types: &Types) -> u32 {
        self.align.max(types.align(self.ty))
    }

    /// Whether it needs an address. If not, only assignments to it by name can change it.
    #[inline]
    pub fn is_in_memory(&self, types: &Types) -> bool {
        self.escapes || types.repr(self.ty).is_none()
    }
}
