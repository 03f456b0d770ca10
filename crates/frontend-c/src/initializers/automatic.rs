//! The initializer of an automatic object, as assignments to the parts of one that starts as zeros.

use altitude_base::{Intrinsic, Span};
use altitude_hir::{Expr, StmtId, VarId};

use super::{Content, Part};
use crate::translator::{Checked, Translator, fail};
use crate::types::{Int, Length, Ty};
use crate::typing::Value;

impl Translator<'_> {
    pub(super) fn write_variable(
        &mut self,
        variable: VarId,
        path: &[Part],
        content: Content<'_>,
        steps: &mut Vec<StmtId>,
        span: Span,
    ) -> Checked<()> {
        // The place is nowhere spelt out, so views show it as the variable that it lies in.
        let name = self.b.function().variable(variable).span();
        let mut place = self.lvalue(Expr::Var(variable), path[0].ty, name);
        for part in &path[1..] {
            if matches!(self.types.array(part.ty), Some((_, Length::Missing))) {
                return fail(
                    span,
                    "a flexible array member can be initialized only in a static object",
                );
            }
            place = match part.member {
                Some(member) => self.field(place, member, name),
                None => {
                    let index = self.integer(
                        part.index.into(),
                        if Int::Int.holds(part.index.into()) { Int::Int } else { Int::Long },
                        span,
                    );
                    self.element(place, index, name)?
                }
            };
        }
        let store = match content {
            Content::Value(value) => self.store(place, value, span)?,
            Content::Zero => {
                let zero = Value::new(
                    self.b.at(span).zero(self.types.hir(place.ty)),
                    place.ty.unqualified(),
                    span,
                );
                self.store(place, zero, span)?
            }
            Content::Bytes(bytes) => {
                let ty =
                    self.array_of(Int::Char.into(), Length::Fixed(bytes.len() as u64), span)?;
                let original = self.string_object(bytes, ty, span);
                let original = self.lvalue(Expr::Global(original), ty, span);
                let operands = [
                    self.address(place),
                    self.address(original),
                    self.integer(bytes.len() as i128, Int::Long, span),
                ];
                self.build(Ty::void(), span, |b| {
                    b.intrinsic(Intrinsic::CopyBytes, operands.map(|operand| operand.expr))
                })
            }
        };
        steps.push(self.discard(store));
        Ok(())
    }
}
