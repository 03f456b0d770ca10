//! Which passes each level runs, and in what order. [`constraints`] has the reasons for the order.

use altitude_base::target::TargetDescription;

use crate::constraints;

/// How hard to optimize.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// No passes.
    O0,
    /// The cheap passes.
    O1,
    /// All passes.
    O2,
}

/// None of these changes the calls that a trap shows, or hides a store that would trap.
const CHEAP: &[&[&str]] = &[&["sroa", "gvn", "forward-loads", "dce", "clean-cfg"]];

const EVERYTHING: &[&[&str]] = &[
    // Only the tree still has the loops and subscripts that these need.
    &["unroll-short", "distribute", "interchange", "tile", "unroll-and-jam", "replace-scalars"],
    &["fission", "carry-elements", "vectorize"],
    &["simplify", "sroa", "sccp", "gvn", "dce", "clean-cfg"],
    &["tail-recursion", "switch-tables", "purity"],
    &["inline", "tail-recursion", "dead-symbols", "arguments", "mod-ref", "unbox"],
    &["sccp", "forward-loads", "gvn", "thread-jumps", "clean-cfg"],
    // The first round has brought each test next to the join of the `?:` or `&&` nested in it.
    &["ranges", "thread-jumps", "clean-cfg"],
    &["rotate", "gvn", "dce", "clean-cfg", "unroll", "peel", "simplify", "sroa", "clean-cfg"],
    &["widen", "reassociate", "licm", "unswitch", "promote-scalars", "loop-idioms"],
    &["forward-loads", "gvn", "pre", "dead-stores", "dce", "clean-cfg"],
    &["merge-bytes", "narrow", "thread-states", "range-tests", "merge-tails", "clean-cfg"],
    &["if-convert", "clean-cfg", "licm", "slp", "strength", "dce", "unroll-partially"],
    &["simplify", "dce", "clean-cfg", "share-slots", "layout"],
];

/// For a target that counts instructions, as Bril does. That also forbids the load of an unwritten
/// cell, which scalar promotion may add.
const FEWEST_INSTRUCTIONS: &[&[&str]] = {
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
        &["forward-loads", "reassociate"],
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
        &["pre"],
        TIDY,
        &["split-branches", "licm", "sink", "dce", "clean-cfg"],
    ]
};

/// Whether `target` has anything to gain from the pass `name`.
fn pays(name: &str, target: &TargetDescription) -> bool {
    match name {
        "distribute" | "interchange" | "tile" | "unroll-and-jam" => target.has_cache(),
        "replace-scalars" | "carry-elements" => target.has_cache(),
        "unroll-short" | "fission" | "vectorize" | "slp" => target.vector_bits() > 0,
        // A stack machine has no address modes to gain by, and no tuned `memmove`.
        "unroll-partially" | "loop-idioms" => target.has_cache(),
        // Only a processor has registers to pass aggregates in.
        "unbox" => target.has_cache() && target.word_bits() >= 64,
        // A stack machine has to make each loop with several entries into one with a switch again.
        "thread-states" => target.has_cache(),
        "widen" | "merge-bytes" => target.word_bits() >= 64,
        _ => true,
    }
}

/// The names of the passes that `level` runs for `target`.
pub fn order(level: Level, target: &TargetDescription) -> Vec<&'static str> {
    let mut order = match level {
        Level::O0 => Vec::new(),
        Level::O1 => CHEAP.concat(),
        Level::O2 if target.counts_instructions() => FEWEST_INSTRUCTIONS.concat(),
        Level::O2 => EVERYTHING.concat(),
    };
    order.retain(|name| pays(name, target));
    debug_assert_eq!(constraints::broken_by(&order), None);
    order
}
