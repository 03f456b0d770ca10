//! AVX, which has another encoding for each instruction of SSE.
//!
//! That encoding can work on 256 bits, needs no alignment, and names its left operand apart from
//! its result. On 128 bits it clears the upper half of the result, where SSE's keeps it. A processor
//! is slow to run SSE's instructions while any upper half is in use. So code that may use AVX uses
//! nothing else, and clears the upper halves before it goes to other code.

use altitude_base::BitSet;
use altitude_base::target::FeatureLevel;
use altitude_rtl::{Block, Function, Instruction as _, RegisterSet};
use iced_x86::Code::{self, *};
use pastey::paste;

use super::Routine;
use super::instruction::{Instruction, Operand};
use super::opcodes::{Opcode, Size};

/// An instruction as AVX has it.
pub(super) struct Avx {
    pub(super) code: Code,
    /// Each with whether it has 256 bits, if it is a vector register.
    pub(super) operands: [(Operand, bool); 4],
}

impl Routine {
    /// `instruction` as AVX has it, if it works on vector registers and this routine may use AVX.
    pub(super) fn avx_form(&self, instruction: &Instruction) -> Option<Avx> {
        if self.features >= FeatureLevel::V3 { Avx::of(instruction) } else { None }
    }
}

impl Avx {
    pub(super) fn of(instruction: &Instruction) -> Option<Self> {
        let &Instruction { opcode, is_wide, left, operands, .. } = instruction;
        let code = encodings(instruction.code()?)?[usize::from(is_wide)];
        let [first, second, third] = [0, 1, 2].map(|position| match operands[position] {
            Operand::Implied(..) => (Operand::None, false),
            operand => (operand, is_wide && opcode.narrow_operand() != Some(position)),
        });
        let named = [first, second, third].iter().filter(|&&(own, _)| own != Operand::None).count();
        let (left, none) =
            (left.map_or(first, |left| (left.into(), is_wide)), (Operand::None, false));
        let operands = match operand_count(code) - named {
            0 => [first, second, third, none],
            1 => [first, left, second, third],
            // `Clear` has its one operand in every place.
            _ => [first, first, first, none],
        };
        Some(Self { code, operands })
    }
}

fn operand_count(code: Code) -> usize {
    let mut instruction = iced_x86::Instruction::new();
    instruction.set_code(code);
    instruction.op_count() as usize
}

/// Makes the copies of an allocated `function` wide where an upper half may be in use, and clears
/// those halves before each call and return that they may reach.
///
/// They are in use from a wide instruction to the next call, across which no vector stays in a
/// register. Anywhere else all upper halves are zero, and so a narrow copy copies the whole register.
pub(super) fn mind_upper_halves(function: &mut Function<Instruction>) {
    let leaves = |one: &Instruction| one.leaves() || one.clobbers() != RegisterSet::EMPTY;
    let in_use_after = |in_use: bool, one: &Instruction| one.is_wide || (in_use && !leaves(one));

    let mut in_use_at_start = BitSet::<Block>::new(function.blocks().count());
    let mut worklist: Vec<_> = function.blocks().collect();
    while let Some(id) = worklist.pop() {
        let block = function.block(id);
        if block.instructions().iter().fold(in_use_at_start.contains(id), in_use_after) {
            let targets = block.edges().iter().map(|edge| edge.target());
            worklist.extend(targets.filter(|&target| in_use_at_start.insert(target)));
        }
    }

    for block in function.blocks() {
        let instructions = function.block_mut(block).instructions_mut();
        let mut in_use = in_use_at_start.contains(block);
        for mut instruction in std::mem::take(instructions) {
            if in_use && leaves(&instruction) {
                instructions.push(instruction.replaced(Opcode::Vzeroupper, Size::Quad, ()));
            } else if instruction.opcode == Opcode::Movaps && instruction.as_copy().is_some() {
                instruction.is_wide = in_use;
            }
            in_use = in_use_after(in_use, &instruction);
            instructions.push(instruction);
        }
    }
}

/// Each row has instructions whose operands are spelt alike: first in SSE, and then in AVX with 128
/// and with 256 bits. A scalar instruction has only one encoding, and some have none in SSE.
macro_rules! encodings {
    (
        scalar { $($($scalar:ident)+: $scalar_sse:ident => $scalar_avx:ident;)* }
        packed { $($($packed:ident)+: $sse:ident => $narrow:ident, $wide:ident;)* }
        new { $($($new:ident)+: $new_narrow:ident, $new_wide:ident;)* }
    ) => {
        /// The narrow and the wide encoding for `code`, which is from the table of opcodes.
        fn encodings(code: Code) -> Option<[Code; 2]> {
            paste! {
                Some(match code {
                    $($([<$scalar _ $scalar_sse>] => [[<VEX_V $scalar:lower _ $scalar_avx>], INVALID],)+)*
                    $($([<$packed _ $sse>] => {
                        [[<VEX_V $packed:lower _ $narrow>], [<VEX_V $packed:lower _ $wide>]]
                    })+)*
                    $($([<VEX_ $new _ $new_narrow>] => [code, [<VEX_ $new _ $new_wide>]],)+)*
                    _ => return None,
                })
            }
        }
    };
}

