//! The initial contents of a static object: bytes, and addresses that the linker fills in.

use std::collections::BTreeMap;

use altitude_base::{Global, Relocation, Span, Symbol};

use super::ranges::Grid;
use super::{Content, LARGEST, Part};
use crate::constant::Constant;
use crate::report::{Checked, fail, unsupported};
use crate::translator::Translator;
use crate::types::BitField;
use crate::typing::Value;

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
        let [from, to] = [start, start + size].map(|at| self.bytes.len().min(at as usize));
        self.bytes[from..to].fill(0);
        self.addresses
            .extract_if(start.saturating_sub(7)..start + size, |_, _| size > 0)
            .for_each(drop);
        self.end = self.end.max(start + size);
    }

    /// Writes `piece`, which has `size` bytes, at each offset of `grid`.
    fn write(&mut self, mut grid: Grid, piece: &Self, size: u64) {
        let run = grid.merge_runs(size);
        let used = piece.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        for start in grid.offsets() {
            self.clear(start, run);
            if used > 0 {
                let (start, end) = (start as usize, (start + run - size) as usize + used);
                self.bytes.resize(self.bytes.len().max(end), 0);
                self.bytes[start..start + used].copy_from_slice(&piece.bytes[..used]);
                repeat_start(&mut self.bytes[start..end], size as usize);
            }
            for (offset, &address) in &piece.addresses {
                let copies = (start + offset..start + run).step_by(size as usize);
                self.addresses.extend(copies.map(|at| (at, address)));
            }
        }
    }

    fn write_bits(&mut self, start: u64, field: BitField, value: u64) {
        let value =
            if field.is_reversed { value.swap_bytes() >> (64 - field.width) } else { value };
        let mask = (u128::MAX >> (128 - field.width)) << field.shift;
        let old =
            std::array::from_fn(|byte| self.bytes.get(start as usize + byte).copied().unwrap_or(0));
        let new = u128::from_le_bytes(old) & !mask | u128::from(value) << field.shift & mask;
        let size = (field.shift + field.width).div_ceil(8);
        let piece = Self::of(&new.to_le_bytes()[..size.into()]);
        self.write(Grid { first: start, axes: Vec::new() }, &piece, size.into());
    }
}

/// Fills `bytes` with copies of the first `period` of them, twice as many at each step.
fn repeat_start(bytes: &mut [u8], period: usize) {
    let mut filled = period;
    while filled < bytes.len() {
        bytes.copy_within(..filled.min(bytes.len() - filled), filled);
        filled *= 2;
    }
}

impl Translator<'_> {
    /// Writes the subobjects at the end of `path`.
    pub(super) fn write_image(
        &mut self,
        image: &mut Image,
        path: &[Part],
        content: Content<'_>,
        span: Span,
    ) -> Checked<()> {
        let (part, grid) = (path[path.len() - 1], Grid::of(path, &self.types));
        let size = match content {
            Content::Bytes(bytes) => bytes.len() as u64,
            Content::Zero | Content::Value(_) => self.types.size(part.ty).unwrap_or(0),
        };
        if part.offset > LARGEST || self.types.size(part.ty) > Some(LARGEST) {
            return unsupported(span, "an initializer for more than 2 GiB");
        }
        let piece = match content {
            Content::Zero => Some(Image::default()),
            Content::Bytes(bytes) => Some(Image::of(bytes)),
            Content::Value(value) => self.image_of(value, size),
        };
        match (piece, part.member.and_then(|member| member.bits)) {
            (Some(piece), None) => image.write(grid, &piece, size),
            (Some(piece), Some(field)) if piece.addresses.is_empty() => {
                let value = piece.bytes.iter().rfold(0, |high, &low| high << 8 | u64::from(low));
                grid.offsets().for_each(|start| image.write_bits(start, field, value));
            }
            _ => return fail!(span, "a static object must be initialized with a constant"),
        }
        Ok(())
    }

    /// The image of `value`, which has `size` bytes, if it is a constant.
    fn image_of(&self, value: Value, size: u64) -> Option<Image> {
        if self.types.record(value.ty).is_some() {
            let address = self.constant_address(value.expr)?;
            let (bytes, relocations) = self.entities.constant_contents(address, size, &self.b)?;
            let addresses = relocations.iter().map(|at| (at.offset(), (at.target(), at.addend())));
            return Some(Image { bytes, addresses: addresses.collect(), end: size });
        }
        if self.types.is_held_in_record(value.ty) {
            return Some(Image::of(&self.known(value)?.to_bytes(size)));
        }
        Some(match self.initial_value(value.expr)? {
            Constant::Scalar(scalar) => Image::of(&scalar.word().to_le_bytes()[..size as usize]),
            Constant::Address(target, addend) => {
                Image { addresses: [(0, (target, addend))].into(), ..Image::default() }
            }
        })
    }
}
