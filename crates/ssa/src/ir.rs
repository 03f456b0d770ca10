//! A function in SSA form, and what can be asked of it.

use std::sync::{Arc, OnceLock};

use altitude_base::graph::{Dominators, FlowGraph, Graph, LoopForest};
use altitude_base::{
    Declarations, FuncId, Id, IdVec, Intrinsic, Name, Scalar, Span, Symbol, Type, define_id,
};
use altitude_lir::common::{Body, Operands, Source};
use rustc_hash::FxHashMap;

use crate::debug::{Point, Table};
use crate::{Block, Constant, Op, Slot, SlotId, Terminator, User};

/// A module in SSA form.
pub type Module = altitude_base::Module<Function>;

define_id! {
    /// A parameter, constant, phi or instruction of a function. An instruction and its result are
    /// one thing, so a store is a value too, though one without a type.
    pub struct Value = "v";
}

/// What defines a [`Value`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Def {
    /// The caller.
    Param,
    /// Nothing: it is in no block. Each constant has one value in a function.
    Const(Constant),
    /// One operand for each predecessor of its block. All phis of a block read theirs at once.
    Phi(Vec<(Block, Value)>),
    /// An instruction.
    Op(Op<Value>),
}

/// Blocks of phis and instructions, in which each definition dominates its uses.
///
/// The first block is the entry, and has no predecessor. A phi or instruction that is in no block
/// is dead. Looking up another function's value or block panics, as indexing does.
#[derive(Clone, Debug)]
pub struct Function {
    pub(crate) params: Vec<Value>,
    pub(crate) defs: IdVec<Value, Def>,
    pub(crate) types: IdVec<Value, Option<Type>>,
    pub(crate) names: IdVec<Value, Option<Name>>,
    pub(crate) spans: IdVec<Value, Span>,
    pub(crate) constants: FxHashMap<Constant, Value>,
    pub(crate) slots: IdVec<SlotId, Slot>,
    pub(crate) blocks: IdVec<Block, BasicBlock>,
    pub(crate) analyses: Analyses,
    /// Rises with each edit, or whenever one is made possible.
    pub(crate) revision: u64,
    /// In a function [as written](crate::working::as_written), what each block that returns has
    /// printed by then, and under which name.
    pub(crate) outputs: Vec<(Block, Name, Value)>,
    /// What a debugger is told, if the function's source has been described.
    pub(crate) debug: Option<Box<Table>>,
}

#[derive(Clone, Debug)]
pub(crate) struct BasicBlock {
    pub(crate) phis: Vec<Value>,
    pub(crate) insts: Vec<Value>,
    pub(crate) terminator: Terminator<Value>,
    pub(crate) span: Span,
    /// That of the terminator.
    pub(crate) point: Option<Point>,
    /// The label or the statement number that the program gives it.
    pub(crate) name: Option<Name>,
}

/// Worked out when first asked for, and dropped by whatever changes an edge.
#[derive(Clone, Debug, Default)]
pub(crate) struct Analyses {
    graph: OnceLock<Arc<FlowGraph<Block>>>,
    dominators: OnceLock<Arc<Dominators<Block>>>,
    loops: OnceLock<Arc<LoopForest<Block>>>,
}

impl Function {
    /// The parameters.
    pub fn params(&self) -> &[Value] {
        &self.params
    }

    /// The slots.
    pub fn slots(&self) -> &IdVec<SlotId, Slot> {
        &self.slots
    }

    /// How many values there are, dead ones included: the size of a table with one entry each.
    pub fn value_count(&self) -> usize {
        self.defs.len()
    }

    /// What defines `value`.
    #[inline]
    pub fn def(&self, value: Value) -> &Def {
        &self.defs[value]
    }

    /// The operation, if `value` is an instruction.
    #[inline]
    pub fn op(&self, value: Value) -> Option<&Op<Value>> {
        if let Def::Op(op) = self.def(value) { Some(op) } else { None }
    }

    /// The constant, if `value` is one.
    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<Constant> {
        if let Def::Const(constant) = *self.def(value) { Some(constant) } else { None }
    }

