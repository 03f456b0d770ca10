//! Run-time tests that arrays do not overlap. All their arithmetic wraps, and none of it can trap.

use std::ops::RangeInclusive;

use altitude_base::{BinOp, Comparison, Conversion, Mode, Type};
use altitude_hir::{Expr, ExprId, Stmt, StmtId, Version};
use rustc_hash::{FxHashMap, FxHashSet};

use super::footprint::{Footprints, Origin, Quantity};
use super::{Editor, Part, Substitution};
use crate::analysis::{Affine, Symbol};
use crate::syntax::Syntax;

/// Some consecutive bytes. Their addresses are integers of 64 bits.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    first: ExprId,
    last: ExprId,
    /// `last - first`.
    reach: ExprId,
}

impl Editor<'_> {
    /// The bytes at these `offsets` from the address `origin`.
    pub(crate) fn extent(&mut self, origin: ExprId, offsets: RangeInclusive<i64>) -> Extent {
        let (low, high) = offsets.into_inner();
        let [first, last] = [low, high].map(|offset| self.offset(origin, offset, Mode::Plain));
        Extent { first, last, reach: self.long(high - low) }
    }

    /// The bytes from the address `first` to the address `last`.
    pub(crate) fn extent_between(&mut self, first: ExprId, last: ExprId) -> Extent {
        Extent { first, last, reach: self.binary(BinOp::Sub, last, first) }
    }

    /// Whether `a` and `b` have no byte in common. They have one just if the last byte of `b` is
    /// past the first of `a` by no more than their two reaches. If it is before it, the unsigned
    /// distance is very large, so one comparison covers both sides.
    pub(crate) fn are_apart(&mut self, a: Extent, b: Extent) -> ExprId {
        let distance = self.binary(BinOp::Sub, b.last, a.first);
        let reaches = self.binary(BinOp::Add, a.reach, b.reach);
        self.compare(Comparison::GtUnsigned, distance, reaches)
    }

    /// Whether all of `conditions` hold. There must be one.
    pub(crate) fn all(&mut self, conditions: Vec<ExprId>) -> ExprId {
        conditions.into_iter().reduce(|a, b| self.and(a, b)).expect("there is a condition")
    }

    /// A copy of `parts` that starts by putting the global scalars that it only reads in variables.
    ///
    /// The analysis knows nothing of a value in memory, so this is what lets it count a loop up to a
    /// global. The reads stay in the nest's footprint, and so the test for overlap covers them.
    pub(super) fn copy_with_globals_read(&mut self, parts: &[StmtId]) -> Vec<StmtId> {
        let (function, mut reads, mut changed) =
            (self.function(), Vec::new(), FxHashSet::default());
        for (id, expr) in parts.iter().flat_map(|&part| function.exprs(part)) {
            match *expr {
                Expr::Global(global) if self.types().repr(function.ty(id)).is_some() => {
                    reads.push((id, global))
                }
                Expr::Assign { target: place, .. } | Expr::AddressOf(place) => {
                    if let Expr::Global(global) = *function.expr(place) {
                        changed.insert(global);
                    }
                }
                _ => {}
            }
        }
        let (mut statements, mut variables) = (Vec::new(), FxHashMap::default());
        let mut replacements = FxHashMap::default();
        for (read, global) in reads.into_iter().filter(|(_, global)| !changed.contains(global)) {
            let (ty, span) = (self.ty(read), self.function().span(read));
            let name = self.context.declarations.global(global).name().clone();
            let save = || self.at(span).save(Some(name), read, &mut statements);
            replacements.insert(read, *variables.entry((global, ty)).or_insert_with(save));
        }
        let change = |part| match part {
            Part::Other(id) => replacements.get(&id).copied(),
            Part::Variable(_) => None,
        };
        statements.extend(parts.iter().map(|&id| self.copy_with(id, &change)));
        statements
    }
}

