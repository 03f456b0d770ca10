//! The operators that stand for functions of `<math.h>`. None of them branches.

use altitude_base::target::FeatureLevel;
use altitude_base::{Scalar, Type, UnOp};
use altitude_rtl::Virtual;

use super::Selector;
use super::emit::Kind::{self, Float};
use super::vectors::sign;
use crate::x86_64::instruction::Memory;
use crate::x86_64::opcodes::{Opcode, Size};

/// The predicate of `cmpps` for "less than".
const LESS: i64 = 1;
/// The bit of the operand of `roundss` that keeps it from raising the flag "inexact".
const QUIETLY: i64 = 8;

impl Selector<'_> {
    pub(super) fn absolute(&mut self, ty: Type, value: Virtual) -> Virtual {
        let all_but_signs = self.lanes_in_memory(ty, |_| !sign(ty));
        self.combine(Kind::of(ty), Opcode::Pand, Size::Quad, value, all_but_signs)
    }

    pub(super) fn square_root(&mut self, ty: Type, value: Virtual) -> Virtual {
        if ty.is_vector() {
            return self.compute(Kind::of(ty), Opcode::SqrtFloats, Size::of(ty), value);
        }
        // In place, it waits for no register but its operand.
        let root = self.duplicate(Float, value);
        self.emit(Opcode::SqrtFloat, Size::of(ty), (root, root));
        root
    }

    /// `op value`, where `op` rounds to a whole number.
    pub(super) fn round(&mut self, op: UnOp, ty: Type, value: Virtual) -> Virtual {
        if self.features < FeatureLevel::V2 {
            return self.round_through_integer(op, ty, value);
        }
        let direction = match op {
            UnOp::Floor => 1,
            UnOp::Ceiling => 2,
            _ => 3,
        };
        let whole = self.duplicate(Float, value);
        self.emit(Opcode::RoundFloat, Size::of(ty), (whole, whole, direction | QUIETLY));
        whole
    }

    /// A float that is large enough has no fraction, and any other fits in an integer. So a large
    /// one is rounded as if it were zero, and its bits are then put back, as is any sign. Each step
    /// is exact, whatever the rounding mode.
    fn round_through_integer(&mut self, op: UnOp, ty: Type, value: Virtual) -> Virtual {
        let (size, fraction_bits) = (Size::of(ty), if ty == Type::F32 { 23 } else { 52 });
        let limit = self.float_literal(ty, (1u64 << fraction_bits) as f64);
        let is_small = self.absolute(ty, value);
        self.emit(Opcode::CmpFloats, size, (is_small, limit, LESS));
        let small = self.combine(Float, Opcode::Pand, size, is_small, value);

        let to_integer = if ty == Type::F32 { Opcode::SingleToInt } else { Opcode::DoubleToInt };
        let integer = self.compute(Kind::Integer, to_integer, size, small);
        let whole = self.signed_to_float(ty, size, integer);
        let correction = match op {
            UnOp::Floor => Some((small, whole, -1.0)),
            UnOp::Ceiling => Some((whole, small, 1.0)),
            _ => None,
        };
        if let Some((lower, upper, step)) = correction {
            let (amount, step) = (self.duplicate(Float, lower), self.float_literal(ty, step));
            self.emit(Opcode::CmpFloats, size, (amount, upper, LESS));
            self.emit(Opcode::Pand, size, (amount, step));
            self.emit(Opcode::AddFloat, size, (whole, amount));
        }

        let kept = self.absolute(ty, is_small);
        self.emit(Opcode::Pandn, size, (kept, value));
        self.combine(Float, Opcode::Por, size, whole, kept)
    }

    /// A vector in memory, whose first lane is `number`.
    fn float_literal(&mut self, ty: Type, number: f64) -> Memory {
        self.lanes_in_memory(ty, |_| Scalar::float(ty, number).word())
    }
}
