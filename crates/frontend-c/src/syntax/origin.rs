//! The files that line markers name.
//!
//! A file joins the [`Sources`] when the first lexeme comes from it. Lines that cannot be found,
//! because of `#line` or because the file cannot be read, go into a stand-in: a file of the same
//! name that has the preprocessor's output on those lines.

use std::ops::Range;
use std::path::Path;
use std::{fs, iter, mem};

use altitude_base::{Id, IdVec, SourceFile, Sources, Span, define_id};
use rustc_hash::FxHashMap;

use super::align::{Macros, Original};

/// How many empty lines all stand-ins may have together: `#line` can ask for two billion.
const MAX_PADDING: usize = 1 << 22;

/// The largest file worth reading only to point into it.
const MAX_FILE_SIZE: u64 = 1 << 28;

define_id! {
    pub(super) struct FileId = "file";
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    pub(super) file: FileId,
    pub(super) line: usize,
}

impl Place {
    /// The first line of the main file.
    pub(super) fn start() -> Self {
        Self { file: FileId::new(0), line: 1 }
    }
}

/// The spans of whole files, in rising order.
#[derive(Debug, Default)]
pub(super) struct Extents(Vec<Span>);

impl Extents {
    pub(super) fn new<'a>(files: impl IntoIterator<Item = &'a SourceFile>) -> Self {
        let extent = |file: &SourceFile| Span::new(file.start(), file.start() + file.text().len());
        Self(files.into_iter().map(extent).collect())
    }

    /// The span from `first` to `last`, or only `first` if they are in different files.
    pub(super) fn join(&self, first: Span, last: Span) -> Span {
        let both = first.to(last);
        if both == first || self.covers(both) { both } else { first }
    }

    /// Whether one file has all of `span`.
    fn covers(&self, span: Span) -> bool {
        let first = self.0.partition_point(|extent| extent.end() < span.end());
        self.0.get(first).is_some_and(|extent| extent.start() <= span.start())
    }
}

/// The files that were entered as system headers.
#[derive(Debug, Default)]
pub(crate) struct SystemHeaders(Extents);

impl SystemHeaders {
    /// Whether `span` starts in one of them.
    pub(crate) fn contains(&self, span: Span) -> bool {
        self.0.covers(Span::new(span.start(), span.start()))
    }
}

pub(super) struct Origins<'s> {
    sources: &'s mut Sources,
    files: IdVec<FileId, File>,
    by_name: FxHashMap<Box<[u8]>, FileId>,
}

struct File {
    name: String,
    is_system: bool,
    text: Text,
    /// The lines for the stand-in, each with the positions of its lexemes.
    lost: Vec<(usize, Range<usize>)>,
}

enum Text {
    Unread,
    Unreadable,
    /// With its position among the sources.
    Read(usize, Original),
}

impl<'s> Origins<'s> {
    pub(super) fn new(name: &str, main: &[u8], sources: &'s mut Sources) -> Self {
        let text = Text::add(name, main.to_vec(), sources);
        let main = File { name: name.into(), is_system: false, text, lost: Vec::new() };
        Self { sources, files: vec![main].into(), by_name: FxHashMap::default() }
    }

    /// The file that a line marker calls `name`. The first marker names the main file.
    pub(super) fn file(&mut self, name: Box<[u8]>, is_system: bool) -> FileId {
        let is_first = self.by_name.is_empty();
        *self.by_name.entry(name).or_insert_with_key(|name| {
            if is_first {
                return Place::start().file;
            }
            let name = String::from_utf8_lossy(name).into_owned();
            self.files.push(File { name, is_system, text: Text::Unread, lost: Vec::new() })
        })
    }

