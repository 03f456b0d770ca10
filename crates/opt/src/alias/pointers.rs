//! Where the pointers of one function lead, and which of them escape.
//!
//! The *root* of a pointer is the value that it is derived from by arithmetic, and by phis and selects
//! whose operands all have that one root. So a pointer that steps through an array has that array as
//! its root. A root *escapes* if a pointer to it goes where the function cannot follow it.

use altitude_base::{Access, BitSet, Intrinsic, Type};
use altitude_ssa::{Address, Constant, Function, Op, Terminator, Value};
use rustc_hash::FxHashMap;

use super::calls;
use super::location::{LONGEST_CHAIN, chain};
use crate::Context;

/// Each round settles the phis of one more level of loops.
const MOST_ROUNDS: usize = 8;

#[derive(Debug)]
pub(super) struct Pointers {
    /// The root of each phi and select that is not its own.
    roots: FxHashMap<Value, Value>,
    escaped: BitSet<Value>,
    /// The roots that are passed to a function which does not keep them.
    lent: BitSet<Value>,
    /// The roots of phis and selects.
    merged: BitSet<Value>,
    /// How many values the function had.
    surveyed: usize,
}

impl Pointers {
    pub(super) fn new(function: &Function, context: &Context<'_>) -> Self {
        let surveyed = function.value_count();
        let [escaped, lent, merged] = [(); 3].map(|()| BitSet::new(surveyed));
        let mut pointers = Self { roots: FxHashMap::default(), escaped, lent, merged, surveyed };
        let mut merges = Vec::new();
        for &block in function.graph().reverse_postorder() {
            if let Terminator::Return(Some(result)) = *function.terminator(block) {
                pointers.escape(function, result);
            }
            for value in function.values(block) {
                match function.op(value) {
                    None | Some(Op::Select(..)) => {
                        merges.extend((function.ty(value) == Some(Type::Ptr)).then_some(value));
                    }
                    Some(op) => pointers.follow(function, context, value, op),
                }
            }
        }
        pointers.follow_merges(function, &merges);
        pointers
    }

    /// The root of `object`, a pointer that no arithmetic made.
    pub(super) fn root(&self, object: Value) -> Value {
        self.roots.get(&object).copied().unwrap_or(object)
    }

    pub(super) fn escapes(&self, root: Value) -> bool {
        self.escaped.contains(root)
    }

    pub(super) fn is_lent(&self, root: Value) -> bool {
        self.lent.contains(root)
    }

    pub(super) fn is_merged(&self, root: Value) -> bool {
        self.merged.contains(root)
    }

    /// Whether a pass has made `value` since the survey.
    pub(super) fn is_new(&self, value: Value) -> bool {
        altitude_base::Id::index(value) >= self.surveyed
    }

    fn escape(&mut self, function: &Function, pointer: Value) {
        if function.ty(pointer) == Some(Type::Ptr) {
            self.escaped.insert(object(function, pointer));
        }
    }

    /// Notes what `op`, the operation of `inst`, does with its pointers.
    fn follow(&mut self, function: &Function, context: &Context<'_>, inst: Value, op: &Op<Value>) {
        match *op {
            Op::Address(at) if chain(function, at).nth(LONGEST_CHAIN - 1).is_some() => {
                self.escape(function, inst);
            }
            Op::Store(Access::Atomic, at, stored) => {
                self.escape(function, at.base());
                self.escape(function, stored);
            }
            Op::Load(_, Access::Atomic, at) => self.escape(function, at.base()),
            Op::Store(_, _, stored) => self.escape(function, stored),
            Op::Address(_) | Op::Load(..) | Op::Compare(..) | Op::Binary(..) | Op::Unary(..) => {}
            Op::Call(ref call) => {
                self.escape(function, call.callee());
                let summary = calls::summary(function, context, op);
                for (position, &arg) in call.args().iter().enumerate() {
                    if calls::keeps(call, summary, position) {
                        self.escape(function, arg);
                    } else if function.ty(arg) == Some(Type::Ptr) {
                        self.lent.insert(object(function, arg));
                    }
                }
            }
            // A `StackRestore` ends its life without naming it.
            Op::Intrinsic(ref what, _) if **what == Intrinsic::StackAlloc => {
                self.escape(function, inst);
            }
            Op::Intrinsic(ref what, _)
                if matches!(
                    **what,
                    Intrinsic::CopyBytes | Intrinsic::ZeroBytes | Intrinsic::Free
                ) => {}
            _ => op.for_each_operand(|operand| self.escape(function, operand)),
        }
    }

    /// Finds the roots of `merges`, the phis and selects of pointers in reverse postorder. What happens
    /// to one of them happens to its root, and one that is its own root lets its operands escape.
    fn follow_merges(&mut self, function: &Function, merges: &[Value]) {
        let mut operands = Vec::new();
        for &merge in merges {
            function.for_each_operand(merge, |operand| {
                let is_pointer = match function.as_constant(operand) {
                    Some(Constant::Undef(_)) => false,
                    Some(Constant::Scalar(address)) => {
                        address.ty() == Type::Ptr && address.word() != 0
                    }
                    _ => function.ty(operand) == Some(Type::Ptr),
                };
                operands.extend(is_pointer.then(|| (merge, object(function, operand))));
            });
        }
        self.roots = roots(&operands).unwrap_or_default();
        self.roots.retain(|merge, root| merge != root);
        for &(merge, operand) in &operands {
            if !self.roots.contains_key(&merge) {
                self.escaped.insert(operand);
            }
        }
        for (&merge, &root) in &self.roots {
            self.merged.insert(root);
            for set in [&mut self.escaped, &mut self.lent] {
                if set.contains(merge) {
                    set.insert(root);
                }
            }
        }
    }
}

/// The root of each phi and select, given the objects of their `operands`, unless that takes too long.
///
/// It is optimistic, as constant propagation is: what comes round a loop is taken to agree with
/// what entered it, until a round shows otherwise.
fn roots(operands: &[(Value, Value)]) -> Option<FxHashMap<Value, Value>> {
    let mut roots: FxHashMap<_, Option<Value>> =
        operands.iter().map(|&(merge, _)| (merge, None)).collect();
    for _ in 0..MOST_ROUNDS {
        let mut has_changed = false;
        for group in operands.chunk_by(|(a, _), (b, _)| a == b) {
            let merge = group[0].0;
            let mut known = group
                .iter()
                .filter(|&&(_, operand)| operand != merge)
                .filter_map(|&(_, operand)| roots.get(&operand).copied().unwrap_or(Some(operand)));
            let root = known.next().map(|first| {
                let is_common = known.all(|other| other == first) && roots[&merge] != Some(merge);
                if is_common { first } else { merge }
            });
            has_changed |= roots.insert(merge, root) != Some(root);
        }
        if !has_changed {
            return Some(
                roots.into_iter().filter_map(|(merge, root)| Some((merge, root?))).collect(),
            );
        }
    }
    None
}

/// The pointer that the arithmetic on the way to `pointer` starts from. A chain that is too long for
/// this has a part nearer to its start that is not, and which has escaped.
pub(super) fn object(function: &Function, pointer: Value) -> Value {
    let last = chain(function, Address::at(pointer)).take(LONGEST_CHAIN + 1).last();
    last.map_or(pointer, Address::base)
}
