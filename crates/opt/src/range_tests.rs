//! Two tests of one integer against constants become one: `a >= 3 && a <= 9` is `a - 3 <= 6`, unsigned.
//!
//! The integers of a type lie on a circle, and those that pass any such test are an arc of it. Where two
//! arcs have one arc in common, a subtraction turns its start to zero (Warren, "Hacker's Delight", 4-1).

use altitude_base::graph::FlowGraph;
use altitude_base::{BinOp, Comparison, Scalar, Type};
use altitude_ssa::{Block, Function, Op, Terminator, User, Value};

use crate::Context;

/// Finding a phi's operand takes time in the number of predecessors.
const MOST_PREDECESSORS: usize = 64;

/// Merges each branch with one that follows it at once, if together they test for a range.
pub fn merge_range_tests(function: &mut Function, context: &Context<'_>) {
    let (graph, mut has_changed) = (function.graph(), false);
    for &head in graph.reverse_postorder() {
        if let Some(merger) = Merger::find(function, &graph, head) {
            context.remark(
                function.terminator_span(head),
                "merged with the next test into one for a range",
            );
            merger.apply(function, head);
            has_changed = true;
        }
    }
    if has_changed {
        function.prune();
    }
}

/// The integers from `first` up to `last`, round the end of their type if need be.
#[derive(Clone, Copy, Debug)]
struct Arc {
    ty: Type,
    first: u64,
    last: u64,
}

impl Arc {
    /// The integers that pass `test` against `bound`, unless none does.
    fn passing(test: Comparison, bound: Scalar) -> Option<Self> {
        use Comparison::*;
        let (ty, bound) = (bound.ty(), bound.word());
        let least = if test.is_unsigned() { 0 } else { ty.wrap(1 << (ty.bits() - 1)) };
        let (before, after) = (bound.wrapping_sub(1), bound.wrapping_add(1));
        let (first, last) = match test {
            Eq => (bound, bound),
            Ne => (after, before),
            Lt | LtUnsigned if bound == least => return None,
            Gt | GtUnsigned if bound == !least => return None,
            Lt | LtUnsigned => (least, before),
            Le | LeUnsigned => (least, bound),
            Gt | GtUnsigned => (after, !least),
            Ge | GeUnsigned => (bound, !least),
        };
        Some(Self { ty, first, last })
    }

    /// How many steps `point` lies after its start.
    fn distance(self, point: u64) -> u64 {
        self.ty.unsigned(point.wrapping_sub(self.first))
    }

    fn contains(self, point: u64) -> bool {
        self.distance(point) <= self.distance(self.last)
    }

    /// What it has in common with `other`, if that is one arc. Each common arc starts where one of
    /// the two does.
    fn intersection(self, other: Self) -> Option<Self> {
        let first = match (self.contains(other.first), other.contains(self.first)) {
            (true, false) => other.first,
            (false, true) => self.first,
            _ => return None,
        };
        let from_first = Self { first, ..self };
        let last = std::cmp::min_by_key(self.last, other.last, |&last| from_first.distance(last));
        Some(Self { last, ..from_first })
    }
}

/// Control gets through `second` to `inside` if `value` is in `arc`, and else goes to `outside`.
struct Merger {
    value: Value,
    arc: Arc,
    second: Block,
    inside: Block,
    outside: Block,
}

impl Merger {
    fn find(function: &Function, graph: &FlowGraph<Block>, head: Block) -> Option<Self> {
        let (value, ways) = ways_out(function, head)?;
        [(ways[0], ways[1].1), (ways[1], ways[0].1)].into_iter().find_map(
            |((first_arc, second), outside)| {
                let is_bare = graph.predecessors(second).len() == 1
                    && function.values(second).next().is_none();
                let (_, ways) =
                    ways_out(function, second).filter(|&(same, _)| is_bare && same == value)?;
                let (from, join) = past_empty_block(function, head, outside);
                let is_outside = |target| {
                    let (other, same) = past_empty_block(function, second, target);
                    let agrees = |&phi| {
                        function.operand_from(phi, from) == function.operand_from(phi, other)
                    };
                    same == join
                        && graph.predecessors(join).len() <= MOST_PREDECESSORS
                        && function.phis(join).iter().all(agrees)
                };
                let (second_arc, inside) =
                    ways[1 - ways.iter().position(|way| is_outside(way.1))?];
                Some(Self {
                    value,
                    arc: first_arc.intersection(second_arc)?,
                    second,
                    inside,
                    outside,
                })
            },
        )
    }

    /// `second` stays on the way in, so the phis of `inside` keep their predecessor.
    fn apply(self, function: &mut Function, head: Block) {
        let Self { value, arc, second, inside, outside } = self;
        let start = function.constant(Scalar::int(arc.ty, arc.first.wrapping_neg() as i64));
        let left = function.append(
            head,
            Op::binary(BinOp::Add, value, start),
            function.terminator_span(head),
        );
        function.copy_point(User::Terminator(head), User::Value(left));
        let right = function.constant(Scalar::int(arc.ty, arc.distance(arc.last) as i64));
        let test = Comparison::LeUnsigned;
        function.replace_terminator(
            head,
            Terminator::Branch { test, left, right, then: second, otherwise: outside },
        );
        function.replace_terminator(second, Terminator::Jump(inside));
    }
}

/// The integer that `block` tests against a constant, and its values for each of the two targets.
fn ways_out(function: &Function, block: Block) -> Option<(Value, [(Arc, Block); 2])> {
    let Terminator::Branch { test, left, right, then, otherwise } = *function.terminator(block)
    else {
        return None;
    };
    let bound =
        function.as_scalar(right).filter(|bound| bound.ty().is_integer() && then != otherwise)?;
    Some((
        left,
        [(Arc::passing(test, bound)?, then), (Arc::passing(test.negated(), bound)?, otherwise)],
    ))
}

/// The edge from `from` to `to`, or the next one if `to` only jumps.
fn past_empty_block(function: &Function, from: Block, to: Block) -> (Block, Block) {
    match *function.terminator(to) {
        Terminator::Jump(beyond) if function.values(to).next().is_none() => (to, beyond),
        _ => (from, to),
    }
}

#[cfg(test)]
mod tests {
    use altitude_base::{Comparison, Scalar, Type, eval};

    use super::Arc;

    #[test]
    fn the_common_arc_has_just_the_bytes_that_pass_both_tests() {
        let bounds =
            [-128, -127, -1, 0, 1, 3, 4, 126, 127].map(|bound| Scalar::int(Type::I8, bound));
        let tests = Vec::from_iter(
            Comparison::ALL.iter().flat_map(|&test| bounds.map(|bound| (test, bound))),
        );
        let passes =
            |byte, (test, bound): (_, Scalar)| eval::compare(test, Type::I8, byte, bound.word());
        for &a in &tests {
            for &b in &tests {
                let arcs = Arc::passing(a.0, a.1).zip(Arc::passing(b.0, b.1));
                let Some(common) = arcs.and_then(|(a, b)| a.intersection(b)) else { continue };
                for byte in (-128..128i64).map(|byte| byte as u64) {
                    assert_eq!(
                        common.contains(byte),
                        passes(byte, a) && passes(byte, b),
                        "{a:?} {b:?}"
                    );
                }
            }
        }
    }
}
