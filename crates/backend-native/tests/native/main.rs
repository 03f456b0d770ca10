//! The native back end, from SSA text to running code.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]
#![allow(unsafe_code, reason = "the tests call generated code")]

mod convention;
mod frames;
mod objects;
mod operators;
mod programs;
mod refusals;

use std::path::Path;
use std::process::Command;

use altitude_backend_native::{Jit, Options};
use altitude_base::target::FeatureLevel;
use altitude_ssa::Module;

/// Parses `text`, in which a semicolon also ends a line.
#[track_caller]
fn parse(text: &str) -> Module {
    altitude_ssa::parse(&text.replace(';', "\n")).unwrap_or_else(|error| {
        let line = text.get(error.span().start()..).and_then(|rest| rest.lines().next());
        panic!("{error}, at {line:?}")
    })
}

/// With the quick register allocator, and with the thorough one for any processor and for this one.
fn levels() -> [Options; 3] {
    [
        (false, FeatureLevel::Baseline),
        (true, FeatureLevel::Baseline),
        (true, FeatureLevel::of_host()),
    ]
    .map(|(optimize, level)| Options::new().with_optimization(optimize).with_features(Some(level)))
}

/// The function `name`, which must have the type `(i64, i64) -> i64`.
fn function(jit: &Jit, module: &Module, name: &str) -> extern "C" fn(u64, u64) -> u64 {
    let address = jit.address(module.declarations().find_function(name).unwrap()).unwrap();
    // SAFETY: the tests define it with this signature, and the code stays mapped.
    unsafe { std::mem::transmute(address) }
}

/// The output of `command`, which must succeed in `directory` without a word on standard error.
#[track_caller]
fn run(directory: &Path, command: &[&str]) -> String {
    let local = directory.join(command[0]);
    let program = if local.exists() { &local } else { Path::new(command[0]) };
    let output = Command::new(program).args(&command[1..]).current_dir(directory).output().unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(
        output.status.success() && err.is_empty(),
        "{command:?}: {}\n{out}{err}",
        output.status
    );
    out.into()
}
