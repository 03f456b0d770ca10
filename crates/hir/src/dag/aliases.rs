//! Which stores can change which loads.

use altitude_base::GlobalId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Expr, ExprId, Function, Node, TypeKind, Types, VarId};

/// Storage that has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Object {
    Var(VarId),
    Global(GlobalId),
    /// What a `restrict` parameter points to, which no other object overlaps.
    Pointee(VarId),
}

/// What is known of a whole function's objects.
pub(super) struct Aliases {
    /// The local variables that a pointer may point into.
    exposed: FxHashSet<VarId>,
    restrict: FxHashSet<VarId>,
}

impl Aliases {
    pub(super) fn new(function: &Function, types: &Types) -> Self {
        let is_restrict = |&param: &VarId| {
            let variable = function.variable(param);
            matches!(types.kind(variable.ty()), TypeKind::Pointer { restrict: true, .. })
                && !variable.is_in_memory(types)
        };
        let restrict = function.params().iter().copied().filter(is_restrict).collect();
        let mut aliases = Self { exposed: FxHashSet::default(), restrict };
        for node in function.descendants(function.body()) {
            let Node::Expr(id) = node else { continue };
            match *function.expr(id) {
                Expr::AddressOf(place) => {
                    if let Some(Object::Var(variable)) = aliases.object(function, types, place) {
                        aliases.exposed.insert(variable);
                    }
                }
                // A part of `c ? a : b` is reached as if through a pointer to either.
                Expr::Field { record: whole, .. } | Expr::Index { base: whole, .. }
                    if types.is_aggregate(function.ty(whole))
                        && !function.expr(whole).is_place() =>
                {
                    aliases.expose_operands(function, types, whole);
                }
                Expr::Assign { target, .. } => {
                    if let Expr::Var(variable) = function.expr(target) {
                        aliases.restrict.remove(variable);
                    }
                }
                _ => {}
            }
        }
        aliases
    }

    fn expose_operands(&mut self, function: &Function, types: &Types, whole: ExprId) {
        let mut pending = vec![whole];
        while let Some(id) = pending.pop() {
            if let Expr::Var(variable) = *function.expr(id) {
                self.exposed.insert(variable);
            }
            function.for_each_child(id, |child| match child {
                Node::Expr(part) if types.is_aggregate(function.ty(part)) => pending.push(part),
                _ => {}
            });
        }
    }

    /// The object that `place` lies in, unless it is reached through just any pointer.
    pub(super) fn object(
        &self,
        function: &Function,
        types: &Types,
        mut place: ExprId,
    ) -> Option<Object> {
        loop {
            place = match *function.expr(place) {
                Expr::Var(variable) => return Some(Object::Var(variable)),
                Expr::Global(global) => return Some(Object::Global(global)),
                Expr::Field { record, .. } => record,
                Expr::Index { base, .. } if types.is_aggregate(function.ty(base)) => base,
                Expr::Index { base: pointer, .. } | Expr::Deref(pointer) => {
                    let Expr::Var(variable) = *function.expr(pointer) else { return None };
                    return self.restrict.contains(&variable).then_some(Object::Pointee(variable));
                }
                _ => return None,
            }
        }
    }

    /// Whether a call, or a store through a pointer, may change `object`.
    pub(super) fn is_exposed(&self, object: Object) -> bool {
        !matches!(object, Object::Var(variable) if !self.exposed.contains(&variable))
    }
}

/// When memory last changed within a block. Two loads of one place agree if their versions do.
#[derive(Default)]
pub(super) struct Versions {
    clock: u32,
    objects: FxHashMap<Object, u32>,
    /// The last store to any object at all.
    any_store: u32,
    /// The last change to what is not known: a call, or a store through a pointer.
    unknown_store: u32,
    /// The last code that is not looked into.
    barrier: u32,
}

impl Versions {
    pub(super) fn of(&self, object: Option<Object>, aliases: &Aliases) -> u32 {
        let Some(object) = object else { return self.any_store };
        let unknown = if aliases.is_exposed(object) { self.unknown_store } else { self.barrier };
        unknown.max(self.objects.get(&object).copied().unwrap_or(0))
    }

    pub(super) fn store(&mut self, object: Option<Object>, aliases: &Aliases) {
        self.clock += 1;
        match object {
            Some(object) => _ = self.objects.insert(object, self.clock),
            None => self.unknown_store = self.clock,
        }
        if object.is_none_or(|object| aliases.is_exposed(object)) {
            self.any_store = self.clock;
        }
    }

    pub(super) fn barrier(&mut self) {
        self.clock += 1;
        (self.any_store, self.unknown_store, self.barrier) = (self.clock, self.clock, self.clock);
    }
}
