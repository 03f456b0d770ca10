//! Generated text that knows where each of its lines comes from.

use std::fmt;

use crate::Span;

/// Text that is written through [`fmt::Write`], with a span for each line.
#[derive(Clone, Debug, Default)]
pub struct Lines {
    text: String,
    spans: Vec<Span>,
    /// That of the lines which end from now on.
    current: Span,
}

impl Lines {
    /// `text`, whose first lines come from `spans`.
    pub fn new(text: impl Into<String>, spans: impl IntoIterator<Item = Span>) -> Self {
        let text = text.into();
        let spans = spans.into_iter().chain(std::iter::repeat(Span::NONE));
        Self { spans: spans.take(text.matches('\n').count()).collect(), text, current: Span::NONE }
    }

    /// Says where the lines to come are from.
    pub fn at(&mut self, span: Span) {
        self.current = span;
    }

    /// Adds `other` at the end.
    pub fn append(&mut self, other: &Self) {
        self.text += &other.text;
        self.spans.extend(&other.spans);
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The span of each line.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }
}

impl fmt::Write for Lines {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text += text;
        self.spans.extend(text.matches('\n').map(|_| self.current));
        Ok(())
    }
}

impl From<Lines> for String {
    fn from(lines: Lines) -> Self {
        lines.text
    }
}
