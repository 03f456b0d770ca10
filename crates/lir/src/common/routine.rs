//! A function made ready to execute. Its operations are unchanged: only operands are renumbered,
//! so that constants too are read from the frame, and each jump knows where it lands.

use std::cell::Cell;
use std::ops::Range;

use altitude_base::{BinOp, Id, Mode, Span, Type};
use altitude_machine::Machine;
use rustc_hash::FxHashMap;

use super::{Body, Source};
use crate::{Block, Constant, Op, Terminator};

/// A copy that is made when control passes along one edge, at once with all others on that edge.
#[derive(Clone, Copy, Debug)]
pub struct EdgeCopy<V> {
    edge: (Block, Block),
    register: usize,
    value: V,
}

impl<V> EdgeCopy<V> {
    /// On the way from block `from` to block `to`, `register` gets `value`.
    pub fn new(from: Block, to: Block, register: usize, value: V) -> Self {
        Self { edge: (from, to), register, value }
    }
}

/// A position in a frame.
pub(super) type Register = u32;

#[derive(Default)]
pub(super) struct Routine {
    /// The frame that each call starts with: the constants, and all else undefined.
    pub(super) template: Vec<u64>,
    pub(super) types: Vec<Type>,
    pub(super) params: Vec<Register>,
    /// The register for the address of each slot that is used, and the slot's size.
    pub(super) slots: Vec<(Register, u64)>,
    pub(super) code: Vec<Step>,
    pub(super) spans: Vec<Span>,
    pub(super) edges: Vec<Edge>,
    /// The destination and source of the copies on all edges.
    pub(super) copies: Vec<(Register, Register)>,
}

pub(super) enum Step {
    /// An operation, the register for its result, and the type of its first operand.
    Op(Op<Register>, Register, Type),
    /// An operation that takes or gives a vector, and the register for its result.
    Vector(Op<Register>, Register),
    /// Arithmetic that traps if it overflows: its operands, and the register for its result.
    Watched(BinOp, [Register; 2], Register),
    /// A terminator whose targets are positions in `edges`, and the type of its first operand.
    End(Terminator<Register, u32>, Type),
}

pub(super) struct Edge {
    /// The steps of the block that it leads to.
    pub(super) steps: Range<u32>,
    pub(super) copies: Range<u32>,
    to: Block,
    times_taken: Cell<u64>,
}

impl Edge {
    fn new(to: Block, steps: &[Range<u32>], copies: Range<u32>) -> Self {
        Self { steps: steps[to.index()].clone(), copies, to, times_taken: Cell::new(0) }
    }

    /// Counts one passage, and gives the number of steps that it leads to.
    #[inline(always)]
    pub(super) fn take(&self) -> u64 {
        self.times_taken.set(self.times_taken.get() + 1);
        self.steps.len() as u64
    }
}

impl Routine {
    /// The position in `edges` of the way into the function.
    pub(super) const ENTRY: u32 = 0;

