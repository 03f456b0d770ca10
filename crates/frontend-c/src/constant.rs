//! Constant expressions, evaluated on the typed tree by the functions that the interpreters use.

use std::rc::Rc;

use altitude_base::{Access, BinOp, Comparison, Conversion, Scalar, Symbol, Type, eval, recurse};
use altitude_hir::{Builder, Expr, ExprId};

use crate::entities::Entities;
use crate::report::{Checked, fail};
use crate::syntax::ast;
use crate::translator::{Evaluation, Translator};
use crate::typing::Value;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Constant {
    Scalar(Scalar),
    /// The address of the symbol, plus this many bytes.
    Address(Symbol, i64),
}

/// A constant number or vector. Those that no scalar can hold are folded as they are typed.
#[derive(Clone, Debug)]
pub(crate) enum Known {
    /// An integer, or a float in its own format.
    Bits(u128),
    /// The parts of a complex number, or the lanes of a vector.
    Parts(Rc<[u128]>),
}

impl Known {
    /// The constant that has `bytes`: one number, or that many `parts`.
    pub(crate) fn from_bytes(bytes: &[u8], parts: Option<u64>) -> Self {
        let number = |bytes: &[u8]| bytes.iter().rfold(0, |high, &low| high << 8 | u128::from(low));
        match parts {
            Some(count) => {
                Self::Parts(bytes.chunks(bytes.len() / count as usize).map(number).collect())
            }
            None => Self::Bits(number(bytes)),
        }
    }

    /// Its bytes, of which there are `size`.
    pub(crate) fn to_bytes(&self, size: u64) -> Vec<u8> {
        let parts = match self {
            Self::Bits(bits) => std::slice::from_ref(bits),
            Self::Parts(parts) => parts,
        };
        parts
            .iter()
            .flat_map(|part| part.to_le_bytes().into_iter().take(size as usize / parts.len()))
            .collect()
    }
}

impl Constant {
    fn scalar(self) -> Option<Scalar> {
        if let Self::Scalar(value) = self { Some(value) } else { None }
    }

    fn plus(self, bytes: u64) -> Self {
        match self {
            Self::Scalar(value) => {
                Self::Scalar(Scalar::from_bits(value.ty(), value.word().wrapping_add(bytes)))
            }
            Self::Address(symbol, offset) => {
                Self::Address(symbol, offset.wrapping_add(bytes as i64))
            }
        }
    }
}

impl Translator<'_> {
    /// The value of `id`, which must be an integer constant expression because it is `what`.
    pub(crate) fn integer_constant(&mut self, id: ast::ExprId, what: &str) -> Checked<i128> {
        let mark = |this: &mut Self, on| {
            this.body.as_mut().is_some_and(|body| std::mem::replace(&mut body.needs_constant, on))
        };
        let outer = mark(self, true);
        let value = self.rvalue(id);
        mark(self, outer);
        let value = value?;
        self.known_integer(value)
            .map_or_else(|| fail!(value.span, "{what} must be an integer constant"), Ok)
    }

    /// What the rvalue `value` is, if it is a constant integer.
    pub(crate) fn known_integer(&self, value: Value) -> Option<i128> {
        let int = self.types.int(value.ty)?;
        if let Some(&Known::Bits(wide)) = self.unusual_constants.get(&value.expr) {
            return Some(wide as i128);
        }
        Some(int.wrap(self.known_scalar(value.expr)?.signed().into()))
    }

    /// What the rvalue `value` is, if it is a constant. In a static initializer, that of a `const`
    /// object counts.
    pub(crate) fn known(&self, value: Value) -> Option<Known> {
        if let Some(known) = self.unusual_constants.get(&value.expr) {
            return Some(known.clone());
        } else if self.evaluation() != Evaluation::Static {
            return self.known_scalar(value.expr).map(|scalar| Known::Bits(scalar.word().into()));
        } else if !self.types.is_held_in_record(value.ty) {
            return Some(Known::Bits(self.initial_value(value.expr)?.scalar()?.word().into()));
        }
        let (address, size) = (self.constant_address(value.expr)?, self.types.size(value.ty)?);
        let (bytes, addresses) = self.entities.constant_contents(address, size, &self.b)?;
        let parts = self.types.parts(value.ty).map(|(_, count)| count);
        addresses.is_empty().then(|| Known::from_bytes(&bytes, parts))
    }

    /// The bits of `value`, if it is a constant integer or a real one.
    pub(crate) fn known_bits(&self, value: Value) -> Option<u128> {
        if let Known::Bits(bits) = self.known(value)? { Some(bits) } else { None }
    }

    pub(crate) fn known_scalar(&self, id: ExprId) -> Option<Scalar> {
        Folder { b: &self.b, objects: None }.value(id)?.scalar()
    }

    /// The value of `id` in a static initializer, where GCC also reads `const` objects.
    pub(crate) fn initial_value(&self, id: ExprId) -> Option<Constant> {
        Folder { b: &self.b, objects: Some(&self.entities) }.value(id)
    }

    /// The address of the place `id`, if it is a constant.
    pub(crate) fn constant_address(&self, id: ExprId) -> Option<Constant> {
        Folder { b: &self.b, objects: Some(&self.entities) }.address(id)
    }
}

