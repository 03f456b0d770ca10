//! Reading a nest's global sizes and pointers once, before it.
//!
//! The analysis knows nothing of a value in memory, so this is what lets it count a loop up to a
//! global. The reads stay in the nest's footprint, and so the test for overlap covers them.

use altitude_hir::{Expr, Node, StmtId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Editor, Part};

impl Editor<'_> {
    /// A copy of `parts` that starts by putting the global scalars that it only reads in variables.
    pub(super) fn copy_with_globals_read(&mut self, parts: &[StmtId]) -> Vec<StmtId> {
        let (function, mut reads, mut changed) =
            (self.function(), Vec::new(), FxHashSet::default());
        for node in parts.iter().flat_map(|&it| function.descendants(it)) {
            let Node::Expr(id) = node else { continue };
            match *function.expr(id) {
                Expr::Global(global) if self.types().repr(function.ty(id)).is_some() => {
                    reads.push((id, global))
                }
                Expr::Assign { target: place, .. } | Expr::AddressOf(place) => {
                    if let Expr::Global(global) = *function.expr(place) {
                        changed.insert(global);
                    }
                }
                _ => {}
            }
        }
        let (mut statements, mut variables) = (Vec::new(), FxHashMap::default());
        let mut replacements = FxHashMap::default();
        for (read, global) in reads.into_iter().filter(|it| !changed.contains(&it.1)) {
            let (ty, span) = (self.function().ty(read), self.function().span(read));
            let name = self.context.declarations.global(global).name().clone();
            let variable = variables
                .entry((global, ty))
                .or_insert_with(|| self.at(span).save_as(Some(name), read, &mut statements));
            replacements.insert(read, *variable);
        }
        for &id in parts {
            statements.push(self.copy_with(id, &mut |part| match part {
                Part::Other(id) => replacements.get(&id).copied(),
                Part::Variable(_) => None,
            }));
        }
        statements
    }
}
