//! When two types are compatible, and the composite type that they then have (C17 6.2.7).

use altitude_base::recurse;
use altitude_hir as hir;

use super::{FunctionType, Kind, Length, Ty, Types};

impl Types {
    /// The default argument promotions.
    pub(crate) fn promoted(&self, ty: Ty) -> Ty {
        match self.int(ty) {
            Some(int) => int.promoted().into(),
            None if ty.is(Ty::float()) => Ty::double(),
            None => ty.unqualified(),
        }
    }

    /// The type that has all that `a` and `b` say, if they are compatible.
    pub(crate) fn composite(&mut self, a: Ty, b: Ty, hir: &mut hir::Types) -> Option<Ty> {
        if a.qualifiers != b.qualifiers {
            return None;
        }
        if a.is(b) {
            return Some(a);
        }
        let kind = recurse(|| match (self.kind(a).clone(), self.kind(b).clone()) {
            (kind @ Kind::Enum(_), Kind::Int(_)) | (Kind::Int(_), kind @ Kind::Enum(_)) => {
                (self.int(a) == self.int(b)).then_some(kind)
            }
            (Kind::Pointer(a), Kind::Pointer(b)) => Some(Kind::Pointer(self.composite(a, b, hir)?)),
            (Kind::Array(a, first), Kind::Array(b, second)) => {
                let length = match (first, second) {
                    (Length::Fixed(first), Length::Fixed(second)) if first != second => {
                        return None;
                    }
                    (Length::Missing, known) | (Length::Variable(_), known @ Length::Fixed(_)) => {
                        known
                    }
                    (Length::Variable(None), known @ Length::Variable(_)) | (known, _) => known,
                };
                Some(Kind::Array(self.composite(a, b, hir)?, length))
            }
            (Kind::Function(a), Kind::Function(b)) => {
                Some(Kind::Function(self.composite_function(&a, &b, hir)?.into()))
            }
            _ => None,
        })?;
        Some(self.intern(kind, hir).with(a.qualifiers))
    }

    fn composite_function(
        &mut self,
        a: &FunctionType,
        b: &FunctionType,
        hir: &mut hir::Types,
    ) -> Option<FunctionType> {
        let result = self.composite(a.result, b.result, hir)?;
        let params = match (&a.params, &b.params) {
            (None, None) => None,
            // Without a prototype, only arguments that promotion leaves alone can be passed.
            (Some(params), None) | (None, Some(params)) => {
                let is_promoted = |&param: &Ty| self.size(self.promoted(param)) == self.size(param);
                Some(params.iter().all(is_promoted).then(|| params.clone())?)
            }
            (Some(first), Some(second)) if first.len() == second.len() => {
                let merge = |(&a, &b): (&Ty, &Ty)| {
                    Some(self.composite(a.unqualified(), b.unqualified(), hir)?.with(b.qualifiers))
                };
                Some(first.iter().zip(second).map(merge).collect::<Option<_>>()?)
            }
            _ => return None,
        };
        (a.is_variadic == b.is_variadic).then_some(FunctionType {
            result,
            params,
            is_variadic: a.is_variadic,
        })
    }

    /// The type that the usual arithmetic conversions give.
    pub(crate) fn common_type(&mut self, a: Ty, b: Ty, hir: &mut hir::Types) -> Ty {
        if a.is(b) && self.complex(a).is_some() {
            return a;
        } else if self.complex(a).or(self.complex(b)).is_some() {
            let part = self.common_type(self.real_part(a), self.real_part(b), hir);
            return self.intern(Kind::Complex(part), hir);
        } else if let (Some(a), Some(b)) = (self.int(a), self.int(b)) {
            return a.common(b).into();
        }
        let rank = |&ty: &Ty| match *self.kind(ty) {
            Kind::Real(real) => (false, Some(real)),
            _ => (self.is_exotic(ty), None),
        };
        std::cmp::max_by_key(a, b, rank)
    }
}
