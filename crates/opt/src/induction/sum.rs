//! Sums of values with constant coefficients: the symbolic side of a recurrence.

use altitude_base::{BinOp, Conversion, Mode, Scalar, Span, Type};
use altitude_ssa::{Address, Block, Function, Op, Value};

use crate::{Context, simplify};

/// How many additions and extensions are followed back from a value.
const LONGEST_CHAIN: usize = 4;

/// A value, or the product of two.
type Monomial = (Value, Option<Value>);

/// `Σ coefficient * monomial + constant`, modulo 2^64. A narrow integer counts as extended by its
/// sign, and a pointer as its address. The terms are sorted, so that `==` finds equal sums.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sum {
    terms: Vec<(Monomial, i64)>,
    constant: i64,
}

impl From<i64> for Sum {
    fn from(constant: i64) -> Self {
        Self { terms: Vec::new(), constant }
    }
}

impl Sum {
    /// The integer or pointer `value`, with the constants that were added to it set apart.
    pub(crate) fn of(function: &Function, mut value: Value) -> Self {
        let integer = |value| function.as_scalar(value).map(Scalar::signed);
        let mut constant = 0_i64;
        for _ in 0..LONGEST_CHAIN {
            let step = match function.op(value) {
                Some(&Op::Binary(BinOp::Add, mode, a, b))
                    if mode == Mode::NoOverflow || function.type_of(a) == Type::I64 =>
                {
                    integer(b).map(|addend| (a, addend))
                }
                Some(&Op::Address(at)) => at.index().and_then(|(index, width)| {
                    Some((at.base(), integer(index)?.wrapping_mul(width.into())))
                }),
                Some(&Op::Convert(Conversion::Signed, Type::I64, narrow))
                    if function.type_of(narrow).is_integer() =>
                {
                    Some((narrow, 0))
                }
                _ => None,
            };
            let Some((rest, addend)) = step else { break };
            (value, constant) = (rest, constant.wrapping_add(addend));
        }
        // Rows `a[i]` and `a[i + 1]` are to be seen as a constant apart.
        if let Some(&Op::Address(at)) = function.op(value)
            && let Some((index, width)) = at.index()
            && let index = Self::of(function, index)
            && index.constant != 0
        {
            return Self { terms: vec![((at.base(), None), 1)], constant }
                .plus(&index, width.into());
        }
        match integer(value).filter(|_| function.type_of(value) != Type::Ptr) {
            Some(known) => known.wrapping_add(constant).into(),
            None => Self { terms: vec![((value, None), 1)], constant },
        }
    }

    pub(crate) fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The sum without its constant, and that constant.
    pub(crate) fn split(self) -> (Self, i64) {
        (Self { terms: self.terms, constant: 0 }, self.constant)
    }

    /// Whether it is at most one 32-bit value and a 32-bit constant.
    pub(crate) fn is_narrow(&self, function: &Function) -> bool {
        let has_narrow_terms = match self.terms[..] {
            [] => true,
            [((value, None), 1 | -1)] => function.type_of(value).bits() <= 32,
            _ => false,
        };
        has_narrow_terms && i32::try_from(self.constant).is_ok()
    }

    /// `self + other * factor`.
    pub(crate) fn plus(mut self, other: &Self, factor: i64) -> Self {
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor));
        for &(monomial, coefficient) in &other.terms {
            let added = coefficient.wrapping_mul(factor);
            match self.terms.binary_search_by_key(&monomial, |term| term.0) {
                Ok(found) => self.terms[found].1 = self.terms[found].1.wrapping_add(added),
                Err(place) => self.terms.insert(place, (monomial, added)),
            }
        }
        self.terms.retain(|&(_, coefficient)| coefficient != 0);
        self
    }

    pub(crate) fn scaled(&self, factor: i64) -> Self {
        Self::default().plus(self, factor)
    }

    /// The product, unless a term would have more than two factors.
    pub(crate) fn times(&self, other: &Self) -> Option<Self> {
        let (variable, _) = other.clone().split();
        let mut product = self.scaled(other.constant).plus(&variable, self.constant);
        for &(left, coefficient) in &self.terms {
            for &(right, factor) in &other.terms {
                let ((a, None), (b, None)) = (left, right) else { return None };
                let terms = vec![((a.min(b), Some(a.max(b))), coefficient)];
                product = product.plus(&Self { terms, constant: 0 }, factor);
            }
        }
        Some(product)
    }
}

