//! Where each iteration finds a place.

use altitude_base::{BinOp, Conversion, Scalar, Symbol, Type, recurse};
use altitude_hir::{Expr, ExprId};

use super::{Result, Value, Walker};
use crate::vectorize::plan::{Elements, Enclosure, Linear, StepId, Stream};
use crate::vectorize::remarks::Refusal;

const IRREGULAR: &str = "is reached in a way that vectors cannot follow";
/// No stream has longer strides or offsets, so that arithmetic on those cannot overflow.
const FURTHEST: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub(super) enum Place {
    /// Its stride is in bytes.
    Linear(Linear),
    /// It lies `index * bytes` after the invariant place `anchor`.
    Indexed { anchor: ExprId, index: StepId, bytes: i64 },
}

impl Place {
    /// The hoisted place.
    pub(super) fn first(self) -> ExprId {
        match self {
            Self::Linear(Linear { first, .. }) | Self::Indexed { anchor: first, .. } => first,
        }
    }

    /// One that moves as this does, from `first`.
    fn at(self, first: ExprId) -> Self {
        match self {
            Self::Linear(linear) => Self::Linear(Linear { first, ..linear }),
            Self::Indexed { index, bytes, .. } => Self::Indexed { anchor: first, index, bytes },
        }
    }
}

impl Walker<'_, '_> {
    pub(super) fn place(&mut self, id: ExprId) -> Result<Place> {
        let (expr, motion) = match self.function().expr(id).clone() {
            Expr::Var(variable) => {
                return Ok(Place::Linear(Linear::invariant(self.variable(variable))));
            }
            global @ Expr::Global(_) => (global, Place::Linear(Linear::invariant(id))),
            Expr::Deref(pointer) => {
                let pointer = self.container(pointer, id)?;
                (Expr::Deref(pointer.first()), pointer)
            }
            Expr::Field { record, field } => {
                let record = self.container(record, id)?;
                (Expr::Field { record: record.first(), field }, record)
            }
            Expr::Index { base, subscripts } => self.element(id, base, subscripts)?,
            _ => return Err("it has a value that is not a scalar".into()),
        };
        Ok(motion.at(self.hoist(expr, self.function().ty(id))))
    }

    /// The aggregate or the pointer `id`, which locates the place `whole`.
    fn container(&mut self, id: ExprId, whole: ExprId) -> Result<Place> {
        if self.types.is_aggregate(self.function().ty(id)) {
            return recurse(|| self.place(id));
        }
        match self.value(id) {
            Ok(Value::Linear(pointer)) => Ok(Place::Linear(pointer)),
            _ => Err(Refusal::Access(whole, IRREGULAR)),
        }
    }

    /// `base[subscripts]`, which is the place `whole`, in the first iteration, and how it moves.
    fn element(
        &mut self,
        whole: ExprId,
        base: ExprId,
        mut subscripts: Box<[ExprId]>,
    ) -> Result<(Expr, Place)> {
        let (ty, irregular) = (self.function().ty(base), Refusal::Access(whole, IRREGULAR));
        let mut motion = self.container(base, whole)?;
        let mut base = motion.first();
        // A variable may hold a pointer of another type, and the type gives the strides.
        if self.function().ty(base) != ty {
            base = self.hoist(Expr::Convert(Conversion::Bits, base), ty);
        }
        let dimensions = self.types.strides(ty).expect("verified");
        for (subscript, dimension) in subscripts.iter_mut().zip(&dimensions) {
            let (index, width) = (self.value(*subscript)?, dimension.width());
            let moves = !matches!(index, Value::Linear(Linear { stride: 0, .. }));
            let varies = |extent| moves || self.assigned.contains(extent);
            let bytes =
                i64::try_from(width.bytes()).ok().filter(|_| !width.factors().iter().any(varies));
            let bytes = bytes.ok_or(irregular)?;
            (*subscript, motion) = match (index, motion) {
                (Value::Linear(index), _) if !moves => (index.first, motion),
                (Value::Linear(index), Place::Linear(Linear { first, stride })) => {
                    self.keep_from_wrapping(index, true);
                    let stride =
                        bytes.checked_mul(index.stride).and_then(|own| own.checked_add(stride));
                    (index.first, Place::Linear(Linear { first, stride: stride.ok_or(irregular)? }))
                }
                (Value::Varying(index), Place::Linear(Linear { first: anchor, stride: 0 })) => (
                    self.constant(Scalar::zero(Type::I64)),
                    Place::Indexed { anchor, index, bytes },
                ),
                _ => return Err(irregular),
            };
        }
        Ok((Expr::Index { base, subscripts }, motion))
    }

