//! If-conversion: a branch around a little arithmetic becomes selects.

use altitude_base::target::{Cost, Operation, TargetDescription};
use altitude_ssa::{Block, Function, Op, Terminator, User, Value};

use crate::Context;
use crate::support::{is_speculatable, op, speculate};

/// Both arms will always run, so they must be short.
const LONGEST_ARM: usize = 2;
const MOST_SELECTS: usize = 2;
const MOST_PREDECESSORS: usize = 32;

/// Replaces each small diamond or triangle by straight-line code.
pub fn convert_ifs(function: &mut Function, context: &Context<'_>) {
    function.prune();
    let (graph, target) = (function.graph(), context.target());
    for head in function.blocks() {
        let Terminator::Branch { test, left, right, then, otherwise } = *function.terminator(head)
        else {
            continue;
        };
        // The last block on each way, and where it leads.
        let follow = |arm: Block| match *function.terminator(arm) {
            Terminator::Jump(join)
                if graph.predecessors(arm).len() == 1 && is_cheap(function, target, arm) =>
            {
                (arm, join)
            }
            _ => (head, arm),
        };
        let ((first, join), (second, other_join)) = (follow(then), follow(otherwise));
        if join != other_join
            || first == second
            || graph.predecessors(join).len() > MOST_PREDECESSORS
        {
            continue;
        }
        let merges: Vec<_> = function
            .phis(join)
            .iter()
            .map(|&phi| {
                (phi, function.operand_from(phi, first), function.operand_from(phi, second))
            })
            .collect();
        let choices = || merges.iter().filter(|(_, a, b)| a != b);
        let needs_branch = |ty| target.cost(Operation::Select, ty) == Cost::Emulated;
        if choices().count() > MOST_SELECTS
            || choices().any(|&(phi, ..)| function.ty(phi).is_some_and(needs_branch))
        {
            continue;
        }

        for arm in [first, second].into_iter().filter(|&arm| arm != head) {
            for inst in std::mem::take(function.insts_mut(arm)) {
                speculate(function, inst);
                // The source may never get to this line.
                function.set_point(User::Value(inst), None);
                function.insts_mut(head).push(inst);
            }
        }
        let old_length = function.insts(head).len();
        let span = function.terminator_span(head);
        let condition = function.append(head, Op::Compare(test, left, right), span);
        for (phi, a, b) in merges {
            let chosen =
                if a == b { a } else { function.append(head, Op::Select(condition, a, b), span) };
            if a != b {
                function.set_name(chosen, function.name(phi).cloned());
            }
            let operands = function.incoming_mut(phi).expect("it is a phi");
            operands.retain(|&(from, _)| from != first && from != second);
            operands.push((head, chosen));
        }
        function.replace_terminator(head, Terminator::Jump(join));
        // To a debugger, the selects are the test.
        for position in old_length..function.insts(head).len() {
            function
                .copy_point(User::Terminator(head), User::Value(function.insts(head)[position]));
        }
    }
    function.prune();
}

fn is_cheap(function: &Function, target: &TargetDescription, arm: Block) -> bool {
    let is_quick = |&inst: &Value| {
        let op = op(function, inst);
        let (operation, typical) = match *op {
            Op::Unary(operator, _) => (Operation::Unary(operator), inst),
            Op::Binary(operator, ..) => (Operation::Binary(operator), inst),
            Op::Compare(_, operand, _) => (Operation::Compare, operand),
            Op::Convert(how, ..) => (Operation::Convert(how), inst),
            Op::Select(..) => (Operation::Select, inst),
            _ => return is_speculatable(function, op),
        };
        is_speculatable(function, op)
            && function.ty(typical).is_some_and(|ty| target.cost(operation, ty) == Cost::Cheap)
    };
    function.phis(arm).is_empty()
        && function.insts(arm).len() <= LONGEST_ARM
        && function.insts(arm).iter().all(is_quick)
}
