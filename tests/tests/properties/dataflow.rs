//! The dataflow analyses agree with their definitions: searches for a path, without gen or kill.

use std::collections::HashSet;

use altitude_base::graph::FlowGraph;
use altitude_lir::analysis::{AvailableExpressions, Liveness, ReachingDefinitions};
use altitude_lir::{self as lir, Block, Builder, Function, Inst, Op, Operand, Var};
use altitude_tests::{for_each_seed, random_tree, random_unbounded_graph};

fn for_each_function(check: impl Fn(&Function, &FlowGraph<Block>)) {
    let check = |module: lir::Module| {
        module.bodies().for_each(|(_, function)| check(function, &FlowGraph::new(function)));
    };
    for_each_seed(100, |seed| check(random_unbounded_graph(seed)));
    for_each_seed(4, |seed| check(lir::lower(&random_tree(seed)).unwrap()));
}

/// `starts`, and all that `next` leads to from there.
fn search<'a>(
    starts: impl IntoIterator<Item = Block>,
    next: impl Fn(Block) -> &'a [Block],
) -> HashSet<Block> {
    let (mut seen, mut pending) = (HashSet::new(), Vec::from_iter(starts));
    while let Some(block) = pending.pop() {
        if seen.insert(block) {
            pending.extend(next(block));
        }
    }
    seen
}

fn reads(op: &Op<Operand>, var: Var) -> bool {
    let mut found = false;
    op.for_each_operand(|operand| found |= operand == var.into());
    found
}

fn assigns(insts: &[Inst], var: Var) -> bool {
    insts.iter().any(|inst| inst.dest() == Some(var))
}

#[test]
fn a_variable_is_live_if_a_path_reads_it_before_assigning_it() {
    for_each_function(|function, graph| {
        let liveness = Liveness::new(function).unwrap();
        for var in function.vars() {
            let id = liveness.variables().iter().find(|&(_, &v)| v == var).map(|(id, _)| id);
            let reads_first = |&block: &Block| {
                let mentions = |inst: &&Inst| reads(inst.op(), var) || inst.dest() == Some(var);
                match function.insts(block).iter().find(mentions) {
                    Some(inst) => reads(inst.op(), var),
                    None => function.terminator(block).operands().any(|it| it == var.into()),
                }
            };
            let ends = graph.nodes().filter(reads_first).flat_map(|b| graph.predecessors(b));
            let live_out =
                search(ends.copied(), |block| match assigns(function.insts(block), var) {
                    true => &[],
                    false => graph.predecessors(block),
                });
            for block in graph.nodes() {
                let found = id.is_some_and(|id| liveness.sets().after(block).contains(id));
                assert_eq!(found, live_out.contains(&block), "{var} after {block}");
            }
        }
    });
}

#[test]
fn a_definition_reaches_along_paths_that_do_not_assign_again() {
    for_each_function(|function, graph| {
        let reaching = ReachingDefinitions::new(function).unwrap();
        for (id, definition) in reaching.definitions().iter() {
            let onward = |block, first: usize| {
                let overwritten = assigns(&function.insts(block)[first..], definition.var());
                if overwritten { &[] } else { graph.successors(block) }
            };
            let starts = match definition.site() {
                Some((block, index)) => onward(block, index + 1).to_vec(),
                None => vec![graph.entry()],
            };
            let reached = search(starts, |block| onward(block, 0));
            for block in graph.nodes() {
                let found = reaching.sets().before(block).contains(id);
                assert_eq!(found, reached.contains(&block), "{id} before {block}");
            }
        }
    });
}

#[test]
fn an_expression_is_available_unless_a_path_lacks_it() {
    for_each_function(|function, graph| {
        let available = AvailableExpressions::new(function).unwrap();
        for (id, op) in available.expressions().iter() {
            let step = |holds: bool, inst: &Inst| {
                let spoils = inst.dest().is_some_and(|dest| reads(op, dest))
                    || matches!(op, Op::Load(..)) && inst.op().writes_memory();
                (holds || inst.op() == op) && !spoils
            };
            let onward = |block, holds| match function.insts(block).iter().fold(holds, step) {
                true => &[],
                false => graph.successors(block),
            };
            let spoilt = graph.nodes().flat_map(|block| onward(block, true)).copied();
            let lacking = search(spoilt.chain([graph.entry()]), |block| onward(block, false));
            for block in graph.nodes() {
                let found = available.sets().before(block).contains(id);
                assert_eq!(found, !lacking.contains(&block), "{id} before {block}");
            }
        }
    });
}

#[test]
fn a_huge_function_is_refused() {
    let mut builder = Builder::new();
    let mut previous = Operand::from(0);
    for _ in 0..5000 {
        previous = builder.compute(Op::Unary(altitude_base::UnOp::Neg, previous));
        let next = builder.label();
        builder.goto(next);
        builder.place(next);
    }
    let function = builder.finish().unwrap();
    assert_eq!(
        Liveness::new(&function).unwrap_err().to_string(),
        "5001 blocks times 4999 variables is over the limit of 16777216"
    );
    assert!(ReachingDefinitions::new(&function).is_err());
    assert!(AvailableExpressions::new(&function).is_err());
}
