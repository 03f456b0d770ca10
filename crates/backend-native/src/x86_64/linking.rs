//! What objects, unwind tables and the JIT need to know of x86-64 (psABI, sections 3.7 and 4.4).

use gimli::write::{CallFrameInstruction, CommonInformationEntry};
use gimli::{Encoding, Format, Register, X86_64};
use object::{Architecture, RelocationFlags, elf};

use crate::code::FixupKind;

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

/// The registers that a callee saves, and the two that frames are reached from.
pub(crate) const SAVED: [Register; 6] =
    [X86_64::RBX, X86_64::RBP, X86_64::R12, X86_64::R13, X86_64::R14, X86_64::R15];
pub(crate) const STACK_POINTER: Register = X86_64::RSP;
pub(crate) const FRAME_POINTER: Register = X86_64::RBP;
pub(crate) const RETURN_ADDRESS: Register = X86_64::RA;

/// The length of a [`jump_through`].
pub(crate) const JUMP_LENGTH: usize = 6;

/// `jmp *distance(%rip)`, which reaches any address and changes no register. The `distance` of the
/// word with that address is from the start of the jump.
pub(crate) fn jump_through(distance: i32) -> [u8; JUMP_LENGTH] {
    let [a, b, c, d] = (distance - JUMP_LENGTH as i32).to_le_bytes();
    [0xff, 0x25, a, b, c, d]
}

/// `movabs $argument, %rdi`, and a jump to `function`.
pub(super) fn jump_with_argument(function: u64, argument: u64) -> Vec<u8> {
    let jump = jump_through(JUMP_LENGTH as i32);
    [&[0x48, 0xbf][..], &argument.to_le_bytes(), &jump, &function.to_le_bytes()].concat()
}