    /// Adds to `spans` one for each of `spellings`, which are all that came from `place`.
    pub(super) fn locate(
        &mut self,
        place: Place,
        spellings: &[&[u8]],
        macros: &Macros,
        spans: &mut Vec<Span>,
    ) {
        let file = &mut self.files[place.file];
        if let Text::Unread = file.text {
            file.text = read(Path::new(&file.name))
                .map_or(Text::Unreadable, |bytes| Text::add(&file.name, bytes, self.sources));
        }
        if let Text::Read(index, original) = &mut file.text
            && original.align(&self.sources.files()[*index], place.line, spellings, macros, spans)
        {
            return;
        }
        let positions = spans.len()..spans.len() + spellings.len();
        spans.resize(positions.end, Span::NONE);
        file.lost.push((place.line, positions));
    }

    /// Makes the stand-ins, and fills in the spans that point into them.
    pub(super) fn finish(self, spellings: &[&[u8]], spans: &mut [Span]) -> SystemHeaders {
        let mut system = Vec::new();
        let mut padding = MAX_PADDING;
        for mut file in self.files {
            let first_stand_in = self.sources.files().len();
            file.add_stand_ins(spellings, spans, &mut padding, self.sources);
            if file.is_system {
                system.extend(first_stand_in..self.sources.files().len());
                if let Text::Read(index, _) = file.text {
                    system.push(index);
                }
            }
        }
        system.sort_unstable();
        SystemHeaders(Extents::new(system.into_iter().map(|index| &self.sources.files()[index])))
    }
}

impl File {
    /// One stand-in is enough, unless a line is too far off to pad up to it: then another starts
    /// there, and its name says so.
    fn add_stand_ins(
        &mut self,
        spellings: &[&[u8]],
        spans: &mut [Span],
        padding: &mut usize,
        sources: &mut Sources,
    ) {
        self.lost.sort_by_key(|&(line, _)| line);
        let mut stand_in = StandIn::new(self.name.clone());
        let mut last_line = 1;
        for (line, positions) in self.lost.drain(..) {
            let gap = line.saturating_sub(last_line);
            last_line += gap;
            if let Some(left) = padding.checked_sub(gap.saturating_sub(1)) {
                *padding = left;
                stand_in.text.extend(iter::repeat_n('\n', gap));
            } else {
                let next = StandIn::new(format!("{} from line {line}", self.name));
                mem::replace(&mut stand_in, next).add(sources, spans);
            }
            positions.for_each(|position| stand_in.push(position, spellings[position]));
        }
        stand_in.add(sources, spans);
    }
}

struct StandIn {
    name: String,
    text: String,
    /// The position of each lexeme, and its bytes in `text`.
    lexemes: Vec<(usize, Range<usize>)>,
}

impl StandIn {
    fn new(name: String) -> Self {
        Self { name, text: String::new(), lexemes: Vec::new() }
    }

    fn push(&mut self, position: usize, spelling: &[u8]) {
        let start = self.text.len();
        self.text += &String::from_utf8_lossy(spelling);
        self.lexemes.push((position, start..self.text.len()));
        self.text.push(' ');
    }

    fn add(self, sources: &mut Sources, spans: &mut [Span]) {
        if self.lexemes.is_empty() {
            return;
        }
        let start = sources.add(self.name, self.text).start();
        for (position, bytes) in self.lexemes {
            spans[position] = Span::new(start + bytes.start, start + bytes.end);
        }
    }
}

impl Text {
    fn add(name: &str, mut bytes: Vec<u8>, sources: &mut Sources) -> Self {
        const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
        if bytes.starts_with(BYTE_ORDER_MARK) {
            bytes.drain(..BYTE_ORDER_MARK.len());
        }
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned());
        Self::Read(sources.files().len(), Original::new(sources.add(name, text)))
    }
}

/// `#line` can name anything, and reading a device or a pipe might never end.
fn read(path: &Path) -> Option<Vec<u8>> {
    let metadata = fs::metadata(path).ok()?;
    let is_text = metadata.is_file() && (1..=MAX_FILE_SIZE).contains(&metadata.len());
    is_text.then(|| fs::read(path).ok())?
}
