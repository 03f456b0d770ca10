//! Checks SSA form: all that is checked of three-address code, and that phis match their
//! predecessors and definitions dominate their uses.

use altitude_base::{Diagnostic, IdVec, Span};
use altitude_lir::common::Checker;

use crate::{Block, Def, Function, Module, User, Value};

/// Checks `module`, and reports its first fault.
pub fn verify(module: &Module) -> Result<(), Diagnostic> {
    module.verify_with(|id, function| {
        let checker = Checker::new(module.declarations(), id, function);
        let positions = positions(function, &checker)?;
        checker.check()?;
        check_phis(function, &checker)?;
        check_dominance(function, &checker, &positions)
    })
}

/// The block of each value and its position there. Parameters, constants and phis are at zero.
type Positions = IdVec<Value, Option<(Block, usize)>>;

fn positions(
    function: &Function,
    checker: &Checker<'_, Function>,
) -> Result<Positions, Diagnostic> {
    let ambient =
        |def: &Def| matches!(def, Def::Param | Def::Const(_)).then(|| (function.entry(), 0));
    let mut positions: Positions = function.defs.values().map(ambient).collect();
    for block in function.blocks() {
        let phis = function.phis(block).iter().map(|&phi| (phi, 0));
        for (value, position) in phis.chain(function.insts(block).iter().copied().zip(1..)) {
            if !matches!(
                (function.defs.get(value), position),
                (Some(Def::Phi(_)), 0) | (Some(Def::Op(_)), 1..)
            ) {
                return Err(checker.fault(
                    Span::NONE,
                    format!("{block} holds something that is not an instruction"),
                ));
            }
            if positions[value].replace((block, position)).is_some() {
                return Err(
                    checker.fault(function.span(value), "an instruction stands in two places")
                );
            }
        }
    }
    Ok(positions)
}

fn check_phis(function: &Function, checker: &Checker<'_, Function>) -> Result<(), Diagnostic> {
    let graph = function.graph();
    if let Some(&from) = graph.predecessors(function.entry()).first() {
        return Err(
            checker.fault(function.terminator_span(from), "nothing may jump to the entry block")
        );
    }
    for block in function.blocks() {
        for &phi in function.phis(block) {
            let (incoming, span) = (function.incoming(phi), function.span(phi));
            let mut sources: Vec<_> = incoming.iter().map(|&(from, _)| from).collect();
            sources.sort_unstable();
            if block == function.entry() {
                return Err(checker.fault_in((block, span), "the entry block cannot have a phi"));
            } else if sources != graph.predecessors(block) {
                let [sources, wanted] = [&sources[..], graph.predecessors(block)].map(|blocks| {
                    Vec::from_iter(blocks.iter().map(|&from| checker.block_name(from))).join(", ")
                });
                let fault = format!(
                    "the phi {name} needs one operand for each predecessor ({wanted}), but has them for ({sources})",
                    name = checker.describe(phi),
                );
                return Err(checker.fault_in((block, span), fault));
            }
            for &(_, operand) in incoming {
                let (ty, own) = (checker.type_of(operand, (block, span))?, function.type_of(phi));
                if ty != own {
                    let [phi, operand] = [phi, operand].map(|value| checker.describe(value));
                    let fault =
                        format!("the phi {phi} is {own}, but its operand {operand} is {ty}");
                    return Err(checker.fault_in((block, span), fault));
                }
            }
        }
    }
    Ok(())
}

fn check_dominance(
    function: &Function,
    checker: &Checker<'_, Function>,
    positions: &Positions,
) -> Result<(), Diagnostic> {
    let (graph, dominators) = (function.graph(), function.dominators());
    let mut verdict = Ok(());
    function.for_each_use(|operand, user, block| {
        // A phi or a terminator reads its operand at the end of `block`.
        let (position, span) = match user {
            User::Value(value) => match positions[value] {
                Some((_, position @ 1..)) => (position, function.span(value)),
                _ => (usize::MAX, function.span(value)),
            },
            User::Terminator(_) => (usize::MAX, function.terminator_span(block)),
        };
        let fault = match positions[operand] {
            None => format!("{} has been removed from its block", checker.describe(operand)),
            Some((home, defined)) if home == block && defined < position => return,
            Some((home, _)) if home != block && dominators.dominates(home, block) => return,
            Some(_) if !graph.is_reachable(block) => return,
            Some((home, _)) => {
                format!(
                    "{} is defined in {}, at a point that does not dominate this use",
                    checker.describe(operand),
                    checker.block_name(home)
                )
            }
        };
        if verdict.is_ok() {
            verdict = Err(checker
                .fault_in((block, span), fault)
                .with_label(function.span(operand), "defined here"));
        }
    });
    verdict
}
