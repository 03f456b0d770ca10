//! Conversions between scalars. None of them branches.

use altitude_base::{BinOp, BitSet, Conversion, Diagnostic, Scalar, Type};
use altitude_rtl::Virtual;
use altitude_ssa::tools::KnownBits;
use altitude_ssa::{Op, Value};

use super::Selector;
use super::emit::Kind;
use crate::x86_64::instruction::{Memory, Operand};
use crate::x86_64::opcodes::{Condition, Opcode, Size};

/// Each round settles the phis of one more level of loops.
const MOST_ROUNDS: usize = 6;

impl Selector<'_> {
    pub(super) fn convert(
        &mut self,
        how: Conversion,
        to: Type,
        value: Value,
    ) -> Result<Virtual, Diagnostic> {
        let (from, size) = (self.ty(value), Size::of(to));
        let is_signed = match how {
            Conversion::Bits if to.is_float() => {
                let bits = self.register_or_memory(value);
                return Ok(self.compute(Kind::Float, Opcode::MovToVector, size, bits));
            }
            Conversion::Bits => {
                let float = self.register(value);
                return Ok(self.compute(Kind::Integer, Opcode::MovFromVector, size, float));
            }
            Conversion::Signed | Conversion::Unsigned => how == Conversion::Signed,
            _ => return Err(self.unsupported("this conversion")),
        };
        Ok(match (from.is_float(), to.is_float()) {
            (false, false) => self.extended(value, is_signed, size.widened()),
            (false, true) if from == Type::I64 && !is_signed => self.unsigned_to_float(to, value),
            (false, true) => {
                // Every narrower number is a signed one of 64 bits too.
                let size = if is_signed { Size::of(from).widened() } else { Size::Quad };
                let integer = self.extended(value, is_signed, size);
                self.signed_to_float(to, size, integer)
            }
            (true, false) => self.saturate(to, is_signed, value),
            (true, true) => {
                let opcode =
                    if to == Type::F64 { Opcode::SingleToDouble } else { Opcode::DoubleToSingle };
                let float = self.register_or_memory(value);
                self.convert_into_cleared(opcode, size, float)
            }
        })
    }

    /// The integer or bool `value` in a register, extended to `to` if it is narrower.
    pub(super) fn extended(&mut self, value: Value, is_signed: bool, to: Size) -> Virtual {
        let from = Size::of(self.ty(value));
        if from >= to {
            return self.register(value);
        } else if let Some(constant) = self.body.as_scalar(value) {
            return self.integer(if is_signed {
                constant.signed()
            } else {
                constant.unsigned() as i64
            });
        }
        let is_signed = is_signed && !KnownBits::of(self.body, value).is_never_negative();
        let source = match self.movable_load(value) {
            Some(at) => self.address(at).into(),
            None if !is_signed && self.comes_extended_with_zeros(value) => {
                return self.register(value);
            }
            None => self.register(value).into(),
        };
        self.extend(source, from, is_signed, to)
    }

    pub(super) fn extend(
        &mut self,
        source: Operand,
        from: Size,
        is_signed: bool,
        to: Size,
    ) -> Virtual {
        // Writing 32 bits clears the upper half.
        let (opcode, size) = match (from, is_signed) {
            (Size::Byte, true) => (Opcode::SignExtendByte, to),
            (Size::Word, true) => (Opcode::SignExtendWord, to),
            (_, true) => (Opcode::SignExtendLong, to),
            (Size::Byte, false) => (Opcode::ZeroExtendByte, Size::Long),
            (Size::Word, false) => (Opcode::ZeroExtendWord, Size::Long),
            (_, false) => (Opcode::Mov, Size::Long),
        };
        self.compute(Kind::Integer, opcode, size, source)
    }

    /// Finds the narrow phis whose operands all come extended with zeros. It is optimistic about what
    /// comes round a loop, until a round shows otherwise.
    pub(super) fn find_zero_extended_phis(&mut self) {
        let (body, graph) = (self.body, self.body.graph());
        let phis = graph.reverse_postorder().iter().flat_map(|&block| body.phis(block));
        let is_narrow =
            |&phi: &Value| Kind::of(self.ty(phi)) == Kind::Integer && self.ty(phi).size() < 8;
        let phis: Vec<_> = phis.copied().filter(is_narrow).collect();
        phis.iter().for_each(|&phi| _ = self.zero_extended_phis.insert(phi));
        for _ in 0..MOST_ROUNDS {
            let mut is_settled = true;
            for &phi in &phis {
                let is_extended = |&(_, operand): &(_, Value)| match body.as_scalar(operand) {
                    Some(constant) => constant.signed() >= 0,
                    None => self.comes_extended_with_zeros(operand),
                };
                if self.zero_extended_phis.contains(phi)
                    && !body.incoming(phi).iter().all(is_extended)
                {
                    self.zero_extended_phis.remove(phi);
                    is_settled = false;
                }
            }
            if is_settled {
                return;
            }
        }
        self.zero_extended_phis = BitSet::new(body.value_count());
    }

    /// Whether the instructions that are selected for `value` leave zeros in all the bits above it.
    pub(super) fn comes_extended_with_zeros(&self, value: Value) -> bool {
        let is_long = self.ty(value) == Type::I32;
        match self.body.op(value) {
            _ if Kind::of(self.ty(value)) != Kind::Integer => false,
            None => self.zero_extended_phis.contains(value),
            Some(Op::Load(..) | Op::Compare(..)) => true,
            Some(Op::Select(..)) => is_long,
            Some(&Op::Binary(BinOp::Mul, _, a, b)) => {
                is_long && [a, b].iter().all(|&factor| self.integer_constant(factor) != Some(1))
            }
            Some(Op::Binary(BinOp::Add | BinOp::Sub | BinOp::And | BinOp::Or | BinOp::Xor, ..)) => {
                is_long
            }
            Some(&Op::Binary(op, _, _, count)) if op.shifts() => {
                is_long && self.immediate(count).is_some_and(|count| count % 32 != 0)
            }
            Some(&Op::Convert(Conversion::Unsigned, _, source)) => {
                !self.ty(source).is_float() && self.ty(source).size() < self.ty(value).size()
            }
            _ => false,
        }
    }

    /// The instruction keeps a part of its destination, and so would wait for whatever wrote that last.
    fn convert_into_cleared(
        &mut self,
        opcode: Opcode,
        size: Size,
        source: impl Into<Operand>,
    ) -> Virtual {
        let result = self.compute(Kind::Float, Opcode::Clear, size, Operand::None);
        self.emit(opcode, size, (result, source));
        result
    }

    pub(super) fn signed_to_float(&mut self, to: Type, size: Size, integer: Virtual) -> Virtual {
        let opcode = if to == Type::F32 { Opcode::IntToSingle } else { Opcode::IntToDouble };
        self.convert_into_cleared(opcode, size, integer)
    }

    /// A number with its top bit set is halved first and doubled after. Its lowest bit is kept, so
    /// that it still rounds the same way.
    fn unsigned_to_float(&mut self, to: Type, value: Value) -> Virtual {
        let [one, two] =
            [1.0, 2.0].map(|factor| u128::from(to.unsigned(Scalar::float(to, factor).word())));
        let factors = self.literal(one | two << 64, 16);
        let (factors, value) = (self.address_in_register(factors), self.register(value));
        let lowest = self.arithmetic(Opcode::And, Size::Long, value, 1);
        let signed = self.arithmetic(Opcode::Shr, Size::Quad, value, 1);
        self.emit(Opcode::Or, Size::Quad, (signed, lowest));
        self.emit(Opcode::Test, Size::Quad, (value, value));
        self.emit_if(Condition::NotNegative, Opcode::Cmov, Size::Quad, (signed, value));
        let float = self.signed_to_float(to, Size::Quad, signed);
        let top = self.arithmetic(Opcode::Shr, Size::Quad, value, 63);
        self.emit(
            Opcode::MulFloat,
            Size::of(to),
            (float, Memory::through(factors).indexed(top, 8)),
        );
        float
    }

    /// The integer of type `to` that is nearest to the whole part of the float `value`.
    fn saturate(&mut self, to: Type, is_signed: bool, value: Value) -> Virtual {
        let (from, float) = (self.ty(value), self.register(value));
        let size = if is_signed { Size::of(to).widened() } else { Size::Quad };
        let number = self.saturate_signed(from, float, size);
        let spare = 64 - to.bits();
        let (least, most) = if is_signed {
            (i64::MIN >> spare, i64::MAX >> spare)
        } else {
            (0, (u64::MAX >> spare) as i64)
        };
        if !is_signed || Size::of(to) < size {
            self.clamp(number, size, Condition::Less, least);
        }
        if Size::of(to) < size {
            self.clamp(number, size, Condition::Greater, most);
        } else if !is_signed {
            // From 2⁶³ on, the excess is converted, and the top bit put back.
            let limit = self.power_of_two(from, 63);
            let excess = self.combine(Kind::Float, Opcode::SubFloat, Size::of(from), float, limit);
            let (large, top) = (self.saturate_signed(from, excess, size), self.integer(i64::MIN));
            self.emit(Opcode::Xor, size, (large, top));
            self.emit(Opcode::CmpFloat, Size::of(from), (float, limit));
            self.emit_if(Condition::AboveOrEqual, Opcode::Cmov, size, (number, large));
        }
        number
    }

    /// The instruction gives the least integer for all that it cannot convert, which is right only
    /// for what is too small.
    fn saturate_signed(&mut self, from: Type, float: Virtual, size: Size) -> Virtual {
        let opcode = if from == Type::F32 { Opcode::SingleToInt } else { Opcode::DoubleToInt };
        let number = self.compute(Kind::Integer, opcode, size, float);
        let limit = self.power_of_two(from, size.bits() - 1);
        let (most, zero) = (self.literal((1 << (size.bits() - 1)) - 1, 8), self.literal(0, 8));
        self.emit(Opcode::CmpFloat, Size::of(from), (float, limit));
        self.emit_if(Condition::AboveOrEqual, Opcode::Cmov, size, (number, most));
        self.emit_if(Condition::Unordered, Opcode::Cmov, size, (number, zero));
        number
    }

    fn clamp(&mut self, number: Virtual, size: Size, beyond: Condition, bound: i64) {
        let bound = self.integer(bound);
        self.emit(Opcode::Cmp, size, (number, bound));
        self.emit_if(beyond, Opcode::Cmov, size, (number, bound));
    }

    fn power_of_two(&mut self, ty: Type, exponent: u32) -> Memory {
        self.literal(Scalar::float(ty, (1u64 << exponent) as f64).word().into(), 8)
    }
}