encodings! {
    scalar {
        Addss Subss Mulss Divss Minss Maxss Sqrtss Cvtss2sd: xmm_xmmm32 => xmm_xmm_xmmm32;
        Addsd Subsd Mulsd Divsd Minsd Maxsd Sqrtsd Cvtsd2ss: xmm_xmmm64 => xmm_xmm_xmmm64;
        Roundss: xmm_xmmm32_imm8 => xmm_xmm_xmmm32_imm8;
        Roundsd: xmm_xmmm64_imm8 => xmm_xmm_xmmm64_imm8;
        Ucomiss: xmm_xmmm32 => xmm_xmmm32;
        Ucomisd: xmm_xmmm64 => xmm_xmmm64;
        Cvtsi2ss Cvtsi2sd: xmm_rm32 => xmm_xmm_rm32;
        Cvtsi2ss Cvtsi2sd: xmm_rm64 => xmm_xmm_rm64;
        Cvttss2si: r32_xmmm32 => r32_xmmm32;
        Cvttss2si: r64_xmmm32 => r64_xmmm32;
        Cvttsd2si: r32_xmmm64 => r32_xmmm64;
        Cvttsd2si: r64_xmmm64 => r64_xmmm64;
        Movss: xmm_xmmm32 => xmm_m32;
        Movsd: xmm_xmmm64 => xmm_m64;
        Movss: xmmm32_xmm => m32_xmm;
        Movsd: xmmm64_xmm => m64_xmm;
        Movd: xmm_rm32 => xmm_rm32;
        Movq: xmm_rm64 => xmm_rm64;
        Movd: rm32_xmm => rm32_xmm;
        Movq: rm64_xmm => rm64_xmm;
    }
    packed {
        Pand Pandn Por Pxor Xorps Paddb Paddw Paddd Paddq Psubb Psubw Psubd Psubq
        Pcmpeqb Pcmpeqw Pcmpeqd Pcmpeqq Pcmpgtb Pcmpgtw Pcmpgtd Pcmpgtq Pmullw Pmulld Pmuludq
        Pminsb Pminsw Pminsd Pmaxsb Pmaxsw Pmaxsd Pminub Pminuw Pminud Pmaxub Pmaxuw Pmaxud
        Punpcklbw Punpcklwd Punpckldq Punpcklqdq Punpckhbw Punpckhwd Punpckhdq Punpckhqdq
        Packsswb Packuswb Packssdw
        Addps Addpd Subps Subpd Mulps Mulpd Divps Divpd Minps Minpd Maxps Maxpd:
            xmm_xmmm128 => xmm_xmm_xmmm128, ymm_ymm_ymmm256;
        Psllw Pslld Psllq Psrlw Psrld Psrlq Psraw Psrad: xmm_xmmm128 => xmm_xmm_xmmm128, ymm_ymm_xmmm128;
        Psllw Pslld Psllq Psrlw Psrld Psrlq Psraw Psrad Pslldq Psrldq: xmm_imm8 => xmm_xmm_imm8, ymm_ymm_imm8;
        Cmpps Cmppd Shufps: xmm_xmmm128_imm8 => xmm_xmm_xmmm128_imm8, ymm_ymm_ymmm256_imm8;
        Pshufd Pshuflw Pshufhw: xmm_xmmm128_imm8 => xmm_xmmm128_imm8, ymm_ymmm256_imm8;
        Movaps Movups Cvtdq2ps Cvttps2dq Sqrtps Sqrtpd: xmm_xmmm128 => xmm_xmmm128, ymm_ymmm256;
        Cvtdq2pd Cvtps2pd: xmm_xmmm64 => xmm_xmmm64, ymm_xmmm128;
        Cvttpd2dq Cvtpd2ps: xmm_xmmm128 => xmm_xmmm128, xmm_ymmm256;
        Movups: xmmm128_xmm => xmmm128_xmm, ymmm256_ymm;
        Pmovmskb Movmskps: r32_xmm => r32_xmm, r32_ymm;
        Movmskpd: r64_xmm => r64_xmm, r64_ymm;
    }
    new {
        Vpbroadcastb: xmm_xmmm8, ymm_xmmm8;
        Vpbroadcastw: xmm_xmmm16, ymm_xmmm16;
        Vpbroadcastd: xmm_xmmm32, ymm_xmmm32;
        Vpbroadcastq: xmm_xmmm64, ymm_xmmm64;
        Vextracti128: xmmm128_ymm_imm8, xmmm128_ymm_imm8;
        Vinserti128: ymm_ymm_xmmm128_imm8, ymm_ymm_xmmm128_imm8;
        Vperm2i128: ymm_ymm_ymmm256_imm8, ymm_ymm_ymmm256_imm8;
        Vpermq: ymm_ymmm256_imm8, ymm_ymmm256_imm8;
        Vpsllvd Vpsllvq Vpsrlvd Vpsrlvq Vpsravd: xmm_xmm_xmmm128, ymm_ymm_ymmm256;
        Vpblendvb: xmm_xmm_xmmm128_xmm, ymm_ymm_ymmm256_ymm;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::x86_64::opcodes::TABLE;

    #[test]
    fn every_instruction_on_vector_registers_has_its_encodings_here() {
        let forms = TABLE.iter().flat_map(|description| description.forms);
        let missing: Vec<_> = forms
            .flat_map(|&(_, codes)| codes)
            .filter(|&code| format!("{code:?}").contains("xmm") && encodings(code).is_none())
            .collect();
        assert_eq!(missing, []);
    }
}
