//! The operators of every altitude, and the types each accepts. [`eval`](crate::eval) gives
//! their meaning.

use crate::Type;

/// An operator with one operand, whose type the result has too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UnOp {
    /// Negation. Integers wrap; floats flip their sign bit.
    Neg,
    /// The complement of an integer's bits, or of a bool.
    Not,
    /// How many zero bits stand above an integer's highest one: for zero, its width.
    LeadingZeros,
    /// How many zero bits stand below an integer's lowest one: for zero, its width.
    TrailingZeros,
    /// How many bits of an integer are one.
    CountOnes,
    /// An integer with its bytes in the opposite order.
    SwapBytes,
    /// A float with its sign bit cleared, even if it is a NaN.
    Absolute,
    /// The square root of a float, correctly rounded. That of a negative number is a NaN.
    SquareRoot,
    /// The greatest whole number that is not above a float. This and the next two keep the sign
    /// bit, and leave infinities and NaNs what they are.
    Floor,
    /// The least whole number that is not below a float.
    Ceiling,
    /// A float without its fraction.
    Truncate,
    /// A vector with its lanes in the opposite order.
    Reverse,
}

impl UnOp {
    /// Every unary operator.
    pub const ALL: &[Self] = {
        use UnOp::*;
        &[
            Neg,
            Not,
            LeadingZeros,
            TrailingZeros,
            CountOnes,
            SwapBytes,
            Absolute,
            SquareRoot,
            Floor,
            Ceiling,
            Truncate,
            Reverse,
        ]
    };

    /// Whether the operand may have type `ty`.
    pub fn accepts(self, ty: Type) -> bool {
        match self {
            Self::Neg => ty.lane().is_integer() || ty.lane().is_float(),
            Self::Not => ty.lane().is_integer() || ty == Type::Bool,
            Self::Absolute | Self::SquareRoot => ty.lane().is_float(),
            Self::Floor | Self::Ceiling | Self::Truncate => ty.is_float(),
            Self::Reverse => ty.is_vector(),
            _ => ty.is_integer(),
        }
    }

    /// Whether it is written as a function, `count_ones(a)`, for want of a sign.
    pub fn is_named(self) -> bool {
        !matches!(self, Self::Neg | Self::Not)
    }

    /// How it is written before an operand of type `ty`.
    pub fn symbol(self, ty: Type) -> &'static str {
        match self {
            Self::Neg => "-",
            Self::Not if ty == Type::Bool => "!",
            Self::Not => "~",
            Self::LeadingZeros => "leading_zeros",
            Self::TrailingZeros => "trailing_zeros",
            Self::CountOnes => "count_ones",
            Self::SwapBytes => "swap_bytes",
            Self::Absolute => "float_abs",
            Self::SquareRoot => "float_sqrt",
            Self::Floor => "float_floor",
            Self::Ceiling => "float_ceil",
            Self::Truncate => "float_trunc",
            Self::Reverse => "reverse_lanes",
        }
    }
}

/// An operator with two operands of one type, which the result has too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BinOp {
    /// The sum.
    Add,
    /// The difference.
    Sub,
    /// The product.
    Mul,
    /// The quotient of floats, or of signed integers rounded towards zero.
    Div,
    /// The quotient of unsigned integers.
    DivUnsigned,
    /// The remainder of signed integers, with the sign of the dividend.
    Rem,
    /// The remainder of unsigned integers.
    RemUnsigned,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// Shift left. Every shift takes its count modulo the width of the type.
    Shl,
    /// Shift right, keeping the sign.
    Shr,
    /// Shift right, bringing in zeros.
    ShrUnsigned,
    /// The lanes of the low halves of two vectors in turn: `a0 b0 a1 b1`, if they have four.
    InterleaveLow,
    /// The lanes of their high halves in turn: `a2 b2 a3 b3`.
    InterleaveHigh,
    /// The even lanes of the one and then of the other: `a0 a2 b0 b2`.
    EvenLanes,
    /// Their odd lanes: `a1 a3 b1 b3`.
    OddLanes,
    /// Their low halves: `a0 a1 b0 b1`.
    LowHalves,
    /// Their high halves: `a2 a3 b2 b3`.
    HighHalves,
    /// The last lane of the one, and then all but the last of the other: `a3 b0 b1 b2`.
    Splice,
    /// The upper half of the exact product of signed integers.
    MulHigh,
    /// The upper half of the exact product of unsigned integers.
    MulHighUnsigned,
    /// 1 if the exact sum of signed integers does not fit in their type, and else 0. Beside the sum
    /// itself, it is the flag of the same machine instruction.
    AddOverflows,
    /// The same for unsigned integers: the carry.
    AddOverflowsUnsigned,
    /// The same for the difference of signed integers.
    SubOverflows,
    /// The same for the difference of unsigned integers: the borrow.
    SubOverflowsUnsigned,
    /// The same for the product of signed integers.
    MulOverflows,
    /// The same for the product of unsigned integers.
    MulOverflowsUnsigned,
}

