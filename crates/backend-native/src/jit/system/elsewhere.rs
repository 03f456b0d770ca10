//! Stands in for the system on a host that is not x86-64 Linux. There the compiler refuses every module,
//! so nothing is ever loaded.

#![allow(unsafe_code, reason = "it has the signatures of the real module")]

use std::io;
use std::ops::Range;

use altitude_base::Diagnostic;

use super::arena::Protection;

pub(super) unsafe fn protect(_: Range<usize>, protection: Protection) -> io::Result<()> {
    let Protection { is_writable: _writable, is_executable: _executable } = protection;
    Err(io::ErrorKind::Unsupported.into())
}

pub(super) fn replace_stack_limit(_: usize) -> usize {
    0
}

pub(super) fn find(_: &str) -> Option<usize> {
    None
}

pub(super) fn run_main(
    _: *const u8,
    _: &[String],
    _: &[*const u8],
    _: &[*const u8],
) -> Result<i32, Diagnostic> {
    unreachable!("no module has been loaded")
}

pub(super) struct Frames;

impl Frames {
    pub(super) fn register(_: Vec<u8>) -> Self {
        Self
    }
}

#[derive(Debug)]
pub(super) struct Announcement;

impl Announcement {
    pub(super) fn new(_: Vec<u8>) -> Self {
        Self
    }
}
