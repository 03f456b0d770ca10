//! The `-W` flags: which of a front end's warnings are shown, and which are errors.
//!
//! A warning has GCC's name for it at the end of its message, as in `[-Wint-conversion]`. Any name
//! is accepted in a flag, since one that no warning has is only about a warning that never comes.

use std::collections::HashMap;

use altitude_base::{Diagnostic, Severity, Sources};
use altitude_driver::{Error, Program};

use crate::console::warn;

/// The warnings that the preprocessor gives. It gets no flag on any other, as it refuses a name
/// that it does not know.
const OF_PREPROCESSOR: &[&str] = &[
    "builtin-macro-redefined",
    "comment",
    "cpp",
    "date-time",
    "deprecated",
    "endif-labels",
    "expansion-to-defined",
    "trigraphs",
    "undef",
];

/// The warnings on what the standard forbids, which `-pedantic-errors` makes errors.
const REQUIRED_BY_STANDARD: &[&str] = &[
    "discarded-qualifiers",
    "implicit-function-declaration",
    "implicit-int",
    "incompatible-pointer-types",
    "int-conversion",
    "pedantic",
    "pointer-sign",
];

/// The warnings that GCC gives only after `-Wall` or their own flag. Without either, a program
/// that is clean for `gcc -Werror` may draw them.
const ON_REQUEST: &[&str] = &["pointer-sign", "unknown-pragmas"];

/// The warning that GCC does not have, and that only its own `-Werror=` makes an error.
const OWN: &str = "unwinding";

/// What the flags have said so far. Of two on the same thing, the later counts.
#[derive(Debug, Default)]
pub(super) struct Warnings {
    are_silenced: bool,
    are_errors: bool,
    is_pedantic: bool,
    is_enabled: HashMap<String, bool>,
    /// This overrides `are_errors`, whichever came first.
    is_error: HashMap<String, bool>,
}

