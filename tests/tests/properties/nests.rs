//! No loop pass changes what a nest leaves in memory, and each finds work in a good share of them.

use std::path::Path;

use altitude_base::{Remarks, Sources};
use altitude_hir::{self as hir, Function, Module};
use altitude_loops::{self as loops, Context};
use altitude_tests::{Behaviour, Dialect, Ending, for_each_seed, random_nest};

type Pass = fn(&mut Function, &Context<'_>);

/// Each pass, and the least percentage of kernels that it must change.
const PASSES: &[(&str, Pass, usize)] = &[
    ("unroll-short", loops::unroll_short_loops, 1),
    ("distribute", loops::distribute, 5),
    ("interchange", loops::interchange, 10),
    ("unroll-and-jam", loops::unroll_and_jam, 10),
    ("replace-scalars", loops::replace_scalars, 25),
    ("fission", loops::split_recurrences, 1),
    ("carry-elements", loops::carry_elements, 1),
    ("vectorize", loops::vectorize, 10),
];

fn compile(text: &str, dialect: Dialect) -> Module {
    let module = match dialect {
        Dialect::Src => altitude_frontend::compile(text, None).map(|it| it.into_parts().0),
        Dialect::C => {
            let (path, text, options) = (Path::new("nest.c"), text.as_bytes(), Default::default());
            altitude_frontend_c::compile(path, Some(text), &options, None, &mut Sources::new())
                .map(|it| it.into_parts().0)
        }
    };
    module.unwrap_or_else(|errors| panic!("{errors:?}\n{text}"))
}

/// Runs `pass` on the kernel, and says whether that changed it.
fn transform(module: &mut Module, pass: Pass) -> bool {
    let before = hir::print(module).to_string();
    let (types, declarations, mut bodies) = module.split_mut();
    bodies.retain(|&(id, _)| &**declarations.function(id).name() == "kernel");
    pass(bodies[0].1, &Context::new(types, declarations, &Remarks::new(true)));
    hir::verify(module).unwrap();
    hir::print(module).to_string() != before
}

/// A pass that promises no overflow must keep its word, so overflow is a trap here.
fn behaviour(module: &Module) -> Behaviour {
    Behaviour::of(100_000_000, |host| hir::run(module, host.with_overflow_traps(true)))
}

fn check(dialect: Dialect) {
    let (mut changes, mut count) = ([0; PASSES.len()], 0);
    for_each_seed(100, |seed| {
        let text = random_nest(seed, dialect);
        let mut module = compile(&text, dialect);
        let expected = behaviour(&module);
        assert_eq!(expected.ending, Ending::Exit(0), "{text}");

        let mut order = Vec::from_iter(0..PASSES.len());
        if seed % 4 == 0 {
            order.extend(0..PASSES.len());
            fastrand::Rng::with_seed(seed).shuffle(&mut order);
        }
        let mut changed = [false; PASSES.len()];
        for position in order {
            let (name, pass, _) = PASSES[position];
            if transform(&mut module, pass) {
                assert_eq!(behaviour(&module), expected, "{name} on\n{text}");
                changed[position] = true;
            }
        }
        changes.iter_mut().zip(changed).for_each(|(sum, it)| *sum += usize::from(it));
        count += 1;
    });
    for (&(name, _, least), changes) in PASSES.iter().zip(changes) {
        println!("{dialect:?}: {name} changed {changes} of {count} kernels");
        assert!(count < 100 || 100 * changes >= least * count, "{name} has too little to do");
    }
}

#[test]
fn loop_passes_keep_the_memory_of_c() {
    check(Dialect::C);
}

#[test]
fn loop_passes_keep_the_memory_of_src() {
    check(Dialect::Src);
}
