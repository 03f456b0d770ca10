//! Source text, and places in it.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

/// A stretch of source text, as byte offsets into all [`Sources`] laid end to end.
///
/// The first file starts at offset zero, so a front end for single files needs no [`Sources`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// The span of code that comes from no source text.
    pub const NONE: Self = Self { start: u32::MAX, end: u32::MAX };

    /// The bytes from `start` up to `end`; empty if they are the wrong way round.
    #[inline]
    pub fn new(start: usize, end: usize) -> Self {
        match (u32::try_from(start), u32::try_from(end.max(start))) {
            (Ok(start), Ok(end)) => Self { start, end },
            _ => Self::NONE,
        }
    }

    /// The offset of the first byte.
    #[inline]
    pub fn start(self) -> usize {
        self.start as usize
    }

    /// The offset after the last byte.
    #[inline]
    pub fn end(self) -> usize {
        self.end as usize
    }

    /// It as one word, for generated code to hand back.
    #[doc(hidden)]
    pub fn to_bits(self) -> u64 {
        u64::from(self.end) << u32::BITS | u64::from(self.start)
    }

    /// The inverse of [`to_bits`](Self::to_bits).
    #[doc(hidden)]
    pub fn from_bits(bits: u64) -> Self {
        Self { start: bits as u32, end: (bits >> u32::BITS) as u32 }
    }

    /// The smallest span that covers both.
    #[inline]
    pub fn to(self, other: Self) -> Self {
        match (self, other) {
            (Self::NONE, span) | (span, Self::NONE) => span,
            _ => Self { start: self.start.min(other.start), end: self.end.max(other.end) },
        }
    }
}

impl Default for Span {
    fn default() -> Self {
        Self::NONE
    }
}

impl From<Range<usize>> for Span {
    #[inline]
    fn from(range: Range<usize>) -> Self {
        Self::new(range.start, range.end)
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.start, self.end)
    }
}

/// The files of one compilation.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
}

/// One file among the [`Sources`].
#[derive(Clone, Debug)]
pub struct SourceFile {
    name: String,
    text: String,
    start: usize,
    line_starts: OnceLock<Vec<usize>>,
}

/// A place as people write it: `file:line:column`.
#[derive(Clone, Copy, Debug)]
pub struct Location<'a> {
    file: &'a SourceFile,
    line: usize,
    offset: usize,
}

impl Sources {
    /// No files yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file after the others.
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<String>) -> &SourceFile {
        // The gap gives the end of each file an offset of its own.
        let start = self.files.last().map_or(0, |last| last.start + last.text.len() + 1);
        let (name, text) = (name.into(), text.into());
        self.files.push_mut(SourceFile { name, text, start, line_starts: OnceLock::new() })
    }

    /// The files, in the order added.
    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    /// The file where `span` starts, and the bytes of that file it covers, in whole characters.
    pub fn resolve(&self, span: Span) -> Option<(&SourceFile, Range<usize>)> {
        let after = self.files.partition_point(|file| file.start <= span.start());
        let file = self.files.get(after.checked_sub(1)?)?;
        let (start, end) = (span.start() - file.start, span.end() - file.start);
        let text = &file.text;
        (start <= text.len())
            .then(|| (file, text.floor_char_boundary(start)..text.ceil_char_boundary(end)))
    }

    /// The text under `span`.
    pub fn text(&self, span: Span) -> Option<&str> {
        self.resolve(span).map(|(file, range)| &file.text[range])
    }

    /// Where `span` starts.
    pub fn locate(&self, span: Span) -> Option<Location<'_>> {
        let (file, Range { start: offset, .. }) = self.resolve(span)?;
        let line = file.line_starts().partition_point(|&start| start <= offset);
        Some(Location { file, line, offset })
    }
}

impl SourceFile {
    /// The name that messages call it by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The offset that a [`Span`] gives the file's first byte.
    pub fn start(&self) -> usize {
        self.start
    }

    /// The bytes of line `number`, counted from 1, without its line feed.
    pub fn line(&self, number: usize) -> Option<Range<usize>> {
        let starts = self.line_starts();
        let start = *starts.get(number.checked_sub(1)?)?;
        Some(start..starts.get(number).map_or(self.text.len(), |next| next - 1))
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        })
    }
}

impl<'a> Location<'a> {
    /// The file.
    pub fn file(&self) -> &'a SourceFile {
        self.file
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The column in characters, counted from 1.
    pub fn column(&self) -> usize {
        self.file.text[self.file.line_starts()[self.line - 1]..self.offset].chars().count() + 1
    }
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file.name, self.line, self.column())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_find_their_file_line_and_column() {
        let mut sources = Sources::new();
        sources.add("a", "x\né = 1");
        let second = sources.add("b", "y").start();
        let place = |start| sources.locate(Span::new(start, start)).map(|at| at.to_string());
        assert_eq!(place(5).as_deref(), Some("a:2:3"));
        assert_eq!(place(3).as_deref(), Some("a:2:1"), "inside a character");
        assert_eq!(place(second - 1).as_deref(), Some("a:2:6"), "the end of a file");
        assert_eq!(place(second).as_deref(), Some("b:1:1"));
        assert!(sources.locate(Span::NONE).is_none());
        assert_eq!(sources.text(Span::new(7, second + 1)), Some("1"), "cut at the file's end");
    }
}
