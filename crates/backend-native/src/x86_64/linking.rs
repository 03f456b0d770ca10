//! What objects, unwind tables and the JIT need to know of x86-64 (psABI, sections 3.7 and 4.4).

use gimli::write::{CallFrameInstruction, CommonInformationEntry};
use gimli::{Encoding, Format, X86_64};
use object::{Architecture, RelocationFlags, elf};

use crate::code::{Code, Fixup, FixupKind};
use crate::symbols::Referent;

pub(crate) const ARCHITECTURE: Architecture = Architecture::X86_64;

/// The relocation for an address that is stored in a global.
pub(crate) const POINTER: RelocationFlags = RelocationFlags::Elf { r_type: elf::R_X86_64_64 };

/// The relocation for the offset of a thread-local in its module's block, which a debugger is told.
pub(crate) const THREAD_LOCAL_OFFSET: RelocationFlags =
    RelocationFlags::Elf { r_type: elf::R_X86_64_DTPOFF64 };

/// The relocation that asks the system's linker for a fixup of this `kind`.
pub(crate) fn relocation(kind: FixupKind) -> RelocationFlags {
    let r_type = match kind {
        FixupKind::Relative => elf::R_X86_64_PC32,
        FixupKind::Call => elf::R_X86_64_PLT32,
        FixupKind::Got => elf::R_X86_64_REX_GOTPCRELX,
        FixupKind::ThreadLocalDynamic => elf::R_X86_64_TLSGD,
        FixupKind::ThreadLocalGot => elf::R_X86_64_GOTTPOFF,
    };
    RelocationFlags::Elf { r_type }
}

/// The frame on entry to any function: the call has pushed the return address, and that is all.
pub(crate) fn frame_on_entry() -> CommonInformationEntry {
    let encoding = Encoding { format: Format::Dwarf32, version: 1, address_size: 8 };
    let (code_alignment, data_alignment) = (1, -8);
    let mut entry =
        CommonInformationEntry::new(encoding, code_alignment, data_alignment, X86_64::RA);
    entry.add_instruction(CallFrameInstruction::Cfa(X86_64::RSP, 8));
    entry.add_instruction(CallFrameInstruction::Offset(X86_64::RA, -8));
    entry
}

/// `jmp *callee@GOTPCREL(%rip)`, which reaches any address and changes no register. It is for the
/// JIT alone, which rewrites no instruction and so needs no `mov` for this kind of fixup.
pub(crate) fn jump_stub(callee: Referent) -> Code {
    Code {
        bytes: vec![0xff, 0x25, 0, 0, 0, 0],
        align: 8,
        fixups: vec![Fixup { offset: 2, kind: FixupKind::Got, referent: callee, addend: -4 }],
        ..Code::default()
    }
}
