//! The figures that the textbook gives for its examples.

use altitude_base::graph::FlowGraph;
use {altitude_lir as lir, altitude_ssa as ssa};

use crate::{after, construct};

fn lower(source: &str) -> lir::Module {
    lir::lower(altitude_frontend::compile(source, None).unwrap().module()).unwrap()
}

/// The blocks and edges of the only function of `source`, and the phis of its SSA form.
fn counts(source: &str) -> [usize; 3] {
    let module = lower(source);
    let [(_, function)] = module.bodies().collect::<Vec<_>>()[..] else { panic!("not just one") };
    let (graph, form) = (FlowGraph::new(function), ssa::construct(function));
    let phis = form.blocks().map(|block| form.phis(block).len()).sum();
    [graph.node_count(), graph.edge_count(), phis]
}

#[test]
fn clamp_has_six_blocks_eight_edges_and_one_phi() {
    assert_eq!(counts(include_str!("../../../examples/clamp.src")), [6, 8, 1]);
}

#[test]
fn count_up_has_three_blocks_three_edges_and_one_phi() {
    assert_eq!(counts(include_str!("../../../examples/count-up.src")), [3, 3, 1]);
}

#[test]
fn the_unused_multiplication_is_constructed_and_then_eliminated() {
    let built = construct(&lower(include_str!("../../../examples/unused.src")));
    let multiplies = |module: &ssa::Module| ssa::print(module).to_string().contains("* 1234");
    assert!(multiplies(&built));
    assert!(!multiplies(&after(&built, ssa::eliminate_dead_code)));
}
