//! Machine code: `build`, `run --at native` and its views.

mod assembly;
mod build_systems;
mod dialect;
mod files;
mod flags;
mod guard;
mod inputs;
mod instructions;
mod linking;
mod outputs;
mod pitfalls;
mod registers;
mod running;
mod signatures;
mod symbols;
mod tail_calls;
mod warnings;

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use expect_test::Expect;
use tempfile::TempDir;

use crate::transcript;

/// What a terminal shows when each line of `script` is run by a shell, among `files`. No command
/// may leave a temporary file behind.
fn session(files: &[(&str, &str)], script: &str) -> String {
    let (folder, temporary) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    for (name, contents) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    let binaries = Path::new(env!("CARGO_BIN_EXE_altitude")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), env::var("PATH").unwrap());
    let mut shown = String::new();
    for line in script.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(&folder).env_clear();
        shell.env("PATH", &path).env("TMPDIR", temporary.path());
        shown += &format!("$ {line}\n{}", transcript(&shell.output().unwrap()));
    }
    assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0, "{shown}");
    shown
}

/// Runs the commands in the `expected` transcript, which start with `$ `.
#[track_caller]
fn check(files: &[(&str, &str)], expected: Expect) {
    let commands = expected.data().lines().filter_map(|line| line.trim().strip_prefix("$ "));
    expected.assert_eq(&session(files, &commands.collect::<Vec<_>>().join("\n")));
}

const HELLO: (&str, &str) =
    ("hello.c", "#include <stdio.h>\nint main(void) { puts(\"hello\"); return 0; }\n");
