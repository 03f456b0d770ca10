//! A program verifies, and behaves alike, at every stage.

use altitude_tests::{
    Behaviour, Ending, for_each_seed, random_graph, random_tree, random_unbounded_graph,
};
use {altitude_hir as hir, altitude_lir as lir, altitude_ssa as ssa};

use crate::{after, construct};

/// Every `run` verifies first, so a stage that does not verify behaves differently.
struct Oracle {
    expected: Behaviour,
    fuel: u64,
}

impl Oracle {
    fn lir(&self, stage: &str, module: &lir::Module) {
        let found = Behaviour::of(self.fuel, |host| lir::run(module, host));
        assert!(found.agrees_with(&self.expected), "{stage}: {found:?}\nnot {:?}", self.expected);
    }

    fn ssa(&self, stage: &str, module: &ssa::Module) {
        let found = Behaviour::of(self.fuel, |host| ssa::run(module, host));
        assert!(found.agrees_with(&self.expected), "{stage}: {found:?}\nnot {:?}", self.expected);
    }

    fn descend(&self, module: &lir::Module) {
        self.lir("lir", module);
        let built = construct(module);
        let (swept, cleaned) =
            (after(&built, ssa::eliminate_dead_code), after(&built, ssa::clean_cfg));
        self.ssa("dce", &swept);
        self.ssa("clean", &cleaned);
        for (stage, module) in [
            ("construct", built),
            ("dce, clean", after(&swept, ssa::clean_cfg)),
            ("clean, dce", after(&cleaned, ssa::eliminate_dead_code)),
        ] {
            self.ssa(stage, &module);
            let back = module.map(|_, function| ssa::destruct(function));
            self.lir(&format!("{stage}, destruct"), &back);
            self.ssa(&format!("{stage}, destruct, construct"), &construct(&back));
        }
    }
}

#[test]
fn trees_behave_alike_at_every_stage() {
    for_each_seed(40, |seed| {
        let (tree, fuel) = (random_tree(seed), 10_000_000);
        let expected = Behaviour::of(fuel, |host| hir::run(&tree, host));
        assert!(matches!(expected.ending, Ending::Exit(_)), "{expected:?}");
        Oracle { expected, fuel }.descend(&lir::lower(&tree).unwrap());
    });
}

#[test]
fn graphs_behave_alike_at_every_stage() {
    for_each_seed(300, |seed| {
        let (graph, fuel) = (random_graph(seed), 100_000);
        let expected = Behaviour::of(fuel, |host| lir::run(&graph, host));
        assert!(matches!(expected.ending, Ending::Exit(_)), "{expected:?}");
        Oracle { expected, fuel }.descend(&graph);
    });
}

#[test]
fn a_graph_that_does_not_end_never_comes_to_end() {
    for_each_seed(100, |seed| {
        let (graph, fuel) = (random_unbounded_graph(seed), 3000);
        let expected = Behaviour::of(fuel, |host| lir::run(&graph, host));
        Oracle { expected, fuel }.descend(&graph);
    });
}

#[test]
fn a_seed_always_gives_the_same_tree() {
    for_each_seed(3, |seed| {
        let [first, second] = [(); 2].map(|()| hir::print(&random_tree(seed)).to_string());
        assert_eq!(first, second);
    });
}

#[test]
fn some_trees_have_irreducible_flow() {
    let is_irreducible = |function: &ssa::Function| {
        let (graph, dominators) = (function.graph(), function.dominators());
        let enters_sideways =
            |from, to| graph.retreats(from, to) && !dominators.dominates(to, from);
        graph.nodes().any(|from| graph.successors(from).iter().any(|&to| enters_sideways(from, to)))
    };
    assert!((0..20).any(|seed| {
        let module = construct(&lir::lower(&random_tree(seed)).unwrap());
        module.bodies().any(|(_, function)| is_irreducible(function))
    }));
}
