//! Loops in the shape that the loop passes need, and their induction variables.

use std::sync::Arc;

use altitude_base::graph::{Dominators, FlowGraph, Loop, LoopForest};
use altitude_base::{BinOp, IdVec, Scalar};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Variables;
use crate::{Block, Function, Op, Replacements, Terminator, Value};

/// The loops of a function, each with a preheader: a block that only jumps to the header, and is
/// the only way in.
///
/// It is a snapshot: it stays usable while the function is changed, and knows of no later block.
#[derive(Clone, Debug)]
pub struct Loops {
    graph: Arc<FlowGraph<Block>>,
    dominators: Arc<Dominators<Block>>,
    forest: Arc<LoopForest<Block>>,
    homes: IdVec<Value, Option<Block>>,
}

/// A basic induction variable: a phi of a loop's header, to which each iteration adds a constant.
#[derive(Clone, Copy, Debug)]
pub struct InductionVariable {
    phi: Value,
    start: Value,
    next: Value,
    step: Scalar,
}

impl InductionVariable {
    /// Its value in the current iteration.
    pub fn phi(&self) -> Value {
        self.phi
    }

    /// Its value in the first iteration.
    pub fn start(&self) -> Value {
        self.start
    }

    /// Its value in the next iteration: the instruction `phi + step`.
    pub fn next(&self) -> Value {
        self.next
    }

    /// The integer that is added.
    pub fn step(&self) -> Scalar {
        self.step
    }
}

impl Loops {
    /// Removes unreachable blocks and adds the missing preheaders. There is nothing to return if
    /// the function has no cycle.
    pub fn prepare(function: &mut Function) -> Option<Self> {
        function.prune();
        let graph = function.graph();
        let jumps_back = |from| graph.successors(from).iter().any(|&to| graph.retreats(from, to));
        if !graph.nodes().any(jumps_back) {
            return None;
        }
        let forest = function.loops();
        for id in forest.loops() {
            let mut outside = graph.predecessors(forest.header(id)).to_vec();
            outside.retain(|&from| !forest.contains(id, from));
            let only_jumps = |block| matches!(function.terminator(block), Terminator::Jump(_));
            if !matches!(outside[..], [only] if only_jumps(only)) {
                split_edges(function, &outside, forest.header(id));
            }
        }
        let (graph, dominators) = (function.graph(), function.dominators());
        Some(Self { graph, dominators, forest: function.loops(), homes: function.definitions() })
    }

    /// The loops with their headers, latches and blocks.
    pub fn forest(&self) -> &LoopForest<Block> {
        &self.forest
    }

    /// The edges, as they were when the snapshot was taken.
    #[doc(hidden)]
    pub fn graph(&self) -> &FlowGraph<Block> {
        &self.graph
    }

    /// The dominator tree, likewise.
    #[doc(hidden)]
    pub fn dominators(&self) -> &Dominators<Block> {
        &self.dominators
    }

    /// The block of `value`, if it is a phi or an instruction that the snapshot knows of.
    #[doc(hidden)]
    pub fn home(&self, value: Value) -> Option<Block> {
        self.homes.get(value).copied().flatten()
    }

    /// The block that runs just before `id` is entered.
    pub fn preheader(&self, id: Loop) -> Block {
        self.dominators.immediate(self.forest.header(id)).expect("the entry heads no loop")
    }

    /// Whether no loop lies inside `id`.
    pub fn is_innermost(&self, id: Loop) -> bool {
        self.forest.nodes(id).nth(self.forest.own_nodes(id).len()).is_none()
    }

    /// Takes note that `value` has been made in `block`, or moved there.
    pub fn set_home(&mut self, value: Value, block: Block) {
        while self.homes.get(value).is_none() {
            self.homes.push(None);
        }
        self.homes[value] = Some(block);
    }

    /// Whether `value` is defined outside `id`. A newer value than this snapshot is taken to be,
    /// unless [`set_home`](Self::set_home) has said otherwise.
    pub fn is_invariant(&self, id: Loop, value: Value) -> bool {
        self.home(value).is_none_or(|home| !self.forest.contains(id, home))
    }

    /// The edges that leave `id`.
    pub fn exits(&self, id: Loop) -> impl Iterator<Item = (Block, Block)> {
        let edges_of = |from| self.graph.successors(from).iter().map(move |&to| (from, to));
        self.forest
            .nodes(id)
            .flat_map(edges_of)
            .filter(move |&(_, to)| !self.forest.contains(id, to))
    }

