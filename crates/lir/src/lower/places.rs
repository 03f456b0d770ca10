//! Variables, elements and fields. An element lies at `base + (i - low) * width`, summed over the
//! dimensions.

use altitude_base::{Access, BinOp, Conversion, Intrinsic, Scalar, Symbol, Type, recurse};
use altitude_hir::{Expr, ExprId, Stride, TypeId};

use super::Lowering;
use crate::{Address, Constant, Op, Operand, Var};

/// Where something is kept. The last step to an address is left for the load or store to take.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Var(Var),
    Memory(Address<Operand>, Access),
}

impl Lowering<'_> {
    /// Code that finds the place `id`.
    #[expect(
        clippy::wildcard_enum_match_arm,
        reason = "only places get here, and others are refused"
    )]
    pub(super) fn place(&mut self, id: ExprId) -> Place {
        let function = self.function;
        let address = recurse(|| match *function.expr(id) {
            Expr::Var(variable) => match self.variables[variable] {
                Place::Var(var) => Err(var),
                Place::Memory(address, _) => Ok(address),
            },
            Expr::Global(global) => {
                Ok(Address::at(Constant::Symbol(Symbol::Global(global)).into()))
            }
            Expr::Deref(pointer) => Ok(Address::at(self.value(pointer))),
            Expr::Field { record, field } => {
                let offset = self.types.fields(function.ty(record))[field as usize].offset();
                Ok(Address::element(self.value(record), smallest(offset as i64), 1))
            }
            Expr::Index { base, ref subscripts } => Ok(self.element(id, base, subscripts)),
            _ => {
                self.refuse(id);
                Err(self.first_temporary)
            }
        });
        address.map_or_else(Place::Var, |address| Place::Memory(address, function.access(id)))
    }

    fn element(&mut self, id: ExprId, base: ExprId, subscripts: &[ExprId]) -> Address<Operand> {
        let strides = self.types.strides(self.function.ty(base)).expect("verified");
        let operands = self.values(&[&[base], subscripts].concat());
        self.at(id);
        (operands[1..].iter().zip(&strides)).fold(
            Address::at(operands[0]),
            |row, (&subscript, stride)| {
                let base = self.pointer(row);
                let (index, width) = self.scale(subscript, stride);
                Address::element(base, index, width)
            },
        )
    }

    /// An index and a width whose product is `(subscript - low) * width`.
    fn scale(&mut self, subscript: Operand, stride: &Stride) -> (Operand, u32) {
        let mut index = match (stride.low(), i32::try_from(stride.low())) {
            (0, _) => subscript,
            // From a subscript that is in range, a positive bound is taken without overflow.
            (1.., Ok(low)) if self.code.ty(subscript) == Some(Type::I32) => {
                self.code.compute(Op::binary(BinOp::Sub, subscript, low.into()))
            }
            (low, _) => self.wide(BinOp::Sub, subscript, low.into()),
        };
        for &extent in stride.width().factors() {
            let extent = self.read(self.variables[extent], self.function.variable(extent).ty());
            index = self.wide(BinOp::Mul, index, extent);
        }
        match u32::try_from(stride.width().bytes()) {
            Ok(width) => (index, width),
            Err(_) => (self.wide(BinOp::Mul, index, (stride.width().bytes() as i64).into()), 1),
        }
    }

    /// `left op right`, in 64 bits.
    fn wide(&mut self, op: BinOp, left: Operand, right: Operand) -> Operand {
        let [left, right] =
            [left, right].map(|operand| match operand.constant().and_then(Constant::scalar) {
                Some(value) => value.signed().into(),
                None if self.code.ty(operand) == Some(Type::I64) => operand,
                None => self.code.compute(Op::Convert(Conversion::Signed, Type::I64, operand)),
            });
        self.code.compute(Op::binary(op, left, right))
    }

    fn pointer(&mut self, address: Address<Operand>) -> Operand {
        match address.index() {
            Some(_) => self.code.compute(Op::Address(address)),
            None => address.base(),
        }
    }

    pub(super) fn address_of(&mut self, place: Place) -> Operand {
        let Place::Memory(address, _) = place else {
            unreachable!("what needs an address is in memory")
        };
        self.pointer(address)
    }

    /// What `place` holds, or if that is not a scalar its address.
    pub(super) fn read(&mut self, place: Place, ty: TypeId) -> Operand {
        match (place, self.types.repr(ty)) {
            (Place::Var(var), _) => var.into(),
            (Place::Memory(address, access), Some(repr)) => {
                self.code.compute(Op::Load(repr, access, address))
            }
            (Place::Memory(address, _), None) => self.pointer(address),
        }
    }

    /// Stores `operand`, which the expression `value` yielded.
    pub(super) fn store(&mut self, place: Place, value: ExprId, operand: Operand) {
        let ty = self.function.ty(value);
        if *self.function.expr(value) == Expr::Zero {
            let operands = [self.address_of(place), self.size(ty)];
            self.code.perform(Op::intrinsic(Intrinsic::ZeroBytes, operands));
        } else {
            self.write(place, ty, operand);
        }
    }

    pub(super) fn write(&mut self, place: Place, ty: TypeId, value: Operand) {
        match (place, self.types.repr(ty)) {
            (Place::Var(var), _) => self.code.assign(var, Op::Copy(value)),
            (Place::Memory(address, access), Some(_)) => {
                self.code.perform(Op::Store(access, address, value))
            }
            (Place::Memory(address, _), None) => {
                let operands = [self.pointer(address), value, self.size(ty)];
                self.code.perform(Op::intrinsic(Intrinsic::CopyBytes, operands));
            }
        }
    }

    fn size(&self, ty: TypeId) -> Operand {
        Scalar::from_bits(Type::I64, self.types.size(ty).expect("verified")).into()
    }
}

/// `value` as an `i32` if it fits, since that is printed without a suffix.
fn smallest(value: i64) -> Operand {
    i32::try_from(value).map_or(value.into(), Operand::from)
}
