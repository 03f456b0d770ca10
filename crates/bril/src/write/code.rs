//! A function in Bril's operations, while it is still a graph and its variables are numbers.

use altitude_base::graph::Graph;
use altitude_base::{FuncId, IdVec, Name, Span, define_id};

use crate::opcode::Opcode;
use crate::syntax::Literal;
use crate::types::Type;

define_id! {
    pub(super) struct Variable = "v";
}

define_id! {
    pub(super) struct Block = "b";
}

/// The first block is the entry, and nothing jumps to it.
#[derive(Default)]
pub(super) struct Code {
    pub(super) params: Vec<Variable>,
    pub(super) result: Option<Type>,
    pub(super) variables: IdVec<Variable, (Option<Name>, Type)>,
    pub(super) blocks: IdVec<Block, BasicBlock>,
    /// Variables that stand for constants, with definitions that no block holds yet. A definition
    /// reads nothing from outside itself, so it can go anywhere, any number of times.
    pub(super) constants: Vec<(Variable, Vec<Instruction>)>,
}

#[derive(Clone)]
pub(super) struct BasicBlock {
    pub(super) instructions: Vec<Instruction>,
    pub(super) exit: Exit,
    pub(super) exit_span: Span,
}

#[derive(Clone)]
pub(super) struct Instruction {
    pub(super) dest: Option<Variable>,
    pub(super) opcode: Opcode,
    pub(super) args: Vec<Variable>,
    pub(super) callee: Option<FuncId>,
    pub(super) value: Option<Literal>,
    pub(super) span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Jump(Block),
    Branch(Variable, [Block; 2]),
    Return(Option<Variable>),
    /// An instruction of the block has stopped the program.
    Unreachable,
}

impl Code {
    pub(super) fn variable(&mut self, name: Option<Name>, ty: Type) -> Variable {
        self.variables.push((name, ty))
    }

    pub(super) fn ty(&self, variable: Variable) -> Type {
        self.variables[variable].1
    }

    /// Adds an empty block.
    pub(super) fn block(&mut self, exit: Exit) -> Block {
        self.blocks.push(BasicBlock { instructions: Vec::new(), exit, exit_span: Span::NONE })
    }
}

impl BasicBlock {
    pub(super) fn reads(&self) -> impl Iterator<Item = Variable> + Clone {
        let args = self.instructions.iter().flat_map(|instruction| &instruction.args);
        args.copied().chain(self.exit.operand())
    }
}

impl Instruction {
    pub(super) fn new(
        dest: Option<Variable>,
        opcode: Opcode,
        args: impl IntoIterator<Item = Variable>,
    ) -> Self {
        Self {
            dest,
            opcode,
            args: args.into_iter().collect(),
            callee: None,
            value: None,
            span: Span::NONE,
        }
    }

    pub(super) fn constant(dest: Variable, value: Literal) -> Self {
        Self { value: Some(value), ..Self::new(Some(dest), Opcode::Const, []) }
    }

    pub(super) fn call(dest: Option<Variable>, callee: FuncId, args: Vec<Variable>) -> Self {
        Self { callee: Some(callee), ..Self::new(dest, Opcode::Call, args) }
    }
}

impl Exit {
    pub(super) fn operand(self) -> Option<Variable> {
        match self {
            Self::Branch(condition, _) => Some(condition),
            Self::Return(value) => value,
            Self::Jump(_) | Self::Unreachable => None,
        }
    }

    pub(super) fn targets(&self) -> &[Block] {
        match self {
            Self::Jump(target) => std::slice::from_ref(target),
            Self::Branch(_, targets) => targets,
            Self::Return(_) | Self::Unreachable => &[],
        }
    }

    pub(super) fn targets_mut(&mut self) -> &mut [Block] {
        match self {
            Self::Jump(target) => std::slice::from_mut(target),
            Self::Branch(_, targets) => targets,
            Self::Return(_) | Self::Unreachable => &mut [],
        }
    }
}

impl Graph for Code {
    type Node = Block;

    fn node_count(&self) -> usize {
        self.blocks.len()
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.blocks[block].exit.targets().iter().copied()
    }
}
