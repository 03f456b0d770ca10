//! What is left to the system's `cc`: linking, and the text of `-E`. It prints its own messages.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use altitude_base::{Diagnostic, Span};
use altitude_driver::Error;
use tempfile::TempDir;

use super::request::Input;

pub(super) fn preprocess(path: &Path, flags: &[OsString]) -> Result<Vec<u8>, Error> {
    let mut cc = Command::new("cc");
    cc.arg("-E").args(flags).args(["-x", "c"]).arg(operand(path));
    run(&mut cc, "preprocess")
}

/// Links `inputs` into `output`. `objects` has the code of each source among them.
pub(super) fn link(inputs: &[Input], objects: &[Vec<u8>], output: &Path) -> Result<(), Error> {
    let scratch = scratch()?;
    let mut objects = objects.iter();
    let mut cc = Command::new("cc");
    for (position, input) in inputs.iter().enumerate() {
        match input {
            Input::Source(source) => {
                // The linker's messages and symbol table have the file's name, so that is kept
                // and the folder tells namesakes apart.
                let folder = scratch.path().join(position.to_string());
                let file = folder.join(source.renamed("o"));
                let object = objects.next().expect("each source has been compiled");
                let written = fs::create_dir(&folder).and_then(|()| fs::write(&file, object));
                written.map_err(|error| Error::file("write", &file, &error))?;
                cc.arg(file)
            }
            Input::Binary(path) => cc.arg(operand(path)),
            Input::LinkerFlag(word) => cc.arg(word),
        };
    }
    run(cc.arg("-o").arg(output).stdout(Stdio::inherit()), "link").map(drop)
}

/// A folder for the files that pass between Altitude and `cc`.
pub(super) fn scratch() -> Result<TempDir, Error> {
    TempDir::with_prefix("altitude-")
        .map_err(|error| Error::file("write in", &env::temp_dir(), &error))
}

/// `path`, spelt so that `cc` does not take it for a file of options.
fn operand(path: &Path) -> PathBuf {
    let is_marked = path.as_os_str().as_encoded_bytes().starts_with(b"@");
    Path::new(if is_marked { "." } else { "" }).join(path)
}

/// What `cc` prints on standard output, if it manages to do what `verb` says.
fn run(cc: &mut Command, verb: &str) -> Result<Vec<u8>, Error> {
    let failure = |why: String| Diagnostic::error(Span::NONE, format!("cannot {verb}: {why}"));
    Err(Error::from(match cc.stdin(Stdio::inherit()).stderr(Stdio::inherit()).output() {
        Ok(output) if output.status.success() => return Ok(output.stdout),
        Ok(output) => failure(format!("`cc` failed ({})", output.status)),
        Err(why) if why.kind() == io::ErrorKind::NotFound => {
            failure("there is no `cc` on the PATH".into()).with_help("install gcc or clang")
        }
        Err(why) => failure(format!("`cc` does not start: {why}")),
    }))
}
