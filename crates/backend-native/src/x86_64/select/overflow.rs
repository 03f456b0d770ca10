//! Overflow flags and high halves.
//!
//! In SSA form, a sum and whether it overflows are two operations. If a branch tests the one, and
//! the block computes the other, they become one instruction and a jump.

use altitude_base::{BinOp, Comparison};
use altitude_rtl::{Role, Virtual};
use altitude_ssa::{Op, Value};

use super::Selector;
use super::emit::{Kind, implied};
use crate::x86_64::instruction::Operand;
use crate::x86_64::opcodes::{Condition, Opcode, Size};
use crate::x86_64::registers::{RAX, RDX};

/// How far before a flag its arithmetic is looked for.
const LONGEST_SEARCH: usize = 8;

impl Selector<'_> {
    /// `left op right`, where `op` is one of [`BinOp::EXCESSES`].
    pub(super) fn excess(&mut self, op: BinOp, left: Value, right: Value) -> Virtual {
        if op.flagged().is_some() {
            let (_, overflow) = self.with_flags(op, left, right);
            let byte = self.flag(overflow);
            return self.extend(byte.into(), Size::Byte, false, Size::Long);
        }
        let size = Size::of(self.ty(left));
        if size == Size::Quad {
            self.wide_product(op.is_unsigned(), left, right);
            return self.duplicate(Kind::Integer, RDX);
        }
        let product = self.exact_product(op.is_unsigned(), left, right);
        self.arithmetic(Opcode::Shr, Size::Quad, product, i64::from(size.bits()))
    }

    /// If the branch that ends the block tests an overflow flag, does the arithmetic, and gives the
    /// condition on which the test holds.
    pub(super) fn test_overflow(
        &mut self,
        test: Comparison,
        flag: Value,
        zero: Value,
    ) -> Option<Condition> {
        let &Op::Binary(op, _, left, right) = self.covered(flag)? else { return None };
        let arithmetic = op.flagged().filter(|_| self.immediate(zero) == Some(0))?;
        if !matches!(test, Comparison::Eq | Comparison::Ne) {
            return None;
        }
        let is_twin = |&inst: &Value| {
            matches!(self.body.op(inst), Some(&Op::Binary(own, _, a, b)) if own == arithmetic
                && ((a, b) == (left, right) || (own.is_commutative() && (b, a) == (left, right))))
        };
        let near_end = self.body.insts(self.block).iter().rev().take(LONGEST_SEARCH);
        let twin =
            near_end.copied().find(is_twin).filter(|&twin| !self.survey.is_used_at_home(twin));

        let (left, right) = match twin {
            Some(twin) => self.in_best_order(twin, arithmetic, left, right),
            None => (left, right),
        };
        let (result, overflow) = self.with_flags(op, left, right);
        // Every user of the twin has been selected by now, so it needs no instruction of its own.
        if let Some(wanted) = twin.and_then(|twin| self.registers[twin]) {
            self.copy(wanted, result);
            self.done_by_terminator = twin;
        }
        Some(if test == Comparison::Ne { overflow } else { overflow.negated() })
    }

    /// The wrapped result of the arithmetic that `op` is the flag of, and the condition on which it
    /// has overflowed. Only the instruction of the exact size sets the right flags.
    fn with_flags(&mut self, op: BinOp, left: Value, right: Value) -> (Virtual, Condition) {
        let (size, is_unsigned) = (Size::of(self.ty(left)), op.is_unsigned());
        let opcode = match op.flagged() {
            Some(BinOp::Add) => Opcode::Add,
            Some(BinOp::Sub) => Opcode::Sub,
            _ => return self.product_with_flags(is_unsigned, left, right),
        };
        let right =
            self.immediate(right).map_or_else(|| self.register(right).into(), Operand::from);
        let (left, carry) = (self.register(left), Condition::Below);
        let result = self.arithmetic(opcode, size, left, right);
        (result, if is_unsigned { carry } else { Condition::Overflow })
    }

    fn product_with_flags(
        &mut self,
        is_unsigned: bool,
        left: Value,
        right: Value,
    ) -> (Virtual, Condition) {
        let size = Size::of(self.ty(left));
        if size < Size::Long {
            // A product fits if extending its low half gives it back.
            let product = self.exact_product(is_unsigned, left, right);
            let kept = self.extend(product.into(), size, !is_unsigned, Size::Long);
            self.emit(Opcode::Cmp, Size::Long, (kept, product));
            return (kept, Condition::NotEqual);
        }
        let product = if is_unsigned {
            self.wide_product(true, left, right);
            self.duplicate(Kind::Integer, RAX)
        } else {
            let (left, right) = (self.register(left), self.register(right));
            self.arithmetic(Opcode::Imul, size, left, right)
        };
        (product, Condition::Overflow)
    }

    /// The product of integers of at most 32 bits, in 64.
    fn exact_product(&mut self, is_unsigned: bool, left: Value, right: Value) -> Virtual {
        let [left, right] =
            [left, right].map(|factor| self.extended(factor, !is_unsigned, Size::Quad));
        self.arithmetic(Opcode::Imul, Size::Quad, left, right)
    }

    /// Leaves the low half of a product in `rax`, and the high half in `rdx`.
    fn wide_product(&mut self, is_unsigned: bool, left: Value, right: Value) {
        let (size, left, right) =
            (Size::of(self.ty(left)), self.register(left), self.register(right));
        let opcode = if is_unsigned { Opcode::WideMul } else { Opcode::WideImul };
        self.copy(RAX, left);
        self.emit(
            opcode,
            size,
            (right, implied(&[RAX], Role::Modify), implied(&[RDX], Role::Write)),
        );
    }
}
