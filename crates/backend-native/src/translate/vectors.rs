//! The operations on vectors that differ from those on scalars. What SSE2 has no instruction for
//! is done a lane at a time.

use altitude_base::{BinOp, Conversion, Diagnostic, Type, eval};
use altitude_ssa::{Address, Op, Value};
use cranelift_codegen::ir::{self, InstBuilder};

use super::{Translator, machine_type};

impl Translator<'_> {
    /// The constant with these `bits`.
    pub(super) fn vector(&mut self, ty: ir::Type, bits: u128) -> ir::Value {
        let constant = self.cursor.func.dfg.constants.insert(bits.to_le_bytes().as_slice().into());
        self.ins().vconst(ty, constant)
    }

    /// Floats are loaded as integers. Cranelift 0.135 folds a load into `cmpps` and `cmppd` even if
    /// it is not aligned, and they then fault.
    pub(super) fn load_vector(&mut self, ty: Type, at: Address<Value>) -> ir::Value {
        let from = self.address(at);
        let bits = self.load(machine_type(ty.truth()), from);
        self.reinterpret(machine_type(ty), bits)
    }

    pub(super) fn vector_binary(
        &mut self,
        op: BinOp,
        left: Value,
        right: Value,
    ) -> Result<ir::Value, Diagnostic> {
        let (ty, a) = (self.type_of(left), self.operand(left));
        let b = match self.body.op(right) {
            Some(&Op::Convert(Conversion::Splat, _, count)) if op.shifts() => self.operand(count),
            _ if op.shifts() || (op, ty) == (BinOp::Mul, Type::I8x16) => {
                let b = self.operand(right);
                return (0..ty.lanes() as u8).try_fold(a, |result, at| {
                    let [x, y] = [a, b].map(|vector| self.ins().extractlane(vector, at));
                    let lane = self.arithmetic(op, x, y)?;
                    Ok(self.ins().insertlane(result, lane, at))
                });
            }
            _ => self.operand(right),
        };
        self.arithmetic(op, a, b)
    }

    pub(super) fn vector_convert(
        &mut self,
        how: Conversion,
        to: Type,
        operand: Value,
    ) -> Result<ir::Value, Diagnostic> {
        let (ty, a) = (machine_type(to), self.operand(operand));
        Ok(match how {
            Conversion::Bits => self.reinterpret(ty, a),
            Conversion::Signed => self.ins().fcvt_from_sint(ty, a),
            Conversion::Splat => self.ins().splat(ty, a),
            Conversion::Ramp => {
                let first = self.ins().splat(ty, a);
                let numbers = self.vector(ty, eval::vector::from_lanes(to, u64::from));
                self.ins().iadd(first, numbers)
            }
            Conversion::Lane(at) => self.ins().extractlane(a, at),
            Conversion::Signs => self.ins().vhigh_bits(ty, a),
            _ => return Err(self.unsupported("this conversion")),
        })
    }

    /// The bits of `a` where `mask` has ones, and elsewhere those of `b`.
    pub(super) fn blend(&mut self, mask: Value, a: Value, b: Value) -> ir::Value {
        let ty = machine_type(self.type_of(a));
        let [mask, a, b] = [mask, a, b].map(|value| self.operand(value));
        let mask = self.reinterpret(ty, mask);
        self.ins().bitselect(mask, a, b)
    }
}