    /// The elements of `place`, which moves, and is written as `node`.
    pub(super) fn elements(&mut self, node: ExprId, place: Place) -> Result<Elements> {
        let element =
            self.types.repr(self.function().ty(node)).filter(|repr| repr.vector().is_some());
        let width =
            i64::from(element.ok_or(Refusal::Access(node, "is not an array of numbers"))?.size());
        let in_elements = |bytes: i64| {
            let is_regular = bytes % width == 0 && bytes.unsigned_abs() < FURTHEST;
            if is_regular { Ok(bytes / width) } else { Err(Refusal::Access(node, IRREGULAR)) }
        };
        Ok(match place {
            Place::Indexed { anchor, index, bytes } => {
                Elements::Indexed { anchor, index, scale: in_elements(bytes)? }
            }
            Place::Linear(Linear { first, stride }) => {
                let (mut anchor, mut offset) = (first, 0);
                while let Some((nearer, distance)) = self.earlier_neighbour(anchor) {
                    (anchor, offset) = (nearer, offset + distance);
                }
                Elements::Stream(Stream { anchor, offset, stride: in_elements(stride)?, width })
            }
        })
    }

    /// A simpler place of the same type as the hoisted `place`, and how many elements that lies after it.
    fn earlier_neighbour(&mut self, place: ExprId) -> Option<(ExprId, i64)> {
        let (ty, width) = (self.function().ty(place), u64::from(self.repr(place).size()));
        let small = |this: &Self, id| {
            let constant = this.as_constant(Value::Linear(Linear::invariant(id)))?;
            i16::try_from(constant.signed()).ok().map(i64::from)
        };
        let (neighbour, distance) = match self.function().expr(place).clone() {
            Expr::Deref(pointer) => {
                let Expr::AddressOf(same) = *self.function().expr(pointer) else { return None };
                return (self.function().ty(same) == ty).then_some((same, 0));
            }
            Expr::Field { record, field } => {
                let fields = self.types.fields(self.function().ty(record));
                let first = fields
                    .iter()
                    .position(|other| other.ty() == ty)
                    .filter(|&first| first != field as usize)?;
                let bytes = fields[field as usize].offset().checked_sub(fields[first].offset())?;
                if bytes % width != 0 || bytes >= FURTHEST {
                    return None;
                }
                (Expr::Field { record, field: first as u32 }, (bytes / width) as i64)
            }
            Expr::Index { base, mut subscripts } => {
                let dimensions = self.types.strides(self.function().ty(base))?;
                let (last, dimension) = subscripts.iter_mut().zip(&dimensions).next_back()?;
                if dimension.width().bytes() != width || !dimension.width().factors().is_empty() {
                    return None;
                } else if let (Some(term), false) =
                    (small(self, *last), self.types.is_aggregate(self.function().ty(base)))
                {
                    return Some((self.hoist(Expr::Deref(base), ty), term));
                }
                let Expr::Binary(op, _, left, right) = *self.function().expr(*last) else {
                    return None;
                };
                let (rest, term) = match (op, small(self, left), small(self, right)) {
                    (BinOp::Add, _, Some(term)) => (left, term),
                    (BinOp::Add, Some(term), _) => (right, term),
                    (BinOp::Sub, _, Some(term)) => (left, -term),
                    _ => return None,
                };
                if !self.promised.contains(last) && self.repr(rest).bits() < 64 {
                    return None;
                }
                *last = rest;
                (Expr::Index { base, subscripts }, term)
            }
            _ => return None,
        };
        Some((self.hoist(neighbour, ty), distance))
    }

    /// The variable or the global that the hoisted `place` seems to be a part of. A test before the
    /// vector loop makes sure.
    pub(super) fn enclosure(&self, mut place: ExprId) -> Option<Enclosure> {
        let (function, declarations) = (self.function(), self.editor.context.declarations);
        let size = loop {
            place = match *function.expr(place) {
                // A pointer that is read from somewhere may lead anywhere.
                ref read
                    if read.is_place()
                        && self.types.repr(function.ty(place)) == Some(Type::Ptr) =>
                {
                    return None;
                }
                Expr::Field { record: whole, .. }
                | Expr::Index { base: whole, .. }
                | Expr::Deref(whole) => whole,
                Expr::AddressOf(whole) | Expr::Convert(Conversion::Bits, whole) => whole,
                Expr::Var(_) if self.types.is_aggregate(function.ty(place)) => {
                    break self.types.size(function.ty(place))?;
                }
                // A weak global may be missing, or give way to a smaller one.
                Expr::Global(id) if !declarations.binding(Symbol::Global(id)).is_weak() => {
                    break declarations.global(id).size();
                }
                _ => return None,
            };
        };
        i64::try_from(size)
            .ok()
            .filter(|&size| size >= 8)
            .map(|size| Enclosure { object: place, size })
    }
}
