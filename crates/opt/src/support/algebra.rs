//! Constant folding and algebraic identities. None changes a float's bits, or makes an instruction.

use altitude_base::BinOp::*;
use altitude_base::{BinOp, Comparison, Conversion, Declarations, Mode, Scalar, Type, UnOp, eval};
use altitude_ssa::tools::KnownBits;
use altitude_ssa::{Address, Constant, Function, Op, Value};

/// How many operations are followed back to learn the sign of a float.
const DEEPEST_SUM: u32 = 4;

/// The result of `op`, if `known` gives each operand and it does not trap.
pub(crate) fn fold(op: &Op<Value>, known: impl Fn(Value) -> Option<Scalar>) -> Option<Scalar> {
    let (ty, word) = match *op {
        Op::Copy(a) => return known(a),
        Op::Select(test, a, b) => return known(if known(test)?.word() != 0 { a } else { b }),
        Op::Unary(op, a) => known(a).map(|a| (a.ty(), eval::unary(op, a.ty(), a.word())))?,
        Op::Convert(how, to, a) if !to.is_vector() => {
            known(a).map(|a| (to, eval::convert(how, a.ty(), to, a.word())))?
        }
        Op::Binary(op, _, a, b) => {
            let (a, b) = (known(a)?, known(b)?);
            (a.ty(), eval::binary(op, a.ty(), a.word(), b.word())?)
        }
        Op::Compare(test, a, b) => {
            let (a, b) = (known(a)?, known(b)?);
            (Type::Bool, eval::compare(test, a.ty(), a.word(), b.word()).into())
        }
        _ => return None,
    };
    Some(Scalar::from_bits(ty, word))
}

/// Something simpler that gives the same result as `op`. A value is given as a copy of it.
pub(crate) fn simpler(
    function: &mut Function,
    declarations: &Declarations,
    op: &Op<Value>,
) -> Option<Op<Value>> {
    if let Some(constant) = fold(op, |value| function.as_scalar(value)) {
        return Some(Op::Copy(function.constant(constant)));
    }
    let mut rules = Rules(function);
    match *op {
        // The rules are for scalars: there are no constant vectors to give.
        Op::Unary(_, a) | Op::Binary(_, _, a, _) | Op::Compare(_, a, _)
            if rules.0.type_of(a).is_vector() =>
        {
            None
        }
        Op::Unary(op, a) => rules.unary(op, a),
        Op::Binary(op, mode, a, b) => rules.binary(op, mode, a, b),
        Op::Compare(test, a, b) => rules.compare(declarations, test, a, b),
        Op::Convert(how, to, a) => rules.convert(how, to, a),
        Op::Select(test, a, b) => rules.select(test, a, b),
        Op::Address(at) => {
            rules.address(at).map(|at| at.index().map_or(Op::Copy(at.base()), |_| Op::Address(at)))
        }
        Op::Load(ty, access, at) => Some(Op::Load(ty, access, rules.address(at)?)),
        Op::Store(access, at, value) => Some(Op::Store(access, rules.address(at)?, value)),
        _ => None,
    }
}

struct Rules<'f>(&'f mut Function);

