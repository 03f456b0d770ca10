//! From the words of a `cc` command line to what is to be made of what.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use altitude_base::closest;
use altitude_driver::Error;

use super::flags::{DebugLevel, Flag, Goal, Meaning};
use super::inputs::{Input, Kind, Source};
use super::warnings::Warnings;

/// What a command line asks for.
#[derive(Debug, Default)]
pub(super) struct Request {
    pub(super) goal: Goal,
    pub(super) output: Option<PathBuf>,
    /// In the order given, which matters to the linker.
    pub(super) inputs: Vec<Input>,
    /// What follows the last `-O`.
    pub(super) level: Option<String>,
    pub(super) processor: Option<String>,
    pub(super) debug_level: DebugLevel,
    /// Prefixes of paths, each with what replaces it in debug information. The last match counts.
    pub(super) debug_prefix_maps: Vec<(PathBuf, PathBuf)>,
    pub(super) function_sections: bool,
    pub(super) data_sections: bool,
    pub(super) frame_pointer: bool,
    pub(super) keeps_callers: bool,
    pub(super) is_shared: bool,
    pub(super) warnings: Warnings,
    pub(super) is_verbose: bool,
    pub(super) wants_help: bool,
    pub(super) wants_version: bool,
    /// What `cc` is asked about the toolchain, with the flags that say where that is.
    pub(super) queries: Vec<String>,
    pub(super) has_query: bool,
    /// For the preprocessor and the front end.
    pub(super) c_flags: Vec<String>,
    pub(super) assembler_flags: Vec<String>,
    /// More flags for the preprocessor, if its text is the goal.
    pub(super) listing_flags: Vec<String>,
    /// Altitude's own flags, unparsed.
    pub(super) own_flags: Vec<String>,
    /// What will have no effect, though the user would expect one.
    pub(super) unheeded: Vec<String>,
    has_linker_input: bool,
    rules: Rules,
}

/// What the `-M` flags say about the make rules that list a file's headers.
#[derive(Debug, Default)]
struct Rules {
    are_listed: bool,
    are_on_the_side: bool,
    file: Option<PathBuf>,
    has_target: bool,
    /// Those that the preprocessor gets as they are.
    flags: Vec<String>,
}

impl Request {
    pub(super) fn parse(words: &[OsString]) -> Result<Self, Error> {
        let (mut request, mut kind) = (Self::default(), None);
        let mut words = words.iter();
        while let Some(word) = words.next() {
            if word == "-" || !word.as_encoded_bytes().starts_with(b"-") {
                request.inputs.push(Input::file(word.into(), kind)?);
                continue;
            }
            let word = text(word)?;
            let flag = Flag::find(word).ok_or_else(|| unknown(word))?;
            let mut value = &word[flag.name.len()..];
            let mut spelling = vec![word.to_owned()];
            if flag.takes_value && value.is_empty() {
                let missing = || Error::Usage(format!("`{word}` needs a value"));
                value = text(words.next().ok_or_else(missing)?)?;
                spelling.push(value.to_owned());
            }
            match flag.meaning {
                Meaning::Language if value == "none" => kind = None,
                Meaning::Language => kind = Some(value.parse()?),
                meaning => request.apply(meaning, value, spelling)?,
            }
        }
        request.check()?;
        Ok(request)
    }

    /// Takes in a flag that was written as the words of `spelling`.
    fn apply(&mut self, meaning: Meaning, value: &str, spelling: Vec<String>) -> Result<(), Error> {
        match meaning {
            Meaning::StopAt(goal) => self.goal = self.goal.min(goal),
            Meaning::Output => self.output = Some(value.into()),
            Meaning::Level => {
                // `-Ofast` would tell the headers of liberties with floats, and none is taken.
                let level = match value {
                    "" => "1",
                    "fast" => "3",
                    _ if value.parse().is_ok_and(|number: u32| number > 3) => "3",
                    level => level,
                };
                self.c_flags.push(format!("-O{level}"));
                self.level = Some(level.into());
            }
            Meaning::Processor => self.processor = Some(value.into()),
            Meaning::Debugging(level) => self.debug_level = level,
            Meaning::PrefixMap => {
                let malformed = || Error::Usage(format!("`{}` needs `OLD=NEW`", spelling[0]));
                let (old, new) = value.rsplit_once('=').ok_or_else(malformed)?;
                self.debug_prefix_maps.push((old.into(), new.into()));
                self.c_flags.extend(spelling);
            }
            Meaning::FunctionSections(wanted) => self.function_sections = wanted,
            Meaning::DataSections(wanted) => self.data_sections = wanted,
            Meaning::FramePointer(wanted) => self.frame_pointer = wanted,
            Meaning::SiblingCalls(wanted) => self.keeps_callers = !wanted,
            Meaning::PositionIndependent => {
                self.is_shared = true;
                self.c_flags.extend(spelling);
            }
            Meaning::Shared => {
                self.is_shared = true;
                self.pass_to_linker(spelling);
            }
            Meaning::Wrap => self.c_flags.push("-fwrapv".into()),
            Meaning::Threads => {
                self.c_flags.extend(spelling.clone());
                self.pass_to_linker(spelling);
            }
            Meaning::Warning => {
                self.warnings.apply(&spelling[0]);
                if Warnings::concerns_preprocessor(&spelling[0]) {
                    self.c_flags.extend(spelling);
                }
            }
            Meaning::Verbose => self.is_verbose = true,
            Meaning::Query => {
                self.has_query = true;
                self.queries.extend(spelling);
            }
            Meaning::Toolchain => {
                self.queries.extend(spelling.clone());
                self.c_flags.extend(spelling.clone());
                self.pass_to_linker(spelling);
            }
            Meaning::Help => self.wants_help = true,
            Meaning::Version => self.wants_version = true,
            Meaning::Preprocessor => self.c_flags.extend(spelling),
            Meaning::FastMath => self
                .c_flags
                .extend(["-fno-math-errno", "-funsafe-math-optimizations"].map(Into::into)),
            Meaning::Listing => self.listing_flags.extend(spelling),
            Meaning::Assembler => self.assembler_flags.extend(spelling),
            Meaning::Linker => self.pass_to_linker(spelling),
            Meaning::LinkerInput => {
                self.has_linker_input = true;
                self.pass_to_linker(spelling);
            }
            Meaning::OnlyRules => {
                (self.goal, self.rules.are_listed) = (Goal::Preprocessed, true);
                self.listing_flags.extend(spelling);
            }
            Meaning::AlsoRules => {
                self.rules.are_on_the_side = true;
                self.rules.flags.extend(spelling);
            }
            Meaning::RulesFile => self.rules.file = Some(value.into()),
            Meaning::RulesTarget => {
                self.rules.has_target = true;
                self.rules.flags.extend(spelling);
            }
            Meaning::RulesStyle => self.rules.flags.extend(spelling),
            Meaning::Own => self.own_flags.extend(spelling),
            Meaning::Hardening => self.unheeded.extend(spelling),
            Meaning::Nothing | Meaning::Language => {}
            Meaning::Refused => {
                let flag = &spelling[0];
                return Err(Error::Usage(format!(
                    "`{flag}` changes what is built, and Altitude cannot honour it"
                )));
            }
        }
        Ok(())
    }

