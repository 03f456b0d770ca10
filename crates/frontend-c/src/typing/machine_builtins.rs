//! The builtins that ask about the processor or the stack, or that are one instruction.

use altitude_base::{Assembly, Intrinsic, Span, Type};
use altitude_hir::Expr;

use super::Value;
use super::calls::exactly;
use crate::report::Checked;
use crate::syntax::ast::{BinaryOp, ExprId};
use crate::translator::Translator;
use crate::types::{Int, Kind, Length, Ty};

pub(super) const NAMES: &str = "frame_address return_address extract_return_addr frob_return_addr cpu_init \
    cpu_supports cpu_is __clear_cache ia32_pause ia32_lfence ia32_sfence ia32_mfence ia32_rdtsc \
    ia32_ldmxcsr ia32_stmxcsr thread_pointer";

/// The features that libgcc finds, in the order of their bits. The first 32 are the last word of
/// its `__cpu_model`, and the rest are its `__cpu_features2`.
const FEATURES: &str = "cmov mmx popcnt sse sse2 sse3 ssse3 sse4.1 sse4.2 avx avx2 sse4a fma4 xop fma \
    avx512f bmi bmi2 aes pclmul avx512vl avx512bw avx512dq avx512cd avx512er avx512pf avx512vbmi \
    avx512ifma avx5124vnniw avx5124fmaps avx512vpopcntdq avx512vbmi2 gfni vpclmulqdq avx512vnni \
    avx512bitalg avx512bf16 avx512vp2intersect 3dnow 3dnowp adx abm cldemote clflushopt clwb clzero \
    cmpxchg16b cmpxchg8b enqcmd f16c fsgsbase fxsave hle ibt lahf_lm lm lwp lzcnt movbe movdir64b \
    movdiri mwaitx osxsave pconfig pku prefetchwt1 prfchw ptwrite rdpid rdrnd rdseed rtm serialize sgx \
    sha shstk tbm tsxldtrk vaes waitpkg wbnoinvd xsave xsavec xsaveopt xsaves amx-tile amx-int8 \
    amx-bf16 uintr hreset kl aeskle widekl avxvnni avx512fp16 x86-64 x86-64-v2 x86-64-v3 x86-64-v4";

/// No program asks for a frame further up than this.
const DEEPEST_FRAME: i128 = 255;

impl Translator<'_> {
    /// The call of `__builtin_` and `name`, if that is one of them.
    pub(super) fn machine_builtin(
        &mut self,
        name: &str,
        args: &[ExprId],
        span: Span,
    ) -> Checked<Option<Value>> {
        let pointer = self.pointer_to(Ty::void());
        Ok(Some(match name {
            "frame_address" | "return_address" => {
                self.frame(name == "return_address", exactly::<1>(args, span)?[0], span)?
            }
            "extract_return_addr" | "frob_return_addr" => {
                self.coerced(exactly::<1>(args, span)?[0], pointer)?
            }
            // The processor keeps its caches of instructions up to date by itself.
            "__clear_cache" => {
                let barrier = self.intrinsic(Intrinsic::Barrier, &[], span);
                self.ignoring(args, barrier)?
            }
            "cpu_init" => self.call_library("__cpu_indicator_init", Ty::int(), &[], span)?,
            "cpu_supports" | "cpu_is" => {
                let asked = self.ast.text_of(exactly::<1>(args, span)?[0]);
                let known = if name == "cpu_is" { "- intel amd" } else { FEATURES };
                let Some(number) = known.split(' ').position(|own| own == asked) else {
                    return self
                        .refuse(&format!("`__builtin_{name}` of {asked:?}"), Ty::int(), span)
                        .map(Some);
                };
                let (object, word, op, constant) = match number {
                    _ if name == "cpu_is" => ("__cpu_model", 0, BinaryOp::Eq, number),
                    ..32 => ("__cpu_model", 3, BinaryOp::BitAnd, 1 << number),
                    _ => ("__cpu_features2", number / 32 - 1, BinaryOp::BitAnd, 1 << (number % 32)),
                };
                let words = self.intern(Kind::Array(Int::Unsigned.into(), Length::Missing));
                let (words, index) = (
                    self.external(object, words, span)?,
                    self.integer(word as i128, Int::Int, span),
                );
                let word = self.element(words, index, span)?;
                let answer = self.with_constant(op, word, constant as i128, Int::Unsigned)?;
                self.with_constant(BinaryOp::Ne, answer, 0, Int::Int)?
            }
            "ia32_mfence" | "ia32_sfence" => self.intrinsic(Intrinsic::Fence, &[], span),
            "ia32_pause" | "ia32_lfence" => self.intrinsic(
                Intrinsic::Assembly(Assembly::new(name.trim_start_matches("ia32_")).into()),
                &[],
                span,
            ),
            "ia32_rdtsc" => {
                let code = Assembly::new("rdtsc; shlq $32, %%rdx; orq %%rdx, %0")
                    .with_output("rax", Type::I64)
                    .with_clobber("rdx");
                self.result_of(code, Int::UnsignedLongLong.into(), span)
            }
            "thread_pointer" => self.result_of(
                Assembly::new("movq %%fs:0, %0").with_output("r", Type::Ptr),
                pointer,
                span,
            ),
            // The control word of SSE moves only through memory, which is taken from beyond the red zone.
            "ia32_stmxcsr" => {
                let code = Assembly::new(
                    "subq $136, %%rsp; stmxcsr (%%rsp); movl (%%rsp), %0; addq $136, %%rsp",
                );
                self.result_of(code.with_output("r", Type::I32), Int::Unsigned.into(), span)
            }
            "ia32_ldmxcsr" => {
                let word = self.coerced(exactly::<1>(args, span)?[0], Int::Unsigned.into())?;
                let code = Assembly::new(
                    "subq $136, %%rsp; movl %0, (%%rsp); ldmxcsr (%%rsp); addq $136, %%rsp",
                )
                .with_input("r");
                self.intrinsic(Intrinsic::Assembly(code.into()), &[word], span)
            }
            _ => return Ok(None),
        }))
    }

    /// The output of `code`, which has no input.
    fn result_of(&mut self, code: Assembly, ty: Ty, span: Span) -> Value {
        self.node(Expr::Intrinsic(Intrinsic::Assembly(code.into()).into(), [].into()), ty, span)
    }

    /// The address of the frame that is `level` calls up, or the return address in it. Each frame
    /// on the way must have a frame pointer, as for GCC.
    fn frame(&mut self, wants_return: bool, level: ExprId, span: Span) -> Checked<Value> {
        let (level, pointer) =
            (self.integer_constant(level, "the level")?, self.pointer_to(Ty::void()));
        if !(0..=DEEPEST_FRAME).contains(&level) || self.body.is_none() {
            return self.refuse("a frame at this level", pointer, span);
        }
        let mut address =
            self.node(Expr::Intrinsic(Intrinsic::FrameAddress.into(), [].into()), pointer, span);
        let words = self.pointer_to(pointer);
        for position in std::iter::repeat_n(0, level as usize).chain(wants_return.then_some(1)) {
            let (frame, index) =
                (self.convert(address, words)?, self.integer(position, Int::Int, span));
            let word = self.element(frame, index, span)?;
            address = self.load(word)?;
        }
        Ok(address)
    }
}
