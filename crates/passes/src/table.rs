//! The table of Altitude's own passes.

use altitude_base::Remarks;
use altitude_hir::dag::{self, Operands};
use altitude_opt::{self as opt, Context};
use {altitude_hir as hir, altitude_lir as lir, altitude_loops as loops, altitude_ssa as ssa};

use self::Action::{Code, Function, Loops, Module, Tree};

/// A row of the table.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn {
    /// What `--passes` knows it by.
    pub name: &'static str,
    /// The pass itself.
    pub action: Action,
    /// What it does, in a line.
    pub summary: &'static str,
}

/// A pass, typed by what it works on.
#[derive(Clone, Copy, Debug)]
pub enum Action {
    /// Each tree.
    Tree(fn(&mut hir::Function, &hir::Types, &Context<'_>)),
    /// The loops of each tree, by way of [`on_loops`].
    Loops(fn(&mut hir::Function, &loops::Context<'_>)),
    /// Each function of three-address code.
    Code(fn(&mut lir::Function, &Context<'_>)),
    /// Each function in SSA form.
    Function(fn(&mut ssa::Function, &Context<'_>)),
    /// A whole module in SSA form.
    Module(fn(&mut ssa::Module, &Remarks)),
}

const fn pass(name: &'static str, action: Action, summary: &'static str) -> BuiltIn {
    BuiltIn { name, action, summary }
}

/// Every pass.
#[rustfmt::skip]
pub const PASSES: &[BuiltIn] = &[
    pass("share", Tree(share), "compute each node of a block's DAG once"),
    pass("unroll-short", Loops(loops::unroll_short_loops), "unroll the short loops inside others"),
    pass("distribute", Loops(loops::distribute), "split loops, so that nests can be interchanged"),
    pass("interchange", Loops(loops::interchange), "put the loop with the shortest strides innermost"),
    pass("tile", Loops(loops::tile), "work through large arrays in pieces that fit in the cache"),
    pass("unroll-and-jam", Loops(loops::unroll_and_jam), "run several iterations of an outer loop in one inner loop"),
    pass("replace-scalars", Loops(loops::replace_scalars), "keep the elements that an inner loop reuses in variables"),
    pass("fission", Loops(loops::split_recurrences), "give a recurrence a loop of its own, so that the rest can use vectors"),
    pass("carry-elements", Loops(loops::carry_elements), "pass what one iteration stores to the next in a variable"),
    pass("vectorize", Loops(loops::vectorize), "run innermost loops on vectors"),
    pass("lcm", Code(lcm), "remove partial redundancies by lazy code motion"),
    pass("dce", Function(|function, _| ssa::eliminate_dead_code(function)), "remove instructions, phis and branches that nothing depends on"),
    pass("clean-cfg", Function(|function, _| ssa::clean_cfg(function)), "fold decided branches, bypass empty blocks, join straight lines"),
    pass("simplify", Function(opt::simplify), "fold constants and apply identities"),
    pass("sroa", Function(opt::promote_slots), "cut aggregates into scalars, and keep slots in values"),
    pass("unbox", Function(opt::unbox_aggregates), "keep small aggregates in values between the calls that pass them"),
    pass("sccp", Function(opt::propagate_constants), "propagate constants along the edges that can be taken"),
    pass("gvn", Function(opt::number_values), "compute equal values once"),
    pass("ranges", Function(opt::propagate_ranges), "use the least and greatest values that integers can have"),
    pass("forward-loads", Function(opt::forward_loads), "reuse what was stored or loaded before"),
    pass("pre", Function(opt::remove_partial_redundancies), "reuse what only some ways to a join have computed"),
    pass("dead-stores", Function(opt::remove_dead_stores), "remove stores that nothing reads"),
    pass("tail-recursion", Function(opt::remove_tail_recursion), "turn a function's tail calls of itself into a loop"),
    pass("purity", Module(opt::infer_purity), "find the functions that write or read no memory"),
    pass("mod-ref", Module(opt::summarize_effects), "sum up what each function reads and writes"),
    pass("arguments", Module(opt::remove_needless_arguments), "drop the constant and unused arguments of internal functions"),
    pass("inline", Module(opt::inline), "replace calls by their callees, bottom-up"),
    pass("dead-symbols", Module(opt::remove_dead_symbols), "remove functions and globals that nothing uses"),
    pass("thread-jumps", Function(opt::thread_jumps), "skip tests that the way to them has decided"),
    pass("rotate", Function(opt::rotate_loops), "move the test of a loop to its bottom"),
    pass("unroll", Function(opt::unroll_loops), "unroll small loops with a constant trip count"),
    pass("unroll-partially", Function(opt::unroll_partially), "run several iterations of a small loop for each test"),
    pass("peel", Function(opt::peel_loops), "run a first iteration that differs before its loop"),
    pass("unswitch", Function(opt::unswitch_loops), "make a loop's invariant test once, before it"),
    pass("loop-idioms", Function(opt::replace_loop_idioms), "replace loops that only fill, copy or count"),
    pass("widen", Function(opt::widen_counters), "keep 32-bit counters in 64 bits"),
    pass("licm", Function(opt::hoist_invariants), "hoist invariant code out of loops"),
    pass("promote-scalars", Function(opt::promote_scalars), "keep memory that a loop updates in a value"),
    pass("strength", Function(opt::reduce_strength), "fit a loop's counters and addresses to the target"),
    pass("reassociate", Function(opt::reassociate), "regroup sums and products, so that terms fold or can be hoisted"),
    pass("narrow", Function(opt::narrow_arithmetic), "compute in the width that is used"),
    pass("merge-bytes", Function(opt::merge_bytes), "load, store and swap whole words, not single bytes"),
    pass("switch-tables", Module(opt::tabulate_switches), "replace a switch among constants by a table"),
    pass("thread-states", Function(opt::thread_state_machines), "go from each state of a state machine straight to the next"),
    pass("merge-tails", Function(opt::merge_tails), "keep the code that ends several paths once"),
    pass("range-tests", Function(opt::merge_range_tests), "test both ends of a range with one comparison"),
    pass("if-convert", Function(opt::convert_ifs), "replace small branches by selects"),
    pass("slp", Function(opt::pack_statements), "turn neighbouring scalar statements into one on vectors"),
    pass("split-branches", Function(opt::split_branches), "take each comparison out of its branch"),
    pass("sink", Function(opt::sink), "move instructions to the paths that need them"),
    pass("share-slots", Function(opt::share_slots), "merge slots that are never live at once"),
    pass("layout", Function(opt::lay_out_blocks), "order blocks so that control falls through"),
];

pub(crate) fn find(name: &str) -> Option<&'static BuiltIn> {
    PASSES.iter().find(|pass| pass.name == name)
}

/// What a pass on loops is given, which knows nothing of the crate `opt`.
pub fn on_loops<'a>(types: &'a hir::Types, context: &Context<'a>) -> loops::Context<'a> {
    loops::Context::new(types, context.declarations(), context.remarks())
        .with_target(*context.target())
}

fn share(function: &mut hir::Function, types: &hir::Types, _: &Context<'_>) {
    dag::share(function, types, Operands::Commutative)
}

fn lcm(function: &mut lir::Function, context: &Context<'_>) {
    if let Err(error) = lir::lazy_code_motion(function, context.declarations()) {
        let span = context.declarations().function(context.function()).span();
        context.remarks().note(span, || format!("nothing moved: {error}"));
    }
}
