//! The `altitude` command as people use it, and the pass manager as a library.

mod analyses;
mod bad_input;
mod bril;
#[cfg(feature = "native")]
mod c_attributes;
mod c_errors;
mod c_programs;
mod c_ranges;
mod c_scopes;
mod c_views;
mod c_volatile;
mod classroom;
mod dag;
mod ddg;
#[cfg(feature = "native")]
mod debugging;
// The manual shows what the default features print.
#[cfg(all(feature = "llvm", feature = "native", feature = "wasmi"))]
mod docs;
mod explore;
mod flags;
mod formats;
mod limits;
mod loop_passes;
mod miden;
#[cfg(feature = "native")]
mod native;
mod pass_manager;
mod running;
mod saved_files;
mod stages;
mod validate;
mod vectorize;
mod vectors;
#[cfg(feature = "wasmi")]
mod wasm;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use expect_test::Expect;
use tempfile::TempDir;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Runs `altitude` with the words of `line`, in `directory`.
fn altitude(directory: &Path, line: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_altitude"));
    command.current_dir(directory).args(line.split_whitespace()).output().unwrap()
}

fn folder_with(name: &str, contents: impl AsRef<[u8]>) -> TempDir {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join(name), contents).unwrap();
    folder
}

/// What a terminal would show, and the exit status unless it is 0.
fn transcript(output: &Output) -> String {
    let text = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
    let text: String = text.lines().map(|line| line.trim_end().to_owned() + "\n").collect();
    match output.status.code().unwrap() {
        0 => text,
        status => format!("{text}[exit {status}]\n"),
    }
}

/// Saves `contents` as the file that `line` names in its second word, and runs `line`.
fn outcome(line: &str, contents: impl AsRef<[u8]>) -> String {
    let folder = folder_with(line.split_whitespace().nth(1).unwrap(), contents);
    transcript(&altitude(folder.path(), line))
}

#[track_caller]
fn check(line: &str, contents: impl AsRef<[u8]>, expected: Expect) {
    expected.assert_eq(&outcome(line, contents));
}
