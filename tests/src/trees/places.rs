//! Places, with their subscripts in range.

use altitude_base::{Access, BinOp, Type};
use altitude_hir::{Dimension, ExprId, Extent, TypeId, TypeKind};

use super::{Generator, Palette};
use crate::pick;

impl Generator {
    /// A place of type `ty`.
    pub(super) fn place(&mut self, ty: TypeId, depth: u32) -> ExprId {
        let in_record = self.types.scalars.contains(&ty) || ty == self.types.record;
        if in_record && self.one_in(3) { self.place_in_memory(ty, depth) } else { self.name(ty) }
    }

    /// A variable of type `ty` if there is one, or else a global.
    fn name(&mut self, ty: TypeId) -> ExprId {
        let alike = self.scope.variables.iter().filter(|&&(_, other)| other == ty);
        let alike: Vec<_> = alike.map(|&(variable, _)| variable).collect();
        if alike.is_empty() || (ty != self.types.pointer && self.one_in(6)) {
            return self.global(ty);
        }
        let variable = pick(&mut self.random, &alike);
        self.b.var(variable)
    }

    fn global(&mut self, ty: TypeId) -> ExprId {
        let global = self.globals.iter().find(|&&(_, other)| other == ty);
        self.b.global(global.expect("there is a global of each type but the pointer").0)
    }

    /// A place of the scalar or record type `ty`, whose address may be taken.
    pub(super) fn place_in_memory(&mut self, ty: TypeId, depth: u32) -> ExprId {
        let Palette { int, pointer, record, numbers, records, .. } = self.types;
        let below = depth.saturating_sub(1);
        let place = match self.random.u8(..8) {
            _ if ty == record => {
                let array = self.name(records);
                return self.element(array, below);
            }
            0 => self.global(ty),
            1 if ty == int => self.b.var(self.scope.cell.expect("a function has begun")),
            2 if ty == int && depth > 0 => {
                let pointer = self.expression(pointer, below);
                self.b.deref(pointer)
            }
            3 if ty == int => {
                let (pointer, zero) = (self.name(pointer), self.b.int(0, int));
                self.b.index(pointer, [zero])
            }
            4 if ty == int => {
                let array = self.name(numbers);
                self.element(array, below)
            }
            5 if ty == int => {
                let record = self.place(record, below);
                let row = self.b.field(record, self.types.scalars.len());
                self.element(row, below)
            }
            _ => {
                let record = self.place(record, below);
                self.field(record, ty)
            }
        };
        if self.one_in(12) { self.b.with_access(place, Access::Volatile) } else { place }
    }

    /// The field of `record` that has the scalar type `ty`.
    pub(super) fn field(&mut self, record: ExprId, ty: TypeId) -> ExprId {
        let position = self.types.scalars.iter().position(|&other| other == ty);
        self.b.field(record, position.expect("the record has a field of each scalar type"))
    }

    /// Some element of `array`.
    pub(super) fn element(&mut self, array: ExprId, depth: u32) -> ExprId {
        let TypeKind::Array { dimensions, .. } = self.b.types().kind(self.b.ty(array)).clone()
        else {
            unreachable!("only arrays are given")
        };
        let subscripts: Vec<_> = dimensions.iter().map(|&one| self.subscript(one, depth)).collect();
        self.b.index(array, subscripts)
    }

    /// `low + any % extent`, in any signed type.
    fn subscript(&mut self, dimension: Dimension, depth: u32) -> ExprId {
        let Extent::Fixed(extent) = dimension.extent() else { unreachable!("all are fixed") };
        let repr = pick(&mut self.random, &[Type::I8, Type::I32, Type::I32, Type::I64]);
        let ty = self.b.types().plain(repr);
        if depth == 0 && !self.one_in(3) {
            return self.b.int(dimension.low() + self.random.i64(0..extent as i64), ty);
        }
        let any = if depth == 0 { self.name(ty) } else { self.expression(ty, depth) };
        let (extent, low) = (self.b.int(extent as i64, ty), self.b.int(dimension.low(), ty));
        let offset = self.b.binary(BinOp::RemUnsigned, any, extent);
        self.b.binary(BinOp::Add, low, offset)
    }
}
