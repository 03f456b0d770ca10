//! Addresses, loads and stores. A pointer has 64 bits, and an access takes its low half.

use altitude_base::{Access, Type};
use altitude_stack::{Address, Effect, Value};
use wasm_encoder::Instruction::*;
use wasm_encoder::{MemArg, MemArgTarget};

use super::Emitter;
use super::arithmetic::sized;
use crate::layout::{STACK_LIMIT, STACK_TOP};
use crate::operation::Opcode;

/// An address whose operands are with their types.
type Place = Address<(Value, Type)>;

/// The first word of a `va_list` that has no arguments in registers.
const NO_REGISTERS: i64 = 176 << 32 | 48;

impl Emitter<'_> {
    /// The pointer to `offset` in the frame.
    pub(super) fn in_frame(&mut self, offset: u32) -> Value {
        let mut address = self.compute(Opcode::Frame, Type::I32, Effect::Pure, &[]);
        if offset > 0 {
            address = self.with(I32Add, Type::I32, address, offset.into());
        }
        self.pure(I64ExtendI32U, Type::Ptr, &[address])
    }

    pub(super) fn address(&mut self, at: Place) -> Value {
        let Some((index, width)) = at.index() else { return at.base().0 };
        let distance = self.distance(Type::I64, index, width);
        self.pure(I64Add, Type::Ptr, &[at.base().0, distance])
    }

    /// `index * width`, as a `ty`.
    fn distance(&mut self, ty: Type, (index, from): (Value, Type), width: u32) -> Value {
        if let Some(index) = self.0.as_scalar(index) {
            return self.number(ty, index.signed().wrapping_mul(width.into()));
        }
        let index = self.resize(from, ty, true, index);
        match width {
            1 => index,
            _ if width.is_power_of_two() => {
                self.with(sized(ty, [I32Shl, I64Shl]), ty, index, width.ilog2().into())
            }
            _ => self.with(sized(ty, [I32Mul, I64Mul]), ty, index, width.into()),
        }
    }

    /// The operand and the immediate for an access of a `ty` at `at`.
    ///
    /// Adding the immediate does not wrap round, so the operand must not be below zero. It is not
    /// if it is in the frame, or if the immediate is less than the lowest address in use.
    fn locate(&mut self, ty: Type, at: Place) -> (Value, MemArg) {
        let base = self.low_half(at.base().0);
        let (mut operand, mut offset) = self.as_place_in_frame(base).unwrap_or((base, 0));
        if let Some((index, width)) = at.index() {
            let distance = self.distance(Type::I32, index, width);
            match self.0.as_scalar(distance).map(|bytes| bytes.unsigned()) {
                Some(small) if small < STACK_LIMIT.into() => offset += small,
                _ => operand = self.pure(I32Add, Type::I32, &[operand, distance]),
            }
        }
        let (align, target) = (ty.size().ilog2(), MemArgTarget::Memory(0));
        (operand, MemArg { offset, align, target, ordering: None })
    }

    /// The address of the frame and an offset, if `address` is what `in_frame` made of them.
    fn as_place_in_frame(&self, address: Value) -> Option<(Value, u64)> {
        let (sum, &[frame, offset]) = self.0.as_operation(address)? else { return None };
        let codes = (&sum.code, &self.0.as_operation(frame)?.0.code);
        let offset = self.0.as_scalar(offset)?.unsigned();
        let is_ours = matches!(codes, (Opcode::Plain(I32Add), Opcode::Frame));
        (is_ours && offset <= STACK_TOP.into()).then_some((frame, offset))
    }

    pub(super) fn load(&mut self, ty: Type, access: Access, at: Place) -> Value {
        let (address, immediate) = self.locate(ty, at);
        let load = match ty {
            Type::Bool => I32Load8U,
            Type::I8 => I32Load8S,
            Type::I16 => I32Load16S,
            Type::I32 => I32Load,
            Type::F32 => F32Load,
            Type::F64 => F64Load,
            _ => I64Load,
        };
        let effect = if access == Access::Plain { Effect::Ordered } else { Effect::Required };
        self.compute(Opcode::Plain(load(immediate)), ty, effect, &[address])
    }

    pub(super) fn store(&mut self, ty: Type, at: Place, value: Value) -> Option<Value> {
        let (address, immediate) = self.locate(ty, at);
        let store = match ty {
            Type::Bool | Type::I8 => I32Store8,
            Type::I16 => I32Store16,
            Type::I32 => I32Store,
            Type::F32 => F32Store,
            Type::F64 => F64Store,
            _ => I64Store,
        };
        self.perform(store(immediate), &[address, value])
    }

    /// Replaces the `ty` that `pointer` points to by what `change` makes of it, and gives what it was.
    pub(super) fn update(
        &mut self,
        ty: Type,
        pointer: Value,
        change: impl FnOnce(&mut Self, Value) -> Option<Value>,
    ) -> Option<Value> {
        let at = Address::at((pointer, Type::Ptr));
        let old = self.load(ty, Access::Atomic, at);
        let new = change(self, old)?;
        self.store(ty, at, new);
        Some(old)
    }

    pub(super) fn copy_bytes(&mut self, to: Value, from: Value, size: Value) {
        let operands = [to, from, size].map(|operand| self.low_half(operand));
        self.perform(MemoryCopy { src_mem: 0, dst_mem: 0 }, &operands);
    }

    pub(super) fn zero_bytes(&mut self, to: Value, size: Value) {
        let operands = [self.low_half(to), self.number(Type::I32, 0), self.low_half(size)];
        self.perform(MemoryFill(0), &operands);
    }

    /// Makes `list` stand before the extra arguments, at the bottom of the caller's frame.
    pub(super) fn start_list(&mut self, list: Value) {
        let arguments = self.compute(Opcode::CallersFrame, Type::I32, Effect::Pure, &[]);
        let arguments = self.pure(I64ExtendI32U, Type::Ptr, &[arguments]);
        let words = [self.number(Type::I64, NO_REGISTERS), arguments, self.number(Type::Ptr, 0)];
        for (index, word) in (0..).zip(words) {
            let index = (self.number(Type::I32, index), Type::I32);
            self.store(Type::I64, Address::element((list, Type::Ptr), index, 8), word);
        }
    }
}
