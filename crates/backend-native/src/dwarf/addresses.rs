//! Addresses, which gimli writes as numbered symbols, and the lists and expressions that hold them.

use std::ops::Range;

use altitude_base::{GlobalId, Symbol};
use altitude_ssa::debug::Piece;
use gimli::write::{self, Address, Expression, Location, LocationList, RangeList};

use super::trail::{FrameAddress, Position, Quantity};
use crate::code::Code;

/// What a relocation in debugging information refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// A mark in the function at this position among those compiled. In an object it is always mark 0.
    Code(usize, u32),
    /// A definition of the module.
    Symbol(Symbol),
    /// The offset of a thread-local in its module's block.
    ThreadLocal(GlobalId),
}

/// What the information is written for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Medium {
    /// An object, in which the offset of each mark is known.
    Object,
    /// The assembler, which alone knows them, and which makes the line table itself.
    Assembly,
}

/// One of the functions that have been compiled.
#[derive(Clone, Copy)]
pub(super) struct Function<'a> {
    pub(super) position: usize,
    pub(super) code: &'a Code,
}

impl Function<'_> {
    pub(super) fn whole(self) -> Range<Position> {
        Position::at(0)..Position::at(self.code.last_mark())
    }

    fn offset(self, Position { mark, is_inside }: Position) -> u64 {
        u64::from(self.code.offset_of_mark(mark)) + u64::from(is_inside)
    }
}

pub(super) struct Addresses {
    pub(super) medium: Medium,
    /// By the number of gimli's symbol.
    pub(super) targets: Vec<Target>,
}

impl Addresses {
    fn of(&mut self, target: Target, addend: i64) -> Address {
        if self.targets.last() != Some(&target) {
            self.targets.push(target);
        }
        Address::Symbol { symbol: self.targets.len() - 1, addend }
    }

    pub(super) fn in_code(&mut self, function: Function<'_>, at: Position) -> Address {
        match self.medium {
            Medium::Object => {
                self.of(Target::Code(function.position, 0), function.offset(at) as i64)
            }
            Medium::Assembly => {
                self.of(Target::Code(function.position, at.mark), at.is_inside.into())
            }
        }
    }

    /// Whether `range` has some code. The assembler may find that it has none, which does no harm.
    pub(super) fn has_code(&self, function: Function<'_>, range: &Range<Position>) -> bool {
        match self.medium {
            Medium::Object => function.offset(range.start) < function.offset(range.end),
            Medium::Assembly => range.start < range.end,
        }
    }

    /// In an object, the entries of a list count from the function's start, and so need no relocations.
    pub(super) fn ranges(
        &mut self,
        function: Function<'_>,
        ranges: &[Range<Position>],
    ) -> RangeList {
        let mut list = Vec::new();
        if self.medium == Medium::Object {
            list.push(write::Range::BaseAddress {
                address: self.in_code(function, Position::at(0)),
            });
        }
        for range in ranges {
            if self.has_code(function, range) {
                list.push(match self.medium {
                    Medium::Object => write::Range::OffsetPair {
                        begin: function.offset(range.start),
                        end: function.offset(range.end),
                    },
                    Medium::Assembly => self.range(function, range),
                });
            }
        }
        RangeList(list)
    }

    pub(super) fn range(
        &mut self,
        function: Function<'_>,
        range: &Range<Position>,
    ) -> write::Range {
        let (begin, end) = (self.in_code(function, range.start), self.in_code(function, range.end));
        write::Range::StartEnd { begin, end }
    }

    /// As [`ranges`](Self::ranges), with a location for each.
    pub(super) fn locations(
        &mut self,
        function: Function<'_>,
        entries: Vec<(Range<Position>, Expression)>,
    ) -> LocationList {
        let mut list = Vec::new();
        if self.medium == Medium::Object {
            list.push(Location::BaseAddress { address: self.in_code(function, Position::at(0)) });
        }
        for (Range { start, end }, data) in entries {
            if self.has_code(function, &(start..end)) {
                list.push(match self.medium {
                    Medium::Object => {
                        let (begin, end) = (function.offset(start), function.offset(end));
                        Location::OffsetPair { begin, end, data }
                    }
                    Medium::Assembly => {
                        let (begin, end) =
                            (self.in_code(function, start), self.in_code(function, end));
                        Location::StartEnd { begin, end, data }
                    }
                });
            }
        }
        LocationList(list)
    }

    /// The location of a variable that is reached from `quantity` through so many `pointers`.
    pub(super) fn expression(&mut self, quantity: Quantity, pointers: usize) -> Expression {
        let mut expression = Expression::new();
        self.append(&mut expression, quantity, pointers);
        expression
    }

    /// The location of an aggregate, of which the `pieces` are known, in increasing order. A piece
    /// without a location is optimized out.
    pub(super) fn composite(&mut self, pieces: &[(Piece, Quantity)]) -> Expression {
        let (mut expression, mut done) = (Expression::new(), 0);
        for &(Piece { offset, size, .. }, quantity) in pieces {
            if done < offset {
                expression.op_piece((offset - done).into());
            }
            self.append(&mut expression, quantity, 0);
            expression.op_piece(size.into());
            done = offset + size;
        }
        if let Some((Piece { whole, .. }, _)) = pieces.last().filter(|(last, _)| done < last.whole)
        {
            expression.op_piece((whole - done).into());
        }
        expression
    }

    fn append(&mut self, expression: &mut Expression, quantity: Quantity, pointers: usize) {
        let push = |expression: &mut Expression, FrameAddress(base, offset)| match base {
            Some(register) => expression.op_breg(register, offset),
            None => expression.op_fbreg(offset),
        };
        let pointers = match quantity {
            Quantity::Register(register, 0) if pointers == 0 => return expression.op_reg(register),
            Quantity::Register(register, addend) => {
                expression.op_breg(register, addend);
                pointers
            }
            Quantity::Spilled(address, 0) => {
                push(expression, address);
                pointers + 1
            }
            Quantity::Spilled(address, addend) => {
                push(expression, address);
                expression.op_deref();
                expression.op_consts(addend);
                expression.op(gimli::DW_OP_plus);
                pointers
            }
            Quantity::Frame(address) => {
                push(expression, address);
                pointers
            }
            Quantity::Symbol(symbol, addend) => {
                expression.op_addr(self.of(Target::Symbol(symbol), addend));
                pointers
            }
            Quantity::Constant(bits) => {
                expression.op_constu(bits);
                pointers
            }
        };
        // What is left on the stack is taken for the variable's address, unless it is called a value.
        match pointers {
            0 => expression.op(gimli::DW_OP_stack_value),
            _ => (1..pointers).for_each(|_| expression.op_deref()),
        }
    }

    /// The location of a thread-local. Debuggers do not relocate the operand of a `DW_OP_addr` that
    /// stands before this operator.
    pub(super) fn thread_local(&mut self, id: GlobalId) -> Expression {
        let mut expression = Expression::new();
        expression.op_addr(self.of(Target::ThreadLocal(id), 0));
        expression.op(gimli::DW_OP_GNU_push_tls_address);
        expression
    }
}
