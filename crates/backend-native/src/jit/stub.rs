//! A fixed address for a function that may be replaced.

#![allow(unsafe_code, reason = "here the JIT redirects generated code")]

use std::sync::atomic::{AtomicUsize, Ordering};

use altitude_base::Diagnostic;

use super::arena::{Need, Region, Zone};
use crate::failure;
use crate::x86_64::linking;

/// A jump through a variable.
#[derive(Debug)]
pub struct Stub(Region);

impl Stub {
    /// A stub that must be [aimed](Self::aim) before it is called.
    pub fn new() -> Result<Self, Diagnostic> {
        let [jump, word] =
            [linking::JUMP_LENGTH, size_of::<usize>()].map(|size| Need { size, align: 1 });
        let mut region = Region::new([jump, Need::default(), word]).map_err(failure)?;
        let jump = linking::jump_through(
            (region.start(Zone::Variables) - region.start(Zone::Code)) as i32,
        );
        region
            .write(Zone::Code, |code| code[..jump.len()].copy_from_slice(&jump))
            .map_err(failure)?;
        Ok(Self(region))
    }

    /// Where it is called.
    pub fn address(&self) -> usize {
        self.0.start(Zone::Code)
    }

    /// Sends the calls to come to `function`. Other threads may be calling it meanwhile.
    pub fn aim(&self, function: usize) {
        let word = std::ptr::with_exposed_provenance_mut(self.0.start(Zone::Variables));
        // SAFETY: the word is the region's own and aligned, and the jump reads it in one piece.
        unsafe { AtomicUsize::from_ptr(word) }.store(function, Ordering::Release);
    }
}
