//! Structuring and scheduling keep what a program does, on every kind of stack machine.

use altitude_stack::{self as stack, Target};
use altitude_tests::{Behaviour, for_each_seed, random_graph, random_tree, random_unbounded_graph};
use {altitude_lir as lir, altitude_ssa as ssa};

use crate::{after, construct};

const TARGETS: [Target; 4] = [
    Target::with_reach(16),
    Target::with_reach(3),
    Target::with_reach(16).with_all_in_locals(),
    Target::without_reach(),
];

/// Checks `module` as it is, and by way of SSA form.
fn check(module: &lir::Module, fuel: u64) {
    let expected = Behaviour::of(fuel, |host| lir::run(module, host));
    let signature = |id| module.declarations().function(id).signature();
    let built = construct(module);
    let cleaned = after(&built, ssa::clean_cfg);
    let lowered = [built, cleaned].map(|ssa| ssa.map(|id, it| stack::lower(it, signature(id))));
    let direct = module.map(|id, function| stack::structure(function, signature(id)));
    for graphs in lowered.iter().chain([&direct]) {
        let graphs = graphs.map(|_, graph| graph.clone().unwrap());
        for target in TARGETS {
            let found = Behaviour::of(10 * fuel, |host| stack::run(&graphs, target, host));
            assert!(
                found.agrees_with(&expected),
                "{target:?}: {found:?}\nnot {expected:?}\n{}",
                stack::print(&graphs)
            );
        }
    }
}

#[test]
fn trees_behave_alike_on_a_stack() {
    for_each_seed(15, |seed| check(&lir::lower(&random_tree(seed)).unwrap(), 10_000_000));
}

#[test]
fn graphs_behave_alike_on_a_stack() {
    for_each_seed(300, |seed| check(&random_graph(seed), 100_000));
}

#[test]
fn a_graph_that_does_not_end_does_not_end_on_a_stack() {
    for_each_seed(60, |seed| check(&random_unbounded_graph(seed), 2000));
}
