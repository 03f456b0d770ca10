//! The line table, and the files that it and the entries name.

use altitude_base::{Location, Sources, Span};
use gimli::LineEncoding;
use gimli::write::{Address, AttributeValue, FileId, LineProgram, LineString};
use rustc_hash::FxHashMap;

use super::addresses::Medium;
use super::{ENCODING, without_nulls};
use crate::Options;
use crate::code::Code;

/// A line table in the making.
pub(super) struct Lines<'a> {
    pub(super) program: LineProgram,
    sources: &'a Sources,
    options: &'a Options,
    medium: Medium,
    /// By where each file starts among the sources.
    files: FxHashMap<usize, FileId>,
}

/// The number that `.file` gives the file of `location`. Files count from 1.
pub(crate) fn file_number(sources: &Sources, location: Location<'_>) -> usize {
    sources.files().partition_point(|file| file.start() <= location.file().start())
}

impl<'a> Lines<'a> {
    /// The table of the unit `name`, which was compiled in `directory`.
    pub(super) fn new(
        (directory, name): (&str, &str),
        sources: &'a Sources,
        options: &'a Options,
        medium: Medium,
    ) -> Self {
        let (directory, name) = (path(directory), path(name));
        let mut program =
            LineProgram::new(ENCODING, LineEncoding::default(), directory, None, name, None);
        if medium == Medium::Assembly {
            // gimli points the unit to its table only if that has something in it. The assembler's
            // table then takes the place of this one.
            program.begin_sequence(None);
            program.end_sequence(0);
        }
        Self { program, sources, options, medium, files: FxHashMap::default() }
    }

    /// The file and the line where `span` starts, as the values of attributes.
    pub(super) fn place(&mut self, span: Span) -> Option<[AttributeValue; 2]> {
        let location = self.sources.locate(span)?;
        let file = match self.medium {
            Medium::Object => AttributeValue::FileIndex(Some(self.file(location))),
            Medium::Assembly => AttributeValue::Udata(file_number(self.sources, location) as u64),
        };
        Some([file, AttributeValue::Udata(location.line() as u64)])
    }

    fn file(&mut self, location: Location<'_>) -> FileId {
        let (file, directory) = (location.file(), self.program.default_directory());
        let add =
            || self.program.add_file(path(&self.options.debug_path(file.name())), directory, None);
        *self.files.entry(file.start()).or_insert_with(add)
    }

    /// Adds the rows of the function whose `code` is at `address`, and whose name is at `declared`:
    /// one wherever the line changes. Code with no place of its own goes with that before it.
    pub(super) fn add_sequence(&mut self, address: Address, code: &Code, declared: Span) {
        let Some(header) = self.sources.locate(declared) else { return };
        self.program.begin_sequence(Some(address));
        let mut current = self.add_row(0, header);
        let mut in_prologue = true;
        for &(offset, position) in &code.positions {
            let Some(location) = self.sources.locate(Span::new(position, position)) else {
                continue;
            };
            let ends_prologue = in_prologue && position != declared.start();
            if ends_prologue || (self.file(location), location.line()) != current {
                self.program.row().prologue_end = ends_prologue;
                current = self.add_row(offset, location);
                in_prologue = false;
            }
        }
        self.program.end_sequence(code.bytes.len() as u64);
    }

    fn add_row(&mut self, offset: u32, location: Location<'_>) -> (FileId, usize) {
        let (file, line) = (self.file(location), location.line());
        let row = self.program.row();
        (row.address_offset, row.file, row.line) = (offset.into(), file, line as u64);
        self.program.generate_row();
        (file, line)
    }
}

/// An empty path would end its table early.
fn path(text: &str) -> LineString {
    let bytes = without_nulls(text);
    LineString::String(if bytes.is_empty() { b"?".into() } else { bytes })
}
