//! The layout of structs and unions, as the System V ABI and GCC have it.

use std::cell::Cell;

use altitude_base::Name;
use altitude_hir::{self as hir, Field};
use rustc_hash::FxHashMap;

use super::{Int, Kind, Length, TagState, Ty, Types};
use crate::debug::Written;
use crate::syntax::ast::{Ident, Qualifiers};

/// Sizes must fit in a `ptrdiff_t`.
const LARGEST: u64 = i64::MAX as u64;

#[derive(Default)]
pub(crate) struct Record {
    pub(crate) is_union: bool,
    /// Unnamed bit-fields are not members.
    pub(crate) members: Vec<Member>,
    /// The member that has each name, or the anonymous one that it lies in.
    pub(crate) by_name: FxHashMap<Ident, usize>,
    pub(crate) has_const: bool,
    has_volatile: bool,
    pub(crate) has_exotic: bool,
    /// Whether a value of any member's type may be passed for it.
    pub(crate) is_transparent: Cell<bool>,
}

#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub(crate) name: Option<Ident>,
    pub(crate) ty: Ty,
    pub(crate) written: Written,
    pub(crate) offset: u64,
    pub(crate) align: u32,
    /// Its position among the fields of the HIR record.
    pub(crate) field: usize,
    pub(crate) bits: Option<BitField>,
}

/// Where a bit-field lies. The bytes that it touches, and no others, are *chunks*: unsigned,
/// aligned fields of the HIR record. A store can then disturb no member that is not a bit-field.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BitField {
    pub(crate) first_chunk: u32,
    pub(crate) chunks: u8,
    /// How many bits of the first chunk lie below it.
    pub(crate) shift: u8,
    pub(crate) width: u8,
    /// Whether it is really an integer of a big-endian record. Like a bit-field, that has no address.
    pub(crate) is_reversed: bool,
}

/// A member as it is declared.
pub(crate) struct MemberSpec {
    pub(crate) name: Option<(Ident, Name)>,
    pub(crate) ty: Ty,
    pub(crate) written: Written,
    pub(crate) width: Option<u8>,
    pub(crate) is_packed: bool,
    pub(crate) is_reversed: bool,
    pub(crate) align: Option<u32>,
}

impl Types {
    /// Completes the record `ty`, unless it is too large. `pack` caps the alignment of members.
    pub(crate) fn define_record(
        &mut self,
        ty: Ty,
        specs: Vec<MemberSpec>,
        pack: Option<u32>,
        least_align: u32,
        hir: &mut hir::Types,
    ) -> Option<()> {
        let Kind::Record(tag) = *self.kind(ty) else { return None };
        let mut record = Record { is_union: self.tags[tag].is_union, ..Record::default() };
        let (mut fields, mut align) = (Vec::new(), least_align);
        // Positions are in bits.
        let (mut next, mut end) = (0u128, 0u128);
        for spec in specs {
            let (natural, size) =
                (self.align(spec.ty), 8 * u128::from(self.size(spec.ty).unwrap_or(0)));
            // Under `#pragma pack`, GCC overlooks `packed` on a bit-field.
            let is_packed = spec.is_packed && (pack.is_none() || spec.width.is_none());
            let (asked, most) = (spec.align.unwrap_or(1), pack.unwrap_or(u32::MAX));
            let member_align = if is_packed { 1 } else { natural }.max(asked).min(most);
            let from = if record.is_union { 0 } else { next };
            let aligned = |align: u32| from.next_multiple_of(8 * u128::from(align));
            let start = match spec.width.map(u128::from) {
                Some(0) => aligned(natural.max(asked)),
                Some(width) => {
                    let earliest = spec.align.map_or(from, |_| aligned(asked.min(most)));
                    let straddles = earliest % (8 * u128::from(natural)) + width > size;
                    if straddles && !is_packed && pack.is_none() {
                        aligned(natural)
                    } else {
                        earliest
                    }
                }
                None => aligned(member_align),
            };
            next = start + spec.width.map_or(size, u128::from);
            end = end.max(next);

            let offset = u64::try_from(start / 8).ok().filter(|&offset| offset <= LARGEST)?;
            let field = fields.len();
            let name = spec.name.as_ref().map_or("(anonymous)".into(), |(_, name)| name.clone());
            let width = spec.width.or(spec.is_reversed.then_some(size as u8));
            match width {
                Some(0) => {}
                Some(_) => fields.extend(
                    chunks(offset, next.div_ceil(8) as u64)
                        .map(|(at, int)| Field::new(name.clone(), self.hir(int.into()), at)),
                ),
                None => fields.push(Field::new(name, self.hir(spec.ty), offset)),
            }
            if spec.name.is_some() || spec.width.is_none() {
                let chunks = (fields.len() - field) as u8;
                let bits = width.map(|width| BitField {
                    first_chunk: field as u32,
                    chunks,
                    shift: (start % 8) as u8,
                    width,
                    is_reversed: spec.is_reversed,
                });
                let name = spec.name.map(|(ident, _)| ident);
                let member = Member {
                    name,
                    ty: spec.ty,
                    written: spec.written,
                    offset,
                    align: member_align,
                    field,
                    bits,
                };
                self.add_member(&mut record, member);
                align = align.max(member_align);
            }
        }

        let size = u64::try_from(end.div_ceil(8).next_multiple_of(align.into()))
            .ok()
            .filter(|&size| size <= LARGEST)?;
        hir.define_record_as(self.hir(ty), fields, size, align);
        let entry = &mut self.entries[ty.shape];
        (entry.size, entry.align) = (Some(size), align);
        self.tags[tag].state = TagState::Record(record.into());
        Some(())
    }

