//! Partially redundant loads: those after a join, whose result the ways into it have in values.
//!
//! One way may lack it, if the load can move there. So no path gets longer, and a loop that reads
//! back what its last iteration stored reads only before its first.

use std::cell::OnceCell;

use altitude_ssa::{Block, Function, Op, Replacements, Value};

use super::{Load, Loads};
use crate::Context;
use crate::alias::{Aliases, plain_access};
use crate::support::memory_ssa::{Definition, MemorySsa};
use crate::support::merges::{MOST_PREDECESSORS, Merges, is_anticipated, translated};
use crate::support::op;

/// How many loads of one content are tried.
const MOST_TWINS: usize = 8;

/// Turns those of `loads` into phis that can be.
pub(super) fn merge(
    function: &mut Function,
    context: &Context<'_>,
    aliases: &Aliases<'_>,
    memory: &mut MemorySsa,
    loads: &Loads,
    replacements: &mut Replacements,
) {
    let (graph, dominators) = (function.graph(), function.dominators());
    let (homes, mut merges) = (OnceCell::new(), Merges::default());
    'loads: for &Load { inst, source, .. } in &loads.all {
        let Definition::Phi(join) = memory.definition(source) else { continue };
        if graph.predecessors(join).len() > MOST_PREDECESSORS {
            continue;
        }
        let homes = homes.get_or_init(|| function.definitions());
        let (mut operands, mut lacking) = (Vec::new(), None);
        for &from in graph.predecessors(join) {
            let edge = (from, join);
            let Some(load) = translated(function, (homes, &dominators), op(function, inst), edge)
            else {
                continue 'loads;
            };
            match at_end(function, aliases, memory, loads, &load, from) {
                Some(value) => operands.push((from, value)),
                None if lacking.is_none()
                    && !graph.retreats(from, join)
                    && Merges::has_room_after(function, from)
                    && is_anticipated(function, inst, join) =>
                {
                    lacking = Some((from, load));
                }
                None => continue 'loads,
            }
        }
        if let Some((from, load)) = lacking {
            context.remark(
                function.span(inst),
                "moved this load to the one way that lacks its result",
            );
            operands.push((from, merges.insert(function, inst, load, (from, join))));
        }
        replacements.insert(inst, Merges::phi(function, inst, join, operands));
    }
    merges.finish(function);
}

/// The value that has what `load` would give at the end of `block`.
fn at_end(
    function: &mut Function,
    aliases: &Aliases<'_>,
    memory: &mut MemorySsa,
    loads: &Loads,
    load: &Op<Value>,
    block: Block,
) -> Option<Value> {
    let (location, ty) = plain_access(function, load)?;
    let source = memory.clobber(function, aliases, &location, memory.at_end(block));
    let value = memory.stored(function, source, &location, ty).or_else(|| {
        let last = loads.last.get(&(location, ty, source)).map(|&last| loads.all[last]);
        let twins = std::iter::successors(last, |load| Some(loads.all[load.twin?]));
        let dominators = function.dominators();
        twins
            .take(MOST_TWINS)
            .find(|twin| dominators.dominates(twin.block, block))
            .map(|twin| twin.inst)
    });
    value.filter(|&value| function.ty(value) == Some(ty))
}
