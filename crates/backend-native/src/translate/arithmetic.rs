//! The operators, each with the meaning that `altitude_base::eval` gives it.

use altitude_base::{BinOp, Comparison, Conversion, Diagnostic, Mode, Type, UnOp};
use altitude_ssa::Value;
use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData};

use super::{Translator, machine_type};

impl Translator<'_> {
    pub(super) fn unary(&mut self, op: UnOp, operand: Value) -> Result<ir::Value, Diagnostic> {
        let (ty, a) = (self.type_of(operand), self.operand(operand));
        Ok(match op {
            UnOp::Neg if ty.lane().is_float() => self.ins().fneg(a),
            UnOp::Neg => self.ins().ineg(a),
            UnOp::Not if ty == Type::Bool => self.ins().icmp_imm_u(IntCC::Equal, a, 0),
            UnOp::Not => self.ins().bnot(a),
            UnOp::LeadingZeros => self.ins().clz(a),
            UnOp::TrailingZeros => self.ins().ctz(a),
            UnOp::CountOnes => self.ins().popcnt(a),
            UnOp::SwapBytes if ty == Type::I8 => a,
            UnOp::SwapBytes => self.ins().bswap(a),
            _ => return Err(self.unsupported(format!("the operator `{}`", op.symbol(ty)))),
        })
    }

    pub(super) fn binary(
        &mut self,
        op: BinOp,
        mode: Mode,
        left: Value,
        right: Value,
    ) -> Result<ir::Value, Diagnostic> {
        if !matches!(mode, Mode::Plain | Mode::NoOverflow) {
            return Err(self.unsupported(format!("an unexpanded checked `{}`", op.symbol())));
        }
        let (a, b) = (self.operand(left), self.operand(right));
        self.arithmetic(op, a, b)
    }

    /// `a op b`. If `a` is a vector and `op` a shift, `b` is one count for all the lanes.
    pub(super) fn arithmetic(
        &mut self,
        op: BinOp,
        a: ir::Value,
        b: ir::Value,
    ) -> Result<ir::Value, Diagnostic> {
        let float = self.cursor.func.dfg.value_type(a).lane_type().is_float();
        Ok(match op {
            BinOp::Add if float => self.ins().fadd(a, b),
            BinOp::Sub if float => self.ins().fsub(a, b),
            BinOp::Mul if float => self.ins().fmul(a, b),
            BinOp::Div if float => self.ins().fdiv(a, b),
            BinOp::Add => self.ins().iadd(a, b),
            BinOp::Sub => self.ins().isub(a, b),
            BinOp::Mul => self.ins().imul(a, b),
            // This traps on `MIN / -1`. Where that must wrap, expansion has steered round it.
            BinOp::Div => self.ins().sdiv(a, b),
            BinOp::DivUnsigned => self.ins().udiv(a, b),
            BinOp::Rem => self.ins().srem(a, b),
            BinOp::RemUnsigned => self.ins().urem(a, b),
            BinOp::And => self.ins().band(a, b),
            BinOp::Or => self.ins().bor(a, b),
            BinOp::Xor => self.ins().bxor(a, b),
            BinOp::Shl => self.ins().ishl(a, b),
            BinOp::Shr => self.ins().sshr(a, b),
            BinOp::ShrUnsigned => self.ins().ushr(a, b),
            _ => return Err(self.unsupported(format!("the operator `{}`", op.symbol()))),
        })
    }

    /// Whether `left test right` comes out as `expected`.
    pub(super) fn compare(
        &mut self,
        test: Comparison,
        left: Value,
        right: Value,
        expected: bool,
    ) -> ir::Value {
        let against_false = self.body.as_scalar(right) == Some(false.into());
        if against_false && expected == (test == Comparison::Ne) {
            return self.operand(left);
        }
        let (a, b) = (self.operand(left), self.operand(right));
        let (integers, floats) = condition_codes(test);
        if self.type_of(left).lane().is_float() {
            self.ins().fcmp(if expected { floats } else { floats.complement() }, a, b)
        } else {
            self.ins().icmp(if expected { integers } else { integers.complement() }, a, b)
        }
    }

    pub(super) fn convert(
        &mut self,
        how: Conversion,
        to: Type,
        operand: Value,
    ) -> Result<ir::Value, Diagnostic> {
        let (from, to) = (machine_type(self.type_of(operand)), machine_type(to));
        let a = self.operand(operand);
        let signed = match how {
            Conversion::Bits => return Ok(self.reinterpret(to, a)),
            Conversion::Signed => true,
            Conversion::Unsigned => false,
            _ => return Err(self.unsupported("this conversion")),
        };
        Ok(match (from.is_float(), to.is_float()) {
            (false, false) => self.resized(to, signed, operand),
            (false, true) if from == I64 && !signed => self.ins().fcvt_from_uint(to, a),
            (false, true) => {
                // Every narrower number is an `i64` too, and the signed conversion is the fast one.
                let wide = self.resize(if signed && from == I32 { I32 } else { I64 }, signed, a);
                self.ins().fcvt_from_sint(to, wide)
            }
            (true, false) => self.saturate(to, signed, a),
            (true, true) if from == to => a,
            (true, true) if from.bits() < to.bits() => self.ins().fpromote(to, a),
            (true, true) => self.ins().fdemote(to, a),
        })
    }

    /// The integer of type `to` that is nearest to the whole part of `float`.
    fn saturate(&mut self, to: ir::Type, signed: bool, float: ir::Value) -> ir::Value {
        // Cranelift converts only to 32 and 64 bits.
        let wide = if to == I64 { I64 } else { I32 };
        let mut number = if signed {
            self.ins().fcvt_to_sint_sat(wide, float)
        } else {
            self.ins().fcvt_to_uint_sat(wide, float)
        };
        if to != wide && signed {
            let max = (1 << (to.bits() - 1)) - 1;
            let (min, max) = (self.integer(wide, !max), self.integer(wide, max));
            number = self.ins().smax(number, min);
            number = self.ins().smin(number, max);
        } else if to != wide {
            let max = self.integer(wide, (1 << to.bits()) - 1);
            number = self.ins().umin(number, max);
        }
        self.resize(to, signed, number)
    }

    /// `integer`, extended or cut to the width of `to`.
    pub(super) fn resize(&mut self, to: ir::Type, signed: bool, integer: ir::Value) -> ir::Value {
        match self.cursor.func.dfg.value_type(integer) {
            from if from == to => integer,
            from if from.bits() > to.bits() => self.ins().ireduce(to, integer),
            _ if signed => self.ins().sextend(to, integer),
            _ => self.ins().uextend(to, integer),
        }
    }

    /// The bits of `value`, as a value of the equally wide type `to`.
    pub(super) fn reinterpret(&mut self, to: ir::Type, value: ir::Value) -> ir::Value {
        if self.cursor.func.dfg.value_type(value) == to {
            return value;
        }
        // Between vectors with different lanes, the order of bytes matters.
        self.ins().bitcast(to, MemFlagsData::new().with_endianness(ir::Endianness::Little), value)
    }
}

/// `test` on integers, and on floats. Of the latter, only `NotEqual` holds of a NaN.
fn condition_codes(test: Comparison) -> (IntCC, FloatCC) {
    match test {
        Comparison::Eq => (IntCC::Equal, FloatCC::Equal),
        Comparison::Ne => (IntCC::NotEqual, FloatCC::NotEqual),
        Comparison::Lt => (IntCC::SignedLessThan, FloatCC::LessThan),
        Comparison::Le => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        Comparison::Gt => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
        Comparison::Ge => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
        Comparison::LtUnsigned => (IntCC::UnsignedLessThan, FloatCC::LessThan),
        Comparison::LeUnsigned => (IntCC::UnsignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        Comparison::GtUnsigned => (IntCC::UnsignedGreaterThan, FloatCC::GreaterThan),
        Comparison::GeUnsigned => (IntCC::UnsignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
    }
}
