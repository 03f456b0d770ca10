//! Reassociation of integer expressions by rank (Briggs and Cooper, 1994).
//!
//! A tree of one associative operator is a list of terms. Constants are folded, opposite terms cancel,
//! and the rest is ordered: first what does not change in the loop, so that it can be hoisted, and last
//! what the loop carries, so that one iteration waits for the next as briefly as it can.
//!
//! A new order may overflow where the old one did not, so it makes no promises. For that reason a tree
//! is rebuilt only if something is gained.

use altitude_base::graph::LoopForest;
use altitude_base::{BinOp, BitSet, IdVec, Type, UnOp, eval};
use altitude_ssa::{Block, Function, Op, Replacements, Value};

use crate::Context;
use crate::support::emitter::{Emitter, insert_before};
use crate::support::{op, use_counts};

/// Each term is compared with the others of its tree.
const MOST_OPERATIONS: usize = 16;

/// Regroups sums, products and bitwise operations where that saves work.
pub fn reassociate(function: &mut Function, context: &Context<'_>) {
    let is_nested = |&inst: &Value| {
        let Some(&Op::Binary(_, _, a, b)) = function.op(inst) else { return false };
        let outer = family(function, inst);
        outer.is_some() && (family(function, a) == outer || family(function, b) == outer)
    };
    let mut blocks = Vec::from_iter(function.blocks());
    blocks.retain(|&block| function.insts(block).iter().any(is_nested));
    if blocks.is_empty() {
        return;
    }
    let (counts, homes, loops) = (use_counts(function), function.definitions(), function.loops());
    let survey = Survey { counts, homes, loops: &loops };
    let (mut replacements, mut inner) = (Replacements::new(), BitSet::new(function.value_count()));
    for block in blocks {
        let mut rebuilt = Vec::new();
        for position in (0..function.insts(block).len()).rev() {
            let root = function.insts(block)[position];
            let Some(operator) = family(function, root).filter(|_| !inner.contains(root)) else {
                continue;
            };
            let mut tree = Tree::new(operator, function.type_of(root), root, block);
            tree.gather(function, &survey, &mut inner, root, false, 0);
            let Some(gain) = tree.gain() else { continue };
            context.remarks.note(function.span(root), || format!("regrouped: {gain}"));
            let mut emitter = Emitter::new(function, root);
            replacements.insert(root, tree.emit(&mut emitter));
            rebuilt.push((position, emitter.insts));
        }
        insert_before(function, block, rebuilt);
    }
    function.replace(replacements);
}

/// The associative operator that `value` is an application of. A difference counts as a sum.
fn family(function: &Function, value: Value) -> Option<BinOp> {
    let operator = match *function.op(value)? {
        Op::Binary(BinOp::Sub, ..) => BinOp::Add,
        Op::Binary(operator, ..) if operator.is_commutative() => operator,
        _ => return None,
    };
    function.type_of(value).is_integer().then_some(operator)
}

struct Survey<'a> {
    counts: IdVec<Value, u8>,
    homes: IdVec<Value, Option<Block>>,
    loops: &'a LoopForest<Block>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Invariant,
    Varying,
    /// The phi that hands the result of the tree on to the next iteration.
    Carried,
}

#[derive(Clone, Copy)]
struct Term {
    value: Value,
    is_negated: bool,
    rank: Rank,
    /// How many operations lie between it and the result.
    depth: usize,
}

struct Tree {
    operator: BinOp,
    ty: Type,
    root: Value,
    block: Block,
    terms: Vec<Term>,
    constant: u64,
    operations: usize,
    /// How many of the operations have only invariant terms below them.
    hoistable: usize,
}

impl Tree {
    fn new(operator: BinOp, ty: Type, root: Value, block: Block) -> Self {
        let constant = identity(operator);
        Self { operator, ty, root, block, terms: Vec::new(), constant, operations: 0, hoistable: 0 }
    }

