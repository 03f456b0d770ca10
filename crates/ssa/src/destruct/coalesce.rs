//! Choosing which values share a variable.
//!
//! A phi and its operand need no copy if they share one, and they can if they are never live
//! together. Classes of such values are merged greedily, the smaller into the larger.

use rustc_hash::FxHashMap;

use super::live_range::{LiveRange, Liveness};
use crate::{Function, Replacements, Value};

/// Live ranges can total the square of a function's size. Past this many steps for each value and
/// block, the phis that remain keep their copies.
const BUDGET_PER_ITEM: usize = 64;

/// Maps each value to the representative of its class.
pub(super) fn coalesce(function: &Function) -> Replacements {
    let graph = function.graph();
    let mut pairs = Vec::new();
    for block in function.blocks() {
        for &phi in function.phis(block) {
            let operands = function
                .incoming(phi)
                .iter()
                .filter(|&&(_, value)| function.as_constant(value).is_none());
            pairs.extend(operands.map(|&(from, value)| (!graph.retreats(from, block), phi, value)));
        }
    }
    let mut classes = Replacements::new();
    if pairs.is_empty() {
        return classes;
    }
    // A copy on a back edge runs most often, so those go first.
    pairs.sort_by_key(|&(is_forward, ..)| is_forward);

    let mut budget = BUDGET_PER_ITEM * (function.value_count() + graph.node_count() + pairs.len());
    let mut liveness = Liveness::new(function);
    let mut ranges = FxHashMap::<Value, LiveRange>::default();
    for (_, phi, operand) in pairs {
        let (a, b) = (classes.resolve(phi), classes.resolve(operand));
        if a == b {
            continue;
        }
        let mut take = |class| {
            Some((class, ranges.remove(&class).or_else(|| liveness.range(class, &mut budget))?))
        };
        let (Some(a), Some(b)) = (take(a), take(b)) else { break };
        let (mut large, small) = if a.1.len() >= b.1.len() { (a, b) } else { (b, a) };
        let Some(left) = budget.checked_sub(small.1.len()) else { break };
        budget = left;
        if large.1.overlaps(&small.1) {
            ranges.insert(small.0, small.1);
        } else {
            large.1.absorb(small.1);
            classes.insert(small.0, large.0);
        }
        ranges.insert(large.0, large.1);
    }
    classes
}
