//! What a file on the command line is, by its extension or by `-x`.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use altitude_driver::{Error, Language};

/// The extensions by which `cc` knows the sources of its other languages. The linker would take one
/// for a script, and its complaint would mislead.
const FOREIGN: &[&str] =
    &["cc", "cp", "cpp", "cxx", "c++", "ii", "hh", "hpp", "m", "mm", "f", "F", "f90", "F90"];

#[derive(Debug)]
pub(super) enum Input {
    Source(Source),
    /// An object file, a library or a linker script.
    Binary(PathBuf),
    LinkerFlag(String),
}

#[derive(Debug)]
pub(super) struct Source {
    pub(super) path: PathBuf,
    pub(super) kind: Kind,
}

/// What a source is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Program(Language),
    Header,
    /// C that has been through the preprocessor.
    Preprocessed,
    Assembly,
    AssemblyWithDirectives,
}

/// The kinds that only `build` reads, each with its name after `-x` and its extensions.
const KINDS: &[(Kind, &str, &[&str])] = &[
    (Kind::Header, "c-header", &["h"]),
    (Kind::Preprocessed, "cpp-output", &["i"]),
    (Kind::Assembly, "assembler", &["s"]),
    (Kind::AssemblyWithDirectives, "assembler-with-cpp", &["S", "sx"]),
];

impl Input {
    /// The file `path`, which is of the `given` kind if it follows `-x`. As for `cc`, one of no
    /// known kind is the linker's.
    pub(super) fn file(path: PathBuf, given: Option<Kind>) -> Result<Self, Error> {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let row = KINDS.iter().find(|(_, _, extensions)| extensions.contains(&&*extension));
        let kind = given
            .or(row.map(|&(kind, ..)| kind))
            .or(Language::of(&path).ok().map(Kind::Program))
            .or((path == Path::new("-")).then_some(Kind::Program(Language::C)));
        match kind {
            Some(kind) => Ok(Self::Source(Source { path, kind })),
            None if FOREIGN.contains(&&*extension) => Err(Error::Usage(format!(
                "`{}` is in a language that Altitude does not compile",
                path.display()
            ))),
            None => Ok(Self::Binary(path)),
        }
    }
}

impl Source {
    /// The file in the current directory that has its name, but this `extension`.
    pub(super) fn renamed(&self, extension: &str) -> PathBuf {
        Path::new(self.path.file_name().unwrap_or_default()).with_extension(extension)
    }
}

impl Kind {
    /// The language of the front end that reads it. Assembly has none.
    pub(super) fn language(self) -> Option<Language> {
        match self {
            Self::Program(language) => Some(language),
            Self::Header | Self::Preprocessed => Some(Language::C),
            Self::Assembly | Self::AssemblyWithDirectives => None,
        }
    }

    pub(super) fn is_c(self) -> bool {
        self.language() == Some(Language::C)
    }

    pub(super) fn is_assembly(self) -> bool {
        self.language().is_none()
    }

    /// Whether it may use macros and include headers.
    pub(super) fn has_directives(self) -> bool {
        matches!(self, Self::Program(Language::C) | Self::Header | Self::AssemblyWithDirectives)
    }
}

impl FromStr for Kind {
    type Err = Error;

    /// Reads what follows `-x`.
    fn from_str(word: &str) -> Result<Self, Error> {
        match KINDS.iter().find(|&&(_, name, _)| name == word) {
            Some(&(kind, ..)) => Ok(kind),
            None => word.parse().map(Self::Program),
        }
    }
}