    /// Adds the terms of `value`, and tells whether they are all invariant. An operation that has
    /// other users, or is in another block, is one term.
    fn gather(
        &mut self,
        function: &Function,
        survey: &Survey<'_>,
        inner: &mut BitSet<Value>,
        value: Value,
        is_negated: bool,
        depth: usize,
    ) -> bool {
        if let Some(constant) = function.as_scalar(value) {
            let operator = if is_negated { BinOp::Sub } else { self.operator };
            self.constant = eval::binary(operator, self.ty, self.constant, constant.word())
                .expect("only a division fails");
            return true;
        }
        let is_own = value == self.root
            || (survey.counts[value] == 1 && survey.homes[value] == Some(self.block));
        if is_own
            && self.operations < MOST_OPERATIONS
            && family(function, value) == Some(self.operator)
            && let Op::Binary(operator, _, a, b) = *op(function, value)
        {
            inner.insert(value);
            self.operations += 1;
            let is_b_negated = is_negated != (operator == BinOp::Sub);
            let is_invariant = self.gather(function, survey, inner, a, is_negated, depth + 1)
                & self.gather(function, survey, inner, b, is_b_negated, depth + 1);
            self.hoistable += usize::from(is_invariant);
            return is_invariant;
        }
        let rank = self.rank(function, survey, value);
        let twin = self.terms.iter().position(|term| {
            term.value == value && (self.operator != BinOp::Add || term.is_negated != is_negated)
        });
        match (self.operator, twin) {
            (BinOp::Add | BinOp::Xor, Some(twin)) => drop(self.terms.remove(twin)),
            (BinOp::And | BinOp::Or, Some(_)) => {}
            _ => self.terms.push(Term { value, is_negated, rank, depth }),
        }
        rank == Rank::Invariant
    }

    fn rank(&self, function: &Function, survey: &Survey<'_>, value: Value) -> Rank {
        let Some((id, home)) = survey.loops.innermost(self.block).zip(survey.homes[value]) else {
            return Rank::Varying;
        };
        let takes_root = || {
            function.incoming(value).iter().take(MOST_OPERATIONS).any(|edge| edge.1 == self.root)
        };
        match survey.loops.contains(id, home) {
            false => Rank::Invariant,
            true if home == survey.loops.header(id) && takes_root() => Rank::Carried,
            true => Rank::Varying,
        }
    }

    /// Why the tree is better rebuilt, if it is.
    fn gain(&self) -> Option<&'static str> {
        let has_constant = self.constant != identity(self.operator);
        let needs_start = self.terms.iter().all(|term| term.is_negated);
        let operations = self.terms.len() + usize::from(has_constant || needs_start) - 1;
        let invariants = self.terms.iter().filter(|term| term.rank == Rank::Invariant).count();
        if self.operations < 2 {
            None
        } else if operations < self.operations {
            Some("terms cancel or fold")
        } else if invariants > self.hoistable + 1 {
            Some("the terms that do not change in the loop come first")
        } else if self.terms.iter().any(|term| term.rank == Rank::Carried && term.depth > 1) {
            Some("the term that the loop carries comes last")
        } else {
            None
        }
    }

    /// The constant comes late, where it can become the offset of an address.
    fn emit(mut self, emitter: &mut Emitter<'_>) -> Value {
        let mut terms = std::mem::take(&mut self.terms);
        terms.sort_by_key(|term| (term.rank, term.is_negated));
        let carried = terms.partition_point(|term| term.rank < Rank::Carried);
        let mut parts = Vec::from_iter(terms.iter().map(|term| (term.value, term.is_negated)));
        if self.constant != identity(self.operator) || parts.is_empty() {
            parts.insert(carried, (emitter.int(self.ty, self.constant as i64), false));
        }
        // The negated terms at the start are added up, and taken from the first that is not.
        let combined = parts.into_iter().reduce(|(a, is_a_negated), (b, is_b_negated)| {
            match (is_a_negated, is_b_negated) {
                (false, true) => (emitter.binary(BinOp::Sub, a, b), false),
                (true, false) => (emitter.binary(BinOp::Sub, b, a), false),
                _ => (emitter.binary(self.operator, a, b), is_a_negated),
            }
        });
        let (result, is_negated) = combined.expect("there is a term or the constant");
        if is_negated { emitter.emit(Op::Unary(UnOp::Neg, result)) } else { result }
    }
}

fn identity(operator: BinOp) -> u64 {
    match operator {
        BinOp::Mul => 1,
        BinOp::And => u64::MAX,
        _ => 0,
    }
}
