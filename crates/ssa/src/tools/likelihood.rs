//! How likely each edge is, by the heuristics of Ball and Larus ("Branch Prediction for Free", 1993).
//! Those on loops are in the estimate of frequencies.

use altitude_base::graph::frequency::{self, SELDOM};
use altitude_base::graph::nest::Nest;
use altitude_base::graph::{FlowGraph, Lists};
use altitude_base::{BitSet, Comparison, Declarations, IdVec, Type};

use crate::{Block, Function, Op, Terminator, Value};

/// The functions of the C library that never return, even if a program declares them itself. Only
/// the likelihood of a path hangs on this, so the name is evidence enough.
const EXITS: &[&str] = &[
    "abort",
    "exit",
    "_exit",
    "_Exit",
    "quick_exit",
    "__assert_fail",
    "longjmp",
    "_longjmp",
    "siglongjmp",
    "__longjmp_chk",
    "__stack_chk_fail",
];

/// The weight of the edge on which two values are equal, or an integer is negative: mostly the special case.
const SPECIAL: f32 = 0.6;
/// That of an edge to a call, where the other way has none.
const CALL: f32 = 0.5;
/// That of an edge to the return of a negative constant: mostly an error.
const FAILURE: f32 = 0.1;

/// The weights of the edges of one function, with 1 for an ordinary edge.
#[derive(Debug)]
pub struct Likelihood<'f> {
    function: &'f Function,
    graph: std::sync::Arc<FlowGraph<Block>>,
    cold: BitSet<Block>,
    calling: BitSet<Block>,
}

impl<'f> Likelihood<'f> {
    /// Looks at what each block of `function` does.
    pub fn of(function: &'f Function, declarations: &Declarations) -> Self {
        let [mut cold, mut calling] = [(); 2].map(|()| BitSet::new(function.blocks().len()));
        for block in function.blocks() {
            let mut is_cold = function.is_cold(block);
            for op in function.insts(block).iter().filter_map(|&inst| function.op(inst)) {
                if matches!(op, Op::Call(_)) && op.has_effect() {
                    calling.insert(block);
                    let callee = function.callee(op).map(|id| &**declarations.function(id).name());
                    is_cold |= callee.is_some_and(|name| EXITS.contains(&name));
                }
            }
            if is_cold {
                cold.insert(block);
            }
        }
        Self { function, graph: function.graph(), cold, calling }
    }

    /// The weight of an edge to `target`, which would be `usual` unless that is cold.
    pub fn of_edge(&self, target: Block, usual: f32) -> f32 {
        if self.cold.contains(target) { SELDOM } else { usual }
    }

    /// The usual weights of the two edges of `block`, if it ends in a branch.
    pub fn of_branch(&self, block: Block) -> [f32; 2] {
        let Terminator::Branch { test, left, right, then, otherwise } =
            *self.function.terminator(block)
        else {
            return [1.0; 2];
        };
        let [holds, fails] = self.of_test(test, left, right);
        [holds * self.of_arm(then), fails * self.of_arm(otherwise)]
    }

    fn of_test(&self, test: Comparison, left: Value, right: Value) -> [f32; 2] {
        let is_zero = |bound: altitude_base::Scalar| bound.word() == 0 && !bound.ty().is_float();
        let against_zero = self.function.as_scalar(right).is_some_and(is_zero);
        // Zero is as likely as not for a flag or a mask.
        let is_flag = against_zero && self.function.type_of(left) != Type::Ptr;
        match test {
            Comparison::Eq if !is_flag => [SPECIAL, 1.0],
            Comparison::Ne if !is_flag => [1.0, SPECIAL],
            Comparison::Lt if against_zero => [SPECIAL, 1.0],
            Comparison::Ge if against_zero => [1.0, SPECIAL],
            _ => [1.0; 2],
        }
    }

    /// What a block tells of the branch to it, if there is no other way there.
    fn of_arm(&self, arm: Block) -> f32 {
        let is_negative = |result| {
            let result = self.function.as_scalar(result);
            result.is_some_and(|result| result.ty().is_integer() && result.signed() < 0)
        };
        match *self.function.terminator(arm) {
            Terminator::Return(Some(result)) if is_negative(result) => FAILURE,
            _ if self.calling.contains(arm) && self.graph.predecessors(arm).len() == 1 => CALL,
            _ => 1.0,
        }
    }

    /// How often each block runs for each call of the function.
    pub fn frequencies(&self) -> IdVec<Block, f32> {
        let mut edges = Vec::with_capacity(self.graph.edge_count());
        for from in self.function.blocks() {
            let usual = self.of_branch(from).into_iter().chain(std::iter::repeat(1.0));
            let targets = self.function.terminator(from).targets().zip(usual);
            edges.extend(targets.map(|(to, usual)| (from, (to, self.of_edge(to, usual)))));
        }
        let mut edges = Lists::group(self.graph.node_count(), edges.iter().copied());
        frequency::estimate(&Nest::new(self.graph.clone(), self.function.loops()), &mut edges)
    }
}
