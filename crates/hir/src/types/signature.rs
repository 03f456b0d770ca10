//! From function types to the signatures that the lower altitudes know.

use std::sync::Arc;

use altitude_base::{Aggregate, Param, Passing, Signature, Type};

use super::{TypeId, TypeKind, Types};

impl Types {
    /// The signature of a function of type `function`, or of a call to it that passes `extra`
    /// variadic arguments. An aggregate result becomes a first parameter.
    pub fn signature(&self, function: TypeId, extra: &[TypeId]) -> Option<Signature> {
        let TypeKind::Function { params, result, variadic } = self.kind(function) else {
            return None;
        };
        let mut all = Vec::with_capacity(params.len() + extra.len());
        if self.is_aggregate(*result) {
            all.push(Param::new(Type::Ptr, Passing::Result(self.aggregate(*result)?)));
        }
        let fixed = all.len() + params.len();
        for &ty in params.iter().chain(extra) {
            all.push(self.param(ty)?);
        }
        let scalar = self.repr(*result).map(|repr| Param::new(repr, self.extension(*result)));
        let signature = Signature::new(all, scalar);
        let signature =
            if self.is_never(*result) { signature.never_returning() } else { signature };
        Some(if *variadic { signature.variadic(fixed) } else { signature })
    }

    /// How an argument of type `ty` travels.
    pub fn param(&self, ty: TypeId) -> Option<Param> {
        Some(match (self.repr(ty), self.kind(ty)) {
            (Some(repr), TypeKind::Pointer { restrict: true, .. }) => {
                Param::new(repr, Passing::Restrict)
            }
            (Some(repr), _) => Param::new(repr, self.extension(ty)),
            (None, _) => Param::new(Type::Ptr, Passing::ByValue(self.aggregate(ty)?)),
        })
    }

    fn extension(&self, ty: TypeId) -> Passing {
        match self.size(ty) {
            Some(..4) if self.is_signed(ty) => Passing::SignExtended,
            Some(..4) => Passing::ZeroExtended,
            _ => Passing::Plain,
        }
    }

    fn aggregate(&self, ty: TypeId) -> Option<Arc<Aggregate>> {
        let size = self.size(ty)?;
        let (mut scalars, mut extended) = (Vec::new(), Vec::new());
        let mut pending =
            Vec::from_iter((size <= Aggregate::LARGEST_IN_REGISTERS).then_some((0, ty)));
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some((offset, part)) = pending.pop() {
            if offset >= size || !seen.insert((offset, part)) {
                continue;
            } else if Some(part) == self.extended[0] {
                extended.push(offset);
                continue;
            }
            scalars.extend(self.repr(part).map(|repr| (offset, repr)));
            pending.extend(self.fields(part).iter().map(|field| (offset + field.offset, field.ty)));
            if let TypeKind::Array { element, .. } = *self.kind(part)
                && let (Some(whole), Some(step @ 1..)) = (self.size(part), self.size(element))
            {
                pending.extend((0..whole / step).map(|index| (offset + index * step, element)));
            }
        }
        scalars.sort_unstable();
        scalars.dedup();
        extended.sort_unstable();
        let aggregate = Aggregate::new(size, self.align(ty), scalars);
        Some(Arc::new(aggregate.with_extended(extended, Some(ty) == self.extended[1])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::Field;

    #[test]
    fn a_record_that_contains_itself_is_described_up_to_its_size() {
        let mut types = Types::new();
        let (record, int) = (types.declare_record("Endless"), types.plain(Type::I32));
        let fields = vec![Field::new("n", int, 0), Field::new("rest", record, 4)];
        types.define_record_as(record, fields, 8, 4);
        let expected = Aggregate::new(8, 4, vec![(0, Type::I32), (4, Type::I32)]);
        assert_eq!(types.aggregate(record), Some(Arc::new(expected)));
    }
}
