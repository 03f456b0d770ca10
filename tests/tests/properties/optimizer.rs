//! No pass, in whatever order the passes run, changes what a program does.

use altitude_base::Remarks;
use altitude_opt::{self as opt, Context};
use altitude_ssa::{self as ssa, Function, Module};
use altitude_tests::{Behaviour, for_each_seed, random_graph, random_tree};

use crate::construct;

enum Pass {
    Function(fn(&mut Function, &Context<'_>)),
    Module(fn(&mut Module, &Remarks)),
}

const PASSES: &[(&str, Pass)] = &[
    ("dce", Pass::Function(|function, _| ssa::eliminate_dead_code(function))),
    ("clean", Pass::Function(|function, _| ssa::clean_cfg(function))),
    ("simplify", Pass::Function(opt::simplify)),
    ("sroa", Pass::Function(opt::promote_slots)),
    ("sccp", Pass::Function(opt::propagate_constants)),
    ("gvn", Pass::Function(opt::number_values)),
    ("loads", Pass::Function(opt::forward_loads)),
    ("stores", Pass::Function(opt::remove_dead_stores)),
    ("tail", Pass::Function(opt::remove_tail_recursion)),
    ("thread", Pass::Function(opt::thread_jumps)),
    ("rotate", Pass::Function(opt::rotate_loops)),
    ("unroll", Pass::Function(opt::unroll_loops)),
    ("widen", Pass::Function(opt::widen_counters)),
    ("licm", Pass::Function(opt::hoist_invariants)),
    ("promote", Pass::Function(opt::promote_scalars)),
    ("strength", Pass::Function(opt::reduce_strength)),
    ("if", Pass::Function(opt::convert_ifs)),
    ("layout", Pass::Function(opt::lay_out_blocks)),
    ("purity", Pass::Module(opt::infer_purity)),
    ("inline", Pass::Module(opt::inline)),
    ("symbols", Pass::Module(opt::remove_dead_symbols)),
];

fn check_random_order(mut module: Module, seed: u64) {
    let behaviour = |module: &Module| Behaviour::of(10_000_000, |host| ssa::run(module, host));
    let (expected, remarks) = (behaviour(&module), Remarks::default());
    let mut random = fastrand::Rng::with_seed(seed);
    for _ in 0..30 {
        let (before, (name, pass)) = (module.clone(), &PASSES[random.usize(..PASSES.len())]);
        match pass {
            Pass::Module(run) => run(&mut module, &remarks),
            Pass::Function(run) => {
                let (declarations, bodies) = module.split_mut();
                bodies
                    .into_iter()
                    .for_each(|(id, body)| run(body, &Context::new(declarations, id, &remarks)));
            }
        }
        assert_eq!(behaviour(&module), expected, "{name} on\n{}", ssa::print(&before));
    }
}

#[test]
fn passes_keep_the_behaviour_of_trees() {
    for_each_seed(12, |seed| {
        check_random_order(construct(&altitude_lir::lower(&random_tree(seed)).unwrap()), seed)
    });
}

#[test]
fn passes_keep_the_behaviour_of_graphs() {
    for_each_seed(200, |seed| check_random_order(construct(&random_graph(seed)), seed));
}
