//! The instructions of the Miden VM that compute a value or touch memory, and what each means.

use altitude_base::Type;

/// The order of the field whose elements the VM's stack and memory hold.
const MODULUS: u128 = (1 << 64) - (1 << 32) + 1;

/// The type of a field element that is not known to be 0 or 1.
pub(crate) const CELL: Type = Type::I32;

/// The VM faults if an operand of a `u32…` instruction is 2³² or more, and likewise if what should
/// be a bool is neither 0 nor 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opcode {
    FieldAdd,
    FieldMul,
    FieldDiv,
    /// 2 to the power of an operand below 64.
    PowerOfTwo,
    Equal,
    Not,
    And,
    Or,
    /// `(otherwise, then, condition)`.
    Choose,
    Add,
    Add3,
    Sub,
    Mul,
    /// `(c, a, b)` gives `a * b + c`.
    MulAdd,
    /// Gives the carry and the sum.
    WideAdd,
    /// Gives the carry and the sum.
    WideAdd3,
    /// Gives the difference and the borrow.
    WideSub,
    /// Gives the high and the low half.
    WideMul,
    /// `(c, a, b)` gives the high and the low half of `a * b + c`.
    WideMulAdd,
    Div,
    Rem,
    /// Gives the quotient and the remainder.
    DivRem,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    /// Whether bit 31 is set.
    TopBit,
    LeadingZeros,
    TrailingZeros,
    CountOnes,
    /// Gives back its two operands, and faults unless they are below 2³².
    CheckRange,
    /// The next element of the advice stack, which the host fills and nothing vouches for.
    Advice,
    Load,
    /// `(value, address)`.
    Store,
}

impl Opcode {
    /// The mnemonic, the number of operands, and the types of the results.
    pub(crate) fn shape(self) -> (&'static str, usize, &'static [Type]) {
        use Type::Bool;
        match self {
            Self::FieldAdd => ("add", 2, &[CELL]),
            Self::FieldMul => ("mul", 2, &[CELL]),
            Self::FieldDiv => ("div", 2, &[CELL]),
            Self::PowerOfTwo => ("pow2", 1, &[CELL]),
            Self::Equal => ("eq", 2, &[Bool]),
            Self::Not => ("not", 1, &[Bool]),
            Self::And => ("and", 2, &[Bool]),
            Self::Or => ("or", 2, &[Bool]),
            Self::Choose => ("cdrop", 3, &[CELL]),
            Self::Add => ("u32wrapping_add", 2, &[CELL]),
            Self::Add3 => ("u32wrapping_add3", 3, &[CELL]),
            Self::Sub => ("u32wrapping_sub", 2, &[CELL]),
            Self::Mul => ("u32wrapping_mul", 2, &[CELL]),
            Self::MulAdd => ("u32wrapping_madd", 3, &[CELL]),
            Self::WideAdd => ("u32widening_add", 2, &[CELL, CELL]),
            Self::WideAdd3 => ("u32widening_add3", 3, &[CELL, CELL]),
            Self::WideSub => ("u32overflowing_sub", 2, &[CELL, Bool]),
            Self::WideMul => ("u32widening_mul", 2, &[CELL, CELL]),
            Self::WideMulAdd => ("u32widening_madd", 3, &[CELL, CELL]),
            Self::Div => ("u32div", 2, &[CELL]),
            Self::Rem => ("u32mod", 2, &[CELL]),
            Self::DivRem => ("u32divmod", 2, &[CELL, CELL]),
            Self::BitAnd => ("u32and", 2, &[CELL]),
            Self::BitOr => ("u32or", 2, &[CELL]),
            Self::BitXor => ("u32xor", 2, &[CELL]),
            Self::Less => ("u32lt", 2, &[Bool]),
            Self::TopBit => ("u32shr.31", 1, &[Bool]),
            Self::LeadingZeros => ("u32clz", 1, &[CELL]),
            Self::TrailingZeros => ("u32ctz", 1, &[CELL]),
            Self::CountOnes => ("u32popcnt", 1, &[CELL]),
            Self::CheckRange => ("u32assert2", 2, &[CELL, CELL]),
            Self::Advice => ("adv_push", 0, &[CELL]),
            Self::Load => ("mem_load", 1, &[CELL]),
            Self::Store => ("mem_store", 2, &[]),
        }
    }

