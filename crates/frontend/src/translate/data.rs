//! Constant initializers as the bytes of globals, for a program whose top level has no code.

use super::{Storage, Translator};
use crate::analysis::Element;
use crate::syntax::ast::StmtKind;

impl Translator<'_> {
    pub(super) fn initialize_globals(&mut self) {
        let ast = self.ast;
        for &stmt in &ast.top_level {
            let StmtKind::Declaration(declaration) = &ast[stmt].kind else { continue };
            for &id in &declaration.declarators {
                if let (Some(symbol), Some(value)) =
                    (self.analysis.declared[id], ast.declarators[id].value)
                    && let Some(Storage::Global(global)) = self.storage[symbol]
                {
                    let whole = Element { offset: 0, ty: self.analysis.symbols[symbol].ty, value };
                    let elements = self.analysis.elements.remove(&value).unwrap_or(vec![whole]);
                    let bytes = self.bytes(&elements);
                    self.builder()
                        .declarations_mut()
                        .global_mut(global)
                        .set_contents(bytes, Vec::new());
                }
            }
        }
    }

    /// The object with `elements` in it, as far as the last that is not zero.
    fn bytes(&mut self, elements: &[Element]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for &Element { offset, ty, value } in elements {
            let value = self
                .analysis
                .constant_as(value, ty)
                .expect("without top-level code, all initializers are constant");
            let (start, size) = (offset as usize, value.ty().size() as usize);
            if value.word() != 0 {
                bytes.resize(bytes.len().max(start + size), 0);
                bytes[start..][..size].copy_from_slice(&value.word().to_le_bytes()[..size]);
            }
        }
        bytes
    }
}
