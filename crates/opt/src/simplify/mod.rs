//! Algebraic simplification, an instruction at a time.

mod library_calls;

use altitude_base::{Access, Comparison, Global, Linkage, Scalar, Symbol, Type, UnOp};
use altitude_ssa::{Address, Block, Constant, Function, Op, Replacements, Terminator, Value};

use crate::Context;
use crate::alias::Location;
use crate::support::{algebra, op, refresh, set_op};

/// Each rule makes an operation simpler, and a few steps finish almost any.
const MOST_STEPS: usize = 8;

/// Folds constants, applies identities, reads constant objects, and makes a branch on a comparison
/// hold that comparison.
pub fn simplify(function: &mut Function, context: &Context<'_>) {
    let mut replacements = Replacements::new();
    for &block in function.graph().reverse_postorder() {
        for inst in function.insts(block).to_vec() {
            refresh(function, inst, &mut replacements);
            if let Some(value) = instruction(function, context, inst) {
                replacements.insert(inst, value);
            }
        }
        terminator(function, context, block, |value| replacements.resolve(value));
    }
    function.replace(replacements);
    library_calls::expand(function, context);
}

/// Simplifies `inst` in place, or gives the value that it is.
pub(crate) fn instruction(
    function: &mut Function,
    context: &Context<'_>,
    inst: Value,
) -> Option<Value> {
    if matches!(op(function, inst), Op::Call(_) | Op::Intrinsic(..)) {
        return None;
    }
    let mut current = op(function, inst).clone();
    for _ in 0..MOST_STEPS {
        if let Op::Copy(value) = current {
            return Some(value);
        }
        let Some(simpler) = algebra::simpler(function, context.declarations, &current) else {
            break;
        };
        current = simpler;
    }
    let loaded = read_constant(function, context, &current);
    set_op(function, inst, current);
    loaded.map(|constant| function.constant(constant))
}

/// The object that `at` points into and the offset there, if its contents are known and never change.
fn constant_object<'a>(
    function: &Function,
    context: &Context<'a>,
    at: Address<Value>,
) -> Option<(&'a Global, u64)> {
    let location = Location::of(function, at, None);
    let Constant::Symbol(Symbol::Global(id)) = function.as_constant(location.object())? else {
        return None;
    };
    let (global, offset) = (context.declarations.global(id), location.fixed_offset()?);
    let is_known = global.is_read_only()
        && global.linkage() != Linkage::Import
        && !context.declarations.is_replaceable(Symbol::Global(id));
    is_known.then_some((global, offset))
}

/// What `op` gives, if it loads from a known place in an object that never changes.
fn read_constant(function: &Function, context: &Context<'_>, op: &Op<Value>) -> Option<Constant> {
    let &Op::Load(ty, Access::Plain, at) = op else { return None };
    let (global, start) = constant_object(function, context, at)?;
    let end = start + u64::from(ty.size());
    if ty.is_vector() || end > global.size() || global.relocations().len() > 1024 {
        return None;
    }
    match global
        .relocations()
        .iter()
        .find(|address| address.offset() < end && start < address.offset() + 8)
    {
        Some(address) => (ty == Type::Ptr && address.offset() == start && address.addend() == 0)
            .then_some(Constant::Symbol(address.target())),
        None => {
            let bytes =
                (start..end).map(|at| global.bytes().get(at as usize).copied().unwrap_or(0));
            Some(
                Scalar::from_bits(ty, bytes.rfold(0, |word, byte| word << 8 | u64::from(byte)))
                    .into(),
            )
        }
    }
}

/// Simplifies the terminator of `block`, whose operands are now what `resolve` gives. Its edges stay.
pub(crate) fn terminator(
    function: &mut Function,
    context: &Context<'_>,
    block: Block,
    resolve: impl FnMut(Value) -> Value,
) {
    let mut terminator = function.terminator(block).map(resolve, |target| target);
    if let Terminator::Branch { test, left, right, then, otherwise } = &mut terminator {
        let no = function.constant(false);
        let mut condition = Op::Compare(*test, *left, *right);
        for _ in 0..MOST_STEPS {
            condition = match condition {
                Op::Unary(UnOp::Not, opposite) => {
                    std::mem::swap(then, otherwise);
                    Op::Copy(opposite)
                }
                Op::Copy(flag) => match function.op(flag) {
                    Some(definition @ (Op::Compare(..) | Op::Unary(UnOp::Not, _))) => {
                        definition.clone()
                    }
                    _ => break,
                },
                ref comparison => {
                    match algebra::simpler(function, context.declarations, comparison) {
                        Some(simpler) => simpler,
                        None => break,
                    }
                }
            };
        }
        (*test, *left, *right) = match condition {
            Op::Compare(test, left, right) => (test, left, right),
            Op::Copy(flag) => (Comparison::Ne, flag, no),
            Op::Unary(_, opposite) => (Comparison::Eq, opposite, no),
            _ => unreachable!("a comparison simplifies to nothing else"),
        };
    }
    function.replace_terminator(block, terminator);
}
