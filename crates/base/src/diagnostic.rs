//! Messages about a program, as data. The driver draws them.

use std::fmt;

use crate::Span;

/// How a [`Diagnostic`] bears on the compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The program is compiled, but may not do what was meant.
    Warning,
    /// The program is valid, but cannot be compiled right.
    Unsupported,
    /// The program is not valid.
    Error,
}

/// A message, the place it is about, and what helps to act on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Parts {
    severity: Severity,
    span: Span,
    message: String,
    labels: Vec<(Span, String)>,
    help: Option<String>,
}

impl Diagnostic {
    /// A message of any severity.
    pub fn new(severity: Severity, span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Parts { severity, span, message, labels: Vec::new(), help: None }))
    }

    /// The program is not valid.
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    /// The program uses `construct`, which cannot be compiled right.
    pub fn unsupported(span: Span, construct: impl Into<String>) -> Self {
        Self::new(Severity::Unsupported, span, construct)
    }

    /// The program may not do what was meant.
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, span, message)
    }

    /// Adds a remark on a place: the diagnostic's own, or another such as an earlier declaration.
    pub fn with_label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.0.labels.push((span, text.into()));
        self
    }

    /// Adds advice on how to mend the program.
    pub fn with_help(mut self, text: impl Into<String>) -> Self {
        self.0.help = Some(text.into());
        self
    }

    /// Suggests the candidate that `misspelt` was probably meant to be, if there is one.
    pub fn suggesting<'a>(self, misspelt: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(misspelt, known) {
            Some(name) => self.with_help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    /// How it bears on the compilation.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// The place it is about.
    pub fn span(&self) -> Span {
        self.0.span
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Remarks on places.
    pub fn labels(&self) -> &[(Span, String)] {
        &self.0.labels
    }

    /// Advice on how to mend the program.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Warning => "warning",
            Self::Unsupported => "unsupported",
            Self::Error => "error",
        })
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.severity(), self.message())
    }
}

impl std::error::Error for Diagnostic {}

/// The name in `known` that is a slip of the hand away from `misspelt`. Ties go by the alphabet.
pub fn closest<'a>(misspelt: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 64;
    let length = misspelt.chars().count();
    let reach = (length + 1) / 3;
    let folded = misspelt.to_lowercase();
    known
        .into_iter()
        .filter(|name| length <= LONGEST && name.chars().count().abs_diff(length) <= reach)
        .map(|name| (strsim::osa_distance(&folded, &name.to_lowercase()), name))
        .filter(|&(distance, name)| distance <= reach && name != misspelt)
        .min()
        .map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn only_near_misses_are_suggested() {
        let known = ["count", "total", "n", "x"];
        assert_eq!(closest("cuont", known), Some("count"));
        assert_eq!(closest("N", known), Some("n"));
        assert_eq!(closest("y", known), None);
        assert_eq!(closest("length", known), None);
    }
}
