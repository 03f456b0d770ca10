//! Why a program did not run to its end.

use std::{fmt, io};

use altitude_base::{BinOp, Diagnostic, Mode, Name, Span, Type};

/// A run that was cut short: why, where, and in which calls.
#[derive(Debug)]
pub struct Stop(Box<Parts>);

#[derive(Debug)]
struct Parts {
    cause: Cause,
    message: String,
    span: Span,
    calls: Vec<(Name, Span)>,
    steps: u64,
}

/// The kind of a [`Stop`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// An operation has no result, and traps on every target. A pass may delete an unused one.
    Trap,
    /// The program stopped itself: with `trap`, `abort` or a failed assertion.
    Abort,
    /// The program did something that has no meaning, and that passes may assume it does not.
    Undefined,
    /// The program used up the machine's memory or stack.
    Exhausted,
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
        let message = message.into();
        Self(Box::new(Parts { cause, message, span: Span::NONE, calls: vec![], steps: 0 }))
    }

    /// A trap with no place yet.
    #[cold]
    pub fn trap(message: impl Into<String>) -> Self {
        Self::new(Cause::Trap, message)
    }

    /// The trap that a program asks for, with no place yet.
    #[cold]
    pub fn abort(reason: impl Into<String>) -> Self {
        Self::new(Cause::Abort, reason)
    }

    /// The trap for undefined behaviour, with no place yet.
    #[cold]
    pub fn undefined(message: impl Into<String>) -> Self {
        Self::new(Cause::Undefined, message)
    }

    /// The trap for an integer division by zero in `mode`.
    #[cold]
    pub fn division_by_zero(mode: Mode) -> Self {
        let cause = if mode == Mode::Checked { Cause::Trap } else { Cause::Undefined };
        Self::new(cause, "division by zero")
    }

    /// The trap for `left op right`, which was promised not to overflow.
    #[cold]
    pub fn overflow(op: BinOp, ty: Type, left: u64, right: u64) -> Self {
        let (left, sign, right) = (left as i64, op.symbol(), right as i64);
        Self::undefined(format!("signed overflow: {left} {sign} {right} in {ty}"))
    }

    #[cold]
    pub(crate) fn exhausted(message: impl Into<String>) -> Self {
        Self::new(Cause::Exhausted, message)
    }

    /// The refusal to start a module that has no entry.
    pub fn no_entry() -> Self {
        Self::new(Cause::Invalid, "nothing to run: the program has no `main`, and no other entry")
    }

    #[cold]
    pub(crate) fn out_of_memory(size: u64) -> Self {
        Self::exhausted(format!("out of memory: no room for {size} bytes"))
    }

    /// Says where it happened, unless that is known already.
    #[cold]
    pub fn at(mut self, span: Span) -> Self {
        if self.0.span == Span::NONE {
            self.0.span = span;
        }
        self
    }

    pub(crate) fn within(mut self, calls: Vec<(Name, Span)>, steps: u64) -> Self {
        (self.0.calls, self.0.steps) = (calls, steps);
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

    /// How many steps the program had taken.
    pub fn steps(&self) -> u64 {
        self.0.steps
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
            Cause::Trap | Cause::Abort | Cause::Undefined => "trap",
            Cause::Exhausted | Cause::OutOfFuel => "trap",
            Cause::Unsupported => "unsupported",
            Cause::Arguments | Cause::Invalid | Cause::Output(_) => "error",
            Cause::Exit(_) => "exit",
        };
        write!(f, "{heading}: {}", self.message())
    }
}

impl std::error::Error for Stop {}
