//! Declaration specifiers: the storage class, and the type that declarators start from.

use altitude_base::{Span, recurse};

use super::Attributes;
use crate::debug::{Typedef, Written};
use crate::entities::Declared;
use crate::report::{Checked, Failure, fail};
use crate::scopes::Meaning;
use crate::syntax::ast::{self, Qualifiers, SpecifiersId, Storage, TypeKeyword, TypeSpecifier};
use crate::translator::Translator;
use crate::types::{Int, Kind, Real, Ty};

#[derive(Clone, Copy)]
pub(crate) struct Specified {
    pub(crate) ty: Ty,
    /// The same as an element of an array, where its alignment may differ.
    pub(super) element: Ty,
    pub(crate) storage: Option<Storage>,
    pub(crate) is_thread_local: bool,
    /// `__auto_type`: the type is that of the initializer.
    pub(crate) is_inferred: bool,
    pub(crate) attributes: Attributes,
    /// The typedef name that they have, if the debugger is to be told.
    pub(crate) typedef: Option<Typedef>,
}

impl Specified {
    /// The declaration that these specifiers make with a declarator, which gave the rest.
    pub(crate) fn declares(
        &self,
        name: ast::Word,
        ty: Ty,
        attributes: Attributes,
        declarator: &ast::Declarator,
    ) -> Declared {
        let (Self { storage, is_thread_local, .. }, written) = (*self, self.written(declarator));
        Declared { name, ty, written, storage, is_thread_local, attributes, has_body: false }
    }

    /// How the type is written that they give with `declarator`.
    pub(crate) fn written(&self, declarator: &ast::Declarator) -> Written {
        self.typedef.map(|typedef| (typedef, declarator.derivations.len() as u32))
    }
}

