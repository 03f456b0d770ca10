//! Running several passes in one [`Batch`], when nobody looks between them.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use altitude_base::{Remarks, map_in_parallel};
use altitude_passes::Batch;
use altitude_ssa::Module;

use crate::clock::Instant;
use crate::parallel::in_function;
use crate::{Error, Pass};

/// Runs `passes`, which [can be batched](Pass::can_be_batched), and gives each its share of the time.
pub(crate) fn run(passes: &[Pass], module: &mut Module) -> Result<Vec<Duration>, Error> {
    let batch = Batch::new(&Vec::from_iter(passes.iter().map(Pass::name)));
    let nanoseconds: Vec<_> = passes.iter().map(|_| AtomicU64::new(0)).collect();
    let (declarations, bodies) = module.split_mut();
    let start = Instant::now();
    let outcomes = map_in_parallel(bodies, |(id, body)| {
        let (remarks, mut last) = (Remarks::new(false), Instant::now());
        batch.run(body, |position, body| {
            let pass = &passes[position];
            in_function(pass.name(), declarations, id, || {
                pass.run_on_function(body, id, declarations, &remarks)
            })?;
            let time = std::mem::replace(&mut last, Instant::now()).elapsed();
            nanoseconds[position].fetch_add(time.as_nanos() as u64, Ordering::Relaxed);
            Ok(())
        })
    });
    outcomes.into_iter().collect::<Result<(), Error>>()?;

    // The threads have worked at once, so their times add up to more than has passed.
    let elapsed = start.elapsed();
    let times: Vec<_> = nanoseconds.into_iter().map(|time| time.into_inner() as f64).collect();
    let total = times.iter().sum::<f64>().max(1.0);
    Ok(times.into_iter().map(|time| elapsed.mul_f64(time / total)).collect())
}
