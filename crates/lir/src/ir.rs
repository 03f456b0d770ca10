//! A function of three-address code.

use altitude_base::graph::Graph;
use altitude_base::{Id, IdVec, Name, Span, Type, define_owned_id};

use crate::common::{Body, Operands, Source};
use crate::debug::Description;
use crate::written::Implied;
use crate::{Block, Constant, Op, Slot, SlotId, Terminator};

/// A module of three-address code.
pub type Module = altitude_base::Module<Function>;

define_owned_id! {
    /// A variable or temporary of a function. It has no address, and may be assigned many times.
    pub struct Var = "v";
}

/// One of the three addresses: a name, a temporary, or a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// What the variable holds. Before its first assignment, that is [`Constant::Undef`].
    Var(Var),
    /// A constant.
    Const(Constant),
}

/// An operation, and the variable that gets its result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inst {
    dest: Option<Var>,
    pub(crate) op: Op<Operand>,
    span: Span,
    /// Whether the language put it there, and not the programmer.
    pub(crate) is_implied: bool,
}

/// Basic blocks, in the order of the stream that they were cut from.
///
/// The first block is the entry, and may be jumped to. Others may be unreachable.
///
/// No edit can leave a block without a terminator, or renumber a block or a variable.
/// [`verify`](crate::verify) checks the types and the targets of what a pass has put in.
#[derive(Clone, Debug)]
pub struct Function {
    pub(crate) params: Vec<Var>,
    pub(crate) vars: IdVec<Var, (Option<Name>, Type)>,
    pub(crate) slots: IdVec<SlotId, Slot>,
    pub(crate) blocks: IdVec<Block, BasicBlock>,
    /// What has been taken out of the blocks, if this is a function [as written](crate::written).
    pub(crate) implied: Implied,
    pub(crate) debug: Option<Box<Description>>,
}

#[derive(Clone, Debug)]
pub(crate) struct BasicBlock {
    pub(crate) insts: Vec<Inst>,
    pub(crate) terminator: Terminator<Operand>,
    pub(crate) span: Span,
    /// The label or the statement number that the program gives it.
    pub(crate) name: Option<Name>,
    pub(crate) last_jump: LastJump,
}

/// How a program's text has the last jump of a block: its `goto`, the `goto` after its branch, or
/// the `return` at the very end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum LastJump {
    /// There is no such text, so a printer may choose.
    #[default]
    Unspecified,
    /// It is written out, under this label or number if it follows a branch.
    Written(Option<Name>),
    /// It is left out, since control falls through.
    Omitted,
}

impl BasicBlock {
    pub(crate) fn new(insts: Vec<Inst>, terminator: Terminator<Operand>, span: Span) -> Self {
        Self { insts, terminator, span, name: None, last_jump: LastJump::Unspecified }
    }
}

impl Operand {
    /// The variable, if it is one.
    #[inline]
    pub fn var(self) -> Option<Var> {
        if let Self::Var(var) = self { Some(var) } else { None }
    }

    /// The constant, if it is one.
    #[inline]
    pub fn constant(self) -> Option<Constant> {
        if let Self::Const(constant) = self { Some(constant) } else { None }
    }
}

impl From<Var> for Operand {
    fn from(var: Var) -> Self {
        Self::Var(var)
    }
}

impl<T: Into<Constant>> From<T> for Operand {
    fn from(constant: T) -> Self {
        Self::Const(constant.into())
    }
}

impl Inst {
    /// `dest = op`, or just `op`, which comes from `span`.
    pub fn new(dest: Option<Var>, op: Op<Operand>, span: Span) -> Self {
        Self { dest, op, span, is_implied: false }
    }

    /// The variable that gets the result. A call or an intrinsic may drop its result.
    #[inline]
    pub fn dest(&self) -> Option<Var> {
        self.dest
    }

    /// The operation.
    #[inline]
    pub fn op(&self) -> &Op<Operand> {
        &self.op
    }

    /// Where it comes from.
    #[inline]
    pub fn span(&self) -> Span {
        self.span
    }
}

impl Function {
    /// The variables that the arguments arrive in.
    pub fn params(&self) -> &[Var] {
        &self.params
    }

    /// All variables and temporaries.
    pub fn vars(&self) -> impl ExactSizeIterator<Item = Var> + use<> {
        self.vars.ids()
    }

    /// The name of `var`, unless it is a temporary.
    #[inline]
    pub fn name(&self, var: Var) -> Option<&Name> {
        self.vars[var].0.as_ref()
    }

    /// The type of `operand`.
    #[inline]
    pub fn ty(&self, operand: impl Into<Operand>) -> Type {
        match operand.into() {
            Operand::Var(var) => self.vars[var].1,
            Operand::Const(constant) => constant.ty(),
        }
    }

    /// The slots.
    pub fn slots(&self) -> &IdVec<SlotId, Slot> {
        &self.slots
    }