/// What runs `rewritten` if no two `footprints` overlap, and else a copy of the `original` nest.
pub(super) fn version(
    editor: &mut Editor<'_>,
    footprints: &Footprints,
    rewritten: StmtId,
    original: &[StmtId],
) -> Vec<StmtId> {
    editor.function_mut().set_version(rewritten, Version::Apart);
    if footprints.pairs.is_empty() {
        return vec![rewritten];
    }
    editor.remark(editor.span, || format!("versioned on {}", footprints.describe()));
    let fallback = editor.copy_all(original, &Substitution::default());
    let fallback = editor.block(fallback);
    editor.function_mut().set_version(fallback, Version::Fallback);
    let mut writer = Writer { editor, statements: Vec::new(), values: FxHashMap::default() };
    let test = writer.test(footprints);
    let choice = Stmt::If { test, then: rewritten, otherwise: Some(fallback) };
    writer.statements.push(writer.editor.stmt(choice));
    writer.statements
}

struct Writer<'e, 'a> {
    editor: &'e mut Editor<'a>,
    /// What must run before the test.
    statements: Vec<StmtId>,
    values: FxHashMap<Symbol, ExprId>,
}

impl Writer<'_, '_> {
    fn test(&mut self, footprints: &Footprints) -> ExprId {
        for (symbol, quantity) in &footprints.quantities {
            let value = self.quantity(quantity);
            self.values.insert(*symbol, value);
        }
        let mut conditions = Vec::new();
        for (value, limits) in &footprints.checks {
            let value = self.affine(value);
            let above = self.editor.offset(value, -limits.low as i64, Mode::Plain);
            let room = self.editor.long((limits.high - limits.low) as i64);
            conditions.push(self.editor.compare(Comparison::LeUnsigned, above, room));
        }
        let mut extents = Vec::new();
        for array in &footprints.arrays {
            let origin = self.origin(array.origin);
            let [first, last] = [&array.bytes.low, &array.bytes.high].map(|offset| {
                let offset = self.affine(offset);
                let address = self.editor.binary(BinOp::Add, origin, offset);
                self.editor.save(None, address, &mut self.statements)
            });
            extents.push(self.editor.extent_between(first, last));
        }
        for &(a, b) in &footprints.pairs {
            conditions.push(self.editor.are_apart(extents[a], extents[b]));
        }
        self.editor.all(conditions)
    }

    fn quantity(&mut self, quantity: &Quantity) -> ExprId {
        let value = match quantity {
            &Quantity::Variable(variable) => {
                let value = self.editor.var(variable);
                return self.editor.cast(Conversion::Signed, value, Type::I64);
            }
            &Quantity::Global(read) => self.editor.cast(Conversion::Signed, read, Type::I64),
            Quantity::Binary(op, a, b) => {
                let (a, b) = (self.affine(a), self.affine(b));
                self.editor.binary(*op, a, b)
            }
            Quantity::Extremum(test, a, b) => {
                let (a, b) = (self.affine(a), self.affine(b));
                self.editor.extremum(*test, a, b)
            }
        };
        self.editor.save(None, value, &mut self.statements)
    }

    fn affine(&mut self, value: &Affine) -> ExprId {
        let (editor, mut sum) = (&mut *self.editor, None);
        for &(symbol, coefficient) in value.terms() {
            let mut term = self.values[&symbol];
            if coefficient != 1 {
                let coefficient = editor.long(coefficient as i64);
                term = editor.binary(BinOp::Mul, term, coefficient);
            }
            sum = Some(sum.map_or(term, |sum| editor.binary(BinOp::Add, sum, term)));
        }
        match sum {
            Some(sum) => editor.offset(sum, value.constant() as i64, Mode::Plain),
            None => editor.long(value.constant() as i64),
        }
    }

    /// The address that an array's offsets count from, as a number.
    fn origin(&mut self, origin: Origin) -> ExprId {
        let (types, editor) = (self.editor.types(), &mut *self.editor);
        let mut pointer = match origin {
            Origin::Pointer(variable) | Origin::Local(variable) => editor.var(variable),
            Origin::GlobalPointer(read) => read,
            Origin::Global(id) => editor.expr(Expr::Global(id), types.plain(Type::I8)),
        };
        if let Origin::Local(_) | Origin::Global(_) = origin {
            pointer = editor.expr(Expr::AddressOf(pointer), types.plain(Type::Ptr));
        }
        editor.cast(Conversion::Bits, pointer, Type::I64)
    }
}