    fn pass_to_linker(&mut self, words: Vec<String>) {
        self.inputs.extend(words.into_iter().map(Input::LinkerFlag));
    }

    /// Whether there is anything to compile or link.
    pub(super) fn has_inputs(&self) -> bool {
        self.files().next().is_some() || (self.has_linker_input && self.goal == Goal::Linked)
    }

    fn check(&self) -> Result<(), Error> {
        let sources = self.sources().count();
        let has = |test: fn(Kind) -> bool| self.sources().any(|source| test(source.kind));
        let Rules { are_listed, are_on_the_side, file, .. } = &self.rules;
        let fault = match self.goal {
            _ if self.wants_help || self.wants_version || self.has_query => return Ok(()),
            _ if !self.has_inputs() && self.is_verbose => return Ok(()),
            _ if !self.has_inputs() => "there are no input files",
            _ if file.is_some() && !are_listed && !are_on_the_side => "`-MF` needs `-MD` or `-MMD`",
            goal if goal > Goal::Checked && has(|kind| kind == Kind::Header) => {
                "a header cannot be precompiled; `-x c` compiles it as a source"
            }
            Goal::Linked => return Ok(()),
            _ if sources == 0 => "there is nothing to compile: the inputs can only be linked",
            Goal::Preprocessed if has(|kind| !kind.is_c() && !kind.has_directives()) => {
                "only C and `.S` files can be preprocessed"
            }
            Goal::Assembly if has(Kind::is_assembly) => {
                "`-S` has an input that is assembly already"
            }
            Goal::Assembly if sources > 1 && self.output.is_some() => {
                "`-o` names one file, but `-S` makes one for each source"
            }
            Goal::Objects if sources > 1 && self.output.is_some() => {
                "`-o` names one file, but `-c` makes one for each source"
            }
            _ => return Ok(()),
        };
        Err(Error::Usage(fault.into()))
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = &Source> {
        self.inputs.iter().filter_map(|input| match input {
            Input::Source(source) => Some(source),
            _ => None,
        })
    }

    /// Every input that is a file.
    pub(super) fn files(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().filter_map(|input| match input {
            Input::Source(Source { path, .. }) | Input::Binary(path) => Some(path.as_path()),
            Input::LinkerFlag(_) => None,
        })
    }

    /// The flags for preprocessing and compiling `source`, but for where its make rule goes.
    pub(super) fn flags_for(&self, source: &Source) -> Vec<OsString> {
        let mut flags: Vec<_> = self.c_flags.iter().map(OsString::from).collect();
        if source.kind.has_directives() {
            flags.extend(self.rules.flags.iter().map(OsString::from));
        } else if source.kind == Kind::Preprocessed {
            flags.push("-fpreprocessed".into());
        }
        if self.debug_level == DebugLevel::Variables
            && source.kind.is_c()
            && self.goal > Goal::Checked
        {
            flags.push("-g".into());
        }
        flags
    }

    /// Where the make rule for `source` goes, if it goes to a file of its own.
    pub(super) fn rule_file(&self, source: &Source) -> Option<PathBuf> {
        let usual = || match &self.output {
            Some(output) => output.with_extension("d"),
            None => source.renamed("d"),
        };
        let file = self.rules.file.clone().or_else(|| self.rules.are_on_the_side.then(usual));
        file.filter(|_| source.kind.has_directives())
    }

    /// The target of that rule, if the preprocessor would not know it.
    pub(super) fn rule_target(&self) -> Option<&Path> {
        self.output.as_deref().filter(|_| !self.rules.has_target && self.goal != Goal::Preprocessed)
    }
}

fn text(word: &OsString) -> Result<&str, Error> {
    word.to_str().ok_or_else(|| Error::Usage(format!("`{}` is not UTF-8", word.display())))
}

fn unknown(word: &str) -> Error {
    let hint = closest(word, Flag::names()).map(|meant| format!("; did you mean `{meant}`?"));
    Error::Usage(format!("`build` has no flag `{word}`{}", hint.unwrap_or_default()))
}
