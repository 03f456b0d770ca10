//! Into SSA form: lay out the blocks, place the phis, rename the variables.

mod placement;
mod pruning;
pub(crate) mod renaming;
mod states;

use altitude_base::graph::{FlowGraph, Lists};
use altitude_base::{Id, IdVec, Span};
use altitude_lir::common::{Body, Mention, block_names, for_each_mention, is_named};
use altitude_lir::written::{is_implied, output_label};
use altitude_lir::{self as lir, Operand, Var};

pub use self::placement::{PhiPlacement, Phis};
use self::renaming::{Reaching, rename};
use self::states::States;
use crate::{Block, Function, Op, Terminator, User, Value};

/// The pruned SSA form of a verified function.
///
/// Unreachable blocks are left out, copies are folded away, and a variable that is read before it
/// is assigned is [`Constant::Undef`](crate::Constant::Undef).
pub fn construct(source: &lir::Function) -> Function {
    build(source, Style::Folded, |_, _| {}).function
}

/// What the form is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// For the passes.
    Folded,
    /// For a reader. Each assignment of the program stays, and the outputs that it implies are no code.
    AsWritten(Phis),
}

/// A function, with what was found on the way to it.
pub(crate) struct Built {
    pub(crate) function: Function,
    /// The blocks that assign each variable.
    pub(crate) definitions: Vec<(Var, Block)>,
    pub(crate) phis: Lists<Block, (Var, Value)>,
}

/// `watch` is shown the stacks at the end of each block, in the order of the renaming.
pub(crate) fn build(
    source: &lir::Function,
    style: Style,
    mut watch: impl FnMut(Block, &Reaching<Var>),
) -> Built {
    let mut function = Function::new();
    function.slots = source.slots().clone();
    for &param in source.params() {
        function.add_param(source.name(param).cloned(), source.ty(param), Span::NONE);
    }
    let origins = lay_out_blocks(source, &mut function);
    let [definitions, uses] = definitions_and_uses(source, &origins);
    let variables = source.vars().map(|var| match (source.name(var), style) {
        (Some(name), Style::AsWritten(form)) => (Some(name), source.ty(var), form),
        (name, _) => (name, source.ty(var), Phis::Pruned),
    });
    let mut states = States::new(source, &mut function, &origins, &definitions);
    let phis =
        rename(&mut function, variables, &definitions, &uses, |function, reaching, block, phis| {
            if block == function.entry() {
                let params = source.params().iter().zip(function.params());
                params.for_each(|(&var, &param)| reaching.define(var, param));
            }
            if let Some(states) = &mut states {
                states.enter(function, block, phis);
            }
            if let Some(origin) = origins[block] {
                fill_block(source, origin, style, function, reaching, block, states.as_mut());
            }
            if let Some(states) = &mut states {
                states.place(function, User::Terminator(block));
            }
            watch(block, reaching);
        });
    for block in function.blocks() {
        function.edit_phis(block, |incoming| incoming.sort_unstable());
    }
    Built { function, definitions, phis }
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
    if is_named(source) {
        // A block without a name of its own keeps the one that its number gave it.
        let numbered = block_names(source);
        let name = |origin| {
            source.block_name(origin).cloned().unwrap_or_else(|| numbered[origin].as_str().into())
        };
        for (block, origin) in origins.iter() {
            function.blocks[block].name = origin.map(name);
        }
    }
    origins
}

/// Gives `block` the instructions of `origin`, with values in the place of variables.
fn fill_block(
    source: &lir::Function,
    origin: Block,
    style: Style,
    function: &mut Function,
    reaching: &mut Reaching<Var>,
    block: Block,
    mut states: Option<&mut States<'_>>,
) {
    let value_of = |function: &mut Function, reaching: &Reaching<Var>, operand| match operand {
        Operand::Const(constant) => function.constant(constant),
        Operand::Var(var) => reaching.value(function, var),
    };
    function.insts_mut(block).reserve(source.insts(origin).len());
    for (index, inst) in source.insts(origin).iter().enumerate() {
        if let Some(states) = &mut states {
            states.advance(function, reaching, origin, index);
        }
        let is_as_written = style != Style::Folded;
        let value = match inst.op().map(|operand| value_of(function, reaching, operand)) {
            Op::Copy(value) if !(is_as_written && is_assignment(source, inst, function, value)) => {
                value
            }
            Op::Intrinsic(_, printed)
                if is_as_written
                    && *source.terminator(origin) == Terminator::Return(None)
                    && let Some(label) = output_label(inst) =>
            {
                function.outputs.push((block, label.into(), printed[0]));
                continue;
            }
            op => {
                let value = function.append(block, op, inst.span());
                if let Some(states) = &mut states {
                    states.place(function, User::Value(value));
                }
                value
            }
        };
        if let Some(dest) = inst.dest() {
            // A temporary takes the name of the first variable that it is copied to.
            if function.name(value).is_none() && function.as_constant(value).is_none() {
                function.set_name(value, source.name(dest).cloned());
            }
            reaching.define(dest, value);
            if let Some(states) = &mut states {
                states.assign(function, dest, value, inst.span());
            }
        }
    }
    if let Some(states) = states {
        states.advance(function, reaching, origin, source.insts(origin).len());
    }
    let mut operands = source.terminator(origin).operands();
    let laid_out = function.terminator(block).clone();
    let next = |_| value_of(function, reaching, operands.next().expect("it has the same shape"));
    function.blocks[block].terminator = laid_out.map(next, |target| target);
}

/// Whether `copy`, which copies `value`, is an assignment of the program's own. In `t = a + b; x = t`
/// it is only the lowering's way to name the sum.
fn is_assignment(
    source: &lir::Function,
    copy: &lir::Inst,
    function: &Function,
    value: Value,
) -> bool {
    let is_nameless = function.name(value).is_none() && function.as_constant(value).is_none();
    copy.dest().is_some_and(|dest| source.name(dest).is_some()) && !is_implied(copy) && !is_nameless
}

/// The blocks that assign each variable, and those that read it before they do.
fn definitions_and_uses(source: &lir::Function, origins: &Origins) -> [Vec<(Var, Block)>; 2] {
    let mut definitions = Vec::from_iter(source.params().iter().map(|&var| (var, Block::new(0))));
    let mut uses = Vec::new();
    // The last block that has read or assigned each variable, and the last that has assigned it.
    let mut mentioned_in = IdVec::<Var, _>::filled(None, source.vars().len());
    definitions.iter().for_each(|&(param, entry)| mentioned_in[param] = Some(entry));
    let mut assigned_in = mentioned_in.clone();
    for (block, origin) in origins.iter().filter_map(|(block, &origin)| Some((block, origin?))) {
        for_each_mention(source, origin, |var, mention| {
            let is_first = mentioned_in[var].replace(block) != Some(block);
            match mention {
                Mention::Read if is_first => uses.push((var, block)),
                Mention::Write if assigned_in[var].replace(block) != Some(block) => {
                    definitions.push((var, block))
                }
                Mention::Read | Mention::Write => {}
            }
        });
    }
    [definitions, uses]
}
