//! Sparse conditional constant propagation (Wegman and Zadeck, 1991).
//!
//! Every value is taken to be constant, and every edge never taken, until shown otherwise. That
//! finds the constants which go round a loop, and which folding an instruction at a time cannot.

use altitude_base::graph::Lists;
use altitude_base::{BitSet, Id, IdVec};
use altitude_ssa::{Block, Constant, Def, Function, Replacements, Terminator, User, Uses, Value};
use rustc_hash::FxHashSet;

use crate::Context;
use crate::support::algebra::{decide, fold};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lattice {
    Unseen,
    Constant(Constant),
    Varying,
}

/// Replaces the values that are constant, and removes the blocks that are never reached.
pub fn propagate_constants(function: &mut Function, context: &Context<'_>) {
    let Solver { values, reached, .. } = Solver::solve(function);
    let mut replacements = Replacements::new();
    for block in function.blocks().filter(|&block| reached.contains(block)) {
        for value in Vec::from_iter(function.values(block)) {
            if let Lattice::Constant(constant) = values[value] {
                replacements.insert(value, function.constant(constant));
            }
        }
        if let Some(target) = decide(function.terminator(block), |value| scalar(values[value])) {
            if *function.terminator(block) != Terminator::Jump(target) {
                context.remark(
                    function.terminator_span(block),
                    "removed a test that always goes the same way",
                );
            }
            function.set_terminator(
                block,
                Terminator::Jump(target),
                function.terminator_span(block),
            );
        }
    }
    function.prune();
    function.replace(replacements);
}

fn scalar(value: Lattice) -> Option<altitude_base::Scalar> {
    if let Lattice::Constant(constant) = value { constant.scalar() } else { None }
}

struct Solver<'f> {
    function: &'f Function,
    values: IdVec<Value, Lattice>,
    reached: BitSet<Block>,
    taken: FxHashSet<(Block, Block)>,
    changed: Vec<Value>,
    edges: Vec<(Block, Block)>,
}

/// An operand of a phi: the edge, the phi, and the value. A phi meets its operands one at a time,
/// so that one with many is not evaluated again for each.
type Operand = ((Block, Block), Value, Value);

impl<'f> Solver<'f> {
    fn solve(function: &'f Function) -> Self {
        let start = |value| match *function.def(Value::new(value)) {
            Def::Const(Constant::Undef(_)) | Def::Param => Lattice::Varying,
            Def::Const(constant) => Lattice::Constant(constant),
            Def::Phi(_) | Def::Op(_) => Lattice::Unseen,
        };
        let (values, reached) = (
            (0..function.value_count()).map(start).collect(),
            BitSet::new(function.blocks().len()),
        );
        let mut solver = Self {
            function,
            values,
            reached,
            taken: FxHashSet::default(),
            changed: Vec::new(),
            edges: Vec::new(),
        };

        let mut operands = Vec::<Operand>::new();
        for block in function.blocks() {
            for &phi in function.phis(block) {
                operands.extend(
                    function.incoming(phi).iter().map(|&(from, value)| ((from, block), phi, value)),
                );
            }
        }
        let by_source = Lists::group(
            function.blocks().len(),
            operands.iter().map(|&operand| (operand.0.0, operand)),
        );
        let by_value = Lists::group(
            function.value_count(),
            operands.iter().map(|&operand| (operand.2, operand)),
        );
        let (uses, homes) = (Uses::new(function), function.definitions());

        solver.reach(function.entry());
        loop {
            if let Some(value) = solver.changed.pop() {
                by_value[value].iter().for_each(|&operand| solver.meet(operand));
                for &user in uses.of(value) {
                    match user {
                        User::Value(inst)
                            if homes[inst].is_some_and(|home| solver.reached.contains(home)) =>
                        {
                            solver.evaluate(inst)
                        }
                        User::Terminator(block) if solver.reached.contains(block) => {
                            solver.branch(block)
                        }
                        _ => {}
                    }
                }
            } else if let Some((from, to)) = solver.edges.pop() {
                let later =
                    &by_source[from][by_source[from].partition_point(|operand| operand.0.1 < to)..];
                later
                    .iter()
                    .take_while(|operand| operand.0.1 == to)
                    .for_each(|&operand| solver.meet(operand));
                solver.reach(to);
            } else {
                return solver;
            }
        }
    }

    fn reach(&mut self, block: Block) {
        if self.reached.insert(block) {
            self.function.insts(block).iter().for_each(|&inst| self.evaluate(inst));
            self.branch(block);
        }
    }

    fn lower(&mut self, value: Value, other: Lattice) {
        let met = match (self.values[value], other) {
            (known, Lattice::Unseen) | (Lattice::Unseen, known) => known,
            (a, b) if a == b => a,
            _ => Lattice::Varying,
        };
        if std::mem::replace(&mut self.values[value], met) != met {
            self.changed.push(value);
        }
    }

    fn meet(&mut self, (edge, phi, value): Operand) {
        if self.taken.contains(&edge) {
            self.lower(phi, self.values[value]);
        }
    }

    /// The operands of what is reached have been seen, since their definitions dominate it.
    fn evaluate(&mut self, inst: Value) {
        if let Some(op) = self.function.op(inst).filter(|_| self.values[inst] != Lattice::Varying) {
            let folded = fold(op, |operand| scalar(self.values[operand]));
            self.lower(
                inst,
                folded.map_or(Lattice::Varying, |constant| Lattice::Constant(constant.into())),
            );
        }
    }

    fn branch(&mut self, block: Block) {
        let terminator = self.function.terminator(block);
        let only = decide(terminator, |operand| scalar(self.values[operand]));
        let edges = terminator
            .targets()
            .filter(|&target| only.is_none_or(|only| only == target))
            .map(|target| (block, target));
        self.edges.extend(edges.filter(|&edge| self.taken.insert(edge)));
    }
}
