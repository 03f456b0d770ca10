//! What is left to the system's `cc`: assembling, linking, the text of `-E`, and what it knows of
//! the toolchain. It prints its own messages.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::{env, fs, io};

use altitude_base::{Diagnostic, Span};
use altitude_driver::Error;
use altitude_driver::scratch::{Folder, Process};
use altitude_frontend_c::{feature_flags, included_files, preprocessor_verdict};

use super::flags::DebugLevel;
use super::inputs::{Input, Source};
use super::request::Request;
use crate::outputs::protect;

/// The command that prints the file `path`, which is in `cc`'s `language`, preprocessed.
fn preprocessor(path: &Path, language: &str, flags: &[OsString]) -> Command {
    let mut cc = Command::new("cc");
    cc.arg("-E").args(flags).args(["-x", language]).arg(operand(path)).stdout(Stdio::piped());
    cc
}

/// What `cc -E` makes of `source`. `listing_flags` change only how that is shown.
pub(super) fn preprocess(
    Source { path, kind }: &Source,
    flags: &[OsString],
    listing_flags: &[String],
) -> Result<Vec<u8>, Error> {
    let language = if kind.is_assembly() { "assembler-with-cpp" } else { "c" };
    // Assembly sees the same macros as C, but has no operators for feature tests.
    let applies = |flag: &String| !kind.is_assembly() || flag.starts_with("-U");
    let features = feature_flags().into_iter().filter(applies).map(OsString::from);
    let flags: Vec<_> = features.chain(flags.iter().cloned()).collect();
    let command = || preprocessor(path, language, &flags);
    // `-P`, `-M` and `-dM` leave out the line markers, which name the headers.
    if !listing_flags.is_empty()
        && path.is_file()
        && let Ok(plain) = command().output()
    {
        protect(included_files(&plain.stdout));
    }
    let scratch = scratch()?;
    let log = scratch.path().join("messages");
    let file = File::create(&log).map_err(|error| Error::file("write", &log, &error))?;
    let (status, text) =
        attempt(command().args(listing_flags).env("LC_ALL", "C").stderr(file), "preprocess")?;
    let messages = fs::read(&log).map_err(|error| Error::file("read", &log, &error))?;
    let verdict = preprocessor_verdict(status, &messages);
    let (Ok(messages) | Err(messages)) = &verdict;
    _ = io::stderr().write_all(messages.as_bytes());
    verdict.map_err(|_| failure("preprocess", format!("`cc` failed ({status})")))?;
    protect(included_files(&text));
    Ok(text)
}

/// Has `cc -v` show where headers are searched for with `flags`, which CMake reads.
pub(super) fn show_search_path(flags: &[String]) -> Result<(), Error> {
    let flags: Vec<_> = flags.iter().map(OsString::from).collect();
    let mut cc = preprocessor(Path::new("-"), "c", &flags);
    // An empty file may draw a warning, and that an error.
    run(cc.args(["-v", "-w"]).stdin(Stdio::null()), "preprocess").map(drop)
}

/// The object file of the assembly in `source`. `flags` are for the preprocessor.
pub(super) fn assemble(
    source: &Source,
    flags: &[OsString],
    request: &Request,
) -> Result<Vec<u8>, Error> {
    let scratch = scratch()?;
    let (mut input, object) = (operand(&source.path), scratch.path().join("output.o"));
    if source.kind.has_directives() {
        input = scratch.path().join("input.s");
        let text = preprocess(source, flags, &[])?;
        fs::write(&input, text).map_err(|error| Error::file("write", &input, &error))?;
    }
    let mut cc = tool(request, &scratch);
    // Among the C flags are the folders for `.include`, the prefix maps and `-B`.
    cc.arg("-c").args(&request.c_flags).args(&request.assembler_flags);
    if request.debug_level != DebugLevel::None {
        cc.arg("-g");
    }
    run(cc.args(["-x", "assembler"]).arg(input).arg("-o").arg(&object), "assemble")?;
    fs::read(&object).map_err(|error| Error::file("read", &object, &error))
}

/// Links the inputs of `request` into `output`. `objects` has the code of each source among them.
pub(super) fn link(request: &Request, objects: &[Vec<u8>], output: &Path) -> Result<(), Error> {
    let scratch = scratch()?;
    let mut objects = objects.iter();
    let mut cc = tool(request, &scratch);
    for (position, input) in request.inputs.iter().enumerate() {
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
            // `cc` must not compile it, whatever its extension means there.
            Input::Binary(path) => cc.arg("-Xlinker").arg(operand(path)),
            Input::LinkerFlag(word) => cc.arg(word),
        };
    }
    run(cc.arg("-o").arg(output), "link").map(drop)
}

/// What `cc` prints on its standard output for `flags` alone.
pub(super) fn ask(flags: &[impl AsRef<OsStr>]) -> Result<Vec<u8>, Error> {
    run(Command::new("cc").args(flags).stdout(Stdio::piped()), "ask about the toolchain")
}

/// `cc`, with its temporary files in `scratch`, so that they go with ours however it ends.
fn tool(request: &Request, scratch: &Folder) -> Command {
    let mut cc = Command::new("cc");
    cc.env("TMPDIR", scratch.path());
    if request.is_verbose {
        cc.arg("-v");
    }
    cc
}

/// A folder for the files that pass between Altitude and `cc`.
pub(super) fn scratch() -> Result<Folder, Error> {
    Folder::new().map_err(|error| Error::file("write in", &env::temp_dir(), &error))
}

/// `path`, spelt so that `cc` does not take it for a file of options.
fn operand(path: &Path) -> PathBuf {
    let is_marked = path.as_os_str().as_encoded_bytes().starts_with(b"@");
    Path::new(if is_marked { "." } else { "" }).join(path)
}

/// What `cc` prints into the pipe on its standard output, if it has one and manages to do what `verb` says.
fn run(cc: &mut Command, verb: &str) -> Result<Vec<u8>, Error> {
    let (status, text) = attempt(cc, verb)?;
    if status.success() {
        Ok(text)
    } else {
        Err(failure(verb, format!("`cc` failed ({status})")).into())
    }
}

/// As [`run`], but whatever status `cc` ends with.
fn attempt(cc: &mut Command, verb: &str) -> Result<(ExitStatus, Vec<u8>), Diagnostic> {
    let outcome = Process::spawn(cc).and_then(|mut cc| {
        let mut text = Vec::new();
        if let Some(mut pipe) = cc.stdout.take() {
            pipe.read_to_end(&mut text)?;
        }
        Ok((cc.wait()?, text))
    });
    outcome.map_err(|why| match why.kind() {
        io::ErrorKind::NotFound => {
            failure(verb, "there is no `cc` on the PATH".into()).with_help("install gcc or clang")
        }
        _ => failure(verb, format!("`cc` does not start: {why}")),
    })
}

fn failure(verb: &str, why: String) -> Diagnostic {
    Diagnostic::error(Span::NONE, format!("cannot {verb}: {why}"))
}
