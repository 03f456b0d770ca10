//! What the JIT needs of Linux, glibc and the unwinder.

#![allow(unsafe_code, reason = "here the JIT meets the system")]

mod debugger;
mod process;

use std::arch::asm;
use std::io;
use std::ops::Range;

pub(super) use self::debugger::Announcement;
pub(super) use self::process::{find, run_main};
use super::arena::Protection;
use crate::x86_64::STACK_LIMIT;

unsafe extern "C" {
    fn __register_frame(section: *const u8);
    fn __deregister_frame(section: *const u8);
}

/// # Safety
///
/// The `pages` must be the JIT's own, and keep the rights that their users need.
pub(super) unsafe fn protect(pages: Range<usize>, protection: Protection) -> io::Result<()> {
    let write = if protection.is_writable { libc::PROT_WRITE } else { 0 };
    let execute = if protection.is_executable { libc::PROT_EXEC } else { 0 };
    let start = std::ptr::with_exposed_provenance_mut(pages.start);
    // SAFETY: the caller vouches for it.
    match unsafe { libc::mprotect(start, pages.len(), libc::PROT_READ | write | execute) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Sets this thread's [`STACK_LIMIT`], and gives the one before.
pub(super) fn replace_stack_limit(limit: usize) -> usize {
    let outer;
    // SAFETY: the word is this thread's, and only code that checks its stack reads it.
    unsafe {
        asm!(
            "mov {outer}, fs:[{word}]",
            "mov fs:[{word}], {limit}",
            outer = out(reg) outer,
            limit = in(reg) limit,
            word = const STACK_LIMIT,
            options(nostack, preserves_flags),
        );
    }
    outer
}

/// An `.eh_frame` section that the unwinder knows while this lives.
pub(super) struct Frames(Vec<u8>);

impl Frames {
    pub(super) fn register(mut section: Vec<u8>) -> Self {
        // An entry of no length ends it.
        section.extend(0u32.to_le_bytes());
        // SAFETY: the bytes stay where they are until they have been taken back.
        unsafe { __register_frame(section.as_ptr()) };
        Self(section)
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        // SAFETY: it has been registered, once.
        unsafe { __deregister_frame(self.0.as_ptr()) };
    }
}
