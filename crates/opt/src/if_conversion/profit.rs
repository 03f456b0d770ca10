//! Whether selects are better than a branch.
//!
//! A branch that is predicted costs next to nothing, and one that is not costs about as much as twenty
//! instructions. Selects always cost both arms, and make their users wait for the test. There is no
//! profile, so predictability is judged from what the test compares. An arm that the program calls
//! unlikely holds an intrinsic that says so, and is never converted.

use altitude_base::target::{Cost, Operation, TargetDescription};
use altitude_base::{Comparison, Type};
use altitude_ssa::{Function, Op, Value};

use super::{Diamond, Merge};
use crate::support::{is_speculatable, op};

/// How many instructions an arm may have, and how many selects the join may need.
struct Budget {
    arm: usize,
    selects: usize,
}

const PREDICTABLE: Budget = Budget { arm: 2, selects: 2 };
const ERRATIC: Budget = Budget { arm: LONGEST_ARM, selects: 4 };
pub(super) const LONGEST_ARM: usize = 5;
/// How many operations are followed back from a test to a load.
const DEEPEST_LOAD: u32 = 3;

/// Whether to convert `diamond`, which is in a loop if `is_repeated`, and whose join is the header of
/// one if `goes_round`.
pub(super) fn pays(
    function: &Function,
    target: &TargetDescription,
    diamond: &Diamond,
    is_repeated: bool,
    goes_round: bool,
) -> bool {
    let (test, left, right) = diamond.test;
    let tests_data =
        [left, right].iter().any(|&operand| is_loaded(function, operand, DEEPEST_LOAD));
    // Equality is mostly the rare case, and a constant mostly a limit that is seldom passed. Which
    // of two data is greater is what sorting and searching ask because they cannot know.
    let is_erratic = is_repeated
        && tests_data
        && !matches!(test, Comparison::Eq | Comparison::Ne)
        && function.as_constant(right).is_none()
        && function.type_of(left) != Type::Ptr;
    let budget = if is_erratic { ERRATIC } else { PREDICTABLE };

    let loads = diamond.loads(function).filter(|_| is_erratic);
    let is_cheap = |&inst: &Value| {
        loads.is_some_and(|loads| loads.contains(&inst)) || is_quick(function, target, inst)
    };
    let is_short = |insts: &[Value]| insts.len() <= budget.arm && insts.iter().all(is_cheap);
    let choices = || diamond.merges.iter().filter(|merge| merge.values[0] != merge.values[1]);
    let has_select = |ty| target.cost(Operation::Select, ty) != Cost::Emulated;
    // A processor that has selects but none for floats has their minimum and maximum.
    let is_extremum = |merge: &Merge| {
        function.type_of(left).is_float()
            && matches!(test, Comparison::Lt | Comparison::Gt)
            && (merge.values == [left, right] || merge.values == [right, left])
    };
    // With a branch, the next iteration can load through the pointer before the test's load is done.
    let delays_chase = goes_round
        && tests_data
        && !is_erratic
        && choices()
            .any(|merge| merge.values.iter().any(|&value| is_loaded_pointer(function, value)));
    diamond.arms(function).into_iter().all(is_short)
        && choices().count() <= budget.selects
        && choices().all(|merge| {
            has_select(function.type_of(merge.phi)) || (is_extremum(merge) && has_select(Type::I32))
        })
        && (loads.is_none() || has_select(Type::Ptr))
        && !delays_chase
}

fn is_loaded_pointer(function: &Function, value: Value) -> bool {
    matches!(function.op(value), Some(Op::Load(Type::Ptr, ..)))
}

/// Whether `value` is computed from what a load gives, in at most `depth` operations.
fn is_loaded(function: &Function, value: Value, depth: u32) -> bool {
    match function.op(value) {
        Some(Op::Load(..)) => true,
        Some(op @ (Op::Unary(..) | Op::Binary(..) | Op::Convert(..))) if depth > 0 => {
            let mut holds = false;
            op.for_each_operand(|operand| holds = holds || is_loaded(function, operand, depth - 1));
            holds
        }
        _ => false,
    }
}

/// Whether `inst` can run when it is not needed, at the cost of an addition.
fn is_quick(function: &Function, target: &TargetDescription, inst: Value) -> bool {
    let op = op(function, inst);
    let (operation, typical) = match *op {
        Op::Unary(operator, _) => (Operation::Unary(operator), inst),
        Op::Binary(operator, ..) => (Operation::Binary(operator), inst),
        Op::Compare(_, operand, _) => (Operation::Compare, operand),
        Op::Convert(how, ..) => (Operation::Convert(how), inst),
        Op::Select(..) => (Operation::Select, inst),
        _ => return is_speculatable(function, op),
    };
    is_speculatable(function, op)
        && function.ty(typical).is_some_and(|ty| target.cost(operation, ty) == Cost::Cheap)
}
