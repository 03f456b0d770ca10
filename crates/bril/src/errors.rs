//! Going on after an error, to report several in one run.

use altitude_base::Diagnostic;

/// The errors so far.
#[derive(Default)]
pub(crate) struct Errors(Vec<Diagnostic>);

impl Errors {
    /// More would not be read, and each may cost a search of all names for a suggestion.
    const MOST: usize = 20;

    /// The result of `step`, unless it fails or there are too many errors to try it.
    pub(crate) fn attempt<T>(&mut self, step: impl FnOnce() -> Result<T, Diagnostic>) -> Option<T> {
        if self.is_full() {
            return None;
        }
        step().map_err(|error| self.report(error)).ok()
    }

    pub(crate) fn report(&mut self, error: Diagnostic) {
        if !self.is_full() {
            self.0.push(error);
        }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.0.len() == Self::MOST
    }

    /// Fails with the errors so far, in the order of the text and one for each place.
    pub(crate) fn check(&mut self) -> Result<(), Vec<Diagnostic>> {
        self.0.sort_by_key(Diagnostic::span);
        self.0.dedup_by_key(|error| error.span());
        if self.0.is_empty() { Ok(()) } else { Err(std::mem::take(&mut self.0)) }
    }
}
