//! `__builtin_object_size`, and the checking functions of `_FORTIFY_SOURCE` that it feeds.
//!
//! A size is found from the expression alone: a pointer that has been through a variable has none.
//! "Unknown" is always a true answer.

use altitude_base::{Conversion, Span, recurse};
use altitude_hir::{Expr, ExprId};

use super::Value;
use super::calls::exactly;
use crate::report::Checked;
use crate::syntax::ast::{self, BinaryOp};
use crate::translator::Translator;
use crate::types::{Int, Ty};

/// At most how many bytes lie between a pointer and the end of what it points into, if that is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Room {
    /// To the end of the whole object.
    whole: Option<u64>,
    /// To the end of the innermost member.
    member: Option<u64>,
}

impl Room {
    fn of_object(size: Option<u64>) -> Self {
        Self { whole: size, member: size }
    }

    fn after(self, bytes: u64) -> Self {
        let less = |room: Option<u64>| room.map(|room| room.saturating_sub(bytes));
        Self { whole: less(self.whole), member: less(self.member) }
    }
}

impl Translator<'_> {
    /// The bit 1 of `kind` asks for the member, and the bit 2 for a lower bound in place of an upper one.
    pub(super) fn object_size(&mut self, args: &[ast::ExprId], span: Span) -> Checked<Value> {
        let [pointer, kind] = exactly(args, span)?;
        // Its code is built so that it can be looked at, but is never run.
        let pointer = self.rvalue(pointer)?;
        let size = match (self.integer_constant(kind, "the second argument")?, self.room(pointer)) {
            (0, Room { whole: Some(size), .. }) | (1, Room { member: Some(size), .. }) => size,
            (0 | 1, _) => u64::MAX,
            _ => 0,
        };
        Ok(self.integer(size.into(), Ty::size(), span))
    }

    pub(crate) fn room(&self, pointer: Value) -> Room {
        self.room_behind(pointer.expr)
    }

    fn room_behind(&self, pointer: ExprId) -> Room {
        recurse(|| match (self.b.function().expr(pointer), &self.body) {
            (&Expr::AddressOf(place), _) => self.room_from(place),
            (&Expr::Convert(Conversion::Bits, source), _) => self.room_behind(source),
            (Expr::Var(variable), Some(body)) => {
                body.rooms.get(variable).copied().unwrap_or_default()
            }
            _ => Room::default(),
        })
    }

    fn room_from(&self, place: ExprId) -> Room {
        let (function, types) = (self.b.function(), self.b.types());
        let size = types.size(function.ty(place));
        recurse(|| match *function.expr(place) {
            Expr::Var(_) => Room::of_object(size),
            // A static object may go on past its type, in a flexible member.
            Expr::Global(_) => {
                let last = types.fields(function.ty(place)).last();
                let is_flexible =
                    last.is_some_and(|last| types.size(last.ty()).is_none_or(|size| size == 0));
                Room::of_object(size.filter(|&size| size > 0 && !is_flexible))
            }
            Expr::Deref(pointer) => self.room_behind(pointer),
            Expr::Field { record, field } => {
                let fields = types.fields(function.ty(record));
                let offset = fields[field as usize].offset();
                let whole = self.room_from(record).after(offset).whole;
                // Programs run over the end of the last member, and of one of a union.
                let is_followed = fields.iter().any(|other| other.offset() > offset);
                Room { whole, member: size.filter(|&size| is_followed && size > 0).or(whole) }
            }
            Expr::Index { base, ref subscripts } => {
                let index =
                    self.known_scalar(subscripts[0]).map(|index| u64::try_from(index.signed()));
                let bytes = |index: u64| index.saturating_mul(size.unwrap_or(0));
                match (types.is_aggregate(function.ty(base)), index) {
                    (true, None) => self.room_from(base),
                    (true, Some(Ok(index))) => self.room_from(base).after(bytes(index)),
                    (false, Some(Ok(index))) => self.room_behind(base).after(bytes(index)),
                    _ => Room::default(),
                }
            }
            _ => Room::default(),
        })
    }

    /// `__builtin___memcpy_chk(to, from, size, room)` and its kin, for the function `name`. The
    /// library's check is called only to fail, so that passes see the plain function.
    pub(super) fn checked_copy(
        &mut self,
        name: &str,
        args: &[ast::ExprId],
        span: Span,
    ) -> Checked<Value> {
        let (pointer, mut steps, mut values) =
            (self.pointer_to(Ty::void()), Vec::new(), Vec::new());
        let types = [
            pointer,
            if name == "memset" { Int::Int.into() } else { pointer },
            Ty::size(),
            Ty::size(),
        ];
        for (arg, ty) in exactly::<4>(args, span)?.into_iter().zip(types) {
            let value = self.coerced(arg, ty)?;
            values.push(self.keep(value, &mut steps));
        }
        let fits = match self.known_integer(values[3]) {
            Some(room) if room == u64::MAX.into() => self.integer(1, Int::Int, span),
            _ => self.binary(BinaryOp::Le, values[2], values[3], span)?,
        };
        let plain = |this: &mut Self| this.call_library(name, pointer, &values[..3], span);
        let result = self.select(fits, plain, |this| {
            this.call_library(&format!("__{name}_chk"), pointer, &values, span)
        })?;
        Ok(self.after(steps, result))
    }
}
