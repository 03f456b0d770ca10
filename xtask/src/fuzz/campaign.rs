//! Working through seeds on every core.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use super::case::{Case, Outcome};
use super::{Campaign, Tools};
use crate::{Result, show_progress};

/// How many lines of a report are printed. Its file has them all.
const LINES_SHOWN: usize = 8;

/// What the workers share.
#[derive(Default)]
struct Tally {
    /// The seeds that nobody has taken yet.
    seeds: Range<u64>,
    passed: usize,
    skipped: usize,
    failed: usize,
}

impl Campaign {
    /// Tries `seeds`, starting none after `time`, and says how many failed.
    pub(super) fn run(&self, tools: &Tools, seeds: Range<u64>, time: Duration) -> Result<usize> {
        let (start, first) = (Instant::now(), seeds.start);
        let tally = Mutex::new(Tally { seeds, ..Tally::default() });
        let next = || (start.elapsed() < time).then(|| lock(&tally).seeds.next())?;
        let work = || {
            std::iter::from_fn(next).try_for_each(|seed| {
                self.try_seed(tools, seed, &tally).map_err(|error| format!("seed {seed}: {error}"))
            })
        };
        thread::scope(|scope| {
            let cores = thread::available_parallelism().map_or(1, usize::from);
            let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| worker.join().expect("workers do not panic"))
        })?;

        let (tally, seconds) = (lock(&tally), start.elapsed().as_secs_f64());
        show_progress("");
        println!("{}: seeds {first}..{}, {tally}, in {seconds:.1} s", self.name, tally.seeds.start);
        Ok(tally.failed)
    }

    fn try_seed(&self, tools: &Tools, seed: u64, tally: &Mutex<Tally>) -> Result<()> {
        let directory = tools.cases.join(format!("{}-{seed}", self.name));
        if directory.exists() {
            fs::remove_dir_all(&directory)?;
        }
        fs::create_dir_all(&directory)?;
        let outcome =
            (self.attempt)(&Case { tools, campaign: self.name, seed, directory: &directory })?;

        let mut tally = lock(tally);
        match &outcome {
            Outcome::Passed => tally.passed += 1,
            Outcome::Skipped => tally.skipped += 1,
            Outcome::Failed(_) => tally.failed += 1,
        }
        if let Outcome::Failed(what) = outcome {
            let repeat = format!("cargo xtask fuzz {} --seeds {seed}..{}", self.name, seed + 1);
            let report = format!("repeat with: {repeat}\n{what}");
            fs::write(directory.join("report.txt"), &report)?;
            show_progress("");
            println!("FAILED {}", directory.display());
            report.lines().take(LINES_SHOWN).for_each(|line| println!("  {line}"));
        } else {
            fs::remove_dir_all(&directory)?;
        }
        show_progress(&format!("{}: {tally}", self.name));
        Ok(())
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} passed, {} failed, {} skipped", self.passed, self.failed, self.skipped)
    }
}

fn lock(tally: &Mutex<Tally>) -> MutexGuard<'_, Tally> {
    tally.lock().expect("workers do not panic")
}