    /// The lowest block that dominates all of `blocks`, which lie in `id`.
    fn meet(&self, id: Loop, mut blocks: impl Iterator<Item = Block>) -> Block {
        let first = blocks.next().unwrap_or(self.forest.header(id));
        blocks.fold(first, |meet, block| {
            let mut above =
                std::iter::successors(Some(meet), |&block| self.dominators.immediate(block));
            above
                .find(|&above| self.dominators.dominates(above, block))
                .expect("the entry dominates all")
        })
    }

    /// A block of `id` that runs, with all that dominate it, in every iteration that goes round.
    pub fn last_in_every_iteration(&self, id: Loop) -> Block {
        self.meet(id, self.forest.latches(id).iter().copied())
    }

    /// A block of `id` that is reached, with all that dominate it, once `id` is entered, unless a
    /// call or a trap comes between.
    pub fn last_certain(&self, id: Loop) -> Block {
        // An inner cycle may never end.
        if !self.is_innermost(id) || !self.forest.irreducible_regions().is_empty() {
            return self.forest.header(id);
        }
        self.meet(
            id,
            self.exits(id).map(|(from, _)| from).chain([self.last_in_every_iteration(id)]),
        )
    }

    /// The basic induction variables of `id`, if it has just one latch.
    pub fn induction_variables(&self, function: &Function, id: Loop) -> Vec<InductionVariable> {
        let &[latch] = self.forest.latches(id) else { return Vec::new() };
        let recognize = |&phi: &Value| {
            let [start, next] =
                [self.preheader(id), latch].map(|from| function.operand_from(phi, from));
            let &Op::Binary(BinOp::Add, _, base, step) = function.op(next)? else { return None };
            let step =
                function.as_scalar(step).filter(|step| step.ty().is_integer() && base == phi)?;
            Some(InductionVariable { phi, start, next, step })
        };
        function.phis(self.forest.header(id)).iter().filter_map(recognize).collect()
    }
}

/// Puts `function` into loop-closed form, with preheaders: outside a loop, a value of that loop is
/// used only by phis on the edges that leave it.
///
/// Each value that is used outside its loop gets a phi at each exit that it dominates, of that loop
/// and of those round it. Some may be dead, and [`clean_cfg`](crate::clean_cfg) undoes the form.
pub fn close_loops(function: &mut Function) {
    let Some(loops) = Loops::prepare(function) else { return };
    let Loops { graph, dominators, forest, homes } = &loops;
    let escapes = |value, block| {
        let home = homes.get(value).copied().flatten();
        home.and_then(|home| forest.innermost(home)).is_some_and(|id| !forest.contains(id, block))
    };
    let mut escaping = Vec::new();
    function
        .for_each_use(|value, _, block| escaping.extend(escapes(value, block).then_some(value)));
    escaping.sort_unstable();
    escaping.dedup();

    let (mut variables, mut variable_of) = (Variables::default(), FxHashMap::default());
    for value in escaping {
        let home = homes[value].expect("it is in a loop");
        let variable = variables.add(function.type_of(value), function.name(value).cloned());
        variable_of.insert(value, variable);
        variables.write(variable, home, value);
        let nest = std::iter::successors(forest.innermost(home), |&id| forest.parent(id));
        let mut closed = FxHashSet::default();
        for (_, exit) in nest.flat_map(|id| loops.exits(id)) {
            if dominators.dominates(home, exit) && closed.insert(exit) {
                let phi = function.add_phi_like(exit, value);
                graph
                    .predecessors(exit)
                    .iter()
                    .for_each(|&from| function.add_incoming(phi, from, value));
                variables.write(variable, exit, phi);
            }
        }
    }
    variables
        .read_at_uses(function, |value, block| escapes(value, block).then(|| variable_of[&value]));
    variables.finish(function, Replacements::new());
}

/// Makes the edges from `sources` to `target` meet in a new block on the way, and returns that.
/// The function stays in SSA form. Each of `sources` must be a predecessor of `target`.
pub fn split_edges(function: &mut Function, sources: &[Block], target: Block) -> Block {
    let between = function.add_block();
    function.set_terminator(between, Terminator::Jump(target), function.terminator_span(target));
    sources.iter().for_each(|&source| function.redirect(source, target, between));
    let sources = FxHashSet::from_iter(sources);
    for phi in function.phis(target).to_vec() {
        let operands = function.incoming_mut(phi).expect("it is a phi");
        let moved: Vec<_> = operands.extract_if(.., |(from, _)| sources.contains(&*from)).collect();
        let value = if let [(_, only)] = moved[..] {
            only
        } else {
            let merge = function.add_phi_like(between, phi);
            *function.incoming_mut(merge).expect("it is a phi") = moved;
            merge
        };
        function.add_incoming(phi, between, value);
    }
    between
}
