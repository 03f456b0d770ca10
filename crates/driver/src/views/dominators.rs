//! The view `dom`: the trees of dominators and post-dominators, and their frontiers.

use std::iter::successors;

use altitude_base::graph::{Dominators, FlowGraph, Frontiers};
use altitude_base::{Id, IdVec};
use altitude_lir::{Block, Function};
use altitude_render::{Edge, Graph, Node};
use serde_json::{Value, json};

use super::Subject;
use super::table::{json_of_each, names, or_dash, set, table, text_of_each};

pub(super) fn text(subject: &Subject<'_>) -> String {
    text_of_each(subject, |function, _| {
        let [forward, backward] = Tree::both(function);
        let unreachable: Vec<_> =
            function.blocks().filter(|&block| !forward.graph.is_reachable(block)).collect();
        let note = match unreachable.is_empty() {
            true => String::new(),
            false => format!("\n    unreachable: {}\n", set(unreachable)),
        };
        let forward = forward.table(["idom", "frontier", "dominators"]);
        let backward = backward.table(["ipdom", "post-frontier", "post-dominators"]);
        format!("{forward}\n{backward}{note}")
    })
}

pub(super) fn json(subject: &Subject<'_>) -> Value {
    json_of_each(subject, |function, _| {
        let [forward, backward] = Tree::both(function);
        Value::from_iter([("dominators", forward.json()), ("post_dominators", backward.json())])
    })
}

pub(super) fn graphs(subject: &Subject<'_>) -> Vec<Graph> {
    let pictures = |(id, function)| {
        let ([forward, backward], name) = (Tree::both(function), subject.name(id));
        [
            forward.picture(format!("dominators of {name}"), "frontier"),
            backward.picture(format!("post-dominators of {name}"), "post-frontier"),
        ]
    };
    subject.functions(subject.lir()).flat_map(pictures).collect()
}

/// Dominance in one direction.
struct Tree {
    graph: FlowGraph<Block>,
    dominators: Dominators<Block>,
    frontiers: Frontiers<Block>,
    /// The node that a reversed graph adds after the blocks.
    exit: Block,
}

impl Tree {
    /// The dominators and the post-dominators.
    fn both(function: &Function) -> [Self; 2] {
        let forward = FlowGraph::new(function);
        let (backward, exit) = (forward.reversed(), Block::new(forward.node_count()));
        [forward, backward].map(|graph| {
            let dominators = Dominators::new(&graph);
            Self { frontiers: Frontiers::new(&graph, &dominators), dominators, graph, exit }
        })
    }

    fn nodes(&self) -> impl Iterator<Item = Block> {
        self.graph.nodes().filter(|&node| self.graph.is_reachable(node))
    }

    fn name(&self, node: Block) -> String {
        if node == self.exit { "exit".into() } else { node.to_string() }
    }

    fn parent(&self, node: Block) -> Option<String> {
        self.dominators.immediate(node).map(|parent| self.name(parent))
    }

    fn children(&self, node: Block) -> Vec<Block> {
        let mut children = self.dominators.children(node).to_vec();
        children.sort_unstable();
        children
    }

    /// The dominators of `node` from the root down. Those of a whole function are quadratic in
    /// its size, so only the nearest are listed.
    fn path(&self, node: Block) -> String {
        const MOST_LISTED: usize = 24;
        let mut upward = successors(Some(node), |&node| self.dominators.immediate(node));
        let mut path: Vec<_> = upward.by_ref().take(MOST_LISTED).map(|n| self.name(n)).collect();
        path.extend(upward.next().map(|_| "…".into()));
        set(path.iter().rev())
    }

    fn table(&self, [parent, frontier, all]: [&str; 3]) -> String {
        let row = |node| {
            let (children, frontier) = (set(self.children(node)), set(self.frontiers.of(node)));
            [self.name(node), or_dash(self.parent(node)), children, frontier, self.path(node)]
        };
        table(["block", parent, "children", frontier, all], self.nodes().map(row))
    }

    fn json(&self) -> Value {
        let node = |node| {
            json!({
                "name": self.name(node),
                "parent": self.parent(node),
                "children": names(self.children(node)),
                "frontier": names(self.frontiers.of(node)),
            })
        };
        self.nodes().map(node).collect()
    }

    fn picture(&self, title: String, frontier: &str) -> Graph {
        let mut picture = Graph::new(title);
        let mut drawn = IdVec::filled(None, self.graph.node_count());
        for &node in self.dominators.preorder() {
            let note = match self.frontiers.of(node) {
                [] => String::new(),
                members => format!("{frontier} {}", set(members)),
            };
            let id = picture.add_node(Node::new([self.name(node)]).with_note(note));
            drawn[node] = Some(id);
            if let Some(parent) = self.dominators.immediate(node).and_then(|parent| drawn[parent]) {
                picture.add_edge(Edge::new(parent, id));
            }
        }
        picture
    }
}
