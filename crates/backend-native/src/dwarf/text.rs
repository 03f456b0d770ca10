//! Debugging information as data directives for the GNU assembler.

use std::fmt::Write;

use altitude_base::Symbol;
use gimli::SectionId;
use gimli::write::RelocationTarget;

use super::addresses::Target;
use super::{Result, Written};
use crate::assembly::syntax;

/// The most bytes on one line.
const BYTES_PER_LINE: usize = 64;

/// The label of `mark` in the function at `position` in its file.
pub(crate) fn mark_label(position: usize, mark: u32) -> String {
    format!(".LD{position}_{mark}")
}

impl Written {
    /// Appends the sections to `text`, in which each symbol has the spelling that `name` gives.
    pub(crate) fn print(
        &self,
        text: &mut String,
        name: impl Fn(Symbol) -> Result<String>,
    ) -> Result {
        for (id, section) in &self.sections {
            _ = writeln!(text, "\n    .section {},\"\",@progbits\n.L{0}:", id.name());
            // The assembler fills that section from the `.loc` directives.
            if *id == SectionId::DebugLine {
                continue;
            }
            let (bytes, mut done) = (section.bytes.slice(), 0);
            let mut relocations = section.relocations.clone();
            relocations.sort_by_key(|relocation| relocation.offset);
            for relocation in relocations {
                print_bytes(&bytes[done..relocation.offset], text);
                let target = match relocation.target {
                    RelocationTarget::Section(id) => format!(".L{}", id.name()),
                    RelocationTarget::Symbol(number) => match self.targets[number] {
                        Target::Code(position, mark) => mark_label(position, mark),
                        Target::Symbol(symbol) => name(symbol)?,
                        Target::ThreadLocal(id) => name(Symbol::Global(id))? + "@dtpoff",
                    },
                };
                let directive = if relocation.size == 8 { ".quad" } else { ".long" };
                _ = match relocation.addend {
                    0 => writeln!(text, "    {directive}   {target}"),
                    addend => writeln!(text, "    {directive}   {target}{addend:+}"),
                };
                done = relocation.offset + usize::from(relocation.size);
            }
            print_bytes(&bytes[done..], text);
        }
        Ok(())
    }
}

fn print_bytes(bytes: &[u8], text: &mut String) {
    for line in bytes.chunks(BYTES_PER_LINE) {
        _ = writeln!(text, "    .ascii  {}", syntax::string(line));
    }
}
