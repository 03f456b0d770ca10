//! Errors and warnings. Translation goes on after an error, to find more.

use std::fmt::Display;

use altitude_base::{Diagnostic, Errors, Severity, Span};

use crate::syntax::SystemHeaders;

/// Why a construct could not be translated. It has no diagnostic if the cause was reported before.
pub(crate) struct Failure(pub(crate) Option<Diagnostic>);

pub(crate) type Checked<T> = Result<T, Failure>;

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(Some(diagnostic))
    }
}

/// The failure that is an error at `span`, with a message as `format!` takes it.
macro_rules! fail {
    ($span:expr, $($message:tt)+) => {
        Err($crate::report::Failure::from(altitude_base::Diagnostic::error($span, format!($($message)+))))
    };
}
pub(crate) use fail;

pub(crate) fn unsupported<T>(span: Span, construct: impl Into<String>) -> Checked<T> {
    Err(Diagnostic::unsupported(span, construct).into())
}

/// An error about a name that was declared before, at `earlier`.
pub(crate) fn clash<T>(span: Span, message: impl Into<String>, earlier: Span) -> Checked<T> {
    Err(Diagnostic::error(span, message).with_label(earlier, "the earlier one is here").into())
}

/// The diagnostics of one translation unit.
pub(crate) struct Report<'a> {
    system: &'a SystemHeaders,
    diagnostics: Vec<Diagnostic>,
    failures: usize,
    /// GCC's names of the warnings that are not given.
    excused: Vec<String>,
}

impl<'a> Report<'a> {
    pub(crate) fn new(system: &'a SystemHeaders) -> Self {
        Self { system, diagnostics: Vec::new(), failures: 0, excused: Vec::new() }
    }

    /// Notes the failure, if `outcome` is one, so that translation can go on after it.
    pub(crate) fn recover<T>(&mut self, outcome: Checked<T>) -> Option<T> {
        let note = |Failure(diagnostic)| {
            // A refused attribute is met again at each use of its function.
            let diagnostic = diagnostic.filter(|new| !self.diagnostics.contains(new));
            self.failures += usize::from(diagnostic.is_some());
            self.diagnostics.extend(diagnostic.filter(|_| self.failures <= Errors::MOST));
        };
        outcome.map_err(note).ok()
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.failures > 0
    }

    /// Whether it is still worth looking for errors, or for advice on them.
    pub(crate) fn is_listening(&self) -> bool {
        self.failures < Errors::MOST
    }

    /// How many diagnostics there have been.
    pub(crate) fn count(&self) -> usize {
        self.diagnostics.len()
    }

    /// Takes back the failures after the first `count` diagnostics, if they are all refusals of
    /// valid C, and gives the first.
    pub(crate) fn retract_refusals(&mut self, count: usize) -> Option<Diagnostic> {
        let is = |severity| move |diagnostic: &Diagnostic| diagnostic.severity() == severity;
        if self.diagnostics[count..].iter().any(is(Severity::Error)) || !self.is_listening() {
            return None;
        }
        let refusals = Vec::from_iter(
            self.diagnostics.extract_if(count.., |one| is(Severity::Unsupported)(one)),
        );
        self.failures -= refusals.len();
        refusals.into_iter().next()
    }

    /// As [`warn`](Self::warn), for what GCC's flag `-Wname` is about.
    pub(crate) fn warn_as(&mut self, name: &str, span: Span, message: impl Display) {
        if !self.excused.iter().any(|excused| excused == name) {
            self.warn(span, format!("{message} [-W{name}]"));
        }
    }

    /// Gives no more of the warning `name`, unless a system header asks for that, at `span`.
    pub(crate) fn excuse(&mut self, name: &str, span: Span) {
        if !self.system.contains(span) {
            self.excused.push(name.into());
        }
    }

    /// Warns, unless `span` is in a system header or there have been many diagnostics.
    pub(crate) fn warn(&mut self, span: Span, message: impl Into<String>) {
        if self.diagnostics.len() < Errors::MOST && !self.system.contains(span) {
            self.always_warn(span, message);
        }
    }

    pub(crate) fn always_warn(&mut self, span: Span, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::warning(span, message));
    }

    /// The warnings, or after a failure all the diagnostics.
    pub(crate) fn finish(self) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        if self.has_failed() { Err(self.diagnostics) } else { Ok(self.diagnostics) }
    }
}
