//! Each operation, with the meaning that `base::eval` gives it.
//!
//! | Altitude | LLVM |
//! | --- | --- |
//! | integer arithmetic | wraps; `nsw` only for `nowrap` |
//! | a shift | masks its count first |
//! | float to integer | `llvm.fptosi.sat`, `llvm.fptoui.sat` |
//! | `undef` | zero |
//! | `bool` | `i1`, and a byte in memory |
//! | an address | `getelementptr` without `inbounds` |
//! | a load or store | `align 1`; an `atomic` one is `seq_cst` and must be naturally aligned |
//! | an aggregate argument or result | pieces in registers, `byval` or `sret`, as the `abi` crate classifies it |
//! | `restrict` | `noalias` |
//! | an operation on 80-bit floats | loads, an instruction on `x86_fp80`, and a store |
//! | an atomic update | `atomicrmw` or `cmpxchg`, `seq_cst` |
//! | inline assembly, a barrier, `opaque` | `asm sideeffect` |
//! | a global | bytes, addresses and `zeroinitializer` in a packed record |
//! | any function | `nobuiltin`, so LLVM assumes nothing from its name |

use altitude_base::{
    Access, BinOp, Comparison, Conversion, Diagnostic, Intrinsic, Mode, Type, UnOp,
};
use altitude_ssa::{Address, Op, Value};

use crate::function::{Writer, unsupported};
use crate::vectors::shuffle_vector;
use crate::{assembly, syntax};

