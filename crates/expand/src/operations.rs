//! The operations that may print, allocate or trap.

use altitude_base::Intrinsic;
use altitude_ssa::{Function, Op, Terminator, Value};

use crate::cursor::{Cursor, rewrite};
use crate::runtime::Runtime;
use crate::{division, print};

/// Expands them all in `function`.
pub(crate) fn expand(function: &mut Function, runtime: &mut Runtime<'_>) {
    rewrite(function, needs_expansion, |cursor, op| match *op {
        Op::Binary(op, mode, left, right) => Some(division::expand(cursor, op, mode, left, right)),
        Op::Intrinsic(ref what, ref operands) => intrinsic(cursor, runtime, what, operands),
        _ => Some(op.clone()),
    });
    report_traps(function, runtime);
}

fn needs_expansion(op: &Op<Value>) -> bool {
    match *op {
        Op::Binary(op, mode, ..) => division::needs_guard(op, mode),
        Op::Intrinsic(ref what, _) => !is_left_to_the_back_end(what),
        _ => false,
    }
}

fn is_left_to_the_back_end(what: &Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(what, CopyBytes | ZeroBytes | VaStart | Fence | Unlikely | Prefetch)
        || matches!(what, StackAlloc | StackSave | StackRestore | FrameAddress)
        || matches!(what, AtomicExchange(_) | AtomicAdd(_) | CompareExchange(_) | Extended(_))
        || matches!(what, Assembly(_) | Barrier | Opaque(_) | Fault)
}

fn intrinsic(
    cursor: &mut Cursor<'_>,
    runtime: &mut Runtime<'_>,
    what: &Intrinsic,
    operands: &[Value],
) -> Option<Op<Value>> {
    match what {
        Intrinsic::Alloc => return Some(runtime.call_at(cursor, "altitude.alloc", operands)),
        Intrinsic::Free => return Some(runtime.call(cursor, "free", operands)),
        Intrinsic::CodePoint => {
            return Some(runtime.call_at(cursor, "altitude.code_point", operands));
        }
        Intrinsic::Print(pieces) => print::expand(cursor, runtime, pieces, operands),
        _ => runtime.unsupported(cursor.span(), what.name()),
    }
    None
}

/// Puts a call that reports the trap, and never returns, before each `Terminator::Trap` that
/// control can come to.
fn report_traps(function: &mut Function, runtime: &mut Runtime<'_>) {
    for block in function.blocks() {
        let Terminator::Trap(reason) = function.terminator(block) else { continue };
        let last_callee =
            function.insts(block).last().and_then(|&last| function.callee(function.op(last)?));
        if last_callee
            .is_some_and(|id| runtime.declarations.function(id).signature().never_returns())
        {
            continue;
        }
        let reason = runtime.text(reason);
        let cursor = &mut Cursor::at(block, function.terminator_span(block), function);
        let reason = cursor.constant(reason);
        let report = runtime.call_at(cursor, "altitude.trap", &[reason]);
        cursor.emit(report);
    }
}