impl BinOp {
    /// The binary operators of ordinary arithmetic, which have a sign.
    pub const ALL: &[Self] = {
        use BinOp::*;
        &[Add, Sub, Mul, Div, DivUnsigned, Rem, RemUnsigned, And, Or, Xor, Shl, Shr, ShrUnsigned]
    };

    /// Those that tell of what wrapping loses: high halves and overflow flags.
    pub const EXCESSES: &[Self] = {
        use BinOp::*;
        &[
            MulHigh,
            MulHighUnsigned,
            AddOverflows,
            AddOverflowsUnsigned,
            SubOverflows,
            SubOverflowsUnsigned,
            MulOverflows,
            MulOverflowsUnsigned,
        ]
    };

    /// Those that only rearrange the lanes of two vectors.
    pub const SHUFFLES: &[Self] = {
        use BinOp::*;
        &[InterleaveLow, InterleaveHigh, EvenLanes, OddLanes, LowHalves, HighHalves, Splice]
    };

    /// Whether it is one of the [`SHUFFLES`](Self::SHUFFLES).
    pub fn shuffles(self) -> bool {
        Self::SHUFFLES.contains(&self)
    }

    /// The operator that says whether this one overflows, if it is a sum, a difference or a product.
    pub fn overflow_flag(self, is_signed: bool) -> Option<Self> {
        let is_wanted =
            |flag: &Self| flag.flagged() == Some(self) && flag.is_unsigned() != is_signed;
        Self::EXCESSES.iter().copied().find(is_wanted)
    }

    /// The operator that this one is the overflow flag of, if it is one.
    pub fn flagged(self) -> Option<Self> {
        match self {
            Self::AddOverflows | Self::AddOverflowsUnsigned => Some(Self::Add),
            Self::SubOverflows | Self::SubOverflowsUnsigned => Some(Self::Sub),
            Self::MulOverflows | Self::MulOverflowsUnsigned => Some(Self::Mul),
            _ => None,
        }
    }

    /// Whether the operands may have type `ty` in `mode`. Vectors are always in [`Mode::Plain`],
    /// and those of integers are not divided.
    pub fn accepts(self, mode: Mode, ty: Type) -> bool {
        use BinOp::*;
        match (mode, self) {
            _ if self.shuffles() => mode == Mode::Plain && ty.is_vector(),
            _ if Self::EXCESSES.contains(&self) => mode == Mode::Plain && ty.is_integer(),
            (Mode::Plain, _) if ty.is_vector() => {
                self.accepts(mode, ty.lane()) && (ty.lane().is_float() || !self.divides())
            }
            (Mode::Plain, Add | Sub | Mul | Div) => ty.is_integer() || ty.is_float(),
            (Mode::Plain, And | Or | Xor) => ty.is_integer() || ty == Type::Bool,
            (Mode::Plain, _) => ty.is_integer(),
            (Mode::NoOverflow, _) => matches!(self, Add | Sub | Mul | Div | Rem) && ty.is_integer(),
            (Mode::Checked, _) => self.divides() && ty.is_integer(),
        }
    }

