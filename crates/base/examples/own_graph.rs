//! Dominators, frontiers and loops of a graph that is not Altitude's: the states of a turnstile.

use altitude_base::graph::{Dominators, FlowGraph, Frontiers, Graph, LoopForest};

struct Automaton {
    states: Vec<&'static str>,
    transitions: Vec<(usize, usize)>,
}

impl Graph for Automaton {
    type Node = usize;

    fn node_count(&self) -> usize {
        self.states.len()
    }

    fn successors(&self, state: usize) -> impl Iterator<Item = usize> {
        self.transitions.iter().filter(move |&&(from, _)| from == state).map(|&(_, to)| to)
    }
}

fn main() {
    let turnstile = Automaton {
        states: vec!["off", "locked", "coin", "card", "open"],
        transitions: vec![(0, 1), (1, 2), (1, 3), (2, 4), (3, 4), (4, 1)],
    };
    let graph = FlowGraph::new(&turnstile);
    let dominators = Dominators::new(&graph);
    let frontiers = Frontiers::new(&graph, &dominators);
    let loops = LoopForest::new(&graph, &dominators);

    let name = |state: usize| turnstile.states[state];
    println!("state    dominator  loop     frontier");
    for state in graph.nodes() {
        let above = dominators.immediate(state).map_or("", name);
        let header = loops.innermost(state).map_or("", |id| name(loops.header(id)));
        let frontier: Vec<_> = frontiers.of(state).iter().copied().map(name).collect();
        println!("{:8} {above:10} {header:8} {}", name(state), frontier.join(", "));
    }
}
