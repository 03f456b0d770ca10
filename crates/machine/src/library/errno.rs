//! `<errno.h>`.

use super::Function;

/// The errors that the library reports, with Linux's numbers.
#[derive(Clone, Copy)]
pub(super) enum Errno {
    BadStream = 9,
    NoMemory = 12,
    Invalid = 22,
    Domain = 33,
    Range = 34,
    Overflow = 75,
    IllegalSequence = 84,
}

pub(super) fn find(name: &str) -> Option<Function> {
    (name == "__errno_location").then_some(|call| Ok(call.library().errno))
}
