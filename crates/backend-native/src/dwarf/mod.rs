//! What debuggers and unwinders read, in DWARF 4.
//!
//! | module | its job |
//! | --- | --- |
//! | [`trail`] | what a code generator says of a function |
//! | [`unit`](mod@unit), [`functions`], [`types`] | the entries of `.debug_info` |
//! | [`scopes`] | which code belongs to which block and to which inlined call |
//! | [`addresses`] | lists of ranges and of locations, and location expressions |
//! | [`lines`] | the line table |
//! | [`text`] | the sections as directives for the assembler |

mod addresses;
mod functions;
mod lines;
mod scopes;
mod text;
pub(crate) mod trail;
mod types;
mod unit;

use gimli::write::{
    Address, EhFrame, EndianVec, FrameDescriptionEntry, FrameTable, RelocateWriter, Relocation,
    RelocationTarget,
};
use gimli::{Encoding, Format, LittleEndian, SectionId};
use object::write::{self as elf, Object, SymbolId};
use object::{RelocationEncoding, RelocationFlags, RelocationKind, SectionKind};
use rustc_hash::FxHashMap;

pub(crate) use self::addresses::{Medium, Target};
pub(crate) use self::lines::file_number;
pub(crate) use self::text::mark_label;
pub(crate) use self::unit::describe;
use crate::code::Code;
use crate::failure;
use crate::x86_64::linking;

type Result<T = ()> = std::result::Result<T, altitude_base::Diagnostic>;

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };

/// A function that has its place in a section.
pub(crate) struct Placed<'a> {
    pub(crate) code: &'a Code,
    pub(crate) section: elf::SectionId,
    pub(crate) offset: u64,
}

impl Placed<'_> {
    /// The symbol of its section in `object`, and its distance from that.
    pub(crate) fn place(&self, object: &mut Object<'_>) -> (SymbolId, u64) {
        (object.section_symbol(self.section), self.offset)
    }
}

/// The rules for unwinding `code`, which lies at `address`.
pub(crate) fn call_frames(code: &Code, address: Address) -> FrameDescriptionEntry {
    let mut entry = FrameDescriptionEntry::new(address, code.bytes.len() as u32);
    for (offset, instruction) in &code.frame {
        entry.add_instruction(*offset, instruction.clone());
    }
    entry
}

/// Adds `.eh_frame`, without which `backtrace` and `pthread_exit` would stop at our frames.
pub(crate) fn add_call_frames(object: &mut Object<'_>, functions: &[Placed<'_>]) -> Result {
    let mut common = linking::frame_on_entry();
    // Absolute addresses would have to be relocated at load time, in a section that is read-only.
    common.fde_address_encoding = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    for (symbol, function) in functions.iter().enumerate() {
        table.add_fde(common, call_frames(function.code, Address::Symbol { symbol, addend: 0 }));
    }
    let mut section = EhFrame(Section::new());
    table.write_eh_frame(&mut section).map_err(failure)?;
    let targets = (0..functions.len()).map(|position| Target::Code(position, 0)).collect();
    let places = Vec::from_iter(functions.iter().map(|function| function.place(object)));
    Written { sections: vec![(SectionId::EhFrame, section.0)], targets }.add_to(object, &places)
}

/// Sections that wait for the addresses of their `targets`.
pub(crate) struct Written {
    sections: Vec<(SectionId, Section)>,
    /// By the number that relocations know each by.
    pub(crate) targets: Vec<Target>,
}

/// A null byte would end a string early.
pub(crate) fn without_nulls(text: &str) -> Vec<u8> {
    text.bytes().filter(|&byte| byte != 0).collect()
}

/// A section as gimli writes it.
#[derive(Clone)]
struct Section {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
}

impl Section {
    fn new() -> Self {
        Self { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }
}

impl RelocateWriter for Section {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

impl Written {
    /// Adds the sections to `object`, in which each target lies so many bytes after one of its symbols.
    pub(crate) fn add_to(&self, object: &mut Object<'_>, places: &[(SymbolId, u64)]) -> Result {
        let mut added = FxHashMap::default();
        for &(id, ref section) in &self.sections {
            let loaded = id == SectionId::EhFrame;
            let (kind, align) =
                if loaded { (SectionKind::ReadOnlyData, 8) } else { (SectionKind::Debug, 1) };
            let home = object.add_section(Vec::new(), id.name().into(), kind);
            object.append_section_data(home, section.bytes.slice(), align);
            added.insert(id, home);
        }
        for (id, section) in &self.sections {
            for relocation in &section.relocations {
                let (symbol, distance) = match relocation.target {
                    RelocationTarget::Symbol(number) => places[number],
                    RelocationTarget::Section(id) => (object.section_symbol(added[&id]), 0),
                };
                let (offset, flags) = (relocation.offset as u64, self.flags(relocation));
                let addend = relocation.addend.wrapping_add_unsigned(distance);
                let relocation = elf::Relocation { offset, symbol, addend, flags };
                object.add_relocation(added[id], relocation).map_err(failure)?;
            }
        }
        Ok(())
    }

    fn flags(&self, relocation: &Relocation) -> RelocationFlags {
        if let RelocationTarget::Symbol(number) = relocation.target
            && let Target::ThreadLocal(_) = self.targets[number]
        {
            return linking::THREAD_LOCAL_OFFSET;
        }
        let relative =
            relocation.eh_pe.is_some_and(|form| form.application() == gimli::DW_EH_PE_pcrel);
        RelocationFlags::Generic {
            kind: if relative { RelocationKind::Relative } else { RelocationKind::Absolute },
            encoding: RelocationEncoding::Generic,
            size: relocation.size * 8,
        }
    }
}
