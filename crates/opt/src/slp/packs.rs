//! The tree of packs that grows from a seed. A *pack* is one scalar value for each lane of a vector.

use altitude_base::target::{Cost, Operation, TargetDescription};
use altitude_base::{BinOp, Conversion, IdVec, Mode, Type, UnOp};
use altitude_ssa::{Block, Function, Op, Value};
use rustc_hash::FxHashMap;

use super::VECTOR_BITS;
use super::memory::Memory;
use crate::support::{insert_before, op};

const DEEPEST: usize = 8;
const MOST_PACKS: usize = 48;

/// How the vector of a pack is made. An operand is the position of another pack.
#[derive(Clone, Copy)]
enum Source {
    /// All lanes are one value.
    Splat,
    /// The lanes have nothing in common, and are put in one by one.
    Gather,
    /// They are adjacent in memory, and are loaded in the place of the last of their loads.
    Load(Value),
    Unary(UnOp, usize),
    Binary(BinOp, usize, usize),
}

/// Packs, each after its operands. The last is the one that is stored.
pub(super) struct Tree {
    ty: Type,
    packs: Vec<(Vec<Value>, Source)>,
}

impl Tree {
    pub(super) fn grow(
        function: &Function,
        target: &TargetDescription,
        memory: &Memory<'_>,
        seed: &[Value],
    ) -> Self {
        let stored = |&store: &Value| match *op(function, store) {
            Op::Store(_, _, value) => value,
            _ => unreachable!("a seed is of stores"),
        };
        let lanes: Vec<_> = seed.iter().map(stored).collect();
        let ty = function.type_of(lanes[0]).vector_of(VECTOR_BITS).expect("the lanes are numbers");
        let mut grower = Grower { function, target, memory, tree: Self { ty, packs: Vec::new() } };
        grower.pack(lanes, 0);
        grower.tree
    }

    /// Whether it has fewer instructions than those that would die with the stores of `seed`.
    pub(super) fn pays(
        &self,
        function: &Function,
        uses: &IdVec<Value, u32>,
        seed: &[Value],
    ) -> bool {
        let (mut cost, mut saved) = (1, seed.len());
        let mut lost_uses = FxHashMap::<Value, u32>::default();
        let lose_operands = |inst, lost_uses: &mut FxHashMap<_, _>| {
            function.for_each_operand(inst, |operand| *lost_uses.entry(operand).or_insert(0) += 1)
        };
        seed.iter().for_each(|&store| lose_operands(store, &mut lost_uses));
        for (lanes, source) in self.packs.iter().rev() {
            cost += match source {
                Source::Splat => 1 + usize::from(!self.ty.lane().is_float()),
                Source::Gather => 2 * lanes.len() - 1,
                Source::Load(_) | Source::Unary(..) | Source::Binary(..) => 1,
            };
            if matches!(source, Source::Splat | Source::Gather) {
                // These scalars have gained a user.
                lanes.iter().for_each(|lane| _ = lost_uses.remove(lane));
                continue;
            }
            for lane in lanes {
                if lost_uses.get(lane) == Some(&uses[*lane]) {
                    lost_uses.remove(lane);
                    lose_operands(*lane, &mut lost_uses);
                    saved += 1;
                }
            }
        }
        cost < saved
    }

    /// Computes the vector just before `store`, in `block`.
    pub(super) fn emit(&self, function: &mut Function, block: Block, store: Value) -> Value {
        let mut vectors = Vec::new();
        for (lanes, source) in &self.packs {
            let place = if let Source::Load(last) = *source { last } else { store };
            let vector = match *source {
                Source::Splat => Op::Convert(Conversion::Splat, self.ty, lanes[0]),
                Source::Gather => self.gather(function, block, store, lanes),
                Source::Load(_) => match *op(function, lanes[0]) {
                    Op::Load(_, access, at) => Op::Load(self.ty, access, at),
                    _ => unreachable!("the lanes are loads"),
                },
                Source::Unary(operator, a) => Op::Unary(operator, vectors[a]),
                Source::Binary(operator, a, b) => Op::binary(operator, vectors[a], vectors[b]),
            };
            let vector = function.add_inst(vector, function.span(place));
            insert_before(function, block, place, vector);
            vectors.push(vector);
        }
        *vectors.last().expect("the stored values are a pack")
    }

