//! The text of the intrinsics that have more to them than a name: a type, or assembly code.

use altitude_base::{Assembly, Intrinsic, Type};

use super::Token;
use super::reader::{Read, Reader};

/// Those that are written as `name(operands) as type`.
pub(super) const TYPED: [fn(Type) -> Intrinsic; 4] = [
    Intrinsic::AtomicExchange,
    Intrinsic::AtomicAdd,
    Intrinsic::CompareExchange,
    Intrinsic::Opaque,
];

/// The type of `intrinsic`, if it is one of the [`TYPED`].
pub(super) fn type_argument(intrinsic: &Intrinsic) -> Option<Type> {
    intrinsic.result_type().filter(|&ty| TYPED.iter().any(|make| make(ty) == *intrinsic))
}

/// `"template", out "r" i32, in "0", clobber "rcx"`
pub(super) fn assembly(code: &Assembly) -> String {
    let outputs =
        code.outputs().iter().map(|(constraint, ty)| format!(", out {constraint:?} {ty}"));
    let inputs = code.inputs().iter().map(|constraint| format!(", in {constraint:?}"));
    let clobbers = code.clobbers().iter().map(|register| format!(", clobber {register:?}"));
    format!("{:?}{}", code.template(), outputs.chain(inputs).chain(clobbers).collect::<String>())
}

impl Reader<'_> {
    /// Takes what [`assembly`] writes.
    pub(super) fn assembly(&mut self) -> Read<Assembly> {
        let mut code = Assembly::new(self.quoted_text(Token::String)?);
        while self.eat(",") {
            code = if self.eat("out") {
                code.with_output(&self.quoted_text(Token::String)?, self.ty()?)
            } else if self.eat("in") {
                code.with_input(&self.quoted_text(Token::String)?)
            } else if self.eat("clobber") {
                code.with_clobber(&self.quoted_text(Token::String)?)
            } else {
                return Err(self.expected("`out`, `in` or `clobber`"));
            };
        }
        Ok(code)
    }
}
