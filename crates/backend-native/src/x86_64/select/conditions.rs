//! Comparisons, and the three things that read their flags: a branch, a bool and a choice.

use altitude_base::{BinOp, Comparison, Conversion, Type};
use altitude_rtl::Virtual;
use altitude_ssa::{Op, Value};

use super::Selector;
use super::emit::Kind;
use crate::x86_64::instruction::Operand;
use crate::x86_64::opcodes::{Condition, Opcode, Size};

/// How the flags say that a comparison holds.
#[derive(Clone, Copy)]
pub(super) enum Outcome {
    When(Condition),
    /// Two floats differ if they are unequal or unordered, which takes two conditions.
    FloatsDiffer(bool),
}

impl Outcome {
    /// The conditions of which any one decides it, and what it then is.
    fn conditions(self) -> (Condition, Option<Condition>, bool) {
        match self {
            Self::When(condition) => (condition, None, true),
            Self::FloatsDiffer(holds) => (Condition::NotEqual, Some(Condition::Unordered), holds),
        }
    }

    fn negated(self) -> Self {
        match self {
            Self::When(condition) => Self::When(condition.negated()),
            Self::FloatsDiffer(holds) => Self::FloatsDiffer(!holds),
        }
    }
}

pub(super) fn condition_for(test: Comparison) -> Condition {
    match test {
        Comparison::Eq => Condition::Equal,
        Comparison::Ne => Condition::NotEqual,
        Comparison::Lt => Condition::Less,
        Comparison::Le => Condition::LessOrEqual,
        Comparison::Gt => Condition::Greater,
        Comparison::Ge => Condition::GreaterOrEqual,
        Comparison::LtUnsigned => Condition::Below,
        Comparison::LeUnsigned => Condition::BelowOrEqual,
        Comparison::GtUnsigned => Condition::Above,
        Comparison::GeUnsigned => Condition::AboveOrEqual,
    }
}

