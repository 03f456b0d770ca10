//! Traps that come back to the host.
//!
//! Generated code calls one of the functions here, which unwinds as a panic does, to the nearest
//! [`catch`]. So the host's own frames in between are left in good order.

#![allow(unsafe_code, reason = "here generated code calls the host")]

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use altitude_backend_native::StackLimit;
use altitude_base::{Diagnostic, Span};

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Why generated code stopped, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trap {
    reason: String,
    span: Span,
}

/// Runs `call`, which calls generated code as `extern "C-unwind"`. A trap or an exhausted stack in that
/// code ends it with an error, and a panic of a host function goes on unwinding.
///
/// Outside of this, a trap is a panic, and nothing watches the stack. In a program that is built with
/// `panic = "abort"`, a trap ends the process.
pub fn catch<R>(call: impl FnOnce() -> R) -> Result<R, Trap> {
    let (_limit, was_catching) = (StackLimit::set(), IS_CATCHING.replace(true));
    let outcome = catch_unwind(AssertUnwindSafe(call));
    IS_CATCHING.set(was_catching);
    outcome.map_err(|payload| *payload.downcast().unwrap_or_else(|panic| resume_unwind(panic)))
}

impl Trap {
    /// A trap for a host function to [`raise`](Self::raise).
    pub fn new(reason: impl Into<String>, span: Span) -> Self {
        Self { reason: reason.into(), span }
    }

    /// Unwinds to the nearest [`catch`].
    pub fn raise(self) -> ! {
        assert!(IS_CATCHING.get(), "{self}, outside of `altitude_jit::catch`");
        resume_unwind(Box::new(self))
    }

    /// What went wrong, such as `integer overflow` or `stack overflow`.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// The operation that trapped, or the function whose frame did not fit on the stack.
    pub fn span(&self) -> Span {
        self.span
    }
}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "trap: {}", self.reason)
    }
}

impl std::error::Error for Trap {}

impl From<Trap> for Diagnostic {
    fn from(trap: Trap) -> Self {
        Self::error(trap.span, trap.reason)
    }
}

/// The address of the function that expanded code imports as `name`, if it is one of these.
pub(crate) fn find_raiser(name: &str) -> Option<usize> {
    let position = altitude_expand::RAISERS.iter().position(|&raiser| raiser == name)?;
    Some([raise as *const (), raise_on as *const ()][position].expose_provenance())
}

unsafe extern "C-unwind" fn raise(reason: *const c_char, place: u64) -> ! {
    // SAFETY: expanded code passes a constant string.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
    Trap::new(reason, Span::from_bits(place)).raise()
}

/// `template` is the whole line that an executable would print: the heading, the number and the place.
unsafe extern "C-unwind" fn raise_on(template: *const c_char, number: i64, place: u64) -> ! {
    // SAFETY: as above.
    let template = unsafe { CStr::from_ptr(template) }.to_string_lossy();
    let reason = (template.trim_start_matches("trap: ").trim_end_matches("%s\n"))
        .replace("%lld", &number.to_string())
        .replace("%llu", &number.cast_unsigned().to_string());
    Trap::new(reason, Span::from_bits(place)).raise()
}

pub(crate) extern "C-unwind" fn exhausted(function: u64) -> ! {
    Trap::new("stack overflow", Span::from_bits(function)).raise()
}
