//! Tells gdb and perf the names of generated functions.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, Write as _};

use gimli::LittleEndian;
use gimli::write::{Address, DebugFrame, EndianVec, FrameTable};
use object::write::{Object, Symbol, SymbolSection};
use object::{BinaryFormat, Endianness, SectionKind, SymbolFlags, SymbolKind, SymbolScope, elf};

use crate::code::Code;
use crate::dwarf;
use crate::x86_64::linking;

/// A function in this process.
pub(super) struct Named<'a> {
    pub(super) name: &'a str,
    pub(super) address: usize,
    pub(super) code: &'a Code,
}

/// Adds `functions` to the file in which perf looks up the addresses that no file is mapped at.
pub(super) fn tell_perf(functions: &[Named<'_>]) -> io::Result<()> {
    let mut lines = String::new();
    for Named { name, address, code } in functions {
        _ = writeln!(lines, "{address:x} {:x} {}", code.bytes.len(), name.escape_debug());
    }
    let path = format!("/tmp/perf-{}.map", std::process::id());
    File::options().create(true).append(true).open(path)?.write_all(lines.as_bytes())
}

/// What gdb is given: an object with the names of `functions` and the rules for unwinding them, but
/// without their code. They lie in order, from the address `start` on.
pub(super) fn object_for_gdb(functions: &[Named<'_>], start: usize) -> io::Result<Vec<u8>> {
    let mut object = Object::new(BinaryFormat::Elf, linking::ARCHITECTURE, Endianness::Little);
    let text = object.add_section(Vec::new(), b".text".into(), SectionKind::UninitializedData);
    let sh_flags = (elf::SHF_ALLOC | elf::SHF_EXECINSTR).into();
    object.section_mut(text).flags = object::SectionFlags::Elf { sh_flags };
    let end = functions.last().map_or(start, |last| last.address + last.code.bytes.len());
    object.append_section_bss(text, (end - start) as u64, 1);

    let mut frames = FrameTable::default();
    let common = frames.add_cie(linking::frame_on_entry());
    for &Named { name, address, code } in functions {
        frames.add_fde(common, dwarf::call_frames(code, Address::Constant(address as u64)));
        object.add_symbol(Symbol {
            name: dwarf::without_nulls(name),
            value: (address - start) as u64,
            size: code.bytes.len() as u64,
            kind: SymbolKind::Text,
            scope: SymbolScope::Linkage,
            weak: false,
            section: SymbolSection::Section(text),
            flags: SymbolFlags::None,
        });
    }
    let mut rules = DebugFrame(EndianVec::new(LittleEndian));
    frames.write_debug_frame(&mut rules).map_err(io::Error::other)?;
    let section = object.add_section(Vec::new(), b".debug_frame".into(), SectionKind::Debug);
    object.set_section_data(section, rules.0.into_vec(), 8);

    // The writer gives no section an address. The text's header is the one after the null section's.
    type Header = elf::SectionHeader64<Endianness>;
    let mut bytes = object.write().map_err(io::Error::other)?;
    let (file, _) = object::pod::from_bytes::<elf::FileHeader64<Endianness>>(&bytes)
        .expect("an object starts with its header");
    let header = file.e_shoff.get(Endianness::Little) as usize + size_of::<Header>();
    let field = header + std::mem::offset_of!(Header, sh_addr);
    bytes[field..][..size_of::<u64>()].copy_from_slice(&(start as u64).to_le_bytes());
    Ok(bytes)
}
