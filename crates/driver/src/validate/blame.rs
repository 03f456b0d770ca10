//! Which function a wrong step spoilt.

use altitude_base::FuncId;

use super::{Behaviour, Bench, Symptom};
use crate::Ir;

/// The function of `before` whose change into `after` shows `symptom`, if one can be singled out.
pub(super) fn culprit(
    bench: &Bench<'_>,
    reference: &Behaviour,
    before: &Ir,
    after: Option<&Ir>,
    symptom: &Symptom,
) -> Option<FuncId> {
    if let Symptom::Broken(fault) = symptom {
        // The verifiers and the pass manager begin with the function that they were in.
        let (name, _) = fault.message().strip_prefix("in `")?.split_once('`')?;
        return before.declarations().find_function(name);
    }
    let after = after?;
    let changed = changed_functions(before, after);
    if before.altitude() != after.altitude() {
        // No interpreter runs a mixture of altitudes.
        return changed.first().copied().filter(|_| changed.len() == 1);
    }
    let fails = |mixture: Option<Ir>| {
        let mixture = mixture.filter(|mixture| mixture.verify().is_ok())?;
        Some(bench.symptom(&mixture, reference).is_some())
    };
    // New bodies fit the old declarations unless the pass added symbols, and old bodies fit the new
    // unless it removed some.
    let forwards = |count| fails(graft(before, after, &changed[..count]));
    let backwards = |count| fails(graft(after, before, &changed[count..]));
    let position = bisect(changed.len(), forwards).or_else(|| bisect(changed.len(), backwards))?;
    Some(changed[position])
}

/// The functions that have a body in both, but not the same.
pub(super) fn changed_functions(before: &Ir, after: &Ir) -> Vec<FuncId> {
    let differs = |&id: &FuncId| {
        let texts = before.function_text(id).zip(after.function_text(id));
        texts.is_some_and(|(old, new)| old != new || before.altitude() != after.altitude())
    };
    before.declarations().functions().map(|(id, _)| id).filter(differs).collect()
}

/// The position of a change that turns a sound program into one that fails, where `fails(n)` tries
/// the first `n` of `count` changes, or cannot.
fn bisect(count: usize, fails: impl Fn(usize) -> Option<bool>) -> Option<usize> {
    let (mut sound, mut failing) = (0, count);
    if fails(sound)? || !fails(failing)? {
        return None;
    }
    while failing - sound > 1 {
        let middle = sound.midpoint(failing);
        if fails(middle)? { failing = middle } else { sound = middle }
    }
    Some(sound)
}

/// `stock`, with the bodies that `donor` has for `functions`.
fn graft(stock: &Ir, donor: &Ir, functions: &[FuncId]) -> Option<Ir> {
    let mut mixture = stock.clone();
    for &id in functions {
        match (&mut mixture, donor) {
            (Ir::Hir(module), Ir::Hir(donor)) => {
                let (_, _, bodies) = module.split_mut();
                *bodies.into_iter().find(|&(own, _)| own == id)?.1 = donor.body(id)?.clone();
            }
            (Ir::Lir(module), Ir::Lir(donor)) => module.define(id, donor.body(id)?.clone()),
            (Ir::Ssa(module), Ir::Ssa(donor)) => module.define(id, donor.body(id)?.clone()),
            _ => return None,
        }
    }
    Some(mixture)
}
