//! What can be done with [`Op`] and [`Terminator`] whatever their operands are: checking types,
//! writing and reading text, and executing.
//!
//! An IR that is made of them implements [`Body`], and adds what is its own. To *use* such an IR,
//! nothing here is needed.

mod check;
mod execute;
mod mentions;
mod outline;
mod routine;
mod text;
mod vectors;

use altitude_base::graph::Graph;
use altitude_base::{IdVec, Name, Span, Type};

pub use check::Checker;
pub use execute::execute;
pub use mentions::{Mention, for_each_mention};
pub use outline::{Adjacency, Outline, block_names, is_named};
pub use routine::EdgeCopy;
pub(crate) use text::{
    ACCESSES, CONVERSIONS, Dialect, MODES, Token, UNSIGNED, declared_twice, pieces, run, with,
    with_conversion,
};
pub use text::{
    CallStyle, Header, Labels, Reader, Scope, Writer, read_module, version_line, write_module,
};

use crate::{Block, Constant, Op, Slot, SlotId, Terminator};

/// What the operands of a function refer to: numbered registers, constants and slots.
pub trait Operands {
    /// What its operations take as operands.
    type Operand: Copy;

    /// How many registers there are.
    fn registers(&self) -> usize;

    /// The name of a register, and its type if it can be read.
    fn register(&self, register: usize) -> (Option<&Name>, Option<Type>);

    /// The registers that the arguments arrive in.
    fn parameters(&self) -> impl Iterator<Item = usize>;

    /// The slots.
    fn frame(&self) -> &IdVec<SlotId, Slot>;

    /// Where `operand` gets its value. It must answer for an operand of another function too.
    fn resolve(&self, operand: Self::Operand) -> Source;
}

/// The body of a function, as blocks of operations.
pub trait Body: Operands + Graph<Node = Block> {
    /// The operations of `block`, each with the register it writes and its span.
    fn instructions(
        &self,
        block: Block,
    ) -> impl Iterator<Item = (Option<usize>, &Op<Self::Operand>, Span)>;

    /// The terminator of `block`, and its span.
    fn ending(&self, block: Block) -> (&Terminator<Self::Operand>, Span);

    /// The label or the statement number that the program gives `block`.
    fn block_name(&self, block: Block) -> Option<&Name>;

    /// The block that only stands for running off the end of the text. It is the last, and no view
    /// counts it.
    fn implied_exit(&self) -> Option<Block> {
        None
    }
}

/// Where an operand gets its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// From a register.
    Register(usize),
    /// From nowhere.
    Constant(Constant),
}
