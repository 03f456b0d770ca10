//! Loop-invariant code motion, from the innermost loops outwards.
//!
//! What cannot trap is hoisted if it runs in every iteration. What can, a load or a division, is
//! hoisted only if the loop is certain to get to it.

use altitude_base::graph::Loop;
use altitude_base::{Access, IdVec};
use altitude_ssa::tools::Loops;
use altitude_ssa::{Function, Op, User, Value};

use crate::Context;
use crate::alias::calls::Action;
use crate::alias::{Aliases, Touch, plain_access, writes};
use crate::support::{is_speculatable, op, speculate};

/// A loop with more writes than this is taken to change everything.
const MOST_WRITES: usize = 48;
/// An instruction is looked at again in each loop that it is hoisted to, up to this depth.
const DEEPEST: u32 = 16;

/// Moves what gives the same result in every iteration of a loop to before the loop.
pub fn hoist_invariants(function: &mut Function, context: &Context<'_>) {
    let Some(mut loops) = Loops::prepare(function) else { return };
    let (aliases, forest) = (Aliases::new(function, context), function.loops());
    let mut written = IdVec::<Loop, Vec<(Value, Touch)>>::filled(Vec::new(), forest.loops().len());
    for id in forest.loops().rev() {
        let mut touches = std::mem::take(&mut written[id]);
        let insts = forest.own_nodes(id).iter().flat_map(|&block| function.insts(block));
        touches
            .extend(insts.filter_map(|&inst| Some((inst, writes(function, op(function, inst))?))));
        touches.truncate(MOST_WRITES + 1);
        if forest.depth(id) <= DEEPEST {
            hoist(function, context, &aliases, &mut loops, id, &touches);
        }
        if let Some(parent) = forest.parent(id) {
            written[parent].append(&mut touches);
        }
    }
}

fn hoist(
    function: &mut Function,
    context: &Context<'_>,
    aliases: &Aliases<'_>,
    loops: &mut Loops,
    id: Loop,
    touches: &[(Value, Touch)],
) {
    let (graph, dominators, forest) = (function.graph(), function.dominators(), function.loops());
    let (frequent, certain) = (loops.last_in_every_iteration(id), loops.last_certain(id));
    let preheader = loops.preheader(id);
    // Whether a call may have ended the program, or something has been printed, before this point.
    let mut has_acted = false;
    for &block in forest.own_nodes(id) {
        let enters_inner_loop = graph
            .successors(block)
            .iter()
            .any(|&to| forest.innermost(to).is_some_and(|inner| forest.parent(inner) == Some(id)));
        let is_frequent = dominators.dominates(block, frequent) || enters_inner_loop;
        let is_reached = dominators.dominates(block, certain);
        for inst in std::mem::take(function.insts_mut(block)) {
            let (op, mut is_invariant) = (op(function, inst), is_frequent);
            op.for_each_operand(|operand| is_invariant &= loops.is_invariant(id, operand));
            let is_certain = is_reached && !has_acted;
            has_acted |= op.has_effect() && !matches!(op, Op::Store(Access::Plain, ..));

            let is_candidate =
                is_invariant && (op.is_pure() || matches!(op, Op::Load(_, Access::Plain, _)));
            if !is_candidate {
                function.insts_mut(block).push(inst);
                continue;
            }
            if let Some(reason) = obstacle(function, aliases, op, touches, is_certain) {
                context.remarks.note(function.span(inst), || format!("not hoisted: {reason}"));
                function.insts_mut(block).push(inst);
                continue;
            }
            if !is_certain {
                speculate(function, inst);
            }
            context.remarks.note(function.span(inst), || {
                format!(
                    "hoisted {} out of {}",
                    describe(function, context, inst),
                    loop_name(function, loops, id)
                )
            });
            function.insts_mut(preheader).push(inst);
            // A debugger that stopped here would show the loop's line before the loop has begun.
            function.set_point(User::Value(inst), None);
            loops.set_home(inst, preheader);
        }
    }
}

/// What `inst` is, in words.
fn describe(function: &Function, context: &Context<'_>, inst: Value) -> String {
    let op = op(function, inst);
    let kind = match (op, function.callee(op)) {
        (_, Some(id)) => format!("the call of `{}`", context.declarations.function(id).name()),
        (Op::Binary(operator, ..), _) => format!("a `{}`", operator.symbol()),
        (Op::Load(..), _) => "a load".into(),
        (Op::Address(_), _) => "an address".into(),
        (Op::Convert(..), _) => "a conversion".into(),
        (Op::Compare(..), _) => "a comparison".into(),
        _ => "an operation".into(),
    };
    match function.name(inst) {
        Some(name) => format!("`{name}`, {kind},"),
        None => kind,
    }
}

/// A loop goes by the variable that it counts with, or else by any that it carries, and by its depth.
fn loop_name(function: &Function, loops: &Loops, id: Loop) -> String {
    let (forest, counters) = (loops.forest(), loops.induction_variables(function, id));
    let phis = function.phis(forest.header(id)).iter().copied();
    let mut carried = counters.iter().map(|counter| counter.phi()).chain(phis);
    let depth = forest.depth(id);
    match carried.find_map(|phi| function.name(phi)) {
        Some(name) => format!("the loop over `{name}`, at depth {depth}"),
        None => format!("the loop at depth {depth}"),
    }
}

/// What keeps `op`, a load or a pure operation on invariant operands, in its loop.
fn obstacle(
    function: &Function,
    aliases: &Aliases<'_>,
    op: &Op<Value>,
    touches: &[(Value, Touch)],
    is_certain: bool,
) -> Option<&'static str> {
    let is_safe = match plain_access(function, op) {
        Some((location, _)) => {
            let changes = |&&(writer, ref touch): &&(Value, Touch)| {
                let write = (crate::support::op(function, writer), Action::Write, touch);
                aliases.may_touch(function, write, &location)
                    && !aliases.is_constant(function, &location)
            };
            match touches.iter().find(changes).map(|(_, touch)| touch) {
                Some(Touch::Shared) => return Some("a call in the loop may change it"),
                Some(Touch::At(_)) => return Some("a store in the loop may change it"),
                None if touches.len() > MOST_WRITES => {
                    return Some("the loop has too many stores to check");
                }
                None => aliases.is_always_valid(function, &location),
            }
        }
        None => is_speculatable(function, op),
    };
    (!is_safe && !is_certain).then_some("it may trap, and the loop may not get to it")
}