/// Computes sums at the end of a block, and simplifies as it goes. All that it makes may wrap around.
pub(crate) struct Expander<'a> {
    pub(crate) function: &'a mut Function,
    context: &'a Context<'a>,
    block: Block,
    span: Span,
}

impl<'a> Expander<'a> {
    pub(crate) fn new(function: &'a mut Function, context: &'a Context<'a>, block: Block) -> Self {
        let span = function.terminator_span(block);
        Self { function, context, block, span }
    }

    pub(crate) fn emit(&mut self, op: Op<Value>) -> Value {
        let inst = self.function.add_inst(op, self.span);
        simplify::instruction(self.function, self.context, inst).unwrap_or_else(|| {
            self.function.insts_mut(self.block).push(inst);
            inst
        })
    }

    /// `left operator right`, for a constant `right`.
    pub(crate) fn with_constant(&mut self, operator: BinOp, left: Value, right: i64) -> Value {
        let right = self.function.constant(Scalar::int(self.function.type_of(left), right));
        self.emit(Op::binary(operator, left, right))
    }

    /// `sum` as a value of type `ty`. The sum for a pointer has one pointer among its terms, and the
    /// result is derived from that, as alias analysis needs it to be.
    pub(crate) fn expand(&mut self, sum: &Sum, ty: Type) -> Value {
        if ty != Type::Ptr {
            return self.integer(sum, ty);
        }
        let is_pointer = |((value, _), _): &(Monomial, i64)| self.function.type_of(*value) == ty;
        let (pointers, offsets): (Vec<_>, Vec<_>) = sum.terms.iter().copied().partition(is_pointer);
        let [((mut pointer, None), 1)] = pointers[..] else {
            unreachable!("address arithmetic starts from one pointer")
        };
        for (monomial, coefficient) in offsets {
            let width = u32::try_from(coefficient.unsigned_abs()).unwrap_or(1);
            let terms = vec![(monomial, coefficient / i64::from(width))];
            let index = self.integer(&Sum { terms, constant: 0 }, Type::I64);
            pointer = self.emit(Op::Address(Address::element(pointer, index, width)));
        }
        let offset = self.function.constant(sum.constant);
        self.emit(Op::Address(Address::element(pointer, offset, 1)))
    }

    fn integer(&mut self, sum: &Sum, ty: Type) -> Value {
        let mut terms = sum.terms.clone();
        // With the positive terms first, the others can be subtracted.
        terms.sort_by_key(|&(_, coefficient)| coefficient < 0);
        let mut total = self.function.constant(Scalar::zero(ty));
        for ((first, second), coefficient) in terms {
            let mut term = self.convert(first, ty);
            if let Some(second) = second {
                let second = self.convert(second, ty);
                term = self.emit(Op::binary(BinOp::Mul, term, second));
            }
            term = self.with_constant(BinOp::Mul, term, coefficient.wrapping_abs());
            let operator = if coefficient < 0 { BinOp::Sub } else { BinOp::Add };
            total = self.emit(Op::binary(operator, total, term));
        }
        self.with_constant(BinOp::Add, total, sum.constant)
    }

    fn convert(&mut self, mut value: Value, ty: Type) -> Value {
        if self.function.type_of(value) == Type::Ptr {
            value = self.emit(Op::Convert(Conversion::Bits, Type::I64, value));
        }
        if self.function.type_of(value) == ty {
            return value;
        }
        self.emit(Op::Convert(Conversion::Signed, ty, value))
    }
}