    pub(crate) fn is_commutative(self) -> bool {
        use Opcode::*;
        matches!(self, FieldAdd | FieldMul | Add | Mul | WideAdd | WideMul)
            || matches!(self, Equal | And | Or | BitAnd | BitOr | BitXor)
    }

    pub(crate) fn divides(self) -> bool {
        matches!(self, Self::Div | Self::Rem | Self::DivRem | Self::FieldDiv)
    }

    /// The instruction that gives just the low half of what this one gives.
    pub(crate) fn without_high_half(self) -> Option<Self> {
        match self {
            Self::WideAdd => Some(Self::Add),
            Self::WideAdd3 => Some(Self::Add3),
            Self::WideMul => Some(Self::Mul),
            Self::WideMulAdd => Some(Self::MulAdd),
            _ => None,
        }
    }

    /// Whether `number`, as the last operand, can be written after the mnemonic.
    pub(crate) fn takes_immediate(self, number: u64) -> bool {
        let has_form = matches!(
            (self, self.shape().1),
            (Self::Load, _) | (_, 2) if !matches!(self, Self::And | Self::Or | Self::CheckRange)
        );
        has_form && number <= u32::MAX.into() && !(self.divides() && number == 0)
    }

    /// The results for these operands, if they depend on nothing else and the VM would not fault.
    pub(crate) fn evaluate(self, operands: &[u64]) -> Option<Vec<u64>> {
        let field = |number: u128| vec![(number % MODULUS) as u64];
        let low = |number: u64| vec![number & u64::from(u32::MAX)];
        let halves = |number: u64| vec![number >> 32, number & u64::from(u32::MAX)];
        Some(match (self, operands) {
            (Self::FieldAdd, &[a, b]) => field(u128::from(a) + u128::from(b)),
            (Self::FieldMul, &[a, b]) => field(u128::from(a) * u128::from(b)),
            (Self::FieldDiv, &[a, b]) if a.checked_rem(b)? == 0 => vec![a / b],
            (Self::Equal, &[a, b]) => vec![(a == b).into()],
            _ if operands.iter().any(|&operand| operand > u32::MAX.into()) => return None,
            (Self::PowerOfTwo, &[a]) => vec![1u64.checked_shl(a as u32)?],
            (Self::Not, &[a]) => vec![a ^ 1],
            (Self::Add, &[a, b]) => low(a + b),
            (Self::Add3, &[a, b, c]) => low(a + b + c),
            (Self::Sub, &[a, b]) => low(a.wrapping_sub(b)),
            (Self::Mul, &[a, b]) => low(a * b),
            (Self::MulAdd, &[c, a, b]) => low(a * b + c),
            (Self::WideAdd, &[a, b]) => halves(a + b),
            (Self::WideAdd3, &[a, b, c]) => halves(a + b + c),
            (Self::WideSub, &[a, b]) => [low(a.wrapping_sub(b)), vec![(a < b).into()]].concat(),
            (Self::WideMul, &[a, b]) => halves(a * b),
            (Self::WideMulAdd, &[c, a, b]) => halves(a * b + c),
            (Self::Div, &[a, b]) => vec![a.checked_div(b)?],
            (Self::Rem, &[a, b]) => vec![a.checked_rem(b)?],
            (Self::DivRem, &[a, b]) => vec![a.checked_div(b)?, a % b],
            (Self::And | Self::BitAnd, &[a, b]) => vec![a & b],
            (Self::Or | Self::BitOr, &[a, b]) => vec![a | b],
            (Self::BitXor, &[a, b]) => vec![a ^ b],
            (Self::Less, &[a, b]) => vec![(a < b).into()],
            (Self::TopBit, &[a]) => vec![a >> 31],
            _ => return None,
        })
    }
}