impl Writer<'_> {
    /// Writes `inst`, after any instructions that it needs.
    pub(crate) fn instruction(&mut self, inst: Value) -> Result<(), Diagnostic> {
        let text = match *self.function.op(inst).expect("a block holds instructions") {
            Op::Copy(a) => Some(self.copy(a)),
            Op::Unary(op, a) => self.unary(op, a),
            Op::Binary(op, mode, a, b) => self.binary(op, mode, a, b),
            Op::Compare(test, a, b) if self.ty(a).is_vector() => Some(self.mask(test, a, b)),
            Op::Compare(test, a, b) => Some(self.comparison(test, a, b)),
            Op::Convert(how, to, a) if to.is_vector() || self.ty(a).is_vector() => {
                self.vector_conversion(how, to, a)
            }
            Op::Convert(how, to, a) => self.conversion(how, to, a),
            Op::Select(mask, a, b) if self.ty(mask).is_vector() => Some(self.blend(mask, a, b)),
            Op::Select(test, a, b) => {
                Some(format!("select {}, {}, {}", self.typed(test), self.typed(a), self.typed(b)))
            }
            Op::Address(at) => self.element(at),
            Op::Load(ty, access, at) => self.load(ty, access, at),
            Op::Store(access, at, value) => self.store(access, at, value),
            Op::Intrinsic(ref what, ref operands) => self.intrinsic(what, operands),
            Op::Call(ref call) if call.signature().is_tail_call() => {
                self.tail_call(inst, call);
                return Ok(());
            }
            Op::Call(ref call) => {
                self.call(inst, call);
                return Ok(());
            }
            _ => None,
        };
        let refusal = || unsupported(self.function.span(inst), "an operation that is not expanded");
        let text = text.ok_or_else(refusal)?;
        self.define(inst, text);
        Ok(())
    }

    /// LLVM has no copy but a cast that changes nothing.
    fn copy(&self, a: Value) -> String {
        format!("bitcast {} to {}", self.typed(a), syntax::ty(self.ty(a)))
    }

    fn unary(&mut self, op: UnOp, a: Value) -> Option<String> {
        let (ty, typed) = (self.ty(a), self.typed(a));
        let name = syntax::ty(ty);
        let (intrinsic, args): (_, &[&str]) = match op {
            UnOp::Neg if ty.lane().is_float() => return Some(format!("fneg {typed}")),
            UnOp::Neg => {
                let zero = syntax::integers(ty, |_| 0);
                return Some(format!("sub {name} {zero}, {}", self.operand(a)));
            }
            UnOp::Not if ty == Type::Bool => return Some(format!("xor {typed}, true")),
            UnOp::Not => return Some(format!("xor {typed}, {}", syntax::integers(ty, |_| -1))),
            UnOp::Reverse => return Some(shuffle_vector(&typed, &typed, (0..ty.lanes()).rev())),
            UnOp::SwapBytes if ty == Type::I8 => return Some(self.copy(a)),
            UnOp::SwapBytes => ("bswap", &[&typed]),
            UnOp::CountOnes => ("ctpop", &[&typed]),
            // `false` says that the count is defined for zero.
            UnOp::LeadingZeros => ("ctlz", &[&typed, "i1 false"]),
            UnOp::TrailingZeros => ("cttz", &[&typed, "i1 false"]),
            UnOp::Absolute => ("fabs", &[&typed]),
            UnOp::SquareRoot => ("sqrt", &[&typed]),
            UnOp::Floor => ("floor", &[&typed]),
            UnOp::Ceiling => ("ceil", &[&typed]),
            UnOp::Truncate => ("trunc", &[&typed]),
            _ => return None,
        };
        let lanes = if ty.is_vector() { format!("v{}", ty.lanes()) } else { String::new() };
        Some(self.llvm_intrinsic(name, &format!("{intrinsic}.{lanes}{}", ty.lane()), args))
    }

    fn binary(&mut self, op: BinOp, mode: Mode, a: Value, b: Value) -> Option<String> {
        use BinOp::*;
        use Mode::{NoOverflow, Plain};
        if op.shuffles() {
            return Some(self.shuffle(op, a, b));
        } else if BinOp::EXCESSES.contains(&op) {
            return Some(self.excess(op, a, b));
        }
        let opcode = match (op, mode, self.ty(a).lane().is_float()) {
            (Add, _, true) => "fadd",
            (Sub, _, true) => "fsub",
            (Mul, _, true) => "fmul",
            (Div, _, true) => "fdiv",
            (Add, Plain, _) => "add",
            (Sub, Plain, _) => "sub",
            (Mul, Plain, _) => "mul",
            (Add, NoOverflow, _) => "add nsw",
            (Sub, NoOverflow, _) => "sub nsw",
            (Mul, NoOverflow, _) => "mul nsw",
            // In no other mode may these two leave `MIN / -1` undefined, as LLVM does.
            (Div, NoOverflow, _) => "sdiv",
            (Rem, NoOverflow, _) => "srem",
            (DivUnsigned, Plain, _) => "udiv",
            (RemUnsigned, Plain, _) => "urem",
            (And, ..) => "and",
            (Or, ..) => "or",
            (Xor, ..) => "xor",
            (Shl, ..) => "shl",
            (Shr, ..) => "ashr",
            (ShrUnsigned, ..) => "lshr",
            _ => return None,
        };
        let right = match op {
            Shl | Shr | ShrUnsigned => self.shift_count(b),
            _ => self.operand(b),
        };
        Some(format!("{opcode} {}, {right}", self.typed(a)))
    }

    /// An overflow flag, or the high half of a product.
    fn excess(&mut self, op: BinOp, a: Value, b: Value) -> String {
        let (bits, [a, b]) = (self.ty(a).bits(), [a, b].map(|operand| self.typed(operand)));
        let (sign, extension) = if op.is_unsigned() { ('u', "zext") } else { ('s', "sext") };
        let arithmetic = match op.flagged() {
            Some(BinOp::Add) => "add",
            Some(BinOp::Sub) => "sub",
            Some(_) => "mul",
            None => {
                let wide = format!("i{}", 2 * bits);
                let [a, b] =
                    [a, b].map(|factor| self.temporary(format!("{extension} {factor} to {wide}")));
                let product = self.temporary(format!("mul {wide} {a}, {b}"));
                let high = self.temporary(format!("lshr {wide} {product}, {bits}"));
                return format!("trunc {wide} {high} to i{bits}");
            }
        };
        let (pair, name) =
            (format!("{{ i{bits}, i1 }}"), format!("{sign}{arithmetic}.with.overflow.i{bits}"));
        let both = self.llvm_intrinsic(&pair, &name, &[&a, &b]);
        let both = self.temporary(both);
        let flag = self.temporary(format!("extractvalue {pair} {both}, 1"));
        format!("zext i1 {flag} to i{bits}")
    }

    fn shift_count(&mut self, count: Value) -> String {
        let ty = self.ty(count);
        let mask = i64::from(ty.lane().bits() - 1);
        match self.function.as_scalar(count) {
            Some(count) => (count.signed() & mask).to_string(),
            None => {
                let mask = syntax::integers(ty, |_| mask);
                self.temporary(format!("and {}, {mask}", self.typed(count)))
            }
        }
    }

    pub(crate) fn comparison(&self, test: Comparison, a: Value, b: Value) -> String {
        let relation = match test {
            Comparison::Eq => "eq",
            Comparison::Ne => "ne",
            Comparison::Lt | Comparison::LtUnsigned => "lt",
            Comparison::Le | Comparison::LeUnsigned => "le",
            Comparison::Gt | Comparison::GtUnsigned => "gt",
            Comparison::Ge | Comparison::GeUnsigned => "ge",
        };
        let opcode = match (test, self.ty(a).lane().is_float()) {
            (Comparison::Ne, true) => "fcmp u",
            (_, true) => "fcmp o",
            (Comparison::Eq | Comparison::Ne, _) => "icmp ",
            _ if test.is_unsigned() => "icmp u",
            _ => "icmp s",
        };
        format!("{opcode}{relation} {}, {}", self.typed(a), self.operand(b))
    }

    fn conversion(&mut self, how: Conversion, to: Type, a: Value) -> Option<String> {
        let (from, typed) = (self.ty(a), self.typed(a));
        let sign = match how {
            Conversion::Signed => 's',
            Conversion::Unsigned | Conversion::Bits => 'u',
            _ => return None,
        };
        let widens = from == Type::Bool || to.size() > from.size();
        let opcode = match (from.is_float(), to.is_float()) {
            _ if from == to => "bitcast",
            _ if from == Type::Ptr || to == Type::Ptr => return Some(self.pointer_bits(to, a)),
            _ if how == Conversion::Bits => "bitcast",
            (true, true) if widens => "fpext",
            (true, true) => "fptrunc",
            (true, false) => {
                let name = format!("fpto{sign}i.sat.{}.{}", to.name(), from.name());
                return Some(self.llvm_intrinsic(to.name(), &name, &[&typed]));
            }
            (false, true) => &format!("{sign}itofp"),
            (false, false) if !widens => "trunc",
            (false, false) if how == Conversion::Signed => "sext",
            (false, false) => "zext",
        };
        Some(format!("{opcode} {typed} to {}", syntax::ty(to)))
    }

    /// The bits of `a` as a `to`, where one of the two is a pointer.
    fn pointer_bits(&mut self, to: Type, a: Value) -> String {
        let typed = self.typed(a);
        match (self.ty(a), to) {
            (Type::F64, _) => {
                format!("inttoptr i64 {} to ptr", self.temporary(format!("bitcast {typed} to i64")))
            }
            (_, Type::F64) => {
                let bits = self.temporary(format!("ptrtoint {typed} to i64"));
                format!("bitcast i64 {bits} to double")
            }
            (_, Type::Ptr) => format!("inttoptr {typed} to ptr"),
            _ => format!("ptrtoint {typed} to i64"),
        }
    }

    /// The instruction for `at`, if it has an index. It is not `inbounds`, since addresses wrap.
    fn element(&self, at: Address<Value>) -> Option<String> {
        let (index, width) = at.index()?;
        let element = if width == 1 { "i8".into() } else { syntax::bytes(width.into()) };
        Some(format!("getelementptr {element}, {}, {}", self.typed(at.base()), self.typed(index)))
    }

    /// What an access says before its type, and after its value. Only an atomic one is aligned.
    fn access(
        &mut self,
        ty: Type,
        access: Access,
        at: Address<Value>,
    ) -> Option<(&'static str, String)> {
        let (kind, order, align) = match access {
            Access::Plain => ("", "", 1),
            Access::Volatile => ("volatile ", "", 1),
            Access::Atomic => ("atomic ", " seq_cst", ty.size()),
            _ => return None,
        };
        let pointer = match self.element(at) {
            Some(element) => self.temporary(element),
            None => self.operand(at.base()),
        };
        Some((kind, format!("ptr {pointer}{order}, align {align}")))
    }

    fn load(&mut self, ty: Type, access: Access, at: Address<Value>) -> Option<String> {
        let (kind, place) = self.access(ty, access, at)?;
        if ty != Type::Bool {
            return Some(format!("load {kind}{}, {place}", syntax::ty(ty)));
        }
        Some(format!("trunc i8 {} to i1", self.temporary(format!("load {kind}i8, {place}"))))
    }

    fn store(&mut self, access: Access, at: Address<Value>, value: Value) -> Option<String> {
        let (ty, mut typed) = (self.ty(value), self.typed(value));
        if ty == Type::Bool {
            typed = format!("i8 {}", self.temporary(format!("zext {typed} to i8")));
        }
        let (kind, place) = self.access(ty, access, at)?;
        Some(format!("store {kind}{typed}, {place}"))
    }

    fn intrinsic(&mut self, what: &Intrinsic, operands: &[Value]) -> Option<String> {
        let typed: Vec<_> = operands.iter().map(|&operand| self.typed(operand)).collect();
        let (name, args): (_, &[&str]) = match (what, &*typed) {
            (Intrinsic::Fence, _) => return Some("fence seq_cst".into()),
            (Intrinsic::AtomicExchange(_), [at, value]) => {
                return Some(format!("atomicrmw xchg {at}, {value} seq_cst"));
            }
            (Intrinsic::AtomicAdd(_), [at, amount]) => {
                return Some(format!("atomicrmw add {at}, {amount} seq_cst"));
            }
            (Intrinsic::CompareExchange(ty), [at, expected, value]) => {
                let pair =
                    self.temporary(format!("cmpxchg {at}, {expected}, {value} seq_cst seq_cst"));
                return Some(format!("extractvalue {{ {ty}, i1 }} {pair}, 0"));
            }
            (&Intrinsic::Extended(op), _) => return self.extended(op, &typed),
            (Intrinsic::Assembly(code), _) => return self.assembly(code, operands),
            (Intrinsic::Barrier, _) => return Some(assembly::barrier(&typed)),
            (&Intrinsic::Opaque(ty), [value]) => return Some(assembly::opaque(ty, value)),
            (Intrinsic::FrameAddress, _) => {
                return Some(self.llvm_intrinsic("ptr", "frameaddress.p0", &["i32 0"]));
            }
            (Intrinsic::Fault, _) => ("trap", &[]),
            (Intrinsic::StackAlloc, [size]) => return Some(format!("alloca i8, {size}, align 16")),
            (Intrinsic::StackSave, _) => {
                return Some(self.llvm_intrinsic("ptr", "stacksave.p0", &[]));
            }
            (Intrinsic::StackRestore, [mark]) => ("stackrestore.p0", &[mark]),
            (Intrinsic::Unlikely, _) => {
                return Some(self.llvm_intrinsic("void", "donothing", &[]) + " cold");
            }
            (Intrinsic::CopyBytes, [to, from, size]) => {
                ("memmove.p0.p0.i64", &[to, from, size, "i1 false"])
            }
            (Intrinsic::ZeroBytes, [to, size]) => {
                ("memset.p0.i64", &[to, "i8 0", size, "i1 false"])
            }
            // For reading, into all levels of the cache, as data.
            (Intrinsic::Prefetch, [at]) => ("prefetch.p0", &[at, "i32 0", "i32 3", "i32 1"]),
            (Intrinsic::VaStart, [list]) => ("va_start.p0", &[list]),
            _ => return None,
        };
        Some(self.llvm_intrinsic("void", name, args))
    }
}
