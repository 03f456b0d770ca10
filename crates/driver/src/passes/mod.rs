//! The table of Altitude's own passes.

mod constraints;
mod levels;

use altitude_hir as hir;
use altitude_hir::dag::{self, Operands};
use altitude_lir as lir;
use altitude_loops as loops;
use altitude_opt::{self as opt, Context};
use altitude_ssa as ssa;

pub(crate) use self::levels::order;
use crate::Pass;

/// The names that no other pass may have. The list is closed: a program may have given any other name
/// to a pass of its own before Altitude did.
#[rustfmt::skip]
pub(crate) const RESERVED: &[&str] = &[
    "share", "distribute", "interchange", "unroll-and-jam", "replace-scalars", "vectorize", "dce",
    "clean-cfg", "simplify", "sroa", "sccp", "gvn", "forward-loads", "dead-stores", "tail-recursion",
    "purity", "inline", "dead-symbols", "thread-jumps", "rotate", "unroll", "widen", "licm",
    "promote-scalars", "strength", "if-convert", "split-branches", "sink", "layout",
];

pub(crate) fn built_in() -> Vec<Pass> {
    let on_loops = |name, run: fn(&mut hir::Function, &loops::Context<'_>)| {
        Pass::on_hir(name, move |function, types, context| {
            let own = loops::Context::new(types, context.declarations(), context.remarks());
            run(function, &own.with_target(*context.target()))
        })
    };
    let share = |function: &mut hir::Function, types: &hir::Types, _: &Context<'_>| {
        dag::share(function, types, Operands::Commutative)
    };
    let lcm = |function: &mut lir::Function, context: &Context<'_>| {
        if let Err(error) = lir::lazy_code_motion(function, context.declarations()) {
            let span = context.declarations().function(context.function()).span();
            context.remarks().note(span, || format!("nothing moved: {error}"));
        }
    };
    let plain =
        |name, run: fn(&mut ssa::Function)| Pass::on_ssa(name, move |function, _| run(function));
    #[rustfmt::skip]
    let table = [
        (Pass::on_hir("share", share), "compute each node of a block's DAG once"),
        (on_loops("unroll-short", loops::unroll_short_loops), "unroll the short loops inside others"),
        (on_loops("distribute", loops::distribute), "split loops, so that nests can be interchanged"),
        (on_loops("interchange", loops::interchange), "put the loop with the shortest strides innermost"),
        (on_loops("tile", loops::tile), "work through large arrays in pieces that fit in the cache"),
        (on_loops("unroll-and-jam", loops::unroll_and_jam), "run several iterations of an outer loop in one inner loop"),
        (on_loops("replace-scalars", loops::replace_scalars), "keep the elements that an inner loop reuses in variables"),
        (on_loops("fission", loops::split_recurrences), "give a recurrence a loop of its own, so that the rest can use vectors"),
        (on_loops("carry-elements", loops::carry_elements), "pass what one iteration stores to the next in a variable"),
        (on_loops("vectorize", loops::vectorize), "run innermost loops on vectors"),
        (Pass::on_lir("lcm", lcm), "remove partial redundancies by lazy code motion"),
        (plain("dce", ssa::eliminate_dead_code), "remove instructions, phis and branches that nothing depends on"),
        (plain("clean-cfg", ssa::clean_cfg), "fold decided branches, bypass empty blocks, join straight lines"),
        (Pass::on_ssa("simplify", opt::simplify), "fold constants and apply identities"),
        (Pass::on_ssa("sroa", opt::promote_slots), "cut aggregates into scalars, and keep slots in values"),
        (Pass::on_ssa("unbox", opt::unbox_aggregates), "keep small aggregates in values between the calls that pass them"),
        (Pass::on_ssa("sccp", opt::propagate_constants), "propagate constants along the edges that can be taken"),
        (Pass::on_ssa("gvn", opt::number_values), "compute equal values once"),
        (Pass::on_ssa("ranges", opt::propagate_ranges), "use the least and greatest values that integers can have"),
        (Pass::on_ssa("forward-loads", opt::forward_loads), "reuse what was stored or loaded before"),
        (Pass::on_ssa("pre", opt::remove_partial_redundancies), "reuse what only some ways to a join have computed"),
        (Pass::on_ssa("dead-stores", opt::remove_dead_stores), "remove stores that nothing reads"),
        (Pass::on_ssa("tail-recursion", opt::remove_tail_recursion), "turn a function's tail calls of itself into a loop"),
        (Pass::on_ssa_module("purity", opt::infer_purity), "find the functions that write or read no memory"),
        (Pass::on_ssa_module("mod-ref", opt::summarize_effects), "sum up what each function reads and writes"),
        (Pass::on_ssa_module("arguments", opt::remove_needless_arguments), "drop the constant and unused arguments of internal functions"),
        (Pass::inliner("inline"), "replace calls by their callees, bottom-up"),
        (Pass::on_ssa_module("dead-symbols", opt::remove_dead_symbols), "remove functions and globals that nothing uses"),
        (Pass::on_ssa("thread-jumps", opt::thread_jumps), "skip tests that the way to them has decided"),
        (Pass::on_ssa("rotate", opt::rotate_loops), "move the test of a loop to its bottom"),
        (Pass::on_ssa("unroll", opt::unroll_loops), "unroll small loops with a constant trip count"),
        (Pass::on_ssa("unroll-partially", opt::unroll_partially), "run several iterations of a small loop for each test"),
        (Pass::on_ssa("peel", opt::peel_loops), "run a first iteration that differs before its loop"),
        (Pass::on_ssa("unswitch", opt::unswitch_loops), "make a loop's invariant test once, before it"),
        (Pass::on_ssa("loop-idioms", opt::replace_loop_idioms), "replace loops that only fill, copy or count"),
        (Pass::on_ssa("widen", opt::widen_counters), "keep 32-bit counters in 64 bits"),
        (Pass::on_ssa("licm", opt::hoist_invariants), "hoist invariant code out of loops"),
        (Pass::on_ssa("promote-scalars", opt::promote_scalars), "keep memory that a loop updates in a value"),
        (Pass::on_ssa("strength", opt::reduce_strength), "fit a loop's counters and addresses to the target"),
        (Pass::on_ssa("reassociate", opt::reassociate), "regroup sums and products, so that terms fold or can be hoisted"),
        (Pass::on_ssa("narrow", opt::narrow_arithmetic), "compute in the width that is used"),
        (Pass::on_ssa("merge-bytes", opt::merge_bytes), "load, store and swap whole words, not single bytes"),
        (Pass::on_ssa_module("switch-tables", opt::tabulate_switches), "replace a switch among constants by a table"),
        (Pass::on_ssa("thread-states", opt::thread_state_machines), "go from each state of a state machine straight to the next"),
        (Pass::on_ssa("merge-tails", opt::merge_tails), "keep the code that ends several paths once"),
        (Pass::on_ssa("range-tests", opt::merge_range_tests), "test both ends of a range with one comparison"),
        (Pass::on_ssa("if-convert", opt::convert_ifs), "replace small branches by selects"),
        (Pass::on_ssa("slp", opt::pack_statements), "turn neighbouring scalar statements into one on vectors"),
        (Pass::on_ssa("split-branches", opt::split_branches), "take each comparison out of its branch"),
        (Pass::on_ssa("sink", opt::sink), "move instructions to the paths that need them"),
        (Pass::on_ssa("share-slots", opt::share_slots), "merge slots that are never live at once"),
        (Pass::on_ssa("layout", opt::lay_out_blocks), "order blocks so that control falls through"),
    ];
    table.into_iter().map(|(pass, summary)| pass.with_summary(summary).into_built_in()).collect()
}
