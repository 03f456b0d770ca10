//! Arithmetic, comparisons and the conditional operator.

use altitude_base::{BinOp, Comparison, Mode, Scalar, Span, Type, UnOp, eval};
use altitude_hir::Expr;

use super::Value;
use crate::body::Body;
use crate::report::{Checked, fail};
use crate::syntax::ast::{self, BinaryOp, UnaryOp};
use crate::translator::{Evaluation, Translator};
use crate::types::{Int, Ty};

/// What a binary operator of C is made of, given whether its operands are unsigned.
enum Operator {
    Arithmetic(BinOp),
    Compare(Comparison),
    Logical,
}

fn operator(op: BinaryOp, is_unsigned: bool) -> Operator {
    let by_sign =
        |signed, unsigned| Operator::Arithmetic(if is_unsigned { unsigned } else { signed });
    let compare =
        |test: Comparison| Operator::Compare(if is_unsigned { test.unsigned() } else { test });
    match op {
        BinaryOp::Add => Operator::Arithmetic(BinOp::Add),
        BinaryOp::Sub => Operator::Arithmetic(BinOp::Sub),
        BinaryOp::Mul => Operator::Arithmetic(BinOp::Mul),
        BinaryOp::Div => by_sign(BinOp::Div, BinOp::DivUnsigned),
        BinaryOp::Rem => by_sign(BinOp::Rem, BinOp::RemUnsigned),
        BinaryOp::Shl => Operator::Arithmetic(BinOp::Shl),
        BinaryOp::Shr => by_sign(BinOp::Shr, BinOp::ShrUnsigned),
        BinaryOp::BitAnd => Operator::Arithmetic(BinOp::And),
        BinaryOp::BitXor => Operator::Arithmetic(BinOp::Xor),
        BinaryOp::BitOr => Operator::Arithmetic(BinOp::Or),
        BinaryOp::Lt => compare(Comparison::Lt),
        BinaryOp::Gt => compare(Comparison::Gt),
        BinaryOp::Le => compare(Comparison::Le),
        BinaryOp::Ge => compare(Comparison::Ge),
        BinaryOp::Eq => compare(Comparison::Eq),
        BinaryOp::Ne => compare(Comparison::Ne),
        BinaryOp::And | BinaryOp::Or => Operator::Logical,
    }
}