impl Rules<'_> {
    fn int(&self, value: Value) -> Option<i64> {
        self.0.as_scalar(value).filter(|scalar| !scalar.ty().is_float()).map(Scalar::signed)
    }

    fn constant(&mut self, ty: Type, value: i64) -> Value {
        self.0.constant(Scalar::int(ty, value))
    }

    fn unary(&mut self, op: UnOp, a: Value) -> Option<Op<Value>> {
        match (op, self.0.op(a)?) {
            (UnOp::Neg | UnOp::Not | UnOp::SwapBytes, &Op::Unary(inner, x)) if inner == op => {
                Some(Op::Copy(x))
            }
            (UnOp::Neg, &Op::Binary(Sub, _, x, y)) if self.0.type_of(a).is_integer() => {
                Some(Op::binary(Sub, y, x))
            }
            (UnOp::Not, &Op::Compare(test, x, y)) if !self.0.type_of(x).is_float() => {
                Some(Op::Compare(test.negated(), x, y))
            }
            _ => None,
        }
    }

    fn binary(&mut self, op: BinOp, mode: Mode, a: Value, b: Value) -> Option<Op<Value>> {
        let ty = self.0.type_of(a);
        if ty.is_float() {
            return self.float_binary(op, a, b);
        }
        let is_symmetric = op.is_commutative() || op.flagged().is_some_and(BinOp::is_commutative);
        if is_symmetric && self.int(a).is_some() {
            return Some(Op::Binary(op, mode, b, a));
        }
        if let Some(constant) = self.int(b) {
            return self.with_constant(op, mode, a, constant);
        }
        Some(match (op, self.0.op(a), self.0.op(b)) {
            (Shl | Shr | ShrUnsigned, ..) if self.int(a) == Some(0) => Op::Copy(a),
            (Shr, ..) if self.int(a) == Some(-1) => Op::Copy(a),
            (Sub, ..) if self.int(a) == Some(0) && mode == Mode::Plain => Op::Unary(UnOp::Neg, b),
            (Sub, _, Some(&Op::Binary(Add, Mode::Plain, x, addend)))
                if let (Some(minuend), Some(addend)) = (self.int(a), self.int(addend)) =>
            {
                Op::binary(Sub, self.constant(ty, minuend.wrapping_sub(addend)), x)
            }
            (Sub | Xor, ..) if a == b => Op::Copy(self.constant(ty, 0)),
            (And | Or, ..) if a == b => Op::Copy(a),
            (Sub, Some(&Op::Binary(Add, _, x, y)), _) if y == b => Op::Copy(x),
            (Sub, Some(&Op::Binary(Add, _, x, y)), _) if x == b => Op::Copy(y),
            (Add, Some(&Op::Binary(Sub, _, x, y)), _) if y == b => Op::Copy(x),
            (Add, _, Some(&Op::Binary(Sub, _, x, y))) if y == a => Op::Copy(x),
            (Sub, _, Some(&Op::Binary(Sub, _, x, y))) if x == a => Op::Copy(y),
            (Xor, Some(&Op::Binary(Xor, _, x, y)), _) if x == b || y == b => {
                Op::Copy(if x == b { y } else { x })
            }
            (And | Or, Some(&Op::Binary(inner @ (And | Or), _, x, y)), _) if x == b || y == b => {
                Op::Copy(if inner == op { a } else { b })
            }
            (Add, Some(&Op::Unary(UnOp::Neg, x)), _) => Op::binary(Sub, b, x),
            (Add, _, Some(&Op::Unary(UnOp::Neg, y))) => Op::binary(Sub, a, y),
            (Sub, _, Some(&Op::Unary(UnOp::Neg, y))) => Op::binary(Add, a, y),
            _ => return None,
        })
    }

    fn float_binary(&mut self, op: BinOp, a: Value, b: Value) -> Option<Op<Value>> {
        let reciprocal = self.0.as_scalar(b).filter(|_| op == Div)?.exact_reciprocal()?;
        Some(Op::binary(Mul, a, self.0.constant(reciprocal)))
    }

    fn with_constant(&mut self, op: BinOp, mode: Mode, a: Value, c: i64) -> Option<Op<Value>> {
        let ty = self.0.type_of(a);
        let (ones, magnitude) = (ty.wrap(u64::MAX) as i64, ty.unsigned(c as u64));
        let fits =
            |value: Option<i64>| value.is_some_and(|value| ty.wrap(value as u64) == value as u64);
        Some(match (op, c) {
            (Add | Sub | Or | Xor, 0) | (Mul | Div | DivUnsigned, 1) => Op::Copy(a),
            (_, 0) if BinOp::EXCESSES.contains(&op) => Op::Copy(self.constant(ty, 0)),
            (MulOverflows | MulOverflowsUnsigned, 1) => Op::Copy(self.constant(ty, 0)),
            // The flag keeps the same operands as its difference.
            (SubOverflows, _) if fits(c.checked_neg()) => {
                Op::binary(AddOverflows, a, self.constant(ty, -c))
            }
            (Mul | And, 0) | (Rem | RemUnsigned, 1) | (Rem, -1) => Op::Copy(self.constant(ty, 0)),
            (And, _) if KnownBits::of(self.0, a).possible() & !magnitude == 0 => Op::Copy(a),
            (And, _) if KnownBits::of(self.0, a).possible() & magnitude == 0 => {
                Op::Copy(self.constant(ty, 0))
            }
            (Or, _) if c == ones => Op::Copy(self.constant(ty, ones)),
            (Xor, _) if c == ones => Op::Unary(UnOp::Not, a),
            (Mul | Div, -1) => Op::Unary(UnOp::Neg, a),
            (Sub, _) if fits(c.checked_neg()) => Op::Binary(Add, mode, a, self.constant(ty, -c)),
            (DivUnsigned, _) if magnitude.is_power_of_two() => {
                Op::binary(ShrUnsigned, a, self.constant(ty, magnitude.ilog2().into()))
            }
            (RemUnsigned, _) if magnitude.is_power_of_two() => {
                Op::binary(And, a, self.constant(ty, c.wrapping_sub(1)))
            }
            _ if mode == Mode::Checked && c != 0 => Op::binary(op, a, self.constant(ty, c)),
            (Mul, _)
                if let Some(&Op::Binary(Shl, _, x, count)) = self.0.op(a)
                    && let Some(count) = self.int(count) =>
            {
                let factor = eval::binary(Shl, ty, c as u64, count as u64)?;
                Op::binary(Mul, x, self.constant(ty, factor as i64))
            }
            (Shl | Shr | ShrUnsigned, _) if c % i64::from(ty.bits()) == 0 => Op::Copy(a),
            (Shl | Shr | ShrUnsigned, _) => return self.shift(op, a, c),
            (Div, _)
                if let Some(&Op::Binary(Mul, Mode::NoOverflow, x, factor)) = self.0.op(a)
                    && c != 0
                    && self.int(factor) == Some(c) =>
            {
                Op::Copy(x)
            }
            _ => {
                // (x op c1) op c2, for the operators that associate.
                let &Op::Binary(inner, inner_mode, x, first) = self.0.op(a)? else { return None };
                let first = self.int(first).filter(|_| inner == op && op.is_commutative())?;
                let is_exact =
                    fits(if op == Add { first.checked_add(c) } else { first.checked_mul(c) });
                let mode = if inner_mode == mode && is_exact { mode } else { Mode::Plain };
                let both = eval::binary(op, ty, first as u64, c as u64)?;
                Op::Binary(op, mode, x, self.constant(ty, both as i64))
            }
        })
    }

    /// Two shifts by constants in a row.
    fn shift(&mut self, op: BinOp, a: Value, count: i64) -> Option<Op<Value>> {
        let &Op::Binary(inner, _, x, first) = self.0.op(a)? else { return None };
        let (ty, first) = (self.0.type_of(a), self.int(first)?);
        let counts = 0..i64::from(ty.bits());
        if !counts.contains(&first) || !counts.contains(&count) {
            return None;
        }
        Some(match (inner, op) {
            _ if inner == op && counts.contains(&(first + count)) => {
                Op::binary(op, x, self.constant(ty, first + count))
            }
            (Shr, Shr) => Op::binary(Shr, x, self.constant(ty, counts.end - 1)),
            _ if inner == op => Op::Copy(self.constant(ty, 0)),
            (Shl, ShrUnsigned) | (Shr | ShrUnsigned, Shl) if first == count => {
                let kept = eval::binary(op, ty, u64::MAX, count as u64)?;
                Op::binary(And, x, self.constant(ty, kept as i64))
            }
            _ => return None,
        })
    }

    fn compare(
        &mut self,
        declarations: &Declarations,
        test: Comparison,
        a: Value,
        b: Value,
    ) -> Option<Op<Value>> {
        use Comparison::*;
        let ty = self.0.type_of(a);
        if self.0.as_scalar(a).is_some() {
            return Some(Op::Compare(test.swapped(), b, a));
        }
        if a == b && !ty.is_float() {
            return Some(Op::Copy(self.0.constant(eval::compare(test, ty, 0, 0))));
        }
        if ty.is_float() {
            let outcome = self.float_outcome(test, a, self.0.as_scalar(b)?)?;
            return Some(Op::Copy(self.0.constant(outcome)));
        }
        if let (Some(&Op::Convert(how, _, x)), Some(&Op::Convert(same, _, y))) =
            (self.0.op(a), self.0.op(b))
            && (how, self.0.type_of(x)) == (same, self.0.type_of(y))
            && self.0.type_of(x).is_integer()
            && self.extends(how, x, ty)
        {
            // Extensions keep the order, and one with zeros leaves no negative numbers.
            return Some(Op::Compare(
                if how == Conversion::Signed { test } else { test.unsigned() },
                x,
                y,
            ));
        }
        let c = self.int(b)?;
        let is_object = match self.0.as_constant(a) {
            Some(Constant::Symbol(symbol)) => !declarations.may_be_null(symbol),
            constant => matches!(constant, Some(Constant::Slot(_))),
        };
        Some(match (test, self.0.op(a)) {
            (Eq | Ne, _) if ty == Type::Bool && (test == Ne) == (c == 0) => Op::Copy(a),
            (Eq | Ne, _) if ty == Type::Bool => Op::Unary(UnOp::Not, a),
            (Eq | Ne, _) if is_object && c == 0 => Op::Copy(self.0.constant(test == Ne)),
            (LtUnsigned | GeUnsigned, _) if c == 0 => Op::Copy(self.0.constant(test == GeUnsigned)),
            (GtUnsigned | LeUnsigned, _) if c == 0 => {
                Op::Compare(if test == GtUnsigned { Ne } else { Eq }, a, b)
            }
            (_, Some(&Op::Select(flag, x, y)))
                if let (Some(x), Some(y)) = (self.int(x), self.int(y)) =>
            {
                match [x, y].map(|chosen| eval::compare(test, ty, chosen as u64, c as u64)) {
                    [true, false] => Op::Copy(flag),
                    [false, true] => Op::Unary(UnOp::Not, flag),
                    [always, _] => Op::Copy(self.0.constant(always)),
                }
            }
            (Eq | Ne, Some(&Op::Binary(Sub | Xor, _, x, y))) if c == 0 => Op::Compare(test, x, y),
            // An extension loses nothing, so the test can be made before it.
            (Eq | Ne, Some(&Op::Convert(how, _, x))) if self.extends(how, x, ty) => {
                let narrow = Scalar::int(self.0.type_of(x), c);
                match eval::convert(how, narrow.ty(), ty, narrow.word()) == c as u64 {
                    true => Op::Compare(test, x, self.0.constant(narrow)),
                    false => Op::Copy(self.0.constant(test == Ne)),
                }
            }
            _ => return None,
        })
    }

    /// The outcome of `test` on the float `a` and `bound`, if no value of `a` changes it.
    fn float_outcome(&self, test: Comparison, a: Value, bound: Scalar) -> Option<bool> {
        let bound =
            f64::from_bits(eval::convert(Conversion::Signed, bound.ty(), Type::F64, bound.word()));
        let least = if self.is_never_negative(a, DEEPEST_SUM) { 0.0 } else { f64::NEG_INFINITY };
        match test {
            _ if bound.is_nan() => Some(test == Comparison::Ne),
            Comparison::Lt if bound <= least => Some(false),
            Comparison::Gt if bound == f64::INFINITY => Some(false),
            _ => None,
        }
    }

    /// Whether the float `value` cannot be less than zero, as a sum of squares cannot.
    fn is_never_negative(&self, value: Value, depth: u32) -> bool {
        let holds = |operand| depth > 0 && self.is_never_negative(operand, depth - 1);
        match self.0.op(value) {
            Some(Op::Unary(UnOp::Absolute | UnOp::SquareRoot, _)) => true,
            Some(&Op::Binary(Mul, _, a, b)) if a == b => true,
            Some(&Op::Binary(Add | Mul, _, a, b)) => holds(a) && holds(b),
            Some(&Op::Convert(Conversion::Bits, _, bits)) => {
                KnownBits::of(self.0, bits).is_never_negative()
            }
            Some(&Op::Convert(_, _, a)) if self.0.type_of(a).is_float() => holds(a),
            _ => self.0.as_scalar(value).is_some_and(|known| known.to_f64() >= 0.0),
        }
    }

    /// Whether converting `value` to `to` makes an integer or a bool wider.
    fn extends(&self, how: Conversion, value: Value, to: Type) -> bool {
        let from = self.0.type_of(value);
        how != Conversion::Bits
            && to.is_integer()
            && (from == Type::Bool || (from.is_integer() && from.size() < to.size()))
    }

    fn convert(&mut self, how: Conversion, to: Type, a: Value) -> Option<Op<Value>> {
        let from = self.0.type_of(a);
        if from == to {
            return Some(Op::Copy(a));
        }
        let are_integers = how != Conversion::Bits && from.is_integer() && to.is_integer();
        if let Some(&Op::Binary(Or, _, x, y)) = self.0.op(a)
            && are_integers
            && to.size() < from.size()
        {
            // An operand that has only bits which the narrowing drops plays no part.
            let is_dropped = |value| to.unsigned(KnownBits::of(self.0, value).possible()) == 0;
            let (_, kept) = [(x, y), (y, x)].into_iter().find(|&(other, _)| is_dropped(other))?;
            return Some(Op::Convert(how, to, kept));
        }
        if let Some(&Op::Binary(And, _, x, mask)) = self.0.op(a)
            && are_integers
            && to.size() < from.size()
        {
            // So does a mask that has all the bits which the narrowing keeps.
            return (to.wrap(self.int(mask)? as u64) == u64::MAX)
                .then_some(Op::Convert(how, to, x));
        }
        let &Op::Convert(inner, _, x) = self.0.op(a)? else { return None };
        // Zeros that an extension put on top make a second one the same whatever its sign.
        let continues = to.size() < from.size() || inner == how || inner == Conversion::Unsigned;
        let truncates_twice =
            inner != Conversion::Bits && self.0.type_of(x).is_integer() && to.size() < from.size();
        let merges = match (how, inner) {
            (Conversion::Bits, Conversion::Bits) => true,
            _ => are_integers && (truncates_twice || (self.extends(inner, x, from) && continues)),
        };
        merges.then_some(Op::Convert(inner, to, x))
    }

    fn select(&mut self, test: Value, a: Value, b: Value) -> Option<Op<Value>> {
        Some(match (self.int(test), self.int(a), self.int(b)) {
            _ if a == b => Op::Copy(a),
            (Some(holds), ..) => Op::Copy(if holds != 0 { a } else { b }),
            (_, Some(1), Some(0)) if self.0.type_of(a) == Type::Bool => Op::Copy(test),
            (_, Some(1), Some(0)) if self.0.type_of(a).is_integer() => {
                Op::Convert(Conversion::Unsigned, self.0.type_of(a), test)
            }
            (_, Some(0), Some(1)) if self.0.type_of(a) == Type::Bool => Op::Unary(UnOp::Not, test),
            _ => match *self.0.op(test)? {
                Op::Unary(UnOp::Not, opposite) => Op::Select(opposite, b, a),
                _ => return None,
            },
        })
    }

    /// Drops an index of zero, and adds a constant one to the constant one before it.
    fn address(&mut self, at: Address<Value>) -> Option<Address<Value>> {
        let (index, width) = at.index()?;
        let count = self.int(index)?;
        if count == 0 {
            return Some(Address::at(at.base()));
        }
        let &Op::Address(inner) = self.0.op(at.base())? else { return None };
        let (inner_index, inner_width) = inner.index()?;
        let (first, unit) = (self.int(inner_index)?, if inner_width == width { width } else { 1 });
        let scaled = |count: i64, width: u32| {
            if width == unit { Some(count) } else { count.checked_mul(width.into()) }
        };
        let total = scaled(first, inner_width)?.checked_add(scaled(count, width)?)?;
        let ty = if self.0.type_of(index) != Type::I64 && i32::try_from(total).is_ok() {
            Type::I32
        } else {
            Type::I64
        };
        Some(Address::element(inner.base(), self.constant(ty, total), unit))
    }
}
