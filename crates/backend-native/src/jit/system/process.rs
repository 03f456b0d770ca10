//! What the loader and C's start-up code do for an executable, done for code in this process.

#![allow(unsafe_code, reason = "here the JIT meets the C library and calls generated code")]

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr::null_mut;
use std::sync::atomic::AtomicU8;

use altitude_base::{Diagnostic, Span};

/// The size of the stack that `main` runs on. Only the pages that it touches take memory.
const STACK: usize = 1 << 30;

/// Its address marks the exit handlers of generated code, as a shared library's handle marks its.
static HANDLE: AtomicU8 = AtomicU8::new(0);

unsafe extern "C" {
    static environ: *mut *mut c_char;
    fn __cxa_atexit(handler: *const c_void, argument: *mut c_void, handle: *mut u8) -> c_int;
    fn __cxa_finalize(handle: *mut u8);
    fn at_quick_exit(handler: *const c_void) -> c_int;
}

unsafe extern "C" fn atexit(handler: *const c_void) -> c_int {
    // SAFETY: the program passes a function, which stays mapped, and ignores its argument.
    unsafe { __cxa_atexit(handler, null_mut(), HANDLE.as_ptr()) }
}

/// The address of `name` in the C library or the math library.
pub(in crate::jit) fn find(name: &str) -> Option<usize> {
    // These are in the part of glibc that is linked statically.
    match name {
        "atexit" => return Some(atexit as *const () as usize),
        "at_quick_exit" => return Some(at_quick_exit as *const () as usize),
        "pthread_atfork" => return Some(libc::pthread_atfork as *const () as usize),
        _ => {}
    }
    let name = CString::new(name).ok()?;
    // SAFETY: both strings are terminated. Should the library be missing, its null handle stands
    // for the default search.
    let address = unsafe {
        match libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) {
            address if !address.is_null() => address,
            _ => libc::dlsym(libc::dlopen(c"libm.so.6".as_ptr(), libc::RTLD_NOW), name.as_ptr()),
        }
    };
    (!address.is_null()).then_some(address.expose_provenance())
}

/// Calls `main` on this thread, so that signals reach it as they would in a process of its own.
pub(in crate::jit) fn run_main(
    main: *const u8,
    args: &[String],
    constructors: &[*const u8],
    destructors: &[*const u8],
) -> Result<i32, Diagnostic> {
    type Main = unsafe extern "C" fn(c_int, *mut *mut c_char, *mut *mut c_char) -> c_int;

    // The program may change its arguments, and keep them after `main` returns.
    let words = args.iter().map(|arg| CString::new(arg.as_str()).map(CString::into_raw));
    let argv: Result<Vec<_>, _> = words.chain([Ok(null_mut())]).collect();
    let argv = argv.map_err(|_| Diagnostic::error(Span::NONE, "an argument holds a null byte"))?;
    let (argc, argv) = (args.len() as c_int, argv.leak().as_mut_ptr());

    // SAFETY: each function is generated code that stays mapped. It takes these three arguments or
    // fewer, which the convention allows. What it does is the program's business.
    Ok(stacker::grow(STACK, || unsafe {
        // Rust ignores this signal, but a C program expects to die of it.
        let before = libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        let call = |function| std::mem::transmute::<*const u8, Main>(function)(argc, argv, environ);
        destructors.iter().rev().for_each(|destructor| _ = atexit(destructor.cast()));
        constructors.iter().for_each(|&constructor| _ = call(constructor));
        let status = call(main);
        __cxa_finalize(HANDLE.as_ptr());
        libc::fflush(null_mut());
        libc::signal(libc::SIGPIPE, before);
        status
    }))
}