impl Translator<'_> {
    pub(super) fn unary(
        &mut self,
        op: UnaryOp,
        operand: ast::ExprId,
        span: Span,
    ) -> Checked<Value> {
        let value = self.expression(operand)?;
        match op {
            UnaryOp::AddressOf => return self.address_of(value, span),
            UnaryOp::Real | UnaryOp::Imaginary => {
                return self.complex_part(value, op == UnaryOp::Imaginary, span);
            }
            _ => {}
        }
        let value = self.load(value)?;
        let lane = self.types.vector(value.ty).map_or(value.ty, |(lane, _)| lane);
        match op {
            UnaryOp::Deref => self.follow(value, span),
            UnaryOp::Not => {
                let test = self.test(value)?;
                let opposite = self.b.at(span).unary(UnOp::Not, test);
                Ok(self.truth(opposite, span))
            }
            UnaryOp::Plus if self.types.is_arithmetic(lane) => {
                self.promote(Value { span, ..value })
            }
            UnaryOp::Minus if self.types.is_arithmetic(lane) => self.invert(UnOp::Neg, value, span),
            UnaryOp::Complement
                if self.types.is_integer(lane) || self.types.complex(lane).is_some() =>
            {
                self.invert(UnOp::Not, value, span)
            }
            _ => fail!(span, "this operator does not take {}", self.types.quote(value.ty)),
        }
    }

    pub(crate) fn invert(&mut self, op: UnOp, value: Value, span: Span) -> Checked<Value> {
        let value = self.promote(value)?;
        if self.types.is_exotic(value.ty) {
            return Ok(value);
        } else if self.types.vector(value.ty).is_some() {
            return self.invert_vector(op, value, span);
        } else if self.types.complex(value.ty).is_some() {
            return self.invert_complex(op, value, span);
        } else if self.types.is_long_real(value.ty) {
            return self.negate_long_real(Value { span, ..value });
        } else if self.types.is_wide(value.ty) {
            let minuend = self.integer(if op == UnOp::Neg { 0 } else { -1 }, value.ty, span);
            return Ok(self.wide_arithmetic(BinOp::Sub, minuend, value, span));
        }
        let expr = match *self.b.function().expr(value.expr) {
            // A negative number is one constant, as a reader takes it to be.
            Expr::Const(constant) if op == UnOp::Neg => {
                let negated = eval::unary(op, constant.ty(), constant.word());
                Expr::Const(Scalar::from_bits(constant.ty(), negated))
            }
            _ => Expr::Unary(op, value.expr),
        };
        Ok(self.node(expr, value.ty, span))
    }

    /// `left op right`, on rvalues.
    pub(crate) fn binary(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: Value,
        span: Span,
    ) -> Checked<Value> {
        let types = &self.types;
        let is_pointer = |value: Value| types.target(value.ty).is_some();
        let is_integer = |value: Value| types.is_integer(value.ty);
        let takes_floats =
            matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div);
        let ty = match operator(op, true) {
            _ if types.vector(left.ty).or(types.vector(right.ty)).is_some() => {
                return self.vector_binary(op, left, right, span);
            }
            Operator::Logical => {
                let (left, right) = (self.test(left)?, self.test(right)?);
                let b = self.b.at(span);
                let test = if op == BinaryOp::And { b.and(left, right) } else { b.or(left, right) };
                return Ok(self.truth(test, span));
            }
            Operator::Arithmetic(BinOp::Add) if is_integer(left) && is_pointer(right) => {
                return self.offset(op, right, left, span);
            }
            Operator::Arithmetic(BinOp::Add | BinOp::Sub)
                if is_pointer(left) && is_integer(right) =>
            {
                return self.offset(op, left, right, span);
            }
            Operator::Arithmetic(BinOp::Sub) if is_pointer(left) && is_pointer(right) => {
                return self.distance(left, right, span);
            }
            Operator::Arithmetic(BinOp::Shl | BinOp::ShrUnsigned)
                if is_integer(left) && is_integer(right) =>
            {
                types.promoted(left.ty)
            }
            Operator::Compare(_)
                if is_pointer(left) && (is_pointer(right) || is_integer(right)) =>
            {
                left.ty
            }
            Operator::Compare(_) if is_integer(left) && is_pointer(right) => right.ty,
            _ if is_integer(left) && is_integer(right) => self.common_type(left.ty, right.ty),
            kind if (takes_floats || matches!(kind, Operator::Compare(_)))
                && types.is_arithmetic(left.ty)
                && types.is_arithmetic(right.ty) =>
            {
                self.common_type(left.ty, right.ty)
            }
            _ => {
                return fail!(
                    span,
                    "this operator does not take {} and {}",
                    types.quote(left.ty),
                    types.quote(right.ty)
                );
            }
        };

        if self.types.complex(ty).is_some() {
            return self.complex_binary(op, [left, right], ty, span);
        }
        let (left, right) = (self.convert(left, ty)?, self.convert(right, ty)?);
        let (int, is_wide, is_long) =
            (self.types.int(ty), self.types.is_wide(ty), self.types.is_long_real(ty));
        let is_unsigned = int.map_or(self.types.target(ty).is_some(), |int| !int.is_signed());
        Ok(match operator(op, is_unsigned) {
            Operator::Compare(test) if is_long => {
                self.long_real_comparison(test, left, right, span)?
            }
            Operator::Arithmetic(op) if is_long => {
                self.long_real_arithmetic(op, left, right, span)?
            }
            Operator::Compare(test) if is_wide => self.wide_comparison(test, left, right, span),
            Operator::Compare(test) => {
                let test = self.b.at(span).compare(test, left.expr, right.expr);
                self.truth(test, span)
            }
            Operator::Arithmetic(op) if is_wide => self.wide_arithmetic(op, left, right, span),
            Operator::Arithmetic(op) => {
                let wraps = self.body.as_ref().is_some_and(Body::wraps);
                let is_exact = int.is_some_and(Int::is_signed)
                    && !wraps
                    && op.accepts(Mode::NoOverflow, Type::I32);
                let mode = if is_exact { Mode::NoOverflow } else { Mode::Plain };
                self.node(Expr::Binary(op, mode, left.expr, right.expr), ty, span)
            }
            Operator::Logical => unreachable!("they have returned above"),
        })
    }

    /// `pointer + count` or `pointer - count`, as the address of an element.
    fn offset(
        &mut self,
        op: BinaryOp,
        pointer: Value,
        mut count: Value,
        span: Span,
    ) -> Checked<Value> {
        if op == BinaryOp::Sub {
            count = self.convert(count, Int::Long.into())?;
            count = self.invert(UnOp::Neg, count, count.span)?;
        }
        let element = self.element(pointer, count, span)?;
        Ok(self.address(element))
    }

    /// `left - right`, in elements.
    fn distance(&mut self, left: Value, right: Value, span: Span) -> Checked<Value> {
        let [a, b] = [left, right]
            .map(|pointer| self.types.target(pointer.ty).unwrap_or(Ty::void()).unqualified());
        if self.composite(a, b).is_none() {
            return fail!(
                span,
                "{} and {} cannot be subtracted",
                self.types.quote(left.ty),
                self.types.quote(right.ty)
            );
        }
        let (long, size) = (Int::Long.into(), self.size_of(a, span)?);
        let (left, right) = (self.convert(left, long)?, self.convert(right, long)?);
        let bytes = self.build(long, span, |b| b.binary(BinOp::Sub, left.expr, right.expr));
        // The division is exact, so by a power of two it is a shift.
        let (op, divisor) = match self.known_integer(size) {
            Some(1) => return Ok(bytes),
            Some(size) if size.count_ones() == 1 => {
                (BinaryOp::Shr, self.integer(size.ilog2().into(), long, span))
            }
            _ => (BinaryOp::Div, self.convert(size, long)?),
        };
        self.binary(op, bytes, divisor, span)
    }

    pub(super) fn conditional(
        &mut self,
        test: ast::ExprId,
        then: Option<ast::ExprId>,
        otherwise: ast::ExprId,
        span: Span,
    ) -> Checked<Value> {
        let (mut steps, mut first) = (Vec::new(), self.rvalue(test)?);
        if then.is_none() {
            first = self.once(first, &mut steps);
        }
        let test = self.test(first)?;
        let (then, otherwise) =
            (then.map_or(Ok(first), |then| self.rvalue(then))?, self.rvalue(otherwise)?);
        let Some(ty) = self.joint_type(then, otherwise) else {
            let (a, b) = (self.types.quote(then.ty), self.types.quote(otherwise.ty));
            return fail!(
                span,
                "the two results of `?:` are {a} and {b}, which have no common type"
            );
        };
        let mut fit =
            |arm: Value| if arm.ty.is(ty) { Ok(arm) } else { self.cast(arm, ty, arm.span) };
        let (then, otherwise) = (fit(then)?, fit(otherwise)?);
        // HIR is folded only where it is a scalar. An arm with a label in it must stay.
        let is_constant =
            |arm: Value| self.evaluation() == Evaluation::Static || self.known(arm).is_some();
        let value = if self.types.is_held_in_record(ty)
            && is_constant(then)
            && is_constant(otherwise)
            && let Some(holds) = self.known_scalar(test)
        {
            if holds.word() != 0 { then } else { otherwise }
        } else {
            let choice = Expr::Conditional { test, then: then.expr, otherwise: otherwise.expr };
            self.node(choice, ty, span)
        };
        Ok(self.after(steps, value))
    }

    /// The type of a `?:` with these results (C17 6.5.15).
    fn joint_type(&mut self, a: Value, b: Value) -> Option<Ty> {
        let types = &self.types;
        match (types.target(a.ty), types.target(b.ty)) {
            _ if a.ty.is(Ty::void()) || b.ty.is(Ty::void()) => Some(Ty::void()),
            (None, None) if types.is_arithmetic(a.ty) && types.is_arithmetic(b.ty) => {
                Some(self.common_type(a.ty, b.ty))
            }
            (None, None) if types.vector(a.ty).and(types.vector(b.ty)).is_some() => {
                (types.size(a.ty) == types.size(b.ty)).then_some(a.ty)
            }
            (None, None) => a.ty.is(b.ty).then_some(a.ty),
            (Some(_), _) if types.is_integer(b.ty) || self.is_null_constant(b) => Some(a.ty),
            (_, Some(_)) if types.is_integer(a.ty) || self.is_null_constant(a) => Some(b.ty),
            (Some(x), Some(y)) => {
                let target = self.composite(x.unqualified(), y.unqualified()).unwrap_or(Ty::void());
                Some(self.pointer_to(target.with(x.qualifiers).with(y.qualifiers)))
            }
            _ => None,
        }
    }

    /// `value op constant`, where the constant has the type `int`.
    pub(crate) fn with_constant(
        &mut self,
        op: BinaryOp,
        value: Value,
        constant: i128,
        int: Int,
    ) -> Checked<Value> {
        let constant = self.integer(constant, int, value.span);
        self.binary(op, value, constant, value.span)
    }
}
