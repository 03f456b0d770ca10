//! What moves values between the lanes of vectors: shuffles, and conversions to other lanes.
//!
//! On a wide vector, a shuffle of SSE works on each half apart. So the quarters of its operands, or
//! those of its result, must also be put in another order.

use altitude_base::{BinOp, Scalar, Type};
use altitude_rtl::Virtual;
use altitude_ssa::Value;

use super::Selector;
use super::emit::Kind;
use crate::x86_64::instruction::Operand;
use crate::x86_64::opcodes::{Opcode, Size};

/// The predicates of `cmpps` and `cmppd` for `<=`, and for two numbers of which neither is a NaN.
const AT_MOST: i64 = 2;
const ORDERED: i64 = 7;

/// The quarters of a vector, with the middle two in each other's place.
const CROSSED: [u8; 4] = [0, 2, 1, 3];

/// The immediate operand that chooses these four lanes.
fn selector(lanes: [u8; 4]) -> i64 {
    i64::from(lanes.iter().rfold(0, |order, lane| order << 2 | lane) as i8)
}

impl Selector<'_> {
    /// `left op right`, where `op` is a shuffle.
    pub(super) fn rearrange(&mut self, op: BinOp, left: Value, right: Value) -> Virtual {
        let (size, a, b) = (Size::of(self.ty(left)), self.register(left), self.register(right));
        if self.kind_of_vector(a) != Kind::WideVector {
            return self.within_halves(op, size, a, b);
        }
        match op {
            BinOp::LowHalves => self.halves(a, b, [0, 2]),
            BinOp::HighHalves => self.halves(a, b, [1, 3]),
            BinOp::Splice => {
                let before = self.halves(a, b, [1, 2]);
                self.splice(size, before, b)
            }
            BinOp::EvenLanes | BinOp::OddLanes => {
                let mixed = self.within_halves(op, size, a, b);
                self.permute(Opcode::Permq, mixed, CROSSED)
            }
            _ => {
                let [a, b] = [a, b].map(|vector| self.permute(Opcode::Permq, vector, CROSSED));
                self.within_halves(op, size, a, b)
            }
        }
    }

    /// The shuffle `op` on each 128 bits of `a` and `b`.
    fn within_halves(&mut self, op: BinOp, size: Size, a: Virtual, b: Virtual) -> Virtual {
        use Opcode::*;
        let low = [Punpcklbw, Punpcklwd, Punpckldq, Punpcklqdq];
        let high = [Punpckhbw, Punpckhwd, Punpckhdq, Punpckhqdq];
        let opcode = match (op, size) {
            (BinOp::InterleaveLow, _) => low[size as usize],
            (BinOp::InterleaveHigh, _) => high[size as usize],
            (BinOp::HighHalves, _) if a == b => return self.shuffle(a, [2, 3, 2, 3]),
            (BinOp::LowHalves, _) | (BinOp::EvenLanes, Size::Quad) => Punpcklqdq,
            (BinOp::HighHalves, _) | (BinOp::OddLanes, Size::Quad) => Punpckhqdq,
            (BinOp::EvenLanes, Size::Long) => return self.two_of_each(a, b, [0, 2, 0, 2]),
            (BinOp::OddLanes, Size::Long) => return self.two_of_each(a, b, [1, 3, 1, 3]),
            (BinOp::Splice, _) => return self.splice(size, a, b),
            _ => return self.pack(size, op == BinOp::OddLanes, [a, b]),
        };
        self.packed(opcode, size, a, b)
    }

    /// The vector with these 32-bit `lanes` of `vector`, or in each half with those of that half.
    pub(super) fn shuffle(&mut self, vector: Virtual, lanes: [u8; 4]) -> Virtual {
        self.permute(Opcode::Pshufd, vector, lanes)
    }

    fn permute(&mut self, opcode: Opcode, vector: Virtual, lanes: [u8; 4]) -> Virtual {
        let result = self.temporary(self.kind_of_vector(vector));
        self.emit(opcode, Size::Long, (result, vector, selector(lanes)));
        result
    }

    /// The first two of these 32-bit `lanes` from `a`, and the other two from `b`.
    fn two_of_each(&mut self, a: Virtual, b: Virtual, lanes: [u8; 4]) -> Virtual {
        self.packed_with(Opcode::Shufps, a, b, selector(lanes))
    }

    /// Two of the four halves of `a` and `b`.
    fn halves(&mut self, a: Virtual, b: Virtual, [low, high]: [i64; 2]) -> Virtual {
        self.packed_with(Opcode::PermuteHalves, a, b, high << 4 | low)
    }

    fn packed_with(&mut self, opcode: Opcode, a: Virtual, b: Virtual, immediate: i64) -> Virtual {
        let result = self.duplicate(self.kind_of_vector(a), a);
        self.emit(opcode, Size::Long, (result, b, immediate));
        result
    }

    /// Every other byte or word of two vectors. The instructions that pack saturate, so each lane
    /// is first extended over its neighbour.
    fn pack(&mut self, size: Size, takes_odd: bool, vectors: [Virtual; 2]) -> Virtual {
        let (pair, extend, pack) = match size {
            Size::Byte => (Size::Word, Opcode::Psrl, Opcode::Packuswb),
            _ => (Size::Long, Opcode::Psra, Opcode::Packssdw),
        };
        let bits = i64::from(size.bits());
        let [a, b] = vectors.map(|mut vector| {
            if !takes_odd {
                vector = self.packed(Opcode::Psll, pair, vector, bits);
            }
            self.packed(extend, pair, vector, bits)
        });
        self.packed(pack, pair, a, b)
    }

    fn splice(&mut self, size: Size, a: Virtual, b: Virtual) -> Virtual {
        match size {
            Size::Quad => self.two_of_each(a, b, [2, 3, 0, 1]),
            Size::Long => {
                let seam = self.two_of_each(a, b, [3, 3, 0, 0]);
                self.two_of_each(seam, b, [0, 2, 1, 2])
            }
            _ => {
                let bytes = i64::from(size.bits() / 8);
                let last = self.packed(Opcode::Psrldq, size, a, 16 - bytes);
                let rest = self.packed(Opcode::Pslldq, size, b, bytes);
                self.packed(Opcode::Por, size, last, rest)
            }
        }
    }

    /// `vector`, with its lanes of this `size` in the opposite order.
    pub(super) fn reversed(&mut self, size: Size, mut vector: Virtual) -> Virtual {
        const BACKWARDS: [u8; 4] = [3, 2, 1, 0];
        const HALVES_SWAPPED: [u8; 4] = [2, 3, 0, 1];
        if size == Size::Byte {
            let [up, down] =
                [Opcode::Psll, Opcode::Psrl].map(|shift| self.packed(shift, Size::Word, vector, 8));
            vector = self.packed(Opcode::Por, Size::Word, up, down);
        }
        if size <= Size::Word {
            vector = self.permute(Opcode::Pshuflw, vector, BACKWARDS);
            vector = self.permute(Opcode::Pshufhw, vector, BACKWARDS);
        }
        match (self.kind_of_vector(vector), size) {
            (Kind::WideVector, Size::Long) => {
                let halves = self.shuffle(vector, BACKWARDS);
                self.permute(Opcode::Permq, halves, HALVES_SWAPPED)
            }
            (Kind::WideVector, _) => self.permute(Opcode::Permq, vector, BACKWARDS),
            (_, Size::Long) => self.shuffle(vector, BACKWARDS),
            _ => self.shuffle(vector, HALVES_SWAPPED),
        }
    }

    /// The 128 bits with `scalar` in their first lane, and zeros in the others.
    pub(super) fn in_first_lane(&mut self, scalar: Value) -> Virtual {
        let (ty, size) = (self.ty(scalar), Size::of(self.ty(scalar)));
        let bits: Operand = if size < Size::Long {
            self.extended(scalar, false, Size::Long).into()
        } else if !ty.is_float() || self.movable_load(scalar).is_some() {
            self.register_or_memory(scalar)
        } else {
            // The rest of a float's register may hold anything.
            let (float, lane) = (self.register(scalar), self.lanes_in_memory(ty, |_| u64::MAX));
            return self.combine(Kind::Vector, Opcode::Pand, size, float, lane);
        };
        self.compute(Kind::Vector, Opcode::MovToVector, size.widened(), bits)
    }

    /// The 128 bits `narrow`, and then the zeros that make it a vector of type `ty`.
    pub(super) fn padded(&mut self, ty: Type, narrow: Virtual) -> Virtual {
        if Kind::of(ty) != Kind::WideVector {
            return narrow;
        }
        let zeros = self.zeros(ty);
        self.packed_with(Opcode::InsertHalf, zeros, narrow, 0)
    }

    /// The lower half of the wide `vector` for 0, and the upper for 1.
    pub(super) fn half(&mut self, vector: Virtual, half: u32) -> Virtual {
        if half == 0 {
            return self.duplicate(Kind::Vector, vector);
        }
        let result = self.temporary(Kind::Vector);
        self.emit(Opcode::ExtractHalf, Size::Quad, (result, vector, 1));
        result
    }

    /// The lane `at` of `vector`, whose lanes have type `ty`.
    pub(super) fn lane(&mut self, ty: Type, mut vector: Virtual, at: u32) -> Virtual {
        let offset = at * ty.size();
        if self.kind_of_vector(vector) == Kind::WideVector {
            vector = self.half(vector, offset / 16);
        }
        let (long, byte) = ((offset % 16 / 4) as u8, offset % 4);
        if long > 0 {
            vector = self.shuffle(vector, [long, (long + 1) % 4, 0, 0]);
        }
        if ty.is_float() {
            return self.duplicate(Kind::Float, vector);
        }
        let size = Size::of(ty).widened();
        let bits = self.compute(Kind::Integer, Opcode::MovFromVector, size, vector);
        if byte == 0 { bits } else { self.arithmetic(Opcode::Shr, size, bits, i64::from(8 * byte)) }
    }

    /// Converts `vector` from one to another of the vectors of `i32`, `f32` and `f64`.
    pub(super) fn convert_numbers(&mut self, from: Type, to: Type, vector: Virtual) -> Virtual {
        let (opcode, vector) = match (from.lane(), to.lane()) {
            (Type::I32, Type::F32) => (Opcode::IntsToSingles, vector),
            (Type::I32, _) => (Opcode::IntsToDoubles, vector),
            (Type::F32, Type::F64) => (Opcode::SinglesToDoubles, vector),
            (Type::F32, _) => return self.saturate_singles(from, vector),
            (_, Type::F32) => (Opcode::DoublesToSingles, vector),
            _ => {
                let (numbers, most) =
                    (self.without_nans(from, vector), self.everywhere(from, i32::MAX.into()));
                (Opcode::DoublesToInts, self.packed(Opcode::MinFloats, Size::Quad, numbers, most))
            }
        };
        if from.lane() != Type::F64 {
            return self.compute(Kind::of(to), opcode, Size::Long, vector);
        }
        let narrow = self.compute(Kind::Vector, opcode, Size::Long, vector);
        self.padded(to, narrow)
    }

    /// The instruction gives the least integer for all that it cannot convert. For what is too large,
    /// the greatest is right, and that is the complement of the least.
    fn saturate_singles(&mut self, from: Type, floats: Virtual) -> Virtual {
        let (numbers, limit) =
            (self.without_nans(from, floats), self.everywhere(from, -f64::from(i32::MIN)));
        let is_too_large = self.packed_with(Opcode::CmpFloats, limit, floats, AT_MOST);
        let integers = self.compute(Kind::of(from), Opcode::SinglesToInts, Size::Long, numbers);
        self.packed(Opcode::Pxor, Size::Long, integers, is_too_large)
    }

    /// `floats`, with zero for each NaN.
    fn without_nans(&mut self, ty: Type, floats: Virtual) -> Virtual {
        let is_number = self.duplicate(Kind::of(ty), floats);
        self.emit(Opcode::CmpFloats, Size::of(ty), (is_number, floats, ORDERED));
        self.packed(Opcode::Pand, Size::Long, is_number, floats)
    }

    fn everywhere(&mut self, ty: Type, number: f64) -> Virtual {
        let lanes = self.lanes_in_memory(ty, |_| Scalar::float(ty.lane(), number).word());
        self.load(ty, lanes)
    }
}
