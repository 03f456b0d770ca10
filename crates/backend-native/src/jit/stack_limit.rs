//! How far down its thread's stack generated code may go.

use std::marker::PhantomData;

use super::system;

/// What is left below the limit: for the host's functions, for the handler, and for the unwinder.
const RESERVE: usize = 256 << 10;

/// While it lives, code with [stack checks](crate::Options::with_stack_checks) stops short of the end
/// of this thread's stack.
#[derive(Debug)]
pub struct StackLimit {
    outer: usize,
    _stays_on_its_thread: PhantomData<*const ()>,
}

impl StackLimit {
    /// Sets the limit for the stack that this is called on.
    pub fn set() -> Self {
        let remaining = stacker::remaining_stack();
        let here = std::ptr::from_ref(&remaining).addr();
        let limit = remaining.map_or(0, |remaining| here - remaining + RESERVE.min(remaining / 2));
        Self { outer: system::replace_stack_limit(limit), _stays_on_its_thread: PhantomData }
    }
}

impl Drop for StackLimit {
    fn drop(&mut self) {
        system::replace_stack_limit(self.outer);
    }
}
