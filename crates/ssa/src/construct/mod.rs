//! Into SSA form: lay out the blocks, place the phis, rename the variables.

mod placement;
mod renaming;

use altitude_base::graph::{FlowGraph, Lists};
use altitude_base::{Id, IdVec, Span};
use altitude_lir::{self as lir, Operand, Var};

pub use self::placement::PhiPlacement;
use crate::{Block, Function, Terminator};

/// The pruned SSA form of a verified function.
///
/// Unreachable blocks are left out, copies are folded away, and a variable that is read before it
/// is assigned is [`Constant::Undef`](crate::Constant::Undef).
pub fn construct(source: &lir::Function) -> Function {
    let mut function = Function::new();
    function.slots = source.slots().clone();
    for &param in source.params() {
        function.add_param(source.name(param).cloned(), source.ty(param), Span::NONE);
    }
    let origins = lay_out_blocks(source, &mut function);
    let phis = place_phis(source, &origins, &mut function);
    renaming::rename(source, &origins, &phis, &mut function);
    function
}

/// The block of the source that each block is made from. An added entry has none.
type Origins = IdVec<Block, Option<Block>>;

/// Makes the blocks and their edges. The operands of terminators are not yet the real ones.
fn lay_out_blocks(source: &lir::Function, function: &mut Function) -> Origins {
    let graph = FlowGraph::new(source);
    let mut origins = Origins::new();
    if graph.predecessors(graph.entry()).iter().any(|&from| graph.is_reachable(from)) {
        origins.push(None);
    }
    let number = |block| graph.is_reachable(block).then(|| origins.push(Some(block)));
    let numbers: IdVec<Block, _> = source.blocks().map(number).collect();
    let renumber = |block| numbers[block].expect("what a reachable block jumps to is reachable");

    for (block, &origin) in origins.iter() {
        if block != function.entry() {
            function.add_block();
        }
        let (terminator, span) = match origin {
            Some(origin) => (
                source.terminator(origin).map(|_| Id::new(0), renumber),
                source.terminator_span(origin),
            ),
            None => (Terminator::Jump(renumber(graph.entry())), Span::NONE),
        };
        function.set_terminator(block, terminator, span);
    }
    origins
}

/// Adds the phis, without operands, and returns the variables that those of each block are for.
fn place_phis(
    source: &lir::Function,
    origins: &Origins,
    function: &mut Function,
) -> Lists<Block, Var> {
    let mut mentions = Mentions::new(source.vars().len());
    source.params().iter().for_each(|&param| mentions.write(param, function.entry()));
    for (block, origin) in origins.iter().filter_map(|(block, &origin)| Some((block, origin?))) {
        for inst in source.insts(origin) {
            inst.op().for_each_operand(|operand| mentions.read(operand, block));
            inst.dest().into_iter().for_each(|dest| mentions.write(dest, block));
        }
        source.terminator(origin).operands().for_each(|operand| mentions.read(operand, block));
    }
    let [definitions, uses] = [mentions.definitions, mentions.uses]
        .map(|pairs| Lists::group(source.vars().len(), pairs.iter().copied()));

    let (graph, dominators) = (function.graph(), function.dominators());
    let mut placement = PhiPlacement::new(&graph, &dominators);
    let mut phis = Vec::new();
    for var in source.vars() {
        for &block in placement.place(&definitions[var], &uses[var]) {
            let phi = function.add_phi(block, source.ty(var), function.terminator_span(block));
            function.set_name(phi, source.name(var).cloned());
            phis.push((block, var));
        }
    }
    Lists::group(origins.len(), phis.iter().copied())
}

/// The blocks that assign each variable, and those that read it before they do.
struct Mentions {
    definitions: Vec<(Var, Block)>,
    uses: Vec<(Var, Block)>,
    /// The last block that mentioned each variable, and whether it has assigned it.
    latest: IdVec<Var, Option<(Block, bool)>>,
}

impl Mentions {
    fn new(vars: usize) -> Self {
        Self { definitions: Vec::new(), uses: Vec::new(), latest: IdVec::filled(None, vars) }
    }

    fn read(&mut self, operand: Operand, block: Block) {
        if let Some(var) = operand.var()
            && self.latest[var].is_none_or(|(latest, _)| latest != block)
        {
            self.latest[var] = Some((block, false));
            self.uses.push((var, block));
        }
    }

    fn write(&mut self, var: Var, block: Block) {
        if self.latest[var].replace((block, true)) != Some((block, true)) {
            self.definitions.push((var, block));
        }
    }
}
