//! The run-time test that the arrays of a nest do not overlap.

use altitude_base::{BinOp, Comparison, Conversion, Mode, Type};
use altitude_hir::{Expr, ExprId, StmtId};
use rustc_hash::FxHashMap;

use super::Editor;
use super::footprint::{Footprints, Origin, Quantity};
use crate::affine::{Affine, Symbol};

/// Statements to run first, and a bool that then holds only if no pair of `footprints` overlaps.
/// There must be a pair. All arithmetic wraps, and none of it can trap.
pub(super) fn test(editor: &mut Editor<'_>, footprints: &Footprints) -> (Vec<StmtId>, ExprId) {
    let mut writer = Writer { editor, statements: Vec::new(), values: FxHashMap::default() };
    for (symbol, quantity) in &footprints.quantities {
        let value = writer.quantity(quantity);
        writer.values.insert(*symbol, value);
    }
    let mut conditions = Vec::new();
    for (value, limits) in &footprints.checks {
        let value = writer.affine(value);
        let above = writer.editor.offset(value, -limits.low as i64, Mode::Plain);
        let room = writer.editor.long((limits.high - limits.low) as i64);
        conditions.push(writer.editor.compare(Comparison::LeUnsigned, above, room));
    }
    let ends = Vec::from_iter(footprints.arrays.iter().map(|array| {
        let origin = writer.origin(array.origin);
        [&array.bytes.low, &array.bytes.high].map(|offset| {
            let offset = writer.affine(offset);
            let address = writer.editor.binary(BinOp::Add, origin, offset);
            writer.editor.save(address, &mut writer.statements)
        })
    }));

    let Writer { editor, statements, .. } = writer;
    for &(a, b) in &footprints.pairs {
        // Two stretches meet just if the last byte of one is past the first of the other by no more
        // than their two lengths.
        let ([first, last], [other_first, other_last]) = (ends[a], ends[b]);
        let [distance, length, other_length] =
            [(other_last, first), (last, first), (other_last, other_first)]
                .map(|(to, from)| editor.binary(BinOp::Sub, to, from));
        let lengths = editor.binary(BinOp::Add, length, other_length);
        conditions.push(editor.compare(Comparison::GtUnsigned, distance, lengths));
    }
    let bool = editor.types().plain(Type::Bool);
    let all = conditions.into_iter().reduce(|a, b| editor.expr(Expr::And(a, b), bool));
    (statements, all.expect("there is a pair"))
}

struct Writer<'e, 'a> {
    editor: &'e mut Editor<'a>,
    statements: Vec<StmtId>,
    values: FxHashMap<Symbol, ExprId>,
}

impl Writer<'_, '_> {
    fn quantity(&mut self, quantity: &Quantity) -> ExprId {
        let value = match quantity {
            &Quantity::Variable(variable) => {
                let value = self.editor.var(variable);
                return self.editor.convert(Conversion::Signed, value, Type::I64);
            }
            &Quantity::Global(read) => self.editor.convert(Conversion::Signed, read, Type::I64),
            Quantity::Binary(op, a, b) => {
                let [a, b] = [a, b].map(|it| self.affine(it));
                self.editor.binary(*op, a, b)
            }
            Quantity::Least(a, b) | Quantity::Greatest(a, b) => {
                let is_least = matches!(quantity, Quantity::Least(..));
                let [a, b] = [a, b].map(|it| self.affine(it));
                self.editor.extreme(if is_least { Comparison::Lt } else { Comparison::Gt }, a, b)
            }
        };
        self.editor.save(value, &mut self.statements)
    }

    fn affine(&mut self, value: &Affine) -> ExprId {
        let editor = &mut *self.editor;
        let terms = Vec::from_iter(value.terms().iter().map(|&(symbol, coefficient)| {
            if coefficient == 1 {
                return self.values[&symbol];
            }
            let coefficient = editor.long(coefficient as i64);
            editor.binary(BinOp::Mul, self.values[&symbol], coefficient)
        }));
        match terms.into_iter().reduce(|a, b| editor.binary(BinOp::Add, a, b)) {
            Some(sum) => editor.offset(sum, value.constant() as i64, Mode::Plain),
            None => editor.long(value.constant() as i64),
        }
    }

    /// The address that an array's offsets count from, as a number.
    fn origin(&mut self, origin: Origin) -> ExprId {
        let (types, editor) = (self.editor.types(), &mut *self.editor);
        let address_of = |editor: &mut Editor<'_>, place| {
            editor.expr(Expr::AddressOf(place), types.plain(Type::Ptr))
        };
        let pointer = match origin {
            Origin::Pointer(variable) => editor.var(variable),
            Origin::GlobalPointer(read) => read,
            Origin::Local(variable) => {
                let object = editor.var(variable);
                address_of(editor, object)
            }
            Origin::Global(id) => {
                let object = editor.expr(Expr::Global(id), types.plain(Type::I8));
                address_of(editor, object)
            }
        };
        editor.convert(Conversion::Bits, pointer, Type::I64)
    }
}
