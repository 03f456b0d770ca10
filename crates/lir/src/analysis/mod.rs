//! The classical dataflow analyses, on the blocks of a verified function.
//!
//! They keep dense sets for each block, which is what a reader wants to see and what an optimizer
//! cannot afford. So they leave out the temporaries that never carry a value from one block to
//! another, and refuse a function whose sets would still be [too large](TooLarge).
//!
//! ```
//! use altitude_lir::analysis::Liveness;
//!
//! let module = altitude_lir::parse("function first(a: i32, b: i32) -> i32 {\n return a\n }")?;
//! let (_, function) = module.bodies().next().unwrap();
//! let liveness = Liveness::new(function)?;
//! let entry = function.blocks().next().unwrap();
//! let live = liveness.sets().before(entry).iter().map(|id| liveness.variables()[id]);
//! assert!(live.eq([function.params()[0]]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod available;
mod busy;
mod constants;
mod expressions;
mod gen_kill;
mod interference;
mod liveness;
mod reaching;
mod variables;

use altitude_base::{Id, IdVec};

pub use available::AvailableExpressions;
pub use expressions::ExpressionId;
pub use gen_kill::BlockSets;
pub use liveness::Liveness;
pub use reaching::{Definition, DefinitionId, ReachingDefinitions};
pub use variables::VariableId;
// For the other crates of the workspace only, and so free to change.
#[doc(hidden)]
pub use {
    busy::BusyExpressions,
    constants::{Constants, Lattice},
    gen_kill::{GenKill, Paths},
    interference::{Colouring, Interference, Removal},
};

pub(crate) use self::expressions::{Expressions, Input};
use crate::ir::BasicBlock;
use crate::{Block, Function, Terminator};

/// `function` with a block for each instruction and for each terminator, in the same order. An
/// analysis of that has the sets around each instruction.
fn one_instruction_to_a_block(function: &Function) -> Function {
    let mut count = 0;
    let mut first_of = |block: &BasicBlock| {
        count += block.insts.len() + 1;
        Block::new(count - block.insts.len() - 1)
    };
    let firsts: IdVec<Block, _> = function.blocks.values().map(&mut first_of).collect();
    let mut blocks = IdVec::<Block, _>::new();
    for block in function.blocks.values() {
        for inst in &block.insts {
            let next = Terminator::Jump(Block::new(blocks.len() + 1));
            blocks.push(BasicBlock::new(vec![inst.clone()], next, inst.span()));
        }
        let terminator = block.terminator.retarget(|target| firsts[target]);
        blocks.push(BasicBlock::new(Vec::new(), terminator, block.span));
    }
    Function { blocks, ..function.clone() }
}

/// A function has too many blocks, and too much to track in each, for dense sets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TooLarge {
    blocks: usize,
    members: usize,
    noun: &'static str,
}

impl std::fmt::Display for TooLarge {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { blocks, members, noun } = self;
        write!(f, "{blocks} blocks times {members} {noun} is over the limit of {}", Self::LIMIT)
    }
}

impl std::error::Error for TooLarge {}

impl TooLarge {
    /// The most that the blocks times the possible members of a set may come to.
    pub const LIMIT: usize = 1 << 24;

    pub(crate) fn check(blocks: usize, members: usize, noun: &'static str) -> Result<(), Self> {
        let fits = blocks.saturating_mul(members) <= Self::LIMIT;
        if fits { Ok(()) } else { Err(Self { blocks, members, noun }) }
    }
}
