//! The compiler as `site/worker.js` calls it. Text passes through the module's memory as UTF-8.

#![cfg(target_family = "wasm")]
#![allow(unsafe_code, reason = "here the browser calls the compiler")]

use altitude_driver::{Program, ReadOptions, live};
use serde_json::Value;

#[link(wasm_import_module = "worker")]
unsafe extern "C" {
    /// Copies the request to `bytes`.
    fn read_request(bytes: *mut u8);
    fn write_answer(bytes: *const u8, length: usize);
    /// Takes the message of a panic, which ends the module.
    fn write_crash(bytes: *const u8, length: usize);
}

/// Answers a request of `length` bytes, which has the `text` of the program and its `language`.
#[unsafe(no_mangle)]
pub extern "C" fn compile(length: usize) {
    std::panic::set_hook(Box::new(|crash| {
        let message = crash.to_string();
        // SAFETY: the worker only reads these bytes.
        unsafe { write_crash(message.as_ptr(), message.len()) }
    }));
    let mut bytes = vec![0; length];
    // SAFETY: the worker writes as many bytes as it has announced.
    unsafe { read_request(bytes.as_mut_ptr()) };
    let request: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    let [text, language] =
        ["text", "language"].map(|field| request[field].as_str().unwrap_or_default());
    let (name, options) =
        (format!("program.{language}"), ReadOptions::new().without_preprocessor());
    let answer = live::answer(&request, &name, |sources| {
        Program::read(sources, &name, text.into(), language.parse()?, &options)
    });
    // SAFETY: the worker only reads these bytes.
    unsafe { write_answer(answer.as_ptr(), answer.len()) }
}
