//! Evaluation, diagnostics, and a dataflow analysis on a graph with ids of its own.

use altitude_base::graph::{
    Analysis, Direction, Dominators, FlowGraph, Frontiers, Graph, LoopForest, Solution,
};
use altitude_base::{
    BinOp, Comparison, Diagnostic, Id, Scalar, Sources, Span, Type, define_id, eval,
};

define_id! {
    struct Room = "room";
}

struct Maze(Vec<Vec<usize>>);

impl Graph for Maze {
    type Node = Room;

    fn node_count(&self) -> usize {
        self.0.len()
    }

    fn successors(&self, room: Room) -> impl Iterator<Item = Room> {
        self.0[room.index()].iter().map(|&index| Room::new(index))
    }
}

/// The rooms that one may have come through, as bits.
struct Visited;

impl Analysis<Room> for Visited {
    type Domain = u8;
    const DIRECTION: Direction = Direction::Forward;

    fn bottom(&self) -> u8 {
        0
    }

    fn join(&self, state: &mut u8, other: &u8) -> bool {
        std::mem::replace(state, *state | other) != *state
    }

    fn transfer(&self, room: Room, state: &mut u8) {
        *state |= 1 << room.index();
    }
}

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let graph = FlowGraph::new(&Maze(vec![vec![1], vec![2, 3], vec![1], vec![]]));
    let [_, hall, cellar, exit] = [0, 1, 2, 3].map(Room::new);
    let dominators = Dominators::new(&graph);
    assert_eq!(dominators.immediate(exit), Some(hall));
    assert_eq!(Frontiers::new(&graph, &dominators).of(cellar), [hall]);
    let loops = LoopForest::new(&graph, &dominators);
    assert_eq!(loops.innermost(cellar).map(|id| loops.header(id)), Some(hall));
    assert_eq!(*Solution::new(&graph, &Visited).before(exit), 0b111);

    let [least, minus_one] = [i32::MIN, -1].map(|value| Scalar::from(value).word());
    assert_eq!(eval::binary(BinOp::Div, Type::I32, least, minus_one), Some(least));
    assert!(eval::compare(Comparison::LtUnsigned, Type::I32, least, minus_one));

    let mut sources = Sources::new();
    sources.add("a.txt", "one\ntow");
    let error =
        Diagnostic::error(Span::new(4, 7), "no such word").suggesting("tow", ["one", "two"]);
    assert_eq!(sources.locate(error.span()).ok_or("no place")?.to_string(), "a.txt:2:1");
    assert!(error.help().ok_or("no help")?.contains("two"));
    Ok(())
}
