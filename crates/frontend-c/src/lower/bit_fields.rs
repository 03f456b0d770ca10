//! Bit-fields, as shifts and masks on the chunks that hold them.

use altitude_base::{Span, UnOp};
use altitude_hir::{Expr, StmtId};

use crate::report::Checked;
use crate::syntax::ast::BinaryOp::{BitAnd, BitOr, Shl, Shr};
use crate::translator::Translator;
use crate::types::{BitField, Int, Ty};
use crate::typing::Value;

impl Translator<'_> {
    pub(crate) fn read_bits(&mut self, place: Value) -> Checked<Value> {
        let (mut steps, word) = (Vec::new(), word(place));
        let mut bits = None;
        for (chunk, position) in self.chunks(place, &mut steps) {
            let chunk = self.convert(chunk, word.into())?;
            let part = self.shifted(chunk, position)?;
            bits =
                Some(bits.map_or(Ok(part), |lower| self.binary(BitOr, lower, part, place.span))?);
        }
        let bits = self.in_byte_order(bits.expect("a named bit-field has a bit"), place)?;
        let value = self.field_value(bits, place)?;
        Ok(self.after(steps, value))
    }

    /// Stores `value`, and gives what the field then holds.
    pub(crate) fn write_bits(&mut self, place: Value, value: Value, span: Span) -> Checked<Value> {
        let (mut steps, word, ones) =
            (Vec::new(), word(place), u128::MAX >> (128 - field(place).width));
        let bits = self.convert(value, word.into())?;
        let bits = self.save(bits, &mut steps);
        let stored = self.in_byte_order(bits, place)?;
        for (chunk, position) in self.chunks(place, &mut steps) {
            let mask = if position < 0 { ones << -position } else { ones >> position } as i128;
            let mut merged = self.shifted(stored, -position)?;
            // A chunk that the field fills is not read, which a volatile one would show.
            let chunk_bits = 8 * self.types.size(chunk.ty).expect("it is an integer");
            if u64::from(mask.trailing_ones()) < chunk_bits {
                let old = self.node(Expr::Previous, chunk.ty.unqualified(), span);
                let old = self.with_constant(BitAnd, old, !mask, word)?;
                let new = self.with_constant(BitAnd, merged, mask, word)?;
                merged = self.binary(BitOr, old, new, span)?;
            }
            let merged = self.convert(merged, chunk.ty)?;
            let store = self.store(chunk, merged, span)?;
            steps.push(self.discard(store));
        }
        let value = self.field_value(bits, place)?;
        Ok(self.after(steps, value))
    }

    /// `bits` as `place` holds them, or the other way round.
    fn in_byte_order(&mut self, bits: Value, place: Value) -> Checked<Value> {
        if !field(place).is_reversed {
            return Ok(bits);
        }
        let swapped = self.node(Expr::Unary(UnOp::SwapBytes, bits.expr), bits.ty, bits.span);
        self.shifted(swapped, i32::from(field(place).width) - 8 * word(place).size() as i32)
    }

    /// Each chunk, and where its lowest bit lies in the field's value: before it, for the first.
    fn chunks(&mut self, place: Value, steps: &mut Vec<StmtId>) -> Vec<(Value, i32)> {
        let BitField { first_chunk, chunks, shift, .. } = field(place);
        // Writing one chunk must not move the others.
        let is_fixed = chunks == 1
            || matches!(self.b.function().expr(place.expr), Expr::Var(_) | Expr::Global(_));
        let record = if is_fixed { place } else { self.pin(place, steps) }.expr;
        let mut position = -i32::from(shift);
        let chunk = |field: u32| {
            let (chunk, lowest) = (self.chunk(Value { expr: record, ..place }, field), position);
            position += 8 * self.types.size(chunk.ty).expect("it is an integer") as i32;
            (chunk, lowest)
        };
        (first_chunk..first_chunk + u32::from(chunks)).map(chunk).collect()
    }

    /// The chunk of the bit-field `place` that is the field `field` of its record.
    pub(crate) fn chunk(&mut self, place: Value, field: u32) -> Value {
        let (record, types) = (place.expr, self.b.types());
        let size = types.size(types.fields(self.b.ty(record))[field as usize].ty());
        let int =
            size.and_then(|size| Int::sized(size, false)).expect("a chunk is an unsigned integer");
        self.lvalue(
            Expr::Field { record, field },
            Ty::from(int).with(place.ty.qualifiers),
            place.span,
        )
    }

    /// The value of a field whose low bits are those of `bits`. One narrower than `int` is an `int`.
    fn field_value(&mut self, bits: Value, place: Value) -> Checked<Value> {
        let (word, width, declared) =
            (word(place), field(place).width, self.types.int(place.ty).unwrap_or(Int::Int));
        let value = if declared.is_signed() {
            let spare = 8 * word.size() as i32 - i32::from(width);
            let top = self.shifted(bits, spare)?;
            let top =
                self.convert(top, Int::sized(word.size(), true).unwrap_or(Int::Long).into())?;
            self.shifted(top, -spare)?
        } else {
            self.with_constant(BitAnd, bits, (1 << width) - 1, word)?
        };
        let int = match width {
            ..32 => Int::Int,
            32 if declared.is_signed() => Int::Int,
            32 => Int::Unsigned,
            _ => declared,
        };
        self.convert(value, int.into())
    }

    /// `value` moved left by `count` bits, or right if that is negative.
    fn shifted(&mut self, value: Value, count: i32) -> Checked<Value> {
        if count == 0 {
            return Ok(value);
        }
        self.with_constant(if count > 0 { Shl } else { Shr }, value, count.abs().into(), Int::Int)
    }
}

fn field(place: Value) -> BitField {
    place.bits.expect("it is a bit-field")
}

/// The type in which the chunks of `place` are put together.
fn word(place: Value) -> Int {
    if field(place).shift + field(place).width <= 32 { Int::Unsigned } else { Int::UnsignedLong }
}
