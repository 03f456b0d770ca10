//! Names for functions, variables and labels, and with them the syntax tree.

use altitude_base::{BitSet, FuncId, IdVec, Span, UniqueNames};
use altitude_lir::Module;
use rustc_hash::FxHashMap;

use super::code::{Block, Exit, Instruction, Variable};
use super::layout::Listing;
use crate::opcode::Opcode;
use crate::syntax::{self, Item, Parameter};

/// Hands out names that the text form can read, each once.
#[derive(Default)]
struct Namer(UniqueNames);

impl Namer {
    fn fresh(&mut self, wanted: &str) -> String {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_%.".contains(c);
        let mut stem = wanted.replace(|c| !is_allowed(c), "_");
        if stem.chars().next().is_none_or(|first| first.is_ascii_digit() || first == '.') {
            stem.insert(0, '_');
        }
        self.0.take(&stem)
    }
}

pub(super) type FunctionNames = FxHashMap<FuncId, String>;

/// No function but `main` is called `@main`.
pub(super) fn function_names(module: &Module, main: Option<FuncId>) -> FunctionNames {
    let mut namer = Namer::default();
    let reserved = namer.fresh("main");
    let mut name = |id| match module.declarations().function(id).name() {
        _ if Some(id) == main => reserved.clone(),
        name => namer.fresh(name),
    };
    module.bodies().map(|(id, _)| (id, name(id))).collect()
}

pub(super) fn function(name: &str, listing: &Listing, names: &FunctionNames) -> syntax::Function {
    let Listing { code, order } = listing;
    let mut speller = Speller {
        listing,
        functions: names,
        namer: Namer::default(),
        variables: IdVec::filled(None, code.variables.len()),
    };
    let parameter = |&param: &Variable| Parameter {
        name: speller.variable(param),
        ty: code.ty(param).name(),
        span: Span::NONE,
    };
    let args = code.params.iter().map(parameter).collect();

    let exits: Vec<_> = (0..order.len()).map(|position| written_exit(listing, position)).collect();
    let mut is_target = BitSet::new(code.blocks.len());
    exits.iter().flatten().flat_map(Exit::targets).for_each(|&block| _ = is_target.insert(block));
    let targets = order.iter().filter(|&&block| is_target.contains(block));
    let labels: FxHashMap<Block, String> =
        targets.zip(1..).map(|(&block, number)| (block, format!("b{number}"))).collect();

    let mut instrs = Vec::new();
    for (block, exit) in order.iter().zip(exits) {
        instrs.extend(labels.get(block).map(|label| Item::Label(label.clone(), Span::NONE)));
        let body = code.blocks[*block].instructions.iter();
        instrs.extend(body.map(|instruction| Item::Instruction(speller.instruction(instruction))));
        let (exit, span) =
            (exit.map(|exit| speller.exit(exit, &labels)), code.blocks[*block].exit_span);
        instrs.extend(exit.map(|exit| Item::Instruction(syntax::Instruction { span, ..exit })));
    }
    let result = code.result.map(|ty| ty.name());
    syntax::Function { name: name.into(), args, result, instrs, span: Span::NONE, end: Span::NONE }
}

/// The instruction that ends the block at `position`, unless falling through does as well.
fn written_exit(Listing { code, order }: &Listing, position: usize) -> Option<Exit> {
    let (block, next) = (order[position], order.get(position + 1).copied());
    match code.blocks[block].exit {
        Exit::Jump(target) if Some(target) == next => None,
        Exit::Return(None) if next.is_none() => None,
        // A checker cannot see that the block never ends, and would ask it for a result.
        Exit::Unreachable => Some(Exit::Jump(block)),
        exit => Some(exit),
    }
}

struct Speller<'a> {
    listing: &'a Listing,
    functions: &'a FunctionNames,
    namer: Namer,
    variables: IdVec<Variable, Option<String>>,
}

impl Speller<'_> {
    fn variable(&mut self, variable: Variable) -> String {
        let wanted = self.listing.code.variables[variable].0.as_deref().unwrap_or("t");
        self.variables[variable].get_or_insert_with(|| self.namer.fresh(wanted)).clone()
    }

    fn instruction(&mut self, instruction: &Instruction) -> syntax::Instruction {
        let &Instruction { dest, opcode, ref args, callee, value, span } = instruction;
        syntax::Instruction {
            op: opcode.name().into(),
            args: args.iter().map(|&arg| self.variable(arg)).collect(),
            dest: dest.map(|dest| self.variable(dest)),
            ty: dest.map(|dest| self.listing.code.ty(dest).name()),
            funcs: callee.iter().map(|id| self.functions[id].clone()).collect(),
            value,
            span,
            ..syntax::Instruction::default()
        }
    }

    fn exit(&mut self, exit: Exit, labels: &FxHashMap<Block, String>) -> syntax::Instruction {
        let opcode = match exit {
            Exit::Jump(_) | Exit::Unreachable => Opcode::Jump,
            Exit::Branch(..) => Opcode::Branch,
            Exit::Return(_) => Opcode::Return,
        };
        let labels = exit.targets().iter().map(|target| labels[target].clone()).collect();
        let instruction = self.instruction(&Instruction::new(None, opcode, exit.operand()));
        syntax::Instruction { labels, ..instruction }
    }
}
