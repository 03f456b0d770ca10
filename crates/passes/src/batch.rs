//! Running several passes on one function, while it is in the processor's cache.
//!
//! A pass that has left a function as it was would do so again, so it is skipped until another has
//! changed that. The outcome is exactly that of running the passes one by one.

use altitude_ssa::Function;

/// Passes whose work on a function depends on nothing but that and the declarations.
#[derive(Clone, Debug)]
pub struct Batch {
    /// For each of the passes, the position of the first that has its name.
    first_runs: Vec<usize>,
}

impl Batch {
    /// The batch of the passes with these `names`.
    pub fn new(names: &[&str]) -> Self {
        let first_run = |name| names.iter().position(|other| other == name);
        Self { first_runs: names.iter().filter_map(first_run).collect() }
    }

    /// Calls `run` with the position of each pass that may have something to do, up to the first error.
    pub fn run<E>(
        &self,
        function: &mut Function,
        mut run: impl FnMut(usize, &mut Function) -> Result<(), E>,
    ) -> Result<(), E> {
        // For the first run of each pass, the revision that the pass was last given.
        let mut last_given = vec![None; self.first_runs.len()];
        for (position, &first_run) in self.first_runs.iter().enumerate() {
            let revision = Some(function.revision());
            if std::mem::replace(&mut last_given[first_run], revision) != revision {
                run(position, function)?;
            }
        }
        Ok(())
    }
}
