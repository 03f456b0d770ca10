//! Inlining, bottom-up over the call graph. A function is tidied once it has taken in its callees,
//! so that its own callers weigh what it has become.

mod cost;
mod splice;

use altitude_base::{FuncId, Remarks};
use altitude_ssa::{Function, Module, clean_cfg, eliminate_dead_code};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::cost::{Callee, Census};
use crate::support::call_graph::levels;
use crate::{Context, forward_loads, number_values, promote_slots};

/// Replaces calls by the bodies of their callees, where that pays.
pub fn inline(module: &mut Module, remarks: &Remarks) {
    let (levels, census) = (levels(module), Census::new(module));
    let (declarations, bodies) = module.split_mut();
    let mut waiting: FxHashMap<FuncId, &mut Function> = bodies.into_iter().collect();
    let mut finished = FxHashMap::<FuncId, Callee<'_>>::default();
    for level in levels {
        let callers: Vec<_> =
            level.into_iter().filter_map(|id| waiting.remove_entry(&id)).collect();
        let done: Vec<_> = (callers.into_par_iter())
            .map(|(id, function)| {
                let context = Context::new(declarations, id, remarks);
                take_in_callees(function, &context, &census, &finished);
                (id, Callee::new(function, &context))
            })
            .collect();
        finished.extend(done);
    }
}

fn take_in_callees(
    function: &mut Function,
    context: &Context<'_>,
    census: &Census,
    finished: &FxHashMap<FuncId, Callee<'_>>,
) {
    let chosen = census.choose(function, context, finished);
    if chosen.is_empty() {
        return;
    }
    splice::splice(function, &chosen);
    clean_cfg(function);
    promote_slots(function, context);
    number_values(function, context);
    forward_loads(function, context);
    eliminate_dead_code(function);
    clean_cfg(function);
}
