#![doc = include_str!("../README.md")]

pub use altitude_base as base;

use altitude_base::{Aggregate, Passing, Signature, Type};

/// How many arguments go in integer registers.
pub const INTEGER_REGISTERS: usize = 6;
/// How many arguments go in vector registers.
pub const FLOAT_REGISTERS: usize = 8;

/// An eightbyte of an aggregate, in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    offset: u32,
    size: u32,
    ty: Type,
}

/// Where one parameter of a [`Signature`] travels.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// A scalar, in the next register of its kind.
    Register,
    /// An aggregate, with each piece in the next register of its kind. An empty one has none.
    Pieces(Vec<Piece>),
    /// A scalar or a whole aggregate, this many bytes into the arguments on the stack.
    Stack(u64),
    /// The pointer to an aggregate result is not passed: these pieces are returned instead.
    ResultPieces(Vec<Piece>),
    /// The pointer to an aggregate result goes in the first integer register, and is returned.
    ResultPointer,
}

/// Where all the parameters of a [`Signature`] travel.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Convention {
    places: Vec<Place>,
    integer_registers: usize,
    float_registers: usize,
    stack_bytes: u64,
}

/// The pieces of `aggregate`, unless it is of the class that always goes in memory.
pub fn classify(aggregate: &Aggregate) -> Option<Vec<Piece>> {
    let (size, fields) = (aggregate.size(), aggregate.fields());
    if size > 16 || fields.iter().any(|&(offset, ty)| !offset.is_multiple_of(ty.size().into())) {
        return None;
    }
    // An eightbyte of nothing but padding takes no register.
    let piece = |offset: u64| {
        let mut types = fields.iter().filter(|&&(at, _)| at / 8 == offset / 8).peekable();
        types.peek()?;
        let ty = if types.all(|(_, ty)| ty.is_float()) { Type::F64 } else { Type::I64 };
        Some(Piece { offset: offset as u32, size: (size - offset).min(8) as u32, ty })
    };
    Some((0..size).step_by(8).filter_map(piece).collect())
}

impl Convention {
    /// The convention of a function or a call with `signature`.
    pub fn of(signature: &Signature) -> Self {
        let mut convention = Self::default();
        for param in signature.params() {
            let place = match param.passing() {
                Passing::Result(aggregate) => classify(aggregate).map_or_else(
                    || {
                        convention.integer_registers += 1;
                        Place::ResultPointer
                    },
                    Place::ResultPieces,
                ),
                Passing::ByValue(aggregate) => match classify(aggregate) {
                    Some(pieces) if convention.take(pieces.iter().map(|piece| piece.ty)) => {
                        Place::Pieces(pieces)
                    }
                    _ => convention.push(aggregate.size(), aggregate.align()),
                },
                _ if convention.take([param.ty()].into_iter()) => Place::Register,
                _ => convention.push(8, 8),
            };
            convention.places.push(place);
        }
        convention
    }

    /// Takes a register for each of `types`, if there is one for every one of them.
    fn take(&mut self, types: impl Iterator<Item = Type> + Clone) -> bool {
        let floats = self.float_registers + types.clone().filter(|ty| ty.is_float()).count();
        let integers = self.integer_registers + types.filter(|ty| !ty.is_float()).count();
        let fits = integers <= INTEGER_REGISTERS && floats <= FLOAT_REGISTERS;
        if fits {
            (self.integer_registers, self.float_registers) = (integers, floats);
        }
        fits
    }

    fn push(&mut self, size: u64, align: u32) -> Place {
        let offset = self.stack_bytes.next_multiple_of(align.max(8).into());
        self.stack_bytes = offset.saturating_add(size.next_multiple_of(8));
        Place::Stack(offset)
    }

    /// The place of each parameter.
    pub fn places(&self) -> &[Place] {
        &self.places
    }

    /// How many integer registers the parameters take.
    pub fn integer_registers(&self) -> usize {
        self.integer_registers
    }

    /// How many vector registers the parameters take.
    pub fn float_registers(&self) -> usize {
        self.float_registers
    }

    /// How many bytes of stack the parameters take.
    pub fn stack_bytes(&self) -> u64 {
        self.stack_bytes
    }
}

impl Piece {
    /// Where in the aggregate it starts: 0 or 8.
    pub fn offset(self) -> u32 {
        self.offset
    }

    /// How many of its bytes belong to the aggregate. The rest must not be read or written there.
    pub fn size(self) -> u32 {
        self.size
    }

    /// `i64` for an integer register, and `f64` for a vector register.
    pub fn ty(self) -> Type {
        self.ty
    }
}

#[cfg(test)]
mod tests {
    use altitude_base::Param;

    use super::*;

    fn by_value(size: u64, align: u32, fields: &[(u64, Type)]) -> Param {
        Param::new(Type::Ptr, Passing::ByValue(Aggregate::new(size, align, fields.into()).into()))
    }

    fn places(params: impl IntoIterator<Item = Param>) -> Vec<Place> {
        Convention::of(&Signature::new(params, None)).places
    }

    #[test]
    fn an_aggregate_that_does_not_fit_whole_leaves_its_registers_to_later_arguments() {
        let pair = by_value(16, 16, &[(0, Type::I64), (8, Type::I64)]);
        let word = || Param::from(Type::I64);
        let found =
            places([word(), word(), word(), word(), word(), pair.clone(), word(), word(), pair]);
        assert_eq!(
            found[5..],
            [Place::Stack(0), Place::Register, Place::Stack(16), Place::Stack(32)]
        );
    }

    #[test]
    fn large_and_misaligned_aggregates_go_in_memory() {
        let found =
            places([by_value(17, 1, &[]), by_value(5, 1, &[(0, Type::I8), (1, Type::I32)])]);
        assert_eq!(found, [Place::Stack(0), Place::Stack(24)]);
    }

    #[test]
    fn an_integer_outranks_a_float_and_padding_takes_nothing() {
        let union = by_value(16, 16, &[(0, Type::I32), (0, Type::F64)]);
        let floats = by_value(12, 4, &[(0, Type::F32), (4, Type::F32), (8, Type::F32)]);
        let piece = |offset, size, ty| Piece { offset, size, ty };
        let expected =
            [vec![piece(0, 8, Type::I64)], vec![piece(0, 8, Type::F64), piece(8, 4, Type::F64)]];
        assert_eq!(places([union, floats]), expected.map(Place::Pieces));
    }
}
