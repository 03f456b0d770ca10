//! Bril's types, and the scalars that hold them.

use std::fmt;

use altitude_base::{self as base, Diagnostic, Format, Scalar, Span};

use crate::syntax::{Literal, TypeName};

/// A primitive inside `depth` levels of `ptr<…>`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Type {
    primitive: Primitive,
    depth: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Primitive {
    Int,
    Bool,
    Float,
    Char,
}

impl Primitive {
    const ALL: [Self; 4] = [Self::Int, Self::Bool, Self::Float, Self::Char];

    fn name(self) -> &'static str {
        match self {
            Self::Int => "int",
            Self::Bool => "bool",
            Self::Float => "float",
            Self::Char => "char",
        }
    }
}

impl Type {
    pub(crate) const INT: Self = Self { primitive: Primitive::Int, depth: 0 };
    pub(crate) const BOOL: Self = Self { primitive: Primitive::Bool, depth: 0 };
    pub(crate) const FLOAT: Self = Self { primitive: Primitive::Float, depth: 0 };
    pub(crate) const CHAR: Self = Self { primitive: Primitive::Char, depth: 0 };

    pub(crate) fn resolve(name: &TypeName, span: Span) -> Result<Self, Diagnostic> {
        let base = name.base.as_str();
        match Primitive::ALL.into_iter().find(|primitive| primitive.name() == base) {
            Some(primitive) => Ok(Self { primitive, depth: name.depth }),
            None if base == "any" => Err(Diagnostic::unsupported(span, "the dynamic type `any`")),
            None => Err(Diagnostic::error(span, format!("there is no type `{base}`"))
                .suggesting(base, Primitive::ALL.map(Primitive::name))),
        }
    }

    pub(crate) fn name(self) -> TypeName {
        TypeName { base: self.primitive.name().to_owned(), depth: self.depth }
    }

    /// The type that `literal` has when none is written.
    pub(crate) fn of(literal: Literal) -> Self {
        match literal {
            Literal::Int(_) => Self::INT,
            Literal::Bool(_) => Self::BOOL,
            Literal::Float(_) => Self::FLOAT,
            Literal::Char(_) => Self::CHAR,
        }
    }

    /// `literal` as a value of this type. JSON does not tell `1` from `1.0`, so either may stand
    /// for the other wherever a float is exact.
    pub(crate) fn value(self, literal: Literal) -> Option<Scalar> {
        const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        Some(match (self, literal) {
            (Self::INT, Literal::Int(value)) => value.into(),
            (Self::INT, Literal::Float(value)) if value.fract() == 0.0 && value.abs() < EXACT => {
                (value as i64).into()
            }
            (Self::FLOAT, Literal::Int(value)) => (value as f64).into(),
            (Self::FLOAT, Literal::Float(value)) => value.into(),
            (Self::BOOL, Literal::Bool(value)) => value.into(),
            (Self::CHAR, Literal::Char(value)) => (value as i32).into(),
            _ => return None,
        })
    }

    pub(crate) fn pointer(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    pub(crate) fn pointee(self) -> Option<Self> {
        Some(Self { depth: self.depth.checked_sub(1)?, ..self })
    }

    pub(crate) fn scalar(self) -> base::Type {
        match self.primitive {
            _ if self.depth > 0 => base::Type::Ptr,
            Primitive::Int => base::Type::I64,
            Primitive::Bool => base::Type::Bool,
            Primitive::Float => base::Type::F64,
            Primitive::Char => base::Type::I32,
        }
    }

    /// How values are printed and read from the command line. Pointers are neither.
    pub(crate) fn format(self) -> Option<Format> {
        (self.depth == 0).then_some(match self.primitive {
            Primitive::Int => Format::Decimal,
            Primitive::Bool => Format::Bool,
            Primitive::Float => Format::Precise,
            Primitive::Char => Format::Char,
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().fmt(f)
    }
}
