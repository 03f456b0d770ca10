//! The registers, and the parts that the System V convention gives them (psABI, section 3.2.3).

use altitude_base::Type;
use altitude_rtl::{Class, Physical, RegisterFile, RegisterSet};

use super::encode::sized;
use super::opcodes::Size;

/// For integers, bools and pointers. The bits above a value's own width may hold anything.
pub(super) const GENERAL: Class = Class::new(0);
/// For floats and vectors.
pub(super) const VECTOR: Class = Class::new(1);
/// The size of a whole vector register with AVX, in bytes. SSE has only the lower half.
pub(super) const WIDE: u32 = 32;

// A general register has the number that encodes it. The vector registers follow.
pub(super) const RAX: Physical = Physical::new(0);
pub(super) const RCX: Physical = Physical::new(1);
pub(super) const RDX: Physical = Physical::new(2);
pub(super) const RBX: Physical = Physical::new(3);
pub(super) const RSP: Physical = Physical::new(4);
pub(super) const RBP: Physical = Physical::new(5);
const RSI: Physical = Physical::new(6);
pub(super) const RDI: Physical = Physical::new(7);
pub(super) const R11: Physical = r(11);
pub(super) const FIRST_VECTOR: usize = 16;

const fn r(number: u8) -> Physical {
    Physical::new(number)
}

pub(super) const fn xmm(number: usize) -> Physical {
    Physical::new((FIRST_VECTOR + number) as u8)
}

pub(super) const ARGUMENTS: [Physical; 6] = [RDI, RSI, RDX, RCX, r(8), r(9)];
pub(super) const RESULTS: [Physical; 2] = [RAX, RDX];
pub(super) const CALLEE_SAVED: RegisterSet =
    RegisterSet::of(&[RBX, RBP, r(12), r(13), r(14), r(15)]);

/// The registers that a call destroys: every vector register, and the other general ones.
pub(super) const CALLER_SAVED: RegisterSet = {
    let (mut set, mut number) = (RegisterSet::of(&ARGUMENTS).with(RAX).with(r(10)).with(R11), 0);
    while number < 16 {
        (set, number) = (set.with(xmm(number)), number + 1);
    }
    set
};

pub(super) fn class_of(ty: Type) -> Class {
    if ty.is_float() || ty.is_vector() { VECTOR } else { GENERAL }
}

/// The registers for the allocator, at most `limit` of each class and none that is `reserved`.
/// Those that need no prefix in the encoding come first.
pub(super) fn file(reserved: RegisterSet, limit: usize) -> RegisterFile {
    let general =
        [RAX, RCX, RDX, RSI, RDI, r(8), r(9), r(10), R11, RBX, RBP, r(14), r(15), r(12), r(13)];
    let general = general.into_iter().filter(|&register| !reserved.contains(register));
    let classes = vec![general.take(limit).collect(), (0..16).map(xmm).take(limit).collect()];
    RegisterFile::new(classes, CALLEE_SAVED)
}

/// The registers for the operands of inline assembly, in the order in which they are taken. The
/// last two may be needed to point into the frame.
pub(super) const FOR_ASSEMBLY: [Physical; 15] =
    [RAX, RCX, RDX, RSI, RDI, r(8), r(9), r(10), R11, r(12), r(13), r(14), r(15), RBX, RBP];

/// The register whose whole is called `name`, other than the stack pointer.
pub(super) fn named(name: &str) -> Option<Physical> {
    let is_named = |&register: &Physical| {
        format!("{:?}", sized(register.into(), Size::Quad)).eq_ignore_ascii_case(name)
    };
    FOR_ASSEMBLY.into_iter().chain((0..16).map(xmm)).find(is_named)
}

/// The number of a register in DWARF (psABI, figure 3.36).
pub(super) fn in_dwarf(register: Physical) -> gimli::Register {
    const FIRST_EIGHT: [u16; 8] = [0, 2, 1, 3, 7, 6, 4, 5];
    // The return address has the number between the general registers and the vector ones.
    let others = register.index() as u16 + u16::from(register.index() >= FIRST_VECTOR);
    gimli::Register(FIRST_EIGHT.get(register.index()).copied().unwrap_or(others))
}