    /// Each constant that it has a value for, whether that is still used or not, in no order.
    #[doc(hidden)]
    pub fn constants(&self) -> impl Iterator<Item = (Constant, Value)> {
        self.constants.iter().map(|(&constant, &value)| (constant, value))
    }

    /// The number or bool, if `value` is such a constant.
    #[inline]
    pub fn as_scalar(&self, value: Value) -> Option<Scalar> {
        self.as_constant(value)?.scalar()
    }

    /// Each predecessor with its operand, if `value` is a phi.
    #[inline]
    pub fn incoming(&self, value: Value) -> &[(Block, Value)] {
        if let Def::Phi(incoming) = self.def(value) { incoming } else { &[] }
    }

    /// What `phi` is when control comes from `from`, which must be a predecessor of its block.
    pub fn operand_from(&self, phi: Value, from: Block) -> Value {
        let found = self.incoming(phi).iter().rfind(|&&(source, _)| source == from);
        found.expect("a phi has an operand for each predecessor").1
    }

    /// Visits every operand in the function, with its user and the block where it is read. For a
    /// phi, that is the predecessor that the operand comes from.
    pub fn for_each_use(&self, mut visit: impl FnMut(Value, User, Block)) {
        for block in self.blocks() {
            for &phi in self.phis(block) {
                for &(from, operand) in self.incoming(phi) {
                    visit(operand, User::Value(phi), from);
                }
            }
            for &inst in self.insts(block) {
                self.for_each_operand(inst, |operand| visit(operand, User::Value(inst), block));
            }
            for operand in self.terminator(block).operands() {
                visit(operand, User::Terminator(block), block);
            }
        }
    }

    /// Visits the operands of a phi or an instruction.
    #[inline]
    pub fn for_each_operand(&self, value: Value, visit: impl FnMut(Value)) {
        match self.def(value) {
            Def::Op(op) => op.for_each_operand(visit),
            Def::Phi(incoming) => incoming.iter().map(|&(_, operand)| operand).for_each(visit),
            Def::Param | Def::Const(_) => {}
        }
    }

    /// The type of `value`, unless it is an instruction without a result.
    #[inline]
    pub fn ty(&self, value: Value) -> Option<Type> {
        self.types[value]
    }

