//! What three-address code keeps for a debugger, on its way from a tree to SSA form.
//!
//! It holds only of the code as it was lowered, so an edit drops all but the function's name.

use std::ops::Range;
use std::sync::Arc;

use altitude_base::debug::{LocalId, Subprogram};
use altitude_base::{GlobalId, IdVec};
use rustc_hash::FxHashMap;

use crate::{Block, Function, Operand, Var};

/// Which function of the source some code is, and where it keeps the variables of that.
#[derive(Clone, Debug)]
pub struct Description {
    /// The function of the source.
    pub subprogram: Arc<Subprogram>,
    /// The variables that are locals of the source.
    pub locals: FxHashMap<Var, LocalId>,
    /// The locals that lie in memory, with their addresses: a slot or a parameter.
    pub homes: Vec<(LocalId, Operand)>,
    /// The globals that rewritten code assigns.
    pub unsettled: Vec<GlobalId>,
    /// Those that some statement assigned before it was rewritten, and no longer does.
    pub lost: Vec<GlobalId>,
    /// In order, and without overlap.
    pub(crate) rewritten: Vec<Rewritten>,
    /// The position of each block's leader in the stream.
    pub(crate) leaders: IdVec<Block, usize>,
}

/// The code of statements that a pass on the tree has replaced.
#[derive(Clone, Debug)]
pub struct Rewritten {
    /// Its positions in the stream of instructions and jumps.
    pub(crate) positions: Range<usize>,
    /// The variables that may have other values there, and after it, than the source says.
    pub hidden: Vec<Var>,
}

impl Description {
    /// The rewritten code that instruction `index` of `block` is part of. The terminator follows
    /// the last instruction.
    pub fn rewritten_at(&self, block: Block, index: usize) -> Option<&Rewritten> {
        let position = self.leaders.get(block)? + index;
        let next = self.rewritten.partition_point(|code| code.positions.end <= position);
        self.rewritten.get(next).filter(|code| code.positions.contains(&position))
    }
}

impl Function {
    /// What a debugger is to be told of it.
    #[doc(hidden)]
    pub fn description(&self) -> Option<&Description> {
        self.debug.as_deref()
    }

    /// An edit may remove or move an assignment, after which no variable can be vouched for.
    pub(crate) fn forget_variables(&mut self) {
        if let Some(description) = &mut self.debug {
            description.locals = FxHashMap::default();
            description.homes.clear();
        }
    }
}
