//! Operators and comparisons.

#![deny(clippy::wildcard_enum_match_arm)]

use altitude_base::{BinOp, Comparison, Type, UnOp};
use altitude_stack::{Effect, Value};
use wasm_encoder::Instruction::{self, *};

use super::Emitter;
use crate::operation::{Opcode, holder};

/// Of an instruction's forms for 32 and for 64 bits, that for `ty`.
pub(super) fn sized(ty: Type, [narrow, wide]: [Instruction<'static>; 2]) -> Instruction<'static> {
    if ty.size() == 8 { wide } else { narrow }
}

impl Emitter<'_> {
    pub(super) fn unary(&mut self, op: UnOp, ty: Type, a: Value) -> Option<Value> {
        let spare = i64::from(holder(ty).bits() - ty.bits());
        Some(match op {
            UnOp::Neg if ty.is_float() => self.pure(sized(ty, [F32Neg, F64Neg]), ty, &[a]),
            UnOp::Neg => {
                let zero = self.number(ty, 0);
                self.binary(BinOp::Sub, ty, zero, a)?
            }
            UnOp::Not if ty == Type::Bool => self.pure(I32Eqz, ty, &[a]),
            UnOp::Not => self.with(sized(ty, [I32Xor, I64Xor]), ty, a, -1),
            UnOp::LeadingZeros => {
                let a = self.zero_filled(ty, a);
                let count = self.pure(sized(ty, [I32Clz, I64Clz]), ty, &[a]);
                if spare == 0 { count } else { self.with(I32Sub, ty, count, spare) }
            }
            UnOp::TrailingZeros => {
                let a = if spare == 0 { a } else { self.with(I32Or, ty, a, 1 << ty.bits()) };
                self.pure(sized(ty, [I32Ctz, I64Ctz]), ty, &[a])
            }
            UnOp::CountOnes => {
                let a = self.zero_filled(ty, a);
                self.pure(sized(ty, [I32Popcnt, I64Popcnt]), ty, &[a])
            }
            UnOp::SwapBytes => self.swap_bytes(ty, a),
            UnOp::Absolute => self.pure(sized(ty, [F32Abs, F64Abs]), ty, &[a]),
            UnOp::SquareRoot => self.pure(sized(ty, [F32Sqrt, F64Sqrt]), ty, &[a]),
            UnOp::Floor => self.pure(sized(ty, [F32Floor, F64Floor]), ty, &[a]),
            UnOp::Ceiling => self.pure(sized(ty, [F32Ceil, F64Ceil]), ty, &[a]),
            UnOp::Truncate => self.pure(sized(ty, [F32Trunc, F64Trunc]), ty, &[a]),
            UnOp::Reverse | _ => return None,
        })
    }

    fn swap_bytes(&mut self, ty: Type, a: Value) -> Value {
        let mut swapped = self.with(sized(ty, [I32And, I64And]), ty, a, 0xff);
        for position in 1..ty.size() {
            let earlier = self.with(sized(ty, [I32Shl, I64Shl]), ty, swapped, 8);
            let rest = self.with(sized(ty, [I32ShrU, I64ShrU]), ty, a, 8 * i64::from(position));
            let byte = self.with(sized(ty, [I32And, I64And]), ty, rest, 0xff);
            swapped = self.pure(sized(ty, [I32Or, I64Or]), ty, &[earlier, byte]);
        }
        self.sign_filled(ty, swapped)
    }

    /// Expansion has guarded the divisions that would trap here and must not.
    pub(super) fn binary(&mut self, op: BinOp, ty: Type, a: Value, b: Value) -> Option<Value> {
        let (forms, may_overflow) = match (op, ty.is_float()) {
            (BinOp::Add, true) => ([F32Add, F64Add], false),
            (BinOp::Sub, true) => ([F32Sub, F64Sub], false),
            (BinOp::Mul, true) => ([F32Mul, F64Mul], false),
            (BinOp::Div, true) => ([F32Div, F64Div], false),
            (BinOp::Add, _) => ([I32Add, I64Add], true),
            (BinOp::Sub, _) => ([I32Sub, I64Sub], true),
            (BinOp::Mul, _) => ([I32Mul, I64Mul], true),
            (BinOp::Div, _) => ([I32DivS, I64DivS], true),
            (BinOp::DivUnsigned, _) => ([I32DivU, I64DivU], true),
            (BinOp::Rem, _) => ([I32RemS, I64RemS], false),
            (BinOp::RemUnsigned, _) => ([I32RemU, I64RemU], true),
            (BinOp::And, _) => ([I32And, I64And], false),
            (BinOp::Or, _) => ([I32Or, I64Or], false),
            (BinOp::Xor, _) => ([I32Xor, I64Xor], false),
            (BinOp::Shl, _) => ([I32Shl, I64Shl], true),
            (BinOp::Shr, _) => ([I32ShrS, I64ShrS], false),
            (BinOp::ShrUnsigned, _) => ([I32ShrU, I64ShrU], true),
            _ => return None,
        };
        let [a, mut b] = [a, b]
            .map(|operand| if op.is_unsigned() { self.zero_filled(ty, operand) } else { operand });
        if matches!(op, BinOp::Shl | BinOp::Shr | BinOp::ShrUnsigned) && holder(ty) != ty {
            b = self.with(I32And, ty, b, i64::from(ty.bits()) - 1);
        }
        let effect = if op.divides() && !ty.is_float() { Effect::Ordered } else { Effect::Pure };
        let result = self.compute(Opcode::Plain(sized(ty, forms)), ty, effect, &[a, b]);
        Some(if may_overflow { self.sign_filled(ty, result) } else { result })
    }

    /// Filling with the sign keeps the unsigned order too.
    pub(super) fn compare(&mut self, test: Comparison, ty: Type, a: Value, b: Value) -> Value {
        let is_zero = self.0.as_scalar(b).is_some_and(|number| number.word() == 0);
        let forms = match (test, ty.is_float()) {
            (Comparison::Eq, false) if is_zero => {
                return self.pure(sized(ty, [I32Eqz, I64Eqz]), Type::Bool, &[a]);
            }
            (Comparison::Eq, true) => [F32Eq, F64Eq],
            (Comparison::Ne, true) => [F32Ne, F64Ne],
            (Comparison::Lt, true) => [F32Lt, F64Lt],
            (Comparison::Le, true) => [F32Le, F64Le],
            (Comparison::Gt, true) => [F32Gt, F64Gt],
            (Comparison::Ge, true) => [F32Ge, F64Ge],
            (Comparison::Eq, _) => [I32Eq, I64Eq],
            (Comparison::Ne, _) => [I32Ne, I64Ne],
            (Comparison::Lt, _) => [I32LtS, I64LtS],
            (Comparison::Le, _) => [I32LeS, I64LeS],
            (Comparison::Gt, _) => [I32GtS, I64GtS],
            (Comparison::Ge, _) => [I32GeS, I64GeS],
            (Comparison::LtUnsigned, _) => [I32LtU, I64LtU],
            (Comparison::LeUnsigned, _) => [I32LeU, I64LeU],
            (Comparison::GtUnsigned, _) => [I32GtU, I64GtU],
            (Comparison::GeUnsigned, _) => [I32GeU, I64GeU],
        };
        self.pure(sized(ty, forms), Type::Bool, &[a, b])
    }

    pub(super) fn select(&mut self, ty: Type, test: Value, a: Value, b: Value) -> Value {
        self.pure(Select, ty, &[a, b, test])
    }
}