    /// Whether the right operand is a divisor.
    pub fn divides(self) -> bool {
        matches!(self, Self::Div | Self::DivUnsigned | Self::Rem | Self::RemUnsigned)
    }

    /// Whether the right operand is a count of bits.
    pub fn shifts(self) -> bool {
        matches!(self, Self::Shl | Self::Shr | Self::ShrUnsigned)
    }

    /// Whether the operands can change places. On integers, each of these is associative too.
    pub fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor)
    }

    /// Whether this is the unsigned one of two operators with the same symbol.
    pub fn is_unsigned(self) -> bool {
        use BinOp::*;
        matches!(self, DivUnsigned | RemUnsigned | ShrUnsigned | MulHighUnsigned)
            || matches!(self, AddOverflowsUnsigned | SubOverflowsUnsigned | MulOverflowsUnsigned)
    }

    /// How it is written between its operands.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Sub => "-",
            Self::Mul => "*",
            Self::Div | Self::DivUnsigned => "/",
            Self::Rem | Self::RemUnsigned => "%",
            Self::And => "&",
            Self::Or => "|",
            Self::Xor => "^",
            Self::Shl => "<<",
            Self::Shr | Self::ShrUnsigned => ">>",
            Self::InterleaveLow => "interleave_low",
            Self::InterleaveHigh => "interleave_high",
            Self::EvenLanes => "even_lanes",
            Self::OddLanes => "odd_lanes",
            Self::LowHalves => "low_halves",
            Self::HighHalves => "high_halves",
            Self::Splice => "splice",
            Self::MulHigh | Self::MulHighUnsigned => "mul_high",
            Self::AddOverflows | Self::AddOverflowsUnsigned => "add_overflows",
            Self::SubOverflows | Self::SubOverflowsUnsigned => "sub_overflows",
            Self::MulOverflows | Self::MulOverflowsUnsigned => "mul_overflows",
        }
    }
}

/// What integer arithmetic does at the edge of its domain.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// Overflow wraps, `MIN / -1` included. Division by zero is undefined.
    #[default]
    Plain,
    /// The program promises that the signed result fits, as C does. Passes may rely on that, and
    /// must go back to `Plain` when they make the operation run where it did not.
    NoOverflow,
    /// As `Plain`, but division by zero traps on every target. A sum that traps on overflow is no
    /// single operation, but a branch on its [flag](BinOp::overflow_flag), as each builder's `checked` makes it.
    Checked,
}

/// A test on two operands of one type. With a NaN, only `Ne` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    /// Equal.
    Eq,
    /// Not equal.
    Ne,
    /// Less, for floats and signed integers.
    Lt,
    /// Less or equal, for floats and signed integers.
    Le,
    /// Greater, for floats and signed integers.
    Gt,
    /// Greater or equal, for floats and signed integers.
    Ge,
    /// Less, for pointers and unsigned integers.
    LtUnsigned,
    /// Less or equal, for pointers and unsigned integers.
    LeUnsigned,
    /// Greater, for pointers and unsigned integers.
    GtUnsigned,
    /// Greater or equal, for pointers and unsigned integers.
    GeUnsigned,
}

impl Comparison {
    /// Every comparison.
    pub const ALL: &[Self] = {
        use Comparison::*;
        &[Eq, Ne, Lt, Le, Gt, Ge, LtUnsigned, LeUnsigned, GtUnsigned, GeUnsigned]
    };

    /// Whether the operands may have type `ty`.
    pub fn accepts(self, ty: Type) -> bool {
        match self {
            Self::Eq | Self::Ne => true,
            _ if self.is_unsigned() => ty.lane().is_integer() || ty == Type::Ptr,
            _ => ty.lane().is_integer() || ty.lane().is_float(),
        }
    }

