//! Why the passes stand in the order that they do. A test holds every level to these reasons.
//!
//! None is needed for correct code, so `--passes` may name the passes in any order.

use Constraint::{Follows, Last, Prepares};

/// A rule for a list of passes. It binds only a list that has the passes that it names.
#[derive(Debug)]
enum Constraint {
    /// The first pass has run by the time that the second first does.
    Prepares(&'static str, &'static str),
    /// The first pass runs again after the last run of the second.
    Follows(&'static str, &'static str),
    /// No pass runs after this one.
    Last(&'static str),
}

const CONSTRAINTS: &[(Constraint, &str)] = &[
    (Prepares("distribute", "interchange"), "only a perfect nest can be interchanged"),
    (Prepares("interchange", "unroll-and-jam"), "it decides which loops are the outer ones"),
    (Prepares("unroll-and-jam", "replace-scalars"), "the jammed copies share elements"),
    (Prepares("unroll-short", "interchange"), "it decides which loop is innermost"),
    (Prepares("interchange", "tile"), "it decides which loops are the inner ones"),
    (Prepares("tile", "unroll-and-jam"), "a jammed nest is no longer perfect"),
    (
        Prepares("fission", "carry-elements"),
        "a variable that passes between statements keeps them in one loop",
    ),
    (
        Follows("vectorize", "carry-elements"),
        "a load of what has just been stored would stall a vector",
    ),
    (Follows("vectorize", "interchange"), "it decides which loop is innermost"),
    (Follows("vectorize", "unroll-and-jam"), "a loop on vectors can no longer be analysed"),
    (Follows("vectorize", "replace-scalars"), "a loop on vectors can no longer be analysed"),
    (Prepares("sroa", "gvn"), "values are numbered, and the contents of slots are not"),
    (Prepares("sroa", "sccp"), "constants travel through values, and not through slots"),
    (Prepares("sroa", "tail-recursion"), "a function with slots keeps its tail calls"),
    (Prepares("simplify", "sroa"), "a slot cannot be cut up while `memcpy` is still a call"),
    (Prepares("gvn", "forward-loads"), "two addresses are equal if their indices are one value"),
    (Prepares("dce", "inline"), "a callee is weighed as it will be"),
    (Prepares("clean-cfg", "inline"), "a callee is weighed as it will be"),
    (Prepares("tail-recursion", "inline"), "a recursive function is not inlined, and a loop is"),
    (Prepares("purity", "licm"), "any other call in a loop may change what it loads"),
    (Follows("dead-symbols", "inline"), "it leaves functions that nothing calls"),
    (Follows("arguments", "dead-symbols"), "a call in a dead function would count"),
    (Follows("sccp", "arguments"), "parameters become constants"),
    (Follows("mod-ref", "arguments"), "a summary knows parameters by their positions"),
    (Prepares("mod-ref", "licm"), "a call in a loop changes only what its summary says"),
    (Prepares("mod-ref", "dead-stores"), "a call reads only what its summary says"),
    (Follows("unbox", "inline"), "a call that is inlined needs no box"),
    (Follows("share-slots", "unbox"), "each call has boxes of its own"),
    (Prepares("gvn", "pre"), "an expression is known by its operands"),
    (Follows("dce", "pre"), "it leaves the operands of what it replaces"),
    (Follows("sccp", "inline"), "arguments become constants"),
    (Prepares("inline", "thread-jumps"), "a callee's result often decides its caller's next test"),
    (Follows("clean-cfg", "thread-jumps"), "it leaves blocks that only jump"),
    (Prepares("inline", "ranges"), "a callee tests what its caller knows"),
    (Follows("clean-cfg", "ranges"), "it leaves branches on constants"),
    (Prepares("rotate", "unroll"), "the trip count is read from a test at the bottom"),
    (Prepares("rotate", "licm"), "only a rotated loop is certain to get to its loads"),
    (Prepares("rotate", "widen"), "a test at the bottom proves that a counter cannot overflow"),
    (Follows("gvn", "unroll"), "each copy of the body has a constant for its counter"),
    (Prepares("widen", "licm"), "hoisting clears the promises that nothing overflows"),
    (Prepares("widen", "strength"), "only a 64-bit counter can become a pointer"),
    (Prepares("licm", "promote-scalars"), "the address of a cell must lie outside the loop"),
    (Prepares("licm", "unswitch"), "the operands of the test must lie outside the loop"),
    (Prepares("licm", "loop-idioms"), "the bound and the bases must lie outside the loop"),
    (Follows("clean-cfg", "peel"), "it leaves branches on constants"),
    (
        Follows("strength", "forward-loads"),
        "alias analysis tells subscripts apart, but not pointers",
    ),
    (Prepares("if-convert", "unroll-partially"), "a body is weighed as it will be"),
    (Prepares("strength", "unroll-partially"), "the copies are to share their counters"),
    (Follows("slp", "forward-loads"), "a scalar load cannot take its value from a vector store"),
    (Prepares("slp", "unroll-partially"), "a body on vectors is not unrolled"),
    (Follows("licm", "if-convert"), "a select can be hoisted, and a branch cannot"),
    (Follows("dce", "slp"), "it leaves the scalars that it has packed"),
    (Follows("dce", "strength"), "it leaves the counters that it has replaced"),
    (Follows("dce", "unroll-partially"), "it leaves the steps between the copies"),
    (Follows("dead-stores", "forward-loads"), "a store dies with its last load"),
    (Follows("if-convert", "thread-jumps"), "a select has no edges left to thread"),
    (Prepares("clean-cfg", "switch-tables"), "a case must be one empty block"),
    (Prepares("switch-tables", "inline"), "a look-up is small enough to inline, and has one table"),
    (Follows("mod-ref", "switch-tables"), "a new table drops the summaries"),
    (Prepares("widen", "reassociate"), "regrouping clears the promises that nothing overflows"),
    (Follows("licm", "reassociate"), "it groups the terms that can be hoisted"),
    (Follows("merge-bytes", "forward-loads"), "a byte is not forwarded from a store of a word"),
    (Follows("narrow", "merge-bytes"), "bytes are traced through the wide expression"),
    (Follows("dce", "narrow"), "it leaves the wide expression"),
    (Prepares("licm", "thread-states"), "a loop with several entries has no preheader"),
    (
        Follows("range-tests", "ranges"),
        "two plain tests tell more of a value than one of a difference",
    ),
    (Follows("merge-tails", "thread-jumps"), "the one would copy what the other has merged"),
    (Follows("if-convert", "merge-tails"), "an arm with a store in it cannot be converted"),
    (Follows("if-convert", "range-tests"), "one test needs half the selects of two"),
    (Follows("if-convert", "thread-states"), "a select of two states has no edges left to thread"),
    (Follows("split-branches", "gvn"), "it would put the comparisons back in their branches"),
    (Follows("dce", "gvn"), "it leaves the operands of what it replaces"),
    (Follows("share-slots", "sroa"), "a slot with one tenant that cannot be cut up stays whole"),
    (Follows("share-slots", "dead-stores"), "a shared slot is read, even if one tenant is not"),
    (Last("layout"), "any other pass may add or move blocks"),
];

impl Constraint {
    fn holds(&self, order: &[&str]) -> bool {
        let first = |name| order.iter().position(|&pass| pass == name);
        let last = |name| order.iter().rposition(|&pass| pass == name);
        match *self {
            Prepares(earlier, later) => first(earlier).zip(first(later)).is_none_or(|(a, b)| a < b),
            Follows(later, earlier) => last(earlier).zip(last(later)).is_none_or(|(a, b)| a < b),
            Last(name) => last(name).is_none_or(|position| position + 1 == order.len()),
        }
    }
}

/// The first constraint that `order` breaks, with its reason.
pub(crate) fn broken_by(order: &[&str]) -> Option<String> {
    let (constraint, reason) =
        CONSTRAINTS.iter().find(|(constraint, _)| !constraint.holds(order))?;
    Some(format!("{constraint:?}: {reason}"))
}

#[cfg(test)]
mod tests {
    use altitude_base::target::TargetDescription;

    use super::*;
    use crate::{Level, order, table};

    #[test]
    fn every_level_keeps_to_the_constraints() {
        let processor = TargetDescription::X86_64;
        for target in [processor, processor.with_cache(false).with_counted_instructions(true)] {
            for level in [Level::O0, Level::O1, Level::O2] {
                assert_eq!(broken_by(&order(level, &target)), None, "{level:?} for {target:?}");
            }
        }
    }

    #[test]
    fn each_constraint_names_real_passes_and_can_be_broken() {
        for (constraint, _) in CONSTRAINTS {
            let wrong_order = match *constraint {
                Prepares(earlier, later) | Follows(later, earlier) => [later, earlier],
                Last(name) => [name, "dce"],
            };
            assert!(!constraint.holds(&wrong_order), "{constraint:?}");
            assert!(wrong_order.iter().all(|name| table::find(name).is_some()), "{constraint:?}");
        }
    }
}
