//! What the bodies of a module's functions do to memory, as a pass has summed it up for their callers.
//!
//! Nothing here is part of the program: it is not printed, and to forget it costs only speed.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{FuncId, GlobalId};

/// The summaries of a module.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// A function without one may do anything.
    pub functions: FxHashMap<FuncId, Summary>,
    /// The globals whose address never leaves the function that names them.
    pub hidden: FxHashSet<GlobalId>,
}

/// What a call of one function may do, with all that it calls.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// What it may read.
    pub reads: Reach,
    /// What it may write.
    pub writes: Reach,
    /// The pointers that it may store, return, or otherwise let escape.
    pub keeps: Positions,
}

/// A set of objects outside a function's own frame.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reach {
    /// Those that these parameters point into.
    pub params: Positions,
    /// These.
    pub globals: Vec<GlobalId>,
    /// Any that an escaped pointer may lead to.
    pub escaped: bool,
    /// Those, and every global too.
    pub everything: bool,
}

/// A set of positions in a list of parameters. All from the 64th on count as one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Positions(u64);

impl Positions {
    /// Adds `position`.
    pub fn insert(&mut self, position: usize) {
        self.0 |= 1 << position.min(63);
    }

    /// Whether it has `position`.
    pub fn contains(self, position: usize) -> bool {
        self.0 >> position.min(63) & 1 != 0
    }
}

impl Reach {
    /// A longer list is not worth searching at each query.
    const MOST_GLOBALS: usize = 16;

    /// Adds the global `id`.
    pub fn add_global(&mut self, id: GlobalId) {
        if !self.everything && !self.globals.contains(&id) {
            self.globals.push(id);
            if self.globals.len() > Self::MOST_GLOBALS {
                self.add_everything();
            }
        }
    }

    /// Adds all that code outside the module could reach, or have this module reach for it.
    pub fn add_everything(&mut self) {
        (self.globals, self.escaped, self.everything) = (Vec::new(), true, true);
    }
}