impl Translator<'_> {
    /// `stands_alone` says that no declarator follows, so that `struct s;` declares a new tag.
    pub(crate) fn specifiers(
        &mut self,
        id: SpecifiersId,
        stands_alone: bool,
    ) -> Checked<Specified> {
        let ast::Specifiers { storage, types, qualifiers, attributes, span, .. } =
            &self.ast.specifiers[id];
        if storage.len() > 1 {
            return fail!(*span, "a declaration can have only one storage class");
        }
        let ty = recurse(|| match &types[..] {
            [TypeSpecifier::Typedef(name)] => match self.scopes.meaning(name.ident) {
                Some(Meaning::Typedef(ty)) => Ok(ty),
                Some(Meaning::Invalid) => Err(Failure(None)),
                _ => fail!(name.span, "`{}` is not a type", self.spelling(name.ident)),
            },
            [TypeSpecifier::Record(record)] => self.record_specifier(record, stands_alone),
            [TypeSpecifier::Enum(enumeration)] => self.enum_specifier(enumeration),
            [TypeSpecifier::TypeofType(name)] => self.type_name(*name),
            [TypeSpecifier::Atomic(name)] => {
                let ty = self.type_name(*name)?;
                let typedef = typedef_name(&self.ast.specifiers[name.specifiers].types);
                Ok(self.types.qualified(ty, Qualifiers::ATOMIC, typedef))
            }
            [TypeSpecifier::TypeofExpr(operand)] => self.type_of(*operand),
            _ => self.basic_type(types, *span),
        })?;
        if qualifiers.has(Qualifiers::RESTRICT)
            && self.types.target(self.types.innermost(ty)).is_none()
        {
            return fail!(*span, "only a pointer can be `restrict`");
        }
        let written @ &ast::Specifiers { is_thread_local, .. } = &self.ast.specifiers[id];
        Ok(Specified {
            ty: self.types.qualified(ty, *qualifiers, typedef_name(types)),
            element: ty.as_element(*qualifiers),
            storage: storage.first().copied(),
            is_thread_local,
            is_inferred: matches!(types[..], [TypeSpecifier::Keyword(TypeKeyword::Inferred)]),
            typedef: typedef_name(types).and_then(|name| self.typedef_in_scope(name)),
            attributes: self.attributes(Attributes::implied_by(written), attributes)?,
        })
    }

    /// The operand of `typeof` is evaluated only if its type is variably modified.
    pub(super) fn type_of(&mut self, operand: ast::ExprId) -> Checked<Ty> {
        let value = self.unevaluated(|this| this.expression(operand))?;
        if value.bits.is_some_and(|bits| !bits.is_reversed) {
            return fail!(value.span, "a bit-field has no size or type of its own");
        }
        if !self.types.is_variably_modified(value.ty) || !self.is_evaluated() {
            return Ok(value.ty);
        }
        let value = self.expression(operand)?;
        if let Some(step) = self.effects(value) {
            self.add_extent(step);
        }
        Ok(value.ty)
    }

    fn basic_type(&mut self, specifiers: &[TypeSpecifier], span: Span) -> Checked<Ty> {
        use TypeKeyword as K;
        let keyword = |specifier: &_| {
            if let &TypeSpecifier::Keyword(keyword) = specifier { Some(keyword) } else { None }
        };
        let mut keywords: Vec<_> = specifiers.iter().filter_map(keyword).collect();
        keywords.sort_unstable();
        let is_whole = keywords.len() == specifiers.len();
        let is_complex = keywords.pop_if(|last| *last == K::Complex).is_some();
        let (sign, rest) = match &keywords[..] {
            [sign @ (K::Signed | K::Unsigned), rest @ ..] => (Some(*sign), rest),
            all => (None, all),
        };
        let by_sign = |signed: Int, unsigned: Int| {
            Kind::Int(if sign == Some(K::Unsigned) { unsigned } else { signed })
        };
        let kind = match (sign, rest) {
            _ if !is_whole => None,
            (None, []) if is_complex => Some(Kind::Real(Real::Double)),
            (None, [K::Char]) => Some(Kind::Int(self.types.char)),
            (_, [K::Char]) => Some(by_sign(Int::SignedChar, Int::UnsignedChar)),
            (_, [K::Short] | [K::Short, K::Int]) => Some(by_sign(Int::Short, Int::UnsignedShort)),
            (_, [] | [K::Int]) | (None, [K::Inferred]) => Some(by_sign(Int::Int, Int::Unsigned)),
            (_, [K::Long] | [K::Long, K::Int]) => Some(by_sign(Int::Long, Int::UnsignedLong)),
            (_, [K::Long, K::Long] | [K::Long, K::Long, K::Int]) => {
                Some(by_sign(Int::LongLong, Int::UnsignedLongLong))
            }
            (_, [K::Int128]) => Some(by_sign(Int::Wide, Int::UnsignedWide)),
            (None, [K::Void]) => Some(Kind::Void),
            (None, [K::Bool]) => Some(Kind::Int(Int::Bool)),
            (None, [K::VaList]) => return Ok(self.types.va_list(self.b.types_mut())),
            (None, [K::Float]) => Some(Kind::Real(Real::Float)),
            (None, [K::Double]) => Some(Kind::Real(Real::Double)),
            (None, [K::Long, K::Double]) => Some(Kind::Real(Real::LongDouble)),
            (None, &[K::FloatN(real)]) => Some(Kind::Real(real)),
            (None, &[K::Exotic(size)]) => {
                let names = ["_Float16", "_Decimal32", "_Decimal64", "_Decimal128"];
                Some(Kind::Exotic(names[size.ilog2() as usize - 1], size.into()))
            }
            _ => None,
        };
        let Some(kind) =
            kind.filter(|kind| !is_complex || !matches!(kind, Kind::Void | Kind::Int(Int::Bool)))
        else {
            return fail!(span, "these words together do not name a type");
        };
        let ty = self.intern(kind);
        Ok(if is_complex { self.intern(Kind::Complex(ty)) } else { ty })
    }
}

pub(crate) fn typedef_name(specifiers: &[TypeSpecifier]) -> Option<ast::Ident> {
    if let [TypeSpecifier::Typedef(name)] = specifiers { Some(name.ident) } else { None }
}
