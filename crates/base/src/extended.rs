//! Operations on the 80-bit floats of the x87.

use crate::Type;

/// An operation on *extended* floats, which have 64 bits of significand and take up 16 bytes.
///
/// No register holds one. An operand is a pointer to it, and so is the first operand of an
/// operation that gives one, which writes 10 bytes there once it has read the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Extended {
    /// `(to, a, b)`
    Add,
    /// `(to, a, b)`
    Sub,
    /// `(to, a, b)`
    Mul,
    /// `(to, a, b)`
    Div,
    /// `(a, b) -> bool`
    Equal,
    /// `(a, b) -> bool`
    Less,
    /// `(a, b) -> bool`
    LessOrEqual,
    /// `(to, value: i64)`, read as signed.
    FromInteger,
    /// `(to, value: f64)`
    FromDouble,
    /// `(a) -> i64`, rounded towards zero. What is out of range gives the least `i64`.
    ToInteger,
    /// `(a) -> f32`
    ToSingle,
    /// `(a) -> f64`
    ToDouble,
}

impl Extended {
    /// The types of its operands.
    pub fn operand_types(self) -> &'static [Type] {
        self.description().1
    }

    /// The name in IR text, the types of the operands, and that of the result.
    pub(crate) fn description(self) -> (&'static str, &'static [Type], Option<Type>) {
        use Type::{Bool, F32, F64, I64, Ptr};
        match self {
            Self::Add => ("f80_add", &[Ptr, Ptr, Ptr], None),
            Self::Sub => ("f80_sub", &[Ptr, Ptr, Ptr], None),
            Self::Mul => ("f80_mul", &[Ptr, Ptr, Ptr], None),
            Self::Div => ("f80_div", &[Ptr, Ptr, Ptr], None),
            Self::Equal => ("f80_eq", &[Ptr, Ptr], Some(Bool)),
            Self::Less => ("f80_lt", &[Ptr, Ptr], Some(Bool)),
            Self::LessOrEqual => ("f80_le", &[Ptr, Ptr], Some(Bool)),
            Self::FromInteger => ("f80_from_i64", &[Ptr, I64], None),
            Self::FromDouble => ("f80_from_f64", &[Ptr, F64], None),
            Self::ToInteger => ("f80_to_i64", &[Ptr], Some(I64)),
            Self::ToSingle => ("f80_to_f32", &[Ptr], Some(F32)),
            Self::ToDouble => ("f80_to_f64", &[Ptr], Some(F64)),
        }
    }
}