    /// Whether it orders its operands as unsigned numbers.
    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::LtUnsigned | Self::LeUnsigned | Self::GtUnsigned | Self::GeUnsigned)
    }

    /// The same test on unsigned numbers.
    pub fn unsigned(self) -> Self {
        match self {
            Self::Lt => Self::LtUnsigned,
            Self::Le => Self::LeUnsigned,
            Self::Gt => Self::GtUnsigned,
            Self::Ge => Self::GeUnsigned,
            _ => self,
        }
    }

    /// The test that holds exactly when this one fails, unless an operand is a NaN.
    pub fn negated(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Le => Self::Gt,
            Self::Gt => Self::Le,
            Self::Ge => Self::Lt,
            Self::LtUnsigned => Self::GeUnsigned,
            Self::LeUnsigned => Self::GtUnsigned,
            Self::GtUnsigned => Self::LeUnsigned,
            Self::GeUnsigned => Self::LtUnsigned,
        }
    }

    /// The same test with its operands in each other's place.
    pub fn swapped(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Lt => Self::Gt,
            Self::Le => Self::Ge,
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
            Self::LtUnsigned => Self::GtUnsigned,
            Self::LeUnsigned => Self::GeUnsigned,
            Self::GtUnsigned => Self::LtUnsigned,
            Self::GeUnsigned => Self::LeUnsigned,
        }
    }

    /// How it is written between its operands.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Eq => "==",
            Self::Ne => "!=",
            Self::Lt | Self::LtUnsigned => "<",
            Self::Le | Self::LeUnsigned => "<=",
            Self::Gt | Self::GtUnsigned => ">",
            Self::Ge | Self::GeUnsigned => ">=",
        }
    }
}

/// How a value becomes one of another type. Nothing converts to `bool`: compare with zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Conversion {
    /// Keeps the number, reading integers as signed. A narrower integer keeps the low bits. A
    /// float becomes an integer by rounding towards zero and saturating, and a NaN becomes 0.
    ///
    /// Vectors of one size convert among `i32`, `f32` and `f64`, and from `i64` to `f64`. If one has
    /// more lanes, only its low half takes part, and the high half of a result is zeros.
    Signed,
    /// As `Signed`, reading integers as unsigned, and `true` as 1.
    Unsigned,
    /// Keeps the bits, between types of one size. The only way to and from a pointer.
    Bits,
    /// Makes a vector with the scalar in every lane.
    Splat,
    /// Makes a vector with the integer in its first lane, and one more in each next lane.
    Ramp,
    /// Takes the lane with this number from a vector.
    Lane(u8),
    /// Gathers the sign bits of a vector of integers in an `i32`, with that of lane 0 lowest.
    Signs,
    /// Makes a vector with the scalar in its first lane, and zeros in the others.
    First,
}

impl Conversion {
    /// Whether it can take a value of type `from` to type `to`.
    pub fn accepts(self, from: Type, to: Type) -> bool {
        let number = |ty: Type| ty.is_integer() || ty.is_float();
        let is_lane_of = |lane: Type, vector: Type| vector.is_vector() && vector.lane() == lane;
        match self {
            Self::Signed if from.is_vector() => {
                use Type::{F32, F64, I32, I64};
                let lanes = (from.lane(), to.lane());
                let converts = matches!(lanes, (I32 | F32 | F64, I32 | F32 | F64) | (I64, F64));
                converts && from != to && from.size() == to.size()
            }
            Self::Signed => number(from) && number(to),
            Self::Unsigned => (number(from) || from == Type::Bool) && number(to),
            Self::Bits => from.size() == to.size() && (from == Type::Bool) == (to == Type::Bool),
            Self::Splat | Self::First => is_lane_of(from, to),
            Self::Ramp => is_lane_of(from, to) && from.is_integer(),
            Self::Lane(at) => is_lane_of(to, from) && u32::from(at) < from.lanes(),
            Self::Signs => from.is_vector() && from.lane().is_integer() && to == Type::I32,
        }
    }
}

/// What a load or store promises besides its value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access {
    /// Nothing: it may be moved, merged or removed.
    #[default]
    Plain,
    /// It happens exactly as often as written, in order with the other volatile accesses.
    Volatile,
    /// It is indivisible and sequentially consistent: no access moves across it.
    Atomic,
}

impl Access {
    /// Whether a value of type `ty` can be loaded and stored this way.
    pub fn accepts(self, ty: Type) -> bool {
        self == Self::Plain || !ty.is_vector()
    }
}
