//! The initializer of an automatic object, as assignments to the parts of one that starts as zeros.
//! A range designator becomes a loop.

use altitude_base::{Intrinsic, Span, recurse};
use altitude_hir::{Expr, StmtId, VarId};

use super::{Content, Part};
use crate::report::{Checked, fail};
use crate::translator::Translator;
use crate::types::{Int, Length};
use crate::typing::Value;

impl Translator<'_> {
    /// Adds to `steps` the writing of the subobjects of `variable` at the end of `path`.
    pub(super) fn write_variable(
        &mut self,
        variable: VarId,
        path: &[Part],
        mut content: Content<'_>,
        steps: &mut Vec<StmtId>,
        span: Span,
    ) -> Checked<()> {
        let is_open = |part: &Part| matches!(self.types.array(part.ty), Some((_, Length::Missing)));
        if path[1..].iter().any(is_open) {
            return fail!(
                span,
                "a flexible array member can be initialized only in a static object"
            );
        }
        if let Content::Value(value) = &mut content
            && path.iter().any(Part::is_range)
        {
            *value = self.save(*value, steps);
        }
        // The place is nowhere spelt out, so views show it as the variable that it lies in.
        let name = self.b.function().variable(variable).span();
        let whole = self.lvalue(Expr::Var(variable), path[0].ty, name);
        steps.push(self.write_inside(whole, &path[1..], content, span)?);
        Ok(())
    }

    /// Writes what `path` leads to from `place`.
    fn write_inside(
        &mut self,
        mut place: Value,
        path: &[Part],
        content: Content<'_>,
        span: Span,
    ) -> Checked<StmtId> {
        let name = place.span;
        for (depth, part) in path.iter().enumerate() {
            if part.is_range() {
                return self.counted_loop(part.indices(), span, |this, index| {
                    let element = this.element(place, index, name)?;
                    recurse(|| this.write_inside(element, &path[depth + 1..], content, span))
                });
            }
            place = match part.member {
                Some(member) => self.field(place, member, name),
                None => {
                    let int = if Int::Int.holds(part.index.into()) { Int::Int } else { Int::Long };
                    let index = self.integer(part.index.into(), int, span);
                    self.element(place, index, name)?
                }
            };
        }
        let store = match content {
            Content::Value(value) => self.store(place, value, span)?,
            Content::Zero => {
                let held_as = self.types.hir(place.ty);
                let zero = self.build(place.ty.unqualified(), span, |b| b.zero(held_as));
                self.store(place, zero, span)?
            }
            Content::Bytes(bytes) => self.write_bytes(place, bytes, span)?,
        };
        Ok(self.discard(store))
    }

    fn write_bytes(&mut self, place: Value, bytes: &[u8], span: Span) -> Checked<Value> {
        let size = bytes.len() as u64;
        let ty = self.array_of(self.types.char.into(), Length::Fixed(size), span)?;
        let original = self.entities.string(bytes, ty, span, &self.types, &mut self.b);
        let original = self.lvalue(Expr::Global(original), ty, span);
        if self.types.has_volatile(place.ty) {
            let mut steps = Vec::new();
            self.copy_pieces(place, Some(original), size, &mut steps, span)?;
            return Ok(self.void(steps, span));
        }
        let (to, from) = (self.address(place), self.address(original));
        let size = self.integer(size.into(), Int::Long, span);
        Ok(self.intrinsic(Intrinsic::CopyBytes, &[to, from, size], span))
    }
}
