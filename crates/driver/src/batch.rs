//! Running several passes in one go, when nobody looks between them.
//!
//! Each function goes through all of them while it is in the processor's cache. A pass that has
//! left a function as it was would do so again, so it is skipped until another has changed that.
//! The outcome is exactly that of running the passes one by one.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use altitude_base::{Declarations, FuncId, Remarks};
use altitude_ssa::{Function, Module};
use rayon::prelude::*;

use crate::parallel::in_function;
use crate::{Error, Pass};

/// Runs `passes`, which [can be batched](Pass::can_be_batched), and gives each its share of the time.
pub(crate) fn run(passes: &[Pass], module: &mut Module) -> Result<Vec<Duration>, Error> {
    let first_run = |pass: &Pass| passes.iter().position(|other| other.name() == pass.name());
    let (declarations, bodies) = module.split_mut();
    let batch = Batch {
        passes,
        first_runs: passes.iter().filter_map(first_run).collect(),
        nanoseconds: passes.iter().map(|_| AtomicU64::new(0)).collect(),
        declarations,
    };
    let start = Instant::now();
    let outcomes: Vec<_> = bodies.into_par_iter().map(|(id, body)| batch.run(id, body)).collect();
    outcomes.into_iter().collect::<Result<(), _>>()?;

    // The threads have worked at once, so their times add up to more than has passed.
    let (elapsed, times) = (start.elapsed(), batch.nanoseconds.into_iter());
    let times: Vec<_> = times.map(|time| time.into_inner() as f64).collect();
    let total = times.iter().sum::<f64>().max(1.0);
    Ok(times.into_iter().map(|time| elapsed.mul_f64(time / total)).collect())
}

struct Batch<'a> {
    passes: &'a [Pass],
    /// For each of the passes, the position of the first that has its name.
    first_runs: Vec<usize>,
    /// The time that each has taken, on all threads together.
    nanoseconds: Vec<AtomicU64>,
    declarations: &'a Declarations,
}

impl Batch<'_> {
    fn run(&self, id: FuncId, function: &mut Function) -> Result<(), Error> {
        // For the first run of each pass, the revision that the pass was last given.
        let mut last_given = vec![None; self.passes.len()];
        let (remarks, mut start) = (Remarks::new(false), Instant::now());
        for (position, pass) in self.passes.iter().enumerate() {
            let revision = Some(function.revision());
            if std::mem::replace(&mut last_given[self.first_runs[position]], revision) == revision {
                continue;
            }
            in_function(pass.name(), self.declarations, id, || {
                pass.run_on_function(function, id, self.declarations, &remarks)
            })?;
            let end = Instant::now();
            self.nanoseconds[position]
                .fetch_add((end - start).as_nanos() as u64, Ordering::Relaxed);
            start = end;
        }
        Ok(())
    }
}
