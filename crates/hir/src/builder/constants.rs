//! Constants that lie in memory.

use altitude_base::Type;

use super::Builder;
use crate::{Dimension, Expr, ExprId, Order};

impl Builder {
    /// A pointer to the first of `bytes`, which lie in a read-only global of their own.
    pub fn bytes(&mut self, bytes: &[u8]) -> ExprId {
        let byte = self.types().plain(Type::I8);
        let ty =
            self.types_mut().array(byte, [Dimension::from(bytes.len() as u64)], Order::RowMajor);
        let id = self.declare_global("bytes", ty);
        self.declarations_mut()
            .global_mut(id)
            .set_read_only(true)
            .set_contents(bytes.into(), Vec::new());
        let (array, pointer) = (self.global(id), self.types().plain_pointer(Type::I8));
        self.expr(Expr::AddressOf(array), pointer)
    }

    /// The same for the UTF-8 of `text`, with a zero after it, as C wants.
    pub fn string(&mut self, text: &str) -> ExprId {
        self.bytes(&[text.as_bytes(), &[0]].concat())
    }
}
