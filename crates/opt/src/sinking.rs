//! Sinking: what only one way of a branch needs is computed after the branch.

use altitude_base::IdVec;
use altitude_ssa::{Function, Terminator, User, Uses, Value};

use crate::Context;
use crate::support::{is_speculatable, op};

/// The uses of an instruction are looked at again at each branch that it passes.
const MOST_BRANCHES: u8 = 8;
const WIDEST_PHI: usize = 16;

/// Moves each operation that cannot trap into the successor that dominates all its uses, if that
/// has no other predecessor.
pub fn sink(function: &mut Function, _: &Context<'_>) {
    function.prune();
    let (graph, dominators, uses) = (function.graph(), function.dominators(), Uses::new(function));
    let mut homes = function.definitions();
    let mut passed = IdVec::<Value, u8>::filled(0, function.value_count());
    for &block in dominators.preorder() {
        let Terminator::Branch { then, otherwise, .. } = *function.terminator(block) else {
            continue;
        };
        for way in [then, otherwise] {
            if then == otherwise || graph.predecessors(way).len() > 1 {
                continue;
            }
            let mut sunk = Vec::new();
            for &inst in function.insts(block).iter().rev() {
                let is_inside = |block| dominators.dominates(way, block);
                let is_beyond = |&user: &User| match user {
                    User::Terminator(block) => is_inside(block),
                    User::Value(user) => match function.incoming(user) {
                        [] => homes[user].is_some_and(is_inside),
                        edges if edges.len() > WIDEST_PHI => false,
                        edges => edges.iter().all(|&(from, used)| used != inst || is_inside(from)),
                    },
                };
                if passed[inst] < MOST_BRANCHES
                    && is_speculatable(function, op(function, inst))
                    && uses.of(inst).iter().all(is_beyond)
                {
                    (homes[inst], passed[inst]) = (Some(way), passed[inst] + 1);
                    sunk.push(inst);
                }
            }
            sunk.iter().for_each(|&inst| function.set_point(User::Value(inst), None));
            function.insts_mut(block).retain(|&inst| homes[inst] == Some(block));
            function.insts_mut(way).splice(..0, sunk.into_iter().rev());
        }
    }
}
