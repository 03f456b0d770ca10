//! Arithmetic on floats and on vectors. What the processor has no instruction for is done a lane at a time.

use altitude_base::eval::vector::Vector;
use altitude_base::target::FeatureLevel;
use altitude_base::{BinOp, Comparison, Conversion, Diagnostic, Type, UnOp};
use altitude_rtl::Virtual;
use altitude_ssa::{Op, Value};

use super::Selector;
use super::conditions::condition_for;
use super::emit::Kind;
use crate::x86_64::instruction::Operand;
use crate::x86_64::opcodes::{Opcode, Size};

/// How many operations are looked through for the comparisons that a mask is made of.
const DEEPEST_MASK: u32 = 3;

/// The sign bit of a lane of `ty`.
pub(super) fn sign(ty: Type) -> u64 {
    1 << (ty.lane().bits() - 1)
}

impl Selector<'_> {
    /// `op value`, for a float or a vector.
    pub(super) fn vector_unary(&mut self, op: UnOp, value: Value) -> Result<Virtual, Diagnostic> {
        let (ty, register) = (self.ty(value), self.register(value));
        let flipped = match op {
            UnOp::Not => u64::MAX,
            UnOp::Neg if ty.lane().is_float() => sign(ty),
            UnOp::Reverse => return Ok(self.reversed(Size::of(ty), register)),
            UnOp::Absolute => return Ok(self.absolute(ty, register)),
            UnOp::SquareRoot => return Ok(self.square_root(ty, register)),
            UnOp::Floor | UnOp::Ceiling | UnOp::Truncate => return Ok(self.round(op, ty, register)),
            UnOp::Neg => {
                let zero = self.zeros(ty);
                return Ok(self.packed(Opcode::Psub, Size::of(ty), zero, register));
            }
            _ => return Err(self.unsupported(format!("the operator `{}`", op.symbol(ty)))),
        };
        Ok(self.flip(ty, register, flipped))
    }

    /// `register`, of type `ty`, with these `bits` flipped in each lane.
    fn flip(&mut self, ty: Type, register: Virtual, bits: u64) -> Virtual {
        let bits = self.lanes_in_memory(ty, |_| bits);
        self.combine(Kind::of(ty), Opcode::Pxor, Size::Quad, register, bits)
    }

    /// As [`combine`](Self::combine), on vectors as wide as `left`.
    pub(super) fn packed(
        &mut self,
        opcode: Opcode,
        size: Size,
        left: Virtual,
        right: impl Into<Operand>,
    ) -> Virtual {
        self.combine(self.kind_of_vector(left), opcode, size, left, right)
    }

    /// `inst`, which is `left op right` on floats or on vectors of them.
    pub(super) fn float_binary(
        &mut self,
        inst: Value,
        op: BinOp,
        left: Value,
        right: Value,
    ) -> Result<Virtual, Diagnostic> {
        // Of two NaNs, the first is the result. So the operands change places only if one is a number.
        let is_number =
            |value| self.body.as_scalar(value).is_some_and(|known| !known.to_f64().is_nan());
        let may_swap = is_number(left) || is_number(right);
        let (left, right) =
            if may_swap { self.in_best_order(inst, op, left, right) } else { (left, right) };
        let ty = self.ty(left);
        let opcodes = match op {
            BinOp::Add => [Opcode::AddFloat, Opcode::AddFloats],
            BinOp::Sub => [Opcode::SubFloat, Opcode::SubFloats],
            BinOp::Mul => [Opcode::MulFloat, Opcode::MulFloats],
            BinOp::Div => [Opcode::DivFloat, Opcode::DivFloats],
            _ => return Err(self.unsupported(format!("the operator `{}`", op.symbol()))),
        };
        let (right, left) = (self.operand(right), self.register(left));
        Ok(self.combine(
            Kind::of(ty),
            opcodes[usize::from(ty.is_vector())],
            Size::of(ty),
            left,
            right,
        ))
    }

    /// `inst`, which is `left op right` on vectors of integers.
    pub(super) fn vector_binary(
        &mut self,
        inst: Value,
        op: BinOp,
        left: Value,
        right: Value,
    ) -> Result<Virtual, Diagnostic> {
        let (ty, (left, right)) = (self.ty(left), self.in_best_order(inst, op, left, right));
        if op.shifts() {
            return Ok(self.vector_shift(op, left, right));
        }
        let (size, left) = (Size::of(ty), self.register(left));
        let opcode = match (op, size) {
            (BinOp::Add, _) => Opcode::Padd,
            (BinOp::Sub, _) => Opcode::Psub,
            (BinOp::And, _) => Opcode::Pand,
            (BinOp::Or, _) => Opcode::Por,
            (BinOp::Xor, _) => Opcode::Pxor,
            (BinOp::Mul, Size::Word) => Opcode::Pmull,
            (BinOp::Mul, Size::Long) if self.features >= FeatureLevel::V2 => Opcode::Pmull,
            (BinOp::Mul, Size::Long) => {
                let right = self.register(right);
                return Ok(self.multiply_longs(left, right));
            }
            (BinOp::Mul, _) => {
                let right = self.register(right);
                return Ok(self.by_lane(ty, ty, [left, right], |this, [a, b]| {
                    this.arithmetic(Opcode::Imul, Size::Quad, a, b)
                }));
            }
            _ => return Err(self.unsupported(format!("the operator `{}`", op.symbol()))),
        };
        let right = self.register_or_memory(right);
        Ok(self.packed(opcode, size, left, right))
    }

    /// `pmuludq` multiplies lanes 0 and 2 into 64 bits each. So the even and the odd lanes go apart.
    fn multiply_longs(&mut self, left: Virtual, right: Virtual) -> Virtual {
        let odd_lanes = [left, right].map(|vector| self.shuffle(vector, [1, 1, 3, 3]));
        let [even, odd] = [[left, right], odd_lanes].map(|[a, b]| {
            let products = self.packed(Opcode::Pmuludq, Size::Long, a, b);
            self.shuffle(products, [0, 2, 0, 0])
        });
        self.packed(Opcode::Punpckldq, Size::Long, even, odd)
    }

    fn vector_shift(&mut self, op: BinOp, value: Value, counts: Value) -> Virtual {
        let (ty, size, vector) = (self.ty(value), Size::of(self.ty(value)), self.register(value));
        let (packed, by_lane, scalar) = match op {
            BinOp::Shl => (Opcode::Psll, Opcode::Psllv, Opcode::Shl),
            BinOp::Shr => (Opcode::Psra, Opcode::Psrav, Opcode::Sar),
            _ => (Opcode::Psrl, Opcode::Psrlv, Opcode::Shr),
        };
        let exists = (packed, size) != (Opcode::Psra, Size::Quad);
        let relevant = i64::from(size.bits() - 1);
        let count = match self.body.op(counts) {
            Some(&Op::Convert(Conversion::Splat, _, count)) if exists => count,
            _ if exists && size >= Size::Long && self.features >= FeatureLevel::V3 => {
                let (counts, relevant) =
                    (self.register(counts), self.lanes_in_memory(ty, |_| relevant as u64));
                let counts = self.packed(Opcode::Pand, size, counts, relevant);
                return self.packed(by_lane, size, vector, counts);
            }
            _ => {
                let counts = self.register(counts);
                return self.by_lane(ty, ty, [vector, counts], |this, [mut lane, count]| {
                    if scalar == Opcode::Sar && size < Size::Long {
                        lane = this.extend(lane.into(), size, true, Size::Long);
                    }
                    this.shift_by(scalar, size, lane, count.into())
                });
            }
        };
        let count = self
            .integer_constant(count)
            .map(|count| Operand::from(count & relevant))
            .unwrap_or_else(|| {
                let count = self.register(count);
                let masked = self.arithmetic(Opcode::And, Size::Long, count, relevant);
                self.compute(Kind::Vector, Opcode::MovToVector, Size::Long, masked).into()
            });
        if size > Size::Byte {
            return self.packed(packed, size, vector, count);
        }
        // Bytes are shifted as words: each is moved to the end of its word from which nothing comes in.
        let word = |this: &mut Self, opcode, vector, operand: Operand| {
            this.packed(opcode, Size::Word, vector, operand)
        };
        let [low_bytes, high_bytes] = [[0xff, 0], [0, 0xff]]
            .map(|pair| Operand::from(self.lanes_in_memory(ty, |at| pair[at as usize % 2])));
        let steps = if packed == Opcode::Psll {
            [
                vec![(packed, count), (Opcode::Pand, low_bytes)],
                vec![(Opcode::Pand, high_bytes), (packed, count)],
            ]
        } else {
            [
                vec![(Opcode::Psll, 8.into()), (packed, count), (Opcode::Psrl, 8.into())],
                vec![(packed, count), (Opcode::Pand, high_bytes)],
            ]
        };
        let [low, high] = steps.map(|steps| {
            steps
                .into_iter()
                .fold(vector, |vector, (opcode, operand)| word(self, opcode, vector, operand))
        });
        word(self, Opcode::Por, low, high.into())
    }

    /// The mask of the lanes in which `left test right` holds.
    pub(super) fn vector_compare(
        &mut self,
        test: Comparison,
        left: Value,
        right: Value,
    ) -> Virtual {
        let (ty, size) = (self.ty(left), Size::of(self.ty(left)));
        let (mut left, mut right) = (self.register(left), self.register(right));
        if ty.lane().is_float() {
            let (predicate, left, right) = match test {
                Comparison::Eq => (0, left, right),
                Comparison::Lt => (1, left, right),
                Comparison::Le => (2, left, right),
                Comparison::Gt => (1, right, left),
                Comparison::Ge => (2, right, left),
                _ => (4, left, right),
            };
            let mask = self.duplicate(Kind::of(ty), left);
            self.emit(Opcode::CmpFloats, size, (mask, right, predicate));
            return mask;
        } else if size == Size::Quad && self.features < FeatureLevel::V2 {
            return self.by_lane(ty, ty, [left, right], |this, [a, b]| {
                this.emit(Opcode::Cmp, size, (a, b));
                let holds = this.flag(condition_for(test));
                this.all_bits_if(holds)
            });
        }
        // There are only `==` and the signed `>`. With their signs flipped, numbers compare as without.
        if test.is_unsigned() {
            (left, right) = (self.flip(ty, left, sign(ty)), self.flip(ty, right, sign(ty)));
        }
        let (opcode, left, right, is_negated) = match test.unsigned() {
            Comparison::Eq | Comparison::Ne => {
                (Opcode::Pcmpeq, left, right, test == Comparison::Ne)
            }
            Comparison::GtUnsigned => (Opcode::Pcmpgt, left, right, false),
            Comparison::LeUnsigned => (Opcode::Pcmpgt, left, right, true),
            Comparison::LtUnsigned => (Opcode::Pcmpgt, right, left, false),
            _ => (Opcode::Pcmpgt, right, left, true),
        };
        let mask = self.packed(opcode, size, left, right);
        if is_negated { self.flip(ty, mask, u64::MAX) } else { mask }
    }

    /// -1 if the bool `holds`, and else 0.
    fn all_bits_if(&mut self, holds: Virtual) -> Virtual {
        let number = self.extend(holds.into(), Size::Byte, false, Size::Long);
        self.arithmetic(Opcode::Neg, Size::Quad, number, Operand::None)
    }

    /// The bits of `then` where `test`, a mask or a bool, has ones, and elsewhere those of `otherwise`.
    pub(super) fn blend(&mut self, test: Value, then: Value, otherwise: Value) -> Virtual {
        let (ty, extremum) = (self.ty(then), self.extremum(test, then, otherwise));
        let size = Size::of(ty);
        let (then, otherwise) = (self.register(then), self.register(otherwise));
        if let Some(opcode) = extremum {
            return self.packed(opcode, size, then, otherwise);
        }
        let mut mask = self.register(test);
        if self.ty(test) == Type::Bool {
            let word = self.all_bits_if(mask);
            mask = self.splat(ty.truth(), word);
        }
        if self.features >= FeatureLevel::V3 && self.has_whole_lanes(test, DEEPEST_MASK) {
            let result = self.duplicate(Kind::of(ty), otherwise);
            self.emit(Opcode::Pblendvb, size, (result, then, mask));
            return result;
        }
        let taken = self.packed(Opcode::Pand, size, then, mask);
        let rest = self.packed(Opcode::Pandn, size, mask, otherwise);
        self.packed(Opcode::Por, size, taken, rest)
    }

    /// Whether it shows within `depth` operations that each lane of `mask` is all ones or all zeros.
    fn has_whole_lanes(&self, mask: Value, depth: u32) -> bool {
        let is_whole = |operand| depth > 0 && self.has_whole_lanes(operand, depth - 1);
        match self.body.op(mask) {
            Some(Op::Compare(..)) => true,
            Some(&Op::Unary(UnOp::Not, a)) => is_whole(a),
            Some(&Op::Binary(BinOp::And | BinOp::Or | BinOp::Xor, _, a, b)) => {
                is_whole(a) && is_whole(b)
            }
            _ => false,
        }
    }

    /// The instruction for `mask ? then : otherwise`, if that is a minimum or a maximum. Those on
    /// floats give their second operand unless the first is strictly beyond it, NaNs and zeros included.
    fn extremum(&self, mask: Value, then: Value, otherwise: Value) -> Option<Opcode> {
        let test = match *self.body.op(mask)? {
            Op::Compare(test, a, b) if (a, b) == (then, otherwise) => test,
            Op::Compare(test, a, b) if (b, a) == (then, otherwise) => test.swapped(),
            _ => return None,
        };
        let ty = self.ty(then);
        let opcode = match test {
            Comparison::Lt if ty.lane().is_float() => return Some(Opcode::MinFloats),
            Comparison::Gt if ty.lane().is_float() => return Some(Opcode::MaxFloats),
            Comparison::Lt | Comparison::Le => Opcode::Pmins,
            Comparison::Gt | Comparison::Ge => Opcode::Pmaxs,
            Comparison::LtUnsigned | Comparison::LeUnsigned => Opcode::Pminu,
            Comparison::GtUnsigned | Comparison::GeUnsigned => Opcode::Pmaxu,
            Comparison::Eq | Comparison::Ne => return None,
        };
        let exists = match (ty.lane(), test.is_unsigned()) {
            (Type::I16, false) | (Type::I8, true) => true,
            (Type::I8 | Type::I16 | Type::I32, _) => self.features >= FeatureLevel::V2,
            _ => false,
        };
        exists.then_some(opcode)
    }

    pub(super) fn vector_convert(
        &mut self,
        how: Conversion,
        to: Type,
        value: Value,
    ) -> Result<Virtual, Diagnostic> {
        let from = self.ty(value);
        if let Some(constant) = self.body.as_scalar(value) {
            let constant = Vector::from_words(&[constant.word()]);
            return Ok(self.vector(to, Vector::convert(how, from, to, constant)));
        }
        if how == Conversion::First {
            let narrow = self.in_first_lane(value);
            return Ok(self.padded(to, narrow));
        }
        let register = self.register(value);
        Ok(match (how, Size::of(from)) {
            (Conversion::Signed, _) if from.lane() != Type::I64 => {
                self.convert_numbers(from, to, register)
            }
            (Conversion::Signed, size) => self.by_lane(from, to, [register], |this, [lane]| {
                this.signed_to_float(to.lane(), size, lane)
            }),
            (Conversion::Splat, _) => self.splat(to, register),
            (Conversion::Ramp, size) => {
                let (first, numbers) =
                    (self.splat(to, register), self.lanes_in_memory(to, u64::from));
                self.packed(Opcode::Padd, size, first, numbers)
            }
            (Conversion::Lane(lane), _) => self.lane(to, register, lane.into()),
            (Conversion::Signs, Size::Byte) => {
                self.compute(Kind::Integer, Opcode::Pmovmskb, Size::Long, register)
            }
            (Conversion::Signs, Size::Word) => {
                let [low, high] = match Kind::of(from) {
                    Kind::WideVector => [0, 1].map(|half| self.half(register, half)),
                    _ => [register, self.zeros(from)],
                };
                let bytes = self.packed(Opcode::Packsswb, Size::Word, low, high);
                self.compute(Kind::Integer, Opcode::Pmovmskb, Size::Long, bytes)
            }
            (Conversion::Signs, size) => {
                self.compute(Kind::Integer, Opcode::Movmsk, size, register)
            }
            _ => return Err(self.unsupported("this conversion")),
        })
    }

    /// The vector of type `ty` with `scalar` in each lane.
    fn splat(&mut self, ty: Type, scalar: Virtual) -> Virtual {
        let size = Size::of(ty);
        let vector = if ty.lane().is_float() {
            scalar
        } else {
            self.compute(Kind::Vector, Opcode::MovToVector, size.widened(), scalar)
        };
        if self.features >= FeatureLevel::V3 {
            return self.compute(Kind::of(ty), Opcode::Broadcast, size, vector);
        }
        // Each of these doubles the first lane.
        for (opcode, largest) in [(Opcode::Punpcklbw, Size::Byte), (Opcode::Punpcklwd, Size::Word)]
        {
            if size <= largest {
                self.emit(opcode, size, (vector, vector));
            }
        }
        self.shuffle(vector, if size == Size::Quad { [0, 1, 0, 1] } else { [0; 4] })
    }

    /// The vector of type `to` whose lanes `compute` makes from those of `vectors`, which have type `from`.
    fn by_lane<const N: usize>(
        &mut self,
        from: Type,
        to: Type,
        vectors: [Virtual; N],
        compute: impl Fn(&mut Self, [Virtual; N]) -> Virtual,
    ) -> Virtual {
        let slots = vectors.map(|vector| {
            let slot = self.new_slot(from.size().into(), 16);
            self.store(from, slot, vector);
            slot
        });
        for offset in (0..from.size() as i32).step_by(from.lane().size() as usize) {
            let lanes = slots.map(|slot| self.load(from.lane(), slot.plus(offset)));
            let result = compute(self, lanes);
            self.store(to.lane(), slots[0].plus(offset), result);
        }
        self.load(to, slots[0])
    }
}
