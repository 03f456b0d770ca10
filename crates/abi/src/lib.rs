#![doc = include_str!("../README.md")]

pub use altitude_base as base;

use altitude_base::{Aggregate, Passing, Signature, Type};

/// How many arguments go in integer registers.
pub const INTEGER_REGISTERS: usize = 6;
/// How many arguments go in vector registers.
pub const FLOAT_REGISTERS: usize = 8;

/// An eightbyte of an aggregate in a register, or two in a vector register.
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
    /// The pointer to an aggregate result is not passed: it consists of this many extended floats,
    /// which are returned on the x87's stack with the first on top.
    ResultExtended(u32),
}

/// Where all the parameters of a [`Signature`] travel.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Convention {
    places: Vec<Place>,
    integer_registers: usize,
    float_registers: usize,
    stack_bytes: u64,
}

/// The class of an eightbyte. Where fields of two classes share one, the later class wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Padding,
    /// The upper half of a vector.
    SseUp,
    Sse,
    X87,
    Integer,
}

/// The pieces of `aggregate`, unless it is of a class that goes in memory when it is an argument.
pub fn classify(aggregate: &Aggregate) -> Option<Vec<Piece>> {
    let (size, fields) = (aggregate.size(), aggregate.fields());
    if size > 16 || fields.iter().any(|&(offset, ty)| !offset.is_multiple_of(ty.size().into())) {
        return None;
    }
    let mut classes =
        [if aggregate.extended().is_empty() { Class::Padding } else { Class::X87 }; 2];
    for &(offset, ty) in fields.iter().filter(|&&(offset, _)| offset < size) {
        let class = &mut classes[offset as usize / 8];
        *class = (*class).max(if is_sse(ty) { Class::Sse } else { Class::Integer });
        if ty.is_vector() {
            classes[1] = classes[1].max(Class::SseUp);
        }
    }
    if classes.contains(&Class::X87) {
        return None;
    } else if classes == [Class::Sse, Class::SseUp] {
        return Some(vec![Piece { offset: 0, size: 16, ty: Type::I64x2 }]);
    }
    // An eightbyte of nothing but padding takes no register.
    let filled = (0..size).step_by(8).zip(classes).filter(|&(_, class)| class != Class::Padding);
    let piece = |(offset, class): (u64, Class)| {
        let ty = if class == Class::Integer { Type::I64 } else { Type::F64 };
        Piece { offset: offset as u32, size: (size - offset).min(8) as u32, ty }
    };
    Some(filled.map(piece).collect())
}

/// Whether a value of type `ty` travels in a vector register.
pub fn is_sse(ty: Type) -> bool {
    ty.is_float() || ty.is_vector()
}

/// Whether `aggregate` is an extended float and nothing else, or a complex number of two.
fn is_returned_by_x87(aggregate: &Aggregate) -> bool {
    let is_single = aggregate.size() == 16 && aggregate.extended() == [0];
    aggregate.fields().is_empty() && (is_single || aggregate.is_complex())
}

impl Convention {
    /// The convention of a function or a call with `signature`.
    pub fn of(signature: &Signature) -> Self {
        let mut convention = Self::default();
        for param in signature.params() {
            let place = match param.passing() {
                Passing::Result(aggregate) if is_returned_by_x87(aggregate) => {
                    Place::ResultExtended(if aggregate.is_complex() { 2 } else { 1 })
                }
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
        let floats = self.float_registers + types.clone().filter(|&ty| is_sse(ty)).count();
        let integers = self.integer_registers + types.filter(|&ty| !is_sse(ty)).count();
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

    /// `i64` for an integer register, `f64` for the low half of a vector register, and `i64x2` for all of one.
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
