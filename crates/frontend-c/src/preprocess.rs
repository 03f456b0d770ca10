//! Runs the system's preprocessor.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Output, Stdio};
use std::{fs, thread};

use altitude_base::{Diagnostic, Sources, Span};

use crate::features::{feature_flags, preprocessor_verdict};
use crate::flags::{Dialect, Flags};
use crate::plain;

/// How to compile C.
#[derive(Clone, Debug, Default)]
pub struct Options {
    flags: Vec<OsString>,
    has_assembly: bool,
    lacks_preprocessor: bool,
}

impl Options {
    /// The defaults of the system's `cc`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one argument for the preprocessor, such as `-Iinclude`, `-DNDEBUG` or `-std=c17`.
    /// Those that bear on the language, such as `-fwrapv` or `-funsigned-char`, are followed here too.
    ///
    /// It reaches `cc` as it is, through no shell: `-include` and its file are two arguments.
    pub fn with_flag(mut self, flag: impl Into<OsString>) -> Self {
        self.flags.push(flag.into());
        self
    }

    /// Accepts inline assembly, which only a back end with an assembler can take. Without this it is
    /// `unsupported`, unless its template is empty.
    pub fn with_assembly(self, has_assembly: bool) -> Self {
        Self { has_assembly, ..self }
    }

    /// Runs no `cc`, and so refuses a program that needs preprocessing.
    pub fn without_preprocessor(self) -> Self {
        Self { lacks_preprocessor: true, ..self }
    }

    pub(crate) fn language(&self) -> Flags {
        Flags::new(&self.flags, self.has_assembly)
    }
}

/// A translation unit after preprocessing.
#[derive(Debug)]
pub(crate) struct Preprocessed {
    /// What the user calls the main file.
    pub(crate) name: String,
    /// The main file as it was written.
    pub(crate) original: Vec<u8>,
    /// What `cc` printed: tokens, line markers, pragmas and the definitions of macros.
    pub(crate) text: Vec<u8>,
    pub(crate) dialect: Dialect,
}

/// Preprocesses `bytes` if there are any, under the name `path`, or else the file at `path`.
pub(crate) fn preprocess(
    path: &Path,
    bytes: Option<&[u8]>,
    options: &Options,
    sources: &mut Sources,
) -> Result<Preprocessed, Vec<Diagnostic>> {
    let failure = |message| vec![Diagnostic::error(Span::NONE, message)];
    let name = path.display().to_string();
    let original = match bytes {
        Some(bytes) => bytes.to_vec(),
        None => fs::read(path).map_err(|why| failure(format!("cannot read `{name}`: {why}")))?,
    };
    if options.lacks_preprocessor {
        let text = plain::without_comments(&original).map_err(|place| {
            let start = sources.add(&name, String::from_utf8_lossy(&original)).start();
            let refusal = Diagnostic::unsupported(
                Span::new(start + place.start, start + place.end),
                "this line needs the C preprocessor, and there is none here",
            );
            vec![refusal.with_help("declare what you call, as in `int printf(const char *, ...);`")]
        })?;
        return Ok(Preprocessed { name, original, text, dialect: options.language().dialect });
    }

    // `-dD` keeps the definitions, which tell the uses of macros from the text around them.
    let mut cc = Command::new("cc");
    // `-g` would add a line marker for the working directory.
    let flags = options.flags.iter().filter(|&flag| flag != "-g");
    cc.args(["-E", "-dD"]).args(feature_flags()).args(flags).args(["-x", "c"]).env("LC_ALL", "C");
    // A pipe cannot be read a second time.
    let output = if bytes.is_none() && path.is_file() {
        name_input(&mut cc, path).output()
    } else {
        feed(cc.arg("-"), &original)
    };
    let output = output.map_err(|why| match why.kind() {
        io::ErrorKind::NotFound => vec![
            Diagnostic::error(Span::NONE, "cannot preprocess C: there is no `cc` on the PATH")
                .with_help("install gcc or clang"),
        ],
        _ => failure(format!("cannot run `cc`: {why}")),
    })?;
    preprocessor_verdict(output.status, &output.stderr)
        .map_err(|messages| complaints(output.status, &messages))?;
    Ok(Preprocessed { name, original, text: output.stdout, dialect: options.language().dialect })
}

/// Passes `path` so that `cc` takes it for neither an option nor a file of options.
fn name_input<'a>(cc: &'a mut Command, path: &Path) -> &'a mut Command {
    // gcc hands the bare file name on to its compiler proper, unless it is given another.
    if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"@")) {
        cc.args(["-dumpbase", "input"]);
    }
    match path.as_os_str().as_encoded_bytes() {
        [b'-' | b'@', ..] => cc.arg(Path::new(".").join(path)),
        _ => cc.arg(path),
    }
}

/// Runs `command` on `input`, which another thread writes so that neither pipe fills up.
fn feed(command: &mut Command, input: &[u8]) -> io::Result<Output> {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let mut stdin = child.stdin.take().expect("standard input is piped");
    thread::scope(|scope| {
        // If `cc` stops reading, its status says why.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output()
    })
}

/// The errors of a `cc` that failed, each with the place that it named.
fn complaints(status: ExitStatus, text: &str) -> Vec<Diagnostic> {
    let mut messages: Vec<_> = (text.lines())
        .filter(|line| !line.starts_with(' '))
        .filter_map(|line| line.split_once(": fatal error: ").or(line.split_once(": error: ")))
        .map(|(place, message)| format!("{place}: {message}"))
        .collect();
    if messages.is_empty() {
        messages.push(format!("`cc -E` failed ({status}) {text}").trim_end().into());
    }
    messages.into_iter().map(|message| Diagnostic::error(Span::NONE, message)).collect()
}
