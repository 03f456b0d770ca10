//! The table of Altitude's own passes, and the order in which each level runs them.

use altitude_hir as hir;
use altitude_hir::dag::{self, Operands};
use altitude_loops as loops;
use altitude_opt::{self as opt, Context};
use altitude_ssa as ssa;

use crate::{Level, Pass, Target};

pub(crate) fn built_in() -> Vec<Pass> {
    let on_function = |name, run: fn(&mut ssa::Function, &Context<'_>), summary| {
        Pass::on_ssa(name, run).with_summary(summary)
    };
    let on_loops = |name, run: fn(&mut hir::Function, &loops::Context<'_>), summary| {
        let pass = Pass::on_hir(name, move |function, types, context| {
            run(function, &loops::Context::new(types, context.declarations(), context.remarks()))
        });
        pass.with_summary(summary)
    };
    vec![
        Pass::on_hir("share", |function, types, _| {
            dag::share(function, types, Operands::Commutative)
        })
        .with_summary("compute each node of a block's DAG once"),
        on_loops("distribute", loops::distribute, "split loops, so that nests can be interchanged"),
        on_loops(
            "interchange",
            loops::interchange,
            "put the loop with the shortest strides innermost",
        ),
        on_loops(
            "unroll-and-jam",
            loops::unroll_and_jam,
            "run several turns of an outer loop in one inner loop",
        ),
        on_loops(
            "replace-scalars",
            loops::replace_scalars,
            "keep the elements that an inner loop reuses in variables",
        ),
        on_loops("vectorize", loops::vectorize, "run innermost loops on vectors of 128 bits"),
        on_function(
            "dce",
            |function, _| ssa::eliminate_dead_code(function),
            "remove instructions, phis and branches that nothing depends on",
        ),
        on_function(
            "clean-cfg",
            |function, _| ssa::clean_cfg(function),
            "fold decided branches, bypass empty blocks, join straight lines",
        ),
        on_function("simplify", opt::simplify, "fold constants and apply identities"),
        on_function(
            "sroa",
            opt::promote_slots,
            "cut aggregates into scalars, and keep slots in values",
        ),
        on_function(
            "sccp",
            opt::propagate_constants,
            "propagate constants along the edges that can be taken",
        ),
        on_function("gvn", opt::number_values, "compute equal values once"),
        on_function("forward-loads", opt::forward_loads, "reuse what was stored or loaded before"),
        on_function("dead-stores", opt::remove_dead_stores, "remove stores that nothing reads"),
        on_function(
            "tail-recursion",
            opt::remove_tail_recursion,
            "turn a function's tail calls of itself into a loop",
        ),
        Pass::on_ssa_module("purity", opt::infer_purity)
            .with_summary("find the functions that write or read no memory"),
        Pass::on_ssa_module("inline", opt::inline)
            .with_summary("replace calls by their callees, bottom-up"),
        Pass::on_ssa_module("dead-symbols", opt::remove_dead_symbols)
            .with_summary("remove functions and globals that nothing uses"),
        on_function(
            "thread-jumps",
            opt::thread_jumps,
            "skip tests that the way to them has decided",
        ),
        on_function("rotate", opt::rotate_loops, "move the test of a loop to its bottom"),
        on_function(
            "unroll",
            opt::unroll_loops,
            "unroll small loops with a constant number of turns",
        ),
        on_function("widen", opt::widen_counters, "keep 32-bit counters in 64 bits"),
        on_function("licm", opt::hoist_invariants, "hoist invariant code out of loops"),
        on_function(
            "promote-scalars",
            opt::promote_scalars,
            "keep memory that a loop updates in a value",
        ),
        on_function(
            "strength",
            opt::reduce_strength,
            "replace products of counters by new counters",
        ),
        on_function("if-convert", opt::convert_ifs, "replace small branches by selects"),
        on_function(
            "split-branches",
            opt::split_branches,
            "take each comparison out of its branch",
        ),
        on_function("sink", opt::sink, "move instructions to the paths that need them"),
        on_function("layout", opt::lay_out_blocks, "order blocks so that control falls through"),
    ]
}

/// None of these changes the calls that a trap shows, or hides a store that would trap.
const CHEAP: &[&[&str]] = &[&["sroa", "gvn", "forward-loads", "dce", "clean-cfg"]];

/// Each prepares for the next. Only the tree still has the loops and subscripts that they need.
const LOOP_NESTS: &[&str] = &["distribute", "interchange", "unroll-and-jam", "replace-scalars"];

/// For targets that have vectors. It comes after the nests, which choose the innermost loops.
const VECTORS: &[&str] = &["vectorize"];

const EVERYTHING: &[&[&str]] = &[
    // The inliner should weigh functions as they will be.
    &[
        "simplify",
        "sroa",
        "sccp",
        "gvn",
        "dce",
        "clean-cfg",
        "tail-recursion",
        "purity",
        "inline",
        "dead-symbols",
    ],
    // Inlining leaves tests on constants, and on the results of calls.
    &["sccp", "forward-loads", "gvn", "thread-jumps", "clean-cfg"],
    // The first round has brought each test next to the join of the `?:` or `&&` nested in it.
    &["thread-jumps", "clean-cfg"],
    // Only a rotated loop is one block, and only an unrolled one has constant subscripts.
    &["rotate", "gvn", "dce", "clean-cfg", "unroll", "simplify", "sroa", "clean-cfg"],
    // Hoisting clears the promises that widening needs, and finds the addresses that promotion does.
    &[
        "widen",
        "licm",
        "promote-scalars",
        "strength",
        "forward-loads",
        "gvn",
        "dead-stores",
        "dce",
        "clean-cfg",
    ],
    &["if-convert", "simplify", "dce", "clean-cfg", "layout"],
];

/// Bril has no selects or conversions, pays for a comparison as for any instruction, and forbids
/// the load of an unwritten cell that scalar promotion may add.
const FOR_BRIL: &[&[&str]] = {
    const TIDY: &[&str] = &["gvn", "dce", "clean-cfg"];
    const LOOPS: &[&str] = &["rotate", "gvn", "dce", "clean-cfg", "licm", "unroll", "sccp"];
    const MEMORY: &[&str] = &["forward-loads", "dead-stores", "thread-jumps"];
    &[
        &["sroa", "sccp"],
        TIDY,
        &["tail-recursion", "inline", "purity", "sccp"],
        TIDY,
        &["thread-jumps"],
        TIDY,
        &["forward-loads"],
        TIDY,
        LOOPS,
        TIDY,
        MEMORY,
        TIDY,
        // Unrolling has made more callees small.
        &["inline", "sccp"],
        TIDY,
        LOOPS,
        TIDY,
        MEMORY,
        TIDY,
        // Last, since simplification would put the comparisons back.
        &["split-branches", "licm", "sink", "dce", "clean-cfg"],
    ]
};

/// A 64-bit counter takes two of the 16 places that the Miden VM reaches.
const NOT_FOR_MIDEN: &[&str] = &["widen"];

pub(crate) fn order(level: Level, target: Target) -> Vec<&'static str> {
    match (level, target) {
        (Level::O0, _) => Vec::new(),
        (Level::O1, _) => CHEAP.concat(),
        (Level::O2, Target::Machine) => [LOOP_NESTS, VECTORS, &EVERYTHING.concat()].concat(),
        (Level::O2, Target::Miden) => {
            EVERYTHING.concat().into_iter().filter(|pass| !NOT_FOR_MIDEN.contains(pass)).collect()
        }
        (Level::O2, Target::Bril) => FOR_BRIL.concat(),
        (Level::O2, Target::Stack) => EVERYTHING.concat(),
    }
}
