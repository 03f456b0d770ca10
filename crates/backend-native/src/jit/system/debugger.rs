//! The JIT interface of gdb (its manual, "JIT Compilation Interface"): a list of objects in memory, and
//! a function in which the debugger has a breakpoint.

use std::arch::global_asm;
use std::ptr::null_mut;
use std::sync::{Mutex, PoisonError};

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    object: *const u8,
    size: u64,
}

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    subject: *mut Entry,
    first: *mut Entry,
}

// Both are weak, since another JIT in the same program may define them too.
global_asm!(
    ".pushsection .data.__jit_debug_descriptor, \"aw\"",
    ".weak __jit_debug_descriptor",
    ".type __jit_debug_descriptor, @object",
    ".p2align 3",
    "__jit_debug_descriptor: .long 1, 0; .quad 0, 0",
    ".popsection",
    ".pushsection .text.__jit_debug_register_code, \"ax\"",
    ".weak __jit_debug_register_code",
    ".type __jit_debug_register_code, @function",
    "__jit_debug_register_code: ret",
    ".popsection",
);

unsafe extern "C" {
    static mut __jit_debug_descriptor: Descriptor;
    fn __jit_debug_register_code();
}

static LIST: Mutex<()> = Mutex::new(());

/// An object that the debugger knows while this lives.
#[derive(Debug)]
pub(in crate::jit) struct Announcement {
    /// The address of its entry in the list.
    entry: usize,
    _object: Vec<u8>,
}

impl Announcement {
    pub(in crate::jit) fn new(object: Vec<u8>) -> Self {
        let _lock = LIST.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the lock guards the list, all of whose entries are alive.
        unsafe {
            let (next, size) = (__jit_debug_descriptor.first, object.len() as u64);
            let entry = Box::into_raw(Box::new(Entry {
                next,
                previous: null_mut(),
                object: object.as_ptr(),
                size,
            }));
            if let Some(next) = next.as_mut() {
                next.previous = entry;
            }
            __jit_debug_descriptor.first = entry;
            notify(REGISTER, entry);
            Self { entry: entry.expose_provenance(), _object: object }
        }
    }
}

impl Drop for Announcement {
    fn drop(&mut self) {
        let _lock = LIST.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = std::ptr::with_exposed_provenance_mut::<Entry>(self.entry);
        // SAFETY: as above, and the entry came from a box.
        unsafe {
            let Entry { next, previous, .. } = *entry;
            match previous.as_mut() {
                Some(previous) => previous.next = next,
                None => __jit_debug_descriptor.first = next,
            }
            if let Some(next) = next.as_mut() {
                next.previous = previous;
            }
            notify(UNREGISTER, entry);
            drop(Box::from_raw(entry));
        }
    }
}

/// # Safety
///
/// The lock must be held.
unsafe fn notify(action: u32, entry: *mut Entry) {
    // SAFETY: the caller vouches for the descriptor, and the function only returns.
    unsafe {
        (__jit_debug_descriptor.action, __jit_debug_descriptor.subject) = (action, entry);
        __jit_debug_register_code();
    }
}
