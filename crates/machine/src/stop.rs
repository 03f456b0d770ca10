//! Why a program did not run to its end.

use std::{fmt, io};

use altitude_base::{Diagnostic, Name, Span};

/// A run that was cut short: why, where, and in which calls.
#[derive(Debug)]
pub struct Stop(Box<Parts>);

#[derive(Debug)]
struct Parts {
    cause: Cause,
    message: String,
    span: Span,
    calls: Vec<(Name, Span)>,
}

/// The kind of a [`Stop`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The program did something that has no meaning, or used up the machine's memory or stack.
    Trap,
    /// The program ran longer than the [`Host`](crate::Host) allows.
    OutOfFuel,
    /// The program needs something that the interpreters do not have.
    Unsupported,
    /// The arguments do not fit the program.
    Arguments,
    /// The module does not verify, or has no entry.
    Invalid,
    /// The output could not be written.
    Output(io::ErrorKind),
    /// The program asked to end with this status. Only interpreters see it, as they unwind:
    /// [`start`](crate::start) makes it an [`Exit`](crate::Exit).
    Exit(u8),
}

impl Stop {
    /// A stop with no place yet.
    #[cold]
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self(Box::new(Parts { cause, message: message.into(), span: Span::NONE, calls: vec![] }))
    }

    /// A trap with no place yet.
    #[cold]
    pub fn trap(message: impl Into<String>) -> Self {
        Self::new(Cause::Trap, message)
    }

    /// The trap for an integer division by zero.
    #[cold]
    pub fn division_by_zero() -> Self {
        Self::trap("division by zero")
    }

    #[cold]
    pub(crate) fn out_of_memory(size: u64) -> Self {
        Self::trap(format!("out of memory: no room for {size} bytes"))
    }

    /// Says where it happened, unless that is known already.
    #[cold]
    pub fn at(mut self, span: Span) -> Self {
        if self.0.span == Span::NONE {
            self.0.span = span;
        }
        self
    }

    pub(crate) fn within(mut self, calls: Vec<(Name, Span)>) -> Self {
        self.0.calls = calls;
        self
    }

    /// What kind of stop it is.
    pub fn cause(&self) -> Cause {
        self.0.cause
    }

    /// What happened, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where it happened.
    pub fn span(&self) -> Span {
        self.0.span
    }

    /// The functions that were running, innermost first, each with the place of its call.
    pub fn calls(&self) -> &[(Name, Span)] {
        &self.0.calls
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::new(Cause::Output(error.kind()), format!("cannot write the output: {error}"))
    }
}

impl From<Diagnostic> for Stop {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(Cause::Invalid, diagnostic.message()).at(diagnostic.span())
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = match self.cause() {
            Cause::Trap | Cause::OutOfFuel => "trap",
            Cause::Unsupported => "unsupported",
            Cause::Arguments | Cause::Invalid | Cause::Output(_) => "error",
            Cause::Exit(_) => "exit",
        };
        write!(f, "{heading}: {}", self.message())
    }
}

impl std::error::Error for Stop {}
