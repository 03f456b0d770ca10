//! The entries of types. Only those that a variable or a function leads to are written.

use altitude_base::debug::{Encoding, Length, LocalId, Member, Qualifier, Type, TypeId};
use gimli::write::{AttributeValue as Value, UnitEntryId};
use gimli::{DwAte, DwTag};

use super::unit::Unit;

/// How many pointers, arrays, qualifiers and typedefs are looked through for a variable length.
const DEEPEST_DERIVATION: usize = 64;

/// Gives the entry of a local that holds the length of an array.
pub(super) type Lengths<'a> = &'a dyn Fn(LocalId) -> Option<UnitEntryId>;

impl Unit<'_> {
    /// Says that `entry` has the type `id`. DWARF says that it is void by saying nothing.
    pub(super) fn set_type(&mut self, entry: UnitEntryId, id: TypeId) {
        let Some(tag) = tag(self.info.ty(id)) else { return };
        let unit = &mut self.dwarf.unit;
        let own = *self.types.entry(id).or_insert_with(|| {
            let own = unit.add(unit.root(), tag);
            self.pending_types.push((own, id));
            own
        });
        self.set(entry, gimli::DW_AT_type, Value::UnitRef(own));
    }

    /// As [`set_type`](Self::set_type), for a local. A type with a variable length refers to the
    /// entry of another local, so each local that has it gets a copy.
    pub(super) fn set_local_type(
        &mut self,
        mut entry: UnitEntryId,
        mut id: TypeId,
        lengths: Lengths<'_>,
    ) {
        let info = self.info;
        let derivation = std::iter::successors(Some(id), |&id| basis(info.ty(id)));
        let is_variable =
            |id| matches!(info.ty(id), Type::Array { length: Length::Variable(_), .. });
        let variable =
            derivation.take(DEEPEST_DERIVATION).enumerate().filter(|&(_, id)| is_variable(id));
        for _ in 0..variable.last().map_or(0, |(depth, _)| depth + 1) {
            let ty = info.ty(id);
            let own = self.add(self.root(), tag(ty).expect("a derived type is not void"));
            self.set(entry, gimli::DW_AT_type, Value::UnitRef(own));
            self.fill(own, ty, lengths);
            (entry, id) = (own, basis(ty).expect("the derivation goes on to the last length"));
        }
        self.set_type(entry, id);
    }

    /// Fills in the types that have been mentioned, and those that they mention.
    pub(super) fn complete_types(&mut self) {
        while let Some((entry, id)) = self.pending_types.pop() {
            let ty = self.info.ty(id);
            self.fill(entry, ty, &|_| None);
            if let Some(basis) = basis(ty) {
                self.set_type(entry, basis);
            }
        }
    }

    /// Gives `entry` all that `ty` has but its [`basis`].
    fn fill(&mut self, entry: UnitEntryId, ty: &Type, lengths: Lengths<'_>) {
        match *ty {
            Type::Base { ref name, encoding, size } => {
                self.set_name(entry, Some(name));
                self.set(entry, gimli::DW_AT_encoding, Value::Encoding(in_dwarf(encoding)));
                self.set(entry, gimli::DW_AT_byte_size, Value::Udata(size));
            }
            Type::Pointer(_) => self.set(
                entry,
                gimli::DW_AT_byte_size,
                Value::Udata(super::ENCODING.address_size.into()),
            ),
            Type::Typedef(ref name, _) => self.set_name(entry, Some(name)),
            Type::Enum { ref name, repr, ref enumerators } => {
                self.set_name(entry, name.as_ref());
                if let Type::Base { size, .. } = *self.info.ty(repr) {
                    self.set(entry, gimli::DW_AT_byte_size, Value::Udata(size));
                }
                for &(ref name, value) in enumerators {
                    let enumerator = self.add(entry, gimli::DW_TAG_enumerator);
                    self.set_name(enumerator, Some(name));
                    let value =
                        u64::try_from(value).map_or(Value::Sdata(value as i64), Value::Udata);
                    self.set(enumerator, gimli::DW_AT_const_value, value);
                }
            }
            Type::Record { ref name, size, ref members, .. } => {
                self.set_name(entry, name.as_ref());
                match size {
                    Some(size) => self.set(entry, gimli::DW_AT_byte_size, Value::Udata(size)),
                    None => self.set(entry, gimli::DW_AT_declaration, Value::FlagPresent),
                }
                members.iter().for_each(|member| self.add_member(entry, member));
            }
            Type::Array { low, length, .. } => self.add_subrange(entry, low, length, lengths),
            Type::Vector(_, lanes) => {
                self.set(entry, gimli::DW_AT_GNU_vector, Value::FlagPresent);
                self.add_subrange(entry, 0, Length::Fixed(lanes), lengths);
            }
            Type::Function { ref params, is_variadic, .. } => {
                if params.is_some() {
                    self.set(entry, gimli::DW_AT_prototyped, Value::FlagPresent);
                }
                for &param in params.iter().flatten() {
                    let parameter = self.add(entry, gimli::DW_TAG_formal_parameter);
                    self.set_type(parameter, param);
                }
                if is_variadic {
                    self.add(entry, gimli::DW_TAG_unspecified_parameters);
                }
            }
            _ => {}
        }
    }

    fn add_member(&mut self, record: UnitEntryId, member: &Member) {
        let (entry, offset) =
            (self.add(record, gimli::DW_TAG_member), Value::Udata(member.offset()));
        self.set_name(entry, member.name());
        self.set_type(entry, member.ty());
        match member.width() {
            Some(width) => {
                self.set(entry, gimli::DW_AT_bit_size, Value::Udata(width.into()));
                self.set(entry, gimli::DW_AT_data_bit_offset, offset);
            }
            None => self.set(entry, gimli::DW_AT_data_member_location, offset),
        }
    }

    fn add_subrange(&mut self, array: UnitEntryId, low: i64, length: Length, lengths: Lengths<'_>) {
        let entry = self.add(array, gimli::DW_TAG_subrange_type);
        if low != 0 {
            self.set(entry, gimli::DW_AT_lower_bound, Value::Sdata(low));
        }
        let count = match length {
            Length::Fixed(count) => Some(Value::Udata(count)),
            Length::Variable(local) => lengths(local).map(Value::UnitRef),
            _ => None,
        };
        if let Some(count) = count {
            self.set(entry, gimli::DW_AT_count, count);
        }
    }
}

