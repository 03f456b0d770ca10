//! The system's assembler, which makes the object of a program with inline assembly.

use std::process::{Command, Stdio};
use std::{fs, io};

use altitude_base::{Diagnostic, Span};

use crate::scratch::{Folder, Process};

/// The object that `as` makes of `text`. Its complaints name the lines of the program's own assembly.
pub(crate) fn assemble(text: &str) -> Result<Vec<u8>, Diagnostic> {
    let failure = |why: String| Diagnostic::error(Span::NONE, format!("cannot assemble: {why}"));
    run(text).map_err(|error| failure(format!("`as` does not run: {error}")))?.map_err(failure)
}

/// The object, or what the assembler has said instead.
fn run(text: &str) -> io::Result<Result<Vec<u8>, String>> {
    let scratch = Folder::new()?;
    let [source, object] = ["code.s", "code.o"].map(|name| scratch.path().join(name));
    fs::write(&source, text)?;
    let mut command = Command::new("as");
    command.arg("--64").arg(source).arg("-o").arg(&object).stderr(Stdio::piped());
    let mut assembler = Process::spawn(&mut command)?;
    let said = assembler.stderr.take().map(io::read_to_string).transpose()?.unwrap_or_default();
    if assembler.wait()?.success() {
        return fs::read(object).map(Ok);
    }
    let complaints = said.lines().filter(|line| !line.ends_with("Assembler messages:"));
    Ok(Err(Vec::from_iter(complaints).join("\n")))
}