    /// `body`, which must have been verified, with `copies` on its edges.
    pub(super) fn new<B: Body>(
        body: &B,
        copies: Vec<EdgeCopy<B::Operand>>,
        machine: &Machine<'_>,
    ) -> Self {
        let blocks = || (0..body.node_count()).map(Block::new);
        let mut start = 0;
        let steps: Vec<_> = (blocks().map(|block| body.instructions(block).count() as u32 + 1))
            .map(|length| {
                start += length;
                start - length..start
            })
            .collect();

        let mut frame =
            Frame { body, machine, numbers: FxHashMap::default(), routine: Self::default() };
        // Results that nothing reads all go to the first register.
        frame.push(Type::I64, 0);
        frame.routine.params =
            body.parameters().map(|param| frame.number(Source::Register(param))).collect();

        let mut on_edge = FxHashMap::<_, Vec<_>>::default();
        for EdgeCopy { edge, register, value } in copies {
            let (dest, source) = (frame.number(Source::Register(register)), frame.operand(value));
            let words = 0..frame.type_of(Some(dest)).size().div_ceil(8);
            on_edge.entry(edge).or_default().extend(words.map(|at| (dest + at, source + at)));
        }

        let mut edges = vec![Edge::new(Block::new(0), &steps, 0..0)];
        let (mut copies, mut positions) = (Vec::new(), FxHashMap::default());
        for block in blocks() {
            for (dest, op, span) in body.instructions(block) {
                let op = op.map(|operand| frame.operand(operand));
                let dest = dest.map_or(0, |dest| frame.number(Source::Register(dest)));
                let is_vector = |register| frame.type_of(Some(register)).is_vector();
                let (mut first, mut has_vector) = (None, is_vector(dest));
                op.for_each_operand(|operand| {
                    first.get_or_insert(operand);
                    has_vector |= is_vector(operand);
                });
                let step = match op {
                    _ if has_vector => Step::Vector(op, dest),
                    Op::Binary(op, Mode::NoOverflow, a, b) if machine.traps_on_overflow() => {
                        Step::Watched(op, [a, b], dest)
                    }
                    _ => Step::Op(op, dest, frame.type_of(first)),
                };
                frame.routine.push(step, span);
            }
            let (terminator, span) = body.ending(block);
            let edge = |to: Block| {
                *positions.entry((block, to)).or_insert_with(|| {
                    let first = copies.len() as u32;
                    copies.extend(on_edge.remove(&(block, to)).unwrap_or_default());
                    edges.push(Edge::new(to, &steps, first..copies.len() as u32));
                    edges.len() as u32 - 1
                })
            };
            let terminator = terminator.map(|operand| frame.operand(operand), edge);
            let ty = frame.type_of(terminator.operands().next());
            frame.routine.push(Step::End(terminator, ty), span);
        }
        Self { edges, copies, ..frame.routine }
    }

    /// How often each of its `blocks` has been entered.
    pub(super) fn block_counts(&self, blocks: usize) -> Vec<u64> {
        let mut counts = vec![0; blocks];
        self.edges.iter().for_each(|edge| counts[edge.to.index()] += edge.times_taken.get());
        counts
    }

    fn push(&mut self, step: Step, span: Span) {
        self.code.push(step);
        self.spans.push(span);
    }
}

/// Gives out registers as operands are met, so that a frame has none that is unused.
struct Frame<'a, 'm, B> {
    body: &'a B,
    machine: &'a Machine<'m>,
    numbers: FxHashMap<Source, Register>,
    routine: Routine,
}

impl<B: Body> Frame<'_, '_, B> {
    fn operand(&mut self, operand: B::Operand) -> Register {
        self.number(self.body.resolve(operand))
    }

    fn number(&mut self, source: Source) -> Register {
        if let Some(&register) = self.numbers.get(&source) {
            return register;
        }
        let register = match source {
            Source::Register(own) => self.undefined(self.body.register(own).1.expect("verified")),
            Source::Constant(Constant::Scalar(value)) => self.push(value.ty(), value.word()),
            Source::Constant(Constant::Undef(ty)) => self.undefined(ty),
            Source::Constant(Constant::Symbol(symbol)) => {
                self.push(Type::Ptr, self.machine.address(symbol))
            }
            Source::Constant(Constant::Slot(slot)) => {
                let register = self.push(Type::Ptr, 0);
                self.routine.slots.push((register, self.body.frame()[slot].size()));
                register
            }
        };
        self.numbers.insert(source, register);
        register
    }

    fn undefined(&mut self, ty: Type) -> Register {
        self.push(ty, self.machine.undefined(ty))
    }

    fn push(&mut self, ty: Type, word: u64) -> Register {
        let register = self.routine.template.len();
        let end = register + ty.size().div_ceil(8) as usize;
        self.routine.types.resize(end, ty);
        self.routine.template.resize(end, word);
        register as Register
    }

    fn type_of(&self, register: Option<Register>) -> Type {
        self.routine.types[register.unwrap_or(0) as usize]
    }
}