    /// An operation whose first lanes are `lanes`: the even ones, interleaved with the odd ones.
    fn gather(
        &self,
        function: &mut Function,
        block: Block,
        store: Value,
        lanes: &[Value],
    ) -> Op<Value> {
        if let [only] = *lanes {
            return Op::Convert(Conversion::First, self.ty, only);
        }
        let [even, odd] = [0, 1].map(|first| {
            let half: Vec<_> = lanes.iter().skip(first).step_by(2).copied().collect();
            let half = self.gather(function, block, store, &half);
            let half = function.add_inst(half, function.span(store));
            insert_before(function, block, store, half);
            half
        });
        Op::binary(BinOp::InterleaveLow, even, odd)
    }
}

struct Grower<'a> {
    function: &'a Function,
    target: &'a TargetDescription,
    memory: &'a Memory<'a>,
    tree: Tree,
}

impl Grower<'_> {
    /// The position of the pack of `lanes`, which is added if it is new.
    fn pack(&mut self, lanes: Vec<Value>, depth: usize) -> usize {
        if let Some(known) = self.tree.packs.iter().position(|(other, _)| *other == lanes) {
            return known;
        }
        let may_grow = depth < DEEPEST && self.tree.packs.len() < MOST_PACKS;
        let source = if lanes.iter().all(|&lane| lane == lanes[0]) {
            Source::Splat
        } else if may_grow && lanes.iter().all(|&lane| self.memory.is_in_block(lane)) {
            self.isomorphic(&lanes, depth + 1).unwrap_or(Source::Gather)
        } else {
            Source::Gather
        };
        self.tree.packs.push((lanes, source));
        self.tree.packs.len() - 1
    }

    /// The one vector instruction that does the work of `lanes`, if the target has it.
    fn isomorphic(&mut self, lanes: &[Value], depth: usize) -> Option<Source> {
        let (function, ty) = (self.function, self.tree.ty);
        let has = |operation| self.target.cost(operation, ty) != Cost::Emulated;
        let mut ops = lanes.iter().map(|&lane| op(function, lane));
        match *op(function, lanes[0]) {
            Op::Load(..) if ops.all(|other| matches!(other, Op::Load(..))) => {
                self.memory.join_loads(function, lanes).map(Source::Load)
            }
            Op::Unary(
                operator @ (UnOp::Neg | UnOp::Not | UnOp::Absolute | UnOp::SquareRoot),
                _,
            ) if operator.accepts(ty) && has(Operation::Unary(operator)) => {
                let operand = |other: &Op<Value>| match *other {
                    Op::Unary(same, a) if same == operator => Some(a),
                    _ => None,
                };
                Some(Source::Unary(
                    operator,
                    self.pack(ops.map(operand).collect::<Option<_>>()?, depth),
                ))
            }
            Op::Binary(operator, ..)
                if operator.accepts(Mode::Plain, ty) && has(Operation::Binary(operator)) =>
            {
                let operands = |other: &Op<Value>| match *other {
                    Op::Binary(same, _, a, b) if same == operator => Some((a, b)),
                    _ => None,
                };
                let (left, right): (Vec<_>, Vec<_>) = ops.map(operands).collect::<Option<_>>()?;
                let shifts_by_lane =
                    operator.shifts() && right.iter().any(|&count| count != right[0]);
                if shifts_by_lane && !has(Operation::ShiftByLane) {
                    return None;
                }
                Some(Source::Binary(operator, self.pack(left, depth), self.pack(right, depth)))
            }
            _ => None,
        }
    }
}
