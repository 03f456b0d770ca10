//! The instructions that Altitude uses, each described once: its name, what it does to its first
//! operand and to the flags, and its encodings. Allocation, peepholes, printing and encoding all
//! read this table.
//!
//! Those of SSE have other encodings under AVX, which [`avx`](super::avx) lists.
//!
//! Operands stand in Intel's order, destination first. All but the first are only read.

use altitude_base::Type;
use altitude_rtl::Role::{self, Modify, Read, Write};
use iced_x86::Code::{self, *};
use pastey::paste;

use self::Flags::{Kept, Reads, Writes};
use self::Form::*;

/// The width of an operation, or for a packed one of its lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Size {
    Byte,
    Word,
    Long,
    Quad,
}

impl Size {
    /// That of a value of type `ty`, or of its lanes.
    pub(super) fn of(ty: Type) -> Self {
        Self::of_bytes(ty.lane().size())
    }

    pub(super) fn of_bytes(bytes: u32) -> Self {
        [Self::Byte, Self::Word, Self::Long, Self::Quad][bytes.ilog2() as usize]
    }

    pub(super) fn bits(self) -> u32 {
        8 << self as u32
    }

    /// The size to compute in. Writing less than 32 bits would wait for the register's old value.
    pub(super) fn widened(self) -> Self {
        self.max(Self::Long)
    }
}

/// What an instruction does with the condition flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flags {
    Kept,
    Writes,
    Reads,
}

/// The operands that an encoding takes. `Any` is a register or memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Bare,
    Any,
    RegAny,
    AnyReg,
    AnyImm8,
    AnyImm32,
    RegAnyImm8,
    RegAnyImm32,
    /// The forms of BMI and of what only AVX has, with three operands.
    RegRegAny,
    RegAnyReg,
}

pub(super) struct Description {
    /// The mnemonic in AT&T syntax. `%` stands for the suffix of a size, `#` for that of a lane,
    /// `@` for `s` or `d`, and `?` for a condition.
    pub(super) mnemonic: &'static str,
    pub(super) first: Role,
    pub(super) flags: Flags,
    /// For each form, the encoding of each [`Size`].
    pub(super) forms: &'static [(Form, [Code; 4])],
}

/// The eight classic operations have the same forms.
macro_rules! classic {
    ($name:ident) => {
        paste! { &[
            (RegAny, [[<$name _r8_rm8>], [<$name _r16_rm16>], [<$name _r32_rm32>], [<$name _r64_rm64>]]),
            (AnyReg, [[<$name _rm8_r8>], [<$name _rm16_r16>], [<$name _rm32_r32>], [<$name _rm64_r64>]]),
            (AnyImm8, [[<$name _rm8_imm8>], [<$name _rm16_imm8>], [<$name _rm32_imm8>], [<$name _rm64_imm8>]]),
            (AnyImm32, [INVALID, [<$name _rm16_imm16>], [<$name _rm32_imm32>], [<$name _rm64_imm32>]]),
        ] }
    };
}

macro_rules! unary {
    ($name:ident) => {
        paste! { &[(Any, [[<$name _rm8>], [<$name _rm16>], [<$name _rm32>], [<$name _rm64>]])] }
    };
}

macro_rules! exchange {
    ($name:ident) => {
        paste! { &[(AnyReg, [[<$name _rm8_r8>], [<$name _rm16_r16>], [<$name _rm32_r32>], [<$name _rm64_r64>]])] }
    };
}

/// The count is a constant, or in `cl`.
macro_rules! shift {
    ($name:ident) => {
        paste! { &[
            (AnyImm8, [[<$name _rm8_imm8>], [<$name _rm16_imm8>], [<$name _rm32_imm8>], [<$name _rm64_imm8>]]),
            (AnyReg, [[<$name _rm8_CL>], [<$name _rm16_CL>], [<$name _rm32_CL>], [<$name _rm64_CL>]]),
        ] }
    };
}

/// One form, for 32 and 64 bits or for single and double precision.
macro_rules! wide {
    ($form:ident, $long:ident, $quad:ident) => {
        &[($form, [INVALID, INVALID, $long, $quad])]
    };
}

/// One form, whatever the size.
macro_rules! only {
    ($form:ident, $code:ident) => {
        &[($form, [$code; 4])]
    };
}