    /// The type of `value`, which must have one, as every operand does.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.types[value].expect("an operand has a type")
    }

    /// The variable of the program that `value` is a version of.
    pub fn name(&self, value: Value) -> Option<&Name> {
        self.names[value].as_ref()
    }

    /// Where `value` comes from.
    #[inline]
    pub fn span(&self, value: Value) -> Span {
        self.spans[value]
    }

    /// A number that stays the same only as long as the function does.
    #[doc(hidden)]
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The block where control enters.
    pub fn entry(&self) -> Block {
        Block::new(0)
    }

    /// The blocks, in order.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + use<> {
        self.blocks.ids()
    }

    /// The phis of `block`.
    #[inline]
    pub fn phis(&self, block: Block) -> &[Value] {
        &self.blocks[block].phis
    }

    /// The instructions of `block`, without its phis and its terminator.
    #[inline]
    pub fn insts(&self, block: Block) -> &[Value] {
        &self.blocks[block].insts
    }

    /// The phis of `block`, then its instructions.
    #[inline]
    pub fn values(&self, block: Block) -> impl Iterator<Item = Value> + Clone {
        self.phis(block).iter().chain(self.insts(block)).copied()
    }

    /// How `block` ends.
    #[inline]
    pub fn terminator(&self, block: Block) -> &Terminator<Value> {
        &self.blocks[block].terminator
    }

    /// Where the terminator of `block` comes from.
    pub fn terminator_span(&self, block: Block) -> Span {
        self.blocks[block].span
    }

    /// The block that each value is defined in. Parameters and constants count to the entry, and
    /// dead values to none.
    pub fn definitions(&self) -> IdVec<Value, Option<Block>> {
        let ambient = |def: &Def| matches!(def, Def::Param | Def::Const(_)).then(|| self.entry());
        let mut homes: IdVec<_, _> = self.defs.values().map(ambient).collect();
        for block in self.blocks() {
            self.values(block).for_each(|value| homes[value] = Some(block));
        }
        homes
    }

    /// The function that `op` calls by name, if it is such a call.
    pub fn callee(&self, op: &Op<Value>) -> Option<FuncId> {
        let Op::Call(call) = op else { return None };
        let Constant::Symbol(Symbol::Function(id)) = self.as_constant(call.callee())? else {
            return None;
        };
        Some(id)
    }

    /// Whether `inst` is a call that may return more than once, as one of `setjmp` does.
    pub fn returns_twice(&self, inst: Value, declarations: &Declarations) -> bool {
        let Some(op @ Op::Call(call)) = self.op(inst) else { return false };
        declarations.returns_twice(call.signature(), self.callee(op))
    }

    /// Whether some call in it [returns twice](Self::returns_twice). Control can then go from any
    /// later call back to that one, along an edge that the [`graph`](Self::graph) does not have.
    pub fn is_reentered(&self, declarations: &Declarations) -> bool {
        let mut insts = self.blocks().flat_map(|block| self.insts(block));
        insts.any(|&inst| self.returns_twice(inst, declarations))
    }

    /// The tail call that `block` ends in, if it does.
    pub fn tail_call(&self, block: Block) -> Option<Value> {
        self.insts(block)
            .last()
            .copied()
            .filter(|&last| self.op(last).is_some_and(Op::is_tail_call))
    }

    /// Whether `block` performs the intrinsic `wanted`.
    pub fn performs(&self, block: Block, wanted: &Intrinsic) -> bool {
        let is_wanted =
            |&inst| matches!(self.op(inst), Some(Op::Intrinsic(what, _)) if **what == *wanted);
        self.insts(block).iter().any(is_wanted)
    }

    /// Whether control seldom comes to `block`: it says so, or it ends the program.
    pub fn is_cold(&self, block: Block) -> bool {
        matches!(self.terminator(block), Terminator::Trap(_))
            || self.performs(block, &Intrinsic::Unlikely)
    }

    /// The edges as they are now. The snapshot stays usable while the function is changed.
    pub fn graph(&self) -> Arc<FlowGraph<Block>> {
        self.analyses.graph.get_or_init(|| FlowGraph::new(self).into()).clone()
    }

    /// The dominator tree as it is now. The snapshot stays usable while the function is changed.
    pub fn dominators(&self) -> Arc<Dominators<Block>> {
        self.analyses.dominators.get_or_init(|| Dominators::new(&self.graph()).into()).clone()
    }

    /// The loops as they are now. The snapshot stays usable while the function is changed.
    pub fn loops(&self) -> Arc<LoopForest<Block>> {
        let find = || LoopForest::new(&self.graph(), &self.dominators()).into();
        self.analyses.loops.get_or_init(find).clone()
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
    type Operand = Value;

    fn registers(&self) -> usize {
        self.value_count()
    }

    fn register(&self, register: usize) -> (Option<&Name>, Option<Type>) {
        (self.name(Value::new(register)), self.ty(Value::new(register)))
    }

    fn parameters(&self) -> impl Iterator<Item = usize> {
        self.params.iter().map(|param| param.index())
    }

    fn frame(&self) -> &IdVec<SlotId, Slot> {
        &self.slots
    }

    fn resolve(&self, value: Value) -> Source {
        match self.defs.get(value) {
            Some(&Def::Const(constant)) => Source::Constant(constant),
            _ => Source::Register(value.index()),
        }
    }
}

impl Body for Function {
    fn instructions(
        &self,
        block: Block,
    ) -> impl Iterator<Item = (Option<usize>, &Op<Value>, Span)> {
        self.insts(block).iter().filter_map(|&value| {
            Some((self.ty(value).map(|_| value.index()), self.op(value)?, self.span(value)))
        })
    }

    fn ending(&self, block: Block) -> (&Terminator<Value>, Span) {
        (self.terminator(block), self.terminator_span(block))
    }

    fn block_name(&self, block: Block) -> Option<&Name> {
        self.blocks[block].name.as_ref()
    }
}