/// One flag, taken apart.
enum Setting<'a> {
    Silence,
    Pedantic,
    AllErrors(bool),
    Error(&'a str, bool),
    Enable(&'a str, bool),
}

impl<'a> Setting<'a> {
    fn of(flag: &'a str) -> Self {
        let Some(rest) = flag.strip_prefix("-W") else {
            return if flag == "-w" { Self::Silence } else { Self::Pedantic };
        };
        let (rest, is_on) = rest.strip_prefix("no-").map_or((rest, true), |rest| (rest, false));
        // `-Werror-implicit-function-declaration` is an older spelling.
        match rest.strip_prefix("error=").or(rest.strip_prefix("error-")) {
            Some(name) => Self::Error(name, is_on),
            None if rest == "error" => Self::AllErrors(is_on),
            None => Self::Enable(rest, is_on),
        }
    }
}

impl Warnings {
    /// Takes in `-w`, `-pedantic-errors`, or a flag that starts with `-W`.
    pub(super) fn apply(&mut self, flag: &str) {
        match Setting::of(flag) {
            Setting::Silence => self.are_silenced = true,
            Setting::Pedantic => self.is_pedantic = true,
            Setting::AllErrors(is_on) => self.are_errors = is_on,
            Setting::Enable(name, is_on) => set(&mut self.is_enabled, name, is_on),
            Setting::Error(name, is_on) => {
                set(&mut self.is_error, name, is_on);
                if is_on {
                    set(&mut self.is_enabled, name, true);
                }
            }
        }
    }

    /// Whether the preprocessor must get that `flag` too.
    pub(super) fn concerns_preprocessor(flag: &str) -> bool {
        match Setting::of(flag) {
            Setting::Error(name, _) | Setting::Enable(name, _) => OF_PREPROCESSOR.contains(&name),
            Setting::Silence | Setting::Pedantic | Setting::AllErrors(_) => true,
        }
    }

    pub(super) fn are_silenced(&self) -> bool {
        self.are_silenced
    }

    /// Shows the warnings that come with the `outcome` of reading a program, or makes it a failure.
    pub(super) fn review(
        &self,
        outcome: Result<Program, Error>,
        sources: &Sources,
    ) -> Result<Program, Error> {
        let judged = |all: &[Diagnostic]| all.iter().filter_map(|one| self.judge(one)).collect();
        let program = match outcome {
            Err(Error::Input(diagnostics)) => return Err(Error::Input(judged(&diagnostics))),
            outcome => outcome?,
        };
        let mut diagnostics: Vec<_> = judged(program.warnings());
        if diagnostics.iter().any(|diagnostic| diagnostic.severity() == Severity::Error) {
            return Err(diagnostics.into());
        }
        // Advice is never an error: a project is clean only for the warnings of its own compiler.
        if !self.are_silenced && (self.is_asked_for("all") || self.is_asked_for("extra")) {
            diagnostics.extend(program.advice(sources));
        }
        diagnostics.iter().for_each(|warning| warn(warning, sources));
        Ok(program)
    }

    fn is_asked_for(&self, name: &str) -> bool {
        self.is_enabled.get(name) == Some(&true)
    }

    /// `diagnostic` as it is to be shown, if it is.
    fn judge(&self, diagnostic: &Diagnostic) -> Option<Diagnostic> {
        if diagnostic.severity() != Severity::Warning {
            return Some(diagnostic.clone());
        }
        let name = name_of(diagnostic);
        if self.are_silenced || name.and_then(|name| self.is_enabled.get(name)) == Some(&false) {
            return None;
        }
        let is_error = name.map_or(self.are_errors, |name| self.makes_error_of(name));
        Some(if is_error { as_error(diagnostic) } else { diagnostic.clone() })
    }

    fn makes_error_of(&self, name: &str) -> bool {
        if let Some(&is_error) = self.is_error.get(name) {
            return is_error;
        }
        let is_expected =
            !ON_REQUEST.contains(&name) || self.is_asked_for(name) || self.is_asked_for("all");
        (self.are_errors && is_expected && name != OWN)
            || (self.is_pedantic && REQUIRED_BY_STANDARD.contains(&name))
    }
}

/// Sets the entry of each warning that `name` stands for.
fn set(settings: &mut HashMap<String, bool>, name: &str, is_on: bool) {
    let members: &[&str] = match name {
        "implicit" => &["implicit-int", "implicit-function-declaration"],
        _ => &[name],
    };
    settings.extend(members.iter().map(|&member| (member.to_owned(), is_on)));
}

fn name_of(warning: &Diagnostic) -> Option<&str> {
    Some(warning.message().strip_suffix(']')?.rsplit_once(" [-W")?.1)
}

fn as_error(warning: &Diagnostic) -> Diagnostic {
    let mut error = Diagnostic::error(warning.span(), warning.message());
    for (span, text) in warning.labels() {
        error = error.with_label(*span, text);
    }
    error.with_help(warning.help().unwrap_or("the flags make this warning an error"))
}

#[cfg(test)]
mod tests {
    use altitude_base::{Diagnostic, Span};

    use super::Warnings;

    /// What `flags` make of the warning with `message`.
    fn fate(message: &str, flags: &str) -> String {
        let mut warnings = Warnings::default();
        flags.split_whitespace().for_each(|flag| warnings.apply(flag));
        let judged = warnings.judge(&Diagnostic::warning(Span::NONE, message));
        judged.map_or("nothing".into(), |diagnostic| diagnostic.severity().to_string())
    }

    #[test]
    fn a_named_warning_is_judged_as_by_gcc() {
        for (flags, expected) in [
            ("", "warning"),
            ("-Werror", "error"),
            ("-Werror -Wno-error", "warning"),
            ("-Werror -w", "nothing"),
            ("-Werror=implicit-int", "error"),
            ("-Werror=implicit", "error"),
            ("-Werror=attributes", "warning"),
            ("-Wno-error=implicit-int -Werror", "warning"),
            ("-Werror=implicit-int -Wno-error", "error"),
            ("-Werror -Wno-implicit-int", "nothing"),
            ("-Wno-implicit -Wimplicit-int", "warning"),
            ("-Wno-implicit-int -Werror=implicit-int", "error"),
            ("-Wno-implicit-int -Wno-error=implicit-int", "nothing"),
            ("-pedantic-errors", "error"),
        ] {
            assert_eq!(fate("no type [-Wimplicit-int]", flags), expected, "{flags}");
        }
    }

    #[test]
    fn only_what_gcc_would_refuse_is_an_error() {
        assert_eq!(fate("ignored [-Wattributes]", "-pedantic-errors"), "warning");
        assert_eq!(fate("ignored [-Wunknown-pragmas]", "-Werror"), "warning");
        assert_eq!(fate("ignored [-Wunknown-pragmas]", "-Werror -Wall"), "error");
        assert_eq!(fate("it has no name", "-Werror"), "error");
    }
}