impl Selector<'_> {
    /// Sets the flags for `left test right`.
    pub(super) fn compare(&mut self, test: Comparison, left: Value, right: Value) -> Outcome {
        let (ty, size) = (self.ty(left), Size::of(self.ty(left)));
        if ty.is_float() {
            return self.compare_floats(test, left, right);
        }
        let constant = self.immediate(right);
        if constant.is_none() && self.immediate(left).is_some() {
            return self.compare(test.swapped(), right, left);
        }
        if constant == Some(0) && matches!(test, Comparison::Eq | Comparison::Ne) {
            let outcome = self.test_for_nonzero(left);
            return if test == Comparison::Ne { outcome } else { outcome.negated() };
        }
        if let Some(constant) = constant
            && let Some((narrow, test)) = self.narrowed(left, test, constant)
        {
            let (size, narrow) = (Size::of(self.ty(narrow)), self.register_or_memory(narrow));
            self.emit(Opcode::Cmp, size, (narrow, i64::from(constant as i8)));
            return Outcome::When(condition_for(test));
        }
        let right = self.operand(right);
        let left = if let Operand::Memory(_) = right {
            self.register(left).into()
        } else {
            self.register_or_memory(left)
        };
        match (left, constant, test) {
            (Operand::Register(_), Some(0), Comparison::Lt | Comparison::Ge) => {
                self.emit(Opcode::Test, size, (left, left));
                return Outcome::When(if test == Comparison::Lt {
                    Condition::Negative
                } else {
                    Condition::NotNegative
                });
            }
            (Operand::Register(_), Some(0), _) => self.emit(Opcode::Test, size, (left, left)),
            _ => self.emit(Opcode::Cmp, size, (left, right)),
        }
        Outcome::When(condition_for(test))
    }

    /// The byte that `value` is an extension of, and the comparison of it with `constant` that is
    /// the same as `test`.
    fn narrowed(
        &self,
        value: Value,
        test: Comparison,
        constant: i64,
    ) -> Option<(Value, Comparison)> {
        let &Op::Convert(how, _, byte) = self.covered(value)? else { return None };
        match how {
            _ if self.ty(byte) != Type::I8
                || !self.ty(value).is_integer()
                || self.ty(value) == Type::I8 =>
            {
                None
            }
            Conversion::Unsigned if u8::try_from(constant).is_ok() => Some((byte, test.unsigned())),
            Conversion::Signed if i8::try_from(constant).is_ok() => Some((byte, test)),
            _ => None,
        }
    }

    /// Sets the flags for `value != 0`.
    pub(super) fn test_for_nonzero(&mut self, value: Value) -> Outcome {
        let size = Size::of(self.ty(value));
        match (self.covered(value), self.body.op(value)) {
            // To compare again is no dearer than to test a bool.
            (_, Some(&Op::Compare(test, left, right))) if self.survey.is_in(value, self.block) => {
                // But a load must not be done twice, or later than a store.
                let epoch = self.epoch;
                self.epoch = if self.survey.has_one_use(value) { epoch } else { u32::MAX };
                let outcome = altitude_base::recurse(|| self.compare(test, left, right));
                self.epoch = epoch;
                return outcome;
            }
            (Some(&Op::Convert(Conversion::Signed | Conversion::Unsigned, to, narrow)), _)
                if !self.ty(narrow).is_float() && self.ty(narrow).size() < to.size() =>
            {
                return self.test_for_nonzero(narrow);
            }
            (Some(&Op::Binary(BinOp::And, _, bits, mask)), _) => self.test_bits(bits, mask),
            _ => match self.register_or_memory(value) {
                own @ Operand::Register(_) => self.emit(Opcode::Test, size, (own, own)),
                memory => self.emit(Opcode::Cmp, size, (memory, 0)),
            },
        }
        Outcome::When(Condition::NotEqual)
    }

    /// Sets the zero flag for `bits & mask`.
    fn test_bits(&mut self, mut bits: Value, mask: Value) {
        let constant = self.immediate(mask);
        // A mask that lies within what was extended does not see the extension.
        if let (
            Some(&Op::Convert(Conversion::Signed | Conversion::Unsigned, _, narrow)),
            Some(mask),
        ) = (self.covered(bits), constant)
            && matches!(self.ty(narrow), Type::I8 | Type::I16)
            && (0..1 << self.ty(narrow).bits()).contains(&mask)
        {
            bits = narrow;
        }
        let (size, operand) = (Size::of(self.ty(bits)), self.register_or_memory(bits));
        match (constant, operand) {
            (Some(mask @ 0..=0xff), _) => {
                self.emit(Opcode::Test, Size::Byte, (operand, i64::from(mask as i8)))
            }
            // An immediate of 16 bits would stall the decoder.
            (Some(mask), _) if size == Size::Word => {
                let wide = self.extend(operand, size, false, Size::Long);
                self.emit(Opcode::Test, Size::Long, (wide, mask & 0xffff));
            }
            (Some(mask), _) => self.emit(Opcode::Test, size, (operand, mask)),
            (None, _) => {
                let mask = self.register(mask);
                self.emit(Opcode::Test, size, (operand, mask));
            }
        }
    }

    /// Unordered operands set the flags as a smaller first one does. So only "above" is asked.
    fn compare_floats(&mut self, test: Comparison, left: Value, right: Value) -> Outcome {
        let outcome = match test {
            Comparison::Lt | Comparison::Le => {
                return self.compare_floats(test.swapped(), right, left);
            }
            Comparison::Eq | Comparison::Ne => Outcome::FloatsDiffer(test == Comparison::Ne),
            _ => Outcome::When(condition_for(test.unsigned())),
        };
        let operands = (self.register(left), self.operand(right));
        self.emit(Opcode::CmpFloat, Size::of(self.ty(left)), operands);
        outcome
    }

    /// `left test right` as 0 or 1, in all of a register.
    pub(super) fn truth_of(&mut self, test: Comparison, left: Value, right: Value) -> Virtual {
        let (first, second, holds) = self.compare(test, left, right).conditions();
        let byte = self.flag(first);
        if let Some(second) = second {
            let other = self.flag(second);
            self.emit(Opcode::Or, Size::Byte, (byte, other));
        }
        if !holds {
            self.emit(Opcode::Xor, Size::Byte, (byte, 1));
        }
        self.extend(byte.into(), Size::Byte, false, Size::Long)
    }

    /// Whether `condition` holds, in the low byte of a register.
    pub(super) fn flag(&mut self, condition: Condition) -> Virtual {
        let byte = self.temporary(Kind::Integer);
        self.emit_if(condition, Opcode::Set, Size::Byte, (byte,));
        byte
    }

    /// `test ? then : otherwise`, for scalars. Floats are chosen in general registers.
    pub(super) fn choose(&mut self, test: Value, then: Value, otherwise: Value) -> Virtual {
        let (ty, size) = (self.ty(then), Size::of(self.ty(then)).widened());
        if let Some(opcode) = self.float_extremum(test, then, otherwise) {
            let (first, second) = (self.register(then), self.register(otherwise));
            let result = self.duplicate(Kind::Float, first);
            self.emit(opcode, size, (result, second));
            return result;
        }
        let [then, otherwise] = [then, otherwise].map(|arm| match self.register(arm) {
            float if ty.is_float() => {
                self.compute(Kind::Integer, Opcode::MovFromVector, size, float)
            }
            integer => integer,
        });
        let (first, second, holds) = self.test_for_nonzero(test).conditions();
        let (taken, rest) = if holds { (then, otherwise) } else { (otherwise, then) };
        let result = self.duplicate(Kind::Integer, rest);
        for condition in [first].into_iter().chain(second) {
            self.emit_if(condition, Opcode::Cmov, size, (result, taken));
        }
        if ty.is_float() {
            self.compute(Kind::Float, Opcode::MovToVector, size, result)
        } else {
            result
        }
    }

    /// The instruction that makes this choice, if it is of the lesser or the greater of two floats. It
    /// gives its second operand if they are equal or unordered, as the choice does.
    fn float_extremum(&self, test: Value, then: Value, otherwise: Value) -> Option<Opcode> {
        let &Op::Compare(test, left, right) = self.body.op(test)? else { return None };
        let test = match (left, right) {
            _ if !self.ty(then).is_float() => return None,
            pair if pair == (then, otherwise) => test,
            pair if pair == (otherwise, then) => test.swapped(),
            _ => return None,
        };
        match test {
            Comparison::Lt => Some(Opcode::MinFloat),
            Comparison::Gt => Some(Opcode::MaxFloat),
            _ => None,
        }
    }
}
