//! Complex numbers and GNU's vectors: rows of numbers that are values as a whole.
//!
//! In HIR each is a record, with the fields that have calls pass it as the ABI says.

use altitude_base::Type;
use altitude_hir::{self as hir, Field, TypeId};

use super::{Format, Kind, Ty, Types};

impl Types {
    /// The type of each part, if `ty` is complex.
    pub(crate) fn complex(&self, ty: Ty) -> Option<Ty> {
        if let Kind::Complex(part) = *self.kind(ty) { Some(part) } else { None }
    }

    /// The type of each lane and their number, if `ty` is a vector.
    pub(crate) fn vector(&self, ty: Ty) -> Option<(Ty, u64)> {
        if let Kind::Vector(lane, count) = *self.kind(ty) { Some((lane, count)) } else { None }
    }

    /// The type of each part and their number, if `ty` is either.
    pub(crate) fn parts(&self, ty: Ty) -> Option<(Ty, u64)> {
        self.vector(ty).or(self.complex(ty).map(|part| (part, 2)))
    }

    /// The corresponding real type (C17 6.2.5p12).
    pub(crate) fn real_part(&self, ty: Ty) -> Ty {
        self.complex(ty).unwrap_or(ty)
    }

    pub(super) fn hir_complex(&self, part: Ty, hir: &mut hir::Types) -> TypeId {
        if self.format(part) == Some(Format::Extended) {
            return hir.extended(true);
        }
        let (size, held_as) = (self.size(part).unwrap_or(0), self.hir(part));
        let fields = vec![Field::new("real", held_as, 0), Field::new("imaginary", held_as, size)];
        let record = hir.declare_record(format!("_Complex {}", self.spelling(part)));
        hir.define_record_as(record, fields, 2 * size, self.align(part));
        record
    }

    /// One of 8 or 16 bytes travels in a vector register, a smaller one as an integer, and a larger
    /// one in memory.
    pub(super) fn hir_vector(&self, lane: Ty, count: u64, hir: &mut hir::Types) -> TypeId {
        let size = count * self.size(lane).unwrap_or(0);
        let carriers = [Type::I8, Type::I16, Type::I32, Type::F64, Type::I64x2];
        let carrier = carriers.into_iter().find(|carrier| u64::from(carrier.size()) == size);
        let fields = carrier.map(|carrier| Field::new("lanes", hir.plain(carrier), 0));
        let record = hir.declare_record(format!("vector of {count} {}", self.spelling(lane)));
        hir.define_record_as(record, fields.into_iter().collect(), size, size as u32);
        record
    }
}
