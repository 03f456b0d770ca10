//! Splits the preprocessor's output into lexemes, and follows the directives left between them.

use altitude_base::{Sources, Span};

use super::align::Macros;
use super::lexeme::{Lexeme, lexemes};
use super::origin::{Origins, Place, SystemHeaders};
use super::pack::Packing;
use super::quoted;
use crate::preprocess::Preprocessed;

/// The lexemes of a translation unit, as parallel arrays.
#[derive(Default)]
pub(super) struct Scanned<'a> {
    pub(super) lexemes: Vec<Lexeme>,
    pub(super) spellings: Vec<&'a [u8]>,
    pub(super) spans: Vec<Span>,
    /// Each change of `#pragma pack`, with the position of the first lexeme after it.
    pub(super) packs: Vec<(usize, Option<u32>)>,
}

struct Scanner<'a, 's> {
    scanned: Scanned<'a>,
    origins: Origins<'s>,
    macros: Macros<'a>,
    packing: Packing<'a>,
    /// Where the next line of output comes from.
    next: Place,
    /// Where the lexemes without a span come from. `cc` may print one line in several pieces.
    pending: Place,
}

pub(super) fn scan<'a>(
    preprocessed: &'a Preprocessed,
    sources: &mut Sources,
) -> (Scanned<'a>, SystemHeaders) {
    let mut scanner = Scanner {
        scanned: Scanned::default(),
        origins: Origins::new(&preprocessed.name, &preprocessed.original, sources),
        macros: Macros::new(),
        packing: Packing::default(),
        next: Place::start(),
        pending: Place::start(),
    };
    preprocessed.text.split(|&byte| byte == b'\n').for_each(|line| scanner.line(line));
    scanner.locate_pending();
    let Scanner { mut scanned, origins, .. } = scanner;
    let system_headers = origins.finish(&scanned.spellings, &mut scanned.spans);
    (scanned, system_headers)
}

impl<'a> Scanner<'a, '_> {
    fn line(&mut self, line: &'a [u8]) {
        let place = self.next;
        self.next.line = place.line.saturating_add(1);
        if line.strip_prefix(b"#").is_some_and(|directive| self.directive(directive)) {
            return;
        }
        if place != self.pending && !line.trim_ascii().is_empty() {
            self.locate_pending();
            self.pending = place;
        }
        for (lexeme, range) in lexemes(line) {
            self.scanned.lexemes.push(lexeme);
            self.scanned.spellings.push(&line[range]);
        }
    }

    /// Follows what stands after a `#`, if it is a directive.
    fn directive(&mut self, text: &'a [u8]) -> bool {
        // Only the body of a macro is longer, and it does not matter.
        const LONGEST: usize = 10;
        let words: Vec<_> = lexemes(text).take(LONGEST).map(|(_, range)| &text[range]).collect();
        match words[..] {
            [b"define", name, ..] => {
                self.locate_pending();
                self.macros.define(name, text.get("define ".len() + name.len()) == Some(&b'('));
            }
            [b"undef", name] => {
                self.locate_pending();
                self.macros.undefine(name);
            }
            [b"pragma", b"pack", b"(", ref arguments @ .., b")"] => {
                self.scanned
                    .packs
                    .push((self.scanned.lexemes.len(), self.packing.apply(arguments)));
            }
            [b"pragma" | b"ident", ..] => {}
            [line, name @ [b'"', .., b'"'], ref flags @ ..] => {
                return self.line_marker(line, name, flags).is_some();
            }
            _ => return false,
        }
        true
    }

    /// `# line "name" flags`, where the flag 1 enters a file and 3 marks a system header.
    fn line_marker(&mut self, line: &[u8], name: &[u8], flags: &[&[u8]]) -> Option<()> {
        let line = str::from_utf8(line).ok()?.parse().ok()?;
        let (_, name) = quoted::string(&[name]).ok()?;
        if let [b"1", ..] = flags {
            self.locate_pending();
        }
        // Without the 1, a 3 marks only the expansion of a system header's macro.
        let file = self.origins.file(name, matches!(flags, [b"1", b"3", ..]));
        self.next = Place { file, line };
        Some(())
    }

    fn locate_pending(&mut self) {
        let Scanned { spellings, spans, .. } = &mut self.scanned;
        if spans.len() < spellings.len() {
            self.origins.locate(self.pending, &spellings[spans.len()..], &self.macros, spans);
        }
    }
}
