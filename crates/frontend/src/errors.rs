//! The errors of one run.

use altitude_base::{Diagnostic, Span};

use crate::limits;

/// Collects errors, up to a limit.
#[derive(Default)]
pub(crate) struct Errors {
    found: Vec<Diagnostic>,
    overflowed: bool,
}

impl Errors {
    /// Adds an error. Past the limit it is not even made, for a suggestion searches every name.
    pub(crate) fn report(&mut self, make: impl FnOnce() -> Diagnostic) {
        if self.found.len() == limits::ERRORS {
            self.overflowed = true;
            return;
        }
        let error = make();
        if !self.found.contains(&error) {
            self.found.push(error);
        }
    }

    /// Adds an error that is only a message.
    pub(crate) fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(|| Diagnostic::error(span, message));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    /// The errors in the order of the text, if there are any.
    pub(crate) fn finish(mut self) -> Result<(), Vec<Diagnostic>> {
        self.found.sort_by_key(|error| error.span().start());
        if self.overflowed {
            let message = format!("too many errors: only {} are shown", limits::ERRORS);
            self.found.push(Diagnostic::error(Span::NONE, message));
        }
        if self.found.is_empty() { Ok(()) } else { Err(self.found) }
    }
}
