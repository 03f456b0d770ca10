//! Arithmetic on integers and bools. What is narrower than 32 bits is computed in 32.

use altitude_base::target::FeatureLevel;
use altitude_base::{BinOp, Conversion, Diagnostic, Type, UnOp};
use altitude_rtl::Virtual;
use altitude_ssa::{Op, Value};

use super::Selector;
use super::emit::Kind;
use crate::x86_64::instruction::{Memory, Operand};
use crate::x86_64::opcodes::{Condition, Opcode, Size};
use crate::x86_64::registers::RCX;

/// The instruction that does all of `op`, with any register or memory as either operand.
pub(super) fn opcode_for(op: BinOp) -> Option<Opcode> {
    Some(match op {
        BinOp::Add => Opcode::Add,
        BinOp::Sub => Opcode::Sub,
        BinOp::And => Opcode::And,
        BinOp::Or => Opcode::Or,
        BinOp::Xor => Opcode::Xor,
        _ => return None,
    })
}

impl Selector<'_> {
    /// `inst`, which is `left op right`.
    pub(super) fn binary(
        &mut self,
        inst: Value,
        op: BinOp,
        left: Value,
        right: Value,
    ) -> Result<Virtual, Diagnostic> {
        let (size, (left, right)) =
            (Size::of(self.ty(left)), self.in_best_order(inst, op, left, right));
        if op.shifts() {
            return Ok(self.shift(op, left, right));
        } else if let Some(result) = self.special_case(op, left, right) {
            return Ok(result);
        }
        let opcode = if op == BinOp::Mul { Some(Opcode::Imul) } else { opcode_for(op) };
        let opcode =
            opcode.ok_or_else(|| self.unsupported(format!("the operator `{}`", op.symbol())))?;
        let right = match self.immediate(right) {
            // Computing in 32 bits must not read as many from memory.
            None if size < Size::Long => self.register(right).into(),
            _ => self.operand(right),
        };
        let result = self.overwritable(inst, left);
        self.emit(opcode, size.widened(), (result, right));
        Ok(result)
    }

    /// A register with `operand`, in which `inst` can be computed. If nothing else needs `operand`,
    /// it is made in the register of `inst` to begin with, which spares the allocator a copy.
    fn overwritable(&mut self, inst: Value, operand: Value) -> Virtual {
        if self.covered(operand).is_some()
            && self.original(operand) == operand
            && self.registers[operand].is_none()
        {
            let shared = self.own_register(inst);
            return *self.registers[operand].insert(shared);
        }
        let operand = self.register(operand);
        self.duplicate(Kind::Integer, operand)
    }

    /// The operands of `inst`, with the one first that is best overwritten, and the one last that
    /// need not be in a register.
    pub(super) fn in_best_order(
        &self,
        inst: Value,
        op: BinOp,
        left: Value,
        right: Value,
    ) -> (Value, Value) {
        let merit_as_first = |operand| match self.body.incoming(self.original(operand)) {
            _ if self.body.as_constant(operand).is_some() => 0,
            _ if self.movable_load(operand).is_some() => 1,
            // The result is to take the place of this phi.
            [first, second] if first.1 == inst || second.1 == inst => 4,
            _ if self.survey.has_one_use(operand) && self.survey.is_in(operand, self.block) => 3,
            _ => 2,
        };
        let swaps = op.is_commutative() && merit_as_first(right) > merit_as_first(left);
        if swaps { (right, left) } else { (left, right) }
    }

    /// `left op right`, if there is something better for it than the operator's own instruction.
    fn special_case(&mut self, op: BinOp, left: Value, right: Value) -> Option<Virtual> {
        let size = Size::of(self.ty(left));
        Some(match (op, self.integer_constant(right)) {
            (BinOp::Mul, Some(factor)) => {
                let left = self.register(left);
                self.times(size.widened(), left, factor)
            }
            (BinOp::And, Some(mask @ (0xff | 0xffff | 0xffff_ffff))) => {
                let left = self.register(left);
                self.extend(left.into(), Size::of_bytes(mask.count_ones() / 8), false, Size::Long)
            }
            (BinOp::And, None) if self.features >= FeatureLevel::V3 => {
                self.and_not(left, right).or_else(|| self.and_not(right, left))?
            }
            (BinOp::Add, _) => {
                let (base, (index, scale)) = match (self.multiple(right), self.multiple(left)) {
                    (Some(multiple), _) => (left, multiple),
                    (None, Some(multiple)) if self.immediate(right).is_none() => (right, multiple),
                    _ => return None,
                };
                let sum = Memory::through(self.register(base)).indexed(self.register(index), scale);
                self.compute(Kind::Integer, Opcode::Lea, size.widened(), sum)
            }
            (BinOp::Or | BinOp::Xor, None) => {
                self.rotation(op, left, right).or_else(|| self.rotation(op, right, left))?
            }
            _ => return None,
        })
    }

    /// `inverse & other` as one instruction, if `inverse` is a complement.
    fn and_not(&mut self, inverse: Value, other: Value) -> Option<Virtual> {
        let &Op::Unary(UnOp::Not, plain) = self.covered(inverse)? else { return None };
        let (size, result) = (Size::of(self.ty(plain)).widened(), self.temporary(Kind::Integer));
        let operands = (result, self.register(plain), self.register(other));
        self.emit(Opcode::Andn, size, operands);
        Some(result)
    }

    /// `value` as another times 2, 4 or 8.
    fn multiple(&self, value: Value) -> Option<(Value, u8)> {
        let &Op::Binary(op, _, base, constant) = self.covered(value)? else { return None };
        match (op, self.immediate(constant)?) {
            (BinOp::Shl, count @ 1..=3) => Some((base, 1 << count)),
            (BinOp::Mul, factor @ (2 | 4 | 8)) => Some((base, factor as u8)),
            _ => None,
        }
    }

    /// `up op down` as a rotation, if they are `x << n` and `x >> (bits - n)`.
    fn rotation(&mut self, op: BinOp, up: Value, down: Value) -> Option<Virtual> {
        let &Op::Binary(BinOp::Shl, _, rotated, left) = self.covered(up)? else { return None };
        let &Op::Binary(BinOp::ShrUnsigned, _, same, right) = self.covered(down)? else {
            return None;
        };
        let size = Size::of(self.ty(rotated));
        let bits = i64::from(size.bits());
        let [left, right] = [left, right].map(|count| self.essential_count(count, size));
        let is_complement = |count, other| match self.body.op(count) {
            Some(&Op::Binary(BinOp::Sub, _, whole, part)) => {
                self.immediate(whole).is_some_and(|whole| whole % bits == 0)
                    && self.essential_count(part, size) == other
            }
            Some(&Op::Unary(UnOp::Neg, part)) => self.essential_count(part, size) == other,
            _ => false,
        };
        // With a count of 0 both shifts give `x`, which only `|` leaves as it is.
        let (opcode, count) = match (self.immediate(left), self.immediate(right)) {
            _ if same != rotated || size < Size::Long => return None,
            (Some(left_by), Some(right_by))
                if left_by + right_by == bits && left_by % bits != 0 =>
            {
                (Opcode::Rol, left)
            }
            _ if op == BinOp::Or && is_complement(right, left) => (Opcode::Rol, left),
            _ if op == BinOp::Or && is_complement(left, right) => (Opcode::Ror, right),
            _ => return None,
        };
        let (rotated, count) = (self.register(rotated), self.count(count, size));
        Some(self.shift_by(opcode, size, rotated, count))
    }

    /// `value` times a constant, in at least 32 bits.
    pub(super) fn times(&mut self, size: Size, value: Virtual, factor: i64) -> Virtual {
        match factor {
            1 => value,
            3 | 5 | 9 => {
                let sum = Memory::through(value).indexed(value, factor as u8 - 1);
                self.compute(Kind::Integer, Opcode::Lea, size, sum)
            }
            _ if factor > 0 && factor.count_ones() == 1 => {
                self.arithmetic(Opcode::Shl, size, value, i64::from(factor.ilog2()))
            }
            // Next to a power of two, a shift and a sum are done before `imul` would be.
            7.. if let Some((opcode, power)) =
                [(Opcode::Sub, factor.wrapping_add(1)), (Opcode::Add, factor - 1)]
                    .into_iter()
                    .find(|&(_, power)| power > 0 && power.count_ones() == 1) =>
            {
                let multiple = self.times(size, value, power);
                self.arithmetic(opcode, size, multiple, value)
            }
            _ if i32::try_from(factor).is_ok() => {
                let product = self.temporary(Kind::Integer);
                self.emit(Opcode::ImulConstant, size, (product, value, factor));
                product
            }
            _ => {
                let factor = self.integer(factor);
                self.arithmetic(Opcode::Imul, size, value, factor)
            }
        }
    }

    fn shift(&mut self, op: BinOp, value: Value, count: Value) -> Virtual {
        let size = Size::of(self.ty(value));
        let (opcode, value) = match op {
            BinOp::Shl => (Opcode::Shl, self.register(value)),
            BinOp::Shr => (Opcode::Sar, self.extended(value, true, size.widened())),
            _ => (Opcode::Shr, self.extended(value, false, size.widened())),
        };
        let count = self.count(count, size);
        self.shift_by(opcode, size, value, count)
    }

    fn count(&mut self, count: Value, size: Size) -> Operand {
        let count = self.essential_count(count, size);
        self.integer_constant(count).map_or_else(|| self.register(count).into(), Operand::from)
    }

    /// `count`, without the masks and conversions that leave the bits alone which a shift looks at.
    fn essential_count(&self, mut count: Value, size: Size) -> Value {
        let relevant = i64::from(size.bits() - 1);
        loop {
            count = match self.body.op(count) {
                Some(&Op::Convert(Conversion::Signed | Conversion::Unsigned, _, source))
                    if self.ty(source).is_integer() =>
                {
                    source
                }
                Some(&Op::Binary(BinOp::And, _, source, mask))
                    if self.immediate(mask).is_some_and(|mask| mask & relevant == relevant) =>
                {
                    source
                }
                _ => return count,
            };
        }
    }

    /// Shifts `value`, which has `size` and has been extended if it is to go right.
    pub(super) fn shift_by(
        &mut self,
        opcode: Opcode,
        size: Size,
        value: Virtual,
        count: Operand,
    ) -> Virtual {
        let relevant = i64::from(size.bits() - 1);
        let Operand::Register(mut count) = count else {
            let Operand::Immediate(count) = count else { unreachable!("a count is not in memory") };
            return self.arithmetic(opcode, size.widened(), value, count & relevant);
        };
        // The processor masks the count as for 32 bits.
        if size < Size::Long {
            let masked = self.duplicate(Kind::Integer, count);
            self.emit(Opcode::And, Size::Long, (masked, relevant));
            count = masked.into();
        }
        let by_any_register = match opcode {
            Opcode::Shl => Some(Opcode::Shlx),
            Opcode::Shr => Some(Opcode::Shrx),
            Opcode::Sar => Some(Opcode::Sarx),
            _ => None,
        };
        if let Some(opcode) = by_any_register.filter(|_| self.features >= FeatureLevel::V3) {
            let result = self.temporary(Kind::Integer);
            self.emit(opcode, size.widened(), (result, value, count));
            return result;
        }
        let result = self.duplicate(Kind::Integer, value);
        self.copy(RCX, count);
        self.emit(opcode, size.widened(), (result, RCX));
        result
    }

    pub(super) fn unary(&mut self, op: UnOp, value: Value) -> Result<Virtual, Diagnostic> {
        let (ty, size) = (self.ty(value), Size::of(self.ty(value)));
        let (opcode, operand) = match (op, size) {
            (UnOp::Neg, _) => (Opcode::Neg, Operand::None),
            (UnOp::Not, _) if ty == Type::Bool => (Opcode::Xor, 1.into()),
            (UnOp::Not, _) => (Opcode::Not, Operand::None),
            (UnOp::SwapBytes, Size::Byte) => return Ok(self.register(value)),
            (UnOp::SwapBytes, Size::Word) => {
                let value = self.register(value);
                return Ok(self.arithmetic(Opcode::Rol, size, value, 8));
            }
            (UnOp::SwapBytes, _) => (Opcode::Bswap, Operand::None),
            (UnOp::LeadingZeros | UnOp::TrailingZeros, _) => return Ok(self.count_zeros(op, value)),
            (UnOp::CountOnes, _) => return Ok(self.count_ones(value)),
            _ => return Err(self.unsupported(format!("the operator `{}`", op.symbol(ty)))),
        };
        let value = self.register(value);
        Ok(self.arithmetic(opcode, size.widened(), value, operand))
    }

    /// A scan finds the position of a set bit, or else sets the zero flag.
    fn count_zeros(&mut self, op: UnOp, value: Value) -> Virtual {
        let size = Size::of(self.ty(value));
        let (bits, value) = (i64::from(size.bits()), self.extended(value, false, size.widened()));
        if self.features >= FeatureLevel::V3 && size >= Size::Long {
            let opcode = if op == UnOp::LeadingZeros { Opcode::Lzcnt } else { Opcode::Tzcnt };
            return self.compute(Kind::Integer, opcode, size, value);
        } else if op == UnOp::TrailingZeros && size >= Size::Long {
            let for_zero = self.integer(bits);
            return self.arithmetic(Opcode::RepBsf, size, for_zero, value);
        }
        let (scan, for_zero) = if op == UnOp::LeadingZeros {
            (Opcode::Bsr, 2 * bits - 1)
        } else {
            (Opcode::Bsf, bits)
        };
        let for_zero = self.integer(for_zero);
        let position = self.compute(Kind::Integer, scan, size.widened(), value);
        self.emit_if(Condition::Equal, Opcode::Cmov, Size::Long, (position, for_zero));
        if op == UnOp::LeadingZeros {
            self.emit(Opcode::Xor, Size::Long, (position, bits - 1));
        }
        position
    }

    /// Without `popcnt`, it sums the bits in pairs, in fours and in bytes, and then the bytes
    /// (Hacker's Delight, 5-1).
    fn count_ones(&mut self, value: Value) -> Virtual {
        let mut sums = self.extended(value, false, Size::Quad);
        if self.features >= FeatureLevel::V2 {
            return self.compute(Kind::Integer, Opcode::Popcnt, Size::Quad, sums);
        }
        let bytes = |byte: u8| i64::from_ne_bytes([byte; 8]);
        for (width, mask) in [(1, bytes(0x55)), (2, bytes(0x33)), (4, bytes(0x0f))] {
            let (mask, high) =
                (self.integer(mask), self.arithmetic(Opcode::Shr, Size::Quad, sums, width));
            self.emit(Opcode::And, Size::Quad, (high, mask));
            sums = self.arithmetic(Opcode::And, Size::Quad, sums, mask);
            self.emit(Opcode::Add, Size::Quad, (sums, high));
        }
        let total = self.times(Size::Quad, sums, bytes(1));
        self.arithmetic(Opcode::Shr, Size::Quad, total, 56)
    }
}
