//! Carrying what a tree says for a debugger over to its code.

use std::sync::Arc;

use altitude_base::{GlobalId, Id, IdVec};
use altitude_hir::{Rewrite, StmtId, VarId};
use rustc_hash::FxHashSet;

use super::Lowering;
use super::places::Place;
use crate::Function;
use crate::debug::{Description, Rewritten};
use crate::ir::LastJump;

/// What the lowering has found of the statements that passes have replaced.
#[derive(Default)]
pub(super) struct Rewrites {
    /// Whether it is inside one, which then accounts for those within it.
    is_inside: bool,
    code: Vec<Rewritten>,
    globals: Vec<GlobalId>,
    /// The variables and the globals that have lost all their assignments in one.
    abandoned: FxHashSet<VarId>,
    abandoned_globals: Vec<GlobalId>,
}

/// A replaced statement whose code is being emitted, and the position where that starts.
pub(super) struct Open(Rewrite, usize);

impl Lowering<'_> {
    /// To be called before the code of the statement `id`.
    pub(super) fn open_rewrite(&mut self, id: StmtId) -> Option<Open> {
        if self.rewrites.is_inside {
            return None;
        }
        let rewrite = self.function.rewrite(id, self.types)?;
        self.rewrites.is_inside = true;
        Some(Open(rewrite, self.code.position().index()))
    }

    /// To be called after it.
    pub(super) fn close_rewrite(&mut self, Open(Rewrite { before, after }, start): Open) {
        // A statement that has no code left hides its variables from the next instruction on.
        let end = self.code.position().index().max(start + 1);
        let assigned = before.variables.iter().chain(&after.variables);
        let hidden = assigned.filter_map(|&variable| match self.variables[variable] {
            Place::Var(var) => Some(var),
            Place::Memory(..) => None,
        });
        let rewrites = &mut self.rewrites;
        match rewrites.code.last_mut() {
            Some(last) if start < last.positions.end => {
                last.positions.end = end;
                last.hidden.extend(hidden);
            }
            _ => rewrites.code.push(Rewritten { positions: start..end, hidden: hidden.collect() }),
        }
        let is_abandoned = |variable: &VarId| after.variables.binary_search(variable).is_err();
        rewrites.abandoned.extend(before.variables.into_iter().filter(is_abandoned));
        let is_abandoned = |global: &GlobalId| after.globals.binary_search(global).is_err();
        rewrites.abandoned_globals.extend(before.globals.into_iter().filter(is_abandoned));
        rewrites.globals.extend(after.globals);
        rewrites.is_inside = false;
    }

    /// The description of the code, if the tree has one. It is not complete until it is [attached](attach).
    pub(super) fn describe(&mut self) -> Option<Description> {
        let (subprogram, locals) = self.function.description()?;
        let Rewrites { code, globals, abandoned, abandoned_globals, .. } =
            std::mem::take(&mut self.rewrites);
        let mut description = Description {
            subprogram: Arc::new(subprogram.clone()),
            locals: Default::default(),
            homes: Vec::new(),
            unsettled: globals,
            lost: abandoned_globals,
            rewritten: code,
            leaders: IdVec::new(),
        };
        for &(variable, local) in locals {
            match self.variables[variable] {
                Place::Var(var) => _ = description.locals.insert(var, local),
                Place::Memory(..) if abandoned.contains(&variable) => {}
                Place::Memory(address, _) => description.homes.push((local, address.base())),
            }
        }
        Some(description)
    }
}

/// Gives `function`, which has just been cut into blocks, its `description`.
pub(super) fn attach(function: &mut Function, mut description: Description) {
    let mut position = 0;
    for block in function.blocks.values() {
        description.leaders.push(position);
        position += block.insts.len() + usize::from(block.last_jump != LastJump::Omitted);
    }
    for code in &mut description.rewritten {
        code.hidden.sort_unstable();
        code.hidden.dedup();
    }
    function.debug = Some(Box::new(description));
}
