//! How often each block is expected to run in one call, judging by the shape of the graph alone.
//!
//! A loop goes round a fixed number of times, and is left as often as it is entered, equally by
//! each of its exits. Any other branch goes both ways equally often.

use altitude_base::IdVec;
use altitude_base::graph::{Dominators, FlowGraph, Loop, LoopForest};

use super::code::{Block, Code};

const TRIPS: f64 = 8.0;

pub(super) struct Frequencies {
    pub(super) graph: FlowGraph<Block>,
    pub(super) dominators: Dominators<Block>,
    runs: IdVec<Block, f64>,
}

impl Frequencies {
    pub(super) fn new(code: &Code) -> Self {
        let graph = FlowGraph::new(code);
        let dominators = Dominators::new(&graph);
        let loops = LoopForest::new(&graph, &dominators);
        let left = |from, to| loops.innermost(from).filter(|&id| !loops.contains(id, to));
        let mut exits = IdVec::<Loop, f64>::filled(0.0, loops.loops().len());
        for &from in graph.reverse_postorder() {
            let leaving = graph.successors(from).iter().filter_map(|&to| left(from, to));
            leaving.for_each(|id| exits[id] += 1.0);
        }

        let mut runs = IdVec::filled(0.0, graph.node_count());
        runs[graph.entry()] = 1.0;
        for &block in graph.reverse_postorder() {
            if loops.innermost(block).is_some_and(|id| loops.header(id) == block) {
                runs[block] *= TRIPS;
            }
            let (total, successors) = (runs[block], graph.successors(block));
            let even = total / successors.len() as f64;
            let leaving =
                |to| left(block, to).map(|id| even.min(runs[loops.header(id)] / TRIPS / exits[id]));
            let shares = match *successors {
                [first, second] => match (leaving(first), leaving(second)) {
                    (Some(share), None) => [share, total - share],
                    (None, Some(share)) => [total - share, share],
                    _ => [even; 2],
                },
                _ => [even; 2],
            };
            for (&to, share) in successors.iter().zip(shares) {
                if !graph.retreats(block, to) {
                    runs[to] += share;
                }
            }
        }
        Self { graph, dominators, runs }
    }

    pub(super) fn of(&self, block: Block) -> f64 {
        self.runs[block]
    }
}
