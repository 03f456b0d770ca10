//! The text of the assembly, with the place in the source that each part of it comes from.

use std::fmt::Write;
use std::ops::Range;

use altitude_base::{Declarations, FuncId, Lines, Span};

const INDENT: &str = "    ";

/// A program in Miden Assembly, or a library of procedures if its module has no entry.
#[derive(Clone, Debug)]
pub struct Assembly {
    declarations: Declarations,
    text: String,
    /// Offsets into the text, in increasing order, each with the span of what starts there.
    places: Vec<(usize, Span)>,
    functions: Vec<(FuncId, Range<usize>)>,
}

impl Assembly {
    pub(crate) fn new(declarations: Declarations) -> Self {
        Self { declarations, text: String::new(), places: Vec::new(), functions: Vec::new() }
    }

    /// Those of the module that it was compiled from.
    pub fn declarations(&self) -> &Declarations {
        &self.declarations
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The procedure for the function `id`, unless the program never calls it.
    pub fn function_text(&self, id: FuncId) -> Option<&str> {
        let (_, range) = self.functions.iter().find(|&&(function, _)| function == id)?;
        Some(&self.text[range.clone()])
    }

    /// The same, with the source of each line: that of the operation which ends it.
    #[doc(hidden)]
    pub fn function_lines(&self, id: FuncId) -> Option<Lines> {
        let (_, range) = self.functions.iter().find(|&&(function, _)| function == id)?;
        let text = &self.text[range.clone()];
        let ends = text.match_indices('\n').map(|(end, _)| range.start + end.saturating_sub(1));
        Some(Lines::new(text, ends.map(|end| self.span_at(end))))
    }

    /// Where the instruction at byte `offset` of the text comes from.
    pub fn span_at(&self, offset: usize) -> Span {
        let after = self.places.partition_point(|&(start, _)| start <= offset);
        after.checked_sub(1).map_or(Span::NONE, |at| self.places[at].1)
    }

    /// Adds `other` as a paragraph, which may be the procedure for a `function`.
    pub(crate) fn append(&mut self, other: Listing, function: Option<FuncId>) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        let start = self.text.len();
        self.text += &other.text;
        self.places.push((start, Span::NONE));
        self.places.extend(other.places.into_iter().map(|(offset, span)| (start + offset, span)));
        self.functions.extend(function.map(|id| (id, start..self.text.len())));
    }
}

/// Lines of assembly. An operation shares its line with the moves that fetch its operands.
#[derive(Debug, Default)]
pub(crate) struct Listing {
    text: String,
    places: Vec<(usize, Span)>,
    /// How many instructions each open block has.
    blocks: Vec<usize>,
    line_start: usize,
    /// The most blocks that were open at once, and the most instructions in one.
    pub(crate) deepest: usize,
    pub(crate) longest: usize,
}

impl Listing {
    /// Says where the instructions from now on come from.
    pub(crate) fn at(&mut self, span: Span) {
        if self.places.last().is_none_or(|&(_, last)| last != span) {
            self.places.push((self.text.len(), span));
        }
    }

    /// Adds one instruction to the line.
    pub(crate) fn word(&mut self, instruction: impl std::fmt::Display) {
        const WIDTH: usize = 80;
        if self.text.len() - self.line_start > WIDTH + INDENT.len() * self.blocks.len() {
            self.end_line();
        }
        self.space();
        _ = write!(self.text, "{instruction}");
        if let Some(count) = self.blocks.last_mut() {
            // With an immediate, the assembler may count it as two.
            *count += 2;
            self.longest = self.longest.max(*count);
        }
    }

    /// Ends the line with `remark`, which has no line break in it.
    pub(crate) fn comment(&mut self, remark: impl std::fmt::Display) {
        self.space();
        _ = write!(self.text, "# {remark}");
        self.end_line();
    }

    /// Ends the line with `instruction`.
    pub(crate) fn line(&mut self, instruction: impl std::fmt::Display) {
        self.word(instruction);
        self.end_line();
    }

    pub(crate) fn open(&mut self, heading: impl std::fmt::Display) {
        self.end_line();
        self.line(heading);
        self.blocks.push(0);
        self.deepest = self.deepest.max(self.blocks.len());
    }

    pub(crate) fn otherwise(&mut self) {
        self.close_with("else");
        self.blocks.push(0);
    }

    pub(crate) fn close(&mut self) {
        self.close_with("end");
    }

    fn close_with(&mut self, keyword: &str) {
        if self.blocks.last() == Some(&0) {
            self.word("nop");
        }
        self.end_line();
        self.blocks.pop();
        self.line(keyword);
    }

    fn space(&mut self) {
        match self.text.len() == self.line_start {
            true => self.text.extend(self.blocks.iter().map(|_| INDENT)),
            false => self.text.push(' '),
        }
    }

    fn end_line(&mut self) {
        if self.text.len() > self.line_start {
            self.text.push('\n');
            self.line_start = self.text.len();
        }
    }
}
