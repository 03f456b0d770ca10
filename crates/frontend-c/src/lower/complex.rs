//! Complex numbers, as arithmetic on their parts (C17 6.3.1.6 to 6.3.1.8, and Annex G).

use altitude_base::{Span, UnOp};
use altitude_hir::StmtId;

use crate::report::{Checked, fail};
use crate::syntax::ast::BinaryOp::{self, Add, And, Div, Eq, Lt, Mul, Ne, Or, Sub};
use crate::translator::{Evaluation, Translator};
use crate::types::{Int, Kind, Ty};
use crate::typing::{Category, Value};

impl Translator<'_> {
    /// `__real__ value` or `__imag__ value`, which is an lvalue if a complex `value` is one.
    pub(crate) fn complex_part(
        &mut self,
        value: Value,
        is_imaginary: bool,
        span: Span,
    ) -> Checked<Value> {
        let value = Value { span, ..value };
        match self.types.complex(value.ty) {
            _ if !self.types.is_arithmetic(value.ty) => {
                fail!(span, "only a number has parts, and this is {}", self.types.quote(value.ty))
            }
            Some(part) if value.category != Category::Rvalue => Ok(Value {
                category: value.category,
                ..self.part(value, part, is_imaginary.into())
            }),
            None if !is_imaginary => Ok(value),
            _ => {
                let value = self.load(value)?;
                self.computing(&[value], |this, steps| {
                    Ok(this.both_parts(value, value.ty, steps)?[usize::from(is_imaginary)])
                })
            }
        }
    }

    /// The real and the imaginary part of any number, converted to the real type of `ty`.
    fn both_parts(&mut self, value: Value, ty: Ty, steps: &mut Vec<StmtId>) -> Checked<[Value; 2]> {
        let parts = match self.types.complex(value.ty) {
            Some(_) => self.take_apart(value, steps),
            None => vec![value, self.integer(0, Int::Int, value.span)],
        };
        let mut converted = |part| {
            let part = self.convert(part, self.types.real_part(ty))?;
            Checked::Ok(self.keep(part, steps))
        };
        Ok([converted(parts[0])?, converted(parts[1])?])
    }

    /// The number `0 + value i`.
    pub(crate) fn imaginary(&mut self, value: Value) -> Checked<Value> {
        let (ty, zero) =
            (self.intern(Kind::Complex(value.ty)), self.integer(0, Int::Int, value.span));
        self.assemble(ty, &[zero, value], value.span)
    }

    /// A conversion between arithmetic types, of which at least one is complex.
    pub(crate) fn convert_complex(&mut self, value: Value, to: Ty) -> Checked<Value> {
        self.computing(&[value], |this, steps| {
            if this.types.complex(to).is_some() {
                let parts = this.both_parts(value, to, steps)?;
                return this.assemble(to, &parts, value.span);
            }
            let [real, imaginary] = this.both_parts(value, value.ty, steps)?;
            let kept =
                if to.is(Int::Bool) { this.binary(Or, real, imaginary, value.span)? } else { real };
            this.convert(kept, to)
        })
    }

    /// `-value`, or with [`UnOp::Not`] its conjugate.
    pub(crate) fn invert_complex(&mut self, op: UnOp, value: Value, span: Span) -> Checked<Value> {
        self.computing(&[value], |this, steps| {
            let [real, imaginary] = this.both_parts(value, value.ty, steps)?;
            let real = if op == UnOp::Neg { this.invert(op, real, span)? } else { real };
            let imaginary = this.invert(UnOp::Neg, imaginary, span)?;
            this.assemble(value.ty, &[real, imaginary], span)
        })
    }

    /// `left op right`, where the common type `ty` is complex. An operand that is real stays so,
    /// since an imaginary part of zero would change signs, and turn an infinity into a NaN.
    pub(crate) fn complex_binary(
        &mut self,
        op: BinaryOp,
        [left, right]: [Value; 2],
        ty: Ty,
        span: Span,
    ) -> Checked<Value> {
        let are_complex = [left, right].map(|operand| self.types.complex(operand.ty).is_some());
        self.computing(&[left, right], |this, steps| {
            let (z @ [a, b], w @ [c, d]) =
                (this.both_parts(left, ty, steps)?, this.both_parts(right, ty, steps)?);
            let mut binary = |op, x, y| this.binary(op, x, y, span);
            let parts = match (op, are_complex) {
                (Eq | Ne, _) => {
                    let (real, imaginary) = (binary(op, a, c)?, binary(op, b, d)?);
                    return binary(if op == Eq { And } else { Or }, real, imaginary);
                }
                (Add | Sub, [true, true]) => [binary(op, a, c)?, binary(op, b, d)?],
                (Add | Sub, [true, false]) => [binary(op, a, c)?, b],
                (Add, [false, _]) => [binary(op, a, c)?, d],
                (Sub, [false, _]) => [binary(op, a, c)?, this.invert(UnOp::Neg, d, span)?],
                (Mul | Div, [_, false]) => [binary(op, a, c)?, binary(op, b, c)?],
                (Mul, [false, _]) => [binary(op, a, c)?, binary(op, a, d)?],
                (Mul, _) => return this.complex_product(z, w, ty, steps),
                (Div, _) => return this.complex_quotient(z, w, ty),
                _ => return fail!(span, "this operator does not take complex numbers"),
            };
            this.assemble(ty, &parts, span)
        })
    }

    /// `a b op c d`
    fn products(&mut self, [a, b]: [Value; 2], op: BinaryOp, [c, d]: [Value; 2]) -> Checked<Value> {
        let (first, second) = (self.binary(Mul, a, b, a.span)?, self.binary(Mul, c, d, a.span)?);
        self.binary(op, first, second, a.span)
    }

    /// The call of libgcc that multiplies or divides floats, with due regard for infinities. There
    /// is none for integers, and none can be made before the program starts.
    fn library_name(&self, operation: &str, part: Ty) -> Option<String> {
        let format = self.types.format(part).filter(|_| self.evaluation() != Evaluation::Static)?;
        Some(format!("__{operation}{}3", format.mode().replace('f', "c")))
    }

    /// The school's formula. Only if both parts come out as NaNs may an infinity have been lost.
    fn complex_product(
        &mut self,
        [a, b]: [Value; 2],
        [c, d]: [Value; 2],
        ty: Ty,
        steps: &mut Vec<StmtId>,
    ) -> Checked<Value> {
        let parts = [self.products([a, c], Sub, [b, d])?, self.products([a, d], Add, [b, c])?];
        let (parts @ [real, imaginary], span) = (parts.map(|part| self.keep(part, steps)), a.span);
        let Some(function) = self.library_name("mul", a.ty) else {
            return self.assemble(ty, &parts, span);
        };
        let (first, second) =
            (self.binary(Ne, real, real, span)?, self.binary(Ne, imaginary, imaginary, span)?);
        let is_lost = self.binary(And, first, second, span)?;
        let recovered = |this: &mut Self| this.call_library(&function, ty, &[a, b, c, d], span);
        self.select(is_lost, recovered, |this| this.assemble(ty, &parts, span))
    }

    /// Smith's method (1962), which divides by the larger part of the divisor. GCC uses it for
    /// integers too, where it does not give the nearest quotient.
    fn complex_quotient(
        &mut self,
        [a, b]: [Value; 2],
        [c, d]: [Value; 2],
        ty: Ty,
    ) -> Checked<Value> {
        let span = a.span;
        if let Some(function) = self.library_name("div", a.ty) {
            return self.call_library(&function, ty, &[a, b, c, d], span);
        }
        // With r = small / large, the quotient is ((x + y r) + (y - x r) i) / (large + small r).
        let by_larger = |this: &mut Self, [x, y]: [Value; 2], [large, small]: [Value; 2]| {
            this.computing(&[a, b, c, d], |this, steps| {
                let ratio = this.binary(Div, small, large, span)?;
                let (ratio, one) = (this.keep(ratio, steps), this.integer(1, Int::Int, span));
                let length = this.products([large, one], Add, [small, ratio])?;
                let length = this.keep(length, steps);
                let parts = [
                    this.products([x, one], Add, [y, ratio])?,
                    this.products([y, one], Sub, [x, ratio])?,
                ];
                let parts = [
                    this.binary(Div, parts[0], length, span)?,
                    this.binary(Div, parts[1], length, span)?,
                ];
                this.assemble(ty, &parts, span)
            })
        };
        // Swapping the parts of both numbers gives the conjugate of their quotient.
        let swapped = |this: &mut Self| {
            let conjugate = by_larger(this, [b, a], [d, c])?;
            this.invert_complex(UnOp::Not, conjugate, span)
        };
        let (real, imaginary) = (self.magnitude(c)?, self.magnitude(d)?);
        let is_steep = self.binary(Lt, real, imaginary, span)?;
        self.select(is_steep, swapped, |this| by_larger(this, [a, b], [c, d]))
    }

    /// The absolute value of a real number or an integer that can be used many times.
    pub(crate) fn magnitude(&mut self, value: Value) -> Checked<Value> {
        let value = self.promote(value)?;
        let is_negative = self.with_constant(Lt, value, 0, Int::Int)?;
        self.select(is_negative, |this| this.invert(UnOp::Neg, value, value.span), |_| Ok(value))
    }
}