    /// The blocks, in order.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + use<> {
        self.blocks.ids()
    }

    /// The instructions of `block`, without its terminator.
    #[inline]
    pub fn insts(&self, block: Block) -> &[Inst] {
        &self.blocks[block].insts
    }

    /// How `block` ends.
    #[inline]
    pub fn terminator(&self, block: Block) -> &Terminator<Operand> {
        &self.blocks[block].terminator
    }

    /// Where the terminator of `block` comes from.
    pub fn terminator_span(&self, block: Block) -> Span {
        self.blocks[block].span
    }

    /// Adds a variable, or without a name a temporary.
    pub fn add_var(&mut self, name: Option<Name>, ty: Type) -> Var {
        self.vars.push((name, ty))
    }

    /// Adds a block after all others, which has only `terminator` so far.
    pub fn add_block(&mut self, terminator: Terminator<Operand>, span: Span) -> Block {
        self.blocks.push(BasicBlock::new(Vec::new(), terminator, span))
    }

    /// The instructions of `block`, to add to, remove from, replace or reorder.
    pub fn insts_mut(&mut self, block: Block) -> &mut Vec<Inst> {
        self.forget_variables();
        &mut self.blocks[block].insts
    }

    /// How `block` ends, to change it.
    pub fn terminator_mut(&mut self, block: Block) -> &mut Terminator<Operand> {
        self.forget_variables();
        &mut self.blocks[block].terminator
    }

    /// Whether the text of `block` stops short of its last jump, and control still gets there.
    pub(crate) fn falls_through(&self, block: Block) -> bool {
        let next = Block::new(block.index() + 1);
        self.blocks[block].last_jump == LastJump::Omitted
            && match *self.terminator(block) {
                Terminator::Jump(target) | Terminator::Branch { otherwise: target, .. } => {
                    target == next
                }
                Terminator::Return(None) => {
                    let is_all_there_is = block.index() == 0 && self.insts(block).is_empty();
                    next.index() == self.blocks.len() && !is_all_there_is
                }
                _ => false,
            }
    }

    /// Whether `block` ends in a `goto` to the next that a flat listing can do without.
    pub(crate) fn runs_into_next(&self, block: Block) -> bool {
        *self.terminator(block) == Terminator::Jump(Block::new(block.index() + 1))
            && !self.insts(block).is_empty()
            && !matches!(self.blocks[block].last_jump, LastJump::Written(_))
    }

    /// Renumbers the blocks to stand in `order`, which has every block that one of them jumps to.
    pub(crate) fn arrange(&mut self, order: &[Block]) {
        self.forget_variables();
        let mut numbers = IdVec::filled(None, self.blocks.len());
        for (number, &block) in order.iter().enumerate() {
            numbers[block] = Some(Block::new(number));
        }
        let mut old: IdVec<Block, _> =
            std::mem::take(&mut self.blocks).into_iter().map(Some).collect();
        self.blocks = order.iter().filter_map(|&block| old[block].take()).collect();
        let renumber = |target| numbers[target].expect("the order has every target");
        for block in self.blocks.values_mut() {
            block.terminator = block.terminator.retarget(renumber);
        }
    }
}

impl Graph for Function {
    type Node = Block;

    fn node_count(&self) -> usize {
        self.blocks.len()
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.terminator(block).targets()
    }
}

impl Operands for Function {
    type Operand = Operand;

    fn registers(&self) -> usize {
        self.vars.len()
    }

    fn register(&self, register: usize) -> (Option<&Name>, Option<Type>) {
        let (name, ty) = &self.vars[Var::new(register)];
        (name.as_ref(), Some(*ty))
    }

    fn parameters(&self) -> impl Iterator<Item = usize> {
        self.params.iter().map(|param| param.index())
    }

    fn frame(&self) -> &IdVec<SlotId, Slot> {
        &self.slots
    }

    fn resolve(&self, operand: Operand) -> Source {
        match operand {
            Operand::Var(var) => Source::Register(var.index()),
            Operand::Const(constant) => Source::Constant(constant),
        }
    }
}

impl Body for Function {
    fn instructions(
        &self,
        block: Block,
    ) -> impl Iterator<Item = (Option<usize>, &Op<Operand>, Span)> {
        self.insts(block).iter().map(|inst| (inst.dest.map(Id::index), &inst.op, inst.span))
    }

    fn ending(&self, block: Block) -> (&Terminator<Operand>, Span) {
        (self.terminator(block), self.terminator_span(block))
    }

    fn block_name(&self, block: Block) -> Option<&Name> {
        self.blocks[block].name.as_ref()
    }

    fn implied_exit(&self) -> Option<Block> {
        let last = self.blocks().next_back();
        last.filter(|&last| self.insts(last).is_empty() && self.falls_through(last))
    }
}
