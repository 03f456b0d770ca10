//! Jump threading round a loop, to the switch of a state machine.
//!
//! A case that sets the next state to a constant knows where the switch will go in the next iteration.
//! It gets its own copy of the blocks on the way there, which ends in a jump to that case. The state then
//! lies in the program counter. The loop has many entries afterwards, so this comes after the loop passes.

use altitude_base::BitSet;
use altitude_base::graph::{Dominators, FlowGraph};
use altitude_ssa::tools::Duplicator;
use altitude_ssa::{Block, Function, Terminator, Value};

use crate::Context;
use crate::support::{across_edge, is_duplicable};

/// How many instructions and terminators are copied for one transition, and for one switch.
const LONGEST_PATH: usize = 16;
const LARGEST_GROWTH: usize = 400;
/// Finding a phi's operand takes time in the number of predecessors.
const MOST_PREDECESSORS: usize = 128;

/// Takes each way round a loop that decides the next outcome of a switch straight to that case.
pub fn thread_state_machines(function: &mut Function, context: &Context<'_>) {
    let is_machine = |function: &Function, block| match *function.terminator(block) {
        Terminator::Switch(state, ref switch) => {
            !switch.is_computed_goto() && !function.incoming(state).is_empty()
        }
        _ => false,
    };
    if !function.blocks().any(|block| is_machine(function, block)) {
        return;
    }
    function.prune();
    let (graph, dominators) = (function.graph(), function.dominators());
    let (mut transitions, mut visited) = (Vec::new(), BitSet::new(graph.node_count()));
    for switch in function.blocks().filter(|&block| is_machine(function, block)) {
        let state = function.terminator(switch).operands().next().expect("a switch has an operand");
        let (function, graph, dominators, visited) =
            (&*function, &*graph, &*dominators, &mut visited);
        let mut search = Search {
            function,
            context,
            graph,
            dominators,
            visited,
            switch,
            state,
            path: Vec::new(),
            found: Vec::new(),
        };
        search.extend(switch, state, false);
        let growth: usize =
            search.found.iter().map(|transition| size(function, &transition.path)).sum();
        let span = function.terminator_span(switch);
        if growth > LARGEST_GROWTH {
            context.remark(span, "not threaded: the copies for its transitions would be too large");
        } else if growth > 0 {
            let count = search.found.len();
            context
                .remarks
                .note(span, || format!("transitions that go straight to their next case: {count}"));
            transitions.append(&mut search.found);
        }
    }

    let mut duplicator = Duplicator::default();
    for Transition { mut from, path, case } in transitions {
        let (&switch, before) = path.split_first().expect("a path has its switch");
        for &block in before.iter().rev() {
            from = duplicator.copy_block(function, from, block, None);
        }
        // If the edge to the case has been threaded itself, the case still has its phi operands for it.
        duplicator.copy_block(function, from, switch, Some(case));
    }
    duplicator.finish(function);
}

/// Control that goes from `from` along `path` ends up in `case`.
struct Transition {
    from: Block,
    /// Backwards, from the block of the switch.
    path: Vec<Block>,
    case: Block,
}

fn size(function: &Function, path: &[Block]) -> usize {
    path.iter().map(|&block| function.insts(block).len() + 1).sum()
}

/// A walk backwards from a switch, through the phis that its state comes from.
struct Search<'a> {
    function: &'a Function,
    context: &'a Context<'a>,
    graph: &'a FlowGraph<Block>,
    dominators: &'a Dominators<Block>,
    /// The paths form trees with no block in common, so no edge that is moved is part of a path.
    visited: &'a mut BitSet<Block>,
    switch: Block,
    state: Value,
    path: Vec<Block>,
    found: Vec<Transition>,
}

impl Search<'_> {
    /// Puts `block` before the path. The switch will see `value`, as it is at the end of `block`.
    fn extend(&mut self, block: Block, value: Value, goes_round: bool) {
        let (function, sources) = (self.function, self.graph.predecessors(block));
        let room = LONGEST_PATH.saturating_sub(size(function, &self.path));
        let is_passable = room > 0
            && (block == self.switch
                || !matches!(function.terminator(block), Terminator::Switch(..)))
            && (sources.len() == 1 || function.phis(block).contains(&value))
            && sources.len() <= MOST_PREDECESSORS
            && is_duplicable(function, self.context, block, room - 1);
        if !is_passable || !self.visited.insert(block) {
            return;
        }
        self.path.push(block);
        for &from in sources {
            let value = across_edge(function, value, from, block);
            let goes_round = goes_round || self.graph.retreats(from, block);
            match self.case(value, from).filter(|_| goes_round) {
                Some(case) => self.found.push(Transition { from, path: self.path.clone(), case }),
                None if function.incoming(value).is_empty() => {}
                None => self.extend(from, value, goes_round),
            }
        }
        self.path.pop();
    }

    /// Where the switch goes for `value` as it is at the end of `block`, if that is known.
    fn case(&self, value: Value, block: Block) -> Option<Block> {
        if value != self.state {
            return self
                .function
                .terminator(self.switch)
                .decide(|_| self.function.as_scalar(value));
        }
        // A state that has not changed leads to the case that control is in.
        let is_current = |&case: &Block| {
            self.graph.predecessors(case).len() == 1 && self.dominators.dominates(case, block)
        };
        self.graph.successors(self.switch).iter().take(MOST_PREDECESSORS).copied().find(is_current)
    }
}
