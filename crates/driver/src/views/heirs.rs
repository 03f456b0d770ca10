//! Where the code of a function has gone, once the passes have removed it.

use std::collections::{BTreeMap, BTreeSet};

use altitude_base::{Declarations, FuncId, Symbol};
use altitude_ssa::Module;
use altitude_ssa::tools::for_each_symbol;

/// Who mentions whom, before any pass.
#[derive(Default)]
pub(super) struct Calls {
    callees: BTreeMap<FuncId, BTreeSet<FuncId>>,
    callers: BTreeMap<FuncId, BTreeSet<FuncId>>,
}

impl Calls {
    pub(super) fn of(module: &Module) -> Self {
        let mut calls = Self::default();
        for (caller, body) in module.bodies() {
            for_each_symbol(body, |symbol| {
                if let Symbol::Function(callee) = symbol {
                    calls.callees.entry(caller).or_default().insert(callee);
                    calls.callers.entry(callee).or_default().insert(caller);
                }
            });
        }
        calls
    }

    pub(super) fn callees(&self, id: FuncId) -> impl Iterator<Item = FuncId> {
        self.callees.get(&id).into_iter().flatten().copied()
    }

    /// The names of the `surviving` functions that called `gone`, directly or through others that are gone.
    pub(super) fn heirs(&self, gone: FuncId, surviving: &Declarations) -> Vec<String> {
        let (mut seen, mut pending) = (BTreeSet::from([gone]), vec![gone]);
        let survives = |&id: &FuncId| surviving.contains(Symbol::Function(id));
        while let Some(id) = pending.pop() {
            let callers = self.callers.get(&id).into_iter().flatten().copied();
            pending.extend(callers.filter(|caller| seen.insert(*caller) && !survives(caller)));
        }
        seen.into_iter()
            .filter(survives)
            .map(|id| surviving.function(id).name().to_string())
            .collect()
    }
}

/// What has become of a function that has these `heirs`. Their names are to follow.
pub(super) fn fate(heirs: &[String]) -> &'static str {
    match heirs {
        [] => "nothing that is left calls it",
        _ => "its calls have been inlined, or optimized away, in",
    }
}
