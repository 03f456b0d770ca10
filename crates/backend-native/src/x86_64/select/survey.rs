//! What selection needs to know of a function before it starts.

use altitude_base::{BitSet, IdVec};
use altitude_ssa::{Block, Function, Op, Value};
use rustc_hash::FxHashMap;

/// A larger loop has no registers to spare for constants.
const MOST_BLOCKS_IN_TIGHT_LOOP: usize = 24;

/// An *epoch* is a stretch of a block in which nothing writes memory. Within one, a load can be
/// moved down to its user.
pub(super) struct Survey {
    uses: IdVec<Value, u32>,
    homes: IdVec<Value, Option<Block>>,
    /// The values that an instruction of their own block uses.
    used_at_home: BitSet<Value>,
    epochs: IdVec<Value, u32>,
    blocks: IdVec<Block, Traits>,
    /// For each edge, the phis of its target with the operands that they take along it.
    edges: FxHashMap<(Block, Block), Vec<(Value, Value)>>,
}

#[derive(Clone, Copy, Default)]
struct Traits {
    last_epoch: u32,
    makes_calls: bool,
    preheader: Option<Block>,
}

impl Survey {
    pub(super) fn of(body: &Function, looks_for_loops: bool) -> Self {
        let mut survey = Self {
            uses: IdVec::filled(0, body.value_count()),
            homes: body.definitions(),
            used_at_home: BitSet::new(body.value_count()),
            epochs: IdVec::filled(0, body.value_count()),
            blocks: IdVec::new(),
            edges: FxHashMap::default(),
        };
        let mut epoch = 0;
        for block in body.blocks() {
            let mut count = |operand| survey.uses[operand] += 1;
            body.values(block).for_each(|value| body.for_each_operand(value, &mut count));
            body.terminator(block).operands().for_each(&mut count);
            for &phi in body.phis(block) {
                for &(from, operand) in body.incoming(phi) {
                    survey.edges.entry((from, block)).or_default().push((phi, operand));
                }
            }
            let mut traits = Traits::default();
            epoch += 1;
            for &inst in body.insts(block) {
                let op = body.op(inst).expect("a block's instructions are operations");
                op.for_each_operand(|operand| {
                    if survey.homes[operand] == Some(block) {
                        survey.used_at_home.insert(operand);
                    }
                });
                survey.epochs[inst] = epoch;
                epoch += u32::from(op.has_effect() || matches!(op, Op::Call(_)));
                traits.makes_calls |= matches!(op, Op::Call(_));
            }
            survey.blocks.push(Traits { last_epoch: epoch, ..traits });
        }
        if looks_for_loops {
            survey.find_tight_loops(body);
        }
        survey
    }

    fn find_tight_loops(&mut self, body: &Function) {
        let graph = body.graph();
        if !graph
            .nodes()
            .any(|from| graph.successors(from).iter().any(|&to| graph.retreats(from, to)))
        {
            return;
        }
        let (forest, dominators) = (body.loops(), body.dominators());
        for id in forest.loops() {
            let own = forest.own_nodes(id);
            let is_innermost = forest.nodes(id).nth(own.len()).is_none();
            let is_small = own.len() <= MOST_BLOCKS_IN_TIGHT_LOOP;
            if is_innermost && is_small && !own.iter().any(|&block| self.blocks[block].makes_calls)
            {
                let preheader = dominators.immediate(forest.header(id));
                own.iter().for_each(|&block| self.blocks[block].preheader = preheader);
            }
        }
    }

    pub(super) fn has_one_use(&self, value: Value) -> bool {
        self.uses[value] == 1
    }

    pub(super) fn is_used_at_home(&self, value: Value) -> bool {
        self.used_at_home.contains(value)
    }

    pub(super) fn is_in(&self, value: Value, block: Block) -> bool {
        self.homes[value] == Some(block)
    }

    /// The epoch in which `inst` starts.
    pub(super) fn epoch(&self, inst: Value) -> u32 {
        self.epochs[inst]
    }

    pub(super) fn last_epoch(&self, block: Block) -> u32 {
        self.blocks[block].last_epoch
    }

    /// The block before the loop that `block` is in, if that loop is small and makes no calls.
    pub(super) fn before_tight_loop(&self, block: Block) -> Option<Block> {
        self.blocks[block].preheader
    }

    pub(super) fn phi_operands(&self, from: Block, to: Block) -> &[(Value, Value)] {
        self.edges.get(&(from, to)).map_or(&[], Vec::as_slice)
    }
}
