//! From one type to another.

use altitude_base::{Comparison, Conversion, Type};
use altitude_stack::{Effect, Value};
use wasm_encoder::Instruction::*;

use super::Emitter;
use super::arithmetic::sized;
use crate::operation::{Opcode, holder};

impl Emitter<'_> {
    pub(super) fn convert(
        &mut self,
        how: Conversion,
        from: Type,
        to: Type,
        a: Value,
    ) -> Option<Value> {
        let is_signed = match how {
            Conversion::Signed => true,
            Conversion::Unsigned => false,
            Conversion::Bits => return Some(self.reinterpret(from, to, a)),
            _ => return None,
        };
        let forms = match (from.is_float(), to, is_signed) {
            _ if from == to => return Some(a),
            (true, Type::F32, _) => return Some(self.pure(F32DemoteF64, to, &[a])),
            (true, Type::F64, _) => return Some(self.pure(F64PromoteF32, to, &[a])),
            (true, Type::I64, true) => [I64TruncSatF32S, I64TruncSatF64S],
            (true, Type::I64, false) => [I64TruncSatF32U, I64TruncSatF64U],
            (true, _, true) => [I32TruncSatF32S, I32TruncSatF64S],
            (true, _, false) => [I32TruncSatF32U, I32TruncSatF64U],
            (false, Type::F32, true) => [F32ConvertI32S, F32ConvertI64S],
            (false, Type::F32, false) => [F32ConvertI32U, F32ConvertI64U],
            (false, Type::F64, true) => [F64ConvertI32S, F64ConvertI64S],
            (false, Type::F64, false) => [F64ConvertI32U, F64ConvertI64U],
            (false, ..) => return Some(self.resize(from, to, is_signed, a)),
        };
        let a = if is_signed { a } else { self.zero_filled(from, a) };
        let result = self.pure(sized(from, forms), to, &[a]);
        Some(if holder(to) == to { result } else { self.saturate(to, is_signed, result) })
    }

    /// Between integers, pointers and bools. A bool takes the lowest bit.
    pub(super) fn resize(&mut self, from: Type, to: Type, is_signed: bool, a: Value) -> Value {
        let widens = to.size() > from.size();
        let a = if widens && !is_signed { self.zero_filled(from, a) } else { a };
        let a = match (holder(from), holder(to)) {
            (from, to) if from == to => a,
            (_, Type::I64) => {
                self.pure(if is_signed { I64ExtendI32S } else { I64ExtendI32U }, to, &[a])
            }
            (Type::Bool, _) => return self.compute(Opcode::Retype, to, Effect::Pure, &[a]),
            (Type::I64, _) => self.low_half(a),
            _ => a,
        };
        if widens || from == to { a } else { self.sign_filled(to, a) }
    }

    fn reinterpret(&mut self, from: Type, to: Type, a: Value) -> Value {
        match (from.is_float(), to.is_float()) {
            (true, false) => self.pure(sized(to, [I32ReinterpretF32, I64ReinterpretF64]), to, &[a]),
            (false, true) => self.pure(sized(to, [F32ReinterpretI32, F64ReinterpretI64]), to, &[a]),
            _ => a,
        }
    }

    /// The narrow `ty` that is nearest to the `i32` `a`.
    fn saturate(&mut self, ty: Type, is_signed: bool, mut a: Value) -> Value {
        let largest = (1 << (ty.bits() - u32::from(is_signed))) - 1;
        let bounds = match is_signed {
            true => &[(Comparison::Gt, largest), (Comparison::Lt, !largest)][..],
            false => &[(Comparison::GtUnsigned, largest)],
        };
        for &(test, bound) in bounds {
            let bound = self.number(Type::I32, bound);
            let exceeds = self.compare(test, Type::I32, a, bound);
            a = self.select(Type::I32, exceeds, bound, a);
        }
        self.sign_filled(ty, a)
    }

    /// The low half of the `i64` `a`.
    pub(super) fn low_half(&mut self, a: Value) -> Value {
        if let Some(number) = self.0.as_scalar(a) {
            return self.number(Type::I32, number.signed());
        }
        match self.0.as_operation(a).map(|(operation, operands)| (&operation.code, operands)) {
            Some((Opcode::Plain(I64ExtendI32S | I64ExtendI32U), &[half]))
                if self.0.ty(half) == Some(Type::I32) =>
            {
                half
            }
            _ => self.pure(I32WrapI64, Type::I32, &[a]),
        }
    }

    /// `a` as a `ty` is held, whatever its spare bits are.
    pub(super) fn sign_filled(&mut self, ty: Type, a: Value) -> Value {
        match ty {
            Type::Bool => self.with(I32And, ty, a, 1),
            Type::I8 => self.pure(I32Extend8S, ty, &[a]),
            Type::I16 => self.pure(I32Extend16S, ty, &[a]),
            _ => a,
        }
    }

    /// `a`, which is a `ty`, with zeros in its spare bits.
    pub(super) fn zero_filled(&mut self, ty: Type, a: Value) -> Value {
        match ty {
            Type::I8 | Type::I16 => self.with(I32And, ty, a, (1 << ty.bits()) - 1),
            _ => a,
        }
    }
}
