//! All that is particular to x86-64 Linux: Cranelift's settings, the calling convention, and the
//! few instructions that are written or changed by hand.

mod convention;

use altitude_base::{Declarations, Diagnostic, Span, Symbol};
use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};

use crate::compile::{Code, Fixup};
use crate::symbols::{Destination, Referent};

/// The most that a frame is aligned to. Cranelift silently gives no more.
pub(crate) const STACK_ALIGN: u32 = 16;
/// The size of a page.
pub(crate) const PAGE: u64 = 4096;
/// The most bytes of slots in a frame: 32-bit displacements must reach them, and the spills too.
pub(crate) const FRAME_LIMIT: u64 = 1 << 30;
/// The most bytes of globals in a module: 32-bit displacements must span them, and the code too.
pub(crate) const DATA_LIMIT: u64 = 7 << 28;

/// Cranelift's back end for the baseline processor, which has SSE2 and nothing later.
pub(crate) fn isa(destination: Destination, optimize: bool) -> Result<OwnedTargetIsa, Diagnostic> {
    if !cfg!(all(target_arch = "x86_64", target_os = "linux", target_pointer_width = "64")) {
        let construct = "native code on a host that is not x86-64 Linux";
        return Err(Diagnostic::unsupported(Span::NONE, construct));
    }
    let flag = |on: bool| if on { "true" } else { "false" };
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", if optimize { "speed" } else { "none" }),
        ("enable_verifier", flag(cfg!(debug_assertions))),
        ("is_pic", flag(destination != Destination::Memory)),
        ("tls_model", "elf_gd"),
        ("unwind_info", flag(destination != Destination::Memory)),
        // Arguments on the stack are found from the frame pointer.
        ("preserve_frame_pointers", "true"),
        // A large frame must not step over the guard page.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    let builder = isa::lookup_by_name("x86_64-unknown-linux-gnu").expect("the x86 feature is on");
    Ok(builder.finish(settings::Flags::new(flags)).expect("the settings are consistent"))
}

/// Makes code compute the addresses that are `local`, where Cranelift would load them from the
/// global offset table (psABI, appendix B.2).
pub(crate) fn relax(code: &mut Code, local: impl Fn(Referent) -> bool) {
    const MOV: u8 = 0x8b;
    const LEA: u8 = 0x8d;
    for fixup in &mut code.fixups {
        if fixup.kind == Reloc::X86GOTPCRel4 && local(fixup.referent) {
            // The opcode, the ModRM byte, and then the displacement.
            let opcode = &mut code.bytes[fixup.offset as usize - 2];
            if *opcode == MOV {
                (*opcode, fixup.kind) = (LEA, Reloc::X86PCRel4);
            }
        }
    }
}

/// The way into a variadic function, which expects in `al` an upper bound on the number of vector
/// registers that hold arguments. Cranelift cannot set `al`, so a stub does, and jumps on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stub {
    /// To this function.
    Direct(Symbol),
    /// To the address that follows the callee's arguments on the stack, which take this many bytes.
    Indirect(u32),
}

impl Stub {
    pub(crate) fn name(self, declarations: &Declarations) -> String {
        match self {
            Self::Direct(callee) => format!("{}.variadic", declarations.name(callee)),
            Self::Indirect(offset) => format!("indirect.variadic.{offset}"),
        }
    }

    pub(crate) fn code(self) -> Code {
        const MOV_TO_EAX: u8 = 0xb8;
        const JMP_RELATIVE: u8 = 0xe9;
        const JMP_THROUGH_STACK: [u8; 3] = [0xff, 0xa4, 0x24];
        const RETURN_ADDRESS: u32 = 8;

        let mut code = Code { align: 16, ..Code::default() };
        code.bytes.extend([MOV_TO_EAX, altitude_abi::FLOAT_REGISTERS as u8, 0, 0, 0]);
        match self {
            Self::Direct(callee) => {
                code.bytes.push(JMP_RELATIVE);
                let (offset, referent) = (code.bytes.len() as u32, Referent::Symbol(callee));
                code.fixups.push(Fixup {
                    offset,
                    kind: Reloc::X86CallPCRel4,
                    referent,
                    addend: -4,
                });
                code.bytes.extend([0; 4]);
            }
            Self::Indirect(offset) => {
                code.bytes.extend(JMP_THROUGH_STACK);
                code.bytes.extend((RETURN_ADDRESS + offset).to_le_bytes());
            }
        }
        code
    }
}
