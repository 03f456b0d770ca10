//! The types of a module. They give layout and names; what an operation does is in the operation.

mod display;
mod layout;
mod signature;

use altitude_base::{Id, IdVec, Name, Type, define_id};
use rustc_hash::FxHashMap;

pub use layout::{Stride, Width};

use crate::VarId;

define_id! {
    /// A type of a module. Two types of the same structure have the same id, unless they are records.
    pub struct TypeId = "type";
}

/// The structure of a type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeKind {
    /// The type of an expression that has no value.
    Void,
    /// A number, a bool or a vector.
    Scalar {
        /// What the source language calls it.
        name: Name,
        /// How it is held.
        repr: Type,
        /// Whether [`Builder::convert`](crate::Builder::convert) and calls extend it by its sign.
        signed: bool,
    },
    /// An address.
    Pointer {
        /// What lies there.
        target: TypeId,
        /// As a parameter: whether it is [`Passing::Restrict`](altitude_base::Passing::Restrict).
        restrict: bool,
    },
    /// An array of any rank.
    Array {
        /// What it holds.
        element: TypeId,
        /// Its dimensions, in the order that subscripts are written.
        dimensions: Box<[Dimension]>,
        /// Which subscript runs fastest in memory.
        order: Order,
    },
    /// Named fields at fixed offsets. Those of a union overlap.
    Record(Record),
    /// A function. Only a pointer to one is a value.
    Function {
        /// The types of the fixed parameters.
        params: Box<[TypeId]>,
        /// The type of the result, which may be void.
        result: TypeId,
        /// Whether more arguments may follow.
        variadic: bool,
    },
    /// The type of an expression that control never comes out of, such as a trap or a `return`. The
    /// [`Builder`](crate::Builder) lets it stand where a value of any type is wanted.
    Never,
}

/// The range of one subscript.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dimension {
    low: i64,
    extent: Extent,
}

/// How many values a subscript takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    /// This many.
    Fixed(u64),
    /// As many as this signed integer variable holds. It belongs to the function that uses the
    /// type, and must keep its value for as long as the type is in use.
    Dynamic(VarId),
    /// It is not said. Only the slowest dimension can do without; the array then has no size.
    Unknown,
}

/// The order of an array's elements in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    /// The last subscript runs fastest.
    RowMajor,
    /// The first subscript runs fastest.
    ColumnMajor,
}

/// The name and fields of a record type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Record {
    name: Name,
    fields: Box<[Field]>,
}

/// A field of a [`Record`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    name: Name,
    ty: TypeId,
    offset: u64,
}

/// All the types of a module.
#[derive(Clone, Debug)]
pub struct Types {
    entries: IdVec<TypeId, TypeEntry>,
    interned: FxHashMap<TypeKind, TypeId>,
    /// The scalars with the IR's own names, in the order of [`Type::ALL`].
    plain: Vec<TypeId>,
    /// A pointer to each of those.
    plain_pointers: Vec<TypeId>,
    void: TypeId,
    /// The extended float and the complex number of two, once they have been asked for.
    extended: [Option<TypeId>; 2],
}

#[derive(Clone, Debug)]
struct TypeEntry {
    kind: TypeKind,
    repr: Option<Type>,
    width: Option<Width>,
    align: u32,
}

impl Types {
    pub(crate) fn new() -> Self {
        let mut entries = IdVec::new();
        let void =
            entries.push(TypeEntry { kind: TypeKind::Void, repr: None, width: None, align: 1 });
        let interned = FxHashMap::from_iter([(TypeKind::Void, void)]);
        let (plain, plain_pointers, extended) = Default::default();
        let mut types = Self { entries, interned, plain, plain_pointers, void, extended };
        types.plain = (Type::ALL.iter())
            .map(|&repr| match repr {
                Type::Ptr => types.pointer(void),
                _ => types.scalar(repr.name(), repr, repr != Type::Bool),
            })
            .collect();
        types.plain_pointers = Type::ALL.iter().map(|&it| types.pointer(types.plain(it))).collect();
        types
    }

    /// The type of an expression that has no value.
    pub fn void(&self) -> TypeId {
        self.void
    }

    /// The type of an expression that [never has a value](TypeKind::Never), or the result of a function
    /// that never returns.
    pub fn never(&mut self) -> TypeId {
        self.intern(TypeKind::Never)
    }

