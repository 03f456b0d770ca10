//! Scalar promotion: memory that a loop keeps updating is loaded before it and stored after it.

use altitude_base::Access;
use altitude_base::graph::Loop;
use altitude_ssa::tools::{Loops, Variables, split_edges};
use altitude_ssa::{Block, Function, Op, Replacements, Value};

use crate::Context;
use crate::alias::calls::Action;
use crate::alias::{Aliases, plain_access, reads, writes};
use crate::support::op;

/// Each store is checked against each access, so there must be few of those.
const MOST_ACCESSES: usize = 64;
const MOST_EXITS: usize = 4;

/// Keeps a cell in a value during an innermost loop, if nothing else in the loop may touch it.
pub fn promote_scalars(function: &mut Function, context: &Context<'_>) {
    let Some(loops) = Loops::prepare(function) else { return };
    let aliases = Aliases::new(function, context);
    let innermost = loops
        .forest()
        .loops()
        .filter(|&id| loops.is_innermost(id) && loops.exits(id).nth(MOST_EXITS).is_none());
    let plans: Vec<_> = innermost
        .map(|id| (id, cells(function, &aliases, &loops, id)))
        .filter(|(_, cells)| !cells.is_empty())
        .collect();
    if plans.is_empty() {
        return;
    }

    let (mut variables, mut replacements) = (Variables::default(), Replacements::new());
    for (id, cells) in plans {
        let exits: Vec<_> =
            loops.exits(id).map(|(from, to)| split_edges(function, &[from], to)).collect();
        if function.debug().is_some() {
            let accesses = cells.iter().flat_map(|cell| &cell.accesses).map(|&(_, inst)| inst);
            let steps = loops.forest().nodes(id).flat_map(|block| function.steps(block));
            function.put_off_stores(&Vec::from_iter(accesses), &Vec::from_iter(steps));
        }
        for Cell { store, accesses } in cells {
            let (&Op::Store(_, at, value), span) = (op(function, store), function.span(store))
            else {
                continue;
            };
            let ty = function.type_of(value);
            let (variable, preheader) = (variables.add(ty, None), loops.preheader(id));
            let initial = function.append(preheader, Op::Load(ty, Access::Plain, at), span);
            variables.write(variable, preheader, initial);
            for (block, inst) in accesses {
                match *op(function, inst) {
                    Op::Store(_, _, value) => variables.write(variable, block, value),
                    _ => replacements.insert(inst, variables.read(function, variable, block)),
                }
                function.insts_mut(block).retain(|&other| other != inst);
            }
            for &exit in &exits {
                let last = variables.read(function, variable, exit);
                function.append(exit, Op::Store(Access::Plain, at, last), span);
            }
            context.remark(span, "kept in a register during the loop");
        }
    }
    variables.finish(function, replacements);
}

struct Cell {
    /// A store to it that the loop is certain to make, so that the one after the loop is not new.
    store: Value,
    accesses: Vec<(Block, Value)>,
}

fn cells(function: &Function, aliases: &Aliases<'_>, loops: &Loops, id: Loop) -> Vec<Cell> {
    let insts = loops
        .forest()
        .own_nodes(id)
        .iter()
        .flat_map(|&block| function.insts(block).iter().map(move |&inst| (block, inst)));
    let accesses: Vec<_> =
        insts.filter(|&(_, inst)| !op(function, inst).is_pure()).take(MOST_ACCESSES + 1).collect();
    let is_plain = |inst| plain_access(function, op(function, inst)).is_some();
    let is_call = |inst| matches!(op(function, inst), Op::Call(_));
    let is_quiet = accesses.iter().all(|&(_, inst)| is_plain(inst) || is_call(inst));
    let has_calls = accesses.iter().any(|&(_, inst)| is_call(inst));
    if accesses.len() > MOST_ACCESSES || !is_quiet {
        return Vec::new();
    }

    let (certain, mut cells) = (loops.last_certain(id), Vec::<Cell>::new());
    for &(block, store) in &accesses {
        let candidate @ &Op::Store(_, at, _) = op(function, store) else { continue };
        let is_new = !cells.iter().any(|cell| cell.accesses.contains(&(block, store)));
        if !is_new
            || !function.dominators().dominates(block, certain)
            || !at.operands().all(|operand| loops.is_invariant(id, operand))
        {
            continue;
        }
        let Some(cell @ (location, _)) = plain_access(function, candidate) else { continue };
        // A call might never return, and then the store is not certain. So the cell must be safe to
        // load early. A callee that may leave by `exit` or `longjmp` counts as reading every global.
        if has_calls && !aliases.is_always_valid(function, &location) {
            continue;
        }
        let (same, others): (Vec<_>, Vec<_>) = accesses
            .iter()
            .partition(|&&(_, inst)| plain_access(function, op(function, inst)) == Some(cell));
        let touches_cell = |(_, inst)| {
            let other = op(function, inst);
            let touches =
                [(Action::Write, writes(function, other)), (Action::Read, reads(function, other))];
            touches.into_iter().any(|(action, touch)| {
                touch.is_some_and(|touch| {
                    aliases.may_touch(function, (other, action, &touch), &location)
                })
            })
        };
        if !others.into_iter().any(touches_cell) {
            cells.push(Cell { store, accesses: same });
        }
    }
    cells
}