/// The type that `ty` is derived from, which its entry names as its own type.
fn basis(ty: &Type) -> Option<TypeId> {
    match *ty {
        Type::Pointer(basis)
        | Type::Qualified(_, basis)
        | Type::Typedef(_, basis)
        | Type::Vector(basis, _)
        | Type::Enum { repr: basis, .. }
        | Type::Array { element: basis, .. }
        | Type::Function { result: basis, .. } => Some(basis),
        _ => None,
    }
}

/// The tag of `ty`, unless it is void.
fn tag(ty: &Type) -> Option<DwTag> {
    Some(match ty {
        Type::Void => return None,
        Type::Base { .. } => gimli::DW_TAG_base_type,
        Type::Pointer(_) => gimli::DW_TAG_pointer_type,
        Type::Qualified(Qualifier::Const, _) => gimli::DW_TAG_const_type,
        Type::Qualified(Qualifier::Volatile, _) => gimli::DW_TAG_volatile_type,
        Type::Qualified(Qualifier::Restrict, _) => gimli::DW_TAG_restrict_type,
        Type::Qualified(Qualifier::Atomic, _) => gimli::DW_TAG_atomic_type,
        Type::Typedef(..) => gimli::DW_TAG_typedef,
        Type::Enum { .. } => gimli::DW_TAG_enumeration_type,
        Type::Record { is_union: true, .. } => gimli::DW_TAG_union_type,
        Type::Record { .. } => gimli::DW_TAG_structure_type,
        Type::Array { .. } | Type::Vector(..) => gimli::DW_TAG_array_type,
        Type::Function { .. } => gimli::DW_TAG_subroutine_type,
        _ => gimli::DW_TAG_unspecified_type,
    })
}

fn in_dwarf(encoding: Encoding) -> DwAte {
    match encoding {
        Encoding::Signed => gimli::DW_ATE_signed,
        Encoding::SignedChar => gimli::DW_ATE_signed_char,
        Encoding::UnsignedChar => gimli::DW_ATE_unsigned_char,
        Encoding::Bool => gimli::DW_ATE_boolean,
        Encoding::Float => gimli::DW_ATE_float,
        Encoding::Complex => gimli::DW_ATE_complex_float,
        _ => gimli::DW_ATE_unsigned,
    }
}