struct Folder<'t, 'a> {
    b: &'t Builder,
    /// Where to find the contents of `const` objects, if those count as constants.
    objects: Option<&'t Entities<'a>>,
}

impl Folder<'_, '_> {
    fn value(&self, id: ExprId) -> Option<Constant> {
        let (function, types) = (self.b.function(), self.b.types());
        let ty = types.repr(function.ty(id))?;
        let word = |word| Some(Constant::Scalar(Scalar::from_bits(ty, word)));
        recurse(|| match *function.expr(id) {
            Expr::Const(value) => Some(Constant::Scalar(value)),
            Expr::Function(callee) => Some(Constant::Address(Symbol::Function(callee), 0)),
            Expr::AddressOf(place) => self.address(place),
            Expr::Unary(op, operand) => word(eval::unary(op, ty, self.word(operand)?)),
            Expr::Binary(op, _, left, right) => match (op, self.value(left)?, self.value(right)?) {
                (_, Constant::Scalar(a), Constant::Scalar(b)) => {
                    word(eval::binary(op, ty, a.word(), b.word())?)
                }
                (BinOp::Add, address, Constant::Scalar(bytes))
                | (BinOp::Add, Constant::Scalar(bytes), address) => {
                    Some(address.plus(bytes.word()))
                }
                (BinOp::Sub, address, Constant::Scalar(bytes)) => {
                    Some(address.plus(bytes.word().wrapping_neg()))
                }
                (BinOp::Sub, Constant::Address(a, x), Constant::Address(b, y)) if a == b => {
                    word(x.wrapping_sub(y) as u64)
                }
                _ => None,
            },
            Expr::Compare(test, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                if self.is_weak(left) || self.is_weak(right) {
                    return None;
                }
                word(compare(test, left, right)?.into())
            }
            Expr::Convert(how, operand) => match self.value(operand)? {
                Constant::Scalar(value) => word(eval::convert(how, value.ty(), ty, value.word())),
                address => (how == Conversion::Bits).then_some(address),
            },
            Expr::And(left, right) => word(self.logical(left, right, 0)?),
            Expr::Or(left, right) => word(self.logical(left, right, 1)?),
            Expr::Conditional { test, then, otherwise } => {
                self.value(if self.word(test)? != 0 { then } else { otherwise })
            }
            ref place if place.is_place() && function.access(id) == Access::Plain => {
                self.read(id, ty)
            }
            _ => None,
        })
    }

    /// The value of `&&` or `||`, which is `decisive` as soon as one operand is. As in GCC, the other
    /// need not be a constant, if nothing is lost by not evaluating it.
    fn logical(&self, left: ExprId, right: ExprId, decisive: u64) -> Option<u64> {
        match self.word(left) {
            Some(first) if first == decisive => Some(decisive),
            Some(_) => self.word(right),
            None if self.b.function().has_effects(left) => None,
            None => self.word(right).filter(|&second| second == decisive),
        }
    }

    /// Whether `constant` is an address that only the linker can tell from null.
    fn is_weak(&self, constant: Constant) -> bool {
        matches!(constant, Constant::Address(symbol, _) if self.b.declarations().may_be_null(symbol))
    }

    fn word(&self, id: ExprId) -> Option<u64> {
        Some(self.value(id)?.scalar()?.word())
    }

    fn address(&self, id: ExprId) -> Option<Constant> {
        let (function, types) = (self.b.function(), self.b.types());
        recurse(|| match *function.expr(id) {
            Expr::Global(global) => {
                let is_fixed = !self.b.declarations().global(global).is_thread_local();
                is_fixed.then_some(Constant::Address(Symbol::Global(global), 0))
            }
            Expr::Deref(pointer) => self.value(pointer),
            Expr::Field { record, field } => {
                let offset = types.fields(function.ty(record))[field as usize].offset();
                Some(self.address(record)?.plus(offset))
            }
            Expr::Index { base, ref subscripts } => {
                let is_array = types.is_aggregate(function.ty(base));
                let start = if is_array { self.address(base) } else { self.value(base) }?;
                let stride = types.size(function.ty(id))?;
                Some(start.plus(self.word(subscripts[0])?.wrapping_mul(stride)))
            }
            _ => None,
        })
    }

    fn read(&self, place: ExprId, ty: Type) -> Option<Constant> {
        let (objects, size) = (self.objects?, ty.size().into());
        let (bytes, relocations) = objects.constant_contents(self.address(place)?, size, self.b)?;
        match relocations[..] {
            [] => {
                let word = bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
                Some(Constant::Scalar(Scalar::from_bits(ty, word)))
            }
            [only] => Some(Constant::Address(only.target(), only.addend())),
            _ => None,
        }
    }
}

fn compare(test: Comparison, left: Constant, right: Constant) -> Option<bool> {
    match (left, right) {
        (Constant::Scalar(a), Constant::Scalar(b)) => {
            Some(eval::compare(test, a.ty(), a.word(), b.word()))
        }
        (Constant::Address(a, x), Constant::Address(b, y)) if a == b => {
            Some(eval::compare(test, Type::I64, x as u64, y as u64))
        }
        (Constant::Address(..), Constant::Scalar(null))
        | (Constant::Scalar(null), Constant::Address(..)) => (null.word() == 0
            && matches!(test, Comparison::Eq | Comparison::Ne))
        .then_some(test == Comparison::Ne),
        _ => None,
    }
}
