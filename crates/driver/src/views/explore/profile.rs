//! Execution counts that keep up with a program as the steps change it.

use std::collections::BTreeMap;

use altitude_base::FuncId;
use altitude_machine::Cause;

use crate::validate::Bench;
use crate::{Behaviour, Error, Ir};

/// A program that takes more steps is run only for the views, and not after each pass.
const SHORT_RUN: u64 = 10_000_000;
/// Likewise one that takes more than this part of its fuel.
const FUEL_PER_RUN: u64 = 25;

pub(super) struct Profiler<'a, 'b> {
    bench: &'a Bench<'b>,
    fuel: u64,
    first_run: Option<Behaviour>,
    /// That of the program as it is now, if it has been run since it last changed.
    current: Option<Profile>,
}

struct Profile {
    /// The steps of a run that got to its end.
    executed: Option<u64>,
    counts: BTreeMap<FuncId, Vec<u64>>,
}

impl<'a, 'b> Profiler<'a, 'b> {
    pub(super) fn new(bench: &'a Bench<'b>, fuel: u64) -> Self {
        Self { bench, fuel, first_run: None, current: None }
    }

    /// Notes that the program has changed to `ir`, and runs it if that costs little.
    pub(super) fn follow(&mut self, ir: &Ir) -> Result<(), Error> {
        self.current = None;
        let is_long = self
            .first_run
            .as_ref()
            .is_some_and(|run| run.steps > Some(SHORT_RUN.min(self.fuel / FUEL_PER_RUN)));
        if is_long { Ok(()) } else { self.catch_up(ir) }
    }

    /// Runs `ir`, unless that has been done. A trap is no error: the counts up to it are kept.
    pub(super) fn catch_up(&mut self, ir: &Ir) -> Result<(), Error> {
        let has_blocks = matches!(ir, Ir::Lir(_) | Ir::Ssa(_));
        if self.current.is_some() || !has_blocks {
            return Ok(());
        }
        let (run, counts) = self.bench.profile(ir, self.fuel);
        if matches!(run.cause(), Some(Cause::Arguments | Cause::Invalid)) {
            return Err(run.into_error());
        }
        self.current = Some(Profile { executed: run.steps.filter(|_| run.ending.is_ok()), counts });
        self.first_run.get_or_insert(run);
        Ok(())
    }

    pub(super) fn executed(&self) -> Option<u64> {
        self.current.as_ref()?.executed
    }

    /// How often each block of the function `id` ran. One that was never called has no counts.
    pub(super) fn counts(&self, id: FuncId) -> Option<Vec<u64>> {
        Some(self.current.as_ref()?.counts.get(&id).cloned().unwrap_or_default())
    }

    pub(super) fn into_first_run(self) -> Option<Behaviour> {
        self.first_run
    }
}
