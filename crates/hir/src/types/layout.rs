//! Sizes, alignments, and where elements and fields lie.

use altitude_base::{Name, Type};

use super::{Dimension, Extent, Field, Order, TypeEntry, TypeId, TypeKind, Types};
use crate::VarId;

/// A size in bytes: a constant, times the variables of any run-time extents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Width {
    bytes: u64,
    factors: Vec<VarId>,
}

/// What one subscript `i` adds to an address: `(i - low) * width`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stride {
    low: i64,
    width: Width,
}

impl Width {
    pub(super) fn fixed(bytes: u64) -> Self {
        Self { bytes, factors: Vec::new() }
    }

    /// The constant factor.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The factors that are known only at run time.
    pub fn factors(&self) -> &[VarId] {
        &self.factors
    }

    fn times(mut self, dimension: &Dimension) -> Option<Self> {
        match dimension.extent {
            Extent::Fixed(count) => self.bytes = self.bytes.checked_mul(count)?,
            Extent::Dynamic(variable) => self.factors.push(variable),
            Extent::Unknown => return None,
        }
        Some(self)
    }
}

impl Stride {
    /// The subscript of the first element.
    pub fn low(&self) -> i64 {
        self.low
    }

    /// The distance from one element to the next.
    pub fn width(&self) -> &Width {
        &self.width
    }
}

impl Types {
    /// The size of `ty`. Void, functions, undefined records, arrays of unknown extent and types
    /// too large for 64 bits have none.
    pub fn width(&self, ty: TypeId) -> Option<&Width> {
        self.entry(ty).width.as_ref()
    }

    /// The size of `ty` in bytes, if it has one that is known before run time.
    pub fn size(&self, ty: TypeId) -> Option<u64> {
        self.width(ty).filter(|width| width.factors.is_empty()).map(Width::bytes)
    }

    /// The alignment of `ty` in bytes.
    pub fn align(&self, ty: TypeId) -> u32 {
        self.entry(ty).align
    }

    /// Gives `record` these fields, in order, each at its natural alignment. If one has no size,
    /// or together they are too large, the record stays without a size.
    pub fn define_record(
        &mut self,
        record: TypeId,
        fields: impl IntoIterator<Item = (impl Into<Name>, TypeId)>,
    ) {
        let (mut end, mut align) = (0u64, 1);
        let place = |(name, ty)| {
            let offset = end.checked_next_multiple_of(self.align(ty).into())?;
            end = offset.checked_add(self.size(ty)?)?;
            align = align.max(self.align(ty));
            Some(Field::new(name, ty, offset))
        };
        if let Some(fields) = fields.into_iter().map(place).collect()
            && let Some(size) = end.checked_next_multiple_of(align.into())
        {
            self.define_record_as(record, fields, size, align);
        }
    }

    /// The stride of each subscript that an array or a pointer of type `ty` takes.
    pub fn strides(&self, ty: TypeId) -> Option<Vec<Stride>> {
        if let Some(target) = self.target(ty) {
            return Some(vec![Stride { low: 0, width: self.width(target)?.clone() }]);
        }
        let TypeKind::Array { element, dimensions, order } = self.kind(ty) else { return None };
        let mut width = self.width(*element).cloned();
        let stride = |dimension: &Dimension| {
            let stride = Stride { low: dimension.low, width: width.take()? };
            width = stride.width.clone().times(dimension);
            Some(stride)
        };
        match order {
            Order::ColumnMajor => dimensions.iter().map(stride).collect(),
            Order::RowMajor => {
                let mut strides =
                    dimensions.iter().rev().map(stride).collect::<Option<Vec<_>>>()?;
                strides.reverse();
                Some(strides)
            }
        }
    }

    /// The type left after `count` subscripts. A row-major array may be given fewer than its
    /// rank, which leaves a row.
    pub fn subscripted(&mut self, ty: TypeId, count: usize) -> Option<TypeId> {
        let TypeKind::Array { element, dimensions, order } = self.kind(ty) else {
            return self.target(ty).filter(|_| count == 1);
        };
        match (dimensions.get(count..)?, order) {
            ([], _) => Some(*element),
            (rest, Order::RowMajor) => Some(self.array(*element, rest.to_vec(), *order)),
            (_, Order::ColumnMajor) => None,
        }
    }

    pub(super) fn lay_out(&self, kind: TypeKind) -> TypeEntry {
        let scalar = |repr: Type| (Some(repr), Some(Width::fixed(repr.size().into())), repr.size());
        let (repr, width, align) = match &kind {
            TypeKind::Scalar { repr, .. } => scalar(*repr),
            TypeKind::Pointer { .. } => scalar(Type::Ptr),
            TypeKind::Array { element, dimensions, .. } => {
                let whole = |width: &Width| dimensions.iter().try_fold(width.clone(), Width::times);
                (None, self.width(*element).and_then(whole), self.align(*element))
            }
            TypeKind::Void | TypeKind::Never | TypeKind::Record(_) | TypeKind::Function { .. } => {
                (None, None, 1)
            }
        };
        TypeEntry { kind, repr, width, align }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_aligned_and_the_record_padded() {
        let mut types = Types::new();
        let record = types.declare_record("Point");
        let fields = [("tag", Type::I8), ("x", Type::F64), ("n", Type::I32)];
        types.define_record(record, fields.map(|(name, repr)| (name, types.plain(repr))));
        let offsets: Vec<_> = types.fields(record).iter().map(Field::offset).collect();
        assert_eq!(
            (offsets, types.size(record), types.align(record)),
            (vec![0, 8, 16], Some(24), 8)
        );
    }

    #[test]
    fn strides_follow_the_order() {
        let mut types = Types::new();
        let mut widths = |order| {
            let array = types.array(types.plain(Type::I32), [2, 3, 5].map(Dimension::from), order);
            types.strides(array).unwrap().iter().map(|s| s.width().bytes()).collect::<Vec<_>>()
        };
        assert_eq!(widths(Order::RowMajor), [60, 20, 4]);
        assert_eq!(widths(Order::ColumnMajor), [4, 8, 24]);
    }

    #[test]
    fn an_array_too_large_for_64_bits_has_no_size() {
        let mut types = Types::new();
        let array = types.array(types.plain(Type::I64), [u64::MAX.into()], Order::RowMajor);
        assert_eq!(types.size(array), None);
    }
}
