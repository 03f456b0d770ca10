//! What the interpreter works out about a function before it first runs it.

use altitude_base::IdVec;
use rustc_hash::FxHashMap;

use crate::{Expr, Function, Label, Node, Stmt, StmtId, Stride, TypeId, Types};

pub(super) struct Plan {
    /// The statement that each one lies directly in, and its position among that one's children.
    /// The body of the function has none, and neither has a statement inside an expression.
    pub(super) parents: IdVec<StmtId, Option<(StmtId, u32)>>,
    pub(super) labels: FxHashMap<Label, StmtId>,
    /// The strides of each type that is subscripted.
    pub(super) strides: FxHashMap<TypeId, Vec<Stride>>,
    pub(super) has_vectors: bool,
}

impl Plan {
    pub(super) fn new(function: &Function, types: &Types) -> Self {
        let mut parents = IdVec::filled(None, function.stmts.len());
        let (mut labels, mut strides) = (FxHashMap::default(), FxHashMap::default());
        for node in function.descendants(function.body()) {
            match node {
                Node::Stmt(id) => {
                    if let Stmt::Label(label) = *function.stmt(id) {
                        labels.insert(label, id);
                    }
                    let mut position = 0;
                    function.for_each_child(id, |child| {
                        if let Node::Stmt(child) = child {
                            parents[child] = Some((id, position));
                        }
                        position += 1;
                    });
                }
                Node::Expr(id) => {
                    if let Expr::Index { base, .. } = *function.expr(id) {
                        let ty = function.ty(base);
                        strides.entry(ty).or_insert_with(|| types.strides(ty).expect("verified"));
                    }
                }
            }
        }
        let has_vectors = function.exprs.values().any(|node| types.is_vector(node.ty));
        Self { parents, labels, strides, has_vectors }
    }
}