    /// System V's `va_list`: an array of one record, so that it is passed by reference.
    pub(crate) fn va_list(&mut self, hir: &mut hir::Types) -> Ty {
        if let Some(known) = self.va_list {
            return known;
        }
        let record = self.new_tag("struct", "__va_list_tag", hir);
        let (offset, pointer) = (Int::Unsigned.into(), self.intern(Kind::Pointer(Ty::void()), hir));
        let member = |ty| MemberSpec {
            name: None,
            ty,
            written: None,
            width: None,
            is_packed: false,
            is_reversed: false,
            align: None,
        };
        self.define_record(
            record,
            [offset, offset, pointer, pointer].map(member).into(),
            None,
            1,
            hir,
        );
        let list = self.intern(Kind::Array(record, Length::Fixed(1)), hir);
        *self.va_list.insert(list)
    }

    fn add_member(&self, record: &mut Record, member: Member) {
        let (position, innermost) = (record.members.len(), self.innermost(member.ty));
        let inner = self.record(innermost).unwrap_or_default();
        record.has_const |= member.ty.qualifiers.has(Qualifiers::CONST) || inner.has_const;
        record.has_volatile |= self.has_volatile(member.ty);
        record.has_exotic |= self.is_exotic(innermost) || inner.has_exotic;
        match member.name {
            Some(name) => _ = record.by_name.insert(name, position),
            None => record.by_name.extend(inner.by_name.keys().map(|&name| (name, position))),
        }
        record.members.push(member);
    }

    /// Whether `ty` is volatile, or has an element or a member that is.
    pub(crate) fn has_volatile(&self, ty: Ty) -> bool {
        ty.qualifiers.has(Qualifiers::VOLATILE)
            || self.record(self.innermost(ty)).is_some_and(|record| record.has_volatile)
    }

    /// The positions of the members that lead to `name`, through any anonymous ones.
    pub(crate) fn member_path(&self, mut ty: Ty, name: Ident) -> Option<Vec<(usize, Member)>> {
        let mut path = Vec::new();
        loop {
            let record = self.record(ty)?;
            let position = *record.by_name.get(&name)?;
            let (_, member) = *path.push_mut((position, record.members[position]));
            if member.name.is_some() {
                return Some(path);
            }
            ty = member.ty;
        }
    }
}

/// The fewest aligned unsigned integers that cover the bytes from `start` up to `end`.
fn chunks(mut start: u64, end: u64) -> impl Iterator<Item = (u64, Int)> {
    std::iter::from_fn(move || {
        let size = [8, 4, 2, 1]
            .into_iter()
            .find(|&size| start.is_multiple_of(size) && start + size <= end)?;
        start += size;
        Some((start - size, Int::sized(size, false)?))
    })
}