macro_rules! scalar {
    ($name:ident) => {
        paste! { &[(RegAny, [INVALID, INVALID, [<$name ss_xmm_xmmm32>], [<$name sd_xmm_xmmm64>]])] }
    };
}

/// An instruction on vectors with a name for each size, or `_` where it has none.
macro_rules! packed {
    ($name:ident) => {
        packed!($name, $name, $name, $name)
    };
    ($($name:tt),*) => {
        &[(RegAny, [$(packed!(@sse $name)),*])]
    };
    (@sse _) => {
        INVALID
    };
    (@sse $name:ident) => {
        paste! { [<$name _xmm_xmmm128>] }
    };
}

macro_rules! lane_shift {
    ($name:ident, $quad_by_vector:ident, $quad_by_constant:ident) => {
        paste! { &[
            (RegAny, [INVALID, [<$name w_xmm_xmmm128>], [<$name d_xmm_xmmm128>], $quad_by_vector]),
            (AnyImm8, [INVALID, [<$name w_xmm_imm8>], [<$name d_xmm_imm8>], $quad_by_constant]),
        ] }
    };
}

macro_rules! opcodes {
    ($($(#[$doc:meta])* $name:ident: $mnemonic:literal, $first:ident, $flags:ident, $forms:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum Opcode {
            $($(#[$doc])* $name,)*
        }

        pub(super) const TABLE: &[Description] =
            &[$(Description { mnemonic: $mnemonic, first: $first, flags: $flags, forms: $forms },)*];
    };
}

opcodes! {
    Mov: "mov%", Write, Kept, &[
        (RegAny, [Mov_r8_rm8, Mov_r16_rm16, Mov_r32_rm32, Mov_r64_rm64]),
        (AnyReg, [Mov_rm8_r8, Mov_rm16_r16, Mov_rm32_r32, Mov_rm64_r64]),
        (AnyImm32, [Mov_rm8_imm8, Mov_rm16_imm16, Mov_rm32_imm32, Mov_rm64_imm32]),
    ];
    ZeroExtendByte: "movzb%", Write, Kept, wide!(RegAny, Movzx_r32_rm8, Movzx_r64_rm8);
    ZeroExtendWord: "movzw%", Write, Kept, wide!(RegAny, Movzx_r32_rm16, Movzx_r64_rm16);
    SignExtendByte: "movsb%", Write, Kept, wide!(RegAny, Movsx_r32_rm8, Movsx_r64_rm8);
    SignExtendWord: "movsw%", Write, Kept, wide!(RegAny, Movsx_r32_rm16, Movsx_r64_rm16);
    SignExtendLong: "movsl%", Write, Kept, only!(RegAny, Movsxd_r64_rm32);
    Lea: "lea%", Write, Kept, wide!(RegAny, Lea_r32_m, Lea_r64_m);
    Add: "add%", Modify, Writes, classic!(Add);
    Sub: "sub%", Modify, Writes, classic!(Sub);
    And: "and%", Modify, Writes, classic!(And);
    Or: "or%", Modify, Writes, classic!(Or);
    Xor: "xor%", Modify, Writes, classic!(Xor);
    Cmp: "cmp%", Read, Writes, classic!(Cmp);
    Test: "test%", Read, Writes, &[
        (AnyReg, [Test_rm8_r8, Test_rm16_r16, Test_rm32_r32, Test_rm64_r64]),
        (AnyImm32, [Test_rm8_imm8, Test_rm16_imm16, Test_rm32_imm32, Test_rm64_imm32]),
    ];
    Neg: "neg%", Modify, Writes, unary!(Neg);
    Not: "not%", Modify, Kept, unary!(Not);
    Shl: "shl%", Modify, Writes, shift!(Shl);
    Shr: "shr%", Modify, Writes, shift!(Shr);
    Sar: "sar%", Modify, Writes, shift!(Sar);
    Rol: "rol%", Modify, Writes, shift!(Rol);
    Ror: "ror%", Modify, Writes, shift!(Ror);
    Imul: "imul%", Modify, Writes, wide!(RegAny, Imul_r32_rm32, Imul_r64_rm64);
    ImulConstant: "imul%", Write, Writes, &[
        (RegAnyImm8, [INVALID, INVALID, Imul_r32_rm32_imm8, Imul_r64_rm64_imm8]),
        (RegAnyImm32, [INVALID, INVALID, Imul_r32_rm32_imm32, Imul_r64_rm64_imm32]),
    ];
    /// This and the next three work on `rdx:rax`.
    WideMul: "mul%", Read, Writes, unary!(Mul);
    WideImul: "imul%", Read, Writes, unary!(Imul);
    Div: "div%", Read, Writes, unary!(Div);
    Idiv: "idiv%", Read, Writes, unary!(Idiv);
    /// This and the next fill `rdx` with the sign of `rax`.
    Cltd: "cltd", Read, Kept, only!(Bare, Cdq);
    Cqto: "cqto", Read, Kept, only!(Bare, Cqo);
    Bsf: "bsf%", Write, Writes, wide!(RegAny, Bsf_r32_rm32, Bsf_r64_rm64);
    Bsr: "bsr%", Write, Writes, wide!(RegAny, Bsr_r32_rm32, Bsr_r64_rm64);
    Popcnt: "popcnt%", Write, Writes, wide!(RegAny, Popcnt_r32_rm32, Popcnt_r64_rm64);
    Lzcnt: "lzcnt%", Write, Writes, wide!(RegAny, Lzcnt_r32_rm32, Lzcnt_r64_rm64);
    Tzcnt: "tzcnt%", Write, Writes, wide!(RegAny, Tzcnt_r32_rm32, Tzcnt_r64_rm64);
    /// It is `tzcnt` where there is one, and else `bsf`, which leaves its first operand alone for a zero.
    RepBsf: "rep bsf%", Modify, Writes, wide!(RegAny, Tzcnt_r32_rm32, Tzcnt_r64_rm64);
    /// It complements its second operand.
    Andn: "andn%", Write, Writes, wide!(RegRegAny, VEX_Andn_r32_r32_rm32, VEX_Andn_r64_r64_rm64);
    Shlx: "shlx%", Write, Kept, wide!(RegAnyReg, VEX_Shlx_r32_rm32_r32, VEX_Shlx_r64_rm64_r64);
    Shrx: "shrx%", Write, Kept, wide!(RegAnyReg, VEX_Shrx_r32_rm32_r32, VEX_Shrx_r64_rm64_r64);
    Sarx: "sarx%", Write, Kept, wide!(RegAnyReg, VEX_Sarx_r32_rm32_r32, VEX_Sarx_r64_rm64_r64);
    Bswap: "bswap%", Modify, Kept, wide!(Any, Bswap_r32, Bswap_r64);
    /// Its [`Condition`] has the encodings, as it does for the next.
    Set: "set?", Write, Reads, only!(Any, INVALID);
    Cmov: "cmov?", Modify, Reads, only!(RegAny, INVALID);
    Prefetch: "prefetcht0", Read, Kept, only!(Any, Prefetcht0_m8);
    Mfence: "mfence", Read, Kept, only!(Bare, Mfence);
    /// This and the next two are atomic. They leave in `rax` what their first operand held.
    Xchg: "xchg%", Read, Kept, exchange!(Xchg);
    Xadd: "lock xadd%", Read, Writes, exchange!(Xadd);
    Cmpxchg: "lock cmpxchg%", Read, Writes, exchange!(Cmpxchg);
    /// The text of the pool that its first operand numbers, which only an assembler can encode.
    Assembly: "asm", Read, Writes, &[];

    Call: "call", Read, Writes, only!(Any, Call_rm64);
    /// A call that returns to the caller's caller. The epilogue comes before it.
    TailCall: "jmp", Read, Writes, only!(Any, Jmp_rm64);
    /// The fixed sequence that gives the address of a thread-local in a shared library.
    CallForThreadLocal: "call", Read, Writes, &[];
    Jump: "jmp", Read, Kept, &[];
    /// Takes the block's first edge if its condition holds, and else the second.
    Branch: "j?", Read, Reads, &[];
    /// Takes the first edge if two floats are unequal or unordered.
    BranchUnlessEqualFloats: "j?", Read, Reads, &[];
    JumpIndirect: "jmp", Read, Kept, only!(Any, Jmp_rm64);
    /// A computed `goto`. The pool has the label of each edge.
    JumpToLabel: "jmp", Read, Kept, only!(Any, Jmp_rm64);
    /// A no-operation whose last four bytes are the global of a label of the pool.
    Label: "", Read, Kept, &[];
    /// Lowers the stack pointer by its operand, which it destroys. It is spelt out with the frame.
    GrowStack: "grow", Modify, Writes, &[];
    /// Starts a block that sets up the frame, if the entry does not. It is spelt out with the frame.
    Prologue: "prologue", Read, Writes, &[];
    Ret: "ret", Read, Kept, only!(Bare, Retnq);
    Ud2: "ud2", Read, Kept, only!(Bare, Ud2);
    /// This and the next four come with the frame.
    Push: "push%", Read, Kept, only!(Any, Push_r64);
    Pop: "pop%", Write, Kept, only!(Any, Pop_r64);
    Mark: "1:", Read, Kept, &[];
    BackToMark: "j? 1b", Read, Reads, &[];
    /// If the last comparison found too little stack: goes to the handler from a function that has no
    /// frame yet, or calls it from one that has.
    JumpIfExhausted: "jl exhausted", Read, Reads, &[];
    CallIfExhausted: "jge 2f; call exhausted; 2:", Read, Reads, &[];
    /// No code, but a rule of the pool for unwinders, which holds from here on.
    Unwind: "", Read, Kept, &[];
    /// The [mark](crate::dwarf::trail::Position) with this number.
    DebugMark: "", Read, Kept, &[];

    MovFloat: "movs@", Write, Kept, &[
        (RegAny, [INVALID, INVALID, Movss_xmm_xmmm32, Movsd_xmm_xmmm64]),
        (AnyReg, [INVALID, INVALID, Movss_xmmm32_xmm, Movsd_xmmm64_xmm]),
    ];
    MovToVector: "mov#", Write, Kept, wide!(RegAny, Movd_xmm_rm32, Movq_xmm_rm64);
    MovFromVector: "mov#", Write, Kept, wide!(AnyReg, Movd_rm32_xmm, Movq_rm64_xmm);
    AddFloat: "adds@", Modify, Kept, scalar!(Add);
    SubFloat: "subs@", Modify, Kept, scalar!(Sub);
    MulFloat: "muls@", Modify, Kept, scalar!(Mul);
    DivFloat: "divs@", Modify, Kept, scalar!(Div);
    MinFloat: "mins@", Modify, Kept, scalar!(Min);
    MaxFloat: "maxs@", Modify, Kept, scalar!(Max);
    /// This and the next keep the rest of their register.
    SqrtFloat: "sqrts@", Modify, Kept, wide!(RegAny, Sqrtss_xmm_xmmm32, Sqrtsd_xmm_xmmm64);
    RoundFloat: "rounds@", Modify, Kept, wide!(RegAnyImm8, Roundss_xmm_xmmm32_imm8, Roundsd_xmm_xmmm64_imm8);
    CmpFloat: "ucomis@", Read, Writes, wide!(RegAny, Ucomiss_xmm_xmmm32, Ucomisd_xmm_xmmm64);
    /// The conversions to floats keep the rest of their register. Their size is the integer's.
    IntToSingle: "cvtsi2ss%", Modify, Kept, wide!(RegAny, Cvtsi2ss_xmm_rm32, Cvtsi2ss_xmm_rm64);
    IntToDouble: "cvtsi2sd%", Modify, Kept, wide!(RegAny, Cvtsi2sd_xmm_rm32, Cvtsi2sd_xmm_rm64);
    SingleToInt: "cvttss2si", Write, Kept, wide!(RegAny, Cvttss2si_r32_xmmm32, Cvttss2si_r64_xmmm32);
    DoubleToInt: "cvttsd2si", Write, Kept, wide!(RegAny, Cvttsd2si_r32_xmmm64, Cvttsd2si_r64_xmmm64);
    SingleToDouble: "cvtss2sd", Modify, Kept, only!(RegAny, Cvtss2sd_xmm_xmmm32);
    DoubleToSingle: "cvtsd2ss", Modify, Kept, only!(RegAny, Cvtsd2ss_xmm_xmmm64);

    /// From here to `Fldcw`, all work on the stack of the x87, which is empty between operations.
    FldExtended: "fldt", Read, Kept, only!(Any, Fld_m80fp);
    FldDouble: "fldl", Read, Kept, only!(Any, Fld_m64fp);
    FldInteger: "fildq", Read, Kept, only!(Any, Fild_m64int);
    FstpExtended: "fstpt", Read, Kept, only!(Any, Fstp_m80fp);
    FstpDouble: "fstpl", Read, Kept, only!(Any, Fstp_m64fp);
    FstpSingle: "fstps", Read, Kept, only!(Any, Fstp_m32fp);
    FstpInteger: "fistpq", Read, Kept, only!(Any, Fistp_m64int);
    FstpTop: "fstp", Read, Kept, only!(Bare, Fstp_sti);
    Faddp: "faddp", Read, Kept, only!(Bare, Faddp_sti_st0);
    Fmulp: "fmulp", Read, Kept, only!(Bare, Fmulp_sti_st0);
    /// For this and the next, AT&T syntax has the name that Intel gives to the reverse operation.
    Fsubp: "fsubrp", Read, Kept, only!(Bare, Fsubp_sti_st0);
    Fdivp: "fdivrp", Read, Kept, only!(Bare, Fdivp_sti_st0);
    Fucomip: "fucomip", Read, Writes, only!(Bare, Fucomip_st0_sti);
    Fnstcw: "fnstcw", Read, Kept, only!(Any, Fnstcw_m2byte);
    Fldcw: "fldcw", Read, Kept, only!(Any, Fldcw_m2byte);

    /// From here on, all work on whole vector registers.
    Movaps: "movaps", Write, Kept, only!(RegAny, Movaps_xmm_xmmm128);
    Movups: "movups", Write, Kept, &[(RegAny, [Movups_xmm_xmmm128; 4]), (AnyReg, [Movups_xmmm128_xmm; 4])];
    /// Its one operand is encoded twice.
    Clear: "xorps", Write, Kept, only!(Any, Xorps_xmm_xmmm128);
    Pand: "pand", Modify, Kept, packed!(Pand);
    Pandn: "pandn", Modify, Kept, packed!(Pandn);
    Por: "por", Modify, Kept, packed!(Por);
    Pxor: "pxor", Modify, Kept, packed!(Pxor);
    Padd: "padd#", Modify, Kept, packed!(Paddb, Paddw, Paddd, Paddq);
    Psub: "psub#", Modify, Kept, packed!(Psubb, Psubw, Psubd, Psubq);
    Pcmpeq: "pcmpeq#", Modify, Kept, packed!(Pcmpeqb, Pcmpeqw, Pcmpeqd, Pcmpeqq);
    Pcmpgt: "pcmpgt#", Modify, Kept, packed!(Pcmpgtb, Pcmpgtw, Pcmpgtd, Pcmpgtq);
    Psll: "psll#", Modify, Kept, lane_shift!(Psll, Psllq_xmm_xmmm128, Psllq_xmm_imm8);
    Psrl: "psrl#", Modify, Kept, lane_shift!(Psrl, Psrlq_xmm_xmmm128, Psrlq_xmm_imm8);
    Psra: "psra#", Modify, Kept, lane_shift!(Psra, INVALID, INVALID);
    Pmull: "pmull#", Modify, Kept, packed!(_, Pmullw, Pmulld, _);
    Pmuludq: "pmuludq", Modify, Kept, packed!(Pmuludq);
    Pmins: "pmins#", Modify, Kept, packed!(Pminsb, Pminsw, Pminsd, _);
    Pmaxs: "pmaxs#", Modify, Kept, packed!(Pmaxsb, Pmaxsw, Pmaxsd, _);
    Pminu: "pminu#", Modify, Kept, packed!(Pminub, Pminuw, Pminud, _);
    Pmaxu: "pmaxu#", Modify, Kept, packed!(Pmaxub, Pmaxuw, Pmaxud, _);
    Punpcklbw: "punpcklbw", Modify, Kept, packed!(Punpcklbw);
    Punpcklwd: "punpcklwd", Modify, Kept, packed!(Punpcklwd);
    Punpckldq: "punpckldq", Modify, Kept, packed!(Punpckldq);
    Punpcklqdq: "punpcklqdq", Modify, Kept, packed!(Punpcklqdq);
    Punpckhbw: "punpckhbw", Modify, Kept, packed!(Punpckhbw);
    Punpckhwd: "punpckhwd", Modify, Kept, packed!(Punpckhwd);
    Punpckhdq: "punpckhdq", Modify, Kept, packed!(Punpckhdq);
    Punpckhqdq: "punpckhqdq", Modify, Kept, packed!(Punpckhqdq);
    Packuswb: "packuswb", Modify, Kept, packed!(Packuswb);
    Packssdw: "packssdw", Modify, Kept, packed!(Packssdw);
    Packsswb: "packsswb", Modify, Kept, packed!(Packsswb);
    Pshufd: "pshufd", Write, Kept, only!(RegAnyImm8, Pshufd_xmm_xmmm128_imm8);
    Pshuflw: "pshuflw", Write, Kept, only!(RegAnyImm8, Pshuflw_xmm_xmmm128_imm8);
    Pshufhw: "pshufhw", Write, Kept, only!(RegAnyImm8, Pshufhw_xmm_xmmm128_imm8);
    Shufps: "shufps", Modify, Kept, only!(RegAnyImm8, Shufps_xmm_xmmm128_imm8);
    /// This and the next shift a whole register, by bytes.
    Pslldq: "pslldq", Modify, Kept, only!(AnyImm8, Pslldq_xmm_imm8);
    Psrldq: "psrldq", Modify, Kept, only!(AnyImm8, Psrldq_xmm_imm8);
    Pmovmskb: "pmovmskb", Write, Kept, only!(RegAny, Pmovmskb_r32_xmm);
    Movmsk: "movmskp@", Write, Kept, wide!(RegAny, Movmskps_r32_xmm, Movmskpd_r64_xmm);
    AddFloats: "addp@", Modify, Kept, packed!(_, _, Addps, Addpd);
    SubFloats: "subp@", Modify, Kept, packed!(_, _, Subps, Subpd);
    MulFloats: "mulp@", Modify, Kept, packed!(_, _, Mulps, Mulpd);
    DivFloats: "divp@", Modify, Kept, packed!(_, _, Divps, Divpd);
    SqrtFloats: "sqrtp@", Write, Kept, wide!(RegAny, Sqrtps_xmm_xmmm128, Sqrtpd_xmm_xmmm128);
    MinFloats: "minp@", Modify, Kept, packed!(_, _, Minps, Minpd);
    MaxFloats: "maxp@", Modify, Kept, packed!(_, _, Maxps, Maxpd);
    CmpFloats: "cmpp@", Modify, Kept, wide!(RegAnyImm8, Cmpps_xmm_xmmm128_imm8, Cmppd_xmm_xmmm128_imm8);
    IntsToSingles: "cvtdq2ps", Write, Kept, only!(RegAny, Cvtdq2ps_xmm_xmmm128);
    IntsToDoubles: "cvtdq2pd", Write, Kept, only!(RegAny, Cvtdq2pd_xmm_xmmm64);
    SinglesToInts: "cvttps2dq", Write, Kept, only!(RegAny, Cvttps2dq_xmm_xmmm128);
    DoublesToInts: "cvttpd2dq", Write, Kept, only!(RegAny, Cvttpd2dq_xmm_xmmm128);
    SinglesToDoubles: "cvtps2pd", Write, Kept, only!(RegAny, Cvtps2pd_xmm_xmmm64);
    DoublesToSingles: "cvtpd2ps", Write, Kept, only!(RegAny, Cvtpd2ps_xmm_xmmm128);

    /// From here on, all need AVX2.
    Vzeroupper: "vzeroupper", Read, Kept, only!(Bare, VEX_Vzeroupper);
    Broadcast: "pbroadcast#", Write, Kept, &[(RegAny, [
        VEX_Vpbroadcastb_xmm_xmmm8, VEX_Vpbroadcastw_xmm_xmmm16, VEX_Vpbroadcastd_xmm_xmmm32, VEX_Vpbroadcastq_xmm_xmmm64,
    ])];
    ExtractHalf: "extracti128", Write, Kept, only!(RegAnyImm8, VEX_Vextracti128_xmmm128_ymm_imm8);
    InsertHalf: "inserti128", Modify, Kept, only!(RegAnyImm8, VEX_Vinserti128_ymm_ymm_xmmm128_imm8);
    PermuteHalves: "perm2i128", Modify, Kept, only!(RegAnyImm8, VEX_Vperm2i128_ymm_ymm_ymmm256_imm8);
    Permq: "permq", Write, Kept, only!(RegAnyImm8, VEX_Vpermq_ymm_ymmm256_imm8);
    /// This and the next two have a count for each lane.
    Psllv: "psllv#", Modify, Kept, wide!(RegAny, VEX_Vpsllvd_xmm_xmm_xmmm128, VEX_Vpsllvq_xmm_xmm_xmmm128);
    Psrlv: "psrlv#", Modify, Kept, wide!(RegAny, VEX_Vpsrlvd_xmm_xmm_xmmm128, VEX_Vpsrlvq_xmm_xmm_xmmm128);
    Psrav: "psrav#", Modify, Kept, wide!(RegAny, VEX_Vpsravd_xmm_xmm_xmmm128, INVALID);
    /// Takes the bytes of its second operand where the sign bits of its third are set.
    Pblendvb: "pblendvb", Modify, Kept, only!(RegAnyReg, VEX_Vpblendvb_xmm_xmm_xmmm128_xmm);
}

impl Opcode {
    pub(super) fn description(self) -> &'static Description {
        &TABLE[self as usize]
    }

    pub(super) fn has_form(self, form: Form) -> bool {
        self.description().forms.iter().any(|&(own, _)| own == form)
    }

    /// Whether a spill slot can stand for its `Any` operand. One on whole vector registers would
    /// fault on the slot of a float, which is only 8 bytes long.
    pub(super) fn can_take_slot(self) -> bool {
        self < Self::Movaps && self != Self::Bswap
    }

    /// The registers of the x87 that are its operands, each by its distance from the top.
    pub(super) fn stack_operands(self) -> &'static [u32] {
        match self {
            Self::Faddp | Self::Fmulp | Self::Fsubp | Self::Fdivp => &[1, 0],
            Self::Fucomip => &[0, 1],
            Self::FstpTop => &[0],
            _ => &[],
        }
    }

    /// The position of the operand that stays as it is when the others have 256 bits.
    pub(super) fn narrow_operand(self) -> Option<usize> {
        match self {
            Self::ExtractHalf | Self::Pmovmskb | Self::Movmsk => Some(0),
            Self::DoublesToSingles | Self::DoublesToInts => Some(0),
            Self::InsertHalf | Self::SinglesToDoubles | Self::IntsToDoubles => Some(1),
            Self::Broadcast | Self::Psll | Self::Psrl | Self::Psra => Some(1),
            _ => None,
        }
    }

    /// The size of the register that is its second operand, if that is not the operation's.
    pub(super) fn source_size(self) -> Option<Size> {
        match self {
            Self::ZeroExtendByte | Self::SignExtendByte => Some(Size::Byte),
            Self::Shl | Self::Shr | Self::Sar | Self::Rol | Self::Ror => Some(Size::Byte),
            Self::ZeroExtendWord | Self::SignExtendWord => Some(Size::Word),
            Self::SignExtendLong => Some(Size::Long),
            _ => None,
        }
    }
}

macro_rules! conditions {
    ($($name:ident $suffix:ident, $opposite:ident $opposite_suffix:ident;)*) => {
        /// What the flags may be tested for. `Below` and `Above` compare without sign.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Condition {
            $($name, $opposite,)*
        }

        impl Condition {
            pub(super) fn negated(self) -> Self {
                match self {
                    $(Self::$name => Self::$opposite, Self::$opposite => Self::$name,)*
                }
            }

            pub(super) fn encodings(self) -> Conditional {
                match self {
                    $(Self::$name => conditions!(@of $suffix), Self::$opposite => conditions!(@of $opposite_suffix),)*
                }
            }
        }
    };
    (@of $suffix:ident) => {
        paste! { Conditional {
            suffix: stringify!($suffix),
            set: [<Set $suffix _rm8>],
            moves: [[<Cmov $suffix _r32_rm32>], [<Cmov $suffix _r64_rm64>]],
            jumps: [[<J $suffix _rel8_64>], [<J $suffix _rel32_64>]],
        } }
    };
}

conditions! {
    Equal e, NotEqual ne;
    Less l, GreaterOrEqual ge;
    Greater g, LessOrEqual le;
    Below b, AboveOrEqual ae;
    Above a, BelowOrEqual be;
    Negative s, NotNegative ns;
    Unordered p, Ordered np;
    Overflow o, NoOverflow no;
}

/// The instructions that test one [`Condition`].
pub(super) struct Conditional {
    pub(super) suffix: &'static str,
    pub(super) set: Code,
    /// Of 32 and of 64 bits.
    pub(super) moves: [Code; 2],
    /// The short and the long.
    pub(super) jumps: [Code; 2],
}
