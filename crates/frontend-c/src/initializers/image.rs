//! The initial contents of a static object: bytes, and addresses that the linker fills in.

use std::collections::BTreeMap;

use altitude_base::{Global, Relocation, Span, Symbol};

use super::{Content, Part};
use crate::constant::{Constant, Unusual};
use crate::translator::{Checked, Translator, fail, unsupported};
use crate::types::BitField;

/// The bytes are all in memory at once, up to the last that is not zero.
const LARGEST_IMAGE: u64 = 1 << 31;

#[derive(Default)]
pub(crate) struct Image {
    /// Zeros follow them.
    bytes: Vec<u8>,
    addresses: BTreeMap<u64, (Symbol, i64)>,
    /// The end of the last thing written, which a flexible member can put past the type's size.
    end: u64,
}

impl Image {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self { bytes: bytes.into(), ..Self::default() }
    }

    /// Makes it the contents of `global`, whose type has `size` and `align`.
    pub(crate) fn fill(self, global: &mut Global, size: u64, align: u32) {
        let relocation = |(offset, (target, addend))| Relocation::new(offset, target, addend);
        global
            .set_layout(size.max(self.end), align)
            .set_contents(self.bytes, self.addresses.into_iter().map(relocation).collect());
    }

    fn clear(&mut self, start: u64, size: u64) {
        self.bytes.iter_mut().skip(start as usize).take(size as usize).for_each(|byte| *byte = 0);
        self.addresses
            .extract_if(start.saturating_sub(7)..start + size, |_, _| size > 0)
            .for_each(drop);
        self.end = self.end.max(start + size);
    }

    fn write(&mut self, start: u64, bytes: &[u8]) {
        self.clear(start, bytes.len() as u64);
        if let Some(last) = bytes.iter().rposition(|&byte| byte != 0) {
            let range = start as usize..start as usize + last + 1;
            self.bytes.resize(self.bytes.len().max(range.end), 0);
            self.bytes[range].copy_from_slice(&bytes[..=last]);
        }
    }

    fn write_bits(&mut self, start: u64, field: BitField, value: u64) {
        let mask = (u128::MAX >> (128 - field.width)) << field.shift;
        let old =
            std::array::from_fn(|byte| self.bytes.get(start as usize + byte).copied().unwrap_or(0));
        let new = u128::from_le_bytes(old) & !mask | u128::from(value) << field.shift & mask;
        self.write(start, &new.to_le_bytes()[..(field.shift + field.width).div_ceil(8).into()]);
    }
}

impl Translator<'_> {
    pub(super) fn write_image(
        &mut self,
        image: &mut Image,
        part: Part,
        content: Content<'_>,
        span: Span,
    ) -> Checked<()> {
        let (size, bits) =
            (self.types.size(part.ty).unwrap_or(0), part.member.and_then(|member| member.bits));
        if part.offset > LARGEST_IMAGE || size > LARGEST_IMAGE {
            return unsupported(span, "an initializer for more than 2 GiB");
        }
        let not_constant = || fail(span, "a static object must be initialized with a constant");
        match (content, bits) {
            (Content::Zero, Some(field)) => image.write_bits(part.offset, field, 0),
            (Content::Zero, None) => image.clear(part.offset, size),
            (Content::Bytes(bytes), _) => image.write(part.offset, bytes),
            (Content::Value(value), _) if self.types.record(value.ty).is_some() => {
                let original = self
                    .constant_address(value.expr)
                    .and_then(|address| self.constant_contents(address, size));
                let Some((bytes, relocations)) = original else { return not_constant() };
                image.write(part.offset, &bytes);
                image.addresses.extend(
                    relocations
                        .iter()
                        .map(|at| (part.offset + at.offset(), (at.target(), at.addend()))),
                );
            }
            (Content::Value(value), _) => match (
                self.unusual_constants.get(&value.expr),
                self.initial_value(value.expr),
                bits,
            ) {
                (Some(Unusual::Wide(wide)), ..) => image.write(part.offset, &wide.to_le_bytes()),
                (_, Some(Constant::Scalar(scalar)), Some(field)) => {
                    image.write_bits(part.offset, field, scalar.word())
                }
                (_, Some(Constant::Scalar(scalar)), None) => {
                    image.write(part.offset, &scalar.word().to_le_bytes()[..size as usize])
                }
                (_, Some(Constant::Address(target, addend)), None) => {
                    image.clear(part.offset, size);
                    image.addresses.insert(part.offset, (target, addend));
                }
                _ => return not_constant(),
            },
        }
        Ok(())
    }

    /// The `size` bytes at `address` and the addresses among them, counted from there, if they lie
    /// in a literal or in a `const` object that has been defined.
    pub(crate) fn constant_contents(
        &self,
        address: Constant,
        size: u64,
    ) -> Option<(Vec<u8>, Vec<Relocation>)> {
        let Constant::Address(Symbol::Global(id), offset) = address else { return None };
        let (global, start) = (self.b.declarations().global(id), u64::try_from(offset).ok()?);
        if !self.entities.readable.contains(&id) || start + size > global.size() {
            return None;
        }
        let bytes = (start..start + size)
            .map(|at| global.bytes().get(at as usize).copied().unwrap_or(0))
            .collect();
        // An image gives its addresses in order.
        let first = global.relocations().partition_point(|at| at.offset() + 8 <= start);
        let touched =
            global.relocations()[first..].iter().take_while(|at| at.offset() < start + size);
        let moved = |at: &Relocation| {
            let offset = at.offset().checked_sub(start).filter(|offset| offset + 8 <= size)?;
            Some(Relocation::new(offset, at.target(), at.addend()))
        };
        Some((bytes, touched.map(moved).collect::<Option<_>>()?))
    }
}