    /// Whether `ty` is [`never`](Self::never).
    #[inline]
    pub fn is_never(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Never)
    }

    /// The type that is just `repr`: `bool`, a signed `i32`, a pointer to void.
    pub fn plain(&self, repr: Type) -> TypeId {
        self.plain[repr as usize]
    }

    /// A pointer to [`plain(repr)`](Self::plain), for a pass, which cannot add types.
    pub fn plain_pointer(&self, repr: Type) -> TypeId {
        self.plain_pointers[repr as usize]
    }

    /// A number type that views call `name`.
    pub fn scalar(&mut self, name: impl Into<Name>, repr: Type, signed: bool) -> TypeId {
        self.intern(TypeKind::Scalar { name: name.into(), repr, signed })
    }

    /// A pointer to `target`.
    pub fn pointer(&mut self, target: TypeId) -> TypeId {
        self.intern(TypeKind::Pointer { target, restrict: false })
    }

    /// An array of `element`, which must have its size by now.
    pub fn array(
        &mut self,
        element: TypeId,
        dimensions: impl IntoIterator<Item = Dimension>,
        order: Order,
    ) -> TypeId {
        self.intern(TypeKind::Array {
            element,
            dimensions: dimensions.into_iter().collect(),
            order,
        })
    }

    /// A function with exactly these parameters.
    pub fn function(&mut self, params: impl IntoIterator<Item = TypeId>, result: TypeId) -> TypeId {
        let params = params.into_iter().collect();
        self.intern(TypeKind::Function { params, result, variadic: false })
    }

    /// The type with the structure `kind`.
    pub fn intern(&mut self, kind: TypeKind) -> TypeId {
        if let Some(&id) = self.interned.get(&kind) {
            return id;
        }
        let id = self.entries.push(self.lay_out(kind.clone()));
        self.interned.insert(kind, id);
        id
    }

    /// A new record, without a size until it is defined. Pointers to it can be made at once.
    pub fn declare_record(&mut self, name: impl Into<Name>) -> TypeId {
        let kind = TypeKind::Record(Record { name: name.into(), fields: Box::new([]) });
        self.entries.push(TypeEntry { kind, repr: None, width: None, align: 1 })
    }

    /// Gives `record` its fields and layout, exactly as they are passed.
    pub fn define_record_as(&mut self, record: TypeId, fields: Vec<Field>, size: u64, align: u32) {
        if let Some(entry) = self.entries.get_mut(record)
            && let TypeKind::Record(record) = &mut entry.kind
        {
            record.fields = fields.into();
            (entry.width, entry.align) = (Some(Width::fixed(size)), align);
        }
    }

    /// The record that holds an [extended float](altitude_base::Extended), or if it `is_complex`
    /// two. Calls pass it as C does a `long double`.
    pub fn extended(&mut self, is_complex: bool) -> TypeId {
        if let Some(known) = self.extended[usize::from(is_complex)] {
            return known;
        }
        let (name, size, fields) = if is_complex {
            let part = self.extended(false);
            ("_Complex long double", 32, [("real", part, 0), ("imaginary", part, 16)])
        } else {
            let (low, high) = (self.plain(Type::I64), self.plain(Type::I16));
            ("long double", 16, [("significand", low, 0), ("exponent", high, 8)])
        };
        let record = self.declare_record(name);
        let fields = fields.map(|(name, ty, offset)| Field::new(name, ty, offset));
        self.define_record_as(record, fields.into(), size, 16);
        *self.extended[usize::from(is_complex)].insert(record)
    }

    /// The structure of `ty`. An id from another module is void.
    #[inline]
    pub fn kind(&self, ty: TypeId) -> &TypeKind {
        &self.entry(ty).kind
    }

    /// How a value of type `ty` is held, if it fits in a register.
    #[inline]
    pub fn repr(&self, ty: TypeId) -> Option<Type> {
        self.entry(ty).repr
    }

    /// Whether `ty` is a signed number.
    pub fn is_signed(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Scalar { signed: true, .. })
    }

    /// Whether `ty` is a vector.
    #[inline]
    pub fn is_vector(&self, ty: TypeId) -> bool {
        self.repr(ty).is_some_and(Type::is_vector)
    }

    /// Whether `ty` is an array or a record.
    #[inline]
    pub fn is_aggregate(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Array { .. } | TypeKind::Record(_))
    }

    /// What `ty` points to, if it is a pointer.
    pub fn target(&self, ty: TypeId) -> Option<TypeId> {
        if let TypeKind::Pointer { target, .. } = *self.kind(ty) { Some(target) } else { None }
    }

    /// The fields of `ty`: none, unless it is a record.
    pub fn fields(&self, ty: TypeId) -> &[Field] {
        if let TypeKind::Record(record) = self.kind(ty) { &record.fields } else { &[] }
    }

    #[inline]
    fn entry(&self, ty: TypeId) -> &TypeEntry {
        self.entries.get(ty).unwrap_or(&self.entries[self.void])
    }
}

impl Dimension {
    /// Subscripts that start at `low`.
    pub fn new(low: i64, extent: Extent) -> Self {
        // Functions share their types, so the variable is no one function's.
        let extent = match extent {
            Extent::Dynamic(variable) => Extent::Dynamic(VarId::new(variable.index())),
            _ => extent,
        };
        Self { low, extent }
    }

    /// The first subscript.
    pub fn low(self) -> i64 {
        self.low
    }

    /// How many subscripts there are.
    pub fn extent(self) -> Extent {
        self.extent
    }
}

/// The subscripts from 0 up to `extent`.
impl From<u64> for Dimension {
    fn from(extent: u64) -> Self {
        Self::new(0, Extent::Fixed(extent))
    }
}

impl Record {
    /// What the source calls the type.
    pub fn name(&self) -> &Name {
        &self.name
    }
}

impl Field {
    /// A field that lies `offset` bytes into its record.
    pub fn new(name: impl Into<Name>, ty: TypeId, offset: u64) -> Self {
        Self { name: name.into(), ty, offset }
    }

    /// The name.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// The type.
    pub fn ty(&self) -> TypeId {
        self.ty
    }

    /// How many bytes into the record it lies.
    pub fn offset(&self) -> u64 {
        self.offset
    }
}
