//! Partially redundant loads: those after a join, whose result the ways into it have in values.
//!
//! One way may lack it, if the load can move there. So no path gets longer, and a loop that reads
//! back what its last iteration stored reads only before its first.

use std::cell::OnceCell;

use altitude_base::IdVec;
use altitude_base::graph::Dominators;
use altitude_ssa::{Block, Function, Replacements, Value};

use super::{Content, Load, Loads};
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
        let places = (homes.get_or_init(|| function.definitions()), &*dominators);
        let (location, ty) = plain_access(function, op(function, inst)).expect("it is a load");
        let (mut operands, mut lacking) = (Vec::new(), None);
        for &from in graph.predecessors(join) {
            let across = |value| translated(function, places, value, (from, join));
            let Some(there) = location.translated(function, across) else { continue 'loads };
            let source = memory.clobber(function, aliases, &there, memory.at_end(from));
            // To carry an element round a loop takes a register and a copy. That pays if it saves
            // waiting for a store, and not if it only saves a load.
            let is_carried = graph.retreats(from, join) && there != location;
            let known = memory.stored(function, source, &there, ty).or_else(|| {
                loads.available(&(there, ty, source), from, &dominators).filter(|_| !is_carried)
            });
            match known.filter(|&value| function.ty(value) == Some(ty)) {
                Some(value) => operands.push((from, value)),
                None if lacking.is_none()
                    && !graph.retreats(from, join)
                    && Merges::has_room_after(function, from)
                    && is_anticipated(function, inst, join) =>
                {
                    lacking = Some(from);
                }
                None => continue 'loads,
            }
        }
        if let Some(from) = lacking {
            let remark = "moved this load to the one way that lacks its result";
            context.remark(function.span(inst), remark);
            operands
                .push((from, copy_onto_edge(function, &mut merges, places, inst, (from, join))));
        }
        replacements.insert(inst, Merges::phi(function, inst, join, operands));
    }
    merges.finish(function);
}

/// Copies the load `inst` to `edge`, with the additions of its address that are not available there.
/// Its location has been translated, so those are few, and lead to values that are.
fn copy_onto_edge(
    function: &mut Function,
    merges: &mut Merges,
    places: (&IdVec<Value, Option<Block>>, &Dominators<Block>),
    inst: Value,
    edge: (Block, Block),
) -> Value {
    let copy = op(function, inst).clone().map(|operand| {
        translated(function, places, operand, edge)
            .unwrap_or_else(|| copy_onto_edge(function, merges, places, operand, edge))
    });
    merges.insert(function, inst, copy, edge)
}

impl Loads {
    /// A load of `content` that has run by the end of `block`.
    fn available(
        &self,
        content: &Content,
        block: Block,
        dominators: &Dominators<Block>,
    ) -> Option<Value> {
        let last = self.last.get(content).map(|&last| self.all[last]);
        let twins = std::iter::successors(last, |load| Some(self.all[load.twin?]));
        let twin = twins.take(MOST_TWINS).find(|twin| dominators.dominates(twin.block, block));
        twin.map(|twin| twin.inst)
    }
}
