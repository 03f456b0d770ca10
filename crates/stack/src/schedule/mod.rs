//! From a graph to one-address code.
//!
//! 1. `order` lines the needed nodes up, each where possible right before its first use, and finds
//!    the last use of every value.
//! 2. `locals` finds a local for each value that is *spilled*.
//! 3. `shuffle` keeps the other values on the stack, and writes the code. If it finds one out of
//!    reach, that one is spilled too, and the last two steps are repeated.
//!
//! | target | arguments arrive | a value waits |
//! | --- | --- | --- |
//! | `Target::with_reach(n)` | on the stack | on the stack, across `if`s, loops and calls. It gets a local only if a use would find it at depth `n` or more, or if it sinks below `4n` |
//! | `Target::without_reach()` | in locals | in a local, which is used again after the value's last use |
//! | `.with_all_in_locals()` | as before | in a local, even if its one use is the next instruction. This is a baseline to measure against |

mod locals;
mod order;
mod shuffle;

use altitude_base::{BitSet, Id, IdVec};

use self::order::Plan;
use crate::demand::Demand;
use crate::{Code, Graph, Instruction, Local, Operation};

/// After this many attempts, every value is spilled, which always works. One attempt finds nearly
/// all that must be, since taking a value off the stack brings the others closer.
const ATTEMPTS: usize = 16;

/// What the scheduler must know of a stack machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    reach: u8,
    pub(crate) has_arguments_in_locals: bool,
    /// Whether a local may be read before it is set.
    has_cleared_locals: bool,
    is_naive: bool,
}

impl Target {
    /// A machine that can copy or move any of the top `reach` values, as the Miden VM can with 16.
    /// A function finds its arguments on the stack, the last on top.
    pub const fn with_reach(reach: u8) -> Self {
        Self { reach, has_arguments_in_locals: false, has_cleared_locals: false, is_naive: false }
    }

    /// A machine that can neither copy nor move, as WebAssembly. A function finds its arguments in
    /// its first locals, and may read any other before it is set, for an undefined value.
    pub const fn without_reach() -> Self {
        Self { reach: 0, has_arguments_in_locals: true, has_cleared_locals: true, is_naive: false }
    }

    /// The same machine, used naively: every value goes through a local.
    pub const fn with_all_in_locals(self) -> Self {
        Self { reach: 0, is_naive: true, ..self }
    }
}

/// The code for what the results and effects of `graph` need.
pub fn schedule<O: Operation>(graph: &Graph<O>, target: Target) -> Code<O> {
    let demand = Demand::new(graph);
    let plan = Plan::new(graph, &demand, target);
    let count = graph.values.len();
    let mut spilled = if target.reach == 0 { BitSet::full(count) } else { BitSet::new(count) };
    for attempt in 1.. {
        let homes = locals::assign(graph, &demand, &plan, target, &spilled);
        if let Some(code) = shuffle::write(graph, &demand, &plan, target, &homes, &mut spilled) {
            let fixed = if target.has_arguments_in_locals { graph.params().len() } else { 0 };
            return without_unused_locals(code, fixed);
        }
        if attempt == ATTEMPTS {
            spilled = BitSet::full(count);
        }
    }
    unreachable!("with every value spilled, none is out of reach")
}

/// Numbers the locals after the first `fixed` in the order of their first mention.
fn without_unused_locals<O>(mut code: Code<O>, fixed: usize) -> Code<O> {
    let mut kept: IdVec<Local, _> = code.locals.values().take(fixed).copied().collect();
    let mut numbers: IdVec<Local, _> =
        code.locals.ids().map(|local| (local.index() < fixed).then_some(local)).collect();
    for instruction in &mut code.instructions {
        if let Instruction::Get(local) | Instruction::Set(local) | Instruction::Tee(local) =
            instruction
        {
            *local = *numbers[*local].get_or_insert_with(|| kept.push(code.locals[*local]));
        }
    }
    Code { locals: kept, ..code }
}
