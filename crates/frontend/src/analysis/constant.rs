//! Constant expressions: extents, `const` names, and the data that a program starts with.

use altitude_base::{BinOp, Comparison, Conversion, Scalar, Type, UnOp, eval, recurse};
use altitude_hir::TypeId;

use super::{Analysis, Meaning, SymbolKind};
use crate::syntax::ast::{ExprId, ExprKind, Unary};

impl Analysis<'_> {
    /// The value of a literal or of a constant's name.
    pub(crate) fn literal(&self, expr: ExprId) -> Option<Scalar> {
        match (self.ast[expr].kind, self.meanings[expr]) {
            (ExprKind::Literal(value), _) => Some(value),
            (ExprKind::Null, _) => Some(Scalar::zero(Type::Ptr)),
            (_, Meaning::Symbol(symbol)) => match self.symbols[symbol].kind {
                SymbolKind::Constant(value) => Some(value),
                _ => None,
            },
            _ => None,
        }
    }

    /// The value of `expr` as a `ty`, if it is constant.
    pub(crate) fn constant_as(&mut self, expr: ExprId, ty: TypeId) -> Option<Scalar> {
        convert(self.constant(expr)?, self.types.repr(ty)?)
    }

    /// The value of `expr`, if it is constant. One that is ill typed may have a value or none.
    pub(super) fn constant(&mut self, expr: ExprId) -> Option<Scalar> {
        recurse(|| match self.ast[expr].kind {
            ExprKind::Unary(Unary::Not, operand) => Some((!self.truth(operand)?).into()),
            ExprKind::Unary(op, operand) => {
                let value = self.constant(operand)?;
                let value = convert(value, value.ty().max(Type::I32))?;
                let op = match op {
                    Unary::Minus => UnOp::Neg,
                    Unary::Complement => UnOp::Not,
                    Unary::Plus | Unary::Not => return Some(value),
                };
                let ty = value.ty();
                op.accepts(ty).then(|| Scalar::from_bits(ty, eval::unary(op, ty, value.word())))
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.constant(left)?, self.constant(right)?);
                let [a, b] = [left, right].map(|value| self.types.scalar(value.ty()));
                binary(op, self.types.repr(self.types.operation(op, a, b))?, left, right)
            }
            ExprKind::Compare(test, left, right) => {
                compare(test, self.constant(left)?, self.constant(right)?)
            }
            ExprKind::And(left, right) => Some((self.truth(left)? && self.truth(right)?).into()),
            ExprKind::Or(left, right) => Some((self.truth(left)? || self.truth(right)?).into()),
            ExprKind::Conditional(test, then, otherwise) => {
                let (then, otherwise) = (self.constant(then)?, self.constant(otherwise)?);
                convert(
                    if self.truth(test)? { then } else { otherwise },
                    then.ty().max(otherwise.ty()),
                )
            }
            ExprKind::Cast(_, operand) => {
                let ty = self.retype(expr);
                self.constant_as(operand, ty)
            }
            ExprKind::SizeOf(_) | ExprKind::SizeOfType(_) => {
                let ty = match (self.ast[expr].kind, self.meanings[expr]) {
                    (_, Meaning::Type(ty)) => ty,
                    (ExprKind::SizeOf(operand), _) => self.declared_type_of(operand)?,
                    _ => return None,
                };
                i32::try_from(self.types.size(ty)?).ok().map(Scalar::from)
            }
            _ => self.literal(expr),
        })
    }

    /// Whether the condition `expr` holds, if it is constant.
    pub(super) fn truth(&mut self, expr: ExprId) -> Option<bool> {
        Some(self.constant_as(expr, self.types.bool)?.word() != 0)
    }
}

fn convert(value: Scalar, to: Type) -> Option<Scalar> {
    let how = match (value.ty(), to) {
        (from, _) if from == to => return Some(value),
        (from, Type::Bool) => return compare(Comparison::Ne, value, Scalar::zero(from)),
        (Type::Ptr, _) | (_, Type::Ptr) => return (value.word() == 0).then_some(Scalar::zero(to)),
        (Type::Bool, _) => Conversion::Unsigned,
        _ => Conversion::Signed,
    };
    Some(Scalar::from_bits(to, eval::convert(how, value.ty(), to, value.word())))
}

fn binary(op: BinOp, ty: Type, left: Scalar, right: Scalar) -> Option<Scalar> {
    let (left, right) = (convert(left, ty)?.word(), convert(right, ty)?.word());
    let word = op.accepts(Default::default(), ty).then(|| eval::binary(op, ty, left, right))??;
    Some(Scalar::from_bits(ty, word))
}

fn compare(test: Comparison, left: Scalar, right: Scalar) -> Option<Scalar> {
    let ty = left.ty().max(right.ty());
    let (left, right) = (convert(left, ty)?.word(), convert(right, ty)?.word());
    test.accepts(ty).then(|| eval::compare(test, ty, left, right).into())
}
